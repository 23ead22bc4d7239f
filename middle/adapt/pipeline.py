"""The steps from a mod to its story."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..bytecode.script import ScriptObject
from ..game.bindings import Bindings
from ..plugin.content.mod import Mod
from ..plugin.forms import FormId
from .analysis.guards import Guards
from .analysis.uses import Uses
from .files import File, share_out
from .form.draft import MAIN, Draft
from .form.logic import all_of, given
from .form.measures import has
from .form.queries import lines_of, reachable, statements_from
from .form.statements import Arm, Call, Goto, Line, Note, NoteKind, Return, Routine, Set
from .form.story import Story
from .form.terms import Flag, Kind
from .game.assumed import Assumptions
from .game.dialogue.conversations import Conversations
from .game.dialogue.scenes import Scenes
from .game.dialogue.topics import Topics
from .game.events.dispatch import MENU_SCRIPT, Events
from .game.events.stock import Stock
from .game.menus import Menus
from .game.natives.calls import Natives
from .game.quests import Quests, has_journal
from .game.rules import Rules, Voices
from .hub import Hub
from .names import Names
from .passes.code_motion import without_returns
from .passes.dead_stores import drop_dead_stores
from .passes.dice import expand_rolls
from .passes.fold import fold
from .passes.layout import lay_out
from .passes.long_sums import split_long_sums
from .passes.loops import limit_rounds
from .passes.merge import merge
from .passes.numbers import make_whole
from .passes.pacing import pace
from .passes.prune import live_flags, prune
from .passes.recursion import cut_recursion
from .passes.shown import limit_values
from .scripts.calls import Calls
from .scripts.operators import Operators
from .scripts.program import Program
from .scripts.slots import Discoveries, Slots
from .scripts.values import record_of
from .words import Words, all_words, unused_words
from .world import world_options

_MAX_ROUNDS = 20  # of learning what slots hold. Most mods settle in two or three


@dataclass
class QuestEnd:
    editor_id: str
    title: str
    flag: Flag | None  # None if nothing completes it


@dataclass
class Adapted:
    files: list[File]
    words: dict[Line, Words]
    quests: list[QuestEnd]
    world: set[Flag]  # that the hub can change
    gaps: list[Note]  # those that have no place in the story
    unused_bindings: list[str]


class _Round:
    """One translation of all that the mod has."""

    def __init__(
        self, program: Program, names: Names, bindings: Bindings, voices: Voices, discoveries: Discoveries
    ) -> None:
        self.draft = draft = Draft()
        calls = Calls(Slots(draft, program, names, Operators(draft, program, names), discoveries))
        self.rules = rules = Rules(calls, voices)
        self.quests = quests = Quests(rules)
        topics, menus = Topics(rules, quests), Menus(rules)
        self.stock = Stock(quests, bindings)
        scenes, events = Scenes(topics), Events(menus, self.stock)
        calls.game = self.natives = Natives(topics, events, bindings)
        Conversations(topics).offer()
        events.offer()
        menus.offer_terminals()
        for scene in scenes.all:
            if scene.repeats:
                scenes.offer(scene)
        begun = (step for quest in quests.all if quest.is_start_enabled for step in quests.begin(quest))
        self.opening = Routine("opening", MAIN, (*begun, *events.opening()))
        self.scenes, self.events, self.assumptions = scenes, events, Assumptions(scenes)

    def finish(self) -> None:
        self.quests.finish()
        self.events.finish()
        self.assumptions.offer(self.opening)
        self.pending = self.scenes.pending()
        self.quests.offer_journal()
        self.story = Story([self.opening, self.pending], self.draft.offers)


def adapt_mod(mod: Mod, scripts: Iterable[ScriptObject], bindings: Bindings, voices: Voices) -> Adapted:
    program, discoveries = Program(scripts, mod), Discoveries()
    names, unsettled = Names(mod, program), []
    for number in range(_MAX_ROUNDS):
        known, discoveries.is_first_round = discoveries.count(), not number
        built = _Round(program, names, bindings, voices, discoveries)
        if discoveries.count() == known:
            break
    else:
        cause = f"what variables can hold was followed for only {_MAX_ROUNDS} steps, so tests of them may be wrong"
        unsettled.append(Note(NoteKind.GAP, cause))
    built.finish()
    lost = _simplify(built)
    uses = Uses(built.story.statements(), (all_of(offer.condition, offer.presence) for offer in built.story.offers))
    world = world_options(uses)
    roots = [_add_hub(built, world)]
    words = all_words(mod)
    used = {line for own in statements_from(roots) for line in lines_of(own)}
    if unused := unused_words(names, words, used):
        lay_out(reachable([unused]))
        roots.append(unused)
    files = share_out(roots, built.draft)
    declared = {flag for file in files for flag in file.flags}
    ends = [
        QuestEnd(mod.editor_id(quest.form), names.title(quest.form), flag if flag in declared else None)
        for quest in built.quests.all
        if (flag := built.rules.state.outcome(quest.form, "completed")) in declared or has_journal(quest)
    ]
    unbound = [f"{key[0]}.{name}" for key, (name, own) in bindings.items() if not _is_used(built, key, own.is_event())]
    changed = {own.flag for option in world for own in option.body if isinstance(own, Set)}
    return Adapted(files, words, ends, changed, [*unsettled, *_missing_scripts(built), *lost], unbound)


def _simplify(built: _Round) -> list[Note]:
    """Returns the gaps that were in code which, as far as can be told, makes no difference to a reader."""
    story = built.story
    gaps = _gaps(story)
    # Whether someone is there is the game's to change only if something other than the hub asks.
    asked = live_flags(story, with_presence=False)
    for flag in built.rules.state.presence_flags:
        flag.kind = Kind.SHARED if flag in asked else Kind.OWN
    fold(story, inlines=False)
    for step in (_tidy, expand_rolls, _tidy, cut_recursion):
        step(story)
    guards = Guards()
    story.offers = [own for own in story.offers if not own.is_event or guards.of(own) is not False]
    _tidy(story)
    cut_recursion(story)
    guards = Guards()
    for offer in story.offers:
        if offer.is_event:
            offer.condition = all_of(offer.condition, given(offer.presence, guards.of(offer)))
    story.offers = [offer for offer in story.offers if all_of(offer.condition, offer.presence) is not False]
    pace(story, built.rules.state)
    for offer in story.offers:
        if offer.is_event:
            offer.routine.known = all_of(offer.condition, offer.presence)
    fold(story, inlines=False)
    prune(story)
    kept = _gaps(story)
    return [gap for gap in gaps if gap not in kept]


def _tidy(story: Story) -> None:
    prune(story)
    merge(story)
    fold(story, inlines=True)
    drop_dead_stores(story)
    prune(story)


def _gaps(story: Story) -> dict[Note, None]:
    return {own: None for own in story.statements() if isinstance(own, Note) and own.kind is NoteKind.GAP}


def _add_hub(built: _Round, world: list[Arm]) -> Routine:
    story, hub = built.story, Hub()
    opening = without_returns(built.opening.body) or [Call(built.opening)] * bool(built.opening.body)
    pending = built.pending.body if len(built.pending.body) < 2 and not has(built.pending.body, Return, Goto) else None
    hub.build(tuple(opening), (Call(built.pending),) if pending is None else pending, story.offers, world)
    limit_values(reachable([hub.start]))
    make_whole(reachable([hub.start]))
    lay_out(reachable([hub.start]))
    limit_rounds([hub.start])
    split_long_sums(reachable([hub.start]))
    return hub.start


def _is_used(built: _Round, key: tuple[str, str], is_event: bool) -> bool:
    return bool(built.rules.program.instances_of(key[0])) if is_event else key in built.natives.bound.used


def _missing_scripts(built: _Round) -> list[Note]:
    program, mod = built.rules.program, built.rules.mod
    owners: dict[tuple[str, str], list[FormId | None]] = {}
    for instance in program.attached:
        owner = record_of(instance.owner)
        is_fragment = owner and any(own.script.lower() == instance.script for own in mod.fragments(owner))
        if MENU_SCRIPT in program.lineage(instance.script):
            owners.setdefault((instance.script, "is a SkyUI menu, which is left out"), []).append(owner)
        elif not (instance.script in program.scripts or is_fragment or built.stock.knows(instance.script)):
            owners.setdefault((instance.script, "was not given, so nothing that it does happens"), []).append(owner)
    return [
        Note(
            NoteKind.GAP,
            f"the script {script} {cause}",
            record=mod.place(first) + f" and {len(rest)} more" * bool(rest),
        )
        for (script, cause), (first, *rest) in owners.items()
        if first
    ]
