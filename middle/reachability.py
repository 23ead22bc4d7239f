"""What networkx's `descendants` gives for one node, for several."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import networkx as nx

T = TypeVar("T", bound=Hashable)


def reachable_from(graph: "nx.DiGraph[T]", starts: Iterable[T]) -> set[T]:
    """The starts are among them, and must be in the graph."""
    return {node for layer in nx.bfs_layers(graph, list(starts)) for node in layer}
