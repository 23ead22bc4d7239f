"""Writes sidecars: the model's own fields, leaving out code and whatever has its default value."""

from dataclasses import MISSING, fields
from functools import cache
from typing import Any

import orjson

from ..middle.bytecode.games import Game
from ..middle.bytecode.values import Value
from ..middle.graph.pex_steps import operand_json
from ..middle.sidecar import Sidecar

_OPTIONS = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE


def write_sidecar(sidecar: Sidecar) -> bytes:
    return orjson.dumps(sidecar, _plain, _OPTIONS)


@cache
def _defaults(model: type) -> list[tuple[str, Any]]:
    stored = (field for field in fields(model) if field.name != "code")
    return [(f.name, f.default if f.default_factory is MISSING else f.default_factory()) for f in stored]


def _plain(item: Any) -> Any:
    if isinstance(item, tuple):
        # One line for a name and its type reads better than four.
        return operand_json(item) if isinstance(item, Value) else orjson.Fragment(orjson.dumps(tuple(item)))
    if isinstance(item, Game):
        return item.name
    return {name: value for name, default in _defaults(item.__class__) if (value := getattr(item, name)) != default}
