"""What pydantic makes of the types in `ir`: the faults in a document's shape, and the JSON schema."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ErrorDetails

from ...diagnostics import JsonPath, did_you_mean, nearest_spelling
from ...json_data import unwritable
from ...limits import MAX_FAULTS_PER_FILE
from ...validation import Fault, member, requirement, show
from .. import ir
from .constraints import Matches, OneOf, Shape

GRAPH_SHAPE = Shape(ir.Graph)

_PUBLISHED_NAMES = {"AnyStep": "Step", "Constant": "FlagValue"}  # under `$defs`


@cache
def _adapter() -> TypeAdapter[ir.Graph]:
    """Built on first use, which takes longer than validating a story. The types inside a graph inherit its config."""
    return TypeAdapter(with_config(ConfigDict(strict=True, extra="forbid"))(ir.Graph))


class _PlainJsonSchema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def normalize_name(self, name: str) -> str:
        return _PUBLISHED_NAMES.get(name) or super().normalize_name(name)


def json_schema() -> ir.Json:
    """The JSON schema of a bare graph, for editors."""
    schema = _adapter().json_schema(schema_generator=_PlainJsonSchema)
    return {"$schema": _PlainJsonSchema.schema_dialect, **schema, "title": "Script IR v1"}


def schema_faults(data: Any) -> Iterator[Fault]:
    odd_values = [Fault(*fault) for fault in islice(unwritable(data), MAX_FAULTS_PER_FILE)]
    yield from odd_values
    try:
        _adapter().validate_python(data)  # its result is a copy: the graph stays exactly as it was written
    except ValidationError as refused:
        errors = refused.errors(include_url=False)[: 2 * MAX_FAULTS_PER_FILE]
        # A misspelt key is one fault, not an unknown key and a missing one.
        misspelt = {_meant_location(error["loc"]) for error in errors if error["type"] == "extra_forbidden"}
        reported = {fault.path for fault in odd_values}
        faults = (_explain(error) for error in errors if error["type"] != "missing" or error["loc"] not in misspelt)
        yield from (fault for fault in faults if fault.path not in reported)


def _follow(location: JsonPath) -> tuple[JsonPath, Shape]:
    """The path in the document, which has no unions' tags, and what should stand there."""
    path, shape = list[str | int](), GRAPH_SHAPE
    for part in location:
        if not shape.union:
            path.append(part)
        shape = shape.item or shape.parts[str(part)]
    return tuple(path), shape


def _meant_location(location: JsonPath) -> JsonPath:
    return (*location[:-1], nearest_spelling(str(location[-1]), _follow(location[:-1])[1].parts) or "")


def _explain(error: ErrorDetails) -> Fault:
    kind, location, value = error["type"], error["loc"], error["input"]
    if kind == "missing":
        return Fault(_follow(location[:-1])[0], f"'{location[-1]}' is missing")
    if kind == "extra_forbidden":
        return _unknown_key(*_follow(location[:-1]), str(location[-1]))
    if kind == "string_pattern_mismatch":
        is_key = location[-2:] == (value, "[key]")
        path, shape = _follow(location[:-1] if is_key else location)
        (pattern,) = (Shape(_follow(location[:-2])[1].args[0]) if is_key else shape).find(Matches)
        return Fault(path, f"{show(value)} is not {pattern.what}", pattern.rule)
    path, shape = _follow(location)
    if shape.union and kind == OneOf.ERROR:
        return _no_variant(path, shape.union, value)
    if kind == "value_error" and path[-1] == "args":
        return Fault(path, requirement(error))  # a rule between the arguments names its own subject
    message = f"{_subject(path)} {requirement(error)}"
    if kind in ("too_short", "string_too_short"):
        return Fault(path, message)
    is_word = kind == "literal_error" and type(value) is str
    return Fault(path, f"{message}, not {show(value)}", did_you_mean(value, shape.args) if is_word else "")


def _unknown_key(path: JsonPath, shape: Shape, key: str) -> Fault:
    remedy = f"it can have {', '.join(shape.parts)}" if shape.parts else "leave it out"
    message = f"{show(key)} does not belong here"
    return Fault((*path, key), message, did_you_mean(key, shape.parts) or remedy, is_unknown_key=True)


def _no_variant(path: JsonPath, union: OneOf, value: Any) -> Fault:
    if union.ops and (op := member(value, "op", str)):
        remedy = did_you_mean(op, union.ops) or f"use {', '.join(union.ops)}"
        return Fault((*path, "op"), f"{show(op)} is not {union.op_noun}", remedy)
    message = f"{_subject(path)} must be {union.wanted}"
    return Fault(path, message if type(value) is dict else f"{message}, not {show(value)}")


def _subject(path: JsonPath) -> str:
    if not path:
        return "a graph"
    return f"'{path[-1]}'" if type(path[-1]) is str and path[-1] != "args" else "this"
