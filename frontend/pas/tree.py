"""The syntax tree of a .pas file, built as it is parsed. Its leaves are lark's tokens, which know their places."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from lark import Token

from ...middle.diagnostics import Diagnostic


@dataclass(slots=True)
class Note:
    opening: Token  # its type is the note's kind
    words: Sequence[Token] = ()


@dataclass(slots=True)
class Comment:
    opening: Token  # its type says if this is a source line or the like
    note: Note | None = None


class Fault(NamedTuple):
    """What a FAULT token holds."""

    words: Sequence[Token]  # the operands as written
    diagnostic: Diagnostic | None  # None if it has been reported. `fmt` can do without it, so it is left to the reader.


@dataclass(slots=True)
class LineEnd:
    comments: list[Comment | None]  # the statement's own, and then one for each line until the next statement
    fault: Fault | None = None


@dataclass(slots=True)
class Statement:
    """A directive, label or instruction. A block is the directive that opens it, with a body and a closing."""

    rule: str  # in pas.lark
    head: Token
    words: Sequence[Token]
    comments: list[Comment | None]  # as in LineEnd
    fault: Fault | None = None
    body: "Sequence[Statement]" = ()
    closing: "Statement | None" = None

    @property
    def last(self) -> Token:
        return self.words[-1] if self.words else self.head

    def inner(self, rule: str) -> "list[Statement]":
        return [statement for statement in self.body if statement.rule == rule]

    def walk(self) -> "Iterator[tuple[Statement, int]]":
        """This statement and those in it, in the file's order, each with its depth. This one's is -1."""
        pending = [(self, -1)]
        while pending:
            yield (item := pending.pop())
            statement, depth = item
            if statement.closing:
                pending.append((statement.closing, depth))
            if statement.body:
                pending += [(inner, depth + 1) for inner in reversed(statement.body)]


class TreeBuilder:
    """Lark calls the method that is named after a rule with the rule's children."""

    def __getattr__(self, name: str) -> Callable[[list[Any]], Statement]:
        """Any other rule of pas.lark is a statement. Lark also asks for its own rules, and for the terminals."""
        if not name[0].islower():
            raise AttributeError(name)
        return partial(_statement, str(name))

    def start(self, children: list[Any]) -> Statement:
        """The file is a block with no directive, on a line before its first."""
        leading = children.pop(0).comments if children and type(children[0]) is LineEnd else []
        return Statement("start", Token("START", ""), (), [None, *leading], body=children)

    def instruction(self, children: list[Any]) -> Statement:
        end = children[-1]
        words = end.fault.words if end.fault else children[1] if len(children) == 3 else ()
        return Statement("instruction", children[0], words, end.comments, end.fault)

    def operands(self, children: list[Any]) -> list[Token]:
        if len(children) == 1:
            return children
        words: list[Token] = children[0]
        words.append(children[1])
        return words

    def eol(self, children: list[Any]) -> LineEnd:
        if len(children) == 1:
            return LineEnd([None])
        first, comment = children[0], children[-2] if type(children[-2]) is Comment else None
        if type(first) is LineEnd:
            first.comments.append(comment)
            return first
        return LineEnd([comment], None if first is comment else first.value)

    def comment(self, children: list[Any]) -> Comment:
        first, last = children[0], children[-1]
        if type(last) is Note:
            return Comment(last.opening if first is last else first, last)
        return Comment(first, last.note if type(last) is Comment else None)

    def note(self, children: list[Any]) -> Note:
        return Note(*children)

    def note_words(self, children: list[Any]) -> list[Token]:
        return children[0] if children and type(children[0]) is list else []

    def words(self, children: list[Token]) -> list[Token]:
        return children


def _statement(rule: str, children: list[Any]) -> Statement:
    count = 1
    while type(end := children[count]) is not LineEnd:
        count += 1
    words = end.fault.words if end.fault else children[1:count]
    statement = Statement(rule, children[0], words, end.comments, end.fault)
    if len(children) > count + 1:
        *statement.body, closing, end = children[count + 1 :]
        statement.closing = Statement("end", closing, (), end.comments)
    return statement
