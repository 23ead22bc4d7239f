"""Who can speak each line. The game asks whoever is there; a story has to know whom to offer."""

from collections.abc import Callable, Iterable
from functools import cached_property

from ....graph.comparisons import HOLDS
from ....plugin.conditions import Condition as Ctda
from ....plugin.conditions import clauses_of
from ....plugin.content.dialogue import Info
from ....plugin.forms import FormId
from ...form.logic import compare
from ...form.terms import Flag, Kind
from ...scripts.values import OneOf, Unknown, Value, cases_of
from ..questions import IDENTITIES
from ..rules import Rules
from ..state import NO_RANK

SOMEONE = Unknown(("someone",), "actor")
TALK = "talk"  # the file of conversations
Cast = tuple[Value, ...]

_MAX_IN_A_CLASS = 12  # actors of one voice or faction. More are just someone


class Speakers:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.mod, self.state, self.names = rules, rules.mod, rules.state, rules.names
        self._allowed: dict[tuple[Info, Value], bool] = {}
        self._named: dict[Info, Cast | None] = {}
        self._indexes: dict[FormId, dict[Value, list[int]]] = {}

    @property
    def flag(self) -> Flag:
        flag = self.rules.draft.flag("speaker", "speaker", "", Kind.OWN, home=TALK)
        flag.is_quiet = True
        return flag

    def who(self, cast: Cast) -> Value:
        if len(cast) == 1:
            return cast[0]
        return OneOf(tuple((compare("eq", self.flag, self.names.label(one)), one) for one in cast))

    def conditions(self, info: Info) -> list[tuple[Ctda, ...]]:
        """Its own, its groups' and its quest's."""
        found, seen, member = [], set(), self.mod.info(info.form)
        while member and member not in seen:
            seen.add(member)
            found.append(member.conditions)
            member = self.mod.info(member.group)
        quest = self.mod.quest(self.mod.quest_of(info.form))
        if quest and self.is_in_scene(info):  # a scene picks its own speakers, as mods that work show
            clauses = (own for own in clauses_of(quest.dialogue_conditions) if all(map(_is_impersonal, own)))
            return [*found, tuple(test for clause in clauses for test in clause)]
        return [*found, quest.dialogue_conditions] if quest else found

    def is_in_scene(self, info: Info) -> bool:
        topic = self.mod.topic(self.mod.parents.get(info.form))
        return topic is not None and topic.subtype == "SCEN"

    def named(self, info: Info) -> Cast | None:
        """None if its conditions do not say."""
        if info not in self._named:
            clauses = self._clauses(info)
            casts = [cast for clause in clauses if (cast := self._of_clause(clause, self._by_name))]
            casts = casts or [cast for clause in clauses if (cast := self._of_clause(clause, self._by_class))]
            self._named[info] = min(casts, key=len) if casts else None
        return self._named[info]

    def first_named(self, topic: FormId, otherwise: Value) -> Value:
        """For a topic whose speaker is not known, but whose lines may say who it is."""
        return next((cast[0] for cast in map(self.named, self.mod.infos.get(topic, ())) if cast), otherwise)

    def _of_clause(self, clause: list[Ctda], reader: Callable[[Ctda], Cast]) -> Cast:
        casts = [reader(test) if _asks_for(test) else () for test in clause]
        return tuple(dict.fromkeys(one for cast in casts for one in cast)) if all(casts) else ()

    def _by_name(self, test: Ctda) -> Cast:
        if test.function not in IDENTITIES or not test.parameters[0]:
            return ()
        held = (self.state.actor(own) for _, own in cases_of(self.state.reference(test.parameters[0])))
        return tuple(SOMEONE if type(one) is Unknown else one for one in held if one is not None)

    def _by_class(self, test: Ctda) -> Cast:
        wanted = test.parameters[0] if test.parameters else None
        if test.function == "GetIsVoiceType":
            members = [one for one in self._actors if self.rules.questions.ask(test.function, one, wanted) is True]
            return tuple(members) if 0 < len(members) <= _MAX_IN_A_CLASS else (wanted,)
        if test.function == "GetInFaction":
            members = [one for one in self._actors if self.state.rank(one, wanted).start != NO_RANK]
            return tuple(members) if 0 < len(members) <= _MAX_IN_A_CLASS else (SOMEONE,)
        return ()

    @cached_property
    def _actors(self) -> list[Value]:
        return [self.state.actor(form) for form in self.mod.own(b"NPC_") if self.mod.full_name(form)]

    def of_topics(self, first: dict[FormId, Cast]) -> dict[FormId, Cast]:
        """Adds the topics that those link to, with everyone who can get there."""
        casts = {topic: dict.fromkeys(cast) for topic, cast in first.items()}
        waiting = list(casts)
        while waiting:
            topic = waiting.pop()
            for info, cast in self.by_line(topic, casts[topic]).items():
                for link in filter(None, (*info.links, info.walk_away)):
                    if not casts.setdefault(link, {}).keys() >= {*cast}:
                        casts[link].update(dict.fromkeys(cast))
                        waiting.append(link)
        return {topic: tuple(cast) for topic, cast in casts.items()}

    def by_line(self, topic: FormId, cast: Iterable[Value]) -> dict[Info, Cast]:
        """The lines that any of them may speak, in order, each with those whom its conditions do not rule out."""
        infos, index = self.mod.infos.get(topic, []), self._index(topic)
        found: dict[int, list[Value]] = {}
        for one in cast:
            actor = self.state.actor(one)
            for at in sorted({at for key in (SOMEONE, actor, self.state.base(actor)) for at in index.get(key, ())}):
                if self._may_speak(infos[at], one):
                    found.setdefault(at, []).append(one)
        return {infos[at]: tuple(found[at]) for at in sorted(found)}

    def _index(self, topic: FormId) -> dict[Value, list[int]]:
        """Its lines by whom they name, or under SOMEONE, since hundreds of speakers may share one greeting topic."""
        if topic not in self._indexes:
            index = self._indexes[topic] = {}
            for at, info in enumerate(self.mod.infos.get(topic, ())):
                casts = (self._of_clause(clause, self._by_name) for clause in self._clauses(info))
                for one in next(filter(None, casts), (SOMEONE,)):
                    index.setdefault(one, []).append(at)
        return self._indexes[topic]

    def _clauses(self, info: Info) -> list[list[Ctda]]:
        return [clause for own in self.conditions(info) for clause in clauses_of(own)]

    def _may_speak(self, info: Info, who: Value) -> bool:
        if (info, who) not in self._allowed:
            clauses = self._clauses(info)
            naming = (own for own in clauses if all(test.function in (*IDENTITIES, "GetIsVoiceType") for test in own))
            self._allowed[info, who] = all(self.rules.questions.condition(own, who) is not False for own in naming)
        return self._allowed[info, who]


def _is_impersonal(test: Ctda) -> bool:
    return bool(test.run_on) or test.function not in (*IDENTITIES, "GetIsVoiceType", "GetInFaction")


def _asks_for(test: Ctda) -> bool:
    """Whether it wants the speaker to be something, and not to be anything else."""
    holds = HOLDS[test.op]
    return not test.run_on and isinstance(test.value, float) and holds(1, test.value) and not holds(0, test.value)
