"""Which graphs are valid, and what is said of the others."""

import json
from random import Random

import jsonschema
import pytest
from golden import ROOT, assert_golden
from random_graphs import random_graph

from pexgraph.middle.diagnostics import Place, format_path
from pexgraph.middle.graph import core as core_ops
from pexgraph.middle.graph import ir
from pexgraph.middle.graph.validate.check import validate
from pexgraph.middle.graph.validate.schema import json_schema

SCHEMA_FILE = ROOT / "grammar/ir-1.schema.json"
SCHEMA = jsonschema.Draft202012Validator(json_schema())
STEP, ASSET, TEST = "$.nodes.a.body[0]", "assets/t/bg/x.png", {"flag": "t:x", "op": "set"}


def graph(*body, **fields):
    return {"ir": "1.1", "id": "t:g", "entry": "a", "nodes": {"a": {"body": list(body)}}, "edges": [], **fields}


def core(name, /, **args):
    return graph({"op": f"core:{name}", "args": args})


def edge(**fields):
    return graph(edges=[{"from": "a", "to": "a", **fields}])


def diagnostics(data):
    return validate(data, lambda path: Place(path=path))


def faults(data):
    return [(fault.code, format_path(fault.place.path)) for fault in diagnostics(data)]


def test_the_shipped_schema_is_current():
    SCHEMA.check_schema(json_schema())
    assert_golden(SCHEMA_FILE, json.dumps(json_schema(), indent=2) + "\n")


def test_the_schema_accepts_valid_graphs():
    for seed in range(15):
        SCHEMA.validate(random_graph(Random(seed)))


@pytest.mark.parametrize(
    ("data", "path"),
    [
        ([], "$"),
        (graph(ir="^1"), "$.ir"),
        (graph(ir=1.0), "$.ir"),
        (graph(id="g"), "$.id"),
        (graph(id="t:g\n"), "$.id"),
        (graph(id="T:g"), "$.id"),
        (graph(id="t:" + "x" * 257), "$.id"),
        (graph(id="sui:g"), "$.id"),
        (graph(title="x"), "$.title"),
        (graph(nodes={"a": {"body": []}, "b c": {"body": []}}), '$.nodes["b c"]'),
        (graph(nodes={"a": {"body": [], "run": []}}), "$.nodes.a.run"),
        (graph("end"), STEP),
        (graph({"op": "core:sai"}), f"{STEP}.op"),
        (graph({"op": "x:do_it"}), f"{STEP}.op"),
        (graph({"op": "core:say"}), STEP),
        (graph({"op": "x:y", "optional": 1}), f"{STEP}.optional"),
        (graph({"op": "x:y", "optional": False}), f"{STEP}.optional"),
        (graph({"op": "x:y", "args": None}), f"{STEP}.args"),
        (graph({"op": "x:y", "label": "a#b"}), f"{STEP}.label"),
        (core("say", text=3), f"{STEP}.args.text"),
        (core("say", txt="x"), f"{STEP}.args.txt"),
        (core("say", text=[{"text": "x", "bold": False}]), f"{STEP}.args.text[0].bold"),
        (core("say", text=[{"text": "x", "colour": "accent"}]), f"{STEP}.args.text[0].colour"),
        (core("say", text={"key": "bare"}), f"{STEP}.args.text.key"),
        (core("say", text="x", voice=None), f"{STEP}.args.voice"),
        (core("choice", options=[]), f"{STEP}.args.options"),
        (core("set", ops=[{"flag": "t:x", "op": "add", "value": True}]), f"{STEP}.args.ops[0].value"),
        (core("set", ops=[{"flag": "t:x", "op": "set", "value": None}]), f"{STEP}.args.ops[0].value"),
        (core("set", ops=[{"flag": "t:x", "op": "toggle", "value": 1}]), f"{STEP}.args.ops[0].value"),
        (core("wait", ms=1.5), f"{STEP}.args.ms"),
        (core("wait", ms=-1), f"{STEP}.args.ms"),
        (core("wait", ms=True), f"{STEP}.args.ms"),
        (core("end", now=True), f"{STEP}.args.now"),
        (core("bg", asset="bg/x.png"), f"{STEP}.args.asset"),
        (core("cast", id="x", action="show"), f"{STEP}.args"),
        (core("cast", id="x", action="change"), f"{STEP}.args"),
        (core("cast", id="x", action="hide", params={}), f"{STEP}.args"),
        (core("bgm", action="play"), f"{STEP}.args"),
        (core("se", asset=ASSET, volume=1.5), f"{STEP}.args.volume"),
        (core("effect", name="fog"), f"{STEP}.args.name"),
        (core("camera", action="spin"), f"{STEP}.args.action"),
        (edge(id="continue"), "$.edges[0].id"),
        (edge(to="g#a"), "$.edges[0].to"),
        (edge(weight=0), "$.edges[0].weight"),
        (edge(once=1), "$.edges[0].once"),
        (edge(when={"all": []}), "$.edges[0].when.all"),
        (edge(when={"not": {"flag": "t:x", "op": "eq"}}), "$.edges[0].when.not"),
        (edge(when={"flag": "t:x", "op": "lt", "value": "1"}), "$.edges[0].when.value"),
        (edge(when={**TEST, "value": 1}), "$.edges[0].when.value"),
    ],
)
def test_the_checker_and_the_schema_refuse_the_same(data, path):
    assert faults(data) == [("LOADER_MANIFEST_INVALID", path)]
    assert not SCHEMA.is_valid(data)


