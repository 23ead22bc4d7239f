"""The edges of a story that lead nowhere."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from ..diagnostics import Diagnostic, PexgraphError
from ..graph import ir
from ..graph.ir import Document
from ..limits import MAX_FAULTS_PER_FILE
from ..suggestions import Suggestions
from .model import written_node


class DeadLink(NamedTuple):
    document: Document
    position: int  # in `edges`
    graph_id: str
    node: str

    def fault(self, by_id: Mapping[str, Document], suggest: Suggestions, otherwise: str) -> Diagnostic:
        """`otherwise` is the remedy for a graph whose name is like no other."""
        if other := by_id.get(self.graph_id):
            message, remedy = missing_node(self.node, other.graph, suggest)
        else:
            message = f"the graph {self.graph_id} is not in the files given"
            remedy = suggest(self.graph_id, by_id, ir.namespace_of(self.graph_id)) or otherwise
        return Diagnostic("LINT_DEAD_LINK", message, self.document.place("edges", self.position, "to"), remedy)


def missing_node(node: str, graph: ir.Graph, suggest: Suggestions) -> tuple[str, str]:
    """The message and the remedy."""
    remedy = suggest(node, [*map(written_node, graph["nodes"])]) or f"its entry is '{graph['entry']}'"
    return f"there is no node '{node}' in {graph['id']}", remedy


def dead_links(documents: Iterable[Document], by_id: Mapping[str, Document]) -> Iterator[DeadLink]:
    for document in documents:
        for position, edge in enumerate(document.graph["edges"]):
            if "#" in edge["to"]:  # a valid graph has each node that it names without one
                graph_id, node = ir.split_target(document.graph["id"], edge["to"])
                if graph_id not in by_id or node not in by_id[graph_id].graph["nodes"]:
                    yield DeadLink(document, position, graph_id, node)


def refuse_dead_links(story: Sequence[Document], namespaces: set[str], is_elsewhere: Callable[[str], bool]) -> None:
    """Raises PexgraphError for those into `namespaces` or the story's own. Any other may be another pack's."""
    by_id, suggest = {document.graph["id"]: document for document in story}, Suggestions()
    namespaces = namespaces | {*map(ir.namespace_of, by_id)}
    faults = (
        link.fault(by_id, suggest, "compile all of a story's files together")
        for link in dead_links(story, by_id)
        if link.graph_id in by_id or (ir.namespace_of(link.graph_id) in namespaces and not is_elsewhere(link.graph_id))
    )
    if first := [*islice(faults, MAX_FAULTS_PER_FILE)]:
        raise PexgraphError(*first)
