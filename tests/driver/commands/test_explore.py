"""`explore` on stories whose answers are known."""

import json

import pytest
from click.testing import CliRunner
from exploring import explore, replay, saved
from golden import ROOT

import pexgraph
from pexgraph.cli.app import cli

LEAVE = '  * "Leave"\n    end\n'


def hub(options, declarations="", after=""):
    return f"graph t:main\n{declarations}\n== hub\nchoice\n{options}-> hub\n{after}"


def found(result):
    return [(f.kind, f.place.line, f.route and f.route.choose) for f in result.findings]


def codes(result):
    return [diagnostic.code for diagnostic in result.diagnostics]


def run(*arguments):
    return CliRunner().invoke(cli, ["explore", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize(
    ("story", "lengths"),
    [("ferry", [4, 4]), ("light", [5, 7, 16]), ("expected/lantern", [1]), ("expected/ferry", [4, 4])],
)
def test_the_corpus(story, lengths):
    result = explore(ROOT / "corpus" / story)
    assert result.complete and [len(ending.route.choose) for ending in result.endings] == lengths
    assert result.ok or (story == "expected/ferry" and "each copy of a text" in str(result.diagnostics))
    for ending in result.endings:
        played, stage = replay(ROOT / "corpus" / story, ending.route)
        assert played.ok and not stage.is_asking and stage.last_line.endswith(ending.text)


def test_ported_graphs_say_what_was_assumed():
    result = explore(ROOT / "corpus/expected/toll")
    assert result.complete and "toll:game.getplayer.getitemcount.gold" in str(result.diagnostics)
    richer = explore(ROOT / "corpus/expected/toll", flags={"global.tollhashaggled": 0})
    assert {f.text for f in result.findings} - {f.text for f in richer.findings} >= {"Haggle"}


@pytest.mark.parametrize(
    ("body", "way_out", "length"),
    [
        ('"Answer {0}"', "", 1),
        ("set a{0} = true", " if " + " and ".join(f"a{at}" for at in range(24)), 25),
        ("set a{0} = true, n += 1", " if n == 24 and a7", 25),
    ],
)
def test_a_hub_of_24_once_options(body, way_out, length, tmp_path):
    options = "".join(f'  * "Ask {at}" once\n    {body.format(at)}\n' for at in range(24))
    flags = "var n = 0\n" + "".join(f"var a{at} = false\n" for at in range(24))
    result = explore(saved(tmp_path, hub(f'{options}  * "Leave"{way_out}\n    end\n', flags)))
    assert result.complete and result.ok and len(result.endings[0].route.choose) == length


def test_a_hub_that_runs_out_of_options(tmp_path):
    options = "".join(f'  * "Ask {at}" once\n' for at in range(24)) + '  * "Leave" once\n    end if visits(hub) < 3\n'
    result = explore(saved(tmp_path, hub(options)))
    assert [(f.code, len(f.route.choose)) for f in result.findings] == [("EXPLORE_SOFTLOCK", 2), ("PLAY_NO_OPTION", 25)]


def test_a_softlock_behind_a_draw(tmp_path):
    story = 'choice\n  * "Jump"\n-> bank weight 99\n-> pit weight 1\n'
    story += '== bank\n"Safe."\n== pit\nchoice\n  * "Shout" -> pit\n'
    result = explore(saved(tmp_path, story))
    assert found(result) == [("softlock", 6, [1, -2])] and "goes on at t:main#pit" in result.findings[0].message
    assert replay(tmp_path, result.findings[0].route)[1].is_asking


@pytest.mark.parametrize("loop", ["", '"La."\n'])
def test_a_loop_that_never_asks(loop, tmp_path):
    result = explore(saved(tmp_path, hub(f'  * "Sing" -> song\n{LEAVE}', after=f"== song\n{loop}-> song\n")))
    assert found(result) == [("softlock", 5, [1])] and "without asking" in result.findings[0].message


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("-> gone#away", "PLAY_DEAD_LINK"),
        ("x:needed", "SCRIPT_UNKNOWN_COMMAND"),
        ('set v = "a"\n    toggle v', "PLAY_FLAG_TYPE"),
        ('set v += 2000000000\n    set v += 2000000000\n    $"{v}"', "PLAY_FLAG_TYPE"),
    ],
)
def test_a_fault_is_reported_once_though_its_flag_is_never_tested(line, code, tmp_path):
    result = explore(saved(tmp_path, hub(f'{LEAVE}  * "Try"\n    {line}\n')))
    (finding,) = (finding for finding in result.findings if finding.route)
    assert (finding.kind, finding.code, finding.route.choose) == ("fault", code, [2])
    assert finding.place.line == 8 + line.count("\n") and replay(tmp_path, finding.route)[0].fault == code


