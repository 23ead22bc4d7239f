"""Plays graphs as a stock engine does: runs the step function, and shows its events on a stage."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, MutableMapping
from random import Random

from ..middle.diagnostics import Diagnostic, PexgraphError
from ..middle.graph import ir
from ..middle.graph.flags import FlagError, apply
from ..middle.graph.ir import Document, Edge, FlagValue, Graph, Json, Text
from ..middle.rich.link import Linked, link
from ..middle.rich.model import is_rich
from .cycles import CycleDetector
from .step import events, faults
from .step.events import Option as Option
from .step.faults import SILENT_LOOP as SILENT_LOOP
from .step.state import EdgeKey, Position
from .step.story import Story

# Steps without a line or a choice after which a play counts as stuck: the largest valid graph, run through twice.
MAX_SILENT_STEPS = 2 * ir.MAX_GRAPH_STEPS

Graphs = Mapping[str, Graph] | Iterable[Graph | Document] | Linked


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

    def decide_draw(self, weights: list[float], drawn: int) -> int:
        """The position, from 0, of the open edge to take. `drawn` is the one that chance has given."""
        return drawn

    def wait(self, ms: int) -> None:
        """A pause in the story."""

    def direct(self, op: str, args: Json) -> None:
        """A stage direction: `core:bg`, `core:cast` and the like."""

    def provide(self, op: str, args: Json) -> bool:
        """Runs an extension instruction, or returns False where nobody provides it."""
        return False

    def skip(self, op: str, args: Json) -> None:
        """An optional instruction that nobody provides."""


class Player:
    """Flags, spent `once` edges and the random state last from one `play` to the next."""

    def __init__(
        self,
        graphs: Graphs,
        stage: Stage,
        flags: MutableMapping[str, FlagValue] | None = None,
        random: Callable[[], float] | None = None,
        max_silent_steps: int = MAX_SILENT_STEPS,
    ) -> None:
        self.graphs, self.stage, self.max_silent_steps = graphs, stage, max_silent_steps
        self.flags = {} if flags is None else flags
        self.random = random or Random().random
        self.spent: set[EdgeKey] = set()
        self._initialised: set[str] = set()
        self._silent_steps = 0
        self._asking: tuple[Position, events.Choice] | None = None
        self._trail: deque[Position] = deque(maxlen=200)
        self._cycles = CycleDetector(lambda: repr((len(self.spent), *self.flags.items())))

    @property
    def graphs(self) -> Mapping[str, Graph]:
        return self._story.graphs

    @graphs.setter
    def graphs(self, graphs: Graphs) -> None:
        self._story = Story(_by_id(graphs))

    def initialise(self, graph_id: str) -> None:
        """Runs, once, the `init` that comes before this graph, if there is one."""
        init = ir.init_id(ir.namespace_of(graph_id))
        self._declare()
        if init not in self._initialised and init in self.graphs:
            self._initialised.add(init)
            if init != graph_id.partition("#")[0]:
                self.run(init)

    def _declare(self) -> None:
        for flag, value in self._story.starting_values.items():
            self.flags.setdefault(flag, value)

    def set_flags(self, flags: Mapping[str, FlagValue]) -> None:
        self.flags.update(flags)

    def play(self, graph_id: str) -> None:
        """Raises PexgraphError where the story stops for a fault."""
        self.initialise(graph_id)
        self.run(graph_id)

    def run(self, graph_id: str) -> str:
        """Plays from a graph's entry or `graph#node`, without `init`. Returns the graph in which the play ended."""
        position = self._story.entry(graph_id)
        self._declare()
        self._reset_silence()
        self._enter(position)
        return self._play_from(position)

    def _play_from(self, position: Position) -> str:
        while True:
            here = position
            position, event = self._story.advance(here, self.flags, self.spent)
            if type(event) is events.Choice or type(event) is events.Draw:
                position, event = self._story.resolve(here, event, self._answer(here, event))
            if type(event) is events.End:
                self._count_instruction(here)
                return here.graph
            self._handle(position, event)

    def hidden_options(self) -> list[Text]:
        """Of the last choice that was put."""
        return self._story.hidden_options(*self._asking) if self._asking else []

    def take(self, graph_id: str, position: int, edge: Edge) -> None:
        if edge.get("once"):
            self.spent.add((graph_id, position))

    def _answer(self, here: Position, question: events.Choice | events.Draw) -> int:
        if isinstance(question, events.Draw):
            self._cycles.forget()
            drawn = question.answer_for(self.random())
            if isinstance(self.stage, Stage):  # an object that only has a stage's other methods will do too
                drawn = self.stage.decide_draw(question.weights, drawn)
            if drawn not in question.answers:
                raise PexgraphError(faults.bad_draw(drawn, len(question.answers), here.place))
            return drawn
        self._count(1)
        self._reset_silence()
        self._asking = here, question
        return ask(self.stage, question.prompt, question.options, here.place)

    def _handle(self, position: Position, event: events.Event) -> None:
        """`position` is where the play is after the event."""
        match event:
            case events.Extension():
                self._count(1)
                self._provide(position, event)
            case events.SetFlags():
                self._count(len(event.operations))
                self._set(position, event.operations)
            case events.Take():
                self.take(position.graph, event.index, event.edge)
            case events.Enter():
                self._enter(position)
            case events.Jump():
                self._count(1)
                if event.is_taken:
                    self._arrive(position)
            case events.Say():
                self._count(1)
                self._reset_silence()
                self.stage.say(event.speaker, event.text, event.voice)
            case events.Wait():
                self._count(1)
                self.stage.wait(event.ms)
            case events.Direction():
                self._count(1)
                self.stage.direct(event.op, event.args)
            case events.Fault():
                self._count_instruction(position)
                raise PexgraphError(event.diagnostic)

    def _set(self, position: Position, operations: list[Json]) -> None:
        try:
            for operation in operations:
                apply(operation, self.flags)
        except FlagError as error:
            raise PexgraphError(faults.flag_type(error, position.place)) from None

    def _provide(self, position: Position, extension: events.Extension) -> None:
        if self.stage.provide(extension.op, extension.args):
            self._cycles.forget()
        elif extension.is_optional:
            self.stage.skip(extension.op, extension.args)
        else:
            raise PexgraphError(faults.unknown_command(extension.op, position.place, extension.args))

    def _enter(self, position: Position) -> None:
        self._arrive(position)
        self._count(1 + len(self._story.edges_from(position)))

    def _arrive(self, position: Position) -> None:
        """At the start of a node or at a label, one of which is on every loop."""
        self._trail.append(position)
        if self._cycles.repeats(position, self._silent_steps):
            self._count(self.max_silent_steps)

    def _count_instruction(self, stop: Position) -> None:
        """A play that stops at an edge, or for lack of one, has run none."""
        if stop.edge is None and stop.instruction < len(self._story.body(stop)):
            self._count(1)

    def _count(self, steps: int) -> None:
        self._silent_steps += steps
        if self._silent_steps > self.max_silent_steps:
            latest = list(self._trail)[len(self._trail) // 2 :]
            raise PexgraphError(faults.silent_loop(sorted({position.place for position in latest})))

    def _reset_silence(self) -> None:
        self._silent_steps = 0
        self._trail.clear()
        self._cycles.restart()


def _by_id(graphs: Graphs) -> Mapping[str, Graph] | Linked:
    """A mapping of graphs is kept as it is, since its owner may add to it later."""
    if isinstance(graphs, Linked):
        return graphs
    if isinstance(graphs, Mapping):
        if isinstance(next(iter(graphs.values()), {}), Mapping):
            return graphs
    elif isinstance(graphs, Iterable):
        documents = [item if isinstance(item, Document) else Document(item) for item in graphs]
        listed = [document.graph for document in documents]
        if all(isinstance(graph, Mapping) and "id" in graph for graph in listed):
            if len(by_id := {graph["id"]: graph for graph in listed}) < len(listed):
                raise ValueError("two of the graphs have the same id")
            return link(documents) if any(map(is_rich, listed)) else by_id
    raise TypeError("Player takes a list of graphs or documents, or a mapping from each graph's id to the graph")


def ask(stage: Stage, prompt: Text | None, options: list[Option], where: str) -> int:
    """The position of the option that the stage picks. Raises PexgraphError unless that is enabled."""
    chosen = stage.choose(prompt, options)
    if not (0 <= chosen < len(options) and options[chosen].enabled):
        enabled = (position for position, option in enumerate(options) if option.enabled)
        raise PexgraphError(faults.bad_choice(chosen, enabled, where))
    return chosen
