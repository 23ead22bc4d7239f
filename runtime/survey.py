"""Plays a story many times, as a curious reader would, to see which of its lines come up."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from random import Random

from ..middle.diagnostics import Diagnostic
from ..middle.graph.flags import apply
from ..middle.graph.ir import FlagValue
from ..middle.rich.link import Linked
from .step import events
from .step.faults import silent_loop
from .step.state import EdgeKey, Position
from .step.story import Story

_PATIENCE = 300  # choices without anything new, after which a play is given up
_IDLE_PLAYS = 6  # in a row without anything new, after which the survey ends
_MOST_SILENT = 200_000  # steps


@dataclass
class Survey:
    plays: int = 0
    choices: int = 0
    steps: set[tuple[str, str, int]] = field(default_factory=set)  # the lines and choices that were shown
    options: set[EdgeKey] = field(default_factory=set)  # that were offered
    goals: set[str] = field(default_factory=set)  # that came true
    faults: list[Diagnostic] = field(default_factory=list)


def survey(
    story: Linked, start: str, goals: Iterable[str], shunned: Container[str], budget: int, seed: int = 0
) -> Survey:
    """`goals` are flags, `shunned` the options that are picked only if there is no other, and `budget` counts steps."""
    reader = _Reader(Story(story), set(goals), shunned, budget, Random(seed))
    idle = 0
    while reader.budget > 0 and idle < _IDLE_PLAYS:
        before = reader.found()
        reader.play(start)
        idle = idle + 1 if reader.found() == before else 0
    return reader.result


class _Reader:
    def __init__(self, story: Story, goals: set[str], shunned: Container[str], budget: int, random: Random) -> None:
        self.story, self.goals, self.shunned, self.budget, self.random = story, goals, shunned, budget, random
        self.result = Survey()
        self.picks: Counter[object] = Counter()  # in all plays

    def found(self) -> int:
        return len(self.result.steps) + len(self.result.goals)

    def play(self, start: str) -> None:
        self.result.plays += 1
        flags: dict[str, FlagValue] = dict(self.story.starting_values)
        position, seen, lately = self.story.entry(start), set[tuple[str, str, int]](), Counter[object]()
        bored = silent = 0
        while self.budget > 0 and bored < _PATIENCE:
            here = position
            position, event = self.story.advance(here, flags, frozenset())
            self.budget -= 1
            silent += 1
            if type(event) is events.SetFlags:
                for operation in event.operations:
                    apply(operation, flags)
            elif type(event) is events.Draw:
                position = self.story.resolve(here, event, event.answer_for(self.random.random()))[0]
            elif type(event) is events.Say or type(event) is events.Choice:
                if (place := (here.graph, here.node, here.instruction)) not in seen:
                    seen.add(place)
                    self.result.goals.update(goal for goal in self.goals if flags.get(goal))
                    bored = 0
                    lately.clear()
                if type(event) is events.Choice:
                    position = self.story.resolve(here, event, self._pick(here, event, lately))[0]
                    bored, silent = bored + 1, 0
            elif type(event) is events.Fault or silent > _MOST_SILENT:
                self.result.faults.append(
                    event.diagnostic if type(event) is events.Fault else silent_loop([here.place])
                )
                break
            elif type(event) is events.End:
                break
        self.result.goals.update(goal for goal in self.goals if flags.get(goal))
        self.result.steps |= seen

    def _pick(self, here: Position, choice: events.Choice, lately: Counter[object]) -> int:
        """What was never tried; or else what has been tried least since the last new line."""
        self.result.choices += 1
        keys = [(here.graph, here.node, edge) for edge in choice.edges]
        self.result.options.update((here.graph, edge) for edge in choice.edges if edge is not None)

        def rank(at: int) -> tuple[bool, bool, int, float]:
            text = choice.options[at].text
            return (
                isinstance(text, str) and text in self.shunned,
                keys[at] in self.picks,
                lately[keys[at]],
                self.random.random(),
            )

        answer = min(choice.answers, key=rank)
        self.picks[keys[answer]] += 1
        lately[keys[answer]] += 1
        return answer
