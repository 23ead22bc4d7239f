"""A graph with what is known of it, and the calls between graphs."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

import networkx as nx

from ...middle.bytecode.opcodes import CALLMETHOD, CALLPARENT, CALLSTATIC
from ...middle.bytecode.script import GETTER, SETTER, STATE_FUNCTIONS, Function, ScriptObject, Site
from ...middle.bytecode.values import NAME
from ...middle.graph import ir
from ...middle.lift.init_chain import INIT_SUFFIX, is_init_chain
from ...middle.lift.status import Status
from ...middle.lift.tally import Tally, tally
from ...middle.rich import model
from ...middle.rich.start import is_idle
from ..psc.script import ScriptPrinter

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
    calls: dict[int, str] = field(default_factory=dict)  # the graph that each instruction of `function` calls
    knows_text: bool = True  # a pack of release 1 does not say which required calls would show text
    linked: tuple[ir.Graph, ir.Graph] | None = None  # of a rich story, whose `graph` is only to draw: written, and flat
    printer: ScriptPrinter | None = None  # of the owner
    flag_types: dict[str, str] = field(default_factory=dict)  # of the script's flags
    is_whole: bool = True  # its function has no other graph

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
    def is_counted(self) -> bool:
        """As the porting report counts: what an author wrote, once."""
        return not (self.is_generated or (self.site and _PART in self.graph["id"]))

    def exits(self) -> Iterator[tuple[str, str]]:
        """The graph and node of each edge into another graph."""
        targets = (ir.split_target(self.graph["id"], edge["to"]) for edge in self.graph["edges"])
        return (target for target in targets if target[0] != self.graph["id"])

    def story_calls(self) -> Iterator[tuple[str, str, str]]:
        """The node of each `call`, and the graph and node that it calls."""
        steps = ((node, cast(ir.Json, step)) for node, _, step in ir.steps(self.graph) if step["op"] == model.CALL)
        return ((node, *ir.split_target(self.graph["id"], step["callee"])) for node, step in steps)

    def callees(self) -> list[str]:
        return [*self.calls.values(), *(graph_id for _, graph_id, _ in self.story_calls())]


def tally_of(graphs: Iterable[AnnotatedGraph]) -> Tally:
    return tally(item.status for item in graphs if item.status and item.is_counted)


def find_calls(graphs: Collection[AnnotatedGraph]) -> None:
    """Fills in `calls`, by each object's declared type. In the game a child script or a state may override a call."""
    parents = {item.owner.name.lower(): item.owner.parent.lower() for item in graphs if item.owner}
    inheritance: nx.DiGraph[str] = nx.DiGraph(list(parents.items()))
    lineages = {script: list(nx.dfs_preorder_nodes(inheritance, script)) for script in parents}
    homes: dict[tuple[str, str], str] = {}
    for item in sorted(graphs, key=lambda item: bool(item.site and item.site.state)):
        if item.site and item.site.kind not in (GETTER, SETTER):
            homes.setdefault((item.site.object.lower(), item.site.name.lower()), item.graph["id"])
    members: dict[str, dict[str, str]] = {}
    for item in graphs:
        if not (item.owner and item.function):
            continue
        own = item.owner.name.lower()
        if own not in members:
            members[own] = {variable.name.lower(): variable.type for variable in item.owner.variables} | {"self": own}
        types = {name.lower(): type_name for name, type_name in (*item.function.locals, *item.function.params)}
        for position, (op, args, _) in enumerate(item.function.code):
            if op is CALLSTATIC:
                script, name = args[0].data, args[1].data
            elif op is CALLPARENT:
                script, name = parents[own], args[0].data
            elif op is CALLMETHOD and args[1].kind == NAME:
                variable = args[1].data.lower()
                script, name = types.get(variable) or members[own].get(variable, ""), args[0].data
            else:
                continue
            lineage = lineages.get(str(script).lower(), ())
            if home := next(filter(None, (homes.get((each, str(name).lower())) for each in lineage)), None):
                item.calls[position] = home
