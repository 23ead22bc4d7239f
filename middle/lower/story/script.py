"""The quest script around a story's code: its variables, its flags' properties, and Play."""

from pathlib import PurePath

from ...bytecode import opcodes as ops
from ...bytecode.games import Game
from ...bytecode.script import (
    AUTO,
    READABLE,
    STATE,
    WRITABLE,
    DebugInfo,
    Function,
    Instruction,
    Property,
    Script,
    ScriptObject,
    State,
    TypedName,
    Variable,
)
from ...bytecode.values import NONE, SELF, TRUE, Value, literal, name
from ...diagnostics import Place, refusal
from ...graph import ir
from ...graph.ir import Document
from ...names import UniqueNames, digest
from ...rich.model import is_generated
from ..cells import CalledCell, Cell
from ..code import Code, Label, identifier
from ..flag_layout import FlagLayout
from ..flags import KINDS, UNSET_KIND, Flag
from ..flow import ERROR_OP, HOST, compact_json
from .expressions import clamp
from .parts import ADDRESS, STOPPED, Part, search

PLAY, BEGIN, FIRST_GRAPH, IS_MAIN, REQUIRE = "Play", "Begin", "FirstGraph", "IsMain", "Require"
CALL = "Call"
IS_SET = "_IsSet"  # ends the name of the property that says whether a flag is set

_HIDDEN = 1  # the user flag that keeps a property out of the Creation Kit
_MAX_VARIABLES = _MAX_PROPERTIES = 1023
_MAX_FUNCTIONS = 2047
_MAX_NOTE_LENGTH = 15_000  # characters, so that a doc string stays within 65,535 bytes
_VALUE = TypedName("value", "")


