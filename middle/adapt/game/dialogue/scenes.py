"""Scenes. One that a script starts plays when the hub is next reached, since the game too lets the script go on."""

from collections.abc import Iterator
from dataclasses import replace

from ....plugin.content.scenes import Action, ActionType, Scene
from ....plugin.forms import AliasId, FormId
from ...form.blocks import first_of, when
from ...form.draft import Offer, Section, slug
from ...form.logic import all_of, any_of
from ...form.queries import callees, falls_through, reachable
from ...form.statements import Arm, Block, Call, Goto, Note, NoteKind, Return, Roll, Routine, Set, Statement, walk
from ...form.terms import Condition, is_off, is_on
from ...scripts.values import AliasFill, Value, cases_of
from ..choices import choice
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

    def pending(self) -> Routine:
        """Plays those that have been started."""
        started = [own for own in self.all if own.form in self.state.started_scenes and not own.repeats]
        due = {own: all_of(is_on(self.state.playing(own.form)), self.is_due(own)) for own in started}
        routine, passed_over = Routine("scenes", "main"), list[Condition]()
        for at, scene in enumerate(started):
            routine.body += when(due[scene], Call(self.routine(scene)))
            changes = (own for inner in reachable([self.routine(scene)]) for own in walk(inner.body))
            raised = {own.flag for own in changes if isinstance(own, Set) and own.value is True}
            passed_over += (due[earlier] for earlier in started[:at] if self.state.playing(earlier.form) in raised)
        routine.body += when(any_of(*passed_over), Goto(routine))
        return routine

    def offer(self, scene: Scene, assumed: str = "") -> None:
        names, is_playing = self.rules.names, bool(assumed) or is_on(self.state.playing(scene.form))
        label, condition = f"Watch: {names.title(scene.form)}", all_of(is_playing, self.is_due(scene))
        group, record = names.title(scene.quest), self.mod.place(scene.form)
        routine = self.watching(scene) if assumed else self.routine(scene)
        self.draft.offers.append(Offer(Section.ACT, label, routine, condition, True, group, assumed, record))

    def watching(self, scene: Scene) -> Routine:
        """Starts it and plays it."""
        start, name = (
            (Set(self.state.playing(scene.form), True), Call(self.routine(scene))),
            f"watch-{self._name(scene)}",
        )
        return self.draft.routine((scene, "watch"), name, self.state.home(scene.quest), lambda: start, _RANK)

    def enter(self, form: FormId, phase: str, left: FormId | None) -> Block:
        """Goes there at once, as a line of dialogue or another scene does."""
        leave = [Set(self.state.playing(left), False)] if left and left != form else []
        if not (scene := self.mod.scene(form)) or not self.mod.is_own(form):
            cause = f"this leads to the scene {self.mod.place(form)} of {form.plugin}, which is not adapted"
            return (Note(NoteKind.GAP, cause), *leave, Return())
        at = next((at for at, own in enumerate(scene.phases) if phase and own.name.lower() == phase.lower()), 0)
        if left == form:
            return when(is_on(self.state.playing(form)), Goto(self._phase(scene, at)))
        begin = self._unless_stopped(scene, self.rules.fragment(form, "begin")) if at else ()
        start = (
            Set(self.state.playing(form), True),
            *begin,
            Goto(self._phase(scene, at) if at else self.routine(scene)),
        )
        return when(is_on(self.state.running(scene.quest)) if scene.quest else True, *leave, *start)

    def routine(self, scene: Scene) -> Routine:
        def build() -> Block:
            return (*self._unless_stopped(scene, self.rules.fragment(scene.form, "begin")), Goto(self._phase(scene, 0)))

        routine = self.draft.routine((scene, "scene"), self._name(scene), self.state.home(scene.quest), build, _RANK)
        routine.known = is_on(self.state.playing(scene.form))
        return routine

    def _name(self, scene: Scene) -> str:
        name = self.rules.names.id(scene.form)
        return name if "scene" in name else f"scene-{name}"

    def _phase(self, scene: Scene, at: int) -> Routine:
        is_end = at >= len(scene.phases)
        name = "end" if is_end else slug(scene.phases[at].name or f"phase {at + 1}")
        build = (lambda: self._end(scene)) if is_end else lambda: self._play(scene, at)
        routine = self.draft.routine((scene, at), f"{self._name(scene)}-{name}", self.state.home(scene.quest), build)
        routine.known = is_on(self.state.playing(scene.form))
        return routine

    def _unless_stopped(self, scene: Scene, block: Block) -> Block:
        """What it calls may stop the scene."""
        if not (callees(block) and falls_through(block)):
            return block
        return (
            *block,
            *when(is_off(self.state.playing(scene.form)), *self.rules.fragment(scene.form, "end"), Return()),
        )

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
        actions = sorted(scene.actions, key=lambda action: (action.type == ActionType.START_SCENE, action.number))
        parts = [
            self.quests.set_own_stage(scene.quest, phase.stages[0]),
            self.rules.fragment(form, "phase start", number=at),
        ]
        parts += (self._action(scene, action) for action in actions if action.first_phase == at)
        parts += (self._packages(scene, action, "end") for action in actions if action.last_phase == at)
        parts += (
            self.rules.fragment(form, "phase completion", number=at),
            self.quests.set_own_stage(scene.quest, phase.stages[1]),
        )
        body = (statement for part in parts for statement in self._unless_stopped(scene, part))
        yield from (*rolls, *when(starts, *body), Goto(self._phase(scene, at + 1)))

    def _actor(self, scene: Scene, action: Action) -> Value:
        alias = AliasId(scene.quest, action.alias)
        who = self.state.reference(alias)
        return AliasFill(alias) if who is None or len(cases_of(who)) > 4 else who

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
        if type(who) is AliasFill:
            who = self.topics.speakers.first_named(topic, who)
        return self.topics.speak(topic, who, scene=scene.form)

    def _exchange(self, scene: Scene, action: Action) -> Block:
        """The player's choice of what to say, and the reply."""
        player, who, options = self.rules.names.player, self._actor(scene, action), list[Arm]()
        for said, reply in action.exchanges:
            if said and self.topics.candidates(said, player):
                spoken = (each.info.responses for each in self.topics.candidates(said, player))
                words = next((responses[0].text for responses in spoken if responses), "")
                line = self._unless_stopped(scene, self.topics.speak(said, player, True, scene.form))
                body = (*line, *self._speak(scene, reply, who))
                options += (replace(arm, body=body) for arm in self.topics.labels(said, player, words))
        is_open = any_of(*(option.condition for option in options))
        leave = Arm(True, (Set(self.state.playing(scene.form), False), Return()), label=LEAVE)
        return when(is_open, *choice([*options, leave], known=is_open))
