"""Reads gettext's PO files, with polib."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import polib

from ...middle.diagnostics import PexgraphError, Place, refusal
from ...middle.language.catalog import Entry, Translation
from ..utf8 import decode_utf8

_BEFORE_STRING = re.compile(r'(?:#~\s*)?(?:(?:msgctxt|msgid|msgid_plural|msgstr(?:\[\d\])?)\s+|(?="))')
_OPEN_STRING = re.compile(r'"(?:[^"\\]|\\[ntrvbf"\\])*+')
_ENTRY_FORM = 'an entry is a line msgid "…" and a line msgstr "…", and a comment starts with #'
_LAST = 'msgid "\x04"\nmsgstr ""'  # polib drops the comments at the end of a file, so they get an entry to stand on


class PoFile(NamedTuple):
    translation: Translation
    catalog: polib.POFile  # its entries are the translation's, in order
    last_comment: str


class _Lines(str):
    """polib would also break a line at U+2028 and the like, which a text may hold."""

    def splitlines(self, keepends: bool = False) -> list[str]:
        return self.split("\n")


def read_po(data: bytes, file: str) -> PoFile:
    """Raises PexgraphError."""
    lines = re.split(r"\r\n?|\n", decode_utf8(data, file))
    for number, line in enumerate(lines, 1):
        _check_string(line, Place(file, number, 1, line))
    try:
        catalog = polib.pofile(_Lines("\n".join([*map(_for_polib, lines), _LAST])), encoding="utf-8", wrapwidth=0)
    except OSError as error:
        raise _syntax_error(str(error), lines, file) from None
    last = catalog.pop()
    if last.msgctxt is not None:
        raise _cut_off(lines, file)
    language = catalog.metadata.get("Language") or None
    return PoFile(Translation(file, language, [*_entries(catalog, lines, file)]), catalog, last.tcomment)


def _check_string(line: str, place: Place) -> None:
    """polib takes whatever stands first and last for the quotes, and would lose those characters in silence."""
    if not (before := _BEFORE_STRING.match(line, len(line) - len(line.lstrip()))):
        return
    sound = _OPEN_STRING.match(line, before.end())
    end = sound.end() if sound else before.end()
    if not sound:
        message, remedy = "this text does not start with a straight quote", 'put it between " and "'
    elif (rest := line[end:].rstrip()) == '"':
        return
    elif not rest:
        message, remedy = "this text has no closing quote", r'end each line of it with "; a line break is \n'
    elif rest[0] == "\\":
        message, remedy = "this backslash starts no escape", r"write \\ for a backslash, and any letter as it is"
    else:
        message, remedy = "this quote ends the text, and there is more after it", r"write \" for a quote in a text"
    raise refusal("LANG_SYNTAX", message, Place(place.file, place.line, end + 1, line), remedy)


def _for_polib(line: str) -> str:
    """It needs a space after a comment's mark, and would drop an obsolete entry's earlier source."""
    line = line.strip()
    line = "#|" + line[3:] if line.startswith("#~|") else line
    return re.sub(r"^(#[.:,|~]?+)(?=[^\s#])", r"\1 ", line) if line.startswith("#") else line


def _syntax_error(error: str, lines: list[str], file: str) -> PexgraphError:
    found = re.search(r"\(line (\d+)\)", error)
    if not found or int(found[1]) > len(lines):
        return _cut_off(lines, file)
    line = lines[int(found[1]) - 1]
    is_conflict = line.startswith(("<<<<<<<", "=======", ">>>>>>>"))
    message = "this is a conflict that version control has left" if is_conflict else "a PO file cannot have this here"
    remedy = "keep one side, and remove the marks" if is_conflict else _ENTRY_FORM
    return refusal("LANG_SYNTAX", message, Place(file, int(found[1]), 1, line), remedy)


def _cut_off(lines: list[str], file: str) -> PexgraphError:
    return refusal("LANG_SYNTAX", "the file ends in the middle of an entry", Place(file, len(lines)), _ENTRY_FORM)


def _entries(catalog: polib.POFile, lines: list[str], file: str) -> Iterator[Entry]:
    seen: dict[tuple[str, str], Place] = {}
    for position, entry in enumerate(catalog):
        # polib gives the line on which an entry's comments begin.
        starts = range(max((entry.linenum or 0) - 1, 0), len(lines))
        at = next((at for at in starts if lines[at].lstrip("#~ \t").startswith("msgstr")), starts.start)
        place, identity = Place(file, at + 1, 1, lines[at]), (entry.msgctxt or "", entry.msgid)
        if not entry.obsolete and (first := seen.setdefault(identity, place)) is not place:
            message = f"line {first.line} translates the same msgid, in the same context"
            raise refusal("LANG_SYNTAX", message, place, "remove one of the two entries")
        yield Entry(*identity, entry.msgstr, place, entry.fuzzy, bool(entry.obsolete), position)
