"""Finds and reads the string tables of a localised plugin: beside it in `Strings`, or in an archive."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...middle.diagnostics import Diagnostic, PexgraphError, Place, refusal, warning
from ...middle.limits import MAX_STRING_TABLE_BYTES, MAX_STRING_TABLE_ENTRIES
from ...middle.plugin.texts import ENGLISH, WESTERN, is_english
from ..archive import ArchivedFile, list_files
from ..mapped import list_folder, mapped

_FOLDER = "strings"
_KINDS = (".strings", ".dlstrings", ".ilstrings")
_PAIR = struct.Struct("<II")  # the header: entries, and bytes of text. An entry: its id, and its offset in the text
_LENGTH_SIZE = 4  # before each text, except in .strings. Some tools count it wrongly, so the final NUL decides
_DAMAGED = "the string table is damaged: get a fresh copy"

_File = Path | ArchivedFile


class StringTables:
    """One plugin's, in one language. Nothing is looked for or read before a text is asked for."""

    def __init__(self, plugin: Path, masters: Sequence[str], language: str, encoding: str | None) -> None:
        """`encoding` is that of the names in archives."""
        self.plugin, self.masters, self.language, self.encoding = plugin, masters, language, encoding or WESTERN
        self._tables: dict[str, _Table | None] = {}  # by kind
        self._missing: defaultdict[str, set[int]] = defaultdict(set)
        self._languages: set[str] = set()  # all that there are, once a table has been sought in vain

    def look_up(self, kind: str, number: int) -> bytes | None:
        """Raises PexgraphError."""
        if kind not in self._tables:
            self._tables[kind] = self._open(kind)
        table = self._tables[kind]
        found = table.text(number) if table else None
        if found is None:
            self._missing[kind].add(number)
        return found

    def warnings(self) -> list[Diagnostic]:
        found, absent = [], []
        for kind, numbers in sorted(self._missing.items()):
            if table := self._tables[kind]:
                more = f" and {len(numbers) - 1:,} more" if len(numbers) > 1 else ""
                message = f"this lacks the text 0x{min(numbers):X}{more} of {self.plugin.name}; a key stands for each"
                remedy = "take the plugin and its string tables from the same version of the mod"
                found.append(warning("STRINGS_MISSING", message, Place(table.file), remedy))
            else:
                absent.append(f"{self.plugin.stem}_{self.language}{kind.upper()}")
        return [*found, self._absent(absent)] if absent else found

    def _absent(self, names: list[str]) -> Diagnostic:
        message = f"keys stand for this plugin's texts, since there is no {' or '.join(names)}"
        remedy = "put the mod's Strings folder, or its archive, beside the plugin"
        if self._languages:
            message += f"; its tables are in {', '.join(sorted(self._languages))}"
        if self._languages - set(self._spellings()):
            remedy = f"choose one of those with --plugin-language, or {remedy}"
        return warning("STRINGS_MISSING", message, Place(str(self.plugin)), remedy)

    def _spellings(self) -> Sequence[str]:
        return ENGLISH if is_english(self.language) else [self.language.lower()]

    def _open(self, kind: str) -> "_Table | None":
        pattern = re.compile(rf"{_FOLDER}/{re.escape(self.plugin.stem)}_([^_/]+)(\.\w+)", re.IGNORECASE)
        for name, file in self._files():
            if (match := pattern.fullmatch(name)) and match[2].lower() in _KINDS:
                self._languages.add(language := match[1].lower())
                if language in self._spellings() and match[2].lower() == kind:
                    return _Table(*_read(file), has_lengths=kind != ".strings")
        return None

    def _files(self) -> Iterator[tuple[str, _File]]:
        """With their paths in the game. As there, a loose file comes before an archive's."""
        beside = list_folder(self.plugin.parent)
        for folder in beside:
            if folder.name.lower() == _FOLDER and folder.is_dir():
                yield from ((f"{_FOLDER}/{file.name}", file) for file in list_folder(folder))
        # A game loads the archives that are named after a plugin. Skyrim's own hold the tables of its add-ons too.
        for stem in (self.plugin.stem, *(master.rpartition(".")[0] for master in self.masters)):
            pattern = re.compile(rf"{re.escape(stem)}( - .*)?\.(bsa|ba2)", re.IGNORECASE)
            for archive in beside:
                if pattern.fullmatch(archive.name):
                    yield from ((file.name, file) for file in list_files(archive, _KINDS, self.encoding))


def _read(file: _File) -> tuple[str, bytes]:
    """Its name in messages, and its bytes."""
    if isinstance(file, ArchivedFile):
        return f"{file.archive}/{file.name}", file.read(MAX_STRING_TABLE_BYTES, "a string table")
    with mapped(file, MAX_STRING_TABLE_BYTES) as data:
        return str(file), data[:]


class _Table:
    def __init__(self, file: str, data: bytes, has_lengths: bool) -> None:
        self.file, self.data = file, data
        if len(data) < _PAIR.size:
            raise self.damaged(0, "the file ends inside its header" if data else "the file is empty")
        count, size = _PAIR.unpack_from(data)
        if count > MAX_STRING_TABLE_ENTRIES:
            raise self.damaged(0, f"the table has {count:,} entries; the limit is {MAX_STRING_TABLE_ENTRIES:,}")
        start = _PAIR.size * (1 + count)
        if start + size > len(data):
            raise self.damaged(len(data), f"the file is cut off: its header gives it {start + size:,} bytes")
        self.offsets: dict[int, int] = dict(_PAIR.iter_unpack(data[_PAIR.size : start]))
        self.first_text = start + _LENGTH_SIZE * has_lengths

    def text(self, number: int) -> bytes | None:
        if number not in self.offsets:
            return None
        start = self.first_text + self.offsets[number]
        end = self.data.find(b"\0", start)
        if end < 0:
            raise self.damaged(min(start, len(self.data)), f"the text 0x{number:X} does not end within the file")
        return self.data[start:end]

    def damaged(self, offset: int, message: str) -> PexgraphError:
        return refusal("STRINGS_DAMAGED", message, Place(self.file, offset=offset), _DAMAGED)
