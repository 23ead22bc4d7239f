"""Plays graphs as a stock engine does."""

from collections import deque
from collections.abc import Callable, Mapping, MutableMapping
from itertools import accumulate
from random import Random
from typing import NamedTuple

from ..middle.diagnostics import Diagnostic, PexgraphError, did_you_mean, refusal
from ..middle.graph import core, ir
from ..middle.graph.flags import FlagError, apply, holds
from ..middle.graph.ir import Edge, FlagValue, Graph, Json, Step, Text
from .repeats import RepeatWatch

# Steps without a line or a choice after which a play counts as stuck: the largest valid graph, run through twice.
MAX_SILENT_STEPS = 2 * ir.MAX_GRAPH_STEPS
SILENT_LOOP = "PLAY_SILENT_LOOP"


class Option(NamedTuple):
    """A shown option. `hint` says why it is not enabled."""

    text: Text
    enabled: bool = True
    hint: Text | None = None


class StopPlay(Exception):
    """A stage raises this to leave a play early. It is no fault."""


class Stage:
    """Whoever watches a play. This one sees nothing and takes the first open option; override what you need."""

    def notice(self, diagnostic: Diagnostic) -> None:
        """Something that was found in the inputs before the play."""

    def begin(self, graph_id: str, flags: Callable[[], Mapping[str, FlagValue]]) -> None:
        """The play starts. `flags` gives the flags as they stand whenever it is called."""

    def say(self, speaker: Text | None, text: Text, voice: str | None) -> None:
        """`speaker` is None for narration."""

    def choose(self, prompt: Text | None, options: list[Option]) -> int:
        """The position of an enabled option, from 0."""
        return next(position for position, option in enumerate(options) if option.enabled)

    def wait(self, ms: int) -> None:
        """A pause in the story."""

    def direct(self, op: str, args: Json) -> None:
        """A stage direction: `core:bg`, `core:cast` and the like."""

    def provide(self, op: str, args: Json) -> bool:
        """Runs an extension instruction, or returns False where nobody provides it."""
        return False

    def skip(self, op: str, args: Json) -> None:
        """An optional instruction that nobody provides."""


class _Prepared(NamedTuple):
    leaving: dict[str, list[tuple[int, Edge]]]
    by_id: dict[str, tuple[int, Edge]]
    labels: dict[tuple[str, str], int]


