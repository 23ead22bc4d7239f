"""JSON as editors save it, with faults named by line and column."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import jiter

from ..middle.diagnostics import PexgraphError, Place, refusal
from ..middle.json_data import is_too_deep
from ..middle.limits import MAX_NESTING
from .utf8 import decode_utf8, place_at

_BRACKET_OR_STRING = r'(?s)[\[\]{}]|"(?:[^"\\]|\\.)*+(?P<closing>")?'
_SPACES = " \t\r\n"

# What stands at a fault, the cause, and the remedy.
_SLIPS = (
    (r"/[/*]|#", "JSON has no comments", "remove the comment"),
    (r"[“”„‘’「」＂]", "this is a curly or full-width quote", 'use the straight quote "'),
    (r"```", "this is a Markdown fence, not JSON", "remove the fence lines"),
    (r"'", "JSON strings take double quotes", 'use "'),
    (r"[，：｛｝［］]", "this is full-width punctuation", "type it with the input method switched to English"),
    (r"[^\S \t\r\n]|[\u200b\ufeff]", "this is not an ordinary space", "replace it with one, or remove it"),
    (r"NaN|-?Infinity", "JSON numbers must be finite", "write a number"),
    (r"True|False|None|TRUE|FALSE|NULL", "JSON spells these true, false and null", "use lower case"),
)
# What ends the sound part of a string, the cause, and the remedy.
_STRING_SLIPS = (
    (r"\\u[0-9A-Fa-f]{4}", r"a \u escape is half of a surrogate pair", "write both halves, or the character itself"),
    (r"\\", "a backslash here starts no escape", r"write \\ for a backslash, and / in paths"),
    (r"[\0-\x1f]", "a string holds a raw line break or tab", r"close the string, or write \n or \t"),
)
_SURROGATE_PAIR = r"\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})"
_SOUND_PART = rf'(?:[^"\\\0-\x1f]|\\["\\/bfnrt]|{_SURROGATE_PAIR}|\\u(?i:(?!d[89a-f])[0-9a-f]{{4}}))*+'


def parse_json(data: bytes, file: str) -> Any:
    """Raises PexgraphError, also for a repeated key."""
    text, data = decode_utf8(data, file), data.removeprefix(codecs.BOM_UTF8)
    try:
        value = jiter.from_json(data, allow_inf_nan=False, catch_duplicate_keys=True)
    except ValueError as error:
        raise _explain(str(error), data, text, file) from None
    if is_too_deep(value):
        raise _too_deep(text, _scan(text, len(text)), file)
    return value


class _Context(NamedTuple):
    """Of a position in the text."""

    brackets: list[re.Match[str]]  # those that are open
    string: re.Match[str] | None  # the last to begin


def _scan(text: str, end: int) -> _Context:
    """Stops early at a bracket that is too deep."""
    brackets, string = [], None
    for token in re.compile(_BRACKET_OR_STRING).finditer(text, 0, end):
        if token[0] in "[{":
            brackets.append(token)
            if len(brackets) > MAX_NESTING:
                break
        elif token[0] in "]}":
            del brackets[-1:]
        else:
            string = token
    return _Context(brackets, string)


def _too_deep(text: str, context: _Context, file: str) -> PexgraphError:
    place = place_at(text, context.brackets[-1].start(), file)
    return refusal("JSON_TOO_DEEP", f"this is nested more than {MAX_NESTING} deep", place)


def _syntax_error(data: bytes) -> str:
    """Of a reading that lets keys repeat; "" if there is none."""
    try:
        jiter.from_json(data, allow_inf_nan=False)
    except ValueError as error:
        return str(error)
    return ""


def _offset(text: str, line: int, column: int) -> int:
    """jiter counts columns in bytes, and gives a line break as column 0 of the next line."""
    *before, rest = text.split("\n", line - 1)
    offset = len(text) - len(rest) + len(rest.encode()[: max(column - 1, 0)].decode(errors="ignore"))
    return offset - 1 if column == 0 and before else offset


def _explain(error: str, data: bytes, text: str, file: str) -> PexgraphError:
    """jiter says where the fault is. What it is, the text there tells."""
    if not text.strip():
        return refusal("JSON_SYNTAX", "the file is empty", Place(file, 1, 1))
    words, _, position = error.rpartition(" at line ")
    offset = _offset(text, *map(int, position.split(" column ")))
    context = _scan(text, offset)
    if len(context.brackets) > MAX_NESTING:
        return _too_deep(text, context, file)
    if context.string and _syntax_error(data) != error:
        message = f"the key {context.string[0][:80]} is repeated in this object"
        place = place_at(text, context.string.start(), file)
        return refusal("JSON_REPEATED_KEY", message, place, "remove or rename one of them")
    if _syntax_error(data + b" ") != error:  # the fault moves with the end of the file
        why, remedy = "the file ends in the middle of the JSON", "close each quote and bracket; the file may be cut off"
    else:
        why, remedy = next(_causes(text, offset, context), (words.replace("`", "'"), ""))
    return refusal("JSON_SYNTAX", why, place_at(text, offset, file), remedy)


def _causes(text: str, offset: int, context: _Context) -> Iterator[tuple[str, str]]:
    """What may be wrong at `offset`, each with its remedy, the likeliest first."""
    slips: Iterable[tuple[str, str, str]] = _SLIPS
    previous = text[:offset].rstrip(_SPACES)[-1:]
    if context.string and not context.string["closing"]:
        sound = re.compile(_SOUND_PART).match(text, context.string.start() + 1)
        slips, offset = _STRING_SLIPS, sound.end() if sound else offset
    yield from ((why, remedy) for pattern, why, remedy in slips if re.compile(pattern).match(text, offset))
    opening = context.brackets[-1][0] if context.brackets else ""
    if previous == "," and opening + text[offset : offset + 1] in ("[]", "{}"):
        yield "there is a comma before this closing bracket", "remove the comma"
    if previous in ("{", ",") and opening == "{":
        yield "a key must be a string in double quotes", ""
    if not opening and not _syntax_error(text[:offset].encode()):
        yield "there is more text after the JSON value", "keep one value in a file"
