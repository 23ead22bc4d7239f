"""Gives the `;pexgraph` notes their meaning: a statement's true form, and the file's game and layout."""

import json
import re
from collections.abc import Sequence
from typing import Any

from lark import Token

from ...middle.bytecode.games import GAMES, Game
from ...middle.bytecode.pas_syntax import NOTE, fingerprint, stand_in
from ...middle.bytecode.script import U16_MAX, DebugEntry, Layout, PropertyGroup, Script, Site, StructOrder
from ...middle.diagnostics import did_you_mean
from .source import Source
from .tree import Comment, Note, Statement
from .words import shown

_VERSION = re.compile(r"3\.([0-9]{1,3})")
_U8, _U16, _U32 = range(0x100), range(U16_MAX + 1), range(2**32)
_TEXT = re.compile("[^\ud800-\udfff]*")
# A list stands for any number of its item, a tuple for exactly its items, and a set for one of them.
_LAYOUT_SHAPES: dict[str, Any] = {
    "strings": [_TEXT],
    "unused": [_U16],
    "repeats": {_TEXT: [_U16]},
    "debug_entries": [(_TEXT, _TEXT, _TEXT, _U8, [_U16], {_U16, None})],
    "sizes": [{re.compile("inclusive|exclusive"), _U32}],
    "state_trailers": [_U16],
    "debug_marker": _U8[1:],
    "trailing": re.compile("(?:[0-9a-f]{2})*+"),
    "groups": (_U32, [(_TEXT, _TEXT, [_TEXT], _U32, _TEXT)]),
    "struct_orders": (_U32, [(_TEXT, _TEXT, [_TEXT])]),
}


def file_notes(root: Statement) -> dict[str, Note]:
    """The file's first note of each kind, by its terminal."""
    notes: dict[str, Note] = {}
    for statement, _ in root.walk():
        for comment in statement.comments:
            if comment and (note := comment.note) and not _follows_unescaped_string(comment, statement):
                notes.setdefault(note.opening.type, note)
    return notes


def _follows_unescaped_string(comment: Comment, statement: Statement) -> bool:
    """What follows one of Champollion's strings on its line is only a remark."""
    return comment is statement.comments[0] and statement.last.type == "UNESCAPED_STRING"


def true_words(statement: Statement) -> Sequence[Token]:
    """A statement's operands: those of its exact note, as long as the line shows their stand-ins."""
    note = comment.note if (comment := statement.comments[0]) else None
    if note is None or note.opening.type != "EXACT_NOTE" or not note.words:
        return statement.words
    head, *words = note.words
    if head.strip().lower() != statement.head.value.lower() or any(
        word.type in ("BAD_WORD", "INNER_DIRECTIVE") for word in words
    ):
        return statement.words
    stand_ins = [text for word in words if (text := stand_in(word.rstrip()))]
    return words if stand_ins == [word.rstrip() for word in statement.words] else statement.words


def noted_game(source: Source, note: Note | None) -> tuple[Game | None, tuple[int, int] | None]:
    """The game that the text names, and the format's version if it gives one."""
    if note is None:
        return None, None
    name, *version = [word.rstrip() for word in note.words] or [""]
    game, minor = GAMES.get(name.lower()), _VERSION.fullmatch(" ".join(version))
    if game is None:
        remedy = did_you_mean(name, GAMES) or f"write one of {', '.join(GAMES)}"
        source.fault("PAS_NOTE", f"there is no game '{shown(name)}'", note.opening, remedy)
    elif minor and int(minor[1]) in _U8:
        return game, (3, int(minor[1]))
    elif version:
        source.fault("PAS_NOTE", "the version is not from 3.0 to 3.255", note.opening, "delete it")
    return game, None


def apply_layout(source: Source, note: Note | None, script: Script) -> None:
    if note is None:
        return
    try:
        data = json.JSONDecoder().raw_decode(note.opening.removeprefix(f"{NOTE}layout "))[0]
    except (ValueError, RecursionError):
        data = None
    if type(data) is not dict or not all(
        key in _LAYOUT_SHAPES and _fits(data[key], _LAYOUT_SHAPES[key]) for key in data
    ):
        remedy = "delete the comment: the script does the same without it"
        source.fault("PAS_NOTE", "this layout comment is damaged", note.opening, remedy)
        return
    groups, orders = data.pop("groups", None), data.pop("struct_orders", None)
    if debug := script.debug:
        if groups and groups[0] == fingerprint(debug.groups):
            debug.groups = [PropertyGroup(*group) for group in groups[1]]
        if orders and orders[0] == fingerprint(debug.struct_orders):
            debug.struct_orders = [StructOrder(*order) for order in orders[1]]
    if "debug_entries" in data:
        data["debug_entries"] = [DebugEntry(Site(*entry[:4]), *entry[4:]) for entry in data["debug_entries"]]
    script.layout = Layout(**data)


def _fits(value: Any, shape: Any) -> bool:
    match shape:
        case re.Pattern():
            return type(value) is str and shape.fullmatch(value) is not None
        case range():
            return type(value) is int and value in shape
        case list():
            return type(value) is list and all(_fits(item, shape[0]) for item in value)
        case tuple():
            return type(value) is list and len(value) == len(shape) and all(map(_fits, value, shape))
        case dict():
            return type(value) is dict and _fits([*map(list, value.items())], [*shape.items()])
        case set():
            return any(_fits(value, option) for option in shape)
    return value is None
