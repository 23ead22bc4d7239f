"""Parses one line of Papyrus assembly into words, with the grammar in grammar/pas.lark."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from lark import Token, Transformer, UnexpectedInput

from ...grammar.parsers import load_parser
from ...middle.bytecode.pas_syntax import ESCAPE, ESCAPES, KEYWORDS
from ...middle.bytecode.values import BOOL, FLOAT, INT, NAME, STRING, Value, bits_float, float_bits, literal
from ...middle.text import has_undecoded

FLAGS = -1  # the kind of the word `flags(0x84)`

_MAX_DIGITS = 40
_CURLY_QUOTES = "“”„‘’«»「」＂'"
# Most lines have only simple names, numbers and strings, which these read several times faster than the parser.
_PLAIN_NAME = r"[A-Za-z_:][\w:#\[\]]*+"
_PLAIN_OPERAND = rf'{_PLAIN_NAME}|-?[0-9]{{1,20}}+(?:\.[0-9]++)?+|"(?:[^"\\]++|\\n)*+"'
_PLAIN_LINE = re.compile(rf"(?:\.[A-Za-z]++|{_PLAIN_NAME})(?:[ \t]++(?:{_PLAIN_OPERAND}))*+")
_PLAIN_WORD = re.compile(r'"[^"]*+"|\S++')


class Word(NamedTuple):
    text: str
    value: Value  # an int may be of any size: what fits depends on where it stands
    offset: int  # from the line's first word


class Statement(NamedTuple):
    head: str  # the directive, mnemonic or label, in lower case
    words: tuple[Word, ...] = ()  # those after it


class BadWord(Exception):
    def __init__(self, code: str, message: str, offset: int, remedy: str = "") -> None:
        self.code, self.message, self.offset, self.remedy = code, message, offset, remedy


@lru_cache(maxsize=1 << 15)
def parse_statement(code: str) -> Statement:
    """Most lines of a script stand in it many times, hence the cache. Raises BadWord."""
    if not _PLAIN_LINE.fullmatch(code):
        return parse_with_grammar(code)
    head, *words = _PLAIN_WORD.finditer(code)
    return Statement(head[0].lower(), tuple([Word(word[0], _plain_value(word[0]), word.start()) for word in words]))


@lru_cache(maxsize=1 << 12)
def _plain_value(word: str) -> Value:
    if word[0] == '"':
        return Value(STRING, word[1:-1].replace(r"\n", "\n"))
    if word[0] in "-0123456789":
        return literal(float(word) if "." in word else int(word))
    return Value(*KEYWORDS.get(word.lower(), (NAME, word)))


def parse_with_grammar(code: str) -> Statement:
    try:
        statement: Statement = load_parser("pas", _Words, lexer="basic").parse(code)  # type: ignore[assignment]
    except UnexpectedInput as error:
        raise _explain(code, error.pos_in_stream or 0) from None
    return statement


def _word(token: Token, kind: int, data: object) -> Word:
    return Word(token.value, Value(kind, data), token.start_pos or 0)


def _out_of_range(token: Token, what: str) -> BadWord:
    return BadWord("PAS_RANGE", f"{token[:_MAX_DIGITS]} does not fit in {what}", token.start_pos or 0)


def _unescape(token: Token) -> str:
    def replace(escape: re.Match[str]) -> str:
        if escape[1] in ESCAPES:
            return ESCAPES[escape[1]]
        if len(escape[1]) > 1 and (code := int(escape[1][2:-1], 16)) <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF:
            return chr(code)
        remedy = r"write a backslash as \\; the other escapes are \n, \t and \""
        raise BadWord(
            "PAS_SYNTAX", f"{escape[0]} is not an escape", (token.start_pos or 0) + 1 + escape.start(), remedy
        )

    return ESCAPE.sub(replace, token[1:-1])


class _Words(Transformer[Token, Statement]):
    """Lark calls a method that is named after a terminal as it reads the token."""

    def start(self, words: list[Word]) -> Statement:
        return Statement(words[0].text.lower(), tuple(words[1:]))

    def DIRECTIVE(self, token: Token) -> Word:
        return _word(token, NAME, token.value)

    def NAME(self, token: Token) -> Word:
        return _word(token, *_plain_value(token.value))

    def STRING(self, token: Token) -> Word:
        return _word(token, STRING, _unescape(token))

    def QUOTED_NAME(self, token: Token) -> Word:
        return _word(token, NAME, _unescape(token))

    def INTEGER(self, token: Token) -> Word:
        if len(token) > _MAX_DIGITS:
            raise _out_of_range(token, "Papyrus's 32-bit int")
        return _word(token, INT, int(token, 16 if "x" in token.lower() else 10))

    def DECIMAL(self, token: Token) -> Word:
        bits = float_bits(float(token))
        if math.isinf(bits_float(bits)):
            raise _out_of_range(token, "Papyrus's 32-bit float")
        return _word(token, FLOAT, bits)

    def RAW(self, token: Token) -> Word:
        tag, _, digits = token[:-1].partition("(")
        if tag != "float" and int(digits, 16) > 0xFF:
            raise _out_of_range(token, "a byte")
        return _word(token, {"float": FLOAT, "bool": BOOL, "flags": FLAGS}[tag], int(digits, 16))


def _explain(code: str, offset: int) -> BadWord:
    word = "".join(code[offset:].split(maxsplit=1)[:1])[:_MAX_DIGITS]
    closed = re.match(r'"(?:[^"\\]++|\\.)*+"', code[offset:])
    odd = re.search(r"[^\w:#\[\].+-]", word)
    if closed and offset:
        message, remedy = "there is no space after this string", r"write a quote inside a string as \""
        offset += closed.end()
    elif word[:1] == '"' and offset:
        message, remedy = "this string has no closing quote", r"end it on the same line; write a line break as \n"
    elif re.fullmatch(r"[-+]?\d+,\d+", word):
        message, remedy = f"'{word}' has a comma in it", "write a decimal with a point, and spaces between operands"
    elif has_undecoded(word):
        message, remedy = "this word has bytes that are not text", "name the file's code page with --encoding"
    elif odd:
        char, offset = odd[0], offset + odd.start()
        shown = (
            f"'{char}'" if char.isascii() else f"'{char}' ({unicodedata.name(char, 'an unknown character').lower()})"
        )
        message = f"{shown} cannot stand here"
        plain = unicodedata.normalize("NFKC", char)
        remedy = (
            'put a string in straight double quotes: "like this"'
            if char in _CURLY_QUOTES
            else "put only spaces between operands"
            if plain == ","
            else "a comment starts with ;"
            if plain in "/{;"
            else f"type it as '{plain}'" * (plain != char)
        )
    elif offset:
        message, remedy = f"'{word}' is not a name, number or string", "write one statement a line"
    else:
        message, remedy = f"a line cannot start with '{word}'", "start it with a directive, instruction or label"
    return BadWord("PAS_SYNTAX", message, offset, remedy)
