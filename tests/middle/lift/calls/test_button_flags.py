"""Buttons that ask the same thing test the same flag, and no others do."""

import math

import plugins as build
import pytest
from plugins import (
    ALIAS,
    COMBAT_TARGET,
    EVENT_DATA,
    FALLOUT4,
    GET_GLOBAL_VALUE,
    GET_ITEM_COUNT,
    LINKED_REFERENCE,
    PACKAGE_DATA,
    REFERENCE,
    SKYRIM,
    STARFIELD,
    SWAPS,
    TARGET,
    USES_ALIASES,
    Ref,
    button,
    condition,
    field,
    message,
    record,
    u32,
    vmad,
)
from porting import Port, mod, pas

GET_DISTANCE, GET_ACTOR_VALUE, GET_DEAD, GET_QUEST_RUNNING, GET_IS_ALIAS_REF = 1, 14, 46, 56, 566
MENU, QUEST, OTHER_QUEST, GUARD, NAMED_TARGET, LEVER, OTHER_LEVER, BASE = range(0x800, 0x808)
SHOW = "prop Menu Message\nRun(): CALLMETHOD Show ::Menu_var ::i"
OPENS = "prop Menu Message\nprop Open Int\nRun(): ASSIGN ::Open_var 1 | CALLMETHOD Show ::Menu_var ::i"
WORLD = (
    record("QUST", QUEST, "Siege", build.alias(1, "Captain"), build.alias(2, "Twin"), build.alias(3, "twin")),
    record("QUST", OTHER_QUEST, "Feast"),
    record("ACHR", GUARD, "Guard"),
    record("ACHR", NAMED_TARGET, "Target"),
)


def menu(*conditions, form=MENU, quest=0):
    return message(
        form, f"Ask{form}", "?", *(button(f"B{at}", item) for at, item in enumerate(conditions)), "Leave", quest=quest
    )


def flags_of(made):
    return [flag.removeprefix("papyrus:") for flag in made.function()["flagsToSet"]]


def dead(**how):
    return condition(GET_DEAD, "==", 1, **how)


QUESTIONS = {
    "button.getdead": [dead(), dead(run_on=TARGET, flags=SWAPS), dead(reference=GUARD, third=4, first=7)],
    "button.@target.getdead": [dead(run_on=TARGET), dead(flags=SWAPS)],
    "button.target.getdead": [dead(run_on=REFERENCE, reference=NAMED_TARGET)],
    "button.guard.getdead": [dead(run_on=REFERENCE, reference=GUARD), dead(run_on=REFERENCE, reference=GUARD, third=4)],
    "button.@reference.getdead": [dead(run_on=REFERENCE)],
    "button.@combat-target.getdead": [dead(run_on=COMBAT_TARGET)],
    "button.@swapped-combat-target.getdead": [dead(run_on=COMBAT_TARGET, flags=SWAPS)],
    "button.@linked-reference.getdead": [dead(run_on=LINKED_REFERENCE)],
    "button.siege@captain.getdead": [dead(run_on=ALIAS, third=1), dead(run_on=ALIAS, third=1, flags=USES_ALIASES)],
    "button.siege@2.getdead": [dead(run_on=ALIAS, third=2)],
    "button.siege@3.getdead": [dead(run_on=ALIAS, third=3)],
    "button.@package-data-1.getdead": [dead(run_on=PACKAGE_DATA, third=1)],
    "button.@event-data-1.getdead": [dead(run_on=EVENT_DATA, third=1)],
    "button.@event-data-2.getdead": [dead(run_on=EVENT_DATA, third=2)],
    "button.@command-target.getdead": [dead(run_on=8)],
    "button.@subject-99.getdead": [dead(run_on=99)],
    "button.getdistance.guard": [condition(GET_DISTANCE, "==", 1, GUARD)],
    "button.getdistance.siege@0": [condition(GET_DISTANCE, "==", 1, 0, flags=USES_ALIASES)],
    "button.getdistance.0": [condition(GET_DISTANCE, "==", 1, 0)],
    "button.getisaliasref.siege@captain": [condition(GET_IS_ALIAS_REF, "==", 1, 1)],
    "button.getactorvalue.guard": [condition(GET_ACTOR_VALUE, "==", 1, GUARD)],
    "button.getquestrunning.feast": [
        condition(GET_QUEST_RUNNING, "==", 1, OTHER_QUEST, run_on=run_on, reference=GUARD) for run_on in range(6)
    ],
}


