"""What the grammar says of each statement, read from its rules for the sake of messages and of `fmt`."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

from lark import Lark

_USAGE = {"text": '"TEXT"'}


@dataclass(slots=True)
class Shape:
    """`opener` and `closer` are names of terminals, as are the keys of `holds`."""

    directive: str = ""  # as it should be spelled
    opener: str = ""
    closer: str = ""  # only a block has one
    operands: list[str] = field(default_factory=list)  # their rules
    required: int = 0  # how many of them
    modifiers: list[str] = field(default_factory=list)  # what may follow them, in any order
    holds: "dict[str, Shape]" = field(default_factory=dict)

    @property
    def usage(self) -> str:
        operands = [_USAGE.get(operand, operand.upper()) for operand in self.operands]
        # A terminal's name is in upper case and stands for itself; a rule's is in lower case and for the user's word.
        modifiers = [f"[{modifier.swapcase()}]" for modifier in self.modifiers if modifier != "FLAGS"]
        return " ".join([self.directive, *operands, *modifiers])


class Shapes:
    def __init__(self, parser: Lark) -> None:
        # By terminal, for every directive.
        self.spellings = {
            terminal.name: terminal.pattern.value
            for terminal in parser.terminals
            if terminal.pattern.value.startswith(".")
        }
        self.by_rule: dict[str, Shape] = {}
        self._alternatives: dict[str, list[list[str]]] = defaultdict(list)
        for rule in parser.rules:
            self._alternatives[rule.origin.name].append([symbol.name for symbol in rule.expansion])
        self.file = Shape("the file", holds=self._contents(max(self._alternatives["start"], key=len)[-1]))

    def homes(self, opener: str) -> list[Shape]:
        """The blocks that can hold a directive."""
        return [shape for shape in (self.file, *self.by_rule.values()) if opener in shape.holds]

    def _repeated(self, loop: str) -> list[str]:
        """Lark makes `(a | b)*` an optional rule of its own: `__loop: a | b | __loop a | __loop b`."""
        return [symbols[0] for symbols in self._alternatives[loop] if len(symbols) == 1]

    def _contents(self, loop: str) -> dict[str, Shape]:
        shapes = [self.by_rule.get(rule) or self._read(rule) for rule in self._repeated(loop)]
        return {shape.opener: shape for shape in shapes}

    def _read(self, rule: str) -> Shape:
        longest, shortest = max(self._alternatives[rule], key=len), min(self._alternatives[rule], key=len)
        opener, *operands = longest[: longest.index("eol")]
        shape = self.by_rule[rule] = Shape(self.spellings.get(opener, ""), opener, required=shortest.index("eol") - 1)
        if operands and operands[-1].startswith("__"):
            shape.modifiers = self._repeated(operands.pop())
        shape.operands = operands
        if block := longest[longest.index("eol") + 1 :]:
            loop, shape.closer, _ = block
            shape.holds = self._contents(loop)
        return shape


@cache
def shapes_of(parser: Lark) -> Shapes:
    return Shapes(parser)
