"""Questions about directed graphs that take networkx more than one call."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import networkx as nx

from .graph.ir import Graph

T = TypeVar("T", bound=Hashable)


def reachable_from(graph: "nx.DiGraph[T]", starts: Iterable[T]) -> set[T]:
    """`descendants` for several nodes. The starts are among them, and must be in the graph."""
    return {node for layer in nx.bfs_layers(graph, list(starts)) for node in layer}


def cyclic_components(edges: Iterable[tuple[T, T]]) -> list[set[T]]:
    """The strongly connected components that have a cycle."""
    graph: nx.DiGraph[T] = nx.DiGraph()
    graph.add_edges_from(edges)
    looped = set(nx.nodes_with_selfloops(graph))
    return [part for part in nx.strongly_connected_components(graph) if len(part) > 1 or not looped.isdisjoint(part)]


def reached_nodes(graph: Graph, starts: list[str]) -> set[str]:
    """Those of an IR graph that its edges lead to from `starts`, and the starts."""
    if not graph["edges"]:  # as with half of a mod's functions
        return set(starts)
    flow: nx.DiGraph[str] = nx.DiGraph()
    flow.add_nodes_from(starts)
    flow.add_edges_from((edge["from"], edge["to"].removeprefix(f"{graph['id']}#")) for edge in graph["edges"])
    return reachable_from(flow, starts)
