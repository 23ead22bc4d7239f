"""Lays out diagrams for the page, which draws them itself. Sizes are in pixels, and agree with diagram.css.

Graphviz is given sizes and no text. So the layout does not depend on the fonts at hand, and the many functions of
one shape are laid out once.
"""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ....middle.graph.ir import Json
from ....middle.text import cells
from ..diagrams.diagram import PROSE, Box, Diagram, Link, Row
from ..diagrams.simplify import ATTEMPTS, Budget, simplify
from .dot import dot_source
from .graphviz import run_graphviz
from .picture import layout_failed

_ROW_HEIGHT = 18
_CELL_WIDTH = 7.3
_GUTTER = 38
_WIDE = 256
_LETTER_WIDTHS = dict.fromkeys("fijlrt .,:;!'|I()", 4.4) | dict.fromkeys("mwMW@%…", 12.0)


class _Attempt(NamedTuple):
    position: int
    diagram: Diagram
    simplified: Diagram
    source: str


def lay_out(diagrams: Iterable[Diagram], jobs: int) -> list[Json]:
    drawings: dict[int, Json] = {}
    left: Iterable[tuple[int, Diagram]] = enumerate(diagrams)
    for budget in ATTEMPTS:
        tried: list[_Attempt] = []
        layouts = run_graphviz(_sources(left, budget, tried), "json0", jobs)
        left = [(at, diagram) for at, diagram, _, source in tried if source not in layouts]
        for at, _, simple, source in tried:
            if source in layouts:
                drawings[at] = _drawing(simple, json.loads(layouts[source]))
    for _, diagram in left:
        raise layout_failed(diagram)
    return [drawings[at] for at in range(len(drawings))]


def _sources(diagrams: Iterable[tuple[int, Diagram]], budget: Budget, tried: list[_Attempt]) -> Iterator[str]:
    for at, diagram in diagrams:
        simple = simplify(diagram, budget)
        tried.append(_Attempt(at, diagram, simple, _source(simple)))
        yield tried[-1].source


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


def _box_size(box: Box) -> tuple[int, int]:
    heading = _prose_width(box.title) + (_prose_width(box.tags) + 10 if box.marks else 0)
    width = max([heading, *map(_row_width, box.rows)]) + 26
    return _rounded_up(width), (1 + len(box.rows)) * _ROW_HEIGHT + (16 if box.kind == "node" else 10)


def _label_size(link: Link) -> tuple[int, int]:
    padding = 10 * link.is_pinned  # it has a frame
    return _rounded_up(max(map(_row_width, link.rows)) + 14 + padding), len(link.rows) * _ROW_HEIGHT + padding


def _size_attributes(width: int, height: int) -> str:
    return f"width={width / 72:.3f} height={height / 72:.3f}"


def _source(diagram: Diagram) -> str:
    def of_box(box: Box) -> str:
        return _size_attributes(*_box_size(box))

    def of_link(link: Link) -> str:
        table = '<table fixedsize="true" width="{}" height="{}"><tr><td></td></tr></table>'
        return f"label=<{table.format(*_label_size(link))}>" if link.rows else ""

    def of_label(link: Link) -> str:
        return _size_attributes(*_label_size(link))

    settings = ['node [shape=box fixedsize=true label=""]', "edge [arrowsize=0.8]"]
    return dot_source(diagram, settings, of_box, of_link, of_label)


def _strides(start: list[int], points: Iterable[list[int]]) -> list[int]:
    """Across and down from each point to the next. These repeat, so they make the page an eighth smaller."""
    return [stride for (x, y), (to_x, to_y) in pairwise([start, *points]) for stride in (to_x - x, to_y - y)]


def _drawing(diagram: Diagram, layout: Json) -> Json:
    left, bottom, right, top = map(float, layout["bb"].split(","))

    def point(text: str) -> list[int]:
        x, y = text.removeprefix("e,").split(",")
        return [round(float(x) - left), round(top - float(y))]

    middles = {placed["name"]: point(placed["pos"]) for placed in layout["objects"]}
    boxes: list[Json] = [
        {"at": middles[f"n{at}"], "size": _box_size(box), "title": box.title, "tags": box.tags, "kind": box.kind}
        | {"marks": box.marks, "rows": box.rows, "place": box.place, "prefix": box.prefix, "callee": box.callee}
        for at, box in enumerate(diagram.boxes)
    ]
    links = []
    routes = {edge["id"]: edge for edge in layout.get("edges", ()) if "id" in edge}
    for at, link in enumerate(diagram.links):
        placed = routes[str(at)]
        drawn: Json = {"tail": link.tail, "head": link.head, "marks": link.marks, "edges": link.edges}
        start = middles[f"n{link.tail}"]
        if "pos" in placed:
            tip, *curve = map(point, placed["pos"].split())
        else:  # Graphviz now and then finds no route
            tip, curve = middles[f"n{link.head}"], [start]
        if link.is_pinned:
            lead = _strides(start, map(point, routes[f"lead{at}"].get("pos", "").split()))
            drawn |= {"at": middles[f"label{at}"], "size": _label_size(link), "rows": link.rows, "lead": lead}
        elif link.rows and "lp" in placed:
            drawn |= {"at": point(placed["lp"]), "size": _label_size(link), "rows": link.rows}
        links.append(drawn | {"curve": _strides(start, [*curve, tip])})
    return {"size": [round(right - left), round(top - bottom)], "boxes": boxes, "links": links, "note": diagram.note}
