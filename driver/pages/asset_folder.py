"""Finds a story's pictures, sounds and language tables in the folder of `--assets`."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from ..files.media import is_playable, suffixes_of
from ..frontend.mapped import list_folder
from ..middle.diagnostics import Place, refusal


class AssetFolder:
    """It may hold `assets`, be that folder, or be a namespace's folder in it. Its methods raise PexgraphError.

    Names are looked up in listings, so letter case is free as on Windows, and no `..` can lead out of it.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.root = Path(folder)
        self._listings: dict[Path, dict[str, list[Path]]] = {}
        if not os.path.isdir(folder):
            remedy = "give --assets the folder that holds bg, cast and the others"
            raise refusal("VIEW_ASSETS", "there is no such folder", Place(str(folder)), remedy)

    def find(self, path: str, kind: str) -> Path | None:
        """For a format that no browser has, such as .fuz or .dds, a converted file of the same name goes first."""
        converted = None if is_playable(path, kind) else self.in_any_format(path, kind)
        return converted or next(filter(Path.is_file, self._matches(path)), None)

    def in_any_format(self, path: str, kind: str) -> Path | None:
        names = (os.path.splitext(path)[0] + suffix for suffix in suffixes_of(kind))
        return next((file for name in names for file in self._matches(name) if file.is_file()), None)

    def tables(self, namespace: str) -> dict[str, Path]:
        """By language."""
        folder = next(filter(Path.is_dir, self._matches(f"assets/{namespace}/lang")), None)
        files = [spellings[0] for spellings in self._listing(folder).values()] if folder else []
        return {file.stem.lower(): file for file in files if file.suffix.lower() == ".json"}

    def _matches(self, path: str) -> Iterator[Path]:
        _, namespace, *rest = path.replace("\\", "/").split("/")
        for top in (["assets", namespace], [namespace], [], ["assets"]):
            found = [self.root]
            for name in (*top, *rest):
                found = [child for folder in found for child in self._children(folder, name)]
            yield from found

    def _children(self, folder: Path, name: str) -> list[Path]:
        """That of the same letter case first. A path of the IR has no spaces, so it may have %20."""
        listing = self._listing(folder)
        spellings = listing.get(_folded(name)) or listing.get(_folded(unquote(name)), [])
        return sorted(spellings, key=lambda spelling: spelling.name != name)

    def _listing(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            for entry in list_folder(folder) if folder.is_dir() else ():
                listing.setdefault(_folded(entry.name), []).append(entry)
        return self._listings[folder]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
