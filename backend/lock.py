"""Writes a story's lock file, with a line for each entry, so that version control can merge it."""

from dataclasses import asdict
from typing import Any

import orjson

from ..middle.lock.model import Lock, Record, Stop

_ABOUT = "pexgraph keeps this so that players' saves outlast updates of the story. Keep it beside the story."


def write_lock(lock: Lock) -> bytes:
    document = {
        "about": _ABOUT,
        "format": lock.format,
        "names": {
            namespace: {key: _line(names) for key, names in sorted(own.items())}
            for namespace, own in sorted(lock.names.items())
            if own
        },
        "gone_flags": lock.gone_flags,
        "strings": {flag: _line(texts) for flag, texts in sorted(lock.strings.items())},
        "records": {node: [*map(_entry, own)] for node, own in sorted(lock.records.items())},
        "plugin": lock.plugin,
        "start": lock.start,
        "stops": {node: [*map(_entry, own)] for node, own in sorted(lock.stops.items())},
        "gone_stops": dict(sorted(lock.gone_stops.items())),
    }
    given = {key: value for key, value in document.items() if value}
    return orjson.dumps(given, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def _entry(entry: Record | Stop) -> orjson.Fragment:
    return _line({key: value for key, value in asdict(entry).items() if value or key == "text"})


def _line(value: Any) -> orjson.Fragment:
    return orjson.Fragment(orjson.dumps(value))
