"""Arithmetic from the little that the IR has: a test against a constant, and `add` of one.

A number is moved from one flag to others a digit at a time, largest first, so the steps grow with its bits.
"""

from collections.abc import Callable

from ..bytecode.values import INT_MAX, INT_MIN
from ..graph.expressions import Bounds
from .writer import Label, Writer, test

INT_BOUNDS = (INT_MIN, INT_MAX)
# The fewest instructions, and the fewest steps that are worth their size: 11 digits, of 3 tests each, for 32 bits.
BINARY, OCTAL = 2, 8


def fits(bounds: Bounds, within: Bounds = INT_BOUNDS) -> bool:
    return within[0] <= bounds[0] and bounds[1] <= within[1]


def search(
    out: Writer, low: int, high: int, at_least: Callable[[int], dict[str, object]], found: Callable[[int], None]
) -> None:
    """A binary search among `low` to `high`. What `found` writes must not run on, but for `high`."""
    if low == high:
        found(low)
        return
    middle = (low + high + 1) // 2
    out.jump(upper_half := Label(), at_least(middle))
    search(out, low, middle - 1, at_least, found)
    out.place(upper_half)
    search(out, middle, high, at_least, found)


def move(out: Writer, source: str, most: int, targets: dict[str, int], radix: int, unit: int = 1) -> None:
    """Takes every whole `unit` out of `source`, and adds each target's amount for it.

    The source is between 0 and `most`, which has the sign of `unit`.
    """
    count, places = most // unit, [1]
    while places[-1] * radix <= count:
        places.append(places[-1] * radix)
    for place in reversed(places) if count > 0 else ():
        amounts = {source: -unit * place} | {flag: amount * place for flag, amount in targets.items()}
        _move_digit(out, source, unit * place, min(count // place, radix - 1), amounts)


def _move_digit(out: Writer, source: str, worth: int, greatest: int, amounts: dict[str, int]) -> None:
    def take(digit: int) -> None:
        out.add({flag: amount * digit for flag, amount in amounts.items()})
        if digit < greatest:
            out.jump(done)

    done, least = Label(), int(greatest == 1)
    if least:
        out.jump(done, test(source, "lt" if worth > 0 else "gt", worth))
    search(out, least, greatest, lambda digit: test(source, "ge" if worth > 0 else "le", digit * worth), take)
    out.place(done)


def move_signed(out: Writer, source: str, bounds: Bounds, targets: dict[str, int], radix: int) -> None:
    """Leaves the source 0."""
    low, high = bounds
    out.add({source: -low} | {flag: amount * low for flag, amount in targets.items()})
    move(out, source, high - low, targets, radix)


def wrap(out: Writer, flag: str, bounds: Bounds) -> None:
    """To 32 bits, as Papyrus does."""
    if fits(bounds):
        return
    laps = (bounds[0] - INT_MIN) // 2**32
    out.add({flag: -laps * 2**32})
    for bit in reversed(range(((bounds[1] - INT_MIN) // 2**32 - laps).bit_length())):
        with out.unless(test(flag, "lt", INT_MIN + 2 ** (32 + bit))):
            out.add({flag: -(2 ** (32 + bit))})


def clamp(out: Writer, flag: str, now: Bounds, bounds: Bounds) -> None:
    for end, op, is_past in ((bounds[0], "ge", now[0] < bounds[0]), (bounds[1], "le", now[1] > bounds[1])):
        if is_past:
            with out.unless(test(flag, op, end)):
                out.set({flag: end})
