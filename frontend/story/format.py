"""Formats a .story by printing its syntax tree: spacing, indents, quotes and blank lines. Comments and meaning stay."""

from lark import Token

from ...grammar.story_terms import INDENT, quote
from ...middle.saved_text import saved_like
from .source import StorySource
from .syntax import tree
from .syntax.words import LineFault, spelling, without_mark

_NO_SPACE_BEFORE = frozenset({"COMMA", "RPAR", "RSQB", "RBRACE", "_COLON", "_DOTS"})
_NO_SPACE_AFTER = frozenset({"LPAR", "LSQB", "LBRACE", "AT", "GROUP", "VISITS", "ATTRIBUTE", "NOTE", "NEGATE", "_DOTS"})


def format_story(data: bytes, file: str) -> bytes:
    """Raises PexgraphError where a line does not parse."""
    source = StorySource(data, file)
    lines: list[str] = []
    around: list[tree.Statement] = []  # the last statement at each level
    for depth, statement in (pair for graph in source.tree.graphs for pair in graph.outline()):
        if isinstance(statement, tree.BadLine):
            source.refuse(statement, statement)
            continue
        try:
            above = _print_block_ends(statement.line, around[depth:], depth, lines)
            _print_statement(statement, above, INDENT * depth, lines)
            around[depth:] = [statement]
        except LineFault as fault:
            source.refuse(statement, fault)
    source.raise_faults()
    _print_trivia(source.tree.below, lines)
    return saved_like(data, "".join(f"{line}\n" for line in (lines if lines and lines[-1] else lines[:-1])).encode())


def _print_block_ends(line: tree.Line, closed: list[tree.Statement], depth: int, lines: list[str]) -> tree.Trivia:
    """A comment that is indented as a block's last line stays in it. Returns the rest of what is above the line."""
    for at, comment in enumerate(line.above):
        column = comment.span.column if comment else 0
        inner = sum(column >= statement.line.span.column for statement in closed[1:])
        if closed and isinstance(last := closed[inner], tree.Option) and last.edge is None:
            inner += column > last.line.span.column
        if not (comment and inner and column > line.span.column):
            return line.above[at:]
        lines.append(INDENT * (depth + inner) + comment.text)
    return []


def _print_statement(statement: tree.Statement, above: tree.Trivia, indent: str, lines: list[str]) -> None:
    """Comments right above a line go with it: they take its indent, and the blank line above a heading."""
    line = statement.line
    code = f"== {statement.name}" if isinstance(statement, tree.NodeHeading) else _spaced(line.tokens)
    text = f"{code}  {line.comment.text}" if line.comment else code
    attached = max((at + 1 for at, comment in enumerate(above) if comment is None), default=0)
    _print_trivia(above[:attached], lines)
    if isinstance(statement, tree.NodeHeading | tree.GraphHeading):
        _print_trivia([None], lines)
    _print_trivia(above[attached:], lines, indent)
    lines.append(indent + text)


def _print_trivia(trivia: tree.Trivia, lines: list[str], indent: str = "") -> None:
    for comment in trivia:
        if comment:
            lines.append(indent + comment.text)
        elif lines and lines[-1]:
            lines.append("")


def _spaced(tokens: list[Token]) -> str:
    words, is_glued = list[str](), True
    for token in tokens:
        if words and words[-1] in ("-", " -") and is_glued:
            is_glued = not token[0].isdigit()  # or the sign would join the word
        if token.type != "_OTHER_SPACE":
            words.append(_spelled(token) if is_glued or token.type in _NO_SPACE_BEFORE else f" {_spelled(token)}")
            is_glued = token.type in _NO_SPACE_AFTER
    return "".join(words)


def _spelled(word: Token) -> str:
    if word.type == "STRING" and word[0] != '"':
        return quote(spelling(word))
    if word.type == "FILLED" and word[1] != '"' and "\\u" not in word:  # which may spell a brace
        return f"${quote(spelling(word, 1))}"
    if word.type == "VISITS":
        return "visits("
    if word.type in ("SPEAKER", "_COLON", "ATTRIBUTE"):
        return without_mark(word) + ("=" if word.type == "ATTRIBUTE" else ":")
    return word
