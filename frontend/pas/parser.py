"""Parses a .pas file with grammar/pas.lark."""

from collections.abc import Iterator

from lark import Token
from lark.lexer import PatternRE, TerminalDef

from ...grammar.parsers import load_parser
from ...middle.cancellation import checkpoint
from .recovery import RecoveringParser
from .shapes import Shapes, shapes_of
from .source import PasSource
from .tree import Statement, TreeBuilder
from .words import LITERALS, BadWord, value_of


def parse(source: PasSource) -> tuple[Statement, Shapes]:
    """The file's tree, whatever is wrong with it. The faults go to `source`."""
    lark = load_parser(
        "pas",
        TreeBuilder,
        lexer="basic",
        keep_all_tokens=True,
        maybe_placeholders=False,
        edit_terminals=None if source.is_champollion else _without_unescaped_strings,
    )
    state = lark.parse_interactive(source.text)
    tokens = state.lexer_thread.lex(state.parser_state)  # type: ignore[no-untyped-call]
    parser = RecoveringParser(source, state, shapes_of(lark))
    for words, ending in _lines(tokens):
        checkpoint()
        parser.take_line(words, ending)
    return parser.finish(), parser.shapes


def _without_unescaped_strings(terminal: TerminalDef) -> None:
    if terminal.name == "UNESCAPED_STRING":
        terminal.pattern = PatternRE("(?!).")


def _lines(tokens: Iterator[Token]) -> Iterator[tuple[list[Token], list[Token]]]:
    """Each line's tokens: its statement's, and the rest. Recovery needs the whole of a line that fails."""
    words: list[Token] = []
    ending: list[Token] = []
    for token in tokens:
        if (terminal := token.type) == "NAME":
            token.value = token.rstrip()
        elif terminal == "NEWLINE":
            ending.append(token)
            yield words, ending
            words, ending = [], []
            continue
        elif terminal in LITERALS:
            _check_literal(token)
        (ending if ending or token[0] == ";" else words).append(token)


def _check_literal(token: Token) -> None:
    """One that has no value, such as a float out of range, becomes a BAD_WORD that holds the reason."""
    try:
        value_of(token.type, token.value)
    except BadWord as bad:
        token.type, token.value = "BAD_WORD", bad
