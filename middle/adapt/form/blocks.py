"""Builds blocks, and rebuilds them with changes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

from .logic import all_of, negate, substitute
from .queries import reads
from .statements import BRANCHING, Arm, Block, Branching, Choice, If, Say, Set, Statement
from .terms import Condition, Flag, read


def when(condition: Condition, *body: Statement, otherwise: Iterable[Statement] = ()) -> Block:
    return first_of([Arm(condition, body), Arm(True, tuple(otherwise))])


def first_of(arms: Iterable[Arm]) -> Block:
    """An `if`, without the arms that cannot be taken or make no difference."""
    kept: list[Arm] = []
    for arm in arms:
        if arm.condition is True:
            inner = arm.body[0] if len(arm.body) == 1 else None
            kept += inner.arms if kept and isinstance(inner, If) else [arm]
            break
        if arm.condition is not False:
            kept.append(arm)
    while kept and not kept[-1].body:
        kept.pop()
    if not kept or kept[0].condition is True:
        return kept[0].body if kept else ()
    if len(kept) == 2 and not kept[0].body and kept[0].source is None:
        kept = [replace(kept[1], condition=all_of(negate(kept[0].condition), kept[1].condition))]
    return (If(tuple(kept)),)


def with_body(arm: Arm, body: Block) -> Arm:
    return Arm(arm.condition, body, arm.source, arm.label, arm.lines, arm.weight)


def with_arms(statement: Branching, arms: Iterable[Arm]) -> Block:
    if isinstance(statement, If):
        return first_of(arms)
    if not (kept := tuple(arm for arm in arms if arm.condition is not False)):
        return ()
    return (
        Choice(kept, statement.prompt, statement.lines) if isinstance(statement, Choice) else type(statement)(kept),
    )


def with_bodies(statement: Branching, change: Callable[[Block], Block]) -> Block:
    return with_arms(statement, [with_body(arm, change(arm.body)) for arm in statement.arms])


def with_flags(statement: Statement, others: Mapping[Flag, Flag]) -> Statement:
    """With other flags in place of some of its own, but not in the statements inside it."""
    changed = partial(substitute, values={flag: read(others[flag]) for flag in reads(statement) if flag in others})
    if isinstance(statement, Set):
        return Set(others.get(statement.flag, statement.flag), changed(statement.value), statement.source)
    if isinstance(statement, Say):
        return replace(statement, text=changed(statement.text), speaker=changed(statement.speaker))
    if isinstance(statement, Choice):
        statement = replace(statement, prompt=changed(statement.prompt))
    if isinstance(statement, BRANCHING):
        arms = (replace(arm, condition=changed(arm.condition), label=changed(arm.label)) for arm in statement.arms)
        return replace(statement, arms=tuple(arms))
    return statement


def rewrite(block: Block, change: Callable[[Statement], Iterable[Statement]]) -> Block:
    """Each statement, after those inside it."""
    result: list[Statement] = []
    for statement in block:
        if isinstance(statement, BRANCHING):
            rebuilt = with_bodies(statement, lambda body: rewrite(body, change))
            result += change(rebuilt[0]) if rebuilt and type(rebuilt[0]) is type(statement) else rebuilt
        else:
            result += change(statement)
    return tuple(result)
