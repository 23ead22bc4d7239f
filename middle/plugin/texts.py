"""Turns a plugin's bytes into text, and keeps note of what came out wrong."""

import codecs
import re
from typing import NamedTuple, Protocol

from .. import text
from ..diagnostics import Diagnostic, Place, warning

ENGLISH = ("english", "en")  # as Skyrim spells it, and the later games
WESTERN, _UTF8 = "cp1252", "utf-8"
_FOREIGN_WORD = re.compile(rb"[\xc0-\xd6\xd8-\xf6\xf8-\xff]{5}")  # in cp1252, a run of accented letters
_NAME_THE_ENCODING = "give the plugin's encoding with --plugin-encoding, such as utf-8, cp1252 or cp1251"


class StringId(NamedTuple):
    """Stands for a text of a localised plugin that its string tables did not supply."""

    number: int


class StringTables(Protocol):
    def look_up(self, kind: str, number: int) -> bytes | None:
        """`kind` is the suffix of the table's file, in lower case. Raises PexgraphError."""

    def warnings(self) -> list[Diagnostic]:
        """Of what was looked up and not found."""


def is_english(language: str | None) -> bool:
    return language is None or language.lower() in ENGLISH


def table_kind(record_type: bytes, field_type: bytes) -> str:
    """Which of the three string tables has a field's text."""
    is_description = field_type == b"DESC" and record_type != b"LSCR"
    if is_description or (field_type == b"CNAM" and record_type in (b"QUST", b"BOOK")):
        return ".dlstrings"
    return ".ilstrings" if record_type == b"INFO" and field_type != b"RNAM" else ".strings"


class Texts:
    """Decodes the strings of one plugin. Without an `encoding`, each kind of string has the one that the games use."""

    def __init__(
        self, file: str, encoding: str | None, language: str | None = None, tables: StringTables | None = None
    ) -> None:
        """`tables` are those of a localised plugin."""
        self.file, self.tables = file, tables
        self._given = encoding and codecs.lookup(encoding).name
        self.encoding = self._given or (WESTERN if is_english(language) else _UTF8)
        self._beyond_ascii: dict[bytes, str] = {}  # of the texts that players read
        self._bad_values: list[str] = []

    def name(self, raw: bytes) -> str:
        """What is the same in every language, such as an editor id."""
        return text.decode(raw, self._given or WESTERN)

    def value(self, raw: bytes) -> str:
        """A script property's. These are UTF-8 in every language, so a given encoding counts only where one is not."""
        value = text.decode(raw, _UTF8 if _is_utf8(raw) else self._given or _UTF8)
        if text.has_undecoded(value):
            self._bad_values.append(value)
        return value

    def shown(self, record_type: bytes, field_type: bytes, data: bytes) -> str | StringId:
        """A field that players read. Raises PexgraphError."""
        if self.tables is None:
            return self._decode(data.partition(b"\0")[0])
        number = int.from_bytes(data[:4], "little")
        raw = self.tables.look_up(table_kind(record_type, field_type), number) if number else b""
        return StringId(number) if raw is None else self._decode(raw)

    def warnings(self) -> list[Diagnostic]:
        """About what has been decoded so far."""
        found = self.tables.warnings() if self.tables else []
        if suspect := self._encoding_warning():
            found.append(suspect)
        if self._bad_values:
            cause = f"a script's property is not valid {self._given or _UTF8}, and its bytes are kept as they are"
            found.append(self._warning("TEXT_UNDECODED", cause, self._bad_values[0]))
        return found

    def _decode(self, raw: bytes) -> str:
        decoded = text.decode(raw, self.encoding)
        if not raw.isascii():
            self._beyond_ascii[raw] = decoded
        return decoded

    def _encoding_warning(self) -> Diagnostic | None:
        """Nearly any bytes are valid in a code page, so a wrong one has to be told by other signs."""
        texts, is_western = self._beyond_ascii, self.encoding == WESTERN
        in_utf8 = [raw for raw in texts if _is_utf8(raw)] if self.encoding != _UTF8 else []
        # In other code pages, a short word is valid UTF-8 now and then by chance.
        if in_utf8 and (is_western or 2 * len(in_utf8) > len(texts)):
            cause = f"some text was read as {self.encoding}, but seems to be UTF-8"
            return self._warning("TEXT_GARBLED", cause, texts[in_utf8[0]], "give --plugin-encoding utf-8")
        if undecoded := next(filter(text.has_undecoded, texts.values()), None):
            cause = f"some text is not valid {self.encoding}, and its bytes are kept as they are"
            return self._warning("TEXT_UNDECODED", cause, undecoded)
        if is_western and (foreign := next(filter(_FOREIGN_WORD.search, texts), None)):
            cause = f"some text was read as {self.encoding}, but seems to be in another alphabet"
            return self._warning("TEXT_GARBLED", cause, texts[foreign])
        return None

    def _warning(self, code: str, cause: str, example: str, remedy: str = _NAME_THE_ENCODING) -> Diagnostic:
        first_doubtful = next(at for at, character in enumerate(example) if not character.isascii())
        start = max(0, first_doubtful - 30)
        return warning(code, f"{cause}: {example[start : start + 60]}", Place(self.file), remedy)


def _is_utf8(raw: bytes) -> bool:
    try:
        raw.decode(_UTF8)
    except UnicodeDecodeError:
        return False
    return True
