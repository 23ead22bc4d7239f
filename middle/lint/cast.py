"""Warns of a `change` with no asset for a cast member who is not on stage: an engine takes it for a `show`."""

from collections.abc import Iterator

import networkx as nx

from ..diagnostics import Diagnostic
from ..graph import core, ir
from .dataflow import surviving
from .story import Node, Story, step_graph

_Point = tuple[Node, int]  # before the instruction at that position


def cast_warnings(story: Story) -> Iterator[Diagnostic]:
    casts = {(node, at): step["args"] for node in story.nodes.values() for at, step in node.live_steps(core.CAST)}
    changes = {point: args["id"] for point, args in casts.items() if args["action"] == "change" and "asset" not in args}
    if not changes:
        return
    bits = {member: 1 << at for at, member in enumerate(dict.fromkeys(changes.values()))}
    shows = {point: args["id"] for point, args in casts.items() if _shows(args)}
    offstage = {(n, at + 1): bits.get(args["id"], 0) for (n, at), args in casts.items() if args["action"] == "hide"}
    if story.start:
        shown_first = {member for (node, _), member in shows.items() if node.is_init}
        offstage[story.start, 0] = sum(bit for member, bit in bits.items() if member not in shown_first)
    killed = {point: bits.get(member, 0) for point, member in (shows | changes).items()}
    absent, ever_shown, reported = surviving(_certain_flow(story), offstage, killed), set(shows.values()), set()
    for (node, at), member in changes.items():
        is_never_shown = member not in ever_shown and story.is_closed
        if (is_never_shown and member not in reported) or absent.get((node, at), 0) & bits[member]:
            reported.add(member)
            message = f"'{member}' can be off stage here, and then a change needs an asset"
            remedy = story.suggest(member, ever_shown) if is_never_shown else ""
            path = (*node.path(at), "args", "id")
            yield node.warn("LINT_OFF_STAGE", path, message, remedy or "show them first, or give the asset")


def _shows(args: ir.Json) -> bool:
    return args["action"] in ("show", "change") and "asset" in args


def _certain_flow(story: Story) -> "nx.DiGraph[_Point]":
    """The ways that a play can go whatever its flags hold."""
    flow: nx.DiGraph[_Point] = nx.DiGraph()
    for node in story.nodes.values():
        steps = step_graph(node.body).edges
        flow.add_edges_from(((node, at), (node, to)) for at, to in steps if node.body[at]["op"] != core.JUMP_IF)
        choices = {
            option["edge"]: at for at, step in node.live_steps(core.CHOICE) for option in step["args"]["options"]
        }
        for edge in node.certain_edges():
            if edge.target:
                flow.add_edge((node, choices.get(edge.data.get("id"), len(node.body))), (edge.target, 0))
    return flow
