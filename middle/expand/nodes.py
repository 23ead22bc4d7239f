"""Expands the statements and edges of one flat graph."""

import math
from collections import defaultdict
from typing import Any

from ..diagnostics import JsonPath
from ..graph import core, ir
from ..graph.expressions import Assignment, Fill, Read, Truth, has_expression
from ..graph.ir import Document, FlagValue, Json
from ..names import digest, shorten
from ..rich import model
from ..rich.faults import Findings
from ..rich.flatten import needs_a_cut
from ..rich.link import Linked
from ..rich.model import Variable
from ..rich.naming import words_of
from .arithmetic import Calculator
from .conditions import Conditions
from .helpers import Helpers
from .returns import Returns
from .texts import Values, Variants, with_values
from .writer import Label, Writer, is_set

_EDGE_KEYS = ir.Edge.__annotations__.keys() - {"from", "to"}
_CROWDED = 2000  # instructions, after which a node has no sure room for all the variants of a line


class NodeExpander:
    def __init__(
        self,
        document: Document,
        out: Writer,
        story: Linked,
        variables: dict[str, Variable],
        helpers: Helpers,
        returns: Returns,
    ) -> None:
        self.document, self.out, self.variables, self.returns = document, out, variables, returns
        self.calculator = Calculator(out, helpers, variables, self._new_node)
        self.conditions = Conditions(self.calculator, story.strings)
        self.sources: dict[str, JsonPath] = {}  # for each node written, what it was written for
        self._node, self._topic = "", ""
        self._path: JsonPath = ()
        self._labels: dict[str, Label] = {}
        self._positions: dict[int, int] = {}  # of the author's edges in the flat graph, by those in the one written

    def expand(self, findings: Findings) -> None:
        for self._node, edges in ir.edges_by_node(self.document.graph).items():  # noqa: B020
            self.out.start(self._node)
            self.sources[self._node] = ("nodes", self._node)
            self._labels = defaultdict(Label)
            with findings.noting(self.document):
                self._expand_node(
                    self.document.graph["nodes"][self._node]["body"], [{**edge, "position": at} for at, edge in edges]
                )

        written = self.out.graph["edges"]
        written[:] = [
            written[at] for at in sorted(range(len(written)), key=lambda at: self._positions.get(at, math.inf))
        ]

    def _expand_node(self, body: list[Any], edges: list[Json]) -> None:
        for at, step in enumerate(body):
            self._path = ("nodes", self._node, "body", at)
            if "label" in step:
                self._labels[step["label"]].name = step["label"]
                self.out.place(self._labels[step["label"]])
            if step["op"] == core.CHOICE and has_expression([step, edges]):
                self._choice(step, edges)  # the last step, and these are its edges
                return
            self._begin(words_of([step.get("when"), step.get("args")]), step.get("site"))
            self._conditional(step)
        self._path = ("nodes", self._node)
        for edge in self._opened(edges):
            self._edge(edge)

    def _begin(self, words: str, site: str | None = None) -> None:
        """Starts a statement. The nodes that it needs are named after its words, or for a call after its site."""
        self._topic = site or f"{self._node.partition(model.MARK)[2]}/{words}".lstrip("/")
        self.calculator.forget()

    def _new_node(self, suffix: str = "") -> str:
        node = self.out.claim(self._node, "/".join(filter(None, (self._topic, suffix))))
        self.sources[node] = self._path
        return node

    def _conditional(self, step: Json) -> None:
        if "when" not in step:
            self._step(step)
        elif not needs_a_cut(step["op"], step.get("args")):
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
            self.out.body.append(_plain(step))

    def _say(self, step: Json) -> None:
        variants = Variants(self.conditions, step["args"], self._path)
        if variants.cases and len(self.out.body) > _CROWDED:
            self.out.edge(node := self._new_node(ir.slug(ir.plain_text(step["args"]["text"]))))
            self.out.start(node)
        variants.write(lambda values: self.out.body.append(with_values(_plain(step), values)))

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
            self.conditions.switch(value.flag, self.conditions.strings[value.flag], give)
        else:
            self.calculator.assign(assignment, value)
        self.out.place(done)

    def _opened(self, edges: list[Json]) -> list[Json]:
        """With their conditions worked out."""
        opened = []
        for edge in edges:
            self._begin(words_of(edge.get("when")))
            opened.append(edge | {"when": self.conditions.expanded(edge["when"])} if "when" in edge else edge)
        return opened

    def _edge(self, edge: Json) -> None:
        fields = {key: value for key, value in edge.items() if key in _EDGE_KEYS}
        if has_expression(fields.get("unmetText")):
            del fields["unmetText"]  # no option names this edge, so nothing shows it
        self._positions[len(self.out.graph["edges"])] = edge.get("position", 0)
        self.out.edge(edge["to"], **fields)

    def _choice(self, step: Json, edges: list[Json]) -> None:
        """A hint belongs to an edge, so one with values in it needs an edge for each variant."""
        by_id, written = {edge["id"]: edge for edge in self._opened(edges)}, dict[str, Json]()
        hints = {id_: edge["unmetText"] for id_, edge in by_id.items() if has_expression(edge.get("unmetText"))}
        taken = {id_: self._own_record(by_id[id_]) for id_ in hints if by_id[id_].get("once")}
        self._begin("choice")
        variants = Variants(self.conditions, [step["args"], hints, Fill(tuple(taken.values()))], self._path)
        if variants.cases and len(self.out.body) > _CROWDED:
            self.out.edge(node := self._new_node())
            self.out.start(node)

        def edge_for(id_: str, values: Values) -> Json:
            if id_ not in hints:
                return by_id[id_]
            edge = by_id[id_] | {"unmetText": with_values(hints[id_], values)}
            if id_ in taken and values[taken[id_]]:
                edge = {"to": edge["to"], "when": is_set(taken[id_].flag, False)}
            return edge | {"id": f"{shorten(id_, 100)}~{digest(repr(edge.get('unmetText')), 12)}"}

        def offer(values: Values) -> None:
            choice = with_values(_plain(step), values)
            for option in choice["args"]["options"]:
                edge = edge_for(option["edge"], values)
                option["edge"] = written.setdefault(edge["id"], edge)["id"]
            self.out.body.append(choice)

        records = {id_: (self.out.claim(self._node, f"take-{id_}"), by_id[id_]["to"]) for id_ in taken}
        by_id |= {id_: by_id[id_] | {"to": node, "once": False} for id_, (node, _) in records.items()}
        variants.write(offer, runs_on=False)
        for edge in written.values():
            self._edge(edge)
        for id_, (node, target) in records.items():
            self.out.start(node)
            self.out.set({taken[id_].flag: True})
            self.out.edge(target)

    def _own_record(self, edge: Json) -> Read:
        """Of whether a `once` option was taken, since the engine keeps one for each of its edges."""
        flag = self.out.scratch(shorten(f"taken/{self.out.id.partition(':')[2]}/{edge['id']}"))
        self.variables[flag] = Variable(False)
        return Read(flag, False)


def _plain(step: Json) -> Json:
    """Without what linking has noted."""
    plain = {key: value for key, value in step.items() if key in ("op", "args", "optional")}
    if step["op"] == core.CHOICE:
        options = [{"text": option["text"], "edge": option["edge"]} for option in step["args"]["options"]]
        plain["args"] = step["args"] | {"options": options}
    return plain
