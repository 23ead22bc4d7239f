"""An engine that has only what the IR's reference says, and refuses whatever that leaves open."""

from pexgraph import Player, expand, read_ir, write_ir
from pexgraph.middle.graph import ir
from pexgraph.middle.graph.expressions import parts_of


def as_ir(documents):
    """As an engine gets them: written, read and validated."""
    graphs = [read_ir(write_ir(document.graph), "g.json").graph for document in expand(documents)]
    for graph in graphs:
        assert all(step["op"].startswith("core:") or "optional" in step for _, _, step in ir.steps(graph))
        assert all("id" in edge for edge in graph["edges"] if edge.get("once") and "@-" in edge["from"])
    return graphs


def negated_groups(graphs):
    return [part for part in parts_of(graphs) if isinstance(part, dict) and "not" in part and "flag" not in part["not"]]


class StockPlayer(Player):
    """It knows nothing of `init`, and counts its steps."""

    steps = 0

    def initialise(self, graph_id):
        pass

    def _count(self, steps):
        self.steps += steps
        super()._count(steps)

    def _set(self, position, operations):
        for operation in operations:
            assert operation["op"] in ("set", "unset") or operation["flag"] in self.flags, operation
            super()._set(position, [operation])
            value = self.flags.get(operation["flag"])
            assert isinstance(value, bool | str | None) or abs(value) < 2**53
