"""What both stages of the `play` command do: take the answers, and stop a story that never asks."""

import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Mapping

from ..middle.diagnostics import PexgraphError, refusal
from ..middle.graph import ir
from ..middle.graph.ir import FlagValue, Json, Text
from ..middle.playthrough import Cue
from ..runtime.player import SILENT_LOOP, Option, Stage, StopPlay
from ..runtime.rehearsal import cue_for, spoken
from ..runtime.step import faults
from ..runtime.step.faults import MAX_LINES_IN_A_ROW
from .answers import draw_in, next_answer, next_draw

KEYS_HELP = "f for the flags, q to quit"


class ConsoleStage(Stage, ABC):
    """Answers with `choices`, which are texts or count from 1, and then from standard input.

    Directions are held back until something is shown, so that a silent loop does not print or wait without end.
    """

    def __init__(self, choices: Iterable[int | str] = ()) -> None:
        self.choices = deque(choices)
        self.flags: Callable[[], Mapping[str, FlagValue]] = dict
        self.has_quit = self.is_asking = False
        self.cues: list[Cue] = []  # of this play, as a playthrough would have them
        self.namespace = self.last_line = ""
        self._held: list[Json] = []
        self._lines_in_a_row = 0

    @abstractmethod
    def show_line(self, speaker: Text | None, text: Text, voice: str | None) -> None: ...

    @abstractmethod
    def show_direction(self, event: Json) -> None: ...

    @abstractmethod
    def show_options(self, prompt: Text | None, options: list[Option]) -> None: ...

    @abstractmethod
    def show_chosen(self, options: list[Option], number: int, was_typed: bool) -> None: ...

    @abstractmethod
    def show_flags(self) -> None: ...

    @abstractmethod
    def show_question(self, options: list[Option], complaint: str) -> None: ...

    @abstractmethod
    def show_end(self, flags: Mapping[str, FlagValue], fault: str | None) -> None: ...

    def begin(self, graph_id: str, flags: Callable[[], Mapping[str, FlagValue]]) -> None:
        self.namespace, self.flags = ir.namespace_of(graph_id), flags

    def decide_draw(self, weights: list[float], drawn: int) -> int:
        number = next_draw(self.choices) or drawn + 1
        self.cues.append(Cue("draw", value=number))
        return number - 1

    def unused_draw(self) -> int | None:
        return next(filter(None, map(draw_in, self.choices)), None)

    def wait(self, ms: int) -> None:
        self._held.append({"event": "wait", "ms": ms})

    def direct(self, op: str, args: Json) -> None:
        self._held.append({"event": "direction", "op": op, "args": args})

    def skip(self, op: str, args: Json) -> None:
        self._held.append({"event": "skip", "op": op, "args": args})

    def say(self, speaker: Text | None, text: Text, voice: str | None) -> None:
        self._lines_in_a_row += 1
        if self._lines_in_a_row > MAX_LINES_IN_A_ROW:
            raise PexgraphError(faults.endless(MAX_LINES_IN_A_ROW))
        self.last_line = spoken(speaker, text)
        self._release()
        self.show_line(speaker, text, voice)

    def choose(self, prompt: Text | None, options: list[Option]) -> int:
        self._lines_in_a_row = 0
        self._release()
        self.show_options(prompt, options)
        self.is_asking = True
        if self.choices and draw_in(self.choices[0]):
            raise StopPlay  # the command says why
        was_typed = not self.choices
        number = self._ask(options) if was_typed else next_answer(self.choices, options)
        if 0 < number <= len(options) and options[number - 1].enabled:
            self.show_chosen(options, number, was_typed)
            self.cues.append(cue_for(options, number - 1))
            self.last_line, self.is_asking = "", False
        return number - 1

    def finish(self, flags: Mapping[str, FlagValue], fault: str | None) -> None:
        if fault != SILENT_LOOP:
            self._release()
        self.show_end(flags, fault)

    def _release(self) -> None:
        held, self._held = self._held, []
        for event in held:
            self.show_direction(event)

    def _ask(self, options: list[Option]) -> int:
        numbers, complaint = {str(number): option for number, option in enumerate(options, 1)}, ""
        while True:
            self.show_question(options, complaint)
            answer, complaint = self.read_answer(), ""
            if answer in numbers and numbers[answer].enabled:
                return int(answer)
            if answer in numbers:
                complaint = f"Option {answer} is not open."
            elif answer not in ("f", "flags"):
                complaint = f"Type a number from 1 to {len(options)}, {KEYS_HELP}."

    def read_answer(self) -> str:
        """Also does what the keys ask for."""
        sys.stdout.flush()
        line = sys.stdin.buffer.readline() if sys.stdin else b""
        if not line:
            remedy = "give more answers with --choose, or type them"
            raise refusal("PLAY_NO_ANSWER", "the story waits for an answer, and the input has ended", remedy=remedy)
        answer = line.decode("utf-8-sig", "replace").strip().lower()
        if answer in ("q", "quit"):
            self.has_quit = True
            raise StopPlay
        if answer in ("f", "flags"):
            self.show_flags()
        return answer
