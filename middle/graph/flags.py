"""What conditions, flag operations and linked expressions mean."""

import math
from collections.abc import Mapping, MutableMapping
from typing import Any

from ..bytecode.semantics import OPERATIONS
from ..bytecode.values import INT_MAX, INT_MIN
from .comparisons import HOLDS, ORDERINGS
from .expressions import OPCODES, Arithmetic, Assignment, Bounds, Comparison, Condition, Expression, Fill, Read, Truth
from .ir import FlagValue, Json
from .spelling import spelled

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
    if isinstance(condition, Comparison):
        return bool(HOLDS[condition.op](evaluate(condition.left, flags), evaluate(condition.right, flags)))
    if "flag" not in condition:
        if "not" in condition:
            return not holds(condition["not"], flags)
        is_all = "all" in condition
        for part in condition["all" if is_all else "any"]:
            if holds(part, flags) is not is_all:
                return not is_all
        return is_all
    op, value = condition["op"], flags.get(condition["flag"])
    if op in ("set", "unset"):
        return value is not None if op == "set" else value is None
    wanted = condition["value"]
    if op in ("eq", "ne"):
        # Python takes True for 1, and the IR does not.
        is_truth = type(value) is bool or type(wanted) is bool
        is_equal: bool = value is wanted if is_truth else _rounded(value) == _rounded(wanted)
        return is_equal if op == "eq" else not is_equal
    is_number = value is not None and not isinstance(value, bool | str)
    return is_number and bool(ORDERINGS[op](_rounded(value), _rounded(wanted)))


def compute(sign: str, left: int, right: int) -> int:
    """Papyrus leaves the result of a zero divisor undefined. Here it is 0, in every form of a story."""
    return 0 if sign in "/%" and right == 0 else int(OPERATIONS[OPCODES[sign]](left, right))


def clamped(number: int, bounds: Bounds | None) -> int:
    return min(max(number, bounds[0]), bounds[1]) if bounds else number


def evaluate(expression: Expression | Truth, flags: Mapping[str, FlagValue]) -> Any:
    """Raises FlagError for a flag that someone else has given another type."""
    match expression:
        case Truth():
            return holds(expression.condition, flags)
        case Read(flag, default):
            value = flags.get(flag, default)
            if type(value) is float and value.is_integer():
                value = int(value)
            if type(value) is not type(default) or (type(value) is int and not INT_MIN <= value <= INT_MAX):
                raise FlagError(f"cannot compute with {flag}: it holds {value!r}")
            return value
        case Arithmetic(sign, left, right):
            return compute(sign, evaluate(left, flags), evaluate(right, flags))
    return expression


def filled(text: Any, flags: Mapping[str, FlagValue]) -> Any:
    """A text of the IR."""
    if isinstance(text, Fill):
        return "".join(spelled(evaluate(piece, flags)) for piece in text.pieces)
    return [run | {"text": filled(run["text"], flags)} for run in text] if isinstance(text, list) else text


def apply(operation: Json | Assignment, flags: MutableMapping[str, FlagValue]) -> None:
    if isinstance(operation, Assignment):
        flags[operation.flag] = clamped(evaluate(operation.value, flags), operation.bounds)
        return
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
