"""Lays out diagrams for the page, which draws them itself.

Graphviz is given sizes and no text. So the layout does not depend on the fonts at hand, and the many functions of
one shape are laid out once.
"""

import json
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import cached_property, lru_cache, partial
from itertools import chain, pairwise
from typing import NamedTuple

from ....middle.graph.ir import Json
from ..diagrams.diagram import Diagram, Link
from ..diagrams.simplify import ATTEMPTS, Budget, simplify
from .dot import dot_source
from .graphviz import Graphviz
from .picture import layout_failed
from .sizes import Size, box_size, label_size

Drawing = Callable[[], Json]  # waits for Graphviz. Raises PexgraphError
_Point = tuple[int, int]

_SHAPES_KEPT = 2000


class _Route(NamedTuple):
    curve: list[int]
    label: _Point | None
    lead: list[int]  # to a pinned label


class _Layout(NamedTuple):
    size: Size
    middles: dict[str, _Point]  # by the name in the DOT source
    routes: dict[int, _Route]  # by the link's position


class _Attempt(NamedTuple):
    diagram: Diagram
    sizes: list[Size]  # of its boxes
    layout: Future[_Layout | None]


class Layouter:
    """Until it is first used, it can be sent to another process."""

    def __init__(self, jobs: int = 1) -> None:
        """Raises PexgraphError."""
        self._graphviz = Graphviz(jobs)

    def start(self, diagram: Diagram) -> Drawing:
        first = self._attempt(diagram, ATTEMPTS[0])

        def finish() -> Json:
            for simple, sizes, future in chain([first], (self._attempt(diagram, budget) for budget in ATTEMPTS[1:])):
                if layout := future.result():
                    return _drawing(simple, sizes, layout)
            raise layout_failed(diagram)

        return finish

    def close(self) -> None:
        self._graphviz.close()

    def _attempt(self, diagram: Diagram, budget: Budget) -> _Attempt:
        simple = simplify(diagram, budget)
        sizes = [*map(box_size, simple.boxes)]
        return _Attempt(simple, sizes, self._lay_out(_source(simple, sizes)))

    @cached_property
    def _lay_out(self) -> Callable[[str], Future[_Layout | None]]:
        return lru_cache(_SHAPES_KEPT)(partial(self._graphviz.start, output_format="json0", read=_layout))


def _size_attributes(width: int, height: int) -> str:
    return f"width={width / 72:.3f} height={height / 72:.3f}"


def _source(diagram: Diagram, sizes: list[Size]) -> str:
    def of_link(link: Link) -> str:
        table = '<table fixedsize="true" width="{}" height="{}"><tr><td></td></tr></table>'
        return f"label=<{table.format(*label_size(link))}>" if link.rows else ""

    def of_label(link: Link) -> str:
        return _size_attributes(*label_size(link))

    settings = ['node [shape=box fixedsize=true label=""]', "edge [arrowsize=0.8]"]
    return dot_source(diagram, settings, [_size_attributes(*size) for size in sizes], of_link, of_label)


def _strides(start: _Point, points: Iterable[_Point]) -> list[int]:
    """Across and down from each point to the next. These repeat, so they make the page an eighth smaller."""
    return [stride for (x, y), (to_x, to_y) in pairwise([start, *points]) for stride in (to_x - x, to_y - y)]


def _layout(answer: bytes) -> _Layout:
    graph = json.loads(answer)
    left, bottom, right, top = map(float, graph["bb"].split(","))

    def points(text: str) -> list[_Point]:
        numbers = map(float, text.removeprefix("e,").replace(",", " ").split())
        return [(round(x - left), round(top - y)) for x, y in zip(numbers, numbers, strict=True)]

    middles = {node["_gvid"]: points(node["pos"])[0] for node in graph["objects"]}
    edges = {edge["id"]: edge for edge in graph.get("edges", ()) if "id" in edge}

    def route(edge: Json, lead: Json | None) -> _Route:
        start = middles[(lead or edge)["tail"]]
        # Graphviz now and then finds no route.
        tip, *curve = points(edge["pos"]) if "pos" in edge else [middles[edge["head"]], start]
        strides = _strides(start, [*curve, tip])
        if lead:
            return _Route(strides, middles[lead["head"]], _strides(start, points(lead.get("pos", ""))))
        return _Route(strides, points(edge["lp"])[0] if "lp" in edge else None, [])

    return _Layout(
        (round(right - left), round(top - bottom)),
        {node["name"]: middles[node["_gvid"]] for node in graph["objects"]},
        {int(name): route(edge, edges.get(f"lead{name}")) for name, edge in edges.items() if name.isdigit()},
    )


def _drawing(diagram: Diagram, sizes: list[Size], layout: _Layout) -> Json:
    boxes = [
        {
            "at": layout.middles[f"n{at}"],
            "size": sizes[at],
            "title": box.title,
            "tags": box.tags,
            "kind": box.kind,
            "marks": box.marks,
            "rows": box.rows,
            "place": box.place,
            "prefix": box.prefix,
            "callee": box.callee,
        }
        for at, box in enumerate(diagram.boxes)
    ]
    links = [_drawn_link(link, layout.routes[at]) for at, link in enumerate(diagram.links)]
    return {"size": layout.size, "boxes": boxes, "links": links, "note": diagram.note}


def _drawn_link(link: Link, route: _Route) -> Json:
    drawn: Json = {"tail": link.tail, "head": link.head, "marks": link.marks, "edges": link.edges}
    if link.rows and route.label:
        drawn |= {"at": route.label, "size": label_size(link), "rows": link.rows}
    if link.is_pinned:
        drawn["lead"] = route.lead
    drawn["curve"] = route.curve
    return drawn
