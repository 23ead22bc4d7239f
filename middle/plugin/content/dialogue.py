"""Decodes DLBR, DIAL and INFO records."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ...bytecode.games import SKYRIM
from ..forms import FormId
from .fields import Conditions, Fields

_TOP_LEVEL, _BLOCKING, _EXCLUSIVE = 1, 2, 4
_GOODBYE, _RANDOM, _SAY_ONCE, _RANDOM_END = 1, 2, 4, 0x20
_CONTINUES = _ENDS_SCENE = 0x40  # in Skyrim, and after it
_IS_GROUP, _RANDOM_MEMBERS = 0x40, 0x200  # a record's flag, and one of its ENAM
_FLOAT = struct.Struct("<f")
_USUAL_PRIORITY = 50.0


class Branch(NamedTuple):
    first_topic: FormId | None
    is_top_level: bool
    is_blocking: bool
    is_exclusive: bool


@dataclass(frozen=True, eq=False)
class Topic:
    form: FormId
    prompt: str
    priority: float
    quest: FormId | None
    branch: FormId | None
    subtype: str  # CUST, SCEN, HELO and so on


class Response(NamedTuple):
    number: int  # in the name of its voice file
    text: str


@dataclass(frozen=True, eq=False)
class Info:
    form: FormId
    responses: tuple[Response, ...]
    shares: FormId | None  # the INFO whose responses it speaks
    conditions: Conditions
    prompt: str
    speaker: FormId | None
    links: tuple[FormId, ...]
    walk_away: FormId | None
    has_previous: bool  # with no `previous`, it comes first
    previous: FormId | None
    group: FormId | None
    is_group: bool
    is_goodbye: bool
    is_random: bool  # of a group: its members are
    is_random_end: bool
    is_said_once: bool
    continues: bool  # with its first link, unasked
    ends_scene: bool
    scene: FormId | None  # to start, at `phase`
    phase: str
    stages: tuple[int, int]


def read_branch(fields: Fields) -> Branch:
    flags = fields.number(b"DNAM")
    return Branch(fields.link(b"SNAM"), bool(flags & _TOP_LEVEL), bool(flags & _BLOCKING), bool(flags & _EXCLUSIVE))


def read_topic(fields: Fields) -> Topic:
    record, subtype = fields.record, fields.string(b"SNAM") or "CUST"
    priority = record.unpack(_FLOAT, fields.data(b"PNAM"))[0] if b"PNAM" in fields else _USUAL_PRIORITY
    return Topic(record.form, fields.text(b"FULL"), priority, fields.link(b"QNAM"), fields.link(b"BNAM"), subtype)


def read_info(fields: Fields, quest: FormId | None) -> Info:
    record = fields.record
    is_skyrim = record.origin.game is SKYRIM
    flags = fields.number(b"ENAM", size=2) if b"ENAM" in fields or not is_skyrim else fields.number(b"DATA", 2, 2)
    is_group = not is_skyrim and bool(record.flags & _IS_GROUP)
    responses = (
        Response(own.number(b"TRDT", 12, 1) or own.number(b"TRDA", 4, 1), own.text(b"NAM1"))
        for own in fields.split((b"TRDT", b"TRDA"))[1]
    )
    return Info(
        record.form,
        tuple(response for response in responses if response.text),
        shares=fields.link(b"DNAM"),
        conditions=fields.conditions(quest),
        prompt=fields.text(b"RNAM"),
        speaker=fields.link(b"ANAM"),
        links=tuple(fields.links(b"TCLT")),
        walk_away=fields.link(b"TWAT"),
        has_previous=b"PNAM" in fields,
        previous=fields.link(b"PNAM"),
        group=fields.link(b"GNAM"),
        is_group=is_group,
        is_goodbye=is_skyrim and bool(flags & _GOODBYE),
        is_random=bool(flags & (_RANDOM_MEMBERS if is_group else _RANDOM)),
        is_random_end=bool(flags & _RANDOM_END),
        is_said_once=bool(flags & _SAY_ONCE),
        continues=is_skyrim and bool(flags & _CONTINUES),
        ends_scene=not is_skyrim and bool(flags & _ENDS_SCENE),
        scene=fields.link(b"TSCE"),
        phase=fields.string(b"NAM0"),
        stages=fields.stages(b"TIQS"),
    )


def in_order(infos: Iterable[Info]) -> list[Info]:
    """Each after the one that it names, as the game sorts a topic's."""
    infos = list(infos)
    known = {info.form for info in infos}
    followers: dict[FormId, list[Info]] = {}
    roots: list[Info] = []
    for info in infos:
        if info.previous in known:
            followers.setdefault(info.previous, []).append(info)
        else:
            roots.insert(0 if info.has_previous and not info.previous else len(roots), info)
    ordered: dict[Info, None] = {}
    waiting = [*reversed(infos), *reversed(roots)]  # those that name each other come last
    while waiting:
        if (info := waiting.pop()) not in ordered:
            ordered[info] = None
            waiting += followers.get(info.form, ())
    return list(ordered)
