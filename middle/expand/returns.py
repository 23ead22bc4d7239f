"""Calls without a stack. No call can be reached again before it returns, so one flag for each callee is enough."""

from collections import defaultdict

from ..graph import core, ir
from ..rich import model
from ..rich.calls import Calls, Point
from .writer import Writer, is_set, test

_MAX_TESTED = 8  # callees at one `return`. Past that, all such returns share one node, which keeps the size linear


def caller_flag(callee: Point) -> str:
    """While the callee runs, it names the node to go back to."""
    return model.node_flag("caller", *callee)


class Returns:
    def __init__(self, calls: Calls, writers: dict[str, Writer]) -> None:
        self.calls, self.writers = calls, writers
        self._nodes = {(graph, node): writers[graph].claim(node, "return") for graph, node in calls.callees}
        self._callers: dict[Point, list[str]] = defaultdict(list)
        self._of_any: Point | None = None

    def call(self, out: Writer, target: str, back: str) -> None:
        callee = ir.split_target(out.id, target)
        self._callers[callee].append(f"{out.id}#{back}")
        out.set({caller_flag(callee): self._callers[callee][-1]})
        out.edge(target)
        out.start(back)
        out.unset(caller_flag(callee))

    def leave(self, out: Writer, here: Point) -> None:
        callees = self.calls.callees_with(here, _MAX_TESTED)
        if not callees:
            out.body.append({"op": core.END})
        elif len(callees) <= _MAX_TESTED:
            self._to_innermost(out, callees)
        else:
            self._of_any = self._of_any or (out.id, out.claim(here[1], "return-from-any"))
            out.edge("#".join(self._of_any))

    def finish(self) -> None:
        if self._of_any:
            self.writers[self._of_any[0]].start(self._of_any[1])
            self._to_innermost(self.writers[self._of_any[0]], self.calls.callees)
        for callee, node in self._nodes.items():
            out = self.writers[callee[0]]
            out.start(node)
            for back in self._callers[callee]:
                out.edge(back, when=test(caller_flag(callee), "eq", back))

    def _to_innermost(self, out: Writer, callees: list[Point]) -> None:
        """With none of them running, no edge is open, and the play ends."""
        for callee in callees:
            out.edge(f"{callee[0]}#{self._nodes[callee]}", when=is_set(caller_flag(callee)))
