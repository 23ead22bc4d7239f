"""A stand-in for the game, whose answers depend on a seed alone, and which writes down all that it is asked."""

import math
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any

from ..middle.bytecode.script import GETTER, METHOD
from ..middle.bytecode.semantics import as_type, default, to_float, to_int
from ..middle.bytecode.values import float32, shortest
from ..middle.graph import core, ir
from ..middle.graph.flags import holds
from ..middle.graph.ir import FlagValue, Json, Text
from ..middle.lift.calls.messages import Messages, Words
from ..middle.lift.calls.outside import bound_flag_name
from ..middle.lift.emit.flags import Flags
from ..middle.lift.form.variables import Var
from ..middle.lift.program.bindings import Binding, NotConstant, fill
from ..middle.lift.program.scope import ScriptScope
from ..middle.names import id_part
from .interpreter import Call
from .objects import Array, GameObject, StructValue
from .player import Option, Stage

MAX_EVENTS = 3000

Event = tuple[Any, ...]


class EventLimitReached(Exception):
    """The run has gone on for as long as a comparison needs."""


def snapshot(value: Any, depth: int = 0) -> Any:
    """A value as it is now, in a form that two runs can compare."""
    if isinstance(value, list):
        return tuple(snapshot(item, depth + 1) for item in value[:200]) if depth < 4 else "..."
    if isinstance(value, StructValue):
        return snapshot([item for _, item in sorted(value.members.items())], depth)
    return f"<{value.name}>" if isinstance(value, GameObject) else value


class _Values(dict[str, Any]):
    """The game's own flags. Each gets its starting value when it is first read."""

    def __init__(self, game: "SeededGame") -> None:
        self.game = game

    def __missing__(self, flag: str) -> Any:
        var = self.game.flags.variables.get(flag) or self.game.by_flag_name.get(flag)
        if var is None:
            raise KeyError(flag)
        value = self.game.random_value(var.type, Random(f"{self.game.seed} {flag}"))
        self[flag] = float(int(value)) if var.is_whole and var.type == "Float" else value
        return self[flag]


