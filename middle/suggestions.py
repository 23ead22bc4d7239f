"""Near misses among the names in a file, of which there can be very many."""

from collections.abc import Collection

from .diagnostics import nearest_spelling

_MAX_COMPARED = 20_000


class Suggestions:
    """Each suggestion searches every name, so they stop once enough have been compared."""

    def __init__(self) -> None:
        self._compared = 0

    def __call__(self, word: str, names: Collection[str], namespace: str = "") -> str:
        """A remedy that names the nearest, or "" if none is near."""
        nearest = self.nearest(word, names, namespace)
        return "" if nearest is None else f"did you mean '{nearest.removeprefix(f'{namespace}:')}'?"

    def nearest(self, word: str, names: Collection[str], namespace: str = "") -> str | None:
        """The namespace is not compared, or it would make all its names look alike."""
        if self._compared >= _MAX_COMPARED:
            return None
        self._compared += len(names)
        short = {name.removeprefix(f"{namespace}:"): name for name in names}
        nearest = nearest_spelling(word.removeprefix(f"{namespace}:"), short)
        return None if nearest is None else short[nearest]
