"""A text with values in it, as one text for each combination of them."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from ..graph.expressions import Arithmetic, Expression, Fill, Read, flags_read, parts_of
from ..graph.flags import evaluate
from ..graph.ir import FlagValue
from ..graph.spelling import spelled
from ..limits import MAX_TEXT_VARIANTS
from ..rich import model
from ..rich.faults import LinkFault, short
from .conditions import Conditions
from .writer import Label

Values = dict[Expression, FlagValue]


def with_values(data: Any, values: Values) -> Any:
    if isinstance(data, Fill):
        return "".join(piece if isinstance(piece, str) else spelled(values[piece]) for piece in data.pieces)
    if isinstance(data, dict):
        return {key: with_values(part, values) for key, part in data.items()}
    return [with_values(part, values) for part in data] if isinstance(data, list) else data


def _reads(expression: Expression) -> dict[Read, None]:
    return {part: None for part in parts_of(expression) if isinstance(part, Read)}


def _divides(expression: Expression) -> bool:
    return any(isinstance(part, Arithmetic) and part.sign in "/%" for part in parts_of(expression))


class Variants:
    def __init__(self, conditions: Conditions, shown: Any) -> None:
        """For every text in `shown`. Writes the code that their sums need. Raises LinkFault if there are too many."""
        self.conditions, self.out = conditions, conditions.calculator.out
        pieces = (piece for part in parts_of(shown) if isinstance(part, Fill) for piece in part.pieces)
        expressions = {piece: _reads(piece) for piece in pieces if not isinstance(piece, str)}
        # `{coins}` and `{PRICE - coins}` vary together. Only what has fewer values than its flags is computed in play.
        plain = (reads for piece, reads in expressions.items() if len(reads) == 1 and not _divides(piece))
        tried = {read: None for reads in plain for read in reads}
        self.derived = [piece for piece, reads in expressions.items() if reads.keys() <= tried.keys()]
        computed = [piece for piece, reads in expressions.items() if not reads.keys() <= tried.keys()]
        cases = [(piece, *self._possible(piece)) for piece in (*tried, *computed)]
        self.cases = [(piece, flag, values) for piece, flag, values in cases if len(values) > 1]
        self.fixed: Values = {piece: values[0] for piece, _, values in cases if len(values) == 1}
        if (count := math.prod(len(values) for _, _, values in self.cases)) > MAX_TEXT_VARIANTS:
            raise self._too_many(count)

    def write(self, variant: Callable[[Values], None], runs_on: bool = True) -> None:
        done = Label()

        def choose(values: Values) -> None:
            if (done_cases := len(values) - len(self.fixed)) < len(self.cases):
                piece, flag, possible = self.cases[done_cases]
                self.conditions.switch(flag, possible, lambda value: choose(values | {piece: value}))
                return
            flags = {piece.flag: value for piece, value in values.items() if isinstance(piece, Read)}
            variant(values | {piece: evaluate(piece, flags) for piece in self.derived})
            if runs_on and self.cases:
                self.out.jump(done)

        choose(self.fixed)
        self.out.place(done)

    def _possible(self, piece: Expression) -> tuple[str, Sequence[FlagValue]]:
        if isinstance(piece, Read) and type(piece.default) is not int:
            return piece.flag, self.conditions.values_of(piece.flag)
        flag, (low, high) = self.conditions.calculator.in_a_flag(piece)
        return flag, range(low, high + 1)

    def _too_many(self, count: int) -> LinkFault:
        widest, _, values = max(self.cases, key=lambda case: len(case[2]))
        for flag in flags_read(widest) if len(values) > MAX_TEXT_VARIANTS else ():
            variable, name = self.conditions.variables[flag], short(flag)
            if model.is_generated(flag):
                remedy = "keep the count in a flag that has a range, and show that"
                return LinkFault("STORY_NO_RANGE", (), "a text shows a count of visits, which has no range", remedy)
            if type(variable.start) is int and not variable.bounds:
                message = f"a text shows {name}, which has no range, and the IR needs a text for each value"
                ends = f"{min(variable.start, 0)}..{max(variable.start, 99)}"
                remedy = f"declare it like: var {name[1:-1]} = {variable.start} in {ends}"
                return LinkFault("STORY_NO_RANGE", (), message, remedy)
        message = f"the IR needs {count:,} variants of this for its values, and the limit is {MAX_TEXT_VARIANTS:,}"
        remedy = "narrow a range, or show the values in separate lines; a choice counts with all its options"
        return LinkFault("STORY_TOO_MANY_VARIANTS", (), message, remedy)
