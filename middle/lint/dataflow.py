"""Which facts can still hold at each point of a graph. A set of facts is an int, with a bit for each."""

from collections.abc import Hashable, Mapping
from typing import TypeVar

import networkx as nx

T = TypeVar("T", bound=Hashable)

EVERY_FACT = -1
_MAX_SWEEPS = 20  # which keeps the time linear


def reaching(
    graph: "nx.DiGraph[T]", gen: Mapping[T, int], kill: Mapping[T, int], if_unsettled: int = 0
) -> dict[T, int]:
    """The facts that some path brings to each point from where `gen` has them, past no point where `kill` has.

    A graph that needs too many sweeps has facts missing, so all its points are given those of `if_unsettled` too.
    """
    order = [*nx.dfs_postorder_nodes(graph)][::-1]
    facts = dict.fromkeys(order, 0) | dict(gen)
    for _ in range(_MAX_SWEEPS):
        before = facts.copy()
        for point in order:
            if leaving := facts[point] & ~kill.get(point, 0):
                for following in graph.successors(point):
                    facts[following] |= leaving
        if facts == before:
            return facts
    return {point: found | if_unsettled for point, found in facts.items()}
