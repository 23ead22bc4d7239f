"""Small scripts become the graphs that an author would have written, and play on a stock engine."""

import json

import pytest
from plugins import (
    FALLOUT4,
    GET_GLOBAL_VALUE,
    GET_ITEM_COUNT,
    GET_STAGE,
    LOCALISED,
    SKYRIM,
    STARFIELD,
    Ref,
    button,
    condition,
    field,
    glob,
    message,
    record,
)
from porting import IF, STOPS, Port, mod, pas

MENU = """
    prop Menu Message
    Run(): CALLMETHOD Show ::Menu_var ::i | COMPAREEQ ::b ::i 0 | JUMPF ::b second | SAY "first" | JUMP done
        | second: | COMPAREEQ ::b ::i 1 | JUMPF ::b done | SAY "second" | done:
"""


def conditions(made):
    return [line.partition(" if ")[2] for line in made.story().splitlines() if " if " in line]


# Folding


def test_temporaries_casts_and_empty_jumps_leave_no_trace(port):
    made = port("""
        var count Int
        Run(): ASSIGN ::i 2 | CAST ::f ::i | CAST ::j ::f | JUMP on | on: | ASSIGN count ::j | JUMP done | done:
    """)
    assert made.story() == "graph papyrus:door.run\n\n== start\nset door.count = 2\nend\n"
    assert made.status() == "core"


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("COMPAREGT ::b n 3 | JUMPF ::b test | CAST ::b a | test:", "door.run.n > 3 and door.run.a"),
        ("COMPAREGT ::b n 3 | JUMPT ::b test | CAST ::b a | test:", "door.run.n > 3 or door.run.a"),
        ("COMPAREGT ::b 3 n", "door.run.n < 3"),
        ("COMPAREEQ ::b n 3 | NOT ::b ::b", "door.run.n != 3"),
        ("CAST ::b n", "door.run.n != 0"),
        ("CAST ::f n | COMPAREGTE ::b ::f 2.5", "door.run.n >= 2.5"),
    ],
)
def test_a_condition_is_one_edge(port, code, text):
    made = port(f"Run(Int n, Bool a): {code}{IF}")
    assert conditions(made) == [text]
    assert made.status() == "core"


def test_an_else_if_chain_is_the_ordered_edges_of_one_node(port):
    made = port("""
        Run(Int n): COMPARELT ::b n 1 | JUMPF ::b a | SAY "none" | JUMP done
            | a: | COMPARELT ::b n 5 | JUMPF ::b b | SAY "few" | JUMP done | b: | SAY "many" | done:
    """)
    edges = [edge.get("when") for edge in made.graph()["edges"] if edge["from"] == "start"]
    assert [when and when["value"] for when in edges] == [1, 5, None]
    assert [made.play({"door.run.n": n}) for n in (0, 4, 5)] == [["none"], ["few"], ["many"]]


# Flags


def test_assignments_increments_and_toggles_are_sets(port):
    made = port("""
        var count Int 4
        var isOpen Bool
        prop Title String "Mr"
        prop Weight Float 1.5
        Run(): ISUBTRACT ::i count 3 | ASSIGN count ::i | NOT ::b isOpen | ASSIGN isOpen ::b
            | ASSIGN ::Title_var "Sir" | FADD ::Weight_var ::Weight_var 0.25
    """)
    assert made.status() == "core"
    assert made.play() == []
    assert made.flags == {"door.count": 1, "door.isopen": True, "door.title": "Sir", "door.weight": 1.75}


def test_locals_are_reset_on_entry(port):
    made = port('Run(): again: | COMPARELT ::b k 2 | JUMPF ::b done | SAY "knock" | IADD k k 1 | JUMP again | done:')
    assert made.play({"door.run.k": 7}) == ["knock", "knock"]


def test_a_global_has_one_flag_in_every_script(port):
    plugin = mod(glob(0x800, "Tolls", 3), Door={"Paid": Ref(0x800)}, Gate={"Takings": Ref(0x800)})
    made = port(
        "prop Paid GlobalVariable\nRun(): CALLMETHOD Mod ::Paid_var ::f 2.0",
        plugin,
        Gate=f"prop Takings GlobalVariable\nRun(): PROPGET Value ::Takings_var ::f | COMPAREEQ ::b ::f 3.0{IF}",
    )
    assert (made.play(), made.flags["global.tolls"]) == ([], 5)
    assert made.play(graph="gate.run") == ["yes"]
    assert made.play({"global.tolls": 5}, graph="gate.run") == ["no"]


