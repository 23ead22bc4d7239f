"""Options for the steps that nothing given takes: starting a quest, setting a stage, playing a scene."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from ...plugin.content.quests import Quest, Stage
from ..analysis.reach import Reach
from ..form.draft import Offer, Section
from ..form.logic import all_of, compare
from ..form.queries import reachable, statements_from
from ..form.statements import Arm, Call, Choice, Routine, Say, Set
from ..form.story import Story
from ..form.terms import Condition, Kind, flags_in, is_off, is_on
from ..passes.fold import fold
from .choices import choice
from .dialogue.scenes import Scenes


@dataclass(eq=False)
class _Step:
    routine: Routine
    needs: Condition
    has_cause: bool  # some code would take it, if a play could get there
    take: Callable[[], None]


class Assumptions:
    def __init__(self, scenes: Scenes) -> None:
        self.scenes, self.quests, self.rules = scenes, scenes.quests, scenes.rules
        self.mod, self.state, self.draft, self.names = scenes.mod, scenes.state, scenes.draft, scenes.rules.names
        self.reach = Reach(lambda flag: flag.is_outside and flag not in self.state.presence_flags)
        for quest in self.quests.all:
            self.quests.start_routine(quest)
            if any(stage.is_on_stop for stage in quest.stages.values()):
                self.quests.stop_routine(quest)
            for stage in quest.stages.values():
                self.quests.stage_routine(quest, stage)
        for scene in self.scenes.all:
            self.scenes.watching(scene)
        self.draft.build()

    def offer(self, opening: Routine) -> None:
        """One at a time and in the order of play, since what one step sets going may take the later ones."""
        self._free_speakers()
        fold(everything := Story([opening, *self.draft.routines()], self.draft.offers), inlines=False)
        self.draft.offers = everything.offers
        scenes = [(scene, self.scenes.routine(scene)) for scene in self.scenes.all]
        self.reach.add(True, opening.body)
        for offer in self.draft.offers:
            self.reach.add_offer(offer)
        for scene, routine in scenes:
            self.reach.add(all_of(is_on(self.state.playing(scene.form)), self.scenes.is_due(scene)), (Call(routine),))
        steps = [step for quest in sorted(self.quests.all, key=self._order) for step in self._steps(quest)]
        # What some code would bring about is assumed only when nothing else is left that could lead to that code.
        steps.sort(key=lambda step: step.has_cause)
        while step := next(filter(self._is_needed, steps), None):
            steps.remove(step)
            step.take()
            self.reach.add_offer(self.draft.offers[-1])

    def _order(self, quest: Quest) -> tuple[bool, str]:
        return not self.mod.is_new(quest.form), self.mod.editor_id(quest.form).lower()

    def _is_needed(self, step: _Step) -> bool:
        return step.routine not in self.reach.routines and self.reach.can_hold(step.needs)

    def _steps(self, quest: Quest) -> Iterator[_Step]:
        is_running = is_on(self.state.running(quest.form))
        if not quest.is_start_enabled:
            routine = self.quests.start_routine(quest)
            yield _Step(routine, True, routine in self._called, partial(self._start, quest))
        for scene in self.scenes.all:
            if scene.quest == quest.form:
                routine, cause = self.scenes.routine(scene), "nothing that was given starts this scene"
                has_cause = scene.form in self.state.started_scenes or routine in self._called
                yield _Step(routine, is_running, has_cause, partial(self.scenes.offer, scene, cause))
        for stage in quest.stages.values():
            routine = self.quests.stage_routine(quest, stage)
            if self._matters(quest, stage):
                yield _Step(routine, is_running, routine in self._called, partial(self._stage, quest, stage))

    @cached_property
    def _called(self) -> set[Routine]:
        watching = set(map(self.scenes.watching, self.scenes.all))
        return {callee for own in reachable(self.draft.routines()) if own not in watching for callee in own.callees}

    def _free_speakers(self) -> None:
        """One who is absent at first, and whom nothing given brings in, is the game's to bring in."""
        statements = statements_from(self.draft.routines())
        changed = {own.flag for own in statements if isinstance(own, Set) and own.value != own.flag.start}
        for offer in self.draft.offers:
            if offer.section is Section.TALK and not self.reach.can_hold(offer.presence):
                for flag in flags_in(offer.presence):
                    if flag not in changed and flag.name.startswith("disabled"):
                        flag.kind = Kind.WORLD
                        self.state.presence_flags.pop(flag, None)

    def _matters(self, quest: Quest, stage: Stage) -> bool:
        if stage.ends_quest or stage.number in self.state.stages_asked.get(quest.form, ()):
            return True
        does = statements_from([self.quests.stage_routine(quest, stage)])
        return any(isinstance(own, Say | Choice) or (isinstance(own, Set) and _starts_scene(own)) for own in does)

    def _start(self, quest: Quest) -> None:
        form, title = quest.form, self.names.title(quest.form)
        condition = all_of(is_off(self.state.running(form)), is_off(self.state.outcome(form, "stopped")))
        routine, cause = self.quests.start_routine(quest), "nothing that was given starts this quest"
        self._add(quest, Offer(Section.ACT, f"Begin: {title}", routine, condition, True, title, cause))

    def _stage(self, quest: Quest, stage: Stage) -> None:
        earlier = (own for own in quest.stages.values() if own.number < stage.number and not own.ends_quest)
        after = max(
            (own.number for own in earlier if self.quests.stage_routine(quest, own) in self.reach.routines), default=0
        )
        form, title = quest.form, self.names.title(quest.form)
        asked = [
            own.text for number, own in sorted(quest.objectives.items()) if after <= number < stage.number and own.text
        ]
        words = "".join(
            piece if isinstance(piece, str) else "…" for piece in self.rules.texts.fill((*asked, "")[0], form)
        )
        fails = any(entry.fails for entry in stage.entries)
        label = f"Fail: {title}" if fails else words or f"Go on with {title} (stage {stage.number})"
        reached = self.state.stage(form)
        condition = all_of(
            is_on(self.state.running(form)),
            compare("ge", reached, after) if after else True,
            compare("lt", reached, stage.number) if stage.number else is_off(self.state.stage_done(form, 0)),
            *(is_off(self.state.outcome(form, word)) for word in ("completed", "failed") if stage.ends_quest),
        )
        routine = self.quests.stop_routine(quest) if stage.is_on_stop else self.quests.stage_routine(quest, stage)
        cause = f"nothing that a play can get to sets stage {stage.number}"
        self._add(quest, Offer(Section.WORLD if fails else Section.ACT, label, routine, condition, True, title, cause))

    def _add(self, quest: Quest, offer: Offer) -> None:
        if not self.mod.is_new(quest.form):  # the game's own quest, which the mod only changes
            offer.section = Section.WORLD
        offer.record = self.mod.place(quest.form)
        done = (own for own in statements_from([offer.routine]) if isinstance(own, Set))
        raised = {own.flag for own in done if own.value is True}
        if lost := [
            own for own in self.quests.all if own is not quest and self.state.outcome(own.form, "failed") in raised
        ]:
            warning = (f"This can fail {self.names.title(lost[0].form)}.",)
            ways = Arm(True, (), label=("Think again",)), Arm(True, (Call(offer.routine),), label=("Go ahead",))
            offer.routine = Routine(
                f"before-{offer.routine.name}", offer.routine.home, choice(ways, warning), rank=offer.routine.rank
            )
        self.draft.offers.append(offer)


def _starts_scene(change: Set) -> bool:
    return change.value is True and change.flag.name.startswith("scene.")
