"""A ported pack compiles back, with its edits."""

import pytest
from packs import PAPYRUS, compile_to, put
from plugins import Ref, glob, message
from porting import Port, mod, run

from pexgraph import GameObject, read_pas, read_pex

DOOR = """
    prop Knocks Int 1
    Run(Int n) Int: IADD ::Knocks_var ::Knocks_var 2 | COMPAREGT ::b n 3 | JUMPF ::b done | SAY "Come in."
        | CALLSTATIC Utility Wait ::NoneVar 0.5 | done: | RETURN ::Knocks_var
"""
CALLS = """
    Run(): CALLMETHOD Greet self ::NoneVar | SAY "Well?" | CALLMETHOD Part self ::NoneVar
    Greet(): SAY "Hello."
    Part(): JUMPF ::IsLate_var day | SAY "Good night." | RETURN None | day: | SAY "Good day."
    Scold(): SAY "Go away."
    prop IsLate Bool
"""
MENU = """
    prop Menu Message
    prop Paid GlobalVariable
    Run(): CALLMETHOD Show ::Menu_var ::i | JUMPT ::i no | CALLMETHOD SetValue ::Paid_var ::NoneVar 1.0
        | SAY "Thanks." | RETURN None | no: | SAY "Pity."
"""
MOD = mod(
    message(0x800, "Ask", "Pay?", "Yes", "No"), glob(0x801, "Paid", 0), Door={"Menu": Ref(0x800), "Paid": Ref(0x801)}
)


def knock(script, n):
    waits = []
    said, result, _ = run(script, n, natives={"Utility.Wait": waits.append})
    return said, waits, result


def press(script, button):
    written = []
    natives = {"Message.Show": lambda *_: button, "GlobalVariable.SetValue": lambda _, value: written.append(value)}
    properties = {"Menu": GameObject("Message"), "Paid": GameObject("GlobalVariable")}
    return run(script, natives=natives, properties=properties)[0], written


@pytest.mark.parametrize("name", ["TollBridge", "SupplyLocker", "DockingBay"])
def test_properties_states_and_signatures_are_kept(tmp_path, name):
    def declarations(script):
        (item,) = script.objects
        functions = {site: (f.params, f.return_type, f.flags) for site, f in script.functions()}
        properties = [(prop.name, prop.type) for prop in item.properties]
        return script.game, item.parent, item.auto_state, item.variables, properties, functions

    source = PAPYRUS / f"{name}.pas"
    compile_to(source, "ir", tmp_path / "pack")
    back = read_pex(compile_to(tmp_path / "pack", "pex", tmp_path / "back").written[0].read_bytes())
    assert declarations(back) == declarations(read_pas(source.read_bytes(), source.name).script)


@pytest.mark.parametrize(
    ("graph", "old", "new", "expected"),
    [
        ("door.run", "Come in.", "Come in.", (["Come in."], [0.5], 3)),
        ("door.run", "+= 2", "+= 5", (["Come in."], [0.5], 6)),
        ("door.run", "+= 2", "= 9", (["Come in."], [0.5], 9)),
        ("door.run", "n > 3", "n > 4", ([], [], 3)),
        ("door.run", "n > 3", "n > 3 and door.knocks < 3", ([], [], 3)),
        ("door.run", "Come in.", "Enter.", (["Enter."], [0.5], 3)),
        ("door.run", '"Come in." label=Notification\n', "", ([], [0.5], 3)),
        ("door.run", "wait 500", "wait 1250", (["Come in."], [1.25], 3)),
        ("door@-init", "door.knocks = 1", "door.knocks = 10", (["Come in."], [0.5], 12)),
    ],
)
def test_an_edit_carries_over(tmp_path, graph, old, new, expected):
    port = Port(tmp_path, DOOR)
    port.edit(old, new, graph)
    assert knock(port.script_back(), 4) == expected


def test_edited_weights_carry_over(tmp_path):
    port = Port(tmp_path, 'Run(): CALLSTATIC Utility RandomInt ::i 0 9 | JUMPT ::i done | SAY "Rare." | done:')
    port.edit("weight 1", "weight 81")
    script = port.script_back()
    rolls = [{"Utility.RandomFloat": lambda low, high, at=at: low + (high - low) * at} for at in (0.85, 0.95)]
    assert [run(script, natives=natives)[0] for natives in rolls] == [["Rare."], []]


