"""The quest script around a story's code: its variables, its flags' properties, and Play."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import PurePath

from ...bytecode import opcodes as ops
from ...bytecode.games import Game
from ...bytecode.script import (
    AUTO,
    READABLE,
    WRITABLE,
    Function,
    Instruction,
    Property,
    Script,
    ScriptObject,
    State,
    TypedName,
    Variable,
)
from ...bytecode.values import NONE, TRUE, Value, literal, name
from ...diagnostics import Place, refusal
from ...graph import ir
from ...graph.ir import Document
from ...lock.names import ScriptNames
from ...names import UniqueNames
from ..builders import call_own, constant_function, function, script_of
from ..cells import CalledCell, Cell
from ..code import Code, Label, identifier
from ..flag_layout import FlagLayout
from ..flags import KINDS, NEW_KIND, UNSET_KIND, Flag
from ..flow import compact_json
from .actions import action_function
from .dispatch import RUN, UPGRADE, Dispatch, sibling
from .expressions import clamp
from .parts import Part

PLAY, BEGIN, FIRST_GRAPH, IS_MAIN = "Play", "Begin", "FirstGraph", "IsMain"
IS_SET = "_IsSet"  # ends the name of the property that says whether a flag is set
BEGUN = "init"  # the lock's key for whether that has run

_HIDDEN = 1  # the user flag that keeps a property out of the Creation Kit
_MAX_VARIABLES = _MAX_PROPERTIES = 1023
_MAX_FUNCTIONS = 2047
_MAX_NOTE_LENGTH = 15_000  # characters, so that a doc string stays within 65,535 bytes
_VALUE = TypedName("value", "")


class StoryScript:
    def __init__(
        self, script_name: str, game: Game, documents: list[Document], first_graph: str, names: ScriptNames
    ) -> None:
        self.name, self.game, self.documents, self.first_graph = script_name, game, documents, first_graph
        self.namespace, self.names = ir.namespace_of(first_graph), names
        self.object = ScriptObject(script_name, "Quest", states=[State("")], doc=f"The story {self.namespace}.")
        self.cells: dict[str, Cell] = {}  # by their variables' names
        self.flags: dict[str, Flag] = {}
        self.shared: dict[Value, Value] = {}
        self.has_calls = False
        self.actions: set[str] = set()
        self.upgrade: Function | None = None

    def cell(self, variable_name: str, type_name: str, start: Value = NONE) -> Cell:
        if variable_name not in self.cells:
            variable = Variable(f"::{variable_name}_var", type_name, start)
            self.object.variables.append(variable)
            self.cells[variable_name] = Cell(type_name, name(variable.name))
        return self.cells[variable_name]

    def begun(self) -> Cell:
        return self.cell(self.names.pair(BEGUN, "story_begun", "")[0], "Bool")

    def add_generated_flag(self, flag_id: str, layout: FlagLayout, variable_name: str) -> None:
        """Nothing else reads it, and it is always set."""
        cell = self.cell(variable_name, layout.types[0], literal(layout.start))
        self.flags[flag_id] = Flag(flag_id, {cell.type: cell}, None, layout)

    def add_flag(self, flag_id: str, layout: FlagLayout) -> None:
        stem, cells, properties = self.stem(flag_id), {}, {}
        for type_name in layout.types:
            own = f"{stem}_{type_name}" if len(layout.types) > 1 else stem
            variable, properties[type_name] = self.names.pair(
                f"{flag_id} {type_name}", identifier(f"flag_{own}"), f"Flag_{own}"
            )
            cells[type_name] = self.cell(variable, type_name)
        variable, is_set = self.names.pair(flag_id, identifier(f"kind_{stem}"), f"Flag_{stem}{IS_SET}")
        kind = self.cell(variable, "Int", literal(NEW_KIND))
        flag = self.flags[flag_id] = Flag(flag_id, cells, kind, layout)
        for cell in cells.values():
            self._value_property(properties[cell.type], flag, cell)
        self._is_set_property(is_set, flag, kind)
        if layout.start is not None:
            (cell,), (value_variable, kind_variable) = cells.values(), self.object.variables[-2:]
            value_variable.default = flag.constant(cell, layout.start)
            kind_variable.default = flag.kind_of(cell, layout.start)

    def stem(self, flag_id: str) -> str:
        return identifier(flag_id.removeprefix(f"{self.namespace}:"))

    def _value_property(self, called: str, flag: Flag, cell: Cell) -> None:
        getter, setter = Code(), Code()
        getter.emit(ops.RETURN, cell.variable)
        if flag.layout.range:
            clamp(setter, name(_VALUE.name), flag.layout.range)
        cell.store(setter, name(_VALUE.name))
        flag.mark_set(setter, literal(KINDS[cell.type]))
        self._property(called, cell.type, _flag_doc(flag, cell), getter, setter)

    def _is_set_property(self, called: str, flag: Flag, kind: Cell) -> None:
        getter, setter, done = Code(), Code(), Label()
        getter.emit(ops.CMP_GT, getter.temp("Bool"), kind.variable, literal(UNSET_KIND))
        getter.emit(ops.RETURN, getter.temp("Bool"))
        setter.jump_if(name(_VALUE.name), True, done)
        flag.reset(setter)
        setter.place(done)
        effect = "unsets it" if flag.layout.start is None else "gives it its starting value"
        self._property(called, "Bool", f"Whether {flag.id} is set. False {effect}.", getter, setter)

    def _property(self, called: str, type_name: str, doc: str, getter: Code, setter: Code) -> None:
        prop = Property(called, type_name, READABLE | WRITABLE, user_flags=_HIDDEN, doc=doc)
        prop.getter = function("get", getter, type_name)
        prop.setter = function("set", setter, params=[_VALUE._replace(type=type_name)])
        self.object.properties.append(prop)

    def share(self, flag: Flag, code: Code) -> Flag:
        """The flag as another script on the same quest reaches it."""
        home = code.temp(self.name)

        def remote(cell: Cell) -> Cell:
            if cell.variable not in self.shared:
                self.shared[cell.variable] = name(self.names.properties.claim(f"Shared_{cell.variable.data[2:-4]}"))
                prop = Property(
                    self.shared[cell.variable].data, cell.type, READABLE | WRITABLE | AUTO, cell.variable.data
                )
                prop.user_flags = _HIDDEN
                self.object.properties.append(prop)
            args = (self.shared[cell.variable], home, NONE)
            read, write = Instruction(ops.PROPGET, args), Instruction(ops.PROPSET, args)
            return CalledCell(cell.type, NONE, read, write, prepare=lambda code: sibling(code, self.name))

        cells = {type_name: remote(cell) for type_name, cell in flag.cells.items()}
        return Flag(flag.id, cells, flag.kind and remote(flag.kind), flag.layout)

    def finish(
        self, parts: Sequence[Part], dispatch: Dispatch, is_main: bool, gone: Iterable[tuple[str, str]]
    ) -> Script:
        """It keeps the `gone` variables, given with their types, while it has room."""
        names = UniqueNames(separator="_")
        own = [part.function for part in parts if part.script == self.name]
        for each in own:
            each.name = names.claim(f"Graph_{identifier(each.name)}")
        functions = self.object.states[0].functions
        functions += [self._play(dispatch), self._begin(dispatch), *dispatch.functions(self.name, parts, self.upgrade)]
        functions += [dispatch.nested_run()] * self.has_calls
        for variable in islice(gone, max(0, _MAX_VARIABLES - len(self.object.variables))):
            self.cell(*variable)
        functions += [
            *dispatch.host.functions(),
            *map(action_function, sorted(self.actions)),
            constant_function(
                FIRST_GRAPH, "String", self.first_graph, "The graph that this script's story starts with."
            ),
            constant_function(IS_MAIN, "Bool", is_main, "Whether the whole story starts in this script."),
            *own,
        ]
        script = script_of(self.object, self.game, min(PurePath(document.file).name for document in self.documents))
        remedy = "a flag takes two of each and a `once` edge one variable: move some to another namespace"
        self._hold_to(_MAX_VARIABLES, len(self.object.variables), "variables", remedy)
        self._hold_to(_MAX_PROPERTIES, len(self.object.properties), "properties", remedy)
        self._hold_to(_MAX_FUNCTIONS, len(functions), "functions", "move some graphs to another namespace")
        return script

    def _hold_to(self, limit: int, count: int, what: str, remedy: str) -> None:
        if count > limit:
            message = f"the story {self.namespace} needs {count:,} {what}, and a script may have {limit:,}"
            raise refusal("PEX_LIMIT", message, Place(self.documents[0].file), remedy)

    def _play(self, dispatch: Dispatch) -> Function:
        code, graph_id, done = Code(), TypedName("graphId", "String"), Label()
        dispatch.host.admit(code, done)
        for wanted in sorted(document.graph["id"] for document in self.documents):
            code.compare(ops.CMP_EQ, name(graph_id.name), literal(wanted), False, other := Label())
            if wanted == ir.init_id(self.namespace):
                self._upgrade_first(code)
                self.begun().store(code, TRUE)
            else:
                call_own(code, BEGIN, code.temp("Bool"))
                code.jump_if(code.temp("Bool"), False, done)
            call_own(code, RUN, code.temp("Bool"), literal(dispatch.entries[wanted]))
            code.jump(done)
            code.place(other)
        dispatch.host.report(code, "PLAY_NO_GRAPH", f"the story {self.namespace} has no graph with that id")
        code.place(done)
        return function(PLAY, code, params=[graph_id], doc="Plays a graph, and returns when the play has ended.")

    def _begin(self, dispatch: Dispatch) -> Function:
        code, done = Code(), Label()
        self._upgrade_first(code)
        if init := dispatch.entries.get(ir.init_id(self.namespace)):
            code.jump_if(self.begun().variable, True, done)
            self.begun().store(code, TRUE)
            call_own(code, RUN, code.temp("Bool"), literal(init))
            code.emit(ops.RETURN, code.temp("Bool"))
            code.place(done)
        code.emit(ops.RETURN, TRUE)
        return function(BEGIN, code, "Bool", doc="Runs the init graph, once. Play calls this. False after a fault.")

    def _upgrade_first(self, code: Code) -> None:
        if self.upgrade:
            call_own(code, UPGRADE, code.temp("None"))


def _flag_doc(flag: Flag, cell: Cell) -> str:
    """The flag's id, and after a space what `play` must know to give it a value as its source would."""
    notes: ir.Json = {}
    if cell.type == "String":
        notes = {"texts": sorted(text for alike in flag.layout.spellings.values() for text in alike)}
    elif cell.type == "Float" and flag.layout.bounds:
        notes = {"summed": True}
    if flag.layout.range:
        notes["range"] = flag.layout.range
    if flag.layout.is_stepped and len(flag.cells) == 1:
        notes["unchecked"] = True  # `add`, `toggle` and expressions take the type for granted
    note = compact_json(notes)
    return f"{flag.id} {note}" if notes and len(note) <= _MAX_NOTE_LENGTH else flag.id
