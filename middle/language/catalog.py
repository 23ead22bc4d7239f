"""A translation as it was read, and the words that pexgraph adds to a story."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from ..diagnostics import Place
from ..graph import ir

# Contexts. A name or a key has one message in the whole story.
OWN_CONTEXT, SPEAKER, KEY = "pexgraph", "speaker", "key"

# What pexgraph itself shows to players in a mod, each with a note for its translator.
PHRASES = {
    "Continue": "The button under a line of the story, in the game.",
    "More...": "The button for the rest of a choice's options, in the game.",
    "Close this, and the story begins.": "The text of the book or holotape that starts the story, in the game.",
}


class Entry(NamedTuple):
    """Of a PO file."""

    context: str
    source: str
    text: str
    place: Place
    is_fuzzy: bool = False
    is_obsolete: bool = False
    position: int = 0  # among the file's entries


@dataclass(frozen=True)
class Translation:
    """From a PO file it has entries, and from JSON a table. `Translation()` translates nothing."""

    file: str = ""
    language: str | None = None  # its code
    entries: Sequence[Entry] = ()
    table: Mapping[str, ir.Text] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.language or PurePath(self.file).stem

    @cached_property
    def by_source(self) -> Mapping[str, list[Entry]]:
        """Without the obsolete ones."""
        return by_source([entry for entry in self.entries if not entry.is_obsolete])

    def phrase(self, english: str) -> str:
        """One of `PHRASES`, which stays in English if it is not translated."""
        own = (e.text for e in self.by_source.get(english, ()) if e.context == OWN_CONTEXT and not e.is_fuzzy)
        return next(own, "") or ir.plain_text(self.table.get(f"{OWN_CONTEXT}:{ir.slug(english)}")) or english


def by_source(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    grouped = defaultdict(list)
    for entry in entries:
        grouped[entry.source].append(entry)
    return dict(grouped)
