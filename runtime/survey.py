"""Plays a story many times, as a curious reader would, to see which of its lines come up."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from ..middle.diagnostics import Diagnostic
from ..middle.graph.flags import apply
from ..middle.graph.ir import FlagValue, plain_text
from ..middle.rich.link import Linked
from .step import events
from .step.faults import silent_loop
from .step.state import EdgeKey, Position
from .step.story import Story

_SEED = 0  # the report is a recorded file, which must come out the same each time
_PATIENCE = 150  # choices without anything new, after which a play is given up
_IDLE_PLAYS = 6  # in a row without anything new, after which the survey ends
_MAX_SILENT = 200_000  # steps
_BETWEEN_WORLD_OPTIONS = 3  # choices
_MAX_LOOKED_INTO = 3  # menus within menus, whose options count as the outer one's


@dataclass
class Survey:
    plays: int = 0
    choices: int = 0
    steps: set[tuple[str, str, int]] = field(default_factory=set)  # the lines and choices that were shown
    options: set[EdgeKey] = field(default_factory=set)  # that were offered
    goals: set[str] = field(default_factory=set)  # that came true
    faults: list[Diagnostic] = field(default_factory=list)


class HubPolicy(NamedTuple):
    """How to treat a hub's options, by their words."""

    graphs: Container[str]  # that the hub's menus are in
    avoided: Container[str]  # picked only if there is no other
    world_options: Container[str]  # picked only while nothing else brings anything new


class _Way(NamedTuple):
    key: tuple[str, str, int | None]
    text: str
    position: Position  # after it has been picked


def survey(story: Linked, start: str, goals: Iterable[str], policy: HubPolicy, budget: int) -> Survey:
    """`goals` are flags, and `budget` counts steps."""
    reader = _Reader(Story(story), set(goals), policy, budget, Random(_SEED))
    idle = 0
    while reader.budget > 0 and idle < _IDLE_PLAYS:
        before = reader.found()
        reader.play(start)
        idle = idle + 1 if reader.found() == before else 0
    return reader.result


class _Reader:
    def __init__(self, story: Story, goals: set[str], policy: HubPolicy, budget: int, random: Random) -> None:
        self.story, self.goals, self.policy, self.budget, self.random = story, goals, policy, budget, random
        self.result = Survey()
        self.flags: dict[str, FlagValue] = {}
        self.ever: Counter[object] = Counter()  # picks in all plays; in this one; and since its last new line
        self.in_play: Counter[object] = Counter()
        self.lately: Counter[object] = Counter()
        self.choices_without_news = 0  # the sum of `lately`

    def found(self) -> int:
        return len(self.result.steps) + len(self.result.goals)

    def play(self, start: str) -> None:
        self.result.plays += 1
        self.flags, self.in_play = dict(self.story.starting_values), Counter()
        self.lately, self.choices_without_news = Counter(), 0
        position, seen, silent = self.story.entry(start), set[tuple[str, str, int]](), 0
        while self.budget > 0 and self.choices_without_news < _PATIENCE:
            here = position
            position, event = self._advance(here)
            silent += 1
            if type(event) is events.SetFlags:
                for operation in event.operations:
                    apply(operation, self.flags)
            elif type(event) is events.Draw:
                position = self.story.resolve(here, event, event.answer_for(self.random.random()))[0]
            elif type(event) is events.Say or type(event) is events.Choice:
                place = here.graph, here.node, here.instruction
                if place not in seen and (type(event) is events.Say or place not in self.result.steps):
                    self._note_goals()
                    self.lately, self.choices_without_news = Counter(), 0
                seen.add(place)
                if type(event) is events.Choice:
                    position, silent = self._pick(here, event, start), 0
            elif type(event) is events.Fault or silent > _MAX_SILENT:
                self.result.faults.append(
                    event.diagnostic if type(event) is events.Fault else silent_loop([here.place])
                )
                break
            elif type(event) is events.End:
                break
        self._note_goals()
        self.result.steps |= seen

    def _note_goals(self) -> None:
        self.result.goals.update(goal for goal in self.goals if self.flags.get(goal))

    def _advance(self, here: Position) -> tuple[Position, events.Event]:
        self.budget -= 1
        return self.story.advance(here, self.flags, frozenset())

    def _pick(self, here: Position, choice: events.Choice, hub: str) -> Position:
        self.result.choices += 1
        self.result.options.update((here.graph, edge) for edge in choice.edges if edge is not None)
        ways = list(self._ways(here, choice, _MAX_LOOKED_INTO * (here.graph == hub)))
        avoided = self.policy.avoided if here.graph in self.policy.graphs else ()
        usual = [way for way in ways if way.text not in avoided and way.text not in self.policy.world_options]
        world_options = [way for way in ways if way.text in self.policy.world_options]
        is_stale = all(way.key in self.in_play for way in usual) and self.choices_without_news >= min(
            len(usual), _PATIENCE / 5
        )
        changes_world = world_options and (
            not usual or (is_stale and not self.random.randrange(_BETWEEN_WORLD_OPTIONS))
        )

        def rank(way: _Way) -> tuple[bool, bool, int, float]:
            if here.graph == hub and self.result.plays % 3 == 0:  # some lines are only for those who dawdle
                return False, False, self.lately[way.key], self.random.random()
            return way.key in self.ever, way.key in self.in_play, self.lately[way.key], self.random.random()

        way = min(world_options if changes_world else usual or ways, key=rank)
        for picks in (self.ever, self.in_play, self.lately):
            picks[way.key] += 1
        self.choices_without_news += 1
        return way.position

    def _ways(self, here: Position, choice: events.Choice, depth: int) -> Iterator[_Way]:
        for at in choice.answers:
            position, text = self.story.resolve(here, choice, at)[0], plain_text(choice.options[at].text)
            event: events.Event | None = None
            inner = after = position
            while (
                depth
                and text not in self.policy.world_options
                and text not in self.policy.avoided
                and inner.graph == here.graph
            ):
                after, event = self._advance(inner)
                if not isinstance(event, events.Enter | events.Take | events.Jump):
                    break
                inner = after
            if isinstance(event, events.Choice):
                yield from self._ways(inner, event, depth - 1)
            else:
                yield _Way((here.graph, here.node, choice.edges[at]), text, position)
