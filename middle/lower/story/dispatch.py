"""The functions that lead a play from one part of a story's code to the next.

A save may be inside an earlier version of any of them, which goes on to call the others. Keep their names and types.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from ...bytecode import opcodes as ops
from ...bytecode.script import Function
from ...bytecode.values import SELF, Value, literal, name
from ..builders import call_own, function, truth
from ..code import Code, Label
from .host import Host
from .parts import ADDRESS, STOPPED, Part, search

RUN, CALL, RESUME, UPGRADE = "Run", "Call", "Resume", "Upgrade"

_ROUTES_IN_A_FUNCTION = 2000
_ADDRESS = name(ADDRESS.name)


@dataclass
class Dispatch:
    entries: dict[str, int]  # each graph's address
    host: Host

    def functions(self, script: str, parts: Sequence[Part], upgrade: Function | None) -> list[Function]:
        code = _resuming()
        code.emit(ops.CMP_EQ, result := code.temp("Bool"), _ADDRESS, literal(STOPPED))
        code.emit(ops.NOT, result, result)
        code.emit(ops.RETURN, result)
        return [function(RUN, code, "Bool", [ADDRESS]), *self._resume(script, parts, upgrade), *filter(None, [upgrade])]

    def nested_run(self) -> Function:
        code = _resuming()
        code.emit(ops.RETURN, _ADDRESS)
        return function(CALL, code, "Int", [ADDRESS])

    def _resume(self, script: str, parts: Sequence[Part], upgrade: Function | None) -> list[Function]:
        """Finds the function that would have an address. That one knows whether it does."""
        homes = {
            address: (part.script, part.function.name if part.script == script else RESUME)
            for part in parts
            for address in part.addresses
        }
        routes = [next(run) for _, run in groupby(sorted(homes), homes.__getitem__)]
        code, helpers = Code(), []
        if upgrade:
            call_own(code, UPGRADE, code.temp("None"))
        if len(routes) > _ROUTES_IN_A_FUNCTION:
            for number, at in enumerate(range(0, len(routes), _ROUTES_IN_A_FUNCTION), 1):
                self._route(helper := Code(), script, routes[at : at + _ROUTES_IN_A_FUNCTION], homes)
                helpers.append(function(f"{RESUME}{number}", helper, "Int", [ADDRESS]))
            routes = routes[::_ROUTES_IN_A_FUNCTION]
            homes = {first: (script, helper.name) for first, helper in zip(routes, helpers, strict=True)}
        self._route(code, script, routes, homes)
        return [function(RESUME, code, "Int", [ADDRESS]), *helpers]

    def _route(self, code: Code, script: str, routes: list[int], homes: dict[int, tuple[str, str]]) -> None:
        def go(found: Sequence[int]) -> None:
            (home, called), result, receiver = homes[found[0]], code.temp("Int"), SELF
            if home != script:
                code.jump_if(truth(code, receiver := sibling(code, home)), True, attached := Label())
                self.host.report(code, "PLAY_DEAD_LINK", f"{home} is not attached to this quest")
                code.emit(ops.RETURN, literal(STOPPED))
                code.place(attached)
            code.emit(ops.CALLMETHOD, name(called), receiver, result, _ADDRESS)
            code.emit(ops.RETURN, result)

        search(code, routes, go)


def sibling(code: Code, script_name: str) -> Value:
    """Another script on the same quest."""
    code.emit(ops.CAST, code.temp("Quest"), SELF)
    code.emit(ops.CAST, code.temp(script_name), code.temp("Quest"))
    return code.temp(script_name)


def _resuming() -> Code:
    """Parts return to this loop, so nothing but a `call` grows the stack."""
    code, again, done = Code(), Label(), Label()
    code.place(again)
    code.compare(ops.CMP_GE, _ADDRESS, literal(0), False, done)
    call_own(code, RESUME, code.temp("Int"), _ADDRESS)
    code.emit(ops.ASSIGN, _ADDRESS, code.temp("Int"))
    code.jump(again)
    code.place(done)
    return code
