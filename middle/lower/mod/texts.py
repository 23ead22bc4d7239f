"""A story's texts as a message box takes them.

A message's words are fixed in the plugin, and only numbers can be filled in. So a text has a *variant* for each value
of its *unknowns*: the strings and truths in it, and whether a number is too large for a float.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ... import text as game_text
from ...bytecode.values import INT_MIN
from ...graph import ir
from ...graph.expressions import Arithmetic, Comparison, Condition, Expression, Read, has_values, pieces_of
from ...graph.ir import FlagValue, Text
from ...graph.spelling import spelled
from ...rich.link import Linked
from ..cells import LoweringError

MAX_BOX_BYTES = 1000  # Skyrim crashes past 1,023
PAGE_BYTES = 600  # about the longest box in real mods
MAX_NUMBERS = 9  # that Message.Show takes
EXACT = 2**24  # up to which a float holds every whole number
LOW_DIGITS = 100_000  # a larger number is shown as its quotient and remainder by this

_PAGE_LINES = 12
_FORMATS = {"whole": "%.0f", "high": "%.0f", "low": "%05.0f"}
_MAX_NUMBER_LENGTH = len(str(INT_MIN))
_WORD = re.compile(r"\s*\S+|\s+")
_SENTENCE_END = re.compile(r"""[.!?…。！？]["'”’」)]*$""")
# The game takes `<…>` for a name to fill in, or for markup, and has no way to escape it.
_FOR_MARKUP = {"<": "‹", ">": "›"}
_FOR_SIGNS = {
    "→": "»",
    "←": "«",
    "−": "-",
    "‑": "-",
    "―": "—",
    "\u2009": " ",
    "\u202f": " ",
}  # that a code page may lack

Pieces = Sequence[Any]  # strings and expressions
Values = Mapping[Any, FlagValue]  # of unknowns


class Case(NamedTuple):
    test: Condition | None  # None for the last
    value: FlagValue


class Number(NamedTuple):
    expression: Expression
    part: Literal["whole", "high", "low"]


class Chunk(NamedTuple):
    """What no page break divides, or a whole page."""

    text: str = ""
    numbers: tuple[Number, ...] = ()
    size: int = 0  # in bytes, whether its numbers are filled in or not


def pieces(text: Text | None) -> list[Any]:
    return [*pieces_of(text)] if has_values(text) else [ir.plain_text(text)]


def joined(chunks: Iterable[Chunk]) -> Chunk:
    texts, numbers, sizes = zip(Chunk(), *chunks, strict=True)
    return Chunk("".join(texts), tuple(number for own in numbers for number in own), sum(sizes))


