"""A story must not spin, so a loop that asks nothing has its rounds counted."""

from functools import partial

import networkx as nx

from ...digraphs import cyclic_components
from ..form.blocks import rewrite, when
from ..form.draft import dotted
from ..form.logic import compare
from ..form.measures import has
from ..form.queries import arms_with_else, reachable
from ..form.statements import Block, Call, Choice, Draw, Goto, If, Note, NoteKind, Return, Routine, Say, Set, Statement
from ..form.terms import Flag, Kind, calculate

_MAX_ROUNDS, _MAX_TOLD_ROUNDS = 200, 10  # the latter for a loop that shows lines


def limit_rounds(roots: list[Routine]) -> None:
    """Counts the rounds of each cycle that a play could go round for ever without being asked."""
    routines, asking = reachable(roots), set[Routine]()
    silent: nx.DiGraph[Routine] = nx.DiGraph()
    for routine in routines:
        targets: list[Routine] = []
        if not _is_silent(routine.body, asking, targets) and all(own in asking for own in targets):
            asking.add(routine)
        silent.add_edges_from((routine, target) for target in targets if not target.is_finite)
    order = {routine: at for at, routine in enumerate(routines)}
    for part in sorted(cyclic_components(silent.edges), key=lambda part: max(map(order.__getitem__, part))):
        head = max(part, key=order.__getitem__)
        rounds = Flag(dotted("rounds", head.name), 0, Kind.OWN, remark="ends a loop that might not end by itself")
        most = _MAX_TOLD_ROUNDS if any(has(own.body, Say) for own in reachable(part)) else _MAX_ROUNDS
        for routine in routines:
            if routine in part or not part.isdisjoint(routine.callees):
                routine.body = rewrite(routine.body, partial(_counted, routine, part, order, rounds, most))


def _counted(
    routine: Routine, part: set[Routine], order: dict[Routine, int], rounds: Flag, most: int, statement: Statement
) -> Block:
    if isinstance(statement, Choice) and routine in part:
        return Set(rounds, 0), statement
    if not isinstance(statement, Call | Goto) or statement.routine not in part:
        return (statement,)
    if routine not in part:
        return Set(rounds, 0), statement
    if order[statement.routine] < order[routine]:
        return (statement,)
    cut = Note(NoteKind.GAP, f"this loop is ended after {most} rounds without a choice"), Return()
    return (Set(rounds, calculate("+", rounds, 1)), *when(compare("ge", rounds, most), *cut), statement)


def _is_silent(block: Block, asking: set[Routine], targets: list[Routine], exits: list[bool] | None = None) -> bool:
    """Whether a play can get through it, or out of it, without a choice. `targets` gains the edges that it can take."""
    left = [] if exits is None else exits
    for statement in block:
        if isinstance(statement, Choice) or (isinstance(statement, Call) and statement.routine in asking):
            break
        if isinstance(statement, Goto | Return):
            targets += [statement.routine] if isinstance(statement, Goto) else []
            left += [True] * isinstance(statement, Return)
            break
        ways = arms_with_else(statement) if isinstance(statement, If | Draw) else ()
        if ways and not [arm for arm in ways if _is_silent(arm.body, asking, targets, left)]:
            break
    else:
        return True
    return exits is None and bool(left)
