"""Where a story keeps what a save holds of it: which script has each flag and record, and under what name."""

from collections.abc import Iterator

from ...bytecode import opcodes as ops
from ...bytecode.games import Game
from ...bytecode.values import literal, name
from ...diagnostics import Diagnostic, warning
from ...graph import ir
from ...graph.ir import Document
from ...lock.model import Key
from ...lock.names import ScriptNames, carry_names, carry_strings
from ...lock.pins import LockUpdate
from ...names import UniqueNames, digest
from ...rich.model import is_generated, is_visits
from ...rich.start import first_graph
from ..builders import function, truth
from ..cells import Cell
from ..code import Code, Label, identifier
from ..flag_layout import FlagLayout
from ..flags import KINDS, Flag
from .dispatch import UPGRADE, sibling
from .host import Host
from .script import BEGUN, StoryScript
from .upgrade import catch_up, init_flags, redeclare


def _is_own(flag_id: str, layout: FlagLayout) -> bool:
    """Whether linking made it up, so that no other script needs a property for it."""
    return layout.start is not None and is_generated(flag_id)


class StoryState:
    def __init__(
        self, documents: list[Document], game: Game, layouts: dict[str, FlagLayout], pins: LockUpdate, host: Host
    ) -> None:
        self.layouts, self.pins = layouts, pins
        self.graphs = {document.graph["id"]: document.graph for document in documents}
        self.warnings: list[Diagnostic] = []
        self.scripts: dict[str, StoryScript] = {}  # by namespace
        self.homes: dict[str, StoryScript] = {}
        self._lenders: dict[str, set[str]] = {}  # the other scripts whose flags each one uses
        by_namespace: dict[str, list[Document]] = {}
        for document in documents:
            by_namespace.setdefault(ir.namespace_of(document.graph["id"]), []).append(document)
        named = {flag: layout for flag, layout in layouts.items() if not _is_own(flag, layout) or is_visits(flag)}
        carry_names(pins.old, pins.lock, {flag: layout.types for flag, layout in named.items()}, self.warnings)
        strings = {flag: [*layout.spellings.values()] for flag, layout in named.items() if layout.spellings}
        self.warnings += carry_strings(pins.old, pins.lock, strings)
        script_names = UniqueNames(separator="_")
        for namespace, own in sorted(by_namespace.items()):
            table, records = pins.lock.names.setdefault(namespace, {}), pins.records_in(namespace)
            names, first = ScriptNames(table, (each.variable for each in records)), first_graph([d.graph for d in own])
            called = script_names.claim(host.script_name(namespace))
            self.scripts[namespace] = StoryScript(called, game, own, first, names)
        self._locked = {key: each for each in self.scripts.values() for key in each.names.table if key in layouts}

    def flag(self, flag_id: str, user: StoryScript, code: Code) -> Flag:
        """As `code`, in the script `user`, reaches it."""
        home = self.home(flag_id, user)
        if home is user:
            return home.flags[flag_id]
        self._lenders.setdefault(user.name, set()).add(home.name)
        return home.share(home.flags[flag_id], code)

    def home(self, flag_id: str, user: StoryScript) -> StoryScript:
        if flag_id not in self.homes:
            layout, own = self.layouts[flag_id], self.scripts.get(ir.namespace_of(flag_id), user)
            home = self.homes[flag_id] = self._locked.get(flag_id, own)
            wanted = identifier(f"own_{home.stem(flag_id)[:40]}_{digest(flag_id, 8)}")
            if _is_own(flag_id, layout) and is_visits(flag_id):
                home.add_generated_flag(flag_id, layout, home.names.pair(f"{flag_id} Int", wanted, "")[0])
            elif _is_own(flag_id, layout):
                home.add_generated_flag(flag_id, layout, self._variable(home, (flag_id,), wanted))
            else:
                home.add_flag(flag_id, layout)
        return self.homes[flag_id]

    def spent(self, graph_id: str, position: int, edge: ir.Edge) -> Cell:
        script = self.scripts[ir.namespace_of(graph_id)]
        wanted = f"once_{graph_id.partition(':')[2]}_{edge.get('id') or edge['from'] + '_' + edge['to']}"
        return script.cell(self._variable(script, (graph_id, "edges", position), wanted), "Bool")

    def _variable(self, script: StoryScript, key: Key, wanted: str) -> str:
        if (record := self.pins.records.get(key)) is None:
            return script.names.variables.claim(identifier(wanted))
        record.variable = record.variable or script.names.variables.claim(identifier(wanted))
        return record.variable

    def gone_variables(self, script: StoryScript) -> Iterator[tuple[str, str]]:
        """With their types. Old code in a save may still use them, and what they stood for may come back."""
        for record in self.pins.records_in(script.namespace):
            if record.gone:
                yield record.variable, "Int" if record.effect in ("cycle", "sequence") else "Bool"
        gone = set(self.pins.lock.gone_flags)
        for key, (variable, _) in script.names.table.items():
            flag, _, type_name = key.partition(" ")
            if flag in gone and type_name in ("", *KINDS):
                yield variable, type_name or "Int"

    def add_upgrades(self, edition: int) -> None:
        """To the scripts that need one. It runs once for each `edition` of the story that a save meets."""
        bodies = {script.name: Code() for script in self.scripts.values()}
        for script in self.scripts.values():
            self._upgrade_flags(script, bodies[script.name], edition)
        needing = {called for called, code in bodies.items() if code.instructions}
        for script in self.scripts.values():
            code = bodies[script.name]
            for lender in sorted(needing & self._lenders.get(script.name, set())):
                self._once_for(edition, script, code)
                code.jump_if(truth(code, other := sibling(code, lender)), False, absent := Label())
                code.emit(ops.CALLMETHOD, name(UPGRADE), other, code.temp("None"))
                code.place(absent)
            script.upgrade = function(UPGRADE, code) if code.instructions else None

    def _upgrade_flags(self, script: StoryScript, code: Code, edition: int) -> None:
        for flag in script.flags.values():
            if flag.layout.start is not None and flag.kind:
                self._once_for(edition, script, code)
                redeclare(code, flag)
        if (init := ir.init_id(script.namespace)) not in self.graphs:
            return
        constant, computed = init_flags(init, self.graphs)
        if undeclared := [flag for flag in constant if self.layouts[flag].start is None]:
            self._once_for(edition, script, code)
            code.jump_if(script.begun().variable, False, done := Label())
            for flag_id in sorted(undeclared):
                catch_up(code, self.flag(flag_id, script, code), constant[flag_id])
            code.place(done)
        declared = (flag for flag, value in constant.items() if self.layouts[flag].start not in (None, value))
        self._warn_of_init(script, init, {*computed, *declared}, {*computed, *constant})

    def _warn_of_init(self, script: StoryScript, init: str, left_out: set[str], written: set[str]) -> None:
        remedy = "declare the flag with var, which gives it its starting value in any save"
        if BEGUN in self.pins.old.names.get(script.namespace, {}):
            flags = sorted(flag for flag in left_out - self._locked.keys() if not is_generated(flag))
            message = "{flag} is new, and {init} has run in older saves, which so lack the value that it works out"
        else:
            flags = sorted(written & self._locked.keys())
            message = "{init} is new, so it runs once in older saves too, and changes their {flag}"
        self.warnings += (warning("UPDATE_FLAG", message.format(flag=f, init=init), remedy=remedy) for f in flags)

    @staticmethod
    def _once_for(edition: int, script: StoryScript, code: Code) -> None:
        """Starts an upgrade's code, unless it has been started."""
        if not code.instructions:
            seen = script.cell("story_edition", "Int")
            code.compare(ops.CMP_EQ, seen.variable, literal(edition), False, is_new := Label())
            code.emit(ops.RETURN, literal(None))
            code.place(is_new)
            seen.store(code, literal(edition))
