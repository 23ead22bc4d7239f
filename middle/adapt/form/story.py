"""The routines of a story that is being simplified, by the ways into them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import networkx as nx

from .draft import Offer
from .queries import reachable, statements_from
from .statements import Block, Call, Goto, Roll, Routine, Set, Statement, walk
from .terms import Flag


@dataclass
class Story:
    roots: list[Routine]  # that the hub runs unasked
    offers: list[Offer] = field(default_factory=list)

    def entries(self) -> list[Routine]:
        return [*self.roots, *(offer.routine for offer in self.offers)]

    def routines(self) -> list[Routine]:
        """Each after those that it calls, but for cycles."""
        return reachable(self.entries())

    def statements(self) -> Iterator[Statement]:
        return statements_from(self.entries())


def call_graph(routines: list[Routine]) -> "nx.DiGraph[Routine]":
    graph: nx.DiGraph[Routine] = nx.DiGraph()
    graph.add_nodes_from(routines)
    graph.add_edges_from((routine, callee) for routine in routines for callee in routine.callees)
    return graph


def gathered(graph: "nx.DiGraph[Routine]", own: Mapping[Routine, set[Flag]]) -> dict[Routine, set[Flag]]:
    """Each routine's flags, with those of all that it leads to."""
    parts, found = nx.condensation(graph), dict[int, set[Flag]]()
    for part in reversed([*nx.topological_sort(parts)]):
        members = map(own.__getitem__, parts.nodes[part]["members"])
        found[part] = set[Flag]().union(*members, *map(found.__getitem__, parts.successors(part)))
    return {routine: found[part] for routine, part in parts.graph["mapping"].items()}


class Writes:
    """The flags that code may change, with all that it calls."""

    def __init__(self, routines: list[Routine]) -> None:
        changed = {r: {own.flag for own in r.statements if isinstance(own, Set | Roll)} for r in routines}
        self._of = gathered(call_graph(routines), changed)

    def of(self, block: Block) -> set[Flag]:
        flags = set[Flag]()
        for statement in walk(block):
            if isinstance(statement, Set | Roll):
                flags.add(statement.flag)
            elif isinstance(statement, Call | Goto):
                flags |= self._of[statement.routine]
        return flags

    def of_routine(self, routine: Routine) -> set[Flag]:
        return self._of[routine]