def test_without_a_plugin_globals_and_stages_go_by_their_properties(port):
    made = port("""
        prop Paid GlobalVariable
        prop Errand Quest
        Run(): CALLMETHOD SetValueInt ::Paid_var ::NoneVar 2 | CALLMETHOD SetStage ::Errand_var ::b 30
            | CALLMETHOD SetStage self ::b 10
    """)
    made.play()
    done = {"stage.errand.done.30": True, "stage.door.done.10": True}
    assert made.flags == {"global.paid": 2, "stage.errand": 30, "stage.door": 10} | done


def test_another_quests_property_is_that_scripts_flag(port):
    made = port(
        f"prop Keeper Gate\nRun(): PROPGET IsOpen ::Keeper_var ::b | PROPSET Tolls ::Keeper_var 9{IF}",
        Gate="prop IsOpen Bool True\nprop Tolls Int\nShut(): ASSIGN ::IsOpen_var False",
    )
    assert (made.status(), made.play(), made.flags["gate.tolls"]) == ("core", ["yes"], 9)
    assert made.play({"gate.isopen": False}) == ["no"]


@pytest.mark.parametrize(
    "code", ["const Price Int 5\nRun(Int n): PROPGET Price self ::i", "var price Int 5\nRun(Int n): ASSIGN ::i price"]
)
def test_constants_are_folded_where_they_are_used(port, code):
    assert conditions(port(f"{code} | COMPAREGTE ::b n ::i{IF}")) == ["door.run.n >= 5"]


def test_an_object_that_is_set_and_tested_has_a_flag(port):
    made = port(f"""
        var guest Actor
        Run(): CAST ::b guest{IF}
        Leave(): ASSIGN guest None | CALLMETHOD Run self ::NoneVar
    """)
    assert made.play() == ["no"]
    assert made.play({"door.guest.exists": True}) == ["yes"]
    assert made.play({"door.guest.exists": True}, graph="door.leave") == ["no"]


# Lines, waits, rolls and states


def test_lines_and_waits(port):
    made = port(
        'Run(): CALLSTATIC Debug MessageBox ::NoneVar "Hm." | CALLSTATIC Utility Wait ::NoneVar 0.1 | SAY "Go."'
    )
    body = made.graph()["nodes"]["start"]["body"]
    assert [(step["op"], step.get("args")) for step in body[:3]] == [
        ("core:say", {"text": "Hm."}),
        ("core:wait", {"ms": 100}),
        ("core:say", {"text": "Go."}),
    ]


def test_a_line_that_is_built_is_never_dropped(port):
    made = port('Run(String who): SAY "Well." | STRCAT ::s "Hello " who | SAY ::s')
    assert (made.status(), made.play()) == ("provider", ["Well.", STOPS])


@pytest.mark.parametrize(
    ("code", "odds"),
    [
        ("CALLSTATIC Utility RandomInt ::i 1 100 | COMPARELTE ::b ::i 40", [40, 60]),
        ("CALLSTATIC Utility RandomInt ::i 0 9 | COMPARELT ::b ::i 1", [1, 9]),
        ("CALLSTATIC Utility RandomFloat ::f 0.0 1.0 | COMPARELT ::b ::f 0.25", [0.25, 0.75]),
    ],
)
def test_a_roll_is_one_weight_for_each_outcome(port, code, odds):
    made = port(f"Run(): {code}{IF}")
    assert [edge["weight"] for edge in made.graph()["edges"] if "weight" in edge] == odds
    assert {made.play(seed=seed)[0] for seed in (0, 31)} == {"yes", "no"}


def test_states_are_a_flag_with_their_events(port):
    made = port("""
        auto Shut
        Run(): SAY "Nothing."
        Shut.Run(): CALLMETHOD GotoState self ::NoneVar "open" | CALLMETHOD Run self ::NoneVar
        Shut.OnEndState(String next): SAY "Creak."
        Open.OnBeginState(String last): SAY "Light."
        Open.Run(): SAY "Come in."
    """)
    assert (made.play(), made.flags["door.state"]) == (["Creak.", "Light.", "Come in."], "Open")
    assert made.play({"door.state": ""}) == ["Nothing."]


