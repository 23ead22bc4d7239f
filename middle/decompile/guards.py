"""Pairs each lock of Starfield's guards with its unlocks, as a block. What has no pair stays as it is."""

from copy import deepcopy

from ..bytecode import opcodes as ops
from ..bytecode.opcodes import Opcode
from ..bytecode.values import NAME, Value
from .regions import MAX_DEPTH
from .scope import Scope
from .tree import Assign, Evaluate, Expression, If, Locked, Operation, Return, Statement, bodies

_MOST_LOCKS = 1000  # in a function, since each looks through all that follows it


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
        ends = [at for at, statement in enumerate(statements) if _unlocks(statement, lock)]
        # The compiler unlocks before a return, and again at the end of the block.
        returning = ends and _returns_next(statements, ends[0])
        for end in [*ends[1:2] * bool(returning), *ends[:1]] if self.locks <= _MOST_LOCKS else ():
            if self._drop_unlocks(body := deepcopy(statements[:end]), lock):
                return body, end + 1
        if not ends and statements and self.locks <= _MOST_LOCKS and _always_returns(statements):
            return (body, len(statements)) if self._drop_unlocks(body := deepcopy(statements), lock) else None
        return None

    def _drop_unlocks(self, statements: list[Statement], lock: Operation) -> bool:
        """False unless there is one before each return, and no other."""
        kept: list[Statement] = []
        is_unlocked = False
        for position, statement in enumerate(statements):
            if _unlocks(statement, lock):
                if is_unlocked or not _returns_next(statements, position):
                    return False
                is_unlocked = True
                continue
            if isinstance(statement, Return):
                if not is_unlocked:
                    return False
                if kept and isinstance(last := kept[-1], Assign) and self._is_result(last.target, statement.value):
                    statement.value = last.value
                    kept.pop()
                is_unlocked = False
            if not all(self._drop_unlocks(body, lock) for body in bodies(statement)):
                return False
            kept.append(statement)
        statements[:] = kept
        return True

    def _is_result(self, target: Value, returned: Expression) -> bool:
        return target == returned and target.kind == NAME and target.data.lower() in self.scope.temporaries


def _operation(expression: Expression, op: Opcode) -> Operation | None:
    return expression if isinstance(expression, Operation) and expression.op is op else None


def _unlocks(statement: Statement, lock: Operation | None = None) -> bool:
    unlock = isinstance(statement, Evaluate) and _operation(statement.value, ops.UNLOCK_GUARDS)
    return bool(unlock and (lock is None or _guards(unlock) == _guards(lock)))


def _guards(operation: Operation) -> set[str]:
    return {str(guard[1]).lower() for guard in operation.args}


def _returns_next(statements: list[Statement], position: int) -> bool:
    following = (statements[at] for at in range(position, len(statements)) if not _unlocks(statements[at]))
    return isinstance(next(following, None), Return)


def _always_returns(statements: list[Statement]) -> bool:
    last = statements[-1] if statements else None
    return isinstance(last, Return) or (isinstance(last, If) and all(map(_always_returns, bodies(last))))
