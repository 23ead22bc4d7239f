"""Reads statements' operands. After a fault each method goes on with a placeholder, so that the others are found."""

from collections.abc import Sequence

from lark import Token

from ...middle.bytecode.values import INT, INT_MAX, INT_MIN, NAME, Value
from .notes import true_words
from .shapes import Shapes
from .source import PasSource
from .tree import Statement
from .words import shown, value_of

U32, U64 = range(2**32), range(2**64)


class Operands:
    """The grammar has seen to their number and kinds. A statement that was left out is None, and gives the default."""

    def __init__(self, source: PasSource, shapes: Shapes) -> None:
        self.source, self.shapes = source, shapes

    def words(self, statement: Statement | None) -> Sequence[Token]:
        """No words, if the statement has a fault."""
        if statement is None:
            return ()
        if statement.fault:
            if statement.fault.diagnostic:
                self.source.report(statement.fault.diagnostic)
            return ()
        words = true_words(statement)
        if len(words) > len(statement.words) and "FLAGS" not in self.shapes.by_rule[statement.rule].modifiers:
            flags = next(word for word in words if word.type == "FLAGS")
            self.source.fault("PAS_OPERANDS", f"{flags} cannot stand here", flags, "delete it")
            return statement.words
        return words

    def check(self, statement: Statement | None) -> None:
        """Reports the fault of a statement whose words are not needed."""
        self.words(statement)

    def name(self, word: Token) -> str:
        if word.type in ("BOOL_BYTE", "FLAGS"):  # only an exact note gets these past the grammar
            self.source.fault("PAS_OPERANDS", f"{word} is not a name", word)
        kind, name = value_of(word.type, word.value)
        return str(name if kind == NAME else word.value)  # None is a type's name

    def one_name(self, statement: Statement | None) -> str:
        words = self.words(statement)
        return self.name(words[0]) if words else ""

    def declaration(self, statement: Statement, **bits: int) -> tuple[list[str], int]:
        """The names, and the flags that the modifiers after them give. `bits` has each modifier's, by its terminal."""
        words, count = self.words(statement), self.shapes.by_rule[statement.rule].required
        flags = 0
        for word in words[count:]:
            flags = value_of(word.type, word.value).data if word.type == "FLAGS" else flags | bits.get(word.type, 0)
        return [self.name(word) for word in words[:count]] or [""] * count, flags

    def string(self, statement: Statement | None) -> str:
        words = self.words(statement)
        return str(self.value(words[0]).data) if words else ""

    def number(self, statement: Statement | None, allowed: range) -> int:
        words = self.words(statement)
        return self.in_range(words[0], allowed) if words else 0

    def in_range(self, word: Token, allowed: range) -> int:
        number: int = value_of(word.type, word.value).data
        if number in allowed:
            return number
        message = f"{shown(word)} is not a whole number from {allowed[0]:,} to {allowed[-1]:,}"
        self.source.fault("PAS_RANGE", message, word)
        return 0

    def value(self, word: Token) -> Value:
        value = value_of(word.type, word.value)
        if value.kind == INT and not INT_MIN <= value.data <= INT_MAX:
            if "x" in word.lower() and value.data in U32:
                return Value(INT, value.data - 2**32)  # hex gives the bits, as in a form id
            self.source.fault("PAS_RANGE", f"{word} does not fit in Papyrus's 32-bit int", word)
        return value
