"""All that is left to chance in one run: starting values, the game's answers, the reader's picks and the rolls.

Each draw has a key, and depends on that and the seed alone. So every version of a function gets the same values,
whatever it asks first, and a search can change one value and keep the rest.
"""

from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from ...middle.bytecode.semantics import CASTS, as_type
from ..objects import Array, GameObject, StructValue

_COMMON_OBJECTS = ("form A", "form B")  # any answer may be one of these, so that two are sometimes the same


class Trial(NamedTuple):
    seed: str
    # How often the game gives one answer to one question, as a story's flags do. Then it changes its mind, or no wait
    # for it would end.
    repeats: int
    fixed: tuple[tuple[str, Any], ...] = ()  # draws that the search has decided; an object goes by its name

    def fixing(self, key: str, value: Any) -> "Trial":
        return self._replace(fixed=tuple(sorted((dict(self.fixed) | {key: value}).items())))


class Pool(NamedTuple):
    """What values are drawn from."""

    numbers: Sequence[float]
    strings: Sequence[str]
    records: Mapping[str, str]  # the types of the objects in the script's properties, by name
    likely: Callable[[str], Sequence[str]]  # those of them that a value of a type should often be
    is_a: Callable[[str, str], bool]
    spelling: Callable[[str], str]  # the one that the graphs have for a string


class Draws:
    def __init__(self, trial: Trial, pool: Pool) -> None:
        self.seed, self.pool, self.fixed = trial.seed, pool, dict(trial.fixed)
        self.made: dict[str, Any] = {}
        self.latest: str | None = None  # the key that was last asked for
        self._objects: dict[str, GameObject] = {}

    def chance(self, key: str) -> float:
        return self._random(key).random()

    def value(self, key: str, type_name: str) -> Any:
        self.latest = key
        if key not in self.made:
            is_fixed = key in self.fixed
            self.made[key] = self._fixed(key, type_name) if is_fixed else self._value(self._random(key), type_name)
        return self.made[key]

    def index(self, key: str, count: int, is_low: bool = False) -> int:
        """`is_low` favours the first few."""
        random = self._random(key)
        drawn = min(random.randrange(count) for _ in range(3 if is_low else 1))
        self.latest, self.made[key] = key, int(self.fixed.get(key, drawn)) % count
        return int(self.made[key])

    def fraction(self, key: str) -> float:
        """Never near a round one, where the VM's float tolerance would decide."""
        return float(self.fixed.get(key) or (self._random(key).randrange(100) + 0.37) / 100)

    def leftover(self, key: str, type_name: str) -> Any:
        return as_type(self._random(f"{key} left").randrange(4), type_name)

    def object(self, name: str, type_name: str = "form") -> GameObject:
        if name not in self._objects:
            self._objects[name] = GameObject(self.pool.records.get(name, type_name), name)
        return self._objects[name]

    def can_be(self, value: GameObject, type_name: str) -> bool:
        """One record may have several scripts, so most casts succeed."""
        key = type_name.lower()
        is_certain = key in ("form", "scriptobject") or self.pool.is_a(value.type, key)
        return is_certain or self.chance(f"{value.name} as {key}") < 0.85

    def _random(self, key: str) -> Random:
        return Random(f"{self.seed} {key}")

    def _fixed(self, key: str, type_name: str) -> Any:
        value = self.fixed[key]
        if type_name.lower() in (*CASTS, "var") or value is None:
            return as_type(self.pool.spelling(value) if isinstance(value, str) else value, type_name)
        random = self._random(key)
        if isinstance(value, str) and self.can_be(known := self.object(value, value.rpartition(" ")[0]), type_name):
            return known
        return self._reference(random, type_name.lower())

    def _value(self, random: Random, type_name: str) -> Any:
        """Near the script's own constants, which are the ones that its branches tell apart."""
        kind = type_name.lower()
        if kind == "bool":
            return random.random() < 0.5
        if kind in ("int", "float"):
            offset = random.choice((0, 0, 1, 1, -1, 0.5 if kind == "float" else 0))
            return as_type(float(random.choice(self.pool.numbers) + offset), kind)
        if kind in ("string", "var"):
            return self.pool.spelling(random.choice(self.pool.strings))
        if kind in ("none", "") or random.random() < 0.15:
            return None
        if random.random() < 0.4 and not (kind.endswith("[]") or "#" in kind):
            known = self.object(random.choice(self.pool.likely(kind) or _COMMON_OBJECTS))
            if self.can_be(known, kind):
                return known
        return self._reference(random, kind)

    def _reference(self, random: Random, kind: str) -> Any:
        if kind.endswith("[]"):
            return Array(self._value(random, kind[:-2]) for _ in range(random.choice((1, 2, 3, 12))))
        return StructValue(kind, {}) if "#" in kind else self.object(f"{kind} {random.randrange(10**6)}", kind)
