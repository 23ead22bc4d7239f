"""The interpreter, on scripts that are assembled here."""

import pytest
from assembling import LOCALS, function, script
from golden import ROOT

from pexgraph import GameObject, Interpreter, PexgraphError, read_pas
from pexgraph.middle.bytecode.games import FALLOUT4, SKYRIM, STARFIELD
from pexgraph.middle.bytecode.values import float32

POINT = ".structTable\n.struct Point\n.variable x Int\n.initialValue 4\n.endVariable\n.endStruct\n.endStructTable"


def run(code, game, variables=LOCALS, declarations=""):
    """The first operand of the last instruction, and the errors that the game would log."""
    result = code.rpartition("; ")[2].split()[1]
    returns = dict(pair.split() for pair in variables.split(", "))[result]
    body = code if code.rpartition("; ")[2].startswith("RETURN") else f"{code}; RETURN {result}"
    main = function("Main", body, returns, variables=variables)
    vm = Interpreter([script("Base", main, game=game, declarations=declarations)])
    return vm.call(vm.new("Base"), "Main"), vm.errors


THREE = "ARRAYCREATE a 3; ARRAYSETELEMENT a 0 7; ARRAYSETELEMENT a 2 7"


@pytest.mark.parametrize("game", [SKYRIM, FALLOUT4, STARFIELD], ids=lambda game: game.name)
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("IADD i 2147483647 1", -(2**31)),
        ("IMULTIPLY i 65536 65537", 65536),
        ("INEGATE i -2147483648", -(2**31)),
        ("IDIVIDE i -7 4", -1),
        ("IMOD i -7 4", -3),
        ("FADD f 16777216.0 1.0", 16777216.0),
        ("FDIVIDE f 1.0 3.0", float32(1 / 3)),
        ("COMPAREEQ b 1.0 1.00005", True),
        ("COMPARELT b 1.0 1.001", True),
        ('COMPAREEQ b "Gold" "gOLD"', True),
        ('COMPARELT b "a" "B"', True),
        ("COMPAREEQ b o None", True),
        ("CAST i -2.9", -2),
        ('CAST i "12 gold"', 12),
        ('CAST i "gold"', 0),
        ('CAST f "-1.5e1x"', -15.0),
        ("CAST s True", "True"),
        ("CAST s 1.5", "1.500000"),
        ("CAST s o", "None"),
        ('CAST b ""', False),
        ('CAST b "False"', True),
        ("CAST b a", False),
        ("NOT b 0.0", True),
        ('STRCAT s "a" "b"', "ab"),
        ("ASSIGN I 5; IADD j i I", 10),
        ("again:; IADD i i 1; COMPARELT b i 5; JUMPT b again; RETURN i", 5),
        ("ARRAYLENGTH i a", 0),
        (f"{THREE}; CAST s a", "[7, 0, 7]"),
        (f"{THREE}; ARRAYFINDELEMENT a i 7 1; RETURN i", 2),
        (f"{THREE}; ARRAYRFINDELEMENT a i 7 -1; RETURN i", 2),
        (f"{THREE}; ARRAYRFINDELEMENT a i 9 -1; RETURN i", -1),
        (f"{THREE}; CAST c a; ARRAYSETELEMENT c 1 5; ARRAYGETELEMENT i a 1", 5),
        ("ARRAYCREATE a 1; ARRAYCREATE c 1; COMPAREEQ b a c", False),
    ],
)
def test_values(code, expected, game):
    result, errors = run(code, game)
    assert (result, type(result), errors) == (expected, type(expected), [])


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("IDIVIDE i 1 j", "zero"),
        ("ARRAYGETELEMENT i a 0", "None array"),
        ("ARRAYCREATE a 1; ARRAYGETELEMENT i a -1", "out of range"),
        ("CALLMETHOD Main o i; RETURN i", "None object"),
    ],
)
def test_an_error_is_logged_and_the_script_goes_on(code, words):
    result, (error,) = run(f"ASSIGN i 9; {code}", SKYRIM)
    assert result == 0
    assert words in error


POINTS = "ARRAYCREATE ps 2; STRUCTCREATE p; ARRAYSETELEMENT ps 1 p"


@pytest.mark.parametrize("game", [FALLOUT4, STARFIELD], ids=lambda game: game.name)
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("ARRAYCREATE a 0; ARRAYADDELEMENTS a 4 2; ARRAYINSERTELEMENT a 1 2; CAST s a", "[4, 4, 1]"),
        (f"{THREE}; ARRAYREMOVEELEMENTS a 0 1; ARRAYREMOVELASTELEMENT a; CAST s a", "[0]"),
        (f"{THREE}; ARRAYCLEARELEMENTS a; CAST b a", False),
        ("STRUCTCREATE p; STRUCTGET i p X", 4),
        ("STRUCTCREATE p; ASSIGN q p; STRUCTSET q x 6; STRUCTGET i p x", 6),
        (f'{POINTS}; ARRAYFINDSTRUCT ps i "x" 4 0; RETURN i', 1),
        (f'{POINTS}; ARRAYRFINDSTRUCT ps i "x" 5 -1; RETURN i', -1),
        ("CAST v 3; IS b v Int", True),
        ("CAST v 3; IS b v Float", False),
        ("IS b self Base", True),
        ('CAST v "2"; CAST i v', 2),
    ],
)
def test_what_later_games_add(code, expected, game):
    variables = f"{LOCALS}, v Var, p Base#Point, q Base#Point, ps Base#Point[]"
    assert run(code, game, variables, POINT) == (expected, [])


