"""A Flow over numbered flags and values. What a formula means is left to `middle/graph/flags.py`, and remembered."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from ....middle.graph.expressions import Condition, Read, flag_changed, parts_of
from ....middle.graph.flags import FlagError, apply, holds
from ....middle.graph.ir import FlagValue
from .flow import Flow, Operation, formulas
from .prune import prune
from .values import find_domains, flags_in

FAULT = -1
_MAX_REMEMBERED = 2048  # outcomes of one formula


class Rule:
    """A formula as a function of codes. It gives a condition's truth, the code that is stored, or FAULT."""

    __slots__ = ("_key", "_known", "_work_out", "reads", "writes")

    def __init__(self, reads: list[int], work_out: Callable[[Sequence[int]], int], writes: int = -1) -> None:
        self.reads, self.writes, self._work_out = reads, writes, work_out
        self._key: Callable[[Sequence[int]], Any] = itemgetter(*reads) if reads else len
        self._known: dict[Any, int] = {}

    def outcome(self, codes: Sequence[int]) -> int:
        """`codes` has one for each slot."""
        if (outcome := self._known.get(key := self._key(codes))) is None:
            if len(self._known) == _MAX_REMEMBERED:
                self._known.clear()
            try:
                outcome = self._work_out(codes)
            except FlagError:
                outcome = FAULT
            self._known[key] = outcome
        return outcome


class Machine:
    """A flag's number is its slot. A play starts with the code 0 in each."""

    def __init__(self, flow: Flow) -> None:
        self.flow, self.steps, self.risky = flow, flow.steps, prune(flow)
        self.graph = flow.graph()  # only now that it has been pruned
        self.domains = list(find_domains(flow).values())
        self.slots = {domain.flag: slot for slot, domain in enumerate(self.domains)}
        for part in parts_of([formula for at in self.risky for formula in formulas(self.steps[at])]):
            if isinstance(part, Read):  # it may fault on one number and not on another
                self.domains[self.slots[part.flag]].is_operand = True
        for domain in self.domains:
            domain.code(flow.starting_values.get(domain.flag))
        self._rules: dict[int, tuple[object, Rule]] = {}  # by identity, which holding the formula keeps valid

    def test(self, condition: Condition) -> Rule:
        if id(condition) not in self._rules:
            reads = self.reads(condition)
            self._rules[id(condition)] = (
                condition,
                Rule(reads, lambda codes: holds(condition, self._flags(reads, codes))),
            )
        return self._rules[id(condition)][1]

    def store(self, operation: Operation) -> Rule:
        if id(operation) not in self._rules:
            reads, slot = self.reads(operation), self.slots[flag_changed(operation)]

            def stored(codes: Sequence[int]) -> int:
                apply(operation, flags := self._flags(reads, codes))
                return self.domains[slot].code(flags.get(flag_changed(operation)))

            self._rules[id(operation)] = operation, Rule(reads, stored, slot)
        return self._rules[id(operation)][1]

    def reads(self, formula: Condition | Operation) -> list[int]:
        return [self.slots[flag] for flag in flags_in(formula)]

    def _flags(self, slots: list[int], codes: Sequence[int]) -> dict[str, FlagValue]:
        values = ((self.domains[slot].flag, self.domains[slot].values[codes[slot]]) for slot in slots)
        return {flag: value for flag, value in values if value is not None}
