"""Prints Papyrus assembly, in the dialect of Bethesda's tools and Caprica."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, fields, replace
from decimal import Decimal
from functools import lru_cache
from typing import Any

from ..middle import text
from ..middle.bytecode.pas_syntax import (
    ESCAPES,
    INDENT,
    KEYWORDS,
    NOTE,
    PLAIN_NAME,
    fingerprint,
    implied_orders,
    stand_in,
)
from ..middle.bytecode.script import (
    AUTO,
    GLOBAL,
    NATIVE,
    READABLE,
    WRITABLE,
    Function,
    Layout,
    Property,
    PropertyGroup,
    Script,
    ScriptObject,
    TypedName,
    Variable,
)
from ..middle.bytecode.values import BOOL, FLOAT, NAME, STRING, Value, bits_float, shortest

_CONTROLS = {code: f"\\u{{{code:X}}}" for code in (*range(0x20), 0x7F)}
_ESCAPED = {
    quote: _CONTROLS | {ord(char): "\\" + letter for letter, char in ESCAPES.items() if char != other}
    for quote, other in ('"`', '`"')
}


def write_pas(script: Script, exact: bool = False) -> bytes:
    """With `exact`, the text also holds the file's layout, and assembles to the same bytes."""
    return _Printer(script).file(exact)


def code_lines(function: Function) -> list[tuple[int | None, str]]:
    """A function's listing: each line with its instruction's index, or None for a label."""
    return [(index, " ".join(words)) for index, words in _listing(function)]


def _listing(function: Function) -> Iterator[tuple[int | None, list[str]]]:
    code = function.code
    targets = sorted({index + args[-1].data for index, (op, args, _) in enumerate(code) if op.is_jump})
    labels = {target: f"label{number}" for number, target in enumerate(targets)}
    for index, (op, args, _) in enumerate(code):
        if index in labels:
            yield None, [labels[index] + ":"]
        words = [op.mnemonic, *map(_value, args)]
        if op.is_jump:
            words[-1] = labels[index + args[-1].data]
        yield index, words
    if len(code) in labels:
        yield None, [labels[len(code)] + ":"]


def _quoted(string: str, quote: str = '"') -> str:
    return quote + string.translate(_ESCAPED[quote]) + quote


def _name(name: str) -> str:
    return name if PLAIN_NAME.fullmatch(name) else _quoted(name, "`")


def _optional_name(name: str) -> list[str]:
    return [_name(name)] if name else []


@lru_cache(maxsize=1 << 14)
def _value(value: Value) -> str:
    kind, data = value
    if kind == NAME:
        return _quoted(data, "`") if data.lower() in KEYWORDS else _name(data)
    if kind == STRING:
        return _quoted(data)
    if kind == FLOAT:
        if not math.isfinite(number := bits_float(data)):
            return f"float(0x{data:08X})"
        digits = format(Decimal(repr(shortest(number))), "f")  # Caprica reads no negative exponent
        return digits if "." in digits else digits + ".0"
    if kind == BOOL:
        return str(bool(data)) if data <= 1 else f"bool(0x{data:02X})"
    return str(data)


def _modifiers(flags: int, bits: dict[str, int], implied: int = 0) -> list[str]:
    """The words for a byte of flags, and the byte itself if they don't add up to it."""
    words = [word for word, bit in bits.items() if flags & bit]
    said = implied | sum(bits[word] for word in words)
    return words if said == flags else [*words, f"flags(0x{flags:02X})"]


def _const(const: int) -> list[str]:
    return ["const"] * const if const <= 1 else ["const", f"flags(0x{const:02X})"]


def _layout_json(layout: Layout) -> dict[str, Any]:
    usual = Layout()
    names = [field.name for field in fields(Layout)]
    data = {name: getattr(layout, name) for name in names if getattr(layout, name) != getattr(usual, name)}
    if layout.debug_entries:
        data["debug_entries"] = [[*entry.site, entry.surplus, entry.instructions] for entry in layout.debug_entries]
    return data


