"""Plays a path again, for the numbers and words that a reader would pick."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...middle.diagnostics import Diagnostic
from ...middle.graph.expressions import Fill
from ...middle.graph.ir import FlagValue, plain_text
from ..step import events
from ..step.state import Position
from ..step.story import Story
from .model.flow import Answer, Pass, Question, Shown, Stop
from .outcome import Path
from .sampling.plays import Plays, State


class Route(NamedTuple):
    choose: list[int]  # for `play --choose`: an option's number, or minus the number of the edge that is drawn
    picks: list[str]  # the options' texts
    is_shortest: bool

    def __str__(self) -> str:
        return f"--choose {','.join(map(str, self.choose))}" if self.choose else "no answers"


class Replay(NamedTuple):
    route: Route
    position: Position  # where the play then is
    asks: bool
    last_line: str  # since the last pick


class Replayer:
    def __init__(self, story: Story, start: str, flags: Mapping[str, FlagValue], plays: Plays) -> None:
        self.story, self.start, self.flags, self.plays = story, start, flags, plays
        self._steps, self._patient = plays.steps, plays.patient()

    def replay(self, path: Path, stops: bool) -> Replay:
        """`stops` says that the path leads to an ending or a fault. Any other may never come to rest."""
        route, trail = Route([], [], path.is_shortest), list[int]()
        state = (self._patient if stops or path.answers else self.plays).start(trail)
        for left, answer in zip(reversed(range(len(path.answers))), path.answers, strict=True):
            if not self._note(route, state, answer).is_draw:
                trail.clear()
            state = (self._patient if stops or left else self.plays).answer(state, answer.arm, trail)
        shown = (step.shown for at in reversed(trail) if type(step := self._steps[at]) is Pass and step.shown)
        last_line = next((self.text(item) for item in shown if item.option is None), "")
        if isinstance(step := self._steps[state.location[-1]], Question | Stop):
            return Replay(route, step.position, isinstance(step, Question), last_line)
        positions = self.plays.machine.flow.positions
        return Replay(route, next(positions[at] for at in reversed(trail) if at in positions), False, last_line)

    def _note(self, route: Route, state: State, answer: Answer) -> Question:
        question = self._steps[answer.question]
        assert type(question) is Question and state.location[-1] == answer.question
        listed = (arm.is_listed for arm in question.arms[: answer.arm + 1])
        number = sum(test is None or self.plays.machine.test(test).outcome(state.codes) for test in listed)
        route.choose.append(-number if question.is_draw else number)
        if not question.is_draw:
            route.picks.append(self.text(Shown(question.position, answer.arm)))
        return question

    def text(self, item: Shown) -> str:
        args: Any = self.story.body(item.position)[item.position.instruction]["args"]
        return _written(args["text"] if item.option is None else args["options"][item.option]["text"])

    def fault(self, route: Route) -> Diagnostic:
        """Only the step function can word it, since the search has forgotten most flags."""
        state, answers = self.story.start(self.start), iter(route.choose)
        state = state if state.after_init else state.with_flags(self.flags)
        while True:
            following, event = self.story.step(state)
            assert not isinstance(event, events.End)
            if isinstance(event, events.Fault):
                return event.diagnostic
            if isinstance(event, events.Choice | events.Draw):
                following, _ = self.story.step(state, abs(next(answers)) - 1)
            state = following.with_flags(self.flags) if state.after_init and not following.after_init else following


def _written(text: Any) -> str:
    """With a mark in the place of each value."""
    if isinstance(text, list):
        return "".join(_written(run["text"]) for run in text)
    if isinstance(text, Fill):
        return "".join(piece if isinstance(piece, str) else "{...}" for piece in text.pieces)
    return plain_text(text)
