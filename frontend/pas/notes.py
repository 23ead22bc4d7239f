"""Gives the `;pexgraph` notes their meaning: a statement's true form, and the file's game."""

import re
from collections.abc import Sequence

from lark import Token

from ...middle.bytecode.games import GAMES, Game
from ...middle.bytecode.pas_syntax import stand_in
from ...middle.diagnostics import did_you_mean
from .source import PasSource
from .tree import Comment, Note, Statement
from .words import shown

_VERSION = re.compile(r"3\.([0-9]{1,3})")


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


def noted_game(source: PasSource, note: Note | None) -> tuple[Game | None, tuple[int, int] | None]:
    """The game that the text names, and the format's version if it gives one."""
    if note is None:
        return None, None
    name, *version = [word.rstrip() for word in note.words] or [""]
    game, minor = GAMES.get(name.lower()), _VERSION.fullmatch(" ".join(version))
    if game is None:
        remedy = did_you_mean(name, GAMES) or f"write one of {', '.join(GAMES)}"
        source.fault("PAS_NOTE", f"there is no game '{shown(name)}'", note.opening, remedy)
    elif minor and int(minor[1]) <= 0xFF:
        return game, (3, int(minor[1]))
    elif version:
        source.fault("PAS_NOTE", "the version is not from 3.0 to 3.255", note.opening, "delete it")
    return game, None
