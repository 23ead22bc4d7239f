from itertools import product
from random import Random

import pytest
from golden import ROOT, assert_golden

from pexgraph.frontend.story.reader import read_story
from pexgraph.middle.graph.conditions import always_holds, can_hold, never_holds
from pexgraph.middle.graph.flags import holds
from pexgraph.middle.graph.ir import Document
from pexgraph.middle.lint.checks import lint

CASES = ROOT / "tests/middle/lint/cases"


def read(name):
    return read_story((CASES / name).read_bytes(), name)


@pytest.mark.parametrize("name", ["assembly", "choices", "flags", "flow"])
def test_warnings_read_as_expected(name):
    assert_golden(CASES / f"{name}.txt", "".join(f"{found}\n" for found in lint(read(f"{name}.story"))))


def test_sound_idioms_raise_no_alarm():
    assert lint(read("clean.story")) == []


def test_a_scripts_graphs_are_spared_what_the_game_may_explain():
    documents = read_story(b"graph t:g\n== a\n-> a if x\n-> b\n== b\n-> b\n== c", "f")
    assert [found.code for found in lint(documents)] == ["LINT_FLAG_NEVER_SET", "LINT_NO_WAY_OUT", "LINT_UNREACHABLE"]
    assert lint(documents, lifted={"t:g"}) == []


def test_a_loop_through_the_largest_graph_is_named_once():
    names = [f"n{at}" for at in range(10_000)]
    edges = [{"from": name, "to": names[at - 1]} for at, name in enumerate(names)]
    graph = {"ir": "1.0", "id": "t:g", "entry": "n0", "nodes": {name: {"body": []} for name in names}, "edges": edges}
    assert [(found.code, found.place.path) for found in lint([Document(graph)])] == [
        ("LINT_NO_WAY_OUT", ("nodes", "n0"))
    ]


def random_condition(rng, depth):
    op = rng.choice(["eq", "ne", "lt", "le", "gt", "ge", "set", "unset", *["all", "any", "not"] * depth * 2])
    if op == "not":
        return {op: random_condition(rng, depth - 1)}
    if op in ("all", "any"):
        return {op: [random_condition(rng, depth - 1) for _ in range(3)]}
    value = {} if "set" in op else {"value": rng.choice([0, 1, 2, *([True, False, "x"] if op in ("eq", "ne") else [])])}
    return {"flag": rng.choice("ab"), "op": op, **value}


def test_verdicts_on_conditions_agree_with_trying_every_value():
    rng, values = Random(1), [None, True, False, "x", "y", -1, 0, 0.5, 1, 1.5, 2, 3]
    worlds = [{k: v for k, v in zip("ab", pair, strict=True) if v is not None} for pair in product(values, repeat=2)]
    seen = set()
    for _ in range(400):
        condition = random_condition(rng, 2)
        results = [holds(condition, flags) for flags in worlds]
        seen.add(verdicts := (never_holds(condition), always_holds(condition)))
        assert verdicts == (not any(results), all(results)), condition
    assert len(seen) == 3


def test_a_condition_too_hard_to_decide_is_unknown():
    either = [{"any": [{"flag": f"f{at}", "op": op} for op in ("set", "unset")]} for at in range(40)]
    assert can_hold({"all": [*either, {"flag": "z", "op": "set"}, {"flag": "z", "op": "unset"}]}) is None
