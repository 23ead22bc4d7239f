"""The inputs that the benchmark makes for itself."""

from dataclasses import replace
from pathlib import Path

from pexgraph import read_pex, write_pex
from pexgraph.middle.bytecode import opcodes as ops
from pexgraph.middle.bytecode.games import SKYRIM
from pexgraph.middle.bytecode.script import (
    DebugInfo,
    Function,
    Instruction,
    Script,
    ScriptObject,
    State,
    TypedName,
    Variable,
)
from pexgraph.middle.bytecode.values import Value, literal, name

IF_SHAPES = ("sequential", "nested", "else-if")


def renamed_copies(scripts: Path, folder: Path, copies: int) -> None:
    """Each copy is a mod of its own: its scripts name each other, and never another copy's."""
    originals = [read_pex(path.read_bytes()) for path in sorted(scripts.glob("*.pex"))]
    names = {script.name.lower() for script in originals}
    for script in originals:
        data, strings = write_pex(script), script.layout.strings
        body = data[_table_end(script) :]
        for copy in range(copies):
            table = [f"{string}_{copy}" if string.lower() in names else string for string in strings]
            head = write_pex(_bare(script, table))[: _table_end(_bare(script, table))]
            (folder / f"{script.name}_{copy}.pex").write_bytes(head + body)


def _bare(script: Script, strings: list[str]) -> Script:
    layout = replace(script.layout, strings=strings, unused=list(range(len(strings))), trailing="")
    return replace(script, objects=[], user_flags=[], debug=None, layout=layout)


def _table_end(script: Script) -> int:
    """A file with nothing after its string table has five more bytes: no debug info, flags or objects."""
    return len(write_pex(_bare(script, script.layout.strings))) - 5


def long_function(instructions: int, has_branches: bool) -> bytes:
    count, total, test = name("count"), name("total"), name("::temp0")
    code = []
    for step in range(instructions // 3):
        line = step % 60_000 + 1
        trace = Instruction(ops.CALLSTATIC, (name("Debug"), name("Trace"), name("::NoneVar"), total), line)
        add = Instruction(ops.IADD, (total, total, literal(step)), line)
        if has_branches:
            compare = Instruction(ops.CMP_EQ, (test, count, literal(step)), line)
            code += [compare, Instruction(ops.JMPF, (test, literal(2)), line), add]
        else:
            code += [add, Instruction(ops.IMUL, (total, total, count), line), trace]
    return _script_with(code, [test.data], ["total"])


def many_ifs(ifs: int, shape: str) -> bytes:
    """One function whose ifs each ask the game, show a line and change a variable. `shape` is one of `IF_SHAPES`.

    Each answer has a temporary of its own, and each if a variable, so that those grow with the code.
    """
    size, code = 5, list[Instruction]()
    for at in range(ifs):
        answer, seen, to_end = name(f"::temp{at}"), name(f"seen{at}"), size * (ifs - at)
        steps: list[tuple[ops.Opcode, *tuple[Value, ...]]] = [
            (ops.CALLSTATIC, name("Game"), name("IsWanted"), answer, literal(at)),
            (ops.JMPF, answer, literal((to_end if shape == "nested" else size) - 1)),
            (ops.CALLSTATIC, name("Debug"), name("Notification"), name("::NoneVar"), literal(f"Line {at}")),
            (ops.IADD, seen, seen, literal(1)),
            (ops.JMP, literal(to_end - 4 if shape == "else-if" else 1)),
        ]
        code += (Instruction(op, tuple(args), at + 1) for op, *args in steps)
    return _script_with(code, [f"::temp{at}" for at in range(ifs)], [f"seen{at}" for at in range(ifs)])


def deep_calls(depth: int, folder: Path) -> None:
    """One script, in which each function calls the next."""
    functions = [
        _step(f"Step{at}", (ops.CALLMETHOD, name(f"Step{at + 1}"), name("self")), "total") for at in range(depth)
    ]
    _write(folder, ScriptObject("Deep", "Quest", variables=[Variable("total", "Int")], states=[State("", functions)]))


def deep_inheritance(depth: int, folder: Path) -> None:
    """Each script extends the one before, with a variable of its own and a function that calls the parent's."""
    for at in range(depth):
        item = ScriptObject(f"Heir{at}", f"Heir{at - 1}" if at else "Quest", variables=[Variable(f"total{at}", "Int")])
        item.states = [State("", [_step("Run", (ops.CALLPARENT, name("Run")), f"total{at}")])]
        _write(folder, item)


def _step(function: str, call: tuple[ops.Opcode, *tuple[Value, ...]], variable: str) -> Function:
    code = [
        Instruction(call[0], (*call[1:], name("::NoneVar")), 1),
        Instruction(ops.IADD, (name(variable), name(variable), literal(1)), 2),
    ]
    return Function(function, locals=[TypedName("::NoneVar", "None")], code=code)


def _write(folder: Path, item: ScriptObject) -> None:
    (folder / f"{item.name}.pex").write_bytes(write_pex(Script(SKYRIM, SKYRIM.version, [item], debug=DebugInfo())))


def _script_with(code: list[Instruction], bools: list[str], variables: list[str]) -> bytes:
    temporaries = [*(TypedName(temporary, "Bool") for temporary in bools), TypedName("::NoneVar", "None")]
    function = Function("Run", locals=temporaries, code=code)
    function.params = [TypedName("count", "Int")]
    item = ScriptObject("Long", "Quest", variables=[Variable(variable, "Int") for variable in variables])
    item.states = [State("", [function])]
    return write_pex(Script(SKYRIM, SKYRIM.version, [item], debug=DebugInfo()))
