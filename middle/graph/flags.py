"""What conditions and flag operations mean."""

import math
import operator
from collections.abc import Mapping, MutableMapping
from typing import Any

from .ir import Condition, FlagValue, Json

_ORDERINGS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
_MAX_EXACT = 2**53  # a double holds every whole number up to this


class FlagError(Exception):
    """An operation met a flag of the wrong type."""


def _rounded(value: Any) -> Any:
    """The engine's numbers are doubles, whereas Python's whole numbers are exact at any size."""
    if type(value) is not int or -_MAX_EXACT <= value <= _MAX_EXACT:
        return value
    try:
        return int(float(value))
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def holds(condition: Condition, flags: Mapping[str, FlagValue]) -> bool:
    if "flag" not in condition:
        if "not" in condition:
            return not holds(condition["not"], flags)
        if "all" in condition:
            return all(holds(part, flags) for part in condition["all"])
        return any(holds(part, flags) for part in condition["any"])
    op, value = condition["op"], flags.get(condition["flag"])
    if op in ("set", "unset"):
        return value is not None if op == "set" else value is None
    value, wanted = _rounded(value), _rounded(condition["value"])
    if op in ("eq", "ne"):
        # Python takes True for 1, and the IR does not.
        is_equal: bool = value == wanted and isinstance(value, bool) == isinstance(wanted, bool)
        return is_equal if op == "eq" else not is_equal
    return value is not None and not isinstance(value, bool | str) and bool(_ORDERINGS[op](value, wanted))


def apply(operation: Json, flags: MutableMapping[str, FlagValue]) -> None:
    flag, op = operation["flag"], operation["op"]
    if op == "set":
        flags[flag] = _rounded(operation["value"])
    elif op == "unset":
        flags.pop(flag, None)
    elif op == "toggle":
        value = flags.get(flag, False)
        if not isinstance(value, bool):
            raise FlagError(f"cannot toggle {flag}: it holds {value!r}, not true or false")
        flags[flag] = not value
    else:
        value = flags.get(flag, 0)
        if isinstance(value, bool | str):
            raise FlagError(f"cannot add to {flag}: it holds {value!r}, not a number")
        total = _rounded(_rounded(value) + _rounded(operation["value"]))
        if not math.isfinite(total):
            raise FlagError(f"cannot add to {flag}: the sum is not a finite number")
        flags[flag] = total
