"""Which graphs the calls in a function's bytecode may run."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from ....middle.bytecode.opcodes import CALLPARENT, CALLSTATIC
from ....middle.bytecode.script import CALL_KINDS, METHOD, Function, ScriptObject, Site
from ....middle.bytecode.values import NAME
from ....middle.decompile.scope import Scope
from ...psc.library import Library
from ...psc.members import Members

Callees = tuple[str, ...]  # the graphs of a function's versions, the empty state's first
_Versions = dict[str, str | None]  # by state. One without code has no graph, but hides its parent's all the same


class Call(NamedTuple):
    position: int
    callees: Callees  # by the object's declared type
    overrides: Callees  # which run instead if the object is of a child script


class Interface(NamedTuple):
    """What can be called on an object. In lower case."""

    properties: set[str]
    states: dict[str, list[str]]  # that define each function


def interface_of(owner: ScriptObject) -> Interface:
    states = defaultdict(list)
    for state in owner.states:
        for function in state.functions:
            states[function.name.lower()].append(state.name.lower())
    return Interface({prop.name.lower() for prop in owner.properties}, dict(states))


class CallResolver:
    def __init__(self, owners: Mapping[str, Interface], graph_ids: Mapping[Site, str], library: Library) -> None:
        """`owners` go by lower-case name, and `graph_ids` by folded site."""
        self._owners, self._graph_ids, self._library = owners, graph_ids, library
        self._heirs: dict[str, list[str]] = defaultdict(list)
        for script in owners:
            for ancestor in owners.keys() & library.lineage(script)[1:]:
                self._heirs[ancestor].append(script)
        # Where the game's own scripts are given, most others are their heirs, too many to ask for each call.
        self._overrides: dict[tuple[str, str, int], Callees] = {}

    def calls(self, function: Function, members: Members) -> Iterator[Call]:
        """To read or set a property is to call its accessor."""
        scope = Scope((*function.locals, *function.params), members.types, ())
        for position, (op, args, _) in enumerate(function.code):
            if op not in CALL_KINDS:
                continue
            name, kind = str(args[op is CALLSTATIC].data).lower(), CALL_KINDS[op]
            if op is CALLSTATIC or op is CALLPARENT:
                script = str(args[0].data) if op is CALLSTATIC else members.item.parent
                yield Call(position, self._nearest(script, name, kind), ())
            else:
                script = scope.type_of(args[1]).lower() if args[1].kind == NAME else ""
                yield Call(position, self._nearest(script, name, kind), self._of_heirs(script, name, kind))

    def _nearest(self, script: str, name: str, kind: int) -> Callees:
        nearest: _Versions = {}
        for each in self._library.lineage(script):
            if each in self._owners:
                nearest = self._versions(each, name, kind) | nearest
        return _graphs(nearest) if nearest else ()

    def _of_heirs(self, script: str, name: str, kind: int) -> Callees:
        if script not in self._heirs:
            return ()
        if (script, name, kind) not in self._overrides:
            found = (_graphs(self._versions(heir, name, kind)) for heir in self._heirs[script])
            self._overrides[script, name, kind] = tuple(chain.from_iterable(found))
        return self._overrides[script, name, kind]

    def _versions(self, script: str, name: str, kind: int) -> _Versions:
        owner = self._owners[script]
        states = owner.states.get(name, []) if kind == METHOD else [""] * (name in owner.properties)
        return {state: self._graph_ids.get(Site(script, state, name, kind)) for state in states}


def _graphs(versions: _Versions) -> Callees:
    return tuple(graph_id for _, graph_id in sorted(versions.items()) if graph_id)
