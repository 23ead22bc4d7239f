"""Finds an option or a line by some of its words, as a person types them."""

from ..middle.diagnostics import did_you_mean, refusal
from ..middle.graph import ir
from .step.events import Option

_PLAIN_PUNCTUATION = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "…": "..."})


def folded(text: str) -> str:
    return " ".join(text.translate(_PLAIN_PUNCTUATION).casefold().split())


def options_saying(words: str, options: list[Option]) -> list[int]:
    """Their positions. The whole text fits best, then its start, then any part of it; and open ones before others."""
    texts = [folded(ir.plain_text(option.text)) for option in options]
    for fits in (str.__eq__, str.startswith, str.__contains__):
        if found := [at for at, text in enumerate(texts) if fits(text, folded(words))]:
            return [at for at in found if options[at].enabled] or found
    return []


def option_saying(words: str, options: list[Option]) -> int:
    """Its position. Raises PexgraphError unless there is exactly one."""
    if len(found := options_saying(words, options)) == 1:
        return found[0]
    shown = [ir.plain_text(option.text) for option in options]
    if found:
        remedy = f"give more of its text, or its number: {_listed(shown, found)}"
        raise refusal("PLAY_BAD_CHOICE", f"more than one option says '{words}'", remedy=remedy)
    remedy = did_you_mean(words, shown) or f"the options are {_listed(shown, range(len(shown)))}"
    raise refusal("PLAY_BAD_CHOICE", f"no option says '{words}'", remedy=remedy)


def _listed(shown: list[str], positions: list[int] | range) -> str:
    return ", ".join(f"{at + 1} '{shown[at][:60]}'" for at in positions)
