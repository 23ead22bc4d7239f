"""Stories with blocks, calls and expressions, through each command."""

import json
import re
import shutil
from random import Random

import pytest
from golden import ROOT, assert_golden
from packs import PAPYRUS, PLUGIN, back_from, codes, compile_to, put, tree
from playing import Recorder

import pexgraph
from pexgraph import Interpreter, Options, read_pex

STORIES = [ROOT / "corpus/ferry", LIGHT := ROOT / "corpus/light"]
ENDINGS = {
    "The pen has ended twelve careers.": "pen,lighthouse,log,upside,down,bollard,unfit",
    "Someone very short is waving from the gallery.": "pen,chandler,candle,crowbar,Leave,lighthouse,oil,down,"
    "owner,seal,hat,wreck,Prise,bollard,sank",
    "For the first time, the pen blots.": "pen,wreck,Knock,bollard,God",
}


def play(inputs, *choices, **options):
    stage = Recorder(choices, None if choices else Random(options.get("seed")))
    result = pexgraph.play(inputs, stage, **options)
    return [event["text"] for event in stage.events if event["event"] == "say"], result


@pytest.mark.parametrize("folder", STORIES, ids=lambda folder: folder.name)
def test_the_corpus_is_clean_and_plays_alike_in_every_form(folder, tmp_path):
    assert not re.search(
        r"^\s*(label|jump) ", "".join(path.read_text("utf-8") for path in folder.glob("*.story")), re.M
    )
    assert pexgraph.fmt(folder, check=True).ok and pexgraph.check(folder).diagnostics == []
    for form in ("story", "ir", "pex"):
        expected = ["LANG_KEY_IN_SCRIPT"] * ((folder.name, form) == ("ferry", "pex"))  # it shows how keys are written
        assert [each.code for each in compile_to(folder, form, tmp_path / form).diagnostics] == expected
        assert pexgraph.check(tmp_path / form).diagnostics == []
    for seed in range(3):
        lines, result = play(folder, seed=seed)
        assert result.ok and result.flags and "@" not in "".join(result.flags)
        for form in ("story", "ir", "pex"):
            other_lines, other = play(tmp_path / form, seed=seed)
            assert (other_lines, other.flags, other.graph) == (lines, result.flags, result.graph)


def test_the_ferrys_ir_keeps_its_names(tmp_path):
    """They are in players' saves."""
    for path in compile_to(STORIES[0], "ir", tmp_path).written:
        assert_golden(ROOT / "corpus/expected/ferry" / path.name, path.read_bytes())


@pytest.mark.parametrize(("last_line", "choices"), ENDINGS.items())
def test_the_light_has_three_endings(last_line, choices):
    assert play(LIGHT, choices)[0][-1] == last_line


@pytest.mark.parametrize("start", ["shop#counter", "light:shop#COUNTER", "#counter", "counter"])
def test_a_play_starts_at_a_node(start):
    _, result = play(LIGHT, "crowbar", "Leave", graph=start, flags={"purse": 6})
    assert (result.graph, result.flags["light:purse"], result.ok) == ("light:shop#counter", 1, True)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"graph": "shop#countre"}, "did you mean 'counter'"),
        ({"graph": "#door"}, "light:keeper#door, light:shop#door"),
        ({"flags": {"purse": 10}}, "stays in 0..9"),
        ({"flags": {"purse": "ten"}}, "is a whole number"),
    ],
)
def test_a_start_that_makes_no_sense(options, words):
    assert words in str(play(LIGHT, 1, **options)[1].errors[0])


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("yes", "1"),
        ("Yes, please", "2"),
        ("  YES,  PLEASE ", "2"),
        ("Yes,2", "1 2"),
        ("it's,yes, please", "3 2"),
        ("2,yes", "2 1"),
        ("e", "more than one option says 'e'"),
        ("Yes pleese", "did you mean 'Yes, please'"),
    ],
)
def test_an_option_is_chosen_by_its_text(answer, outcome, tmp_path):
    options = '* "Yes"\n "1"\n* "Yes, please"\n "2"\n* "No, it’s late"\n "3"\n* "Stop"\n end\n'
    lines, result = play(put(tmp_path / "a.story", f"graph t:main\n== a\nchoice\n{options}-> a"), answer, "stop")
    assert outcome == " ".join(lines) if result.ok else outcome in str(result.errors[0])


def test_a_fault_names_the_authors_node(tmp_path):
    path = put(tmp_path / "a.story", 'graph t:main\n== a\nif not x\n  choice\n    * "A" if x\n')
    assert "the choice at t:main#a has" in play(path)[1].errors[0].message


