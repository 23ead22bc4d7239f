"""Positions, plain clients, and input that is not what it should be."""

import json
import subprocess

import pytest
from lsp_client import Editor, Wire
from lsprotocol import types
from packs import COMMAND

from pexgraph.middle.limits import MAX_MESSAGE_BYTES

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


def test_half_of_a_surrogate_pair(editor):
    editor.open("a.story", 'graph t:a\n== b\n"\ud83d"\n')
    editor.wait()
    assert [(each.code, each.range.start.line) for each in editor.published[editor.uri("a.story")]] == [
        ("TEXT_ENCODING", 2)
    ]


def test_a_file_that_is_not_open(editor):
    editor.write({"a.story": STORY})
    assert editor.hover("a.story", "^钱") is None


@pytest.mark.parametrize("name", ["%00.story", "\ud83d.story"], ids=["nul", "half a pair"])
def test_a_name_that_no_file_can_have_upsets_no_story(editor, name):
    editor.open("a.story", "graph t:a\n== b\n-> c\n")
    editor.open(uri := f"{editor.root.as_uri()}/{name}", "graph t:d\n== e\n\n-> f\n")
    editor.wait()
    found = [editor.published[own] for own in (editor.uri("a.story"), uri)]
    assert [each.range.start.line for (each,) in found] == [2, 3]


def test_an_edit_whose_range_is_reversed(editor):
    editor.open("a.story", "graph t:a\n== door\n")
    change = types.TextDocumentContentChangePartial(types.Range(types.Position(1, 7), types.Position(1, 3)), "gate")
    document = types.VersionedTextDocumentIdentifier(2, editor.uri("a.story"))
    editor.notify(types.TEXT_DOCUMENT_DID_CHANGE, types.DidChangeTextDocumentParams(document, [change]))
    assert [node.name for node in editor.outline("a.story")[0].children] == ["gate"]


def test_it_outlives_messages_that_are_bad_or_out_of_turn(tmp_path):
    codes = types.ErrorCodes
    with Wire(tmp_path) as wire:
        assert wire.send("workspace/symbol", {"query": ""})["error"]["code"] == codes.ServerNotInitialized
        assert "result" in wire.send("initialize", {"capabilities": {}})
        wire.write(b"{not JSON")
        wire.write(b"\xff\xfe")
        wire.send("textDocument/didOpen", {"textDocument": 3}, is_request=False)
        assert wire.send("no/such")["error"]["code"] == codes.MethodNotFound
        for params in ({}, 3):
            assert wire.send("textDocument/hover", params)["error"]["code"] == codes.InvalidParams
        assert "result" in wire.send("shutdown")
        assert wire.send("workspace/symbol", {"query": ""})["error"]["code"] == codes.InvalidRequest


def test_a_message_past_the_limit_ends_it_with_a_word_to_the_user():
    header = b"Content-Length: %d\r\n\r\n" % (MAX_MESSAGE_BYTES + 1)
    finished = subprocess.run([*COMMAND, "lsp"], input=header, capture_output=True, timeout=120)
    shown = json.loads(finished.stdout.partition(b"\r\n\r\n")[2])["params"]["message"]
    assert finished.returncode == 1 and "LSP_LIMIT" in shown and "limit of 512 MiB" in shown
