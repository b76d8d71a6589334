"""Drives the server through unsaved text, and through what a client should never send."""

import json
import re
import subprocess
import sys
from pathlib import Path

from lsp_client import Client

root = Path.cwd() / "my größe"
(root / "build").mkdir(parents=True)
main, header = root / "main.cu", root / "ops.cuh"
main.write_text('#include "ops.cuh"\nvoid use(float *x) { clear(START << 20, x); }\n')
header.write_text("")
entry = {"directory": str(root), "file": "main.cu", "command": "nvcc -DSTART=3,BY=2 -c main.cu"}
(root / "build/compile_commands.json").write_text(json.dumps([entry]))
client = Client(sys.argv[1])


def applied(text, action, version):
    [change] = action["edit"]["documentChanges"]
    assert change["textDocument"]["version"] == version
    lines = [line.encode("utf-16-le") for line in re.findall(r".*\n|.+", text)]
    whole = b"".join(lines)

    def offset(at):
        return sum(map(len, lines[: at["line"]])) + 2 * at["character"]

    for edit in reversed(change["edits"]):
        begin, end = offset(edit["range"]["start"]), offset(edit["range"]["end"])
        whole = whole[:begin] + edit["newText"].encode("utf-16-le") + whole[end:]
    return whole.decode("utf-16-le")


def act(text, version, marker, title):
    """Applies an action on the last line with the marker, and sends the new text."""
    offered = client.actions(main, text[: text.rindex(marker)].count("\n"))
    [action] = [each for each in offered if each["title"] == title]
    text = applied(text, action, version)
    client.change(main, version + 1, {"text": text})
    return text


# A fix-it after characters of two, three and four bytes.
text = (
    "void scale(int n, float *x) {\r\n"
    "/* ö大😀 */ #pragma culoom map_redcue\r\n"
    "  for (int i = START; i < n; ++i) x[i] *= BY;\r\n"
    "  /* 😀 */ for (int j = 0; j < n; ++j) x[j] += 1 + expf(x[j]);\r\n"
    "}\r\n"
)
client.open(main, text)
error, hint = client.diagnostics(main)
assert error["range"]["start"] == {"line": 1, "character": 26}, error
assert error["range"]["end"] == {"line": 1, "character": 36}, error
assert hint["severity"] == 4 and hint["range"]["start"] == {"line": 3, "character": 11}, hint
text = act(text, 1, "map_redcue", "Change to 'map_reduce'")
at = {"textDocument": {"uri": main.as_uri()}, "position": {"line": 1, "character": 20}}
hover = client.answer(client.ask("textDocument/hover", at))["result"]["contents"]["value"]
assert "line 3: the loop over 'i'" in hover, hover

# One directive at a time gives what the command gives.
text = act(text, 2, "int j", "Add '#pragma culoom map_reduce'")
main.with_name("whole.cu").write_bytes(text.encode())
text = act(text, 3, "*/ #pragma culoom", "Rewrite this directive")
text = act(text, 4, "#pragma culoom map_reduce", "Rewrite this directive")
command = [sys.argv[1], main.with_name("whole.cu"), "--", "-DSTART=3,BY=2"]
assert text.encode() == subprocess.check_output(command)
assert client.diagnostics(main) == []
[restore] = client.actions(main, text.count("\n") - 2)
assert restore["title"] == "Restore this file's directives"
text = text[: text.rindex("+= 1")] + "+= 7;\r\n}\r\n"
client.change(main, 6, {"text": text})
assert "out of date" in client.diagnostics(main)[0]["message"]
text = act(text, 6, "+= 7", "Regenerate this file's generated code")
assert "+= 1" not in text and client.diagnostics(main) == []
text = act(text, 7, "+= 7", "Restore this file's directives")
assert text.count("#pragma culoom map_reduce") == 2 and "culoom-" not in text

