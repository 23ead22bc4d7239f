"""Reads sidecars."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import orjson
from pydantic import BaseModel, ConfigDict, ValidationError

from ..middle.bytecode.games import GAMES
from ..middle.bytecode.opcodes import CALLS, PROPGET, PROPSET
from ..middle.bytecode.script import AUTO, READABLE, U16_MAX, WRITABLE
from ..middle.bytecode.values import FLAG, INT_MAX
from ..middle.diagnostics import Diagnostic, JsonPath, PexgraphError, Place
from ..middle.graph import ir
from ..middle.graph.pex_steps import StepError, json_operand, read_step
from ..middle.limits import MAX_FAULTS_PER_FILE
from ..middle.sidecar import FORMAT_VERSION, GraphNote, Sidecar, numbered_functions
from ..middle.text import is_usable_encoding
from ..middle.validation import requirement
from .json_text import parse_json


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")  # the dataclasses below take it from here
    sidecar: Sidecar


def read_sidecar(data: bytes, file: str) -> Sidecar:
    document = parse_json(data, file)
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is int and version > FORMAT_VERSION:
        message = f"this sidecar has format {version}, and this pexgraph reads up to {FORMAT_VERSION}"
        raise PexgraphError(Diagnostic("SIDECAR_TOO_NEW", message, Place(file, path=("format",)), "update pexgraph"))
    faults = [*_huge_numbers(document), *_revive(document)]
    if not faults:
        try:
            sidecar = _File(sidecar=document).sidecar
        except ValidationError as error:
            faults = [(fault["loc"][1:], f"this {requirement(fault)}") for fault in error.errors()]
        else:
            faults = list(_contradictions(sidecar))
    if faults:
        remedy = "undo the edit, or compile the script into the pack again"
        faults = faults[:MAX_FAULTS_PER_FILE]
        raise PexgraphError(*(Diagnostic("SIDECAR_INVALID", why, Place(file, path=at), remedy) for at, why in faults))
    return sidecar


def _huge_numbers(document: Any) -> Iterator[tuple[JsonPath, str]]:
    try:
        orjson.dumps(document)
    except orjson.JSONEncodeError:
        yield (), "there is a whole number that does not fit in 64 bits"


def _objects_at(data: Any, path: JsonPath, *keys: str) -> Iterator[tuple[JsonPath, dict[str, Any]]]:
    """The objects in the lists under `keys`. Whatever has another shape is left for pydantic to report."""
    if isinstance(data, dict):
        if not keys:
            yield path, data
        elif isinstance(items := data.get(keys[0]), list):
            for position, item in enumerate(items):
                yield from _objects_at(item, (*path, keys[0], position), *keys[1:])


def _revive(document: Any) -> Iterator[tuple[JsonPath, str]]:
    """Turns the game's name and the default values into their models, in place."""
    script = document.get("script") if isinstance(document, dict) else None
    if not isinstance(script, dict):
        return
    if str(script.get("game")) in GAMES:
        script["game"] = GAMES[script["game"]]
    else:
        yield ("script", "game"), f"the game must be one of {', '.join(GAMES)}"
    for keys in (("objects", "variables"), ("objects", "structs", "members")):
        for path, variable in _objects_at(script, ("script",), *keys):
            try:
                variable["default"] = json_operand(variable.get("default"))
            except StepError as error:
                yield (*path, "default"), str(error)
            else:
                if variable["default"].kind == FLAG:
                    yield (*path, "default"), "a default value cannot be a flag"


def _contradictions(sidecar: Sidecar) -> Iterator[tuple[JsonPath, str]]:
    script = sidecar.script
    if sidecar.format != FORMAT_VERSION:
        yield ("format",), f"there is no format {sidecar.format}"
    if script.version[0] != script.game.version[0]:
        yield ("script", "version", 0), f"the major version of a PEX file is {script.game.version[0]}"
    if not re.fullmatch(ir.NAMESPACE, sidecar.namespace):
        yield ("namespace",), "this is not a namespace"
    if not re.fullmatch("([0-9a-f]{2})*", script.layout.trailing):
        yield ("script", "layout", "trailing"), "this must be bytes in hex"
    if not is_usable_encoding(script.encoding):
        yield ("script", "encoding"), f"there is no text encoding '{script.encoding}'"
    for index, item in enumerate(script.objects):
        for position, prop in enumerate(item.properties):
            wanted = AUTO if prop.flags & AUTO else prop.flags & (READABLE | WRITABLE)
            present = AUTO * (prop.auto_var is not None) | READABLE * bool(prop.getter) | WRITABLE * bool(prop.setter)
            if wanted != present:
                path = ("script", "objects", index, "properties", position, "flags")
                yield path, "the flags do not match the property's variable and accessors"
    declared = set()
    for site, occurrence, function in numbered_functions(script):
        declared.add((site, occurrence))
        if function.code:
            yield ("script",), f"{site} has code, which belongs in its graph"
    for graph_id, note in sidecar.graphs.items():
        if (note.site, note.occurrence) not in declared:
            yield ("graphs", graph_id, "site"), f"the script declares no {note.site}, or it has another graph"
        declared.discard((note.site, note.occurrence))
        yield from _note_faults(note, ("graphs", graph_id))
    for graph_id, times in Counter(sidecar.graph_ids()).items():
        if times > 1:
            yield ("graphs",), f"{graph_id} is named more than once"
    for flag_id, flag in sidecar.flags.items():
        if flag.position < 0:
            yield ("flags", flag_id, "position"), "parameters are counted from 0"
        if not all(abs(number) < 3.4e38 for number in (flag.tolerant or {}).values()):
            yield ("flags", flag_id, "tolerant"), "each number must fit a 32-bit float"
        for access in ("read", "write", "add", "done"):
            if (call := getattr(flag, access)) is not None:
                yield from _call_faults(call, ("flags", flag_id, access))


def _note_faults(note: GraphNote, path: JsonPath) -> Iterator[tuple[JsonPath, str]]:
    for node, line in note.lines.items():
        if not 0 <= line <= U16_MAX:
            yield (*path, "lines", node), f"a source line is a whole number from 0 to {U16_MAX:,}"
    for label, call in note.calls.items():
        yield from _call_faults(call.call, (*path, "calls", label, "call"))
        if any(not 1 <= scale <= INT_MAX for _, scale in call.slots.values()):
            yield (*path, "calls", label, "slots"), "a slot's factor is a 32-bit whole number from 1 up"
    for position, inlined in enumerate(note.inlined):
        yield from _call_faults(inlined.call, (*path, "inlined", position, "call"))


def _call_faults(call: ir.Json, path: JsonPath) -> Iterator[tuple[JsonPath, str]]:
    if type(call.get("op")) is not str or type(call.get("args")) is not dict:
        yield path, "this must be an instruction, with `op` and `args`"
        return
    try:
        if read_step(ir.Step(op=call["op"], args=call["args"])).op not in (*CALLS, PROPGET, PROPSET):
            yield (*path, "op"), "this must be a call, or a property's get or set"
    except StepError as error:
        yield (*path, *error.path), str(error)