def test_an_edited_starting_state_carries_over(tmp_path):
    port = Port(tmp_path, 'auto Shut\nRun(): SAY "Hm."\nShut.Run(): SAY "Shut."\nOpen.Run(): SAY "Open."')
    port.edit('"Shut"', '"Open"', "door@-init")
    assert run(port.script_back())[0] == ["Open."]


def test_a_new_line_goes_to_the_host(tmp_path):
    port, heard = Port(tmp_path, CALLS), []
    port.edit('"Well?" label=Notification-2', 'Ada: "So?"')
    run(port.script_back(), natives={"PexGraphHost.Say": lambda *line: heard.append(line)})
    assert heard == [("Ada", "So?")]
    assert [path.name for path in port.back().written] == ["Door.pex", "PexGraphHost.pex"]


def test_a_new_flag_becomes_a_variable(tmp_path):
    port = Port(tmp_path, DOOR)
    port.edit("+= 2", "+= 2, met = true")
    port.edit("n > 3", "n > 3 or met")
    assert knock(port.script_back(), 0)[0] == ["Come in."]


def test_a_misspelt_flag_is_refused(tmp_path):
    port = Port(tmp_path, DOOR)
    port.edit("door.knocks +=", "door.knoks +=")
    assert [error.code for error in port.back().errors] == ["PEX_CANNOT_SAY"]


def test_a_starting_value_that_the_plugin_replaces_is_warned_of(tmp_path):
    port = Port(tmp_path, DOOR, mod(Door={"Knocks": 7}))
    assert knock(port.script_back(), 0)[2] == 3  # the plugin's value stays in the plugin
    port.edit("door.knocks = 7", "door.knocks = 8", "door@-init")
    port.script_back(["PORT_EDIT_LOST"])


def test_an_edit_to_a_folded_variable_is_warned_of(tmp_path):
    port = Port(tmp_path, 'var price Int 5\nRun(Int n): COMPARELT ::b n price | JUMPF ::b done | SAY "Short." | done:')
    assert "door.run.n < 5" in port.story()
    port.edit("door.price = 5", "door.price = 9", "door@-init")
    port.script_back(["PORT_EDIT_LOST"])


def test_an_unedited_inlined_call_is_the_call_again(tmp_path):
    port = Port(tmp_path, CALLS)
    assert "Hello." in port.story()
    port.edit("Hello.", "Hail.", "door.greet")
    assert run(port.script_back(["PORT_COPY_STALE"]))[0] == ["Hail.", "Well?", "Good day."]


def test_an_edited_inlined_call_is_compiled_in_place(tmp_path):
    port = Port(tmp_path, CALLS)
    port.edit("Hello.", "Hi.")
    port.edit("Hello.", "Hail.", "door.greet")
    assert run(port.script_back(["PORT_INLINE_EDITED"]))[0] == ["Hi.", "Well?", "Good day."]


def test_an_edge_to_a_functions_entry_is_a_call(tmp_path):
    port = Port(tmp_path, CALLS)
    port.edit("door.part#start", "door.scold#start")
    assert run(port.script_back())[0] == ["Hello.", "Well?", "Go away."]


@pytest.mark.parametrize(("target", "said"), [("door.part#do-3", "middle of Door.Part"), ("mine#start", "no function")])
def test_any_other_edge_out_of_a_function_is_refused(tmp_path, target, said):
    port = Port(tmp_path, CALLS.replace('SAY "Good night."', 'NOOP | SAY "Good night."'))
    put(port.path("mine"), 'graph papyrus:mine\n== start\n"Mine."\nend\n')
    port.edit("door.part#start", target)
    (error,) = port.back().errors
    assert said in error.message
    assert (error.code, error.place.file) == ("PEX_CANNOT_SAY", str(port.path("door.run")))


@pytest.mark.parametrize(
    ("old", "new"), [('"Yes"', '"Gladly"'), ('"Pay?"', '"Will you pay?"'), ("-> no", "-> no if global.paid == 0")]
)
def test_an_edit_to_a_messages_words_is_warned_of(tmp_path, old, new):
    port = Port(tmp_path, MENU, MOD)
    port.edit(old, new)
    script = port.script_back(["PORT_EDIT_LOST"])
    assert [press(script, 0), press(script, 1)] == [(["Thanks."], [1.0]), (["Pity."], [])]


def test_a_buttons_target_and_a_globals_value_carry_over(tmp_path):
    port = Port(tmp_path, MENU, MOD)
    port.edit('"No" -> no', '"No" -> yes')
    port.edit("set global.paid = 1", "set global.paid = 4")
    assert press(port.script_back(), 1) == (["Thanks."], [4.0])
