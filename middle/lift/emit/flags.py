"""The flags that one script's graphs use: their ids, values and conditions."""

from typing import Any

from ...bytecode.values import shortest
from ...graph.ir import Condition, FlagValue
from ...sidecar import FlagNote
from ..form.conditions import Cond, Group, Test, combine, widen
from ..form.variables import Var
from ..program.scope import ScriptScope


class Flags:
    def __init__(self, scope: ScriptScope) -> None:
        self.scope = scope
        self.notes: dict[str, FlagNote] = {}
        self.variables: dict[str, Var] = {}
        self.tested: set[Var] = set()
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

    def value(self, value: FlagValue) -> FlagValue:
        if isinstance(value, float):
            return int(value) if value.is_integer() and abs(value) < 2**53 else shortest(value)
        return self.scope.spelling(value) if isinstance(value, str) else value

    def condition(self, cond: Cond) -> Condition:
        if isinstance(cond, Group):
            flat = combine(cond.op, *(widen(part) if isinstance(part, Test) else part for part in cond.parts))
            assert isinstance(flat, Group)
            return {cond.op: [self.condition(part) for part in flat.parts]}
        if cond.truncates:
            return self.condition(widen(cond))
        self.tested.add(cond.var)
        return {"flag": self.id(cond.var), "op": cond.op, "value": self.value(cond.value)}
