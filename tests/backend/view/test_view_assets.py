"""What `view` takes from `--assets`, and what a reader's page holds."""

import json

import pytest
from golden import ROOT
from viewed import PAPYRUS, WITH_PLUGIN, parts_of

import pexgraph
from pexgraph import Options, view
from pexgraph.files.watch import Watcher
from pexgraph.pages import assets


def read(folder, lines, files=(), **options):
    """Gives the result, and the page's parts. Each file holds its own name, unless `files` maps it to a text."""
    (folder / "art").mkdir(exist_ok=True)
    for name in files:
        (folder / "art" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "art" / name).write_text(files[name] if isinstance(files, dict) else name, "utf-8")
    (folder / "t.story").write_text(f"graph t:main\n== a\n{lines}\n", "utf-8")
    result = view(
        folder / "t.story", folder / "t.html", Options(**{"reader": True, "assets": folder / "art"} | options)
    )
    return result, result.ok and parts_of(folder / "t.html")


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("bg bg/inn.png", "bg/inn.png"),
        ("bg bg/inn.png", "t/bg/inn.png"),
        ("bg bg/inn.png", "assets/t/bg/inn.png"),
        ("bg bg/inn.png", "assets/bg/inn.png"),
        ("bg bg/inn.png", "BG/Inn.PNG"),
        ("bg bg/back%20room.png", "bg/back room.png"),
        ("bg bg/caf\u00e9.png", "bg/cafe\u0301.png"),
        ("bg assets/other/bg/inn.png", "other/bg/inn.png"),
        ('"Hi." voice=voice/nord/hi_0001.fuz', "voice/nord/hi_0001.ogg"),
    ],
)
def test_an_asset_is_found_as_users_keep_it(tmp_path, line, file):
    result, parts = read(tmp_path, line, [file, "bg/unused.png"])
    assert (result.diagnostics, parts["asset-0"].decode(), sorted(parts)) == ([], file, ["asset-0", "book", "story"])


def test_what_is_missing_or_of_no_use_is_named_at_its_line(tmp_path):
    (tmp_path / "secret.png").write_text("not for the page")
    result, parts = read(
        tmp_path, "bg bg/inn.png\nbg bg/../../secret.png\nse se/door.xwm", ["bg/inn.jpg", "se/door.xwm"]
    )
    assert [(each.code, each.place.line) for each in result.diagnostics] == [
        ("VIEW_ASSET_MISSING", n) for n in (3, 4, 5)
    ]
    assert result.diagnostics[0].remedy == "did you mean inn.jpg?"
    assert result.diagnostics[1].remedy.startswith(f"put it at {tmp_path / 'art/bg'}")
    assert "a browser cannot use" in result.diagnostics[2].message
    assert (len(parts["book"]["missing"]), sorted(parts)) == (3, ["book", "story"])


def test_many_missing_assets_are_counted_and_all_are_in_the_page(tmp_path):
    lines = "\n".join(f"se se/{number}.ogg" for number in range(25))
    result, parts = read(tmp_path, lines)
    assert (len(result.diagnostics), result.diagnostics[-1].message) == (21, "5 more assets cannot be used")
    assert len(parts["book"]["missing"]) == 25
    assert [each.remedy for each in read(tmp_path, lines, assets=None)[0].diagnostics] == [
        "give their folder with --assets"
    ]


def test_keys_are_looked_up_in_the_folders_table(tmp_path):
    table = {"lang/en.json": '\ufeff{"t:hello": "Hello.", "t:unused": "No."}'}
    result, parts = read(tmp_path, "@hello\n@bye", table)
    assert parts["story"]["texts"] == {"t:hello": "Hello."}
    assert [(each.code, each.message) for each in result.diagnostics] == [("VIEW_KEYS", "no language table has t:bye")]


