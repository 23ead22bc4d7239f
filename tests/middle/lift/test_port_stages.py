"""Stages follow the game, and a write that may reach a stage or a global is never skipped."""

import pytest
from packs import codes
from plugins import GET_STAGE_DONE, Ref, button, condition, glob, message, record
from porting import IF, STOPS, Port, mod, pas, run

from pexgraph import GameObject

ERRAND = "prop Errand Quest\n"
SET = "CALLMETHOD SetStage ::Errand_var ::b"
IS_60 = "CALLMETHOD GetStage ::Errand_var ::i | COMPAREEQ ::b ::i 60"


@pytest.mark.parametrize("order", [(10, 60, 30), (60, 30, 10), (10, 30, 60)])
def test_the_stage_is_the_highest_that_was_set(port, order):
    made = port(f"{ERRAND}Run(): {' | '.join(f'{SET} {stage}' for stage in order)} | {IS_60}{IF}")
    assert (made.status(), made.play(), made.flags["stage.errand"]) == ("core", ["yes"], 60)


def test_a_stage_does_not_go_back_from_one_that_the_story_has_set(port):
    made = port(f"{ERRAND}Run(): {SET} 30 | {IS_60}{IF}")
    assert (made.play(), made.play({"stage.errand": 60})) == (["no"], ["yes"])


@pytest.mark.parametrize("asks", ["GetStageDone", "IsStageDone"])
@pytest.mark.parametrize(("stage", "shown"), [(10, "yes"), (20, "no"), (60, "yes")])
def test_a_stage_is_done_only_if_it_was_set(port, asks, stage, shown):
    made = port(f"{ERRAND}Run(): {SET} 60 | {SET} 10 | CALLMETHOD {asks} ::Errand_var ::b {stage}{IF}")
    assert (made.status(), made.play()) == ("core", [shown])


def test_a_button_knows_which_stages_are_done(port):
    menu = message(0x800, "Ask", "?", button("Report", condition(GET_STAGE_DONE, "==", 1, 0x801, 10)), "Leave")
    plugin = mod(menu, record("QUST", 0x801, "Hunt"), Door={"Menu": Ref(0x800), "Errand": Ref(0x801)})
    show = "CALLMETHOD Show ::Menu_var ::i"
    made = port(f"{ERRAND}prop Menu Message\nRun(): {SET} 20 | {show} | {SET} 10 | {show}", plugin)
    assert made.play(choices=[1, 1]) == [["Leave"], ["Report", "Leave"]]


WRITES = {
    "a variable": f"var held Quest\nRun(): ASSIGN held ::Errand_var | CALLMETHOD SetStage held ::b 60 | {IS_60}{IF}",
    "a parameter": f"Run(Quest given): CALLMETHOD SetStage given ::b 60 | {IS_60}{IF}",
    "an array": f"Run(Quest[] all, Quest q): ARRAYGETELEMENT q all 0 | CALLMETHOD SetStage q ::b 60 | {IS_60}{IF}",
    "the game's result": f"""Run(ReferenceAlias spot, Quest owner): CALLMETHOD GetOwningQuest spot owner
        | CALLMETHOD SetStage owner ::b 60 | {IS_60}{IF}""",
    "a function's result": f"""Run(Quest one): CALLMETHOD Which self one | CALLMETHOD SetStage one ::b 60 | {IS_60}{IF}
        Which() Quest: RETURN ::Errand_var""",
    "a helper": f"""Run(Quest given): CALLMETHOD Finish self ::NoneVar given | {IS_60}{IF}
        Finish(Quest which): CALLMETHOD SetStage which ::b 60""",
    "a quest's script that was not given": f"Run(HuntScript given): CALLMETHOD SetStage given ::b 60 | {IS_60}{IF}",
    "a stage that is not constant": f"Run(Int n): {SET} n | {IS_60}{IF}",
    "a reset": f"Run(): {SET} 10 | CALLMETHOD Reset ::Errand_var ::NoneVar | {IS_60} | NOT ::b ::b{IF}",
    "a global in a list": f"""prop Paid GlobalVariable
        Run(FormList all, Form item, GlobalVariable one): CALLMETHOD GetAt all item 0 | CAST one item
        | CALLMETHOD SetValue one ::NoneVar 1.0 | CALLMETHOD GetValue ::Paid_var ::f | CAST ::b ::f{IF}""",
    "a global's property": f"""prop Paid GlobalVariable
        Run(GlobalVariable one): PROPSET Value one 1.0 | CALLMETHOD GetValue ::Paid_var ::f | CAST ::b ::f{IF}""",
}


@pytest.mark.parametrize("text", WRITES.values(), ids=WRITES)
def test_a_write_by_another_name_is_followed_or_required(port, text):
    made = port(ERRAND + text)
    assert (made.status(), made.play()) in [("provider", [STOPS]), ("core", ["yes"]), ("plays", ["yes"])]


