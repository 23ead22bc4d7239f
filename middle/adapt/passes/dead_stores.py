"""Drops a local's assignment that no routine above or below can read. Copies of a function share their locals."""

from functools import partial

from ..form.blocks import rewrite
from ..form.queries import reads
from ..form.statements import Block, Routine, Set, Statement
from ..form.story import Story, call_graph, gathered
from ..form.terms import Flag, Kind


def drop_dead_stores(story: Story) -> None:
    routines = story.routines()
    graph = call_graph(routines)
    read = {routine: _locals_read(routine) for routine in routines}
    below, above = gathered(graph, read), gathered(graph.reverse(copy=False), read)
    for routine in routines:
        stores = {own.flag for own in routine.statements if isinstance(own, Set) and own.flag.kind is Kind.LOCAL}
        if dead := stores - below[routine] - above[routine]:
            routine.body = rewrite(routine.body, partial(_unless_dead, dead))


def _locals_read(routine: Routine) -> set[Flag]:
    return {flag for statement in routine.statements for flag in reads(statement) if flag.kind is Kind.LOCAL}


def _unless_dead(dead: set[Flag], statement: Statement) -> Block:
    return () if isinstance(statement, Set) and statement.flag in dead else (statement,)
