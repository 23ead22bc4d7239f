"""When an event would change something, so that the hub offers it only then."""

from collections.abc import Callable, Container

from ..form.draft import Offer
from ..form.logic import all_of, any_of, compare, depth, either, negate, size, substitute, terms_of, with_tests
from ..form.queries import arms_with_else
from ..form.statements import Block, Call, Draw, Goto, If, Note, Return, Roll, Routine, Set, Wait, While
from ..form.terms import Condition, Constant, Flag, Kind, Test, flags_in, is_on

_MAX_TESTS, _MAX_DEPTH = 16, 6


class Guards:
    def __init__(self, ignored: Container[Flag] = ()) -> None:
        self.ignored = ignored
        self._of: dict[Routine, Condition] = {}

    def of(self, offer: Offer) -> Condition:
        """It may also hold where nothing changes, if the exact condition is too long."""
        guards = Guards(offer.own_flags) if offer.own_flags else self
        return _weakened(guards._routine(offer.routine), lambda flag: flag.kind is Kind.LOCAL)

    def _routine(self, routine: Routine) -> Condition:
        if routine not in self._of:
            self._of[routine] = True
            self._of[routine] = self._block(routine.body, False)
        return self._of[routine]

    def _block(self, block: Block, after: Condition) -> Condition:
        """Up to the first change, every flag is as it was. So only locals' assignments need following."""
        for statement in reversed(block):
            if isinstance(statement, Return):
                after = False
            elif isinstance(statement, Call | Goto):
                rest = isinstance(statement, Call) and _weakened(after, lambda flag: flag.kind is Kind.LOCAL)
                after = any_of(self._routine(statement.routine), rest)
            elif isinstance(statement, Set):
                after = self._set(statement, after)
            elif isinstance(statement, Roll):
                after = _weakened(after, lambda flag, rolled=statement.flag: flag is rolled)  # type: ignore[misc]
            elif isinstance(statement, If):
                result: Condition = False
                for arm in reversed(arms_with_else(statement)):
                    result = _short(_either(arm.condition, self._block(arm.body, after), result))
                after = result
            elif isinstance(statement, Draw | While):
                inside = any_of(*(all_of(arm.condition, self._block(arm.body, after)) for arm in statement.arms))
                after = inside if isinstance(statement, Draw) else True
            elif not isinstance(statement, Note | Wait):
                after = True
            after = _short(after)
        return after

    def _set(self, statement: Set, after: Condition) -> Condition:
        flag, value = statement.flag, statement.value
        if flag.kind is Kind.LOCAL or flag.is_quiet or flag in self.ignored:
            return substitute(after, {flag: value})
        if type(flag.start) is bool:
            return any_of(either(is_on(flag), negate(value), value), after)  # type: ignore[arg-type]
        return any_of(compare("ne", flag, value), after) if isinstance(value, Constant | Flag) else True


def _either(condition: Condition, if_so: Condition, if_not: Condition) -> Condition:
    if if_so is True or if_not is True:
        return any_of(condition, if_not) if if_so is True else any_of(negate(condition), if_so)
    return either(condition, if_so, if_not)


def _weakened(condition: Condition, is_unknown: Callable[[Flag], bool]) -> Condition:
    def loosen(test: Test) -> Condition:
        return any(map(is_unknown, flags_in(test))) or test

    return with_tests(condition, loosen)


def _short(condition: Condition) -> Condition:
    if size(condition) <= _MAX_TESTS and depth(condition) <= _MAX_DEPTH:
        return condition
    return all_of(*[part for part in terms_of(condition) if size(part) <= 3][: _MAX_TESTS // 3])
