"""Picks a topic's line as the game does, speaks it, and goes on to whatever it links to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ....digraphs import cyclic_components
from ....plugin.content.dialogue import Info
from ....plugin.forms import FormId
from ...form.blocks import first_of, when
from ...form.draft import dotted, slug
from ...form.logic import all_of, any_of, compare, given, negate
from ...form.statements import Arm, Block, Draw, Goto, Line, Note, NoteKind, Return, Roll, Routine, Set, Statement
from ...form.terms import Condition, Flag, Kind, is_off, is_on
from ...scripts.values import OneOf, Unknown, Value, cases_of
from ..choices import choice
from ..questions import over
from ..quests import Quests
from ..rules import Rules
from .speakers import TALK, Cast, Speakers

LEAVE = ("(Leave)",)
_RANK = 100_000
_MAX_APART = 4  # speakers who each say a line once


class Candidate(NamedTuple):
    info: Info
    who: Value
    is_open: Condition  # if it has luck
    passes: Condition
    rolls: list[Roll]


def response_line(info: FormId, at: int) -> Line:
    return Line(info, f"response {at + 1}")


class Topics:
    enter_scene: Callable[[FormId, str, FormId | None], Block]  # a scene, its phase, and the scene that is left

    def __init__(self, rules: Rules, quests: Quests) -> None:
        self.rules, self.quests, self.mod, self.state, self.draft = rules, quests, rules.mod, rules.state, rules.draft
        self.speakers = Speakers(rules)
        self.casts: dict[FormId, Cast] = {}  # of the topics that conversations reach
        self._by_line: dict[FormId, dict[Info, Cast]] = {}
        self._candidates: dict[tuple[FormId, Value], list[Candidate]] = {}
        self._options: dict[tuple[FormId, Value], list[tuple[Condition, str, list[Line]]]] = {}

    @property
    def talking(self) -> Flag:
        flag = self.draft.flag("talking", "talking", False, Kind.OWN, home=TALK)
        flag.is_quiet = True
        return flag

    def candidates(self, topic: FormId, who: Value) -> list[Candidate]:
        if (topic, who) not in self._candidates:
            lines = self.speakers.by_line(topic, (one for _, one in cases_of(who)))
            found = (self._candidate(info, who, cast) for info, cast in lines.items() if not info.is_group)
            groups: dict[FormId, list[Candidate]] = {}  # a group's members stand together
            for each in found:
                if each.is_open is not False:
                    groups.setdefault(each.info.group or each.info.form, []).append(each)
            self._candidates[topic, who] = [each for members in groups.values() for each in members]
        return self._candidates[topic, who]

    def _candidate(self, info: Info, who: Value, cast: Cast) -> Candidate:
        self.draft.origin = self.mod.place(info.form)
        cases = tuple(case for case in cases_of(who) if case[1] in cast)
        own, quest = OneOf(cases) if len(cases) > 1 else cast[0], self.mod.quest_of(info.form)
        is_running = is_on(self.state.running(quest)) if quest and not self.speakers.is_in_scene(info) else True
        gate = [is_running, over(who, cast.__contains__)]
        if info.is_said_once:
            gate.append(over(own, lambda one: is_off(self._said(info, one))))
        conditions, ask, rolls = self.speakers.conditions(info)[::-1], self.rules.questions.condition, list[Roll]()
        passes = all_of(*gate, *(ask(each, own, rolls) for each in conditions))
        is_open = all_of(*gate, *(ask(each, own) for each in conditions)) if rolls else passes
        return Candidate(info, own, is_open, passes, rolls)

    def _said(self, info: Info, who: Value) -> Flag:
        is_apart = 1 < len(self._speakers_by_line(self.mod.parents[info.form]).get(info, ())) <= _MAX_APART
        name = dotted("said", self._words(info), self.rules.names.id(who) if is_apart else "")
        home = self.state.home(self.mod.quest_of(info.form))
        return self.draft.flag((info, who if is_apart else None), name, False, Kind.OWN, home=home)

    def _speakers_by_line(self, topic: FormId) -> dict[Info, Cast]:
        if topic in self.casts and topic not in self._by_line:
            self._by_line[topic] = self.speakers.by_line(topic, self.casts[topic])
        return self._by_line.get(topic, {})

    def is_open(self, topic: FormId, who: Value) -> Condition:
        return any_of(*(candidate.is_open for candidate in self.candidates(topic, who)))

    def labels(self, topic: FormId, who: Value, otherwise: str = "") -> Iterator[Arm]:
        """The options for a topic, without their bodies. Its words are those of the line that would answer."""
        if (topic, who) not in self._options:
            self._options[topic, who] = [*self._worded(topic, who)]
        for condition, words, lines in self._options[topic, who]:
            label = self.rules.texts.fill(words, self.mod.quest_of(topic)) or (otherwise or "(Go on)",)
            yield Arm(condition, (), label=label, lines=tuple(lines) if words else ())

    def _worded(self, topic: FormId, who: Value) -> Iterator[tuple[Condition, str, list[Line]]]:
        record, earlier = self.mod.topic(topic), dict[tuple[str, Line], list[Condition]]()
        found: dict[tuple[str, Line], list[Condition]] = {}
        for info, _, is_open, passes, _ in self.candidates(topic, who):
            key = info.prompt, Line(info.form, "prompt")
            key = key if info.prompt else (record.prompt if record else "", Line(topic, "prompt"))
            others = (negate(one) for (words, _), own in earlier.items() if words != key[0] for one in own)
            found.setdefault(key, []).append(all_of(is_open, *others))
            earlier.setdefault(key, []).extend([passes] * (passes is is_open))
        by_words: dict[str, list[Line]] = {}
        for words, line in found:
            by_words.setdefault(words, []).append(line)
        for words, lines in by_words.items():
            yield any_of(*(one for line in lines for one in found[words, line])), words, lines

    def routine(self, topic: FormId, who: Value) -> Routine:
        """For a conversation. Whoever calls it has seen that it is open. Speakers who share a line share it too."""
        cast, infos = self.casts[topic], self.mod.infos.get(topic, [])
        if type(who) is OneOf or any(own[1:] for own in self._speakers_by_line(topic).values()):
            who = self.speakers.who(cast)

        if known := self.draft.known_routine((topic, "topic", who)):
            return known

        def build() -> Block:
            routine.known = self.is_open(topic, who)
            return self.speak(topic, who, is_open=True)

        record = self.mod.topic(topic)
        texts = [record.prompt if record else "", *(info.prompt for info in infos)]
        texts += [self.rules.names.short(self.mod.editor_id(topic))] * bool(record and record.subtype != "CUST")
        texts += (response.text for info in infos for response in info.responses)
        words = next((text for text in texts if any(map(str.isalpha, text))), "topic")
        home = self.state.home(self.mod.quest_of(topic))
        routine = self.draft.routine((topic, "topic", who), slug(words, 32), home, build)
        routine.rank, routine.owner = _RANK, self.rules.operators.describe(who)
        return routine

    def speak(self, topic: FormId, who: Value, is_open: bool = False, scene: FormId | None = None) -> Block:
        """Says the first line that passes, or one of a run of random ones."""
        candidates, arms = self.candidates(topic, who), list[Arm]()
        known = any_of(*(each.is_open for each in candidates)) if is_open else True
        is_sure = is_open and bool(candidates) and not any(each.rolls for each in candidates)
        for run in self._runs(candidates):
            passes = any_of(*(each.passes for each in run))
            # A lone line needs no test of its own, and `known` is as long as the topic.
            in_run = all_of(known, passes) if run[1:] else passes
            lines = [Arm(given(in_run, each.passes), tuple(self._line(each, topic, scene))) for each in run]
            is_drawn = run[1:] and self._is_random(run[0].info)
            arms.append(Arm(given(known, passes), (Draw(tuple(lines)),) if is_drawn else self._in_turn(run, lines)))
        if is_sure:
            arms[-1] = Arm(True, arms[-1].body)
        return (*(roll for each in candidates for roll in each.rolls), *first_of(arms))

    def _runs(self, candidates: Sequence[Candidate]) -> list[list[Candidate]]:
        """Random lines that are drawn among, or those of a group that take turns."""
        runs: list[list[Candidate]] = []
        for candidate in candidates:
            info, last = candidate.info, runs[-1][-1] if runs else None
            is_beside = last and info.group == last.info.group and self._is_random(info) == self._is_random(last.info)
            if last and is_beside and self._is_random(info):
                is_beside = not last.info.is_random_end
            elif last and is_beside:
                is_beside = bool(info.group)
            if not is_beside:
                runs.append([])
            runs[-1].append(candidate)
        return runs

    def _is_random(self, info: Info) -> bool:
        group = self.mod.info(info.group)
        return info.is_random or bool(group and group.is_random)

    def _in_turn(self, run: list[Candidate], lines: list[Arm]) -> Block:
        if not run[1:]:
            return lines[0].body
        info = run[0].info
        turn = self.draft.flag((info, "turn"), dotted("turn", self._words(info)), 0, Kind.OWN)
        tests = [
            all_of(own.condition, compare("le", turn, at) if own is not lines[-1] else True)
            for at, own in enumerate(lines)
        ]
        arms = [Arm(tests[at], (Set(turn, (at + 1) % len(run)), *own.body)) for at, own in enumerate(lines)]
        return (*when(negate(any_of(*tests)), Set(turn, 0)), *first_of([*arms[:-1], Arm(True, arms[-1].body)]))

    def _words(self, info: Info) -> str:
        return slug(self.mod.editor_id(info.form) or (info.responses[0].text if info.responses else "line"), 28)

    def _line(self, candidate: Candidate, topic: FormId, scene: FormId | None) -> Iterator[Statement]:
        info, who, rules = candidate.info, candidate.who, self.rules
        quest = self.mod.quest_of(topic)
        if info.is_said_once:
            yield from first_of(Arm(test, (Set(self._said(info, one), True),)) for test, one in cases_of(who))
        if exclusive := self.exclusive(topic):
            yield Set(exclusive, True)
        speaker = who if len(cases_of(who)) <= _MAX_APART else Unknown(("speaker",))
        yield from self.quests.set_own_stage(quest, info.stages[0])
        yield from rules.fragment(info.form, "begin", speaker)
        yield from self.responses(info, who)
        yield from rules.fragment(info.form, "end", speaker)
        yield from self.quests.set_own_stage(quest, info.stages[1])
        if info.scene:
            yield from self.enter_scene(info.scene, info.phase, scene)
        elif info.ends_scene and scene:
            yield from (Set(self.state.playing(scene), False), Return())
        elif info.is_goodbye and not scene:
            yield Set(self.talking, False)
        elif topic in self.casts and not scene:
            yield from self._links(info, topic, who)

    def responses(self, info: Info, who: Value) -> Iterator[Statement]:
        spoken = self.mod.info(info.shares) or info
        if info.shares and spoken is info:
            cause = (
                f"this line has the words of {self.mod.place(info.shares)} in {info.shares.plugin}, which was not given"
            )
            yield Note(NoteKind.GAP, cause, record=self.mod.place(info.form))
        name = self.rules.texts.name(self.state.actor(info.speaker) if info.speaker else who)
        voice_type = self.mod.editor_id(self.mod.link(self.state.base(who), b"VTCK")).lower()
        for at, (number, text) in enumerate(spoken.responses):
            files = self.rules.voices.get((spoken.form, number), {})
            voice = files.get(voice_type) or min(files.values(), default="")
            yield from self.rules.say(text, response_line(spoken.form, at), name, self.mod.quest_of(info.form), voice)

    def _links(self, info: Info, topic: FormId, who: Value) -> Block:
        def go(link: FormId) -> Block:
            exclusive = self.exclusive(topic)
            leaves = [Set(exclusive, False)] if exclusive and not self.exclusive(link) else []
            return (*leaves, Goto(self.routine(link, who)))

        links = [link for link in dict.fromkeys(info.links) if self.casts.get(link)]
        if info.continues:
            return first_of(Arm(self.is_open(link, who), go(link)) for link in links)
        options = [Arm(a.condition, go(link), None, a.label, a.lines) for link in links for a in self.labels(link, who)]
        is_open = any_of(*(option.condition for option in options))
        if info.walk_away and self.casts.get(info.walk_away):
            parting = when(self.is_open(info.walk_away, who), *go(info.walk_away))
            options.append(Arm(True, (Set(self.talking, False), *parting), label=LEAVE))
        elif topic in self._endless:
            options.append(Arm(True, (Set(self.talking, False),), label=LEAVE))
        return when(is_open, *choice(options, known=is_open))

    def exclusive(self, topic: FormId) -> Flag | None:
        """Whether the talk is held in its branch."""
        record = self.mod.topic(topic)
        branch = self.mod.branch(record.branch) if record else None
        if not (record and branch and branch.is_exclusive):
            return None
        return self.draft.flag((record.branch, "in"), dotted("in", self.rules.names.id(record.branch)), False, Kind.OWN)

    @cached_property
    def _endless(self) -> set[FormId]:
        """The topics whose links lead round in a circle, from which the game too lets a player walk away."""
        infos: Iterable[tuple[FormId, list[Info]]] = self.mod.infos.items()
        links = ((topic, link) for topic, own in infos for info in own if not info.is_goodbye for link in info.links)
        return set().union(*cyclic_components(links))
