"""What statements lead to, read and show."""

from collections.abc import Iterable, Iterator

from .statements import (
    BRANCHING,
    LEAVING,
    Arm,
    Block,
    Branching,
    Call,
    Choice,
    Draw,
    Goto,
    If,
    Line,
    Roll,
    Routine,
    Say,
    Set,
    Shuffle,
    Statement,
    walk,
)
from .terms import Flag, flags_in


def arms_with_else(statement: Branching) -> tuple[Arm, ...]:
    """With the `else` that an `if` leaves unsaid."""
    has_more = isinstance(statement, If) and statement.arms[-1].condition is not True
    return (*statement.arms, Arm(True, ())) if has_more else statement.arms


def falls_through(block: Block) -> bool:
    last = block[-1] if block else None
    if isinstance(last, If | Choice | Draw):
        return any(falls_through(arm.body) for arm in arms_with_else(last))
    return not isinstance(last, LEAVING)


def callees(block: Block) -> list[Routine]:
    return [statement.routine for statement in walk(block) if isinstance(statement, Call | Goto)]


def reachable(roots: Iterable[Routine]) -> list[Routine]:
    """Each after those that it calls, but for cycles."""
    order, seen = [], set[Routine]()
    waiting = [(root, False) for root in roots][::-1]
    while waiting:
        routine, is_done = waiting.pop()
        if is_done:
            order.append(routine)
        elif routine not in seen:
            seen.add(routine)
            waiting.append((routine, True))
            waiting += ((callee, False) for callee in reversed(routine.callees))
    return order


def statements_from(roots: Iterable[Routine]) -> Iterator[Statement]:
    """Theirs, and those of all that they call."""
    return (statement for routine in reachable(roots) for statement in routine.statements)


def reads(statement: Statement) -> list[Flag]:
    """Not those of the statements inside it."""
    if isinstance(statement, Set):
        return flags_in(statement.value)
    if isinstance(statement, Say):
        return flags_in(statement.text, statement.speaker)
    if isinstance(statement, Shuffle):
        return [flag for say in statement.says for flag in reads(say)]
    if isinstance(statement, BRANCHING):
        prompt = statement.prompt if isinstance(statement, Choice) else ()
        return flags_in(prompt, *(part for arm in statement.arms for part in (arm.condition, arm.label)))
    return []


def mentions(statement: Statement) -> list[Flag]:
    """What it reads, and then what it changes."""
    return [*reads(statement), statement.flag] if isinstance(statement, Set | Roll) else reads(statement)


def lines_of(statement: Statement) -> list[Line]:
    if isinstance(statement, Shuffle):
        return [line for say in statement.says for line in say.lines]
    if isinstance(statement, Choice):
        return [*statement.lines, *(line for arm in statement.arms for line in arm.lines)]
    return [*statement.lines] if isinstance(statement, Say) else []