def test_an_empty_file_is_missing(tmp_path):
    result, parts = read(tmp_path, "bg bg/inn.png", {"bg/inn.png": ""})
    assert result.diagnostics[0].message.endswith("inn.png is empty")
    assert parts["book"]["missing"] == ["assets/t/bg/inn.png"]


def test_a_keyed_pack_has_its_own_words_and_a_translation_names_the_language(tmp_path):
    read(tmp_path, '"Hello."')
    assert pexgraph.compile(tmp_path / "t.story", "ir", tmp_path / "pack", Options(keyed=True)).ok
    assert view(tmp_path / "pack", tmp_path / "t.html", Options(reader=True)).diagnostics == []
    ((key, text),) = parts_of(tmp_path / "t.html")["story"]["texts"].items()
    assert text == "Hello."
    (tmp_path / "pt_BR.json").write_text(json.dumps({key: "Olá."}))
    assert view(tmp_path / "pack", tmp_path / "t.html", Options(reader=True, languages=[tmp_path / "pt_BR.json"])).ok
    assert '<html lang="pt-BR">' in (tmp_path / "t.html").read_text("utf-8")


def test_refusals_leave_no_page(tmp_path, monkeypatch):
    monkeypatch.setattr(assets, "MAX_PAGE_ASSET_BYTES", 5)
    results = [
        read(tmp_path, "bg bg/inn.png", ["bg/inn.png"])[0],
        read(tmp_path, '"Hi."', assets=tmp_path / "nowhere")[0],
        view(tmp_path / "t.story", tmp_path / "t.svg", Options(reader=True)),
        view(PAPYRUS, tmp_path / "t.html", Options(reader=True, exact=True), "TollBridge.Approach"),
        view(PAPYRUS, tmp_path / "t.html", Options(reader=True)),
    ]
    codes = ["VIEW_ASSETS", "VIEW_ASSETS", "VIEW_FORMAT", "VIEW_NOTHING", "PLAY_NO_GRAPH"]
    assert [result.errors[0].code for result in results] == codes
    assert "come to 1 MiB, and a page holds 0 MiB" in results[0].errors[0].message
    assert sorted(path.name for path in tmp_path.iterdir()) == ["art", "t.story"]


def test_a_reader_has_only_what_can_be_reached(tmp_path):
    options = Options(reader=True, plugins=WITH_PLUGIN.plugins)
    assert view(PAPYRUS, tmp_path / "t.html", options, "TollBridge.Approach").ok
    ids = {graph["id"] for graph in parts_of(tmp_path / "t.html")["story"]["graphs"]}
    assert {"papyrus:init", "papyrus:tollbridge.approach"} <= ids
    assert not [graph_id for graph_id in ids if "supplylocker" in graph_id and not graph_id.endswith("init")]


def test_warnings_name_their_node_and_no_folder(tmp_path):
    _, parts = read(tmp_path, '"Hi."\n== lost\n"Nobody hears."', reader=False)
    (warning,) = parts["tools"]["warnings"]
    assert [warning[key] for key in ("code", "graph", "node")] == ["LINT_UNREACHABLE", "t:main", "lost"]
    assert warning["place"].startswith("t.story:4")


@pytest.mark.parametrize("story", ["ferry", "light"])
def test_the_corpus_has_all_its_assets(tmp_path, story):
    folder = ROOT / "corpus" / story
    assert view(folder, tmp_path / "t.html", Options(reader=True, assets=folder / "assets")).diagnostics == []
    assert len(parts_of(tmp_path / "t.html")) > 10


def test_a_watch_notices_a_new_asset(tmp_path):
    read(tmp_path, "bg bg/inn.png")
    watcher = Watcher([str(tmp_path / "t.story")], Options(assets=tmp_path / "art"), str(tmp_path / "t.html"))
    before = watcher._stamps()
    (tmp_path / "art/inn.png").write_text("")
    assert watcher._stamps().keys() - before.keys() == {str(tmp_path / "art/inn.png")}
