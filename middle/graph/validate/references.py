"""Whether the nodes, edges and labels that a graph names are there, each once."""

from collections.abc import Iterator

from ...diagnostics import JsonPath
from ...suggestions import Suggestions
from ...validation import Fault
from .. import core, ir

_REFERRING_OPS = frozenset({core.CHOICE, core.JUMP, core.JUMP_IF, core.CAST})


class ReferenceFaults:
    """Iterates over the faults of a graph that has the right shape."""

    def __init__(self, graph: ir.Graph) -> None:
        self.graph, self.suggest = graph, Suggestions()
        self.sources: dict[str, str] = {}  # each edge id, and the node that the edge leaves

    def __iter__(self) -> Iterator[Fault]:
        nodes, namespace = self.graph["nodes"], ir.namespace_of(self.graph["id"])
        if namespace in ir.RESERVED_NAMESPACES:
            yield Fault(("id",), f"the namespace '{namespace}' is reserved for the engine", "use one of your own")
        if self.graph["entry"] not in nodes:
            yield self._no_node(("entry",), self.graph["entry"])
        for position, edge in enumerate(self.graph["edges"]):
            if edge["from"] not in nodes:
                yield self._no_node(("edges", position, "from"), edge["from"])
            if edge["to"] not in nodes and "#" not in edge["to"]:
                yield self._no_node(("edges", position, "to"), edge["to"])
            if "id" in edge:
                path = ("edges", position, "id")
                if edge["id"] == ir.CONTINUE:
                    yield Fault(path, "'continue' is reserved, and cannot be an edge's id", "give the edge another id")
                elif edge["id"] in self.sources:
                    yield Fault(path, f"two edges have the id '{edge['id']}'", "give one of them another id")
                self.sources.setdefault(edge["id"], edge["from"])
        for node_id, node in nodes.items():
            yield from self._body(node_id, node["body"])

    def _no_node(self, path: JsonPath, node: str) -> Fault:
        return Fault(path, f"there is no node '{node}' in {self.graph['id']}", self.suggest(node, self.graph["nodes"]))

    def _body(self, node: str, body: list[ir.Step]) -> Iterator[Fault]:
        labels: set[str] = set()
        referring = []
        for position, step in enumerate(body):
            if "label" in step:
                if step["label"] in labels:
                    message = f"the label '{step['label']}' is used twice in the node '{node}'"
                    yield Fault(("nodes", node, "body", position, "label"), message, "rename one of them")
                labels.add(step["label"])
            if step["op"] in _REFERRING_OPS:
                referring.append((("nodes", node, "body", position, "args"), step["op"], step["args"]))
        for path, op, args in referring:
            if op == core.CHOICE:
                for position, option in enumerate(args["options"]):
                    if option["edge"] != ir.CONTINUE and self.sources.get(option["edge"]) != node:
                        yield self._no_edge((*path, "options", position, "edge"), node, option["edge"])
            elif op == core.CAST:
                if "params" in args and self.graph["ir"] == "1.0":
                    yield Fault((*path, "params"), "cast params need IR version 1.1", "make the graph's version 1.1")
            elif args["to"] not in labels:
                remedy = self.suggest(args["to"], labels) or "a jump stays inside its node; to leave it, use an edge"
                yield Fault((*path, "to"), f"there is no label '{args['to']}' in the node '{node}'", remedy)

    def _no_edge(self, path: JsonPath, node: str, edge: str) -> Fault:
        if edge in self.sources:
            message = f"the edge '{edge}' leaves the node '{self.sources[edge]}', not '{node}'"
            return Fault(path, message, "an option can only take an edge of its own node")
        own = [id_ for id_, source in self.sources.items() if source == node]
        return Fault(path, f"there is no edge '{edge}'", self.suggest(edge, [*own, ir.CONTINUE]))
