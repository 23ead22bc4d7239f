"""What a new user is told of a first mistake."""

import json

import pytest
from packs import PAPYRUS, assembled, codes, compile_to, put

import pexgraph
from pexgraph import Options, Stage


def remedy_of(result, code):
    assert result.errors[-1].code == code
    return result.errors[-1].remedy


def test_a_greyed_option_with_no_hint_is_named_as_the_terminal_does(tmp_path):
    put(tmp_path / "t.story", 'graph t:a\nvar n = 0\n== a\nchoice\n  * "Pay" if n > 1 else disable\n  * "Go"\n')
    put(tmp_path / "t.play", "> Pay")
    assert pexgraph.run_playthroughs(tmp_path).errors[0].message == "this option is greyed: Condition not met"


def test_a_mods_folder_is_to_be_adapted_first(tmp_path):
    for result in pexgraph.play(PAPYRUS, Stage()), pexgraph.view(PAPYRUS, tmp_path / "a.html", Options(reader=True)):
        assert "run pexgraph adapt" in remedy_of(result, "PLAY_NO_GRAPH")


def test_a_story_that_notepad_saved_as_txt(tmp_path):
    story = put(tmp_path / "main.story.txt", '== a\n"Hi"')
    assert remedy_of(pexgraph.check(tmp_path), "INPUT_EMPTY").startswith("main.story.txt ends in .txt")
    assert "Notepad" in remedy_of(pexgraph.check(story), "INPUT_UNKNOWN")


def test_a_function_without_its_script():
    remedy = remedy_of(pexgraph.play(PAPYRUS, Stage(), graph="Approach"), "GRAPH_NOT_FOUND")
    assert remedy == "choose one of papyrus:tollbridge.approach, papyrus:tollbridge.approach@open"


def test_a_required_step_in_a_script_and_in_a_story_and_its_pex(tmp_path):
    script = put(tmp_path / "Door.pex", assembled("CALLSTATIC Game Roll i | RETURN i"))
    story = put(tmp_path / "t.story", "graph t:a\n== a\nx:needed\n")
    compile_to(story, "pex", tmp_path / "out")
    for given, words in (script, "--bindings"), (story, "mark it optional, or"), (tmp_path / "out", "story's source"):
        result = pexgraph.play(given, Stage(), Options(exact=given is script))
        assert words in remedy_of(result, "SCRIPT_UNKNOWN_COMMAND")


@pytest.mark.parametrize("folder", ["data/script/graphs", "Data/Script/Graphs"])
def test_a_graph_in_the_wrong_place_of_a_pack_in_any_case(folder, tmp_path):
    graph = {"ir": "1.0", "id": "t:main", "entry": "a", "nodes": {"a": {"body": []}}, "edges": []}
    put(tmp_path / folder / "t/other.json", json.dumps(graph))
    assert "PACK_WRONG_PATH" in codes(pexgraph.check(tmp_path))
