"""Finds the names in a graph of IR. JSON is read without its places, so each stands at the start of the file."""

from ...frontend.story.syntax.tree import Span
from ...middle.bytecode.opcodes import PEX_PREFIX
from ...middle.graph import core, ir
from ...middle.graph.expressions import parts_of
from .model import Mention, Names, Role, Symbol, Word

_START = Span(1, 1, 1, 1)


def ir_names(graph: ir.Graph) -> Names:
    graph_id = graph["id"]
    roles: dict[Symbol, Role] = {}
    for edge in graph["edges"]:
        target = ir.split_target(graph_id, edge["to"])
        roles |= {Symbol("graph", target[:1]): "read", Symbol("node", target): "read"}
    roles[Symbol("graph", (graph_id,))] = "declaration"
    roles |= {Symbol("node", (graph_id, node)): "declaration" for node in graph["nodes"]}
    steps = [s for _, _, s in ir.steps(graph) if s["op"] in (core.SET, core.JUMP_IF) or s["op"].startswith(PEX_PREFIX)]
    for holder in (*graph["edges"], *steps):
        for part in parts_of(holder):
            if isinstance(part, dict) and isinstance(flag := part.get("flag"), str):
                roles.setdefault(Symbol("flag", (flag,)), "write" if holder.get("op") == core.SET else "read")
    return Names([Mention(symbol, role, _START, Word(_START)) for symbol, role in roles.items()])
