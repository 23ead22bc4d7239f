"""Keeps parts of a long computation in flags, since a line of a story may have only so many operators."""

from dataclasses import replace
from typing import Any

from ..form.blocks import rewrite
from ..form.draft import dotted
from ..form.statements import BRANCHING, Block, Routine, Set, Statement
from ..form.terms import BinaryOp, Flag, Group, Kind, Test, read

_MAX_OPERATORS = 24  # in one expression. A line may have two


def split_long_sums(routines: list[Routine]) -> None:
    """There are no loops left, so a statement works out all of its expressions as it begins."""
    for routine in routines:
        if any(_cost(value) > _MAX_OPERATORS for own in routine.statements for value in _expressions(own)):
            routine.body = rewrite(routine.body, _Splitter(routine.name).statement)


def _expressions(statement: Statement) -> list[Any]:
    if isinstance(statement, BRANCHING):
        return [arm.condition for arm in statement.arms]
    return [statement.value] if isinstance(statement, Set) else []


def _cost(value: object) -> int:
    """Its operators, and the brackets that hold other brackets."""
    if isinstance(value, Group):
        return sum(map(_cost, value.parts)) + any(isinstance(part, Group) for part in value.parts)
    return (
        _cost(value.left) + _cost(value.right) + isinstance(value, BinaryOp)
        if isinstance(value, BinaryOp | Test)
        else 0
    )


class _Splitter:
    def __init__(self, name: str) -> None:
        self.name, self.before = name, list[Set]()

    def statement(self, statement: Statement) -> Block:
        self.before = []
        if isinstance(statement, BRANCHING):
            arms = tuple(replace(arm, condition=self._short(arm.condition)) for arm in statement.arms)
            statement = replace(statement, arms=arms)
        elif isinstance(statement, Set):
            statement = replace(statement, value=self._short(statement.value))
        return (*self.before, statement)

    def _short(self, value: Any) -> Any:
        for change in (self._short, self._kept):
            if _cost(value) <= _MAX_OPERATORS:
                break
            if isinstance(value, Group):
                value = value._replace(parts=tuple(map(change, value.parts)))
            else:
                value = value._replace(left=change(value.left), right=change(value.right))
        return value

    def _kept(self, value: Any) -> Any:
        if not _cost(value):
            return value
        flag = Flag(dotted(self.name, "part"), 0 if isinstance(value, BinaryOp) else False, Kind.LOCAL)
        self.before.append(Set(flag, value))
        return read(flag)
