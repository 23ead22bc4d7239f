"""The flags that one script's graphs use: their ids, values and conditions."""

from collections.abc import Mapping
from typing import Any

from ...bytecode.semantics import FLOAT_TOLERANCE
from ...bytecode.values import shortest
from ...graph.ir import Condition, FlagValue
from ...sidecar import FlagNote
from ..analysis.drift import FloatUse
from ..form.conditions import Cond, Group, Test, combine, widen
from ..form.variables import Var
from ..program.scope import ScriptScope


class Flags:
    def __init__(self, scope: ScriptScope) -> None:
        self.scope = scope
        self.notes: dict[str, FlagNote] = {}
        self.variables: dict[str, Var] = {}
        self.tested: set[Var] = set()
        self.floats: Mapping[str, FloatUse] = {}  # by flag name
        self._ids: dict[object, str] = {}

    def id(self, var: Var) -> str:
        key = (var.flag_name, var.type) if var.storage == "query" else var
        if key not in self._ids:
            note = self.scope.notes.get(var)
            flag_name = var.flag_name if note else self.scope.flag_names.claim(var.flag_name)
            flag_id = self._ids[key] = f"{self.scope.program.namespace}:{flag_name}"
            if note and note.start is not None:
                note.start = self.value(note.start)
            fields: Any = ("query" if var.storage == "query" else "local", var.type)
            self.notes[flag_id], self.variables[flag_id] = note or FlagNote(*fields), var
        return self._ids[key]

    def is_presence(self, flag_id: str) -> bool:
        """Whether it says that an object is there."""
        return flag_id in self.notes and self.notes[flag_id].kind == "query" and not self.variables[flag_id].is_local

    def value(self, value: FlagValue) -> FlagValue:
        if isinstance(value, float):
            return int(value) if value.is_integer() and abs(value) < 2**53 else shortest(value)
        return self.scope.spelling(value) if isinstance(value, str) else value

    def condition(self, cond: Cond) -> Condition:
        return self._condition(self._exact(cond))

    def _condition(self, cond: Cond) -> Condition:
        if isinstance(cond, Group):
            return {cond.op: [self._condition(part) for part in cond.parts]}
        self.tested.add(cond.var)
        return {"flag": self.id(cond.var), "op": cond.op, "value": self.value(cond.value)}

    def _exact(self, cond: Cond) -> Cond:
        """In the terms of a stock engine, which neither truncates nor has a tolerance."""
        if isinstance(cond, Group):
            return combine(cond.op, *map(self._exact, cond.parts))
        use = self.floats.get(cond.var.flag_name)
        if use is None or cond.truncates:
            return widen(cond)
        note = self.notes[self.id(cond.var)]
        if note.tolerant is None and (use.drifts or (use.is_tested_for_truth and not use.is_tested_for_zero)):
            note.tolerant = {}
        if note.tolerant is None or not (cond.is_tolerant and use.drifts):
            return cond
        if cond.op in ("eq", "ne"):
            group, sides = ("all", ("ge", "le")) if cond.op == "eq" else ("any", ("lt", "gt"))
            return combine(group, *(self._bound(cond._replace(op=op), note.tolerant) for op in sides))
        return self._bound(cond, note.tolerant)

    def _bound(self, test: Test, written: dict[str, float]) -> Test:
        number = float(test.value)
        bound = self.value(round(number + (FLOAT_TOLERANCE if test.op in ("gt", "le") else -FLOAT_TOLERANCE), 12))
        written[f"{test.op} {bound}"] = number
        return test._replace(value=bound)
