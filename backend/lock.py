"""Writes a story's lock file, with a line for each entry, so that version control can merge it."""

from dataclasses import asdict
from typing import Any

import orjson

from ..middle.lock.model import Entry, Lock

_ABOUT = "pexgraph keeps this so that players' saves outlast updates of the story. Keep it beside the story."


def write_lock(lock: Lock) -> bytes:
    document = {
        "about": _ABOUT,
        "format": lock.format,
        "plugin": lock.plugin,
        "names": {
            namespace: {key: _line(names) for key, names in sorted(own.items())}
            for namespace, own in sorted(lock.names.items())
            if own
        },
        "spellings": {flag: _line(texts) for flag, texts in sorted(lock.spellings.items())},
        "nodes": {node: [*map(_entry, entries)] for node, entries in sorted(lock.nodes.items())},
    }
    given = {key: value for key, value in document.items() if value}
    return orjson.dumps(given, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def _entry(entry: Entry) -> orjson.Fragment:
    return _line({key: value for key, value in asdict(entry).items() if value or key == "text"})


def _line(value: Any) -> orjson.Fragment:
    return orjson.Fragment(orjson.dumps(value))
