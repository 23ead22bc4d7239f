"""Builds one graph, and the places of its parts, from its syntax tree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from ...middle.diagnostics import JsonPath
from ...middle.graph import core, ir
from ...middle.graph.expressions import has_expression
from ...middle.graph.ir import Json
from ...middle.graph.version import least_version
from ...middle.rich import model
from . import translate
from .places import Locator
from .source import StorySource
from .syntax import tree
from .syntax.words import LineFault, repeated, shown, spelling, without_mark

_ONLY_NODE = "start"  # of a graph that has nothing but declarations


def _may_define_name(statement: tree.Statement) -> bool:
    """Of a label or an edge."""
    if isinstance(statement, tree.BadLine):
        return statement.may_define_name
    keys = {without_mark(token).lower() for token in statement.line.tokens if token.type in ("ATTRIBUTE", "NOTE")}
    return (isinstance(statement, tree.Command) and statement.name.lower() == "label") or bool(keys & {"id", "label"})


def _misplaced(message: str, remedy: str) -> LineFault:
    return LineFault("STORY_STRUCTURE", message, remedy=remedy)


@dataclass(slots=True)
class _Body:
    """A node's steps or a block's, and what the next line of it may go on with."""

    steps: list[Any]
    path: JsonPath
    label: tuple[str, tree.Statement] | None = None  # waits for its instruction
    options: list[Json] | None = None  # of the choice above, or of a refused line that may have been one
    branches: list[Json] | None = None  # of the `if` above, likewise
    edges: list[tuple[Json, int]] = field(
        default_factory=list
    )  # the `->` lines since the last step, with their indexes
    has_edges: bool = False

    @property
    def is_block(self) -> bool:
        return type(self.steps) is model.Block


class GraphBuilder:
    """Refuses a faulty statement through `source`, and goes on with the next."""

    def __init__(self, syntax: tree.Graph, source: StorySource, namespace: str) -> None:
        self.syntax, self.source, self.namespace = syntax, source, namespace
        self.first = next(syntax.statements())
        self.graph = ir.Graph(ir="", id="", entry="", nodes={}, edges=[])
        span = syntax.span
        self.locator = Locator(source.file, self.graph, span.line, source.tree.source[span.line - 1 : span.end_line])
        self.is_whole = False  # no refused line may have defined a name, so the references can be checked
        self.declarations: list[model.Declaration] = []
        self.is_rich = False
        self.vias: dict[str, tree.Option] = {}  # the first of each node
        self._start_node()

    def _start_node(self) -> None:
        self.node = ""
        self.body = _Body([], ())
        self.step_lines: list[int] = []
        self.option_edges: list[tuple[Json, Json, int]] = []  # the node's options that make an edge
        self.placed_edges: list[tuple[Json, int]] = []

    def build(self) -> None:
        if self.syntax.heading:
            self._visit(self._graph_heading, self.syntax.heading)
        self._visit_preamble(self.syntax.preamble)
        for node in self.syntax.nodes:
            self._start_node()
            self._visit(self._node_heading, node.heading)
            self._visit_body(node.body)
            self._end_node()
        if self.declarations and not self.graph["nodes"]:
            self.graph["nodes"][_ONLY_NODE] = {"body": []}
        if self.is_whole and not self.graph["nodes"]:
            self._give_up(self.first, _misplaced("this graph has no node", "write == start below it"))
        if self.is_rich or self.declarations or has_expression(self.graph):
            cast(Json, self.graph)[model.DECLARATIONS] = self.declarations
            self._refuse_shared_edges()
        self.graph["entry"] = self.graph["entry"] or next(iter(self.graph["nodes"]), "")
        self.graph["ir"] = self.graph["ir"] or least_version(step for _, step in model.all_steps(self.graph))

    def _refuse_shared_edges(self) -> None:
        """An edge leaves from one place, and such a node becomes several."""
        computing = {edge["from"] for edge in self.graph["edges"] if has_expression(edge)}
        for node, option in self.vias.items():
            body = self.graph["nodes"].get(node, {"body": []})["body"]
            if node in computing or any(model.needs_a_cut(step["op"], step) for step in body):
                message = "'via' cannot stand in a node that has a block, a call, a variation or an expression"
                self._give_up(option, _misplaced(message, "give the option an edge of its own, with ->"))

    def _visit_preamble(self, preamble: list[tree.Statement]) -> None:
        for at, statement in enumerate(preamble):
            if isinstance(statement, tree.Declaration | tree.BadLine) and statement.block is None:
                self._visit(self._declaration, statement)
            else:
                self._visit(self._outside_a_node, statement)
                self._visit_inside(statement)
                self._visit_body(preamble[at + 1 :])
                return

    def _visit_body(self, body: Sequence[tree.Statement]) -> None:
        for statement in body:
            self._visit(self._statement, statement)
            self._visit_inside(statement)

    def _visit_inside(self, statement: tree.Statement) -> None:
        if isinstance(statement, tree.Choice):
            self._visit_body(statement.options)
        elif statement.block is not None:
            outer = self.body
            key, owners = ("options", outer.options) if outer.options else ("branches", outer.branches or [{}])
            path = (*outer.path, len(outer.steps) - 1, "args", key, len(owners) - 1, "body")
            self.body = _Body(owners[-1].setdefault("body", model.Block()), path)
            self._visit_body(statement.block)
            self._take_edges_here()
            self._place_label()
            self.body, self.is_rich = outer, True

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
        body, meant = self.body, refused.meant if isinstance(refused, tree.BadLine) else type(refused)
        if not self.graph["nodes"] or meant is tree.NodeHeading or _may_define_name(refused) or refused.block:
            self.is_whole = False
        if body.has_edges and meant is tree.Step:  # here it was likelier meant for a node's heading
            body.has_edges = self.is_whole = False
        if body.options == [] or (meant is tree.Option and body.options):
            body.options.append({"text": "", "edge": ir.CONTINUE} if refused.block is None else {"text": ""})
        if meant not in (tree.EdgeLine, tree.NodeHeading, tree.Option):
            self.is_whole &= body.label is None
            body.options, body.branches, body.label = [], [], None

    def _give_up(self, statement: tree.Statement, fault: LineFault) -> None:
        self.source.refuse(statement, fault)
        self.is_whole = False

    def _index(self, statement: tree.Statement) -> int:
        return statement.line.span.line - self.locator.first_line

    def _graph_heading(self, heading: tree.GraphHeading) -> None:
        self.graph.update(cast(ir.Graph, translate.graph_fields(heading, self.namespace)))
        self.namespace, self.is_whole = ir.namespace_of(self.graph["id"]), True

    def _declaration(self, statement: tree.Declaration) -> None:
        self.locator.inner[model.DECLARATIONS, len(self.declarations)] = self._index(statement)
        self.declarations.append(translate.declaration(statement, self.namespace))

    def _outside_a_node(self, _: tree.Statement) -> None:
        self.body.options = []
        if self.is_whole:
            raise _misplaced("this is not inside a node", "write == start above it")

    def _node_heading(self, heading: tree.NodeHeading) -> None:
        self.node = spelling(heading.name)
        if self.node in self.graph["nodes"]:
            earlier = self.locator.first_line + self.locator.nodes[self.node][0]
            message = f"there is already a node {shown(self.node)}, on line {earlier}"
            raise LineFault("STORY_REPEATED", message, heading.name, "rename one of them")
        self.step_lines.append(self._index(heading))
        self.body.path = ("nodes", self.node, "body")
        self.graph["nodes"][self.node] = {"body": self.body.steps}
        self.locator.nodes[self.node] = self.step_lines

    def _statement(self, statement: tree.Statement) -> None:
        match statement:
            case tree.Step():
                self._step(statement)
            case tree.Option():
                self._option(statement)
            case tree.EdgeLine():
                self._edge_line(statement)
            case tree.Branch():
                self._branch(statement)
            case tree.Declaration(keyword=keyword) if self.graph["nodes"]:
                remedy = "move it there; to change a flag here, write set"
                raise _misplaced(f"'{keyword}' stands between a graph's line and its first node", remedy)

    def _step(self, statement: tree.Step) -> None:
        body = self.body
        if isinstance(statement, tree.Command) and statement.name == "label":
            self._go_on(is_past_edges_allowed=True)
            if body.label:
                raise _misplaced("an instruction can have only one label", "remove one of the two")
            body.label = (translate.label_name(statement), statement)
            return
        self._go_on()
        step = translate.step(statement, self.namespace)
        if body.label and "label" in step:
            named = statement.notes if isinstance(statement, tree.Assembly) else statement.attributes
            raise repeated("label", next(part.span for part in named if part.name == "label"))
        if isinstance(statement, tree.Choice):
            body.options = step["args"]["options"]
        self._add_step(step, self._index(statement))

    def _go_on(self, is_past_edges_allowed: bool = False) -> None:
        """Before a line that starts a new step."""
        body = self.body
        had_edges, body.options, body.branches, body.has_edges = body.has_edges, None, None, False
        if had_edges and not (body.is_block or is_past_edges_allowed):
            remedy = "move it above the node's edges, start a new node with == name, or put the edge under an if"
            raise _misplaced("this comes after an edge, and edges are taken only at the end of a node", remedy)
        if had_edges:
            self._take_edges_here()

    def _add_step(self, step: Json, index: int) -> None:
        body = self.body
        if body.label:
            step["label"], label_line = body.label
            self.locator.inner[*body.path, len(body.steps), "label"] = self._index(label_line)
            body.label = None
        if body.is_block:
            self.locator.inner[*body.path, len(body.steps)] = index
        else:
            self.step_lines.append(index)
        body.steps.append(step)
        self.is_rich |= "when" in step or ":" not in step["op"]

    def _place_label(self) -> None:
        """Where no instruction follows it."""
        if self.body.label:
            self._add_step({"op": model.LABEL}, self._index(self.body.label[1]))

    def _take_edges_here(self) -> None:
        body = self.body
        if body.edges:
            for at, (_, index) in enumerate(body.edges):
                self.locator.inner[*body.path, len(body.steps), "args", "edges", at] = index
            self._add_step({"op": model.GO, "args": {"edges": [edge for edge, _ in body.edges]}}, body.edges[0][1])
            body.edges = []

    def _branch(self, statement: tree.Branch) -> None:
        body, keyword, index = self.body, statement.keyword, self._index(statement)
        if keyword == "if":
            self._go_on()
            body.branches = []
            self._add_step({"op": model.IF, "args": {"branches": body.branches}}, index)
        elif body.branches is None or (body.branches and "when" not in body.branches[-1]):
            remedy = "line it up with its if, below that block and above any else"
            raise _misplaced(f"this '{keyword}' follows no 'if' block", remedy)
        if not statement.block:
            remedy = 'indent the lines that it holds; for one line, you can also write: "Text" if met'
            raise LineFault("STORY_INDENT", f"no line is indented under this '{keyword}'", remedy=remedy)
        when = {"when": translate.condition(statement.condition, self.namespace)} if statement.condition else {}
        self.locator.inner.setdefault((*body.path, len(body.steps) - 1, "args", "branches", len(body.branches)), index)
        body.options = None
        body.branches.append(when)

    def _option(self, statement: tree.Option) -> None:
        body = self.body
        if body.options is None:
            body.options = []
            remedy = "write choice on the line above the options"
            if any(step["op"] == core.CHOICE for step in body.steps):
                remedy += (
                    "; or, if it goes with the choice above, indent the lines between under an option with no target"
                )
            raise _misplaced("this option is not under a choice", remedy)
        edge, index = statement.edge, self._index(statement)
        option = {"text": translate.text(statement.text, self.namespace)}
        if statement.block is not None:
            option |= translate.edge_fields(statement.clauses, self.namespace)
        else:
            option["edge"] = edge.text if isinstance(edge, tree.Name) else ir.CONTINUE
        if isinstance(edge, tree.Name):
            self.vias.setdefault(self.node, statement)
        if isinstance(edge, tree.Edge):
            self.option_edges.append((option, translate.edge(edge, self.namespace), index))
        if body.steps and body.steps[-1]["op"] == core.CHOICE:
            self.locator.inner.setdefault(
                (*body.path, len(body.steps) - 1, "args", "options", len(body.options)), index
            )
        body.options.append(option)

    def _edge_line(self, statement: tree.EdgeLine) -> None:
        body = self.body
        self._place_label()
        body.options, body.branches, body.has_edges = None, None, True
        edge = translate.edge(statement.edge, self.namespace)
        self.is_rich |= edge["to"].endswith("#")
        if not statement.source:
            body.edges.append((edge, self._index(statement)))
        elif body.is_block:
            raise _misplaced("a 'from' line cannot stand in a block", "move it to the end of a node")
        else:
            self.placed_edges.append(({"from": statement.source.text, **edge}, self._index(statement)))

    def _add_edge(self, edge: Json, index: int) -> None:
        self.graph["edges"].append(cast(ir.Edge, edge))
        self.locator.edges.append(index)

    def _end_node(self) -> None:
        """A node's own edges come before its options', so that `continue` takes the edge that the writer sees."""
        self._place_label()
        for edge, index in self.body.edges:
            self._add_edge({"from": self.node, **edge}, index)
        if self.option_edges:
            ids = ir.option_edge_ids(self.node, [(option["text"], edge["to"]) for option, edge, _ in self.option_edges])
            for default, (option, edge, index) in zip(ids, self.option_edges, strict=True):
                option["edge"] = edge.get("id", default)
                self.is_rich |= edge["to"].endswith("#")
                self._add_edge({"id": default, "from": self.node, **edge}, index)
        for edge, index in self.placed_edges:
            self._add_edge(edge, index)
