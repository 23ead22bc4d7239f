"""Game strings as Unicode, without losing a byte.

A byte that does not decode becomes a *mark*, the private-use character U+10FE00 + byte. Unlike Python's lone
surrogates, marks are valid in UTF-8 and JSON, so every form can carry them.
"""

import re
import unicodedata

DEFAULT_ENCODING = "utf-8"

_TO_MARK = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_FROM_MARK = {mark: surrogate for surrogate, mark in _TO_MARK.items()}
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")
_MARK = re.compile("[\U0010fe80-\U0010feff]")


def decode(raw: bytes, encoding: str) -> str:
    text = raw.decode(encoding, "surrogateescape")
    if text.isascii():
        return text
    text = text.translate(_TO_MARK)
    # Some code pages spell a character in two ways. Only marks keep the rarer spelling.
    return text if encode(text, encoding) == raw else raw.decode("ascii", "surrogateescape").translate(_TO_MARK)


def encode(text: str, encoding: str) -> bytes:
    """Raises UnicodeEncodeError for a character that the encoding lacks."""
    return (text if text.isascii() else text.translate(_FROM_MARK)).encode(encoding, "surrogateescape")


def has_undecoded(text: str) -> bool:
    return not text.isascii() and _MARK.search(text) is not None


def is_usable_encoding(encoding: str) -> bool:
    """Whether it exists and keeps ASCII as it is, as names in a script need."""
    sample = "Az09_:+-~\\"
    try:
        return sample.encode(encoding) == sample.encode("ascii") and bool(decode(bytes(range(256)), encoding))
    except (LookupError, ValueError):
        return False


def cells(text: str) -> int:
    """The width in a fixed-width font."""
    if text.isascii():
        return len(text)
    return len(text) + sum(unicodedata.east_asian_width(c) in "WF" for c in _BEYOND_ASCII.findall(text))
