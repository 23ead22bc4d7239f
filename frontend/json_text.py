"""UTF-8 text and JSON as editors save them, with faults named by line and column."""

import codecs
import re
from typing import Any

import jiter

from ..middle.diagnostics import PexgraphError, Place, refusal
from ..middle.json_data import is_too_deep
from ..middle.limits import MAX_NESTING, MAX_TEXT_FILE_BYTES, MIB

_SAVE_AS_UTF8 = "save it with the encoding UTF-8"
_STRING = r'"(?:[^"\\]|\\.)*+"'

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
# The start of jiter's message, the cause, and the remedy.
_CAUSES = (
    ("trailing comma", "there is a comma before this closing bracket", "remove the comma"),
    ("trailing characters", "there is more text after the JSON value", "keep one value in a file"),
    ("EOF", "the file ends in the middle of the JSON", "close each quote and bracket; the file may be cut off"),
    ("control character", "a string holds a raw line break or tab", r"close the string, or write \n or \t"),
    ("invalid escape", "a backslash here starts no escape", r"write \\ for a backslash, and / in paths"),
    ("key must be", "a key must be a string in double quotes", ""),
    ("lone leading", r"a \u escape is half of a surrogate pair", "write both halves, or the character itself"),
    ("unexpected end of hex", r"a \u escape is half of a surrogate pair", "write both halves, or the character itself"),
)


def decode_utf8(data: bytes, file: str) -> str:
    """The text of a file, without its BOM. Raises PexgraphError."""
    if len(data) > MAX_TEXT_FILE_BYTES:
        raise refusal("TEXT_TOO_LARGE", f"the file is larger than {MAX_TEXT_FILE_BYTES // MIB} MiB", Place(file))
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:4]:
        message = 'the file is UTF-16 (which Notepad calls "Unicode"), or is not text'
        raise refusal("TEXT_ENCODING", message, Place(file, 1, 1), _SAVE_AS_UTF8)
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        place = _place(data.decode(errors="replace"), len(data[: error.start].decode()), file)
        message = f"the byte 0x{data[error.start]:02X} is not UTF-8; the file may have been saved as ANSI"
        raise refusal("TEXT_ENCODING", message, place, _SAVE_AS_UTF8) from None


def parse_json(data: bytes, file: str) -> Any:
    """Raises PexgraphError, also for a repeated key."""
    text = decode_utf8(data, file)
    try:
        value = jiter.from_json(data.removeprefix(codecs.BOM_UTF8), allow_inf_nan=False, catch_duplicate_keys=True)
    except ValueError as error:
        raise _explain(str(error), text, file) from None
    if is_too_deep(value):
        raise _too_deep(text, file)
    return value


def _place(text: str, offset: int, file: str) -> Place:
    start = text.rfind("\n", 0, offset) + 1
    return Place(file, text.count("\n", 0, start) + 1, offset - start + 1, text[start:].partition("\n")[0].rstrip("\r"))


def _too_deep(text: str, file: str) -> PexgraphError:
    depth = 0
    for token in re.finditer(rf"{_STRING}|[\[\]{{}}]", text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_NESTING:
            break
    return refusal("JSON_TOO_DEEP", f"this is nested more than {MAX_NESTING} deep", _place(text, token.start(), file))


def _explain(error: str, text: str, file: str) -> PexgraphError:
    if not text.strip():
        return refusal("JSON_SYNTAX", "the file is empty", Place(file, 1, 1))
    if error.startswith("recursion limit"):
        return _too_deep(text, file)
    cause, _, position = error.rpartition(" at line ")
    line, column = map(int, position.split(" column "))  # jiter counts columns in bytes
    *before, rest = text.split("\n", line - 1)
    offset = len(text) - len(rest) + len(rest.encode()[: max(column - 1, 0)].decode(errors="ignore"))
    if column == 0 and before:
        offset -= 1
    if cause.startswith("Detected duplicate key"):
        key = text.rfind('"', 0, max(text.rfind('"', 0, offset), 0))
        message = f"the key {cause.removeprefix('Detected duplicate key ')[:80]} is repeated in this object"
        return refusal("JSON_REPEATED_KEY", message, _place(text, max(key, 0), file), "remove or rename one of them")
    slips = [(why, remedy) for pattern, why, remedy in _SLIPS if re.compile(pattern).match(text, offset)]
    causes = [(why, remedy) for start, why, remedy in _CAUSES if cause.startswith(start)]
    in_string = cause.startswith(("EOF", "control character", "invalid escape"))
    why, remedy = [*([] if in_string else slips), *causes, (cause.replace("`", "'"), "")][0]
    return refusal("JSON_SYNTAX", why, _place(text, offset, file), remedy)
