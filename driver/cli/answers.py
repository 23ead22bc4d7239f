"""What `--choose` was given: options' numbers and texts, and minus the number of an edge that is to be drawn."""

from collections import deque

from ..middle.diagnostics import did_you_mean, refusal
from ..middle.graph import ir
from ..middle.graph.spelling import WHOLE_NUMBER
from ..middle.playthrough import folded
from ..runtime.step.events import Option


def next_answer(given: deque[int | str], options: list[Option]) -> int:
    """The option's number, from 1. A comma parts two answers unless it is in an option's text."""
    if isinstance(answer := given.popleft(), int):
        return answer
    pieces, texts = answer.split(","), [folded(ir.plain_text(option.text)) for option in options]
    for count in range(len(pieces), 0, -1):
        words = folded(",".join(pieces[:count]))
        if (
            count == 1
            or (not WHOLE_NUMBER.fullmatch(pieces[0].strip()) and any(words in text for text in texts))
            or words in texts
        ):
            break
    if rest := ",".join(pieces[count:]).strip():
        given.appendleft(rest)
    return int(words) if WHOLE_NUMBER.fullmatch(words) else _number_of(words, texts, options)


def draw_in(answer: int | str) -> int | None:
    """The edge's number, from 1, if that is what this begins with."""
    first = str(answer).partition(",")[0].strip()
    return -int(first) if WHOLE_NUMBER.fullmatch(first) and int(first) < 0 else None


def next_draw(given: deque[int | str]) -> int | None:
    number = draw_in(given[0]) if given else None
    if number and (rest := str(given.popleft()).partition(",")[2].strip()):
        given.appendleft(rest)
    return number


def _number_of(words: str, texts: list[str], options: list[Option]) -> int:
    """The whole text fits best, then its start, then any part of it."""
    shown = [ir.plain_text(option.text) for option in options]
    for fits in (str.__eq__, str.startswith, str.__contains__):
        found = [at for at, text in enumerate(texts) if fits(text, words)]
        if len(found := [at for at in found if options[at].enabled] or found) == 1:
            return found[0] + 1
        if found:
            remedy = f"give more of its text, or its number: {_listed(shown, found)}"
            raise refusal("PLAY_BAD_CHOICE", f"more than one option says '{words}'", remedy=remedy)
    remedy = did_you_mean(words, shown) or f"the options are {_listed(shown, range(len(shown)))}"
    raise refusal("PLAY_BAD_CHOICE", f"no option says '{words}'", remedy=remedy)


def _listed(shown: list[str], positions: list[int] | range) -> str:
    return ", ".join(f"{at + 1} '{shown[at][:60]}'" for at in positions)
