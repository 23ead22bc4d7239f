"""What is drawn, whatever draws it: boxes of short rows, and labelled links."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from ....middle.diagnostics import printable
from ....middle.text import cells

ProseKind = Literal["speaker", "say", "prompt", "option", "note", "is-core", "is-plays", "is-provider"]
RowKind = ProseKind | Literal["core", "direction", "condition", "optional", "required", "code"]
Mark = Literal["entry", "end", "choice", "required", "unreachable", "missing"]
LinkMark = Literal["option", "weighted", "once", "loop", "away", "call"]

PROSE = frozenset(get_args(ProseKind))  # the other rows are in a fixed-width font
_MARK_WORDS = {"entry": "► entry", "end": "■ end", "choice": "♦ choice", "required": "! provider"}
_NOT_IN_XML = {0xFFFE: "\\ufffe", 0xFFFF: "\\uffff"}
INDENT = "\u2003"  # ordinary spaces would be dropped
CODE_CELLS = 96  # of a statement
_LINE_CELLS = 58
_WRAP_CELLS = 42
_WRAP_LINES = 6


class Row(NamedTuple):
    kind: RowKind
    text: str
    line: str = ""  # in the author's source
    listed: int = 0  # its line in the source that we print, counted from 1
    step: int = 0  # the last of its node's instructions that it stands for, counted from 1
    edge: int | None = None  # of a button: the position of its edge in the graph


class Destination(NamedTuple):
    """Where a box leads. With only a script, it is that script's map."""

    graph: str = ""
    node: str = ""
    script: str = ""


@dataclass(slots=True)
class Box:
    """A "stub" stands for a box elsewhere in the diagram, and "away" for a node of another graph."""

    title: str
    place: Destination
    kind: Literal["node", "stub", "away"] = "node"
    rows: list[Row] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    prefix: str = ""  # of the ids of the nodes that it stands for, if it is a folded call
    callee: str = ""  # and the graph of the function that it calls, if that is known

    @property
    def tags(self) -> str:
        """The marks in words, so that none rests on colour."""
        words = "  ".join(_MARK_WORDS.get(mark, mark) for mark in self.marks)
        return words.replace(" end", "") if self.title in ("end", "→ end") else words


class Link(NamedTuple):
    tail: int  # positions among the boxes
    head: int
    rows: tuple[Row, ...] = ()
    marks: tuple[LinkMark, ...] = ()
    edges: tuple[int, ...] = ()  # the positions of the graph's edges that it stands for
    is_spine: bool = False  # to be drawn straight
    is_pinned: bool = False  # its label is to stay by its tail, however far off its head is


@dataclass(slots=True)
class Diagram:
    title: str
    boxes: list[Box] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    is_map: bool = False
    is_sideways: bool = False
    note: str = ""  # what is left out

    def add(self, box: Box) -> int:
        self.boxes.append(box)
        return len(self.boxes) - 1


def _legible(text: str) -> str:
    """One line, without a character that some format cannot hold."""
    return text if text.isprintable() else printable(text).translate(_NOT_IN_XML)


def clip(text: str, most: int = _LINE_CELLS) -> str:
    text = _legible(text[: most + 1])
    if cells(text) <= most:
        return text
    text = text[: most - 1]
    while cells(text) >= most:
        text = text[:-1]
    return text + "…"


def wrap(kind: RowKind, text: str, width: int = _WRAP_CELLS) -> list[Row]:
    start = text[: width * (_WRAP_LINES + 1)]
    lines = [line for paragraph in start.splitlines() for line in _broken(_legible(paragraph), width)]
    if len(lines) > _WRAP_LINES or start != text:
        lines[_WRAP_LINES - 1 :] = ["".join(lines[_WRAP_LINES - 1 : _WRAP_LINES]) + "…"]
    return [Row(kind, line) for line in lines]


def _broken(paragraph: str, width: int) -> Iterator[str]:
    """Unlike textwrap, this counts a Chinese character twice, and may break after one."""
    line = ""
    for piece in re.findall(f"[!-\u2e7f]{{1,{width}}} *|. *", paragraph):
        if line and cells(line + piece.rstrip()) > width:
            yield line.rstrip()
            line = ""
        line += piece
    if line.strip():
        yield line.rstrip()
