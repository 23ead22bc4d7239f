"""The graphs given, as the lint passes see them: each node with the ways in which a play can leave it."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ..bytecode.cfg import loops_in, reachable
from ..diagnostics import Diagnostic, JsonPath, warning
from ..graph import core, ir
from ..graph.conditions import always_holds, never_holds
from ..graph.ir import Condition, Document, Edge, Step
from ..suggestions import Suggestions

RIVALS = 8  # how many other edges one is compared with, which keeps the time linear


@dataclass(slots=True, eq=False)
class Way:
    """An edge."""

    position: int
    edge: Edge
    source: "Scene"
    target: "Scene | None" = None  # None outside the graphs that are followed
    is_option: bool = False  # a choice that can be reached names it
    is_default: bool = False  # it can be taken at the end of the node


@dataclass(slots=True, eq=False)
class Scene:
    """A node."""

    document: Document
    name: str
    body: list[Step]
    is_lifted: bool
    ways: list[Way] = field(default_factory=list)
    arrivals: list[Way] = field(default_factory=list)
    next_steps: list[list[int]] = field(default_factory=list)  # len(body) is the end of the node
    live: set[int] = field(default_factory=set)
    branches: bool = False  # a condition decides which edge it ends by

    @property
    def runs_out(self) -> bool:
        return len(self.body) in self.live

    def live_steps(self, op: str) -> Iterator[tuple[int, Step]]:
        return ((at, step) for at, step in enumerate(self.body) if step["op"] == op and at in self.live)

    def open_ways(self) -> list[Way]:
        return [way for way in self.ways if way.is_default or (way.is_option and not is_shut(way.edge))]

    def conditions(self) -> Iterator[tuple[JsonPath, Condition]]:
        for at, step in enumerate(self.body):
            if step["op"] == core.JUMP_IF:
                yield (*self.path(at), "args", "when"), step["args"]["when"]
        yield from ((("edges", way.position, "when"), way.edge["when"]) for way in self.ways if "when" in way.edge)

    def path(self, step: int | None = None) -> JsonPath:
        return ("nodes", self.name) if step is None else ("nodes", self.name, "body", step)

    def warn(self, code: str, path: JsonPath, message: str, remedy: str) -> Diagnostic:
        return warning(code, message, self.document.place(*path), remedy)


def is_shut(edge: Edge) -> bool:
    return "when" in edge and never_holds(edge["when"])


def is_exact(graph: ir.Graph) -> bool:
    ops = {step["op"] for node in graph["nodes"].values() for step in node["body"]}
    return bool(ops) and all(op.startswith("pex:") for op in ops)


class Story:
    """`scenes` leaves out exact graphs, which hold whatever dead code a Papyrus compiler made."""

    def __init__(self, documents: dict[str, Document], lifted: Container[str]) -> None:
        self.documents = documents
        self.scenes = {
            (graph_id, name): Scene(document, name, node["body"], graph_id in lifted)
            for graph_id, document in documents.items()
            if not is_exact(document.graph)
            for name, node in document.graph["nodes"].items()
        }
        self.entered: set[Scene] = set()  # from outside `scenes`
        self.suggest = Suggestions()
        for graph_id, document in documents.items():
            if entry := self.scenes.get((graph_id, document.graph["entry"])):
                self.entered.add(entry)
            for position, edge in enumerate(document.graph["edges"]):
                target = self.scenes.get(ir.split_target(graph_id, edge["to"]))
                if source := self.scenes.get((graph_id, edge["from"])):
                    source.ways.append(Way(position, edge, source, target))
                    if target:
                        target.arrivals.append(source.ways[-1])
                elif target:
                    self.entered.add(target)
        for scene in self.scenes.values():
            _follow_body(scene)
            if scene.runs_out:
                _mark_defaults(scene.ways)
                scene.branches = any(way.is_default and "when" in way.edge for way in scene.ways)

    @cached_property
    def loops(self) -> dict[Scene, frozenset[Scene]]:
        """For each node, itself and those that it both reaches and is reached from."""
        successors = {scene: [way.target for way in scene.open_ways() if way.target] for scene in self.scenes.values()}
        looping = {scene: loop for loop in map(frozenset, loops_in(successors)) for scene in loop}
        return {scene: looping.get(scene) or frozenset([scene]) for scene in successors}


def _follow_body(scene: Scene) -> None:
    labels = {step["label"]: at for at, step in enumerate(scene.body) if "label" in step}
    for at, step in enumerate(scene.body):
        op, args = step["op"], step.get("args", {})
        following = [at + 1]
        if op == core.END or (op == core.CHOICE and all(o["edge"] != ir.CONTINUE for o in args["options"])):
            following = []
        elif op == core.JUMP or (op == core.JUMP_IF and always_holds(args["when"])):
            following = [labels[args["to"]]]
        elif op == core.JUMP_IF:
            following.append(labels[args["to"]])
        scene.next_steps.append(following)
    scene.next_steps.append([])
    scene.live = reachable([0], scene.next_steps.__getitem__)
    named = {option["edge"] for _, step in scene.live_steps(core.CHOICE) for option in step["args"]["options"]}
    for way in scene.ways:
        way.is_option = way.edge.get("id") in named


def _mark_defaults(ways: list[Way]) -> None:
    """Without weights, an edge is taken only where none before it can be."""
    is_roll = any("weight" in way.edge for way in ways)
    earlier: list[Condition] = []
    for way in ways:
        own = [way.edge["when"]] if "when" in way.edge else []
        parts = own + [{"not": condition} for condition in earlier[-RIVALS:]]
        way.is_default = not (parts and never_holds({"all": parts} if len(parts) > 1 else parts[0]))
        if not is_roll and not way.edge.get("once"):
            if not own:
                return
            earlier += own
