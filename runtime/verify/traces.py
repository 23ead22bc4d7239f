"""What a run did, and where two runs part."""

import math
import re
from collections.abc import Callable, Collection, Iterable, MutableMapping, Sequence
from typing import Any, NamedTuple

from ..objects import GameObject, StructValue

Event = tuple[Any, ...]

_FLOAT_ERROR = 1e-6  # of 32 bits


class Trace(NamedTuple):
    events: list[Event]
    stop: str | None  # why the run did not finish
    variables: MutableMapping[str, Any]  # the script's; one that the run left alone is drawn when it is looked up
    values: MutableMapping[str, Any]  # the game's flags, likewise
    steps: int
    was_tolerant: bool  # two floats that differ have compared equal


def snapshot(value: Any, depth: int = 0) -> Any:
    """A value as it is now, in a form that two runs can compare."""
    if isinstance(value, list):
        return tuple(snapshot(item, depth + 1) for item in value[:200]) if depth < 4 else "..."
    if isinstance(value, StructValue):
        return snapshot([item for _, item in sorted(value.members.items())], depth)
    return f"<{value.name}>" if isinstance(value, GameObject) else value


class Differ:
    def __init__(self, respelt: Collection[str]) -> None:
        """`respelt` are the strings that the script may have in any case, and its graphs have in one."""
        self._respelt = {text.lower() for text in respelt if text}

    def is_same(self, left: Any, right: Any, error: float = _FLOAT_ERROR) -> bool:
        if left == right:
            return True
        if isinstance(left, tuple) and isinstance(right, tuple):
            return len(left) == len(right) and all(map(self.is_same, left, right))
        if isinstance(left, str) and isinstance(right, str):
            return left.lower() == right.lower() and self._folded(left) == self._folded(right)
        if type(left) is float and type(right) in (int, float):
            is_close = math.isclose(left, right, rel_tol=_FLOAT_ERROR, abs_tol=error)
            return is_close or (math.isnan(left) and math.isnan(right))
        return False

    def _folded(self, text: str) -> str:
        for respelt in self._respelt:
            text = re.sub(re.escape(respelt), lambda match: match[0].lower(), text, flags=re.IGNORECASE)
        return text

    def traces(self, expected: Trace, actual: Trace, variables: Collection[str]) -> str | None:
        """`variables` are the script's own. Compiling back may add others."""
        if difference := self.events(expected.events, actual.events, actual.stop or "ends"):
            return difference
        if expected.stop:
            return None
        keys = [key for key in {*expected.variables, *actual.variables} if key in variables]
        flags = [flag for flag in {*expected.values, *actual.values} if flag in expected.values]
        return self.values(keys, expected.variables.__getitem__, actual.variables.__getitem__) or self.values(
            flags, expected.values.__getitem__, actual.values.__getitem__
        )

    def events(self, expected: Sequence[Event], actual: Sequence[Event], stop: str | None) -> str | None:
        """The graph may go on past what is expected."""
        for position, (wanted, got) in enumerate(zip(expected, actual, strict=False), 1):
            if not self.is_same(wanted, got):
                return f"at step {position}, the script does {_describe(wanted)}, and the graph {_describe(got)}"
        if len(actual) < len(expected):
            return (
                f"at step {len(actual) + 1}, the script does {_describe(expected[len(actual)])}, and the graph {stop}"
            )
        return None

    def values(
        self,
        names: Iterable[str],
        expected: Callable[[str], Any],
        actual: Callable[[str], Any],
        error: float = _FLOAT_ERROR,
    ) -> str | None:
        for name in sorted(names):
            if not self.is_same(wanted := snapshot(expected(name)), got := snapshot(actual(name)), error):
                return f"the script leaves {name} at {wanted!r}, and the graph at {got!r}"
        return None


def _describe(event: Event) -> str:
    return f"[{' '.join([event[0], *map(repr, event[1:])])[:200]}]"
