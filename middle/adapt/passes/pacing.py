"""Holds an event back until the journal points to its object.

In the game, distance keeps a player from the last chamber of a quest that has not begun. In a hub nothing would.
"""

from ..form.draft import Offer
from ..form.logic import all_of, any_of, compare, terms_of
from ..form.queries import statements_from
from ..form.statements import Set
from ..form.story import Story
from ..form.terms import Condition, Flag, Test
from ..game.state import OPEN, State


def pace(story: Story, state: State) -> None:
    shown = {own.flag for own in story.statements() if isinstance(own, Set) and own.value == OPEN}
    for offer in story.offers:
        if offer.aliases:
            offer.condition = all_of(offer.condition, _is_time(offer, state, shown))


def _is_time(offer: Offer, state: State, shown: set[Flag]) -> Condition:
    changes = [own for own in statements_from([offer.routine]) if isinstance(own, Set)]
    opened, ways = {own.flag for own in changes if own.value == OPEN}, list[Condition]()
    for form, alias in offer.aliases:
        if not (form and (quest := state.mod.quest(form))):
            continue
        stage = state.stage(form)
        numbers = [own.value for own in changes if own.flag is stage and isinstance(own.value, int)]
        if not numbers:
            continue
        targeting = [n for n, objective in quest.objectives.items() if alias in objective.targets and n < max(numbers)]
        first = min((n for n in targeting if state.objective(form, n) in shown - opened), default=None)
        told = [own.number for own in quest.stages.values() if own.number and any(entry.text for entry in own.entries)]
        has_markers = any(objective.targets for objective in quest.objectives.values())
        if _waits_by_itself(offer, stage):
            return True
        if first is not None:
            ways += (compare("ne", state.objective(form, first), ""), compare("ge", stage, max(first, 1)))
        elif has_markers and told and told[0] < min(numbers):
            ways.append(compare("ge", stage, told[0]))
        else:
            return True
    return any_of(*ways) if ways else True


def _waits_by_itself(offer: Offer, stage: Flag) -> bool:
    tests = (test for test in terms_of(offer.condition) if isinstance(test, Test))
    return any(test.left is stage and test.op in ("eq", "ge", "gt") for test in tests)
