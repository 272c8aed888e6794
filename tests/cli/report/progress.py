# RUN: %python %s
"""The progress line shows on a terminal only, after a second, and is wiped."""

import contextlib
import os
import pty
import re
import select
import subprocess

from reporting import command

# A dump into a pipe that nobody reads yet holds the run for as long as the test likes.
COMMAND = command(["cse"])


def start(name, channel, *flags, terminal="xterm"):
    os.mkdir(name)
    os.mkfifo(f"{name}/001-cse.mlir")
    reader, writer = channel()
    process = subprocess.Popen([*COMMAND, "--dump-dir", name, *flags], stderr=writer,
                               stdout=subprocess.DEVNULL, env={**os.environ, "TERM": terminal})
    os.close(writer)
    return name, process, reader


def finish(name, process, reader):
    with open(f"{name}/001-cse.mlir") as dump:
        dump.read()
    assert process.wait() == 0
    shown = b""
    # A terminal ends with an error.
    with contextlib.suppress(OSError):
        while chunk := os.read(reader, 4096):
            shown += chunk
    return shown.decode()


silent = [start("pipe", os.pipe), start("quiet", pty.openpty, "-q"),
          start("dumb", pty.openpty, terminal="dumb")]
watched = start("watched", pty.openpty)
seen = ""
while seen.count("[1/1] cse") < 3:
    assert select.select([watched[2]], [], [], 60)[0], seen
    seen += os.read(watched[2], 4096).decode()
seen += finish(*watched)
assert float(re.match(r"\r *([\d.]+) s  ", seen)[1]) >= 1, seen
assert seen.endswith("\r\033[K") and "\n" not in seen, seen
assert [finish(*run) for run in silent] == ["", "", ""]
