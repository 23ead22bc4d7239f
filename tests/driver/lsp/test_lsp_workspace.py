"""Which files make a story, and how the server follows the disk and the settings."""

import os
import shutil

import pytest
from golden import ROOT
from lsprotocol.types import FileChangeType
from packs import compile_to

MAIN = "graph t:main\n== start\ncall shop\n"
SHOP = "graph t:shop\n== door\nreturn\n"
NO_SHOP = {"main.story": [("LINT_DEAD_LINK", "shop")]}


def test_a_workspace_of_unrelated_stories(editor):
    shutil.copytree(ROOT / "corpus", editor.root, dirs_exist_ok=True)
    shutil.copytree(ROOT / "corpus/light", editor.root / "drafts/light")
    for name in (
        "ferry/town.story",
        "light/shop.story",
        "drafts/light/shop.story",
        "expected/lantern/quests/pages.story",
    ):
        editor.open(name)
    assert editor.diagnostics() == {}
    assert editor.definition("light/shop.story", "{^purse}") == [("light/main.story", 6, "purse")]
    assert editor.definition("drafts/light/shop.story", "{^purse}") == [("drafts/light/main.story", 6, "purse")]


@pytest.mark.parametrize(
    ("main", "shop"),
    [
        ("main.story", "a/b/shop.story"),
        ("act 1/main.story", "第二幕/shop é#.story"),
        ("deep/er/main.story", "shop.story"),
    ],
)
def test_a_story_over_several_folders(editor, main, shop):
    editor.write({main: MAIN, shop: SHOP, "other/main.story": "graph u:main\n== start\ncall shop\n"})
    editor.open(main)
    assert editor.diagnostics() == {}
    assert editor.definition(main, "call ^shop") == [(shop, 1, "shop")]


def test_folders_of_one_namespace_with_no_main(editor):
    editor.write({"a/one.story": MAIN.replace("main", "one"), "b/shop.story": SHOP, "c/x.story": "graph u:x\n?\n"})
    editor.open("a/one.story")
    assert editor.diagnostics() == {}


def test_output_and_copies_inside_a_story_are_not_a_part_of_it(editor):
    editor.write({"main.story": MAIN, "shop.story": SHOP})
    compile_to(editor.root, "ir", editor.root / "out")
    editor.write({"old/main.story": MAIN + '"Old."\n', ".history/shop.story": SHOP + '"Old."\n'})
    editor.open("main.story")
    assert editor.diagnostics() == {}
    editor.open(".history/shop.story")
    assert [*editor.diagnostics()] == [".history/shop.story"]


def test_the_setting_that_names_a_story(editor):
    editor.write({"main.story": "graph t:main\n== start\ncall u:main\n", "u/u.story": "graph u:main\n== a\nreturn\n"})
    editor.open("main.story")
    assert editor.diagnostics() == {"main.story": [("LINT_DEAD_LINK", "u:main")]}
    editor.configure(stories=["."])
    assert editor.diagnostics() == {}


def test_a_file_with_no_workspace(editor):
    editor.write({"tale/main.story": MAIN, "tale/quests/shop.story": SHOP, "far/away/shop.story": SHOP + "?"})
    editor.close_all()
    editor.open("tale/quests/shop.story")
    assert editor.diagnostics() == {}
    assert [file for file, *_ in editor.references("tale/quests/shop.story", "t:^shop")] == [
        "tale/main.story",
        "tale/quests/shop.story",
    ]


def test_ir_beside_a_story(editor):
    graph = '{"ir": "1.0", "id": "t:old", "entry": "a", "nodes": {"a": {"body": []}}, "edges": [%s]}'
    editor.write({"main.story": "graph t:main\n== start\n-> old#a\n", "old.json": graph % "", "package.json": "{}"})
    editor.open("main.story")
    assert editor.diagnostics() == {}
    assert editor.definition("main.story", "old#^a") == [("old.json", 1, "")]
    editor.write({"old.json": graph % '{"from": "a", "to": "t:main#gone"}'})
    editor.report("old.json", FileChangeType.Changed)
    assert editor.diagnostics() == {"old.json": [("LINT_DEAD_LINK", "")]}
    assert editor.published[editor.uri("old.json")][0].message.startswith("$.edges[0].to: there is no node 'gone'")


def test_the_namespace_of_a_file_that_names_none(editor):
    editor.write({"main.story": MAIN, "shop.story": SHOP.replace("t:", "")})
    editor.open("main.story")
    assert editor.diagnostics() == NO_SHOP
    editor.configure(namespace="t")
    assert editor.diagnostics() == {}


@pytest.mark.parametrize("settings", [{"namespace": "Two Words"}, {"stories": 3}, {"game": "pong"}])
def test_a_setting_that_makes_no_sense(editor, settings):
    editor.configure(**settings)
    editor.open("main.story", MAIN)
    assert editor.diagnostics() == NO_SHOP
    assert len(editor.messages) == 1 and next(iter(settings)) in editor.messages[0]


@pytest.mark.parametrize("is_reported", [True, False])
def test_files_that_change_outside_the_editor(editor, is_reported):
    def diagnostics_after(change):
        if is_reported:
            editor.report("more/shop.story", change)
        else:  # it is seen at the next key
            os.utime(editor.root, ns=(0, change))  # a folder's time may be too coarse for a test's pace
            editor.replace("main.story", "\n", "\n\n")
        return editor.diagnostics()

    editor.write({"main.story": MAIN})
    editor.open("main.story")
    assert editor.diagnostics() == NO_SHOP
    assert [each.method for each in editor.registered] == ["workspace/didChangeWatchedFiles"]
    editor.write({"more/shop.story": SHOP})
    assert diagnostics_after(FileChangeType.Created) == {}
    editor.write({"more/shop.story": SHOP + "?\n"})
    assert diagnostics_after(FileChangeType.Changed) == {"more/shop.story": [("STORY_SYNTAX", "?")]}
    shutil.rmtree(editor.root / "more")
    assert diagnostics_after(FileChangeType.Deleted) == NO_SHOP


def test_a_file_that_is_not_saved_yet_is_a_part_of_its_story(editor):
    editor.write({"main.story": MAIN})
    editor.open("main.story")
    assert editor.diagnostics() == NO_SHOP
    editor.open("new/shop.story", SHOP)
    assert editor.diagnostics() == {}
    editor.close("new/shop.story")
    assert editor.diagnostics() == NO_SHOP


def test_an_untitled_buffer_stands_alone(editor):
    editor.write({"shop.story": SHOP})
    editor.open("untitled:Untitled-1", MAIN)
    assert editor.diagnostics() == {"untitled:Untitled-1": NO_SHOP["main.story"]}
    assert editor.renamed("untitled:Untitled-1", "^start", "a") == {"untitled:Untitled-1": MAIN.replace("start", "a")}


@pytest.mark.skipif(os.name == "nt", reason="a folder stands in for the drive")
def test_the_uris_of_windows(editor):
    folder = editor.cwd / "c:/My Mods"
    editor.write({folder / "main.story": MAIN, folder / "shop.story": SHOP + "?\n"})
    main, shop = "file:///c%3A/My%20Mods/main.story", "file:///C:/My%20Mods/shop.story"

    def marked():
        editor.wait()
        return [uri for uri, found in editor.published.items() if found]

    editor.open(main, MAIN)
    assert marked() == ["file:///c:/My%20Mods/shop.story"]
    editor.open(shop, SHOP + "??\n")
    assert marked() == [shop]
    editor.replace(shop, "??", "")
    assert marked() == []
    assert editor.definition(main, "call ^shop") == [("file:///C:/My Mods/shop.story", 1, "shop")]
