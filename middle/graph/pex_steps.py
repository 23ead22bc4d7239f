"""Bytecode instructions as `pex:*` graph instructions, and back."""

import math
import re
from collections.abc import Sequence
from typing import Any

from ..bytecode.opcodes import BY_GRAPH_OP, OPCODES, Opcode, Role
from ..bytecode.script import U16_MAX, Instruction
from ..bytecode.values import (
    BOOL,
    FLAG,
    FLOAT,
    INT,
    INT_MAX,
    INT_MIN,
    NAME,
    NONE,
    STRING,
    Value,
    bits_float,
    float32,
    float_bits,
    literal,
    shortest,
    text_value,
)
from ..diagnostics import did_you_mean
from .ir import Json, Step

_NEGATIVE_ZERO = 0x8000_0000
NOTE_KEYS = ("type", "flag", "line")  # the keys of `args` that are not operands


class StepError(ValueError):
    """A `pex:*` instruction is malformed at `path`, below the instruction."""

    def __init__(self, message: str, *path: str | int, remedy: str = "") -> None:
        super().__init__(message)
        self.path, self.remedy = path, remedy


def operand_json(value: Value, is_name: bool = False) -> Any:
    """A bare string is a name where a name belongs, and a string constant everywhere else."""
    kind, data = value
    if kind == NAME:
        return data if is_name else {"var": data}
    if kind == STRING:
        return {"string": data} if is_name else data
    if kind == FLOAT:
        # Tagged, because JSON tools turn 1.0 into 1; as bits, because they lose NaN and the sign of zero.
        number = bits_float(data)
        return {"float": shortest(number) if math.isfinite(number) and data != _NEGATIVE_ZERO else f"0x{data:08X}"}
    if kind == BOOL:
        return bool(data) if data <= 1 else {"bool": data}
    return {"flag": data} if kind == FLAG else data


def json_operand(data: Any, is_name: bool = False) -> Value:
    if type(data) is str:
        return text_value(NAME if is_name else STRING, data)
    if type(data) is dict and len(data) == 1:
        ((tag, inner),) = data.items()
        if type(inner) is str and tag in _TEXT_TAGS:
            return text_value(_TEXT_TAGS[tag], inner)
        if tag == "float" and type(inner) in (int, float):
            return _float_operand(inner)
        if tag == "float" and type(inner) is str and re.fullmatch("0x[0-9A-Fa-f]{8}", inner):
            return Value(FLOAT, int(inner, 16))
        if tag == "bool" and type(inner) is int and 0 <= inner <= 0xFF:
            return Value(BOOL, inner)
    elif type(data) is int:
        if not INT_MIN <= data <= INT_MAX:
            raise StepError(f"{data} does not fit in Papyrus's 32-bit int")
        return Value(INT, data)
    elif type(data) is float:
        return _float_operand(data)
    elif data is None or type(data) is bool:
        return NONE if data is None else literal(data)
    remedy = 'write a constant, {"var": NAME}, {"flag": ID} or {"float": NUMBER}'
    raise StepError("this is not an operand", remedy=remedy)


_TEXT_TAGS = {"var": NAME, "string": STRING, "flag": FLAG}


def _float_operand(number: float) -> Value:
    if abs(number) > 1e39 or math.isinf(float32(float(number))):
        raise StepError(f"{number} does not fit in Papyrus's 32-bit float")
    return Value(FLOAT, float_bits(float(number)))


def _graph_slots(op: Opcode) -> tuple[tuple[str, bool], ...]:
    """A jump has no target in a graph: the edges say where to go."""
    pairs = zip(op.slots, op.roles, strict=True)
    return tuple((slot, role in (Role.DEST, Role.NAME)) for slot, role in pairs if role is not Role.LABEL)


GRAPH_SLOTS = {op: _graph_slots(op) for op in OPCODES}  # (key in `args`, whether a bare string is a name)
_KEYS = {op: {*op.slots, *NOTE_KEYS, op.rest or "line"} - {"to"} for op in OPCODES}


