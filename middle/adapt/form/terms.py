"""Flags, and the values that are made of them."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from ...bytecode.semantics import wrap
from ...graph.flags import compute

Constant: TypeAlias = bool | int | float | str

FRACTION, WHOLE = "÷", "whole"  # signs: dividing with a remainder kept, and cutting off the left side's


class Kind(Enum):
    LOCAL = auto()  # has a value only for a moment
    OWN = auto()  # only the story changes it
    SHARED = auto()  # the story changes it, and the game may give it any other value
    WORLD = auto()  # the game may change it at any time


@dataclass(eq=False, slots=True, repr=False)
class Flag:
    name: str
    start: Constant  # which gives it its type
    kind: Kind
    label: str = ""  # for the hub
    home: str = ""  # the file that declares it, if that is fixed
    is_kept: bool = False  # even if nothing reads it
    is_quiet: bool = False  # a change to it is no reason to offer an event
    bounds: tuple[int, int] | None = None
    remark: str = ""
    origin: str = ""  # the script or record that first asks for it

    def __repr__(self) -> str:
        return self.name

    @property
    def is_outside(self) -> bool:
        return self.kind in (Kind.SHARED, Kind.WORLD)


class BinaryOp(NamedTuple):
    """Any arithmetic. A number may have a fraction until `passes/numbers.py` has run."""

    sign: str
    left: "Term"
    right: "Term"


class Test(NamedTuple):
    """A flag that is true or false is tested by "eq" with True or False."""

    op: str
    left: "Term"
    right: "Term"


class Group(NamedTuple):
    is_all: bool
    parts: "tuple[Test | Group, ...]"


class Shown(NamedTuple):
    """A value in a text."""

    value: "Term"
    decimals: int = 0


Term: TypeAlias = Constant | Flag | BinaryOp
Condition: TypeAlias = bool | Test | Group
Text: TypeAlias = tuple[str | Shown, ...]
Expression: TypeAlias = Term | Test | Group


def read(flag: Flag) -> Expression:
    return Test("eq", flag, True) if type(flag.start) is bool else flag


def is_on(flag: Flag) -> Test:
    return Test("eq", flag, True)


def is_off(flag: Flag) -> Test:
    return Test("eq", flag, False)


def plain(number: float) -> int | float:
    return int(number) if abs(number) < 2**31 and number == int(number) else number


def calculate(sign: str, left: Term, right: Term) -> Term:
    if isinstance(left, int | float) and isinstance(right, int | float):
        if sign == WHOLE:
            return wrap(int(left))
        if sign == FRACTION:
            return plain(left / right) if right else 0
        if isinstance(left, int) and isinstance(right, int):
            return compute(sign, left, right)
        return plain({"+": left + right, "-": left - right}.get(sign, left * right))
    if (sign in "+-" and right == 0) or (sign in ("*", "/", FRACTION) and right == 1):
        return left
    if sign in "+*" and isinstance(left, int | float):
        return calculate(sign, right, left)
    if sign in "+-" and isinstance(right, int | float) and right < 0:
        return BinaryOp("-" if sign == "+" else "+", left, -right)
    if sign == WHOLE and isinstance(left, BinaryOp) and left.sign == WHOLE:
        return left
    # To divide by zero gives 0 in every form of a story, but may not be written.
    return 0 if sign in ("*", "/", "%", FRACTION) and right == 0 else BinaryOp(sign, left, right)


def flags_in(*values: object) -> list[Flag]:
    """In terms, conditions and texts, with repeats."""
    found, waiting = [], [*values]
    for value in waiting:
        if type(value) is Flag:
            found.append(value)
        elif isinstance(value, tuple):
            waiting += value
    return found


def joined(*pieces: str | Shown) -> Text:
    text: list[str | Shown] = []
    for piece in pieces:
        if isinstance(piece, Shown) and isinstance(piece.value, Constant):
            piece = spelled(piece.value, piece.decimals)
        if isinstance(piece, str) and text and isinstance(text[-1], str):
            text[-1] += piece
        elif piece:
            text.append(piece)
    return tuple(text)


def spelled(value: Constant, decimals: int) -> str:
    return str(value) if isinstance(value, str | bool) else f"{value:.{decimals}f}"
