"""The language server answers every request, whatever the texts, positions, settings and messages before it."""

import json
import re
from contextlib import suppress

from golden import ROOT
from lsp_client import Wire
from lsprotocol import types
from mutate import damaged_text, outcomes, restructured
from packs import put

SAMPLES = [
    *sorted(ROOT.glob("corpus/ferry/*.story")),
    ROOT / "tests/frontend/story/syntax/trees/whole.story",
    ROOT / "tests/frontend/story/cases/blocks.story",
    ROOT / "corpus/papyrus/SupplyLocker.pas",
]
REQUESTS = "completion definition references documentHighlight hover documentSymbol formatting prepareRename rename"
NAMES = ["new", "", " ", "if", "a b", "a:b", "a#b", "`", "é😀", "\n", "1", "\ud83d", "\0", "x" * 300]
TYPED = [
    "",
    "\n",
    "\r",
    '"',
    "`",
    "{",
    "$",
    "\\",
    "-> ",
    "== ",
    "call ",
    "set ",
    "#",
    ":",
    "😀",
    "\ufeff",
    "\0",
    ".code",
]
SETTINGS = {
    "namespace": ["t", "", "core", "A B"],
    "game": ["skyrim", "starfield", "", "other"],
    "encoding": ["cp1252", "utf-16", "hex", "", "\0"],
    "stories": [[], ["."], [""], ["gone"], ["\0"], "a"],
}
MESSAGES = 150


def damaged(path, rng):
    return damaged_text(path.read_bytes(), rng).decode(errors="surrogateescape")


def position(text, rng):
    if rng.random() < 0.1:
        return {"line": rng.choice((0, 1, 2**31 - 1)), "character": rng.choice((0, 1, 2**31 - 1))}
    *above, line = re.split(r"\r\n?|\n", text[: rng.randint(0, len(text))])
    return {"line": len(above), "character": len(line)}


def message(rng, uri, path, texts):
    """A method, its parameters, and whether it is a request. It is well formed, but may come at the wrong time."""
    document, text = {"uri": uri, "version": rng.randrange(9)}, texts.get(uri, "")
    match rng.randrange(24) if uri in texts or rng.random() < 0.3 else 0:
        case 0:
            texts[uri] = damaged(path, rng)
            item = document | {"languageId": rng.choice(("story", "papyrus-assembly")), "text": texts[uri]}
            return "textDocument/didOpen", {"textDocument": item}, False
        case 1:
            texts.pop(uri, None)
            return rng.choice(("textDocument/didClose", "textDocument/didSave")), {"textDocument": document}, False
        case 2 | 3 | 4:
            start = position(text, rng)
            extent = {"start": start, "end": rng.choice((start, start, start, position(text, rng)))}
            change = rng.choice(({"range": extent, "text": rng.choice(TYPED)}, {"text": damaged(path, rng)}))
            return "textDocument/didChange", {"textDocument": document, "contentChanges": [change]}, False
        case 5:
            settings = {key: rng.choice(values) for key, values in SETTINGS.items() if rng.random() < 0.3}
            return "workspace/didChangeConfiguration", {"settings": {"pexgraph": settings}}, False
        case 6:
            return "workspace/didChangeWatchedFiles", {"changes": [{"uri": uri, "type": rng.randint(1, 3)}]}, False
        case 7:
            return "workspace/symbol", {"query": rng.choice(NAMES)}, True
        case 8:
            return "pexgraph/checked", {}, True
    params = {
        "textDocument": document,
        "position": position(text, rng),
        "newName": rng.choice(NAMES),
        "context": {"includeDeclaration": True, "triggerKind": 1},
        "options": {"tabSize": 2, "insertSpaces": True},
    }
    return f"textDocument/{rng.choice(REQUESTS.split())}", params, True


def trial(rng, folder):
    files = {put(folder / "story" / path.name, path.read_bytes()).as_uri(): path for path in SAMPLES}
    home = (folder / "story").as_uri()
    files |= dict.fromkeys(["untitled:1", f"{home}/gone/a.story", f"{home}/%00.story", f"{home}/a.json"], SAMPLES[0])
    is_malformed, texts, answers = rng.random() < 0.5, {}, set()
    with Wire(folder) as wire:
        if is_malformed:
            wire.send(*message(rng, rng.choice([*files]), SAMPLES[0], {}))
        general = {"positionEncodings": [rng.choice(("utf-8", "utf-16", "utf-32", "other"))]}
        wire.send("initialize", {"capabilities": {"general": general}, "rootUri": rng.choice((home, None))})
        for _ in range(MESSAGES):
            uri, path = rng.choice([*files.items()])
            method, params, is_request = message(rng, uri, path, texts)
            if is_malformed and rng.random() < 0.3:
                params = json.loads(restructured(json.dumps([params]), rng))
                params = params[0] if params else None
            if is_malformed and rng.random() < 0.05:
                wire.write(rng.choice((b"[]", b"{}", b"1", b"{", b"\xff", b'{"jsonrpc": "2.0", "id": "x"}')))
            answer = wire.send(method, params, is_request)
            with suppress(KeyError, TypeError):
                assert answer["error"]["code"] != types.ErrorCodes.InternalError, (method, params, answer)
                answers.add("error")
        item = {"uri": "untitled:2", "languageId": "story", "version": 1, "text": "graph t:a\n== b\n-> c\n"}
        wire.send("textDocument/didOpen", {"textDocument": item}, is_request=False)
        wire.send("pexgraph/checked")
        (last,) = (each["diagnostics"] for each in wire.heard if each.get("uri") == "untitled:2")
        assert [each["range"]["start"]["line"] for each in last] == [2]
    assert [each for each in wire.heard if "which is a bug" in each.get("message", "")] == []
    assert is_malformed or wire.log == "", wire.log[:3000]
    return is_malformed


def test_damaged_messages(tmp_path):
    assert outcomes(trial, 2, tmp_path) == {True, False}
