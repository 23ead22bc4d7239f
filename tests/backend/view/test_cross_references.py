"""The page's links between graphs, and the places of its reasons and words."""

import json
import re

import pytest
from assembling import function, script
from lighthouse import NOTICE, TRIMS, call, trace, variables, write_lighthouse
from packs import compile_to, put
from viewed import drawn, parts_of

from pexgraph import Options, view


def graphs_in(page):
    """By title, each with all that the page knows of it."""
    parts = parts_of(page)
    return {
        listed["title"]: listed | details
        for at, each in enumerate(parts["index"]["scripts"])
        for listed, details in zip(each["graphs"], parts[f"script-{at}"]["graphs"], strict=True)
    }


@pytest.fixture(scope="module", params=["scripts", "pack", "exact"])
def lighthouse(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lighthouse")
    source = write_lighthouse(folder / "scripts")
    if request.param == "pack":
        compile_to(source, "ir", source := folder / "pack")
    return graphs_in(drawn(source, folder / "out.html", Options(exact=request.param == "exact")))


def linked(graphs, title, key="leadsTo"):
    titles = {each["id"]: each["title"] for each in graphs.values()}
    return {titles[graph_id] for graph_id, _, _ in graphs[title][key]}


def callers(graphs, title):
    return {other for other in graphs if title in linked(graphs, other)}


def origin_of(graphs, reason):
    graph_id, position = reason["origin"]
    home = next(each for each in graphs.values() if each["id"] == graph_id)
    return next((home["title"], text.split()[0], line) for at, text, line in home["code"] if at == position)


def test_a_call_on_an_inherited_variable_reaches_each_state_and_accessor(lighthouse):
    wanted = {"Lamp.Trim", "Lamp.Trim in state Lit", "Lamp.Fuel (get)", "Lamp.Fuel (set)"}
    assert linked(lighthouse, "Keeper.Watch") == wanted
    assert callers(lighthouse, "Lamp.Trim") == {"Keeper.Watch", "Beacon.Trim"} | {
        f"Keeper.Round{n}" for n in range(TRIMS)
    }


def test_a_child_hides_its_parents_version_even_with_an_empty_one(lighthouse):
    assert linked(lighthouse, "Keeper.Shine") == {"Beacon.Trim", "Lamp.Trim in state Lit"}


def test_overrides_are_kept_apart(lighthouse):
    assert linked(lighthouse, "Keeper.Watch", "mayLeadTo") == {"Beacon.Trim"}
    assert not linked(lighthouse, "Beacon.Trim", "mayLeadTo")  # a call of the parent's is no virtual one


def test_recursion_is_a_call_and_an_inlined_copy_is_not(lighthouse):
    assert callers(lighthouse, "Lamp.Flash") == {"Lamp.Flash"}
    assert callers(lighthouse, "Keeper.Rest") == {"Keeper.Climb"}


def test_the_map_has_no_edge_for_an_inlined_copy(tmp_path):
    text = drawn(write_lighthouse(tmp_path / "scripts") / "Keeper.pex", tmp_path / "out.mmd").read_text("utf-8")
    names = dict(re.findall(r'(n\d+)\W+"<b>(.*?)</b>', text))
    assert {names[tail] for tail, head in re.findall(r"(n\d+) -\.?-> (n\d+)", text) if names[head] == "Rest"} == {
        "Climb"
    }


@pytest.mark.parametrize("lighthouse", ["scripts", "pack"], indirect=True)
def test_a_reason_knows_its_function_instruction_and_line(lighthouse):
    passing, copied = lighthouse["Keeper.Wake"]["reasons"]
    assert origin_of(lighthouse, passing) == ("Keeper.Wake", "CALLMETHOD", 21)
    assert origin_of(lighthouse, copied) == ("Keeper.Climb", "IADD", 31)
    sums, joining = lighthouse["Keeper.Stock"]["reasons"]
    assert (sums["times"], origin_of(lighthouse, joining)) == (160, ("Keeper.Stock", "STRCAT", 1160))
    node, _, offset = joining["spot"]
    assert [text for owner, text in lighthouse["Keeper.Stock"]["story"] if owner == node][offset].startswith(
        "pex:strcat"
    )


def test_without_lines_a_reason_has_an_origin_only_where_that_is_certain(tmp_path):
    functions = [
        function("Outer", f"{call('Inner')}; {trace('done')}"),
        function("Inner", f"IMUL x x y; STRCAT t t t; STRCAT t t t; {NOTICE}"),
    ]
    source = put(
        tmp_path / "Bare.pex", script("Bare", *functions, declarations=variables("x Int", "y Int", "t String"))
    )
    graphs = graphs_in(drawn(source, tmp_path / "out.html"))
    product, joining = graphs["Bare.Outer"]["reasons"]
    assert (origin_of(graphs, product), joining["origin"]) == (("Bare.Inner", "IMULTIPLY", None), None)
    assert [reason["origin"][1] for reason in graphs["Bare.Inner"]["reasons"]] == [0, 1]


def test_each_text_of_a_story_knows_its_line(tmp_path):
    lines = [
        "== door",
        '"Again."',
        'Porter: ["Mind the ", bold "step"]',
        '"Again."',
        'choice $"You have {coins}."',
        '  * "Knock"',
        '    shuffle "Rap." | "Tap."',
        '  * "Go"',
        '    cycle "Away." | "Off."',
    ]
    source = put(tmp_path / "t.story", "\n".join(["graph t:main", "var coins = 1 in 0..3", *lines, ""]))
    words = graphs_in(drawn(source, tmp_path / "out.html"))["t:main"]["words"]
    assert sorted((offset, speaker, text) for (_, _, offset), speaker, text in words) == [
        (1, "", "Again."),
        (2, "Porter", "Mind the step"),
        (3, "", "Again."),
        (4, "", "You have {coins}."),
        (5, "", "Knock"),
        (6, "", "Rap."),
        (6, "", "Tap."),
        (7, "", "Go"),
        (8, "", "Away."),
        (8, "", "Off."),
    ]


def test_a_story_that_leads_into_a_script_takes_its_status(tmp_path):
    story = "graph t:main\n== start\n-> papyrus:keeper.stock#start\ngraph t:other\n== start\nend\n"
    sources = [write_lighthouse(tmp_path / "scripts"), put(tmp_path / "t.story", story)]
    graphs = graphs_in(drawn(sources, tmp_path / "out.html"))
    assert (graphs["t:main"]["level"], graphs["t:other"]["level"]) == ("provider", "core")
    assert [reason["cause"] for reason in graphs["t:main"]["reasons"]] == ["papyrus:keeper.stock"]
    assert [box["title"] for box in graphs["t:main"]["drawing"]["boxes"]] == ["start", "» Keeper.Stock"]


def test_an_edit_that_leads_to_another_script_is_followed(tmp_path):
    compile_to(write_lighthouse(tmp_path / "scripts"), "ir", pack := tmp_path / "pack")
    before = graphs_in(drawn(pack, tmp_path / "out.html"))
    file = next(pack.rglob("lamp.trim.json"))
    graph = json.loads(file.read_text("utf-8"))
    graph["edges"].append({"from": graph["entry"], "to": "papyrus:keeper.stock#start"})
    file.write_text(json.dumps(graph), "utf-8")
    assert view(pack, tmp_path / "out.html").ok
    after = graphs_in(tmp_path / "out.html")
    assert before["Lamp.Trim"]["level"] != "provider" == after["Lamp.Trim"]["level"]
    assert "» Keeper.Stock" in [box["title"] for box in after["Lamp.Trim"]["drawing"]["boxes"]]


@pytest.mark.parametrize("options", [Options(), Options(reader=True)])
def test_a_page_plays_the_starting_values_that_compile_writes(tmp_path, options):
    compile_to(source := write_lighthouse(tmp_path / "scripts"), "ir", tmp_path / "pack")
    written = [json.loads(file.read_text("utf-8")) for file in (tmp_path / "pack").rglob("*@-init.json")]
    graphs = parts_of(drawn(source, tmp_path / "out.html", options, "keeper.rest"))["story"]["graphs"]
    played = {graph["id"]: graph["nodes"] for graph in graphs if graph["id"].endswith("@-init")}
    assert written and played == {graph["id"]: graph["nodes"] for graph in written}
