"""Diagrams: what they show, that they stay quick and small, and how the command refuses."""

import html
import random
import re
import struct
import subprocess
import sys
import tempfile
from contextlib import closing
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from assembling import function, script
from golden import assert_golden
from packs import put
from random_graphs import random_graph
from random_jumps import random_jumps
from viewed import (
    EVERY_LOOK,
    FERRY,
    HOSTILE,
    HOSTILE_ID,
    PAPYRUS,
    TOLL_BRIDGE,
    WITH_PLUGIN,
    drawn,
    else_if_chain,
    graph_of,
    hostile_graph,
    saved,
    say,
)

from pexgraph import Options, compile, view, workers
from pexgraph.backend.view.annotated import AnnotatedGraph, Surroundings
from pexgraph.backend.view.diagrams.diagram import wrap
from pexgraph.backend.view.diagrams.flow import FlowDrawer
from pexgraph.backend.view.diagrams.maps import pack_map
from pexgraph.backend.view.diagrams.simplify import ATTEMPTS, WHOLE, Budget, simplify
from pexgraph.backend.view.render import geometry, graphviz, picture
from pexgraph.backend.view.render.dot import write_dot
from pexgraph.backend.view.summary import summaries
from pexgraph.middle.bytecode.values import name
from pexgraph.middle.lift.status import Status
from pexgraph.middle.text import cells

EXACT = Options(exact=True)
# dot needs minutes for this.
SLOW_SOURCE = "digraph {" + "".join(f"a{n} -> a{n + 1}; a{n} -> b{n} -> exit;" for n in range(600)) + "}"


ALONE = Surroundings({}, {})


def diagram_of(graph):
    return FlowDrawer({graph["id"]: AnnotatedGraph(graph, Status("core", []))}, ALONE).diagram(graph["id"])


def laid_out(diagrams, jobs=1):
    with closing(geometry.Layouter(jobs)) as layouter:
        return [drawing() for drawing in [*map(layouter.start, diagrams)]]


def run_graphviz(sources, output_format):
    with closing(graphviz.Graphviz()) as runner:
        return [runner.draw(source, output_format) for source in sources]


def texts(svg):
    elements = ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")
    return [element.text.replace("\xa0", " ").strip() for element in elements]


def codes(result):
    return [diagnostic.code for diagnostic in result.diagnostics]


@pytest.mark.parametrize("suffix", [".dot", ".mmd"])
def test_every_look(tmp_path, suffix):
    text = drawn(EVERY_LOOK, tmp_path / f"out{suffix}", graph="main").read_text("utf-8")
    assert_golden(EVERY_LOOK.with_suffix(suffix), text)


def test_each_kind_is_told_in_words(tmp_path):
    shown = set(texts(drawn(EVERY_LOOK, tmp_path / "out.svg", graph="MAIN")))
    assert shown >= {"► entry  ♦ choice", "■ end  ! provider", "■ end  unreachable", "missing", "» inn:street"}
    assert shown >= {"once", "weight 3", "if coins >= 3, else disabled", "1. coins < 9", "2. coins == 9", "else"}
    assert shown >= {'~ Debug.Trace("rolling")', "! rent += 1", "coins += 3", "“A room, or a game?”"}


def test_a_node_that_only_another_graph_leads_to_is_reachable():
    side = graph_of({"start": [], "back_door": [], "lost": []}, graph_id="t:side")
    main = graph_of({"start": []}, [("start", "t:side#back_door")])
    graphs = {graph["id"]: AnnotatedGraph(graph, None) for graph in (main, side)}
    boxes = FlowDrawer(graphs, ALONE).diagram("t:side").boxes
    assert [box.title for box in boxes if "unreachable" in box.marks] == ["lost"]


def test_a_function_as_written_has_statements_conditions_and_source_lines(tmp_path):
    text = drawn(TOLL_BRIDGE, tmp_path / "out.mmd", EXACT, "TollBridge.Approach").read_text("utf-8")
    assert_golden(EVERY_LOOK.with_name("approach_exact.mmd"), text)


