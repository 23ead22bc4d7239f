"""What an operation is to be replaced by. Constant propagation carries it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..analysis.facts import Opaque
from ..form.blocks import Menu, Roll
from ..form.operations import Compute, Op
from ..form.variables import Operand


class Fork(NamedTuple):
    """Ends the block, with an edge for each result that a call can have."""

    terminator: Menu | Roll  # with no targets yet
    results: Sequence[Compute]  # each assigns its constant


@dataclass(slots=True)
class Rewrite:
    ops: Sequence[Op] = ()  # the computations among them are folded in their turn
    opaque: Opaque | None = None  # what the other operation among them yields
    runs_other_code: bool = False  # though none of them is a call
    fork: Fork | None = None


@dataclass(slots=True)
class Question:
    """An operation that the game answers, and the parts of the question's name."""

    op: Op
    subject: Sequence[Operand | str]
