"""What the names of a whole story stand for: its graphs, constants and variables, and what its other flags can hold."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import networkx as nx

from ..bytecode.values import INT_MAX
from ..diagnostics import JsonPath
from ..graph import actions, ir
from ..graph.expressions import Assignment, Read, Truth, flag_changed
from ..graph.ir import Document, FlagValue, Json
from ..suggestions import Suggestions
from . import model
from .dead_links import missing_node
from .faults import LinkFault
from .model import Variable

T = TypeVar("T", bound=Hashable)


class _Writes(NamedTuple):
    values: dict[str, set[tuple[type, FlagValue]]]  # or one like each that is computed; with types, since True == 1
    copies: "nx.DiGraph[str]"


class Scope:
    """The declarations are entered first, since what is inferred rests on them."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.graphs = {document.graph["id"]: document.graph for document in documents}
        self.constants: dict[str, FlagValue] = {}
        self.variables: dict[str, Variable] = {}
        self.counted: set[tuple[str, str]] = set()  # the nodes whose visits are asked for
        self.declarations: list[str] = []  # the names of both, as they were written
        self.declaring: set[str] = set()  # the namespaces that declare a flag
        self.undeclared: set[str] = set()  # the flags of those that have been warned of
        self.suggest = Suggestions()

    def declared(self, flag: str) -> Variable | None:
        variable = self.variables.get(flag)
        return variable if variable and variable.is_declared else None

    def generate(self, flag: str, variable: Variable) -> str:
        self.variables[flag] = variable
        return flag

    def visits(self, graph_id: str, node: str) -> str:
        """The flag that counts them, from now on."""
        self.counted.add((graph_id, node))
        return self.generate(model.node_flag(model.VISITS, graph_id, node), Variable(0, (0, INT_MAX)))

    def node(self, target: str, here: str, path: JsonPath, prefers_graph: bool = False) -> tuple[str, str]:
        """`graph#node`, `graph#`, or a bare name, which is either a node of the graph `here` or a graph."""
        graph_id, mark, node = target.partition("#")
        if not mark:
            graph_id, own = target if ":" in target else f"{ir.namespace_of(here)}:{target}", self.graphs[here]["nodes"]
            if target in own and not (prefers_graph and graph_id in self.graphs):
                return here, target
        if graph_id not in self.graphs:
            remedy = self._meant_graph(graph_id, here, not mark)
            what = f"graph {graph_id}" if mark else f"graph or node '{target}'"
            raise LinkFault("LINT_DEAD_LINK", path, f"there is no {what} in the written story", remedy)
        graph = self.graphs[graph_id]
        if node and node not in graph["nodes"]:
            raise LinkFault("LINT_DEAD_LINK", path, *missing_node(node, graph, self.suggest))
        return graph_id, node or graph["entry"]

    def _meant_graph(self, graph_id: str, here: str, may_be_a_node: bool) -> str:
        name = graph_id.partition(":")[2]
        if twin := next((other for other in self.graphs if other.partition(":")[2] == name), None):
            return f"there is {twin}: the first graph of each file needs its namespace, as in graph {graph_id}"
        names = [*self.graphs, *(self.graphs[here]["nodes"] if may_be_a_node else ())]
        otherwise = "give all of the story's files together; a script's graph is reached only by -> graph#start"
        return self.suggest(graph_id, names, ir.namespace_of(here)) or otherwise

    @cached_property
    def kinds(self) -> dict[str, set[type]]:
        """The types that each flag is given anywhere."""
        seeds = {flag: {kind_of(value) for _, value in values} for flag, values in self._writes.values.items()}
        seeds |= {flag: {type(variable.start)} for flag, variable in self.variables.items()}
        return _along(self._writes.copies, seeds, fixed=set(self.variables))

    @cached_property
    def names(self) -> dict[str, None]:
        """Of the constants, and of the flags that are given a value."""
        return dict.fromkeys([*self.kinds, *self.constants])

    @cached_property
    def strings(self) -> dict[str, set[str]]:
        """Those that can get into each flag."""
        seeds = {flag: {v for _, v in values if type(v) is str} for flag, values in self._writes.values.items()}
        for flag, variable in self.variables.items():
            if type(variable.start) is str:
                seeds.setdefault(flag, set()).add(variable.start)
        return _along(self._writes.copies, seeds, fixed=set())

    @cached_property
    def _writes(self) -> _Writes:
        values: dict[str, set[tuple[type, FlagValue]]] = defaultdict(set)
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
        return _Writes(values, copies)

    def _operations(self) -> Iterator[Json | Assignment]:
        for graph in self.graphs.values():
            for _, step in model.all_steps(graph):
                yield from ir.operations(step)
                if step["op"] == actions.READ and (flag := actions.flag_of(step)):
                    yield {"flag": flag, "op": "set", "value": 0}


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
