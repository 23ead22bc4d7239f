"""The flags that outlive a function: a script's variables, the game's values, and those that a user has added."""

from functools import cached_property

from ...bytecode.script import STATE, Function, Instruction, ScriptObject, Site, Variable, is_auto_variable
from ...bytecode.values import NONE, NULL, name
from ...diagnostics import Diagnostic, refusal, warning
from ...graph import ir
from ...graph.ir import Document, FlagValue, Json, Step
from ...graph.pex_steps import read_step
from ...names import UniqueNames
from ...sidecar import FlagNote, Sidecar
from ..cells import CalledCell, Cell, LoweringError
from ..code import identifier
from ..flag_layout import FlagLayout, flag_layouts
from ..flags import DEFAULTS, Flag
from .stages import done_cell, stage_of


def noted_call(call: Json) -> Instruction:
    """The sidecar's reader has checked it."""
    return read_step(Step(op=call["op"], args=call["args"]))


def first_functions(sidecar: Sidecar) -> dict[Site, Function]:
    return dict(reversed([*sidecar.script.functions()]))


class Members:
    def __init__(self, sidecar: Sidecar, script_object: ScriptObject, documents: list[Document]) -> None:
        self.sidecar, self.object, self.documents = sidecar, script_object, documents
        self.variables = {variable.name.lower(): variable for variable in script_object.variables}
        self.function_flags = sidecar.function_flags()
        self._flags: dict[str, Flag] = {}
        self._added: dict[str, Cell] = {}

    def is_member(self, variable: str) -> bool:
        key = variable.lower()
        is_inherited = bool(self.object.parent) and is_auto_variable(key)
        return key in self.variables or key in ("self", STATE.lower()) or is_inherited

    @cached_property
    def entries(self) -> dict[str, str]:
        return {document.graph["id"]: document.graph["entry"] for document in self.documents}

    @cached_property
    def functions(self) -> dict[Site, Function]:
        return first_functions(self.sidecar)

    @cached_property
    def _names(self) -> UniqueNames:
        return UniqueNames(*self.variables, separator="_")

    @cached_property
    def _layouts(self) -> dict[str, FlagLayout]:
        return flag_layouts(self.documents, lambda flag_id: flag_id not in self.sidecar.flags)

    def added(self, key: str, wanted: str, type_name: str) -> Cell:
        """A variable that the script did not have."""
        if key not in self._added:
            variable = self._names.claim(f"::flag_{identifier(wanted)}")
            self.object.variables.append(Variable(variable, type_name))
            self._added[key] = Cell(type_name, name(variable))
        return self._added[key]

    def flag(self, flag_id: str) -> Flag:
        if flag_id not in self._flags:
            self._flags[flag_id] = self._known_flag(flag_id) or self._new_flag(flag_id)
        return self._flags[flag_id]

    def _known_flag(self, flag_id: str) -> Flag | None:
        notes = self.sidecar.flags
        if stage := stage_of(flag_id, notes):
            quest, number = notes[stage[0]], stage[1]
            return Flag(flag_id, {"Bool": done_cell(number, _call(quest.done), _call(quest.write))})
        note = notes.get(flag_id)
        return Flag(flag_id, {note.type: _cell(note)}, tolerant=note.tolerant) if note else None

    def _new_flag(self, flag_id: str) -> Flag:
        namespace, _, local_name = flag_id.partition(":")
        if self.sidecar.mode == "ported" and namespace == self.sidecar.namespace and "." in local_name:
            remedy = "check its spelling; a new flag of your own has no dot in its name, or another namespace"
            raise LoweringError(f"{self.object.name} has no variable or property that reaches {flag_id}", remedy)
        if flag_id not in self._layouts:
            raise LoweringError(f"nothing says what type {flag_id} has", "give it a value with core:set")
        layout = self._layouts[flag_id]
        cells = {type_name: self.added(f"{flag_id} {type_name}", local_name, type_name) for type_name in layout.types}
        return Flag(flag_id, cells, self.added(flag_id, f"{local_name}_kind", "Int"), layout)

    def set_defaults(self, init: Document, warnings: list[Diagnostic]) -> None:
        """Compiles `<script>@-init`, which can only be the variables' default values."""
        graph = init.graph
        try:
            for node, position, step in ir.steps(graph):
                place = init.place("nodes", node, "body", position)
                operations = ir.operations(step) or [{"op": step["op"]}]
                for operation in operations:
                    if operation["op"] != "set" or node != graph["entry"]:
                        remedy = "keep to `set` in its first node, and move the rest to the script's OnInit"
                        raise LoweringError("a script's starting values cannot run code", remedy)
                    if doubt := self._set_default(operation["flag"], operation["value"]):
                        warnings.append(warning("PORT_EDIT_LOST", doubt, place, "change it there too"))
        except LoweringError as error:
            raise refusal("PEX_CANNOT_SAY", error.args[0], place, error.args[1]) from None

    def _set_default(self, flag_id: str, value: FlagValue) -> str | None:
        note = self.sidecar.flags.get(flag_id)
        if note is None:
            flag = self.flag(flag_id)
            cell = flag.cell_for(value) or flag.only_cell()
            defaults = {cell.variable.data: flag.constant(cell, value)}
            defaults |= {flag.kind.variable.data: flag.kind_of(cell, value)} if flag.kind else {}
            for variable in self.object.variables:
                variable.default = defaults.get(variable.name, variable.default)
            return None
        if note.kind not in ("variable", "game") or value == note.start:
            return None  # a call's own flags start afresh, and the game answers its queries
        if note.variable == STATE:
            self.object.auto_state = str(value)
            return None
        own = self.variables.get(note.variable.lower())
        if own is None:
            return f"the starting value of {flag_id} is not this script's to set"
        flag = self.flag(flag_id)
        default = flag.constant(flag.only_cell(), value)
        if default != (DEFAULTS[note.type] if own.default.kind == NULL else own.default):
            own.default = default
            if note.folded:
                return f"the old value of {flag_id} was written into the graphs that used it, and is still there"
        return None if note.start is None else f"the plugin's value for {flag_id} replaces this one in the game"


def _cell(note: FlagNote) -> Cell:
    if note.kind == "variable":
        return Cell(note.type, name(note.variable))
    return CalledCell(note.type, NONE, _call(note.read), _call(note.write), _call(note.add))


def _call(noted: Json | None) -> Instruction | None:
    return noted_call(noted) if noted else None
