"""Reads gettext's PO files, with polib."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import polib

from ...middle.diagnostics import PexgraphError, Place, refusal
from ...middle.language.catalog import Entry, Translation
from ..utf8 import decode_utf8

_BEFORE_STRING = re.compile(r'(?:#~\s*)?(?:(?:msgctxt|msgid|msgid_plural|msgstr(?:\[\d\])?)\s+|(?="))')
_OPEN_STRING = re.compile(r'"(?:[^"\\]|\\[ntrvbf"\\])*+')
_KEYWORD = re.compile(r'\s*+(?:(?P<earlier>#~?\|)|(?P<obsolete>#~))?\s*(?P<word>msg[^\s"]*|(?="))')
# What each comes after, within an entry.
_FOLLOWS = {"msgid": "msgctxt", "msgid_plural": "msgid", "msgstr": "msgid", "msgstr[0]": "msgid_plural"}
_FOLLOWS |= {f"msgstr[{number + 1}]": f"msgstr[{number}]" for number in range(9)}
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


class _Catalog(polib.POFile):
    """polib takes the entry that it finds for the header, and keeps nothing of it but the fields."""

    header_entry: polib.POEntry | None = None

    def find(self, *_: Any, **__: Any) -> polib.POEntry | None:
        self.header_entry = next(filter(_is_header, self), None)
        return self.header_entry


def _is_header(entry: polib.POEntry) -> bool:
    return not (entry.msgid or entry.msgctxt or entry.obsolete)


def read_po(data: bytes, file: str) -> PoFile:
    """Raises PexgraphError."""
    lines = re.split(r"\r\n?|\n", decode_utf8(data, file))
    for number, line in enumerate(lines, 1):
        _check_string(line, Place(file, number, 1, line))
    text = _Lines("\n".join([*map(_for_polib, lines), _LAST]))
    try:
        catalog = polib.pofile(text, encoding="utf-8", wrapwidth=0, klass=_Catalog)
    except OSError as error:
        raise _syntax_error(str(error), lines, file) from None
    _check_order(lines, file)
    last = catalog.pop()
    if header := catalog.header_entry:
        if not re.match(r"\s*(?:\Z|[^\s:]+:|#-#)", header.msgstr):
            raise _empty_msgid(_place_of(header, lines, file))
        catalog.header = "\n".join(filter(None, [catalog.header, header.tcomment]))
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


def _check_order(lines: list[str], file: str) -> None:
    """polib lets a line that is out of turn replace another, or takes it for the header."""
    last, is_obsolete, is_earlier = "msgstr", False, False
    for number, line in enumerate(lines, 1):
        if not (start := _KEYWORD.match(line)):
            continue
        word, place = start["word"], Place(file, number, 1, line)
        if not word and bool(start["earlier"]) != is_earlier:
            message = "only one of this line and the text that it goes on from starts with #|"
            raise refusal("LANG_SYNTAX", message, place, "remove the line with #|, or move it above its entry")
        if is_earlier := bool(start["earlier"]):
            continue
        if word in ("msgctxt", "msgid") and last.startswith("msgstr"):
            is_obsolete = bool(start["obsolete"])
        elif word and last != _FOLLOWS.get(word):
            raise refusal("LANG_SYNTAX", f"this {word[:20]} cannot come after a {last}", place, _ENTRY_FORM)
        elif bool(start["obsolete"]) != is_obsolete:
            remedy = "take it from all of them to use the entry, or give it to all"
            raise refusal("LANG_SYNTAX", "only some lines of this entry start with #~", place, remedy)
        last = word or last
    if not last.startswith("msgstr"):
        raise _cut_off(lines, file)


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


def _empty_msgid(place: Place) -> PexgraphError:
    message = "this entry's msgid is empty, which only the file's one header may be"
    return refusal("LANG_SYNTAX", message, place, "put the original words back in its msgid, or remove the entry")


def _place_of(entry: polib.POEntry, lines: list[str], file: str) -> Place:
    """Its msgstr. polib gives the line on which its comments begin."""
    starts = range(max((entry.linenum or 0) - 1, 0), len(lines))
    at = next((at for at in starts if lines[at].lstrip("#~ \t").startswith("msgstr")), starts.start)
    return Place(file, at + 1, 1, lines[at])


def _entries(catalog: polib.POFile, lines: list[str], file: str) -> Iterator[Entry]:
    seen: dict[tuple[str, str], Place] = {}
    for position, entry in enumerate(catalog):
        place, identity = _place_of(entry, lines, file), (entry.msgctxt or "", entry.msgid)
        if _is_header(entry):
            raise _empty_msgid(place)
        if not entry.obsolete and (first := seen.setdefault(identity, place)) is not place:
            message = f"line {first.line} translates the same msgid, in the same context"
            raise refusal("LANG_SYNTAX", message, place, "remove one of the two entries")
        yield Entry(*identity, entry.msgstr, place, entry.fuzzy, bool(entry.obsolete), position)
