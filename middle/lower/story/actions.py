"""The functions by which a story's script acts on the game. A record that the game lacks is logged and passed over."""

from ...bytecode import opcodes as ops
from ...bytecode.script import Function, TypedName
from ...bytecode.values import FALSE, NONE, Value, literal, name
from ...graph import actions
from ..builders import find_form, function, player, truth
from ..code import Code, Label

FUNCTIONS = {op: f"Game{op.removeprefix(actions.PREFIX).title()}" for op in actions.ACTIONS}

_PARAMS = (TypedName("plugin", "String"), TypedName("formId", "Int"), TypedName("value", "Int"))
_PLUGIN, _FORM_ID, _VALUE = (name(param.name) for param in _PARAMS)
_TYPES = {actions.STAGE: "Quest", actions.WRITE: "GlobalVariable"}


def action_function(op: str) -> Function:
    """Each returns `value`, but for what it has read."""
    code, missing, kind = Code(), Label(), _TYPES.get(op, "Form")
    record = find_form(code, _FORM_ID, _PLUGIN, kind, code.local(kind, "record"))
    code.jump_if(truth(code, record), False, missing)
    if op == actions.READ:
        _read(code, record)
    else:
        _change(code, op, record)
        code.emit(ops.RETURN, _VALUE)
    code.place(missing)
    code.emit(ops.CAST, words := code.temp("String"), _FORM_ID)
    code.emit(ops.STRCAT, words, literal(f"{op} finds no {kind} with the decimal id "), words)
    code.emit(ops.STRCAT, words, words, literal(" in "))
    code.emit(ops.STRCAT, words, words, _PLUGIN)
    code.call("Debug", "Trace", words, literal(0))
    code.emit(ops.RETURN, _VALUE)
    return function(FUNCTIONS[op], code, "Int", _PARAMS)


def _change(code: Code, op: str, record: Value) -> None:
    if op == actions.STAGE:
        code.emit(ops.CALLMETHOD, name("SetStage"), record, code.temp("Bool"), _VALUE)
    elif op == actions.WRITE:
        code.emit(ops.CAST, code.temp("Float"), _VALUE)
        code.emit(ops.CALLMETHOD, name("SetValue"), record, code.temp("None"), code.temp("Float"))
    else:
        code.compare(ops.CMP_GT, _VALUE, literal(0), False, none := Label())
        method, rest = ("AddItem", [FALSE]) if op == actions.GIVE else ("RemoveItem", [FALSE, NONE])
        code.emit(ops.CALLMETHOD, name(method), player(code), code.temp("None"), record, _VALUE, *rest)
        code.place(none)


def _read(code: Code, record: Value) -> None:
    for kind, method, type_name in (("GlobalVariable", "GetValue", "Float"), ("Quest", "GetStage", "Int")):
        code.emit(ops.CAST, code.temp(kind), record)
        code.jump_if(truth(code, code.temp(kind)), False, other := Label())
        code.emit(ops.CAST, code.temp(kind), record)
        code.emit(ops.CALLMETHOD, name(method), code.temp(kind), code.temp(type_name))
        if type_name != "Int":
            code.emit(ops.CAST, code.temp("Int"), code.temp(type_name))
        code.emit(ops.RETURN, code.temp("Int"))
        code.place(other)
    code.emit(ops.CALLMETHOD, name("GetItemCount"), player(code), code.temp("Int"), record)
    code.emit(ops.RETURN, code.temp("Int"))
