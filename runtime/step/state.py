"""All that decides how a play goes on. A state never changes, so it is its own copy, and can be a key."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ...middle.graph.flags import apply
from ...middle.graph.ir import FlagValue, Json
from ...middle.rich.model import written_node

EdgeKey = tuple[str, int]  # a graph's id, and a position in its `edges`


class Position(NamedTuple):
    graph: str
    node: str
    instruction: int = 0  # the next to run. Past the last, the node's edges are tried
    edge: int | None = None  # the one by which the play is leaving the node
    caller: "Position | None" = None  # where a `return` goes on

    @property
    def place(self) -> str:
        return f"{self.graph}#{written_node(self.node)}"


class FrozenFlags(Mapping[str, FlagValue]):
    """Equal only where the values' types are too, although Python takes True, 1 and 1.0 for one key.

    No condition takes True for 1. None tells 1 from 1.0, but the two are shown and saved differently.
    """

    __slots__ = ("_hash", "_values")

    def __init__(self, values: Mapping[str, FlagValue] | None = None) -> None:
        self._values = dict(values or {})
        self._hash: int | None = None

    def after(self, operations: Iterable[Json]) -> "FrozenFlags":
        """Raises FlagError."""
        changed = FrozenFlags(self._values)
        for operation in operations:
            apply(operation, changed._values)
        return changed

    def __getitem__(self, flag: str) -> FlagValue:
        return self._values[flag]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def _typed(self) -> frozenset[tuple[str, type, FlagValue]]:
        return frozenset(zip(self._values, map(type, self._values.values()), self._values.values(), strict=True))

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, FrozenFlags) and self._typed() == other._typed())

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(self._typed())
        return self._hash

    def __reduce__(self) -> tuple[type, tuple[dict[str, FlagValue]]]:
        return FrozenFlags, (self._values,)  # without the hash, which differs in another process

    def __repr__(self) -> str:
        return f"FrozenFlags({self._values!r})"


class State(NamedTuple):
    position: Position
    flags: FrozenFlags = FrozenFlags()
    spent: frozenset[EdgeKey] = frozenset()  # the `once` edges that were taken
    after_init: str | None = None  # while `<ns>:init` runs, the graph that is played next

    def with_flags(self, values: Mapping[str, FlagValue]) -> "State":
        """These set, and the others as they are."""
        return self._replace(flags=FrozenFlags({**self.flags, **values}))