@pytest.mark.parametrize(("options", "mark"), [(EXACT, ""), (None, "~ ")])
def test_a_statement_is_one_row(options, mark, tmp_path):
    code = """CAST ::temp0 self; STRCAT ::temp0 "Door " ::temp0; STRCAT ::temp1 ::temp0 " opens"
        CALLSTATIC Debug Trace ::NoneVar ::temp1 0"""
    variables = "::temp0 String, ::temp1 String, ::NoneVar None"
    source = put(tmp_path / "Door.pex", script("Door", function("Run", code, variables=variables)))
    text = html.unescape(drawn(source, tmp_path / "out.mmd", options, "door.run").read_text().replace("#", "&#"))
    assert f'<br>{mark}Debug.Trace("Door " + self + " opens", 0)"' in text and "temp" not in text


@pytest.mark.parametrize("seed", range(6))
def test_the_plain_cfg_of_any_jumps_has_every_call(seed, tmp_path):
    tangled = random_jumps(seed)
    source = put(tmp_path / "Sample.pex", tangled)
    for each in tangled.objects[0].states[0].functions:
        text = drawn(source, tmp_path / "out.dot", EXACT, f"sample.{each.name}").read_text()
        assert text.count("World.Mark(") == sum(args[1:2] == (name("Mark"),) for _, args, _ in each.code)


def test_a_pack_is_drawn_as_its_script_is(tmp_path):
    assert compile(TOLL_BRIDGE, "ir", tmp_path / "pack", EXACT).ok
    from_script = drawn(TOLL_BRIDGE, tmp_path / "a.dot", EXACT, "tollbridge.approach")
    from_pack = drawn(tmp_path / "pack", tmp_path / "b.dot", graph="tollbridge.approach")
    assert from_pack.read_bytes() == from_script.read_bytes()


def test_a_ported_menu_shows_its_buttons(tmp_path):
    shown = texts(drawn(TOLL_BRIDGE, tmp_path / "out.svg", WITH_PLUGIN, "tollbridge.showgatemenu"))
    assert set(shown) >= {"Five gold to cross.", "Haggle", "» ShowHaggleMenu"}
    assert not [text for text in shown if "jmpf" in text or "tollbridge." in text]


def test_a_large_graph_folds_the_inlined_calls_that_say_nothing():
    def boxes_and_ways(length):
        quiet = [f"Count~1/n{n}" for n in range(length)]
        bodies = {"start": []} | {node: [] for node in quiet} | {"Ask~1/a": [say("Hi")], "Ask~1/b": []}
        graph = graph_of(bodies, [*pairwise(bodies), (quiet[0], "Ask~1/a")])
        diagram = FlowDrawer({"t:main": AnnotatedGraph(graph, None, "Script")}, ALONE).diagram("t:main")
        return [box.title for box in diagram.boxes], [link.edges for link in diagram.links]

    assert len(boxes_and_ways(5)[0]) == 8
    assert boxes_and_ways(50) == (["start", "Count~1/", "Ask~1/a", "Ask~1/b"], [(0,), (52, 50), (51,)])


def test_a_box_counts_all_that_it_leaves_out_and_never_its_choice():
    def rows(*body):
        return [row.text for row in diagram_of(graph_of({"start": list(body)})).boxes[0].rows]

    choice = {"op": "core:choice", "args": {"options": [{"text": "Wait", "edge": "continue"}]}}
    changes = {"op": "core:set", "args": {"ops": [{"flag": "t:x", "op": "add", "value": 1}] * 100}}
    assert rows(*[{"op": "x:hum", "optional": True}] * 690)[5:] == ["… 685 more optional"]
    assert rows(*[say("Hi")] * 500, choice)[40:] == ["… 460 more", "• Wait (continue)"]
    assert rows(changes, say("Hi"))[40:] == ["… 61 more"]