class Player:
    """Flags, spent `once` edges and the random state last from one `play` to the next."""

    def __init__(
        self,
        graphs: Mapping[str, Graph],
        stage: Stage,
        flags: MutableMapping[str, FlagValue] | None = None,
        random: Callable[[], float] | None = None,
        max_silent_steps: int = MAX_SILENT_STEPS,
    ) -> None:
        self.graphs, self.stage, self.max_silent_steps = graphs, stage, max_silent_steps
        self.flags = {} if flags is None else flags
        self.random = random or Random().random
        self.spent: set[tuple[str, int]] = set()
        self._prepared: dict[str, _Prepared] = {}
        self._initialised: set[str] = set()
        self._silent_steps = 0
        self._trail: deque[str] = deque(maxlen=200)
        self._watch = RepeatWatch(lambda: repr((len(self.spent), *self.flags.items())))

    def initialise(self, graph_id: str) -> None:
        """Runs, once, the `init` that comes before this graph, if there is one."""
        init = ir.init_id(ir.namespace_of(graph_id))
        if init not in self._initialised and init in self.graphs:
            self._initialised.add(init)
            if init != graph_id:
                self.run(init)

    def set_flags(self, flags: Mapping[str, FlagValue]) -> None:
        self.flags.update(flags)

    def play(self, graph_id: str) -> None:
        """Raises PexgraphError where the story stops for a fault."""
        self.initialise(graph_id)
        self.run(graph_id)

    def run(self, graph_id: str) -> str:
        """Plays from a graph's entry, without `init`. Returns the graph in which the play ended."""
        if graph_id not in self.graphs:
            raise refusal("PLAY_NO_GRAPH", f"there is no graph {graph_id}", remedy=did_you_mean(graph_id, self.graphs))
        node = self.graphs[graph_id]["entry"]
        self._shown()
        while taken := self._visit(graph_id, node):
            self.take(graph_id, *taken)
            here, (graph_id, node) = f"{graph_id}#{node}", ir.split_target(graph_id, taken[1]["to"])
            if graph_id not in self.graphs or node not in self.graphs[graph_id]["nodes"]:
                message = f"{here} leads to {graph_id}#{node}, which is not in the files given"
                raise refusal("PLAY_DEAD_LINK", message, remedy="give the file that holds it, or mend the edge")
        return graph_id

    def take(self, graph_id: str, position: int, edge: Edge) -> None:
        if edge.get("once"):
            self.spent.add((graph_id, position))

    def _prepare(self, graph_id: str) -> _Prepared:
        if graph_id not in self._prepared:
            graph = self.graphs[graph_id]
            by_id = {edge["id"]: (position, edge) for position, edge in enumerate(graph["edges"]) if "id" in edge}
            labels = {(node, step["label"]): at for node, at, step in ir.steps(graph) if "label" in step}
            self._prepared[graph_id] = _Prepared(ir.edges_by_node(graph), by_id, labels)
        return self._prepared[graph_id]

    def _visit(self, graph_id: str, node: str) -> tuple[int, Edge] | None:
        """Runs a node, and returns the edge by which the play leaves it."""
        prepared, body, here = (
            self._prepare(graph_id),
            self.graphs[graph_id]["nodes"][node]["body"],
            f"{graph_id}#{node}",
        )
        self._arrive(here, 0)
        self._tick(1 + len(prepared.leaving[node]))
        at = 0
        while at < len(body):
            step, at = body[at], at + 1
            op, args = step["op"], step.get("args", {})
            self._tick(len(args["ops"]) if op == core.SET else 1)
            if op == core.END:
                return None
            if op in (core.JUMP, core.JUMP_IF):
                if op == core.JUMP or holds(args["when"], self.flags):
                    at = prepared.labels[node, args["to"]]
                    self._arrive(here, at)
            elif op == core.CHOICE:
                if (edge_id := self._choose(graph_id, here, args)) != ir.CONTINUE:
                    return prepared.by_id[edge_id]
            else:
                self._perform(here, step)
        return self._follow(graph_id, prepared.leaving[node])

    def _arrive(self, here: str, at: int) -> None:
        self._trail.append(here)
        if self._watch.repeats((here, at), self._silent_steps):
            self._tick(self.max_silent_steps)

    def _tick(self, steps: int) -> None:
        self._silent_steps += steps
        if self._silent_steps > self.max_silent_steps:
            raise silent_loop(sorted(set(list(self._trail)[len(self._trail) // 2 :])))

    def _shown(self) -> None:
        self._silent_steps = 0
        self._trail.clear()
        self._watch.restart()

    def _perform(self, here: str, step: Step) -> None:
        op, args = step["op"], step.get("args", {})
        if op == core.SAY:
            self._shown()
            speaker = args.get("speaker")
            self.stage.say(speaker if ir.plain_text(speaker) else None, args["text"], args.get("voice"))
        elif op == core.SET:
            try:
                for operation in args["ops"]:
                    apply(operation, self.flags)
            except FlagError as error:
                raise refusal("PLAY_FLAG_TYPE", f"{error}, at {here}", remedy="keep each flag to one type") from None
        elif op == core.WAIT:
            self.stage.wait(int(args["ms"]))
        elif op in core.STAGE_OPS:
            self.stage.direct(op, args)
        elif self.stage.provide(op, args):
            self._watch.forget()
        elif step.get("optional"):
            self.stage.skip(op, args)
        else:
            raise unknown_command(op, here)

    def _is_open(self, edge: Edge) -> bool:
        return "when" not in edge or holds(edge["when"], self.flags)

    def _choose(self, graph_id: str, here: str, args: Json) -> str:
        shown: list[tuple[Option, str]] = []
        for option in args["options"]:
            position, edge = self._prepared[graph_id].by_id.get(option["edge"], (-1, None))
            if (graph_id, position) in self.spent:
                continue
            if edge is None or self._is_open(edge):
                shown.append((Option(option["text"]), option["edge"]))
            elif edge.get("unmet") == "disable":
                shown.append((Option(option["text"], False, edge.get("unmetText", ir.DEFAULT_UNMET_TEXT)), ""))
        if not any(option.enabled for option, _ in shown):
            raise refusal(
                "PLAY_NO_OPTION", f"the choice at {here} has no option to pick", remedy="keep one always open"
            )
        self._shown()
        return shown[ask(self.stage, args.get("prompt"), [option for option, _ in shown], here)][1]

    def _follow(self, graph_id: str, leaving: list[tuple[int, Edge]]) -> tuple[int, Edge] | None:
        candidates = [(at, edge) for at, edge in leaving if (graph_id, at) not in self.spent and self._is_open(edge)]
        if not any("weight" in edge for _, edge in candidates):
            return candidates[0] if candidates else None
        weights = [edge.get("weight", 1) for _, edge in candidates]
        heaviest = max(weights)  # dividing by it keeps the sum finite
        bounds = list(accumulate(weight / heaviest for weight in weights))
        self._watch.forget()
        roll = self.random() * bounds[-1]
        return next((pair for pair, bound in zip(candidates, bounds, strict=True) if roll < bound), candidates[-1])


def ask(stage: Stage, prompt: Text | None, options: list[Option], where: str) -> int:
    chosen = stage.choose(prompt if ir.plain_text(prompt) else None, options)
    if not (0 <= chosen < len(options) and options[chosen].enabled):
        enabled = ", ".join(str(number) for number, option in enumerate(options, 1) if option.enabled)
        message = f"option {chosen + 1} of the choice at {where} cannot be picked"
        raise refusal("PLAY_BAD_CHOICE", message, remedy=f"the open options are {enabled}")
    return chosen


def silent_loop(places: list[str]) -> PexgraphError:
    named = ", ".join(places[:8]) + (", ..." if len(places) > 8 else "")
    remedy = "give the loop a way out, or set the flag that it waits for"
    return refusal(SILENT_LOOP, f"the story loops without showing anything, through {named}", remedy=remedy)


def unknown_command(op: str, where: str) -> PexgraphError:
    remedy = "mark it optional, or play the story on an engine that provides it"
    return refusal("SCRIPT_UNKNOWN_COMMAND", f"nobody provides {op}, which {where} requires", remedy=remedy)
