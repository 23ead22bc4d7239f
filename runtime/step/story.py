"""The step function. Nothing here changes its arguments, draws a random number or asks anyone.

`Story.step` goes from one State to the next. It is `advance` and `resolve`, which hold all the rules and only read the
flags, with their effects applied to a copy. Player applies the same effects in place, to flags that others own.
"""

from collections.abc import Mapping, Set
from typing import Any, NamedTuple

from ...middle.diagnostics import PexgraphError
from ...middle.graph import core, ir
from ...middle.graph.flags import FlagError, filled, holds
from ...middle.graph.ir import Document, Edge, FlagValue, Graph, Json, Step, Text
from ...middle.rich import model
from ...middle.rich.link import Linked, link
from . import events, faults
from .events import Choice, Draw, Event, Option
from .state import EdgeKey, FrozenFlags, Position, State

Flags = Mapping[str, FlagValue]
Transition = tuple[Position, Event]


class _Index(NamedTuple):
    leaving: dict[str, list[tuple[int, Edge]]]
    by_id: dict[str, tuple[int, Edge]]
    labels: dict[tuple[str, str], int]


class Story:
    """Valid graphs, and the rules by which a stock engine plays them. Raises PexgraphError if they do not link."""

    def __init__(self, graphs: Mapping[str, Graph] | Linked) -> None:
        if isinstance(graphs, Mapping) and any(map(model.is_rich, graphs.values())):
            graphs = link([Document(graph) for graph in graphs.values()])
        self.starting_values = graphs.starting_values if isinstance(graphs, Linked) else {}
        self.graphs = {d.graph["id"]: d.graph for d in graphs.documents} if isinstance(graphs, Linked) else graphs
        self._indexes: dict[str, _Index] = {}

    def start(self, graph_id: str) -> State:
        """Before anything has run, `<ns>:init` included. Raises PexgraphError as `entry` does."""
        entry, init = self.entry(graph_id), ir.init_id(ir.namespace_of(graph_id))
        flags = FrozenFlags(self.starting_values)
        if init in self.graphs and init != entry.graph:
            return State(self.entry(init), flags, after_init=graph_id)
        return State(entry, flags)

    def step(self, state: State, answer: int | None = None) -> tuple[State, Event]:
        """Runs one instruction, or takes or follows one edge.

        At an End or a Fault the state stays as it is. So it does at a Choice or a Draw, until it is stepped with one of
        that event's `answers`. Raises ValueError for any other answer.
        """
        here, flags, spent, after_init = state
        position, event = self.advance(here, flags, spent)
        if answer is not None:
            if not isinstance(event, Choice | Draw) or answer not in event.answers:
                raise ValueError(f"{answer} is no answer to what happens at {here.place}")
            position, event = self.resolve(here, event, answer)
        match event:
            case events.SetFlags(operations):
                try:
                    flags = flags.after(operations)
                except FlagError as error:
                    return state, events.Fault(faults.flag_type(error, here.place))
            case events.Take(index, edge) if edge.get("once"):
                spent |= {(here.graph, index)}
            case events.Extension(op, args, is_optional=False):
                return state, events.Fault(faults.unknown_command(op, here.place, args))
            case events.End() if after_init:
                return State(self.entry(after_init), flags, spent), events.Enter()
        return State(position, flags, spent, after_init), event

    def entry(self, graph_id: str) -> Position:
        """Of a graph, or of `graph#node`. Raises PexgraphError if there is none."""
        graph_id, _, node = graph_id.partition("#")
        if graph_id not in self.graphs:
            raise PexgraphError(faults.no_graph(graph_id, self.graphs))
        if node and node not in self.graphs[graph_id]["nodes"]:
            raise PexgraphError(faults.no_node(graph_id, node))
        return Position(graph_id, node or self.graphs[graph_id]["entry"])

    def has_node(self, position: Position) -> bool:
        return position.graph in self.graphs and position.node in self.graphs[position.graph]["nodes"]

    def body(self, position: Position) -> list[Step]:
        return self.graphs[position.graph]["nodes"][position.node]["body"]

    def edges_from(self, position: Position) -> list[tuple[int, Edge]]:
        return self._index(position.graph).leaving[position.node]

    def edge(self, graph_id: str, edge_id: str) -> tuple[int, Edge]:
        """With its position in the graph's `edges`."""
        return self._index(graph_id).by_id[edge_id]

    def label(self, here: Position, label: str) -> Position:
        return here._replace(instruction=self._index(here.graph).labels[here.node, label])

    def advance(self, here: Position, flags: Flags, spent: Set[EdgeKey]) -> Transition:
        """What happens next, and where the play is after it. The caller applies a SetFlags and a Take."""
        try:
            return self._advance(here, flags, spent)
        except FlagError as error:
            return here, events.Fault(faults.flag_type(error, here.place))

    def _advance(self, here: Position, flags: Flags, spent: Set[EdgeKey]) -> Transition:
        graph_id, node, at, edge, caller = here
        if edge is not None:
            return self._follow(here, edge)
        body = self.body(here)
        if at == len(body):
            return self._leave(here, flags, spent)
        instruction: Mapping[str, Any] = body[at]
        op, args, following = (
            instruction["op"],
            instruction.get("args", {}),
            Position(graph_id, node, at + 1, None, caller),
        )
        if op == model.LABEL or not _is_open(instruction, flags):
            return following, events.Jump(False)
        if op == core.END or (op == model.RETURN and caller is None):
            return here, events.End()
        if op == model.RETURN and caller:
            return caller, events.Jump(True)
        if op == model.CALL:
            return Position(*ir.split_target(graph_id, args["to"]), caller=following), events.Enter()
        if op == core.CHOICE:
            return here, self._offer(here, args, flags, spent)
        if op == core.JUMP or (op == core.JUMP_IF and holds(args["when"], flags)):
            return self.label(here, args["to"]), events.Jump(True)
        return following, _event(op, args, instruction.get("optional", False), flags)

    def resolve(self, here: Position, question: Choice | Draw, answer: int) -> Transition:
        """Goes by the question as it was put, whatever has become of the flags since."""
        edge = question.edges[answer]
        if edge is None:
            return here._replace(instruction=here.instruction + 1), events.Continue()
        return self._take(here, edge)

    def hidden_options(self, here: Position, choice: Choice) -> list[Text]:
        args: Any = self.body(here)[here.instruction]["args"]
        closable = (option for option in args["options"] if option["edge"] != ir.CONTINUE)
        return [each["text"] for each in closable if self.edge(here.graph, each["edge"])[0] not in choice.edges]

    def _index(self, graph_id: str) -> _Index:
        if graph_id not in self._indexes:
            graph = self.graphs[graph_id]
            by_id = {edge["id"]: (index, edge) for index, edge in enumerate(graph["edges"]) if "id" in edge}
            labels = {(node, step["label"]): at for node, at, step in ir.steps(graph) if "label" in step}
            self._indexes[graph_id] = _Index(ir.edges_by_node(graph), by_id, labels)
        return self._indexes[graph_id]

    def _offer(self, here: Position, args: Json, flags: Flags, spent: Set[EdgeKey]) -> Event:
        choice = Choice(_unless_empty(filled(args.get("prompt"), flags)), [], [])
        for option in args["options"]:
            index, edge = (None, None) if option["edge"] == ir.CONTINUE else self.edge(here.graph, option["edge"])
            if (here.graph, index) in spent:
                continue
            if edge is None or _is_open(edge, flags):
                choice.options.append(Option(filled(option["text"], flags)))
            elif edge.get("unmet") == "disable":
                hint = filled(edge.get("unmetText", ir.DEFAULT_UNMET_TEXT), flags)
                choice.options.append(Option(filled(option["text"], flags), False, hint))
            else:
                continue
            choice.edges.append(index)
        return choice if choice.answers else events.Fault(faults.no_option(here.place))

    def _leave(self, here: Position, flags: Flags, spent: Set[EdgeKey]) -> Transition:
        candidates = {
            index: edge
            for index, edge in self.edges_from(here)
            if (here.graph, index) not in spent and _is_open(edge, flags)
        }
        if not candidates:
            return here, events.End()
        if any("weight" in edge for edge in candidates.values()):
            return here, Draw([edge.get("weight", 1) for edge in candidates.values()], list(candidates))
        return self._take(here, next(iter(candidates)))

    def _take(self, here: Position, index: int) -> Transition:
        graph_id, node, at, _, caller = here
        return Position(graph_id, node, at, index, caller), events.Take(index, self.graphs[graph_id]["edges"][index])

    def _follow(self, here: Position, index: int) -> Transition:
        target = Position(
            *ir.split_target(here.graph, self.graphs[here.graph]["edges"][index]["to"]), caller=here.caller
        )
        if not self.has_node(target):
            return here, events.Fault(faults.dead_link(here.place, target.place))
        return target, events.Enter()


def _event(op: str, args: Json, is_optional: bool, flags: Flags) -> Event:
    """For an instruction after which the next one runs."""
    if op == core.SET:
        return events.SetFlags(args["ops"])
    if op == core.SAY:
        return events.Say(
            _unless_empty(filled(args.get("speaker"), flags)), filled(args["text"], flags), args.get("voice")
        )
    if op == core.JUMP_IF:
        return events.Jump(False)
    if op == core.WAIT:
        return events.Wait(int(args["ms"]))
    return events.Direction(op, args) if op in core.STAGE_OPS else events.Extension(op, args, is_optional)


def _is_open(edge: Mapping[str, Any], flags: Flags) -> bool:
    return "when" not in edge or holds(edge["when"], flags)


def _unless_empty(text: Text | None) -> Text | None:
    return text if ir.plain_text(text) else None
