"""Warnings about where a play can go: what it never reaches, and where it gets stuck."""

from collections.abc import Iterator
from functools import partial

from ..bytecode.opcodes import RETURN
from ..cancellation import checkpoint
from ..diagnostics import Diagnostic
from ..digraphs import reachable_from
from ..graph import core, ir
from ..graph.conditions import flag_tests, subconditions
from ..graph.expressions import Comparison, parts_of
from ..graph.ir import Condition
from ..graph.satisfiability import always_holds, can_hold, never_holds
from ..rich import model
from .flags import Flags
from .story import MAX_COMPARED_EDGES, Edge, Node, Story, is_never_open, may_branch, step_graph


def flow_warnings(story: Story, flags: Flags) -> Iterator[Diagnostic]:
    written = story.digraph(edge for node in story.nodes.values() for edge in node.outgoing)
    reached = reachable_from(written, story.entries)
    perhaps_reached = reachable_from(written, _meant_by_dead_links(story))
    for node in story.nodes.values():
        checkpoint()
        ranges = [flags.range_of(leaf["flag"]) for _, leaf in node.tests]
        yield from story.memo.get("branches", node, ranges, partial(_branches, node, flags))
        yield from _choices(node, story, flags)
        if not node.is_lifted:
            yield from _dead_steps(node)
            if model.MARK in node.name:
                yield from _dead_part(node, story)
            elif node not in reached and node not in perhaps_reached:
                message = f"no play can reach the node '{node.name}'"
                remedy = "lead an edge to it, or give the file that does, or remove it"
                yield node.warn("LINT_UNREACHABLE", node.path(), message, remedy)
    yield from _infinite_loops(story, reached)


def _meant_by_dead_links(story: Story) -> list[Node]:
    """Any node of a graph in which one is missed, and any node of the name that a link to a missing graph gives."""
    graphs = {graph_id for _, _, graph_id, _ in story.dead_links}
    names = {node for _, _, graph_id, node in story.dead_links if graph_id not in story.documents}
    return [node for (graph_id, name), node in story.nodes.items() if graph_id in graphs or name in names]


def _dead_part(node: Node, story: Story) -> Iterator[Diagnostic]:
    if story.linked.is_rich and node.body and not node.incoming:
        remedy = "whatever comes before it ends, returns or leaves the node"
        yield node.warn("LINT_UNREACHABLE", node.path(), "no play can reach this instruction", remedy)


def _branches(node: Node, flags: Flags) -> list[Diagnostic]:
    return [*_conditions(node, flags), *_edges(node), *_weights(node)]


def _conditions(node: Node, flags: Flags) -> Iterator[Diagnostic]:
    for root, condition in node.conditions:
        if never_holds(condition):
            yield node.warn("LINT_NEVER_TAKEN", root, "this condition can never hold", "its parts rule each other out")
        elif flags.story.linked.variables and can_hold(condition, flags.within_range) is False:
            remedy = "no value of a flag's type and range passes it"
            yield node.warn("LINT_NEVER_TAKEN", root, "this condition can never hold", remedy)
        for path, part in subconditions(root, condition):
            if isinstance(inner := part.get("not"), dict) and "not" in inner:
                message = "an engine may refuse a 'not' directly inside another"
                yield node.warn("LINT_DOUBLE_NOT", path, message, "remove both")
                break


def _edges(node: Node) -> Iterator[Diagnostic]:
    for edge in node.outgoing:
        path, target = ("edges", edge.position), edge.data["to"]
        if edge.is_implied:
            continue
        if edge.is_option and edge.is_default:
            message = f"a play that runs to the end of '{node.name}' can take this option's edge to '{target}' unasked"
            remedy = "finish the node with end, or with an edge that is always taken and has no weight"
            yield node.warn("LINT_FALLS_INTO_OPTION", path, message, remedy)
        elif not (edge.is_option or edge.is_default or is_never_open(edge.data)):
            why, remedy = "an edge before it is always taken first", "put the narrower condition first, or use weights"
            if not node.falls_through:
                why, remedy = "no play gets to the end of the node", "remove it, or what stops the node before it"
            message = f"the edge to '{target}' can never be taken: {why}"
            if model.MARK in target or "target_origin" in edge.data:
                message, remedy = "no play can take this: one above it always holds", "put the narrower condition first"
            yield node.warn("LINT_NEVER_TAKEN", path, message, remedy)


def _weights(node: Node) -> Iterator[Diagnostic]:
    weighted = [edge for edge in node.outgoing if edge.is_default and "weight" in edge.data][:MAX_COMPARED_EDGES]
    for edge in node.outgoing:
        if edge.is_default and not (edge.is_option or edge.is_implied) and "weight" not in edge.data:
            pairs = ([each.data["when"] for each in (edge, other) if "when" in each.data] for other in weighted)
            if any(not pair or can_hold({"all": pair}) for pair in pairs):
                message = (
                    f"this edge has no weight, but others from '{node.written_name}' do, so it is drawn with weight 1"
                )
                remedy = "write weight 1 if that is meant; otherwise give the random edges a node of their own"
                yield node.warn("LINT_WEIGHTED_ELSE", ("edges", edge.position), message, remedy)


def _dead_steps(node: Node) -> Iterator[Diagnostic]:
    for at, step in enumerate(node.body):
        is_closing_end = step["op"] == core.END and at == len(node.body) - 1  # a harmless safeguard
        if at not in node.live and at - 1 in node.live and not is_closing_end:
            remedy = "the instruction before it always ends, jumps or leaves the node"
            yield node.warn("LINT_UNREACHABLE", node.path(at), "no play can reach this instruction", remedy)


