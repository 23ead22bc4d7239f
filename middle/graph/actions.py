"""The instructions by which a story acts on the game. To an engine they are optional extensions."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Final, NamedTuple

from ..bytecode.values import INT_MAX, INT_MIN
from ..diagnostics import JsonPath
from ..validation import show
from .ir import Document, Graph, steps

PREFIX: Final = "pexgraph:"
WORDS: Final = ("give", "take", "stage", "read", "write")  # as a story has them
GIVE, TAKE, STAGE, READ, WRITE = (PREFIX + word for word in WORDS)

_ITEMS = tuple("ALCH AMMO ARMO BOOK CMPO FLST INGR KEYM LIGH LVLI MISC NOTE OMOD SCRL SLGM WEAP".split())  # noqa: SIM905
_BY_FORM_ID = re.compile(r'([^<>:"/\\|?*\0-\x1f]+\.es[pml]):(?:0x)?([0-9a-f]{1,8})', re.IGNORECASE)
_EDITOR_ID = re.compile(r"(?!(?:0x)?[0-9][0-9a-f]*$)\w[\w-]*", re.IGNORECASE | re.ASCII)
_LIGHT_SLOT = 0xFE


class Action(NamedTuple):
    """Its two arguments, and what they may be."""

    record: str
    operand: str
    types: tuple[str, ...]
    numbers: range  # that the operand can be, besides a flag
    default: int | None = None


ACTIONS = {
    GIVE: Action("item", "count", _ITEMS, range(INT_MAX + 1), 1),
    TAKE: Action("item", "count", _ITEMS, range(INT_MAX + 1), 1),
    STAGE: Action("quest", "stage", ("QUST",), range(2**16)),
    READ: Action("record", "flag", ("GLOB", "QUST", *_ITEMS), range(0)),
    WRITE: Action("global", "value", ("GLOB",), range(INT_MIN, INT_MAX + 1)),
}


class Form(NamedTuple):
    plugin: str
    local_id: int


class Operands(NamedTuple):
    record: Form | str  # or an editor id
    value: int | str  # or a flag


class NamedRecord(NamedTuple):
    op: str
    record: Form | str
    document: Document
    path: JsonPath  # of the action


class ActionFault(Exception):
    def __init__(self, key: str, message: str, remedy: str) -> None:
        super().__init__(message)
        self.key, self.message, self.remedy = key, message, remedy


def usage(op: str) -> str:
    action = ACTIONS[op]
    operand = action.operand.upper() if action.default is None else f"[{action.operand.upper()}]"
    return f"write {op.removeprefix(PREFIX)} {action.record.upper()} {operand}"


def operands(op: str, args: Mapping[str, Any]) -> Operands:
    """A flag is `{"flag": id}` in `args`. Raises ActionFault."""
    action = ACTIONS[op]
    for key in args.keys() - {action.record, action.operand}:
        raise ActionFault(key, f"this takes no {show(key)}", usage(op))
    record, value = args.get(action.record), args.get(action.operand, action.default)
    for key, given in ((action.record, record), (action.operand, value)):
        if given is None:
            raise ActionFault(key, f"this needs its {key}", usage(op))
    return Operands(_record(action.record, record), _value(action, value))


def record_of(step: Mapping[str, Any]) -> Form | str | None:
    """None unless the step is a sound action."""
    if step["op"] in ACTIONS:
        with suppress(ActionFault):
            return operands(step["op"], step.get("args", {})).record
    return None


def named_records(story: Iterable[Document]) -> Iterator[NamedRecord]:
    for document in story:
        for node, at, step in steps(document.graph):
            if (record := record_of(step)) is not None:
                yield NamedRecord(step["op"], record, document, ("nodes", node, "body", at))


def flag_of(step: Mapping[str, Any]) -> str | None:
    """The one that an action reads or sets. The step need not be sound."""
    value = step.get("args", {}).get(ACTIONS[step["op"]].operand) if step["op"] in ACTIONS else None
    flag = value.get("flag") if isinstance(value, dict) else None
    return flag if isinstance(flag, str) and ":" in flag else None


def flags_read(graphs: Iterable[Graph]) -> set[str]:
    """Those that a `read` sets."""
    reads = (step for graph in graphs for _, _, step in steps(graph) if step["op"] == READ)
    return {*filter(None, map(flag_of, reads))}


def _record(key: str, record: Any) -> Form | str:
    if isinstance(record, str) and (found := _BY_FORM_ID.fullmatch(record)):
        number = int(found[2], 16)  # as the console and xEdit show it, it starts with a place in the load order
        return Form(found[1], number & (0xFFF if number >> 24 == _LIGHT_SLOT else 0xFFFFFF))
    if isinstance(record, str) and _EDITOR_ID.fullmatch(record):
        return record
    remedy = 'write a plugin and a form id, as in Skyrim.esm:00000F or "My Mod.esp:801", or an editor id'
    raise ActionFault(key, f"{show(record)} does not name a record", remedy)


def _value(action: Action, value: Any) -> int | str:
    match value:
        case {"flag": str(flag), **others} if ":" in flag and not others:
            return flag
        case int() | float() if type(value) is not bool and value == int(value) and int(value) in action.numbers:
            return int(value)
    numbers = action.numbers
    wanted = f"a whole number from {numbers[0]:,} to {numbers[-1]:,}, or a flag" if numbers else "a flag"
    raise ActionFault(action.operand, f"the {action.operand} cannot be {show(value)}", f"write {wanted}")