@pytest.mark.parametrize(
    ("test", "change", "length"),
    [("n >= 30", "n += 1", 31), ("n % 7 == 6 and n > 10", "n += 2", 11), ("n < -5", "n -= 3", 3)],
)
def test_a_counter_without_a_range_is_finite_past_its_tests(test, change, length, tmp_path):
    result = explore(saved(tmp_path, hub(f'  * "Go"\n    set {change}\n  * "Out" if {test}\n    end\n', "var n = 0")))
    assert result.complete and len(result.endings[0].route.choose) == length
    assert [finding.kind for finding in result.findings] == []


def test_a_long_stretch_without_a_question(tmp_path, monkeypatch):
    monkeypatch.setattr("pexgraph.runtime.explore.search._MAX_LAPS", 1)
    count = "== count\nset n += 1\n-> count if n < 900\n-> ask\n== ask\nchoice\n" + LEAVE
    result = explore(saved(tmp_path, f"graph t:main\nvar n = 0\n{count}"))
    assert result.complete and result.endings[0].route.choose == [1]


def test_a_counter_that_is_about_to_wrap_is_followed(tmp_path):
    options = '  * "Go" if n > 0\n    set n += 1\n  * "Out" if n < 0\n    end\n'
    result = explore(saved(tmp_path, hub(options, "var n = 2147483645")))
    assert result.complete and result.endings[0].route.choose == [1, 1, 1, 1]


def test_unshown_lines_are_one_error_for_each_shut_way(tmp_path):
    options = '  * "Good" if mood == "glad" else disable\n    "One."\n    $"Two {mood}."\n'
    options += f'  * "Sulk"\n    set mood = "sad"\n{LEAVE}'
    result = explore(saved(tmp_path, hub(options, 'var mood = "calm"', '== attic\n"Dust."\n')))
    assert {(f.kind, f.text, f.place.line) for f in result.findings} == {
        ("line", "Dust.", 14),
        ("option", "Good", 5),
        ("line", "One.", 6),
        ("line", "Two {...}.", 7),
    }
    assert {(error.message, error.remedy) for error in result.errors} == {
        (
            'the option "Good" can never be picked, nor can the 2 lines behind it',
            "where the way to it is decided, the flags never allow it",
        ),
        ('the line "Dust." can never be shown', "nothing leads there from the start"),
    }


def test_a_graph_that_nothing_leads_to_counts_unless_the_start_is_given(tmp_path):
    saved(tmp_path, '"Hi."\n-> next\n== next\n"Bye."', 'graph t:side\n== start\n"Aside."')
    assert [finding.text for finding in explore(tmp_path).findings] == ["Aside."]
    for graph in ("main", "main#next"):
        assert codes(explore(tmp_path, graph=graph)) == ["EXPLORE_LEFT_OUT"]


def test_a_graph_that_is_entered_counts_though_none_of_its_lines_is(tmp_path):
    result = explore(saved(tmp_path, 'end\n== attic\n"Dust."'), graph="main")
    assert codes(result) == ["EXPLORE_NEVER_SHOWN"]


def test_given_flags_are_set_after_init(tmp_path):
    saved(tmp_path, '"Rich." if gold > 5', "graph t:init\n== start\nset gold = 1")
    assert not explore(tmp_path).ok and explore(tmp_path, flags={"gold": 9}).ok


def test_goals():
    goals = ["knows_oil", "trust=3", "shop#counter", "has_c*", "hour=1"]
    result = explore(light := ROOT / "corpus/light", goals=goals)
    assert {goal: len(route.choose) for goal, route in result.goals.items()} == {
        "light:knows_oil": 6,
        "light:trust=3": 8,
        "light:shop#counter": 2,
        "light:has_candle": 3,
        "light:has_crowbar": 3,
        "light:hour=1": 0,
    }
    assert replay(light, result.goals["light:trust=3"])[0].flags["light:trust"] == 3
    assert found(explore(ROOT / "corpus/ferry", goals=["coins=9"])) == [("goal", None, None)]
    assert codes(explore(light, goals=["knows_oli"])) == ["EXPLORE_BAD_GOAL"]
    assert codes(explore(light, goals=["trust=4"])) == ["PLAY_SET_TYPE"]


@pytest.mark.parametrize(
    ("goal", "is_met"), [("n=3", False), ("n=7", False), ("n=9", False), ("n>=2", True), ("n=1", True)]
)
def test_a_goal_is_not_met_by_a_value_that_no_line_could_see(goal, is_met, tmp_path):
    saved(tmp_path, "graph t:main\nvar n = 3\n== start\nset n = 9, n = 2", "graph t:init\n== start\nset n = 7")
    assert explore(tmp_path, flags={"n": 1}, goals=[goal]).ok is is_met


