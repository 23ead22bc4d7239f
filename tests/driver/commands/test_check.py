"""What `check` finds across files, and what it leaves unsaid."""

import json
import re
import shutil

import pytest
from golden import ROOT
from packs import GRAPHS, PAPYRUS, codes, compile_to, put

import pexgraph
from pexgraph import Options

FERRY = ROOT / "tests/format_1/ferry/story"
LINES = [(path.name, line) for path in sorted(FERRY.glob("*.story")) for line in path.read_text("utf-8").splitlines()]


def graph(graph_id):
    return {"ir": "1.0", "id": graph_id, "entry": "a", "nodes": {"a": {"body": []}}, "edges": []}


def check_story(folder, text, **options):
    return pexgraph.check(put(folder / "t.story", f"graph t:main\n== start\n{text}\n"), Options(**options))


def check_ferry_with(folder, name, old, new):
    shutil.copytree(FERRY, folder, dirs_exist_ok=True)
    lines = (FERRY / name).read_text("utf-8").splitlines()
    put(folder / name, "\n".join(new if line == old else line for line in lines))
    return pexgraph.check(folder)


@pytest.mark.parametrize(("name", "line"), [pair for pair in LINES if pair[1].startswith("==")])
def test_a_renamed_node_breeds_no_warnings(tmp_path, name, line):
    result = check_ferry_with(tmp_path, name, line, f"{line}2")
    assert result.errors == result.diagnostics
    assert result.ok == (line == "== start" or line == "== dock")  # entries that no edge names
    assert all(line.removeprefix("== ") in error.message for error in result.errors)


@pytest.mark.parametrize(("name", "line"), [pair for pair in LINES if pair[1].startswith("graph")])
def test_a_renamed_graph_breeds_no_warnings_but_of_the_links_to_it(tmp_path, name, line):
    assert set(codes(check_ferry_with(tmp_path, name, line, f"{line}2"))) <= {"LINT_DEAD_LINK"}


@pytest.mark.parametrize("name", ["main.story", "town.story", "crossing.story"])
def test_a_refused_file_keeps_the_others_from_looking_wrong(tmp_path, name):
    line = next(line for file, line in LINES if file == name and line.startswith("bg "))
    result = check_ferry_with(tmp_path, name, line, '"Unclosed')
    assert set(codes(result)) == {"STORY_UNCLOSED"}
    assert "not yet the flags and links" in result.summary


def test_a_refused_graph_of_a_script_keeps_its_pack_from_looking_wrong(tmp_path):
    compile_to(PAPYRUS, "story", tmp_path)
    assert codes(pexgraph.check(tmp_path)) == []
    path = tmp_path / GRAPHS / "tollbridge.approach.story"
    put(path, path.read_text("utf-8") + '"Unclosed\n')
    assert codes(pexgraph.check(tmp_path)) == ["STORY_UNCLOSED"]


@pytest.mark.parametrize(
    ("path", "graph_id", "is_right"),
    [
        ("inn/door.json", "inn:door", True),
        ("inn/act/one.json", "inn:act/one", True),
        ("inn/why%3f.json", "inn:why?", True),
        ("inn/door.json", "inn:gate", False),
        ("inn/door.json", "town:door", False),
        ("inn/act/one.json", "inn:one", False),
        ("door.json", "inn:door", False),
    ],
)
@pytest.mark.parametrize("is_wrapped", [False, True])
def test_a_graphs_id_is_its_path_in_a_pack(tmp_path, path, graph_id, is_right, is_wrapped):
    data = json.dumps({"id": graph_id, "value": graph(graph_id)} if is_wrapped else graph(graph_id))
    file = put(tmp_path / "pack/data/script/graphs" / path, data)
    for given in (file, tmp_path / "pack"):
        assert codes(pexgraph.check(given)) == ([] if is_right else ["PACK_WRONG_PATH"])
    assert codes(pexgraph.check(put(tmp_path / "loose" / path, data))) == []


def test_the_paths_that_we_write_are_right(tmp_path):
    ids = ["Door", "door", "con", "a/../b", "why?", "long" * 62]
    source = put(tmp_path / "t.story", "".join(f"graph `t:{name}`\n== a\n" for name in ids))
    compile_to(source, "ir", tmp_path / "out")
    assert "PACK_WRONG_PATH" not in codes(result := pexgraph.check(tmp_path / "out"))
    assert result.summary.startswith(f"checked {len(ids)} files")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("pex:callmethod SetStage self ::NoneVar 20", "PEX_CANNOT_SAY"),
        ("optional pex:nop", "PEX_CANNOT_SAY"),
        ("optional pexgraph:voice", "PEX_CANNOT_SAY"),
        ("graph t:Main\n== start", "PEX_CANNOT_SAY"),
        ("set n = 3000000000\n-> start if n < 1 or n > 2 once", "PEX_VALUE"),
        ("set n += 0.1\n-> start if n < 1", "PEX_VALUE"),
        ("".join(f"-> n{at} once\n== n{at}\n" for at in range(1100)), "PEX_LIMIT"),
        (f'x:note text="{"x" * 70_000}"', "PEX_LIMIT"),
    ],
    ids=lambda value: value[:20],
)
def test_check_warns_of_what_keeps_a_story_from_pex(tmp_path, text, code):
    result = check_story(tmp_path, text)
    warned = [found for found in result.diagnostics if "cannot be compiled to PEX" in found.message]
    assert result.ok and [found.code for found in warned] == [code]
    assert codes(pexgraph.compile(tmp_path / "t.story", "pex", tmp_path / "out")) == [code]


def test_a_malformed_instruction_is_reported_once(tmp_path):
    assert codes(check_story(tmp_path, 'pex:iadd {"dest": 1}')) == ["LINT_PEX_INSTRUCTION"]


def test_a_misspelt_flag_is_found_from_both_sides(tmp_path):
    text = 'choice\n* "Look" -> look once\n* "Open" -> out if has_lamp\n* "Go" -> out\n== look\nset haslamp = true'
    result = check_story(tmp_path, f"{text}\n-> start\n== out\ngraph init\n== a\nset has_lamp = false")
    assert [(found.message, *re.findall(r"has_?lamp", found.remedy)) for found in result.diagnostics] == [
        ("t:has_lamp is never true", "haslamp"),
        ("t:haslamp is set but never read", "has_lamp"),
    ]