class SeededGame(Stage):
    view: Mapping[str, FlagValue]  # the flags as a graph sees them

    def __init__(
        self, scope: ScriptScope, flags: Flags, messages: Messages, constants: Sequence[Any], seed: str
    ) -> None:
        self.scope, self.flags, self.messages, self.seed = scope, flags, messages, seed
        self.numbers = [value for value in constants if not isinstance(value, str)]
        self.strings = [value for value in constants if isinstance(value, str)]
        self.answers, self.rolls = Random(seed), Random(f"{seed} rolls")
        self.events: list[Event] = []
        self.values = _Values(self)
        self.by_flag_name: dict[str, Var] = {}
        self.objects: list[GameObject] = []
        self.holders: dict[int, list[Var]] = {}  # the properties that hold each of the plugin's objects, by its id()

    def log(self, *event: Any) -> None:
        self.events.append(event)
        if len(self.events) >= MAX_EVENTS:
            raise EventLimitReached

    def random_value(self, type_name: str, random: Random | None = None) -> Any:
        """Values near the script's own constants, which are the ones that its branches tell apart."""
        random, key = random or self.answers, type_name.lower()
        if key == "bool":
            return random.random() < 0.5
        if key in ("int", "float"):
            number = random.choice(self.numbers) + random.choice((0, 0, 1, 1, -1, 0.5 if key == "float" else 0))
            return float32(float(number)) if key == "float" else to_int(float(number))
        if key in ("string", "var"):
            return random.choice(self.strings)
        if key in ("none", "") or random.random() < 0.15:
            return None
        if key.endswith("[]"):
            return Array(self.random_value(key[:-2], random) for _ in range(random.choice((1, 2, 3, 12))))
        if "#" in key:
            return StructValue(type_name, {})
        if self.objects and random.random() < 0.3 and self.can_be(known := random.choice(self.objects), type_name):
            return known
        self.objects.append(GameObject(type_name, f"{key} {len(self.objects)}"))
        return self.objects[-1]

    def can_be(self, value: GameObject, type_name: str) -> bool:
        """One record may have several scripts, so most casts succeed. The answer is the same each time."""
        key = type_name.lower()
        is_certain = self.scope.program.is_a(value.type, type_name) or key in ("form", "scriptobject")
        return is_certain or Random(f"{self.seed} {value.name} {key}").random() < 0.85

    def roll(self) -> float:
        """Never near a round fraction, where the VM's float tolerance would decide."""
        return (self.rolls.randrange(100) + 0.37) / 100

    def answer(self, call: Call) -> Any:
        name = call.function.lower() + ("" if call.kind == METHOD else " (get)" if call.kind == GETTER else " (set)")
        self.log("call", snapshot(call.receiver) or call.script.lower(), name, *map(snapshot, call.args))
        return self.random_value(call.result_type) if call.result_type else None

    def bound(self, call: Call) -> Any:
        """What the bindings say that a call does. Raises NotConstant if they say nothing."""
        owner = self._holder(call.receiver, call.script)
        if call.kind != METHOD and (flag := self.messages.outside.quest_property(owner, call.function)):
            return self._access(flag, call, call.kind != GETTER)
        found = self.scope.binding(call.script, call.function)
        if found is None or (call.kind != METHOD) != bool(found[1].property) or found[1].skip:
            raise NotConstant
        binding = found[1]
        if binding.flag():
            return self._flag(binding, call, owner)
        if binding.message:
            return self._message(self.messages.words(owner))
        if binding.roll:
            low, high = (to_float(arg) for arg in [*call.args, 0, 0][:2])
            if not math.isfinite(high - low):
                raise NotConstant
            return (
                low + self.roll() * (high - low)
                if binding.roll == "float"
                else math.floor(low + self.roll() * (high + 1 - low))
            )
        if not binding.nothing:
            args = fill(binding.args, lambda placeholder: self._placeholder(placeholder, call))
            self.log(*_step_event(binding.op, args))
        return default(call.result_type)

    def _holder(self, value: object, type_name: str = "") -> Var | None:
        """One record may be in several properties, each with the type of another of its scripts."""
        holders = self.holders.get(id(value), [])
        return min(holders, key=lambda var: var.type.lower() != type_name.lower(), default=None)

    def _placeholder(self, placeholder: str, call: Call, spell: Callable[[str], str] | None = None) -> Any:
        value = (
            call.receiver if placeholder == "object" else [*call.args, None][min(int(placeholder) - 1, len(call.args))]
        )
        if isinstance(value, GameObject | list | StructValue):
            return self.scope.object_name(self._holder(value))
        if isinstance(value, float) and not math.isfinite(value):
            raise NotConstant
        return spell(str(value)) if spell else shortest(value) if isinstance(value, float) else value

    def _flag(self, binding: Binding, call: Call, owner: Var | None) -> Any:
        flag_name = bound_flag_name(binding, lambda placeholder: self._placeholder(placeholder, call, id_part))
        form = self.scope.forms.get(owner) if owner else None
        var = self.messages.outside.game_value(
            flag_name, binding.type or "", self.scope.program.records.globals.get(form) if form else None
        )
        is_write = bool(call.args) and not binding.reads and call.kind != GETTER
        if binding.adds and is_write:
            call = call._replace(
                args=[self._access(var, call._replace(result_type=var.type), False) + to_float(call.args[-1])]
            )
        return self._access(var, call, is_write)

    def _access(self, var: Var, call: Call, is_write: bool) -> Any:
        flag = f"{self.scope.program.namespace}:{var.flag_name}"
        self.by_flag_name[flag] = var
        if is_write:
            self.values[flag] = as_type(call.args[-1], var.type)
        return as_type(self.values[flag], call.result_type)

    def _message(self, words: Words) -> int:
        if words.buttons is None:
            return self._unknown_message(words.text)
        if not words.is_box or len(words.buttons) <= 1:
            self.say(None, words.text, None)
            return 0 if words.is_box else -1
        shown = [
            at for at, (_, cond) in enumerate(words.buttons) if not cond or holds(self.flags.condition(cond), self.view)
        ]
        return shown[self.choose(words.text, [Option(words.buttons[at][0]) for at in shown])]

    def _unknown_message(self, text: Text) -> int:
        self.log("message", ir.plain_text(text))
        return min(self.answers.randrange(11), self.answers.randrange(11), self.answers.randrange(11))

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
        return self.answers.choice([at for at, option in enumerate(options) if option.enabled])

    def wait(self, ms: int) -> None:
        self.log(*_step_event(core.WAIT, {"ms": ms}))

    def direct(self, op: str, args: Json) -> None:
        self.log(*_step_event(op, args))


def _step_event(op: str, args: Json) -> Event:
    texts = {key: ir.plain_text(args[key]) for key in ("speaker", "text") if isinstance(args.get(key), list | dict)}
    shown = {**args, **texts} if op == core.SAY else args
    return (op, *(part for key, value in sorted(shown.items()) if value not in (None, "") for part in (key, value)))
