"""Operands and default values."""

import math
import struct
from functools import lru_cache
from typing import Any, NamedTuple

# A value's kind is its type byte in a PEX file.
NULL, NAME, STRING, INT, FLOAT, BOOL = range(6)
FLAG = 6  # only in graphs: an operand that is a story flag

INT_MIN, INT_MAX = -(2**31), 2**31 - 1

_FLOAT, _BITS = struct.Struct("<f"), struct.Struct("<I")


class Value(NamedTuple):
    """`data` is None, the text, the int, a float's 32 bits or a bool's byte.

    Bits keep NaN payloads and the sign of zero, and make equal values exactly those that are written alike.
    """

    kind: int
    data: Any = None


NONE = Value(NULL)
TRUE, FALSE = Value(BOOL, 1), Value(BOOL, 0)
SELF = Value(NAME, "self")


# A script has the same few again and again, and a NamedTuple is slower to build than to look up.
@lru_cache(maxsize=4096)
def text_value(kind: int, text: str) -> Value:
    return Value(kind, text)


def name(text: str) -> Value:
    return text_value(NAME, text)


def literal(value: bool | int | float | str | None) -> Value:
    if value is None:
        return NONE
    if isinstance(value, bool):
        return TRUE if value else FALSE
    if isinstance(value, float):
        return Value(FLOAT, float_bits(value))
    return Value(INT if isinstance(value, int) else STRING, value)


def constant(value: Value) -> Any:
    """A literal as a Python value."""
    if value.kind == FLOAT:
        return bits_float(value.data)
    return bool(value.data) if value.kind == BOOL else value.data


def float_bits(number: float) -> int:
    """The nearest 32-bit float; infinity past its range."""
    try:
        packed = _FLOAT.pack(number)
    except OverflowError:
        packed = _FLOAT.pack(math.inf if number > 0 else -math.inf)
    return int.from_bytes(packed, "little")


def bits_float(bits: int) -> float:
    number: float = _FLOAT.unpack(_BITS.pack(bits))[0]
    return number


def float32(number: float) -> float:
    return bits_float(float_bits(number))


def shortest(number: float) -> float:
    """The float with the fewest digits that has the same 32 bits: 0.1, not 0.10000000149."""
    if number.is_integer() and abs(number) < 2**24:
        return number
    bits = float_bits(number)
    return next(
        (short for digits in range(1, 10) if float_bits(short := float(f"{number:.{digits}g}")) == bits), number
    )
