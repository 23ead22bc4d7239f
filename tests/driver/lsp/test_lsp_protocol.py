"""Positions, plain clients, and input that is not what it should be."""

import json
import re
import subprocess
from contextlib import suppress
from random import Random

import pytest
from golden import ROOT
from lsp_client import Editor
from lsprotocol import types
from packs import COMMAND
from pygls.exceptions import JsonRpcException

# Python's splitlines would cut the string at each of these.
ODD = "😀雨\u2028\u2029\x0b\x0c\x1c\x85"
STORY = f'graph t:主\nvar 钱 = 1 in 0..9\n== 门\n船夫：$"{ODD}{{钱}}😀" if 钱 > 0\n-> 门 if 钱 > 0\n'


@pytest.fixture(scope="module")
def editors(shared_editor):
    """By their encodings. Two of them can do nothing but the least."""
    plain = [
        Editor(types.ClientCapabilities(general=types.GeneralClientCapabilities(position_encodings=[encoding])))
        for encoding in ("utf-8", "utf-32")
    ]
    yield {editor.server.position_encoding: editor for editor in (shared_editor, *plain)}
    assert [editor.stop() for editor in plain] == [(0, "")] * 2


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("", "\r\n"), ("", "\r"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_positions(editors, tmp_path, encoding, mark, line_end):
    editor, text = editors[encoding], mark + STORY.replace("\n", line_end)
    other = f'graph t:b{line_end}== a{line_end}"{ODD}" if 钱 > 0{line_end}'
    editor.open_folder(tmp_path, {"a.story": text, "b.story": mark + other})
    editor.open("a.story", text)
    editor.replace("a.story", '😀" if 钱', '😀😀" if 银 > 0 and 钱')
    editor.replace("a.story", "t:主", "t:主人")
    assert editor.diagnostics() == {"a.story": [("LINT_UNDECLARED", "银")]}
    assert editor.definition("a.story", "t:^主人") == [("a.story", 1, "主人")]
    assert editor.renamed("a.story", "and ^钱", "金币") == {
        "a.story": editor.text("a.story").replace("钱", "金币"),
        "b.story": other.replace("钱", "金币"),
    }
    editor.replace("a.story", "== 门", "==   门")
    assert editor.formatted("a.story").count(line_end) == 6
    assert f'{line_end}== 门{line_end}船夫: $"{ODD}' in editor.formatted("a.story")
    editor.close_all()


def test_a_client_that_can_do_little(editors, tmp_path):
    editor = editors["utf-8"]
    editor.open_folder(tmp_path)
    editor.open("a.story", "")
    whole = types.TextDocumentContentChangeWholeDocument(text := "graph t:a\nvar x_y = 1 # *so*\n== b\n")
    document = types.VersionedTextDocumentIdentifier(2, editor.uri("a.story"))
    editor.notify(types.TEXT_DOCUMENT_DID_CHANGE, types.DidChangeTextDocumentParams(document, [whole]))
    editor.texts[document.uri] = text
    assert editor.hover("a.story", "^x_y") == "var x_y = 1\n\n*so*\n\nThe flag t:x_y, in a.story. Used in 0 places."
    assert [(each.name, each.container_name) for each in editor.outline("a.story")] == [
        ("t:a", None),
        ("x_y", "t:a"),
        ("b", "t:a"),
    ]
    assert editor.renamed("a.story", "== ^b", "c") == {"a.story": text.replace("== b", "== c")}
    assert editor.registered == []
    editor.close_all()


@pytest.mark.parametrize("sample", ["tests/frontend/story/trees/whole.story", "corpus/papyrus/SupplyLocker.pas"])
def test_every_request_is_answered_on_damaged_text(editor, sample):
    rng, name, whole = Random(1), sample.rpartition("/")[2], (ROOT / sample).read_text("utf-8")
    editor.open(name, whole)
    for _ in range(15):
        at = rng.randrange(len(whole))
        damage = rng.choice(["", "`", '"', "\\", "{", "#", "\n== ", "\ngraph ", "\0", "\n.code\n", "\n.endCode\n"])
        editor.replace(name, editor.text(name), whole[:at] + damage + whole[at + rng.choice([0, 3, 40, 10_000]) :])
        position = types.Position(whole.count("\n", 0, at) + rng.choice([0, 0, 0, 5000]), rng.randrange(30))
        place = {"text_document": editor.document(name), "position": position}
        for method, params in {
            types.TEXT_DOCUMENT_COMPLETION: types.CompletionParams(**place),
            types.TEXT_DOCUMENT_HOVER: types.HoverParams(**place),
            types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: types.DocumentSymbolParams(editor.document(name)),
            types.TEXT_DOCUMENT_RENAME: types.RenameParams(new_name="new", **place),
        }.items():
            try:
                editor.request(method, params)
            except JsonRpcException as error:
                assert (method, error.code) == (types.TEXT_DOCUMENT_RENAME, types.LSPErrorCodes.RequestFailed)
        editor.wait()


def test_half_of_a_surrogate_pair(editor):
    editor.open("a.story", 'graph t:a\n== b\n"\ud83d"\n')
    editor.wait()
    assert [(each.code, each.range.start.line) for each in editor.published[editor.uri("a.story")]] == [
        ("TEXT_ENCODING", 2)
    ]


def test_a_file_that_is_not_open(editor):
    editor.write({"a.story": STORY})
    assert editor.hover("a.story", "^钱") is None


def test_it_outlives_bad_messages_and_writes_nothing_but_protocol():
    def message(**fields):
        return json.dumps({"jsonrpc": "2.0", **fields}).encode()

    bodies = [
        message(id=1, method="initialize", params={"capabilities": {}}),
        b"{not JSON",
        b"\xff\xfe",
        message(method="textDocument/didOpen", params={"textDocument": 3}),
        message(id=2, method="no/such"),
        message(id=3, method="textDocument/hover", params={}),
        message(id=4, method="shutdown"),
    ]
    given = b"".join(b"Content-Length: %d\r\n\r\n%b" % (len(body), body) for body in bodies)
    finished = subprocess.run(
        [*COMMAND, "lsp"], input=given, capture_output=True, timeout=120
    )  # it ends with its input
    rest, answers = finished.stdout, {}
    while rest:
        header = re.match(rb"Content-Length: (\d+)\r\n(?:.+\r\n)*?\r\n", rest)
        answer, rest = json.loads(rest[header.end() :][: int(header[1])]), rest[header.end() + int(header[1]) :]
        with suppress(KeyError):
            answers[answer["id"]] = "error" in answer
    assert (finished.returncode, answers) == (0, {1: False, 2: True, 3: True, 4: False})
