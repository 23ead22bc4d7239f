"""The routines of arithmetic. They work on the scratch flag `sum`, and leave every other number as they found it."""

from ..graph.expressions import Bounds
from ..rich.model import Variable
from .moves import BINARY, INT_BOUNDS, OCTAL, clamp, move, move_signed, wrap
from .writer import Label, Writer, is_set, test

SUM, QUOTIENT = "sum", "quotient"


def signed(bits: int) -> Bounds:
    return -(2 ** (bits - 1)), 2 ** (bits - 1) - 1


def add(out: Writer, flag: str, variable: Variable, factor: int) -> None:
    """sum += factor * flag. Moving empties a flag, so a copy is moved back."""
    total, copy, (low, high), done = out.scratch(SUM), out.scratch("copy"), variable.bounds or INT_BOUNDS, Label()
    with out.unless(is_set(flag)):
        out.add({total: factor * int(variable.start)})
        out.jump(done)
    out.set({copy: 0})
    out.add({flag: -low, total: factor * low})
    move(out, flag, high - low, {total: factor, copy: 1}, OCTAL)
    out.add({flag: low})
    move(out, copy, high - low, {flag: 1}, OCTAL)
    out.place(done)


def store(out: Writer, flag: str, variable: Variable) -> None:
    """flag = sum, clamped."""
    total, bounds = out.scratch(SUM), variable.bounds or INT_BOUNDS
    clamp(out, total, INT_BOUNDS, bounds)
    out.set({flag: 0})
    move_signed(out, total, bounds, {flag: 1}, OCTAL)


def multiply(out: Writer, left: str, bits: int) -> None:
    """sum *= left, by halving the one and doubling the other. A negative number halves down to -1."""
    total, right, half, double = map(out.scratch, (SUM, "right", "half", "double"))
    narrow, wide = signed(bits), signed(min(2 * bits, 32))
    again, done = Label(), Label()
    out.set({right: 0, half: 0, double: 0})
    move_signed(out, total, narrow, {right: 1}, BINARY)
    out.place(again)
    out.jump(done, test(right, "eq", 0))
    with out.unless(test(right, "ne", -1)):
        move_signed(out, left, wide, {total: -1}, BINARY)
        out.jump(done)
    out.add({right: -narrow[0], half: narrow[0] // 2})
    move(out, right, narrow[1] - narrow[0], {half: 1}, BINARY, unit=2)
    with out.unless(test(right, "eq", 0)):
        move_signed(out, left, wide, {total: 1, double: 2}, BINARY)
        out.set({right: 0})
    move_signed(out, left, wide, {double: 2}, BINARY)
    wrap(out, double, (2 * wide[0], 2 * wide[1]) if bits == 32 else wide)
    move_signed(out, double, wide, {left: 1}, BINARY)
    move_signed(out, half, narrow, {right: 1}, BINARY)
    out.jump(again)
    out.place(done)


def divide_by(out: Writer, divisor: int, bits: int) -> None:
    """quotient = sum / divisor, and sum %= divisor."""
    total, quotient, sign = out.scratch(SUM), out.scratch(QUOTIENT), 1 if divisor > 0 else -1
    low, high = signed(bits)
    out.set({quotient: 0})
    move(out, total, high, {quotient: sign}, BINARY, unit=abs(divisor))
    move(out, total, low, {quotient: -sign}, BINARY, unit=-abs(divisor))


def divide(out: Writer, left: str, bits: int) -> None:
    """quotient = left / sum, and sum = left % sum; both 0 if sum is.

    Long division of the magnitudes: the divisor doubles for as long as it can be taken away, and then halves again.
    """
    names = (SUM, QUOTIENT, "remainder", "divisor", "place", "copy", "sign", "remainder-sign", "is-rising")
    total, quotient, rest, divisor, place, copy, sign, rest_sign, is_rising = map(out.scratch, names)
    most, again, finish, done = 2**bits, Label(), Label(), Label()

    def take_magnitude(source: str, target: str, *signs: str) -> None:
        with out.unless(test(source, "ge", 0)):
            out.change(*({"flag": flag, "op": "toggle"} for flag in signs))
        move(out, source, most // 2, {target: 1}, BINARY)
        move(out, source, -most // 2, {target: 1}, BINARY, unit=-1)

    def add_to(target: str, source: str, factor: int) -> None:
        move(out, source, most, {target: factor, copy: 1}, BINARY)
        move(out, copy, most, {source: 1}, BINARY)

    def scale(flag: str, times: int, per: int) -> None:
        move(out, flag, most, {copy: times}, BINARY, unit=per)
        move(out, copy, most, {flag: 1}, BINARY)

    def negate_unless(is_positive: str, flag: str) -> None:
        with out.unless(test(is_positive, "eq", True)):
            move(out, flag, most // 2, {copy: 1}, BINARY)
            move(out, copy, most // 2, {flag: -1}, BINARY)

    out.set({quotient: 0, rest: 0, divisor: 0, place: 1, copy: 0, sign: True, rest_sign: True, is_rising: True})
    out.jump(done, test(total, "eq", 0))
    take_magnitude(total, divisor, sign)
    take_magnitude(left, rest, sign, rest_sign)
    out.place(again)
    add_to(rest, divisor, -1)
    with out.unless(test(rest, "lt", 0)):
        add_to(quotient, place, 1)
    with out.unless(test(rest, "ge", 0)):
        add_to(rest, divisor, 1)
        out.set({is_rising: False})
    with out.unless(test(is_rising, "eq", False)):
        scale(divisor, 2, 1)
        scale(place, 2, 1)
        out.jump(again)
    out.jump(finish, test(place, "eq", 1))
    scale(divisor, 1, 2)
    scale(place, 1, 2)
    out.jump(again)
    out.place(finish)
    negate_unless(sign, quotient)
    move(out, rest, most // 2, {total: 1}, BINARY)
    negate_unless(rest_sign, total)
    out.place(done)


def take_quotient(out: Writer, bits: int) -> None:
    """sum = quotient"""
    most = 2 ** (bits - 1)
    out.set({out.scratch(SUM): 0})
    move_signed(out, out.scratch(QUOTIENT), (-most, most), {out.scratch(SUM): 1}, BINARY)
