"""Which calls of other scripts' code only feed the game, so that a stock engine may skip them too.

A function has *visible effects* if it, or anything that it calls, shows a line or a menu, writes a flag that scripts
share (a global, a stage, a property), changes an array that it was given, or writes a variable that such code uses.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

import networkx as nx

from ...bytecode.script import GETTER, METHOD, SETTER, STATE, STATE_EVENTS
from ...digraphs import reachable_from
from ...game.bindings import Binding
from ...graph import core
from ..form.variables import SCALARS
from .call_graph import CallGraph
from .hierarchy import Hierarchy, Key
from .outline import Callee, Outline

_Slot = tuple[str, str]  # a variable's script and name


class Effects:
    """Each set holds the functions that do so themselves, and all that call those."""

    def __init__(self, scripts: Hierarchy) -> None:
        direct = _DirectEffects(scripts)
        self._callers, self._object_writers = direct.callers, direct.object_writers
        self._scalar_writers: dict[str, list[Key]] = {}
        for (script, _), writers in direct.writers.items():
            self._scalar_writers.setdefault(script, []).extend(writers)
        self.set_from_outside = direct.set_from_outside
        self.touches_game = self._with_callers(direct.touching_game)
        self.asks_game = self._with_callers(direct.asking_game)
        self.shows_text = self._with_callers(direct.showing_text)
        self.writes = self._with_callers(key for writers in direct.writers.values() for key in writers)
        changed = (key for key, slot in direct.uses if slot in direct.writers)
        self.reads_flags = self._with_callers([*direct.reading_flags, *changed])
        self.visible = direct.spread_visibility()

    def changing(self, scripts: list[str], is_tested: Callable[[str], bool]) -> set[Key]:
        """The functions that may write a flag of one of these scripts: a scalar, or an object that is tested."""
        scalars = (key for script in scripts for key in self._scalar_writers.get(script, ()))
        objects = (key for script in scripts for name, key in self._object_writers.get(script, ()) if is_tested(name))
        return self._with_callers([*scalars, *objects])

    def _with_callers(self, functions: Iterable[Key]) -> set[Key]:
        return reachable_from(self._callers, set(functions))


class _DirectEffects:
    """What each function does itself."""

    def __init__(self, scripts: Hierarchy) -> None:
        self.scripts = scripts
        self.calls = CallGraph(scripts)
        self.callers = self.calls.callers
        self.helpers: list[tuple[Key, Key]] = []  # the calls that stay within a script and its ancestors
        self.uses: list[tuple[Key, _Slot]] = []
        self.writers: dict[_Slot, list[Key]] = defaultdict(list)
        self.object_writers: dict[str, list[tuple[str, Key]]] = defaultdict(list)  # by the declaring script
        self.visible, self.touching_game, self.asking_game = set[Key](), set[Key](), set[Key]()
        self.showing_text, self.reading_flags = set[Key](), set[Key]()
        self.set_from_outside: set[tuple[str, str]] = set()  # properties, by the script that they are set on
        for name, item in scripts.outlines.items():
            self._add_script(name, item)

    def spread_visibility(self) -> set[Key]:
        """Reachability in a graph of implications, whose nodes are visible functions, feeding ones, and variables."""
        implied: nx.DiGraph[Hashable] = nx.DiGraph()
        implied.add_edges_from(self._implications())
        reached = reachable_from(implied, self.visible)
        return {key for key in self.callers if key in reached}

    def _implications(self) -> Iterator[tuple[Hashable, Hashable]]:
        """A visible function feeds what is seen, and so do its helpers. Whoever writes what they use is visible."""
        for callee in self.callers:
            if self.calls.is_function(callee):
                yield callee, ("feeds", callee)
            yield from ((callee, caller) for caller in self.callers.successors(callee))
        yield from (
            (("feeds", caller), ("feeds", helper)) for caller, helper in (*self.helpers, *self.calls.dispatches)
        )
        yield from ((("feeds", key), slot) for key, slot in self.uses)
        yield from ((slot, key) for slot, writers in self.writers.items() for key in writers)

    def _add_script(self, name: str, item: Outline) -> None:
        lineage = self.scripts.lineage(name)[0]
        declared = {key: (owner, variable) for owner in reversed(lineage) for key, variable in owner.variables.items()}
        slots = {key: (owner.name.lower(), key) for key, (owner, v) in declared.items() if v.type.lower() in SCALARS}
        slots[STATE.lower()] = (lineage[-1].name.lower(), STATE.lower())
        shared = {variable for owner in lineage for variable in owner.auto_variables.values()} & slots.keys()
        family = {owner.name.lower() for owner in lineage}
        for (function, kind), summary in item.functions.items():
            self.callers.add_node(key := (name, function, kind))
            self.uses += ((key, slots[variable]) for variable in summary.uses & slots.keys())
            writes = summary.writes & slots.keys()
            if any(callee.name == "gotostate" for callee in summary.calls):
                writes.add(STATE.lower())
            for variable in writes:
                self.writers[slots[variable]].append(key)
            for variable in (summary.writes & declared.keys()) - writes:
                self.object_writers[declared[variable][0].name.lower()].append((variable, key))
            if summary.changes_argument or writes & shared:
                self.visible.add(key)
            for callee in summary.calls:
                script = self.scripts.receiver_type(name, callee)
                self._add_call(key, callee._replace(script=script), script in family)

    def _add_call(self, caller: Key, callee: Callee, is_helper: bool) -> None:
        script, name, kind, has_result = callee
        bound = self.scripts.binding(script, name)
        if kind == SETTER:
            self.set_from_outside.add((script, name))
        if (bound and bound[1].flag()) or (kind == GETTER and self.scripts.is_flag_property(script, name)):
            self.reading_flags.add(caller)
        if bound and not bound[1].skip:
            if not _is_quiet(bound[1], kind):
                self.visible.add(caller)
            if bound[1].shows_text():
                self.showing_text.add(caller)
        elif kind == SETTER and self.scripts.is_flag_property(script, name):
            self.visible.add(caller)
        elif not bound and (callees := self.calls.add_call(caller, script, name, kind)):
            if (name, kind) == ("gotostate", METHOD):
                callees = [*callees, *self._add_state_events(caller, script)]
            if is_helper:
                self.helpers += ((caller, callee) for callee in callees)
        elif name == "gotostate":
            self.visible.add(caller)  # inherited from the game, with events that cannot all be followed here
            self._add_state_events(caller, script)
        elif name not in (*STATE_EVENTS, "getstate"):
            self.touching_game.add(caller)
            if has_result:
                self.asking_game.add(caller)

    def _add_state_events(self, caller: Key, script: str) -> list[Key]:
        return [callee for event in STATE_EVENTS for callee in self.calls.add_call(caller, script, event, METHOD)]


def _is_quiet(binding: Binding, kind: int) -> bool:
    reads = binding.reads or (binding.property and kind != SETTER)
    return bool(reads or binding.roll or binding.nothing or binding.op == core.WAIT)
