"""What one script's runs start from: the records in its properties, its other variables, and its state."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from ...middle.bytecode import opcodes as ops
from ...middle.bytecode.script import METHOD, Function, Site
from ...middle.bytecode.values import FLOAT, INT, STRING, constant
from ...middle.game.bindings import NotConstant
from ...middle.lift.form.variables import Var
from ...middle.lift.program.scope import ScriptScope
from ..frames import Class
from ..objects import STATE_KEY, Instance
from .draws import Draws, Pool
from .game import Lazy


class World:
    def __init__(self, scope: ScriptScope, owner: Class) -> None:
        self.scope, self._names = scope, {key: name for name, (key, _) in owner.variables.items()}
        self.holders: dict[str, list[Var]] = {}  # the properties that hold each record, by its name
        self._records: dict[Var, str] = {}
        for name, variable in scope.variables.items():
            if name in scope.properties and Var("member", name, variable.type).is_object:
                with suppress(NotConstant):
                    var = scope.member(name)
                    self._records[var] = record = scope.object_name(var)
                    self.holders.setdefault(record, []).append(var)
        self._types = {record: holders[0].type for record, holders in self.holders.items()}
        self._with_flags = {script for (script, _), (_, binding) in scope.program.bindings.items() if binding.flag()}
        self._is_a = cache(scope.program.is_a)

    def pool(self, functions: Sequence[Function]) -> Pool:
        """For these functions, and the ones that they call."""
        calls = (args[op is ops.CALLSTATIC] for op, args, _ in functions[0].code if op in ops.CALLS)
        names = sorted({str(name.data).lower() for name in calls})
        callees = (f for name in names for _, f in self.scope.versions.get((name, METHOD), {}).values())
        code = [instruction for function in (*functions, *callees) for instruction in function.code]
        compared = dict.fromkeys(value for op, args, _ in code if "cmp" in op.name or op is ops.CAST for value in args)
        numbers = [n for value in compared if value.kind in (INT, FLOAT) and abs(n := constant(value)) < 2**20]
        strings = [value.data for value in compared if value.kind == STRING]
        mentioned = {str(value.data).lower() for _, args, _ in code for value in args}
        tested = {str(value.data).lower() for value in compared}
        likely = cache(partial(self._likely, mentioned, tested))
        # Where nothing is compared, two values should seldom be equal, or a lost copy would not show.
        numbers, strings = [0, 1, *(numbers * 2 or range(2, 10))], ["", "other", *strings * 2]
        return Pool(numbers, strings, self._types, likely, self._is_a, self.scope.spelling)

    def _likely(self, mentioned: set[str], tested: set[str], type_name: str) -> list[str]:
        """The records that the code tests for identity, or whose flags it could reach another way."""
        names = mentioned if any(self._is_a(type_name, script) for script in self._with_flags) else tested
        found = ((var, record) for var, record in self._records.items() if var.name.lower() in names)
        return [record for var, record in found if self._is_a(var.type, type_name) or self._is_a(type_name, var.type)]

    def instance(self, site: Site, draws: Draws, defaults: Mapping[str, Any]) -> Instance:
        """In a state in which this version of the function is the one that runs."""
        taken = self.scope.versions[site.name.lower(), site.kind].keys() - {""}
        free = [state.name for state in self.scope.object.states if state.name.lower() not in taken] or [""]
        instance = Instance(site.object, site.object, Lazy(partial(self._variable, draws, defaults)))
        instance.siblings.append(instance)
        instance.variables[STATE_KEY] = site.state or free[draws.index("state", len(free))]
        return instance

    def _variable(self, draws: Draws, defaults: Mapping[str, Any], key: str) -> Any:
        if self._names.get(key) not in self.scope.variables:
            return defaults.get(key)
        var = self.scope.member(self._names[key])
        if var in self._records:
            return draws.object(self._records[var])
        if var in self.scope.constants:
            return defaults[key]
        if key not in draws.fixed and draws.chance(f"{key} is new") < 0.2:
            start = defaults[key]
            draws.made[key] = self.scope.spelling(start) if isinstance(start, str) else start
        return draws.value(key, var.type)
