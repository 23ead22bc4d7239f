"""A program of its own: runs Graphviz on each request that comes in, and ends itself if one takes too long."""

import faulthandler
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import pygraphviz
from pygraphviz import graphviz as cgraph


def serve() -> None:
    while True:  # until the parent ends it, or has gone and the input ends
        source, engine, output_format, seconds = pickle.load(sys.stdin.buffer)
        # This watchdog is a C thread, so it fires during a C call, on any system, and after the parent has gone.
        faulthandler.dump_traceback_later(seconds, exit=True)
        graph = pygraphviz.AGraph(string=source)
        answer = graph.draw(format=output_format, prog=engine) if output_format else _places(graph, engine)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _places(graph: Any, engine: str) -> object:
    """The fields of `Places`. To write them as JSON, or to wrap each node and edge, would take a tenth longer."""
    graph.layout(engine)
    nodes, edges = {}, {}
    for node in _each(cgraph.agfstnode, cgraph.agnxtnode, graph.handle):
        nodes[tail := cgraph.agnameof(node).decode()] = _attribute(node, b"pos")
        for edge in _each(cgraph.agfstout, cgraph.agnxtout, graph.handle, node):
            head = cgraph.agnameof(cgraph.aghead(edge)).decode()
            edges[_attribute(edge, b"id")] = tail, head, _attribute(edge, b"pos"), _attribute(edge, b"lp")
    return _attribute(graph.handle, b"bb"), nodes, edges


def _each(first: Callable[..., Any], following: Callable[..., Any], graph: Any, *within: Any) -> Iterator[Any]:
    with suppress(StopIteration):  # by which some of these functions say that there is no more
        item = first(graph, *within)
        while item is not None:
            yield item
            item = following(graph, item)


def _attribute(item: Any, name: bytes) -> str:
    value: bytes | None = cgraph.agget(item, name)
    return value.decode() if value else ""


if __name__ == "__main__":
    serve()
