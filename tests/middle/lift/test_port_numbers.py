"""Floats compare as in the game, an int loses bits when it becomes one, and chance is weighted edges."""

import json
from collections import Counter

import pytest
from plugins import GET_RANDOM_PERCENT, Ref, button, condition, message
from porting import IF, STOPS, Port, mod, run

from pexgraph import GameObject

TENTHS = "prop Heat Float\nRun(): " + "FADD ::Heat_var ::Heat_var 0.1 | CALLSTATIC Test Tick ::NoneVar | " * 3


@pytest.mark.parametrize(
    ("test", "shown"),
    [("COMPAREEQ", "yes"), ("COMPARELTE", "yes"), ("COMPAREGTE", "yes"), ("COMPAREGT", "no"), ("COMPARELT", "no")],
)
def test_sums_of_floats_are_equal_within_the_games_tolerance(port, test, shown):
    made = port(f"{TENTHS}{test} ::b ::Heat_var 0.3{IF}")
    assert made.play() == [shown]
    assert run(made.script_back(), natives={"Test.Tick": int})[0] == [shown]


@pytest.mark.parametrize(("test", "shown"), [("COMPAREEQ ::b heat 0.0", "yes"), ("CAST ::b heat", "yes")])
def test_a_tiny_float_equals_zero_and_is_true(port, test, shown):
    made = port(f"var heat Float\nRun(): ASSIGN heat 0.00001 | CALLSTATIC Test Tick ::NoneVar | {test}{IF}")
    assert made.play() == [shown]


def test_floats_that_cannot_come_close_keep_their_plain_tests(port):
    made = port(f"prop Heat Float\nRun(): FADD ::Heat_var ::Heat_var 0.5 | COMPAREGT ::b ::Heat_var 1.5{IF}")
    assert "if door.heat > 1.5\n" in made.story()


@pytest.mark.parametrize(("limit", "shown"), [(16777216, STOPS), (1000, "no")])
def test_an_int_that_a_float_cannot_hold_is_not_compared_as_it_was(port, limit, shown):
    made = port(f"Run(Int n): CAST ::f n | COMPAREEQ ::b ::f {limit}.0{IF}")
    assert made.play({"door.run.n": limit + 1}) == [shown]


def test_the_report_names_the_floats_that_the_story_sets(port):
    made = port(f"Run(Float heat): COMPAREGT ::b heat 0.3{IF}")
    assert [text for text in made.report["scripts"][0]["differences"] if "0.0001" in text and "door.run.heat" in text]


@pytest.mark.parametrize(("kept", "flag"), [("::Face_var", "door.face"), ("face", "door.face")])
def test_a_roll_that_is_kept_has_an_edge_for_each_result(port, kept, flag):
    declared = "prop Face Int" if kept.startswith("::") else "var face Int"
    made = port(f"{declared}\nRun(): CALLSTATIC Utility RandomInt {kept} 1 4 | COMPAREGT ::b {kept} 3{IF}")
    assert (made.status(), [edge["weight"] for edge in made.graph()["edges"] if "weight" in edge]) == ("core", [1] * 4)
    outcomes = {(*made.play(seed=seed), made.flags[flag]) for seed in range(20)}
    assert outcomes == {("no", 1), ("no", 2), ("no", 3), ("yes", 4)}


def lucky(*conditions):
    buttons = (button(f"Lucky {at}", item) for at, item in enumerate(conditions))
    plugin = mod(message(0x800, "Ask", "?", *buttons, "Leave"), Door={"Menu": Ref(0x800)})
    return 'prop Menu Message\nRun(): CALLMETHOD Show ::Menu_var ::i | JUMPT ::i end | SAY "Won." | end:', plugin


@pytest.mark.parametrize(("op", "value", "odds"), [("<", 50, [50, 50]), ("<=", 9, [10, 90]), (">", 74.5, [25, 75])])
def test_a_button_that_shows_by_chance_is_rolled_for(port, op, value, odds):
    made = port(*lucky(condition(GET_RANDOM_PERCENT, op, value)))
    assert [edge["weight"] for edge in made.graph()["edges"] if "weight" in edge] == odds
    assert (made.status(), made.function()["flagsToSet"]) == ("core", [])


def test_each_buttons_chance_is_drawn_by_itself(port):
    made = port(*lucky(*[condition(GET_RANDOM_PERCENT, "<", 50)] * 2))
    menus = Counter(tuple(made.play(choices=[1], seed=seed)[0]) for seed in range(24))
    assert len(menus) == 4


def test_the_game_rolls_for_its_buttons_itself(port):
    script = port(*lucky(condition(GET_RANDOM_PERCENT, "<", 50))).script_back()
    said, _, variables = run(script, natives={"Message.Show": lambda _: 0}, properties={"Menu": GameObject("Message")})
    assert (said, variables.keys()) == (["Won."], {"::menu_var", "::state"})


def test_a_float_that_is_written_by_an_instruction_with_no_operand_is_ported(tmp_path):
    assert '"pex:struct-create"' in json.dumps(Port(tmp_path, "var level Float 0.0\nRun(): STRUCTCREATE level").graph())
