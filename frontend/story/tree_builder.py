"""Makes the syntax tree's node for each rule of story.lark, as the parser reduces it.

A rule inside a line may raise LineFault, which makes that line a BadLine. The others must not: they are reduced only
once the next line has begun.
"""

from collections.abc import Iterable
from typing import Any, get_args

from lark import Token, Transformer

from ...middle.diagnostics import did_you_mean
from ...middle.graph import ir
from . import tree
from .faults import unknown_command
from .tree import Span
from .words import LineFault, loose_value, repeated, shown, spelling, strict_value

_COLORS = get_args(ir.Color)
_EDGE_SETTINGS = ("id", "once", "weight")

Parts = list[Any]


class TreeBuilder(Transformer[Token, list[tree.Graph]]):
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
        statement, newline = parts
        statement.line = newline.value
        return statement

    def bad_line(self, parts: list[Token]) -> Any:
        return parts[0].value

    # Statements

    def graph_heading(self, parts: Parts) -> tree.GraphHeading:
        return tree.GraphHeading(parts[0], *_split_attributes(parts[1:]))

    def node_heading(self, parts: list[Token]) -> tree.NodeHeading:
        return tree.NodeHeading(parts[0])

    def prompt(self, parts: Parts) -> tree.Choice:
        optional, prompt, *attributes = parts
        return tree.Choice(prompt, attributes=attributes, is_optional=optional is not None)

    def option(self, parts: Parts) -> tree.Option:
        return tree.Option(parts[0], parts[1] if len(parts) > 1 else None)

    def edge_line(self, parts: Parts) -> tree.EdgeLine:
        return tree.EdgeLine(*parts)

    def optional_step(self, parts: Parts) -> Any:
        parts[1].is_optional = True
        return parts[1]

    def narration(self, parts: Parts) -> tree.Say:
        return tree.Say(None, parts[0], attributes=parts[1:])

    def dialogue(self, parts: Parts) -> tree.Say:
        speaker, text, *attributes = parts
        if isinstance(speaker, Token):
            speaker = tree.Literal(_span(speaker), _without_mark(speaker))
        return tree.Say(speaker, text, attributes=attributes)

    def changes(self, parts: Parts) -> tree.Changes:
        changes, attributes = _split_attributes(parts)
        return tree.Changes(changes, attributes=attributes)

    def jump(self, parts: Parts) -> tree.Jump:
        label, _, condition, *attributes = parts
        return tree.Jump(label, condition, attributes=attributes)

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
        return tree.Note(_span(name, value), name[:-1], value)

    # Edges

    def edge(self, parts: Parts) -> tree.Edge:
        arrow, target, *clauses = parts
        if clauses:
            clauses = [_setting(clause) if isinstance(clause, tree.Attribute) else clause for clause in clauses]
            _refuse_repeats((_clause_name(clause), clause.span) for clause in clauses)
        return tree.Edge(_span(arrow, parts[-1]), target, clauses)

    def when(self, parts: Parts) -> tree.When:
        return tree.When(_span(*parts), parts[1])

    def unmet(self, parts: Parts) -> tree.Else:
        keyword, mode, hint = parts
        if mode not in ("disable", "hide", "default"):
            remedy = did_you_mean(mode, ("disable", "hide")) or 'write else disable "why", or else hide'
            raise LineFault("STORY_SYNTAX", f"{shown(mode)} cannot follow 'else'", mode, remedy)
        return tree.Else(_span(keyword, hint or mode), str(mode), hint)

    def once(self, parts: list[Token]) -> tree.Setting:
        return tree.Setting(_span(parts[0]), "once", True)

    def weight(self, parts: list[Token]) -> tree.Setting:
        return tree.Setting(_span(*parts), "weight", loose_value(parts[1]))

    # Flags and conditions

    def assignment(self, parts: list[Token]) -> tree.Assignment:
        flag, sign, word = parts
        value = _literal(word)
        if sign != "=" and type(value.value) not in (int, float):
            raise LineFault("STORY_VALUE", f"{sign} needs a number", word, "only numbers can be added")
        return tree.Assignment(_span(flag, word), _name(flag), str(sign), value)

    def flip(self, parts: Parts) -> tree.Flip:
        return tree.Flip(_span(*parts), parts[1], str(parts[0]))

    def any_of(self, parts: Parts) -> tree.Group:
        return tree.Group(_span(parts[0], parts[-1]), "any", parts)

    def all_of(self, parts: Parts) -> tree.Group:
        return tree.Group(_span(parts[0], parts[-1]), "all", parts)

    def group_of_one(self, parts: Parts) -> tree.Group:
        return tree.Group(_span(parts[0], parts[2]), _without_mark(parts[0]), [parts[1]])

    def parenthesized(self, parts: Parts) -> tree.Parenthesized:
        return tree.Parenthesized(_span(parts[0], parts[2]), parts[1])

    def negation(self, parts: Parts) -> tree.Not:
        return tree.Not(_span(*parts), parts[1])

    def truth(self, parts: list[Token]) -> tree.Truth:
        flag = _tested_flag(parts[0])
        return tree.Truth(flag.span, flag)

    def comparison(self, parts: list[Token]) -> tree.Comparison:
        flag, sign, value = parts
        return tree.Comparison(_span(flag, value), _tested_flag(flag), str(sign), _literal(value))

    def presence(self, parts: Parts) -> tree.Presence:
        flag, negated, state = parts
        if state not in ("set", "unset"):
            raise LineFault("STORY_SYNTAX", "'is' goes with 'set' or 'unset'", state, "to compare, write == or !=")
        return tree.Presence(_span(flag, state), _tested_flag(flag), (state == "set") == (negated is None))

    # Names, texts and values

    def name(self, parts: list[Token]) -> tree.Name:
        return _name(parts[0])

    def string(self, parts: list[Token]) -> tree.Literal:
        return tree.Literal(_span(parts[0]), spelling(parts[0]))

    def key(self, parts: list[Token]) -> tree.Key:
        return tree.Key(_span(*parts), spelling(parts[1]))

    def runs(self, parts: Parts) -> tree.Runs:
        return tree.Runs(_span(parts[0], parts[-1]), parts[1:-1])

    def run(self, parts: list[Token]) -> tree.Run:
        *words, string = parts
        styles = [_style(word) for word in words]
        text = spelling(string)
        _refuse_repeats((name, word) for (name, _), word in zip(styles, words, strict=True))
        return tree.Run(_span(parts[0], string), text, dict(styles))

    def attribute(self, parts: Parts) -> tree.Attribute:
        return tree.Attribute(_span(*parts), _without_mark(parts[0]), parts[1])

    def object(self, parts: Parts) -> tree.Literal:
        members = parts[1:-1]
        _refuse_repeats((key.text, key.span) for key, _ in members)
        return tree.Literal(_span(parts[0], parts[-1]), {key.text: literal.value for key, literal in members})

    def member(self, parts: Parts) -> tuple[tree.Name, tree.Literal]:
        return _name(parts[0]), parts[1]

    def array(self, parts: Parts) -> tree.Literal:
        return tree.Literal(_span(parts[0], parts[-1]), [literal.value for literal in parts[1:-1]])

    def scalar(self, parts: list[Token]) -> tree.Literal:
        return _literal(parts[0])


