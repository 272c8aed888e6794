"""Asks headless Chromium what it makes of a page."""

import html
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any


def probe(script: Path, query: str, dark: bool = False) -> Any:
    """Opens the page `script` with `query`, and returns the JSON that it puts in #result."""
    with tempfile.TemporaryDirectory() as profile:
        dom = subprocess.check_output([
            "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else []),
            "--allow-file-access-from-files",
            f"--blink-settings=preferredColorScheme={0 if dark else 1}",
            "--dump-dom", f"{script.as_uri()}?{query}"], text=True, timeout=120)
    [result] = re.findall('<pre id="result">(.*?)</pre>', dom, re.DOTALL)
    return json.loads(html.unescape(result))
