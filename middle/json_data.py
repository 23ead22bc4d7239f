"""Questions about parsed JSON of any size and depth."""

import gc
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

from .diagnostics import JsonPath
from .limits import MAX_NESTING

# A story counts an argument's brackets, and its graph holds that in nodes, a node, a body, an instruction and `args`.
_MAX_DEPTH = MAX_NESTING + 6
_KINDS = frozenset({dict, list, str, bool, type(None)})


def _levels(data: Any) -> Iterator[list[Any]]:
    """The values at each depth. The collector lists what lists and dicts hold many times faster than a loop can."""
    level = [data]
    while level:
        yield level
        level = gc.get_referents(*level)


def is_too_deep(data: Any) -> bool:
    return any(type(value) in (dict, list) for level in islice(_levels(data), MAX_NESTING, None) for value in level)


def _is_writable(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= sys.float_info.max


def unwritable(data: Any) -> Iterator[tuple[JsonPath, str]]:
    """The parts that JSON cannot hold, or that are past our limits, each with what is wrong with it."""
    if all(
        depth < _MAX_DEPTH and all(map(_is_writable, [value for value in level if type(value) not in _KINDS]))
        for depth, level in enumerate(_levels(data))
    ):
        return
    pending: list[tuple[JsonPath, Any]] = [((), data)]
    while pending:
        path, value = pending.pop()
        if type(value) in (dict, list) and len(path) >= _MAX_DEPTH:
            yield path, f"this is nested more than {MAX_NESTING} deep"
        elif type(value) in (dict, list):
            parts = value.items() if type(value) is dict else enumerate(value)
            pending += reversed([((*path, key), part) for key, part in parts])
        elif type(value) not in _KINDS and not _is_writable(value):
            is_number = type(value) in (int, float)
            yield path, "this number is too large to be finite" if is_number else "JSON cannot hold this"
