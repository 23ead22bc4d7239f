"""Writes a graph of core instructions, a node at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

from ..graph import core, ir
from ..graph.ir import FlagValue, Json
from ..names import UniqueNames
from ..rich import model
from ..rich.naming import part_node


@dataclass(slots=True, eq=False)
class Label:
    name: str = ""  # the author's, if it has one
    at: int = -1


def test(flag: str, op: str, value: FlagValue) -> Json:
    return {"flag": flag, "op": op, "value": value}


def is_set(flag: str, truth: bool = True) -> Json:
    return {"flag": flag, "op": "set" if truth else "unset"}


class Writer:
    def __init__(self, graph_id: str, entry: str, taken: list[str], version: str = ir.VERSIONS[0]) -> None:
        self.graph = ir.Graph(ir=version, id=graph_id, entry=entry, nodes={}, edges=[])
        self.id, self.namespace = graph_id, ir.namespace_of(graph_id)
        self.node = ""
        self.body: list[Json] = []
        self._names = UniqueNames(*taken)
        self._labels: list[Label] = []
        self._jumps: list[tuple[Json, Label]] = []

    def scratch(self, name: str) -> str:
        return model.generated(self.namespace, name)

    def claim(self, node: str, name: str) -> str:
        """A new node's id, for a part of the author's `node`."""
        return self._names.claim(part_node(model.written_node(node), name))

    def start(self, node: str) -> None:
        self.finish()
        self.node, self.body = node, []
        self.graph["nodes"][node] = {"body": cast(list[ir.Step], self.body)}

    def finish(self) -> None:
        """Gives the node's labels their names."""
        wanted = {label for _, label in self._jumps}
        for label in sorted(self._labels, key=lambda label: not label.name):
            if label.at == len(self.body) and label in wanted:  # a label needs an instruction, and a wait would show
                self.unset(self.scratch(model.ALWAYS))
            if label.at < len(self.body) and (label.name or label in wanted):
                self.body[label.at].setdefault("label", label.name or f"{model.MARK}{label.at}")
        for args, label in self._jumps:
            args["to"] = self.body[label.at]["label"]
        self._labels, self._jumps = [], []

    def edge(self, to: str, **fields: Any) -> None:
        self.graph["edges"].append(cast(ir.Edge, {"from": self.node, "to": to, **fields}))

    def change(self, *operations: Json) -> None:
        for start in range(0, len(operations), ir.MAX_SET_OPS):
            self.body.append({"op": core.SET, "args": {"ops": [*operations[start : start + ir.MAX_SET_OPS]]}})

    def set(self, values: dict[str, FlagValue]) -> None:
        self.change(*({"flag": flag, "op": "set", "value": value} for flag, value in values.items()))

    def add(self, amounts: dict[str, int]) -> None:
        self.change(*({"flag": flag, "op": "add", "value": amount} for flag, amount in amounts.items() if amount))

    def unset(self, *flags: str) -> None:
        self.change(*({"flag": flag, "op": "unset"} for flag in flags))

    def place(self, label: Label) -> None:
        label.at = len(self.body)
        self._labels.append(label)

    def jump(self, label: Label, when: Json | None = None) -> None:
        self.body.append({"op": core.JUMP_IF, "args": {"when": when}} if when else {"op": core.JUMP, "args": {}})
        self._jumps.append((self.body[-1]["args"], label))

    @contextmanager
    def unless(self, condition: Json) -> Iterator[None]:
        """What is written inside must not start a node."""
        self.jump(past := Label(), condition)
        yield
        self.place(past)

    def ensure(self, flag: str, start: FlagValue) -> None:
        with self.unless(is_set(flag)):
            self.set({flag: start})
