"""Finds the words for a story's key references."""

from collections.abc import Iterable, Sequence

from ..languages.read import read_translation
from ..middle.diagnostics import Diagnostic, Place, count, warning
from ..middle.graph import ir
from ..middle.language.coverage import SOURCE
from ..middle.language.slots import slots_of
from .asset_folder import AssetFolder


def keys_in(graphs: Iterable[ir.Graph]) -> set[str]:
    return {slot.text["key"] for graph in graphs for slot in slots_of(graph) if isinstance(slot.text, dict)}


def key_texts(keys: set[str], folders: Sequence[AssetFolder], diagnostics: list[Diagnostic]) -> dict[str, str]:
    """From the first of the folders whose language table has each. Raises PexgraphError."""
    texts: dict[str, str] = {}
    for namespace in sorted(set(map(ir.namespace_of, keys))):
        for tables in filter(None, (folder.tables(namespace) for folder in folders)):
            file = tables.get(SOURCE) or tables.get("en") or min(tables.values())
            table = read_translation(file).table
            found = {key: ir.plain_text(table[key]) for key in sorted(keys - texts.keys()) if key in table}
            texts |= found
            if found and len(tables) > 1 and SOURCE not in tables:
                message = f"of {len(tables)} language tables, the page has this one"
                diagnostics.append(warning("VIEW_KEYS", message, Place(str(file)), "give another with --lang"))
    if lacking := sorted(keys - texts.keys()):
        others = f" or {count(len(lacking) - 1, 'other key')}" if len(lacking) > 1 else ""
        remedy = "the page shows the key itself; give a table with --lang, or as lang/en.json among the assets"
        diagnostics.append(warning("VIEW_KEYS", f"no language table has {lacking[0]}{others}", remedy=remedy))
    return texts
