"""Which calls of other scripts' code only feed the game, so that a stock engine may skip them too.

A function *tells* if it, or anything that it calls, shows a line or a menu, writes a flag that scripts share (a global,
a stage, a property), changes an array that it was given, or writes a variable that a telling function uses.
"""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from ...bytecode.cfg import reachable
from ...bytecode.script import METHOD, SETTER, STATE, STATE_EVENTS
from ...graph import core
from ..form.cfg import SCALARS
from .outline import Callee, Outline

if TYPE_CHECKING:
    from .program import Program

Key = tuple[str, str, int]  # a function's script, name and kind, in lower case
_Slot = tuple[str, str]  # a variable's script and name


class Effects:
    def __init__(self, program: "Program") -> None:
        self._callers: dict[Key, list[Key]] = {}
        self._helpers: dict[Key, list[Key]] = {}  # the functions of its own script that each calls
        self._writers: dict[_Slot, list[Key]] = {}
        self._uses: dict[Key, list[_Slot]] = {}
        self._object_writers: dict[str, list[tuple[str, Key]]] = {}  # by the script that declares the variable
        self._telling: list[Key] = []
        self._touching: list[Key] = []
        self._asking: list[Key] = []
        for name, item in program.outlines.items():
            self._add_script(program, name, item)
        self.touches_game = self.with_callers(self._touching)
        self.asks_game = self.with_callers(self._asking)
        self.writes = self.with_callers(key for writers in self._writers.values() for key in writers)
        self.tells = self._spread_telling()
        self._writers_by_script: dict[str, list[Key]] = {}
        for (script, _), writers in self._writers.items():
            self._writers_by_script.setdefault(script, []).extend(writers)
        del self._helpers, self._uses, self._writers, self._telling, self._touching, self._asking

    def _add_script(self, program: "Program", name: str, item: Outline) -> None:
        lineage = program.lineage(name)[0]
        declared = {key: (owner, variable) for owner in reversed(lineage) for key, variable in owner.variables.items()}
        slots = {key: (owner.name.lower(), key) for key, (owner, v) in declared.items() if v.type.lower() in SCALARS}
        slots[STATE.lower()] = (lineage[-1].name.lower(), STATE.lower())
        shared = {variable for owner in lineage for variable in owner.auto_variables.values()} & slots.keys()
        family = {owner.name.lower() for owner in lineage}
        for (function, kind), conduct in item.functions.items():
            key = (name, function, kind)
            self._uses[key] = [slots[variable] for variable in conduct.uses & slots.keys()]
            writes = conduct.writes & slots.keys()
            if any(callee.name == "gotostate" for callee in conduct.calls):
                writes.add(STATE.lower())
            for variable in writes:
                self._writers.setdefault(slots[variable], []).append(key)
            for variable in (conduct.writes & declared.keys()) - writes:
                self._object_writers.setdefault(declared[variable][0].name.lower(), []).append((variable, key))
            if conduct.changes_argument or writes & shared:
                self._telling.append(key)
            for callee in conduct.calls:
                if callee.script.startswith("@"):
                    found = declared.get(callee.script[1:])
                    callee = callee._replace(script=found[1].type.lower() if found else "")
                self._add_call(program, key, callee, callee.script in family)

    def _add_call(self, program: "Program", caller: Key, callee: Callee, is_helper: bool) -> None:
        script, name, kind, has_result = callee
        bound = program.binding(script, name)
        if bound and not bound[1].skip:
            binding = bound[1]
            is_quiet = binding.reads or binding.roll or binding.nothing or binding.op == core.WAIT
            if not (is_quiet or (binding.property and kind != SETTER)):
                self._telling.append(caller)
        elif kind == SETTER and program.is_flag_property(script, name):
            self._telling.append(caller)
        elif not bound and (targets := program.targets(script, name, kind)):
            if (name, kind) == ("gotostate", METHOD):
                targets = [
                    *targets,
                    *(t for e in STATE_EVENTS for t in program.targets(script, e, METHOD)),
                ]
            for target in targets:
                self._callers.setdefault(target, []).append(caller)
            if is_helper:
                self._helpers.setdefault(caller, []).extend(targets)
        elif name == "gotostate":
            self._telling.append(caller)  # inherited from the game, with events that cannot be followed here
        elif name not in (*STATE_EVENTS, "getstate"):
            self._touching.append(caller)
            if has_result:
                self._asking.append(caller)

    def with_callers(self, functions: Iterable[Key]) -> set[Key]:
        return reachable(functions, lambda key: self._callers.get(key, ()))

    def _spread_telling(self) -> set[Key]:
        telling, feeding, mattering = set[Key](), set[Key](), set[_Slot]()
        waiting = [(key, True) for key in self._telling]
        while waiting:
            key, tells = waiting.pop()
            if tells and key not in telling:
                telling.add(key)
                waiting += ((caller, True) for caller in self._callers.get(key, ()))
            if key not in feeding:
                feeding.add(key)
                waiting += ((helper, False) for helper in self._helpers.get(key, ()))
                for slot in set(self._uses.get(key, ())) - mattering:
                    mattering.add(slot)
                    waiting += ((writer, True) for writer in self._writers.get(slot, ()))
        return telling

    def changing(self, scripts: list[str], is_tested: Callable[[str], bool]) -> set[Key]:
        """The functions that may write a flag of one of these scripts: a scalar, or an object that is tested."""
        scalars = (key for script in scripts for key in self._writers_by_script.get(script, ()))
        objects = (key for script in scripts for name, key in self._object_writers.get(script, ()) if is_tested(name))
        return self.with_callers([*scalars, *objects])
