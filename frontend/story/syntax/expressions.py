"""Makes the syntax tree's nodes for conditions and values. The grammar has one ladder for both, and this parts them."""

from typing import Any

from lark import Token, Transformer

from . import tree
from .tree import Span
from .words import LineFault, loose_value, shown, spelling

Parts = list[Any]


class ExpressionBuilder(Transformer[Token, list[tree.Graph]]):
    def any_of(self, parts: Parts) -> tree.Group:
        return tree.Group(span_of(parts[0], parts[-1]), "any", [*map(as_condition, parts)])

    def all_of(self, parts: Parts) -> tree.Group:
        return tree.Group(span_of(parts[0], parts[-1]), "all", [*map(as_condition, parts)])

    def group_of_one(self, parts: Parts) -> tree.Group:
        return tree.Group(span_of(parts[0], parts[2]), parts[0][:-1], [as_condition(parts[1])])

    def parenthesized(self, parts: Parts) -> Any:
        """Around a value, the tree's shape says all that the brackets did."""
        opening, inner, closing = parts
        return tree.Parenthesized(span_of(opening, closing), inner) if isinstance(inner, tree.Condition) else inner

    def negation(self, parts: Parts) -> tree.Not:
        return tree.Not(span_of(*parts), as_condition(parts[1]))

    def comparison(self, parts: Parts) -> tree.Comparison:
        left, sign, right = parts
        return tree.Comparison(span_of(left, right), as_expression(left), str(sign), as_expression(right))

    def presence(self, parts: Parts) -> tree.Presence:
        word, negated, state = parts
        if state not in ("set", "unset"):
            raise LineFault("STORY_SYNTAX", "'is' goes with 'set' or 'unset'", state, "to compare, write == or !=")
        as_condition(operand_of(word))
        return tree.Presence(span_of(word, state), name_of(word), (state == "set") == (negated is None))

    def arithmetic(self, parts: Parts) -> tree.Arithmetic:
        left, sign, right = parts
        return tree.Arithmetic(span_of(left, right), as_expression(left), str(sign), as_expression(right))

    def negative(self, parts: Parts) -> tree.Negative:
        return tree.Negative(span_of(*parts), as_expression(parts[1]))

    def visits(self, parts: Parts) -> tree.Visits:
        return tree.Visits(span_of(parts[0], parts[2]), parts[1])

    def operand(self, parts: list[Token]) -> tree.Literal | tree.Name:
        return operand_of(parts[0])


def span_of(first: Any, last: Any = None) -> Span:
    """From the start of one token or part to the end of another."""
    start: Any = first if type(first) is Token else first.span
    end: Any = start if last is None else last if type(last) is Token else last.span
    return Span(start.line, start.column, end.end_line, end.end_column)


def name_of(word: Token) -> tree.Name:
    return tree.Name(span_of(word), spelling(word))


def operand_of(word: Token) -> tree.Literal | tree.Name:
    value = loose_value(word)
    is_name = type(value) is str and word.type != "STRING"
    return tree.Name(span_of(word), value) if is_name else tree.Literal(span_of(word), value)


def as_condition(part: tree.Condition | tree.Expression) -> tree.Condition:
    if isinstance(part, tree.Name | tree.Visits):
        return tree.Truth(part.span, part)
    if isinstance(part, tree.Condition):
        return part
    if isinstance(part, tree.Literal) and type(part.value) is not str:
        word = str(part.value).lower()
        remedy = f"compare a flag with it, as in coins >= 3; a flag of this name is written `{word[:40]}`"
        raise LineFault("STORY_SYNTAX", f"a condition tests a flag, and {shown(word)} is a value", part.span, remedy)
    raise LineFault("STORY_SYNTAX", "this is a value, not a condition", part.span, "compare it, as in coins + 1 >= 3")


def as_expression(part: tree.Condition | tree.Expression) -> tree.Expression:
    if isinstance(part, tree.Condition):
        remedy = "keep its truth in a flag first, as in: set rich = coins > 3"
        raise LineFault("STORY_SYNTAX", "this is a condition, and a value must stand here", part.span, remedy)
    return part
