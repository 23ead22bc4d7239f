"""Makes the syntax tree's node for each rule of story.lark, as the parser reduces it.

A rule inside a line may raise LineFault, which makes that line a BadLine. The others must not: they are reduced only
once the next line has begun.
"""

from collections.abc import Iterable
from typing import Any, get_args

from lark import Lark, Token

from ....grammar.parsers import load_parser
from ....middle.diagnostics import did_you_mean
from ....middle.graph import ir
from . import tree
from .expressions import ExpressionBuilder, Parts, as_condition, as_expression, name_of, operand_of, span_of
from .faults import unknown_command
from .placeholders import filled
from .tree import Span
from .words import LineFault, loose_value, repeated, shown, spelling, strict_value, without_mark

_COLORS = get_args(ir.Color)
_EDGE_SETTINGS = ("id", "once", "weight")


def story_parser() -> Lark:
    return load_parser("story", TreeBuilder, starts=("start", "placeholder"))


class TreeBuilder(ExpressionBuilder):
    def start(self, parts: Parts) -> list[tree.Graph]:
        preamble, *rest = parts
        nodes = [part for part in rest if isinstance(part, tree.Node)]
        headless = [tree.Graph(None, preamble, nodes)] if preamble or nodes else []
        return headless + rest[len(nodes) :]

    def graph(self, parts: Parts) -> tree.Graph:
        return tree.Graph(parts[0], parts[1], parts[2:])

    def node(self, parts: Parts) -> tree.Node:
        return tree.Node(*parts)

    def body(self, statements: Parts) -> Parts:
        return statements

    def choice(self, parts: Parts) -> Any:
        choice, *options = parts
        choice.options = options
        return choice

    def line(self, parts: Parts) -> Any:
        statement, newline = parts[0], parts[-1]
        if len(parts) > 2:
            statement.condition, attributes = parts[1]
            statement.attributes += attributes
        statement.line = newline.value
        return statement

    def block(self, parts: Parts) -> Any:
        parts[0].block = parts[1]
        return parts[0]

    def bad_line(self, parts: list[Token]) -> Any:
        return parts[0].value

    # Statements

    def graph_heading(self, parts: Parts) -> tree.GraphHeading:
        return tree.GraphHeading(parts[0], *_split_attributes(parts[1:]))

    def node_heading(self, parts: list[Token]) -> tree.NodeHeading:
        return tree.NodeHeading(parts[0])

    def branch_heading(self, parts: Parts) -> tree.Branch:
        return tree.Branch(parts[0], as_condition(parts[1]) if len(parts) > 1 else None)

    def declaration(self, parts: Parts) -> tree.Declaration:
        keyword, name, value, low, high = parts
        if not isinstance(operand_of(name), tree.Name):
            raise LineFault("STORY_SYNTAX", f"{shown(name)} is a value, not a name", name, "choose another name")
        if low and keyword == "const":
            raise LineFault("STORY_SYNTAX", "a constant has no range", low, "remove it, or write var")
        bounds = low and (operand_of(low), operand_of(high))
        return tree.Declaration(keyword, name_of(name), as_expression(value), bounds)

    def guard(self, parts: Parts) -> tuple[tree.Condition, list[tree.Attribute]]:
        return as_condition(parts[1]), parts[2:]

    def prompt(self, parts: Parts) -> tree.Choice:
        optional, prompt, *attributes = parts
        return tree.Choice(prompt, attributes=attributes, is_optional=optional is not None)

    def option(self, parts: Parts) -> tree.Option:
        return tree.Option(parts[0], parts[1] if len(parts) > 1 else None)

    def bare_option(self, parts: Parts) -> tree.Option:
        clauses = _clauses(parts[1:])
        if weight := next((clause for clause in clauses if _clause_name(clause) == "weight"), None):
            raise LineFault("STORY_ARGUMENT", "an option is picked, not drawn", weight.span, "remove the weight")
        return tree.Option(parts[0], None, clauses)

    def edge_line(self, parts: Parts) -> tree.EdgeLine:
        return tree.EdgeLine(*parts)

    def optional_step(self, parts: Parts) -> Any:
        parts[1].is_optional = True
        return parts[1]

    def narration(self, parts: Parts) -> tree.Say:
        return tree.Say(None, parts[0], attributes=parts[1:])

    def dialogue(self, parts: Parts) -> tree.Say:
        speaker, text, *attributes = parts
        return tree.Say(_speaker(speaker), text, attributes=attributes)

    def variation(self, parts: Parts) -> tree.Variation:
        has_speaker = not isinstance(parts[0], Token) or parts[0].type == "SPEAKER"
        (mode, *texts), attributes = _split_attributes(parts[has_speaker:])
        return tree.Variation(_speaker(parts[0]) if has_speaker else None, str(mode), texts, attributes=attributes)

    def changes(self, parts: Parts) -> tree.Changes:
        changes, attributes = _split_attributes(parts)
        return tree.Changes(changes, attributes=attributes)

    def jump(self, parts: Parts) -> tree.Jump:
        return tree.Jump(parts[0], attributes=parts[1:])

    def call(self, parts: Parts) -> tree.Call:
        return tree.Call(parts[0], attributes=parts[1:])

    def return_(self, attributes: Parts) -> tree.Return:
        return tree.Return(attributes=attributes)

    def command(self, parts: Parts) -> tree.Command:
        arguments, attributes = _split_attributes(parts[1:])
        if fault := unknown_command(parts[0]):
            raise fault
        return tree.Command(parts[0], arguments, attributes=attributes)

    def assembly(self, parts: Parts) -> tree.Assembly:
        operands = [part for part in parts[1:] if type(part) is Token]
        return tree.Assembly(parts[0], operands, [part for part in parts if type(part) is tree.Note])

    def note(self, parts: list[Token]) -> tree.Note:
        name, value = parts
        return tree.Note(span_of(name, value), name[:-1], value)

    # Edges

    def edge(self, parts: Parts) -> tree.Edge:
        arrow, target, *clauses = parts
        return tree.Edge(span_of(arrow, parts[-1]), target, clauses and _clauses(clauses))

    def when(self, parts: Parts) -> tree.When:
        return tree.When(span_of(*parts), as_condition(parts[1]))

    def unmet(self, parts: Parts) -> tree.Else:
        keyword, mode, hint = parts
        if mode not in ("disable", "hide", "default"):
            remedy = did_you_mean(mode, ("disable", "hide")) or 'write else disable "why", or else hide'
            raise LineFault("STORY_SYNTAX", f"{shown(mode)} cannot follow 'else'", mode, remedy)
        return tree.Else(span_of(keyword, hint or mode), str(mode), hint)

    def once(self, parts: list[Token]) -> tree.Setting:
        return tree.Setting(span_of(parts[0]), "once", True)

    def weight(self, parts: list[Token]) -> tree.Setting:
        return tree.Setting(span_of(*parts), "weight", loose_value(parts[1]))

    # Flags

    def assignment(self, parts: Parts) -> tree.Assignment:
        flag, sign, value = parts
        if sign != "=" and isinstance(value, tree.Literal) and type(value.value) not in (int, float):
            raise LineFault("STORY_VALUE", f"{sign} needs a number", value.span, "only numbers can be added")
        value = value if sign == "=" else as_expression(value)
        return tree.Assignment(span_of(flag, value), name_of(flag), str(sign), value)

    def flip(self, parts: Parts) -> tree.Flip:
        return tree.Flip(span_of(*parts), parts[1], str(parts[0]))

    # Names, texts and values

    def name(self, parts: list[Token]) -> tree.Name:
        return name_of(parts[0])

    def string(self, parts: list[Token]) -> tree.Literal | tree.Filled:
        if parts[0].type == "FILLED":
            return filled(parts[0], story_parser())
        return tree.Literal(span_of(parts[0]), spelling(parts[0]))

    def key(self, parts: list[Token]) -> tree.Key:
        return tree.Key(span_of(*parts), spelling(parts[1]))

    def runs(self, parts: Parts) -> tree.Runs:
        return tree.Runs(span_of(parts[0], parts[-1]), parts[1:-1])

    def run(self, parts: list[Token]) -> tree.Run:
        *words, string = parts
        styles = [_style(word) for word in words]
        text = filled(string, story_parser()) if string.type == "FILLED" else spelling(string)
        _refuse_repeats((name, word) for (name, _), word in zip(styles, words, strict=True))
        return tree.Run(span_of(parts[0], string), text, dict(styles))

    def attribute(self, parts: Parts) -> tree.Attribute:
        return tree.Attribute(span_of(*parts), without_mark(parts[0]), parts[1])

    def object(self, parts: Parts) -> tree.Literal:
        members = parts[1:-1]
        _refuse_repeats((key.text, key.span) for key, _ in members)
        return tree.Literal(span_of(parts[0], parts[-1]), {key.text: literal.value for key, literal in members})

    def member(self, parts: Parts) -> tuple[tree.Name, tree.Literal]:
        return name_of(parts[0]), parts[1]

    def array(self, parts: Parts) -> tree.Literal:
        return tree.Literal(span_of(parts[0], parts[-1]), [literal.value for literal in parts[1:-1]])

    def scalar(self, parts: list[Token]) -> tree.Literal:
        return tree.Literal(span_of(parts[0]), strict_value(parts[0]))