# Plugins


@pytest.mark.parametrize("version", [SKYRIM, FALLOUT4, STARFIELD])
def test_a_message_is_a_choice(port, version):
    made = port(MENU, mod(message(0x800, "Ask", "Which?", "A", "B", "C"), Door={"Menu": Ref(0x800)}, version=version))
    assert [made.play(choices=[n])[1:] for n in (1, 2, 3)] == [["first"], ["second"], []]
    assert made.events[:2] == [
        {"event": "prompt", "text": "Which?"},
        {"event": "choice", "options": ["A", "B", "C"], "chosen": 3},
    ]
    assert not (made.pack / "missing-keys.json").exists()


@pytest.mark.parametrize(
    ("buttons", "is_box", "after"), [((), True, ["first"]), (("OK",), True, ["first"]), ((), False, [])]
)
def test_a_message_with_nothing_to_choose_is_a_line(port, buttons, is_box, after):
    made = port(MENU, mod(message(0x800, "Tell", "Hear.", *buttons, is_box=is_box), Door={"Menu": Ref(0x800)}))
    assert made.play() == ["Hear.", *after]


def test_buttons_keep_their_conditions_and_their_numbers(port):
    buttons = (
        button("A", condition(GET_GLOBAL_VALUE, "==", 1, 0x801, flags=1), condition(GET_STAGE, ">=", 20, 0xF00)),
        button("B", condition(GET_ITEM_COUNT, ">", 0, 0x802)),
        "C",
    )
    records = message(0x800, "Ask", "Which?", *buttons), glob(0x801, "Known", 0), record("MISC", 0x802, "Key")
    made = port(MENU, mod(*records, Door={"Menu": Ref(0x800)}))
    assert made.play(choices=[1]) == [["C"]]
    assert made.play({"global.known": 1}, [1]) == made.play({"stage.doorquest": 20}, [1]) == [["A", "C"], "first"]
    (query,) = made.function()["flagsToSet"]
    assert query.startswith("papyrus:button.getitemcount.")
    assert made.play({query: 1}, [1]) == [["B", "C"], "second"]


def test_the_plugins_property_values_replace_the_scripts(port):
    made = port(f"prop Price Int 1\nRun(): COMPAREEQ ::b ::Price_var 7{IF}", mod(Door={"Price": 7}))
    assert (made.play(), made.flags["door.price"]) == (["yes"], 7)


LOCALISED_MENU = record(
    "MESG", 0x800, "Ask", field("DESC", b"\1\0\0\0"), field("DNAM", b"\1\0\0\0"), *[field("ITXT", b"\2\0\0\0")] * 3
)


@pytest.mark.parametrize(
    "plugin",
    [
        None,
        mod(Door={"Menu": Ref(0x800)}, masters=["Base.esm"]),
        mod(LOCALISED_MENU, Door={"Menu": Ref(0x800)}, flags=LOCALISED),
    ],
    ids=["no plugin", "in a master", "localised"],
)
def test_words_that_are_not_at_hand_are_keys(port, plugin):
    made = port(MENU, plugin)
    args = made.graph()["nodes"]["start"]["body"][0]["args"]
    keys = [args["prompt"]["key"], *(option["text"]["key"] for option in args["options"])]
    assert [key.rpartition(".")[2] for key in keys] == ["text", "button1", "button2", "button3"]
    assert json.loads((made.pack / "missing-keys.json").read_bytes()) == dict.fromkeys(keys, "")
    assert made.report["missingKeys"] == sorted(keys)
    assert made.play(choices=[2])[1:] == ["second"]


# Queries


