"""Pairs each lock of Starfield's guards with its unlocks, as a block. What has no pair stays as it is."""

from itertools import islice
from typing import cast

from ..bytecode import opcodes as ops
from ..bytecode.opcodes import Opcode
from .regions import MAX_DEPTH
from .scope import Scope
from .tree import Assign, Evaluate, Expression, If, Locked, Operation, Return, Statement, bodies

_MAX_LOCKS = 100  # in a function, since each looks through all that follows it


class GuardPairer:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.locks = scope, 0

    def pair(self, statements: list[Statement], depth: int = 0) -> None:
        for position, statement in enumerate(statements if depth < MAX_DEPTH else ()):
            if isinstance(statement, If):
                statements[position] = self._tried(statement)
            lock = isinstance(statement, Evaluate) and _operation(statement.value, ops.LOCK_GUARDS)
            if lock and (held := self._held(statements[position + 1 :], lock)):
                statements[position : position + 1 + held[1]] = [Locked(lock, held[0], [])]
            for body in bodies(statements[position]):
                self.pair(body, depth + 1)

    def _tried(self, statement: If) -> Statement:
        for position, arm in enumerate(statement.arms):
            lock = _operation(arm.condition, ops.TRY_LOCK_GUARDS)
            if lock and (held := self._held(arm.body, lock)) and held[1] == len(arm.body):
                before, rest = statement.arms[:position], statement.arms[position + 1 :]
                locked = Locked(lock, held[0], [If(rest, statement.otherwise)] if rest else statement.otherwise)
                return If(before, [locked]) if before else locked
        return statement

    def _held(self, statements: list[Statement], lock: Operation) -> tuple[list[Statement], int] | None:
        """The body without its unlocks, and how many of the statements that takes."""
        self.locks += 1
        if self.locks > _MAX_LOCKS:
            return None
        guards = _guards(lock)
        ends = [*islice((at for at, statement in enumerate(statements) if _unlocked(statement) == guards), 2)]
        if not ends and _always_returns(statements):
            ends = [len(statements)]
        elif len(ends) == 1 and ends[0] and self._is_result(*statements[ends[0] - 1 : ends[0] + 2 : 2]):
            ends.append(ends[0] + 2)  # an optimiser has dropped the unlock after the return
        # The compiler unlocks before a return, and again at the end of the block.
        for end in reversed(ends):
            if _unlocks_only_to_return(body := statements[:end], guards):
                self._drop_unlocks(body, guards)
                return body, end + (end < len(statements) and _unlocked(statements[end]) == guards)
        return None

    def _drop_unlocks(self, statements: list[Statement], guards: set[str]) -> None:
        kept: list[Statement] = []
        for statement in statements:
            if kept and isinstance(statement, Return) and self._is_result(kept[-1], statement):
                kept[-1] = Return(cast(Assign, kept[-1]).value, statement.at)
            elif _unlocked(statement) != guards:
                kept.append(statement)
            for body in bodies(statement):
                self._drop_unlocks(body, guards)
        statements[:] = kept

    def _is_result(self, first: Statement, second: Statement | None = None) -> bool:
        """Whether the one works out a temporary that the other returns."""
        if not (isinstance(first, Assign) and isinstance(second, Return)):
            return False
        return first.target == second.value and first.target.data.lower() in self.scope.temporaries


def _operation(expression: Expression, op: Opcode) -> Operation | None:
    return expression if isinstance(expression, Operation) and expression.op is op else None


def _unlocked(statement: Statement) -> set[str] | None:
    unlock = _operation(statement.value, ops.UNLOCK_GUARDS) if isinstance(statement, Evaluate) else None
    return _guards(unlock) if unlock else None


def _guards(operation: Operation) -> set[str]:
    return {str(guard[1]).lower() for guard in operation.args}


def _unlocks_only_to_return(statements: list[Statement], guards: set[str]) -> bool:
    """Whether there is an unlock before each return, and no other."""
    is_unlocked = False
    for statement in statements:
        if (unlocked := _unlocked(statement)) is not None:
            if is_unlocked and unlocked == guards:
                return False
            is_unlocked |= unlocked == guards
        elif is_unlocked != isinstance(statement, Return):
            return False
        else:
            is_unlocked = False
            if not all(_unlocks_only_to_return(body, guards) for body in bodies(statement)):
                return False
    return not is_unlocked


def _always_returns(statements: list[Statement]) -> bool:
    last = statements[-1] if statements else None
    return isinstance(last, Return) or (isinstance(last, If) and all(map(_always_returns, bodies(last))))
