"""The helper graphs of one namespace. A routine is a node of one, is written at its first call, and calls no other."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ..bytecode.values import INT_MAX
from ..graph import ir
from ..rich import model
from .writer import Writer, test

_RETURN = "return"
_FAN_OUT = 4  # of the search for the caller


@dataclass(slots=True)
class _Helper:
    out: Writer
    callers: dict[int, str] = field(default_factory=dict)  # where to go back to, by the number that says so


class Helpers:
    def __init__(self, namespace: str) -> None:
        self.namespace, self._caller = namespace, model.generated(namespace, "caller")
        self._helpers: dict[str, _Helper] = {}

    def call(self, out: Writer, back: str, graph: str, routine: str, write: Callable[[Writer], None]) -> None:
        """Leaves the node of `out`, and goes on in its new node `back`."""
        graph_id = model.generated(self.namespace, graph)
        if graph_id not in self._helpers:
            self._helpers[graph_id] = _Helper(Writer(graph_id, routine, []))
        helper, target = self._helpers[graph_id], f"{out.id}#{back}"
        if routine not in helper.out.graph["nodes"]:
            helper.out.start(routine)
            write(helper.out)
            helper.out.edge(_RETURN)
        number = zlib.crc32(target.encode()) % INT_MAX  # made from the name, and ordered so that it can be searched for
        while number in helper.callers:
            number += 1
        helper.callers[number] = target
        out.set({self._caller: number})
        out.edge(f"{graph_id}#{routine}")
        out.start(back)

    def graphs(self) -> Iterator[ir.Graph]:
        for _, helper in sorted(self._helpers.items()):
            self._return(helper, _RETURN, sorted(helper.callers))
            helper.out.finish()
            yield helper.out.graph

    def _return(self, helper: _Helper, node: str, numbers: list[int]) -> None:
        size = -(-len(numbers) // _FAN_OUT)
        groups = [numbers[start : start + size] for start in range(0, len(numbers), size)]
        helper.out.start(node)
        for at, group in enumerate(groups, 1):
            target = helper.callers[group[0]] if len(group) == 1 else f"{node}/{at}"
            helper.out.edge(target, **{"when": test(self._caller, "le", group[-1])} if at < len(groups) else {})
        for at, group in enumerate(groups, 1):
            if len(group) > 1:
                self._return(helper, f"{node}/{at}", group)
