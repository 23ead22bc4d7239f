"""Builds one graph, and the places of its parts, from its syntax tree."""

from collections.abc import Callable
from typing import Any, cast

from ...middle.graph import core, ir
from ...middle.graph.ir import Json
from ...middle.graph.version import least_version
from . import translate, tree
from .places import Locator
from .source import Source
from .words import LineFault, repeated, shown, spelling


def _may_define_name(statement: tree.Statement) -> bool:
    """Of a label or an edge."""
    if isinstance(statement, tree.BadLine):
        return statement.may_define_name
    keys = {token[:-1].rstrip().lower() for token in statement.line.tokens if token.type in ("ATTRIBUTE", "NOTE")}
    return (isinstance(statement, tree.Command) and statement.name.lower() == "label") or bool(keys & {"id", "label"})


def _misplaced(message: str, remedy: str) -> LineFault:
    return LineFault("STORY_STRUCTURE", message, remedy=remedy)


class GraphBuilder:
    """Refuses a faulty statement through `source`, and goes on with the next."""

    def __init__(self, syntax: tree.Graph, source: Source, namespace: str) -> None:
        self.syntax, self.source, self.namespace = syntax, source, namespace
        self.first = next(syntax.statements())
        self.graph = ir.Graph(ir="", id="", entry="", nodes={}, edges=[])
        span = syntax.span
        self.locator = Locator(source.file, self.graph, span.line, source.tree.source[span.line - 1 : span.end_line])
        self.is_whole = False  # no refused line may have defined a name, so the references can be checked
        self._start_node("")

    def _start_node(self, name: str) -> None:
        self.node = name
        self.body: list[ir.Step] = []
        self.step_lines: list[int] = []
        self.label: tuple[str, tree.Statement] | None = None  # waits for its instruction
        self.has_edges = False
        self.options: list[Json] | None = None  # of the choice above, or of a refused line that may have been one
        self.option_edges: list[tuple[Json, Json, int]] = []  # the node's options that make an edge
        self.placed_edges: list[tuple[Json, int]] = []

    def build(self) -> None:
        if self.syntax.heading:
            self._visit(self._graph_heading, self.syntax.heading)
        if self.syntax.preamble:
            self._visit(self._outside_a_node, self.syntax.preamble[0])
            self._visit_options(self.syntax.preamble[0])
            self._visit_body(self.syntax.preamble[1:])
        for node in self.syntax.nodes:
            self._start_node("")
            self._visit(self._node_heading, node.heading)
            self._visit_body(node.body)
        if self.is_whole and not self.graph["nodes"]:
            self._give_up(self.first, _misplaced("this graph has no node", "write == start below it"))
        self.graph["entry"] = self.graph["entry"] or next(iter(self.graph["nodes"]), "")
        self.graph["ir"] = self.graph["ir"] or least_version(self.graph["nodes"])

    def _visit_body(self, body: list[tree.Statement]) -> None:
        for statement in body:
            if isinstance(statement, tree.Step):
                self._visit(self._step, statement)
            else:
                self._visit(self._edge_line if isinstance(statement, tree.EdgeLine) else self._option, statement)
            self._visit_options(statement)
        self._end_node()

    def _visit_options(self, statement: tree.Statement) -> None:
        if isinstance(statement, tree.Choice):
            for option in statement.options:
                self._visit(self._option, option)

    def _visit(self, add: Callable[[Any], None], statement: tree.Statement) -> None:
        if isinstance(statement, tree.BadLine):
            self._refuse(statement, statement)
            return
        try:
            if statement is self.first and not self.syntax.heading:
                raise _misplaced("a story starts with a graph line", "write graph namespace:name above this")
            add(statement)
        except LineFault as fault:
            self._refuse(statement, fault)

    def _refuse(self, refused: tree.Statement, fault: LineFault | tree.BadLine) -> None:
        """Also stands in for the line, so that those after it are not blamed for it."""
        self.source.refuse(refused, fault)
        meant = refused.meant if isinstance(refused, tree.BadLine) else type(refused)
        if not self.graph["nodes"] or meant is tree.NodeHeading or _may_define_name(refused):
            self.is_whole = False
        if self.has_edges and meant is tree.Step:  # here it was likelier meant for a node's heading
            self.has_edges = self.is_whole = False
        if self.options == [] or (meant is tree.Option and self.options):
            self.options.append({"text": "", "edge": ir.CONTINUE})
        if meant not in (tree.EdgeLine, tree.NodeHeading, tree.Option):
            self.is_whole &= self.label is None
            self.options, self.label = [], None

    def _give_up(self, statement: tree.Statement, fault: LineFault) -> None:
        self.source.refuse(statement, fault)
        self.is_whole = False

    def _index(self, statement: tree.Statement) -> int:
        return statement.line.span.line - self.locator.first_line

    def _graph_heading(self, heading: tree.GraphHeading) -> None:
        self.graph.update(cast(ir.Graph, translate.graph_fields(heading, self.namespace)))
        self.namespace, self.is_whole = ir.namespace_of(self.graph["id"]), True

    def _outside_a_node(self, _: tree.Statement) -> None:
        self.options = []
        if self.is_whole:
            raise _misplaced("this is not inside a node", "write == start above it")

    def _node_heading(self, heading: tree.NodeHeading) -> None:
        self.node = spelling(heading.name)
        if self.node in self.graph["nodes"]:
            earlier = self.locator.first_line + self.locator.nodes[self.node][0]
            message = f"there is already a node {shown(self.node)}, on line {earlier}"
            raise LineFault("STORY_REPEATED", message, heading.name, "rename one of them")
        self.step_lines.append(self._index(heading))
        self.graph["nodes"][self.node] = {"body": self.body}
        self.locator.nodes[self.node] = self.step_lines

    def _step(self, statement: tree.Step) -> None:
        self.options = None
        if self.has_edges:
            self.has_edges = False
            remedy = "move it above the node's edges, or start a new node with == name"
            raise _misplaced("this comes after an edge, and edges are taken only at the end of a node", remedy)
        if isinstance(statement, tree.Command) and statement.name == "label":
            if self.label:
                raise _misplaced("an instruction can have only one label", "remove one of the two")
            self.label = (translate.label_name(statement), statement)
            return
        step = translate.step(statement, self.namespace)
        if self.label:
            if "label" in step:
                named = statement.notes if isinstance(statement, tree.Assembly) else statement.attributes
                raise repeated("label", next(part.span for part in named if part.name == "label"))
            step["label"], label_line = self.label
            self.locator.inner["nodes", self.node, "body", len(self.body), "label"] = self._index(label_line)
            self.label = None
        if isinstance(statement, tree.Choice):
            self.options = step["args"]["options"]
        self.body.append(step)
        self.step_lines.append(self._index(statement))

    def _option(self, statement: tree.Option) -> None:
        if self.options is None:
            self.options = []
            raise _misplaced("this option is not under a choice", "write choice on the line above the options")
        edge, index = statement.edge, self._index(statement)
        option = {"text": translate.text(statement.text, self.namespace), "edge": ir.CONTINUE}
        if isinstance(edge, tree.Edge):
            self.option_edges.append((option, translate.edge(edge, self.node, self.namespace), index))
        elif edge:
            option["edge"] = edge.text
        if self.body and self.body[-1]["op"] == core.CHOICE:
            path = ("nodes", self.node, "body", len(self.body) - 1, "args", "options", len(self.options))
            self.locator.inner.setdefault(path, index)
        self.options.append(option)

    def _edge_line(self, statement: tree.EdgeLine) -> None:
        self.options, self.has_edges = None, True
        if statement.source:
            edge = translate.edge(statement.edge, statement.source.text, self.namespace)
            self.placed_edges.append((edge, self._index(statement)))
        else:
            self._add_edge(translate.edge(statement.edge, self.node, self.namespace), self._index(statement))

    def _add_edge(self, edge: Json, index: int) -> None:
        self.graph["edges"].append(cast(ir.Edge, edge))
        self.locator.edges.append(index)

    def _end_node(self) -> None:
        """A node's own edges come before its options', so that `continue` takes the edge that the writer sees."""
        if self.label:
            remedy = "a label marks the instruction below it; add one, such as: wait 0"
            self._give_up(self.label[1], _misplaced("no instruction follows this label", remedy))
        if self.option_edges:
            ids = ir.option_edge_ids(self.node, [(option["text"], edge["to"]) for option, edge, _ in self.option_edges])
            for default, (option, edge, index) in zip(ids, self.option_edges, strict=True):
                option["edge"] = edge.get("id", default)
                self._add_edge({"id": default, **edge}, index)
        for edge, index in self.placed_edges:
            self._add_edge(edge, index)
