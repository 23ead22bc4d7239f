"""What `verify` says of right ports, of wrong ones, and of what it could not run."""

import pytest
from packs import codes, put
from plugins import Ref, message
from porting import IF, Port, mod, pas

import pexgraph

DOOR = """
    prop Knocks Int 1
    Run(Int n) Int: IADD ::Knocks_var ::Knocks_var 2 | COMPAREGT ::b n 3 | JUMPF ::b done | SAY "Come in."
        | CALLSTATIC Utility Wait ::NoneVar 0.5 | done: | RETURN ::Knocks_var
"""
CALLS = """
    Run(): CALLMETHOD Greet self ::NoneVar | SAY "Well?" | CALLMETHOD Part self ::NoneVar
    Greet(): SAY "Hello."
    Part(): SAY "Good day."
    Scold(): SAY "Go away."
"""
MENU = """
    prop Menu Message
    Run(): CALLMETHOD Show ::Menu_var ::i | JUMPT ::i no | SAY "Thanks." | RETURN None | no: | SAY "Pity."
"""
ASKS = 'prop Guard Actor\nRun(): CALLMETHOD Kill ::Guard_var ::NoneVar 1 | SAY "Oh."'
MOD = mod(message(0x800, "Ask", "Pay?", "Yes", "No"), Door={"Menu": Ref(0x800)})


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (DOOR, "wait 500", "wait 600"),
        (CALLS, "door.part#start", "door.scold#start"),
        (CALLS, "Hello.", "Hi."),
        (MENU, '"No" -> no', '"No" -> yes'),
        (ASKS, "::NoneVar 1", "::NoneVar 2"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_wrong_graph_is_one_difference(tmp_path, text, old, new):
    port = Port(tmp_path, text, MOD)
    assert port.verify().diagnostics == []
    port.edit(old, new)
    result = port.verify()
    assert [(error.code, "Door.Run" in error.message) for error in result.errors] == [("VERIFY_DIFFERS", True)]
    assert "1 differs" in result.summary


@pytest.mark.parametrize(
    "text",
    [
        f"Run(Int n, Int m): COMPAREGT ::b n m{IF}",
        "prop Knocks Int\nRun(Int n): ASSIGN ::Knocks_var n",
        'Run(String who): STRCAT ::s "Hello " who | SAY ::s',
        "prop Paid GlobalVariable\nRun(Float sum): CALLMETHOD SetValue ::Paid_var ::NoneVar sum",
    ],
    ids=["a branch", "a variable", "a line", "a global"],
)
def test_what_must_not_be_skipped_is_judged_on_a_stock_engine(tmp_path, text):
    port = Port(tmp_path, text)
    assert (port.verify().errors, port.verify().played) == ([], 0)
    port.edit("pex:", "optional pex:")
    assert ["on a stock engine" in error.message for error in port.verify().errors] == [True]


def test_queries_get_the_games_answers_on_a_stock_engine(tmp_path):
    result = Port(tmp_path, f"Run(): CALLSTATIC Game IsBusy ::b{IF}").verify()
    assert (result.errors, result.played, result.covered) == ([], 1, 2)


def test_a_wrong_starting_value(tmp_path):
    port = Port(tmp_path, DOOR)
    port.edit("door.knocks = 1", "door.knocks = 10", "door@-init")
    assert "starts with papyrus:door.knocks at 1, and papyrus:door@-init sets 10" in port.verify().errors[0].message


@pytest.mark.parametrize(
    ("graph", "old", "missed"),
    [("init", "-> gate@-init#start", "gate"), ("door@-init", "-> init#after-door", "gate"), ("init", None, "door")],
)
def test_a_cut_in_the_chain_of_starting_values(tmp_path, graph, old, missed):
    port = Port(tmp_path, DOOR, Gate=DOOR)
    if old:
        port.edit(old, "", graph)
    else:
        port.path(graph).unlink()
    assert [f"never leads to papyrus:{missed}@-init" in error.message for error in port.verify().errors] == [True]


@pytest.mark.parametrize("depth", [30, 600])
def test_deep_recursion_is_no_difference(tmp_path, depth):
    text = f"""
        Run(): CALLMETHOD Down self ::NoneVar {depth}
        Down(Int n): JUMPF n done | ISUBTRACT ::i n 1 | CALLMETHOD Down self ::NoneVar ::i | SAY "Up." | done:
    """
    result = Port(tmp_path, text).verify(runs=2)
    assert (result.errors, result.unfinished) == ([], [])


def test_another_script_on_the_same_object_has_its_own_properties(tmp_path):
    text = "prop Damage Int\nvar other Blade\nRun(): CAST other self | PROPSET Damage other 77"
    result = Port(tmp_path, text).verify()
    assert (result.errors, result.played) == ([], 1)


def test_a_difference_within_the_games_tolerance_is_a_warning(tmp_path):
    # 0.99995 has the whole part 0, and the game takes it for 1.
    text = f"Run(Float heat): CAST ::i heat | COMPAREGTE ::b ::i 1{IF}\nTry(): CALLMETHOD Run self ::NoneVar 0.99995"
    assert codes(Port(tmp_path, text).verify()) == ["VERIFY_FLOAT_TOLERANCE"]


def test_a_rare_value_is_found(tmp_path):
    tests = " | ".join(f"COMPAREEQ ::b {name} {at + 7000} | JUMPF ::b no" for at, name in enumerate("abcde"))
    result = Port(tmp_path, f"Run(Int a, Int b, Int c, Int d, Int e): {tests}{IF}").verify(runs=1)
    assert result.branches - result.covered == 1  # the last jump only repeats the test before it


def test_it_says_what_it_covered_and_what_it_could_not_run(tmp_path):
    text = 'Run(): ASSIGN ::b True | JUMPT ::b done | SAY "Never." | done:\nSpin(): again: | SAY "Tick." | JUMP again'
    result = pexgraph.verify(put(tmp_path / "Door.pas", pas(text)))
    assert (result.functions, result.covered, result.branches) == (2, 1, 2)
    assert (codes(result), result.unfinished) == (["VERIFY_UNFINISHED"], ["papyrus:door.spin"])


def test_it_needs_the_scripts(tmp_path):
    assert codes(pexgraph.verify(Port(tmp_path, DOOR).pack)) == ["VERIFY_NOT_RUN"]
