"""A provider of `pex:*`: an interpreter that plays a script's graphs in place of its code."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from copy import copy
from typing import Any

from ..middle.bytecode import opcodes as ops
from ..middle.bytecode.script import Function, Site
from ..middle.bytecode.semantics import as_type, default
from ..middle.bytecode.values import FLAG, NAME, Value, shortest
from ..middle.graph import ir
from ..middle.graph.conditions import flag_tests
from ..middle.graph.ir import Edge, FlagValue, Graph, Json, Step
from ..middle.graph.pex_steps import read_step
from ..middle.names import function_key
from ..middle.sidecar import Sidecar, scratch_flag
from .frames import Class, Frame
from .interpreter import Interpreter
from .objects import Instance
from .player import Player, Stage
from .step.events import Extension
from .step.state import EdgeKey, Position


class ScriptFlags(MutableMapping[str, FlagValue]):
    """A script's flags as its variables, so that its graphs and its parents' code see the same values."""

    def __init__(self, sidecar: Sidecar, owner: Class, instance: Instance, outside: MutableMapping[str, Any]) -> None:
        """`outside` holds the flags that are the game's."""
        self.notes, self.outside, self.instance = sidecar.flags, outside, instance
        self.variables = {
            flag: owner.variables.get(note.variable.lower(), (note.variable.lower(),))[0]
            for flag, note in sidecar.flags.items()
            if note.kind == "variable"
        }
        self.locals: dict[str, Any] = {}  # of the call that is running

    def of(self, instance: Instance, outside: MutableMapping[str, Any]) -> "ScriptFlags":
        """The same script's, for another instance."""
        flags = copy(self)
        flags.instance, flags.outside, flags.locals = instance, outside, {}
        return flags

    def _home(self, flag: str) -> tuple[MutableMapping[str, Any], str]:
        if flag in self.variables:
            return self.instance.variables, self.variables[flag]
        note = self.notes.get(flag)
        is_outside = note is None or note.kind == "game" or flag.partition(":")[2].startswith("button.")
        return self.outside if is_outside else self.locals, flag

    def __getitem__(self, flag: str) -> FlagValue:
        home, key = self._home(flag)
        value: FlagValue = home[key]
        return shortest(value) if isinstance(value, float) else value

    def __setitem__(self, flag: str, value: FlagValue) -> None:
        home, key = self._home(flag)
        home[key] = as_type(value, self.notes[flag].type) if flag in self.notes else value

    def __delitem__(self, flag: str) -> None:
        home, key = self._home(flag)
        del home[key]

    def __iter__(self) -> Iterator[str]:
        return iter([*self.variables, *self.outside, *self.locals])

    def __len__(self) -> int:
        return len(self.variables) + len(self.outside) + len(self.locals)


class GraphFrame(Frame):
    graph_id: str
    flags: ScriptFlags
    provider: "Provider"
    callers_locals: dict[str, Any]
    resumes_at: Position | None = None  # after a call that it has made

    def load(self, operand: Value) -> Any:
        if operand.kind != FLAG:
            return super().load(operand)
        return as_type(self.flags.get(operand.data), self.type_of(operand))

    def store(self, operand: Value, value: Any) -> None:
        if operand.kind == FLAG:
            self.provider.answer(operand.data, value)
        else:
            super().store(operand, value)

    def type_of(self, operand: Value) -> str:
        if operand.kind != FLAG:
            return super().type_of(operand)
        return self.flags.notes[operand.data].type if operand.data in self.flags.notes else ""


class _Return(Exception):
    """(the value)"""


class _Call(Exception):
    """(the callee's frame, where the play goes on). Leaving the player keeps calls off Python's stack."""


