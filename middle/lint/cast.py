"""Warns of a `change` with no asset for a cast member who is not on stage: an engine takes it for a `show`."""

from collections.abc import Iterator

import networkx as nx

from ..diagnostics import Diagnostic
from ..digraphs import reachable_from
from ..graph import core, ir
from ..rich import model
from .dataflow import EVERY_FACT, reaching
from .story import Node, Story, may_branch, step_graph

_Point = tuple[Node, int]  # before the instruction at that position


def cast_warnings(story: Story) -> Iterator[Diagnostic]:
    casts = {(node, at): step["args"] for node in story.nodes.values() for at, step in node.live_steps(core.CAST)}
    changes = {point: args["id"] for point, args in casts.items() if args["action"] == "change" and "asset" not in args}
    if not changes:
        return
    cast = _Cast(story, casts, changes)
    absent, present = cast.absent_on_a_certain_path(), cast.present_on_any_path()
    ever_shown, reported = dict.fromkeys(args["id"] for args in casts.values() if _shows(args)), set()
    for (node, at), member in changes.items():
        bit, is_never_shown = cast.bits[member], member not in ever_shown and story.is_closed
        is_off_stage = absent.get((node, at), 0) & bit or not present.get((node, at), EVERY_FACT) & bit
        if member not in reported and (is_never_shown or is_off_stage):
            reported.add(member)  # one `show` may mend them all
            message = f"'{member}' can be off stage here, and then a change needs an asset"
            remedy = story.suggest(member, ever_shown) if is_never_shown else ""
            path = (*node.path(at), "args", "id")
            yield node.warn("LINT_OFF_STAGE", path, message, remedy or "show them first, or give the asset")


class _Cast:
    """Who is on stage at each point, with a bit for each member that is changed somewhere."""

    def __init__(self, story: Story, casts: dict[_Point, ir.Json], changes: dict[_Point, str]) -> None:
        self.story = story
        self.bits = {member: 1 << at for at, member in enumerate(dict.fromkeys(changes.values()))}
        self.shows = {point: self.bits.get(args["id"], 0) for point, args in casts.items() if _shows(args)}
        hides = ((node, at) for (node, at), args in casts.items() if args["action"] == "hide")
        self.hides = {
            (node, at): self.bits.get(casts[node, at]["id"], 0) for node, at in hides if "when" not in node.body[at]
        }
        self.calls = {(node, at): EVERY_FACT for node in story.nodes.values() for at, _ in node.live_steps(model.CALL)}
        self.at_start = sum({bit for (node, _), bit in self.shows.items() if node.is_init})

    def absent_on_a_certain_path(self) -> dict[_Point, int]:
        born = _after(self.hides)
        if self.story.start:
            born[self.story.start, 0] = ~self.at_start
        return reaching(_flow(self.story, is_certain=True), born, self.shows | self.calls)

    def present_on_any_path(self) -> dict[_Point, int]:
        """For the points that a play from the start can reach. Anyone may be left on stage by an earlier play."""
        start = self.story.start
        if not (start and self.story.is_closed):
            return {}
        flow = _flow(self.story, is_certain=False)
        entered = (node for node in self.story.entries if not node.incoming or node in self.story.callees)
        born = _after(self.shows | self.calls) | {(node, 0): EVERY_FACT for node in entered}
        present = reaching(flow, born | {(start, 0): self.at_start}, self.hides, if_unsettled=EVERY_FACT)
        return {point: present[point] for point in reachable_from(flow, [(start, 0)])}


def _shows(args: ir.Json) -> bool:
    return args["action"] in ("show", "change") and "asset" in args


def _after(facts: dict[_Point, int]) -> dict[_Point, int]:
    return {(node, at + 1): bits for (node, at), bits in facts.items()}


def _flow(story: Story, is_certain: bool) -> "nx.DiGraph[_Point]":
    """The ways that a play can go: whatever its flags hold, or with some flags."""
    flow: nx.DiGraph[_Point] = nx.DiGraph()
    flow.add_nodes_from((node, 0) for node in story.nodes.values())
    for node in story.nodes.values():
        steps = step_graph(node.body).edges
        flow.add_edges_from(
            ((node, at), (node, to)) for at, to in steps if not (is_certain and may_branch(node.body[at]))
        )
        edges = node.certain_edges() if is_certain else node.feasible_edges
        options = {edge.data["id"]: edge.target for edge in edges if edge.is_option}
        for at, step in node.live_steps(core.CHOICE):
            targets = (options.get(option["edge"]) for option in step["args"]["options"])
            flow.add_edges_from(((node, at), (target, 0)) for target in targets if target)
        last = (edge.target for edge in edges if edge.is_default and not (is_certain and edge.is_option))
        flow.add_edges_from(((node, len(node.body)), (target, 0)) for target in last if target)
    return flow
