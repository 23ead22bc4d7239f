"""Writes a story's texts as CSV, for those who cast, direct and speak them."""

import csv
import io
import json
import re
from collections.abc import Sequence

from ...middle.graph.expressions import pieces_of
from ...middle.language.messages import SEPARATOR, Use
from ...middle.names import digest
from .notes import words

COLUMNS = ("speaker", "text", "words", "kind", "voice", "cue", "scene", "place", "key", "checksum")

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # kana and hanzi, which count one by one
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}][^\s{_UNSPACED}—–…]*")
# What a spreadsheet would take for a formula, a number, a date, a time or a truth value.
_NOT_TEXT = re.compile(
    r"[\t\r]|\s*+[-=+@－＝＋＠]|\s*+(?:true|false)\s*\Z|(?=\W*+\d)[\W\d]++(?:e[-+]?\d++|[ap]m)?\s*\Z", re.IGNORECASE
)


def word_count(use: Use) -> int:
    """A value counts as a word, and a key as none."""
    spoken = "".join(piece if isinstance(piece, str) else "0" for piece in pieces_of(use.template))
    return 0 if use.reference else len(_WORD.findall(spoken))


def has_a_row(use: Use) -> bool:
    return use.slot.kind != "speaker" and use.slot.text is not None


def write_sheet(uses: Sequence[Use], places: Sequence[str]) -> bytes:
    rows = [_row(use, place) for use, place in zip(uses, places, strict=True)]
    if rows:
        rows[0][-1] = _checksum(rows)
    sheet = io.StringIO()
    csv.writer(sheet).writerows([COLUMNS, *rows])
    return sheet.getvalue().encode("utf-8-sig")  # without the BOM, Excel takes it for ANSI


def _row(use: Use, place: str) -> list[str]:
    slot = use.slot
    kind = "variation" if slot.variation else "narration" if slot.kind == "line" and not slot.speaker else slot.kind
    scene = (
        use.context.partition(SEPARATOR)[0] if SEPARATOR in use.context else f"{use.document.graph['id']}#{slot.node}"
    )
    speaker, text = _text_cell(words(slot.speaker, use)), _text_cell(use.source)
    rest = (kind, slot.voice, words(slot.cue, use), scene, place, use.key())
    return [speaker, text, "" if use.reference else str(word_count(use)), *map(_text_cell, rest), ""]


def _text_cell(text: str) -> str:
    return f"'{text}" if _NOT_TEXT.match(text) else text


def _checksum(rows: list[list[str]]) -> str:
    """Of the cells, so that other line ends or quotes are no edit."""
    return "sha256-" + digest(json.dumps([[cell.splitlines() for cell in row[:-1]] for row in rows]), 16)


def is_unedited(data: bytes) -> bool:
    """Whether it is a sheet as `write_sheet` left it, of whatever story."""
    try:
        header, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    except (ValueError, csv.Error):
        return not data
    checksums = [[_checksum(rows)], *[[""]] * len(rows)]
    return tuple(header) == COLUMNS and [row[len(COLUMNS) - 1 :] for row in rows] == checksums[: len(rows)]
