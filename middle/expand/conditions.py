"""Conditions as the IR has them. A variable counts as its starting value while it is unset, as in an older save."""

from collections.abc import Callable, Sequence

from ..graph.comparisons import OPPOSITES
from ..graph.conditions import pushed_down
from ..graph.expressions import Comparison, Condition, Read, parts_of
from ..graph.flags import holds
from ..graph.ir import FlagValue, Json
from ..names import digest
from ..rich import model
from ..rich.model import Variable
from ..rich.naming import words_of
from .arithmetic import Calculator
from .moves import search
from .writer import is_set, test


class Conditions:
    def __init__(self, calculator: Calculator, strings: dict[str, list[str]]) -> None:
        self.calculator, self.variables, self.strings = calculator, calculator.variables, strings

    def expanded(self, condition: Condition, truth: bool = True) -> Json:
        """One that holds if the condition comes out as `truth`. Writes the code that its sums need."""
        if truth and isinstance(condition, dict) and not any(map(self._needs_more, parts_of(condition))):
            return condition
        return pushed_down(condition, truth, self._leaf, _group)

    def values_of(self, flag: str) -> Sequence[FlagValue]:
        """For a flag that holds no number."""
        return self.strings.get(flag) or (False, True)

    def _needs_more(self, part: object) -> bool:
        return isinstance(part, Comparison) or (isinstance(part, dict) and self._is_declared(part.get("flag")))

    def _is_declared(self, flag: object) -> bool:
        return isinstance(flag, str) and flag in self.variables and self.variables[flag].is_declared

    def _leaf(self, leaf: Condition, truth: bool) -> Json:
        if isinstance(leaf, Comparison):
            return self._comparison(leaf, truth)
        if self._is_declared(leaf["flag"]):
            return self._of_variable(leaf, truth)
        return leaf if truth else {"not": leaf}

    def _of_variable(self, leaf: Json, truth: bool) -> Json:
        flag, op, value = leaf["flag"], leaf["op"], leaf["value"]
        if not truth:
            leaf = test(flag, op, not value) if type(value) is bool else test(flag, OPPOSITES[op], value)
        if holds(leaf, {flag: self.variables[flag].start}):
            return {"any": [is_set(flag, False), leaf]}
        return {"all": [is_set(flag), leaf]}

    def switch(self, flag: str, possible: Sequence[FlagValue], found: Callable[[FlagValue], None]) -> None:
        """What `found` writes must not run on. Any other value counts as the nearest number, or the starting value."""
        out, start = self.calculator.out, self.variables[flag].start
        if isinstance(possible, range):
            search(out, possible[0], possible[-1], lambda number: test(flag, "ge", number), found)
            return
        for value in possible:
            if value != start:
                with out.unless(self._of_variable(test(flag, "eq", value), truth=False)):
                    found(value)
        found(start)

    def _comparison(self, comparison: Comparison, truth: bool) -> Json:
        left, right = comparison.left, comparison.right
        if isinstance(left, Read) and isinstance(right, Read) and type(left.default) is not int:
            return self._by_value(left.flag, right.flag, truth == (comparison.op == "eq"))
        result = self.calculator.out.scratch(f"test/{words_of(comparison)}~{digest(repr(comparison), 8)}")
        self.variables[result] = Variable(False, is_declared=False)
        outcome = self.calculator.compare(comparison, result)
        return self._constant(outcome == truth) if isinstance(outcome, bool) else self._of_variable(outcome, truth)

    def _by_value(self, one: str, other: str, are_equal: bool) -> Json:
        shared = sorted({*self.values_of(one)} & {*self.values_of(other)})
        if not shared:
            return self._constant(not are_equal)
        inner, outer = ("all", "any") if are_equal else ("any", "all")
        pairs = ([self._of_variable(test(flag, "eq", text), are_equal) for flag in (one, other)] for text in shared)
        return _group(outer, [_group(inner, pair) for pair in pairs])

    def _constant(self, truth: bool) -> Json:
        flag = self.calculator.out.scratch(model.ALWAYS)
        return is_set(flag, not truth)  # nothing ever sets it


def _group(key: str, parts: list[Json]) -> Json:
    members = [member for part in parts for member in part.get(key, [part])]
    return members[0] if len(members) == 1 else {key: members}
