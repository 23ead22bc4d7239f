"""A graph as a file of a pack."""

from .. import deferred
from ..backend.ir import write_ir
from ..middle.graph.ir import Graph
from ..middle.names import graph_path


def graph_file(graph: Graph, form: str, wrap: bool, escape_capitals: bool = False) -> tuple[str, bytes]:
    if form == "ir":
        return graph_path(graph["id"], ".json", escape_capitals), write_ir(graph, wrap)
    return graph_path(graph["id"], ".story", escape_capitals), deferred.write_story(graph).encode()
