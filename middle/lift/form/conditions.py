"""Conditions on variables, which become the conditions of edges."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...graph.comparisons import OPPOSITES
from ...graph.ir import FlagValue
from .variables import Var


class Test(NamedTuple):
    var: Var
    op: str
    value: FlagValue
    truncates: bool = False  # compares the float's whole part
    is_tolerant: bool = False  # compares floats as the game does, which takes two within 0.0001 for equal

    def renamed(self, names: Mapping[Var, Var]) -> "Test":
        return self._replace(var=names[self.var]) if self.var in names else self


class Group(NamedTuple):
    op: str  # "all" or "any"
    parts: tuple["Test | Group", ...]
    depth: int = 1

    def renamed(self, names: Mapping[Var, Var]) -> "Group":
        return self._replace(parts=tuple(part.renamed(names) for part in self.parts))


Cond = Test | Group

_OPPOSITES = OPPOSITES | {"all": "any", "any": "all"}


def is_true(var: Var) -> Test:
    return Test(var, "eq", True)


def negate_test(test: Test) -> Test:
    """Exact, since a ported flag is always set and has one type."""
    if isinstance(test.value, bool):
        return Test(test.var, test.op, not test.value)
    return test._replace(op=_OPPOSITES[test.op])


def negate(cond: Cond) -> Cond:
    if isinstance(cond, Test):
        return negate_test(cond)
    return Group(_OPPOSITES[cond.op], tuple(map(negate, cond.parts)), cond.depth)


def combine(op: str, *conds: Cond) -> Cond:
    parts = tuple(part for c in conds for part in (c.parts if isinstance(c, Group) and c.op == op else (c,)))
    depth = 1 + max(part.depth if isinstance(part, Group) else 0 for part in parts)
    return Group(op, parts, depth) if len(parts) > 1 else parts[0]


def tests_in(cond: Cond) -> Iterator[Test]:
    if isinstance(cond, Test):
        yield cond
    else:
        for part in cond.parts:
            yield from tests_in(part)


def widen(test: Test) -> Cond:
    """A test of a float's whole part, as tests of the float."""
    var, op, value, truncates, _ = test
    if not truncates or isinstance(value, str):
        return test

    def at_least(whole: float) -> Test:
        return Test(var, "ge", whole) if whole > 0 else Test(var, "gt", whole - 1)

    if op in ("eq", "ne"):
        within = combine("all", at_least(value), negate(at_least(value + 1)))
        return within if op == "eq" else negate(within)
    bound = at_least(value if op in ("ge", "lt") else value + 1)
    return bound if op in ("ge", "gt") else negate(bound)
