"""Reads the assets that a story names, and says which are missing."""

import math
from collections.abc import Collection, Mapping
from pathlib import Path

from ..backend.view.page.book import Asset, AssetUse, asset_uses
from ..files.disk import read_file, stamp_of
from ..files.media import MEDIA_TYPES, is_playable, suffixes_of
from ..middle.diagnostics import Diagnostic, count, refusal, warning
from ..middle.graph import ir
from ..middle.limits import MAX_PAGE_ASSET_BYTES, MIB
from ..middle.rich.link import Linked
from .asset_folder import AssetFolder

_MISSING = "VIEW_ASSET_MISSING"
_MAX_NAMED = 20


def find_assets(
    story: Linked, graphs: Collection[ir.Graph], folder: AssetFolder | None, diagnostics: list[Diagnostic]
) -> tuple[dict[str, Path], list[str]]:
    """The file for each path, and the paths that have none. Raises PexgraphError."""
    uses: dict[str, AssetUse] = {}
    for use in asset_uses(graphs):
        uses.setdefault(use.path, use)
    if folder is None:
        if uses:
            message = f"the story names {count(len(uses), 'asset')}, and the page has a placeholder for each"
            diagnostics.append(warning(_MISSING, message, remedy="give their folder with --assets"))
        return {}, sorted(uses)
    found = {path: folder.find(path, use.kind) for path, use in uses.items()}
    files = {path: file for path, file in found.items() if file and is_playable(file, uses[path].kind) and _size(file)}
    missing = [use for path, use in uses.items() if path not in files]
    documents = {document.graph["id"]: document for document in story.documents}
    for use in missing[:_MAX_NAMED]:
        message, remedy = _cause(use, found[use.path], folder)
        diagnostics.append(warning(_MISSING, message, documents[use.graph].place(*use.step), remedy))
    if rest := len(missing[_MAX_NAMED:]):
        remedy = "the reader's title screen lists them all"
        diagnostics.append(warning(_MISSING, f"{count(rest, 'more asset')} cannot be used", remedy=remedy))
    return files, sorted(use.path for use in missing)


def read_assets(files: Mapping[str, Path]) -> dict[str, Asset]:
    """Raises PexgraphError."""
    if (size := sum(map(_size, files.values()))) > MAX_PAGE_ASSET_BYTES:
        given, limit = math.ceil(size / MIB), MAX_PAGE_ASSET_BYTES // MIB
        message = f"the story's assets come to {given:,} MiB, and a page holds {limit} MiB"
        raise refusal("VIEW_ASSETS", message, remedy="save pictures as .webp or .jpg, and sounds as .ogg or .mp3")
    return {
        path: Asset(MEDIA_TYPES[file.suffix.lower()], read_file(str(file), MAX_PAGE_ASSET_BYTES))
        for path, file in files.items()
    }


def _size(file: Path) -> int:
    return stamp[1] if (stamp := stamp_of(str(file))) else 0


def _cause(use: AssetUse, file: Path | None, folder: AssetFolder) -> tuple[str, str]:
    """With the remedy."""
    if file and not _size(file):
        return f"{file} is empty", "save it again"
    if file:
        remedy = f"put a file of the same name beside it, as one of {', '.join(suffixes_of(use.kind))}"
        return f"a browser cannot use {file} as {'a picture' if use.kind == 'image' else 'a sound'}", remedy
    other = folder.in_any_format(use.path, use.kind)
    remedy = f"did you mean {other.name}?" if other else f"put it at {folder.root / use.path.split('/', 2)[2]}"
    return f"{use.path} is missing, so a placeholder stands for it", remedy
