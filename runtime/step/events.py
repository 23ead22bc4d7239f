"""What one step of a play does."""

from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from ...middle.diagnostics import Diagnostic
from ...middle.graph.ir import Edge, Json, Text


class Option(NamedTuple):
    """A shown option. `hint` says why it is not enabled."""

    text: Text
    enabled: bool = True
    hint: Text | None = None


@dataclass(slots=True)
class Say:
    speaker: Text | None  # None for narration
    text: Text
    voice: str | None


@dataclass(slots=True)
class Wait:
    ms: int


@dataclass(slots=True)
class Direction:
    op: str
    args: Json


@dataclass(slots=True)
class Extension:
    """An instruction that is not core."""

    op: str
    args: Json
    is_optional: bool


@dataclass(slots=True)
class SetFlags:
    operations: list[Json]


@dataclass(slots=True)
class Jump:
    """Also a `return`, which is taken; and a step whose condition fails, which is not."""

    is_taken: bool


@dataclass(slots=True)
class Choice:
    """Needs an answer: the position of an enabled option."""

    prompt: Text | None
    options: list[Option]
    edges: list[int | None]  # each option's, by its position in the graph; None where the node goes on

    @property
    def answers(self) -> list[int]:
        return [position for position, option in enumerate(self.options) if option.enabled]


@dataclass(slots=True)
class Draw:
    """Needs an answer: the position, among these weighted edges, of the one that is drawn."""

    weights: list[float]
    edges: list[int]

    @property
    def answers(self) -> list[int]:
        return list(range(len(self.edges)))

    def answer_for(self, random_number: float) -> int:
        """`random_number` is at least 0 and less than 1."""
        heaviest = max(self.weights)  # dividing by it keeps the sum finite
        bounds = list(accumulate(weight / heaviest for weight in self.weights))
        roll = random_number * bounds[-1]
        return next((position for position, bound in enumerate(bounds) if roll < bound), len(bounds) - 1)


@dataclass(slots=True)
class Continue:
    """The option that was picked has no edge."""


@dataclass(slots=True)
class Take:
    """The play leaves its node."""

    index: int  # in the graph's `edges`
    edge: Edge


@dataclass(slots=True)
class Enter:
    """The play comes to a node, by an edge or a call."""


@dataclass(slots=True)
class End:
    """The play is over."""


@dataclass(slots=True)
class Fault:
    """The play cannot go on."""

    diagnostic: Diagnostic


Event: TypeAlias = (
    Say | Wait | Direction | Extension | SetFlags | Jump | Choice | Draw | Continue | Take | Enter | End | Fault
)