@pytest.mark.parametrize(
    ("data", "path"),
    [
        (graph(entry="b"), "$.entry"),
        (edge(to="b"), "$.edges[0].to"),
        (edge(**{"from": "b"}), "$.edges[0].from"),
        (graph(edges=[{"id": "e", "from": "a", "to": "a"}] * 2), "$.edges[1].id"),
        (graph(*[{"op": "core:end", "label": "x"}] * 2), "$.nodes.a.body[1].label"),
        (core("jump", to="x"), f"{STEP}.args.to"),
        (core("choice", options=[{"text": "x", "edge": "e"}]), f"{STEP}.args.options[0].edge"),
        (core("cast", id="x", action="change", params={}) | {"ir": "1.0"}, f"{STEP}.args.params"),
        (core("effect", name="t:fog", params={"x": [float("nan")]}), f"{STEP}.args.params.x[0]"),
        (graph({"op": "x:y", "args": {"x": 10**400}}), f"{STEP}.args.x"),
        (edge(weight=float("inf")), "$.edges[0].weight"),
    ],
)
def test_references_and_numbers(data, path):
    assert faults(data) == [("LOADER_MANIFEST_INVALID", path)]


@pytest.mark.parametrize(
    ("data", "message", "remedy"),
    [
        (core("say", txt="x"), "'txt' does not belong here", "did you mean 'text'?"),
        (core("wait", ms=1, zzz=1), "'zzz' does not belong here", "it can have ms"),
        (core("say"), "'text' is missing", ""),
        (core("sai"), "'core:sai' is not a core instruction", "did you mean 'core:say'?"),
        (core("se", asset=ASSET, volume=1.5), "'volume' must be at most 1, not 1.5", ""),
        (core("bgm", action="plya"), "'action' must be 'play' or 'stop', not 'plya'", "did you mean 'play'?"),
        (core("cast", id="x", action="move", params={}), "'move' takes no params", ""),
        (edge(when={"flag": "t:x", "op": "zzz"}), "'zzz' is not a test", "use eq, ne, set, unset, lt, le, gt, ge"),
        (
            graph(nodes={"a b": {"body": []}}),
            "'a b' is not an id",
            "an id is 1 to 128 characters, with no space and no '#'",
        ),
    ],
)
def test_a_fault_is_put_in_plain_words(data, message, remedy):
    assert [(fault.message, fault.remedy) for fault in diagnostics(data)] == [(message, remedy)]


def test_every_core_instruction_is_described():
    assert ir.CORE_ARGS.keys() == {
        op for name, op in vars(core_ops).items() if name.isupper() and name != "PREFIX" and type(op) is str
    }


def test_an_option_cannot_take_another_nodes_edge():
    data = core("choice", options=[{"text": "x", "edge": "e"}]) | {"edges": [{"id": "e", "from": "b", "to": "a"}]}
    data["nodes"]["b"] = {"body": []}
    assert "leaves the node 'b'" in diagnostics(data)[0].message


def nested(depth):
    return TEST if depth == 1 else {"all": [nested(depth - 1)]}


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda n: graph(entry="0", nodes={str(at): {"body": []} for at in range(n)}), 10_000),
        (lambda n: graph(*[{"op": "core:end"}] * n), 10_000),
        (lambda n: graph(edges=[{"from": "a", "to": "a"}] * n), 50_000),
        (lambda n: core("say", text=[{"text": "雨" * 5000}, {"text": "x" * (n - 15_000)}]), 16_384),
        (lambda n: edge(unmetText="x" * n), 16_384),
        (lambda n: edge(when=nested(n)), 16),
        (lambda n: core("choice", options=[{"text": "x", "edge": "continue"}] * n), 64),
        (lambda n: core("set", ops=[{"flag": "t:x", "op": "toggle"}] * n), 1024),
        (lambda n: core("cast", id="x", action="change", params={"é": "x" * (n - 9)}), 4096),
    ],
)
def test_each_budget_is_exact_and_comes_before_the_schema(make, limit):
    assert faults(make(limit)) == []
    assert [code for code, _ in faults(make(limit + 1) | {"id": 0})] == ["GUARD_BUDGET_EXCEEDED"]


@pytest.mark.parametrize(
    ("number", "in_javascript"),
    [
        *((1.0, "1"), (-0.0, "0"), (-2.5, "-2.5"), (0.1, "0.1"), (100.0, "100"), (1e16, "1" + "0" * 16)),
        *((-1.5e20, "-15" + "0" * 19), (1e21, "1e+21"), (10**30, "1e+30"), (1.25e100, "1.25e+100")),
        *((1e-5, "0.00001"), (1.5e-6, "0.0000015"), (1e-7, "1e-7"), (2**63, "9223372036854776000")),
    ],
)
def test_params_are_measured_as_javascript_writes_them(number, in_javascript):
    def padded(size):
        padding = "1.0 " + "x" * (size - len(f'{{"n":[{in_javascript}],"s":"1.0 "}}'))
        return faults(core("cast", id="x", action="change", params={"n": [number], "s": padding}))

    assert (padded(4096), padded(4097)) == ([], [("GUARD_BUDGET_EXCEEDED", f"{STEP}.args.params")])


def test_the_budget_of_a_whole_graph():
    nodes = {str(at): {"body": [None] * 10_000} for at in range(101)}
    assert faults(graph(nodes=nodes)) == [("GUARD_BUDGET_EXCEEDED", "$.nodes")]


def test_the_version_comes_first_and_references_last():
    assert faults(graph(ir="2.0", id=0)) == [("GUARD_IR_UNSUPPORTED", "$.ir")]
    assert faults(graph(id=0, entry="b")) == [("LOADER_MANIFEST_INVALID", "$.id")]