def _speaker(part: Token | tree.Text) -> tree.Text:
    return tree.Literal(span_of(part), without_mark(part)) if isinstance(part, Token) else part


def _clauses(parts: Parts) -> list[tree.Clause]:
    clauses = [_setting(part) if isinstance(part, tree.Attribute) else part for part in parts]
    _refuse_repeats((_clause_name(clause), clause.span) for clause in clauses)
    return clauses


def _split_attributes(parts: Parts) -> tuple[Parts, list[tree.Attribute]]:
    others = [part for part in parts if type(part) is not tree.Attribute]
    return others, parts[len(others) :]


def _refuse_repeats(names: Iterable[tuple[str, Token | Span]]) -> None:
    seen = set()
    for name, place in names:
        if name in seen:
            raise repeated(name, place)
        seen.add(name)


def _setting(attribute: tree.Attribute) -> tree.Setting:
    name, value = attribute.name, attribute.value
    if name not in _EDGE_SETTINGS:
        remedy = did_you_mean(name, _EDGE_SETTINGS) or "an edge can have id=, once= and weight="
        raise LineFault("STORY_ARGUMENT", f"an edge has no {shown(name)}", attribute.span, remedy)
    if isinstance(value, tree.Literal):
        return tree.Setting(attribute.span, name, value.value)
    return tree.Setting(attribute.span, name, spelling(value) if name == "id" else loose_value(value))


def _clause_name(clause: tree.Clause) -> str:
    return "if" if isinstance(clause, tree.When) else "else" if isinstance(clause, tree.Else) else clause.name


def _style(word: Token) -> tuple[str, str | bool]:
    if word == "bold":
        return "bold", True
    if word not in _COLORS:
        remedy = did_you_mean(word, ("bold", *_COLORS)) or f"use bold, {', '.join(_COLORS)}"
        raise LineFault("STORY_VALUE", f"{shown(word)} is not a style", word, remedy)
    return "color", str(word)
