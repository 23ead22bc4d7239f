"""The words and spellings that the .story reader and printer share."""

import re
from typing import Any

# Each short command, and the arguments that it takes without their names.
COMMANDS = {
    "bg": ("asset",),
    "bgm": ("action", "asset"),
    "camera": ("action",),
    "cast": ("action", "id", "asset"),
    "effect": ("name",),
    "end": (),
    "se": ("asset",),
    "transition": ("name",),
    "wait": ("ms",),
}
ASSET_FIELDS = ("asset", "voice")
CONSTANTS: dict[str, Any] = {"true": True, "false": False, "null": None, "none": None}
FLAG_KEYWORDS = frozenset({"and", "is", "not", "or", "set", "toggle", "unset"})  # a flag so named needs backticks
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}
INDENT = "  "

# These are narrower than what story.lark reads, so whatever they match is safe to print bare.
WORD = re.compile(r"[\w%](?:[\w%~./@#-]|:(?=\w))*+")
SPEAKER = re.compile(r"(?!optional )\w[\w.'’-]*+(?: [\w.'’-]++)*+")
ASSEMBLY_NAME = re.compile(r"(?:[^\W\d]|:)[\w:#.\[\]]*+")

_SPELLED = {character: f"\\{letter}" for letter, character in ESCAPES.items()} | {c: f"\\{c}" for c in '\\"`'}
_SPECIAL = {mark: re.compile(f"[{mark}\\\\\0-\x1f\x7f-\x9f\u2028\u2029]") for mark in '"`'}


def quote(text: str, mark: str = '"') -> str:
    return mark + _SPECIAL[mark].sub(lambda c: _SPELLED.get(c[0]) or f"\\u{ord(c[0]):04x}", text) + mark


def qualify(name: str, namespace: str) -> str:
    return name if ":" in name else f"{namespace}:{name}"


def unqualify(name: str, namespace: str) -> str:
    local = name.removeprefix(f"{namespace}:")
    return name if ":" in local else local
