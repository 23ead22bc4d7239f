"""Who calls whom in flat graphs. A callee is a node, and has whatever edges lead to from there."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from ..diagnostics import JsonPath, refusal
from ..graph import ir
from ..graph.ir import Document
from . import model

Point = tuple[str, str]  # a graph and a node

_MAX_NAMED = 12  # nodes of a cycle


class Site(NamedTuple):
    caller: Point
    callee: Point
    document: Document
    path: JsonPath


class Calls:
    """Raises PexgraphError for recursion."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.sites = list(_sites(documents))
        self.callees: list[Point] = []  # each before those that call it
        self._flow: nx.DiGraph[Point] = nx.DiGraph()
        self._within: dict[Point, int] = defaultdict(int)  # a bit for each callee that has the node
        if self.sites:
            self._follow(documents)

    def callees_with(self, point: Point, most: int) -> list[Point]:
        """Those whose `return` a play may meet there, innermost first; or all callees, if they are more than `most`."""
        bits, found = self._within[point], []
        if bits.bit_count() > most:
            return self.callees
        while bits:
            found.append(self.callees[(bits & -bits).bit_length() - 1])
            bits &= bits - 1
        return found

    def is_called(self, point: Point) -> bool:
        return bool(self._within[point])

    def _follow(self, documents: Sequence[Document]) -> None:
        for document in documents:
            graph = document.graph
            self._flow.add_nodes_from((graph["id"], node) for node in graph["nodes"])
            self._flow.add_edges_from(
                ((graph["id"], e["from"]), ir.split_target(graph["id"], e["to"])) for e in graph["edges"]
            )
        whole = self._flow.copy()
        whole.add_edges_from((site.caller, site.callee) for site in self.sites)
        condensed = nx.condensation(whole)
        component = condensed.graph["mapping"]
        for site in self.sites:
            if component[site.caller] == component[site.callee]:
                raise _recursion(site, nx.shortest_path(whole, site.callee, site.caller), self._flow)
        depths = {part: at for at, part in enumerate(nx.topological_sort(condensed))}
        self.callees = sorted({site.callee for site in self.sites}, key=lambda p: (-depths[component[p]], p))
        within: dict[int, int] = defaultdict(int)
        for at, callee in enumerate(self.callees):
            within[component[callee]] |= 1 << at
        for point in sorted(self._flow, key=lambda point: depths[component[point]]):
            self._within[point] = within[component[point]]
            for following in self._flow.successors(point):
                within[component[following]] |= self._within[point]


def _sites(documents: Sequence[Document]) -> Iterator[Site]:
    for document in documents:
        graph_id = document.graph["id"]
        for node, at, step in ir.steps(document.graph):
            if step["op"] == model.CALL:
                callee = ir.split_target(graph_id, step["args"]["to"])
                yield Site((graph_id, node), callee, document, ("nodes", node, "body", at))


def _recursion(site: Site, way: list[Point], flow: "nx.DiGraph[Point]") -> Exception:
    def name(point: Point) -> str:
        return f"{point[0].partition(':')[2]}#{model.written_node(point[1])}"

    words, has_edge = [name(site.caller), f"calls {name(site.callee)}"], False
    for before, point in pairwise(way):
        if not flow.has_edge(before, point):
            words.append(f"which calls {name(point)}")
        elif name(before) != name(point):
            words.append(f"which leads to {name(point)}")
            has_edge = True
    if len(words) > _MAX_NAMED:
        words[_MAX_NAMED - 2 : -1] = ["..."]
    remedy = "an edge does not end a call: come back with return" if has_edge else "to repeat, lead an edge back"
    message = f"this call can be reached again before it has returned: {words[0]} {', '.join(words[1:])}"
    return refusal("STORY_RECURSION", message, site.document.place(*site.path), remedy)