def test_plays_save_up_for_what_is_dear(tmp_path, monkeypatch):
    monkeypatch.setattr("pexgraph.runtime.explore.symbolic.sets._MAX_LIVE_BITS", 0)
    options = '  * "Work"\n    set gold += 1\n  * "Drink"\n    set gold = 0\n  * "Retire" if gold >= 300\n    end\n'
    result = explore(saved(tmp_path, hub(options, "var gold = 0 in 0..999")), work=30_000)
    assert not result.complete and result.endings[0].route.choose == [1] * 300 + [3]


def test_the_quests_of_an_adapted_mod_are_its_goals():
    route = explore(lantern := ROOT / "corpus/expected/lantern").goals["lantern:quest.pages.completed"]
    assert replay(lantern, route)[0].flags["lantern:quest.pages.completed"]


RACE = '  * "A"\n    set a += 1\n  * "B"\n    set b += 1\n  * "Never" if a < 0\n  * "Leave" if a > b + 2\n    end\n'


def test_an_incomplete_search_calls_nothing_unreachable(tmp_path):
    result = explore(saved(tmp_path, hub(RACE, "var a = 0\nvar b = 0")), work=5000, goals=["a=-1"])
    assert not result.complete and result.ok and codes(result) == ["EXPLORE_GOAL", "EXPLORE_INCOMPLETE"]
    assert [item.text for item in result.unseen] == ["Never"]
    assert result.endings[0].route == ([1, 1, 1, 3], ["A", "A", "A", "Leave"], True)


def test_an_incomplete_search_finds_a_far_softlock_and_shortens_its_path(tmp_path):
    options = f'{RACE}  * "Door"\n    set door += 1\n  * "Cellar" -> cellar if door == 40\n'
    story = hub(options, "var a = 0\nvar b = 0\nvar door = 0", '== cellar\nchoice\n  * "Knock" -> cellar\n')
    result = explore(saved(tmp_path, story), work=60_000)
    (softlock,) = result.findings
    assert not result.complete and softlock.route.picks == ["Door"] * 40 + ["Cellar"] and not softlock.route.is_shortest


def test_a_counter_that_goes_both_ways_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("pexgraph.runtime.explore.symbolic.sets.MAX_VALUES", 512)
    options = (
        '  * "Work"\n    set gold += 1\n  * "Buy" if gold > 2\n    set gold -= 3\n  * "Out" if gold == 9\n    end\n'
    )
    result = explore(saved(tmp_path, hub(options, "var gold = 0")))
    assert not result.complete and not result.findings and "t:gold can have more than" in result.diagnostics[0].message
    assert explore(saved(tmp_path, hub(options, "var gold = 0 in 0..400"))).complete


@pytest.mark.parametrize(("limit", "said"), [("_MAX_LIVE_BITS", "too many flags"), ("_BYTES_A_NODE", "256 MB")])
def test_the_limits_of_the_diagrams(limit, said, monkeypatch):
    monkeypatch.setattr(f"pexgraph.runtime.explore.symbolic.sets.{limit}", 5 if "BITS" in limit else 2**20)
    result = explore(ROOT / "corpus/light")
    assert not result.complete and result.ok and said in result.diagnostics[0].message and len(result.endings) == 3


def test_nothing_is_said_of_a_story_with_a_refused_file(tmp_path):
    result = explore(saved(tmp_path, "-> other#start", "graph t:other\n== start\nset set set"))
    assert not (result.ok or result.complete or result.findings) and result.errors[0].place.file.endswith("1.story")


def test_a_compiled_story_is_refused_or_passed_over(tmp_path):
    pexgraph.compile(saved(tmp_path, '"Hi."'), "pex", tmp_path / "out")
    assert codes(explore(tmp_path / "out")) == ["INPUT_UNKNOWN"] and codes(explore(tmp_path)) == []


def test_the_command(tmp_path):
    saved(
        tmp_path,
        hub('  * "Drink" once\n    set coins = 0\n  * "Pay" if coins > 0\n    "过河。"\n    end\n', "var coins = 1"),
    )
    result = run(tmp_path, "--json")
    data = json.loads(result.stdout)
    assert result.exit_code == 1 and list(data) == ["complete", "endings", "findings"] and data["complete"]
    assert [(each["text"], each["choose"], each["line"]) for each in data["endings"]] == [("过河。", [2], 9)]
    assert [(each["kind"], each["choose"], each["picks"]) for each in data["findings"]] == [
        ("softlock", [1], ["Drink"])
    ]
    assert json.loads(run(tmp_path / "gone.story", "--json").stdout)["complete"] is False
    saved(tmp_path, '"\\u001b[2J"\nset seen = true if engine\nend if seen')
    assert "\x1b" not in run(tmp_path).stdout
    assert (run(tmp_path).exit_code, run(tmp_path, "--strict").exit_code) == (0, 1)