# A request on a text that changes fails, and a change from the past is dropped.
loop = "template <class V> void clear(int n, V *x) {\n  for (int i = 0; i < n; ++i) x[i] = BY * expf(i);\n}\n"
stale = client.ask_actions(main, 1)
client.change(main, 9, {"text": main.read_text()})
assert client.answer(stale)["error"]["code"] == -32801
client.change(main, 3, {"text": "old"})

# A header is parsed through a file that includes it.
client.open(header, loop)
assert [each["title"] for each in client.actions(header, 1)] == ["Add '#pragma culoom map_reduce'"]

for body in [b"{", b"[]", b'{"id": null}', b"[" * 100000, b'{"jsonrpc": "2.0", "method": 5}']:
    client.send(body)
    assert client.answer(None)["error"]["code"] in (-32700, -32600)
for method, params in [
    ("textDocument/codeAction", {"textDocument": {"uri": header.as_uri()}, "range": "all"}),
    ("textDocument/hover", {**at, "textDocument": {"uri": "file:///not/open.cu"}}),
    ("textDocument/hover", None),
    ("no/such/method", {}),
]:
    assert "error" in client.answer(client.ask(method, params))
assert client.actions(header, 10**6) == [] and client.actions(header, -1) == []

# After a change that can't be applied, nothing is offered until the whole text comes.
far = {"line": 99, "character": 0}
client.change(header, 2, {"range": {"start": far, "end": far}, "text": "x"})
assert client.actions(header, 1) is None
client.change(header, 3, {"text": loop})
top = {"line": 0, "character": 0}
client.change(header, 4, {"range": {"start": top, "end": top}, "text": "\n"})
assert len(client.actions(header, 2)) == 1
client.send(b'{"jsonrpc": "2.0", "method": "textDocument/didChange", "params": "\xff"}')
assert client.actions(header, 2) is None

# A clone goes stale when its kernel is edited.
kernel = """#pragma culoom coalesce
__global__ void sums(int n, const float *m, float *out) {
  for (int k = 0; k < n; ++k) out[threadIdx.x] += m[threadIdx.x * n + k];
}
void run(const float *m, float *out) {
  sums<<<1, 64>>>(256, m, out);
}
"""
client.change(main, 10, {"text": kernel})
text = act(kernel, 10, "#pragma", "Rewrite this directive").replace("+= m[", "-= m[")
client.change(main, 12, {"text": text})
assert "out of date" in client.diagnostics(main)[0]["message"]
text = act(text, 12, "-= m[", "Regenerate this file's generated code")
assert "+=" not in text and client.diagnostics(main) == []
assert act(text, 13, "-= m[", "Restore this file's directives") == kernel.replace("+= m[", "-= m[")
assert client.stop() == 0

# The life cycle, with a client that takes only commands, on a document that was never saved.
editor = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
client = Client(sys.argv[1], "--stdio", f"--clientProcessId={editor.pid}", initializes=False)
unsaved = {"uri": "untitled:Untitled-1", "languageId": "cuda", "version": 1, "text": kernel}
at = {"textDocument": unsaved, "range": {"start": top, "end": top}, "context": {"diagnostics": []}}
assert client.answer(client.ask("textDocument/codeAction", at))["error"]["code"] == -32002
client.answer(client.ask("initialize", {"capabilities": {"workspace": {"applyEdit": True}}}))
assert client.answer(client.ask("initialize", {}))["error"]["code"] == -32600
client.tell("textDocument/didOpen", {"textDocument": unsaved})
[offer] = client.answer(client.ask("textDocument/codeAction", at))["result"]
client.answer(client.ask("workspace/executeCommand", offer))
[request] = [each for each in client.unread if each["method"] == "workspace/applyEdit"]
assert list(request["params"]["edit"]["changes"]) == [unsaved["uri"]]
client.answer(client.ask("shutdown", None))
assert client.answer(client.ask("textDocument/codeAction", at))["error"]["code"] == -32600
editor.communicate()
assert client.server.wait(timeout=60) == 1
