"""Assembles Papyrus assembly, in the dialects of Bethesda, Caprica and Champollion."""

from dataclasses import dataclass
from typing import TypeVar

from ...middle import text
from ...middle.bytecode.check import find_faults
from ...middle.bytecode.games import FALLOUT4, SKYRIM, STARFIELD, Game
from ...middle.bytecode.pas_syntax import MNEMONICS, implied_orders
from ...middle.bytecode.script import (
    AUTO,
    GLOBAL,
    NATIVE,
    READABLE,
    WRITABLE,
    DebugInfo,
    Function,
    Instruction,
    Property,
    PropertyGroup,
    Script,
    ScriptObject,
    State,
    Struct,
    TypedName,
    Variable,
)
from ...middle.bytecode.values import NONE
from ...middle.diagnostics import Diagnostic, warning
from .code import CodeAssembler
from .layout import apply_layout
from .notes import file_notes, noted_game, true_words
from .operands import U32, U64, Operands
from .parser import parse
from .shapes import Shapes
from .source import PasSource
from .tree import Statement
from .words import shown

T = TypeVar("T")


@dataclass(slots=True)
class Assembled:
    script: Script
    findings: list[Diagnostic]  # what is wrong with the script, though a PEX file can hold it


def read_pas(data: bytes, file: str, encoding: str = text.DEFAULT_ENCODING, game: Game | None = None) -> Assembled:
    """`game` counts where the text names none. Raises PexgraphError for what cannot be assembled."""
    source = PasSource(data, file, encoding)
    root, shapes = parse(source)
    assembler = _Assembler(source, shapes)
    script = assembler.script(root, game)
    script.encoding = encoding
    source.raise_faults()
    findings = _undecoded(source, root) if text.has_undecoded(source.text) else []
    for fault in find_faults(script):
        statement = assembler.origins[id(fault.item)]
        if fault.setting:
            (statement,) = statement.inner(fault.setting)
        word = statement.words[fault.operand] if statement.words else statement.head
        findings.append(Diagnostic(fault.code, fault.message, source.place(word), fault.remedy))
    return Assembled(script, findings)


def _undecoded(source: PasSource, root: Statement) -> list[Diagnostic]:
    for statement, _ in root.walk():
        if any(map(text.has_undecoded, statement.words)):
            message = f"this text is not valid {source.encoding}; its bytes are kept as they are"
            remedy = "name the file's code page with --encoding, such as cp1252 or cp1251"
            return [warning("TEXT_UNDECODED", message, source.place(statement.head), remedy)]
    return []


def _denies_debug_info(modify_time: Statement) -> bool:
    comment = modify_time.comments[0]
    return comment is not None and comment.opening.type == "NO_DEBUG_INFO"


