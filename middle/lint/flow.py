"""Warnings about where a play can go: what it never reaches, and where it gets stuck."""

from collections.abc import Iterator

from ..bytecode.cfg import reachable
from ..diagnostics import Diagnostic
from ..graph import core, ir
from ..graph.conditions import always_holds, can_hold, never_holds
from ..graph.ir import Condition
from .flags import Flags, parts
from .story import RIVALS, Scene, Story, Way, is_shut


def flow_warnings(story: Story, flags: Flags) -> Iterator[Diagnostic]:
    reached = reachable(story.entered, lambda scene: (way.target for way in scene.ways if way.target))
    for scene in story.scenes.values():
        yield from _conditions(scene)
        yield from _edges(scene)
        yield from _rolls(scene)
        yield from _choices(scene, story, flags)
        if not scene.is_lifted:
            yield from _dead_steps(scene)
            if scene not in reached:
                message = f"no play can reach the node '{scene.name}'"
                remedy = "lead an edge to it, or give the file that does, or remove it"
                yield scene.warn("LINT_UNREACHABLE", scene.path(), message, remedy)
    yield from _traps(story, reached)


def _conditions(scene: Scene) -> Iterator[Diagnostic]:
    for root, condition in scene.conditions():
        if never_holds(condition):
            yield scene.warn("LINT_NEVER_TAKEN", root, "this condition can never hold", "its parts rule each other out")
        for path, part in parts(root, condition):
            if "not" in part.get("not", ()):
                message = "an engine may refuse a 'not' directly inside another"
                yield scene.warn("LINT_DOUBLE_NOT", path, message, "remove both")
                break


def _edges(scene: Scene) -> Iterator[Diagnostic]:
    for way in scene.ways:
        path, target = ("edges", way.position), way.edge["to"]
        if way.is_option and way.is_default:
            message = f"a play that runs to the end of '{scene.name}' can take this option's edge to '{target}' unasked"
            remedy = "finish the node with end, or with an edge that is always taken and has no weight"
            yield scene.warn("LINT_FALLS_INTO_OPTION", path, message, remedy)
        elif not (way.is_option or way.is_default or is_shut(way.edge)):
            why, remedy = "an edge before it is always taken first", "put the narrower condition first, or use weights"
            if not scene.runs_out:
                why, remedy = "no play gets to the end of the node", "remove it, or what stops the node before it"
            yield scene.warn("LINT_NEVER_TAKEN", path, f"the edge to '{target}' can never be taken: {why}", remedy)


def _rolls(scene: Scene) -> Iterator[Diagnostic]:
    weighted = [way for way in scene.ways if way.is_default and "weight" in way.edge][:RIVALS]
    for way in scene.ways:
        if way.is_default and not way.is_option and "weight" not in way.edge:
            pairs = ([w.edge["when"] for w in (way, other) if "when" in w.edge] for other in weighted)
            if any(not pair or can_hold({"all": pair}) for pair in pairs):
                message = f"this edge has no weight, but others from '{scene.name}' do, so it is drawn with weight 1"
                remedy = "write weight 1 if that is meant; otherwise give the random edges a node of their own"
                yield scene.warn("LINT_WEIGHTED_ELSE", ("edges", way.position), message, remedy)


def _dead_steps(scene: Scene) -> Iterator[Diagnostic]:
    for at, step in enumerate(scene.body):
        is_closing_end = step["op"] == core.END and at == len(scene.body) - 1  # a harmless safeguard
        if at not in scene.live and at - 1 in scene.live and not is_closing_end:
            remedy = "the instruction before it always ends, jumps or leaves the node"
            yield scene.warn("LINT_UNREACHABLE", scene.path(at), "no play can reach this instruction", remedy)


def _choices(scene: Scene, story: Story, flags: Flags) -> Iterator[Diagnostic]:
    by_id = {way.edge["id"]: way for way in scene.ways if way.is_option}
    doubtful: list[tuple[int, list[Way]]] = []
    for at, step in scene.live_steps(core.CHOICE):
        named = [by_id.get(option["edge"]) for option in step["args"]["options"]]
        if all(way and ("when" in way.edge or way.edge.get("once")) for way in named):
            doubtful.append((at, [way for way in named if way]))
    if not doubtful:
        return
    has_once = any(way.edge.get("once") for _, ways in doubtful for way in ways)
    loop = story.loops[scene] if has_once else frozenset()
    known, is_guarded = _known_at(scene), _is_guarded(scene, loop)
    for at, ways in doubtful:
        # A `once` option is lost only if the play can come back after it, and does so without counting the visits.
        lasting = [way.edge.get("when") for way in ways if not (way.edge.get("once") and way.target in loop)]
        conditions = [condition for condition in lasting if condition]
        if len(conditions) < len(lasting):
            continue
        if len(lasting) < len(ways) and (is_guarded or _changes_in(loop, conditions, flags)):
            continue
        if not conditions or can_hold({"all": [*known, {"not": {"any": conditions}}]}, flags.narrow):
            message = "this choice can be left with no option to pick, which stops the play"
            yield scene.warn("LINT_NO_OPTION", scene.path(at), message, "add an option with no condition and no once")


