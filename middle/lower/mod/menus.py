"""Shares out a choice's options among message boxes.

Skyrim sets buttons side by side, and neither game fills a number into one. Where labels would not do as buttons, the
box lists them under the prompt, and the buttons are their numbers. That takes a variant for each set of shown options.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...bytecode.games import MAX_BUTTONS, SKYRIM, Game
from ...text import cells
from ..cells import LoweringError
from .texts import MAX_BOX_BYTES, MAX_NUMBERS, PAGE_BYTES, Pieces, Texts, joined

_WIDTH, _MARGIN = 110, 5  # in characters: of Skyrim's row of buttons or one of Fallout 4's, and around a label
_LISTED_BYTES, _LISTED_NUMBERS = MAX_BOX_BYTES - PAGE_BYTES, MAX_NUMBERS - 2  # the rest is the prompt's
_ROW_BYTES = len("\n\n10. ")
_MAX_VARIANTS = 32  # of a page with several options


class MenuOption(NamedTuple):
    number: int  # in its choice, from 0
    text: Pieces
    can_hide: bool
    can_disable: bool  # then it has a second button, which shows its hint


class Page(NamedTuple):
    options: list[MenuOption]
    is_listed: bool


class _Size(NamedTuple):
    width: float
    size: int
    numbers: int
    variants: int


@dataclass
class Menus:
    texts: Texts
    game: Game
    more: str

    def pages(self, options: Sequence[MenuOption]) -> tuple[list[Page], int]:
        """And how many numbers that leaves to the prompt."""
        sizes = {option.number: self._size(option) for option in options}
        if whole := self._page([*options], sizes, has_more=False):
            pages = [whole]
        else:
            pages = []
            for option in options:
                if pages and (longer := self._page([*pages[-1].options, option], sizes, has_more=True)):
                    pages[-1] = longer
                elif alone := self._page([option], sizes, has_more=True):
                    pages.append(alone)
                else:
                    limits = f"{_LISTED_BYTES - _ROW_BYTES} bytes and {_LISTED_NUMBERS // 2} numbers"
                    cause = f"option {option.number + 1} is too long for a message box, which has room for {limits}"
                    raise LoweringError(cause, "move some of it to the prompt, or to the option's body")
        return pages, MAX_NUMBERS - max(sum(sizes[each.number].numbers for each in page.options) for page in pages)

    def _size(self, option: MenuOption) -> _Size:
        texts, values = self.texts, self.texts.longest(option.text)
        whole = joined(texts.chunks(option.text, values))
        is_label = not whole.numbers and "\n" not in whole.text
        width = _width(texts.label(option.text, values)) + 2 * option.can_disable if is_label else math.inf
        variants = math.prod(map(len, texts.unknowns(option.text).values()))
        return _Size(width, whole.size + _ROW_BYTES, len(whole.numbers), variants)

    def _page(self, options: list[MenuOption], sizes: dict[int, _Size], has_more: bool) -> Page | None:
        if sum(1 + option.can_disable for option in options) + has_more > MAX_BUTTONS:
            return None
        own = [sizes[option.number] for option in options]
        widths = [each.width for each in own] + [_width(self.more)] * has_more
        is_listed = (sum(widths) if self.game is SKYRIM else max(widths)) > _WIDTH
        variants = math.prod(each.variants for each in own)
        if is_listed:
            variants <<= sum(option.can_hide for option in options)
            if sum(each.size for each in own) > _LISTED_BYTES or sum(each.numbers for each in own) > _LISTED_NUMBERS:
                return None
        return Page(options, is_listed) if variants <= _MAX_VARIANTS or len(options) == 1 else None


def _width(label: str) -> int:
    return _MARGIN + cells(label)
