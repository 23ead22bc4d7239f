"""Calls that the user's own bindings give a meaning."""

import re

from ....game.bindings import Binding, Bindings, NotConstant, argument, fill
from ....graph import core
from ....graph.validate.check import step_faults
from ...form.blocks import when
from ...form.logic import compare
from ...form.statements import Say, Set, Step
from ...form.terms import Constant, Flag, Kind, read
from ...scripts.calls import ExternalCall
from ...scripts.frame import Frame
from ...scripts.values import DYNAMIC, DynamicString, OneOf, Unknown, Value
from ..rules import Rules


class Bound:
    def __init__(self, rules: Rules, bindings: Bindings) -> None:
        self.rules, self.bindings, self.operators = rules, bindings, rules.operators
        self.used: set[tuple[str, str]] = set()

    def binding(self, call: ExternalCall) -> Binding | None:
        name = call.name.rpartition(" ")[2]
        for key in ((script, name) for script in call.scripts) if self.bindings else ():
            if key in self.bindings and not self.bindings[key][1].is_event():
                self.used.add(key)
                return self.bindings[key][1]
        return None

    def call(self, frame: Frame, call: ExternalCall, binding: Binding) -> Value:
        try:
            if binding.op:
                self._step(frame, call, binding)
            elif binding.flag():
                return self._use_flag(frame, call, binding)
            elif binding.require:
                frame.gap("a binding says that this call matters")
            elif not binding.nothing:
                frame.effect()
        except NotConstant as error:
            frame.gap(f"the binding does not fit: {error}")
        return Unknown((call.spelling,), call.type)

    def _lookup(self, call: ExternalCall, placeholder: str) -> Constant:
        value = call.target if placeholder == "object" else argument(call.args, placeholder)
        if type(value) in (*DYNAMIC, OneOf, DynamicString, Unknown):
            raise NotConstant(f"{{{placeholder}}} is known only in play")
        return value if isinstance(value, Constant) else self.rules.names.id(value)

    def _step(self, frame: Frame, call: ExternalCall, binding: Binding) -> None:
        whole = {key: re.fullmatch(r"\{(\d+)\}", str(value)) for key, value in binding.args.items()}
        if binding.op == core.SAY and whole.keys() <= {"speaker", "text"} and all(whole.values()):
            texts = {key: self.operators.text(argument(call.args, mark[1])) for key, mark in whole.items() if mark}
            frame.emit(*[Say(texts["text"], texts.get("speaker", ()))] * bool(texts["text"]))
            return
        args = fill(binding.args, lambda placeholder: self._lookup(call, placeholder))
        for fault in step_faults({"op": binding.op, "args": args}):
            raise NotConstant(fault.message)
        frame.emit(Step(binding.op, args, binding.optional))

    def _use_flag(self, frame: Frame, call: ExternalCall, binding: Binding) -> Value:
        def flag(name: str, type_name: str) -> Flag:
            name = re.sub(r"[\s#:`]+", "-", name.lower())
            start = self.operators.cast(None if type_name != "string" else "", type_name)
            found = self.rules.draft.flag(("bound", name, type(start)), name, start, Kind.SHARED, name)
            found.is_kept = True
            return found

        name = str(fill(binding.flag(), lambda placeholder: self._lookup(call, placeholder)))
        own = flag(name, binding.type or "int")
        if binding.reads or not call.args:
            return read(own)
        value = call.args[-1]
        if binding.raises:
            number = self._lookup(call, str(len(call.args)))
            frame.emit(
                *when(compare("lt", own, number), Set(own, number)), Set(flag(f"{name}.done.{number}", "bool"), True)
            )
            return True
        frame.emit(*frame.store(own, self.operators.calculate("+", own, value, "float") if binding.adds else value))
        return read(own)