def test_a_read_by_another_name_does_not_miss_a_write(port):
    reads = f"CALLMETHOD GetStage given ::i | COMPAREEQ ::b ::i 60{IF}"
    made = port(f"{ERRAND}Run(Quest given): {SET} 60 | {reads}\nAsk(Quest given): {reads}")
    assert (made.status(), made.status("Door.Ask")) == ("provider", "plays")


def test_a_property_that_another_script_sets_names_no_global(port):
    made = port(
        "prop Paid GlobalVariable\nRun(): CALLMETHOD SetValue ::Paid_var ::NoneVar 1.0",
        Gate="prop Front Door\nprop Other GlobalVariable\nRun(): PROPSET Paid ::Front_var ::Other_var",
    )
    assert made.status() == "provider"


# Flags of different things


@pytest.mark.parametrize(
    ("script", "variable", "write"),
    [
        ("Stage", "errand", f"{SET} 5"),
        ("Global", "paid", "CALLMETHOD SetValue ::Paid_var ::NoneVar 5.0"),
        ("Game", "isbusy", "CALLSTATIC Game IsBusy ::c | JUMPT ::c no"),
    ],
)
def test_a_script_does_not_share_the_flags_that_start_with_its_name(tmp_path, script, variable, write):
    text = f"""{ERRAND}prop Paid GlobalVariable\nvar {variable} Int
        Run(): ASSIGN {variable} 2 | {write} | COMPAREEQ ::b {variable} 2{IF}"""
    made = Port(tmp_path, "Run(): RETURN None", **{script: pas(text, script)})
    assert made.play(graph=f"{script.lower()}.run") == ["yes"]
    assert made.flags[f"{script.lower()}@script.{variable}"] == 2


def test_properties_of_one_name_for_two_records_ask_two_questions(port):
    guards = record("ACHR", 0x800, "North"), record("ACHR", 0x801, "South")
    text = f"prop Guard Actor\nRun(): CALLMETHOD IsDead ::Guard_var ::b{IF}"
    made = port(text, mod(*guards, Door={"Guard": Ref(0x800)}, Gate={"Guard": Ref(0x801)}), Gate=text)
    asked = [made.function(name)["flagsToSet"] for name in ("Door.Run", "Gate.Run")]
    assert asked == [["papyrus:game.north.isdead"], ["papyrus:game.south.isdead"]]


def test_texts_that_look_alike_in_a_name_ask_two_questions(port):
    made = port(f'Run(): CALLSTATIC UI IsOpen ::c "a b" | JUMPF ::c no | CALLSTATIC UI IsOpen ::b "a.b"{IF}')
    first, second = made.function()["flagsToSet"]
    assert [made.play(dict.fromkeys(flags, True)) for flags in ([first], [second], [first, second])] == [
        ["no"],
        ["no"],
        ["yes"],
    ]


def test_one_record_in_two_properties_has_one_flag(port):
    plugin = mod(glob(0x800, "Tolls", 0), Door={"Paid": Ref(0x800), "Owed": Ref(0x800)})
    code = f"CALLMETHOD SetValue ::Paid_var ::NoneVar 1.0 | CALLMETHOD GetValue ::Owed_var ::f | CAST ::b ::f{IF}"
    assert port(f"prop Paid GlobalVariable\nprop Owed GlobalVariable\nRun(): {code}", plugin).play() == ["yes"]


def test_without_the_plugin_the_report_says_that_two_properties_may_be_one(port):
    code = "CALLMETHOD SetValue ::Paid_var ::NoneVar 1.0 | CALLMETHOD SetValue ::Owed_var ::NoneVar 2.0"
    (difference,) = port(f"prop Paid GlobalVariable\nprop Owed GlobalVariable\nRun(): {code}").report["scripts"][0][
        "differences"
    ]
    assert difference.endswith("each is taken for another record: owed, paid")


# The way back


def stage_calls(script):
    calls = []
    natives = {
        "Quest.SetStage": lambda _, stage: calls.append(("set", stage)),
        "Quest.GetStageDone": lambda _, stage: calls.append(("done", stage)),
    }
    run(script, natives=natives, properties={"Errand": GameObject("Quest")})
    return calls


STAGES = f"{ERRAND}Run(): {SET} 30 | CALLMETHOD GetStageDone ::Errand_var ::b 10{IF}"


def test_setting_a_stage_is_one_call_again(port):
    assert stage_calls(port(STAGES).script_back()) == [("set", 30), ("done", 10)]


def test_other_stages_can_be_set_and_asked_for(port):
    made = port(STAGES)
    made.edit("done.10", "done.20")
    made.edit("done.30 = true", "done.30 = true, stage.errand.done.40 = true")
    assert stage_calls(made.script_back()) == [("set", 30), ("set", 40), ("done", 20)]


def test_a_stage_cannot_be_undone(port):
    made = port(STAGES)
    made.edit("done.30 = true", "done.30 = false")
    assert (len(codes(made.back())), "cannot undo a stage" in made.back().errors[0].message) == (1, True)
