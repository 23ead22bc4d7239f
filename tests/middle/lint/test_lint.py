from itertools import product
from random import Random

import pytest
from golden import ROOT, assert_golden

from pexgraph.frontend.story.reader import read_story
from pexgraph.middle.graph.flags import holds
from pexgraph.middle.graph.ir import Document
from pexgraph.middle.graph.satisfiability import always_holds, can_hold, never_holds
from pexgraph.middle.lint.checks import lint

CASES = ROOT / "tests/middle/lint/cases"


def read(name):
    return read_story((CASES / name).read_bytes(), name)


@pytest.mark.parametrize("name", ["assembly", "choices", "flags", "flow", "rich"])
def test_warnings_read_as_expected(name):
    assert_golden(CASES / f"{name}.txt", "".join(f"{found}\n" for found in lint(read(f"{name}.story"))))


def found_in(text):
    """Each finding's code and line, where the text starts at line 1 and is the first node of t:main."""
    documents = read_story(f"graph t:main\n== start\n{text}".replace("; ", "\n").encode(), "f")
    return [(found.code.removeprefix("LINT_"), found.place.line - 2) for found in lint(documents)]


SHOW, CHANGE = "cast show ann cast/ann.png", 'cast change ann params={"x": 1}'


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (CHANGE, [1]),
        (f"{CHANGE}; {CHANGE}", [1]),
        (f"{CHANGE}; {SHOW}", [1]),
        (f"{SHOW}; cast hide ann; {CHANGE}", [3]),
        (f"{SHOW}; cast hide ann; -> b#b; graph b; == b; {CHANGE}", [6]),
        (f'choice; * "A" -> a; * "B" -> b; == a; {SHOW}; -> b; == b; {CHANGE}', [8]),
        (f'{SHOW}; -> a; == a; {CHANGE}; cast hide ann; choice; * "A" -> a; * "B" -> b; == b', [4]),
        (f"{SHOW.replace('ann ', 'anne ')}; {CHANGE}", [2]),
        (f"toggle x; -> a if x; == a; {CHANGE}; {SHOW}", [4]),
        (f"toggle x; {SHOW}; cast hide ann; -> a if x; == a; {CHANGE}", [6]),
        (f"toggle x; {SHOW}; cast hide ann; jump on if x; end; label on; {CHANGE}", [7]),
        (f"toggle x; -> a if x; -> b; == a; {CHANGE}; == b; {SHOW}; -> start", []),
        (f"toggle x; -> a if x; == a; {CHANGE}; graph other; == b; {SHOW}; -> main#a", []),
        (f'choice; * "A" -> a; * "B" -> b; == a; set x = true; {SHOW}; -> b; == b; -> c if x; == c; {CHANGE}', []),
        (f"{SHOW}; cast move ann position=left; {CHANGE}", []),
        (f"cast change ann cast/ann.png; {CHANGE}", []),
        (f"{SHOW}; cast hide ann; {SHOW}; cast hide bob; {CHANGE}", []),
        (f"{CHANGE}; graph init; == a; {SHOW}", []),
        (f'{SHOW}; choice; * "A" -> a; * "B" continue; cast hide ann; end; == a; {CHANGE}', []),
        (f"toggle here; jump on if not here; {SHOW}; label on; wait 0; -> a if here; == a; {CHANGE}", []),
    ],
)
def test_a_change_without_an_asset_needs_its_member_on_stage(text, lines):
    assert found_in(text) == [("OFF_STAGE", line) for line in lines]


def test_a_member_who_comes_by_a_long_way_back_is_not_taken_for_absent():
    ladder = "".join(f"-> n{at + 1} if x; -> n{max(at - 1, 0)}; == n{at + 1}; " for at in range(1, 60))
    assert found_in(f"toggle x; -> n1; == n0; {CHANGE}; == n1; {ladder}{SHOW}; -> n59") == []


