"""Checks that span valid graphs: what would surprise a writer, and what no `pex:*` provider could run."""

from collections.abc import Container, Iterator, Sequence

from ..bytecode.opcodes import PEX_PREFIX
from ..diagnostics import Diagnostic, warning
from ..graph import ir
from ..graph.ir import Document
from ..graph.pex_steps import StepError, flags_used
from .flags import Flags
from .flow import flow_warnings
from .story import Story


def lint(documents: Sequence[Document], *, lifted: Container[str] = ()) -> list[Diagnostic]:
    """Errors and warnings, by file and line.

    The graphs in `lifted` belong to a script, whose flags the game may set and whose loops it may end.
    """
    found: list[Diagnostic] = []
    by_id: dict[str, Document] = {}
    pex_flags: set[str] = set()
    for document in documents:
        graph_id = document.graph["id"]
        if (first := by_id.setdefault(graph_id, document)) is not document:
            message = f"there is already a graph {graph_id}, at {first.place()}"
            found.append(Diagnostic("LINT_REPEATED_GRAPH", message, document.place("id"), "rename one of them"))
        found += _pex_faults(document, pex_flags)
    story = Story(by_id, lifted)
    flags = Flags(story, pex_flags)
    found += [*_dead_links(story), *flags.warnings(), *flow_warnings(story, flags)]
    return sorted(found, key=lambda diagnostic: (diagnostic.place.file, diagnostic.place.line or 0))


def _pex_faults(document: Document, written: set[str]) -> Iterator[Diagnostic]:
    """Also adds to `written` the flags that the instructions write."""
    for node, position, step in ir.steps(document.graph):
        if step["op"].startswith(PEX_PREFIX):
            try:
                written.update(flags_used(step)[1])
            except StepError as error:
                place = document.place("nodes", node, "body", position, *error.path)
                yield Diagnostic("LINT_PEX_INSTRUCTION", str(error), place, error.remedy)


def _dead_links(story: Story) -> Iterator[Diagnostic]:
    for document in story.documents.values():
        for position, edge in enumerate(document.graph["edges"]):
            graph_id, mark, node = edge["to"].partition("#")
            other = story.documents.get(graph_id)
            if not mark or (other and node in other.graph["nodes"]):
                continue
            if other:
                message = f"there is no node '{node}' in {graph_id}"
                remedy = story.suggest(node, other.graph["nodes"]) or f"its entry is '{other.graph['entry']}'"
            else:
                message = f"the graph {graph_id} is not in the files given"
                remedy = (
                    story.suggest(graph_id, story.documents, ir.namespace_of(graph_id)) or "give the file that holds it"
                )
            yield warning("LINT_DEAD_LINK", message, document.place("edges", position, "to"), remedy)
