"""Which facts can still hold at each point of a graph. A set of facts is an int, with a bit for each."""

from collections.abc import Hashable, Mapping
from typing import TypeVar

import networkx as nx

T = TypeVar("T", bound=Hashable)

_MAX_SWEEPS = 20  # which keeps the time linear; a fact that needs more is missed


def surviving(graph: "nx.DiGraph[T]", born: Mapping[T, int], killed: Mapping[T, int]) -> dict[T, int]:
    """The facts that some path brings to each point from where they are `born`, past no point that kills them."""
    order = [*nx.dfs_postorder_nodes(graph)][::-1]
    facts = dict.fromkeys(order, 0) | dict(born)
    for _ in range(_MAX_SWEEPS):
        before = facts.copy()
        for point in order:
            if leaving := facts[point] & ~killed.get(point, 0):
                for following in graph.successors(point):
                    facts[following] |= leaving
        if facts == before:
            break
    return facts
