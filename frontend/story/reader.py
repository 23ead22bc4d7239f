"""Reads the graphs in a .story file."""

from copy import copy
from dataclasses import replace

from ...middle.diagnostics import Diagnostic, JsonPath, Place, refusal
from ...middle.graph import core, ir
from ...middle.graph.ir import Document
from ...middle.graph.validate.check import validate
from ...middle.limits import MAX_FAULTS_PER_FILE
from ...middle.rich.check import validate_rich
from ...middle.rich.model import is_rich
from .graph_builder import GraphBuilder
from .places import Locator
from .source import StorySource

# For a word that a writer may take for a node, though the graph has none of that name.
_NODE_REMEDIES = {
    "end": "to stop the play, write end on a line of its own, with no arrow",
    "return": "to go back to the caller, write return on a line of its own, with no arrow",
    ir.CONTINUE: 'to go on with the lines below, write * "text" continue, with no arrow',
}


def read_story(data: bytes, file: str, namespace: str = ir.DEFAULT_NAMESPACE) -> list[Document]:
    """`namespace` is for a first graph that names none. Raises PexgraphError with every fault found."""
    return build_graphs(StorySource(data, file), namespace)


def build_graphs(source: StorySource, namespace: str) -> list[Document]:
    """The source is left as it is."""
    source, file = copy(source), source.file
    source.faults = [*source.faults]
    if not source.tree.graphs:
        raise refusal("STORY_STRUCTURE", "the file holds no graph", Place(file), "start with: graph namespace:name")
    builders = []
    for syntax in source.tree.graphs:
        builder = GraphBuilder(syntax, source, namespace)
        builder.build()
        builders.append(builder)
        namespace = builder.namespace
    for builder in builders:
        if builder.is_whole and len(source.faults) < MAX_FAULTS_PER_FILE:
            check = validate_rich if is_rich(builder.graph) else validate
            source.faults += _in_story_terms(check(builder.graph, builder.locator), builder.locator)
    source.raise_faults()
    return [Document(builder.graph, file, builder.locator) for builder in builders]


def _in_story_terms(faults: list[Diagnostic], locator: Locator) -> list[Diagnostic]:
    """Gives a writer's remedies, and drops repeats: a bad namespace or node name is copied into many ids."""
    if bad_names := [fault for fault in faults if fault.place.path == ("id",) or len(fault.place.path or ()) == 2]:
        faults = bad_names
    kept: dict[tuple[int | None, str], Diagnostic] = {}
    for fault in faults:
        remedy = _story_remedy(fault.place.path or (), locator, fault.remedy) or fault.remedy
        kept.setdefault((fault.place.line, fault.message), replace(fault, remedy=remedy))
    return list(kept.values())


def _story_remedy(path: JsonPath, locator: Locator, remedy: str) -> str | None:
    match path, locator.value(path):
        case (("entry",) | (*_, "edges", _, "from" | "to"), str(node)):
            target = node[:60].replace(".", "#", 1) if "." in node else f"{node[:60]}#"
            as_graph = f"if that is another graph, write -> {target}" if path[-1] == "to" and not remedy else None
            return _NODE_REMEDIES.get(node.lower(), as_graph)
        case (("nodes", *_, "args", "ms" | "fadeMs" | "volume"), str()):
            return "write the number itself: a direction takes no flag or constant"
        case (("nodes", *_, "args", "options"), []) if locator.value((*path[:-2], "op")) == core.CHOICE:
            return 'put options below it, like: * "Pay" -> aboard'
    return None
