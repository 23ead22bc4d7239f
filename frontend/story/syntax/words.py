"""What a single word, number or string of a .story means."""

import math
import re
from typing import Any

from lark import Token

from ....grammar.story_terms import CONSTANTS, ESCAPES
from .tree import Span

QUOTES = {'"': '"', "“": "”", "「": "」", "`": "`"}

_NUMBER = re.compile(r"[-+]?(?:(?P<whole>[0-9]{1,400})|(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?)")
_ESCAPE = re.compile(r"((?:\\u[0-9A-Fa-f]{4})++)|\\(.)")


class LineFault(Exception):
    """A fault in one line. `at` is its column, or what stands there; the default is the start of the statement."""

    def __init__(self, code: str, message: str, at: Token | Span | int = 1, remedy: str = "") -> None:
        super().__init__(message)
        self.code, self.message, self.remedy = code, message, remedy
        self.column = at if isinstance(at, int) else at.column or 1


def repeated(name: str, at: Token | Span) -> LineFault:
    return LineFault("STORY_REPEATED", f"{shown(name)} is given twice", at, "remove one of them")


def shown(text: str) -> str:
    return f"'{text[:40]}...'" if len(text) > 40 else f"'{text}'"


def spelling(word: Token, start: int = 0) -> str:
    """A word from `start` on, or what is between its quotes or backticks."""
    if word[start] not in QUOTES:
        return word[start:]
    return unescaped(word[start + 1 : -1], (word.column or 1) + start + 1)


def unescaped(inside: str, column: int) -> str:
    if "\\" not in inside:
        return inside
    return _ESCAPE.sub(lambda escape: _unescape(escape, column + escape.start()), inside)


def _unescape(escape: re.Match[str], column: int) -> str:
    units, letter = escape.groups()
    if units:
        try:
            return bytes.fromhex(units.replace("\\u", "")).decode("utf-16-be")
        except UnicodeDecodeError:
            remedy = "write both halves, or the character itself"
            raise LineFault("STORY_ESCAPE", "this is half of a surrogate pair", column, remedy) from None
    if letter not in ESCAPES and letter not in "\\/\"'`“”「」":
        remedy = r"write \\ for a backslash, \n for a new line, and / in paths"
        raise LineFault("STORY_ESCAPE", f"{escape[0]} is not an escape", column, remedy)
    return ESCAPES.get(letter, letter)


def number(word: Token) -> int | float | None:
    match = _NUMBER.fullmatch(word)
    if match is None:
        return None
    if math.isinf(float(word)):
        raise LineFault("STORY_VALUE", f"{shown(word)} is too large to be a number", word, "numbers must be finite")
    return int(word) if match["whole"] else float(word)


def loose_value(word: Token) -> Any:
    """A constant or number; any other word is a string."""
    if word in CONSTANTS:
        return CONSTANTS[word]
    value = number(word)
    return spelling(word) if value is None else value


def strict_value(word: Token) -> Any:
    """A constant, number or quoted string. A bare word here is likelier a slip than a string."""
    value = loose_value(word)
    if type(value) is str and word[0] not in '"“「':
        remedy = f'write a number, true, false, or a string such as "{value[:40]}"; a flag cannot stand here'
        raise not_a_value(word, word, remedy)
    return value


def is_misspelt_value(word: str) -> bool:
    return word.lower() in CONSTANTS or word.isdecimal()


def not_a_value(word: str, at: Token | Span, remedy: str = "") -> LineFault:
    if word.lower() in CONSTANTS:
        remedy = f"write it in lower case: {word.lower()}"
    elif word.isdecimal():
        remedy = "write it with the digits 0 to 9"
    return LineFault("STORY_VALUE", f"{shown(word)} is not a value", at, remedy)


def without_mark(word: Token) -> str:
    """`Tom :` or `ms=` without its last character."""
    return word[:-1].rstrip()
