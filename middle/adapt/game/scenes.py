"""Scenes: their phases in turn. One that a script starts plays when the hub is next reached, as it waits in the game."""

from collections.abc import Iterator
from dataclasses import replace

from ...plugin.content.scenes import Action, ActionType, Scene
from ...plugin.forms import AliasId, FormId
from ..form.draft import Offer, Section, slug
from ..form.logic import all_of, any_of
from ..form.statements import (
    Arm,
    Block,
    Call,
    Goto,
    Note,
    NoteKind,
    Return,
    Roll,
    Routine,
    Set,
    Statement,
    callees,
    first_of,
    when,
)
from ..form.terms import Condition, is_off, is_on
from ..scripts.values import Found, Value, cases_of
from .choices import choice
from .topics import LEAVE, Topics

_RANK = 200_000


class Scenes:
    def __init__(self, topics: Topics) -> None:
        self.topics, self.quests, self.rules = topics, topics.quests, topics.rules
        self.mod, self.state, self.draft = topics.mod, topics.state, topics.draft
        self.all = [scene for form in self.mod.own(b"SCEN") if (scene := self.mod.scene(form))]
        topics.enter_scene = self.enter

    def is_due(self, scene: Scene) -> Condition:
        self.draft.origin = self.mod.place(scene.form)
        is_running = is_on(self.state.running(scene.quest)) if scene.quest else True
        return all_of(is_running, self.rules.questions.condition(scene.conditions))

    def pending(self) -> Iterator[Statement]:
        for scene in self.all:
            if scene.form in self.state.started_scenes and not scene.repeats:
                yield from when(
                    all_of(is_on(self.state.playing(scene.form)), self.is_due(scene)), Call(self.routine(scene))
                )

    def offer(self, scene: Scene, assumed: str = "") -> None:
        names, is_playing = self.rules.names, bool(assumed) or is_on(self.state.playing(scene.form))
        label, condition = f"Watch: {names.title(scene.form)}", all_of(is_playing, self.is_due(scene))
        group, record, routine = names.title(scene.quest), self.mod.place(scene.form), self.routine(scene)
        if assumed:
            start = Set(self.state.playing(scene.form), True), Call(routine)
            routine = Routine(f"watch-{routine.name}", routine.home, start, rank=_RANK)
        self.draft.offers.append(Offer(Section.ACT, label, routine, condition, True, group, assumed, record))

    def enter(self, form: FormId, phase: str, left: FormId | None) -> Block:
        """Goes there at once, as a line of dialogue or another scene does."""
        leave = [Set(self.state.playing(left), False)] if left and left != form else []
        if not (scene := self.mod.scene(form)) or not self.mod.is_own(form):
            cause = f"this leads to the scene {self.mod.place(form)} of {form.plugin}, which is not adapted"
            return (Note(NoteKind.GAP, cause), *leave, Return())
        at = next((at for at, own in enumerate(scene.phases) if phase and own.name.lower() == phase.lower()), 0)
        if left == form:
            return (Goto(self._phase(scene, at)),)
        start = (*leave, Set(self.state.playing(form), True))
        if not at:
            return (*start, Goto(self.routine(scene)))
        return (*start, *self.rules.fragment(form, "begin"), Goto(self._phase(scene, at)))

    def routine(self, scene: Scene) -> Routine:
        def build() -> Block:
            routine.known = is_on(self.state.playing(scene.form))
            return (*self.rules.fragment(scene.form, "begin"), Goto(self._phase(scene, 0)))

        routine = self.draft.routine((scene, "scene"), self._name(scene), self.state.home(scene.quest), build, _RANK)
        return routine

    def _name(self, scene: Scene) -> str:
        name = self.rules.names.id(scene.form)
        return name if "scene" in name else f"scene-{name}"

    def _phase(self, scene: Scene, at: int) -> Routine:
        is_end = at >= len(scene.phases)
        name = "end" if is_end else slug(scene.phases[at].name or f"phase {at + 1}")
        build = (lambda: self._end(scene)) if is_end else lambda: self._play(scene, at)
        return self.draft.routine((scene, at), f"{self._name(scene)}-{name}", self.state.home(scene.quest), build)

    def _end(self, scene: Scene) -> Iterator[Statement]:
        if not scene.repeats:
            yield Set(self.state.playing(scene.form), False)
        yield from self.rules.fragment(scene.form, "end")
        if scene.stops_quest and scene.quest:
            yield from self.quests.stop(scene.quest)

    def _play(self, scene: Scene, at: int) -> Iterator[Statement]:
        phase, rolls, form = scene.phases[at], list[Roll](), scene.form
        self.draft.origin = self.mod.place(form)
        starts = self.rules.questions.condition(phase.conditions, rolls=rolls)
        body = [*self._stage(scene, phase.stages[0]), *self.rules.fragment(form, "phase start", number=at)]
        actions = sorted(scene.actions, key=lambda action: (action.type == ActionType.START_SCENE, action.index))
        for action in actions:
            body += self._action(scene, action) if action.first_phase == at else ()
        for action in actions:
            body += self._packages(scene, action, "end") if action.last_phase == at else ()
        body += (*self.rules.fragment(form, "phase completion", number=at), *self._stage(scene, phase.stages[1]))
        if callees(tuple(body)):  # which may stop it
            body += when(is_off(self.state.playing(form)), *self.rules.fragment(form, "end"), Return())
        yield from (*rolls, *when(starts, *body), Goto(self._phase(scene, at + 1)))

    def _stage(self, scene: Scene, number: int) -> Block:
        return self.quests.set_stage(scene.quest, number, scene.quest) if scene.quest and number >= 0 else ()

    def _actor(self, scene: Scene, action: Action) -> Value:
        alias = AliasId(scene.quest, action.alias)
        who = self.state.reference(alias)
        return Found(alias) if who is None or len(cases_of(who)) > 4 else who

    def _packages(self, scene: Scene, action: Action, event: str) -> Block:
        who = self._actor(scene, action) if action.packages else None
        return tuple(step for package in action.packages for step in self.rules.fragment(package, event, who))

    def _action(self, scene: Scene, action: Action) -> Block:
        if action.type == ActionType.START_SCENE:
            ways = [(self.rules.questions.condition(own.conditions), own) for own in action.scenes]
            return first_of(Arm(test, self.enter(own.scene, own.phase, scene.form)) for test, own in ways if own.scene)
        if action.topic:
            return self._speak(scene, action.topic, self._actor(scene, action))
        if action.exchanges:
            return self._exchange(scene, action)
        return self._packages(scene, action, "begin")

    def _speak(self, scene: Scene, topic: FormId | None, who: Value) -> Block:
        if topic is None:
            return ()
        if type(who) is Found:  # then the lines themselves may say who it is
            named = (self.topics.speakers.named(info) for info in self.mod.infos.get(topic, ()))
            who = next((cast[0] for cast in named if cast), who)
        return self.topics.speak(topic, who, scene=scene.form)

    def _exchange(self, scene: Scene, action: Action) -> Block:
        """The player's choice of what to say, and the reply."""
        player, who, options = self.rules.names.player, self._actor(scene, action), list[Arm]()
        for said, reply in action.exchanges:
            if said and self.topics.candidates(said, player):
                spoken = (each.info.responses for each in self.topics.candidates(said, player))
                words = next((responses[0].text for responses in spoken if responses), "")
                body = (*self.topics.speak(said, player, True, scene.form), *self._speak(scene, reply, who))
                options += (replace(arm, body=body) for arm in self.topics.labels(said, player, words))
        is_open = any_of(*(option.condition for option in options))
        leave = Arm(True, (Set(self.state.playing(scene.form), False), Return()), label=LEAVE)
        return when(is_open, *choice([*options, leave], known=is_open))
