"""A small client of `culoom --lsp`, for the tests and the benchmark."""

import json
import subprocess
from pathlib import Path
from typing import Any

CAPABILITIES = {
    "workspace": {"workspaceEdit": {"documentChanges": True}},
    "textDocument": {
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
        "publishDiagnostics": {"relatedInformation": True},
    },
}


class Client:
    def __init__(self, culoom: str, *flags: str, initializes: bool = True) -> None:
        self.server = subprocess.Popen(
            [culoom, "--lsp", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self.server.stdin and self.server.stdout
        self.input, self.output = self.server.stdin, self.server.stdout
        self.last_id = 0
        self.unread: list[Any] = []
        if initializes:
            self.answer(self.ask("initialize", {"capabilities": CAPABILITIES}))

    def send(self, body: bytes) -> None:
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def tell(self, method: str, params: Any, **more: Any) -> None:
        message = {"jsonrpc": "2.0", "method": method, "params": params, **more}
        self.send(json.dumps(message).encode())

    def ask(self, method: str, params: Any) -> int:
        self.last_id += 1
        self.tell(method, params, id=self.last_id)
        return self.last_id

    def receive(self) -> None:
        length = int(self.output.readline().split(b":")[1])
        self.output.readline()
        self.unread.append(json.loads(self.output.read(length)))

    def answer(self, number: int | None) -> Any:
        while True:
            for message in self.unread:
                if message.get("id", -1) == number:
                    self.unread.remove(message)
                    return message
            self.receive()

    def open(self, path: Path, text: str) -> None:
        document = {"uri": path.as_uri(), "languageId": "cuda", "version": 1, "text": text}
        self.tell("textDocument/didOpen", {"textDocument": document})

    def change(self, path: Path, version: int, change: Any) -> None:
        document = {"uri": path.as_uri(), "version": version}
        self.tell("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def ask_actions(self, path: Path, line: int) -> int:
        at = {"line": line, "character": 0}
        params = {"textDocument": {"uri": path.as_uri()}, "range": {"start": at, "end": at}}
        return self.ask("textDocument/codeAction", {**params, "context": {"diagnostics": []}})

    def actions(self, path: Path, line: int) -> Any:
        return self.answer(self.ask_actions(path, line))["result"]

    def diagnostics(self, path: Path) -> Any:
        """Those of the file's present text, which are published before any answer about it."""
        self.actions(path, 0)
        published = [message["params"] for message in self.unread if "method" in message]
        return [each for each in published if each["uri"] == path.as_uri()][-1]["diagnostics"]

    def stop(self) -> int:
        self.answer(self.ask("shutdown", None))
        self.tell("exit", None)
        return self.server.wait()
