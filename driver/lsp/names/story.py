"""Finds the names in the syntax tree of a .story, whatever else is wrong with it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, is_dataclass
from itertools import pairwise
from typing import Any

from lark import Token
from lsprotocol.types import SymbolKind

from ...frontend.story.syntax import tree
from ...frontend.story.syntax.expressions import name_of, span_of
from ...frontend.story.syntax.tree import Span
from ...frontend.story.syntax.words import LineFault, loose_value, spelling, without_mark
from ...grammar.story_terms import qualify
from ...middle.bytecode.opcodes import PEX_PREFIX
from ...middle.graph import actions, core, ir
from ...middle.limits import MAX_FAULTS_PER_FILE
from .model import Entry, Mention, Names, Role, Symbol, Word

_NOT_PARTS = ("span", "line", "block", "options")  # the last two are statements of their own
_FIELDS = {
    kind: [field.name for field in reversed(fields(kind)) if field.name not in _NOT_PARTS]
    for kind in vars(tree).values()
    if is_dataclass(kind)
}
_OPENERS = ("GRAPH", "_NODE_MARK", "VAR", "CONST")


def story_names(story: tree.Story, namespace: str) -> Names:
    finder = _Finder(namespace)
    for graph in story.graphs:
        finder.add_graph(graph)
    if finder.is_lost or sum(isinstance(each, tree.BadLine) for each in story.statements()) >= MAX_FAULTS_PER_FILE:
        finder.names.unread = None
    return finder.names


def _declared_name(statement: tree.Statement | None) -> tree.Name | None:
    """Going by the first two words, so that a line which is being typed keeps its name."""
    match statement.line.tokens[:2] if statement else []:
        case [first, second] if first.type in _OPENERS and second.type in ("NAME", "STRING"):
            with suppress(LineFault):
                return name_of(second)
    return None


def _pairs(tokens: list[Token]) -> Iterator[tuple[str, tree.Name]]:
    """The `name=word` and `"name": "string"` among them."""
    for at, (key, value) in enumerate(pairwise(tokens)):
        if key.type == "ATTRIBUTE" and value.type in ("NAME", "STRING"):
            yield without_mark(key), name_of(value)
        elif key.type == "_COLON" and value.type == "STRING":
            yield spelling(tokens[at - 1]), name_of(value)


class _Finder:
    def __init__(self, namespace: str) -> None:
        self.unread: list[int] = []
        self.names = Names(unread=self.unread)
        self.namespace, self.graph, self.node = namespace, "", ""
        self.is_lost = False  # a graph's line is at fault, so nothing below it is sure of its namespace
        self.line: tree.Line | None = None

    def add_graph(self, graph: tree.Graph) -> None:
        name, extent = _declared_name(graph.heading), graph.span
        self.is_lost |= not (
            name and isinstance(graph.heading, tree.GraphHeading) and len(graph.heading.arguments) == 1
        )
        self.graph = qualify(name.text if name else "", self.namespace)
        self.namespace, self.node = ir.namespace_of(self.graph), ""
        self.names.scopes.append((extent.line, (self.graph,)))
        outline = self.names.outline
        if name and graph.heading:
            self._declare(Symbol("graph", (self.graph,)), name, graph.heading)
            outline.append(Entry(name.text, SymbolKind.Module, name.span, extent, outline := []))
        self._add_all(tree.Graph(graph.heading, graph.preamble, []).statements(), outline)
        for node in graph.nodes:
            name, inner = _declared_name(node.heading), outline
            self.node = name.text if name else ""
            self.names.scopes.append((node.heading.line.span.line, (self.graph, self.node)))
            if name:
                self._declare(Symbol("node", (self.graph, self.node)), name, node.heading)
                outline.append(Entry(name.text, SymbolKind.Function, name.span, node.span, inner := []))
            else:
                self.unread.append(node.heading.line.span.line)
            self._add_all(node.statements(), inner)

    def _declare(self, symbol: Symbol, name: tree.Name, statement: tree.Statement) -> None:
        self.line = statement.line
        self._mention(symbol, "declaration", name)

    def _add_all(self, statements: Iterator[tree.Statement], outline: list[Entry]) -> None:
        for statement in statements:
            self.line = line = statement.line
            if line.tokens and line.tokens[0].type in ("VAR", "CONST") and (name := _declared_name(statement)):
                self._flag(name, "declaration")
                kind = SymbolKind.Variable if line.tokens[0].type == "VAR" else SymbolKind.Constant
                outline.append(Entry(name.text, kind, name.span, line.span, []))
            try:
                self._add_statement(statement)
            except LineFault:
                self.unread.append(line.span.line)

    def _add_statement(self, statement: tree.Statement) -> None:
        first = statement.line.tokens[:1]
        match statement:
            case tree.BadLine():
                self.unread.append(statement.line.span.line)
            case tree.GraphHeading():
                for key, name in _pairs(statement.line.tokens):
                    if key == "entry":
                        self._node(name)
            case tree.Declaration():
                self._add_parts([statement.value, statement.bounds])
            case tree.Assembly():
                self._add_assembly(statement)
            case _:
                if isinstance(statement, tree.Command):
                    self._add_command(statement)
                elif first[0].type == "SPEAKER":
                    self.names.speakers.add(without_mark(first[0]))
                self._add_parts([statement])

    def _add_parts(self, pending: list[Any]) -> None:
        """A name is a flag's unless the part that holds it says otherwise."""
        pending.reverse()
        while pending:
            name: tree.Name | None = None
            match part := pending.pop():
                case None | str() | bool() | tree.Literal() | tree.Setting():
                    continue
                case list() | tuple():
                    pending += reversed(part)
                case tree.Name():
                    self._flag(part, "read")
                case tree.Assignment(flag=name) | tree.Flip(flag=name):
                    self._flag(name, "write")
                case tree.Edge(target=name) | tree.Call(target=name) | tree.Visits(target=name):
                    self._target(name, type(part))
                case tree.EdgeLine(source=tree.Name() as name):
                    self._node(name)
                case tree.Jump(label=name):
                    self._label(name, "read")
                case tree.Attribute(name="label", value=Token() as word):
                    self._label(name := name_of(word), "declaration")
                case tree.Option(edge=tree.Name() as name):  # an edge's id
                    pass
            pending += (inner for key in _FIELDS.get(type(part), ()) if (inner := getattr(part, key)) is not name)

    def _add_command(self, command: tree.Command) -> None:
        op, tokens = spelling(command.name), command.line.tokens
        if command.name == "label":
            for word in command.arguments[:1]:
                if isinstance(word, Token):
                    self._label(name_of(word), "declaration")
        elif command.name in actions.WORDS:
            slot = actions.ACTIONS[actions.PREFIX + op].operand
            for word in (*command.arguments[1:2], *(each.value for each in command.attributes if each.name == slot)):
                if isinstance(word, Token) and word.type == "NAME" and isinstance(loose_value(word), str):
                    self._flag(name_of(word), "write" if op == "read" else "read")
        elif op in (core.SET, core.JUMP, core.JUMP_IF) or op.startswith(PEX_PREFIX):
            for key, name in _pairs(tokens):
                if key == "flag" and ":" in name.text:
                    self._flag(name, "write" if op == core.SET else "read")
                elif key == "to" and op in (core.JUMP, core.JUMP_IF):
                    self._label(name, "read")
        elif ":" in op and not op.startswith(core.PREFIX):
            guard = next((at for at, token in enumerate(tokens) if token.type == "IF"), len(tokens))
            for word in (word for word in tokens[:guard] if word.type in ("NAME", "STRING")):
                self.names.extension_words.setdefault(qualify(spelling(word), self.namespace), command.line.span.line)

    def _add_assembly(self, assembly: tree.Assembly) -> None:
        for word in assembly.operands:
            if word.type == "FLAG" and word != "$":
                span = span_of(word)
                self._flag(tree.Name(span._replace(column=span.column + 1), spelling(word, 1)), "read")
        for note in assembly.notes:
            if note.name == "flag":
                self._flag(name_of(note.value), "write")
            elif note.name == "label":
                self._label(name_of(note.value), "declaration")

    def _flag(self, name: tree.Name, role: Role) -> None:
        self._mention(Symbol("flag", (qualify(name.text, self.namespace),)), role, name)

    def _node(self, name: tree.Name) -> None:
        self._mention(Symbol("node", (self.graph, name.text)), "read", name)

    def _label(self, name: tree.Name, role: Role) -> None:
        self._mention(Symbol("label", (self.graph, self.node, name.text)), role, name)

    def _target(self, name: tree.Name, holder: type) -> None:
        other, mark, node = name.text.partition("#")
        graph, own = Symbol("graph", (qualify(other, self.namespace),)), Symbol("node", (self.graph, other))
        if mark:
            self._mention(graph, "read", name, after=mark + node)
            if node:
                self._mention(Symbol("node", (*graph.path, node)), "read", name)
        elif holder is tree.Call:
            self._mention(graph, "read", name, otherwise=own)
        else:
            self._mention(own, "read", name, otherwise=graph if holder is tree.Visits else None)

    def _mention(
        self, symbol: Symbol, role: Role, name: tree.Name, after: str = "", otherwise: Symbol | None = None
    ) -> None:
        word, end = name.span, len(name.text) - len(after)
        start = end - min(len(each.name) for each in (symbol, otherwise or symbol))
        marks, span = word.end_column - word.column - len(name.text), word
        if marks in (0, 2):  # or else it has escapes
            span = Span(word.line, word.column + marks // 2 + start, word.line, word.column + marks // 2 + end)
        line = self.line if role == "declaration" else None
        self.names.mentions.append(Mention(symbol, role, span, Word(word, name.text[:start], after), otherwise, line))
