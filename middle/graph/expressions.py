"""What a rich graph may have where the IR has only a constant. These are objects, so no JSON can be taken for one."""

import gc
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from ..bytecode import opcodes as ops

OPCODES = {"+": ops.IADD, "-": ops.ISUB, "*": ops.IMUL, "/": ops.IDIV, "%": ops.IMOD}

Bounds: TypeAlias = tuple[int, int]  # the least and the greatest


@dataclass(frozen=True, slots=True)
class Read:
    """A flag's value. Linking fills in `default`, which stands for it while it is unset, and has its type."""

    flag: str
    default: bool | int | str | None = None


@dataclass(frozen=True, slots=True)
class Visits:
    """How often a node has been entered. Linking makes it a Read."""

    target: str


@dataclass(frozen=True, slots=True)
class Arithmetic:
    """On Papyrus's 32-bit ints. `-x` is `0 - x`."""

    sign: str
    left: "Expression"
    right: "Expression"


Expression: TypeAlias = bool | int | float | str | Read | Visits | Arithmetic


@dataclass(frozen=True, slots=True)
class Comparison:
    """A leaf of a condition. Once linked, its two sides have one type, and only whole numbers are ordered."""

    op: str
    left: Expression
    right: Expression


Condition: TypeAlias = dict[str, Any] | Comparison


@dataclass(frozen=True, slots=True)
class Truth:
    """Whether a condition holds, as the value of an Assignment."""

    condition: Condition


@dataclass(frozen=True, slots=True)
class Assignment:
    """An operation of a `core:set`. Linking makes `sign` "=", and gives the `bounds` that the value is clamped to."""

    flag: str
    value: Expression | Truth
    sign: str = "="
    bounds: Bounds | None = None


@dataclass(frozen=True, slots=True)
class Fill:
    """A string with values in it, as a text or as the text of a run."""

    pieces: tuple[Expression, ...]

    def __str__(self) -> str:
        return "".join(piece for piece in self.pieces if isinstance(piece, str))


def parts_of(data: Any) -> Iterator[Any]:
    """It and everything inside it, in written order. This does not recurse, so it suits what is not yet checked."""
    pending = [data]
    while pending:
        yield (part := pending.pop())
        match part:
            case str() | tuple():  # the commonest, which would otherwise be tried as each of those below
                pass
            case dict():
                pending += reversed(part.values())
            case list(inner) | Fill(inner):
                pending += reversed(inner)
            case Arithmetic(_, left, right) | Comparison(_, left, right):
                pending += (right, left)
            case Truth(inner) | Assignment(_, inner):
                pending.append(inner)


def runs_of(text: Any) -> list[dict[str, Any]]:
    return text if isinstance(text, list) else [{"text": text}]


def pieces_of(text: Any) -> Iterator[Expression]:
    for run in runs_of(text):
        yield from run["text"].pieces if isinstance(run["text"], Fill) else [run["text"]]


def has_values(text: Any) -> bool:
    return any(isinstance(run["text"], Fill) for run in text) if isinstance(text, list) else isinstance(text, Fill)


def flags_read(data: Any) -> Iterator[str]:
    """By the expressions in it."""
    return (part.flag for part in parts_of(data) if isinstance(part, Read))


def flag_changed(operation: dict[str, Any] | Assignment) -> str:
    return operation.flag if isinstance(operation, Assignment) else str(operation["flag"])


def has_expression(data: Any) -> bool:
    """Every graph that is read is asked this, and the collector lists what a dict holds faster than a loop can."""
    level = [data]
    while level and {Assignment, Comparison, Fill}.isdisjoint(map(type, level)):
        level = gc.get_referents(*(part for part in level if isinstance(part, dict | list)))
    return bool(level)
