"""A stand-in for the game, whose answers depend on a trial alone, and which writes down all that it is asked."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from ...middle.bytecode.script import GETTER, METHOD
from ...middle.bytecode.semantics import as_type, default, to_float, to_int
from ...middle.bytecode.values import literal, shortest
from ...middle.game.bindings import Binding, NotConstant, argument, fill
from ...middle.graph import core, ir
from ...middle.graph.flags import holds
from ...middle.graph.ir import FlagValue, Json, Text
from ...middle.lift.calls.messages import Words
from ...middle.lift.form.conditions import tests_in
from ...middle.lift.form.variables import Operand, Var
from ...middle.lift.port import ScriptPorter
from ..interpreter import Call
from ..objects import GameObject, Instance, StructValue
from ..player import Option, Stage
from .draws import Draws, Pool, Trial
from .traces import Event, snapshot

MAX_EVENTS = 3000
_MAX_BUTTONS = 11  # of a message whose record is not at hand


class CutShort(Exception):
    """The run has gone as far as a comparison needs."""


class Lazy(dict[str, Any]):
    """Each item gets its starting value when it is first looked up."""

    def __init__(self, start: Callable[[str], Any]) -> None:
        self._start = start

    def __missing__(self, key: str) -> Any:
        value = self[key] = self._start(key)
        return value

    def __contains__(self, key: Any) -> bool:
        return self.get(key, self) is not self

    def get(self, key: str, otherwise: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return otherwise


class SeededGame(Stage):
    STEADY_ROLL = "every roll"

    view: Mapping[str, FlagValue]  # the flags as a graph sees them

    def __init__(self, porter: ScriptPorter, holders: Mapping[str, list[Var]], trial: Trial, pool: Pool) -> None:
        """`holders` are the properties that hold each of the plugin's objects, by its name."""
        self.scope, self.flags, self.messages, self.holders = porter.scope, porter.flags, porter.messages, holders
        self.draws, self.values = Draws(trial, pool), Lazy(self._starting_value)
        self.events: list[Event] = []
        self.max_events = MAX_EVENTS
        self.repeats = trial.repeats
        self.steady_until = math.inf if trial.repeats else 0  # in events
        self.latest_roll = ""  # its key
        self.button_tests: list[tuple[str, FlagValue]] = []  # the draws that a button's condition compared, with what
        self._counts: Counter[str] = Counter()

    def log(self, *event: Any) -> None:
        self.events.append(event)
        if len(self.events) >= self.max_events:
            raise CutShort

    def _starting_value(self, flag: str) -> Any:
        var = self.flags.variables.get(flag) or self.messages.outside.game_values[flag.partition(":")[2]]
        value = self.draws.value(flag, var.type)
        return float(math.trunc(value)) if var.is_whole and var.type == "Float" else value

    def _next(self, kind: str) -> str:
        self._counts[kind] += 1
        return f"{kind} {self._counts[kind]}"

    def _key(self, question: str, kind: str) -> str:
        self._counts[question] += 1
        if self._counts[question] > self.repeats:
            self.steady_until = min(self.steady_until, len(self.events))
        return question if len(self.events) < self.steady_until else self._next(kind)

    def roll(self) -> float:
        self.latest_roll = self._key(self.STEADY_ROLL, "roll")
        return self.draws.fraction(self.latest_roll)

    def answer(self, call: Call) -> Any:
        name = call.function.lower() + ("" if call.kind == METHOD else " (get)" if call.kind == GETTER else " (set)")
        question = (snapshot(call.receiver) or call.script.lower(), name, *map(snapshot, call.args))
        self.log("call", *question)
        if call.result_type.lower() in ("", "none"):
            return None
        return self.draws.value(f"{self._key(repr(question), 'answer')} {call.result_type}".lower(), call.result_type)

    def bound(self, call: Call) -> Any:
        """What the bindings say that a call does. Raises NotConstant if they say nothing."""
        owner = self._holder(call.receiver, call.script)
        if call.kind != METHOD and (flag := self.messages.outside.quest_property(owner, call.function)):
            return self._access(flag, call, call.kind != GETTER)
        found = self.scope.binding(call.script, call.function)
        if found is None or (call.kind != METHOD) != bool(found[1].property) or found[1].skip:
            raise NotConstant
        binding = found[1]
        if binding.require:
            raise NotConstant
        if binding.flag():
            return self._flag(binding, call, owner)
        if binding.message:
            return self._message(self.messages.words(owner))
        if binding.roll:
            low, high = (to_float(arg) for arg in [*call.args, 0, 0][:2])
            if not math.isfinite(high - low):
                raise NotConstant
            if binding.roll == "float":
                return low + self.roll() * (high - low)
            return math.floor(low + self.roll() * (high + 1 - low))
        if not binding.nothing:
            args = fill(binding.args, lambda placeholder: self._placeholder(placeholder, call))
            self.log(*_step_event(binding.op, args))
        return default(call.result_type)

    def _holder(self, value: object, type_name: str = "") -> Var | None:
        """One record may be in several properties, each with the type of another of its scripts."""
        if isinstance(value, Instance):
            return self.scope.self
        holders = self.holders.get(value.name, []) if isinstance(value, GameObject) else []
        return min(holders, key=lambda var: var.type.lower() != type_name.lower(), default=None)

    def _operand(self, value: Any) -> Operand | None:
        if isinstance(value, GameObject | list | StructValue):
            return self._holder(value)
        if isinstance(value, float) and not math.isfinite(value):
            raise NotConstant
        return literal(value)

    def _placeholder(self, placeholder: str, call: Call) -> Any:
        value = call.receiver if placeholder == "object" else argument(call.args, placeholder)
        if not isinstance(operand := self._operand(value), tuple):
            return self.scope.object_name(operand)
        return shortest(value) if isinstance(value, float) else value

    def _flag(self, binding: Binding, call: Call, owner: Var | None) -> Any:
        is_write = bool(call.args) and not binding.reads and call.kind != GETTER
        keys = [*map(self._operand, call.args[:-1] if is_write else call.args)]
        var = self.messages.outside.flag_of(binding, owner, keys)
        if binding.raises and is_write:
            number = to_int(call.args[-1])
            self._access(self.messages.outside.done_flag(var, number), call._replace(args=[True]), True)
            call = call._replace(args=[max(number, self._access(var, call._replace(result_type=var.type), False))])
        if binding.adds and is_write:
            total = self._access(var, call._replace(result_type=var.type), False) + to_float(call.args[-1])
            call = call._replace(args=[total])
        return self._access(var, call, is_write)

    def _access(self, var: Var, call: Call, is_write: bool) -> Any:
        self.draws.latest = flag = f"{self.scope.program.namespace}:{var.flag_name}"
        if is_write:
            self.values[flag] = as_type(call.args[-1], var.type)
        return as_type(self.values[flag], call.result_type)

    def _message(self, words: Words) -> int:
        if words.buttons is None:
            return self._unknown_message(words.text)
        if not words.is_box or len(words.buttons) <= 1:
            self.say(None, words.text, None)
            return 0 if words.is_box else -1
        conds = [cond for _, cond in words.buttons]
        for var in dict.fromkeys(test.var for cond in conds if cond for test in tests_in(cond)):
            if var in self.scope.chances:
                self.values[self.flags.id(var)] = self.roll() < self.scope.chances[var] / 100
        self.button_tests += ((self.flags.id(t.var), t.value) for cond in conds if cond for t in tests_in(cond))
        shown = [at for at, cond in enumerate(conds) if not cond or holds(self.flags.condition(cond), self.view)]
        return shown[self.choose(words.text, [Option(words.buttons[at][0]) for at in shown])]

    def _unknown_message(self, text: Text) -> int:
        self.log("message", ir.plain_text(text))
        return self.draws.index(self._next("pick"), _MAX_BUTTONS, is_low=True)

    def _is_unknown(self, text: Text | None) -> bool:
        return isinstance(text, dict) and text["key"] in self.messages.without_record

    def say(self, speaker: Text | None, text: Text, voice: str | None) -> None:
        if self._is_unknown(text):
            self._unknown_message(text)
        else:
            self.log(*_step_event(core.SAY, {"speaker": speaker, "text": text, "voice": voice}))

    def choose(self, prompt: Text | None, options: list[Option]) -> int:
        if prompt and self._is_unknown(prompt):
            return min(self._unknown_message(prompt), len(options) - 1)
        self.log("choice", ir.plain_text(prompt), *(ir.plain_text(option.text) for option in options))
        enabled = [at for at, option in enumerate(options) if option.enabled]
        return enabled[self.draws.index(self._next("pick"), len(enabled))]

    def wait(self, ms: int) -> None:
        self.log(*_step_event(core.WAIT, {"ms": ms}))

    def direct(self, op: str, args: Json) -> None:
        self.log(*_step_event(op, args))

    def provide(self, op: str, args: Json) -> bool:
        self.direct(op, args)
        return True


def is_shown(event: Event) -> bool:
    """Whether a reader sees it on a stock engine. A wait may go with the skipped call that it is in."""
    return event[0] in ("message", "choice", core.SAY) or event[0] in core.STAGE_OPS


def _step_event(op: str, args: Json) -> Event:
    texts = {key: ir.plain_text(args[key]) for key in ("speaker", "text") if isinstance(args.get(key), list | dict)}
    shown = {**args, **texts} if op == core.SAY else args
    return (op, *(part for key, value in sorted(shown.items()) if value not in (None, "") for part in (key, value)))
