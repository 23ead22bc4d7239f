"""Plays a compiled story in the interpreter, with a Stage in the place of the game's host."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from ..middle.bytecode import opcodes as ops
from ..middle.bytecode.script import Property, Script
from ..middle.bytecode.semantics import CASTS, to_int, to_string
from ..middle.bytecode.values import INT, STRING, float32, name, shortest
from ..middle.diagnostics import PexgraphError, refusal
from ..middle.graph import actions, core, ir
from ..middle.graph.flags import clamped
from ..middle.graph.ir import FlagValue, Json
from ..middle.lower.flags import BOOL_KIND, KINDS, NUMBER_KIND, STRING_KIND, UNSET_KIND
from ..middle.lower.flow import ERROR_OP, HINT_OP, HOST, VOICE_OP
from ..middle.lower.story.actions import FUNCTIONS
from ..middle.lower.story.host import REQUIRE
from ..middle.lower.story.parts import ADDRESS
from ..middle.lower.story.script import BEGIN, FIRST_GRAPH, IS_MAIN, PLAY
from .cycles import CycleDetector
from .frames import Frame
from .interpreter import Call, Interpreter
from .objects import GameObject, Instance, variable_key
from .player import Option, Stage, ask
from .step import faults

# Instructions without a line or a choice, beyond the story's own length, after which a play counts as stuck.
MAX_SILENT_INSTRUCTIONS = 2_000_000
_TRAIL_LENGTH = 2000
_FREE_PLUMBING = 10_000  # instructions between two parts of the story, which are not the story's own


def is_compiled_story(script: Script) -> bool:
    return {PLAY, FIRST_GRAPH} <= {site.name for site, _ in script.functions()}


class _Slot(NamedTuple):
    """The property that holds a flag's values of one type."""

    instance: Instance
    property: Property
    kind: str  # the variable that says which type the flag has now
    notes: Json


