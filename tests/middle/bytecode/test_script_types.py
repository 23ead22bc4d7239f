import pytest

import pexgraph
from pexgraph.frontend.pas.reader import read_pas
from pexgraph.middle.bytecode.games import FALLOUT4, SKYRIM

LOCALS = "n Int, f Float, b Bool, s String, v Var, who Actor, ref Form, ns Int[], whos Actor[], refs Form[], void None"
POINT = ".structTable\n.struct Point\n.variable x Int\n.endVariable\n.endStruct\n.endStructTable\n"


def function(name, returns="None", params=(), rest=""):
    table = "".join(f".param {param}\n" for param in params)
    return f".function {name}\n.return {returns}\n.paramTable\n{table}.endParamTable\n{rest}.endFunction\n"


def variable(declaration, value):
    return f".variableTable\n.variable {declaration}\n.initialValue {value}\n.endVariable\n.endVariableTable\n"


def prop(declaration, inside):
    return f".propertyTable\n.property {declaration}\n{inside}.endProperty\n.endPropertyTable\n"


def script(code="", returns="None", tables=""):
    names = "".join(f".local {local}\n" for local in [*LOCALS.split(", "), "p Door#Point", "ps Door#Point[]"])
    run = function("Run", returns, rest=f".localTable\n{names}.endLocalTable\n.code\n{code}\n.endCode\n")
    others = function("Twice", "Int", ["x Int"]) + function("Log static", params=["text String"])
    states = f".stateTable\n.state\n{run}{others}.endState\n.state Open\n.endState\n.endStateTable\n"
    return f".objectTable\n.object Door Form\n{tables}{states}.endObject\n.endObjectTable\n"


def found(text, game=FALLOUT4):
    """Each finding's code, and its line from the caret on."""
    findings = read_pas(text.encode(), "x", game=game).findings
    return [(f.code.removeprefix("SCRIPT_"), f.place.source_line[f.place.column - 1 :]) for f in findings]


MEMBERS = POINT + prop("Size Int", function("get", "Int"))


def test_what_compilers_write_is_sound():
    code = """IADD n n 1; FADD f f 1; ASSIGN f 1; ASSIGN ref who; ASSIGN who None; ASSIGN ns None; ASSIGN v n
        ASSIGN refs whos; ASSIGN n ::Parents_var; CAST s ns; CAST b void; CAST who ref; CAST n s; CAST p v
        COMPAREEQ b who None; COMPAREEQ b ref self; COMPARELT b 1 f; NOT b who; ARRAYCREATE ns 0; ARRAYCREATE ns n
        ARRAYGETELEMENT ref whos 0; ARRAYSETELEMENT ns 0 n; ARRAYFINDELEMENT whos n None 0; ARRAYLENGTH n ps
        ARRAYFINDSTRUCT ps n "x" 1 0; STRUCTCREATE p; STRUCTGET n p X; PROPGET size self n; PROPSET Other self s
        CALLMETHOD twice self n 2; CALLMETHOD Twice self void 2; CALLMETHOD Twice who s; CALLSTATIC door Log void s
        CALLPARENT Twice s; RETURN void; RETURN None"""
    assert found(script(code.replace(";", "\n"), tables=MEMBERS)) == []


