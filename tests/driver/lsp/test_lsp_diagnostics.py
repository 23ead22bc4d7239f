"""Diagnostics: that they are those of `check`, and that they follow the text."""

import shutil
from contextlib import suppress
from itertools import count
from random import Random
from threading import Event

import pytest
from golden import ROOT
from lsprotocol import types
from packs import GRAPHS, PAPYRUS, compile_to
from random_rich_stories import random_rich_story

import pexgraph
from pexgraph.lsp.workspace import Workspace
from pexgraph.middle import limits
from pexgraph.middle.cancellation import Cancelled, run_unless

MAIN = "graph t:main\nvar coins = 5\n\n== start\ncall shop\nend\n"
SHOP = 'graph t:shop\n\n== door\n"Rich." if coins > 3\nset coins = 1\nreturn\n'


def test_an_edit_causes_and_cures_an_error_in_another_file(editor):
    editor.write({"main.story": MAIN, "quests/shop.story": SHOP})
    editor.open("main.story")
    assert editor.diagnostics() == {}
    editor.replace("main.story", "= 5", '= "five"')
    assert editor.diagnostics() == {"quests/shop.story": [("STORY_TYPE", "coins"), ("STORY_TYPE", "coins")]}
    editor.replace("main.story", '"five"', "6")
    assert editor.diagnostics() == {}


def test_closing_a_file_goes_back_to_what_is_saved(editor):
    editor.write({"main.story": MAIN, "shop.story": SHOP})
    editor.open("shop.story", SHOP.replace("t:shop", "t:store"))
    editor.open("main.story")
    assert editor.diagnostics() == {"main.story": [("LINT_DEAD_LINK", "shop")]}
    editor.close("shop.story")
    assert editor.diagnostics() == {}


@pytest.mark.parametrize("folder", ["middle/lint/cases", "middle/rich/cases", "frontend/story/cases"])
def test_they_are_those_of_check_for_each_case_of_the_compiler(editor, folder):
    editor.open("case.story", "")
    codes = set()
    for case in sorted((ROOT / "tests" / folder).glob("*.story")):
        editor.replace("case.story", editor.text("case.story"), case.read_bytes().decode())
        codes |= editor.assert_agrees_with_check()
    assert len(codes) >= 5


