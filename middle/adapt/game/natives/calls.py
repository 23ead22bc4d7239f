"""What the game's own functions mean in a story."""

import math
from collections.abc import Callable
from functools import cached_property, partial

from ....game.bindings import Bindings
from ....plugin.forms import AliasId, FormId
from ...form.logic import any_of, compare, negate
from ...form.statements import Call, Roll, Say, Wait
from ...form.terms import BinaryOp, Flag
from ...scripts.arrays import Arrays
from ...scripts.calls import ASKING, ExternalCall
from ...scripts.frame import Frame
from ...scripts.values import Array, OneOf, Unknown, Value, owner_of
from ..dialogue.topics import Topics
from ..events.dispatch import Events
from ..texts import pages
from .bound import Bound
from .object_calls import ObjectCalls
from .quest_calls import CHOSEN, QuestCalls

# In seconds. A shorter one is for the game's sake, and nobody would sit out a longer.
_SHORTEST_WAIT, _LONGEST_WAIT = 0.5, 5
_LOGGING = ("trace", "openuserlog", "closeuserlog", "startscriptprofiling", "stopscriptprofiling")
_TIMERS = {
    **{f"registerfor{single}update{time}": f"onupdate{time}" for single in ("", "single") for time in ("", "gametime")},
    **{f"unregisterforupdate{time}": f"onupdate{time}" for time in ("", "gametime")},
    **{f"{verb}timer{time}": f"ontimer{time}" for verb in ("start", "cancel") for time in ("", "gametime")},
}
_MATH: dict[str, Callable[..., float]] = {"floor": math.floor, "ceiling": math.ceil, "abs": abs, "min": min, "max": max}


