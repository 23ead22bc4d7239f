"""Runs a function, its ported graph and that graph compiled back on the same answers, and compares what they do."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from ..middle.bytecode import opcodes as ops
from ..middle.bytecode.script import GLOBAL, METHOD, Function, Instruction, Script, Site
from ..middle.bytecode.semantics import as_type, compare
from ..middle.bytecode.values import FLOAT, INT, NAME, STRING, constant
from ..middle.diagnostics import PexgraphError
from ..middle.graph.ir import Graph, Json
from ..middle.lift.port import ScriptPorter
from ..middle.lift.program.bindings import NotConstant
from ..middle.sidecar import Sidecar
from .frames import Class, Frame
from .interpreter import Call, Interpreter
from .objects import STATE_KEY, GameObject, Instance
from .player import SILENT_LOOP, Player, Stage
from .provider import Provider, ScriptFlags
from .seeded_game import Event, EventLimitReached, SeededGame, snapshot

MAX_STEPS = 8000  # of the original in one run
_PATIENCE, _MAX_RUNS = 2, 10  # times the runs asked for: without a new branch, and in all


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


class _Trace(NamedTuple):
    events: list[Event]
    stop: str | None  # why the run did not finish
    values: dict[str, Any]
    steps: int
    was_tolerant: bool


class _InGame(Interpreter):
    """Runs the script and its parents. Whatever else they call is the game's to answer."""

    game: SeededGame
    watched: Function | None = None
    covered: set[tuple[int, bool]]
    was_tolerant = False  # two floats that differ have compared equal

    def dispatch(self, call: Call, above: Class | None = None) -> Any:
        with suppress(NotConstant):
            return self.game.bound(call)
        is_own = isinstance(call.receiver, Instance) or (call.receiver is None and call.script.lower() in self.objects)
        return super().dispatch(call, above) if is_own else self.ask_game(call)

    def ask_game(self, call: Call) -> Any:
        return self.game.answer(call)

    def can_be(self, value: GameObject, type_name: str) -> bool:
        return self.game.can_be(value, type_name)

    def execute(self, frame: Frame, instruction: Instruction) -> Frame | None:
        if self.watched and instruction.op.name.startswith("cmp"):
            left, right = map(frame.load, instruction.args[1:])
            self.was_tolerant |= type(left) is type(right) is float and left != right and compare(left, right) == 0
        if instruction.op is ops.CALLMETHOD and frame.load(instruction.args[1]) is None:
            # An instruction that a call is bound to has no object, so it happens even where the call would fail.
            function, receiver, _, *args = instruction.args
            bound = self.game.scope.binding(frame.type_of(receiver), str(function.data))
            if bound and bound[1].op:
                with suppress(NotConstant):
                    self.game.bound(Call(frame.type_of(receiver), function.data, None, [*map(frame.load, args)]))
        return super().execute(frame, instruction)

    def branch(self, frame: Frame, truth: bool) -> bool:
        if frame.function is self.watched:
            self.covered.add((frame.at, truth))
        return truth


class _GraphsInGame(_InGame, Provider):
    pass


class _ProvidingGame(SeededGame):
    provider: Provider

    def provide(self, op: str, args: Json) -> bool:
        if not self.provider.provide(op, args):
            self.direct(op, args)
        return True


