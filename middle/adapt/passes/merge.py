"""Makes one routine of those that have come out alike, as the copies of a function often do."""

from collections import Counter
from dataclasses import replace
from typing import Any

from ..form.blocks import rewrite
from ..form.measures import length
from ..form.queries import mentions
from ..form.statements import BRANCHING, Block, Call, Goto, Roll, Routine, Say, Set, Statement
from ..form.story import Story
from ..form.terms import Flag, Kind

_SHORT = 3  # lines, which read better in place than behind a name


def merge(story: Story) -> None:
    routines, entries = story.routines(), set(story.entries())
    locals_of = {routine: _locals(routine) for routine in routines}
    users = Counter(flag for own in locals_of.values() for flag in own)
    firsts: dict[Any, Routine] = {}
    replaced: dict[Routine, Routine] = {}
    for routine in routines:
        if not (routine.is_pinned or routine.runs_once or routine in entries) and length(routine.body) > _SHORT:
            private = {flag: at for at, flag in enumerate(f for f in locals_of[routine] if users[f] == 1)}
            first = firsts.setdefault(
                (routine.home, routine.known, _Shape(private, replaced).block(routine.body)), routine
            )
            if first is not routine:
                replaced[routine] = first

    def redirect(statement: Statement) -> Block:
        if isinstance(statement, Call | Goto) and statement.routine in replaced:
            return (replace(statement, routine=replaced[statement.routine]),)
        return (statement,)

    for routine in routines if replaced else ():
        routine.body = rewrite(routine.body, redirect)


def _locals(routine: Routine) -> dict[Flag, None]:
    return {flag: None for own in routine.statements for flag in mentions(own) if flag.kind is Kind.LOCAL}


class _Shape:
    """Code without what may differ between two routines that do the same."""

    def __init__(self, private: dict[Flag, int], replaced: dict[Routine, Routine]) -> None:
        self.private, self.replaced = private, replaced

    def block(self, block: Block) -> tuple[Any, ...]:
        return tuple(map(self.statement, block))

    def statement(self, own: Statement) -> Any:
        if isinstance(own, BRANCHING):
            arms = ((self.value((a.condition, a.label)), a.lines, a.weight, self.block(a.body)) for a in own.arms)
            return type(own), self.value(getattr(own, "prompt", ())), getattr(own, "lines", ()), *arms
        if isinstance(own, Call | Goto):
            return type(own), self.replaced.get(own.routine, own.routine)
        if isinstance(own, Set):
            return Set, self.value((own.flag, own.value))
        if isinstance(own, Roll):
            return Roll, self.value(own.flag), own.low, own.high, own.is_whole
        return (Say, self.value((own.text, own.speaker)), own.voice, own.lines) if isinstance(own, Say) else own

    def value(self, value: Any) -> Any:
        if type(value) is Flag and value in self.private:
            return Flag, self.private[value]
        return tuple(map(self.value, value)) if self.private and isinstance(value, tuple) else value
