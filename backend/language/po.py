"""Writes a story's messages as a PO file, or brings one up to date."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import NamedTuple

import polib

from ...middle.diagnostics import Place, printable
from ...middle.language.catalog import OWN_CONTEXT, PHRASES, Entry, by_source
from ...middle.language.matching import Match, reworded, same_words
from ...middle.language.messages import SEPARATOR, Message, Use
from ...middle.rich.link import Linked
from .notes import notes_on

_BRACE_FORMAT = "python-brace-format"  # with which a PO editor checks placeholders, if they are plain names
_MAX_PLACES = 5
_HEADER = """Translate each msgid into its msgstr, and give your language's code as Language, such as fr or pt_BR.
Copy {placeholders} and <b>tags</b> as they are, in whatever order your language needs.
To translate words once for wherever they come, delete the msgctxt line of one of their entries.
pexgraph strings keeps this file up to date. Your own comments start with "# ", and stay."""


class Tally(NamedTuple):
    """Of the story's own messages."""

    translated: int
    fuzzy: int
    untranslated: int
    obsolete: int


def write_po(
    story: Linked,
    messages: Mapping[Message, Sequence[Use]],
    relative: Callable[[str], str],
    catalog: polib.POFile,
    entries: Sequence[Entry],
    last_comment: str = "",
) -> tuple[bytes, Tally]:
    """`catalog` and its `entries` are what the file has so far. `relative` gives a path from the file's folder."""
    phrases = {Message(OWN_CONTEXT, phrase): note for phrase, note in PHRASES.items()}
    contexts = {message: uses[0].contexts for message, uses in messages.items()} | dict.fromkeys(phrases, ())
    matches = same_words(contexts, by_source(entries))
    matches |= reworded([*contexts], matches, entries)
    made = {message: _entry(message, matches.get(message), catalog) for message in contexts}
    for message, uses in messages.items():
        entry = made[message]
        entry.comment = "\n".join(notes_on(uses, story))
        entry.occurrences = [*dict.fromkeys(_reference(use.place, relative) for use in uses[:_MAX_PLACES])]
        if (names := uses[0].placeholders) and all(_is_plain(name) and not names[name].is_optional for name in names):
            entry.flags.append(_BRACE_FORMAT)
    for message, note in phrases.items():
        made[message].comment = note
    # What was only guessed from stays as well, so that words which come back have their translation again.
    moved = {entry.position for m in matches.values() if m.is_sure for entry in (m.entry, m.empty) if entry}
    left = [entry for at, entry in enumerate(catalog) if at not in moved and (entry.obsolete or _has_work(entry))]
    taken = {*made}
    for entry in left:
        while (message := Message(entry.msgctxt or "", entry.msgid)) in taken:  # gettext refuses twins, obsolete too
            entry.msgctxt = f"{message.context}{SEPARATOR}earlier"
        entry.obsolete = True
        taken.add(message)
    updated = _with_header(catalog, messages)
    updated += [*made.values(), *left]
    text = str(updated) + "".join(f"\n# {line}" for line in last_comment.splitlines()) + "\n" * bool(last_comment)
    own = [made[message] for message in messages]
    done, fuzzy = sum(entry.translated() for entry in own), sum(entry.fuzzy for entry in own)
    return text.encode(), Tally(done, fuzzy, len(own) - done - fuzzy, len(left))


def _entry(message: Message, match: Match | None, catalog: polib.POFile) -> polib.POEntry:
    entry = deepcopy(catalog[match.entry.position]) if match else polib.POEntry()
    if match and match.empty:
        entry.tcomment = "\n".join(filter(None, [catalog[match.empty.position].tcomment, entry.tcomment]))
    if match and not match.is_sure and entry.msgstr:
        if not entry.fuzzy or entry.previous_msgid is None:  # or else the translation is of still earlier words
            entry.previous_msgctxt, entry.previous_msgid = entry.msgctxt, entry.msgid
        entry.flags[:0] = ["fuzzy"] * (not entry.fuzzy)
    entry.msgctxt, entry.msgid, entry.obsolete = message.context, message.source, False
    entry.flags = [flag for flag in entry.flags if flag != _BRACE_FORMAT]
    return entry


def _has_work(entry: polib.POEntry) -> bool:
    return bool(entry.msgstr or entry.tcomment or any(entry.msgstr_plural.values()))


def _is_plain(name: str) -> bool:
    return name.isascii() and name.isidentifier()


def _reference(place: Place, relative: Callable[[str], str]) -> tuple[str, str]:
    path = printable(relative(place.file))
    return f"\u2068{path}\u2069" if " " in path else path, str(place.line or "")  # as gettext marks a name with spaces


def _with_header(earlier: polib.POFile, messages: Mapping[Message, Sequence[Use]]) -> polib.POFile:
    """It has no date, so that the same story gives the same file."""
    catalog = polib.POFile(wrapwidth=0)
    project = next((uses[0].namespace for uses in messages.values()), "")
    fields = {
        "Project-Id-Version": project,
        **dict.fromkeys(("PO-Revision-Date", "Last-Translator", "Language-Team", "Language"), ""),
        "MIME-Version": "1.0",
        "Content-Transfer-Encoding": "8bit",
    }
    catalog.header = earlier.header or ("" if earlier.metadata else _HEADER)
    catalog.metadata = (earlier.metadata or fields) | {"Content-Type": "text/plain; charset=UTF-8"}
    catalog.metadata_is_fuzzy = earlier.metadata_is_fuzzy
    return catalog
