"""Keeps a pack's language tables true to its graphs."""

import orjson

from ..files.record.model import Owner, stage_batch
from ..files.record.writer import RecordedOutput
from ..middle.graph.expressions import parts_of
from ..middle.graph.ir import namespace_of
from ..middle.language.coverage import SOURCE, Tables
from ..middle.names import file_name
from ..packs.manifest import json_graphs

_TABLE = "table"  # the kind of owner


def table_path(namespace: str, language: str) -> str:
    return f"assets/{file_name(namespace)}/lang/{file_name(language)}.json"


def remake_tables(files: RecordedOutput, tables: Tables, namespaces: set[str], story_ids: set[str]) -> None:
    """After the run's scripts, which are in `namespaces`, and its story have been added. Raises PexgraphError.

    The graphs that an earlier run wrote, and that stay, keep their texts in every language that they had.
    """
    namespaces = namespaces | set(map(namespace_of, story_ids))
    earlier: dict[str, dict[str, dict[str, str]]] = {}
    for target, entry in files.record.entries.items():
        if entry.owner.kind == _TABLE and entry.owner.namespace in namespaces:
            base = orjson.loads(files.folder.text(entry.offered or entry.base) or b"{}")
            earlier.setdefault(entry.owner.namespace, {})[entry.owner.name] = base
            files.drop([target])
    staying = _staying_keys(files, story_ids) if earlier else set()
    for namespace in sorted({*earlier, *(namespace for namespace, _ in tables)}):
        old = {
            language: kept
            for language, table in earlier.get(namespace, {}).items()
            if (kept := {key: text for key, text in table.items() if key in staying})
        }
        new = {language: table for (own, language), table in tables.items() if own == namespace and table}
        for language in new | old:
            table = old.get(language, old.get(SOURCE, {})) | new.get(language, new.get(SOURCE, {}))
            data = orjson.dumps(table, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
            batch = stage_batch(files.output.staging, [(table_path(namespace, language), data)])
            files.add({Owner(_TABLE, namespace, language): batch})


def _staying_keys(files: RecordedOutput, story_ids: set[str]) -> set[str]:
    output = files.output

    def stays(target: str) -> bool:
        """An earlier story's `init` is written again whenever scripts are chained to it."""
        is_replaced = output.is_taken(target) or target in files.dropped
        return not is_replaced or output.is_input(target) or target.endswith("/init.json")

    graphs = [graph for graph in json_graphs(output, stays) if str(graph.get("id")) not in story_ids]
    return {str(part["key"]) for part in parts_of(graphs) if isinstance(part, dict) and "key" in part}
