"""Expands a whole story."""

from collections.abc import Sequence
from functools import partial

from ..cancellation import checkpoint
from ..diagnostics import Diagnostic, JsonPath, Place
from ..graph import ir
from ..graph.init_chain import is_init_chain
from ..graph.ir import Document
from ..graph.validate.budgets import overruns
from ..graph.validate.schema import GRAPH_SHAPE
from ..rich import model
from ..rich.faults import Findings
from ..rich.link import Linked, link
from .helpers import Helpers
from .nodes import NodeExpander
from .returns import Returns, caller_flag
from .writer import Writer


def expand(documents: Sequence[Document]) -> list[Document]:
    """The graphs of a whole story as IR, and after them the helper graphs that they need. Raises PexgraphError."""
    return expand_linked(link(documents))


def expand_linked(story: Linked, translated: Linked | None = None) -> list[Document]:
    """The texts are those of `translated`. Names and layout come from `story`, so saves suit every language."""
    shown = (translated or story).documents
    if not story.is_rich:
        return shown
    graphs = [document.graph for document in story.documents]
    writers = {graph["id"]: Writer(graph["id"], graph["entry"], [*graph["nodes"]], graph["ir"]) for graph in graphs}
    helpers = {out.namespace: Helpers(out.namespace) for out in writers.values()}
    findings, returns, variables = Findings(), Returns(story.calls, writers), dict(story.variables)
    expanded = []
    for document, texts in zip(story.documents, shown, strict=True):
        out = writers[document.graph["id"]]
        expander = NodeExpander(document, texts.graph, out, story, variables, helpers[out.namespace], returns)
        expander.expand(findings)
        expanded.append(Document(out.graph, document.file, partial(_place, out.graph, document, expander.sources)))
    findings.raise_errors()
    returns.finish()
    _add_openings(story, writers, helpers)
    homes = {
        ir.namespace_of(d.graph["id"]): d for d in sorted(story.documents, key=lambda d: d.graph["id"], reverse=True)
    }
    for out in writers.values():
        out.finish()
    for namespace, own in helpers.items():
        expanded += (Document(graph, homes[namespace].file) for graph in own.graphs())
    _check_room(expanded, findings)
    return expanded


def _add_openings(story: Linked, writers: dict[str, Writer], helpers: dict[str, Helpers]) -> None:
    """A play starts at a graph's entry, so each gets one that nothing in the story leads to."""
    values = {flag: value for flag, value in story.starting_values.items() if not model.is_generated(flag)}

    def open_play(out: Writer) -> None:
        out.unset(*map(caller_flag, story.calls.callees))  # the last play may have ended inside a call
        for flag, value in values.items():
            out.ensure(flag, value)

    for out in writers.values() if values or story.calls.sites else ():
        if not is_init_chain(out.graph):
            entry = out.graph["entry"]
            out.graph["entry"] = out.claim(entry, "open")
            out.start(out.graph["entry"])
            if len(writers) == 1:
                open_play(out)
            else:
                helpers[out.namespace].call(out, out.claim(entry, "opened"), "open", "start", open_play)
            out.edge(entry)


def _check_room(expanded: list[Document], findings: Findings) -> None:
    seen: set[str] = set()
    for document in reversed(expanded):
        checkpoint()
        if document.graph["id"] in seen:
            message, remedy = "pexgraph needs this id for a helper graph", "do not give the compiled IR with its source"
            findings.errors.append(Diagnostic("GRAPH_TWICE", message, document.place("id"), remedy))
        seen.add(document.graph["id"])
        for path, message, remedy, *_ in overruns(GRAPH_SHAPE, document.graph):
            findings.errors.append(
                Diagnostic("GUARD_BUDGET_EXCEEDED", f"in the IR, {message}", document.place(*path), remedy)
            )
    findings.raise_errors()


def _place(graph: ir.Graph, flat: Document, sources: dict[str, JsonPath], path: JsonPath) -> Place:
    """No nearer than the node, or the statement that it was written for."""
    match path:
        case ("edges", int(at), *_):
            return flat.place(*sources.get(graph["edges"][at]["from"], ()))
        case ("nodes", str(node), *_):
            return flat.place(*sources.get(node, ()))
    return flat.place(*path)