class Provider(Interpreter):
    """Call `provide_for`, and then `play_with`, before anything else."""

    def provide_for(self, sidecar: Sidecar, graphs: Mapping[str, Graph]) -> None:
        self.sidecar, self.signatures = sidecar, sidecar.function_flags()
        self.graph_ids = {note.site: graph_id for graph_id, note in sidecar.graphs.items()}
        self.player = _ProvidedPlayer(graphs, Stage())
        self.player.provider = self
        conditions = (edge["when"] for graph in graphs.values() for edge in graph["edges"] if "when" in edge)
        values = (leaf.get("value") for condition in conditions for leaf in flag_tests(condition))
        self.spellings = {value.lower(): value for value in values if isinstance(value, str)}

    def play_with(self, flags: ScriptFlags, stage: Stage, random: Callable[[], float], spent: set[EdgeKey]) -> None:
        """`stage` provides any other extension."""
        player, self.flags = self.player, flags
        player.flags, player.stage, player.random, player.spent = flags, stage, random, spent
        player.max_silent_steps = self.max_steps
        self.frames: list[GraphFrame] = []

    def enter(self, owner: Class, site: Site, function: Function, instance: Instance | None, args: list[Any]) -> Frame:
        if site not in self.graph_ids:
            return super().enter(owner, site, function, instance, args)
        frame = GraphFrame(owner, site, function, instance, args)
        frame.graph_id, frame.flags, frame.provider = self.graph_ids[site], self.flags, self
        return frame

    def advance(self, frame: Frame) -> Any:
        if not isinstance(frame, GraphFrame):
            return super().advance(frame)
        try:
            if frame.resumes_at:
                self.player.resume(frame.resumes_at)
            else:
                self._begin(frame)
                self.player.run(frame.graph_id)
            result = self.flags.locals.get(self.signatures.get(("result", function_key(frame.site), 0), ""))
        except _Call as call:
            callee, frame.resumes_at = call.args
            return callee
        except _Return as returned:
            result = returned.args[0]
        self.flags.locals = self.frames.pop().callers_locals
        return result

    def _begin(self, frame: GraphFrame) -> None:
        frame.callers_locals, self.flags.locals = self.flags.locals, {}
        self.frames.append(frame)
        for position, param in enumerate(frame.function.params):
            if flag := self.signatures.get(("parameter", function_key(frame.site), position)):
                self.flags[flag] = self._respelt(frame.locals[param.name.lower()])

    def answer(self, flag: str, value: Any) -> None:
        """An instruction's result goes to a flag."""
        self.flags[flag] = self._respelt(as_type(value, self.frames[-1].type_of(Value(FLAG, flag))))

    def _respelt(self, value: Any) -> Any:
        """Conditions mind case, and Papyrus does not."""
        return self.spellings.get(value.lower(), value) if isinstance(value, str) else value

    def take(self, graph_id: str, edge: Edge) -> None:
        """An edge into another function's graph is a tail call. Its arguments are in their flags already."""
        frame, note = self.frames[-1], self.sidecar.graphs.get(ir.split_target(graph_id, edge["to"])[0])
        if note is None or note.site == frame.site:
            return
        function = frame.owner.functions[note.site.folded()[1:]][1]
        is_same = function_key(note.site) == function_key(frame.site)
        frame.become(note.site, function, [frame.locals[p.name.lower()] for p in frame.function.params if is_same])

    def provide(self, op: str, args: Json) -> Frame | None:
        """Runs a `pex:*` instruction. Returns the Frame of a call that has still to run."""
        frame, instruction = self.frames[-1], read_step(Step(op=op, args=args))
        code, operands, _ = instruction
        self.count_step(frame)
        if code is ops.RETURN:
            raise _Return(frame.load(operands[0]))
        if code.is_jump:
            if operands:
                flag = args.get("flag", scratch_flag(self.sidecar.namespace))
                self.flags.outside[flag] = bool(frame.load(operands[0]))
            return None
        dest = None if code.dest is None else operands[code.dest]
        if dest and dest.kind == NAME and "type" in args and not frame.type_of(dest):
            frame.types[dest.data.lower()], frame.locals[dest.data.lower()] = args["type"], default(args["type"])
        return self.execute(frame, instruction)


class _ProvidedPlayer(Player):
    provider: Provider

    def take(self, graph_id: str, position: int, edge: Edge) -> None:
        super().take(graph_id, position, edge)
        self.provider.take(graph_id, edge)

    def _provide(self, position: Position, extension: Extension) -> None:
        if not extension.op.startswith(ops.PEX_PREFIX):
            super()._provide(position, extension)
        elif callee := self.provider.provide(extension.op, extension.args):
            raise _Call(callee, position)
        self._cycles.forget()

    def resume(self, position: Position) -> None:
        self._reset_silence()
        self._play_from(position)
