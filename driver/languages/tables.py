"""Keeps a pack's language tables true to its graphs."""

import orjson

from ..files.manifest import stored_graphs
from ..files.record.model import TABLE, Owner, stage_batch
from ..files.record.writer import RecordedOutput
from ..middle.graph.expressions import parts_of
from ..middle.language.coverage import SOURCE, Tables
from ..middle.names import file_name


def table_path(namespace: str, language: str) -> str:
    return f"assets/{file_name(namespace)}/lang/{file_name(language)}.json"


def remake_tables(files: RecordedOutput, tables: Tables, namespaces: set[str]) -> None:
    """After the run's graphs, which are in `namespaces`, have been added. Raises PexgraphError.

    The graphs that an earlier run wrote, and that stay, keep their texts in every language that they had.
    """
    earlier: dict[str, dict[str, dict[str, str]]] = {}
    for target, entry in files.record.entries.items():
        if entry.owner.kind == TABLE and entry.owner.namespace in namespaces:
            base = orjson.loads(files.folder.text(entry.offered or entry.base) or b"{}")
            earlier.setdefault(entry.owner.namespace, {})[entry.owner.name] = base
            files.drop([target])
    staying = _staying_keys(files) if earlier else set()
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
            files.add({Owner(TABLE, namespace, language): batch})


def _staying_keys(files: RecordedOutput) -> set[str]:
    graphs = stored_graphs(
        files.output, lambda target: not files.output.is_taken(target) and target not in files.dropped
    )
    return {
        str(part["key"]) for graph in graphs for part in parts_of(graph) if isinstance(part, dict) and "key" in part
    }
