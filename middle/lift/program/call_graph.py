"""Which function may call which, across the given scripts.

A call may run any version of a function in a script's ancestors and descendants. An edge for each would make the graph
quadratic in the depth of inheritance, so calls share *dispatch nodes*, which stand for all the versions above or below.
"""

import networkx as nx

from .hierarchy import Hierarchy, Key

_ABOVE, _BELOW = "above ", "below "  # before a script's name, which has no space


class CallGraph:
    def __init__(self, scripts: Hierarchy) -> None:
        self.scripts = scripts
        self.callers: nx.DiGraph[Key] = nx.DiGraph()  # from a callee to what calls it
        self.dispatches: set[tuple[Key, Key]] = set()  # each dispatch node, with each node that it stands for
        self._built: set[Key] = set()

    def is_function(self, node: Key) -> bool:
        return node not in self._built

    def add_call(self, caller: Key, script: str, name: str, kind: int) -> list[Key]:
        """Returns the nodes that it now calls."""
        callees = self.scripts.targets(script, name, kind)
        if len(callees) > 1:
            callees = [self._above(script, name, kind), self._below(script, name, kind)]
        self.callers.add_edges_from((callee, caller) for callee in callees)
        return callees

    def _above(self, script: str, name: str, kind: int) -> Key:
        for item in self.scripts.lineage(script)[0]:
            if (node := (_ABOVE + item.name.lower(), name, kind)) in self._built:
                break
            self._built.add(node)
            if (name, kind) in item.functions:
                self._stand_for(node, (item.name.lower(), name, kind))
            if item.parent.lower() in self.scripts.outlines:
                self._stand_for(node, (_ABOVE + item.parent.lower(), name, kind))
        return _ABOVE + script, name, kind

    def _below(self, script: str, name: str, kind: int) -> Key:
        if (top := (_BELOW + script, name, kind)) not in self._built:
            self._built.add(top)
            for item in self.scripts.descendants(script):
                parent, own = (_BELOW + item.parent.lower(), name, kind), (_BELOW + item.name.lower(), name, kind)
                self._built.add(own)
                self._stand_for(parent, own)
                if (name, kind) in item.functions:
                    self._stand_for(parent, (item.name.lower(), name, kind))
        return top

    def _stand_for(self, node: Key, other: Key) -> None:
        if (node, other) not in self.dispatches:
            self.dispatches.add((node, other))
            self.callers.add_edge(other, node)