class _Printer:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.lines: list[str] = []
        self.indent = ""
        self.groups: list[PropertyGroup] = []  # as the text says them

    def line(self, *words: str, comment: str = "") -> None:
        line = " ".join(words)
        if not line.isascii() and not self.survives_encoding(line):
            words = tuple("".join(c if c.isascii() else f"\\u{{{ord(c):X}}}" for c in word) for word in words)
            line = " ".join(words)
        if "\\" in line or "`" in line or "(" in line:
            visible = " ".join(filter(None, map(stand_in, words)))
            if visible != line:
                line, comment = visible, f"{comment} {NOTE}exact {line}"
        self.lines.append(self.indent + line + comment)

    def survives_encoding(self, line: str) -> bool:
        try:
            return text.decode(text.encode(line, self.script.encoding), self.script.encoding) == line
        except UnicodeEncodeError:
            return False

    @contextmanager
    def block(self, directive: str, *words: str, comment: str = "") -> Iterator[None]:
        self.line(directive, *words, comment=comment)
        outer, self.indent = self.indent, self.indent + INDENT
        yield
        self.indent = outer
        self.lines.append(f"{outer}.end{directive[1].upper()}{directive[2:]}")

    def file(self, exact: bool) -> bytes:
        script = self.script
        version = "" if script.version == script.game.version else " {}.{}".format(*script.version)
        with self.block(".info", comment=f" {NOTE}game {script.game.name}{version}"):
            self.line(".source", _quoted(script.source))
            if script.debug:
                self.line(".modifyTime", str(script.debug.modified))
            self.line(".compileTime", str(script.compiled))
            self.line(".user", _quoted(script.user))
            self.line(".computer", _quoted(script.computer))
        with self.block(".userFlagsRef"):
            for name, bit in script.user_flags:
                self.line(".flag", _name(name), str(bit))
        with self.block(".objectTable"):
            for item in script.objects:
                self.script_object(item)
        if layout := self.editor_tables() | (_layout_json(script.layout) if exact else {}):
            self.lines[-1] += f" {NOTE}layout {json.dumps(layout, separators=(',', ':'))}"
        return text.encode("\n".join(self.lines) + "\n", script.encoding)

    def editor_tables(self) -> dict[str, Any]:
        """The property groups and struct orders, where they are not what the text implies."""
        debug, tables = self.script.debug, {}
        if debug and debug.groups != self.groups:
            tables["groups"] = [fingerprint(self.groups), [*map(astuple, debug.groups)]]
        if debug and debug.struct_orders != (orders := implied_orders(self.script.objects)):
            tables["struct_orders"] = [fingerprint(orders), [*map(astuple, debug.struct_orders)]]
        return tables

    def flags_and_doc(self, item: ScriptObject | Property | PropertyGroup | Function) -> None:
        self.line(".userFlags", str(item.user_flags))
        self.line(".docString", _quoted(item.doc))

    def script_object(self, item: ScriptObject) -> None:
        game = self.script.game
        parent = [_quoted(item.parent, "`")] if item.parent.lower() == "const" else _optional_name(item.parent)
        with self.block(".object", _name(item.name), *parent, *_const(item.const)):
            self.flags_and_doc(item)
            self.line(".autoState", *_optional_name(item.auto_state))
            if game.has_structs or item.structs:
                with self.block(".structTable"):
                    for struct in item.structs:
                        with self.block(".struct", _name(struct.name)):
                            self.variables(struct.members, have_docs=True)
            with self.block(".variableTable"):
                self.variables(item.variables, have_docs=False)
            if game.has_guards or item.guards:
                with self.block(".guardTable"):
                    for guard in item.guards:
                        self.line(".guard", _name(guard))
            with self.block(".propertyTable"):
                for prop in item.properties:
                    self.property(prop)
            if game.has_structs and self.script.debug:
                with self.block(".propertyGroupTable"):
                    for group in self.script.debug.groups:
                        if group.object.lower() == item.name.lower():
                            self.group(replace(group, object=item.name))
            with self.block(".stateTable"):
                for state in item.states:
                    with self.block(".state", *_optional_name(state.name)):
                        for function in state.functions:
                            self.function(function)

    def variables(self, variables: list[Variable], have_docs: bool) -> None:
        for variable in variables:
            with self.block(".variable", _name(variable.name), _name(variable.type), *_const(variable.const)):
                self.line(".userFlags", str(variable.user_flags))
                self.line(".initialValue", _value(variable.default))
                if have_docs:
                    self.line(".docString", _quoted(variable.doc))

    def property(self, prop: Property) -> None:
        access = READABLE | WRITABLE
        modifiers = _modifiers(prop.flags, {"auto": AUTO}, access if prop.flags & AUTO else prop.flags & access)
        with self.block(".property", _name(prop.name), _name(prop.type), *modifiers):
            self.flags_and_doc(prop)
            if prop.auto_var is not None:
                self.line(".autoVar", _name(prop.auto_var))
            for accessor in filter(None, (prop.getter, prop.setter)):
                self.function(accessor)

    def group(self, group: PropertyGroup) -> None:
        self.groups.append(group)
        with self.block(".propertyGroup", *_optional_name(group.name)):
            self.flags_and_doc(group)
            for name in group.properties:
                self.line(".property", _name(name))

    def typed_names(self, directive: str, names: list[TypedName]) -> None:
        with self.block(directive + "Table"):
            for name, type_name in names:
                self.line(directive, _name(name), _name(type_name))

    def function(self, function: Function) -> None:
        modifiers = _modifiers(function.flags, {"native": NATIVE, "static": GLOBAL})
        with self.block(".function", _name(function.name), *modifiers):
            self.flags_and_doc(function)
            self.line(".return", _name(function.return_type))
            self.typed_names(".param", function.params)
            if function.locals or function.code or not function.flags & NATIVE:
                self.typed_names(".local", function.locals)
                self.code(function)

    def code(self, function: Function) -> None:
        outer = self.indent
        with self.block(".code"):
            for index, words in _listing(function):
                if index is None:
                    self.lines.append(outer + words[0])
                else:
                    line = function.code[index].line if self.script.debug else None
                    self.line(*words, comment="" if line is None else f" ;@line {line}")
