"""A graph with what is known of it, and of the graphs around it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

from ...middle.bytecode.script import STATE_FUNCTIONS, Function, Site
from ...middle.graph import ir
from ...middle.graph.init_chain import INIT_SUFFIX, is_init_chain
from ...middle.lift.status import Status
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
    site: Site | None = None
    function: Function | None = None
    origins: Mapping[str, Sequence[int]] = field(default_factory=dict)
    calls: dict[int, Callees] = field(default_factory=dict)  # by the position of the instruction in `function`
    knows_text: bool = True  # a pack of release 1 does not say which required calls would show text
    linked: tuple[ir.Graph, ir.Graph] | None = None  # of a rich story, whose `graph` is only to draw: written, and flat
    printer: ScriptPrinter | None = None  # of the object that has the function
    flag_types: dict[str, str] = field(default_factory=dict)  # of the script's flags
    is_whole: bool = True  # its function has no other graph
    overrides: dict[int, Callees] = field(default_factory=dict)  # of its calls, in child scripts

    @property
    def name(self) -> str:
        """Within its script."""
        if self.site:
            return function_name(self.graph["id"], self.site)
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
        return bool(self.site) and is_later_part(self.graph["id"])

    @property
    def is_counted(self) -> bool:
        """As the porting report counts: what an author wrote, once."""
        return not (self.is_generated or self.is_later_part)

    def story_calls(self) -> Iterator[tuple[str, str, str]]:
        """The node of each `call`, and the graph and node that it calls."""
        steps = ((node, cast(ir.Json, step)) for node, _, step in ir.steps(self.graph) if step["op"] == model.CALL)
        return ((node, *ir.split_target(self.graph["id"], step["callee"])) for node, step in steps)

    def jumps(self, sites: Mapping[str, Site]) -> list[str]:
        """The graphs that its edges lead to. A function's edge to one that it does not call is an inlined copy's."""
        targets, callees = [graph_id for _, graph_id, _ in exits_of(self.graph)], set(self.callees())
        if not (self.function and self.function.code):
            return targets
        return [other for other in targets if other not in sites or is_later_part(other) or other in callees]

    def callees(self) -> list[str]:
        """Once for each call."""
        in_code = (graph_id for versions in self.calls.values() for graph_id in versions)
        return [*in_code, *(graph_id for _, graph_id, _ in self.story_calls())]

    def find_calls(self, resolver: CallResolver) -> None:
        """Fills in `calls` and `overrides`."""
        if self.function and self.printer and not self.is_later_part:
            calls = list(resolver.calls(self.function, self.printer.members))
            self.calls = {call.position: call.callees for call in calls if call.callees}
            self.overrides = {call.position: call.overrides for call in calls if call.overrides}


class Surroundings:
    """What one script's diagrams need to know of the rest."""

    def __init__(self, graphs: Mapping[str, AnnotatedGraph], sites: Mapping[str, Site]) -> None:
        """`graphs` are those at either end of an edge that leaves a script. `sites` are of all functions' graphs."""
        self.graphs, self.sites, self.entry_points = graphs, sites, entry_points(graphs.values())


def entry_points(graphs: Iterable[AnnotatedGraph]) -> dict[str, set[str]]:
    """For each graph, the nodes that the others among these lead to, and that any of them calls."""
    nodes = defaultdict(set)
    for item in graphs:
        for _, graph_id, node in (*exits_of(item.graph), *item.story_calls()):
            nodes[graph_id].add(node)
    return nodes


def exits_of(graph: ir.Graph) -> Iterator[tuple[str, str, str]]:
    """The node of each edge into another graph, and the graph and node that it leads to."""
    for edge in graph["edges"]:
        if "#" in edge["to"] and (target := ir.split_target(graph["id"], edge["to"]))[0] != graph["id"]:
            yield edge["from"], *target


def function_name(graph_id: str, site: Site) -> str:
    _, is_part, part = graph_id.rpartition(_PART)
    return str(site).removeprefix(f"{site.object}.") + (f" (part {part})" if is_part else "")


def is_later_part(graph_id: str) -> bool:
    """Of a function that is too large for one graph."""
    return _PART in graph_id
