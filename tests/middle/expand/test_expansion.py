from contextlib import suppress
from itertools import product
from random import Random

import pytest
from playing import Recorder, compiled_player, story
from random_stories import random_story
from stock import StockPlayer, as_ir, negated_groups

from pexgraph import PexgraphError, Player, StopPlay, expand
from pexgraph.middle.bytecode.games import SKYRIM
from pexgraph.middle.graph import ir
from pexgraph.middle.graph.flags import compute
from pexgraph.middle.lower.story.lowering import lower_story

MIN, MAX = -(2**31), 2**31 - 1
ENDS = [MIN, MIN + 1, -0x49249249, -7, -1, 0, 1, 4, 0x36DB6DB6, MAX - 1, MAX]


def written(text):
    return story(text.replace("; ", "\n"))


def played(graphs, flags=None, start="t:main", choices=()):
    player = StockPlayer(graphs, Recorder(choices), flags)
    player.run(start)
    return player


def said(player):
    return [event["text"] for event in player.stage.events if event["event"] == "say"]


def names(text):
    graphs = as_ir(written(text))
    nodes = {f"{graph['id']}#{node}" for graph in graphs for node in graph["nodes"] if not node.startswith("return")}
    changed = (step["args"]["ops"] for graph in graphs for _, _, step in ir.steps(graph) if step["op"] == "core:set")
    ids = {edge["id"] for graph in graphs for edge in graph["edges"] if "id" in edge}
    return nodes | ids | {operation["flag"] for operations in changed for operation in operations}


def size(text):
    graphs = [document.graph for document in expand(written(text))]
    return sum(len(graph["nodes"]) + len(graph["edges"]) + len([*ir.steps(graph)]) for graph in graphs)


@pytest.mark.parametrize("sign", "+-*/%")
@pytest.mark.parametrize(("bounds", "values"), [("", ENDS), (" in -128..127", [-128, -7, -1, 0, 1, 4, 127])])
def test_every_operator_at_the_ends_of_its_range(sign, bounds, values):
    graphs = as_ir(written(f"graph t:main; var a = 0{bounds}; var b = 0{bounds}; var c = 0; == x; set c = a {sign} b"))
    for a, b in product(values, values[::2] if sign in "*/%" else values):
        flags = played(graphs, {"t:a": a, "t:b": b}).flags
        assert [flags[f"t:{name}"] for name in "abc"] == [a, b, compute(sign, a, b)]


@pytest.mark.parametrize("statement", ["set c = a + b", "set a += b", "set c = a", '"Less." if a < b'])
def test_adding_copying_and_comparing_take_under_500_steps(statement):
    """With a hundred callers for the routines to tell apart. Every node, edge, instruction and operation counts."""
    others = "; ".join([statement] * 100)
    graphs = as_ir(written(f"graph t:main; var a = 0; var b = 0; var c = 0; == x; {statement}; == others; {others}"))
    steps = [played(graphs, {"t:a": a, "t:b": b}, "t:main#x").steps for a, b in product(ENDS, ENDS)]
    assert 100 < max(steps) < 500


@pytest.mark.parametrize(
    "scene",
    [
        'set n{0} = n{0} + m; $"{{m}}" if n{0} > m',
        "call f{0}; -> s{1}; == f{0}; -> tail; == g{0}; return",
        'choice; * "A" once;   shuffle "a" | "b"; * "B"; graph g{0}; == a; call main#tail',
    ],
)
def test_expansion_grows_linearly(scene):
    def text(count):
        declared = "".join(f"var n{at} = 0 in 0..999; " for at in range(count))
        scenes = "; ".join(f"== s{at}; {scene.format(at, at + 1)}" for at in range(count))
        return f"graph t:main; var m = 1 in 0..9; {declared}== tail; return; {scenes}; == s{count}"

    assert size(text(200)) < 10.5 * size(text(20))


def test_helpers_are_made_only_where_they_are_used():
    def ids(body):
        return [graph["id"] for graph in as_ir(written(f"graph t:main; var a = 1 in 0..9; var b = 2; == x; {body}"))]

    assert ids('set a += 1, b -= 1; $"{a}, {9 - a}" if a + 1 > 3; call y; == y; cycle "a" | "b"; return') == ["t:main"]
    assert ids("set a = b; set a = b + 1; set a = b") == ["t:main", "t:@-flags/a", "t:@-flags/b"]


@pytest.mark.parametrize("seed", range(30))
def test_plain_graphs_stay_as_they_are_in_a_rich_story(seed):
    plain = random_story(Random(seed))
    expanded = expand(plain + written('graph u:new; const A = 1; == a; "Hi" if A == 1'))
    assert [document.graph for document in expanded[:-1]] == [document.graph for document in plain]


def test_plain_statements_stay_as_they_are_beside_a_condition():
    plain = 'label top; "One"; set x += 1; jump top if x < 3; choice; * "A" -> start; * "B" continue'
    (before,), (after,) = as_ir(written(f"{plain}; end")), as_ir(written(f'{plain}; "Two" if x > 1; end'))
    assert after["nodes"]["start"]["body"][:4] == before["nodes"]["start"]["body"][:4]
    assert after["edges"] == before["edges"]