class StoryScript:
    def __init__(self, script_name: str, game: Game, documents: list[Document], first_graph: str) -> None:
        self.name, self.game, self.documents, self.first_graph = script_name, game, documents, first_graph
        self.namespace = ir.namespace_of(first_graph)
        self.object = ScriptObject(script_name, "Quest", states=[State("")], doc=f"The story {self.namespace}.")
        self.variable_names, self.property_names = UniqueNames(separator="_"), UniqueNames(separator="_")
        self.cells: dict[str, Cell] = {}
        self.flags: dict[str, Flag] = {}
        self.shared: dict[Value, Value] = {}
        self.has_calls = False

    def cell(self, key: str, wanted: str, type_name: str, start: Value = NONE) -> Cell:
        if key not in self.cells:
            variable = Variable(f"::{self.variable_names.claim(identifier(wanted))}_var", type_name, start)
            self.object.variables.append(variable)
            self.cells[key] = Cell(type_name, name(variable.name))
        return self.cells[key]

    def flag(self, flag_id: str, layout: FlagLayout) -> Flag:
        if flag_id in self.flags:
            return self.flags[flag_id]
        stem = identifier(flag_id.removeprefix(f"{self.namespace}:"))
        if layout.start is not None and is_generated(flag_id):  # nothing else reads it, and it is always set
            cell = self.cell(flag_id, f"own_{stem[:40]}_{digest(flag_id, 8)}", layout.types[0], literal(layout.start))
            self.flags[flag_id] = Flag(flag_id, {cell.type: cell}, None, layout)
        else:
            stems = {t: f"{stem}_{t}" if len(layout.types) > 1 else stem for t in layout.types}
            cells = {t: self.cell(f"{flag_id} {t}", f"flag_{stems[t]}", t) for t in layout.types}
            kind = self.cell(flag_id, f"kind_{stem}", "Int")
            flag = self.flags[flag_id] = Flag(flag_id, cells, kind, layout)
            for cell in cells.values():
                self._value_property(f"Flag_{stems[cell.type]}", flag, cell)
            self._is_set_property(f"Flag_{stem}{IS_SET}", flag, kind)
            if layout.start is not None:
                (cell,), (value_variable, kind_variable) = cells.values(), self.object.variables[-2:]
                value_variable.default = flag.constant(cell, layout.start)
                kind_variable.default = flag.kind_of(cell, layout.start)
        return self.flags[flag_id]

    def _value_property(self, wanted: str, flag: Flag, cell: Cell) -> None:
        getter, setter = Code(), Code()
        getter.emit(ops.RETURN, cell.variable)
        if flag.layout.range:
            clamp(setter, name(_VALUE.name), flag.layout.range)
        cell.store(setter, name(_VALUE.name))
        flag.mark_set(setter, literal(KINDS[cell.type]))
        self._property(wanted, cell.type, _flag_doc(flag, cell), getter, setter)

    def _is_set_property(self, wanted: str, flag: Flag, kind: Cell) -> None:
        getter, setter, done = Code(), Code(), Label()
        getter.emit(ops.CMP_GT, getter.temp("Bool"), kind.variable, literal(UNSET_KIND))
        getter.emit(ops.RETURN, getter.temp("Bool"))
        setter.jump_if(name(_VALUE.name), True, done)
        _reset(setter, flag)
        setter.place(done)
        effect = "unsets it" if flag.layout.start is None else "gives it its starting value"
        self._property(wanted, "Bool", f"Whether {flag.id} is set. False {effect}.", getter, setter)

    def _property(self, wanted: str, type_name: str, doc: str, getter: Code, setter: Code) -> None:
        prop = Property(self.property_names.claim(wanted), type_name, READABLE | WRITABLE, user_flags=_HIDDEN, doc=doc)
        prop.getter = _function("get", getter, type_name)
        prop.setter = _function("set", setter, params=[_VALUE._replace(type=type_name)])
        self.object.properties.append(prop)

    def share(self, flag: Flag, code: Code) -> Flag:
        """The flag as another script on the same quest reaches it."""
        home = code.temp(self.name)

        def remote(cell: Cell) -> Cell:
            if cell.variable not in self.shared:
                self.shared[cell.variable] = name(self.property_names.claim(f"Shared_{cell.variable.data[2:-4]}"))
                prop = Property(
                    self.shared[cell.variable].data, cell.type, READABLE | WRITABLE | AUTO, cell.variable.data
                )
                prop.user_flags = _HIDDEN
                self.object.properties.append(prop)
            args = (self.shared[cell.variable], home, NONE)
            read, write = Instruction(ops.PROPGET, args), Instruction(ops.PROPSET, args)
            return CalledCell(cell.type, NONE, read, write, prepare=lambda code: _sibling(code, self.name))

        cells = {type_name: remote(cell) for type_name, cell in flag.cells.items()}
        return Flag(flag.id, cells, flag.kind and remote(flag.kind), flag.layout)

    def finish(self, parts: list[Part], entries: dict[str, int], main: str = "") -> Script:
        names = UniqueNames(separator="_")
        own = [part.function for part in parts if part.script == self.name]
        for function in own:
            function.name = names.claim(f"Graph_{identifier(function.name)}")
        functions = self.object.states[0].functions
        functions += _state_functions() if self.game.defines_state_functions else []
        init = entries.get(ir.init_id(self.namespace))
        functions += [self._play(entries), self._begin(init), _run(), self._resume(parts), _require()]
        functions += [_nested_run()] * self.has_calls
        functions += [
            _constant(FIRST_GRAPH, "String", self.first_graph, "The graph that this script's story starts with."),
            _constant(IS_MAIN, "Bool", main == self.first_graph, "Whether the whole story starts in this script."),
            *own,
        ]
        remedy = "a flag takes two of each and a `once` edge one variable: move some to another namespace"
        self._hold_to(_MAX_VARIABLES, len(self.object.variables), "variables", remedy)
        self._hold_to(_MAX_PROPERTIES, len(self.object.properties), "properties", remedy)
        self._hold_to(_MAX_FUNCTIONS, len(functions), "functions", "move some graphs to another namespace")
        source = min(PurePath(document.file).name for document in self.documents)
        script = Script(self.game, self.game.version, [self.object], source, debug=DebugInfo())
        script.user_flags = [("hidden", 0), ("conditional", 1)]
        return script

    def _hold_to(self, limit: int, count: int, what: str, remedy: str) -> None:
        if count > limit:
            message = f"the story {self.namespace} needs {count:,} {what}, and a script may have {limit:,}"
            raise refusal("PEX_LIMIT", message, Place(self.documents[0].file), remedy)

    def _play(self, entries: dict[str, int]) -> Function:
        code, graph_id, done = Code(), TypedName("graphId", "String"), Label()
        for wanted in sorted(document.graph["id"] for document in self.documents):
            code.compare(ops.CMP_EQ, name(graph_id.name), literal(wanted), False, other := Label())
            if wanted == ir.init_id(self.namespace):
                self.cell("begun", "story_begun", "Bool").store(code, TRUE)
            else:
                _call(code, BEGIN, code.temp("Bool"))
                code.jump_if(code.temp("Bool"), False, done)
            _call(code, "Run", code.temp("Bool"), literal(entries[wanted]))
            code.jump(done)
            code.place(other)
        fault = {"code": "PLAY_NO_GRAPH", "message": f"the story {self.namespace} has no graph with that id"}
        code.call(HOST, "Perform", ERROR_OP, compact_json(fault))
        code.place(done)
        return _function(PLAY, code, params=[graph_id], doc="Plays a graph, and returns when the play has ended.")

    def _begin(self, init: int | None) -> Function:
        code, done = Code(), Label()
        for flag in self.flags.values():
            if flag.layout.start is not None and flag.kind:  # a save may have it from before it was declared
                flag.jump_if(code, {"op": "set"}, True, is_set := Label())
                _reset(code, flag)
                code.place(is_set)
        if init is not None:
            begun = self.cell("begun", "story_begun", "Bool")
            code.jump_if(begun.variable, True, done)
            begun.store(code, TRUE)
            _call(code, "Run", code.temp("Bool"), literal(init))
            code.emit(ops.RETURN, code.temp("Bool"))
            code.place(done)
        code.emit(ops.RETURN, TRUE)
        return _function(BEGIN, code, "Bool", doc="Runs the init graph, once. Play calls this. False after a fault.")

    def _resume(self, parts: list[Part]) -> Function:
        code, by_start = Code(), {part.start: part for part in parts}

        def resume(start: int) -> None:
            part, result = by_start[start], code.temp("Int")
            if part.script == self.name:
                _call(code, part.function.name, result, name(ADDRESS.name))
            else:
                code.emit(ops.CAST, code.temp("Bool"), other := _sibling(code, part.script))
                code.jump_if(code.temp("Bool"), True, attached := Label())
                fault = {"code": "PLAY_DEAD_LINK", "message": f"{part.script} is not attached to this quest"}
                code.call(HOST, "Perform", ERROR_OP, compact_json(fault))
                code.emit(ops.RETURN, literal(STOPPED))
                code.place(attached)
                code.emit(ops.CALLMETHOD, name("Resume"), other, result, name(ADDRESS.name))
            code.emit(ops.RETURN, result)

        # Another script's parts need only the first, since that script finds the right one itself.
        firsts = {part.script: part.start for part in reversed(parts)}.values()
        search(code, sorted({*firsts, *(part.start for part in parts if part.script == self.name)}), resume)
        return _function("Resume", code, "Int", [ADDRESS])


