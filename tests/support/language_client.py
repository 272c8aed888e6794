"""The least that speaks to `pipeline-run lsp` about one document."""

import json
import subprocess
from pathlib import Path
from typing import Any

from recipes import PROGRAM


class Client:
    def __init__(self, path: Path, *flags: str) -> None:
        self.process = subprocess.Popen([PROGRAM, "lsp", *flags], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE)
        self.document = {"uri": path.resolve().as_uri()}
        self.version = 0
        self.request("initialize", {"capabilities": {}})

    def send(self, method: str, params: Any, **more: int) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        header = self.process.stdout.readline()
        if not header:
            raise EOFError(f"the server ended with status {self.process.wait()}")
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(int(header.split(b":")[1])))

    def request(self, method: str, params: Any) -> Any:
        self.send(method, params, id=1)
        return self.receive()["result"]

    def edit(self, text: str) -> Any:
        """Replaces the document's text, and returns the findings."""
        self.version += 1
        document: dict[str, Any] = {**self.document, "version": self.version}
        if self.version == 1:
            self.send("textDocument/didOpen",
                      {"textDocument": {**document, "languageId": "yaml", "text": text}})
        else:
            self.send("textDocument/didChange",
                      {"textDocument": document, "contentChanges": [{"text": text}]})
        return self.receive()["params"]["diagnostics"]

    def ask(self, method: str, before: str) -> Any:
        """Asks about the position that follows the text `before`."""
        position = {"line": before.count("\n"),
                    "character": len(before.rpartition("\n")[2].encode("utf-16-le")) // 2}
        return self.request(f"textDocument/{method}", {
            "textDocument": self.document, "position": position, "context": {"diagnostics": []},
            "range": {"start": {"line": 0, "character": 0}, "end": position}})

    def close(self) -> int:
        self.request("shutdown", None)
        self.send("exit", None)
        return self.process.wait()
