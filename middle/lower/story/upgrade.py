"""What brings the flags of an older save up to date. `init` has run there, and does not run again."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import networkx as nx

from ...bytecode import opcodes as ops
from ...bytecode.values import literal
from ...graph import core, ir
from ...graph.expressions import Assignment, flag_changed
from ...graph.ir import FlagValue, Graph
from ...rich import model
from ...rich.calls import Point
from ..code import Code, Label
from ..flags import NEW_KIND, STRING_KIND, Flag
from .expressions import clamp

_BRANCHING = (core.CHOICE, core.JUMP, core.JUMP_IF, core.END, model.CALL, model.RETURN)


class InitFlags(NamedTuple):
    constant: dict[str, FlagValue]  # those that every run of `init` sets to one value
    computed: set[str]


def init_flags(init: str, graphs: Mapping[str, Graph]) -> InitFlags:
    start, flow = (init, graphs[init]["entry"]), _flow(graphs)
    values: dict[str, set[tuple[type, FlagValue] | None]] = {}  # with their types, since True == 1
    for point in nx.dfs_preorder_nodes(flow, start):
        for step in flow.nodes[point].get("body", ()):
            for operation in ir.operations(step):
                is_constant = not isinstance(operation, Assignment) and operation["op"] == "set"
                value = (type(operation["value"]), operation["value"]) if is_constant else None
                values.setdefault(flag_changed(operation), set()).add(value)
    sure = {flag_changed(operation) for operation in _sure_operations(flow, start)}
    constant = {flag: value[1] for flag in sure for value in values[flag] if value and len(values[flag]) == 1}
    return InitFlags(constant, values.keys() - constant.keys())


def _flow(graphs: Mapping[str, Graph]) -> "nx.DiGraph[Point]":
    flow: nx.DiGraph[Point] = nx.DiGraph()
    for graph_id, graph in graphs.items():
        for node, outgoing in ir.edges_by_node(graph).items():
            body, edges = graph["nodes"][node]["body"], [edge for _, edge in outgoing]
            targets = [each["to"] for each in (*edges, *(step["args"] for step in body if step["op"] == model.CALL))]
            flow.add_node((graph_id, node), body=body, is_straight=len(edges) == 1 and "when" not in edges[0])
            flow.add_edges_from(((graph_id, node), ir.split_target(graph_id, target)) for target in targets)
    return flow


def _sure_operations(flow: "nx.DiGraph[Point]", start: Point) -> Iterator[Any]:
    """Up to the first place where the play can go two ways."""
    for point in nx.dfs_preorder_nodes(flow, start):
        for step in flow.nodes[point].get("body", ()):
            if step["op"] in _BRANCHING:
                return
            yield from ir.operations(step) if "when" not in step else ()
        if not flow.nodes[point].get("is_straight"):
            return


def redeclare(code: Code, flag: Flag) -> None:
    """The save may have the flag from before it was declared, or with another type or a wider range."""
    (cell,), start = flag.cells.values(), flag.layout.start
    assert flag.kind and start is not None
    op, kind = (ops.CMP_GE, literal(STRING_KIND)) if cell.type == "String" else (ops.CMP_EQ, flag.kind_of(cell, start))
    code.compare(op, flag.kind.variable, kind, True, is_set := Label())
    flag.reset(code)
    code.place(is_set)
    if flag.layout.range:
        clamp(code, cell.variable, flag.layout.range)


def catch_up(code: Code, flag: Flag, value: FlagValue) -> None:
    assert flag.kind
    code.compare(ops.CMP_EQ, flag.kind.load(code), literal(NEW_KIND), False, is_known := Label())
    flag.set(code, value)
    code.place(is_known)