@dataclass
class Texts:
    story: Linked
    encoding: str

    @cached_property
    def _lacking(self) -> dict[str, str]:
        return {"\0": " "} | {
            sign: other for sign, other in _FOR_SIGNS.items() if not sign.encode(self.encoding, "ignore")
        }

    def stand_ins(self, words: str) -> dict[str, str]:
        """For those of its characters that the game cannot be given."""
        possible = self._lacking | _FOR_MARKUP if "<" in words else self._lacking
        return {character: other for character, other in possible.items() if character in words}

    def plain(self, words: str) -> str:
        """Raises LoweringError."""
        self.encoded(shown := words.translate(str.maketrans(self.stand_ins(words))))
        return shown

    def unknowns(self, text: Pieces) -> dict[Any, list[Case]]:
        return {piece: cases for piece in text if not isinstance(piece, str) and (cases := self._cases(piece))}

    def _cases(self, piece: Expression) -> list[Case]:
        if not isinstance(piece, Read) or type(piece.default) is int:
            is_small = {"all": [Comparison("ge", piece, -EXACT), Comparison("le", piece, EXACT)]}
            return [Case(is_small, False), Case(None, True)] if self._largest(piece) > EXACT else []
        assert piece.default is not None
        values = [False, True] if type(piece.default) is bool else self.story.strings[piece.flag]
        tests = (Case({"flag": piece.flag, "op": "eq", "value": v}, v) for v in values if v != piece.default)
        return [*tests, Case(None, piece.default)]

    def _largest(self, number: Expression) -> int:
        match number:
            case Read(flag):
                return max(map(abs, self.story.variables[flag].bounds or [INT_MIN]))
            case Arithmetic(sign, left, right):
                one, other = self._largest(left), self._largest(right)
                return {"*": one * other, "/": one, "%": min(one, other)}.get(sign, one + other)
        assert type(number) is int
        return abs(number)

    def longest(self, text: Pieces) -> Values:
        """The values that make it longest."""
        unknowns = self.unknowns(text)
        words = {piece: [case.value for case in unknowns[piece]] for piece in filter(_is_word, unknowns)}
        longest = {piece: max(own, key=lambda value: len(spelled(value).encode())) for piece, own in words.items()}
        return dict.fromkeys(unknowns, True) | longest

    def label(self, text: Pieces, values: Values) -> str:
        """For a button, which has no numbers, and in which `%` is plain."""
        words = self.plain("".join(piece if isinstance(piece, str) else spelled(values[piece]) for piece in text))
        return words if words.strip() else "..."

    def encoded(self, words: str) -> bytes:
        try:
            return game_text.encode(words, self.encoding)
        except UnicodeEncodeError as error:
            cause = f"a plugin in {self.encoding} cannot hold '{error.object[error.start]}'"
            remedy = "write another; or, for a game that is not in English, give --plugin-encoding utf-8"
            raise LoweringError(cause, remedy) from None

    def literal(self, words: str) -> Chunk:
        escaped = words.replace("%", "%%")
        return Chunk(escaped, (), len(self.encoded(escaped)))

    def chunks(self, text: Pieces, values: Values) -> Iterator[Chunk]:
        for piece in text:
            if isinstance(piece, str) or _is_word(piece):
                words = self.plain(piece if isinstance(piece, str) else spelled(values[piece]))
                for word in _WORD.findall(words):  # some languages have no spaces
                    is_long = (chunk := self.literal(word)).size > PAGE_BYTES // 4
                    yield from map(self.literal, word) if is_long else [chunk]
            else:
                parts: Any = ("high", "low") if values.get(piece) else ("whole",)
                numbers = tuple(Number(piece, part) for part in parts)
                yield Chunk("".join(_FORMATS[part] for part in parts), numbers, _MAX_NUMBER_LENGTH)

    def pages(self, text: Pieces, values: Values, most_numbers: int = MAX_NUMBERS) -> list[Chunk]:
        pages, page, size, numbers, lines = [], list[Chunk](), 0, 0, 0
        for chunk in self.chunks(text, values):
            more_numbers, more_lines = len(chunk.numbers), chunk.text.count("\n")
            while page and (
                size + chunk.size > PAGE_BYTES
                or numbers + more_numbers > most_numbers
                or lines + more_lines >= _PAGE_LINES
            ):
                cut = _best_break(page, chunk)
                pages.append(joined(page[:cut]))
                rest = joined(page := page[cut:])
                size, numbers, lines = rest.size, len(rest.numbers), rest.text.count("\n")
            page.append(chunk)
            size, numbers, lines = size + chunk.size, numbers + more_numbers, lines + more_lines
        pages.append(joined(page))
        trimmed = (each._replace(text=each.text.lstrip()) if at else each for at, each in enumerate(pages))
        return [each for each in trimmed if each.text.strip()] or [Chunk()]


def _is_word(piece: Expression) -> bool:
    return isinstance(piece, Read) and type(piece.default) is not int


def _best_break(page: list[Chunk], following: Chunk) -> int:
    """In its second half: before a paragraph, after a sentence, or else at a space."""
    chunks = [*page, following]

    def rank(at: int) -> tuple[bool, bool, bool, int]:
        is_space = chunks[at].text[:1].isspace()
        ends = _SENTENCE_END.search(chunks[at - 1].text) and (is_space or not chunks[at - 1].text.isascii())
        return is_space and "\n" in chunks[at].text, bool(ends), is_space, at

    return max(range(len(page) // 2 + 1, len(page) + 1), key=rank)
