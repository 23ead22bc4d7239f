"""Asks the story's parser how far a half-typed line has got, and what could come next."""

import re
from typing import Any, NamedTuple

from lark import Token, UnexpectedInput

from ...frontend.story.syntax.tree_builder import story_parser
from ...frontend.story.syntax.words import LineFault

_OPEN_BRACE = re.compile(r"\$[\"“「].*\{([^{}]*+)")
_OPEN_WORD = re.compile(r"\$?`[^`]*+|[^\s\"“「]++")


class Typed(NamedTuple):
    tokens: list[Token]  # before the word
    word: str  # as much of it as has been typed
    expected: set[str]  # the terminals that can stand there

    @property
    def last(self) -> str:
        return self.tokens[-1].type if self.tokens else ""


def typed_so_far(before: str, start: str = "start") -> Typed | None:
    """`before` is the line up to the cursor. None in a comment or a string, and after a fault."""
    parser: Any = story_parser().parse_interactive(f"{before}x", start)  # the letter ends the word, or begins one
    tokens: list[Token] = []
    try:
        for token in parser.lexer_thread.lex(parser.parser_state):
            if token.end_pos > len(before):
                return Typed(tokens, before[token.start_pos :], parser.accepts())
            parser.feed_token(token)
            tokens.append(token)
    except UnexpectedInput as error:
        rest = before[error.pos_in_stream :]
        if braces := _OPEN_BRACE.fullmatch(rest.replace("{{", "  ")):
            return typed_so_far(braces[1], "placeholder")
        if not rest or _OPEN_WORD.fullmatch(rest):
            return Typed(tokens, rest, parser.accepts())
    except LineFault:
        pass
    return None
