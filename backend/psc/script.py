"""A script as Papyrus source."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...middle import text
from ...middle.bytecode import opcodes as ops
from ...middle.bytecode.script import (
    GETTER,
    GLOBAL,
    METHOD,
    NATIVE,
    SETTER,
    STATE,
    Function,
    Property,
    Script,
    ScriptObject,
    Site,
    State,
    Struct,
    Variable,
)
from ...middle.bytecode.values import NAME, NONE, NULL
from ...middle.diagnostics import Diagnostic, Place, refusal, warning
from .body import INDENT, BodyPrinter, Line
from .events import is_event, own_calls
from .expressions import type_name
from .library import Library, head_of
from .members import Members
from .words import comment, constant, doc_lines, identifier, quoted

_REMOTE = "::remote_"  # starts the name of an event that another object sends
_FLAG_WORDS = {word.lower(): word for word in ("CollapsedOnRef", "CollapsedOnBase", "DebugOnly", "BetaOnly")}
# What Skyrim's compiler adds to every script: each instruction's opcode and first operand.
_GENERATED = {
    "getstate": [(ops.RETURN, STATE.lower())],
    "gotostate": [(ops.CALLMETHOD, "onendstate"), (ops.ASSIGN, STATE.lower()), (ops.CALLMETHOD, "onbeginstate")],
}


class PscFile(NamedTuple):
    name: str  # the script's
    data: bytes


def write_sources(script: Script, library: Library, file: str, warnings: list[Diagnostic]) -> list[PscFile]:
    """One for each object in the file."""
    sources = []
    for item in script.objects:
        printer = ScriptPrinter(script, item, library)
        try:
            sources.append(PscFile(item.name, text.encode(printer.source(), script.encoding)))
        except UnicodeEncodeError as error:
            message = f"{item.name} has {error.object[error.start]!r}, which {script.encoding} lacks"
            raise refusal("PSC_ENCODING", message, Place(file), "give --encoding utf-8") from None
        remedy = "mend the source there before you compile it, or edit the script as --to pas"
        warnings += (
            warning("PSC_INEXACT", f"{what}, in {at}", Place(file), remedy) for what, at in printer.inexact.items()
        )
    if not sources:
        warnings.append(warning("PSC_INEXACT", "this file holds no script, so it has no source", Place(file)))
    return sources


def write_psc(script: Script, others: Iterable[Script] = (), warnings: list[Diagnostic] | None = None) -> bytes:
    """The more of the scripts that it names are among `others`, the fewer casts it needs."""
    library = Library(head_of(item) for each in (script, *others) for item in each.objects)
    sources = write_sources(script, library, script.name, [] if warnings is None else warnings)
    return b"\n".join(source.data for source in sources)


class ScriptPrinter:
    def __init__(self, script: Script, item: ScriptObject, library: Library) -> None:
        self.script, self.item, self.members = script, item, Members(item, library)
        self.inexact: dict[str, str] = {}  # what source cannot say, with the first place that has it
        self.place = item.name
        self.called = own_calls(item) if script.game.has_structs else ()  # only Skyrim lets any script add events
        self.variables = {variable.name.lower(): variable for variable in item.variables}

    def warn(self, message: str) -> None:
        self.inexact.setdefault(message, self.place)

    def source(self) -> str:
        item, plain = self.item, self.members.variables
        own = sorted(
            (each for each in item.variables if each.name.lower() in plain), key=lambda each: each.name.lower()
        )
        if renamed := [each.name for each in own if plain[each.name.lower()] != each.name]:
            example = f"{quoted(renamed[0], self.warn)} is {plain[renamed[0].lower()]}"
            self.warn(f"source cannot have {len(renamed):,} of the variables' names, which saves go by: {example}")
        declarations = [
            self._heading(),
            *map(self._struct, item.structs),
            *self._properties(),
            [self._variable(variable, plain[variable.name.lower()]) for variable in own],
            [f"Guard {self._name(guard)} ProtectsFunctionLogic" for guard in item.guards],
        ]
        code = [part for state in sorted(item.states, key=_state_order) for part in self._state(state)]
        if item.auto_state and all(state.name.lower() != item.auto_state.lower() for state in item.states):
            code += self._state(State(item.auto_state))
        events = [f"CustomEvent {self._name(name)}" for name in self.members.library.declared_events(item.name)]
        return "\n\n".join("\n".join(part) for part in (*declarations, events, *code) if part) + "\n"

    def _name(self, name: str) -> str:
        return identifier(name, self.warn)

    def _type(self, name: str) -> str:
        return type_name(name, self.item.name, self.members.library, self.warn)

    def _doc(self, doc: str, indent: str = "") -> list[str]:
        return [indent + line for line in doc_lines(doc)] if doc else []

    def _flags(self, user_flags: int) -> str:
        words = ""
        for name, bit in sorted(self.script.user_flags, key=lambda flag: flag[1]) if user_flags else ():
            if user_flags >> bit & 1:
                words += f" {_FLAG_WORDS.get(name.lower()) or self._name(name[:1].upper() + name[1:])}"
                user_flags &= ~(1 << bit)
        if user_flags:
            self.warn(f"the user flags {user_flags:#x} have no name in the file, and are left out")
        return words

    def _heading(self) -> list[str]:
        item = self.item
        is_native = self.script.game.has_structs and any(function.flags & NATIVE for _, function in item.functions())
        name = ":".join(map(self._name, item.name.split(":")))
        parent = f" extends {self._type(item.parent)}" if item.parent else ""
        flags = " Native" * is_native + " Const" * bool(item.const) + self._flags(item.user_flags)
        return [f"ScriptName {name}{parent}{flags}", *self._doc(item.doc)]

    def _default(self, variable: Variable) -> str:
        return "" if variable.default.kind in (NULL, NAME) else f" = {constant(variable.default, self.warn)}"

    def _variable(self, variable: Variable, name: str) -> str:
        flags = " Const" * bool(variable.const) + self._flags(variable.user_flags)
        return f"{self._type(variable.type)} {name}{self._default(variable)}{flags}"

    def _struct(self, struct: Struct) -> list[str]:
        orders = self.script.debug.struct_orders if self.script.debug else []
        listed = next((order.members for order in orders if order.name.lower() == struct.name.lower()), [])
        order = {name.lower(): position for position, name in enumerate(listed)}
        lines = [f"Struct {self._name(struct.name)}"]
        for member in sorted(struct.members, key=lambda member: order.get(member.name.lower(), len(order))):
            lines += [INDENT + self._variable(member, self._name(member.name)), *self._doc(member.doc, INDENT)]
        return [*lines, "EndStruct"]

    def _properties(self) -> Iterator[list[str]]:
        """In the order of their groups. A file without those has its properties in no order, so they are sorted."""
        left: dict[str, list[Property]] = defaultdict(list)
        for prop in self.item.properties:
            left[prop.name.lower()].append(prop)
        for group in self.script.debug.groups if self.script.debug else ():
            if group.object.lower() == self.item.name.lower():
                own = [prop for name in group.properties for prop in left.pop(name.lower(), ())]
                lines = [line for prop in own for line in self._property(prop, INDENT * bool(group.name))]
                if group.name:
                    head = f"Group {self._name(group.name)}{self._flags(group.user_flags)}"
                    lines = [head, *self._doc(group.doc, INDENT), *lines, "EndGroup"]
                yield lines
        yield [line for key in sorted(left) for prop in left[key] for line in self._property(prop, "")]

    def _property(self, prop: Property, indent: str) -> list[str]:
        head, flags = f"{indent}{self._type(prop.type)} Property {self._name(prop.name)}", prop.user_flags
        doc = self._doc(prop.doc, indent)
        if prop.auto_var is not None:
            variable = self.variables.get(prop.auto_var.lower()) or Variable(prop.auto_var, prop.type)
            if prop.auto_var.lower() != f"::{prop.name}_var".lower():
                kept = quoted(prop.auto_var, self.warn)
                self.warn(
                    f"the property {prop.name} keeps its value in {kept}, and source gives it a variable of its own"
                )
            words = " Const" * bool(variable.const) + self._flags(flags | variable.user_flags)
            return [f"{head}{self._default(variable)} Auto{words}", *doc]
        match prop:
            case Property(setter=None, getter=Function(code=[(ops.RETURN, [value], _)], doc="")) if value.kind != NAME:
                if value != NONE:
                    return [f"{head} = {constant(value, self.warn)} AutoReadOnly{self._flags(flags)}", *doc]
        lines = [head + self._flags(flags), *doc]
        for kind, accessor in ((GETTER, prop.getter), (SETTER, prop.setter)):
            if accessor:
                lines += (
                    line.text
                    for line in self.function(Site(self.item.name, "", prop.name, kind), accessor, indent + INDENT)
                )
        return [*lines, f"{indent}EndProperty"]

    def _state(self, state: State) -> list[list[str]]:
        indent = INDENT * bool(state.name)
        functions = [
            [line.text for line in self.function(Site(self.item.name, state.name, each.name, METHOD), each, indent)]
            for each in sorted(state.functions, key=lambda each: (_first_line([each]), each.name.lower()))
            if state.name or not self._is_generated(each)
        ]
        if not state.name:
            return functions
        head = f"{'Auto ' * (state.name.lower() == self.item.auto_state.lower())}State {self._name(state.name)}"
        spaced = [line for lines in functions for line in ("", *lines)]
        return [[head, *spaced[1:], "EndState"]]

    def _is_generated(self, function: Function) -> bool:
        if not self.script.game.defines_state_functions or function.name.lower() not in _GENERATED:
            return False
        code = [(op, str(args[0].data).lower() if args else "") for op, args, _ in function.code]
        # Ported and compiled back, GotoState lacks the calls of events that do nothing.
        is_same = [
            step for step in _GENERATED[function.name.lower()] if step in code or step[0] is not ops.CALLMETHOD
        ] == code
        if not is_same:
            self.warn(f"the compiler adds a {function.name} to every script, and this one differs from it")
        return is_same

    def function(self, site: Site, function: Function, indent: str = "") -> list[Line]:
        self.place = str(site)
        body = BodyPrinter(function, self.members, self.warn)
        lines = self.lines(site, function, body, indent)
        self.place = self.item.name
        return lines

    def lines(self, site: Site, function: Function, body: BodyPrinter, indent: str = "") -> list[Line]:
        word, name = self._title(function) if site.kind == METHOD else ("Function", function.name.title())
        returns = "" if function.return_type.lower() == "none" else f"{self._type(function.return_type)} "
        params = ", ".join(
            f"{self._type(param.type)} {own}" for param, own in zip(function.params, body.params, strict=True)
        )
        flags = " Global" * bool(function.flags & GLOBAL) + " Native" * bool(function.flags & NATIVE)
        head = f"{indent}{returns}{word} {name}({params}){flags}{self._flags(function.user_flags)}"
        lines = [Line(each) for each in (head, *self._doc(function.doc, indent + INDENT))]
        if not function.flags & NATIVE:
            return [*lines, *body.lines(indent + INDENT), Line(f"{indent}End{word}")]
        return lines + [Line(comment(line.text)) for line in body.lines(INDENT) if function.code]

    def _title(self, function: Function) -> tuple[str, str]:
        """A file does not say which functions are events, so they are known by their names."""
        name = function.name
        if function.params and name.lower().startswith(sender := f"{_REMOTE}{function.params[0].type}_".lower()):
            return "Event", f"{self._type(function.params[0].type)}.{self._name(name[len(sender) :])}"
        return "Event" if is_event(function, self.called) else "Function", self._name(name)


def _first_line(functions: Sequence[Function]) -> float:
    """By which they are put back in the order of the author's source."""
    return min((each.code[0].line for each in functions if each.code and each.code[0].line), default=float("inf"))


def _state_order(state: State) -> tuple[bool, float]:
    return bool(state.name), _first_line(state.functions)