def test_two_menus_with_the_same_ways_each_keep_their_labels_together():
    ways = range(5)
    menu = [
        {"op": "core:choice", "args": {"options": [{"text": f"Way {n}", "edge": f"{at}{n}"} for n in ways]}}
        for at in "ab"
    ]
    bodies = {"start": [], "a": menu[:1], "b": menu[1:]} | {
        f"{at}{n}": [say("Wide " * 8)] for at in "xyz" for n in ways
    }
    edges = [("start", "a", {"weight": 1}), ("start", "b"), *((f"x{n}", f"{at}{n}") for at in "yz" for n in ways)]
    is_rich = {"when": {"flag": "t:rich", "op": "eq", "value": True}}
    edges += [(at, f"x{n}", {"id": f"{at}{n}"} | is_rich) for at in "ab" for n in ways]
    (drawing,) = laid_out([diagram := diagram_of(graph_of(bodies, edges))])
    for at in (1, 2):
        box = drawing["boxes"][at]
        assert [row.text.strip() for row in box["rows"]] == [text for n in ways for text in (f"• Way {n}", "if rich")]
        across = [link["at"][0] - box["at"][0] for link in drawing["links"] if link["tail"] == at]
        assert len(across) == 5 and max(map(abs, across)) < 300 < drawing["size"][0] / 8
    assert run_graphviz([write_dot(simplify(diagram, WHOLE))], "svg")[0].count(b"Way 3") == 4


def test_a_story_is_drawn_as_it_was_written(tmp_path):
    flag, node = "has.the-key-to-the-cellar-under-the-old-mill", "open-the-door-of-the-cellar-under-the-mill"
    sum_ = "coins = (coins + PRICE) * PRICE - coins / PRICE + coins % PRICE + visits(start)"
    lines = ["graph t:main", "const PRICE = 3", "var coins = 1 in 0..9", f"var {flag} = false", "== start"]
    lines += [f"set {sum_}", f"call {node} if {flag}", "end", f"== {node}", "return", ""]
    shown = " ".join(texts(drawn(put(tmp_path / "t.story", "\n".join(lines)), tmp_path / "out.svg", graph="main")))
    assert sum_ in shown and flag in shown and f"call {node}" in shown


def test_the_map_has_graphs_and_their_edges(tmp_path):
    text = drawn(FERRY, tmp_path / "out.mmd").read_text("utf-8")
    names = dict(re.findall(r'(n\d+)\W+"<b>ferry#58;(.*?)</b>', text.replace("#95;", "_")))
    ways = {(names[tail], names[head]) for tail, head in re.findall(r"(n\d+) --> (n\d+)", text)}
    assert ways == {("main", "town"), ("town", "main"), ("main", "crossing"), ("crossing", "far_bank")}


def test_the_map_has_calls_and_no_generated_graphs(tmp_path):
    text = drawn(TOLL_BRIDGE, tmp_path / "out.mmd", EXACT).read_text("utf-8")
    names = dict(re.findall(r'(n\d+)\W+"<b>(.*?)</b>', text))
    assert ("Approach", "ShowGateMenu") in {(names[a], names[b]) for a, b in re.findall(r"(n\d+) -\.-> (n\d+)", text)}
    assert "GotoState" not in names.values()


def test_a_large_map_has_a_box_for_each_script():
    items = [AnnotatedGraph(graph_of({"a": []}, graph_id=f"t:s{n % 9}.f{n}"), None, f"S{n % 9}") for n in range(90)]
    for item in items:
        item.calls = {0: ("t:s0.f0",)} | ({1: ("t:s2.f2",)} if item.script == "S1" else {})
    diagram = pack_map("mod", summaries({item.graph["id"]: item for item in items}, ALONE))
    assert [box.title for box in diagram.boxes] == [f"S{n}" for n in range(9)]
    assert [row.text for row in diagram.boxes[0].rows] == ["10 functions", "called from 8 others"]
    assert [(link.tail, link.head) for link in diagram.links] == [(1, 2)]


def test_text_stays_text_in_svg(tmp_path):
    shown = texts(drawn(saved(tmp_path, hostile_graph()), tmp_path / "out.svg"))
    assert [shown.count(text) for text in HOSTILE] == [3] * len(HOSTILE)  # a speaker, a line and an option
    assert set(shown) >= {f"• {text}" for text in HOSTILE}
    assert set(shown) >= {HOSTILE_ID, "<b>&\\N", "one", "two", "\\x00\\x1b\\uffff"}


def test_text_stays_text_in_mermaid(tmp_path):
    text = drawn(saved(tmp_path, hostile_graph()), tmp_path / "out.mmd").read_text("utf-8")
    rows = [row for label in re.findall(r'"(.*?)"', text) for row in re.split("<br>|</?b>", label)]
    assert not [row for row in rows if re.search(r"""[<>&"`|{}\[\]\\*$:#]""", re.sub(r"#\d+;", "", row))]
    assert {html.unescape(row.replace("#", "&#")) for row in rows} >= set(HOSTILE)


