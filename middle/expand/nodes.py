"""Expands the statements and edges of one flat graph."""

import math
from collections import defaultdict
from typing import Any, cast

from ..cancellation import checkpoint
from ..diagnostics import JsonPath
from ..graph import core, ir
from ..graph.expressions import Assignment, Read, Truth, has_expression
from ..graph.ir import Document, FlagValue, Json
from ..rich import model
from ..rich.faults import Findings, LinkFault
from ..rich.link import Linked
from ..rich.model import Variable
from ..rich.naming import words_of
from .arithmetic import Calculator
from .conditions import Conditions
from .helpers import Helpers
from .hints import OptionEdges
from .returns import Returns
from .texts import Values, Variants, with_values
from .writer import Label, Writer

_EDGE_KEYS = ir.Edge.__annotations__.keys() - {"from", "to"}
_CROWDED = 2000  # instructions, after which a node has no sure room for all the variants of a line


class NodeExpander:
    def __init__(
        self,
        document: Document,
        shown: ir.Graph,
        out: Writer,
        story: Linked,
        variables: dict[str, Variable],
        helpers: Helpers,
        returns: Returns,
    ) -> None:
        self.document, self.out, self.variables, self.returns = document, out, variables, returns
        self.shown = shown  # the same graph, with the texts to write
        self._shown_step: Any = None
        self.calculator = Calculator(out, helpers, variables, self._new_node)
        self.conditions = Conditions(self.calculator, story.strings)
        self.sources: dict[str, JsonPath] = {}  # for each node written, what it was written for
        self._node = ""
        self._subject: Any = None  # of the statement that is being written
        self._site: str | None = None
        self._path: JsonPath = ()
        self._labels: dict[str, Label] = {}
        self._positions: dict[int, int] = {}  # of the author's edges in the flat graph, by those in the one written

    def expand(self, findings: Findings) -> None:
        for node, edges in ir.edges_by_node(self.document.graph).items():
            checkpoint()
            with findings.noting(self.document):
                try:
                    shown = self.shown["edges"]
                    self._expand_node(
                        node, [{**shown[at], "position": at, "hint": e.get("unmetText")} for at, e in edges]
                    )
                except LinkFault as fault:
                    fault.path = self._path
                    raise
        written = self.out.graph["edges"]
        order = sorted(range(len(written)), key=lambda at: self._positions.get(at, math.inf))
        written[:] = [written[at] for at in order]

    def _expand_node(self, node: str, edges: list[Json]) -> None:
        self._node, self._labels, self.sources[node] = node, defaultdict(Label), ("nodes", node)
        self.out.start(node)
        for at, step in enumerate(cast(list[Json], self.document.graph["nodes"][node]["body"])):
            self._path, self._shown_step = ("nodes", node, "body", at), self.shown["nodes"][node]["body"][at]
            if "label" in step:
                self._labels[step["label"]].name = step["label"]
                self.out.place(self._labels[step["label"]])
            if step["op"] == core.CHOICE and has_expression([step, edges]):
                self._choice(step, edges)  # the last step, and these are its edges
                return
            computed = step["args"] if step["op"] in (core.SET, core.SAY) else None
            self._begin([step.get("when"), computed], step.get("site"))
            self._conditional(step)
        for edge in self._opened(edges):
            self._edge(edge)

    def _begin(self, subject: Any, site: str | None = None) -> None:
        """Starts a statement. Its nodes are named after `subject` or the words in it, or for a call after its site."""
        self._subject, self._site = subject, site
        self.calculator.forget()

    def _new_node(self, suffix: str = "") -> str:
        words = self._subject if isinstance(self._subject, str) else words_of(self._subject)
        topic = self._site or f"{self._node.partition(model.MARK)[2]}/{words}".lstrip("/")
        node = self.out.claim(self._node, "/".join(filter(None, (topic, suffix))))
        self.sources[node] = self._path
        return node

    def _conditional(self, step: Json) -> None:
        if "when" not in step:
            self._step(step)
        elif not model.needs_a_cut(step["op"], step.get("args")):
            with self.out.unless(self.conditions.expanded(step["when"], truth=False)):
                self._step(step)
        else:
            when, inside, after = self.conditions.expanded(step["when"]), self._new_node("if"), self._new_node("end-if")
            self.out.edge(inside, when=when)
            self.out.edge(after)
            self.out.start(inside)
            self._step(step)
            if step["op"] != model.RETURN:
                self.out.edge(after)
            self.out.start(after)

    def _step(self, step: Json) -> None:
        op, args = step["op"], step.get("args", {})
        if op == core.SET:
            self._changes(step)
        elif op in (core.JUMP, core.JUMP_IF):
            self.out.jump(self._labels[args["to"]], self.conditions.expanded(args["when"]) if "when" in args else None)
            self.out.body[-1] |= {key: step[key] for key in step.keys() & {"optional"}}
        elif op == core.SAY:
            self._say(step)
        elif op == model.CALL:
            self.returns.call(self.out, args["to"], self._new_node())
        elif op == model.RETURN:
            self.returns.leave(self.out, (self.out.id, self._node))
        elif op != model.LABEL:
            self.out.body.append(_plain(self._shown_step))

    def _say(self, step: Json) -> None:
        variants = self._variants(step["args"])
        variants.write(lambda values: self.out.body.append(with_values(_plain(self._shown_step), values)))

    def _variants(self, shown: Any) -> Variants:
        variants = Variants(self.conditions, shown)
        if variants.cases and len(self.out.body) > _CROWDED:
            self.out.edge(node := self._new_node())
            self.out.start(node)
        return variants

    def _changes(self, step: Json) -> None:
        waiting: list[Json] = []  # those that can share an instruction

        def flush() -> None:
            if waiting:
                self.out.body.append(_plain(step) | {"args": {"ops": waiting.copy()}})
                waiting.clear()

        for operation in step["args"]["ops"]:
            if isinstance(operation, Assignment):
                flush()
                self.calculator.forget()
                self._assign(operation)
                continue
            variable = self.variables.get(operation["flag"])
            if variable and variable.is_declared and operation["op"] != "set":
                flush()
                self.out.ensure(operation["flag"], variable.start)
            waiting.append(operation)
        flush()

    def _assign(self, assignment: Assignment) -> None:
        flag, value, done = assignment.flag, assignment.value, Label()

        def give(constant: FlagValue) -> None:
            self.out.set({flag: constant})
            self.out.jump(done)

        if isinstance(value, Truth):
            with self.out.unless(self.conditions.expanded(value.condition)):
                give(False)
            self.out.set({flag: True})
        elif isinstance(value, Read) and type(value.default) is str:
            self.conditions.switch(value.flag, self.conditions.values_of(value.flag), give)
        else:
            self.calculator.assign(assignment, value)
        self.out.place(done)

    def _opened(self, edges: list[Json]) -> list[Json]:
        """With their conditions worked out."""
        opened = []
        for edge in edges:
            self._path = ("edges", edge["position"])
            self._begin(edge.get("when"))
            opened.append(edge | {"when": self.conditions.expanded(edge["when"])} if "when" in edge else edge)
        return opened

    def _edge(self, edge: Json) -> None:
        fields = {key: value for key, value in edge.items() if key in _EDGE_KEYS}
        if has_expression(fields.get("unmetText")):
            del fields["unmetText"]  # no option names this edge, so nothing shows it
        self._positions[len(self.out.graph["edges"])] = edge.get("position", 0)
        self.out.edge(edge["to"], **fields)

    def _choice(self, step: Json, edges: list[Json]) -> None:
        path, options = self._path, OptionEdges(self.out, self._opened(edges), self.variables)
        self._path = path
        self._begin("choice")

        def offer(values: Values) -> None:
            choice = with_values(_plain(self._shown_step), values)
            for option in choice["args"]["options"]:
                option["edge"] = options.id_for(option["edge"], values)
            self.out.body.append(choice)

        self._variants([step["args"], options.texts]).write(offer, runs_on=False)
        for edge in options.used.values():
            self._edge(edge)
        options.write_ways_out()


def _plain(step: Json) -> Json:
    """Without what linking has noted."""
    plain = {key: value for key, value in step.items() if key in ("op", "args", "optional")}
    if step["op"] == core.CHOICE:
        options = [{"text": option["text"], "edge": option["edge"]} for option in step["args"]["options"]]
        plain["args"] = step["args"] | {"options": options}
    return plain
