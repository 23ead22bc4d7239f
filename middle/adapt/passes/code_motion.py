"""Moves statements between blocks: what follows a `return` or a branch goes into the arms."""

from collections.abc import Callable, Container

from ..form.blocks import first_of, with_arms, with_bodies, with_body
from ..form.logic import substitute
from ..form.measures import has, weight
from ..form.queries import arms_with_else, falls_through
from ..form.statements import (
    BRANCHING,
    Arm,
    Block,
    Choice,
    Draw,
    If,
    Note,
    Return,
    Routine,
    Set,
    Statement,
    While,
)
from ..form.terms import Constant, Flag

_SLACK = 16


def without_last_return(block: Block) -> Block:
    """A routine returns at its end anyway."""
    while block and isinstance(block[-1], Return):
        block = block[:-1]
    if block and isinstance(last := block[-1], If | Choice | Draw):
        trimmed = with_bodies(last, without_last_return)
        return (*block[:-1], *trimmed) if trimmed else without_last_return(block[:-1])
    return block


def without_returns(block: Block) -> Block | None:
    """The same as nested blocks, to stand in a caller. None where that would take a copy of something."""
    for at, statement in enumerate(block):
        if isinstance(statement, Return):
            return block[:at]
        if isinstance(statement, BRANCHING) and has((statement,), Return):
            ways, rest = arms_with_else(statement), block[at + 1 :]
            goes_on = [falls_through(arm.body) for arm in ways]
            if isinstance(statement, While) or (sum(goes_on) > 1 and weight(rest) * sum(goes_on) > 3):
                return None
            bodies = [without_returns(arm.body + rest * falls) for arm, falls in zip(ways, goes_on, strict=True)]
            if None in bodies:
                return None
            return (*block[:at], *with_arms(statement, map(with_body, ways, bodies)))  # type: ignore[arg-type]
    return block


def thread(
    statement: If | Choice | Draw,
    tail: Block,
    flag: Flag,
    before: object,
    writes: Callable[[Statement], bool],
    shared: Container[Routine],
) -> Block | None:
    """Moves `tail`, whose last statement reads a flag, into the arms that give that flag its value.

    This is what puts the code for each button under its option. None if it would gain nothing, or copy much.
    """
    added: list[Block] = []
    is_useful = False

    def into(block: Block, value: object) -> Block:
        nonlocal is_useful
        if not falls_through(block):
            return block
        for at, own in enumerate(block):
            if writes(own):
                if isinstance(own, If | Choice | Draw) and all(isinstance(later, Note) for later in block[at + 1 :]):
                    inner = with_arms(own, [with_body(a, into(a.body, value)) for a in arms_with_else(own)])
                    return (*block[:at], *block[at + 1 :], *inner)
                value = own.value if isinstance(own, Set) else None
        is_useful |= isinstance(value, Constant)
        added.append(_given(tail, flag, value) if isinstance(value, Constant) else tail)
        return block + added[-1]

    result = into((statement,), before)
    is_cheap = sum(weight(own, shared) for own in added) <= weight(tail, shared) + _SLACK
    return result if is_useful and is_cheap else None


def _given(tail: Block, flag: Flag, value: Constant) -> Block:
    if not isinstance(last := tail[-1], If):
        return tail
    return tail[:-1] + first_of(
        Arm(substitute(arm.condition, {flag: value}), arm.body, arm.source) for arm in last.arms
    )