def test_a_declared_flag_has_its_value_in_a_save_that_lacks_it():
    text = """graph t:main; var n = 5 in 0..9; var m = 2; var on = true; var name = "Ilse"; var copy = ""
== a; == b
"five" if n == 5 and on and not (name != "Ilse" or n <= m); toggle on; set copy = name, m += n; $"{copy} {on} {n}"
"seven" if m == 7"""
    graphs = as_ir(written(text))
    assert said(played(graphs, start="t:main#b")) == ["five", "Ilse false 5", "seven"]
    assert played(graphs).flags == {"t:n": 5, "t:m": 2, "t:on": True, "t:name": "Ilse", "t:copy": ""}
    assert negated_groups(graphs) == []


def test_a_play_that_ended_inside_a_call_leaves_no_caller_behind():
    graphs = as_ir(written('call scene; "back"; graph scene; == a; "in"; end if visits(a) == 1; return'))
    first = played(graphs)
    assert said(first) == said(played(graphs, first.flags, "t:scene")) == ["in"]
    assert said(played(graphs, first.flags)) == ["in", "back"]


def test_a_return_that_many_callees_share_goes_to_the_innermost():
    callees = "; ".join(f'== f{at}; call f{at + 1}; "{at}"; -> tail' for at in range(12))
    text = f'call f0; "done"; {callees}; == f12; -> tail; == tail; return'
    assert said(played(as_ir(written(text)))) == [*map(str, range(11, -1, -1)), "done"]


def test_an_edit_renames_nothing_that_it_does_not_touch():
    story = """graph t:main; var a = 0 in 0..9; var b = 1 in 0..9; == x; {}; choice "Well?"; {}; * "Pay" once;   call y
  set a = b;   "Paid."; * "Go"; if a > b;   cycle "a" | "b"
else;   shuffle "c" | "d"; "On."; == y; return; == z; return"""
    before = names(story.format("", ""))
    assert {"x/pay", "t:main#x@-pay", "t:@-caller/main/y", "t:@-turn/main/x/cycle-a"} < before
    assert before < names(story.format('if a > 1;   sequence "e" | "f"; call z; set b = a', '* "New" once;   call y'))


def test_two_options_alike_keep_their_ids_when_they_swap():
    options = ['* "Ask" if a once;   "A"', '* "Ask" if b once;   "B"']

    def ids(order):
        (graph,) = as_ir(written(f"choice; {'; '.join(order)}"))
        return {edge["when"]["flag"]: edge["id"] for edge in graph["edges"] if "id" in edge}

    assert ids(options) == ids(options[::-1]) and len({*ids(options).values()}) == 2


def test_a_once_option_with_a_value_in_its_hint():
    text = """graph t:main; var n = 0 in 0..3; == a; choice; * "Buy" if n >= 2 else disable $"{2 - n} short" once
* "Work";   set n += 1; * "Rob";   set n = 0; -> a"""
    for player in (Player(written(text), Recorder()), StockPlayer(as_ir(written(text)), Recorder())):
        player.stage.choices += ["Work", "Work", "Buy", "Rob", "Rob"]
        player.stage.patience = 5
        with suppress(StopPlay):
            player.play("t:main")
        assert [event["text"] for event in player.stage.events if event["event"] == "hint"] == ["2 short", "1 short"]
        assert player.stage.events[-1]["options"] == ["Work", "Rob"]


def test_long_texts_get_nodes_of_their_own():
    graphs = as_ir(written("graph t:main; var n = 1234 in 1..2000; == a" + '; $"{n}"' * 3))
    assert said(played(graphs)) == ["1234"] * 3


def test_ir_that_keeps_within_32_bits_can_go_on_to_pex():
    text = (
        'graph t:main; var a = 5 in 0..99; var b = 2 in 0..9; var n = 2147483647; == x; set a = a * b, n += 1; $"{a}"'
    )
    player = compiled_player(expand(written(text)), Recorder(), Random(0).random)
    player.play("t:main")
    assert (said(player), player.flags["t:n"]) == (["10"], MIN)
    with pytest.raises(PexgraphError, match=r"compile the \.story itself"):
        lower_story(expand(written(f"{text}; set n = n + n")), SKYRIM)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('"a" if not x; effect fog params={"flag": 1, "op": "x"}; optional q:mark flag=3 op=raise', ["a"]),
        ('choice; * "x"; -> e; == e; choice; * "z" id=start/x;   "z"', ["z"]),
        ('call b/c; "back"; == b/c; call main/b#c; "mid"; return; graph main/b; == c; return', ["mid", "back"]),
        ('set a = true, b = false; "differ" if a != b; "same" if a == b', ["differ"]),
    ],
)
def test_odd_arguments_and_names_are_not_taken_for_generated_ones(text, lines):
    assert said(played(as_ir(written(text)), choices=[1, 1])) == lines


def test_a_text_with_many_values_that_cannot_change():
    declared, shown = (
        "".join(f"var n{at} = 1 in 1..1; " for at in range(400)),
        "".join(f"{{n{at}}}" for at in range(400)),
    )
    assert said(played(as_ir(written(f'graph t:main; {declared}== a; $"{shown}"')))) == ["1" * 400]
