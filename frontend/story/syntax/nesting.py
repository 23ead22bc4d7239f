"""How deep a line's brackets and operators go."""

from lark import Token

from ....middle.limits import MAX_NESTING
from .words import LineFault

BRACKET_DEPTHS = dict.fromkeys(("LPAR", "GROUP", "VISITS", "LSQB", "LBRACE"), 1) | dict.fromkeys(
    ("RPAR", "RSQB", "RBRACE"), -1
)
_OPERATORS = frozenset({"ADD", "MULTIPLY", "NEGATE"})
_COUNTED = frozenset({*BRACKET_DEPTHS, *_OPERATORS, "NOT"})


class Nesting:
    __slots__ = ("brackets", "nots", "operators")

    def __init__(self) -> None:
        self.brackets = self.nots = self.operators = 0

    def count(self, token: Token) -> None:
        """Raises LineFault at the first token past the limit."""
        self.nots = self.nots + 1 if token.type == "NOT" else 0
        if token.type not in _COUNTED:
            return
        self.brackets += BRACKET_DEPTHS.get(token.type, 0)
        self.operators += token.type in _OPERATORS
        if self.brackets > MAX_NESTING or self.nots > MAX_NESTING:
            raise LineFault("STORY_TOO_DEEP", f"this is nested more than {MAX_NESTING} deep", token)
        if self.operators > MAX_NESTING:
            message = f"this line has more than {MAX_NESTING} operators"
            raise LineFault("STORY_TOO_DEEP", message, token, "keep a part of the sum in a flag")
