"""The edges of a choice whose hints may have values in them. A hint belongs to an edge, so each variant needs one."""

from ..graph.expressions import Fill, Read, has_expression
from ..graph.ir import Json
from ..names import digest, shorten
from ..rich import model
from ..rich.model import Variable
from .texts import Values, with_values
from .writer import Writer, is_set


class OptionEdges:
    """The engine would keep a `once` record for each variant, so such an option keeps its own, on its way out."""

    def __init__(self, out: Writer, edges: list[Json], variables: dict[str, Variable]) -> None:
        self.out, self.used = out, dict[str, Json]()
        self._edges = {edge["id"]: edge for edge in edges}
        self._hints = {edge["id"]: edge["hint"] for edge in edges if has_expression(edge["hint"])}  # untranslated
        self._taken: dict[str, Read] = {}
        self._ways_out: list[tuple[str, str, str]] = []  # a node, the flag that it sets, and where it leads
        for edge in edges:
            if edge["id"] in self._hints and edge.get("once"):
                flag, node = model.node_flag("taken", out.id, edge["id"]), out.claim(edge["from"], f"take-{edge['id']}")
                variables[flag], self._taken[edge["id"]] = Variable(False), Read(flag, False)
                self._ways_out.append((node, flag, edge["to"]))
                self._edges[edge["id"]] = edge | {"to": node, "once": False}

    @property
    def texts(self) -> list[object]:
        """With every value that the edges depend on."""
        return [self._hints, Fill(tuple(self._taken.values()))]

    def id_for(self, edge_id: str, values: Values) -> str:
        edge = self._edges[edge_id]
        if edge_id in self._taken and values[self._taken[edge_id]]:
            closed = is_set(self._taken[edge_id].flag, False)
            edge = {"id": f"{shorten(edge_id, 100)}~taken", "to": edge["to"], "when": closed}
        elif edge_id in self._hints:
            hint = with_values(self._hints[edge_id], values)
            shown = with_values(edge["unmetText"], values)
            edge = edge | {"id": f"{shorten(edge_id, 100)}~{digest(repr(hint), 12)}", "unmetText": shown}
        return str(self.used.setdefault(edge["id"], edge)["id"])

    def write_ways_out(self) -> None:
        for node, flag, target in self._ways_out:
            self.out.start(node)
            self.out.set({flag: True})
            self.out.edge(target)