def _reset(code: Code, flag: Flag) -> None:
    start = flag.layout.start
    flag.apply(code, {"op": "unset"} if start is None else {"op": "set", "value": start}, lambda message: None)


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


def _constant(function_name: str, returns: str, value: bool | str, doc: str) -> Function:
    code = Code()
    code.emit(ops.RETURN, literal(value))
    return _function(function_name, code, returns, doc=doc)


def _function(
    function_name: str, code: Code, returns: str = "None", params: list[TypedName] | None = None, doc: str = ""
) -> Function:
    return Function(function_name, returns, params or [], code.locals, code.finish(), doc=doc)


def _call(code: Code, function_name: str, dest: Value, *args: Value) -> None:
    code.emit(ops.CALLMETHOD, name(function_name), SELF, dest, *args)


def _sibling(code: Code, script_name: str) -> Value:
    """Another script on the same quest."""
    code.emit(ops.CAST, code.temp("Quest"), SELF)
    code.emit(ops.CAST, code.temp(script_name), code.temp("Quest"))
    return code.temp(script_name)


def _resuming() -> Code:
    """Parts return to this loop, so nothing but a `call` grows the stack."""
    code, address, again, done = Code(), name(ADDRESS.name), Label(), Label()
    code.place(again)
    code.compare(ops.CMP_GE, address, literal(0), False, done)
    _call(code, "Resume", code.temp("Int"), address)
    code.emit(ops.ASSIGN, address, code.temp("Int"))
    code.jump(again)
    code.place(done)
    return code


def _run() -> Function:
    code = _resuming()
    code.emit(ops.CMP_EQ, result := code.temp("Bool"), name(ADDRESS.name), literal(STOPPED))
    code.emit(ops.NOT, result, result)
    code.emit(ops.RETURN, result)
    return _function("Run", code, "Bool", [ADDRESS])


def _nested_run() -> Function:
    code = _resuming()
    code.emit(ops.RETURN, name(ADDRESS.name))
    return _function(CALL, code, "Int", [ADDRESS])


def _require() -> Function:
    """An extension instruction that is not optional. To a host it is like any other; `play` can stop at it."""
    code, params = Code(), [TypedName("op", "String"), TypedName("argsJson", "String")]
    code.call(HOST, "Perform", *(name(param.name) for param in params))
    return _function(REQUIRE, code, params=params)


def _state_functions() -> list[Function]:
    get, goto, new_state = Code(), Code(), TypedName("newState", "String")
    get.emit(ops.RETURN, name(STATE))
    _call(goto, "onEndState", goto.temp("None"))
    goto.emit(ops.ASSIGN, name(STATE), name(new_state.name))
    _call(goto, "onBeginState", goto.temp("None"))
    return [_function("GetState", get, "String"), _function("GotoState", goto, params=[new_state])]
