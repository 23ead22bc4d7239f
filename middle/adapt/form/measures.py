"""Measures blocks."""

from collections.abc import Container

from .statements import BRANCHING, Block, Call, Choice, Goto, Return, Routine, Say, Statement, walk

_HEAVY = 20  # the weight of what a writer would not want to find twice


def length(block: Block) -> int:
    """In lines, about."""
    return sum(len(own.arms) if isinstance(own, BRANCHING) else 1 for own in walk(block))


def depth(block: Block) -> int:
    inner = (
        1 + isinstance(own, Choice) + depth(a.body) for own in block if isinstance(own, BRANCHING) for a in own.arms
    )
    return max(inner, default=0)


def has(block: Block, *kinds: type) -> bool:
    return any(isinstance(statement, kinds) for statement in walk(block))


def weight(block: Block, shared: Container[Routine] = ()) -> int:
    """`shared` are the routines that stay calls."""

    def of(statement: Statement) -> int:
        is_inlined = isinstance(statement, Call | Goto) and statement.routine not in shared
        return _HEAVY if is_inlined or isinstance(statement, Say | Choice) else not isinstance(statement, Return)

    return sum(map(of, walk(block)))
