"""A flag's value as text, and back."""

import json
import math
import re

from .ir import FlagValue

WHOLE_NUMBER = re.compile(r"[+-]?[0-9]{1,19}")
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")


def spelled(value: FlagValue) -> str:
    """As a text shows it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def literal_text(value: FlagValue | None) -> str:
    """As a message or a playthrough shows it, with a string in quotes."""
    return "unset" if value is None else json.dumps(value, ensure_ascii=False)


def typed_value(text: str) -> FlagValue:
    """As a person gives one: `true`, `false` and numbers are themselves, and the rest is text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if WHOLE_NUMBER.fullmatch(text):
        return int(text)
    if _NUMBER.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
