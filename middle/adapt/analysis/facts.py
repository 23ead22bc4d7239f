"""What is known of flags at one place in a routine."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import TypeVar, cast

from ...graph.comparisons import HOLDS
from ..form.logic import decided, size, substitute, terms_of, with_tests
from ..form.terms import Condition, Constant, Expression, Flag, Group, Kind, Term, Test, flags_in

T = TypeVar("T")

_MAX_FORWARDED = 24  # tests, in a local's value that is put where it is read


@dataclass
class Facts:
    constants: Mapping[Flag, Constant]
    possible: Mapping[Flag, set[Constant]]  # anywhere in the story
    values: dict[Flag, Expression] = field(default_factory=dict)  # a local's may read other flags
    tests: dict[Term, tuple[Test, ...]] = field(default_factory=dict)

    def copy(self) -> "Facts":
        return Facts(self.constants, self.possible, dict(self.values), dict(self.tests))

    def simplify(self, value: T) -> T:
        if isinstance(value, Constant):
            return value
        simpler = substitute(value, self.constants)
        simpler = substitute(simpler, self.values) if self.values else simpler
        return cast(T, with_tests(simpler, self._decide)) if isinstance(simpler, Test | Group) else simpler

    def _decide(self, test: Test) -> Condition:
        op, left, right = test
        if isinstance(left, Flag) and left in self.possible and isinstance(right, Constant):
            outcomes = {HOLDS[op](value, right) for value in self.possible[left]}
            if len(outcomes) == 1 and not (left.is_kept and True in outcomes):
                return outcomes.pop()
        return decided(test, self.tests[left]) if left in self.tests else test

    def assume(self, condition: Condition) -> None:
        for test in terms_of(condition):
            if isinstance(test, Test):
                if test.op == "eq" and isinstance(test.left, Flag) and isinstance(test.right, Constant):
                    self.values[test.left] = test.right
                else:
                    self.tests[test.left] = (*self.tests.get(test.left, ())[-16:], test)

    def forget(self, flags: Container[Flag]) -> None:
        def is_stale(*values: object) -> bool:
            return any(flag in flags for flag in flags_in(*values))

        for flag in [
            flag
            for flag, value in self.values.items()
            if flag in flags or (isinstance(value, tuple | Flag) and is_stale(value))
        ]:
            del self.values[flag]
        for term in [term for term, tests in self.tests.items() if is_stale(tests)]:
            del self.tests[term]

    def assign(self, flag: Flag, value: Expression) -> None:
        self.forget((flag,))
        is_forwarded = flag.kind is Kind.LOCAL and flag not in flags_in(value) and size(value) <= _MAX_FORWARDED
        if isinstance(value, Constant) or is_forwarded:
            self.values[flag] = value

    def join(self, ends: "list[Facts]") -> None:
        """Becomes what holds at each of them."""
        first, *rest = ends or [self]
        self.values = {
            flag: value
            for flag, value in first.values.items()
            if all(flag in other.values and other.values[flag] == value for other in rest)
        }
        shared = (
            (term, [t for t in own if all(t in o.tests.get(term, ()) for o in rest)])
            for term, own in first.tests.items()
        )
        self.tests = {term: tuple(tests) for term, tests in shared if tests}
