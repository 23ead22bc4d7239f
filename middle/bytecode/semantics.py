"""How the game's VM converts, compares and computes. The interpreter and constant folding both follow this."""

import math
import re
from collections.abc import Callable
from typing import Any

from . import opcodes as ops
from .opcodes import Opcode
from .values import INT_MAX, INT_MIN, float32

FLOAT_TOLERANCE = 0.0001

_DEFAULTS = {"int": 0, "float": 0.0, "bool": False, "string": ""}
_LEADING_INT = re.compile(r"\s*[+-]?[0-9]{1,18}")
_LEADING_FLOAT = re.compile(r"\s*[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def wrap(number: int) -> int:
    return (number - INT_MIN) % 2**32 + INT_MIN


def default(type_name: str) -> Any:
    return _DEFAULTS.get(type_name.lower())


def to_int(value: Any) -> int:
    if isinstance(value, str):
        return wrap(int(leading[0])) if (leading := _LEADING_INT.match(value)) else 0
    if isinstance(value, float):
        return int(value) if INT_MIN <= value <= INT_MAX else INT_MIN  # what the processor gives, NaN included
    return int(value) if isinstance(value, int) else 0


def to_float(value: Any) -> float:
    if isinstance(value, str):
        return float32(float(leading[0])) if (leading := _LEADING_FLOAT.match(value)) else 0.0
    return float32(float(value)) if isinstance(value, int | float) else 0.0


def to_string(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6f}"
    if isinstance(value, list):
        return f"[{', '.join('[...]' if isinstance(item, list) else to_string(item) for item in value)}]"
    return str(value)


CASTS: dict[str, Callable[[Any], Any]] = {"int": to_int, "float": to_float, "bool": bool, "string": to_string}


def as_type(value: Any, type_name: str) -> Any:
    """What a variable of that type holds once it is given the value."""
    cast = CASTS.get(type_name.lower())
    if cast is None:
        return None if type_name.lower() == "none" else value
    return default(type_name) if value is None else cast(value)


def compare(left: Any, right: Any) -> float:
    """Negative, zero or positive; NaN for values that are neither equal nor ordered."""
    if isinstance(left, str) and isinstance(right, str):
        left, right = left.lower(), right.lower()
    elif not (isinstance(left, int | float) and isinstance(right, int | float)):
        return 0 if left is right or (not isinstance(left, list) and left == right) else math.nan
    elif isinstance(left, float) or isinstance(right, float):
        return 0 if left == right or abs(left - right) < FLOAT_TOLERANCE else left - right
    return int(left > right) - int(left < right)


def _quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


# The instructions whose result depends on their operands alone. A zero divisor raises ZeroDivisionError.
OPERATIONS: dict[Opcode, Callable[..., Any]] = {
    ops.IADD: lambda a, b: wrap(to_int(a) + to_int(b)),
    ops.ISUB: lambda a, b: wrap(to_int(a) - to_int(b)),
    ops.IMUL: lambda a, b: wrap(to_int(a) * to_int(b)),
    ops.IDIV: lambda a, b: wrap(_quotient(to_int(a), to_int(b))),
    ops.IMOD: lambda a, b: to_int(a) - _quotient(to_int(a), to_int(b)) * to_int(b),
    ops.INEG: lambda a: wrap(-to_int(a)),
    ops.FADD: lambda a, b: float32(to_float(a) + to_float(b)),
    ops.FSUB: lambda a, b: float32(to_float(a) - to_float(b)),
    ops.FMUL: lambda a, b: float32(to_float(a) * to_float(b)),
    ops.FDIV: lambda a, b: float32(to_float(a) / to_float(b)),
    ops.FNEG: lambda a: -to_float(a),
    ops.NOT: lambda a: not a,
    ops.STRCAT: lambda a, b: to_string(a) + to_string(b),
    ops.CMP_EQ: lambda a, b: compare(a, b) == 0,
    ops.CMP_LT: lambda a, b: compare(a, b) < 0,
    ops.CMP_LE: lambda a, b: compare(a, b) <= 0,
    ops.CMP_GT: lambda a, b: compare(a, b) > 0,
    ops.CMP_GE: lambda a, b: compare(a, b) >= 0,
}
