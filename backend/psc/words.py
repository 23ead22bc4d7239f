"""Names and constants as Papyrus source spells them. `warn` is told of what source cannot say."""

import math
import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache

from ...middle.bytecode.values import BOOL, FLOAT, INT, INT_MIN, STRING, Value, bits_float, shortest
from ...middle.names import PAPYRUS_KEYWORDS

Warn = Callable[[str], None]

_ESCAPES = {"\n": "\\n", "\t": "\\t", '"': '\\"', "\\": "\\\\"}
_ESCAPED = re.compile(r'["\\\x00-\x1f]')


@lru_cache(maxsize=4096)
def legal(name: str) -> str:
    """The nearest name that source allows."""
    word = re.sub(r"[^A-Za-z0-9_]", "_", name.removeprefix("::"))
    return f"_{word}" if not word or word[0].isdigit() or word.lower() in PAPYRUS_KEYWORDS else word


def identifier(name: str, warn: Warn) -> str:
    if (word := legal(name)) != name:
        warn(f"source cannot have the name {quoted(name, lambda message: None)}, so it is {word}")
    return word


def quoted(text: str, warn: Warn) -> str:
    def escape(found: re.Match[str]) -> str:
        if found[0] not in _ESCAPES:
            warn(f"a string in source cannot hold U+{ord(found[0]):04X}, so it has \\x{ord(found[0]):02X} there")
        return _ESCAPES.get(found[0]) or f"\\x{ord(found[0]):02X}"

    return f'"{_ESCAPED.sub(escape, text)}"'


def constant(value: Value, warn: Warn) -> str:
    kind, data = value
    if kind == STRING:
        return quoted(data, warn)
    if kind == INT:
        return "0x80000000" if data == INT_MIN else str(data)  # whose digits alone are too many for an int
    if kind == FLOAT:
        return _float(bits_float(data), warn)
    return str(bool(data)) if kind == BOOL else "None"


def _float(number: float, warn: Warn) -> str:
    if not math.isfinite(number):
        word = "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
        warn(f"source has no constant for the float {word}")
        return word
    digits = f"{Decimal(repr(shortest(number))):f}"  # source has no exponents
    return digits if "." in digits else f"{digits}.0"


def doc_lines(text: str) -> list[str]:
    """One that has a closing brace, which would end it, becomes a comment."""
    lines = re.split(r"\r\n|[\r\n]", text)
    return [*map(comment, lines)] if "}" in text else ["{" + "\n".join(lines) + "}"]


def comment(text: str) -> str:
    """A backslash at its end would take in the next line."""
    return f"; {text}{' ;' * text.rstrip().endswith(chr(92))}".rstrip()
