"""Reads the assets that a story names, and says which are missing."""

from collections.abc import Collection
from pathlib import Path

from ..backend.view.page.book import Asset, AssetUse, Book, asset_uses
from ..files.assets import MEDIA_TYPES, AssetFolder, is_playable, suffixes_of
from ..files.inputs import read_file, stamp_of
from ..languages.read import read_translation
from ..middle.diagnostics import Diagnostic, Place, refusal, warning
from ..middle.graph import ir
from ..middle.language.coverage import SOURCE
from ..middle.language.slots import slots_of
from ..middle.limits import MAX_PAGE_ASSET_BYTES, MIB
from ..middle.rich.link import Linked
from ..options import Options, count

_MOST_NAMED = 20


def make_book(
    title: str,
    start: str | None,
    story: Linked,
    graphs: Collection[ir.Graph],
    options: Options,
    diagnostics: list[Diagnostic],
) -> tuple[Book, list[Path]]:
    """With the files that were read. Raises PexgraphError."""
    uses: dict[str, AssetUse] = {}
    for use in asset_uses(graphs):
        uses.setdefault(use.path, use)
    if options.assets is None:
        if uses and options.reader:
            message = f"the story names {count(len(uses), 'asset')}, and the page has a placeholder for each"
            diagnostics.append(warning("VIEW_ASSET_MISSING", message, remedy="give their folder with --assets"))
        return Book(title, start, missing=sorted(uses)), []
    folder = AssetFolder(options.assets)
    found = {path: folder.find(path, use.kind) for path, use in uses.items()}
    files = {path: file for path, file in found.items() if file and is_playable(file, uses[path].kind)}
    assets = _read(files, folder)
    missing = [use for path, use in uses.items() if path not in files]
    documents = {document.graph["id"]: document for document in story.documents}
    for use in missing[:_MOST_NAMED]:
        diagnostics.append(_missing(use, found[use.path], folder, documents[use.graph].place(*use.step)))
    if rest := len(missing[_MOST_NAMED:]):
        remedy = "the reader's title screen lists them all"
        diagnostics.append(warning("VIEW_ASSET_MISSING", f"{count(rest, 'more asset')} cannot be used", remedy=remedy))
    texts = _texts(graphs, folder, diagnostics)
    return Book(title, start, assets, sorted(use.path for use in missing), texts), [*files.values()]


def _read(files: dict[str, Path], folder: AssetFolder) -> dict[str, Asset]:
    size = sum(stamp[1] for file in files.values() if (stamp := stamp_of(str(file))))
    if size > MAX_PAGE_ASSET_BYTES:
        message = f"the story's assets come to {size // MIB:,} MiB, and a page holds {MAX_PAGE_ASSET_BYTES // MIB} MiB"
        remedy = "save pictures as .webp or .jpg, and sounds as .ogg or .mp3"
        raise refusal("VIEW_ASSETS", message, Place(str(folder.root)), remedy)
    return {
        path: Asset(MEDIA_TYPES[file.suffix.lower()], read_file(str(file), MAX_PAGE_ASSET_BYTES))
        for path, file in files.items()
    }


def _missing(use: AssetUse, file: Path | None, folder: AssetFolder, place: Place) -> Diagnostic:
    formats = ", ".join(suffixes_of(use.kind))
    if file:
        message = f"a browser cannot use {file} as {'a picture' if use.kind == 'image' else 'a sound'}"
        return warning(
            "VIEW_ASSET_MISSING", message, place, f"put a file of the same name beside it, as one of {formats}"
        )
    remedy = f"put it at {folder.root / use.path.split('/', 2)[2]}"
    if other := folder.in_any_format(use.path, use.kind):
        remedy = f"did you mean {other.name}?"
    return warning("VIEW_ASSET_MISSING", f"{use.path} is missing, so a placeholder stands for it", place, remedy)


def _texts(graphs: Collection[ir.Graph], folder: AssetFolder, diagnostics: list[Diagnostic]) -> dict[str, str]:
    """Of the keys that `--lang` has left."""
    keys = {slot.text["key"] for graph in graphs for slot in slots_of(graph) if isinstance(slot.text, dict)}
    texts: dict[str, str] = {}
    for namespace in sorted(set(map(ir.namespace_of, keys))):
        if tables := folder.tables(namespace):
            file = tables.get(SOURCE) or tables.get("en") or min(tables.values())
            texts |= {key: ir.plain_text(text) for key, text in read_translation(file).table.items() if key in keys}
            if len(tables) > 1 and file.stem.lower() != SOURCE:
                message = f"of {len(tables)} language tables, the page has this one"
                diagnostics.append(warning("VIEW_KEYS", message, Place(str(file)), "give another with --lang"))
    if lacking := sorted(keys - texts.keys()):
        message = f"no language table has {lacking[0]}" + f" or {count(len(lacking) - 1, 'other key')}" * (
            len(lacking) > 1
        )
        remedy = f"the page shows the key; put its text in {folder.root / 'lang' / 'en.json'}"
        diagnostics.append(warning("VIEW_KEYS", message, remedy=remedy))
    return texts
