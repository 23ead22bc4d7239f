"""Takes a `$"string"` apart into its words and the values between its braces."""

import re
from typing import Any

from lark import Lark, Token, UnexpectedInput

from . import tree
from .expressions import as_expression, span_of
from .nesting import Nesting
from .words import LineFault, unescaped

_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*+)\}|[{}]")
_USAGE = 'write a flag or a sum between braces, as in $"{coins} coins"; a brace to show is written twice'


def filled(string: Token, parser: Lark) -> tree.Filled:
    """Raises LineFault."""
    inside, column, done = string[2:-1], (string.column or 1) + 2, 0
    pieces: list[str | tree.Expression] = []
    words = ""
    for found in _BRACES.finditer(inside):
        words += unescaped(inside[done : found.start()], column + done)
        done = found.end()
        if found[1] is not None:
            pieces += [words, _value(found[1], string, column + found.start(1), parser)]
            words = ""
        elif len(found[0]) == 2:
            words += found[0][0]
        else:
            raise LineFault("STORY_SYNTAX", f"this {found[0]} has no partner", column + found.start(), _USAGE)
    pieces.append(words + unescaped(inside[done:], column + done))
    return tree.Filled(span_of(string), [piece for piece in pieces if piece != ""])


def _value(text: str, string: Token, column: int, parser: Lark) -> tree.Expression:
    parsing: Any = parser.parse_interactive(text, "placeholder")
    nesting, end = Nesting(), 1
    try:
        for token in parsing.iter_parse():
            end = token.end_column
            token.line = token.end_line = string.line
            token.column, token.end_column = token.column + column - 1, end + column - 1
            nesting.count(token)
        if not text[end - 1 :].strip():  # or else the rest was skipped as a comment
            return as_expression(parsing.feed_eof())
    except UnexpectedInput:
        pass
    raise LineFault("STORY_SYNTAX", "these braces do not hold a value", column - 1, _USAGE)
