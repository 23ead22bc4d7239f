"""Parses a .story file into its syntax tree. A line that does not parse becomes a BadLine, and the parse goes on."""

from typing import Any, cast

from lark import Token, UnexpectedInput

from ....middle.cancellation import checkpoint
from ....middle.limits import MAX_BLOCK_DEPTH, MAX_LINE_LENGTH
from .faults import explain, may_define_name, too_long, what_was_meant
from .guesses import has_target
from .indents import Indent, mixed_indents
from .nesting import Nesting
from .tree import BadLine, Branch, Comment, GraphHeading, Line, NodeHeading, Option, Span, Story, Trivia
from .tree_builder import story_parser
from .words import LineFault

_BAD_TERMINALS = {GraphHeading: "BADGRAPH", NodeHeading: "BADNODE", Option: "BADOPTION"}
_BAD_OPENERS = {Branch: "BADBRANCH", Option: "BADBODYOPTION"}
_TARGETS = frozenset({"ARROW", "VIA", "CONTINUE"})
# How many words come before the one of each command that is any name, even `if`.
_NAMING_COMMANDS = {"cast": 2, "effect": 1, "graph": 1, "label": 1, "transition": 1}


def parse(text: str, max_bad_lines: int | None = None) -> Story:
    """The tree ends early only at `max_bad_lines`."""
    return _Parser(text.replace("\r\n", "\n").replace("\r", "\n")).parse(max_bad_lines)


class _Parser:
    """Feeds lark its own tokens. Each NEWLINE carries its Line into the tree, and each BAD token its BadLine.

    It also ends each block with a _DEDENT, as lark's Indenter would if every indent meant something.
    """

    def __init__(self, text: str) -> None:
        self.lark: Any = story_parser().parse_interactive(f"{text}\n", "start")
        self.source = text.split("\n")
        self.tokens: list[Token] = []  # of the line being read
        self.lines_done = 0
        self.blocks: list[tuple[Indent, int]] = []  # the indent and number of each line whose block is open

    def parse(self, max_bad_lines: int | None) -> Story:
        bad_lines = 0
        while bad_lines != max_bad_lines:
            try:
                self._feed()
            except (UnexpectedInput, LineFault) as error:
                self._recover(error)
                bad_lines += 1
            else:
                return self._finish(self._trivia(len(self.source)))
        return self._finish([])

    def _finish(self, below: Trivia) -> Story:
        self._close_blocks("")
        return Story(self.lark.feed_eof(), below, self.source)

    def _feed(self) -> None:
        state, nesting = self.lark.parser_state, Nesting()
        for token in self.lark.lexer_thread.lex(state):
            if token.type == "NEWLINE":
                opens_block = self._opens_block()
                if opens_block and len(self.blocks) == MAX_BLOCK_DEPTH:
                    message = f"blocks are nested more than {MAX_BLOCK_DEPTH} deep"
                    raise LineFault("STORY_TOO_DEEP", message, remedy="move the inner ones to a node of their own")
                token.value = self._line(self.tokens[0], self.tokens[-1])
                state.feed_token(token)
                self._end_line(token.line, opens_block)
                nesting.operators = 0
            elif self.tokens:
                if token.type == "IF" and self._is_at_a_name():
                    token.type = "NAME"
                state.feed_token(token)
                self.tokens.append(token)
                nesting.count(token)
            else:
                self._start_line(token)
                nesting.count(token)

    def _start_line(self, token: Any) -> None:
        text = self.source[token.line - 1]
        doubtful = self.blocks and self._close_blocks("" if token.type in ("GRAPH", "_NODE_MARK") else text)
        self.lark.parser_state.feed_token(token)
        self.tokens.append(token)
        if len(text) > MAX_LINE_LENGTH:
            raise too_long()
        if doubtful:
            raise mixed_indents(doubtful)

    def _end_line(self, number: int, opens_block: bool) -> None:
        checkpoint()
        if opens_block:
            self.blocks.append((Indent.of(self.source[number - 1]), number))
        self.tokens, self.lines_done = [], number

    def _opens_block(self) -> bool:
        if self.tokens[0].type == "_STAR":
            return _TARGETS.isdisjoint(token.type for token in self.tokens)
        return self.tokens[0].type in ("IF", "ELIF", "ELSE")

    def _close_blocks(self, line: str) -> int | None:
        """Those that the line is not in. Returns the number of an opening line for which that is in doubt."""
        indent = Indent.of(line)
        while self.blocks and not indent.is_under(self.blocks[-1][0]):
            self.blocks.pop()
            self.lark.parser_state.feed_token(Token("_DEDENT", ""))
        return self.blocks[-1][1] if self.blocks and indent.is_ambiguous_under(self.blocks[-1][0]) else None

    def _is_at_a_name(self) -> bool:
        start = self.tokens[0].type == "OPTIONAL"
        return len(self.tokens) > start and _NAMING_COMMANDS.get(self.tokens[start]) == len(self.tokens) - start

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

        state, position = self.lark.parser_state, self.lark.lexer_thread.state.line_ctr
        terminal = _BAD_TERMINALS.get(meant, "BADLINE")
        while ("BADLINE" if self.blocks else terminal) not in self.lark.choices():
            state.state_stack.pop()
            state.value_stack.pop()
        self._close_blocks("" if meant in (GraphHeading, NodeHeading) else text)
        opens_block = meant in _BAD_OPENERS and not (meant is Option and has_target(text))
        opens_block &= len(self.blocks) < MAX_BLOCK_DEPTH
        token = Token(_BAD_OPENERS[meant] if opens_block else terminal, "")
        token.value = bad
        state.feed_token(token)
        if opens_block:
            state.feed_token(Token("NEWLINE", ""))
        if position.line == number:
            position.feed(f"{text[position.column - 1 :]}\n")
        self._end_line(number, opens_block)