def test_they_are_those_of_check_through_random_edits(editor):
    rng, codes = Random(4), set()
    files = {f"part{at}.story": text for at, text in enumerate(random_rich_story(Random(3)))}
    editor.write(files)
    assert len(files) > 2
    for name in files:
        editor.open(name)
    for _ in range(8):
        name = rng.choice(list(files))
        line = rng.choice([line for line in files[name].splitlines(keepends=True) if line.strip()])
        editor.replace(name, line, rng.choice(["", line * 2, line[: len(line) // 2] + "\n", line.replace("0", "1")]))
        codes |= editor.assert_agrees_with_check()
        editor.replace(name, editor.text(name), files[name])
    assert len(codes) >= 4


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("0..9", "0..3", "LINT_NEVER_TAKEN"),
        ("= 1\n", "= true\n", "LINT_FLAG_TYPE"),
        ("call shop", "call shop#back", "LINT_NO_RETURN"),
    ],
)
def test_what_is_kept_of_a_graph_follows_an_edit_of_another(editor, old, new, code):
    main = "graph t:main\nconst K = 1\nvar coins = 0 in 0..9\n== a\nset coins += 1, u:x = 2\ncall shop\n-> shop#back\n"
    editor.write({"shop.story": 'graph t:shop\n== a\nset u:x = K if coins > 5\nreturn\n== back\n"Bye."\n'})
    editor.open("main.story", main)
    assert editor.assert_agrees_with_check() == set()
    editor.replace("main.story", old, new)
    assert code in editor.assert_agrees_with_check()
    editor.replace("main.story", new, old)
    assert editor.assert_agrees_with_check() == set()


def test_the_trial_compiles_come_last_and_without_a_save(editor):
    editor.open("a.story", 'graph t:main\n== start\n"Hello."\nset big = 1\n== lost\nend if big > 0\n')
    editor.wait()
    editor.history.clear()
    editor.replace("a.story", "big = 1", "big = 3000000000")
    editor.wait()
    editor.replace("a.story", "Hello", "Hullo")
    editor.wait()
    both = ["LINT_UNREACHABLE", "PEX_VALUE"]
    codes = [(params.version, [each.code for each in params.diagnostics]) for params in editor.history]
    assert codes == [(2, both[:1]), (2, both), (3, both)]  # the last has not blinked
    editor.assert_agrees_with_check()
    editor.replace("a.story", "3000000000", "3")
    assert editor.assert_agrees_with_check() == {"LINT_UNREACHABLE"}


def test_a_burst_of_edits_ends_at_the_last(editor):
    shutil.copytree(ROOT / "corpus/light", editor.root, dirs_exist_ok=True)
    editor.open("main.story")
    for number in range(40):
        editor.replace("main.story", "var purse", f"var unused{number} = 0\nvar purse")
    editor.replace("main.story", "call shop", "call shoq")
    assert editor.assert_agrees_with_check() == {"LINT_DEAD_LINK"}
    assert [params.version for params in editor.history][-1] == 42


class _SetAfter(Event):
    def __init__(self, checkpoints):
        self.left = checkpoints

    def is_set(self):
        self.left -= 1
        return self.left < 0


@pytest.mark.parametrize("more", ["== lost\nset big = 3000000000\n", "== a\n?\ngraph t:b\n== c\n-> nowhere\n"])
def test_a_check_that_is_cancelled_anywhere_spoils_nothing_for_the_next(tmp_path, more):
    def check():
        (project,) = workspace.open_projects()
        found, trials = project.check()
        return found + trials()

    (tmp_path / "a").mkdir()
    (tmp_path / "a/shop.story").write_text(SHOP + more)
    for checkpoints in count():
        (tmp_path / "main.story").write_text(MAIN + "\n" * checkpoints)  # so that it is read anew
        workspace = Workspace()
        workspace.folders = [str(tmp_path)]
        workspace.open((tmp_path / "main.story").as_uri(), "story", MAIN, 1)
        with suppress(Cancelled):
            expected = run_unless(_SetAfter(checkpoints), check)
            break
        assert check() == pexgraph.check(tmp_path).diagnostics
    assert checkpoints > 15 and len(expected) > 1


def test_a_pack_is_checked_with_its_sidecars(editor):
    compile_to(PAPYRUS / "TollBridge.pas", "story", editor.root / "pack")
    name = f"pack/{GRAPHS}/tollbridge.pay.story"
    editor.open(name)
    assert editor.assert_agrees_with_check("pack") == set()
    editor.replace(name, "== start\n", "== start\ncall start\n")
    assert editor.assert_agrees_with_check("pack") == {"PACK_STORY_ONLY"}
    editor.replace(name, "call start", "pex:iadd nobody 1 2")
    assert editor.assert_agrees_with_check("pack")
    editor.replace(name, "pex:iadd nobody 1 2\n", "")
    assert editor.assert_agrees_with_check("pack") == set()
    (editor.root / (gone := f"pack/{GRAPHS}/tollbridge.cross.story")).unlink()
    editor.report(gone, types.FileChangeType.Deleted)
    assert editor.assert_agrees_with_check("pack") == {"PACK_MISSING_GRAPH"}


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_an_open_file_that_is_saved_in_another_encoding(editor, encoding):
    text = 'graph t:main\n== start\n"Café."\n'
    editor.write({"a.story": text.encode(encoding)})
    editor.open("a.story", text)
    assert [code for code, _ in editor.diagnostics()["a.story"]] == ["TEXT_ENCODING"]
    editor.write({"a.story": text + "\n"})
    editor.notify(types.TEXT_DOCUMENT_DID_SAVE, types.DidSaveTextDocumentParams(editor.document("a.story")))
    assert editor.diagnostics() == {}


def test_assembly(editor):
    editor.open("a.pas", (PAPYRUS / "TollBridge.pas").read_text("utf-8"))
    assert editor.diagnostics() == {}
    editor.replace("a.pas", ".code\n", '.code\n  JUMPF "雨😀" nowhere\n')
    assert editor.diagnostics() == {"a.pas": [("PAS_LABEL_MISSING", "nowhere")]}
    editor.assert_agrees_with_check()


def test_assembly_is_checked_for_the_encoding_that_is_set(editor):
    editor.open("a.pas", '.objectTable\n.object A\n.docString "é雨"\n.endObject\n.endObjectTable\n')
    assert editor.diagnostics() == {}
    editor.configure(encoding="cp1252")
    assert len(editor.diagnostics()["a.pas"]) == 1
    editor.replace("a.pas", "雨", "")
    assert editor.diagnostics() == {}


def test_pascal_is_left_alone(editor):
    editor.open("a.pas", text := (ROOT / "tests/frontend/pas/cases/pascal.pas").read_text("utf-8"))
    assert (editor.diagnostics(), editor.formatted("a.pas"), editor.outline("a.pas")) == ({}, text, [])


def test_input_past_the_limits(editor):
    editor.open("a.story", f'graph t:main\n== start\n"{"a" * limits.MAX_LINE_LENGTH}"\n-> start if {"(" * 200}a\n')
    assert editor.assert_agrees_with_check() == {"STORY_LINE_TOO_LONG", "STORY_TOO_DEEP"}
    editor.replace("a.story", editor.text("a.story"), "?\n" * 10_000)
    assert len(editor.diagnostics()["a.story"]) == limits.MAX_FAULTS_PER_FILE
    with (editor.root / "huge.story").open("wb") as file:
        file.truncate(limits.MAX_TEXT_FILE_BYTES + 1)
    editor.report("huge.story", types.FileChangeType.Created)
    editor.wait()
    assert [each.code for each in editor.published[editor.uri("huge.story")]] == ["FILE_TOO_LARGE"]