class Natives:
    def __init__(self, topics: Topics, events: Events, bindings: Bindings) -> None:
        self.topics, self.events, self.rules = topics, events, topics.rules
        self.mod, self.state, self.names, self.operators = topics.mod, topics.state, events.names, self.rules.operators
        self.bound = Bound(self.rules, bindings)
        self.quests, self.objects = QuestCalls(topics.quests), ObjectCalls(events)

    def is_bound(self, call: ExternalCall) -> bool:
        return self.bound.binding(call) is not None

    def call(self, frame: Frame, call: ExternalCall) -> Value:
        if binding := self.bound.binding(call):
            if not (binding.message or binding.roll):
                return self.bound.call(frame, call, binding)
            name = "show" if binding.message else f"random{binding.roll}"
            call = call._replace(name=name, scripts=["message" if binding.message else "utility"])
        for at, arg in enumerate(call.args):
            if type(arg) is OneOf and call.name not in ("show", "forcerefto") and not call.name.startswith(_LOGGING):
                return frame.each(arg, partial(self._with_argument, frame, call, at), call.type)
        call = call._replace(target=owner_of(call.target))
        result = self._global(frame, call) if call.target is None else self._of_any(frame, call)
        return self._unknown(frame, call) if result is NotImplemented else result

    def _with_argument(self, frame: Frame, call: ExternalCall, at: int, value: Value) -> Value:
        return self.call(frame, call._replace(args=[*call.args[:at], value, *call.args[at + 1 :]]))

    def _of_any(self, frame: Frame, call: ExternalCall) -> Value:
        if call.name in _TIMERS:
            return self._timer(frame, call)
        for kind, record, handle in (
            ("message", b"MESG", self._message),
            ("globalvariable", b"GLOB", self._global_variable),
            ("formlist", b"FLST", self._list),
            ("scene", b"SCEN", self.quests.of_scene),
            ("quest", b"QUST", self.quests.of_quest),
        ):
            if kind in call.scripts or self.mod.type_of(call.target) == record:
                return handle(frame, call)
        if call.name == "getowningquest":
            owner = call.target
            return (owner.quest if isinstance(owner, AliasId) else self.mod.quest_of(owner)) or NotImplemented
        if call.name.startswith("sendstoryevent"):
            return self.quests.story_event(frame, call)
        if call.name in ("getbaseobject", "getactorbase") and id(call.target) in self.operators.watched:
            return call.target if type(call.target) is Unknown else self.state.base(call.target)
        if call.name == "say" and call.args:
            return self._say(frame, call.target, owner_of(call.args[0]))
        return self.objects.call(frame, call)

    def _unknown(self, frame: Frame, call: ExternalCall) -> Value:
        if call.name.startswith(_LOGGING):
            return None
        if not call.name.startswith(ASKING) or call.type == "none":
            frame.effect()
        owner = call.target if type(call.target) is Unknown else Unknown(())
        named = [] if call.target is None or type(call.target) is Unknown else [self.names.id(call.target)]
        about = (self.operators.describe(arg) for arg in call.args if arg not in (None, False, ""))
        return owner.then(*named, call.spelling.removeprefix("Get") or "Get", *about, type_name=call.type)

    def _global(self, frame: Frame, call: ExternalCall) -> Value:
        args = call.args
        match call.scripts[0], call.name, len(args):
            case "game", "getplayer", _:
                return self.names.player
            case "game", "getform" | "getformfromfile", 1 | 2 if type(args[0]) is int:
                return self._form(*args)
            case "debug", "messagebox" | "notification", 1:
                text = self.operators.text(args[0])
                is_plain = len(text) == 1 and isinstance(text[0], str)
                return frame.emit(
                    *(Say((page,)) for page in pages(str(text[0]))) if is_plain else [Say(text)] * bool(text)
                )
            case "utility", "wait" | "waitmenumode", 1:
                is_felt = isinstance(args[0], int | float) and args[0] >= _SHORTEST_WAIT
                return frame.emit(Wait(round(min(args[0], _LONGEST_WAIT) * 1000))) if is_felt else None
            case "utility", "randomint" | "randomfloat", 2:
                return self._roll(frame, call)
            case "math", name, 1 | 2 if name in _MATH:
                return self._math(name, args)
        return NotImplemented

    def _form(self, number: int, plugin: Value = None) -> Value:
        """None if its plugin is neither given nor a master."""
        name = str(plugin).lower() if plugin else self.names.player.plugin
        if not isinstance(plugin, str | None):
            return NotImplemented
        return FormId(name, number & 0xFFFFFF) if name in self._plugins else None

    @cached_property
    def _plugins(self) -> set[str]:
        names = [self.names.player.plugin]
        for plugin in self.mod.plugins:
            names += [*map(str.lower, plugin.masters), plugin.header.origin.form_ids.name]
        return set(names)

    def _roll(self, frame: Frame, call: ExternalCall) -> Value:
        low, high = call.args
        if not (isinstance(low, int | float) and isinstance(high, int | float)):
            frame.gap("the bounds of this roll are known only in play, so it gives the lower one")
            return low
        if low >= high:
            return low
        flag = frame.new_flag("roll", "int")
        frame.emit(Roll(flag, low, high, call.name == "randomint"))
        return flag

    def _math(self, name: str, args: list[Value]) -> Value:
        if all(isinstance(arg, int | float) for arg in args) and len(args) == 1 + (name in ("min", "max")):
            return _MATH[name](*args)
        if not all(isinstance(arg, int | float | Flag | BinaryOp) for arg in args):
            return NotImplemented
        if name in ("floor", "ceiling"):
            whole, step = self.operators.cast(args[0], "int"), 1 if name == "ceiling" else -1
            is_off = compare("lt" if step > 0 else "gt", whole, args[0])
            return OneOf(((is_off, self.operators.calculate("+", whole, step, "int")), (negate(is_off), whole)))
        one, other = args if args[1:] else (args[0], self.operators.calculate("-", 0, args[0], "float"))
        is_first = compare("le" if name == "min" else "ge", one, other if args[1:] else 0)
        return OneOf(((is_first, one), (negate(is_first), other)))

    def _timer(self, frame: Frame, call: ExternalCall) -> None:
        event, is_set = _TIMERS[call.name], call.name.startswith(("register", "start"))
        number = call.args[-1] if "timer" in event and call.args else None
        number = number if type(number) is int else None
        if number:
            self.rules.slots.discoveries.timers.add((call.target, event, number))
        frame.emit(*frame.store(self.events.timer(call.target, event, number), is_set))
        if "timer" not in event:
            repeats = self.events.timer(call.target, event, None, "repeats")
            frame.emit(*frame.store(repeats, is_set and "single" not in call.name))

    def _message(self, frame: Frame, call: ExternalCall) -> Value:
        if call.name not in ("show", "showashelpmessage"):
            return NotImplemented
        if not (message := self.mod.message(call.target)):
            is_named = isinstance(call.target, FormId)
            frame.gap(f"this message is in {call.target.plugin}, which was not given" if is_named else CHOSEN)
            return Unknown((self.names.id(call.target), "button"), "int")
        numbers = []
        for arg in call.args if call.name == "show" else ():
            if type(arg := self.operators.cast(arg, "float")) is OneOf:
                frame.emit(*frame.store(flag := frame.new_flag("number", "int"), arg))
                arg = flag
            numbers.append(self.operators.term(arg, "float"))
        return self.events.menus.show(frame, call.target, message, numbers)  # type: ignore[arg-type]

    def _global_variable(self, frame: Frame, call: ExternalCall) -> Value:
        is_write = call.name in ("setvalue", "setvalueint", "set value", "mod") and call.args
        if not (is_write or call.name in ("getvalue", "getvalueint", "get value")):
            return NotImplemented
        if not isinstance(call.target, FormId):
            return frame.gap(CHOSEN) if is_write and call.name != "mod" else NotImplemented
        flag = self.state.global_variable(call.target)
        if is_write:
            value = self.operators.calculate("+", flag, call.args[0], "float") if call.name == "mod" else call.args[0]
            frame.emit(*frame.store(flag, value, frame.source))
        return self.operators.cast(flag, "int") if call.name == "getvalueint" else flag

    def _list(self, frame: Frame, call: ExternalCall) -> Value:
        discoveries = self.rules.slots.discoveries
        if self.mod.type_of(call.target) != b"FLST":
            return NotImplemented
        if call.name in ("addform", "removeaddedform", "revert"):
            discoveries.changed_lists.add(call.target)
            return NotImplemented
        forms = self.mod.links(call.target, b"LNAM")
        if call.target in discoveries.changed_lists and (not forms or call.name == "hasform"):
            return NotImplemented
        tests = [self.operators.compare("eq", form, call.args[0]) for form in forms] if call.name == "hasform" else []
        match call.name:
            case "getsize":
                return len(forms)
            case "getat":
                return Arrays(self.rules.slots).element(Array(dict(enumerate(forms))), call.args[0], "form")
            case "hasform" if type(call.args[0]) is not Unknown:
                return any_of(*tests)
            case "find" if type(call.args[0]) is not Unknown:
                return forms.index(owner_of(call.args[0])) if owner_of(call.args[0]) in forms else -1
        return NotImplemented

    def _say(self, frame: Frame, speaker: Value, topic: Value) -> Value:
        if topic not in self.mod.infos:
            return NotImplemented
        who = self.state.actor(speaker)
        who = self.topics.speakers.first_named(topic, who) if type(who) is Unknown else who
        home = self.state.home(self.mod.quest_of(topic))
        routine = self.rules.draft.routine(
            (topic, who), self.names.id(topic), home, lambda: self.topics.speak(topic, who)
        )
        return frame.emit(Call(routine, frame.source))
