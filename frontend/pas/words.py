"""What a word of Papyrus assembly stands for, or why it stands for nothing."""

import math
import re
import unicodedata
from functools import lru_cache

from ...middle.bytecode.pas_syntax import ESCAPE, ESCAPES, KEYWORDS
from ...middle.bytecode.values import BOOL, FLOAT, INT, NAME, STRING, Value, bits_float, float_bits
from ...middle.text import has_undecoded

FLAGS = -1  # the kind of the word `flags(0x84)`

_SHOWN = 40  # characters of a word, in a message
_MAX_DIGITS = 40
_BY_BITS = {"FLOAT_BITS": FLOAT, "BOOL_BYTE": BOOL, "FLAGS": FLAGS}
_CURLY_QUOTES = "“”„‘’«»「」＂'"

# The terminals that can match and yet have no value.
LITERALS = frozenset({"STRING", "QUOTED_NAME", "UNESCAPED_STRING", "INTEGER", "DECIMAL", *_BY_BITS})


class BadWord(Exception):
    """`offset` counts from the word's start."""

    def __init__(self, code: str, message: str, remedy: str = "", offset: int = 0) -> None:
        self.code, self.message, self.remedy, self.offset = code, message, remedy, offset


@lru_cache(maxsize=1 << 12)  # a script uses few words, many times
def value_of(terminal: str, word: str) -> Value:
    """An int may be of any size: what fits depends on where it stands. Raises BadWord, for one of LITERALS."""
    match terminal:
        case "STRING" | "QUOTED_NAME":
            return Value(STRING if terminal == "STRING" else NAME, ESCAPE.sub(_unescaped, word[1:-1]))
        case "UNESCAPED_STRING":
            opened = word.lstrip()[1:]
            if not opened.endswith('"'):
                raise BadWord("PAS_SYNTAX", "this string has no closing quote")
            return Value(STRING, opened[:-1])
        case "INTEGER":
            if len(word) > _MAX_DIGITS:
                raise _out_of_range(word, "Papyrus's 32-bit int")
            return Value(INT, int(word, 16 if "x" in word.lower() else 10))
        case "DECIMAL":
            bits = float_bits(float(word))
            if math.isinf(bits_float(bits)):
                raise _out_of_range(word, "Papyrus's 32-bit float")
            return Value(FLOAT, bits)
        case "FLOAT_BITS" | "BOOL_BYTE" | "FLAGS":
            bits = int(word[word.index("(") + 1 : -1], 16)
            if terminal != "FLOAT_BITS" and bits > 0xFF:
                raise _out_of_range(word, "a byte")
            return Value(_BY_BITS[terminal], bits)
    return KEYWORDS.get(word.lower()) or Value(NAME, word)


def shown(word: str) -> str:
    """As a message quotes it."""
    return word.strip()[:_SHOWN]


def _out_of_range(word: str, what: str) -> BadWord:
    return BadWord("PAS_RANGE", f"{shown(word)} does not fit in {what}")


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1] in ESCAPES:
        return ESCAPES[escape[1]]
    if len(escape[1]) > 1 and (code := int(escape[1][2:-1], 16)) <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF:
        return chr(code)
    remedy = r"write a backslash as \\; the other escapes are \n, \t and \""
    raise BadWord("PAS_SYNTAX", f"{escape[0]} is not an escape", remedy, 1 + escape.start())


def explain(word: str, rest_of_line: str, is_first: bool) -> BadWord:
    """The likeliest reason why a word is none that the grammar knows, or cannot start a line."""
    word = shown(word)
    if word[0] == '"' and not is_first:
        if closed := re.match(r'"(?:[^"\\]++|\\.)*+"', rest_of_line):
            remedy = r"write a quote inside a string as \""
            return BadWord("PAS_SYNTAX", "there is no space after this string", remedy, closed.end())
        message, remedy = "this string has no closing quote", r"end it on the same line; write a line break as \n"
    elif re.fullmatch(r"[-+]?\d+,\d+", word):
        message, remedy = f"'{word}' has a comma in it", "write a decimal with a point, and spaces between operands"
    elif has_undecoded(word):
        message, remedy = "this word has bytes that are not text", "name the file's code page with --encoding"
    elif odd := re.search(r"[^\w:#\[\].+-]", word):
        return _stray_character(odd[0], odd.start())
    elif is_first:
        message, remedy = f"a line cannot start with '{word}'", "start it with a directive, instruction or label"
    else:
        message, remedy = f"'{word}' is not a name, number or string", "write one statement a line"
    return BadWord("PAS_SYNTAX", message, remedy)


def _stray_character(char: str, offset: int) -> BadWord:
    name = "" if char.isascii() else f" ({unicodedata.name(char, 'an unknown character').lower()})"
    plain = unicodedata.normalize("NFKC", char)
    if char in _CURLY_QUOTES:
        remedy = 'put a string in straight double quotes: "like this"'
    elif plain == ",":
        remedy = "put only spaces between operands"
    elif plain in "/{;":
        remedy = "a comment starts with ;"
    else:
        remedy = f"type it as '{plain}'" if plain != char else ""
    return BadWord("PAS_SYNTAX", f"'{char}'{name} cannot stand here", remedy, offset)
