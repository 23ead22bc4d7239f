"""What the searches have found, in the steps of a Flow."""

from dataclasses import dataclass, field
from typing import NamedTuple

from .model.flow import Answer
from .model.values import Value


class Path(NamedTuple):
    answers: list[Answer]
    is_shortest: bool


class Softlock(NamedTuple):
    """No ending can be reached after the path's last answer; or at all, if it has none."""

    path: Path
    has_other_arms: bool = False  # of the same question, of which that can be so too


@dataclass
class Outcome:
    reached: set[int] = field(default_factory=set)
    paths: dict[int, Path] = field(default_factory=dict)  # to the stops and the goals
    softlocks: dict[int | None, Softlock] = field(default_factory=dict)  # by the question of the last answer
    # At each step with a way that stays shut, the classes of values that its flags can have. See `Domain.members`.
    values: dict[int, dict[str, list[set[Value] | None]]] = field(default_factory=dict)
    ran_out_of: str = ""  # "time", "memory" or "flags", if the exhaustive search was cut short
    unbounded: set[str] = field(default_factory=set)  # the flags that took more values than there was room for

    @property
    def is_complete(self) -> bool:
        return not self.ran_out_of and not self.unbounded
