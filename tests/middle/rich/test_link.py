import pickle

import pytest
from golden import ROOT, assert_golden
from playing import Recorder, story

from pexgraph import PexgraphError, Player, expand, read_story, write_ir
from pexgraph.middle import limits
from pexgraph.middle.rich.link import link

CASES = sorted((ROOT / "tests/middle/rich/cases").glob("*.story"))


def lines(text, *choices, start="t:main"):
    stage = Recorder(choices)
    Player(story(text.replace("; ", "\n")), stage).play(start)
    return [event["text"] for event in stage.events if event["event"] == "say"]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_faults_read_as_expected(path):
    with pytest.raises(PexgraphError) as caught:
        expand(read_story(path.read_bytes(), path.name))
    assert_golden(path.with_suffix(".txt"), f"{caught.value}\n")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("2 + 3 * n", -19),
        ("(2 + 3) * n", -35),
        ("10 - n - 1", 16),
        ("n / 4", -1),
        ("n % 4", -3),
        ("-n % -4", 3),
        ("n -1", -8),
        ("n*2", -14),
        ("n / zero", 0),
        ("n % zero", 0),
        ("2147483647 - n", -2147483642),
    ],
)
def test_arithmetic_is_papyruss(expression, value):
    assert lines(f'graph t:main; var n = -7; var zero = 0; == a; $"{{{expression}}}"') == [str(value)]


def test_each_change_is_clamped_by_itself():
    text = 'graph t:main; var n = 5 in 0..9; == a; set n -= 8, n += 2; $"{n}"; set n = 50; $"{n}"'
    assert lines(text) == ["2", "9"]


def test_variations():
    text = 'cycle "a" | "b"; Tom: sequence "c" | "d" | ""; -> start if visits(start) < 4'
    assert lines(text) == ["a", "c", "b", "d", "a", "b"]
    drawn = lines('shuffle "a" | "b" | "c"; -> start if visits(start) < 30')
    assert all(sorted(drawn[at : at + 3]) == ["a", "b", "c"] for at in range(0, 30, 3))


def test_a_call_means_the_graph_before_a_node_and_a_visit_the_node():
    text = 'call shop; call own; $"{visits(shop)}"; == shop; == own; "own"; return; graph shop; == a; "graph"; return'
    assert lines(text) == ["graph", "own", "0"]


def test_a_return_with_no_caller_ends_the_play():
    assert lines('call scene; "back"; -> scene; == scene; "in"; return; "never"') == ["in", "back", "in"]


def test_an_options_edge_is_not_fallen_into_after_a_body():
    assert lines('choice; * "Out" -> out; * "Stay"; "below"; == out; "out"', 2) == ["below"]


def test_a_label_stands_before_an_edge_between_edges_or_at_the_end():
    assert lines('jump l; "no"; label l; -> b; == b; "b"; jump m; "no"; label m') == ["b"]
    assert lines('jump l; -> b; label l; -> c; == b; "b"; == c; "c"') == ["c"]


def test_declarations_hold_in_every_file_of_the_namespace():
    texts = [
        "graph t:main\n== a\nset n += 5\n",
        "graph t:flags\nvar n = 1 in 0..TOP\n",
        "graph t:more\nconst TOP = 2 * 2\n",
    ]
    player = Player([document for text in texts for document in story(text)], Recorder())
    player.play("t:main")
    assert player.flags == {"t:n": 4}


def test_a_story_of_release_1_is_left_as_it_is():
    documents = story('"Hi"\nset x = 1')
    assert link(documents).documents == documents == expand(documents)


def test_a_rich_graph_is_not_written_as_ir_by_mistake():
    with pytest.raises(PexgraphError, match=r"pexgraph\.expand"):
        write_ir(story('"Hi" if met')[0].graph)


def test_the_deepest_blocks_and_longest_sums_go_all_the_way():
    depth, total = limits.MAX_BLOCK_DEPTH, " + ".join(["n"] * (limits.MAX_NESTING + 1))
    nested = "".join(f"{' ' * at}if n > 0\n" for at in range(depth))
    text = f"graph t:main\nvar n = 1\n== a\n{nested}{' ' * depth}set n = {total}\n"
    player = Player(expand(pickle.loads(pickle.dumps(story(text)))), Recorder())
    player.play("t:main")
    assert player.flags["t:n"] == limits.MAX_NESTING + 1
    for deeper in (text.replace(" set n =", f" if n > 0\n{' ' * 50}set n ="), text.replace("set n =", "set n = 1 +")):
        with pytest.raises(PexgraphError, match="STORY_TOO_DEEP"):
            story(deeper)


@pytest.mark.parametrize(
    "line",
    [
        'core:choice {"options": [{"text": "a", "body": []}]}',
        'core:choice {"options": 3}',
        'core:set {"ops": [{"flag": "t:x", "op": "assign", "value": 1}]}',
        "set x = `a b` + 1",
        f"set x = {'not ' * 20}y",
        f'"Hi" if {"not " * 20}y',
        f'cycle "a" | "{"雨" * 6000}"',
        "jump nowhere",
        "-> nowhere",
        'choice\n   * "a" id=same\n   * "b" -> start id=same',
    ],
    ids=lambda line: line[:30],
)
def test_what_stands_in_a_block_is_validated_and_located(line):
    with pytest.raises(PexgraphError) as caught:
        story(f'"One."\nif met\n  {line}\n')
    fault = caught.value.diagnostics[0]
    assert fault.code in ("LOADER_MANIFEST_INVALID", "GUARD_BUDGET_EXCEEDED") and fault.place.line in (5, 6)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('choice; * "Yes" -> start id=a; * "Sure" via a; * "No"', "'via' cannot stand"),
        ('choice; * "Yes" via a; -> start if x > y id=a', "'via' cannot stand"),
        ('cycle "a" | "b" id=x#y', "is not an id"),
        ('label l; core:jump {"to": "l"} if x', "a jump has one condition"),
        ("set n = core:day + 1", "is the engine's"),
        ('choice;   * "A";   "level"', "neither under the option"),
        ("call shop; graph u:shop; == a", "there is u:shop"),
        ("wait PAUSE", "takes no flag or constant"),
    ],
)
def test_what_would_go_wrong_in_silence_is_refused(text, words):
    with pytest.raises(PexgraphError, match=words) as caught:
        expand(story(text.replace("; ", "\n")))
    assert caught.value.diagnostics[0].place.line > 2
