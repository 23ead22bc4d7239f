"""`main`: the game's loop, as a menu of what can be done now."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from ..names import UniqueNames
from .form.draft import MAIN, WORLD, Offer, Section, dotted, slug
from .form.logic import all_of, any_of, size
from .form.statements import Arm, Block, Call, Choice, End, Goto, Note, NoteKind, Routine, Set, Statement
from .form.terms import Condition, Flag, Kind, is_on

TALK, ACT, CHANGE = "Talk to someone", "Do something", "Change the world"
STOP, BACK = "Stop", "Back"

_FEW = 8  # offers, which stand in the hub itself
_PAGE = 24
_MAX_TESTS_IN_PLACE = 2  # tests. A longer condition gets a flag, so that it is written once


class Hub:
    def __init__(self) -> None:
        self.start = Routine("start", MAIN, rank=1)
        self.menu = Routine("hub", MAIN, rank=2)
        self.refresh = Routine("what-is-open", MAIN, rank=4)
        self._labels = UniqueNames(separator=" #")

    def build(self, opening: Block, pending: Block, offers: list[Offer], world: list[Arm]) -> None:
        """`world` has the options that set flags. Each one's label starts with its heading."""
        talks, acts, journal, others = ([own for own in offers if own.section is section] for section in Section)
        talks.sort(key=lambda offer: offer.label.lower())
        if len(talks) + len(acts) <= _FEW:
            options = [*map(self._option, talks + acts)]
        else:
            options = self._submenu(TALK, [*map(self._option, talks)], MAIN)
            options += self._submenu(ACT, self._grouped(acts, MAIN), MAIN)
        options += map(self._option, journal)
        changes = self._submenu("The game's own quests, and failures", self._grouped(others, WORLD), WORLD)
        for heading, group in groupby(world, key=lambda arm: str(arm.label[0])):
            own = [replace(arm, label=arm.label[1:]) for arm in group]
            changes += own if len(world) <= _PAGE else self._submenu(heading, own, WORLD)
        options += self._submenu(CHANGE, changes, WORLD)
        refresh = [Call(self.refresh)] if self.refresh.body else []
        stop = Arm(True, (End(),), label=(STOP,))
        self.menu.body = (*pending, *refresh, Choice((*options, stop), ("What now?",)), Goto(self.menu))
        self.start.body = (*opening, Goto(self.menu))

    def _option(self, offer: Offer) -> Arm:
        label = self._labels.claim(offer.label + " (assumed)" * bool(offer.assumed))
        note = [Note(NoteKind.ASSUMED, offer.assumed, record=offer.record)] if offer.assumed else []
        condition = self._flagged(offer.label, all_of(offer.condition, offer.presence))
        return Arm(condition, (*note, Call(offer.routine)), label=(label,))

    def _flagged(self, name: str, condition: Condition) -> Condition:
        if size(condition) <= _MAX_TESTS_IN_PLACE:
            return condition
        flag = Flag(dotted("can", name), False, Kind.OWN, home=MAIN)
        self.refresh.body += (Set(flag, condition),)
        return is_on(flag)

    def _grouped(self, offers: list[Offer], home: str) -> list[Arm]:
        """Under their headings, if they could be many at once."""
        if len(offers) <= _PAGE:
            return [*map(self._option, offers)]
        groups: dict[str, list[Arm]] = {}
        for offer in offers:
            groups.setdefault(offer.group, []).append(self._option(offer))
        return [
            arm for title, own in groups.items() for arm in (self._submenu(f"{title}…", own, home) if own[1:] else own)
        ]

    def _submenu(self, title: str, options: list[Arm], home: str) -> list[Arm]:
        if not options:
            return []
        while len(options) > 2 * _PAGE:
            options = [*self._pages(options, home)]
        menu: Statement = Choice((*options, Arm(True, (), label=(BACK,))), (title.rstrip("…"),))
        routine = Routine(slug(title), home, (menu,), rank=3)
        return [
            Arm(self._flagged(title, any_of(*(arm.condition for arm in options))), (Call(routine),), label=(title,))
        ]

    def _pages(self, options: list[Arm], home: str) -> Iterator[Arm]:
        for start in range(0, len(options), _PAGE):
            page = options[start : start + _PAGE]
            first, last = str(page[0].label[0]).partition(" … ")[0], str(page[-1].label[0]).rpartition(" … ")[2]
            yield from self._submenu(f"{_brief(first)} … {_brief(last)}", page, home)


def _brief(label: str) -> str:
    return label.removeprefix("Talk to ").partition(" → ")[0].rstrip("…")[:40]