class _OperandCache(dict[Value, Any]):
    def __init__(self, is_name: bool) -> None:
        self.is_name = is_name

    def __missing__(self, value: Value) -> Any:
        data = self[value] = operand_json(value, self.is_name)
        return data


class StepMaker:
    """Makes `pex:*` instructions. Those from one maker share their operands' JSON, so edit only a copy."""

    def __init__(self) -> None:
        self._values, names = _OperandCache(False), _OperandCache(True)
        self._json_of = self._values.__getitem__
        self._slots = {
            op: [(slot, names if is_name else self._values) for slot, is_name in slots]
            for op, slots in GRAPH_SLOTS.items()
        }

    def step(
        self,
        instruction: tuple[Opcode, Sequence[Value], int | None],
        dest_type: str | None = None,
        flag: str | None = None,
    ) -> Step:
        """`flag` is where a conditional jump leaves its operand's truth."""
        op, operands, line = instruction
        args: Json = {}
        position = 0
        for slot, cache in self._slots[op]:
            args[slot] = cache[operands[position]]
            position += 1
        if op.rest:
            args[op.rest] = [*map(self._json_of, operands[position:])] if position < len(operands) else []
        if dest_type is not None:
            args["type"] = dest_type
        if flag is not None:
            args["flag"] = flag
        if line is not None:
            args["line"] = line
        return {"op": op.graph_op, "args": args}


def read_step(step: Step) -> Instruction:
    """The instruction that a `pex:*` step stands for; a jump comes without its distance. Raises StepError."""
    op = BY_GRAPH_OP.get(step["op"])
    if op is None:
        raise StepError(f"there is no instruction {step['op']}", "op", remedy=did_you_mean(step["op"], BY_GRAPH_OP))
    args = step.get("args", {})
    if not args.keys() <= _KEYS[op]:
        key = min(args.keys() - _KEYS[op])
        raise StepError(f"{step['op']} has no argument '{key}'", "args", key, remedy=did_you_mean(key, _KEYS[op]))
    operands = []
    slot = ""
    try:
        for slot, is_name in GRAPH_SLOTS[op]:
            operands.append(json_operand(args[slot], is_name))
        if op.rest:
            slot = op.rest
            rest = args.get(slot, [])
            if type(rest) is not list:
                raise StepError("this must be a list of operands")
            operands += map(json_operand, rest)
    except KeyError:
        raise StepError(f"{step['op']} needs the argument '{slot}'", "args") from None
    except StepError as error:
        raise StepError(str(error), "args", slot, remedy=error.remedy) from None
    line = args.get("line")
    if line is not None and not (type(line) is int and 0 <= line <= U16_MAX):
        raise StepError(f"a source line is a whole number from 0 to {U16_MAX:,}", "args", "line")
    for note in ("type", "flag"):
        if type(args.get(note, "")) is not str:
            raise StepError(f"'{note}' must be a string", "args", note)
    return Instruction(op, tuple(operands), line)


def flags_used(step: Step) -> tuple[list[str], list[str]]:
    """The flags that a well-formed `pex:*` instruction reads, and those that it writes."""
    op, operands, _ = read_step(step)
    reads = [value.data for at, value in enumerate(operands) if value.kind == FLAG and at != op.dest]
    writes = [operands[op.dest].data] if op.dest is not None and operands[op.dest].kind == FLAG else []
    scratch = step.get("args", {}).get("flag")
    return reads, [*writes, scratch] if scratch else writes


def line_of(step: Step) -> int | None:
    """In the author's source. The step need not be sound."""
    line = step.get("args", {}).get("line")
    return line if type(line) is int else None


def callee_of(args: Json) -> str:
    return f"{args['script']}.{args['function']}" if "script" in args else f"{args['function']}"


def purpose_of(op: str, args: Json) -> str:
    """What the instruction is in its script, as the end of a sentence. It need not be sound."""
    if op not in BY_GRAPH_OP:
        return ""
    words = ""
    if "function" in args:
        words = f" to call {callee_of(args)}"
    elif "property" in args:
        words = f" for the property {args['property']}"
    return f"{words} (line {args['line']})" if "line" in args else words