class Comparison:
    def __init__(self, original: Script, parents: list[Script], porter: ScriptPorter, port: Port) -> None:
        self.original, self.parents, self.porter, self.port, self.scope = original, parents, porter, port, porter.scope
        self._classes: dict[int, dict[str, Class]] = {}  # kept from run to run, for each version of the script

    def verdicts(self, runs: int, seed: int) -> Iterator[Verdict]:
        for graph_id, note, function in self.porter.functions:
            if self.scope.versions[note.site.name.lower(), note.site.kind][note.site.state.lower()][1] is not function:
                continue  # the first of two with one name, which nothing can call
            jumps = [args[0] for op, args, _ in function.code if op is ops.JMPT or op is ops.JMPF]
            verdict = Verdict(graph_id, note.site, sum(2 if value.kind == NAME else 1 for value in jumps))
            constants = self._constants(function)
            is_plain = not jumps and not (note.inlined or note.calls or len(self.port.graphs[graph_id]["edges"]))
            planned = last = min(runs, 2) if is_plain else runs
            for run in count(1):
                covered, run_seed = len(verdict.covered), f"{seed} {graph_id} {run}"
                expected = self._run(self.original, verdict, constants, run_seed, MAX_STEPS, function)
                is_new = len(verdict.covered) > covered
                if run <= planned or is_new:
                    self._compare(verdict, expected, constants, run_seed)
                if verdict.difference:
                    verdict.difference += f" (run {run} with seed {seed})"
                # While there are branches left, the original alone goes on looking for answers that take them.
                last = min(run + _PATIENCE * runs, _MAX_RUNS * runs) if is_new else last
                if verdict.difference or run >= (planned if len(verdict.covered) >= verdict.branches else last):
                    break
            yield verdict

    def starting_difference(self) -> str | None:
        """Holds `<script>@-init` to the values that a new instance has in the game."""
        sidecar, site = self.port.sidecar, self.original.objects[0].name
        if sidecar.init is None:
            return None
        alone = self.port.graphs[sidecar.init].copy()
        alone["edges"] = []
        player = Player({sidecar.init: alone}, Stage())
        player.run(sidecar.init)
        machine = Interpreter([*self.parents, self.original])
        owner = machine.find_class(site)
        assert owner is not None
        defaults = ScriptFlags(sidecar, owner, machine.new(site), {})
        for flag, note in self.porter.lifted.sidecar.flags.items():
            wanted = note.start if note.start is not None or note.kind != "variable" else defaults.get(flag)
            if wanted is not None and not _is_same(
                as_type(wanted, note.type), as_type(player.flags.get(flag), note.type)
            ):
                return f"{site} starts with {flag} at {wanted!r}, and {sidecar.init} sets {player.flags.get(flag)!r}"
        return None

    def _constants(self, function: Function) -> list[Any]:
        """Those that the function, and the ones that it calls, compare with."""
        names = {str(args[op is ops.CALLSTATIC].data).lower() for op, args, _ in function.code if op in ops.CALLS}
        callees = (f for name in sorted(names) for _, f in self.scope.versions.get((name, METHOD), {}).values())
        compared = (args for f in (function, *callees) for op, args, _ in f.code if "cmp" in op.name or op is ops.CAST)
        found = dict.fromkeys(
            constant(value) for args in compared for value in args if value.kind in (INT, FLOAT, STRING)
        )
        usable = (
            self.scope.spelling(v) if isinstance(v, str) else v for v in found if isinstance(v, str) or abs(v) < 2**20
        )
        return [0, 1, "", "other", *[*usable] * 2]

    def _compare(self, verdict: Verdict, expected: _Trace, constants: list[Any], seed: str) -> None:
        spare = MAX_STEPS if expected.stop else 50 * expected.steps + 1000  # a graph counts its edges and flags too
        verdict.has_finished |= expected.stop is None
        for title, script in (("its graph", None), ("its graph compiled back", self.port.compiled_back)):
            if difference := _difference(expected, self._run(script, verdict, constants, seed, spare)):
                if script or not expected.was_tolerant:
                    verdict.difference = f"{verdict.site} and {title} differ: {difference}"
                    return
                verdict.hangs_on_tolerance = True

    def _run(
        self,
        script: Script | None,
        verdict: Verdict,
        constants: list[Any],
        seed: str,
        max_steps: int,
        watched: Function | None = None,
    ) -> _Trace:
        """With no script, runs the graphs."""
        porter, site = self.porter, verdict.site
        game = _ProvidingGame(self.scope, porter.flags, porter.messages, constants, seed)
        scripts = [*self.parents, script or self.original]
        machine = (_InGame if script else _GraphsInGame)(scripts, max_steps=max_steps)
        machine.classes = self._classes.setdefault(id(scripts[-1]), {})
        machine.game, machine.watched, machine.covered = game, watched, verdict.covered
        instance, owner = machine.new(site.object), machine.find_class(site.object)
        assert owner is not None
        game.view = flags = ScriptFlags(self.port.sidecar, owner, instance, game.values)
        if isinstance(machine, Provider):
            game.provider = machine
            machine.provide_for(self.port.sidecar, self.port.graphs, flags, game, game.roll)
        keys = self._randomise_state(game, instance, owner, site)
        function = owner.functions[site.folded()[1:]][1]
        args = [game.random_value(param.type) for param in function.params]
        try:
            result = machine.run(
                machine.enter(owner, site, function, None if function.flags & GLOBAL else instance, args)
            )
        except EventLimitReached:
            return _Trace(game.events, "goes on and on", {}, machine.steps, machine.was_tolerant)
        except PexgraphError as error:
            fault = error.diagnostics[0]
            return _Trace(
                game.events,
                "goes on and on" if fault.code in ("RUN_LIMIT", SILENT_LOOP) else fault.message,
                {},
                machine.steps,
                machine.was_tolerant,
            )
        game.events.append(("return", snapshot(result)))
        game.events += [("leave", param.name, snapshot(arg)) for param, arg in zip(function.params, args, strict=True)]
        game.events += [("leave", key.rpartition(".")[2], snapshot(instance.variables[key])) for key in keys]
        return _Trace(game.events, None, game.values, machine.steps, machine.was_tolerant)

    def _randomise_state(self, game: SeededGame, instance: Instance, owner: Class, site: Site) -> list[str]:
        """Gives the script a state to start from, and returns the keys of the variables that may change."""
        scope, keys, records = self.scope, [STATE_KEY], dict[str, GameObject]()
        game.holders[id(instance)] = [scope.self]
        for name, (key, type_name) in self._variables(owner):
            var = scope.member(name)
            if var.is_fixed and var.is_object:
                record = scope.object_name(var)
                instance.variables[key] = records.setdefault(record, GameObject(type_name, record))
                game.holders.setdefault(id(records[record]), []).append(var)
                if name in self._compared:
                    game.objects.append(records[record])
            elif key != STATE_KEY:
                keys.append(key)
                if game.answers.random() < 0.8 and var not in scope.constants:
                    instance.variables[key] = game.random_value(type_name)
        taken = scope.versions[site.name.lower(), site.kind].keys() - {""}
        free = [state.name for state in scope.object.states if state.name.lower() not in taken]
        instance.variables[STATE_KEY] = site.state or game.answers.choice(free or [""])
        return keys

    def _variables(self, owner: Class) -> list[tuple[str, tuple[str, str]]]:
        return [(name, slot) for name, slot in owner.variables.items() if name in self._declared]

    @cached_property
    def _declared(self) -> set[str]:
        return {name for outline in (self.scope.outline, *self.scope.ancestors) for name in outline.variables}

    @cached_property
    def _compared(self) -> set[str]:
        """The variables that the script tests for identity, which the game's answers should sometimes be."""
        code = (instruction for _, function in self.original.functions() for instruction in function.code)
        return {str(value.data).lower() for op, args, _ in code if op in (ops.CMP_EQ, ops.CAST) for value in args}


