"""Small helpers for the functions and scripts that pexgraph makes up."""

from collections.abc import Sequence

from ..bytecode import opcodes as ops
from ..bytecode.games import Game
from ..bytecode.script import STATE, DebugInfo, Function, Script, ScriptObject, TypedName
from ..bytecode.values import SELF, Value, literal, name
from .code import Code


def function(
    called: str, code: Code, returns: str = "None", params: Sequence[TypedName] = (), doc: str = "", flags: int = 0
) -> Function:
    return Function(called, returns, [*params], code.locals, code.finish(), flags, doc=doc)


def constant_function(called: str, returns: str, value: bool | int | str, doc: str, flags: int = 0) -> Function:
    code = Code()
    code.emit(ops.RETURN, literal(value))
    return function(called, code, returns, doc=doc, flags=flags)


def call_own(code: Code, called: str, dest: Value, *args: Value) -> None:
    code.emit(ops.CALLMETHOD, name(called), SELF, dest, *args)


def find_form(code: Code, form_id: Value, plugin: Value, type_name: str, dest: Value) -> Value:
    """None if the plugin is not loaded, or has no record of that type there."""
    found = dest if type_name == "Form" else code.temp("Form")
    code.call("Game", "GetFormFromFile", form_id, plugin, dest=found)
    if found != dest:
        code.emit(ops.CAST, dest, found)
    return dest


def player(code: Code) -> Value:
    code.call("Game", "GetPlayer", dest=code.temp("Actor"))
    return code.temp("Actor")


def truth(code: Code, value: Value) -> Value:
    code.emit(ops.CAST, code.temp("Bool"), value)
    return code.temp("Bool")


def script_of(item: ScriptObject, game: Game, source: str) -> Script:
    if game.defines_state_functions:
        item.states[0].functions[:0] = _state_functions()
    script = Script(game, game.version, [item], source, debug=DebugInfo())
    script.user_flags = [("hidden", 0), ("conditional", 1)]
    return script


def _state_functions() -> list[Function]:
    get, goto, new_state = Code(), Code(), TypedName("newState", "String")
    get.emit(ops.RETURN, name(STATE))
    call_own(goto, "onEndState", goto.temp("None"))
    goto.emit(ops.ASSIGN, name(STATE), name(new_state.name))
    call_own(goto, "onBeginState", goto.temp("None"))
    return [function("GetState", get, "String"), function("GotoState", goto, params=[new_state])]
