"""Makes the `pex:*` instruction that a line of assembly stands for."""

from typing import Any

from lark import Token

from ...grammar.story_terms import CONSTANTS, qualify
from ...middle.bytecode.opcodes import BY_GRAPH_OP
from ...middle.diagnostics import did_you_mean
from ...middle.graph.ir import Json, Step
from ...middle.graph.pex_steps import GRAPH_SLOTS
from .syntax.faults import not_an_operand
from .syntax.tree import Assembly, Note
from .syntax.words import LineFault, number, repeated, shown, spelling

_NOTES = ("type", "flag", "line", "label")


def assembly_step(assembly: Assembly, namespace: str) -> Step:
    """Raises LineFault."""
    name, operands = assembly.opcode, assembly.operands
    op = BY_GRAPH_OP.get(name.value)
    if op is None:
        remedy = did_you_mean(name, BY_GRAPH_OP)
        raise LineFault("STORY_UNKNOWN_COMMAND", f"there is no instruction {shown(name)}", name, remedy)
    slots, notes = GRAPH_SLOTS[op], {}
    for note in assembly.notes:
        if note.name in notes:
            raise repeated(note.name, note.span)
        notes[note.name] = _note(note, namespace)
    if len(operands) < len(slots) or (len(operands) > len(slots) and not op.rest):
        usage = " ".join([name, *(slot.upper() for slot, _ in slots), *([f"{op.rest.upper()}..."] if op.rest else [])])
        message = f"{name} takes {'at least ' if op.rest else ''}{len(slots)} operands, and has {len(operands)}"
        raise LineFault("STORY_ARGUMENT", message, name, f"write {usage}")
    args: Json = {
        slot: _operand(word, is_name, namespace) for (slot, is_name), word in zip(slots, operands, strict=False)
    }
    if op.rest:
        args[op.rest] = [_operand(word, False, namespace) for word in operands[len(slots) :]]
    step: Step = {"op": name.value, "args": args}
    if "label" in notes:
        step["label"] = notes.pop("label")
    args |= notes
    return step


def _note(note: Note, namespace: str) -> Any:
    if note.name == "line":
        return _number(note.value)
    if note.name not in _NOTES:
        remedy = did_you_mean(note.name, _NOTES) or f"it can have {', '.join(_NOTES)}"
        raise LineFault("STORY_ARGUMENT", f"an assembly line has no {shown(note.name)}", note.span, remedy)
    return qualify(spelling(note.value), namespace) if note.name == "flag" else spelling(note.value)


def _number(word: Token) -> int | float:
    value = number(word)
    if value is None:
        raise LineFault("STORY_VALUE", f"{shown(word)} is not a number", word)
    return value


def _operand(word: Token, is_name: bool, namespace: str) -> Any:
    match word.type:
        case "IDENTIFIER":
            if word.lower() in CONSTANTS:
                return CONSTANTS[word.lower()]
            return spelling(word) if is_name else {"var": spelling(word)}
        case "QUOTED":
            return {"string": spelling(word)} if is_name else spelling(word)
        case "NUMBER":
            value = _number(word)
            return value if type(value) is int else {"float": value}
    if word == "$":
        raise not_an_operand(word, word)
    return {"flag": qualify(spelling(word, 1), namespace)}
