"""How large the page draws a box or a label. Sizes are in pixels, and agree with diagram.css."""

from functools import cache

from ....middle.text import cells
from ..diagrams.diagram import PROSE, Box, Link, Row

Size = tuple[int, int]

_ROW_HEIGHT = 18
_CELL_WIDTH = 7.3
_GUTTER = 38
_WIDE = 256
_LETTER_WIDTHS = dict.fromkeys("fijlrt .,:;!'|I()", 4.4) | dict.fromkeys("mwMW@%…", 12.0)


@cache
def _letter_width(letter: str) -> float:
    is_narrow = letter.isascii() and not letter.isupper()
    return _LETTER_WIDTHS.get(letter) or (7.4 if is_narrow else 4.4 + 4.8 * cells(letter))


def _prose_width(text: str) -> float:
    return sum(map(_letter_width, text))


def _row_width(row: Row) -> float:
    if row.kind in PROSE:
        return _prose_width(row.text) * (1.08 if row.kind in ("speaker", "prompt") else 1)
    return cells(row.text) * _CELL_WIDTH + _GUTTER * bool(row.line)


def _rounded_up(width: float) -> int:
    """So that more diagrams are of one shape."""
    step = 8 if width < _WIDE else 32
    return -int(-width // step) * step


def box_size(box: Box) -> Size:
    heading = _prose_width(box.title) + (_prose_width(box.tags) + 10 if box.marks else 0)
    width = max([heading, *map(_row_width, box.rows)]) + 26
    return _rounded_up(width), (1 + len(box.rows)) * _ROW_HEIGHT + (16 if box.kind == "node" else 10)


def label_size(link: Link) -> Size:
    padding = 10 * link.is_pinned  # it has a frame
    return _rounded_up(max(map(_row_width, link.rows)) + 14 + padding), len(link.rows) * _ROW_HEIGHT + padding
