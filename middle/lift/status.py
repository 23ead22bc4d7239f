"""Whether graphs play on a stock engine. This looks at the graphs alone, so it holds for edited ones too."""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

import networkx as nx

from ..bytecode.opcodes import PEX_PREFIX
from ..digraphs import reachable_from
from ..graph import core, ir
from ..graph.ir import Graph, Step
from ..graph.pex_steps import callee_of, line_of
from .silent_loops import silent_loops

Level = Literal["core", "plays", "provider"]
LEVEL_TITLES: dict[Level, str] = {
    "core": "all core",
    "plays": "plays with skipped game effects",
    "provider": "needs a provider",
}

_FLOW_OPS = {core.END, core.JUMP, core.JUMP_IF, core.WAIT}
_PROVIDER = ""  # a node that is no graph's id, for all that need one to hang from
_REASONS = {
    "assign": "copies a value, which flags cannot",
    "cast": "converts a value, or tests an object that the script itself sets",
    "not": "tests an object that the script itself sets",
    "cmp": "compares two values, neither of them a constant",
    "strcat": "builds a string",
    "array": "uses an array",
    "struct": "uses a struct",
    "return": "returns an object that the script itself sets",
    "jmp": "is exact bytecode",
}


class Blocker(NamedTuple):
    node: str
    what: str
    line: int | None = None
    cause: str | None = None  # where the node only leads on: the graph with the required instruction


class Status(NamedTuple):
    level: Level
    blockers: list[Blocker]
    shows_text: bool = False
    is_empty: bool = False  # it plays, and has nothing but skipped instructions, branches and waits


class _Survey(NamedTuple):
    """Of one graph's own instructions."""

    blockers: list[Blocker]
    ops: set[str]
    skips: bool  # whether a stock engine skips any


def statuses(graphs: Mapping[str, Graph], text_callers: Collection[str] = ()) -> dict[str, Status]:
    """A graph counts with all that it leads to. `text_callers` have a required call that would show text."""
    surveys = {graph_id: _survey(graph) for graph_id, graph in graphs.items()}
    blockers = {graph_id: survey.blockers for graph_id, survey in surveys.items()}
    for graph_id, node in silent_loops({graph_id: graphs[graph_id] for graph_id in graphs if not blockers[graph_id]}):
        blockers[graph_id].append(Blocker(node, "may loop for ever without showing anything"))
    callers = _callers(graphs)
    skipping = reachable_from(callers, [graph_id for graph_id, survey in surveys.items() if survey.skips])
    acting = reachable_from(callers, [graph_id for graph_id, survey in surveys.items() if any(map(_acts, survey.ops))])
    showing = [graph_id for graph_id, survey in surveys.items() if survey.ops & core.TEXT_OPS]
    callers.add_edges_from((_PROVIDER, graph_id) for graph_id in sorted(graphs) if blockers[graph_id])
    for target, graph_id in nx.bfs_edges(callers, _PROVIDER):
        if target != _PROVIDER:
            node = callers[target][graph_id]["node"]
            cause = blockers[target][0].cause or target
            blockers[graph_id].append(Blocker(node, f"leads to {target}, which needs a provider", cause=cause))
    showing += (graph_id for graph_id in text_callers if blockers.get(graph_id))  # an edit may have removed the call
    with_text = reachable_from(callers, showing)
    return {
        graph_id: Status(
            "provider" if found else "plays" if graph_id in skipping else "core",
            found,
            shows_text=graph_id in with_text,
            is_empty=not found and graph_id not in acting,
        )
        for graph_id, found in blockers.items()
    }


def _acts(op: str) -> bool:
    return not (op in _FLOW_OPS or op.startswith(PEX_PREFIX))


def is_required(step: Step) -> bool:
    """Whether a stock engine lacks it, and may not skip it. What only a rich graph has is in no namespace."""
    return not (step.get("optional") or step["op"].startswith(core.PREFIX)) and ":" in step["op"]


def _survey(graph: Graph) -> _Survey:
    blockers, ops, optional = [], set[str](), set[str]()
    for node_id, node in graph["nodes"].items():
        for step in node["body"]:
            if step.get("optional"):
                optional.add(step["op"])
                continue
            ops.add(step["op"])
            if is_required(step):
                blockers.append(Blocker(node_id, reason_for(step), line_of(step)))
    return _Survey(blockers, ops | optional, not all(op.startswith(core.PREFIX) for op in optional))


def _callers(graphs: Mapping[str, Graph]) -> "nx.DiGraph[str]":
    """An edge from each graph to those that lead to it, with the first `node` by which they do."""
    callers: nx.DiGraph[str] = nx.DiGraph()
    callers.add_nodes_from([_PROVIDER, *graphs])
    for graph_id, graph in graphs.items():
        for edge in graph["edges"]:
            if "#" in edge["to"] and not callers.has_edge(target := ir.split_target(graph_id, edge["to"])[0], graph_id):
                callers.add_edge(target, graph_id, node=edge["from"])
    return callers


def reason_for(step: Step) -> str:
    namespace, _, name = step["op"].partition(":")
    args = step.get("args", {})
    if namespace != "pex":
        return f"requires {step['op']}"
    if "function" in args:
        return f"calls {callee_of(args)}"
    if "property" in args:
        return f"{'reads' if name == 'propget' else 'sets'} the property {args['property']}"
    return next((reason for start, reason in _REASONS.items() if name.startswith(start)), "does arithmetic")
