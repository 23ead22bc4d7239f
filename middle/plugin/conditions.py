"""The conditions in a plugin, and how they combine."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..graph.comparisons import HOLDS
from .forms import AliasId, FormId

RANDOM_PERCENT = "GetRandomPercent"

Parameter = FormId | AliasId | int | float | str


class Question(NamedTuple):
    """What a condition asks the game. The answer is always a number."""

    function: str
    parameters: tuple[Parameter, ...] = ()
    run_on: str = ""
    reference: FormId | AliasId | None = None


@dataclass(frozen=True, slots=True)
class Condition:
    """One CTDA field: `function(parameters) op value`."""

    function: str  # "GetGlobalValue", "GetStage", ...; "Function123" where the name is not known
    parameters: tuple[Parameter, ...]  # only those that the function takes, where that is known
    op: str  # eq, ne, lt, le, gt or ge
    value: float | FormId  # a FormId is a global
    or_next: bool = False
    run_on: str = ""  # "" for the subject; otherwise "target", "reference", "alias", "event data 12626", ...
    reference: FormId | AliasId | None = None  # that reference or alias; for a linked reference, the link's keyword

    @property
    def question(self) -> Question:
        return Question(self.function, self.parameters, self.run_on, self.reference)


def clauses_of(conditions: Iterable[Condition]) -> list[list[Condition]]:
    """Conjunctive normal form: the conditions hold when every clause has one that does.

    That is the game's own form, since its "or" binds tighter than its "and". An "or" on the last condition is idle.
    """
    clauses: list[list[Condition]] = []
    is_joined = False
    for condition in conditions:
        if not is_joined:
            clauses.append([])
        clauses[-1].append(condition)
        is_joined = condition.or_next
    return clauses


def percent_chance(condition: Condition) -> int | None:
    """That it holds, if only chance decides. The game draws a whole number from 0 to 99."""
    if condition.function != RANDOM_PERCENT or isinstance(condition.value, FormId):
        return None
    return sum(HOLDS[condition.op](drawn, condition.value) for drawn in range(100))
