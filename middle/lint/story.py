"""The graphs given, as the lint passes see them: each node with the edges by which a play can leave it."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from operator import attrgetter

import networkx as nx

from ..bytecode.opcodes import PEX_PREFIX
from ..cancellation import checkpoint
from ..diagnostics import Diagnostic, JsonPath, warning
from ..digraphs import cyclic_components, reachable_from
from ..graph import core, ir
from ..graph.conditions import leaves_of
from ..graph.expressions import Assignment, flag_changed
from ..graph.ir import Condition, Document, Json, Step
from ..graph.satisfiability import always_holds, never_holds
from ..memo import Memo
from ..rich import model
from ..rich.dead_links import DeadLink, dead_links
from ..rich.link import Linked
from ..rich.start import sure_start
from ..suggestions import Suggestions

MAX_COMPARED_EDGES = 8  # how many other edges one is compared with, which keeps the time linear


@dataclass(slots=True, eq=False)
class Edge:
    position: int
    data: ir.Edge
    source: "Node"
    target: "Node | None" = None  # None outside the graphs that are followed
    is_option: bool = False  # a choice that can be reached names it
    is_default: bool = False  # it can be taken at the end of the node

    @property
    def is_implied(self) -> bool:
        """Nobody wrote it: it goes on below a block, or is a part of a `shuffle`."""
        return "origin" not in self.data and (model.MARK in self.data["from"] or model.MARK in self.data["to"])


@dataclass(eq=False)
class Node:
    """It may serve several checks of a story. Only `incoming`, and its edges' targets, rest on other graphs."""

    document: Document
    name: str
    body: list[Step]
    is_lifted: bool
    outgoing: list[Edge] = field(default_factory=list)
    incoming: list[Edge] = field(default_factory=list)
    live: set[int] = field(default_factory=set)  # the positions that a play can reach; len(body) is the end
    branches: bool = False  # a condition decides which edge it ends by

    @property
    def falls_through(self) -> bool:
        return len(self.body) in self.live

    @property
    def written_name(self) -> str:
        return model.written_node(self.name)

    @property
    def has_call(self) -> bool:
        """If so, anything may happen to the flags and the stage in it."""
        return model.CALL in self.live_ops

    @cached_property
    def live_ops(self) -> set[str]:
        return {step["op"] for at, step in enumerate(self.body) if at in self.live}

    @property
    def is_init(self) -> bool:
        return ir.is_init(self.document.graph["id"])

    def live_steps(self, op: str) -> list[tuple[int, Step]]:
        steps = enumerate(self.body if op in self.live_ops else ())
        return [(at, step) for at, step in steps if step["op"] == op and at in self.live]

    @cached_property
    def feasible_edges(self) -> list[Edge]:
        return [edge for edge in self.outgoing if edge.is_default or (edge.is_option and not is_never_open(edge.data))]

    def certain_edges(self) -> list[Edge]:
        """Those that a reader can take whatever the flags hold."""
        if self.has_call or any(map(may_branch, self.body)):
            return []
        is_plain = not self.branches and not any(edge.data.get("once") for edge in self.outgoing if edge.is_default)
        unconditional = (edge for edge in self.outgoing if "when" not in edge.data)
        return [edge for edge in unconditional if edge.is_option or (edge.is_default and is_plain)]

    def lasting_edges(self) -> list[Edge]:
        """Those that a reader can take again and again, if each call comes back."""
        if any(map(may_branch, self.body)):
            return []
        open_ = (edge for edge in self.outgoing if "when" not in edge.data and not edge.data.get("once"))
        return [edge for edge in open_ if edge.is_option or (edge.is_default and not self.branches)]

    @cached_property
    def conditions(self) -> list[tuple[JsonPath, Condition]]:
        of_steps = (
            ((*self.path(at), *keys), condition)
            for at, step in enumerate(self.body)
            for keys, condition in model.conditions_of(step)
        )
        guarded = (edge for edge in self.outgoing if "when" in edge.data)
        return [*of_steps, *((("edges", edge.position, "when"), edge.data["when"]) for edge in guarded)]

    @cached_property
    def tests(self) -> list[tuple[JsonPath, Condition]]:
        """The leaves of its conditions that test a flag against a constant."""
        return [leaf for found in self.conditions for leaf in leaves_of(*found)]

    @cached_property
    def operations(self) -> list[tuple[JsonPath, Json | Assignment]]:
        """On the author's own flags."""
        return [
            ((*self.path(at), "args", "ops", number), operation)
            for at, step in enumerate(self.body)
            for number, operation in enumerate(ir.operations(step))
            if not model.is_generated(flag_changed(operation))
        ]

    def path(self, step: int | None = None) -> JsonPath:
        return ("nodes", self.name) if step is None else ("nodes", self.name, "body", step)

    def warn(self, code: str, path: JsonPath, message: str, remedy: str) -> Diagnostic:
        return warning(code, message, self.document.place(*path), remedy)


def may_branch(step: Step) -> bool:
    return step["op"] == core.JUMP_IF or ("when" in step and step["op"] in (core.END, model.RETURN))


def is_never_open(edge: ir.Edge) -> bool:
    return "when" in edge and never_holds(edge["when"])


def is_exact(graph: ir.Graph) -> bool:
    ops = {step["op"] for node in graph["nodes"].values() for step in node["body"]}
    return bool(ops) and all(op.startswith(PEX_PREFIX) for op in ops)


