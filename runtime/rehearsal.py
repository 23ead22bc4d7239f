"""The stage that follows a playthrough, and holds the story to it."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping

from ..middle.diagnostics import PexgraphError, Place, did_you_mean, nearest_spelling, refusal
from ..middle.graph import ir
from ..middle.graph.flags import holds
from ..middle.graph.ir import FlagValue, Text
from ..middle.graph.spelling import literal_text
from ..middle.language.messages import DEFAULT_HINT
from ..middle.playthrough import Cue, folded
from .player import Option, Stage, StopPlay
from .step import faults

_FAILED = "PLAYTHROUGH_FAILED"
_NO_QUOTES = str.maketrans({'"': None, "「": None, "」": None, "\\": None, "：": ": "})
_LETTER = r"[^\W\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\U0003ffff]"  # of a script that has spaces between words
_WITHIN_A_WORD = rf"(?<={_LETTER})(?={_LETTER})"


class PlaythroughStage(Stage):
    """The cues from one pick to the next are checked when the play asks again, or ends. Flags have their full ids."""

    def __init__(self, cues: Iterable[Cue]) -> None:
        self.place = Place()  # of the last answer that was given
        self.hidden_options: Callable[[], list[Text]] = list  # of the choice that is being put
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
        # Or words that were meant for one that is now hidden would fit another.
        written = options + [Option(text, enabled=False) for text in self.hidden_options()]
        self._check(written)
        if not self._cues:
            raise StopPlay
        self.place = (cue := self._cues.popleft()).place
        if cue.kind == "end":
            raise refusal(_FAILED, "the story asks here, and has not ended", cue.place, _listed(options))
        self._read_on()
        return int(cue.value) - 1 if cue.kind == "number" else _open_option(cue, written)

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
        first = 0
        for cue in self._checks:
            if cue.kind == "expect":
                _check_flag(cue, self._flags())
            elif cue.kind == "closed":
                if offered := [options[at] for at in _meant(cue, options) if options[at].enabled]:
                    raise refusal(_FAILED, f"the option '{ir.plain_text(offered[0].text)}' is open", cue.place)
            elif cue.kind == "absent" and (fitting := self._lines_saying(cue.text)):
                raise refusal(_FAILED, f"the story says: {self._lines[fitting[0]]}", cue.place)
            elif cue.kind == "line":
                fitting = self._lines_saying(cue.text)
                if not fitting or fitting[-1] < first:
                    raise self._missing(cue, bool(fitting), options)
                first = next(at for at in fitting if at >= first) + 1

    def _lines_saying(self, words: str) -> list[int]:
        return [at for at, line in enumerate(self._lines) if _is_said(words, line)]

    def _missing(self, cue: Cue, is_out_of_turn: bool, options: list[Option]) -> PexgraphError:
        if is_out_of_turn:
            return refusal(_FAILED, "the story says this, but not after the line above", cue.place, _shown(self._lines))
        remedy = _shown(self._lines)
        if nearest := nearest_spelling(cue.text, self._lines):
            remedy = f"it says: {nearest}"
        elif _saying(cue.text.lstrip("* "), options):
            remedy = "to pick an option, begin the line with >"
        return refusal(_FAILED, "the story does not say this here", cue.place, remedy)


def spoken(speaker: Text | None, text: Text) -> str:
    return f"{ir.plain_text(speaker)}: {ir.plain_text(text)}" if speaker else ir.plain_text(text)


def shown_hint(hint: Text | None) -> str:
    """The engine's own words for a greyed option are Chinese."""
    words = ir.plain_text(hint)
    return DEFAULT_HINT if words in ("", ir.DEFAULT_UNMET_TEXT) else words


def cue_for(options: list[Option], position: int) -> Cue:
    """By its words, unless another option has the same."""
    text = ir.plain_text(options[position].text)
    is_unique = [at for at in _saying(text, options) if options[at].enabled] == [position]
    return Cue("pick", text=text) if text.strip() and is_unique else Cue("number", value=position + 1)


def _comparable(text: str) -> str:
    """A line that was copied from the story has its quotes."""
    return folded(folded(text).translate(_NO_QUOTES))


def _has_words(words: str, text: str) -> bool:
    """Whole ones, so that "agree" is not in "disagree"."""
    words, text = _comparable(words), _comparable(text)
    return words in text and bool(re.search(f"(?!{_WITHIN_A_WORD}){re.escape(words)}(?!{_WITHIN_A_WORD})", text))


def _is_said(words: str, line: str) -> bool:
    speaker, colon, rest = _comparable(words).partition(": ")
    return _has_words(words, line) or (
        _comparable(line).startswith(speaker + colon) and bool(colon) and _has_words(rest, line)
    )


def _saying(words: str, options: list[Option]) -> list[int]:
    """Those whose whole text this is, or else those that have it."""
    texts = [ir.plain_text(option.text) for option in options]
    whole = [at for at, text in enumerate(texts) if _comparable(text) == _comparable(words)]
    return whole or [at for at, text in enumerate(texts) if _has_words(words, text)]


def _meant(cue: Cue, options: list[Option]) -> list[int]:
    if found := _saying(cue.text, options):
        return found
    remedy = did_you_mean(cue.text, (ir.plain_text(option.text) for option in options))
    raise refusal(_FAILED, f"no option here says '{cue.text}'", cue.place, remedy or _listed(options))


def _open_option(cue: Cue, options: list[Option]) -> int:
    found = _meant(cue, options)
    offered = [at for at in found if options[at].enabled]
    if len(offered) > 1 or len({_comparable(ir.plain_text(options[at].text)) for at in found}) > 1:
        remedy = f"give more of its words, or its number with @pick: {_listed([options[at] for at in found])}"
        raise refusal(_FAILED, f"more than one option says '{cue.text}'", cue.place, remedy)
    if not offered:
        hint = options[found[0]].hint
        raise refusal(_FAILED, f"this option is {f'greyed: {shown_hint(hint)}' if hint else 'hidden'}", cue.place)
    return offered[0]


def _check_flag(cue: Cue, flags: Mapping[str, FlagValue]) -> None:
    value = flags.get(cue.text)
    is_alike = value is None or all(isinstance(value, kind) == isinstance(cue.value, kind) for kind in (bool, str))
    if not is_alike or not holds({"flag": cue.text, "op": cue.op, "value": cue.value}, flags):
        remedy = "" if is_alike else "give a value of that type"
        raise refusal(_FAILED, f"{cue.text} is {literal_text(value)}", cue.place, remedy)


def _listed(options: list[Option]) -> str:
    texts = (f"'{ir.plain_text(option.text)[:60]}'" for option in options)
    return f"the options are {', '.join(texts)}" if options else "the story has ended"


def _shown(lines: list[str]) -> str:
    return f"its last line is: {lines[-1]}" if lines else "it shows no line after the last pick"
