"""A graph with what is known of it, and the calls between graphs."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

from ...middle.bytecode.script import STATE_FUNCTIONS, Function, ScriptObject, Site
from ...middle.graph import ir
from ...middle.lift.init_chain import INIT_SUFFIX, is_init_chain
from ...middle.lift.status import Status
from ...middle.lift.tally import Tally, tally
from ...middle.rich import model
from ...middle.rich.start import is_idle
from ..psc.script import ScriptPrinter
from .xref.calls import Callees, CallResolver

_PART = "@-part"


@dataclass(slots=True)
class AnnotatedGraph:
    graph: ir.Graph
    status: Status | None  # None for an exact graph, which is not meant to play
    script: str = ""
    owner: ScriptObject | None = None
    site: Site | None = None
    function: Function | None = None
    origins: Mapping[str, Sequence[int]] = field(default_factory=dict)
    calls: dict[int, Callees] = field(default_factory=dict)  # by the position of the instruction in `function`
    knows_text: bool = True  # a pack of release 1 does not say which required calls would show text
    linked: tuple[ir.Graph, ir.Graph] | None = None  # of a rich story, whose `graph` is only to draw: written, and flat
    printer: ScriptPrinter | None = None  # of the owner
    flag_types: dict[str, str] = field(default_factory=dict)  # of the script's flags
    is_whole: bool = True  # its function has no other graph
    overrides: dict[int, Callees] = field(default_factory=dict)  # of its calls, in child scripts

    @property
    def name(self) -> str:
        """Within its script."""
        if self.site:
            _, is_part, part = self.graph["id"].rpartition(_PART)
            return str(self.site).removeprefix(f"{self.site.object}.") + (f" (part {part})" if is_part else "")
        return "starting values" if self.script else self.graph["id"]

    @property
    def title(self) -> str:
        return f"{self.script}{'.' if self.site else ': '}{self.name}" if self.script else self.name

    @property
    def is_generated(self) -> bool:
        """Made by a compiler, and not by the author."""
        if self.site:
            return self.site.name.lower() in STATE_FUNCTIONS
        if model.is_generated(self.graph["id"]) or (self.linked and is_idle(self.graph)):
            return True
        return is_init_chain(self.graph) or (bool(self.script) and self.graph["id"].endswith(INIT_SUFFIX))

    @property
    def is_later_part(self) -> bool:
        """Of a function that is too large for one graph."""
        return bool(self.site) and _PART in self.graph["id"]

    @property
    def is_counted(self) -> bool:
        """As the porting report counts: what an author wrote, once."""
        return not (self.is_generated or self.is_later_part)

    def exits(self) -> Iterator[tuple[str, str]]:
        """The graph and node of each edge into another graph."""
        targets = (ir.split_target(self.graph["id"], edge["to"]) for edge in self.graph["edges"])
        return (target for target in targets if target[0] != self.graph["id"])

    def story_calls(self) -> Iterator[tuple[str, str, str]]:
        """The node of each `call`, and the graph and node that it calls."""
        steps = ((node, cast(ir.Json, step)) for node, _, step in ir.steps(self.graph) if step["op"] == model.CALL)
        return ((node, *ir.split_target(self.graph["id"], step["callee"])) for node, step in steps)

    def jumps(self, graphs: Mapping[str, "AnnotatedGraph"]) -> list[str]:
        """The graphs that its edges lead to. A function's edge to one that it does not call is an inlined copy's."""
        callees, has_code = set(self.callees()), bool(self.function and self.function.code)

        def is_own(there: AnnotatedGraph | None) -> bool:
            if has_code and there and there.site:
                return there.is_later_part or there.graph["id"] in callees
            return True

        return [graph_id for graph_id, _ in self.exits() if is_own(graphs.get(graph_id))]

    def callees(self) -> list[str]:
        """Once for each call."""
        in_code = (graph_id for versions in self.calls.values() for graph_id in versions)
        return [*in_code, *(graph_id for _, graph_id, _ in self.story_calls())]


def tally_of(graphs: Iterable[AnnotatedGraph]) -> Tally:
    return tally(item.status for item in graphs if item.status and item.is_counted)


def find_calls(graphs: Collection[AnnotatedGraph]) -> None:
    """Fills in `calls` and `overrides`."""
    functions = [item for item in graphs if not item.is_later_part]
    resolver = CallResolver(
        {item.owner.name.lower(): item.owner for item in functions if item.owner},
        {item.site.folded(): item.graph["id"] for item in reversed(functions) if item.site},
    )
    for item in functions:
        if item.function and item.printer:
            calls = list(resolver.calls(item.function, item.printer.members))
            item.calls = {call.position: call.callees for call in calls if call.callees}
            item.overrides = {call.position: call.overrides for call in calls if call.overrides}
