"""Works out what flags must hold, takes the branches that this decides, and puts small or lone routines in place."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from ..analysis.facts import Facts
from ..form.blocks import first_of, rewrite, with_arms
from ..form.logic import all_of, any_of, compare, either, negate
from ..form.measures import depth, has, length
from ..form.queries import arms_with_else, callees, falls_through, reachable, reads
from ..form.statements import (
    LEAVING,
    Arm,
    Block,
    Call,
    Choice,
    Draw,
    Goto,
    If,
    Note,
    NoteKind,
    Return,
    Roll,
    Routine,
    Say,
    Set,
    Statement,
    While,
    walk,
)
from ..form.story import Story, Writes
from ..form.terms import Condition, Constant, Flag, Kind, flags_in, read
from .code_motion import thread, without_last_return, without_returns

_MAX_INLINED_LINES, _MAX_DEPTH, _TINY = 150, 14, 2
_MAX_PASSED = 3  # statements between a branch and the test that is moved into it


def values_of(story: Story) -> dict[Flag, set[Constant]]:
    """All that each flag can hold, where only the story changes it, and only to constants."""
    given: dict[Flag, set[Constant]] = {}
    computed = set[Flag]()
    for offer in story.offers:
        given.update((flag, set()) for flag in flags_in(offer.condition, offer.presence))
    for statement in story.statements():
        for flag in reads(statement):
            given.setdefault(flag, set())
        if isinstance(statement, Set) and isinstance(statement.value, Constant):
            given.setdefault(statement.flag, set()).add(statement.value)
        elif isinstance(statement, Set | Roll):
            computed.add(statement.flag)
    return {
        flag: values
        if flag.kind is Kind.LOCAL and values
        else values | {flag.start}  # a local is set before it is read
        for flag, values in given.items()
        if not (flag in computed or flag.is_outside or flag.bounds)
    }


def fold(story: Story, inlines: bool) -> None:
    values = values_of(story)
    known = Facts({flag: min(own) for flag, own in values.items() if len(own) == 1 and not flag.is_kept}, values)
    folder = _Folder(story, known.constants, inlines)
    for routine in folder.routines:
        folder.routine, facts = routine, known.copy()
        routine.known = facts.simplify(routine.known)
        facts.assume(routine.known)
        routine.body = without_last_return(folder.block(routine.body, facts, 0))
    for offer in story.offers:
        offer.condition, offer.presence = known.simplify(offer.condition), known.simplify(offer.presence)
    story.offers = [offer for offer in story.offers if all_of(offer.condition, offer.presence) is not False]


class _Folder:
    routine: Routine

    def __init__(self, story: Story, constants: Mapping[Flag, Constant], inlines: bool) -> None:
        self.constants, self.inlines = constants, inlines
        self.routines = story.routines()
        self.writes = Writes(self.routines)
        self.uses = Counter(callee for routine in self.routines for callee in routine.callees)
        self.uses.update(story.entries())
        self.shared = {routine for routine in self.routines if self.uses[routine] > 1 or routine.is_pinned}

    def block(self, block: Block, facts: Facts, level: int) -> Block:
        out: list[Statement] = []
        waiting = [*reversed(block)]
        while waiting:
            statement = waiting.pop()
            if isinstance(statement, Call | Goto):
                if (inlined := self._inlined(statement, level)) is not None:
                    waiting += reversed(inlined)
                    continue
                facts.forget(self.writes.of_routine(statement.routine))
                out.append(statement)
            elif isinstance(statement, Set):
                for own in self._set(statement, facts):
                    is_over = isinstance(own, Set) and out and getattr(out[-1], "flag", None) is own.flag
                    out[len(out) - bool(is_over and own.flag not in reads(own)) :] = [own]  # type: ignore[union-attr]
            elif isinstance(statement, If | Choice | Draw):
                if (threaded := self._threaded(statement, waiting, facts)) is not None:
                    waiting += reversed(threaded)
                    continue
                out += self._branch(statement, facts, level)
            elif isinstance(statement, While):
                out += self._loop(statement, facts, level)
            elif isinstance(statement, Say):
                out += (
                    [replace(statement, text=text, speaker=facts.simplify(statement.speaker))]
                    if (text := facts.simplify(statement.text))
                    else []
                )
            else:
                facts.forget([statement.flag] if isinstance(statement, Roll) else ())
                out.append(statement)
            if out and not isinstance(out[-1], Set | Note | Say) and not falls_through((out[-1],)):
                break
        return tuple(out)

    def _inlined(self, call: Call | Goto, level: int) -> Block | None:
        callee, body = call.routine, call.routine.body
        if not self.inlines or callee.is_pinned or callee is self.routine:
            return None
        lines = length(body)
        is_tiny = lines <= _TINY and not has(body, Call, Goto, Say, Choice, Draw, While)
        if lines == 1 and isinstance(body[0], Call) and not callee.runs_once:
            is_tiny = length(body[0].routine.body) > 1
        is_at_home = callee.home in ("", self.routine.home)
        if not is_tiny:
            if (
                callee in self.shared
                or not is_at_home
                or lines > _MAX_INLINED_LINES
                or level + depth(body) > _MAX_DEPTH
            ):
                return None
            if callee.runs_once and self.routine in reachable([callee]):  # the mark that recursion is ended by
                return None
        result = (*body, Return()) if isinstance(call, Goto) else None if has(body, Goto) else without_returns(body)
        if result is not None and not is_tiny:
            self.shared.add(callee)
        if result and isinstance(call, Call) and call.source and not has(result, Say, Choice):
            # Its notes name its own parameters, which mean nothing here.
            bare = rewrite(result, lambda own: () if isinstance(own, Note) and own.kind is NoteKind.EFFECT else (own,))
            return result if bare == result else (Note(NoteKind.EFFECT, source=call.source), *bare)
        return result

    def _set(self, statement: Set, facts: Facts) -> Block:
        flag, value = statement.flag, facts.simplify(statement.value)
        if flag.bounds and isinstance(value, int | float):
            value = min(max(value, flag.bounds[0]), flag.bounds[1])
        if (
            flag in self.constants
            or value == read(flag)
            or (isinstance(value, Constant) and facts.values.get(flag) == value)
        ):
            return (Note(NoteKind.EFFECT, source=statement.source),) if statement.source else ()
        facts.assign(flag, value)
        return (statement if value is statement.value else Set(flag, value, statement.source),)

    def _threaded(self, statement: If | Choice | Draw, waiting: list[Statement], facts: Facts) -> Block | None:
        """Takes from `waiting` what it moves."""
        written = None
        for count, later in enumerate(waiting[: -_MAX_PASSED - 2 : -1], 1):
            if not isinstance(later, If | Set | Note):
                break
            if written is None:
                written = {
                    own.flag for own in walk((statement,)) if isinstance(own, Set) and isinstance(own.value, Constant)
                }
            tail = tuple(waiting[: -count - 1 : -1])
            for flag in dict.fromkeys(reads(later)):
                is_fresh = flag in written and not any(isinstance(own, Set) and own.flag is flag for own in tail[:-1])
                if is_fresh and (flag.kind is Kind.LOCAL or isinstance(statement, Choice)) and not flag.is_quiet:

                    def writes(own: Statement, flag: Flag = flag) -> bool:
                        return flag in self.writes.of((own,))

                    if (
                        result := thread(statement, tail, flag, facts.values.get(flag), writes, self.shared)
                    ) is not None:
                        del waiting[-count:]
                        return result
            if isinstance(later, If):
                break
        return None

    def _branch(self, statement: If | Choice | Draw, facts: Facts, level: int) -> Block:
        arms, ends, rest = [], [], facts.copy()
        is_if = isinstance(statement, If)
        for arm in arms_with_else(statement):
            condition = rest.simplify(arm.condition)
            if condition is False:
                continue
            inside = rest.copy()
            inside.assume(condition)
            body = self.block(arm.body, inside, level + 1 + isinstance(statement, Choice))
            arms.append(Arm(condition, body, arm.source, facts.simplify(arm.label), arm.lines, arm.weight))
            ends += [inside] * falls_through(body)
            if is_if and condition is True:
                break
            if is_if:
                rest.assume(negate(condition))
        if isinstance(statement, Choice):
            statement = replace(statement, prompt=facts.simplify(statement.prompt))
        facts.join(ends)
        if isinstance(statement, Draw) and all(arm.body == arms[0].body for arm in arms):
            return arms[0].body if arms else ()
        if isinstance(statement, Choice) and len(arms) < 2:  # what follows a lone option needs no indent
            if arms and len(arms[0].body) == 1 and isinstance(arms[0].body[0], Goto):
                return with_arms(statement, [replace(arms[0], condition=True)])
            return (*with_arms(statement, [replace(arms[0], condition=True, body=())]), *arms[0].body) if arms else ()
        return self._tidy(arms, facts) if is_if else with_arms(statement, arms)

    def _tidy(self, arms: list[Arm], facts: Facts) -> Block:
        """Of an `if` whose last arm is its `else`."""
        merged: list[Arm] = []
        for arm in arms:
            if merged and merged[-1].body == arm.body and (arm.body or arm.condition is True or not arm.source):
                arm = replace(merged[-1], condition=any_of(merged.pop().condition, arm.condition))
            merged.append(arm)
        first = merged[0].body[0] if len(merged[0].body) == 1 else None
        if isinstance(first, Set) and type(first.flag.start) is bool and first.flag.kind is Kind.LOCAL:
            sets = [arm.body[0] for arm in merged if len(arm.body) == 1]
            if len(sets) == len(merged) and all(isinstance(own, Set) and own.flag is first.flag for own in sets):
                value: Condition = False
                for arm in reversed(merged):
                    value = either(arm.condition, arm.body[0].value, value)  # type: ignore[union-attr,arg-type]
                facts.assign(first.flag, value)
                return (Set(first.flag, value),)
        result = first_of(merged)
        only = result[0] if len(result) == 1 and isinstance(result[0], If) and len(result[0].arms) == 1 else None
        inner = only.arms[0].body if only else ()
        if only and len(inner) == 1 and _is_needless_test(only.arms[0].condition, inner[0]):
            return inner
        if only and len(inner) == 1 and isinstance(inner[0], If) and len(inner[0].arms) == 1:
            both = all_of(only.arms[0].condition, inner[0].arms[0].condition)
            return first_of([Arm(both, inner[0].arms[0].body, inner[0].arms[0].source)])
        return result

    def _loop(self, loop: While, facts: Facts, level: int) -> Block:
        (arm,), written = loop.arms, self.writes.of(loop.arms[0].body)
        if facts.simplify(arm.condition) is False:
            return ()
        asks = any(has(own.body, Choice) for own in reachable(callees(arm.body))) or has(arm.body, Choice)
        ends_itself = not written.isdisjoint(flags_in(arm.condition)) or (
            arm.condition is True and has(arm.body, *LEAVING)
        )
        if not (asks or ends_itself) or not falls_through(arm.body):
            note = Note(NoteKind.REMARK, "The script repeats this until the game changes.")
            notes = [note] * falls_through(arm.body)
            return self.block(first_of([Arm(arm.condition, (*notes, *arm.body), arm.source)]), facts, level)
        facts.forget(written)
        condition, inside = facts.simplify(arm.condition), facts.copy()
        inside.assume(condition)
        body = self.block(arm.body, inside, level + 1)
        return (While((Arm(condition, body, arm.source),)),)


def _is_needless_test(condition: Condition, statement: Statement) -> bool:
    """As in `set x = 1 if x != 1`. A flag that is kept has it, so that `check` sees it read."""
    if not isinstance(statement, Set) or not isinstance(statement.value, Constant) or statement.flag.is_kept:
        return False
    return condition == compare("ne", statement.flag, statement.value)