@pytest.mark.parametrize(
    ("code", "flag", "value"),
    [
        ("CALLMETHOD IsDead ::Guard_var ::b", "game.guard.isdead", True),
        (
            'CALLSTATIC Game GetPlayer ::who | CALLMETHOD GetAV ::who ::f "Health" | COMPAREGT ::b ::f 9.0',
            "game.getplayer.getav.health",
            10,
        ),
        ("PROPGET X ::Guard_var ::f | COMPAREGT ::b ::f 9.0", "game.guard.x", 10),
        ("CALLSTATIC Game GetPlayer ::who | COMPAREEQ ::b visitor ::who", "game.visitor.is.game.getplayer", True),
        ("CALLMETHOD GetCombatTarget ::Guard_var ::who | CAST ::b ::who", "game.guard.getcombattarget.exists", True),
        (
            "CALLMETHOD GetLevel ::Guard_var ::i | IMULTIPLY ::i ::i 2 | COMPAREGT ::b ::i 9",
            "game.guard.getlevel.mul.2",
            10,
        ),
    ],
)
def test_a_query_that_a_branch_reads_is_a_named_flag(port, code, flag, value):
    made = port(f"prop Guard Actor\nRun(Actor visitor): {code}{IF}")
    assert (made.status(), made.function()["flagsToSet"]) == ("plays", [f"papyrus:{flag}"])
    assert (made.play(), made.play({flag: value})) == (["no"], ["yes"])


def test_a_polling_loop_ends_and_leaves_the_storys_answer_alone(port):
    made = port(f"""
        prop Guard Actor
        Run(): again: | CALLMETHOD Is3DLoaded ::Guard_var ::b | JUMPT ::b on | CALLSTATIC Utility Wait ::NoneVar 1.0
            | JUMP again | on: | CALLMETHOD Is3DLoaded ::Guard_var ::b{IF}
    """)
    assert (made.status(), made.play()) == ("plays", ["no"])
    assert made.play({"game.guard.is3dloaded": True}) == ["yes"]


# What is optional


@pytest.mark.parametrize(
    "code",
    [
        "IMULTIPLY ::i n m | CALLSTATIC Game AddPerkPoints ::NoneVar ::i",
        "COMPAREGT ::b n m | JUMPF ::b on | CALLSTATIC Game RequestSave ::NoneVar | on:",
        "go: | COMPARELT ::b k n | JUMPF ::b on | CALLSTATIC Game RequestSave ::NoneVar | IADD k k 1 | JUMP go | on:",
        "IMULTIPLY points n m | CALLSTATIC Game AddPerkPoints ::NoneVar points",
        "CALLSTATIC NotGiven Work ::NoneVar n",
    ],
)
def test_work_that_only_feeds_the_game_is_skipped(port, code):
    made = port(f'var points Int\nRun(Int n, Int m): {code} | SAY "Done."')
    assert (made.status(), made.play({"door.run.n": 3})) == ("plays", ["Done."])


@pytest.mark.parametrize(
    "code",
    [
        f"COMPAREGT ::b n m{IF}",
        f"IMULTIPLY ::i n m | COMPAREGT ::b ::i 3{IF}",
        "ASSIGN points n",
        f"IMULTIPLY points n m | CALLSTATIC Game AddPerkPoints ::NoneVar points | CAST ::b points{IF}",
    ],
)
def test_the_scripts_own_logic_is_required(port, code):
    made = port(f"var points Int\nRun(Int n, Int m): {code}")
    assert (made.status(), made.play()) == ("provider", [STOPS])


@pytest.mark.parametrize(
    ("work", "status"),
    [
        ("CALLSTATIC Game RequestSave ::NoneVar", "plays"),
        ('SAY "Halt."', "provider"),
        ("IADD visits visits 1", "provider"),
        ("CALLSTATIC Game RequestSave ::NoneVar | IADD visits visits 1", "plays"),
        ("CALLMETHOD SetStage self ::b 10", "provider"),
        ("CALLSTATIC Game RequestSave ::NoneVar | ASSIGN ::Tolls_var 1", "provider"),
        ("CALLSTATIC Game RequestSave ::NoneVar | ASSIGN isOpen True", "provider"),
        ("CALLMETHOD Greet self ::NoneVar", "provider"),
    ],
)
def test_a_call_of_another_script_is_optional_only_if_the_story_loses_nothing(port, work, status):
    made = port(
        'prop Keeper Gate\nRun(): CALLMETHOD Work ::Keeper_var ::NoneVar | SAY "Done."',
        Gate=f"prop Tolls Int\nvar visits Int\nvar isOpen Bool\nWork(): {work}\nGreet(): ASSIGN ::b isOpen{IF}",
    )
    assert (made.status(), made.play()) == (status, ["Done." if status == "plays" else STOPS])


