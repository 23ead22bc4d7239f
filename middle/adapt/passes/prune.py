"""Drops what no reader could notice. Its effects on the game stay, as notes."""

from collections import defaultdict
from dataclasses import replace

from ..form.blocks import with_arms, with_body
from ..form.queries import reads
from ..form.statements import (
    BRANCHING,
    Arm,
    Block,
    Branching,
    Call,
    Choice,
    Goto,
    If,
    Note,
    NoteKind,
    Return,
    Roll,
    Routine,
    Set,
    Statement,
    Wait,
    While,
)
from ..form.story import Story
from ..form.terms import Flag, flags_in


def live_flags(story: Story, with_presence: bool) -> set[Flag]:
    return _Pruner(story, with_presence).flags


def prune(story: Story) -> None:
    pruner = _Pruner(story, with_presence=True)
    for routine in pruner.routines:
        routine.body = pruner.sweep(routine.body, False)[0]
    story.offers = [offer for offer in story.offers if offer.routine in pruner.effective]


class _Pruner:
    def __init__(self, story: Story, with_presence: bool) -> None:
        self.routines = story.routines()
        self.flags: set[Flag] = set()
        self.effective: set[Routine] = set()
        self._found: list[Flag | Routine] = []
        self._waiting_on: dict[Flag | Routine, dict[Routine, None]] = defaultdict(dict)
        self._offered: dict[Routine, list[Flag]] = defaultdict(list)
        for offer in story.offers:
            self._offered[offer.routine] += flags_in(offer.condition, with_presence and offer.presence)
        for routine in self.routines:
            for statement in routine.statements:
                if isinstance(statement, Set | Roll | Call | Goto):
                    awaited = statement.flag if isinstance(statement, Set | Roll) else statement.routine
                    self._waiting_on[awaited][routine] = None
        dirty = self.routines
        while dirty:
            for routine in dirty:
                if self._mark(routine.body, False) and routine not in self.effective:
                    self.effective.add(routine)
                    self._found.append(routine)
                    self._need(self._offered.get(routine, []))
            dirty = [*dict.fromkeys(routine for found in self._found for routine in self._waiting_on[found])]
            self._found = []

    def _need(self, flags: list[Flag]) -> None:
        for flag in flags:
            if flag not in self.flags:
                self.flags.add(flag)
                self._found.append(flag)

    def _matters(self, statement: Statement, is_before_more: bool) -> bool:
        """Of one without blocks."""
        if isinstance(statement, Set | Roll):
            return statement.flag in self.flags or statement.flag.is_kept
        if isinstance(statement, Call | Goto):
            return statement.routine in self.effective or (is_before_more and isinstance(statement, Goto))
        if isinstance(statement, Note):
            return statement.kind is NoteKind.GAP and statement.matters
        return is_before_more if isinstance(statement, Return) else not isinstance(statement, Wait)

    def _mark(self, block: Block, is_before_more: bool) -> bool:
        """`is_before_more` says that something which matters comes after the block, for a return to skip."""
        matters = False
        for statement in reversed(block):
            more = is_before_more or matters
            if isinstance(statement, BRANCHING):
                more |= isinstance(statement, While) and self._mark(statement.arms[0].body, False)
                marked = [self._mark(arm.body, more) for arm in statement.arms]
                own = any(marked) or isinstance(statement, Choice)
            else:
                own = self._matters(statement, more)
            if own:
                matters = True
                self._need(reads(statement))
        return matters

    def sweep(self, block: Block, is_before_more: bool) -> tuple[Block, bool]:
        kept: list[Statement] = []
        matters = False
        for statement in reversed(block):
            more = is_before_more or matters
            if isinstance(statement, BRANCHING):
                left, own = self._sweep_arms(statement, more)
            else:
                own = self._matters(statement, more)
                left = (statement,) if own else self._trace(statement)
            matters |= own
            kept += (each for each in reversed(left) if not (isinstance(each, Note) and kept and kept[-1] == each))
        return tuple(own for own in reversed(kept) if matters or isinstance(own, Note)), matters

    def _sweep_arms(self, statement: Branching, more: bool) -> tuple[Block, bool]:
        more |= isinstance(statement, While) and self._mark(statement.arms[0].body, False)
        swept = [self.sweep(arm.body, more) for arm in statement.arms]
        arms = [with_body(arm, body) for arm, (body, _) in zip(statement.arms, swept, strict=True)]
        if isinstance(statement, Choice):
            return with_arms(statement, arms), True
        last = max((at for at, (_, matters) in enumerate(swept) if matters), default=-1)
        if last < 0:
            return as_notes(arms), False
        if isinstance(statement, If) and any(arm.condition is not True for arm in arms[last + 1 :]):
            arms[last + 1 :] = [Arm(True, as_notes(arms[last + 1 :]))]
        return with_arms(statement, arms), True

    def _trace(self, statement: Statement) -> Block:
        """What is left of a statement that does not matter."""
        if isinstance(statement, Note | Wait):
            return (statement,)
        if isinstance(statement, Set):
            return (Note(NoteKind.EFFECT, source=statement.source),) if statement.source else ()
        if isinstance(statement, Call | Goto) and (notes := _effects(statement.routine.body)):
            source = statement.source if isinstance(statement, Call) else None
            return (Note(NoteKind.EFFECT, source=source),) if source else notes
        return ()


def _effects(block: Block) -> tuple[Note, ...]:
    return tuple(own for own in block if isinstance(own, Note) and own.kind is NoteKind.EFFECT)


def as_notes(arms: list[Arm]) -> Block:
    notes: list[Statement] = []
    for arm in arms:
        inner = _effects(arm.body)
        if inner and (arm.source or notes):
            notes.append(Note(NoteKind.EFFECT, "If" if arm.source else "Else", arm.source))
            inner = tuple(replace(note, depth=note.depth + 1) for note in inner)
        notes += inner
    return tuple(notes)
