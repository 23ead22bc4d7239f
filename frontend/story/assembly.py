"""Reads a `pex:*` instruction written as a line of assembly."""

import re
from typing import Any

from ...grammar.story_terms import CONSTANTS, qualify
from ...middle.bytecode.opcodes import BY_GRAPH_OP
from ...middle.diagnostics import did_you_mean
from ...middle.graph.ir import Json, Step
from ...middle.graph.pex_steps import GRAPH_SLOTS
from .faults import odd_character
from .syntax import repeated
from .words import QUOTES, LineFault, number, shown, spelling

_QUOTED = "|".join(rf"{left}(?:[^{right}\\]++|\\.)*+{right}" for left, right in QUOTES.items())
# A comment; or an operand, with its note's name if it has one; or all the rest, from something that is neither.
WORDS = re.compile(rf"(?:#|//).*|(?:([a-z]++)=)?(\$?(?:{_QUOTED})|[\w$%:.+-][\w%~./@#:\[\]+-]*+)(?!\S)|(\S.*)")
_NOTES = ("type", "flag", "line", "label")


def read_assembly(line: str, namespace: str) -> Step:
    """Raises LineFault."""
    (_, name, _), *words = WORDS.findall(line)
    op = BY_GRAPH_OP.get(name)
    if op is None:
        raise LineFault(
            "STORY_UNKNOWN_COMMAND", f"there is no instruction {shown(name)}", name, did_you_mean(name, BY_GRAPH_OP)
        )
    slots = GRAPH_SLOTS[op]
    operands, notes = [], {}
    for note, word, other in words:
        if note:
            if note in notes:
                raise repeated(note, f"{note}={word}")
            notes[note] = _note(note, word, namespace)
        elif word:
            operands.append(word)
        elif other:
            raise _not_an_operand(other)
    if len(operands) < len(slots) or (len(operands) > len(slots) and not op.rest):
        usage = " ".join([name, *(slot.upper() for slot, _ in slots), *([f"{op.rest.upper()}..."] if op.rest else [])])
        message = f"{name} takes {'at least ' if op.rest else ''}{len(slots)} operands, and has {len(operands)}"
        raise LineFault("STORY_ARGUMENT", message, name, f"write {usage}")
    args: Json = {
        slot: _operand(word, is_name, namespace) for (slot, is_name), word in zip(slots, operands, strict=False)
    }
    if op.rest:
        args[op.rest] = [_operand(word, False, namespace) for word in operands[len(slots) :]]
    step: Step = {"op": name, "args": args}
    if "label" in notes:
        step["label"] = notes.pop("label")
    args |= notes
    return step


def _note(note: str, word: str, namespace: str) -> Any:
    if note == "line":
        return _number(word)
    if note not in _NOTES:
        remedy = did_you_mean(note, _NOTES) or f"it can have {', '.join(_NOTES)}"
        raise LineFault("STORY_ARGUMENT", f"an assembly line has no {shown(note)}", f"{note}=", remedy)
    return qualify(spelling(word), namespace) if note == "flag" else spelling(word)


def _number(word: str) -> int | float:
    value = number(word)
    if value is None:
        raise LineFault("STORY_VALUE", f"{shown(word)} is not a number", word)
    return value


def _operand(word: str, is_name: bool, namespace: str) -> Any:
    first = word[0]
    if first in '"“「':
        return {"string": spelling(word)} if is_name else spelling(word)
    if first in "0123456789-+.":
        value = _number(word)
        return value if type(value) is int else {"float": value}
    if first == "$":
        if word == "$":
            raise _not_an_operand(word)
        return {"flag": qualify(spelling(word[1:]), namespace)}
    if first == "`":
        word = spelling(word)
    elif word.lower() in CONSTANTS:
        return CONSTANTS[word.lower()]
    return word if is_name else {"var": word}


def _not_an_operand(word: str) -> LineFault:
    remedy = 'write a name, a number, a "string", true, false, none or a $flag, with spaces between'
    if fault := odd_character(word, 0):
        fault.at = word
    return fault or LineFault("STORY_SYNTAX", f"{shown(word.split()[0])} is not an operand", word, remedy)
