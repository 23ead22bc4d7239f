"""Near misses among the names in a file, of which there can be very many."""

from collections.abc import Collection

from .diagnostics import did_you_mean

_MAX_COMPARED = 20_000


class Suggestions:
    """Each suggestion searches every name, so they stop once enough have been compared."""

    def __init__(self) -> None:
        self._compared = 0

    def __call__(self, word: str, names: Collection[str], namespace: str = "") -> str:
        """The namespace is left out, or it would make all its names look alike."""
        if self._compared >= _MAX_COMPARED:
            return ""
        self._compared += len(names)
        prefix = f"{namespace}:"
        return did_you_mean(word.removeprefix(prefix), (name.removeprefix(prefix) for name in names))