@pytest.mark.parametrize(
    "line", ["set core:x = 1", "set sui:x += 1", "toggle core:x", "unset sui:x", "pex:assign $core:x 1"]
)
def test_the_engines_flags_can_be_read_but_not_written(line):
    assert found_in(line) == [("RESERVED_FLAG", 1)]
    assert found_in("-> a if core:x or sui:x > 1; == a") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("set a = false; -> b if a; == b", [("FLAG_NEVER_SET", 2)]),
        ("set a = true; -> b if a == false; == b", [("FLAG_NEVER_SET", 2)]),
        ("set a = 1, a = 2; -> b if a >= 3; == b", [("FLAG_NEVER_SET", 2)]),
        ("set a = 1; -> b if a == 2; == b", [("FLAG_NEVER_SET", 2)]),
        ("set a = 1, a += 1; -> b if a >= 3; == b", []),
        ("set a = false; toggle a; -> b if a; == b", []),
        ("set a = 1; -> b if a != 1; == b", []),
        ("-> b if a; == b; graph init; == c; set a = false", []),  # a setting, for the host to change
        ("set a = false; -> far#b if a", [("DEAD_LINK", 2)]),  # which may set it
        ("set a = 1", [("FLAG_NEVER_READ", 1)]),
        ("toggle a; set a = true", [("FLAG_NEVER_READ", 1)]),
        ("set a = 1; -> far#b", [("DEAD_LINK", 2)]),  # which may read it
        ("set a = 1; pex:assign x $a", []),
        ("set a = 1; hud:show flag=a", []),
        ("set achievements:won = true", []),
    ],
)
def test_a_flag_that_is_never_read_or_never_has_the_value_tested(text, expected):
    assert found_in(text) == expected


@pytest.mark.parametrize(
    ("written", "tested", "is_slip"),
    [
        *(("lamp", "lanp", True), ("cions", "coins", True), ("Met", "met", True), ("inn.key", "in.key", True)),
        *(("seen_door", "seen_boat", False), ("tollbridge.paid", "tollbridge.state", False)),
    ],
)
def test_only_a_slip_casts_doubt_on_a_setting(written, tested, is_slip):
    found = found_in(f"set {written} = true; -> b if {tested}; == b; graph init; == c; set {tested} = false")
    assert found == [("FLAG_NEVER_READ", 1), *[("FLAG_NEVER_SET", 2)] * is_slip]


def test_a_dead_link_does_not_make_what_it_meant_unreachable():
    assert found_in("-> b#dor; graph b; == a; == door; -> hall; == hall") == [("DEAD_LINK", 1)]
    assert found_in("-> bb#door; graph b; == a; == door; == lost") == [("DEAD_LINK", 1), ("UNREACHABLE", 5)]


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


@pytest.mark.parametrize(("how", "lines"), [("", [9]), (" once", []), (" if visits(scene) < 2", [])])
def test_a_scene_that_can_be_called_again_runs_out_of_once_options(how, lines):
    hub = f'choice; * "Talk"{how};   call scene; * "Bye";   end; -> start'
    found = found_in(f'{hub}; ; == scene; choice; * "A" once; * "B" once; return')
    assert found == [("NO_OPTION", line) for line in lines]


@pytest.mark.parametrize(
    ("name", "rest", "is_start"),
    [
        ("inn", "end", True),
        ("inn", 'call d; end; == d; "x"; return', True),
        ("start", 'end; graph t:other; == z; "z"', True),
        ("inn", 'end; graph t:other; == z; "z"', False),
    ],
)
def test_a_flag_is_unset_where_the_play_surely_starts(name, rest, is_start):
    text = f'graph t:{name}; == a; "Low" if n == 0; -> b; == b; set n = 0; {rest}'.replace("; ", "\n")
    assert ("LINT_FLAG_UNSET" in [found.code for found in lint(read_story(text.encode(), "f"))]) == is_start
