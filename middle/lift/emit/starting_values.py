"""The graph that gives one script's flags their starting values."""

from collections.abc import Container

from ...bytecode.semantics import default
from ...graph import core, ir
from ...graph.init_chain import INIT_SUFFIX, way_back
from ...graph.ir import Graph
from ...sidecar import PORTED_ENTRY
from .flags import Flags


def starting_values(flags: Flags, answered: Container[str]) -> Graph | None:
    """`answered` are the flags that an optional instruction writes. None if no flag needs a value."""
    scope = flags.scope
    operations = [
        {"flag": flag_id, "op": "set", "value": flags.value(scope.starts.get(var, default(var.type)))}
        for flag_id, var in sorted(flags.variables.items())
        if var.storage in ("member", "game", "parameter", "query") or flag_id in answered
    ]
    if not operations:
        return None
    graph_id = f"{scope.program.namespace}:{scope.id}{INIT_SUFFIX}"
    chunks = (operations[at : at + ir.MAX_SET_OPS] for at in range(0, len(operations), ir.MAX_SET_OPS))
    return Graph(
        ir="1.0",
        id=graph_id,
        entry=PORTED_ENTRY,
        nodes={PORTED_ENTRY: {"body": [{"op": core.SET, "args": {"ops": chunk}} for chunk in chunks]}},
        edges=[{"from": PORTED_ENTRY, "to": way_back(graph_id)}],
    )
