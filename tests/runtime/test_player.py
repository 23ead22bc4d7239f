"""The player's rules. The cases are data, so that the viewer's player and compiled stories are held to them too."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from playing import Recorder, compiled_player, outcome, source_player, story, typed

from pexgraph import PexgraphError, Player, Stage, read_ir, write_ir

CASES = json.loads(Path(__file__).with_name("player_cases.json").read_text("utf-8"))["cases"]


@pytest.mark.parametrize("make_player", [source_player, compiled_player])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, make_player):
    documents = [read_ir(write_ir(graph), "case.json") for graph in case["graphs"]]
    draws, stage = list(case["draws"]), Recorder(case["choices"])
    player = make_player(documents, stage, lambda: draws.pop(0), max_silent_steps=30_000)
    assert outcome(player, case["start"], case["flags"]) == (case["events"], case["fault"], typed(case["final"]))
    assert (draws, list(stage.choices)) == ([], [])


def test_a_stage_needs_only_the_methods_that_the_story_calls_for():
    said = []
    stage = SimpleNamespace(say=lambda speaker, text, voice: said.append(text))
    Player(story('-> far weight 1\n== far\n"Far."'), stage).play("t:main")
    assert said == ["Far."]


@pytest.mark.parametrize("make_player", [source_player, compiled_player])
def test_flags_and_spent_edges_last_and_init_runs_once(make_player):
    documents = story('set n += 1\n-> first once\n== first\n"first"\ngraph t:init\n== start\n"init"')
    player = make_player(documents, Recorder(), None)
    player.play("t:main")
    events, _, flags = outcome(player, "t:main")
    assert ([event["text"] for event in events], flags) == (["init", "first"], typed({"t:n": 2}))


@pytest.mark.parametrize("make_player", [source_player, compiled_player])
def test_a_provider_runs_required_and_optional_instructions(make_player):
    class Provider(Stage):
        def provide(self, op, args):
            provided.append((op, args))
            return True

    provided = []
    make_player(story('x:one {"n": 1}\noptional x:two'), Provider(), None).play("t:main")
    assert provided == [("x:one", {"n": 1}), ("x:two", {})]


@pytest.mark.parametrize("make_player", [source_player, compiled_player])
@pytest.mark.parametrize("number", [1, 3])
def test_only_an_open_option_can_be_picked(make_player, number):
    documents = story('choice\n* "A" -> start if x else disable\n* "B" continue')
    assert outcome(make_player(documents, Recorder([number]), None), "t:main")[1] == "PLAY_BAD_CHOICE"


@pytest.mark.parametrize(
    ("make_player", "places"),
    [
        (source_player, "t:main#again, t:main#spin"),
        (compiled_player, ", ".join(f"t:main (t.story:{line})" for line in (5, 6, 8))),
    ],
)
def test_a_silent_loop_is_named_without_the_way_to_it(make_player, places):
    documents = story("-> spin\n== spin\ntoggle x\n-> again\n== again\n-> spin")
    with pytest.raises(PexgraphError) as caught:
        make_player(documents, Stage(), None, max_silent_steps=1000).play("t:main")
    assert caught.value.diagnostics[0].message.endswith(f"through {places}")


@pytest.mark.parametrize("make_player", [source_player, compiled_player])
def test_a_loop_that_repeats_itself_is_stopped_long_before_the_limit(make_player):
    class Clock(Stage):
        waited = 0

        def wait(self, ms):
            self.waited += ms

    with pytest.raises(PexgraphError, match="PLAY_SILENT_LOOP"):
        make_player(story("label top\nwait 1\ntoggle x\njump top"), clock := Clock(), None).play("t:main")
    assert clock.waited < 20_000


@pytest.mark.parametrize("make_player", [source_player, compiled_player])
@pytest.mark.parametrize("loop", ["set n += 1\n-> start if n < 9000\n-> out", "-> start weight 1\n-> out weight 1"])
def test_a_loop_that_counts_or_draws_is_no_repeat(make_player, loop):
    draws = iter([0.1] * 9000 + [0.9])
    player = make_player(story(f'{loop}\n== out\n"out"'), Recorder(), lambda: next(draws))
    assert outcome(player, "t:main")[:2] == ([{"event": "say", "speaker": None, "text": "out"}], None)


@pytest.mark.parametrize("sums", ["x = 1.7e308, x += 1.7e308", f"x = {10**308}, x += {10**308}, x += 1.5"], ids=len)
def test_a_sum_must_stay_finite(sums):
    assert outcome(source_player(story(f"set {sums}"), Recorder(), None), "t:main")[1] == "PLAY_FLAG_TYPE"


@pytest.mark.parametrize(
    ("sums", "test", "total"),
    [
        (f"x = {2**53}, x += 1", f"x == {2**53}", 2**53),
        (f"x = {-(2**53)}, x -= 1, x -= 1", f"x >= {-(2**53)}", -(2**53)),
        (f"x = {2**53 + 1}", f"x <= {2**53}", 2**53),
        (f"x = {2**53}", f"x == {2**53 + 1}", 2**53),
        (f"x = 1, x += {2**53 + 1}, x -= {2**53}", "x == 0", 0),
        (f"x = {2**53 - 2}, x += 1", f"x < {2**53}", 2**53 - 1),
    ],
)
def test_numbers_are_doubles(sums, test, total):
    player = source_player(story(f"set {sums}\n-> yes if {test}\n== yes\nset holds = true"), Stage(), None)
    player.play("t:main")
    assert player.flags == {"t:x": total, "t:holds": True}


@pytest.mark.parametrize("given", [list, iter, lambda documents: tuple(document.graph for document in documents)])
def test_a_player_takes_a_list(given):
    player = Player(given(story("-> next#a\ngraph t:next\n== a\nset x = 1")), Stage())
    player.play("t:main")
    assert (player.flags, list(player.graphs)) == ({"t:x": 1}, ["t:main", "t:next"])


def test_a_player_says_what_it_takes():
    (document,) = story("end")
    for given in ("t.story", ["t.story"], document, document.graph, {"t:main": document}, None):
        with pytest.raises(TypeError, match="a list of graphs or documents, or a mapping"):
            Player(given, Stage())
    with pytest.raises(ValueError, match="same id"):
        Player([document, document], Stage())


def test_an_unknown_graph_is_refused():
    with pytest.raises(PexgraphError, match="did you mean 't:main'"):
        Player({"t:main": story("end")[0].graph}, Stage()).play("t:mian")


def test_what_a_stage_does_to_the_flags_counts_from_the_next_step():
    class Meddler(Recorder):
        def say(self, speaker, text, voice):
            super().say(speaker, text, voice)
            player.flags["t:open"] = True

        def choose(self, prompt, options):
            player.flags["t:open"] = False  # which would hide the option that is picked
            return super().choose(prompt, options)

    text = '"Hi"\nchoice\n* "A" -> a if open\n* "B" -> start\n== a\n-> start if open\n-> b\n== b\n"Shut"'
    player = source_player(story(text), Meddler([1]), None)
    shown = [event.get("text") or event["options"] for event in outcome(player, "t:main")[0]]
    assert shown == ["Hi", ["A", "B"], "Shut"]


def test_a_players_graphs_can_be_replaced():
    player = source_player(story("-> out\n== out\nset x = 1"), Stage(), None)
    player.play("t:main")
    player.graphs = {"t:main": story("set x += 2")[0].graph}
    player.play("t:main")
    assert player.flags == {"t:x": 3}
