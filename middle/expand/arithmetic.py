"""Expressions over whole numbers, as calls of routines.

Whatever only adds flags and multiplies them by constants is one Sum, and needs no place but the scratch flag `sum`. The
bounds of every value are known, and say how wide a routine it needs and whether it can wrap.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ..bytecode.semantics import wrap as wrapped
from ..bytecode.values import INT_MAX, INT_MIN
from ..graph.comparisons import HOLDS, MIRRORED
from ..graph.expressions import Arithmetic, Assignment, Bounds, Comparison, Expression, Read
from ..graph.flags import compute
from ..graph.ir import RESERVED_NAMESPACES, Json, namespace_of
from ..rich.faults import LinkFault
from ..rich.model import Variable, escaped, is_increment
from . import moves, routines
from .helpers import Helpers
from .moves import INT_BOUNDS, fits
from .writer import Label, Writer, test

_WIDTHS = (8, 16, 32)
_MAX_TERM = 2**44  # so that the longest sum is still exact in a double


class Sum(NamedTuple):
    """Equal to its expression but for multiples of 2^32."""

    constant: int
    factors: dict[str, int]  # by flag

    def plus(self, other: "Sum", factor: int = 1) -> "Sum":
        factors = self.factors | {flag: self.factors.get(flag, 0) + factor * own for flag, own in other.factors.items()}
        return Sum(self.constant + factor * other.constant, {flag: own for flag, own in factors.items() if own})


_ZERO = Sum(0, {})


class Calculator:
    def __init__(
        self, out: Writer, helpers: Helpers, variables: dict[str, Variable], new_node: Callable[[], str]
    ) -> None:
        self.out, self.helpers, self.variables, self.new_node = out, helpers, variables, new_node
        self.total = out.scratch(routines.SUM)
        self._temporaries: dict[str, Bounds] = {}

    def forget(self) -> None:
        """Frees the temporaries, between statements."""
        self._temporaries.clear()

    def assign(self, assignment: Assignment, value: Expression) -> None:
        flag, variable = assignment.flag, self.variables[assignment.flag]
        if is_increment(assignment):
            self._increment(flag, variable, wrapped(self._sum(value).constant))
        else:
            self._load_wrapped(self._sum(value))
            self._store(flag, variable)

    def compare(self, comparison: Comparison, result: str) -> Json | bool:
        """The truth if it is constant, or a test of one of the story's flags, or else one of the flag `result`."""
        left, right = (self._within_32_bits(self._sum(side)) for side in (comparison.left, comparison.right))
        difference, op = left.plus(right, -1), comparison.op
        if not difference.factors:
            return HOLDS[op](difference.constant, 0)
        (flag, factor), *others = difference.factors.items()
        if not others and abs(factor) == 1 and flag not in self._temporaries:
            return test(flag, op if factor == 1 else MIRRORED[op], -factor * difference.constant)
        self._load(difference)
        self.out.set({result: True})
        with self.out.unless(test(self.total, op, 0)):
            self.out.set({result: False})
        return test(result, "eq", True)

    def in_a_flag(self, expression: Expression) -> tuple[str, Bounds]:
        """A flag that is set, and holds the value."""
        if isinstance(expression, Read):
            self.out.ensure(expression.flag, self.variables[expression.flag].start)
            return expression.flag, self._range(expression.flag)
        (flag,) = self._keep(self._load_wrapped(self._sum(expression))).factors
        return flag, self._range(flag)

    def _increment(self, flag: str, variable: Variable, amount: int) -> None:
        """Every number in this fits in 32 bits, so that simple IR can still be compiled to PEX."""
        low, high = variable.bounds or INT_BOUNDS
        after, done = (low + amount, high + amount), Label()
        self.out.ensure(flag, variable.start)
        if not fits(after):
            with self.out.unless(
                test(flag, "le", INT_MAX - amount) if amount > 0 else test(flag, "ge", INT_MIN - amount)
            ):
                for part in (INT_MIN, amount + INT_MIN) if amount > 0 else (INT_MAX, amount + INT_MAX + 1, 1):
                    self.out.add({flag: part})
                self.out.jump(done)
        self.out.add({flag: amount})
        self.out.place(done)
        moves.clamp(self.out, flag, after if fits(after) else INT_BOUNDS, (low, high))

    def _room(self, flag: str) -> Bounds:
        """What its routines are written for."""
        return self.variables[flag].bounds or INT_BOUNDS

    def _range(self, flag: str) -> Bounds:
        return self._temporaries.get(flag) or self._room(flag)

    def _bounds(self, total: Sum) -> Bounds:
        ends = [sorted(factor * end for end in self._range(flag)) for flag, factor in total.factors.items()]
        return total.constant + sum(low for low, _ in ends), total.constant + sum(high for _, high in ends)

    def _sum(self, expression: Expression) -> Sum:
        if isinstance(expression, Read):
            return Sum(0, {expression.flag: 1})
        if not isinstance(expression, Arithmetic):
            assert type(expression) is int
            return Sum(expression, {})
        sign, left, right = expression.sign, self._sum(expression.left), self._sum(expression.right)
        if sign in "+-":
            return left.plus(right, 1 if sign == "+" else -1)
        if not left.factors and not right.factors:
            return Sum(compute(sign, wrapped(left.constant), wrapped(right.constant)), {})
        if sign == "*" and not (left.factors and right.factors):
            scaled, constant = (left, right.constant) if left.factors else (right, left.constant)
            product = _ZERO.plus(scaled, wrapped(constant))
            terms = (factor * max(1, *map(abs, self._room(flag))) for flag, factor in product.factors.items())
            if all(abs(term) <= _MAX_TERM for term in (product.constant, *terms)):
                return product
        return self._product(left, right) if sign == "*" else self._division(sign, left, right)

    def _product(self, left: Sum, right: Sum) -> Sum:
        ones, others = self._wrapped_bounds(left), self._wrapped_bounds(right)
        bits = _width(ones, others)
        operand = self._operands(left, right, bits)
        self._call("multiply", f"{bits}-bits", partial(routines.multiply, left=operand, bits=bits))
        corners = [one * other for one in ones for other in others]
        bounds = (min(corners), max(corners))
        if bits == 32:  # it has added up to 32 numbers that had wrapped
            moves.wrap(self.out, self.total, (32 * INT_MIN, -32 * INT_MIN))
        return self._keep(bounds if fits(bounds) else INT_BOUNDS)

    def _division(self, sign: str, left: Sum, right: Sum) -> Sum:
        (low, high), divisors = self._wrapped_bounds(left), self._wrapped_bounds(right)
        if divisors == (0, 0):
            return _ZERO
        if right.factors:
            bits = _width((low, high), divisors)
            self._call(
                "divide", f"{bits}-bits", partial(routines.divide, left=self._operands(left, right, bits), bits=bits)
            )
        else:
            bits = _width(self._load_wrapped(left))
            self._call(
                "divide", f"{bits}-bits-by-{divisors[0]}", partial(routines.divide_by, divisor=divisors[0], bits=bits)
            )
        if sign == "%":
            most = max(map(abs, divisors)) - 1
            return self._keep((max(min(low, 0), -most), min(max(high, 0), most)))
        nearest = [divisor for divisor in (*divisors, -1, 0, 1) if divisors[0] <= divisor <= divisors[1]]
        corners = [int(end / divisor) if divisor else 0 for end in (low, high) for divisor in nearest]
        bounds = (min(corners), max(corners))
        self._call("divide", f"quotient-of-{bits}-bits", partial(routines.take_quotient, bits=bits))
        moves.wrap(self.out, self.total, bounds)
        return self._keep(bounds if fits(bounds) else INT_BOUNDS)

    def _operands(self, left: Sum, right: Sum, bits: int) -> str:
        """Leaves the right one in `sum`, and the left one in the flag that it returns."""
        flag = self.out.scratch(f"left-{bits}")
        self._load_wrapped(left)
        self._store(flag, Variable(0, routines.signed(bits)))
        self._load_wrapped(right)
        return flag

    def _wrapped_bounds(self, total: Sum) -> Bounds:
        if not total.factors:
            return wrapped(total.constant), wrapped(total.constant)
        return bounds if fits(bounds := self._bounds(total)) else INT_BOUNDS

    def _within_32_bits(self, total: Sum) -> Sum:
        if not total.factors:
            return Sum(wrapped(total.constant), {})
        return total if fits(self._bounds(total)) else self._keep(self._load_wrapped(total))

    def _keep(self, bounds: Bounds) -> Sum:
        """Moves `sum` to a temporary."""
        bits = _width(bounds)
        flag = self.out.scratch(f"value-{len(self._temporaries) + 1}-of-{bits}-bits")
        self._temporaries[flag], self.variables[flag] = bounds, Variable(0, routines.signed(bits), is_declared=False)
        self._store(flag, self.variables[flag])
        return Sum(0, {flag: 1})

    def _load(self, total: Sum) -> None:
        self.out.set({self.total: total.constant})
        for flag, factor in total.factors.items():
            if namespace_of(flag) in RESERVED_NAMESPACES:
                message = f"the IR reads a number by changing it, and {flag} is the engine's"
                raise LinkFault("LINT_RESERVED_FLAG", (), message, "compare it with constants only")
            name = {1: "add", -1: "subtract"}.get(factor, f"add-times-{factor}")
            self._call(
                self._graph_of(flag),
                name,
                partial(routines.add, flag=flag, variable=self.variables[flag], factor=factor),
            )

    def _load_wrapped(self, total: Sum) -> Bounds:
        self._load(total)
        moves.wrap(self.out, self.total, self._bounds(total))
        return self._wrapped_bounds(total)

    def _store(self, flag: str, variable: Variable) -> None:
        self._call(self._graph_of(flag), "store", partial(routines.store, flag=flag, variable=variable))

    def _graph_of(self, flag: str) -> str:
        return f"flags/{escaped(flag.removeprefix(f'{self.out.namespace}:'))}"

    def _call(self, graph: str, routine: str, write: Callable[[Writer], None]) -> None:
        self.helpers.call(self.out, self.new_node(), graph, routine, write)


def _width(*bounds: Bounds) -> int:
    return next(bits for bits in _WIDTHS if all(fits(each, routines.signed(bits)) for each in bounds))
