"""The outline of a file, and the search for a name in the open stories."""

from collections.abc import Iterable, Iterator
from itertools import islice

from lsprotocol import types

from ..files import File
from ..names.model import Entry
from ..project import Project

_MAX_FOUND = 500


def outline(file: File) -> list[types.DocumentSymbol]:
    def converted(entries: list[Entry]) -> list[types.DocumentSymbol]:
        return [
            types.DocumentSymbol(name, kind, file.text.range(extent), file.text.range(span), children=converted(inner))
            for name, kind, span, extent, inner in entries
            if name.strip()  # VS Code would drop the whole outline
        ]

    return converted(file.names.outline)


def flat_outline(file: File) -> Iterator[types.SymbolInformation]:
    return _flat(file, file.names.outline, None, "")


def search(projects: Iterable[Project], query: str) -> list[types.SymbolInformation]:
    files = (file for project in projects for file in project.files)
    return list(islice((each for file in files for each in _flat(file, file.names.outline, None, query)), _MAX_FOUND))


def _flat(file: File, entries: list[Entry], container: str | None, query: str) -> Iterator[types.SymbolInformation]:
    for entry in entries:
        if entry.name.strip() and has_in_order(entry.name, query):
            location = types.Location(file.uri, file.text.range(entry.span))
            yield types.SymbolInformation(location, entry.name, entry.kind, container_name=container)
        yield from _flat(file, entry.children, entry.name, query)


def has_in_order(name: str, typed: str) -> bool:
    """As loosely as editors match, so that they can rank what is left."""
    letters = iter(name.casefold())
    return all(letter in letters for letter in typed.casefold())
