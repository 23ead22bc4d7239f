"""Options for the steps that nothing given takes: starting a quest, setting a stage, playing a scene."""

from ...plugin.content.quests import Quest, Stage
from ..form.draft import Offer, Section
from ..form.logic import all_of, compare
from ..form.statements import Routine, Set, reachable, walk
from ..form.terms import Flag, is_off, is_on
from .scenes import Scenes


class Assumptions:
    def __init__(self, scenes: Scenes) -> None:
        self.scenes, self.quests, self.rules = scenes, scenes.quests, scenes.rules
        self.mod, self.state, self.draft, self.names = scenes.mod, scenes.state, scenes.draft, scenes.rules.names
        self._reached: set[Routine] = set()
        self._raised: set[Flag] = set()

    def offer(self, roots: list[Routine]) -> None:
        """In the order of play, since what one step sets going may take the later ones."""
        self._look(*roots)
        for quest in self.quests.all:
            if not quest.is_start_enabled and self.state.running(quest.form) not in self._raised:
                self._start(quest)
        for quest in self.quests.all:
            self._scenes(quest, with_stages=True)
            previous = None
            for stage in quest.stages.values():
                routine = self.quests.stage_routine(quest, stage)
                if routine not in self._reached and self._matters(quest, stage):
                    self._stage(quest, stage, previous)
                if routine in self._reached and not stage.ends_quest:
                    previous = stage
            self._scenes(quest, with_stages=False)
        self.draft.build()

    def _look(self, *roots: Routine) -> None:
        self.draft.build()
        for routine in reachable(roots, self._reached):
            self._reached.add(routine)
            self._raised.update(s.flag for s in walk(routine.body) if isinstance(s, Set) and s.value is True)
        for scene in self.scenes.all:
            if self.state.playing(scene.form) in self._raised and self.scenes.routine(scene) not in self._reached:
                self._look(self.scenes.routine(scene))

    def _scenes(self, quest: Quest, with_stages: bool) -> None:
        """A scene that no script of the mod's could start comes before the stages that it may set."""
        for scene in self.scenes.all:
            is_started = self.state.playing(scene.form) in self._raised
            if scene.quest == quest.form and not is_started and not (with_stages and self._is_named(scene.form)):
                self.scenes.offer(scene, "nothing that was given starts this scene")
                self._look(self.draft.offers[-1].routine)

    def _is_named(self, scene: object) -> bool:
        program = self.rules.program
        return any(own.script in program.scripts and scene in own.properties.values() for own in program.attached)

    def _matters(self, quest: Quest, stage: Stage) -> bool:
        has_fragment = any(own.number == stage.number for own in self.mod.fragments(quest.form))
        is_told = stage.ends_quest or any(entry.text for entry in stage.entries)
        return is_told or has_fragment or stage.number in self.rules.questions.stages_asked.get(quest.form, ())

    def _start(self, quest: Quest) -> None:
        form, title = quest.form, self.names.title(quest.form)
        condition = all_of(is_off(self.state.running(form)), is_off(self.state.outcome(form, "stopped")))
        routine, cause = self.quests.start_routine(quest), "nothing that was given starts this quest"
        self._add(quest, Offer(Section.ACT, f"Begin: {title}", routine, condition, True, title, cause))

    def _stage(self, quest: Quest, stage: Stage, previous: Stage | None) -> None:
        form, title, after = quest.form, self.names.title(quest.form), previous.number if previous else 0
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
        routine, cause = self.quests.stage_routine(quest, stage), f"nothing that was given sets stage {stage.number}"
        self._add(quest, Offer(Section.WORLD if fails else Section.ACT, label, routine, condition, True, title, cause))

    def _add(self, quest: Quest, offer: Offer) -> None:
        if not self.mod.is_new(quest.form):  # the game's own quest, which the mod only changes
            offer.section = Section.WORLD
        offer.record = self.mod.place(quest.form)
        self.draft.offers.append(offer)
        self._look(offer.routine)
