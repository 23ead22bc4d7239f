"""Which graphs the calls in a function's bytecode may run."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ....middle.bytecode.opcodes import CALLPARENT, CALLSTATIC
from ....middle.bytecode.script import GETTER, METHOD, SETTER, Function, ScriptObject, Site
from ....middle.bytecode.values import NAME
from ....middle.decompile.scope import Scope
from ....middle.lift.program.outline import CALL_KINDS
from ...psc.members import Members

Callees = tuple[str, ...]  # the graphs of a function's versions, the empty state's first
_Versions = dict[str, str | None]  # by state. One without code has no graph, but hides its parent's all the same


class Call(NamedTuple):
    position: int
    callees: Callees  # by the object's declared type
    overrides: Callees  # which run instead if the object is of a child script


class CallResolver:
    def __init__(self, owners: Mapping[str, ScriptObject], graph_ids: Mapping[Site, str]) -> None:
        """`owners` go by lower-case name, and `graph_ids` by folded site."""
        self._owners = owners
        self._declarers: dict[tuple[str, int], dict[str, _Versions]] = defaultdict(dict)  # by name and kind
        for script, owner in owners.items():
            for site in _declared(owner):
                self._declarers[site.name, site.kind].setdefault(script, {})[site.state] = graph_ids.get(site)

    def calls(self, function: Function, members: Members) -> Iterator[Call]:
        """To read or set a property is to call its accessor."""
        scope, lineage = Scope((*function.locals, *function.params), members.types, ()), members.library.lineage
        for position, (op, args, _) in enumerate(function.code):
            if op not in CALL_KINDS:
                continue
            name = args[op is CALLSTATIC].data
            if not (declarers := self._declarers.get((str(name).lower(), CALL_KINDS[op]))):
                continue
            if op is CALLSTATIC or op is CALLPARENT:
                script, children = str(args[0].data) if op is CALLSTATIC else members.item.parent, []
            else:
                script = scope.type_of(args[1]).lower() if args[1].kind == NAME else ""
                children = [each for each in declarers if script in self._owners and script in lineage(each)[1:]]
            nearest: _Versions = {}
            for each in lineage(script):
                nearest = declarers.get(each, {}) | nearest
            overrides = tuple(graph_id for child in children for graph_id in _graphs(declarers[child]))
            yield Call(position, _graphs(nearest), overrides)


def _graphs(versions: _Versions) -> Callees:
    return tuple(graph_id for _, graph_id in sorted(versions.items()) if graph_id)


def _declared(owner: ScriptObject) -> Iterator[Site]:
    for prop in owner.properties:
        yield from (Site(owner.name, "", prop.name, kind).folded() for kind in (GETTER, SETTER))
    for state in owner.states:
        yield from (Site(owner.name, state.name, function.name, METHOD).folded() for function in state.functions)
