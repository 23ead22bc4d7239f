"""How a story uses each flag: what it gives it, and what it compares it with."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from ...graph.comparisons import HOLDS
from ..form.logic import tests_in
from ..form.queries import reads
from ..form.statements import BRANCHING, Set, Statement
from ..form.terms import BinaryOp, Condition, Constant, Expression, Flag, Group, Test, calculate, flags_in

_MAX_VALUES = 48


class Uses:
    def __init__(self, statements: Iterable[Statement], conditions: Iterable[Condition] = ()) -> None:
        self.given: dict[Flag, dict[Expression, None]] = defaultdict(dict)
        self.tests: dict[Flag, dict[tuple[str, Constant], None]] = defaultdict(dict)
        self.computed: set[Flag] = set()  # read other than by a test against a constant, or a copy
        self.copies: dict[Flag, dict[Flag, None]] = defaultdict(dict)  # where each is copied to
        self.read: dict[Flag, None] = {}
        for condition in conditions:
            self._test(condition)
        for statement in statements:
            tested = [arm.condition for arm in statement.arms] if isinstance(statement, BRANCHING) else []
            others: list[Flag] = []
            if not isinstance(statement, Set):
                in_tests = set(flags_in(*tested))
                others = [flag for flag in reads(statement) if flag not in in_tests]
            else:
                self.given[statement.flag][statement.value] = None
                if isinstance(statement.value, Flag):
                    self.copies[statement.value][statement.flag] = self.read[statement.value] = None
                elif isinstance(statement.value, Test | Group):
                    tested = [statement.value]
                else:
                    others = flags_in(statement.value)
            self.computed.update(others)
            self.read.update(dict.fromkeys(others))
            for condition in tested:
                self._test(condition)

    def _test(self, condition: Condition) -> None:
        self.read.update(dict.fromkeys(flags_in(condition)))
        for op, left, right in tests_in(condition):
            if isinstance(left, Flag) and isinstance(right, Constant):
                self.tests[left][op, right] = None
            else:
                self.computed.update(flags_in(left, right))

    def with_copies(self, flag: Flag) -> list[Flag]:
        found = [flag]
        for own in found:
            found += [copy for copy in self.copies.get(own, ()) if copy not in found]
        return found

    def is_computed_with(self, flag: Flag) -> bool:
        return not self.computed.isdisjoint(self.with_copies(flag))

    def outcomes(self, flag: Flag, values: Iterable[Constant]) -> Iterator[tuple[Constant, tuple[bool, ...]]]:
        """Each value, with how every test of the flag and its copies would go."""
        tests = [test for own in self.with_copies(flag) for test in self.tests.get(own, ())]
        return ((value, tuple(HOLDS[op](value, other) for op, other in tests)) for value in values)

    def thresholds(self, flag: Flag) -> list[Constant]:
        return sorted({value for own in self.with_copies(flag) for _, value in self.tests.get(own, ())})

    def values(self, value: Expression, within: tuple[Flag, ...] = ()) -> list[Constant] | None:
        """All that it can be; None if they are many, or cannot be told."""
        if isinstance(value, Constant):
            return [value]
        if isinstance(value, Flag):
            given = [own for own in self.given.get(value, ()) if not (isinstance(own, Flag) and own in within)]
            if value in within or len(within) > 8:
                return None
            found = [self.values(own, (*within, value)) for own in given]
            result = None if None in found else [value.start, *(one for own in found for one in own or ())]
        else:
            if not isinstance(value, BinaryOp):
                return [False, True]
            left, right = self.values(value.left, within), self.values(value.right, within)
            if left is None and value.sign == "%" and type(value.right) is int and abs(value.right) < _MAX_VALUES / 2:
                left = [*range(1 - abs(value.right), abs(value.right))]
            result = [calculate(value.sign, *pair) for pair in product(left or (), right or ())]  # type: ignore[misc]
        distinct = sorted(set(result or ()))
        return distinct if 0 < len(distinct) <= _MAX_VALUES else None
