"""Assembles Papyrus assembly, in the dialects of Bethesda, Caprica and Champollion."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from ...middle import text
from ...middle.bytecode.check import MOST_COMPARED, find_faults
from ...middle.bytecode.games import FALLOUT4, SKYRIM, STARFIELD, Game
from ...middle.bytecode.opcodes import OPCODES, Opcode
from ...middle.bytecode.pas_syntax import implied_orders
from ...middle.bytecode.script import (
    AUTO,
    GLOBAL,
    NATIVE,
    READABLE,
    U16_MAX,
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
from ...middle.bytecode.values import INT, INT_MAX, INT_MIN, NAME, NONE, STRING, Value
from ...middle.diagnostics import Diagnostic, did_you_mean, warning
from .lines import SPELLINGS, Line, Source
from .notes import apply_layout, noted_game
from .words import FLAGS, Word

T = TypeVar("T")

MNEMONICS = {name.lower(): op for op in OPCODES for name in (op.name.replace("-", "_"), op.champollion, op.mnemonic)}

_SOURCE_LINE = re.compile(r";@line\b\s*([^\s;]*)", re.I)
_LINE_RUN = re.compile(r"; line ([0-9]{1,5})")  # Champollion's: it holds until the next
_LAST_LABEL = re.compile(r"_label[0-9]+")  # Champollion gives it no colon
_U32, _U64 = range(2**32), range(2**64)


@dataclass(slots=True)
class Assembled:
    script: Script
    findings: list[Diagnostic]  # what is wrong with the script, though a PEX file can hold it


def read_pas(data: bytes, file: str, encoding: str = text.DEFAULT_ENCODING, game: Game | None = None) -> Assembled:
    """`game` counts where the text names none. Raises PexgraphError for what cannot be assembled."""
    source = Source(data, file, encoding)
    assembler = _Assembler(source)
    script = assembler.script(game)
    script.encoding = encoding
    source.raise_faults()
    findings = []
    if line := next((line for line in source.lines if text.has_undecoded(line.code)), None):
        message = f"this text is not valid {source.encoding}; its bytes are kept as they are"
        remedy = "name the file's code page with --encoding, such as cp1252 or cp1251"
        findings.append(warning("TEXT_UNDECODED", message, source.place(line), remedy))
    for fault in find_faults(script):
        line = assembler.origins[id(fault.item)]
        offset = line.words[fault.operand].offset if line.words else 0
        findings.append(Diagnostic(fault.code, fault.message, source.place(line, offset), fault.remedy))
    return Assembled(script, findings)


def _inner(block: Line | None, head: str) -> list[Line]:
    return [line for line in block.body if line.head == head] if block else []


class _Assembler:
    """Builds the script from the blocks. After a fault it goes on with a placeholder, to find the others."""

    def __init__(self, source: Source) -> None:
        self.source, self.fault = source, source.fault
        self.origins: dict[int, Line] = {}  # by the id of a declaration or instruction
        self.needs: dict[str, tuple[Line, Game]] = {}  # what is used that Skyrim lacks, and the first game to have it
        self.groups: list[PropertyGroup] = []
        self.has_lines = False

    def declared(self, line: Line, item: T) -> T:
        self.origins[id(item)] = line
        return item

    def only(self, block: Line | None, head: str) -> Line | None:
        lines = _inner(block, head)
        for line in lines[1:]:
            message = f"{SPELLINGS[head]} was already given on line {lines[0].number}"
            self.fault("PAS_REPEATED", message, line, 0, "keep one of them")
        return lines[0] if lines else None

    def table(self, block: Line, table_head: str, head: str) -> list[Line]:
        table = self.only(block, table_head)
        self.words(table, 0, "")
        return _inner(table, head)

    def words(self, line: Line | None, count: int, usage: str, most: int = 0) -> tuple[Word, ...]:
        """The line's words, or none if there are too few or too many."""
        if line is None or line.words is None:
            return ()
        most = most or count
        if count <= len(line.words) <= most:
            return line.words
        offset = line.words[most].offset if len(line.words) > most else len(line.code)
        message = f"{SPELLINGS[line.head]} has too {'many' if len(line.words) > most else 'few'} operands"
        self.fault("PAS_OPERANDS", message, line, offset, f"write {SPELLINGS[line.head]} {usage}".rstrip())
        return ()

    def name(self, line: Line, word: Word) -> str:
        if word.value.kind == NAME:
            return str(word.value.data)
        if not word.text.isalpha():  # None is a type's name
            self.fault("PAS_OPERANDS", f"{word.text[:40]} is not a name", line, word.offset)
        return word.text

    def one_name(self, line: Line | None, is_optional: bool = False) -> str:
        words = self.words(line, 0 if is_optional else 1, "NAME", 1)
        return self.name(line, words[0]) if line and words else ""

    def declaration(self, line: Line, usage: str, **bits: int) -> tuple[list[str], int]:
        """The names that `usage` asks for, and the flags that the words after them give."""
        count = len(usage.split())
        full_usage = " ".join([usage, *(f"[{modifier}]" for modifier in bits)])
        words = self.words(line, count, full_usage, count + len(bits) + bool(bits))
        flags = 0
        for word in words[count:]:
            if word.value.kind == FLAGS:
                flags = word.value.data
            elif word.text.lower() in bits:
                flags |= bits[word.text.lower()]
            else:
                remedy = f"write {SPELLINGS[line.head]} {full_usage}"
                self.fault("PAS_OPERANDS", f"{word.text[:40]} cannot stand here", line, word.offset, remedy)
        return [self.name(line, word) for word in words[:count]] or [""] * count, flags

    def string(self, block: Line | None, head: str) -> str:
        line = self.only(block, head)
        words = self.words(line, 1, '"TEXT"')
        if line and words and words[0].value.kind != STRING:
            self.fault("PAS_OPERANDS", f"{SPELLINGS[head]} takes a string", line, words[0].offset, "put it in quotes")
        return str(words[0].value.data) if words else ""

    def whole(self, line: Line, word: Word, allowed: range) -> int:
        if word.value.kind == INT and word.value.data in allowed:
            return int(word.value.data)
        message = f"{word.text[:40]} is not a whole number from {allowed[0]:,} to {allowed[-1]:,}"
        self.fault("PAS_RANGE", message, line, word.offset)
        return 0

    def number(self, line: Line | None, allowed: range) -> int:
        words = self.words(line, 1, "NUMBER")
        return self.whole(line, words[0], allowed) if line and words else 0

    def user_flags(self, block: Line) -> int:
        return self.number(self.only(block, ".userflags"), _U32)

    def value(self, line: Line, word: Word) -> Value:
        kind, data = word.value
        if kind == FLAGS:
            self.fault("PAS_OPERANDS", f"{word.text} is not a value", line, word.offset)
        elif kind == INT and not INT_MIN <= data <= INT_MAX:
            if "x" in word.text.lower() and data in _U32:
                return Value(INT, data - 2**32)  # hex gives the bits, as in a form id
            self.fault("PAS_RANGE", f"{word.text} does not fit in Papyrus's 32-bit int", line, word.offset)
        return word.value

    def script(self, given: Game | None) -> Script:
        root = self.source.root
        info = self.only(root, ".info")
        self.words(info, 0, "")
        objects = [self.script_object(line) for line in self.table(root, ".objecttable", ".object")]
        if not _inner(root, ".objecttable") and not self.source.faults:
            self.fault("PAS_UNCLOSED", "the file ends before its .objectTable", self.source.lines[-1])
        noted, version = noted_game(self.source)
        game = self.game(noted or given, "change the comment on .info" if noted else "")
        script = Script(game, version or game.version, objects, self.string(info, ".source"))
        script.user, script.computer = self.string(info, ".user"), self.string(info, ".computer")
        script.compiled = self.number(self.only(info, ".compiletime"), _U64)
        for line in self.table(root, ".userflagsref", ".flag"):
            if words := self.words(line, 2, "NAME BIT"):
                script.user_flags.append((self.name(line, words[0]), self.whole(line, words[1], range(256))))
        modified = self.only(info, ".modifytime")
        if self.has_lines or self.groups or (modified and modified.comment != ";Debug info: No"):  # as Caprica says it
            script.debug = DebugInfo(self.number(modified, _U64))
            if game.has_structs:
                script.debug.groups, script.debug.struct_orders = self.groups, implied_orders(objects)
        apply_layout(self.source, script)
        return script

    def game(self, given: Game | None, remedy: str) -> Game:
        if given is None:
            needed = [game for _, game in self.needs.values()]
            return STARFIELD if STARFIELD in needed else FALLOUT4 if needed or self.groups else SKYRIM
        for what, (line, first) in self.needs.items():
            op = MNEMONICS.get(line.head)
            if not (
                op.code <= given.last_opcode if op else given.has_guards if first.has_guards else given.has_structs
            ):
                message = f"{given.title} does not have {what}, which came with {first.title}"
                self.fault("PAS_WRONG_GAME", message, line, 0, remedy or f"use --game {first.name}")
        return given

    def const(self, line: Line, const: int) -> int:
        if const:
            self.needs.setdefault("const", (line, FALLOUT4))
        return const

    def script_object(self, block: Line) -> ScriptObject:
        # Caprica prints `const` after the parent, and reads it before.
        words = block.words or ()
        names = [word for word in words[1:] if word.text.lower() != "const" and word.value.kind != FLAGS]
        if words:
            block.words = (words[0], *names, *(word for word in words[1:] if word not in names[:3]))
        (name, *parent), const = self.declaration(block, "NAME PARENT" if names else "NAME", const=1)
        item = ScriptObject(name, "".join(parent), self.one_name(self.only(block, ".autostate"), is_optional=True))
        item.user_flags, item.const = self.user_flags(block), self.const(block, const)
        item.doc = self.string(block, ".docstring")
        for line in self.table(block, ".structtable", ".struct"):
            self.needs.setdefault("structs", (line, FALLOUT4))
            members = [self.variable(member) for member in _inner(line, ".variable")]
            item.structs.append(self.declared(line, Struct(self.one_name(line), members)))
        for line in self.table(block, ".variabletable", ".variable"):
            item.variables.append(self.variable(line))
            if item.variables[-1].doc:
                message = "only a struct's variable can have a doc string"
                self.fault("PAS_MISPLACED", message, _inner(line, ".docstring")[0], 0, "make it a comment")
        for line in self.table(block, ".guardtable", ".guard"):
            self.needs.setdefault("guards", (line, STARFIELD))
            item.guards.append(self.one_name(line))
        item.properties = [self.property(line) for line in self.table(block, ".propertytable", ".property")]
        for line in self.table(block, ".propertygrouptable", ".propertygroup"):
            group = PropertyGroup(name, self.one_name(line, is_optional=True), user_flags=self.user_flags(line))
            group.properties = [self.one_name(member) for member in _inner(line, ".property")]
            group.doc = self.string(line, ".docstring")
            self.groups.append(group)
        for line in self.table(block, ".statetable", ".state"):
            functions = [self.function(function) for function in _inner(line, ".function")]
            item.states.append(self.declared(line, State(self.one_name(line, is_optional=True), functions)))
        return self.declared(block, item)

    def variable(self, block: Line) -> Variable:
        (name, type_name), const = self.declaration(block, "NAME TYPE", const=1)
        line = self.only(block, ".initialvalue")
        words = self.words(line, 1, "VALUE")
        default = self.value(line, words[0]) if line and words else NONE
        variable = Variable(name, type_name, default, self.user_flags(block), self.const(block, const))
        variable.doc = self.string(block, ".docstring")
        return self.declared(block, variable)

    def property(self, block: Line) -> Property:
        (name, type_name), flags = self.declaration(block, "NAME TYPE", auto=AUTO | READABLE | WRITABLE)
        prop = Property(name, type_name, flags, user_flags=self.user_flags(block), doc=self.string(block, ".docstring"))
        auto_var, functions = self.only(block, ".autovar"), _inner(block, ".function")
        if flags & AUTO:
            prop.auto_var = self.one_name(auto_var)
            if functions or not auto_var:
                self.fault("PAS_PROPERTY", "an auto property has an .autoVar and no functions", block)
            return self.declared(block, prop)
        if auto_var and block.words and not self.source.faults:
            self.fault("PAS_PROPERTY", "only an auto property has an .autoVar", block, len(block.code), "add 'auto'")
        for line in functions:
            function = self.function(line)
            function.name = function.name.lower()
            if function.name == "get" and not prop.getter:
                prop.getter = function
            elif function.name == "set" and not prop.setter:
                prop.setter = function
            elif function.name:
                self.fault("PAS_PROPERTY", "a property's functions are one 'get' and one 'set'", line)
        prop.flags = flags & ~(READABLE | WRITABLE) | READABLE * bool(prop.getter) | WRITABLE * bool(prop.setter)
        return self.declared(block, prop)

    def typed_names(self, block: Line, head: str) -> list[TypedName]:
        lines = self.table(block, head + "table", head)
        return [self.declared(line, TypedName(*self.declaration(line, "NAME TYPE")[0])) for line in lines]

    def function(self, block: Line) -> Function:
        (name,), flags = self.declaration(block, "NAME", native=NATIVE, static=GLOBAL)
        returns, code = self.only(block, ".return"), self.only(block, ".code")
        self.words(code, 0, "")
        function = Function(name, self.one_name(returns) if returns else "None", flags=flags)
        function.user_flags, function.doc = self.user_flags(block), self.string(block, ".docstring")
        function.params, function.locals = self.typed_names(block, ".param"), self.typed_names(block, ".local")
        function.code = self.code(code.body) if code else []
        return self.declared(block, function)

    def code(self, lines: Sequence[Line]) -> list[Instruction]:
        labels: dict[str, tuple[int, Line]] = {}
        statements: list[tuple[Line, Opcode, int | None]] = []
        run = None
        for line in lines:
            head, words = line.head, line.words
            if op := MNEMONICS.get(head):
                if words is not None and self.has_operands(line, op, words):
                    statements.append((line, op, self.source_line(line, run) if line.comment else run))
            elif not head:
                if (match := _LINE_RUN.fullmatch(line.comment)) and int(match[1]) <= U16_MAX:
                    run = int(match[1])
            elif head[-1] == ":" or _LAST_LABEL.fullmatch(head):
                first = labels.setdefault(head.removesuffix(":"), (len(statements), line))[1]
                if first is not line:
                    message = f"this label is already on line {first.number}"
                    self.fault("PAS_LABEL_REPEATED", message, line, 0, "rename one of them")
                if words:
                    self.fault("PAS_SYNTAX", "a label stands on a line of its own", line, words[0].offset)
            elif words is not None:
                remedy = did_you_mean(head, [op.mnemonic for op in OPCODES]) or "a label ends with a colon" * (
                    not words
                )
                self.fault("PAS_UNKNOWN", f"there is no instruction {line.code.split()[0][:40]}", line, 0, remedy)
        code = []
        for index, (line, op, number) in enumerate(statements):
            words = line.words or ()
            args = [word.value if word.value.kind == NAME else self.value(line, word) for word in words]
            if op.is_jump:
                args[-1] = Value(INT, self.target(line, words[-1], labels) - index)
            if op.code > SKYRIM.last_opcode:
                self.needs.setdefault(op.mnemonic, (line, FALLOUT4 if op.code <= FALLOUT4.last_opcode else STARFIELD))
            self.has_lines |= number is not None
            code.append(self.declared(line, Instruction(op, tuple(args), number)))
        return code

    def has_operands(self, line: Line, op: Opcode, words: tuple[Word, ...]) -> bool:
        count = len(op.slots)
        if len(words) == count or (op.rest and len(words) > count):
            return True
        wanted = f"{'at least ' * bool(op.rest)}{count} operand{'s' * (count != 1)}"
        usage = " ".join([op.mnemonic, *op.slots, f"{op.rest}..." * bool(op.rest)]).rstrip()
        offset = words[count].offset if len(words) > count else len(line.code)
        self.fault("PAS_OPERANDS", f"{op.mnemonic} takes {wanted}, not {len(words)}", line, offset, f"write {usage}")
        return False

    def source_line(self, line: Line, otherwise: int | None) -> int | None:
        match = _SOURCE_LINE.match(line.comment)
        if match is None:
            return otherwise
        if match[1].isdecimal() and len(match[1]) < 10 and int(match[1]) <= U16_MAX:
            return int(match[1])
        self.fault("PAS_RANGE", f";@line takes a whole number from 0 to {U16_MAX:,}", line, len(line.code) + 1)
        return None

    def target(self, line: Line, word: Word, labels: dict[str, tuple[int, Line]]) -> int:
        if found := labels.get(word.text.lower()):
            return found[0]
        remedy = (
            did_you_mean(word.text, islice(labels, MOST_COMPARED))
            or "add the label, with a colon, on a line before its instruction"
        )
        self.fault("PAS_LABEL_MISSING", f"this function has no label {word.text[:40]}", line, word.offset, remedy)
        return 0
