"""Prints a graph as a .story that reads back as an equal graph."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from ...grammar.story_terms import INDENT
from ...middle.graph import core, ir
from ...middle.graph.ir import Edge, Graph, Json, Step
from ...middle.graph.version import least_version
from ...middle.rich import model
from .spelling import condition_text, declaration_text, edge_text, name_text, step_text, text_text


def write_story(graph: Graph) -> str:
    return "".join([f"{line}\n" for _, line in story_lines(graph)])


def story_lines(graph: Graph) -> list[tuple[str | None, str]]:
    """Each line, with the node that it belongs to."""
    namespace, sections = ir.namespace_of(graph["id"]), _sections(graph)
    heading = f"graph {name_text(graph['id'])}"
    if graph["entry"] != sections[0][0]:
        heading += f" entry={name_text(graph['entry'])}"
    if graph["ir"] != least_version(step for _, step in model.all_steps(graph)):
        heading += f" ir={graph['ir']}"
    lines: list[tuple[str | None, str]] = [(None, heading)]
    lines += [(None, declaration_text(declaration, namespace)) for declaration in model.declarations(graph)]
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
    options = [*_options_with_edges(body)]
    named = {option["edge"] for option in options}
    plain = next((at for at, edge in enumerate(edges) if edge.get("id") in named), len(edges))
    inline: dict[int, Edge] = {}
    for position, option in enumerate(options):
        if plain + len(inline) < len(edges) and (edge := edges[plain + len(inline)]).get("id") == option["edge"]:
            inline[position] = edge
    option_lines = iter(_option_lines(node, options, inline, namespace) if options else ())
    targets = {step["args"]["to"] for _, step in model.walk(body) if step["op"] in (core.JUMP, core.JUMP_IF)}
    lines = [f"== {name_text(node)}", *_body_lines(body, option_lines, targets, namespace)]
    lines += [edge_text(edge, namespace) for edge in edges[:plain]]
    return lines, edges[plain + len(inline) :]


def _options_with_edges(body: list[Any]) -> Iterator[Json]:
    """In the order of their lines."""
    for step in body:
        if step["op"] in (core.CHOICE, model.IF):
            for owner in step["args"].get("options") or step["args"]["branches"]:
                yield from _options_with_edges(owner["body"]) if "body" in owner else [owner]


def _body_lines(body: list[Any], option_lines: Iterator[str], targets: set[str], namespace: str) -> list[str]:
    def block(owner: Json, indent: str) -> list[str]:
        return [indent + line for line in _body_lines(owner["body"], option_lines, targets, namespace)]

    lines = []
    for step in body:
        op = step["op"]
        if "label" in step and (step["label"] in targets or ":" not in op):
            step = step.copy()
            lines.append(f"label {name_text(step.pop('label'))}")
        if op == model.IF:
            for at, branch in enumerate(step["args"]["branches"]):
                test = (
                    f"{'elif' if at else 'if'} {condition_text(branch['when'], namespace)}" if "when" in branch else ""
                )
                lines += [test or "else", *block(branch, INDENT)]
        elif op == model.GO:
            lines += [edge_text(edge, namespace) for edge in step["args"]["edges"]]
        elif op != model.LABEL:
            lines.append(step_text(step, namespace))
        for option in step["args"]["options"] if op == core.CHOICE else ():
            if "body" in option:
                heading = f"{INDENT}* {text_text(option['text'], namespace)} {edge_text(option, namespace)}"
                lines += [heading.rstrip(), *block(option, INDENT * 2)]
            else:
                lines.append(next(option_lines))
    return lines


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
