"""Plays a path with the step function, which gives its numbers and words, and shows that it leads where it should."""

from collections.abc import Mapping
from typing import NamedTuple

from ...middle.graph.ir import FlagValue, plain_text
from ..step import events
from ..step.state import Position, State
from ..step.story import Story
from .flow import Flow, Question
from .outcome import Path

_LOOK_AHEAD = 20_000  # steps after the last answer, where the play need not stop


class Route(NamedTuple):
    choose: list[int]  # for `play --choose`: an option's number, or minus the number of the edge that is drawn
    picks: list[str]  # the options' texts
    is_shortest: bool

    def __str__(self) -> str:
        return f"--choose {','.join(map(str, self.choose))}" if self.choose else "no answers"


class Replay(NamedTuple):
    route: Route
    position: Position
    event: events.Event  # at which the play has stopped or asks, if it does
    last_line: str


class Replayer:
    def __init__(self, story: Story, start: str, flags: Mapping[str, FlagValue], flow: Flow) -> None:
        self.story, self.start, self.flags, self.flow = story, start, flags, flow

    def replay(self, path: Path, stops: bool) -> Replay:
        """`stops` says that the path leads to an ending or a fault."""
        route, answers = Route([], [], path.is_shortest), path.answers[::-1]
        state, last_line, steps_left = self.story.start(self.start), "", _LOOK_AHEAD
        state = state if state.after_init else state.with_flags(self.flags)
        while True:
            following, event = self.story.step(state)
            if isinstance(event, events.Choice | events.Draw) and answers:
                step = self.flow.steps[(answer := answers.pop()).question]
                assert isinstance(step, Question) and step.position == _without_callers(state)
                following, _ = self.story.step(state, _answer(event, step.arms[answer.arm].edge, route))
                last_line = "" if isinstance(event, events.Choice) else last_line
            elif isinstance(event, events.Choice | events.Draw | events.End | events.Fault) or not steps_left:
                assert not answers and (not stops or isinstance(event, events.End | events.Fault))
                return Replay(route, _without_callers(state), event, last_line)
            elif isinstance(event, events.Say):
                last_line = plain_text(event.text)
            steps_left -= not answers and not stops
            state = following.with_flags(self.flags) if state.after_init and not following.after_init else following


def _without_callers(state: State) -> Position:
    return state.position._replace(caller=None)


def _answer(question: events.Choice | events.Draw, edge: int | None, route: Route) -> int:
    answer = next(at for at in question.answers if question.edges[at] == edge)
    if isinstance(question, events.Choice):
        route.picks.append(plain_text(question.options[answer].text))
    route.choose.append(answer + 1 if isinstance(question, events.Choice) else -answer - 1)
    return answer
