"""What `--choose` was given: options' numbers and texts, and minus the number of an edge that is to be drawn."""

from collections import deque

from ..middle.graph import ir
from ..middle.graph.flags import WHOLE_NUMBER
from ..runtime.step.events import Option
from ..runtime.wording import folded, option_saying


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
    return int(words) if WHOLE_NUMBER.fullmatch(words) else option_saying(words, options) + 1


def draw_in(answer: int | str) -> int | None:
    """The edge's number, from 1, if that is what this begins with."""
    first = str(answer).partition(",")[0].strip()
    return -int(first) if WHOLE_NUMBER.fullmatch(first) and int(first) < 0 else None


def next_draw(given: deque[int | str]) -> int | None:
    number = draw_in(given[0]) if given else None
    if number and (rest := str(given.popleft()).partition(",")[2].strip()):
        given.appendleft(rest)
    return number
