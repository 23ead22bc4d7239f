"""Talking to someone: a greeting, and then the menu of topics."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property, partial
from typing import NamedTuple

from ....bytecode.games import SKYRIM
from ....plugin.content.dialogue import Topic
from ....plugin.content.fields import Conditions, Fields
from ....plugin.forms import FormId
from ...form.blocks import first_of, when
from ...form.draft import Offer, Section
from ...form.logic import all_of, any_of, negate
from ...form.statements import Arm, Block, Call, Goto, Note, NoteKind, Return, Routine, Set, Statement
from ...form.terms import Condition, is_off, is_on
from ...scripts.values import Value
from ..choices import choice
from .speakers import SOMEONE, TALK
from .topics import Topics

_SPOKEN_ELSEWHERE = ("SCEN", "IDAT")  # in scenes, and by the lines that share them
_MAX_COPIED = 600  # options for the topics that anyone has. Past that, only someone has them
_OCCASIONS = {
    "ATCK": "attacking",
    "POAT": "attacking hard",
    "BASH": "bashing",
    "HIT_": "when hit",
    "BLOC": "blocking",
    "BLED": "bleeding",
    "DETH": "dying",
    "TAUT": "taunting",
    "FLEE": "fleeing",
    "IDLE": "idly",
    "HELO": "in passing",
    "AGRE": "agreeing",
    "REFU": "refusing",
    "SHOW": "awaiting an order",
    "TRAD": "trading",
    "RUMO": "gossiping",
    "COTN": "after a fight",
    "NOTC": "going into a fight",
    "ASSA": "on an assault",
    "MURD": "on a murder",
}


class Role(Enum):
    BLOCKING = auto()
    GREETING = auto()
    MENU = auto()
    FORCED = auto()  # a package makes its speaker begin with it
    FAREWELL = auto()
    REMARK = auto()  # said on some occasion, or by something that was not given


class _Opening(NamedTuple):
    topic: Topic
    role: Role


class Conversations:
    def __init__(self, topics: Topics) -> None:
        self.topics, self.rules, self.mod, self.draft = topics, topics.rules, topics.mod, topics.draft
        records = filter(None, map(self.mod.topic, self.mod.infos))
        self._openings = [_Opening(topic, role) for topic in records if (role := self._role(topic))]

    def offer(self) -> None:
        speakers = self.topics.speakers
        named = {
            topic.form: [speakers.named(info) for info in self.mod.infos[topic.form] if not info.is_group]
            for topic, _ in self._openings
        }
        everyone = dict.fromkeys(one for casts in named.values() for cast in casts for one in cast or ())
        for_anyone = {topic.form for topic, role in self._openings if None in named[topic.form] and role != Role.REMARK}
        anyone = (*everyone, SOMEONE) if len(everyone) * len(for_anyone) <= _MAX_COPIED else (SOMEONE,)
        first = {
            form: tuple(
                dict.fromkeys(one for cast in casts for one in cast or (anyone if form in for_anyone else [SOMEONE]))
            )
            for form, casts in named.items()
        }
        self.topics.casts = speakers.of_topics(first)
        by_speaker: dict[Value, list[_Opening]] = {}
        for opening in self._openings:
            for one in first[opening.topic.form]:
                by_speaker.setdefault(one, []).append(opening)
        alike: dict[object, list[Value]] = {}  # such as a dozen guards with one line
        for who, openings in by_speaker.items():
            lines = ((c.info, c.passes) for topic, _ in openings for c in self.topics.candidates(topic.form, who))
            alike.setdefault((self.rules.names.title(who), *lines), []).append(who)
        for who, *others in alike.values():
            if who != self.rules.names.player:
                self._offer(who, by_speaker[who], any_of(*map(self.rules.state.is_present, [who, *others])))

    def _role(self, topic: Topic) -> Role | None:
        branch = self.mod.branch(topic.branch)
        if branch and branch.first_topic == topic.form and (branch.is_blocking or branch.is_top_level):
            return Role.BLOCKING if branch.is_blocking else Role.MENU
        if topic.form in self._forcing:
            return Role.FORCED
        if topic.subtype == ("HELO" if self.mod.game is SKYRIM else "GREE"):
            return Role.GREETING
        if topic.subtype == "GBYE":
            return Role.FAREWELL
        if topic.subtype in _SPOKEN_ELSEWHERE or topic.form in self._used:
            return None
        return Role.MENU if topic.prompt and not self.mod.is_new(topic.form) else Role.REMARK

    @cached_property
    def _forcing(self) -> dict[FormId, list[FormId]]:
        """The packages that name each topic."""
        found: dict[FormId, list[FormId]] = {}
        for package in self.mod.own(b"PACK"):
            fields = self.mod.fields(package)
            for data in fields.each(b"PDTO") if fields else ():
                if fields and data[7:] and not any(data[:4]):
                    found.setdefault(fields.record.link(data[4:]), []).append(package)
        return found

    @cached_property
    def _used(self) -> set[object]:
        """What lines link to, what scenes speak, and what given scripts have in their properties."""
        infos = (info for own in self.mod.infos.values() for info in own)
        used: set[object] = {link for info in infos for link in (*info.links, info.walk_away)}
        for scene in filter(None, map(self.mod.scene, self.mod.own(b"SCEN"))):
            used.update(topic for own in scene.actions for pair in (*own.exchanges, [own.topic]) for topic in pair)
        for instance in self.rules.program.attached:
            if instance.script in self.rules.program.scripts:
                used.update(value for value in instance.properties.values() if isinstance(value, FormId))
        return used

    def _offer(self, who: Value, openings: list[_Opening], presence: Condition) -> None:
        def with_role(role: Role) -> list[Topic]:
            return sorted((topic for topic, own in openings if own is role), key=partial(self._priority, role))

        names, title = self.rules.names, self.rules.names.title(who)
        blocking = [
            Arm(self.topics.is_open(topic.form, who), self._call(topic, who)) for topic in with_role(Role.BLOCKING)
        ]
        for topic, _ in openings:
            if exclusive := self.topics.exclusive(topic.form):
                blocking.insert(
                    0, Arm(all_of(is_on(exclusive), self.topics.is_open(topic.form, who)), self._call(topic, who))
                )
        greetings, farewells = (
            [Arm(self.topics.is_open(topic.form, who), self._call(topic, who)) for topic in with_role(role)]
            for role in (Role.GREETING, Role.FAREWELL)
        )
        options = [option for topic in with_role(Role.MENU) for option in self._options(topic, who, "(Talk)")]
        for topic in with_role(Role.FORCED):
            is_due = any_of(*(self._is_due(package, who) for package in self._forcing[topic.form]))
            own = self._options(topic, who, f"(Let {title} speak)")
            options += (replace(option, condition=all_of(is_due, option.condition)) for option in own)
        options += self._remarks(with_role(Role.REMARK), who)
        is_blocked, has_topic = (any_of(*(arm.condition for arm in arms)) for arms in (blocking, options))

        def menu() -> Iterator[Statement]:
            yield from when(any_of(is_off(self.topics.talking), is_blocked), Return())
            yield from when(negate(has_topic), *first_of(farewells), Return())
            yield from choice(
                [*options, Arm(True, (*first_of(farewells), Return()), label=("Goodbye",))], known=has_topic
            )
            yield Goto(menu_routine)

        def talk() -> Iterator[Statement]:
            yield Set(self.topics.speakers.flag, names.label(who))
            yield Set(self.topics.talking, True)
            yield from first_of([*blocking, *greetings])
            yield Goto(menu_routine)

        menu_routine = self.draft.routine((who, "topics"), f"{names.id(who)}-topics", TALK, menu)
        routine = self.draft.routine((who, "talk"), names.id(who), TALK, talk, rank=1)
        is_open = any_of(is_blocked, has_topic, *(arm.condition for arm in (*greetings, *farewells)))
        self.draft.offers.append(Offer(Section.TALK, f"Talk to {title}", routine, is_open, presence))

    def _priority(self, role: Role, topic: Topic) -> float:
        quest = self.mod.quest(topic.quest)
        return -(topic.priority if role is Role.MENU else quest.priority if quest else 0)

    def _call(self, topic: Topic, who: Value) -> Block:
        routine: Routine = self.topics.routine(topic.form, who)
        routine.is_pinned = True
        return (Call(routine),)

    def _options(self, topic: Topic, who: Value, otherwise: str) -> list[Arm]:
        return [replace(arm, body=self._call(topic, who)) for arm in self.topics.labels(topic.form, who, otherwise)]

    def _is_due(self, package: FormId, who: Value) -> Condition:
        conditions = self.mod.read(package, _package_conditions) or ()
        return self.rules.questions.condition(conditions, who)

    def _remarks(self, topics: list[Topic], who: Value) -> list[Arm]:
        options = []
        for topic in topics:
            name = self.rules.names.spaced(self.rules.names.short(self.mod.editor_id(topic.form))) or topic.subtype
            for option in self._options(topic, who, f"({_OCCASIONS.get(topic.subtype) or name})"):
                cause = "nothing that was given leads to this topic, so it is offered whenever it has a line"
                assumed = [Note(NoteKind.ASSUMED, cause, record=self.mod.place(topic.form))] * (topic.subtype == "CUST")
                options.append(replace(option, body=(*assumed, *option.body)))
        is_open = any_of(*(option.condition for option in options))
        if len(options) < 2:
            return options
        return [Arm(is_open, choice([*options, Arm(True, (), label=("Back",))], known=is_open), label=("(Listen)",))]


def _package_conditions(fields: Fields) -> Conditions:
    return fields.cut([b"PKCU"])[0].conditions(fields.link(b"QNAM"))