def test_each_question_has_one_flag_of_its_own(tmp_path):
    asked = [(flag, item) for flag, items in QUESTIONS.items() for item in items]
    ask = menu(*(item for _, item in asked), quest=QUEST)
    made = Port(tmp_path, SHOW, mod(ask, *WORLD, Door={"Menu": Ref(MENU)}, version=FALLOUT4))
    assert flags_of(made) == sorted(QUESTIONS)
    for flag in QUESTIONS:
        shown = [f"B{at}" for at, (own, _) in enumerate(asked) if own == flag]
        assert made.play({flag: 1}, [1]) == [[*shown, "Leave"]]
    assert made.verify().diagnostics == []


def test_an_alias_is_of_the_messages_quest(tmp_path):
    quests = QUEST, OTHER_QUEST, 0
    menus = [menu(dead(run_on=ALIAS, third=1), form=0x900 + at, quest=quest) for at, quest in enumerate(quests)]
    script = "".join(f"prop M{at} Message\n" for at in range(3)) + "Run(): "
    script += " | ".join(f"CALLMETHOD Show ::M{at}_var ::i" for at in range(3))
    made = Port(tmp_path, script, mod(*menus, *WORLD, Door={f"M{at}": Ref(0x900 + at) for at in range(3)}))
    assert flags_of(made) == ["button.@alias-1.getdead", "button.feast@1.getdead", "button.siege@captain.getdead"]


def test_a_linked_reference_goes_by_its_keyword_in_starfield(tmp_path):
    ask = menu(dead(run_on=LINKED_REFERENCE), dead(run_on=LINKED_REFERENCE, third=BASE))
    made = Port(tmp_path, SHOW, mod(ask, record("KYWD", BASE, "Pilot"), Door={"Menu": Ref(MENU)}, version=STARFIELD))
    assert flags_of(made) == ["button.@linked-reference-pilot.getdead", "button.@linked-reference.getdead"]


def is_open(version, lever=LEVER, script="Door"):
    """GetVMScriptVariable, as that game has it."""
    if version == SKYRIM:
        return condition(630, "==", 1, lever) + field("CIS2", "::open_VAR")
    on_lever = condition(660, "==", 1, run_on=REFERENCE, reference=lever)
    return on_lever + field("CIS1", script) + field("CIS2", "::open_VAR")


def lever(form=LEVER, script="Door"):
    return record("REFR", form, f"Lever{form}", vmad({script: {"Menu": Ref(MENU)}}), field("NAME", u32(BASE)))


@pytest.mark.parametrize("version", [SKYRIM, FALLOUT4, STARFIELD])
def test_a_references_variable_is_its_scripts_flag(tmp_path, version):
    made = Port(tmp_path, OPENS, mod(menu(is_open(version)), lever(), version=version))
    assert (made.play(choices=[1]), flags_of(made)) == ([["B0", "Leave"]], [])
    assert made.verify().diagnostics == []


def test_a_reference_has_the_scripts_of_its_base(tmp_path):
    base = record("ACTI", BASE, "Base", vmad({"Door": {"Menu": Ref(MENU)}}))
    placed = record("REFR", LEVER, "Lever", field("NAME", u32(BASE)))
    assert Port(tmp_path, OPENS, mod(menu(is_open(SKYRIM)), placed, base)).play(choices=[1]) == [["B0", "Leave"]]


