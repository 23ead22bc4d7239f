"""The IR has a text for each value that a text can show, so each such value needs a small range, or a list."""

import math
from dataclasses import replace

from ..analysis.uses import Uses
from ..form.blocks import first_of, rewrite
from ..form.logic import compare
from ..form.statements import Arm, Block, Choice, Note, NoteKind, Routine, Say, Set, Statement
from ..form.terms import WHOLE, Flag, Kind, Shown, Text, calculate, flags_in, joined, spelled

_WIDEST, _USUAL_MOST = 200, 99
_MAX_VARIANTS = 600


def limit_values(routines: list[Routine]) -> None:
    limiter = _Limiter(Uses(statement for routine in routines for statement in routine.statements))
    for routine in routines:
        routine.body = rewrite(routine.body, limiter.statement)


class _Limiter:
    def __init__(self, uses: Uses) -> None:
        self.uses = uses
        self._counts: dict[Flag, int] = {}
        self._copies: dict[Shown, Flag] = {}

    def statement(self, statement: Statement) -> Block:
        before: list[Statement] = []
        if isinstance(statement, Say) and flags_in(statement.text):
            text = self._text(statement.text, before)
            return (*before, *(replace(statement, text=part) for part in self._parts(text)))
        if isinstance(statement, Choice) and flags_in(*(arm.label for arm in statement.arms)):
            labels = [self._text(arm.label, before) for arm in statement.arms]
            if self._variants(tuple(piece for label in labels for piece in label)) > _MAX_VARIANTS:
                before = [Note(NoteKind.GAP, "these options show too many values, so each value is left out")]
                labels = [joined(*(piece if isinstance(piece, str) else "…" for piece in own)) for own in labels]
            arms = tuple(replace(arm, label=label) for arm, label in zip(statement.arms, labels, strict=True))
            return (*before, replace(statement, arms=arms))
        return (statement,)

    def _text(self, text: Text, before: list[Statement]) -> Text:
        return joined(*(piece if isinstance(piece, str) else self._value(piece, before) for piece in text))

    def _value(self, shown: Shown, before: list[Statement]) -> Shown:
        value, values = shown.value, self.uses.values(shown.value)
        is_whole = values and not shown.decimals and all(type(own) is int for own in values)
        if isinstance(value, Flag) and isinstance(value.start, str):
            self._counts[value] = len(values or range(_USUAL_MOST))
            return shown
        if values and len(values) == 1:
            return Shown(values[0], shown.decimals)
        if (
            values
            and is_whole
            and isinstance(value, Flag)
            and (count := int(values[-1]) - int(values[0]) + 1) <= _WIDEST
        ):
            value.bounds, self._counts[value] = (int(values[0]), int(values[-1])), count
            return shown
        first = flags_in(value)[0]
        copy = self._copies.setdefault(shown, Flag(f"shown.{first.name}", "" if values else 0, Kind.LOCAL))
        if values:
            self._counts[copy] = len(values) + 1
            texts = (Arm(compare("eq", value, own), (Set(copy, spelled(own, shown.decimals)),)) for own in values)
            before += first_of(texts)
        else:
            known = [own for own in (first.start, *self.uses.thresholds(first)) if isinstance(own, int | float)]
            low, high = min(0, math.floor(min(known))), max(_USUAL_MOST, math.ceil(max(known)))
            copy.bounds = max(low, -_USUAL_MOST), min(high, 5 * _USUAL_MOST)
            self._counts[copy] = copy.bounds[1] - copy.bounds[0] + 1
            cause = f"this value is shown only as a whole number from {copy.bounds[0]} to {copy.bounds[1]}"
            before += (Note(NoteKind.GAP, cause), Set(copy, calculate(WHOLE, value, 0)))
        return Shown(copy)

    def _variants(self, text: Text) -> int:
        return math.prod(self._counts[flag] for flag in set(flags_in(text)))

    def _parts(self, text: Text) -> list[Text]:
        """Cut at a line's end, or else at a space, before the value that would make too many."""
        parts: list[list[str | Shown]] = [[]]
        for piece in text:
            if (
                isinstance(piece, Shown)
                and flags_in(*parts[-1])
                and self._variants((*parts[-1], piece)) > _MAX_VARIANTS
            ):
                last = parts[-1].pop() if isinstance(parts[-1][-1], str) else ""
                cut = str(last).rfind("\n") + 1 or str(last).find(" ") + 1
                parts[-1].append(str(last)[:cut].rstrip())
                parts.append([str(last)[cut:]])
            parts[-1].append(piece)
        return [joined(*part) for part in parts]
