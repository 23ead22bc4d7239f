"""Starting and stopping quests, their stages and their objectives."""

from collections.abc import Iterator

from ...plugin.content.quests import LogEntry, Quest, Stage
from ...plugin.forms import AliasId, FormId
from ..form.blocks import when
from ..form.draft import Offer, Section
from ..form.logic import all_of, any_of, compare, negate
from ..form.statements import Block, Call, Line, Note, NoteKind, Return, Roll, Routine, Say, Set, Statement
from ..form.terms import is_off, is_on
from ..scripts.frame import Frame
from ..scripts.values import Value
from .rules import Rules
from .state import DONE, FAILED, OPEN

JOURNAL, OBJECTIVE = ("Journal",), ("Objective",)
_START_RANK, _STAGE_RANK, _STOP_RANK = 1, 10, 70_000
_ON_START = ("onquestinit", "onaliasinit")


def entry_line(quest: FormId, stage: int, entry: int) -> Line:
    return Line(quest, f"stage {stage}" + (f", entry {entry + 1}" if entry else ""))


def objective_line(quest: FormId, number: int) -> Line:
    return Line(quest, f"objective {number}")


class Quests:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.state, self.mod, self.draft = rules, rules.state, rules.mod, rules.draft
        self.all = [quest for form in self.mod.own(b"QUST") if (quest := self.mod.quest(form))]
        self.scenes: dict[FormId | None, list[FormId]] = {}
        for scene in filter(None, map(self.mod.scene, self.mod.own(b"SCEN"))):
            self.scenes.setdefault(scene.quest, []).append(scene.form)
        self._resets: dict[FormId, Routine] = {}

    def record(self, form: FormId) -> Quest | None:
        return self.mod.quest(form) if self.state.is_adapted(form) else None

    def start(self, form: FormId, within: FormId | None = None) -> Block:
        running, quest = self.state.running(form), self.record(form)
        if quest is None or form == within:
            return () if quest else (Set(running, True),)
        return when(is_off(running), Call(self.start_routine(quest)))

    def start_routine(self, quest: Quest) -> Routine:
        def build() -> Iterator[Statement]:
            if not quest.runs_once:
                yield from when(is_on(self.state.outcome(quest.form, "stopped")), *self.reset(quest.form))
            yield Set(self.state.running(quest.form), True)
            yield Call(self.beginning(quest))

        routine = self.draft.routine((quest.form, "start"), "start", self.state.home(quest.form), build)
        routine.runs_once, routine.rank = True, _START_RANK
        return routine

    def begin(self, quest: Quest) -> Block:
        """At the start of the play, when an earlier quest may already have stopped it."""
        return when(is_on(self.state.running(quest.form)), Call(self.beginning(quest)))

    def beginning(self, quest: Quest) -> Routine:
        def build() -> Iterator[Statement]:
            is_new = not quest.runs_once or is_off(self.state.outcome(quest.form, "stopped"))
            yield from (*when(is_new, *self.notify(quest, ("oninit",))), *self.notify(quest, _ON_START))
            for stage in quest.stages.values():
                if stage.is_on_start:
                    yield Call(self.stage_routine(quest, stage))
            for scene in filter(None, map(self.mod.scene, self.scenes.get(quest.form, ()))):
                if scene.begins_with_quest:
                    yield from self.state.start_scene(scene.form, None)

        routine = self.draft.routine((quest.form, "begin"), "begin", self.state.home(quest.form), build)
        routine.rank = _START_RANK
        return routine

    def notify(self, quest: Quest, events: tuple[str, ...], *args: Value) -> Block:
        """Sends events to its own scripts and its aliases'."""
        block: Block = ()
        owners: list[FormId | AliasId] = [quest.form, *(AliasId(quest.form, number) for number in quest.aliases)]
        for instance in (own for owner in owners for own in self.rules.program.instances(owner)):
            for event in events:
                block += self.rules.send(instance, event, args, quest.form)
        return block

    def stop(self, form: FormId) -> Block:
        running, quest = self.state.running(form), self.record(form)
        return when(is_on(running), Call(self.stop_routine(quest))) if quest else (Set(running, False),)

    def stop_routine(self, quest: Quest) -> Routine:
        form, running = quest.form, self.state.running(quest.form)

        def build() -> Iterator[Statement]:
            yield Set(running, False)
            yield Set(self.state.outcome(form, "stopped"), True)
            yield from (Set(self.state.playing(scene), False) for scene in self.scenes.get(form, ()))
            for stage in quest.stages.values():
                if stage.is_on_stop:
                    yield Call(self.stage_routine(quest, stage))
            yield from self.notify(quest, ("onquestshutdown", "onaliasshutdown"))

        routine = self.draft.routine((form, "stop"), "stop", self.state.home(form), build)
        routine.runs_once, routine.rank = True, _STOP_RANK
        return routine

    def reset(self, form: FormId) -> Block:
        return (Call(self._resets.setdefault(form, Routine("reset", self.state.home(form), rank=_STOP_RANK))),)

    def finish(self) -> None:
        """Only now are all of a quest's flags known."""
        for form, routine in self._resets.items():
            routine.body = tuple(Set(flag, flag.start) for flag in self.rules.slots.of_quests.get(form, ()))
        for quest in self.all:
            if not (has_journal(quest) or quest.objectives or quest.form in self.state.stages_asked):
                for flag in (
                    self.state.stage(quest.form),
                    *(self.state.stage_done(quest.form, n) for n in quest.stages),
                ):
                    flag.is_quiet = True

    def set_stage(self, form: FormId, number: int, within: FormId | None) -> Block:
        if (quest := self.record(form)) is None:
            return self._mark(form, number)
        if number not in quest.stages:
            return (Note(NoteKind.REMARK, f"{self.rules.names.title(form)} has no stage {number} to set."),)
        return (*self.start(form, within), Call(self.stage_routine(quest, quest.stages[number])))

    def set_own_stage(self, form: FormId | None, number: int) -> Block:
        """As one of its lines or phases asks; -1 for none."""
        return self.set_stage(form, number, form) if form and number >= 0 else ()

    def _mark(self, form: FormId, number: int) -> Block:
        stage = self.state.stage(form)
        numbers = [own for own in getattr(self.record(form), "stages", ()) if own]
        is_last = len(numbers) > 1 and number == numbers[-1]
        raised = when(number > 0 and (is_last or compare("lt", stage, number)), Set(stage, number))
        return (*raised, Set(self.state.stage_done(form, number), True))

    def stage_routine(self, quest: Quest, stage: Stage) -> Routine:
        form, number = quest.form, stage.number

        def build() -> Iterator[Statement]:
            if not quest.repeats_stages:
                yield from when(is_on(self.state.stage_done(form, number)), Return())
            yield from self._mark(form, number)
            self.draft.origin = self.mod.place(form)
            rolls, frame = list[Roll](), Frame(self.rules.operators)
            tests = [self.rules.questions.condition(entry.conditions, rolls=rolls) for entry in stage.entries]
            tests[1:] = [frame.keep(test, "entry") for test in tests[1:]]  # before a fragment can change the answer
            yield from (*rolls, *frame.out)
            for at, entry in enumerate(stage.entries):
                yield from when(tests[at], *self._entry(quest, number, at, entry))
            yield from self.notify(quest, ("onstageset",), number, 0)

        rank = _STAGE_RANK + number
        routine = self.draft.routine((form, number), f"stage-{number}", self.state.home(form), build, rank)
        routine.runs_once = stage.is_on_stop or not quest.repeats_stages
        return routine

    def _entry(self, quest: Quest, number: int, at: int, entry: LogEntry) -> Iterator[Statement]:
        form = quest.form
        if entry.text:
            yield Set(self.state.journal(form), line_key(number, at))
            if not is_label(quest, number, entry):
                yield from self.rules.say(entry.text, entry_line(form, number, at), JOURNAL, form)
        if entry.completes or entry.fails:
            yield from self.conclude(form, "completed" if entry.completes else "failed")
        yield from (fragment := self.rules.fragment(form, "stage", number=number, entry=at))
        is_missing = any(isinstance(own, Note) and own.record for own in fragment)
        if is_missing and number in quest.objectives:
            cause = "the missing fragment is taken to move on to the objective of this number"
            yield Note(NoteKind.ASSUMED, cause, record=self.mod.place(form))
            yield from (*self.close_objectives(form, DONE, number), *self.show_objective(form, number, False))
        if entry.next_quest:
            yield from self.start(entry.next_quest)

    def conclude(self, form: FormId, outcome: str) -> Block:
        flag, quest = self.state.outcome(form, outcome), self.record(form)
        if quest is None:
            return (Set(flag, True),)
        flag.is_kept = True
        is_told = self.mod.full_name(form) and (quest.objectives or has_journal(quest))
        title = self.rules.texts.fill(f"Quest {outcome}: {self.mod.full_name(form)}", form)
        return when(is_off(flag), Set(flag, True), *[Say(title)] * bool(is_told))

    def show_objective(self, form: FormId, number: int, is_forced: bool) -> Block:
        flag, quest = self.state.objective(form, number), self.record(form)
        objective = quest.objectives.get(number) if quest else None
        told = self.rules.say(objective.text, objective_line(form, number), OBJECTIVE, form) if objective else ()
        if is_forced:
            return (*when(compare("eq", flag, ""), Set(flag, OPEN)), *told)
        return when(compare("eq", flag, ""), Set(flag, OPEN), *told)

    def change_objective(self, form: FormId, number: int, outcome: str, is_so: bool) -> Block:
        """`outcome` is DONE, FAILED, or OPEN to hide it."""
        flag = self.state.objective(form, number)
        if is_so:
            return (Set(flag, outcome),)
        return when(compare("eq", flag, outcome), Set(flag, "" if outcome == OPEN else OPEN))

    def close_objectives(self, form: FormId, outcome: str, below: int = 2**16) -> Block:
        flags = [self.state.objective(form, n) for n in getattr(self.record(form), "objectives", ()) if n < below]
        return tuple(step for flag in flags for step in when(compare("eq", flag, OPEN), Set(flag, outcome)))

    def offer_journal(self) -> None:
        """The latest entry and the open objectives of each quest that is under way."""
        pages: list[Statement] = []
        has_page = []
        for quest in self.all:
            form, title, entries = quest.form, self.rules.texts.name(quest.form), list[Statement]()
            latest, told, untold = self.state.journal(form), [], [""]
            is_listed = any_of(*(compare("eq", self.state.objective(form, n), OPEN) for n in quest.objectives))
            for stage in quest.stages.values():
                for at, entry in enumerate(stage.entries):
                    if entry.text and not (entry.completes or entry.fails):
                        said = self.rules.say(entry.text, entry_line(form, stage.number, at), title, form)
                        is_latest = compare("eq", latest, line_key(stage.number, at))
                        if is_label(quest, stage.number, entry):
                            entries += when(all_of(is_latest, is_listed), *said)
                            untold.append(line_key(stage.number, at))
                        else:
                            entries += when(is_latest, *said)
                            told.append(stage.number)
            signs = [bool(told) and all_of(*(compare("ne", latest, key) for key in untold))]
            for number, objective in quest.objectives.items():
                is_open = bool(objective.text) and compare("eq", self.state.objective(form, number), OPEN)
                entries += when(is_open, *self.rules.say(objective.text, objective_line(form, number), OBJECTIVE, form))
                signs += [is_open] * (not told or number < told[0])
            is_over = (is_on(self.state.outcome(form, word)) for word in ("completed", FAILED))
            is_under_way = all_of(is_on(self.state.running(form)), *map(negate, is_over))
            pages += when(is_under_way, *entries)
            has_page.append(all_of(is_under_way, any_of(*signs)))
        routine = Routine("journal", "journal", tuple(pages), rank=1)
        self.draft.offers.append(Offer(Section.JOURNAL, "Read the journal", routine, any_of(*has_page)))


def line_key(stage: int, entry: int) -> str:
    return f"{stage}.{entry + 1}" if entry else str(stage)


def is_label(quest: Quest, stage: int, entry: LogEntry) -> bool:
    """Such as "START". Its author counts on the game's not listing a quest until it has displayed an objective."""
    return stage == 0 and bool(quest.objectives) and len(entry.text.split()) == 1 and entry.text[-1].isalnum()


def has_journal(quest: Quest) -> bool:
    return any(entry.text for stage in quest.stages.values() for entry in stage.entries)