def test_starfield_guards_and_matching_structs():
    bay = read_pas((ROOT / "corpus/papyrus/DockingBay.pas").read_bytes(), "DockingBay.pas").script
    vm = Interpreter([bay])
    instance = vm.new("DockingBay")
    assert [vm.call(instance, "RequestBerth") for _ in range(3)] == [True, True, False]
    assert vm.get(instance, "IsFull") is True
    code = f'{POINTS}; ARRAYGETALLMATCHINGSTRUCTS ps ps "x" 4 0 -1; ARRAYLENGTH i ps'
    assert run(code, STARFIELD, f"{LOCALS}, p Base#Point, ps Base#Point[]", POINT) == (1, [])


def named(text):
    return function("Name", f'RETURN "{text}"', "String")


def test_calls_go_to_the_child_and_callparent_to_the_parent():
    count = ".variableTable\n.variable n Int\n.initialValue {}\n.endVariable\n.endVariableTable"
    ask = function("Ask", "CALLMETHOD name self s; CAST t n; STRCAT s s t; RETURN s", "String", "t String")
    base = script("Base", named("base"), ask, declarations=count.format(1))
    own = function("Name", 'CALLPARENT Name s; STRCAT s "child of " s; RETURN s', "String")
    narrow = function("Narrow static", "CAST k given; CAST b k; RETURN b", "Bool", "given Base")
    vm = Interpreter([base, script("Child Base", own, narrow, declarations=count.format(2)), script("Last Child")])
    assert vm.call(vm.new("Last"), "Ask", "") == "child of base1"  # each script has its own `n`
    assert [vm.call("Child", "Narrow", vm.new(name)) for name in ("Base", "Last")] == [False, True]
    plain = vm.new("Base")
    vm.new("Child", beside=plain)
    assert vm.call("Child", "Narrow", plain) is True


def test_properties():
    setter = function("set", "IMULTIPLY ::Gold_var value 2", params="value Int")
    declarations = f""".variableTable\n.variable ::Gold_var Int\n.initialValue 3\n.endVariable\n.endVariableTable
        .propertyTable\n.property Gold Int auto\n.autoVar ::Gold_var\n.endProperty
        .property Half Int\n{setter}\n.endProperty\n.endPropertyTable"""
    main = function("Main", "PROPSET half self 5; PROPGET gold self i; RETURN i", "Int")
    vm = Interpreter([script("Base", declarations=declarations), script("Child Base", main)])
    child = vm.new("Child")
    assert (vm.get(child, "Gold"), vm.call(child, "Main"), vm.get(vm.new("Child"), "Gold")) == (3, 10, 3)


@pytest.mark.parametrize("game", [SKYRIM, FALLOUT4, STARFIELD], ids=lambda game: game.name)
def test_states(game):
    param, argument = ("", '"-"') if game is SKYRIM else ("other String", "other")

    def event(name):
        return function(name, f'CALLSTATIC Log Add ::NoneVar "{name}" {argument}', params=param)

    goto = "CALLMETHOD onEndState self ::NoneVar; ASSIGN ::State to; CALLMETHOD onBeginState self ::NoneVar"
    own = [function("GotoState", goto, params="to String")] * (game is SKYRIM)
    states = {"Shut": named("shut") + "\n" + event("OnEndState"), "Open": event("OnBeginState")}
    log = []
    door = script("Door", named("plain"), *own, game=game, declarations=".autoState Shut", states=states)
    vm = Interpreter([door], {"Log.Add": lambda *words: log.append(words)})
    instance = vm.new("Door")
    assert vm.call(instance, "Name") == "shut"
    vm.call(instance, "GotoState", "OPEN")
    assert (vm.call(instance, "Name"), vm.call(instance, "GetState")) == ("plain", "OPEN")
    new, old = ("-", "-") if game is SKYRIM else ("OPEN", "Shut")
    assert log == [("OnEndState", new), ("OnBeginState", old)]


def test_natives_get_their_object_and_their_results_take_the_variables_type():
    code = "CALLSTATIC Game GetPlayer who; CALLMETHOD GetLevel who f; CALLMETHOD Stop self ::NoneVar; RETURN f"
    main = function("Main", code, "Float", variables=f"{LOCALS}, who Actor")
    stopped, player = [], GameObject("Actor", "player")
    natives = {"game.getplayer": lambda: player, "Actor.GetLevel": lambda who: len(who.name), "Stop": stopped.append}
    vm = Interpreter([script("Base Quest", main)], natives)
    quest = vm.new("Base")
    assert (repr(vm.call(quest, "Main")), stopped) == ("6.0", [quest])


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("again:; JUMP again", "RUN_LIMIT: the script has run 20,000 instructions"),
        ("CALLMETHOD Main self ::NoneVar", "RUN_LIMIT: calls nest too deeply"),
        ('ASSIGN s "x"; again:; STRCAT s s s; JUMP again', "RUN_LIMIT: a string grows"),
        ("CALLSTATIC Game Save ::NoneVar", "RUN_NO_FUNCTION: nothing provides Game.Save"),
    ],
)
def test_what_cannot_run_is_refused(code, message):
    vm = Interpreter([script("Base", function("Main", code))], max_steps=20_000)
    with pytest.raises(PexgraphError, match=message):
        vm.call(vm.new("Base"), "Main")


def test_an_unknown_script_is_refused():
    with pytest.raises(PexgraphError, match="RUN_NO_SCRIPT"):
        Interpreter([]).new("Base")
