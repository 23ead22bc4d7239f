"""The scripts that were given, and the objects that they are attached to."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import networkx as nx

from ...bytecode import opcodes as ops
from ...bytecode.script import CALL_KINDS, NATIVE, Function, Property, ScriptObject, Variable
from ...bytecode.values import NAME
from ...decompile.function import decompile
from ...decompile.scope import Scope, member_types
from ...decompile.tree import Statement
from ...digraphs import reachable_from
from ...game.game_classes import game_lineage, is_game_class
from ...plugin.content.mod import Mod
from ...plugin.forms import AliasId, FormId
from .values import Instance, record_of

# Mods ship these with a script extender's additions. Their meaning is the game's.
_GAME_LIBRARIES = frozenset({"debug", "game", "math", "utility"})

_FOR_LOGGING = re.compile("[Dd]ebug|[Tt]race|^log|Log(?![a-z])")
_TELLING = (
    *("show", "showashelpmessage", "say", "start", "forcestart", "setstage", "setcurrentstageid", "completequest"),
    *("setobjectivedisplayed", "setobjectivecompleted", "messagebox", "notification"),
)


class Code(NamedTuple):
    script: ScriptObject
    function: Function

    @property
    def place(self) -> str:
        return f"{self.script.name}.{self.function.name}"


class Program:
    """Every name that it takes is in lower case."""

    def __init__(self, scripts: Iterable[ScriptObject], mod: Mod) -> None:
        self.mod = mod
        named = ((script.name.lower(), script) for script in scripts)
        self.scripts = {name: s for name, s in named if not (is_game_class(name) or name in _GAME_LIBRARIES)}
        self._chains: dict[str, list[ScriptObject]] = {}
        self._lineages: dict[str, list[str]] = {}
        self._properties: dict[str, dict[str, tuple[ScriptObject, Property]]] = {}
        self._tellers: dict[int, bool] = {}
        self._tables: dict[str, dict[str, dict[str, Code]]] = {}
        self._members: dict[str, dict[str, tuple[ScriptObject, Variable]]] = {}
        self._written: dict[str, set[str]] = {}
        self._trees: dict[int, tuple[list[Statement], Scope]] = {}
        self._instances: dict[FormId | AliasId, list[Instance]] = {}

    def chain(self, script: str) -> list[ScriptObject]:
        """It and its ancestors, as far as they were given."""
        if script not in self._chains:
            found: dict[str, ScriptObject] = {}
            name = script
            while name in self.scripts and name not in found:
                found[name], name = self.scripts[name], self.scripts[name].parent.lower()
            self._chains[script] = list(found.values())
        return self._chains[script]

    def lineage(self, script: str) -> list[str]:
        if script not in self._lineages:
            chain = self.chain(script)
            of_the_game = game_lineage(chain[-1].parent.lower() if chain else script)
            self._lineages[script] = [*(each.name.lower() for each in chain), *of_the_game]
        return self._lineages[script]

    def functions(self, script: str) -> dict[str, dict[str, Code]]:
        """By name, and then by state."""
        if script not in self._tables:
            table = self._tables[script] = {}
            for owner in reversed(self.chain(script)):
                for state in owner.states:
                    for function in state.functions:
                        if not function.flags & NATIVE:
                            table.setdefault(function.name.lower(), {})[state.name.lower()] = Code(owner, function)
        return self._tables[script]

    def members(self, script: str) -> dict[str, tuple[ScriptObject, Variable]]:
        if script not in self._members:
            chain = reversed(self.chain(script))
            self._members[script] = {own.name.lower(): (owner, own) for owner in chain for own in owner.variables}
        return self._members[script]

    def property(self, script: str, name: str) -> tuple[ScriptObject, Property] | None:
        if script not in self._properties:
            declared = [(owner, own) for owner in self.chain(script) for own in owner.properties]
            self._properties[script] = {own.name.lower(): (owner, own) for owner, own in reversed(declared)}
        return self._properties[script].get(name)

    def first_state(self, script: str) -> str:
        return next((owner.auto_state.lower() for owner in self.chain(script) if owner.auto_state), "")

    def is_written(self, script: str, variable: str) -> bool:
        if script not in self._written:
            chain = self.chain(script)
            functions = (function for owner in chain for _, function in owner.functions())
            written = self._written[script] = {name for function in functions for name in _assigned(function)}
            properties = (own for owner in chain for own in owner.properties if own.name.lower() in self._uses[0])
            written.update(own.auto_var.lower() for own in properties if own.auto_var)
        return variable in self._written[script]

    def is_called(self, function: str) -> bool:
        return function in self._uses[1]

    def tells(self, code: Code) -> bool:
        """Whether it may come to words or a quest, going by the names that it calls."""
        if id(code.function) not in self._tellers:
            self._tellers[id(code.function)] = not self._telling.isdisjoint(_names_used(code.function))
        return self._tellers[id(code.function)]

    def changed_by(self, script: str, code: Code) -> list[str]:
        """The variables that it, or any function of that script that it calls, assigns to."""
        codes, table = [code], self.functions(script)
        for own in codes:
            called = (version for name in _names_used(own.function) for version in table.get(name, {}).values())
            codes += [other for other in called if all(other.function is not known.function for known in codes)]
        return [*dict.fromkeys(name for own in codes for name in _assigned(own.function))]

    @cached_property
    def _uses(self) -> tuple[set[str], set[str]]:
        """The properties that any script sets, and the methods that any calls."""
        uses: dict[ops.Opcode, set[str]] = {ops.PROPSET: set(), ops.CALLMETHOD: set()}
        for script in self.scripts.values():
            for _, function in script.functions():
                for op, args, _ in function.code:
                    if op in uses:
                        uses[op].add(str(args[0].data).lower())
        return uses[ops.PROPSET], uses[ops.CALLMETHOD]

    @cached_property
    def _telling(self) -> set[str]:
        callers: nx.DiGraph[str] = nx.DiGraph()
        callers.add_nodes_from(_TELLING)
        for script in self.scripts.values():
            for site, function in script.functions():
                if not _FOR_LOGGING.search(site.name):
                    callers.add_edges_from((name, site.name.lower()) for name in _names_used(function))
        return reachable_from(callers, _TELLING)

    def tree(self, code: Code) -> tuple[list[Statement], Scope]:
        if id(code.function) not in self._trees:
            inherited = {name: own.type for name, (_, own) in self.members(code.script.name.lower()).items()}
            scope = Scope.of(code.function, inherited | member_types(code.script))
            self._trees[id(code.function)] = decompile(code.function, scope).body, scope
        return self._trees[id(code.function)]

    def instances(self, owner: FormId | AliasId) -> list[Instance]:
        """A placed reference has its base object's too."""
        if owner not in self._instances:
            found = {own.name: dict(own.properties) for own in self.mod.scripts(self.mod.base(owner))}
            for own in self.mod.scripts(record_of(owner)):
                if own.owner == owner:
                    found[own.name] = own.over(found.get(own.name, {}))
            self._instances[owner] = [Instance(owner, name, properties) for name, properties in found.items()]
        return self._instances[owner]

    def instance(self, owner: FormId | AliasId, script: str) -> Instance | None:
        instances = self.instances(owner)
        exact = (each for each in instances if each.script == script)
        return next(exact, None) or next((each for each in instances if script in self.lineage(each.script)), None)

    def instances_of(self, script: str) -> list[Instance]:
        return self._by_script.get(script, [])

    @cached_property
    def attached(self) -> list[Instance]:
        """On the mod's own records, and on its references to scripted objects."""
        owners: dict[FormId | AliasId, None] = {}
        for form in self.mod.own():
            for script in self.mod.scripts(form):
                owners.update(dict.fromkeys([script.owner, *self.mod.placed.get(form, ())]))
        return [instance for owner in owners for instance in self.instances(owner)]

    @cached_property
    def _by_script(self) -> dict[str, list[Instance]]:
        found: dict[str, list[Instance]] = {}
        for instance in self.attached:
            for script in self.lineage(instance.script):
                found.setdefault(script, []).append(instance)
        return found


def _assigned(function: Function) -> Iterator[str]:
    targets = (args[op.dest] for op, args, _ in function.code if op.dest is not None)
    return (target.data.lower() for target in targets if target.kind == NAME)


def _names_used(function: Function) -> Iterator[str]:
    """Of functions and properties."""
    return (str(args[op.callee_at].data).lower() for op, args, _ in function.code if op in CALL_KINDS)
