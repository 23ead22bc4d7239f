"""Reads a graph from IR JSON."""

from functools import partial

from ..middle.diagnostics import Diagnostic, JsonPath, PexgraphError, Place
from ..middle.graph.ir import Document
from ..middle.graph.validate.check import validate
from .json_text import parse_json


def read_ir(data: bytes, file: str) -> Document:
    """A bare graph, or a pack entry `{"id", "value"}`. Raises PexgraphError with every fault found."""
    entry = parse_json(data, file)
    is_entry = type(entry) is dict and "value" in entry and "nodes" not in entry
    graph = entry["value"] if is_entry else entry
    locate = partial(_place, file, ("value",) if is_entry else ())
    faults = validate(graph, locate)
    if not faults and entry.get("id", graph["id"]) != graph["id"]:
        message = f"the entry's id is not that of its graph, '{graph['id']}'"
        faults = [Diagnostic("LOADER_MANIFEST_INVALID", message, Place(file, path=("id",)), "make them the same")]
    if faults:
        raise PexgraphError(*faults)
    return Document(graph, file, locate)


def _place(file: str, prefix: JsonPath, path: JsonPath) -> Place:
    return Place(file, path=prefix + path)
