"""Cuts a resolved graph's nodes at their blocks, so that only edges branch.

A node that needs no cut stays as it is. Any other becomes parts that have no jump and no `continue`, and in which a
choice stands last and has the part's edges to itself. So expansion can cut such a part again anywhere.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from ..cancellation import checkpoint
from ..diagnostics import JsonPath
from ..graph import core, ir
from ..graph.conditions import negated
from ..graph.expressions import parts_of
from ..graph.ir import Document, Json
from ..names import UniqueNames
from . import model
from .faults import Findings, LinkFault
from .model import Variable
from .naming import option_id, part_names, part_node
from .scope import Scope

_CLAUSES = ("when", "once", "unmet", "unmetText", "origin")


def flatten(graph: Json, written: Document, scope: Scope, findings: Findings) -> Json:
    flat: Json = graph | {"nodes": {}, "edges": []}
    given = (part for part in parts_of(graph) if isinstance(part, dict) and "origin" in part and "id" in part)
    names, ids = UniqueNames(*graph["nodes"]), {part["id"] for part in given if isinstance(part["id"], str)}
    own_ids = {edge["id"] for edge in graph["edges"] if "id" in edge}
    leaving: dict[str, list[Json]] = {node: [] for node in graph["nodes"]}
    for edge in graph["edges"]:
        leaving[edge["from"]].append(edge)
    whole = set()
    for name, node in graph["nodes"].items():
        checkpoint()
        body = node["body"]
        if (graph["id"], name) in scope.counted:
            body = [_set({"flag": scope.visits(graph["id"], name), "op": "add", "value": 1}), *body]
        if any(model.needs_a_cut(part.get("op", ""), part) for part in (*body, *leaving[name])):
            part_name = part_names(name, written.graph["nodes"][name]["body"], own_ids)
            with findings.noting(written):
                _Cutter(flat, name, part_name, names, ids, scope).cut(body, leaving[name])
        else:
            flat["nodes"][name] = {"body": body}
            whole.add(name)
    flat["edges"][:0] = [edge for edge in graph["edges"] if edge["from"] in whole]
    return flat


def _set(*operations: Json, **fields: Any) -> Json:
    return {"op": core.SET, "args": {"ops": list(operations)}, **fields}


@dataclass
class _Cutter:
    """At any time the play is in the part `current`, or on the `loose` edges, which wait for a part to lead to."""

    flat: Json
    node: str
    part_names: dict[JsonPath, str]
    names: UniqueNames  # of the graph's nodes
    ids: set[str]  # of its edges
    scope: Scope
    current: str | None = None
    loose: list[Json] = field(default_factory=list)
    next_name: str = ""  # for the part that the next step starts
    origin: JsonPath = ()  # of the step or edge that is being added
    labels: dict[str, str] = field(default_factory=dict)  # the part that each starts
    by_id: dict[str, Json] = field(default_factory=dict)  # the edges that options name

    def cut(self, body: list[Json], edges: list[Json]) -> None:
        self.origin = ("nodes", self.node)
        self._enter(self.node)
        steps = [step for _, step in model.walk(body)]
        targets = (step["args"]["to"] for step in steps if step["op"] in (core.JUMP, core.JUMP_IF))
        self.labels = {label: self._claim(f"label-{label}") for label in dict.fromkeys(targets)}
        named = {
            option.get("edge") for step in steps if step["op"] == core.CHOICE for option in step["args"]["options"]
        }
        self.by_id = {edge["id"]: edge for edge in edges if "id" in edge and edge["id"] in named}
        self._body(body)
        if own := [edge for edge in edges if edge.get("id") not in self.by_id]:
            self._leave(own)
        elif self.loose:
            self._enter()

    def _claim(self, name: str) -> str:
        return self.names.claim(part_node(self.node, name))

    def _enter(self, part: str = "") -> str:
        """The part that the play is in, which is a new one if it is in none."""
        if self.current is None:
            self.current = part or self._claim(self.next_name or "unreachable")
            self.flat["nodes"][self.current] = {"body": [], "origin": self.origin}
            for edge in self.loose:
                edge["to"] = self.current
            self.loose, self.next_name = [], ""
        return self.current

    def _add(self, step: Json) -> None:
        self.flat["nodes"][self._enter()]["body"].append(step)

    def _edge(self, fields: Json) -> Json:
        self.origin = fields.get("origin", self.origin)
        edge = fields | {"from": self._enter()}
        if edge.get("once") and "id" not in edge:  # the engine's record of it must not rest on its position
            edge["id"] = self._new_id(option_id(self.node, f"to-{ir.slug(edge['to'])}"))
        self.flat["edges"].append(edge)
        return edge

    def _new_id(self, wanted: str) -> str:
        numbered = (f"{wanted}/{number}" for number in range(2, len(self.ids) + 3))
        self.ids.add(free := next(each for each in chain([wanted], numbered) if each not in self.ids))
        return free

    def _exits(self) -> list[Json]:
        """Leaves the current part. Returns the edges that wait for whatever comes next."""
        exits = [self._edge({})] if self.current else self.loose
        self.current, self.loose = None, []
        return exits

    def _go_on(self, loose: list[Json], name: str) -> None:
        self.current, self.loose, self.next_name = None, loose, name

    def _body(self, body: list[Json]) -> None:
        for step in body:
            self.origin = step.get("origin", self.origin)
            if step.get("label") in self.labels:
                self._go_on(self._exits(), "")
                self._enter(self.labels[step["label"]])
            self._step(step, self.part_names.get(step.get("origin", ()), ""))

    def _step(self, step: Json, name: str) -> None:
        op, args = step["op"], step.get("args", {})
        if "when" in step and op in (core.CHOICE, model.VARY):
            bare = {key: value for key, value in step.items() if key not in ("when", "label")}
            self._branches(
                [{"when": step["when"], "body": [bare], "origin": step["origin"]}], f"end-{name}", f"if-{name}"
            )
        elif op == model.IF:
            self._branches(args["branches"], name)
        elif op == core.CHOICE:
            self._choice(step, name)
        elif op == model.GO:
            self._go(args["edges"], name)
        elif op in (core.JUMP, core.JUMP_IF):
            self._go([args | {"to": self.labels[args["to"]], "origin": (*step["origin"], "args")}], name)
        elif op == model.VARY:
            (self._shuffle if args["mode"] == "shuffle" else self._in_turn)(step, name)
        elif op != model.LABEL:
            self._add(step | {"site": name} if op == model.CALL else step)
            if op in (core.END, model.RETURN) and "when" not in step:
                self.current = None

    def _branches(self, branches: list[Json], after: str, name: str = "") -> None:
        entries = [self._edge({key: branch[key] for key in _CLAUSES if key in branch}) for branch in branches]
        exits = [self._edge({})] if "when" in branches[-1] else []
        for branch, entry in zip(branches, entries, strict=True):
            exits += self._block(entry, branch["body"], name or self.part_names[branch["origin"]])
        self._go_on(exits, after)

    def _block(self, entry: Json, body: list[Json], name: str) -> list[Json]:
        self._go_on([entry], name)
        self._body(body)
        return self._exits()

    def _choice(self, step: Json, after: str) -> None:
        options, entries = step["args"]["options"], []
        for option in options:
            if option.get("edge") in self.by_id:
                entries.append(self._edge(self.by_id[option["edge"]]))
            else:
                name = self.part_names.get(option["origin"]) or ir.slug(ir.plain_text(option["text"]))
                clauses = {key: option[key] for key in _CLAUSES if key in option}
                entries.append(
                    self._edge({"id": option.get("id") or self._new_id(option_id(self.node, name)), **clauses})
                )
        plain = [{"text": option["text"], "edge": entry["id"]} for option, entry in zip(options, entries, strict=True)]
        self._add(step | {"args": step["args"] | {"options": plain}})
        exits = []
        for option, entry in zip(options, entries, strict=True):
            if "to" not in entry:
                exits += self._block(entry, option.get("body", []), self.part_names.get(option["origin"], ""))
        self._go_on(exits, after)

    def _leave(self, edges: list[Json]) -> None:
        if self.loose and len(edges) == 1 and edges[0].keys() <= {"from", "to", "origin"}:
            for edge in self.loose:  # a part would have nothing in it
                edge |= {"to": edges[0]["to"], "target_origin": edges[0]["origin"]}
        else:
            for edge in edges:
                self._edge(edge)

    def _go(self, edges: list[Json], after: str) -> None:
        self._leave(edges)
        if any(map(ir.is_always_open, edges)):
            self._go_on([], "")
        elif not any("weight" in edge for edge in edges):
            self._go_on([self._edge({})], after)
        elif any(edge.get("once") for edge in edges):
            message = (
                "these edges are drawn among and can all be spent, and no engine can tell when to go on below them"
            )
            remedy = "add an edge with a weight, and with no condition and no once"
            raise LinkFault("STORY_STRUCTURE", edges[0]["origin"], message, remedy)
        else:  # it would join the draw if it were open with them
            self._go_on([self._edge({"when": {"all": [negated(edge["when"]) for edge in edges]}})], after)

    def _memory(self, name: str, variable: Variable) -> str:
        return self.scope.generate(model.node_flag(model.TURN, self.flat["id"], self.node, name), variable)

    def _lines(self, step: Json) -> Iterator[list[Json]]:
        """For each text of a variation. An empty one shows nothing."""
        speaker = {"speaker": step["args"]["speaker"]} if "speaker" in step["args"] else {}
        for text in step["args"]["texts"]:
            yield [{"op": core.SAY, "args": {**speaker, "text": text}, "origin": step["origin"]}] * (text != "")

    def _in_turn(self, step: Json, name: str) -> None:
        count, origin = len(step["args"]["texts"]), step["origin"]
        turn = self._memory(name, Variable(0))
        self._add(_set({"flag": turn, "op": "add", "value": 1}, origin=origin))
        again = {"flag": turn, "op": "set", "value": 1 if step["args"]["mode"] == "cycle" else count}
        self._add(_set(again, when={"flag": turn, "op": "gt", "value": count}, origin=origin))
        for at, line in enumerate(self._lines(step), 1):
            for say in line:
                self._add(say | {"when": {"flag": turn, "op": "eq", "value": at}})

    def _shuffle(self, step: Json, name: str) -> None:
        """As from a deck of cards: no text comes again until all have been drawn."""
        lines, origin = list(self._lines(step)), step["origin"]
        drawn = [self._memory(f"{name}/{at}", Variable(False)) for at in range(1, len(lines) + 1)]
        is_empty = {"all": [{"flag": flag, "op": "eq", "value": True} for flag in drawn]}
        self._add(_set(*({"flag": flag, "op": "set", "value": False} for flag in drawn), when=is_empty, origin=origin))
        entries = [self._edge({"when": {"flag": flag, "op": "eq", "value": False}, "weight": 1}) for flag in drawn]
        exits = []
        for at, (flag, entry, line) in enumerate(zip(drawn, entries, lines, strict=True), 1):
            body = [_set({"flag": flag, "op": "set", "value": True}), *(say | {"drawn": at - 1} for say in line)]
            exits += self._block(entry, body, f"{name}/{at}")
        self._go_on(exits, f"after-{name}")
