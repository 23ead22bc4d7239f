"""The conditions in a plugin, and their translation into tests of flags."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from ..graph.flags import holds
from .forms import AliasId, FormId

RANDOM_PERCENT = "GetRandomPercent"
_LARGEST_COMPARAND = 1e38  # near the end of a 32-bit float's range

Parameter = FormId | AliasId | int | float | str
Flag = TypeVar("Flag", covariant=True)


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


class FlagTest(NamedTuple, Generic[Flag]):
    flag: Flag
    op: str
    value: bool | float


class Variable(NamedTuple, Generic[Flag]):
    flag: Flag
    is_bool: bool = False  # otherwise it is a number


class FlagNamer(Protocol[Flag]):
    """Says which flag stands for what. A flag is whatever the caller takes it to be: a name, or an object."""

    def variable(self, question: Question) -> Variable[Flag] | None:
        """The flag that has the answer already, because scripts keep it there: a global's, or a quest's stage."""

    def answer(self, question: Question) -> Flag:
        """A number flag for the game's answer to any other question."""

    def outcome(self, condition: Condition) -> Flag:
        """A bool flag for whether the condition holds, where that is no comparison of a flag with a constant."""


def translate(conditions: Iterable[Condition], namer: FlagNamer[Flag]) -> list[list[FlagTest[Flag]]]:
    return [[_test(condition, namer) for condition in clause] for clause in clauses_of(conditions)]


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
    return sum(holds({"flag": "", "op": condition.op, "value": condition.value}, {"": drawn}) for drawn in range(100))


def _test(condition: Condition, namer: FlagNamer[Flag]) -> FlagTest[Flag]:
    op, value, question = condition.op, condition.value, condition.question
    is_drawn = condition.function == RANDOM_PERCENT  # anew for each condition
    if is_drawn or isinstance(value, FormId) or not abs(value) < _LARGEST_COMPARAND:  # NaN too
        return FlagTest(namer.outcome(condition), "eq", True)
    variable = namer.variable(question)
    if variable and not variable.is_bool:
        return FlagTest(variable.flag, op, value)
    if variable:
        # The game compares a bool as 0 or 1.
        if_false, if_true = (holds({"flag": "", "op": op, "value": value}, {"": number}) for number in (0, 1))
        if if_false != if_true:
            return FlagTest(variable.flag, "eq", if_true)
    return FlagTest(namer.answer(question), op, value)
