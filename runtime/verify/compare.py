"""Runs a function, its ported graph and that graph compiled back on the same answers, and compares what they do."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ...middle.bytecode import opcodes as ops
from ...middle.bytecode.script import GLOBAL, Function, Script, Site
from ...middle.bytecode.semantics import FLOAT_TOLERANCE
from ...middle.bytecode.values import NAME
from ...middle.diagnostics import PexgraphError
from ...middle.graph.ir import FlagValue, Graph
from ...middle.lift.port import ScriptPorter
from ...middle.lift.status import statuses
from ...middle.names import function_key
from ...middle.sidecar import Sidecar
from ..frames import Class
from ..objects import Instance, StructValue
from ..player import SILENT_LOOP, Player
from ..provider import ScriptFlags
from ..step.state import EdgeKey
from .draws import Pool, Trial
from .game import CutShort, SeededGame, is_shown
from .machines import GraphsInGame, InGame
from .search import Search
from .starting_values import starting_difference, values_set_by
from .stock import StockFlags, StockStage
from .tracer import Tracer
from .traces import Differ, Trace, snapshot
from .world import World

MAX_STEPS = 8000  # of the original in one run
_PLAIN_RUNS = 3  # of a function with no branch
_ENDLESS = "goes on and on"


class Port(NamedTuple):
    """What is to be held against the original."""

    sidecar: Sidecar
    graphs: Mapping[str, Graph]
    compiled_back: Script


@dataclass
class Verdict:
    graph_id: str
    site: Site
    branches: int  # outcomes of the function's conditional jumps
    covered: set[tuple[int, bool]] = field(default_factory=set)
    difference: str | None = None
    hangs_on_tolerance: bool = False  # a run differed after the VM had taken two close floats for equal
    has_finished: bool = False  # whether any run came to its end
    stock_plays: int = 0


class _Case(NamedTuple):
    """One run of one function."""

    verdict: Verdict
    trial: Trial
    pool: Pool


class _Start(NamedTuple):
    owner: Class
    instance: Instance
    flags: ScriptFlags
    args: list[Any]


class Comparison:
    def __init__(self, original: Script, classes: Mapping[str, Class], porter: ScriptPorter, port: Port) -> None:
        """`classes` has the parents'."""
        self.porter, self.port, self.scope, self.name = porter, port, porter.scope, original.objects[0].name
        self.tracer, self.provider = Tracer([original]), GraphsInGame([original])
        self.back = InGame([port.compiled_back])
        family = {item.name.lower() for item in (self.scope.outline, *self.scope.ancestors)}
        for machine in (self.tracer, self.provider, self.back):
            machine.classes = dict(classes)
            machine.classes.pop(self.name.lower(), None)
            machine.family = family
        self.provider.provide_for(port.sidecar, port.graphs)
        self.defaults = {machine: machine.new(self.name).variables for machine in (self.tracer, self.back)}
        self.defaults[self.provider] = self.defaults[self.tracer]
        self.world = World(self.scope, self._owner(self.tracer))
        self.differ = Differ({*self.scope.case_clashes, *self.provider.spellings})
        self.statuses = statuses(port.graphs)
        self.flags = ScriptFlags(port.sidecar, self._owner(self.tracer), Instance(self.name, self.name), {})
        self._variable_flags = {key: flag for flag, key in self.flags.variables.items()}

    def _owner(self, machine: InGame) -> Class:
        owner = machine.find_class(self.name)
        assert owner is not None
        return owner

    def starting_difference(self) -> str | None:
        fresh = self.porter.lifted
        if fresh.sidecar.init is None:
            return None
        if self.port.sidecar.init is None:
            return f"{self.name} has starting values, and its sidecar names no graph for them"
        declared = ScriptFlags(fresh.sidecar, self._owner(self.tracer), self.tracer.new(self.name), {})
        wanted = values_set_by(next(graph for graph in fresh.graphs if graph["id"] == fresh.sidecar.init))
        notes = {flag: fresh.sidecar.flags[flag] for flag in wanted if flag in self.port.sidecar.flags}
        wanted = {f: declared[f] if n.kind == "variable" and n.start is None else wanted[f] for f, n in notes.items()}
        return starting_difference(self.name, wanted, self.port.graphs[self.port.sidecar.init], self.differ)

    def verdicts(self, runs: int, seed: int) -> Iterator[Verdict]:
        for graph_id, note, function in self.porter.functions:
            # Nothing can call the first of two functions with one name.
            if self.scope.versions[note.site.name.lower(), note.site.kind][note.site.state.lower()][1] is function:
                yield self._verdict(Verdict(graph_id, note.site, _branches(function)), function, runs, seed)

    def _verdict(self, verdict: Verdict, function: Function, runs: int, seed: int) -> Verdict:
        note = self.porter.lifted.sidecar.graphs[verdict.graph_id]
        copied = {graph_id for inlined in note.inlined for graph_id in inlined.copies}
        watched = {id(f): f for f in (function, *(self._functions[graph_id] for graph_id in sorted(copied)))}
        is_plain = not (verdict.branches or note.inlined or note.calls or self.port.graphs[verdict.graph_id]["edges"])
        branches = sum(map(_branches, watched.values()))
        search = Search(f"{seed} {verdict.graph_id}", min(runs, _PLAIN_RUNS) if is_plain else runs, branches)
        self.tracer.watched, pool = watched, self.world.pool([*watched.values()])
        for run, (trial, is_wanted) in enumerate(search.trials(), 1):
            case = _Case(verdict, trial, pool)
            expected = self._run(self.tracer, case)
            verdict.has_finished |= expected.stop is None
            is_new = search.learn(trial, self.tracer)
            if (is_new or is_wanted) and expected.events and (difference := self._compare(case, expected, search)):
                verdict.difference = f"{verdict.site} and {difference} (run {run} with seed {seed})"
                break
        verdict.covered = {(at, truth) for (owner, at), truth in search.taken if owner == id(function)}
        return verdict

    @cached_property
    def _functions(self) -> dict[str, Function]:
        return {graph_id: function for graph_id, _, function in self.porter.functions}

    def _compare(self, case: _Case, expected: Trace, search: Search) -> str | None:
        spent: set[EdgeKey] = set()
        checks: list[tuple[str, Callable[[], str | None]]] = [
            ("its graph", lambda: self._differs(self.provider, case, expected, spent)),
            ("its graph on a stock engine", lambda: self._differs_on_stock(case, expected)),
            (
                "its graph, played again,",
                lambda: self._differs(self.provider, case, expected, spent) if spent else None,
            ),
        ]
        for title, check in checks:
            if difference := check():
                if not expected.was_tolerant:
                    return f"{title} differ: {difference}"
                case.verdict.hangs_on_tolerance = True
                break
        for (graph_id, node), key in self.provider.rolls.items():
            weights = [edge.get("weight", 1) for edge in self.port.graphs[graph_id]["edges"] if edge["from"] == node]
            search.try_weights(case.trial, key, (graph_id, node), weights)
        difference = self._differs(self.back, case, expected)
        if difference and self.back.was_tolerant and not expected.was_tolerant:
            case.verdict.hangs_on_tolerance = True  # a test of a float's whole part has come back as tests of the float
            return None
        return difference and f"its graph compiled back differ: {difference}"

    def _differs(self, machine: InGame, case: _Case, expected: Trace, spent: set[EdgeKey] | None = None) -> str | None:
        return self.differ.traces(expected, self._run(machine, case, expected, spent), self.defaults[self.tracer])

    def _start(self, machine: InGame, case: _Case, game: SeededGame) -> _Start:
        owner, site = self._owner(machine), case.verdict.site
        instance = self.world.instance(site, game.draws, self.defaults[machine])
        game.view = flags = self.flags.of(instance, game.values)
        params = owner.functions[site.folded()[1:]][1].params
        return _Start(owner, instance, flags, [game.draws.value(f"({at})", p.type) for at, p in enumerate(params)])

    def _run(
        self, machine: InGame, case: _Case, expected: Trace | None = None, spent: set[EdgeKey] | None = None
    ) -> Trace:
        game = SeededGame(self.porter, self.world.holders, case.trial, case.pool)
        machine.start(game, _spare_steps(expected) if expected else MAX_STEPS)
        if expected and expected.stop:
            game.max_events = len(expected.events)
        owner, instance, flags, args = self._start(machine, case, game)
        site, function = owner.functions[case.verdict.site.folded()[1:]]
        if spent is not None:
            self.provider.play_with(flags, game, game.roll, spent)
        frame = machine.enter(owner, site, function, None if function.flags & GLOBAL else instance, args)
        if machine is self.tracer:
            self.tracer.pass_arguments(frame, [f"({at})" for at in range(len(args))])

        def call() -> None:
            result = machine.run(frame)
            game.events.append(
                ("return", snapshot(result), *(snapshot(a) for a in args if isinstance(a, list | StructValue)))
            )

        stop = _stop_of(call)
        return Trace(game.events, stop, instance.variables, game.values, machine.steps, machine.was_tolerant)

    def _differs_on_stock(self, case: _Case, expected: Trace) -> str | None:
        """After the run with a provider, which has shown what the game answers to each query."""
        verdict, steady_until = case.verdict, self.tracer.game.steady_until
        if not steady_until or self.provider.lacks_object or self.statuses[verdict.graph_id].level == "provider":
            return None
        shown = [event for at, event in enumerate(expected.events) if at < steady_until and is_shown(event)]
        is_whole = not expected.stop and steady_until >= len(expected.events)
        if not (is_whole or shown):
            return None
        verdict.stock_plays += 1
        stage = StockStage(self.porter, self.world.holders, case.trial, case.pool)
        stage.max_events = len(shown) + is_whole
        stage.story_flags = flags = StockFlags(self._stock_start(case, stage))
        stage.answers = {flag: value for flag, value in self.provider.answers.items() if flag in self._to_set}
        player = Player(self.port.graphs, stage, flags, stage.roll, _spare_steps(expected))
        stop = _stop_of(lambda: player.run(verdict.graph_id))
        if not is_whole:
            return self.differ.events(shown, stage.events, stop or "ends")
        ending = [] if stop else [("end",)]
        return self.differ.events([*shown, ("end",)], stage.events + ending, stop) or self._left(expected, flags)

    def _stock_start(self, case: _Case, stage: StockStage) -> Callable[[str], FlagValue]:
        _, _, flags, args = self._start(self.tracer, case, stage)
        for at, arg in enumerate(args):
            if flag := self.provider.signatures.get(("parameter", function_key(case.verdict.site), at)):
                flags[flag] = arg

        def start(flag: str) -> FlagValue:
            if flag not in self._idle and (value := flags.get(flag)) is not None:
                return value
            if flag in self._initial and flag not in self._idle:
                return self._initial[flag]
            # Whatever an earlier play has left there, which must make no difference.
            left: FlagValue = stage.draws.leftover(flag, self.port.sidecar.flags[flag].type)
            return left

        return start

    def _left(self, expected: Trace, flags: StockFlags) -> str | None:
        wanted = self.flags.of(Instance(self.name, self.name, expected.variables), expected.values)
        touched = filter(None, map(self._variable_flags.get, expected.variables))
        names = (flag for flag in {*touched, *expected.values, *flags.written} - self._idle if flag in wanted)
        return self.differ.values(names, wanted.__getitem__, flags.__getitem__, FLOAT_TOLERANCE)

    @cached_property
    def _initial(self) -> dict[str, FlagValue]:
        return values_set_by(self.port.graphs[init]) if (init := self.port.sidecar.init) else {}

    @cached_property
    def _to_set(self) -> set[str]:
        return {flag for report in self.porter.reporter.functions.values() for flag in report.flags_to_set}

    @cached_property
    def _idle(self) -> set[str]:
        return {flag for flag, var in self.porter.flags.variables.items() if var in self.porter.idle}


def _branches(function: Function) -> int:
    return sum(2 if args[0].kind == NAME else 1 for op, args, _ in function.code if op is ops.JMPT or op is ops.JMPF)


def _spare_steps(expected: Trace) -> int:
    """A graph counts its edges and flags too."""
    return 50 * expected.steps + 1000


def _stop_of(run: Callable[[], object]) -> str | None:
    try:
        run()
    except CutShort:
        return _ENDLESS
    except PexgraphError as error:
        fault = error.diagnostics[0]
        return _ENDLESS if fault.code in ("RUN_LIMIT", SILENT_LOOP) else f"stops: {fault.message}"
    return None