def test_wrapping_counts_wide_characters_and_ends():
    assert [row.text for row in wrap("say", "one two three", 7)] == ["one two", "three"]
    assert [row.text for row in wrap("say", "雨停了你想走", 8)] == ["雨停了你", "想走"]
    for endless in ("x" * 16_000, "雨" * 5000, "a\n" * 5000, "\0" * 16_000):
        rows = wrap("say", endless, 20)
        assert len(rows) == 6 and rows[-1].text.endswith("…") and max(cells(row.text) for row in rows) <= 21


def test_random_graphs_are_all_laid_out():
    rng = random.Random(6)
    diagrams = [diagram_of(random_graph(rng)) for _ in range(60)]
    sources = {write_dot(simplify(diagram, WHOLE)) for diagram in diagrams}
    assert all(ElementTree.fromstring(svg).tag.endswith("svg") for svg in run_graphviz(sources, "svg"))
    for diagram, drawing in zip(diagrams, laid_out(diagrams, 2), strict=True):
        assert sorted(edge for link in drawing["links"] for edge in link["edges"]) == list(range(len(diagram.links)))


def test_a_short_chain_keeps_its_edges_and_a_long_one_gets_an_exit_for_each_way(tmp_path):
    assert all(box.kind == "node" for box in simplify(diagram_of(else_if_chain(4)), WHOLE).boxes)
    shown = texts(drawn(saved(tmp_path, else_if_chain(300)), tmp_path / "out.svg"))
    assert set(shown) >= {f"Way {way}" for way in range(300)} | {f"x == {way}" for way in range(300)}
    assert shown.count("→ exit") == 300


def test_a_wide_fan_is_a_list_with_each_condition_in_its_box():
    edges = [("start", f"n{n}", {"when": {"flag": "t:x", "op": "eq", "value": n}}) for n in range(30)]
    diagram = diagram_of(graph_of({"start": []} | {f"n{n}": [say("Hi")] for n in range(30)}, edges))
    simple = simplify(diagram, WHOLE)
    assert simple.is_sideways and not any(link.rows for link in simple.links)
    assert [row.text for row in simple.boxes[30].rows] == ["30. x == 29", "Hi"]
    assert len(diagram.boxes[30].rows) == 1


def test_simplifying_keeps_where_every_edge_leads():
    rng = random.Random(6)
    edges = [(f"n{rng.randrange(200)}", f"n{rng.randrange(200)}") for _ in range(2000)]
    simple = simplify(diagram_of(graph_of({f"n{n}": [] for n in range(200)}, edges)), WHOLE)
    ends = {link.edges[0]: tuple(simple.boxes[at].place.node for at in (link.tail, link.head)) for link in simple.links}
    assert ends == dict(enumerate(edges))
    assert sum(simple.boxes[link.head].kind == "node" for link in simple.links) < 200 + WHOLE.spans


@pytest.mark.parametrize("edges", [[(n, n + 1) for n in range(9999)], [(0, n % 10_000) for n in range(50_000)]])
def test_the_largest_graphs_are_cut_short(edges):
    graph = graph_of({str(n): [] for n in range(10_000)}, [(str(tail), str(head)) for tail, head in edges])
    simple = simplify(diagram_of(graph), ATTEMPTS[0])
    assert simple.boxes[0].title == "0" and len(simple.boxes) <= 2 * ATTEMPTS[0].boxes
    assert "of 10,000 boxes" in simple.note


def test_graphviz_is_stopped_and_the_rest_go_on(monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *args, **more: started.append(start(*args, **more)) or started[-1])
    monkeypatch.setattr(graphviz, "SECONDS", 1)
    slow, quick = run_graphviz([SLOW_SOURCE, "digraph { a -> b }"], "plain")
    assert slow is None and b"edge a b" in quick
    assert [process.returncode is not None for process in started] == [True, True]


