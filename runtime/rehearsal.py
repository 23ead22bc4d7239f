"""The stage that follows a playthrough, and holds the story to it."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Mapping

from ..middle.diagnostics import PexgraphError, Place, nearest_spelling, refusal
from ..middle.graph import ir
from ..middle.graph.flags import holds
from ..middle.graph.ir import FlagValue, Text
from ..middle.playthrough import Cue
from .player import Option, Stage, StopPlay
from .step import faults
from .wording import folded, option_saying, options_saying

_FAILED = "PLAYTHROUGH_FAILED"
_NO_QUOTES = str.maketrans({'"': None, "「": None, "」": None, "\\": None, "：": ": "})


class Rehearsal(Stage):
    """The cues from one pick to the next are checked when the play asks again, or ends. Flags have their full ids."""

    def __init__(self, cues: Iterable[Cue]) -> None:
        self.place = Place()  # of the last answer that was given
        self._cues = deque(cues)
        self._checks: list[Cue] = []
        self._draws: deque[Cue] = deque()
        self._lines: list[str] = []
        self._flags: Callable[[], Mapping[str, FlagValue]] = dict
        self._read_on()

    def begin(self, graph_id: str, flags: Callable[[], Mapping[str, FlagValue]]) -> None:
        self._flags = flags

    def say(self, speaker: Text | None, text: Text, voice: str | None) -> None:
        if len(self._lines) == faults.MAX_LINES_IN_A_ROW:
            raise PexgraphError(faults.endless(len(self._lines)))
        self._lines.append(spoken(speaker, text))

    def decide_draw(self, weights: list[float], drawn: int) -> int:
        if not self._draws:
            return 0
        self.place = (cue := self._draws.popleft()).place
        return int(cue.value) - 1

    def choose(self, prompt: Text | None, options: list[Option]) -> int:
        self._lines += [ir.plain_text(prompt)] * bool(prompt)
        self._check(options)
        if not self._cues:
            raise StopPlay
        self.place = (cue := self._cues.popleft()).place
        if cue.kind == "end":
            listed = ", ".join(f"'{ir.plain_text(option.text)[:40]}'" for option in options)
            raise refusal(_FAILED, "the story asks here, and has not ended", cue.place, f"the options are {listed}")
        self._read_on()
        return int(cue.value) - 1 if cue.kind == "number" else _open_option(cue, options)

    def end(self) -> None:
        """The story has ended."""
        self._check([])
        if self._cues and self._cues[0].kind != "end":
            raise refusal(_FAILED, "the story has ended before this", self._cues[0].place, _shown(self._lines))

    def _read_on(self) -> None:
        self._checks, self._lines = [], []
        while self._cues and self._cues[0].kind not in ("pick", "number", "end"):
            (self._draws if self._cues[0].kind == "draw" else self._checks).append(self._cues.popleft())

    def _check(self, options: list[Option]) -> None:
        if self._draws:
            raise refusal(_FAILED, "the story draws nothing more here", self._draws[0].place)
        lines, first = [*map(_comparable, self._lines)], 0
        for cue in self._checks:
            fitting = [at for at, line in enumerate(lines) if _comparable(cue.text) in line]
            if cue.kind == "expect":
                _check_flag(cue, self._flags())
            elif cue.kind == "closed" and any(options[at].enabled for at in _options(cue, options)):
                raise refusal(_FAILED, "this option is open", cue.place)
            elif cue.kind == "absent" and fitting:
                raise refusal(_FAILED, f"the story says: {self._lines[fitting[0]]}", cue.place)
            elif cue.kind == "line":
                if not fitting or fitting[-1] < first:
                    raise self._missing(cue, bool(fitting), options)
                first = next(at for at in fitting if at >= first) + 1

    def _missing(self, cue: Cue, is_out_of_turn: bool, options: list[Option]) -> PexgraphError:
        if is_out_of_turn:
            return refusal(_FAILED, "the story says this, but not after the line above", cue.place, _shown(self._lines))
        remedy = _shown(self._lines)
        if nearest := nearest_spelling(cue.text, self._lines):
            remedy = f"it says: {nearest}"
        elif _options(cue._replace(text=cue.text.lstrip("* ")), options):
            remedy = "to pick an option, begin the line with >"
        return refusal(_FAILED, "the story does not say this here", cue.place, remedy)


def spoken(speaker: Text | None, text: Text) -> str:
    return f"{ir.plain_text(speaker)}: {ir.plain_text(text)}" if speaker else ir.plain_text(text)


def cue_for(options: list[Option], position: int) -> Cue:
    """By its words, unless another option has the same."""
    cue = Cue("pick", text=ir.plain_text(options[position].text))
    return cue if cue.text.strip() and _options(cue, options) == [position] else Cue("number", value=position + 1)


def _comparable(text: str) -> str:
    """A line that was copied from the story has its quotes."""
    return folded(folded(text).translate(_NO_QUOTES))


def _options(cue: Cue, options: list[Option]) -> list[int]:
    return options_saying(cue.text, options) or options_saying(_comparable(cue.text) or cue.text, _unquoted(options))


def _unquoted(options: list[Option]) -> list[Option]:
    return [option._replace(text=_comparable(ir.plain_text(option.text))) for option in options]


def _open_option(cue: Cue, options: list[Option]) -> int:
    found = _options(cue, options)
    at = found[0] if len(found) == 1 else option_saying(cue.text, options)
    if not options[at].enabled:
        raise refusal(_FAILED, f"this option is greyed: {ir.plain_text(options[at].hint)}", cue.place)
    return at


def _check_flag(cue: Cue, flags: Mapping[str, FlagValue]) -> None:
    if not holds({"flag": cue.text, "op": cue.op, "value": cue.value}, flags):
        value = json.dumps(flags[cue.text], ensure_ascii=False) if cue.text in flags else "unset"
        raise refusal(_FAILED, f"{cue.text} is {value}", cue.place)


def _shown(lines: list[str]) -> str:
    return f"its last line is: {lines[-1]}" if lines else "it shows no line after the last pick"
