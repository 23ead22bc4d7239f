"""Parses a .story file into its syntax tree. A line that does not parse becomes a BadLine, and the parse goes on."""

from typing import Any, cast

from lark import Token, UnexpectedInput

from ...grammar.parsers import load_parser
from ...middle.limits import MAX_LINE_LENGTH, MAX_NESTING
from .faults import BRACKET_DEPTHS, explain, may_define_name, too_deep, too_long, what_was_meant
from .tree import BadLine, Comment, GraphHeading, Line, NodeHeading, Option, Span, Story, Trivia
from .tree_builder import TreeBuilder
from .words import LineFault

_BAD_TERMINALS = {GraphHeading: "BADGRAPH", NodeHeading: "BADNODE", Option: "BADOPTION"}


def parse(text: str, max_bad_lines: int | None = None) -> Story:
    """The tree ends early only at `max_bad_lines`."""
    return _Parser(text.replace("\r\n", "\n").replace("\r", "\n")).parse(max_bad_lines)


class _Parser:
    """Feeds lark its own tokens. Each NEWLINE carries its Line into the tree, and each BAD token its BadLine."""

    def __init__(self, text: str) -> None:
        self.lark: Any = load_parser("story", TreeBuilder).parse_interactive(f"{text}\n")
        self.source = text.split("\n")
        self.tokens: list[Token] = []  # of the line being read
        self.lines_done = 0

    def parse(self, max_bad_lines: int | None) -> Story:
        bad_lines = 0
        while bad_lines != max_bad_lines:
            try:
                self._feed()
            except (UnexpectedInput, LineFault) as error:
                self._recover(error)
                bad_lines += 1
            else:
                return Story(self.lark.feed_eof(), self._trivia(len(self.source)), self.source)
        return Story(self.lark.feed_eof(), [], self.source)

    def _feed(self) -> None:
        state, brackets, nots = self.lark.parser_state, 0, 0  # a line that parses leaves both counts at 0
        for token in self.lark.lexer_thread.lex(state):
            if token.type == "NEWLINE":
                token.value = self._line(self.tokens[0], self.tokens[-1])
                state.feed_token(token)
                self.tokens, self.lines_done = [], token.line
            else:
                state.feed_token(token)
                self.tokens.append(token)
                if len(self.tokens) == 1 and len(self.source[token.line - 1]) > MAX_LINE_LENGTH:
                    raise too_long()
                brackets += BRACKET_DEPTHS.get(token.type, 0)
                nots = nots + 1 if token.type == "NOT" else 0
                if brackets > MAX_NESTING or nots > MAX_NESTING:
                    raise too_deep(token)

    def _line(self, first: Any, last: Any) -> Line:
        span = Span(first.line, first.column, first.line, last.end_column)
        return Line(span, self.tokens, self._comment(span.line, span.end_column), self._trivia(span.line - 1))

    def _trivia(self, last_line: int) -> Trivia:
        return [self._comment(number, 1) for number in range(self.lines_done + 1, last_line + 1)]

    def _comment(self, number: int, column: int) -> Comment | None:
        """The grammar has ignored the line from this column on, so anything there but space is a comment."""
        text = self.source[number - 1][column - 1 :].strip()
        return Comment(self._trimmed_span(number, len(text)), text) if text else None

    def _trimmed_span(self, number: int, length: int) -> Span:
        """The last characters of a line, before any space at its end."""
        end = len(self.source[number - 1].rstrip()) + 1
        return Span(number, end - length, number, end)

    def _recover(self, error: UnexpectedInput | LineFault) -> None:
        """As yacc does: drops what was parsed of the line, skips the rest, and feeds one token in its place."""
        number = error.line if isinstance(error, UnexpectedInput) else cast(int, self.tokens[0].line)
        text = self.source[number - 1]
        fault = explain(error, self.tokens, text)
        meant = what_was_meant(self.tokens, text)
        bad = BadLine(fault.code, fault.message, fault.column, fault.remedy, meant, may_define_name(text))
        bad.line = Line(self._trimmed_span(number, len(text.strip())), self.tokens, None, self._trivia(number - 1))

        token = Token(_BAD_TERMINALS.get(meant, "BADLINE"), "")
        token.value = bad
        state, position = self.lark.parser_state, self.lark.lexer_thread.state.line_ctr
        while token.type not in self.lark.choices():
            state.state_stack.pop()
            state.value_stack.pop()
        state.feed_token(token)
        if position.line == number:
            position.feed(f"{text[position.column - 1 :]}\n")
        self.tokens, self.lines_done = [], number
