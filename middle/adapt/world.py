"""The options that stand for the game: each gives a flag a value that some test is waiting for."""

from collections.abc import Iterator

from .analysis.uses import Uses
from .form.logic import compare
from .form.statements import Arm, Set
from .form.terms import BinaryOp, Constant, Flag, Kind, plain

_HEADINGS = {
    "has": "What people have",
    **dict.fromkeys(("dead", "disabled", "rank"), "People and objects"),
    **dict.fromkeys(("stage", "quest", "objective", "scene"), "Other quests"),
    "game": "The game's answers",
}
_SETTINGS = "Settings"
_SOME_NUMBERS = (1, 10, 100)  # for a flag that is computed with, or shown


def world_options(uses: Uses) -> list[Arm]:
    """Each one's label has its heading, and then its words."""
    flags = sorted(
        (flag for flag in uses.read if flag.is_outside), key=lambda flag: (_heading(flag), flag.label.lower())
    )
    return [
        Arm(
            compare("ne", flag, value), (Set(flag, value),), label=(_heading(flag), f"{_title(flag)} → {_words(value)}")
        )
        for flag in flags
        for value in _values(flag, uses)
    ]


def _heading(flag: Flag) -> str:
    return _HEADINGS.get(flag.name.partition(".")[0], _SETTINGS)


def _title(flag: Flag) -> str:
    return flag.label[:1].upper() + flag.label[1:]


def _words(value: Constant) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value) or "nothing"


def _values(flag: Flag, uses: Uses) -> list[Constant]:
    given = [*uses.given.get(flag, ())]
    own = [flag.start, *(value for value in given if isinstance(value, Constant))]
    if flag.kind is Kind.SHARED:
        if any(not isinstance(value, Constant) and not _is_decrease(flag, value) for value in given):
            return []
    else:
        own = own[:1]
    outcomes = {outcome for _, outcome in uses.outcomes(flag, own)}
    wanted = []
    for value, outcome in uses.outcomes(flag, _candidates(flag, uses)):
        if outcome not in outcomes:
            outcomes.add(outcome)
            wanted.append(value)
    if not wanted and type(flag.start) in (int, float) and uses.is_computed_with(flag):
        wanted = [number for number in _SOME_NUMBERS if number != flag.start and (flag.kind is Kind.WORLD or not given)]
    return sorted([flag.start, *wanted]) if wanted else []


def _is_decrease(flag: Flag, value: object) -> bool:
    return isinstance(value, BinaryOp) and value.sign == "-" and value.left is flag and flag.bounds is not None


def _candidates(flag: Flag, uses: Uses) -> Iterator[Constant]:
    marks = uses.thresholds(flag)
    if isinstance(flag.start, bool | str):
        yield from [not flag.start] if isinstance(flag.start, bool) else marks
        return
    numbers = [float(mark) for mark in marks]
    step = 1 if all(number.is_integer() for number in numbers) else 0.01
    least = flag.bounds[0] if flag.bounds else min(0, float(flag.start), *numbers)
    nearby = (round(number + offset, 6) for offset in (0, step, -step) for number in numbers)
    yield from (plain(number) for number in nearby if number >= least)
