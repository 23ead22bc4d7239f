"""A story computes with whole numbers. A flag that needs a fraction and arithmetic counts tenths, or the like."""

from dataclasses import replace

from ...bytecode.values import INT_MAX
from ...graph.comparisons import whole_bound
from ..analysis.uses import Uses
from ..form.blocks import rewrite, with_arms
from ..form.logic import compare, with_tests
from ..form.statements import BRANCHING, Block, Routine, Set, Statement
from ..form.terms import FRACTION, WHOLE, BinaryOp, Condition, Expression, Flag, Group, Term, Test, calculate

_MAX_DIGITS, _OF_A_QUOTIENT = 3, 2
_UNITS = ("", "in tenths", "in hundredths", "in thousandths")


def make_whole(routines: list[Routine]) -> None:
    numbers = _Numbers(Uses(statement for routine in routines for statement in routine.statements))
    for routine in routines:
        routine.body = rewrite(routine.body, numbers.statement)
    for flag, digits in numbers.digits.items():
        if flag in numbers.fractions:
            flag.start = float(flag.start)
        elif digits:
            flag.start, flag.remark = _scaled(float(flag.start), digits), _UNITS[digits]
            flag.bounds = flag.bounds and (flag.bounds[0] * 10**digits, flag.bounds[1] * 10**digits)
        else:
            flag.start = _scaled(float(flag.start), 0)


def _scaled(number: float, digits: int) -> int:
    return max(-INT_MAX, min(round(number * 10**digits), INT_MAX))


def _is_number(value: object) -> bool:
    return type(value.start if isinstance(value, Flag) else value) in (int, float, BinaryOp)


class _Numbers:
    def __init__(self, uses: Uses) -> None:
        flags = [flag for flag in {**uses.read, **uses.given} if _is_number(flag)]
        self.digits = {flag: self._digits(flag.start) for flag in flags}
        is_stable = False
        while not is_stable:
            needed = {f: max([self.digits[f], *map(self._digits, uses.given.get(f, ()))]) for f in flags}
            is_stable, self.digits = needed == self.digits, needed
        # The language has fractions for a flag that only ever meets constants.
        self.fractions = {
            flag
            for flag in flags
            if self.digits[flag]
            and not (flag in uses.computed or flag in uses.copies or flag.bounds)
            and all(isinstance(value, int | float) for value in uses.given.get(flag, ()))
        }

    def _digits(self, term: Expression) -> int:
        if isinstance(term, Flag):
            return self.digits[term]
        if not isinstance(term, BinaryOp):
            return next((n for n in range(_MAX_DIGITS) if round(float(term), n) == term), _MAX_DIGITS)  # type: ignore[arg-type]
        left, right = self._digits(term.left), self._digits(term.right)
        by_sign = {"*": left + right, FRACTION: max(left, _OF_A_QUOTIENT), WHOLE: 0, "/": 0, "%": 0}
        return min(by_sign.get(term.sign, max(left, right)), _MAX_DIGITS)

    def term(self, term: Term, digits: int) -> Term:
        """Times that power of ten."""
        if isinstance(term, int | float):
            return _scaled(term, digits)
        if not isinstance(term, BinaryOp):
            return _shifted(term, digits - self._digits(term))
        sign, left, right = term
        of_left, of_right = self._digits(left), self._digits(right)
        if sign in "+-":
            own = max(digits, of_left, of_right)
            return _shifted(calculate(sign, self.term(left, own), self.term(right, own)), digits - own)
        if sign == "*":
            product = calculate("*", self.term(left, of_left), self.term(right, of_right))
            return _shifted(product, digits - of_left - of_right)
        if sign == FRACTION and isinstance(right, float) and not _scaled(right, of_right):  # too small to count
            return self.term(calculate("*", left, 1 / right), digits)
        if sign == FRACTION:
            return calculate("/", self.term(left, digits + of_right), self.term(right, of_right))
        whole = self.term(left, 0)
        return _shifted(whole if sign == WHOLE else calculate(sign, whole, self.term(right, 0)), digits)

    def test(self, test: Test) -> Condition:
        op, left, right = test
        if not _is_number(left):
            return test
        if left in self.fractions:
            return Test(op, left, float(right))  # type: ignore[arg-type]
        if not isinstance(right, int | float):
            digits = max(self._digits(left), self._digits(right))
            return compare(op, self.term(left, digits), self.term(right, digits))
        digits = self._digits(left)
        exact = round(max(-INT_MAX, min(right * 10**digits, INT_MAX)), 6)
        if exact != int(exact) and op in ("eq", "ne"):
            return op == "ne"
        return compare(op, self.term(left, digits), whole_bound(op, exact))

    def statement(self, statement: Statement) -> Block:
        if isinstance(statement, BRANCHING):
            return with_arms(
                statement, [replace(a, condition=with_tests(a.condition, self.test)) for a in statement.arms]
            )
        if not isinstance(statement, Set):
            return (statement,)
        flag, value = statement.flag, statement.value
        if isinstance(value, Test | Group):
            value = with_tests(value, self.test)
        elif _is_number(flag):
            value = float(value) if flag in self.fractions else self.term(value, self.digits[flag])  # type: ignore[arg-type]
        return (Set(flag, value, statement.source),) if value is not flag else ()


def _shifted(term: Term, digits: int) -> Term:
    return calculate("*" if digits >= 0 else "/", term, 10 ** abs(digits))