def _choices(node: Node, story: Story, flags: Flags) -> Iterator[Diagnostic]:
    by_id = {edge.data["id"]: edge for edge in node.outgoing if edge.is_option}
    doubtful: list[tuple[int, list[Edge]]] = []
    for at, step in node.live_steps(core.CHOICE):
        named = [by_id.get(option["edge"]) for option in step["args"]["options"]]
        if all(edge and ("when" in edge.data or edge.data.get("once")) for edge in named):
            doubtful.append((at, [edge for edge in named if edge]))
    if not doubtful:
        return
    has_once = any(edge.data.get("once") for _, edges in doubtful for edge in edges)
    loop = story.components[node] if has_once else frozenset()
    known, is_guarded = [] if node in story.callees else _known_at(node), _is_guarded(node, loop)
    is_called_again = bool(story.callees) and node in story.called_again and not any(map(may_branch, node.body))
    for at, edges in doubtful:
        # A `once` option is lost only if the play can come back after it, and does so without counting the visits.
        lost = [edge for edge in edges if edge.data.get("once") and (is_called_again or edge.target in loop)]
        lasting = [edge.data.get("when") for edge in edges if edge not in lost]
        conditions = [condition for condition in lasting if condition]
        if len(conditions) < len(lasting):
            continue
        if lost and (bool(conditions) if is_called_again else is_guarded or _changes_in(loop, conditions, flags)):
            continue
        if not conditions or can_hold({"all": [*known, {"not": {"any": conditions}}]}, flags.narrow):
            message = "this choice can be left with no option to pick, which stops the play"
            yield node.warn("LINT_NO_OPTION", node.path(at), message, "add an option with no condition and no once")


def _known_at(node: Node) -> list[Condition]:
    """What the edges into a node promise about the flags, if the node leaves them alone."""
    incoming = [edge.data["when"] for edge in node.incoming[:MAX_COMPARED_EDGES] if "when" in edge.data]
    is_entry = node.name == node.document.graph["entry"]
    if (
        is_entry
        or not incoming
        or len(incoming) < len(node.incoming)
        or any(node.live_steps(core.SET))
        or node.has_call
    ):
        return []
    return [{"any": incoming}]


def _changes_in(loop: frozenset[Node], conditions: list[Condition], flags: Flags) -> bool:
    read = {leaf["flag"] for condition in conditions for leaf in flag_tests(condition)}
    has_expression = any(isinstance(part, Comparison) for part in parts_of(conditions))
    is_opaque = (
        has_expression or any(map(model.is_generated, read)) or (bool(read) and any(node.has_call for node in loop))
    )
    return is_opaque or any(flag in flags.writes and loop in flags.writes[flag].loops for flag in read)


def _is_guarded(node: Node, loop: frozenset[Node]) -> bool:
    """Whether a test stands in every path back to the node's choice."""
    returns = {edge.source for edge in node.incoming if edge.source in loop}
    return any(node.live_steps(core.JUMP_IF)) or all(source.branches for source in returns)


def _can_stop(node: Node) -> bool:
    """Whether the play can end here, or go on outside the graphs that are followed."""
    if node.is_lifted or not node.live_ops.isdisjoint((core.END, RETURN.graph_op, model.RETURN, model.CALL)):
        return True
    if any(edge.target is None for edge in node.feasible_edges):
        return True
    lasting = [edge.data.get("when") for edge in node.outgoing if not edge.data.get("once")]
    if not node.falls_through or None in lasting:
        return False
    return not lasting or not always_holds({"any": lasting})


def _infinite_loops(story: Story, reached: set[Node]) -> Iterator[Diagnostic]:
    nodes = story.nodes.values()
    self_looping = {node: at for node in nodes if not node.is_lifted and (at := _endless_jump(node)) is not None}
    for node, at in self_looping.items():
        remedy = "add a way out, such as a condition on the jump"
        yield node.warn("LINT_NO_WAY_OUT", node.path(at), "this jump loops for ever", remedy)
    stops = [node for node in nodes if node in self_looping or _can_stop(node) or not node.feasible_edges]
    free = reachable_from(story.feasible.reverse(copy=False), stops)
    loops: dict[frozenset[Node], list[Node]] = {}
    for node in nodes:
        if node in reached and node not in free:
            loops.setdefault(story.components[node], []).append(node)
    for loop, members in loops.items():
        if all(edge.target in loop for node in members for edge in node.feasible_edges):
            written = [*dict.fromkeys(node.written_name for node in members)]
            names = ", ".join(written[:8]) + (", ..." if len(written) > 8 else "")
            message = f"a play that gets here can never end: it loops through {names}"
            yield members[0].warn(
                "LINT_NO_WAY_OUT", members[0].path(), message, "add an edge out of the loop, or an end"
            )


def _endless_jump(node: Node) -> int | None:
    """A jump back from which the node can never be left."""
    if not any(step["op"] in (core.JUMP, core.JUMP_IF) for step in node.body):
        return None
    graph = step_graph(node.body)
    exits = [at for at, step in enumerate(node.body) if _can_leave(step)]
    stuck = node.live - reachable_from(graph.reverse(copy=False), [*exits, len(node.body)])
    return max((at for at, following in graph.edges(stuck) if following <= at), default=None)


def _can_leave(step: ir.Step) -> bool:
    if step["op"] == core.CHOICE:
        return any(option["edge"] != ir.CONTINUE for option in step["args"]["options"])
    return step["op"] in (core.END, RETURN.graph_op)
