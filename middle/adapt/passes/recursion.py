"""A story has no recursion. Calls that end their routines become edges, and other cycles are cut."""

from collections.abc import Container
from dataclasses import replace

import networkx as nx

from ...digraphs import cyclic_components, reachable_from
from ..form.blocks import rewrite, with_arms, with_body, with_flags
from ..form.measures import length, weight
from ..form.queries import mentions, reachable
from ..form.statements import (
    Block,
    Call,
    Choice,
    Draw,
    Goto,
    If,
    Note,
    NoteKind,
    Return,
    Routine,
    Set,
    Statement,
    Wait,
    walk,
)
from ..form.story import Story, call_graph
from ..form.terms import Kind

_MAX_COPIED = 20_000  # lines


def cut_recursion(story: Story) -> None:
    budget = _MAX_COPIED
    while True:
        routines = story.routines()
        graph, order = call_graph(routines), {routine: at for at, routine in enumerate(routines)}
        cycles = sorted(cyclic_components(graph.edges), key=lambda part: min(map(order.__getitem__, part)))
        is_done = True
        for part in cycles:
            members = sorted(part, key=order.__getitem__, reverse=True)
            for routine in members:
                routine.body = _with_tail_calls(routine.body, part)
            if callers := [routine for routine in members if _calls(routine.body, part)]:
                is_done = False
                budget -= _cut(graph.subgraph(part), members, callers, budget > 0)
        if is_done:
            return


def _calls(block: Block, part: Container[Routine]) -> list[Routine]:
    return [own.routine for own in walk(block) if isinstance(own, Call) and own.routine in part]


def _with_tail_calls(block: Block, part: Container[Routine], is_last: bool = True) -> Block:
    result: list[Statement] = []
    notes: list[Statement] = []
    for statement in reversed(block):
        if isinstance(statement, Call) and is_last and statement.routine in part:
            del result[len(result) - len(notes) :]
            result += (Goto(statement.routine), *notes)
        elif isinstance(statement, If | Choice | Draw):
            arms = (with_body(arm, _with_tail_calls(arm.body, part, is_last)) for arm in statement.arms)
            result += reversed(with_arms(statement, arms))
        else:
            result.append(statement)
        is_idle = isinstance(statement, Note | Wait)
        notes = [*notes, statement] if is_idle else []
        is_last = isinstance(statement, Return) or (is_last and is_idle)
    return tuple(reversed(result))


def _cut(graph: "nx.DiGraph[Routine]", members: list[Routine], callers: list[Routine], may_copy: bool) -> int:
    """One routine gets its own copy of what it calls, which cannot come back to it. Returns the lines copied."""

    def closure(routine: Routine) -> set[Routine]:
        callees = graph.successors(routine) if routine.runs_once else _calls(routine.body, graph)
        others = graph.subgraph(own for own in graph if own is not routine)
        return reachable_from(others, [callee for callee in callees if callee is not routine])

    candidates = [routine for routine in members if routine.runs_once] or callers
    head = min(candidates[:16], key=lambda routine: sum(weight(own.body, graph) for own in closure(routine)))
    copied = closure(head) if may_copy else set()
    copies = {own: replace(own, is_pinned=False, owner=f"within {head.name}") for own in copied}

    def redirect(statement: Statement, is_in_head: bool) -> Block:
        if not isinstance(statement, Call | Goto) or statement.routine not in graph:
            return (statement,)
        if is_in_head and isinstance(statement, Goto) and not head.runs_once:
            return (statement,)
        if statement.routine in copies:
            return (type(statement)(copies[statement.routine]),)
        left: Block = ()
        if not (statement.routine is head and head.runs_once):
            cause = f"this would run {statement.routine.name} again before it has ended, which a story cannot"
            left = (Note(NoteKind.GAP, cause, getattr(statement, "source", None)),)
        return (*left, Return()) if isinstance(statement, Goto) else left

    for original, copy in copies.items():
        copy.body = rewrite(original.body, lambda own: redirect(own, False))
    head.body = rewrite(head.body, lambda own: redirect(own, True))
    if head.runs_once:  # it has no parameters, so nothing above it needs the locals below it
        _give_own_locals([head, *copies.values()])
    return sum(length(own.body) for own in copied)


def _give_own_locals(routines: list[Routine]) -> None:
    """A function may be waiting in a call for its own copy, which must not change its locals."""
    below = [own for routine in set(reachable(routines)).difference(routines) for own in routine.statements]
    shared = {flag for own in below for flag in mentions(own)}
    changed = {own.flag for routine in routines for own in routine.statements if isinstance(own, Set)}
    fresh = {flag: replace(flag) for flag in changed - shared if flag.kind is Kind.LOCAL}
    for routine in routines:
        routine.body = rewrite(routine.body, lambda own: (with_flags(own, fresh),))