class Story:
    """`nodes` leaves out exact graphs, which hold whatever dead code a Papyrus compiler made."""

    def __init__(self, documents: dict[str, Document], lifted: Container[str], linked: Linked, memo: Memo) -> None:
        self.documents, self.linked, self.memo = documents, linked, memo
        self.nodes: dict[tuple[str, str], Node] = {}
        for graph_id, document in documents.items():
            is_lifted = graph_id in lifted
            for node in memo.get("nodes", document, is_lifted, partial(_nodes, document, is_lifted)):
                self.nodes[graph_id, node.name], node.incoming = node, []
        self.callees = {self.nodes[callee] for callee in linked.calls.callees if callee in self.nodes}
        self.entries = set(self.callees)  # from outside `nodes`, or by a call
        self.suggest = Suggestions()
        for graph_id, document in documents.items():
            if entry := self.nodes.get((graph_id, document.graph["entry"])):
                self.entries.add(entry)
            else:
                targets = (self.nodes.get(ir.split_target(graph_id, edge["to"])) for edge in document.graph["edges"])
                self.entries.update(filter(None, targets))
            own = filter(None, (self.nodes.get((graph_id, name)) for name in document.graph["nodes"]))
            for edge in sorted((edge for node in own for edge in node.outgoing), key=attrgetter("position")):
                edge.target = self.nodes.get(ir.split_target(graph_id, edge.data["to"]))
                if edge.target:
                    edge.target.incoming.append(edge)

    @cached_property
    def dead_links(self) -> list[DeadLink]:
        return [*dead_links(self.documents.values(), self.documents)]

    @cached_property
    def is_closed(self) -> bool:
        """Whether it leads to no graph that was not given."""
        return all(graph_id in self.documents for _, _, graph_id, _ in self.dead_links)

    @cached_property
    def start(self) -> Node | None:
        """Where the play starts, if that is plain."""
        first = sure_start([document.graph for document in self.documents.values()])
        node = self.nodes.get((first, self.documents[first].graph["entry"])) if first else None
        return node if node and not node.is_lifted else None

    def digraph(self, edges: Iterable[Edge]) -> "nx.DiGraph[Node]":
        """All the nodes, and those of `edges` that stay among them."""
        graph: nx.DiGraph[Node] = nx.DiGraph()
        graph.add_nodes_from(self.nodes.values())
        graph.add_edges_from((edge.source, edge.target) for edge in edges if edge.target)
        return graph

    @cached_property
    def feasible(self) -> "nx.DiGraph[Node]":
        """With only the edges that a play can take."""
        return self.digraph(edge for node in self.nodes.values() for edge in node.feasible_edges)

    @cached_property
    def called_again(self) -> set[Node]:
        """The nodes of scenes that a reader can surely have called any number of times."""
        sure = self.digraph(edge for node in self.nodes.values() for edge in node.lasting_edges())
        looping = {node for part in cyclic_components(sure.edges) for node in part}
        calls = [
            (node, self.nodes[ir.split_target(graph_id, step["args"]["to"])])
            for (graph_id, _), node in self.nodes.items()
            for _, step in node.live_steps(model.CALL)
            if "when" not in step and ir.split_target(graph_id, step["args"]["to"]) in self.nodes
        ]
        sure.add_edges_from(calls)
        return reachable_from(sure, {callee for node, callee in calls if node in looping})

    @cached_property
    def components(self) -> dict[Node, frozenset[Node]]:
        """Each node's strongly connected component."""
        return {node: part for part in map(frozenset, nx.strongly_connected_components(self.feasible)) for node in part}


def _nodes(document: Document, is_lifted: bool) -> list[Node]:
    if is_exact(document.graph):
        return []
    nodes = []
    for name, edges in ir.edges_by_node(document.graph).items():
        checkpoint()
        nodes.append(node := Node(document, name, document.graph["nodes"][name]["body"], is_lifted))
        node.outgoing = [Edge(position, data, node) for position, data in edges]
        _follow_body(node)
        if node.falls_through:
            _mark_defaults(node.outgoing)
            node.branches = any(edge.is_default and "when" in edge.data for edge in node.outgoing)
    return nodes


def step_graph(body: list[Step]) -> "nx.DiGraph[int]":
    """The control flow inside a node, between the positions of its instructions. `len(body)` is its end."""
    labels = {step["label"]: at for at, step in enumerate(body) if "label" in step}
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(len(body) + 1))
    for at, step in enumerate(body):
        if step["op"] in (core.JUMP, core.JUMP_IF):
            graph.add_edge(at, labels[step["args"]["to"]])
        if _can_fall_through(step):
            graph.add_edge(at, at + 1)
    return graph


def _can_fall_through(step: Step) -> bool:
    if "when" in step:
        return True
    if step["op"] == core.CHOICE:
        return any(option["edge"] == ir.CONTINUE for option in step["args"]["options"])
    if step["op"] == core.JUMP_IF:
        return not always_holds(step["args"]["when"])
    return step["op"] not in (core.END, core.JUMP, model.RETURN)


def _follow_body(node: Node) -> None:
    node.live = {0} | nx.descendants(step_graph(node.body), 0)
    named = {option["edge"] for _, step in node.live_steps(core.CHOICE) for option in step["args"]["options"]}
    for edge in node.outgoing:
        edge.is_option = edge.data.get("id") in named


def _mark_defaults(edges: list[Edge]) -> None:
    """Without weights, an edge is taken only where none before it can be."""
    is_weighted = any("weight" in edge.data for edge in edges)
    earlier: list[Condition] = []
    for edge in edges:
        own = [edge.data["when"]] if "when" in edge.data else []
        parts = own + [{"not": condition} for condition in earlier[-MAX_COMPARED_EDGES:]]
        edge.is_default = not (parts and never_holds({"all": parts} if len(parts) > 1 else parts[0]))
        if not is_weighted and not edge.data.get("once"):
            if not own:
                return
            earlier += own