@pytest.mark.parametrize(("work", "shown"), [("CALLSTATIC Game IsSaving ::b", "no"), ("ASSIGN ::b isOpen", STOPS)])
def test_another_scripts_result_is_a_query_only_if_it_asks_the_game(port, work, shown):
    gate = f"var isOpen Bool\nWork() Bool: {work} | RETURN ::b"
    assert port(f"prop Keeper Gate\nRun(): CALLMETHOD Work ::Keeper_var ::b{IF}", Gate=gate).play() == [shown]


def test_changing_another_scripts_state_is_required(port):
    text = 'prop Keeper Gate\nRun(): CALLMETHOD GotoState ::Keeper_var ::NoneVar "Open"'
    assert port(text, Gate='Open.OnBeginState(String last): SAY "Creak."').play() == [STOPS]


def test_a_result_that_is_in_a_flag_need_not_be_handed_over(port):
    assert port("prop Tolls Int\nRun() Int: RETURN ::Tolls_var").status() == "plays"


def test_a_silent_endless_loop_does_not_count_as_playing(tmp_path):
    made = Port(
        tmp_path,
        "prop IsOpen Bool\nRun(): go: | JUMPT ::IsOpen_var on | CALLSTATIC Utility Wait ::NoneVar 1.0 | JUMP go | on:",
    )
    assert [blocker["what"] for blocker in made.function()["blockers"]] == [
        "may loop for ever without showing anything"
    ]


# Calls within the script


def test_a_tail_call_is_an_edge(port):
    made = port(f"Run(): CALLMETHOD Greet self ::NoneVar 4\nGreet(Int n): COMPAREEQ ::b n 4{IF}")
    assert [edge["to"] for edge in made.graph()["edges"]] == ["papyrus:door.greet#start"]
    assert made.play() == ["yes"]


def test_another_call_is_inlined_for_its_constants(port):
    made = port("""
        Run(): CALLMETHOD Tell self ::NoneVar "One." | CALLMETHOD Tell self ::NoneVar "Two." | SAY "Three."
        Tell(String line): SAY line
    """)
    assert (made.status(), made.status("Door.Tell")) == ("core", "provider")
    assert made.play() == ["One.", "Two.", "Three."]


def test_an_inlined_result_decides_a_branch(port):
    made = port(
        f"prop Tolls Int\nRun(): CALLMETHOD Rich self ::b{IF}\nRich() Bool: COMPAREGT ::b ::Tolls_var 9 | RETURN ::b"
    )
    assert (made.status(), made.play(), made.play({"door.tolls": 10})) == ("core", ["no"], ["yes"])


def test_a_tail_recursive_helper_is_specialised_on_its_properties(port):
    records = message(0x800, "Ask", "More?", "Yes", "No"), glob(0x801, "Cups", 0)
    made = port(
        """
        prop Menu Message
        prop Count GlobalVariable
        Run(): CALLMETHOD Pour self ::NoneVar ::Menu_var ::Count_var | SAY "Enough."
        Pour(Message question, GlobalVariable tally): CALLMETHOD Show question ::i | JUMPT ::i done
            | CALLMETHOD Mod tally ::f 1.0 | CALLMETHOD Pour self ::NoneVar question tally | done:
        """,
        mod(*records, Door={"Menu": Ref(0x800), "Count": Ref(0x801)}),
    )
    assert made.play(choices=[1, 1, 2]) == [*[["Yes", "No"]] * 3, "Enough."]
    assert (made.status(), made.flags["global.cups"]) == ("core", 2)


def test_a_call_that_only_feeds_the_game_is_not_inlined(port):
    made = port('Run(): CALLMETHOD Save self ::NoneVar | SAY "Done."\nSave(): CALLSTATIC Game RequestSave ::NoneVar')
    assert "optional pex:callmethod Save self" in made.story()


def test_recursion_that_needs_a_stack_stops(port):
    made = port("""
        prop Depth Int 2
        Run(): JUMPF ::Depth_var done | ISUBTRACT ::Depth_var ::Depth_var 1 | CALLMETHOD Run self ::NoneVar
            | SAY "Up." | done:
    """)
    assert (made.status(), made.play()) == ("provider", [STOPS])


def test_a_property_that_a_child_writes_is_no_constant(port):
    child = pas("Swap(Message other): PROPSET Menu self other", "Hatch", "Door")
    made = port(MENU, mod(message(0x800, "Ask", "Which?", "A", "B"), Door={"Menu": Ref(0x800)}), Hatch=child)
    assert made.status() == "provider"