@pytest.fixture
def only_small_layouts(monkeypatch):
    ask = graphviz.Graphviz._ask

    def only_small(runner, source, *more):
        return ask(runner, source, *more) if source.count("->") < 10 else None

    monkeypatch.setattr(graphviz.Graphviz, "_ask", only_small)


def test_a_page_tries_a_smaller_diagram_too(tmp_path, monkeypatch, only_small_layouts):
    monkeypatch.setattr(geometry, "ATTEMPTS", (WHOLE, Budget(0, 4, 100)))
    assert laid_out([diagram_of(else_if_chain(20))])[0]["note"].startswith("4 of 41 boxes")
    monkeypatch.setattr(geometry, "ATTEMPTS", (WHOLE,))
    assert codes(view(PAPYRUS, tmp_path / "out.html", Options(jobs=1))) == ["VIEW_LAYOUT_FAILED"]
    assert not list(tmp_path.iterdir())


def test_a_smaller_diagram_is_tried_next(tmp_path, monkeypatch, only_small_layouts):
    monkeypatch.setattr(picture, "ATTEMPTS", (WHOLE, Budget(0, 4, 100)))
    result = view(saved(tmp_path, else_if_chain(20)), tmp_path / "out.svg")
    assert result.ok and codes(result) == ["VIEW_TOO_LARGE"]
    assert "Way 0" in texts(tmp_path / "out.svg")
    monkeypatch.setattr(picture, "ATTEMPTS", (WHOLE,))
    assert codes(view(tmp_path / "graph.json", tmp_path / "other.svg")) == ["VIEW_LAYOUT_FAILED"]


@pytest.mark.parametrize(("limit", "value"), [("MAX_PIXELS", 50_000), ("MAX_SIDE", 300)])
def test_a_png_is_scaled_down_to_its_limits(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(picture, limit, value)
    assert codes(view(saved(tmp_path, else_if_chain(20)), tmp_path / "out.PNG")) == ["VIEW_TOO_LARGE"]
    width, height = struct.unpack(">II", (tmp_path / "out.PNG").read_bytes()[16:24])
    assert 0.8 * value < (width * height if limit == "MAX_PIXELS" else max(width, height)) <= value


def test_the_same_input_gives_the_same_page(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_WORTH_PROCESSES", 0)
    pages = [drawn(PAPYRUS, tmp_path / f"{jobs}.html", Options(jobs=jobs)).read_bytes() for jobs in (1, 2)]
    assert pages[0] == pages[1]


def test_text_formats_need_no_graphviz(tmp_path):
    program = "import sys; sys.modules['pygraphviz'] = None; from pexgraph.cli import main; main()"
    for suffix, status in (("dot", 0), ("mmd", 0), ("svg", 1)):
        command = [sys.executable, "-c", program, "view", FERRY, "-o", tmp_path / f"out.{suffix}"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert (done.returncode, "VIEW_NO_GRAPHVIZ" in done.stderr) == (status, bool(status))


def test_refusals(tmp_path):
    assert codes(view(FERRY, tmp_path / "out.pdf")) == ["VIEW_FORMAT"]
    assert codes(view(FERRY, tmp_path / "out.dot", graph="mian")) == ["GRAPH_NOT_FOUND"]
    assert codes(view([], tmp_path / "out.dot")) == ["VIEW_NOTHING"]
    assert codes(view(tmp_path / "absent.pex", tmp_path / "out.dot")) == ["FILE_UNREADABLE"]
    assert not list(tmp_path.iterdir())


def test_a_bad_file_does_not_stop_the_rest(tmp_path):
    (tmp_path / "bad.pex").write_bytes(b"junk")
    saved(tmp_path, graph_of({"start": [say("Still here")]}))
    result = view(tmp_path, tmp_path / "out.dot")
    assert len(result.errors) == 1 and "Still here" in result.written[0].read_text("utf-8")


def test_nothing_is_left_among_the_temporary_files(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(folder := tmp_path / "temporary"))
    assert codes(view(TOLL_BRIDGE, tmp_path / "out.dot")) == ["FILE_UNWRITABLE"]
    folder.mkdir()
    assert view(TOLL_BRIDGE, tmp_path / "out.dot").ok and not view(TOLL_BRIDGE, tmp_path / "out.dot", graph="none").ok
    assert not list(folder.iterdir())