@pytest.mark.parametrize("suffix", ["dot", "mmd", "svg"])
def test_diagrams_show_what_was_written(suffix, tmp_path):
    for graph, words in {"main": "BOAT_LEAVES", "shop": "{purse}", "causeway": "visits(out)", None: "light"}.items():
        output = tmp_path / f"a.{suffix}"
        assert pexgraph.view(LIGHT, output, graph=graph).ok
        text = re.sub(r"&?#(\d+);", lambda code: chr(int(code[1])), output.read_text("utf-8"))
        assert words in text and "@-" not in text


def test_a_part_of_a_story_does_not_replace_the_whole(tmp_path):
    source, pack = shutil.copytree(STORIES[0], tmp_path / "ferry"), tmp_path / "pack"
    compile_to(source, "ir", pack)
    before = tree(pack)
    assert codes(pexgraph.compile(source / "town.story", "ir", pack))[-1] == "STORY_IN_PART"
    assert tree(pack) == before


def test_helpers_come_and_go_with_the_story(tmp_path):
    source, pack = tmp_path / "story", tmp_path / "pack"
    put(source / "m.story", "graph t:main\nvar a = 1 in 0..9\nvar b = 2 in 0..9\n== x\nset a = b\n")
    compile_to(source, "ir", pack)
    put(source / "a.story", "graph t:aside\n== x\nset b = a\n")
    assert compile_to(source, "ir", pack).diagnostics == [] and play(pack)[1].flags == {"t:a": 2, "t:b": 2}
    (source / "a.story").unlink()
    put(source / "m.story", 'graph t:main\n== x\n"Plain."\n')
    compile_to(source, "ir", pack)
    assert [*tree(pack)] == ["data/script/graphs/t/main.json"]


def test_nothing_is_blamed_on_a_story_while_a_file_of_it_is_refused(tmp_path):
    put(tmp_path / "a.story", "graph t:flags\nvar name = \n")
    put(tmp_path / "b.story", 'graph t:main\n== a\n$"{name}"\n')
    assert codes(pexgraph.check(tmp_path)) == codes(play(tmp_path)[1]) == ["STORY_SYNTAX"]


def test_a_value_with_no_range_is_for_pex_only(tmp_path):
    path = put(tmp_path / "a.story", 'graph t:main\nvar gold = -70000\n== a\n$"{gold}"\n')
    assert codes(pexgraph.check(path)) == codes(pexgraph.compile(path, "ir", tmp_path / "ir")) == ["STORY_NO_RANGE"]
    compile_to(path, "pex", tmp_path / "pex")
    assert play(tmp_path / "pex")[0] == ["-70000"]


def test_another_script_finds_a_declared_flag_set_and_kept_in_its_range(tmp_path):
    path = put(tmp_path / "a.story", 'graph t:main\nvar n = 4 in 0..9\n== a\ncycle "a" | "b"\n')
    compile_to(path, "pex", tmp_path)
    machine = Interpreter([read_pex((tmp_path / "PexGraph_t.pex").read_bytes())])
    quest, seen = machine.new("PexGraph_t"), []
    for name, value in (("Flag_n_IsSet", True), ("Flag_n", 50), ("Flag_n_IsSet", False)):
        machine.set(quest, name, value)
        seen.append(machine.get(quest, "Flag_n"))
    assert seen == [4, 9, 4]
    assert re.findall(r"Property (\w+)", (tmp_path / "Source/PexGraph_t.psc").read_text()) == ["Flag_n", "Flag_n_IsSet"]


def test_a_scripts_graph_takes_blocks_but_no_declaration(tmp_path):
    pack = tmp_path / "pack"
    compile_to(PAPYRUS / "TollBridge.pas", "story", pack, Options(plugins=[PLUGIN]))
    graph = pack / "data/script/graphs/papyrus/tollbridge.cross.story"
    text, before = graph.read_text("utf-8"), back_from(pack)
    graph.write_text(text.replace("== start\n", '== start\nif tollbridge.crossings > 9\n  "Again?"\n'), "utf-8")
    assert b"Again?" in back_from(pack) and b"Again?" not in before
    assert play(pack, graph="TollBridge.Cross", flags={"tollbridge.crossings": 10})[0][0] == "Again?"
    compile_to(pack, "ir", tmp_path / "ir")
    assert "Again?" in json.dumps(
        json.loads((tmp_path / "ir" / graph.relative_to(pack)).with_suffix(".json").read_bytes())
    )
    graph.write_text(text.replace("\n", "\nvar n = 1\n", 1), "utf-8")
    assert [(fault.code, fault.place.line) for fault in pexgraph.check(pack).errors] == [("PACK_STORY_ONLY", 2)]