class CompiledPlayer(Interpreter):
    """What Player is to graphs. All the scripts stand on one quest."""

    def __init__(
        self,
        scripts: Sequence[Script],
        stage: Stage,
        random: Callable[[], float],
        max_silent_steps: int = MAX_SILENT_INSTRUCTIONS,
    ) -> None:
        if any(REQUIRE not in {site.name for site, _ in script.functions()} for script in scripts):
            message = "this story was compiled as a mod, and its texts are in the plugin"
            raise refusal("PLAY_NOT_A_STORY", message, remedy="play its source")
        length = sum(len(function.code) for script in scripts for _, function in script.functions())
        super().__init__(scripts, max_steps=max_silent_steps + length + _TRAIL_LENGTH)
        self.stage, self.random = stage, random
        self.graphs: dict[str, Instance] = {}
        self.slots: dict[str, list[_Slot]] = {}
        self._instances: list[Instance] = []
        self._unstored: dict[str, FlagValue] = {}  # values that were given, for which the story has no variable
        self._voice: str | None = None
        self._hints: dict[int, str] = {}
        self._trail: dict[str, None] = {}
        self._plumbing = 0
        self._frame: Frame  # the part of the story that ran last
        self._cycles = CycleDetector(lambda: repr((self._frame.locals, [each.variables for each in self._instances])))
        # Each with the types of its parameters, since a script that was edited may pass anything.
        self._hosted: dict[str, tuple[Callable[..., Any], str]] = {
            f"{HOST}.Say".lower(): (self._say, "string string"),
            f"{HOST}.Choose".lower(): (self._choose, "string string[] bool[]"),
            f"{HOST}.Perform".lower(): (self._perform, "string string"),
            "utility.wait": (self._wait, "float"),
            "utility.randomfloat": (self._draw, "float float"),
        }
        for script in scripts:
            self._attach(script)
        self.natives = {key: native for key, (native, _) in self._hosted.items()}

    def _attach(self, script: Script) -> None:
        instance = self.new(script.name, self._instances[0] if self._instances else None)
        self._instances.append(instance)
        self._hosted[f"{script.name}.{REQUIRE}".lower()] = (self._require, "string string")
        for op, function in FUNCTIONS.items():
            self._hosted[f"{script.name}.{function}".lower()] = (partial(self._act, op), "string int int")
        tests = (i for site, function in script.functions() if site.name == PLAY for i in function.code)
        self.graphs |= {i.args[2].data: instance for i in tests if i.op is ops.CMP_EQ and i.args[2].kind == STRING}
        for prop in script.objects[0].properties:
            flag_id, _, note = prop.doc.partition(" ")
            marks = [i for i in prop.setter.code if i.op is ops.ASSIGN and i.args[1].kind == INT] if prop.setter else []
            if ":" in flag_id and marks and prop.type in KINDS:
                kind = variable_key(script.name, marks[-1].args[0].data)
                self.slots.setdefault(flag_id, []).append(_Slot(instance, prop, kind, _json_object(note)))

    def first_graph(self) -> str:
        main = next((each for each in self._instances if self.call(each, IS_MAIN)), self._instances[0])
        return to_string(self.call(main, FIRST_GRAPH))

    def initialise(self, graph_id: str) -> None:
        if graph_id != ir.init_id(ir.namespace_of(graph_id)):
            self.call(self.graphs[graph_id], BEGIN)

    def play(self, graph_id: str) -> None:
        self.call(self.graphs[graph_id], PLAY, graph_id)

    @property
    def flags(self) -> dict[str, FlagValue]:
        flags = {flag_id: value for flag_id, value in self._unstored.items() if self._kind(flag_id) != UNSET_KIND}
        self.steps = 0  # getters still run after a silent loop, and within a choice
        for flag_id, slots in self.slots.items():
            for instance, prop, _, notes in slots:
                if self._kind(flag_id) == KINDS[prop.type]:
                    value = CASTS[prop.type.lower()](self.get(instance, prop.name))
                    flags[flag_id] = shortest(value) if prop.type == "Float" and "summed" not in notes else value
        return flags

    def _kind(self, flag_id: str) -> int | None:
        slots = self.slots.get(flag_id)
        return (
            clamped(to_int(slots[0].instance.variables.get(slots[0].kind)), (UNSET_KIND, STRING_KIND))
            if slots
            else None
        )

    def set_flags(self, flags: Mapping[str, FlagValue]) -> None:
        for flag_id, value in flags.items():
            self._set_flag(flag_id, value, self.slots.get(flag_id, []))

    def _set_flag(self, flag_id: str, value: FlagValue, slots: list[_Slot]) -> None:
        kind = BOOL_KIND if isinstance(value, bool) else STRING_KIND if isinstance(value, str) else NUMBER_KIND
        slot = next((slot for slot in slots if KINDS[slot.property.type] == kind), None)
        if slot is None and not any("unchecked" in slot.notes for slot in slots):
            # The story compares the flag with nothing of this type, so its code needs to know only the type.
            self._unstored[flag_id] = value
            for other in slots:
                other.instance.variables[other.kind] = kind
            return
        if slot is None or not (isinstance(value, bool | str) or _fits(value, slot)):
            type_name = (slot or slots[0]).property.type
            message = f"the compiled story keeps {flag_id} as a Papyrus {type_name}, which cannot hold {value!r}"
            raise refusal("PLAY_SET_TYPE", message, remedy="give another value, or play the story's source")
        if isinstance(ends := slot.notes.get("range"), list) and not to_int(ends[0]) <= to_int(value) <= to_int(
            ends[-1]
        ):
            raise PexgraphError(faults.out_of_range(flag_id, value, ends))
        self.set(slot.instance, slot.property.name, value)
        if isinstance(value, str) and isinstance(texts := slot.notes.get("texts"), list):
            # The setter cannot see case, but the story's own code tells spellings apart by their rank.
            alike = [text for text in texts if str(text).lower() == value.lower()]
            slot.instance.variables[slot.kind] = STRING_KIND + [*alike, value].index(value)

    def count_step(self, frame: Frame) -> None:
        self._plumbing = 0 if frame.function.doc else self._plumbing + 1
        if self.steps and 0 < self._plumbing < _FREE_PLUMBING:
            return
        self.steps += 1
        if self.steps == 1:
            self._frame = frame
            self._cycles.restart()
        elif frame.function.doc:  # the plumbing between the parts has no doc string
            self._frame = frame
            if self._cycles.repeats((frame.at, frame.site), self.steps):
                self.steps = max(self.steps, self.max_steps - _TRAIL_LENGTH)
        if self.steps > self.max_steps - _TRAIL_LENGTH:
            if frame is self._frame and not _is_dispatch(frame):
                self._trail[self._where(frame.at)] = None
            if self.steps > self.max_steps:
                raise PexgraphError(faults.silent_loop(sorted(self._trail)))

    def _where(self, at: int | None = None) -> str:
        function = self._frame.function
        line = function.code[self._frame.at - 1 if at is None else at].line
        graph_id, _, file = function.doc.partition(", from ")
        return f"{graph_id} ({file}:{line})" if file and line else graph_id if file else function.name

    def can_be(self, value: GameObject, type_name: str) -> bool:
        message = f"the story goes on in the script {type_name}, which is not in the files given"
        raise refusal("PLAY_DEAD_LINK", message, remedy="give the folder that holds all of the story's scripts")

    def ask_game(self, call: Call) -> Any:
        native, types = self._hosted.get(f"{call.script}.{call.function}".lower(), (None, ""))
        if native is None:
            return super().ask_game(call)
        if len(call.args) != len(types.split()):
            raise _not_ours(f"{call.script}.{call.function} is called with {len(call.args)} arguments")
        return native(*map(self.cast, call.args, types.split()))

    def _reset_silence(self) -> None:
        self.steps = 0
        self._trail.clear()

    def _say(self, speaker: str, text: str) -> None:
        voice, self._voice = self._voice, None
        self._reset_silence()
        self.stage.say(speaker or None, text, voice)

    def _choose(self, prompt: str, texts: list[str] | None, enabled: list[bool] | None) -> int:
        if not texts or not enabled or len(texts) != len(enabled) or not any(enabled):
            raise _not_ours("a choice has no option to pick")
        options = [Option(text, enabled[at], self._hints.get(at)) for at, text in enumerate(texts)]
        self._hints.clear()
        self._reset_silence()
        return ask(self.stage, prompt or None, options, self._where())

    def _draw(self, low: float, high: float) -> float:
        self._cycles.forget()
        return low + (high - low) * self.random()

    def _wait(self, seconds: float) -> None:
        if not 0 <= seconds < 1e38:
            raise _not_ours(f"it waits for {seconds} seconds")
        self.stage.wait(round(shortest(seconds) * 1000))

    def _perform(self, op: str, args_json: str) -> None:
        args = _json_object(args_json)
        if op == ERROR_OP:
            raise refusal(str(args.get("code")), f"{args.get('message')}, in {self._where()}")
        if op == VOICE_OP:
            self._voice = str(args.get("voice"))
        elif op == HINT_OP:
            self._hints[to_int(args.get("option"))] = str(args.get("text"))
        elif op in core.STAGE_OPS:
            self.stage.direct(op, args)
        elif not self._provide(op, args):
            self.stage.skip(op, args)

    def _provide(self, op: str, args: Json) -> bool:
        if is_provided := self.stage.provide(op, args):
            self._cycles.forget()
        return is_provided

    def _act(self, op: str, plugin: str, form_id: int, value: int) -> int:
        """There is no game here, so a `read` leaves its flag as it is."""
        action = actions.ACTIONS[op]
        operand = {} if op == actions.READ else {action.operand: value}
        self._perform(op, json.dumps({action.record: f"{plugin}:{form_id:06X}", **operand}))
        return value

    def _require(self, op: str, args_json: str) -> None:
        if not self._provide(op, args := _json_object(args_json)):
            raise PexgraphError(faults.unknown_command(op, self._where(), args))


def _is_dispatch(frame: Frame) -> bool:
    """Such a test has the line of the node that it looks for, which the play may never reach."""
    latest = frame.function.code[max(0, frame.at - 1) : frame.at + 1]
    return any(name(ADDRESS.name) in instruction.args for instruction in latest)


def _fits(number: float, slot: _Slot) -> bool:
    if slot.property.type == "Int":
        return number == to_int(float(number))
    return number == (float32(number) if "summed" in slot.notes else shortest(float32(number)))


def _json_object(text: str) -> Json:
    try:
        data = json.loads(text or "{}")
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise _not_ours(f"{text[:40]!r} should be a JSON object")
    return data


def _not_ours(why: str) -> PexgraphError:
    return refusal("PLAY_NOT_A_STORY", f"this is not a story as it was compiled: {why}", remedy="compile it again")
