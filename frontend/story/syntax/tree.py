"""The syntax tree of a .story file. Names are as written: their namespace is the reader's business."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lark import Token


class Span(NamedTuple):
    """Lines and columns count from 1, and the end column is the one after the last character."""

    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(slots=True)
class Comment:
    span: Span
    text: str  # with its # or //


Trivia = list[Comment | None]  # whole lines without a statement; None is a blank one


@dataclass(slots=True)
class Line:
    """A statement as it was typed."""

    span: Span  # without the indent and the comment
    tokens: list[Token]
    comment: Comment | None
    above: Trivia


# The parts of a statement.


@dataclass(slots=True)
class Part:
    span: Span


@dataclass(slots=True)
class Name(Part):
    text: str


@dataclass(slots=True)
class Literal(Part):
    """A string, number or constant, or a whole JSON object or array."""

    value: Any


@dataclass(slots=True)
class Key(Part):
    """`@name`"""

    name: str


@dataclass(slots=True)
class Visits(Part):
    target: Name


@dataclass(slots=True)
class Negative(Part):
    operand: "Expression"


@dataclass(slots=True)
class Arithmetic(Part):
    left: "Expression"
    sign: str
    right: "Expression"


Expression = Literal | Name | Visits | Negative | Arithmetic  # a name is a flag's or a constant's


@dataclass(slots=True)
class Filled(Part):
    """`$"text {value}"`"""

    pieces: list[str | Expression]


@dataclass(slots=True)
class Run(Part):
    text: str | Filled
    style: dict[str, str | bool]


@dataclass(slots=True)
class Runs(Part):
    runs: list[Run]


Text = Literal | Filled | Key | Runs
Argument = Token | Literal  # what a word or string means depends on the command, so it stays a token


@dataclass(slots=True)
class Attribute(Part):
    """`name=value`"""

    name: str
    value: Argument


@dataclass(slots=True)
class Condition(Part):
    pass


@dataclass(slots=True)
class Truth(Condition):
    """A flag on its own, or a count of visits."""

    flag: Name | Visits


@dataclass(slots=True)
class Comparison(Condition):
    left: Expression
    sign: str
    right: Expression


@dataclass(slots=True)
class Presence(Condition):
    """`flag is set`"""

    flag: Name
    is_set: bool


@dataclass(slots=True)
class Not(Condition):
    inner: Condition


@dataclass(slots=True)
class Parenthesized(Condition):
    inner: Condition


@dataclass(slots=True)
class Group(Condition):
    kind: str  # all or any
    members: list[Condition]


@dataclass(slots=True)
class When(Part):
    condition: Condition


@dataclass(slots=True)
class Else(Part):
    mode: str
    hint: Text | None


@dataclass(slots=True)
class Setting(Part):
    """An edge's id, once or weight."""

    name: str
    value: Any


Clause = When | Else | Setting


@dataclass(slots=True)
class Edge(Part):
    target: Name
    clauses: list[Clause]


@dataclass(slots=True)
class Assignment(Part):
    flag: Name
    sign: str
    value: Expression | Condition


@dataclass(slots=True)
class Flip(Part):
    flag: Name
    action: str  # toggle or unset


@dataclass(slots=True)
class Note(Part):
    """`name=value` on a line of assembly."""

    name: str
    value: Token


# Statements: one line each.


@dataclass(slots=True)
class Statement:
    line: Line = field(init=False)
    block: "list[Statement] | None" = field(default=None, kw_only=True)  # the lines under it, if it takes any


@dataclass(slots=True)
class BadLine(Statement):
    """A line that does not parse. Its tokens are those before the fault, and its span is all of it."""

    code: str
    message: str
    column: int
    remedy: str
    meant: type[Statement]  # going by how it starts
    may_define_name: bool  # of a label or an edge


@dataclass(slots=True)
class GraphHeading(Statement):
    keyword: Token
    arguments: list[Argument]
    attributes: list[Attribute]


@dataclass(slots=True)
class NodeHeading(Statement):
    name: Token


@dataclass(slots=True)
class Declaration(Statement):
    keyword: Token  # var or const
    name: Name
    value: Expression
    bounds: tuple[Expression, Expression] | None


@dataclass(slots=True)
class Branch(Statement):
    keyword: Token  # if, elif or else
    condition: Condition | None


@dataclass(slots=True)
class EdgeLine(Statement):
    source: Name | None  # after `from`
    edge: Edge


@dataclass(slots=True)
class Option(Statement):
    text: Text
    edge: Edge | Name | None  # its own, the id after `via`, or none for `continue` and for a block
    clauses: list[Clause] = field(default_factory=list)  # of one with a block


@dataclass(slots=True)
class Step(Statement):
    attributes: list[Attribute] = field(default_factory=list, kw_only=True)
    is_optional: bool = field(default=False, kw_only=True)
    condition: Condition | None = field(default=None, kw_only=True)


@dataclass(slots=True)
class Say(Step):
    speaker: Text | None
    text: Text


@dataclass(slots=True)
class Variation(Step):
    speaker: Text | None
    mode: str  # cycle, sequence or shuffle
    texts: list[Text]


@dataclass(slots=True)
class Choice(Step):
    prompt: Text | None
    options: list[Option | BadLine] = field(default_factory=list)


@dataclass(slots=True)
class Changes(Step):
    changes: list[Assignment | Flip]


@dataclass(slots=True)
class Jump(Step):
    label: Name


@dataclass(slots=True)
class Call(Step):
    target: Name


@dataclass(slots=True)
class Return(Step):
    pass


@dataclass(slots=True)
class Command(Step):
    """A stage direction, a label or an extension."""

    name: Token
    arguments: list[Argument]


@dataclass(slots=True)
class Assembly(Step):
    opcode: Token
    operands: list[Token]
    notes: list[Note]


# What holds statements.


@dataclass(slots=True)
class Node:
    heading: NodeHeading | BadLine
    body: list[Statement]

    @property
    def span(self) -> Span:
        return _span_of(self.statements())

    def statements(self) -> Iterator[Statement]:
        return (statement for _, statement in self.outline())

    def outline(self) -> Iterator[tuple[int, Statement]]:
        yield 0, self.heading
        yield from _outline(self.body, 0)


@dataclass(slots=True)
class Graph:
    heading: GraphHeading | BadLine | None  # none where the file starts with something else
    preamble: list[Statement]  # above the first node
    nodes: list[Node]

    @property
    def span(self) -> Span:
        return _span_of(self.statements())

    def statements(self) -> Iterator[Statement]:
        return (statement for _, statement in self.outline())

    def outline(self) -> Iterator[tuple[int, Statement]]:
        """Each statement, with how many levels it stands in."""
        if self.heading:
            yield 0, self.heading
        yield from _outline(self.preamble, 0)
        for node in self.nodes:
            yield from node.outline()


@dataclass(slots=True)
class Story:
    graphs: list[Graph]
    below: Trivia  # after the last statement
    source: list[str]

    def statements(self) -> Iterator[Statement]:
        """Every one, in the order of the file."""
        for graph in self.graphs:
            yield from graph.statements()


def _outline(body: Sequence[Statement], depth: int) -> Iterator[tuple[int, Statement]]:
    for statement in body:
        own = depth + isinstance(statement, Option)
        yield own, statement
        if isinstance(statement, Choice):
            yield from _outline(statement.options, depth)
        elif statement.block:
            yield from _outline(statement.block, own + 1)


def _span_of(statements: Iterator[Statement]) -> Span:
    spans = [statement.line.span for statement in statements]
    return Span(spans[0].line, spans[0].column, spans[-1].end_line, spans[-1].end_column)
