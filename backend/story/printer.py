"""Prints a graph as a .story that reads back as an equal graph."""

from itertools import groupby
from operator import itemgetter

from ...grammar.story_terms import INDENT
from ...middle.graph import core, ir
from ...middle.graph.ir import Edge, Graph, Json, Step
from ...middle.graph.version import least_version
from .spelling import condition_text, edge_text, name_text, step_text, text_text

__all__ = ["condition_text", "step_text", "story_lines", "write_story"]


def write_story(graph: Graph) -> str:
    return "".join([f"{line}\n" for _, line in story_lines(graph)])


def story_lines(graph: Graph) -> list[tuple[str | None, str]]:
    """Each line, with the node that it belongs to."""
    namespace, sections = ir.namespace_of(graph["id"]), _sections(graph)
    heading = f"graph {name_text(graph['id'])}"
    if graph["entry"] != sections[0][0]:
        heading += f" entry={name_text(graph['entry'])}"
    if graph["ir"] != least_version(graph["nodes"]):
        heading += f" ir={graph['ir']}"
    lines: list[tuple[str | None, str]] = [(None, heading)]
    for node, own_edges, later_edges in sections:
        printed, left_over = _node_lines(node, graph["nodes"][node]["body"], own_edges, namespace)
        lines.append((None, ""))
        lines += [(node, line) for line in printed]
        for edge in left_over + later_edges:
            lines.append((edge["from"], f"from {name_text(edge['from'])} {edge_text(edge, namespace)}"))
    return lines


def _sections(graph: Graph) -> list[tuple[str, list[Edge], list[Edge]]]:
    """Each node, its first run of edges, and the later runs of other nodes that come next.

    The order of edges counts and that of nodes does not, so nodes with edges are put in their edges' order.
    """
    first_runs: dict[str, tuple[str, list[Edge], list[Edge]]] = {}
    later: list[Edge] = []
    for node, run in groupby(graph["edges"], itemgetter("from")):
        if node in first_runs:
            later += run
        else:
            later = []
            first_runs[node] = (node, list(run), later)
    in_order = iter(first_runs.values())
    return [next(in_order) if node in first_runs else (node, [], []) for node in graph["nodes"]]


def _node_lines(node: str, body: list[Step], edges: list[Edge], namespace: str) -> tuple[list[str], list[Edge]]:
    """The reader takes a node's `->` lines, then its options' edges. Those that fit neither are left over."""
    options = [option for step in body if step["op"] == core.CHOICE for option in step["args"]["options"]]
    named = {option["edge"] for option in options}
    plain = next((at for at, edge in enumerate(edges) if edge.get("id") in named), len(edges))
    inline: dict[int, Edge] = {}
    for position, option in enumerate(options):
        if plain + len(inline) < len(edges) and (edge := edges[plain + len(inline)]).get("id") == option["edge"]:
            inline[position] = edge
    option_lines = iter(_option_lines(node, options, inline, namespace) if options else ())
    targets = {step["args"]["to"] for step in body if step["op"] in (core.JUMP, core.JUMP_IF)}
    lines = [f"== {name_text(node)}"]
    for step in body:
        if targets and step.get("label") in targets:
            step = step.copy()
            lines.append(f"label {name_text(step.pop('label'))}")
        lines.append(step_text(step, namespace))
        if step["op"] == core.CHOICE:
            lines += [next(option_lines) for _ in step["args"]["options"]]
    lines += [edge_text(edge, namespace) for edge in edges[:plain]]
    return lines, edges[plain + len(inline) :]


def _option_lines(node: str, options: list[Json], inline: dict[int, Edge], namespace: str) -> list[str]:
    defaults = iter(ir.option_edge_ids(node, [(options[at]["text"], edge["to"]) for at, edge in inline.items()]))
    lines = []
    for position, option in enumerate(options):
        if position in inline:
            way = edge_text(inline[position], namespace, next(defaults))
        else:
            way = ir.CONTINUE if option["edge"] == ir.CONTINUE else f"via {name_text(option['edge'])}"
        lines.append(f"{INDENT}* {text_text(option['text'], namespace)} {way}")
    return lines
