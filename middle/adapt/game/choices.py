"""Menus of any length."""

from collections.abc import Iterable
from dataclasses import replace

from ...graph.ir import MAX_OPTIONS
from ..form.logic import any_of, given
from ..form.statements import Arm, Block, Choice, Line
from ..form.terms import Condition, Text

MORE = ("More…",)


def choice(options: Iterable[Arm], prompt: Text = (), lines: tuple[Line, ...] = (), known: Condition = True) -> Block:
    """One of the options must be open. The last is on every page, if it has no condition, since that is the way out."""
    arms = [replace(arm, condition=left) for arm in options if (left := given(known, arm.condition)) is not False]
    if len(arms) > MAX_OPTIONS:
        way_out = arms[-1:] if arms[-1].condition is True else []
        first, rest = arms[: MAX_OPTIONS - 2], arms[MAX_OPTIONS - 2 :]
        has_more = any_of(*(arm.condition for arm in rest[: len(rest) - len(way_out)]))
        arms = [*first, Arm(has_more, choice(rest), label=MORE), *way_out]
    return (Choice(tuple(arms), prompt, lines),) if arms else ()