def _is_same(left: Any, right: Any) -> bool:
    """As the game would see them: text without case, and floats to 32 bits."""
    if isinstance(left, tuple) and isinstance(right, tuple):
        return left == right or (len(left) == len(right) and all(map(_is_same, left, right)))
    if isinstance(left, str) and isinstance(right, str):
        return left.lower() == right.lower()
    if type(left) is float and type(right) is float:
        return math.isclose(left, right, rel_tol=1e-6, abs_tol=1e-6) or (math.isnan(left) and math.isnan(right))
    return bool(left == right)


def _difference(expected: _Trace, actual: _Trace) -> str | None:
    for position, (wanted, got) in enumerate(zip(expected.events, actual.events, strict=False), 1):
        if not _is_same(wanted, got):
            return f"at step {position}, the script does {_describe(wanted)}, and the graph {_describe(got)}"
    if actual.stop not in (None, expected.stop) and not (expected.stop and len(actual.events) >= len(expected.events)):
        return f"after step {len(actual.events)} the graph stops or {actual.stop}, and the script does not"
    if expected.stop or actual.stop:
        return None
    for flag in sorted(expected.values.keys() | actual.values.keys()):
        with suppress(KeyError):  # a flag of the porter's own, which the script knows nothing of
            if not _is_same(wanted := expected.values[flag], got := actual.values[flag]):
                return f"the script leaves {flag} at {wanted!r}, and the graph at {got!r}"
    return None


def _describe(event: Event) -> str:
    return f"[{event[0]} {' '.join(map(repr, event[1:]))[:200]}]"
