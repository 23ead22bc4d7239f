"""The values of each flag, numbered so that those which no test can tell apart share a code."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias, cast

from ....middle.bytecode.values import INT_MAX
from ....middle.graph.expressions import (
    Arithmetic,
    Assignment,
    Bounds,
    Comparison,
    Condition,
    Read,
    Truth,
    flag_changed,
    parts_of,
)
from ....middle.graph.flags import holds
from ....middle.graph.ir import FlagValue
from ....middle.rich.model import is_increment
from .flow import Flow, Operation, Store, formulas

Value: TypeAlias = FlagValue | None  # None while a flag is unset

HORIZON = 100_000  # a counter that needs more increments than this to overflow is taken never to


@dataclass
class Domain:
    """All that a story does with one flag."""

    flag: str
    tests: list[Condition] = field(default_factory=list)  # against a constant
    thresholds: list[float] = field(default_factory=list)  # the numbers among those constants
    period: int = 1  # a multiple of every constant that it is taken modulo
    is_operand: bool = False  # of anything else, so that every value counts
    stores: list[Operation] = field(default_factory=list)
    increments: list[float] = field(default_factory=list)
    bounds: Bounds | None = None
    values: list[Value] = field(default_factory=list)  # one for each code
    _members: list[set[Value]] = field(default_factory=list)  # all that have been given each code
    _codes: dict[Hashable, int] = field(default_factory=dict)
    _verdicts: dict[Value, tuple[bool, ...]] = field(default_factory=dict)  # of the tests

    @cached_property
    def tested_range(self) -> tuple[float, float]:
        return min(self.thresholds, default=math.inf), max(self.thresholds, default=-math.inf)

    @cached_property
    def _increment_range(self) -> tuple[float, float]:
        return min(self.increments), max(self.increments)

    def code(self, value: Value) -> int:
        code = self._codes.setdefault(self._class(value), len(self.values))
        if code == len(self.values):
            self.values.append(value)
            self._members.append(set())
        self._members[code].add(value)
        return code

    def members(self, code: int) -> set[Value] | None:
        """The values that it can stand for, or None if a counter goes on through them."""
        value = self.values[code]
        is_number = value is not None and not isinstance(value, bool | str)
        return None if is_number and self._is_past_every_test(cast(float, value)) else self._members[code]

    def _class(self, value: Value) -> Hashable:
        if value is not None and not isinstance(value, bool) and not self.is_operand:
            if isinstance(value, str) or not (self.increments or self.period > 1):
                if value not in self._verdicts:
                    self._verdicts[value] = tuple(holds(test, {self.flag: value}) for test in self.tests)
                return isinstance(value, str), self._verdicts[value]
            if self._is_past_every_test(value):
                return "past", value % self.period if self.period > 1 else 0
        return isinstance(value, bool), value  # Python takes True for 1

    def _is_past_every_test(self, number: float) -> bool:
        """And can only move further away."""
        if self.is_operand or not self.increments or (self.bounds and self.period > 1):
            return False
        (least, most), (lowest, highest) = self._increment_range, self.tested_range
        largest = max(-least, most)
        stays_in_range = self.bounds and max(map(abs, self.bounds)) + largest <= INT_MAX
        if not stays_in_range and abs(number) + HORIZON * largest > INT_MAX:
            return False
        return number > highest if least >= 0 else most <= 0 and number < lowest


def find_domains(flow: Flow) -> dict[str, Domain]:
    """In the order in which the flow mentions their flags. Code 0 is a flag's starting value."""
    domains: dict[str, Domain] = {}

    def domain(flag: str) -> Domain:
        return domains.get(flag) or domains.setdefault(flag, Domain(flag))

    for step in flow.steps:
        if isinstance(step, Store):
            operation = step.operation
            changed = domain(flag_changed(operation))
            changed.stores.append(operation)
            changed.increments += increments(operation)
            if isinstance(operation, Assignment):
                changed.bounds = operation.bounds
                if not is_increment(operation):
                    _note_reads(operation.value, domain)
        else:
            for condition in formulas(step):
                _note_reads(condition, domain)
    return domains


def increments(operation: Operation) -> Iterator[float]:
    """The constant that it adds to its flag, if that is all that it does."""
    match operation:
        case {"op": "add", "value": amount}:
            yield amount
        case Assignment(_, Arithmetic(sign, _, int(amount))) if is_increment(operation):
            yield amount if sign == "+" else -amount


def _note_reads(formula: Any, domain: Any) -> None:
    explained: dict[str, int] = defaultdict(int)  # a part comes before the Read in it
    for part in parts_of(formula):
        match part:
            case {"flag": flag}:
                _note_test(domain(flag), part, part.get("value"))
            case Comparison(_, Read(flag), int() | str() as constant) | Comparison(
                _, int() | str() as constant, Read(flag)
            ):
                _note_test(domain(flag), part, constant)
                explained[flag] += 1
            case Arithmetic("%", Read(flag), int(divisor)):
                domain(flag).period = math.lcm(domain(flag).period, divisor)
                domain(flag).thresholds.append(0)  # a remainder has the sign of the number
                explained[flag] += 1
            case Read(flag) if explained[flag]:
                explained[flag] -= 1
            case Read(flag):
                domain(flag).is_operand = True


def _note_test(domain: Domain, test: Condition, constant: Any) -> None:
    domain.tests.append(test)
    if type(constant) in (int, float):
        domain.thresholds.append(constant)


def flags_in(formula: Condition | Operation | Truth) -> list[str]:
    """Those that it reads, each once. An `add` or a `toggle` reads its own."""
    if isinstance(formula, dict) and formula.get("op") == "set" and "value" in formula:
        return []
    parts = (part.flag if isinstance(part, Read) else _named(part) for part in parts_of(formula))
    return list(dict.fromkeys(filter(None, parts)))


def _named(part: Any) -> str | None:
    return part.get("flag") if isinstance(part, dict) else None