def _known_at(scene: Scene) -> list[Condition]:
    """What the edges into a node promise about the flags, if the node leaves them alone."""
    arrivals = [way.edge["when"] for way in scene.arrivals[:RIVALS] if "when" in way.edge]
    is_entry = scene.name == scene.document.graph["entry"]
    if is_entry or not arrivals or len(arrivals) < len(scene.arrivals) or any(scene.live_steps(core.SET)):
        return []
    return [{"any": arrivals}]


def _changes_in(loop: frozenset[Scene], conditions: list[Condition], flags: Flags) -> bool:
    read = {leaf["flag"] for condition in conditions for leaf in ir.comparisons(condition)}
    return any(flag in flags.writes and not flags.writes[flag].scenes.isdisjoint(loop) for flag in read)


def _is_guarded(scene: Scene, loop: frozenset[Scene]) -> bool:
    """Whether a test stands in every way back to the node's choice."""
    returns = {way.source for way in scene.arrivals if way.source in loop}
    return any(scene.live_steps(core.JUMP_IF)) or all(source.branches for source in returns)


def _can_stop(scene: Scene) -> bool:
    """Whether the play can end here, or go on outside the graphs that are followed."""
    if scene.is_lifted or any(scene.live_steps(core.END)) or any(scene.live_steps("pex:return")):
        return True
    if any(way.target is None for way in scene.open_ways()):
        return True
    lasting = [way.edge for way in scene.ways if not way.edge.get("once")]
    if not scene.runs_out or any("when" not in edge for edge in lasting):
        return False
    return not lasting or not always_holds({"any": [edge["when"] for edge in lasting]})


def _traps(story: Story, reached: set[Scene]) -> Iterator[Diagnostic]:
    scenes = story.scenes.values()
    spinning = {scene: at for scene in scenes if not scene.is_lifted and (at := _endless_jump(scene)) is not None}
    for scene, at in spinning.items():
        remedy = "add a way out, such as a condition on the jump"
        yield scene.warn("LINT_NO_WAY_OUT", scene.path(at), "this jump loops for ever", remedy)
    taken = {way for scene in scenes for way in scene.open_ways()}
    stops = [scene for scene in scenes if scene in spinning or _can_stop(scene) or not scene.open_ways()]
    free = reachable(stops, lambda scene: (way.source for way in scene.arrivals if way in taken))
    loops: dict[frozenset[Scene], list[Scene]] = {}
    for scene in scenes:
        if scene in reached and scene not in free:
            loops.setdefault(story.loops[scene], []).append(scene)
    for loop, members in loops.items():
        if all(way.target in loop for scene in members for way in scene.open_ways()):
            names = ", ".join(scene.name for scene in members[:8]) + (", ..." if len(members) > 8 else "")
            message = f"a play that gets here can never end: it loops through {names}"
            yield members[0].warn(
                "LINT_NO_WAY_OUT", members[0].path(), message, "add an edge out of the loop, or an end"
            )


def _endless_jump(scene: Scene) -> int | None:
    """A jump back from which the node can never be left."""
    backward = [at for at in scene.live if any(following <= at for following in scene.next_steps[at])]
    if not backward:
        return None
    before: list[list[int]] = [[] for _ in scene.next_steps]
    for at, following in enumerate(scene.next_steps):
        for other in following:
            before[other].append(at)
    exits = [at for at, step in enumerate(scene.body) if _can_leave(step)]
    free = reachable([*exits, len(scene.body)], before.__getitem__)
    return max((at for at in backward if at not in free), default=None)


def _can_leave(step: ir.Step) -> bool:
    if step["op"] == core.CHOICE:
        return any(option["edge"] != ir.CONTINUE for option in step["args"]["options"])
    return step["op"] in (core.END, "pex:return")