@pytest.mark.parametrize(
    "line",
    [
        *("IADD ^s 1 2", "IADD ^f 1 2", "FADD ^n f f", "STRCAT ^n s s", "NOT ^n b", "COMPAREEQ ^s n n"),
        *("ASSIGN n ^s", "ASSIGN n ^1.5", "ASSIGN f ^n", "ASSIGN b ^None", "ASSIGN who ^1", "ASSIGN n ^v"),
        *("ASSIGN ns ^whos", "ASSIGN who ^whos", "ASSIGN who ^p", "ASSIGN void ^1"),
        *("CAST who ^n", "CAST n ^who", "CAST ns ^s", 'COMPARELT b n ^"1"', "COMPAREEQ b who ^0"),
        *("ARRAYCREATE ^n 3", "ARRAYCREATE ns ^s", "ARRAYLENGTH n ^who", "ARRAYLENGTH ^s ns"),
        *("ARRAYGETELEMENT ^s ns 0", "ARRAYGETELEMENT s ^who 0", "ARRAYSETELEMENT ns 0 ^s"),
        *("ARRAYFINDELEMENT ns n ^s 0", "ARRAYADDELEMENTS whos ^1 1", 'ARRAYFINDSTRUCT ^ns n "x" 1 0'),
        *("STRUCTCREATE ^who", "STRUCTGET ^s p x", "STRUCTSET p x ^s", "STRUCTGET n ^who x"),
        *("PROPGET Size self ^s", "PROPSET ^Size self 1", "PROPGET Size ^ns n", "CALLMETHOD Go ^whos void"),
        *("CALLMETHOD ^Twice self n", "CALLMETHOD Twice self n ^s", "CALLMETHOD Twice self ^s 1"),
        *("CALLSTATIC Door Log void ^1", "CALLSTATIC Door Log ^n s", "CALLSTATIC Door ^Log void s s"),
    ],
)
def test_an_operand_of_the_wrong_type_gets_one_finding(line):
    assert found(script(line.replace("^", ""), tables=MEMBERS)) == [("OPERAND", line.partition("^")[2])]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (script('RETURN "x"', "Int"), [("TYPE", '"x"')]),
        (script("RETURN n"), [("TYPE", "n")]),
        (script("RETURN whos", "Actor"), [("TYPE", "whos")]),
        (script("RETURN self\nRETURN None", "Form"), []),
        (script(tables=variable("x Int", '"1"')), [("TYPE", '"1"')]),
        (script(tables=variable("x Bool", 1)), [("TYPE", "1")]),
        (script(tables=variable("x Int[]", 0)), [("TYPE", "0")]),
        (script(tables=variable("x String", "hello")), [("TYPE", "hello")]),
        (script(tables=variable("x Int", None)), []),
        (script(tables=POINT.replace("Int\n", "Int\n.initialValue 0.5\n")), [("TYPE", "0.5")]),
        (script(tables=variable("x Float", 1) + prop("P Int auto", ".autoVar x\n")), [("TYPE", "x")]),
        (script(tables=variable("x INT", 1) + prop("P Int auto", ".autoVar X\n")), []),
        (script(tables=prop("P Int", function("get", "String"))), [("TYPE", "get")]),
        (script(tables=prop("P Int", function("get", "Int", ["x Int"]))), [("TYPE", "get")]),
        (script(tables=prop("P Int", function("set", params=["x Float"]))), [("TYPE", "set")]),
        (script(tables=prop("P Int", function("set"))), [("TYPE", "set")]),
        (script(tables=".autoState Opne\n"), [("UNDECLARED", "Opne")]),
        (script(tables=".autoState OPEN\n"), []),
        (script("STRUCTGET n p y", tables=POINT), [("UNDECLARED", "y")]),
    ],
    ids=lambda value: "",
)
def test_declarations(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    ("game", "good", "bad"), [(SKYRIM, [1, 128], [-1, 0, 129, "n"]), (FALLOUT4, [0, 128, "n"], [-1, 129])]
)
def test_array_sizes_go_by_game(game, good, bad):
    code = "\n".join(f"ARRAYCREATE ns {size}" for size in good + bad)
    assert found(script(code), game) == [("ARRAY_SIZE", str(size)) for size in bad]


def test_a_name_that_is_missing_or_declared_twice_breeds_no_type_findings():
    assert found(script("ASSIGN s nn\nRETURN nn", "Int")) == [("UNDECLARED", "nn")]
    twice = script("ASSIGN n 1\nSTRCAT s n s").replace("f Float", "N String")
    assert found(twice) == [("REPEATED", "N String")]


def test_findings_fail_check_and_only_warn_in_compile(tmp_path):
    (path := tmp_path / "Door.pas").write_text(script("RETURN s\nARRAYCREATE ns 0", "Int", ".autoState Shut\n"))
    assert [finding.severity for finding in pexgraph.check(path).diagnostics] == ["error"] * 3
    compiled = pexgraph.compile(path, "pex", tmp_path / "out")
    assert [finding.severity for finding in compiled.diagnostics] == ["warning"] * 3
    assert [finding.severity for finding in pexgraph.check(compiled.written).diagnostics] == ["warning"] * 3
