"""Sets of states as binary decision diagrams, in which 24 independent flags cost 24 nodes and not 2^24 states."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, pairwise
from typing import TypeAlias, cast

from oxidd.bcdd import BCDDFunction, BCDDManager

from ....middle.graph.expressions import Assignment, Comparison, Condition, Truth
from ..budget import Budget, Exhausted
from ..model.flow import Operation
from ..model.liveness import slots_in
from ..model.machine import FAULT, Machine, Rule
from .ordering import order_slots

States: TypeAlias = BCDDFunction  # of the live flags' codes, in binary. A dead flag is left free

MAX_VALUES = 16_384  # of one flag
_MAX_TRIED = 256  # values, to find out how many a flag has
_BYTES_A_NODE = 64  # it takes about 40, which leaves room for the rest
# oxidd recurses once for each bit, on the caller's stack. 10,000 bits fit in 1 MB on Linux.
_MAX_LIVE_BITS = 5000


@dataclass
class _Learned:
    """A rule's outcomes, for the values that it has met."""

    inputs: States
    outcomes: dict[int, States] = field(default_factory=dict)


class Space:
    def __init__(self, machine: Machine, budget: Budget) -> None:
        self._machine, self._budget = machine, budget
        self._capacity = min(budget.bytes // _BYTES_A_NODE, 1 << 30)
        self._manager = BCDDManager(self._capacity, min(self._capacity // 16, 1 << 20), 1)
        self.nothing, self.everything = self._manager.false(), self._manager.true()
        order = order_slots(machine)
        widths = [(_most_codes(machine, slot) - 1).bit_length() for slot in order]
        self._bits = dict(zip(order, (range(*ends) for ends in pairwise([0, *accumulate(widths)])), strict=True))
        self._owners = [slot for slot in order for _ in self._bits[slot]]
        self.crowded: set[int] = set()  # the slots that have had no room for a code
        self._manager.add_vars(sum(widths))
        self._learned: dict[Rule, _Learned] = defaultdict(lambda: _Learned(self.nothing))
        self.holding = cache(self._holding)
        self.variables = cache(self._variables)

    def close(self) -> None:
        """Frees the diagrams without waiting for the collector."""
        self.__dict__.clear()

    def check(self) -> None:
        """Raises Exhausted, also when collecting leaves the table too full to be worth going on with."""
        self._budget.check()
        if self._manager.approx_num_inner_nodes() > 0.7 * self._capacity:
            self._manager.gc()
            if self._manager.num_inner_nodes() > 0.5 * self._capacity:
                raise Exhausted("memory")

    def check_depth(self, live: int) -> None:
        if self._manager.num_vars() > _MAX_LIVE_BITS < sum(len(self._bits[slot]) for slot in slots_in(live)):
            raise Exhausted("flags")

    def has_room(self, slot: int, code: int) -> bool:
        return code >> len(self._bits[slot]) == 0

    def _holding(self, slot: int, code: int) -> States:
        states = self.everything
        for power, bit in enumerate(reversed(self._bits[slot])):
            states &= self._manager.var(bit) if code >> power & 1 else self._manager.not_var(bit)
        return states

    def _variables(self, slots: int) -> States:
        """To be forgotten with `exists`."""
        return self._all_of(slots_in(slots), [-1] * len(self._bits))

    def _all_of(self, slots: Iterable[int], codes: list[int]) -> States:
        states = self.everything
        for slot in sorted(slots, key=lambda slot: -self._bits[slot].start):  # from the bottom, each step is short
            states &= self.holding(slot, codes[slot])
        return states

    def at_the_start(self, live: int) -> States:
        return self._all_of(slots_in(live), [0] * len(self._bits))

    def has(self, states: States, live: int, codes: list[int]) -> bool:
        while (bit := states.node_var()) is not None:
            slot = self._owners[bit]
            if_set, if_clear = cast(tuple[States, States], states.cofactors())
            states = if_set if codes[slot] >> (self._bits[slot][-1] - bit) & 1 else if_clear
        return states.valid() and all(self.has_room(slot, codes[slot]) for slot in self.crowded if live >> slot & 1)

    def _some(self, states: States, slots: list[int]) -> list[int]:
        """The codes in one of them, for those slots."""
        bits, codes = states.pick_cube() or [], [0] * len(self._bits)
        for slot in slots:
            for bit in self._bits[slot]:
                codes[slot] += codes[slot] + bool(bits[bit])
        return codes

    def by_code(self, states: States, slot: int) -> Iterator[tuple[int, States]]:
        while states.satisfiable():
            code = self._some(states, [slot])[slot]
            yield code, states & self.holding(slot, code)
            states &= ~self.holding(slot, code)

    def _outcomes(self, rule: Rule, states: States) -> dict[int, States]:
        learned = self._learned[rule]
        while (new := states & ~learned.inputs).satisfiable():
            self.check()
            codes = self._some(new, rule.reads)
            inputs, outcome = self._all_of(rule.reads, codes), rule.outcome(codes)
            learned.inputs |= inputs
            learned.outcomes[outcome] = learned.outcomes.get(outcome, self.nothing) | inputs
        return learned.outcomes

    def split(self, condition: Condition, states: States) -> tuple[States, States, States]:
        """Those in which it holds, fails and faults. Each part is tried only where the player would get to it."""
        if isinstance(condition, Comparison) or "flag" in condition:
            outcomes = self._outcomes(self._machine.test(condition), states)
            true, false, fault = (states & outcomes.get(outcome, self.nothing) for outcome in (True, False, FAULT))
            return true, false, fault
        if "not" in condition:
            false, true, fault = self.split(condition["not"], states)
            return true, false, fault
        is_all, decided, faults = "all" in condition, self.nothing, self.nothing
        for part in condition["all" if is_all else "any"]:
            true, false, fault = self.split(part, states)
            states, decided, faults = true if is_all else false, decided | (false if is_all else true), faults | fault
            if not states.satisfiable():
                break
        return (states, decided, faults) if is_all else (decided, states, faults)

    def by_stored_code(self, operation: Operation, states: States) -> Iterator[tuple[int, States]]:
        rule = self._machine.store(operation)
        if isinstance(operation, Assignment) and isinstance(operation.value, Truth):
            codes = map(self._machine.domains[rule.writes].code, (True, False))
            yield from zip((*codes, FAULT), self.split(operation.value.condition, states), strict=True)
            return
        outcomes = self._outcomes(rule, states)
        while states.satisfiable():
            code = rule.outcome(self._some(states, rule.reads))
            yield code, states & outcomes[code]
            states &= ~outcomes[code]


def _most_codes(machine: Machine, slot: int) -> int:
    """Exact for a flag that gets its few values from constants and from itself."""
    domain, codes, counting = machine.domains[slot], [0] * len(machine.domains), []
    in_range = min(domain.bounds[1] - domain.bounds[0] + 1, MAX_VALUES) if domain.bounds else MAX_VALUES
    for operation in domain.stores:
        rule = machine.store(operation)
        if isinstance(operation, Assignment) and isinstance(operation.value, Truth):
            domain.code(True), domain.code(False)
        elif not rule.reads:
            rule.outcome(codes)
        elif rule.reads == [slot]:
            counting.append(rule)
        else:
            return in_range
    while counting and codes[slot] < len(domain.values):
        if len(domain.values) > _MAX_TRIED:
            return in_range
        for rule in counting:
            rule.outcome(codes)
        codes[slot] += 1
    return len(domain.values)
