"""What the names of a whole story stand for: its graphs, constants and variables, and what its other flags can hold."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

import networkx as nx

from ..diagnostics import JsonPath
from ..graph import core, ir
from ..graph.expressions import Assignment, Read, Truth, flag_changed
from ..graph.ir import Document, FlagValue, Json
from ..suggestions import Suggestions
from . import model
from .faults import LinkFault
from .model import Variable

T = TypeVar("T", bound=Hashable)


class Scope:
    """The declarations are entered first, since what is inferred rests on them."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.graphs = {document.graph["id"]: document.graph for document in documents}
        self.constants: dict[str, FlagValue] = {}
        self.variables: dict[str, Variable] = {}
        self.counted: set[tuple[str, str]] = set()  # the nodes whose visits are asked for
        self.suggest = Suggestions()

    def declared(self, flag: str) -> Variable | None:
        variable = self.variables.get(flag)
        return variable if variable and variable.is_declared else None

    def generate(self, namespace: str, name: str, variable: Variable) -> str:
        self.variables[flag := model.generated(namespace, name)] = variable
        return flag

    def node(self, target: str, here: str, path: JsonPath, prefers_graph: bool = False) -> tuple[str, str]:
        """`graph#node`, `graph#`, or a bare name, which is either a node of the graph `here` or a graph."""
        graph_id, mark, node = target.partition("#")
        if not mark:
            graph_id, own = target if ":" in target else f"{ir.namespace_of(here)}:{target}", self.graphs[here]["nodes"]
            if target in own and not (prefers_graph and graph_id in self.graphs):
                return here, target
        if graph_id not in self.graphs:
            names = [*self.graphs, *(() if mark else self.graphs[here]["nodes"])]
            remedy = self.suggest(graph_id, names, ir.namespace_of(here)) or "give all of the story's files together"
            what = f"graph {graph_id}" if mark else f"graph or node '{target}'"
            raise LinkFault("LINT_DEAD_LINK", path, f"there is no {what} in the written story", remedy)
        graph = self.graphs[graph_id]
        if node and node not in graph["nodes"]:
            remedy = self.suggest(node, graph["nodes"]) or f"its entry is '{graph['entry']}'"
            raise LinkFault("LINT_DEAD_LINK", path, f"there is no node '{node}' in {graph_id}", remedy)
        return graph_id, node or graph["entry"]

    @cached_property
    def kinds(self) -> dict[str, set[type]]:
        """The types that each flag is given anywhere."""
        seeds = {flag: {kind_of(value) for _, value in values} for flag, values in self._writes[0].items()}
        seeds |= {flag: {type(variable.start)} for flag, variable in self.variables.items()}
        return _along(self._writes[1], seeds, fixed=set(self.variables))

    @cached_property
    def strings(self) -> dict[str, set[str]]:
        """Those that can get into each flag."""
        seeds = {flag: {v for _, v in values if type(v) is str} for flag, values in self._writes[0].items()}
        for flag, variable in self.variables.items():
            if type(variable.start) is str:
                seeds.setdefault(flag, set()).add(variable.start)
        return _along(self._writes[1], seeds, fixed=set())

    @cached_property
    def _writes(self) -> tuple[dict[str, set[tuple[type, FlagValue]]], "nx.DiGraph[str]"]:
        """The constants that each flag is given, or one like each value that is computed; and what is copied where."""
        values: dict[str, set[tuple[type, FlagValue]]] = defaultdict(set)  # with their types, since True == 1
        copies: nx.DiGraph[str] = nx.DiGraph()
        for operation in self._operations():
            if not isinstance(operation, Assignment):
                value = None if operation["op"] == "unset" else operation.get("value", False)
            elif not isinstance(source := operation.value, Read):
                value = False if isinstance(source, Truth) else 0
            elif (value := self.constants.get(source.flag, None if operation.sign == "=" else 0)) is None:
                copies.add_edge(source.flag, operation.flag)
            if value is not None:
                values[flag_changed(operation)].add((type(value), value))
        return values, copies

    def _operations(self) -> Iterator[Json | Assignment]:
        for graph in self.graphs.values():
            for _, step in model.all_steps(graph):
                yield from step["args"]["ops"] if step["op"] == core.SET else ()


def kind_of(value: FlagValue) -> type:
    """The IR has one kind of number, so 2.0 is whole."""
    return int if type(value) is float and value.is_integer() else type(value)


def _along(copies: "nx.DiGraph[str]", seeds: dict[str, set[T]], fixed: set[str]) -> dict[str, set[T]]:
    """Each flag's own, and those of every flag that is copied into it."""
    found = defaultdict(set, seeds)
    pending = [(flag, set(items)) for flag, items in seeds.items() if flag in copies]
    while pending:
        source, items = pending.pop()
        for flag in copies.successors(source):
            if flag not in fixed and (new := items - found[flag]):
                found[flag] |= new
                pending.append((flag, new))
    return {flag: items for flag, items in found.items() if items}
