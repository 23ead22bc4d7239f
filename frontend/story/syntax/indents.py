"""What indents mean: the lines that are deeper than an `if`, `elif`, `else` or an option with no target are its block.

Anywhere else they mean nothing.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from . import tree
from .words import LineFault


class Indent(NamedTuple):
    """Its width in an editor with narrow tabs, and in one with wide tabs."""

    narrow: int
    wide: int

    @staticmethod
    def of(line: str) -> "Indent":
        space = line[: len(line) - len(line.lstrip())].replace("\u3000", "  ")
        return Indent(len(space.expandtabs(2)), len(space.expandtabs(8)))

    def is_under(self, other: "Indent") -> bool:
        return self.narrow > other.narrow or self.wide > other.wide

    def is_ambiguous_under(self, other: "Indent") -> bool:
        return (self.narrow > other.narrow) != (self.wide > other.wide)


def mixed_indents(opening_line: int) -> LineFault:
    message = f"tabs and spaces are mixed, so whether this stands under line {opening_line} depends on the editor"
    return LineFault("STORY_INDENT", message, remedy="indent both lines with spaces, or both with tabs")


def misleading_indents(body: Sequence[tree.Statement], source: list[str]) -> Iterator[tuple[tree.Statement, LineFault]]:
    """The lines that would not do what their indents suggest."""

    def indent(statement: tree.Statement) -> Indent:
        return Indent.of(source[statement.line.span.line - 1])

    for above, statement in pairwise(body):
        if isinstance(statement, tree.Branch) and isinstance(above, tree.Branch) and statement.keyword != "if":
            if indent(above).is_under(indent(statement)):
                message = f"this does not line up with the '{above.keyword}' on line {above.line.span.line}"
                yield statement, LineFault("STORY_INDENT", message, remedy="give the two the same indent")
        elif isinstance(above, tree.Choice) and any(option.block is not None for option in above.options):
            last = above.options[-1]
            if isinstance(last, tree.Option) and (
                fault := _below_the_last_option(last, *map(indent, (above, last, statement)))
            ):
                yield statement, fault
    for statement in body:
        for owner in statement.options if isinstance(statement, tree.Choice) else [statement]:
            if owner.block:
                yield from misleading_indents(owner.block, source)


def _below_the_last_option(
    option: tree.Option, of_choice: Indent, of_option: Indent, of_line: Indent
) -> LineFault | None:
    if option.block is None and of_line.is_under(of_option):
        remedy = "take the target off the option, and end its lines with -> node; or move this line to the left"
        return LineFault("STORY_INDENT", "an option with a target has no lines under it", remedy=remedy)
    if option.block == [] and of_line.is_under(of_choice):
        remedy = "indent it further if it is the option's; or line it up with choice, to play it after any option"
        return LineFault(
            "STORY_INDENT", "this line is neither under the option above nor below the choice", remedy=remedy
        )
    return None
