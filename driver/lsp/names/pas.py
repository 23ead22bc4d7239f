"""Finds the labels and the outline in the syntax tree of a .pas."""

from lark import Token
from lsprotocol.types import SymbolKind

from ...frontend.pas.notes import true_words
from ...frontend.pas.parser import parse
from ...frontend.pas.source import PasSource
from ...frontend.pas.tree import Statement
from ...frontend.story.syntax.tree import Span
from ...middle.bytecode.pas_syntax import MNEMONICS
from .model import Entry, Mention, Names, Role, Symbol, Word

_KINDS = {
    "object": SymbolKind.Class,
    "struct": SymbolKind.Struct,
    "variable": SymbolKind.Variable,
    "property": SymbolKind.Property,
    "state": SymbolKind.Namespace,
    "function": SymbolKind.Function,
}


def pas_names(source: PasSource) -> Names:
    """A label's path has its function's line, and its name in lower case. Raises PexgraphError."""
    root, _ = parse(source)
    names = Names(unread=[fault.place.line for fault in source.faults if fault.place.line])
    _add_block(root, names, names.outline)
    return names


def _span(word: Token, without: str = "") -> Span:
    line, column = word.line or 1, word.column or 1
    return Span(line, column, line, column + len(word.rstrip().removesuffix(without)))


def _last_line(block: Statement) -> int:
    """The parser closes a block that the text leaves open with a token that has no place."""
    while not (block.closing and block.closing.head.line) and block.body:
        block = block.body[-1]
    return (block.closing and block.closing.head.line) or block.head.line or 1


def _add_block(block: Statement, names: Names, outline: list[Entry]) -> None:
    for statement in block.body:
        inner = outline
        if statement.rule == "code":
            _add_code(statement, names, outline)
        elif statement.rule in _KINDS and statement.words:
            name, head = statement.words[0], _span(statement.head)
            extent = Span(head.line, head.column, _last_line(statement) + 1, 1)
            outline.append(Entry(name.strip(), _KINDS[statement.rule], _span(name), extent, inner := []))
        _add_block(statement, names, inner)


def _add_code(code: Statement, names: Names, outline: list[Entry]) -> None:
    scope = (str(code.head.line),)
    names.scopes += [(code.head.line or 1, scope), (_last_line(code) + 1, ())]

    def mention(word: Token, role: Role, without: str = "") -> None:
        span, symbol = _span(word, without), Symbol("label", (*scope, word.rstrip().removesuffix(without).lower()))
        names.mentions.append(Mention(symbol, role, span, Word(span)))

    for statement in code.body:
        head, words = statement.head, statement.words
        op = MNEMONICS.get(head.value.lower())
        if statement.rule == "label":
            mention(head, "declaration", ":")
            outline.append(Entry(head.removesuffix(":"), SymbolKind.Key, _span(head, ":"), _span(head), []))
        elif statement.fault or op is None or (op.is_jump and len(words) != len(op.slots)):
            if names.unread is not None:
                names.unread.append(head.line or 1)
        elif op.is_jump:
            mention(words[-1], "read")
            if (noted := true_words(statement)) is not words:
                mention(noted[-1], "read")