@pytest.mark.parametrize("version", [SKYRIM, FALLOUT4])
def test_another_scripts_variable_is_that_scripts_flag(tmp_path, version):
    records = menu(is_open(version, script="Gate")), lever(script="Gate")
    made = Port(tmp_path, OPENS, mod(*records, Door={"Menu": Ref(MENU)}, version=version), Gate="prop Open Int")
    assert (made.play(choices=[1]), made.play({"gate.open": 1}, [1])) == ([["Leave"]], [["B0", "Leave"]])


def test_an_inherited_variable_is_the_flag_of_the_script_that_writes_it(tmp_path):
    heir = pas(OPENS.replace("prop Open Int\n", ""), parent="Gate")
    made = Port(tmp_path, heir, mod(menu(is_open(SKYRIM)), lever()), Gate="prop Open Int")
    assert made.play(choices=[1]) == [["B0", "Leave"]]


@pytest.mark.parametrize("version", [SKYRIM, FALLOUT4])
def test_one_flag_does_not_answer_for_two_objects(tmp_path, version):
    ask = menu(is_open(version), is_open(version, OTHER_LEVER))
    made = Port(tmp_path, OPENS, mod(ask, lever(), lever(OTHER_LEVER), version=version))
    assert [made.play({flag: 1}, [1]) for flag in flags_of(made)] == [[["B0", "Leave"]], [["B1", "Leave"]]]


def test_the_variable_of_a_script_that_was_not_given_is_a_question(tmp_path):
    made = Port(tmp_path, OPENS, mod(menu(is_open(SKYRIM)), lever(script="Gate"), Door={"Menu": Ref(MENU)}))
    assert flags_of(made) == [f"button.getvmscriptvariable.lever{LEVER}.open"]


@pytest.mark.parametrize("name", ["Arch", "Gate"])
def test_of_a_quests_variables_with_one_name_the_conditional_one_counts(tmp_path, name):
    conditional = pas("prop Open Int", name).replace(".initialValue", ".userFlags 2\n.initialValue")
    quest = record("QUST", QUEST, "Siege", vmad({"Door": {"Menu": Ref(MENU)}, name: {}}))
    ask = menu(condition(629, "==", 1, QUEST) + field("CIS2", "::Open_var"))
    made = Port(tmp_path, OPENS, mod(ask, quest), **{name: conditional})
    assert (made.play(choices=[1]), made.play({f"{name.lower()}.open": 1}, [1])) == ([["Leave"]], [["B0", "Leave"]])


def met(op, value):
    return condition(630, op, value, LEVER) + field("CIS2", "::Met_var")


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (condition(GET_GLOBAL_VALUE, ">=", 0.1, BASE), ("global.toll", "ge", 0.1)),
        (condition(GET_ITEM_COUNT, ">", 2, GUARD), ("button.getitemcount.guard", "gt", 2)),
        (condition(GET_GLOBAL_VALUE, "<", Ref(BASE), BASE), ("button.getglobalvalue.toll.lt.toll", "eq", True)),
        (condition(GET_GLOBAL_VALUE, "<", math.inf, BASE), ("button.getglobalvalue.toll.lt.inf", "eq", True)),
        (condition(GET_GLOBAL_VALUE, "!=", math.nan, BASE), ("button.getglobalvalue.toll.ne.nan", "eq", True)),
        (met("==", 1), ("door.met", "eq", True)),
        (met("<", 0.5), ("door.met", "eq", False)),
        (met(">=", 0), ("button.getvmscriptvariable.lever2053.met", "ge", 0)),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else " ".join(map(str, value)),
)
def test_a_condition_becomes_a_test_of_a_flag(tmp_path, asked, expected):
    script = "prop Menu Message\nprop Met Bool\nRun(): CALLMETHOD Show ::Menu_var ::i | ASSIGN ::Met_var True"
    made = Port(tmp_path, script, mod(menu(asked), lever(), build.glob(BASE, "Toll", 0, "f"), *WORLD))
    (test,) = (edge["when"] for edge in made.graph()["edges"] if "when" in edge)
    assert (test["flag"].removeprefix("papyrus:"), test["op"], test["value"]) == expected
    assert isinstance(test["value"], bool) == isinstance(expected[2], bool)
