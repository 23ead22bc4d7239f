"""What a play can get to, judged by the values that each flag can come to have. It errs towards too much."""

from collections import defaultdict
from collections.abc import Callable
from typing import cast

from ...graph.comparisons import HOLDS
from ..form.draft import Offer
from ..form.logic import all_of, negate
from ..form.queries import falls_through
from ..form.statements import BRANCHING, LEAVING, Arm, Block, Call, Goto, If, Roll, Routine, Set, While
from ..form.terms import Condition, Constant, Flag, Group, Kind, flags_in

_Step = tuple[Block, int, int]  # a place in a block, and how many arms of the `if` there have been passed over


class Reach:
    def __init__(self, is_free: Callable[[Flag], bool]) -> None:
        self.is_free = is_free  # whether the game can give it any value
        self.routines: set[Routine] = set()
        self._values: dict[Flag, set[Constant | None]] = defaultdict(set)  # None is any
        self._blocked: dict[Flag, list[tuple[Condition, list[_Step]]]] = defaultdict(list)
        self._seen: dict[tuple[int, int, int], Block] = {}
        self._waiting: list[_Step] = []

    def add(self, condition: Condition, block: Block) -> None:
        self._when(condition, [(block, 0, 0)])
        while self._waiting:
            block, start, passed = self._waiting.pop()
            if (id(block), start, passed) not in self._seen:
                self._seen[id(block), start, passed] = block
                if passed:
                    self._try_arm(block, start, passed)
                else:
                    self._run(block, start)

    def add_offer(self, offer: Offer) -> None:
        self.add(all_of(offer.condition, offer.presence), (Call(offer.routine),))

    def can_hold(self, condition: Condition) -> bool:
        if isinstance(condition, bool):
            return condition
        if isinstance(condition, Group):
            return (all if condition.is_all else any)(map(self.can_hold, condition.parts))
        op, flag, other = condition
        if (
            not (isinstance(flag, Flag) and isinstance(other, Constant))
            or flag.kind is Kind.LOCAL
            or self.is_free(flag)
        ):
            return True
        values = self._values[flag]
        if None in values or HOLDS[op](flag.start, other):
            return True
        # The speaker's flag has a value for each of hundreds of people, and each of their lines tests it.
        return other in values if op == "eq" else any(HOLDS[op](value, other) for value in values)

    def _when(self, condition: Condition, steps: list[_Step]) -> None:
        if self.can_hold(condition):
            self._waiting += steps
        else:
            for flag in dict.fromkeys(flags_in(condition)):
                self._blocked[flag].append((condition, steps))

    def _run(self, block: Block, start: int) -> None:
        for at in range(start, len(block)):
            statement = block[at]
            if isinstance(statement, Set | Roll):
                is_known = isinstance(statement, Set) and isinstance(statement.value, Constant)
                self._give(statement.flag, statement.value if is_known else None)  # type: ignore[union-attr,arg-type]
            elif isinstance(statement, Call | Goto):
                self.routines.add(statement.routine)
                self._waiting.append((statement.routine.body, 0, 0))
            elif isinstance(statement, If):
                self._try_arm(block, at, 0)
                return
            elif isinstance(statement, BRANCHING):
                for arm in statement.arms:
                    self._enter(arm, block, at)
                if not isinstance(statement, While):
                    return
            if isinstance(statement, LEAVING):
                return

    def _try_arm(self, block: Block, at: int, number: int) -> None:
        """Of an `if`. The next arm gets its turn once this one's test can fail."""
        arms = cast(If, block[at]).arms
        if number == len(arms):
            self._waiting.append((block, at + 1, 0))
        else:
            self._enter(arms[number], block, at)
            self._when(negate(arms[number].condition), [(block, at, number + 1)])

    def _enter(self, arm: Arm, block: Block, at: int) -> None:
        self._when(arm.condition, [(arm.body, 0, 0), *[(block, at + 1, 0)] * falls_through(arm.body)])

    def _give(self, flag: Flag, value: Constant | None) -> None:
        if value not in self._values[flag]:
            self._values[flag].add(value)
            blocked = self._blocked[flag]
            opened = [self.can_hold(condition) for condition, _ in blocked]
            self._waiting += (
                step for (_, steps), is_open in zip(blocked, opened, strict=True) if is_open for step in steps
            )
            self._blocked[flag] = [own for own, is_open in zip(blocked, opened, strict=True) if not is_open]
