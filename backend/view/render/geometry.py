"""Lays out diagrams for the page, which draws them itself.

Graphviz is given sizes and no text. So the layout does not depend on the fonts at hand, and the many functions of
one shape are laid out once.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import cached_property, lru_cache, partial
from itertools import chain, pairwise
from typing import NamedTuple

from ....middle.graph.ir import Json
from ..diagrams.diagram import Diagram, Link
from ..diagrams.simplify import ATTEMPTS, Budget, simplify
from .dot import dot_source
from .graphviz import Graphviz, Places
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
        """Most functions are small, and of a shape that has been laid out before."""
        return lru_cache(_SHAPES_KEPT)(partial(self._graphviz.start_layout, read=_layout))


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


def _layout(places: Places) -> _Layout:
    left, bottom, right, top = map(float, places.bounds.split(","))

    def points(text: str) -> list[_Point]:
        numbers = map(float, text.removeprefix("e,").replace(",", " ").split())
        return [(round(x - left), round(top - y)) for x, y in zip(numbers, numbers, strict=True)]

    middles = dict(zip(places.nodes, points(" ".join(places.nodes.values())), strict=True))

    def route(name: str) -> _Route:
        tail, head, path, label = places.edges[name]
        lead = places.edges.get(f"lead{name}")  # which ends at a pinned label, where this edge starts
        start = middles[lead[0] if lead else tail]
        tip, *curve = points(path) or [middles[head], start]  # Graphviz now and then finds no route
        strides = _strides(start, [*curve, tip])
        if lead:
            return _Route(strides, middles[tail], _strides(start, points(lead[2])))
        return _Route(strides, points(label)[0] if label else None, [])

    routes = {int(name): route(name) for name in places.edges if name.isdigit()}
    return _Layout((round(right - left), round(top - bottom)), middles, routes)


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
