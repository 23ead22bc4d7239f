"""Decodes SCEN records."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from ..forms import FormId
from .fields import Conditions, Fields

_BEGINS_WITH_QUEST, _STOPS_QUEST, _REPEATS = 1, 2, 8
# The player's topic and the reply: positive, negative, neutral, and a question.
_EXCHANGES = ((b"PTOP", b"NPOT"), (b"NTOP", b"NNGT"), (b"NETO", b"NNUT"), (b"QTOP", b"NQUT"))


class ActionType(IntEnum):
    DIALOGUE = 0
    PACKAGE = 1
    TIMER = 2
    PLAYER_DIALOGUE = 3
    START_SCENE = 4
    NPC_RESPONSE = 5
    RADIO = 6


class Phase(NamedTuple):
    name: str
    conditions: Conditions  # for it to start
    stages: tuple[int, int]


class NextScene(NamedTuple):
    scene: FormId | None
    phase: str
    conditions: Conditions


class Action(NamedTuple):
    type: int
    alias: int
    number: int
    first_phase: int
    last_phase: int
    topic: FormId | None
    packages: tuple[FormId, ...]
    exchanges: tuple[tuple[FormId | None, FormId | None], ...]
    scenes: tuple[NextScene, ...]


@dataclass(frozen=True, eq=False)
class Scene:
    form: FormId
    quest: FormId | None
    begins_with_quest: bool
    stops_quest: bool
    repeats: bool
    conditions: Conditions
    phases: tuple[Phase, ...]
    actions: tuple[Action, ...]


def read_scene(fields: Fields) -> Scene:
    # A package has the same field as the quest, which comes after every action.
    last = max((at for at, (name, _) in enumerate(fields.items) if name == b"PNAM"), default=len(fields.items))
    body, tail = fields.cut_at(last)
    quest = tail.link(b"PNAM")
    before_actions, actions = body.split([b"ANAM"])
    head, marks = before_actions.split([b"HNAM"])  # one before each phase, and one after it
    flags = head.number(b"FNAM")
    return Scene(
        fields.record.form,
        quest,
        bool(flags & _BEGINS_WITH_QUEST),
        bool(flags & _STOPS_QUEST),
        bool(flags & _REPEATS),
        tail.conditions(quest),
        tuple(
            Phase(own.string(b"NAM0"), own.cut([b"NEXT"])[0].conditions(quest), own.stages(b"SCQS"))
            for own in marks[::2]
        ),
        tuple(_action(own, quest) for own in actions if own.data(b"ANAM")),
    )


def _action(fields: Fields, quest: FormId | None) -> Action:
    kind = fields.number(b"ANAM", size=2)
    return Action(
        kind,
        fields.number(b"ALID"),
        fields.number(b"INAM"),
        fields.number(b"SNAM"),
        fields.number(b"ENAM"),
        fields.link(b"DATA") if kind in (ActionType.DIALOGUE, ActionType.RADIO) else None,
        tuple(fields.links(b"PNAM")),
        tuple(
            (fields.link(said), fields.link(reply)) for said, reply in _EXCHANGES if said in fields or reply in fields
        ),
        tuple(
            NextScene(own.link(b"LCEP"), own.string(b"SSPN"), own.conditions(quest))
            for own in fields.split([b"LCEP"])[1]
        ),
    )