def _span(first: Any, last: Any = None) -> Span:
    """From the start of one token or part to the end of another."""
    start: Any = first if type(first) is Token else first.span
    end: Any = start if last is None else last if type(last) is Token else last.span
    return Span(start.line, start.column, end.end_line, end.end_column)


def _name(word: Token) -> tree.Name:
    return tree.Name(_span(word), spelling(word))


def _literal(word: Token) -> tree.Literal:
    return tree.Literal(_span(word), strict_value(word))


def _without_mark(word: Token) -> str:
    """`Tom :`, `ms=` or `all(` without its last character."""
    return word[:-1].rstrip()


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


def _clause_name(clause: tree.When | tree.Else | tree.Setting) -> str:
    return "if" if isinstance(clause, tree.When) else "else" if isinstance(clause, tree.Else) else clause.name


def _style(word: Token) -> tuple[str, str | bool]:
    if word == "bold":
        return "bold", True
    if word not in _COLORS:
        remedy = did_you_mean(word, ("bold", *_COLORS)) or f"use bold, {', '.join(_COLORS)}"
        raise LineFault("STORY_VALUE", f"{shown(word)} is not a style", word, remedy)
    return "color", str(word)


def _tested_flag(word: Token) -> tree.Name:
    if type(loose_value(word)) is not str:
        remedy = f"put the flag first, as in coins >= 3; a flag of this name is written `{word[:40]}`"
        raise LineFault("STORY_SYNTAX", f"a condition tests a flag, and {shown(word)} is a value", word, remedy)
    return _name(word)