class _Assembler:
    """Builds the script from the tree, with a method for each of the grammar's larger rules."""

    def __init__(self, source: PasSource, shapes: Shapes) -> None:
        self.source, self.shapes, self.fault = source, shapes, source.fault
        self.operands = Operands(source, shapes)
        self.origins: dict[int, Statement] = {}  # by the id of a declaration or instruction
        self.needs: dict[str, tuple[Statement, Game]] = {}  # what is used that Skyrim lacks, and the first game with it
        self.groups: list[PropertyGroup] = []
        self.has_lines = False

    def declared(self, statement: Statement, item: T) -> T:
        self.origins[id(item)] = statement
        return item

    def only(self, block: Statement | None, rule: str) -> Statement | None:
        statements = block.inner(rule) if block else []
        for statement in statements[1:]:
            message = f"{self.shapes.by_rule[rule].directive} was already given on line {statements[0].head.line}"
            self.fault("PAS_REPEATED", message, statement.head, "keep one of them")
        return statements[0] if statements else None

    def table(self, block: Statement, rule: str) -> list[Statement]:
        table = self.only(block, rule)
        self.operands.check(table)
        return [*table.body] if table else []

    def user_flags(self, block: Statement) -> int:
        return self.operands.number(self.only(block, "user_flags"), U32)

    def doc(self, block: Statement) -> str:
        return self.operands.string(self.only(block, "doc_string"))

    def const(self, statement: Statement, const: int) -> int:
        if const:
            self.needs.setdefault("const", (statement, FALLOUT4))
        return const

    def script(self, root: Statement, given: Game | None) -> Script:
        objects = [self.script_object(block) for block in self.table(root, "object_table")]
        if not root.inner("object_table") and not self.source.faults:
            message = "the file ends before its .objectTable"
            self.source.report(Diagnostic("PAS_UNCLOSED", message, self.source.last_place()))
        notes = file_notes(root)
        noted, version = noted_game(self.source, notes.get("GAME_NOTE"))
        game = self.game(noted or given, "change the comment on .info" if noted else "")
        script = Script(game, version or game.version, objects)
        self.info(self.only(root, "info"), script)
        for flag in self.table(root, "user_flags_ref"):
            if words := self.operands.words(flag):
                script.user_flags.append((self.operands.name(words[0]), self.operands.in_range(words[1], range(256))))
        apply_layout(self.source, notes.get("LAYOUT_NOTE"), script)
        return script

    def info(self, block: Statement | None, script: Script) -> None:
        self.operands.check(block)
        script.source, script.user, script.computer = (
            self.operands.string(self.only(block, rule)) for rule in ("source", "user", "computer")
        )
        script.compiled = self.operands.number(self.only(block, "compile_time"), U64)
        modified = self.only(block, "modify_time")
        if self.has_lines or self.groups or (modified and not _denies_debug_info(modified)):
            script.debug = DebugInfo(self.operands.number(modified, U64))
            if script.game.has_structs:
                script.debug.groups, script.debug.struct_orders = self.groups, implied_orders(script.objects)

    def game(self, given: Game | None, remedy: str) -> Game:
        if given is None:
            needed = [game for _, game in self.needs.values()]
            return STARFIELD if STARFIELD in needed else FALLOUT4 if needed or self.groups else SKYRIM
        for what, (statement, first) in self.needs.items():
            if op := MNEMONICS.get(statement.head.value.lower()):
                has_it = op.code <= given.last_opcode
            else:
                has_it = given.has_guards if first.has_guards else given.has_structs
            if not has_it:
                message = f"{given.title} does not have {what}, which came with {first.title}"
                self.fault("PAS_WRONG_GAME", message, statement.head, remedy or f"use --game {first.name}")
        return given

    def script_object(self, block: Statement) -> ScriptObject:
        (name,), const = self.operands.declaration(block, CONST=1)
        item = ScriptObject(name, self.parent(block), self.operands.one_name(self.only(block, "auto_state")))
        item.user_flags, item.const, item.doc = self.user_flags(block), self.const(block, const), self.doc(block)
        item.structs = [self.struct(struct) for struct in self.table(block, "struct_table")]
        for variable in self.table(block, "variable_table"):
            item.variables.append(self.variable(variable))
            if item.variables[-1].doc:
                message = "only a struct's variable can have a doc string"
                self.fault("PAS_MISPLACED", message, variable.inner("doc_string")[0].head, "make it a comment")
        for guard in self.table(block, "guard_table"):
            self.needs.setdefault("guards", (guard, STARFIELD))
            item.guards.append(self.operands.one_name(guard))
        item.properties = [self.property(prop) for prop in self.table(block, "property_table")]
        self.groups += [self.property_group(group, name) for group in self.table(block, "property_group_table")]
        item.states = [self.state(state) for state in self.table(block, "state_table")]
        return self.declared(block, item)

    def parent(self, block: Statement) -> str:
        parents = [] if block.fault else [word for word in true_words(block)[1:] if word.type not in ("CONST", "FLAGS")]
        for word in parents[1:2]:
            usage = self.shapes.by_rule[block.rule].usage
            self.fault("PAS_OPERANDS", f"{shown(word)} cannot stand here", word, f"write {usage}")
        return self.operands.name(parents[0]) if parents else ""

    def struct(self, block: Statement) -> Struct:
        self.needs.setdefault("structs", (block, FALLOUT4))
        return self.declared(block, Struct(self.operands.one_name(block), [*map(self.variable, block.body)]))

    def variable(self, block: Statement) -> Variable:
        (name, type_name), const = self.operands.declaration(block, CONST=1)
        words = self.operands.words(self.only(block, "initial_value"))
        default = self.operands.value(words[0]) if words else NONE
        variable = Variable(name, type_name, default, self.user_flags(block), self.const(block, const), self.doc(block))
        return self.declared(block, variable)

    def property(self, block: Statement) -> Property:
        (name, type_name), flags = self.operands.declaration(block, AUTO=AUTO | READABLE | WRITABLE)
        prop = Property(name, type_name, flags, user_flags=self.user_flags(block), doc=self.doc(block))
        auto_var, functions = self.only(block, "auto_var"), block.inner("function")
        if flags & AUTO:
            prop.auto_var = self.operands.one_name(auto_var)
            if functions or not auto_var:
                self.fault("PAS_PROPERTY", "an auto property has an .autoVar and no functions", block.head)
            return self.declared(block, prop)
        if auto_var and not self.source.faults:
            message = "only an auto property has an .autoVar"
            self.fault("PAS_PROPERTY", message, block.last, "add 'auto'", len(block.last.rstrip()))
        for accessor in functions:
            function = self.function(accessor)
            function.name = function.name.lower()
            if function.name == "get" and not prop.getter:
                prop.getter = function
            elif function.name == "set" and not prop.setter:
                prop.setter = function
            elif function.name:
                self.fault("PAS_PROPERTY", "a property's functions are one 'get' and one 'set'", accessor.head)
        prop.flags = flags & ~(READABLE | WRITABLE) | READABLE * bool(prop.getter) | WRITABLE * bool(prop.setter)
        return self.declared(block, prop)

    def property_group(self, block: Statement, object_name: str) -> PropertyGroup:
        name, members = self.operands.one_name(block), map(self.operands.one_name, block.inner("group_member"))
        return PropertyGroup(object_name, name, [*members], self.user_flags(block), self.doc(block))

    def state(self, block: Statement) -> State:
        return self.declared(block, State(self.operands.one_name(block), [*map(self.function, block.body)]))

    def function(self, block: Statement) -> Function:
        (name,), flags = self.operands.declaration(block, NATIVE=NATIVE, STATIC=GLOBAL)
        returns, code = self.only(block, "return"), self.only(block, "code")
        function = Function(name, self.operands.one_name(returns) if returns else "None", flags=flags)
        function.user_flags, function.doc = self.user_flags(block), self.doc(block)
        function.params = [*map(self.typed_name, self.table(block, "param_table"))]
        function.locals = [*map(self.typed_name, self.table(block, "local_table"))]
        function.code = self.code(code) if code else []
        return self.declared(block, function)

    def typed_name(self, statement: Statement) -> TypedName:
        return self.declared(statement, TypedName(*self.operands.declaration(statement)[0]))

    def code(self, block: Statement) -> list[Instruction]:
        self.operands.check(block)
        code = []
        for statement, instruction in CodeAssembler(self.operands).instructions(block):
            op = instruction.op
            if op.code > SKYRIM.last_opcode:
                first = FALLOUT4 if op.code <= FALLOUT4.last_opcode else STARFIELD
                self.needs.setdefault(op.mnemonic, (statement, first))
            self.has_lines |= instruction.line is not None
            code.append(self.declared(statement, instruction))
        return code
