"""Turns each roll into a draw among the results that the story can tell apart."""

import math
from collections import Counter
from itertools import pairwise

from ..analysis.uses import Uses
from ..form.blocks import rewrite
from ..form.measures import has
from ..form.statements import Arm, Block, Draw, Note, NoteKind, Roll, Set, Statement
from ..form.story import Story
from ..form.terms import Constant, plain

_MAX_RESULTS = 20


def expand_rolls(story: Story) -> None:
    uses = Uses(story.statements(), (offer.condition for offer in story.offers))

    def expand(statement: Statement) -> Block:
        return _draw(statement, uses) if isinstance(statement, Roll) else (statement,)

    for routine in story.routines():
        if has(routine.body, Roll):
            routine.body = rewrite(routine.body, expand)


def _draw(roll: Roll, uses: Uses) -> Block:
    low, high, notes = roll.low, roll.high + roll.is_whole, list[Statement]()
    is_only_tested = not uses.is_computed_with(roll.flag)
    if is_only_tested:
        marks = [float(mark) for mark in uses.thresholds(roll.flag)]
        cuts = [cut for mark in marks for cut in (math.ceil(mark), math.floor(mark) + 1)] if roll.is_whole else marks
    else:
        count = min(int(high - low), _MAX_RESULTS) if roll.is_whole else _MAX_RESULTS // 2
        cuts = [low + (high - low) * at / count for at in range(count)]
        cuts = [math.ceil(cut) for cut in cuts] if roll.is_whole else cuts
        if not roll.is_whole or count < high - low:
            notes.append(Note(NoteKind.GAP, f"a roll from {low} to {roll.high} has only {count} results here"))
    spans = list(pairwise(sorted({low, high, *(cut for cut in cuts if low < cut < high)})))
    results: list[Constant] = [int(a) if roll.is_whole else plain(round((a + b) / 2, 3)) for a, b in spans]
    weights: Counter[Constant] = Counter()
    firsts: dict[object, Constant] = {}
    for (start, end), (result, outcome) in zip(spans, uses.outcomes(roll.flag, results), strict=True):
        alike = outcome if is_only_tested else result
        weights[firsts.setdefault(alike, result)] += max(
            1, round((end - start) * (1 if roll.is_whole else 1000 / (high - low)))
        )
    unit = math.gcd(*weights.values())
    return (*notes, Draw(tuple(Arm(True, (Set(roll.flag, value),), weight=n // unit) for value, n in weights.items())))
