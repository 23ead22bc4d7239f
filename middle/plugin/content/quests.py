"""Decodes QUST records."""

from dataclasses import dataclass
from typing import NamedTuple

from ..forms import AliasId, FormId
from ..tree import STARTS_ALIAS
from .fields import Conditions, Fields

_START_ENABLED, _REPEATS_STAGES, _RUNS_ONCE = 1, 8, 0x100
_ON_START, _ON_STOP = 2, 4
_COMPLETES, _FAILS = 1, 2


class LogEntry(NamedTuple):
    text: str
    conditions: Conditions
    completes: bool
    fails: bool
    next_quest: FormId | None


class Stage(NamedTuple):
    number: int
    entries: tuple[LogEntry, ...]
    is_on_start: bool
    is_on_stop: bool

    @property
    def ends_quest(self) -> bool:
        return any(entry.completes or entry.fails for entry in self.entries)


class Objective(NamedTuple):
    text: str
    targets: tuple[int, ...]  # aliases


class Alias(NamedTuple):
    name: str
    fill: FormId | AliasId | None  # a reference, a unique actor, an object to create, a location, or another's alias
    is_found: bool  # the game looks for something to fill it with
    title: FormId | None  # a message, whose title renames what is in it


@dataclass(frozen=True, eq=False)
class Quest:
    form: FormId
    priority: int
    is_start_enabled: bool
    repeats_stages: bool
    runs_once: bool
    dialogue_conditions: Conditions
    stages: dict[int, Stage]
    objectives: dict[int, Objective]
    aliases: dict[int, Alias]


def read_quest(fields: Fields) -> Quest:
    form = fields.record.form
    before_aliases, aliases = fields.split(STARTS_ALIAS)
    before_objectives, objectives = before_aliases.split([b"QOBJ"])
    head, stages = before_objectives.split([b"INDX"])
    flags = head.number(b"DNAM", size=2)
    return Quest(
        form,
        head.number(b"DNAM", 2, 1),
        bool(flags & _START_ENABLED),
        bool(flags & _REPEATS_STAGES),
        bool(flags & _RUNS_ONCE),
        head.cut([b"NEXT"])[0].conditions(form),
        {stage.number: stage for stage in sorted((_stage(own, form) for own in stages), key=lambda s: s.number)},
        {own.number(b"QOBJ", size=2): _objective(own) for own in objectives},
        {own.number(own.items[0][0]): _alias(own) for own in aliases},
    )


def _stage(fields: Fields, quest: FormId) -> Stage:
    entries = []
    for own in fields.split([b"QSDT"])[1]:
        outcome = own.number(b"QSDT", size=1)
        completes, fails = bool(outcome & _COMPLETES), bool(outcome & _FAILS)
        entries.append(LogEntry(own.text(b"CNAM"), own.conditions(quest), completes, fails, own.link(b"NAM0")))
    flags = fields.number(b"INDX", 2, 1)
    return Stage(fields.number(b"INDX", size=2), tuple(entries), bool(flags & _ON_START), bool(flags & _ON_STOP))


def _objective(fields: Fields) -> Objective:
    return Objective(fields.text(b"NNAM"), tuple(int.from_bytes(data[:4], "little") for data in fields.each(b"QSTA")))


def _alias(fields: Fields) -> Alias:
    fill: FormId | AliasId | None = next(filter(None, map(fields.link, (b"ALFR", b"ALUA", b"ALCO", b"ALFL"))), None)
    if other := fields.link(b"ALEQ"):
        fill = AliasId(other, fields.number(b"ALEA"))
    is_found = any(name in fields for name in (b"CTDA", b"ALFA", b"ALFE", b"ALNA"))
    return Alias(fields.string(b"ALID"), fill, is_found, fields.link(b"ALDN"))
