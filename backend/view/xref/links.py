"""The graphs that a graph calls or leads to."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..annotated import AnnotatedGraph, exits_of
from .calls import Callees


class Reference(NamedTuple):
    graph: str
    calls: int  # 0 where only an edge leads there
    first: int | str  # the position of an instruction of the function, or else a node


def references(item: AnnotatedGraph, jumps: Collection[str]) -> list[Reference]:
    firsts: dict[str, int | str] = {**_first_positions(item.calls)}
    for node, graph_id, _ in item.story_calls():
        if graph_id != item.graph["id"]:  # a story that calls a node of its own does not recurse
            firsts.setdefault(graph_id, node)
    own = set(jumps)
    for node, graph_id, _ in exits_of(item.graph):
        if graph_id in own:
            firsts.setdefault(graph_id, node)
    calls = Counter(item.callees())
    return [Reference(graph_id, calls[graph_id], first) for graph_id, first in firsts.items()]


def override_references(item: AnnotatedGraph) -> list[Reference]:
    calls = Counter(graph_id for versions in item.overrides.values() for graph_id in versions)
    return [Reference(graph_id, calls[graph_id], first) for graph_id, first in _first_positions(item.overrides).items()]


def _first_positions(calls: Mapping[int, Callees]) -> dict[str, int]:
    firsts: dict[str, int] = {}
    for position, versions in calls.items():
        for graph_id in versions:
            firsts.setdefault(graph_id, position)
    return firsts
