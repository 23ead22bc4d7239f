"""The edges of a story that lead nowhere."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from ..diagnostics import Diagnostic, PexgraphError, did_you_mean
from ..limits import MAX_FAULTS_PER_FILE
from ..rich.model import written_node
from . import ir
from .ir import Document


def refuse_dead_links(story: Sequence[Document], namespaces: set[str], is_elsewhere: Callable[[str], bool]) -> None:
    """Raises PexgraphError for those into `namespaces` or the story's own. Any other may be another pack's."""
    namespaces = namespaces | {ir.namespace_of(document.graph["id"]) for document in story}
    if faults := [*islice(_dead_links(story, namespaces, is_elsewhere), MAX_FAULTS_PER_FILE)]:
        raise PexgraphError(*faults)


def _dead_links(
    story: Sequence[Document], namespaces: set[str], is_elsewhere: Callable[[str], bool]
) -> Iterator[Diagnostic]:
    graphs = {document.graph["id"]: document.graph for document in story}
    names = [graph_id.partition(":")[2] for graph_id in graphs]  # with the namespace, any two short ones look alike
    for document in story:
        for position, edge in enumerate(document.graph["edges"]):
            graph_id, node = ir.split_target(document.graph["id"], edge["to"])
            if graph_id in graphs:
                if node in graphs[graph_id]["nodes"]:
                    continue
                message = f"there is no node '{node}' in {graph_id}"
                remedy = (
                    did_you_mean(node, map(written_node, graphs[graph_id]["nodes"]))
                    or f"its entry is '{graphs[graph_id]['entry']}'"
                )
            elif ir.namespace_of(graph_id) in namespaces and not is_elsewhere(graph_id):
                message = f"the graph {graph_id} is not in the files given"
                remedy = did_you_mean(graph_id.partition(":")[2], names) or "compile all of a story's files together"
            else:
                continue
            yield Diagnostic("LINT_DEAD_LINK", message, document.place("edges", position, "to"), remedy)
