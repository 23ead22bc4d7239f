"""Reads a porter's bindings file."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import orjson
from pydantic import BaseModel, ConfigDict, ValidationError

from ..middle.bytecode.opcodes import PEX_PREFIX
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, did_you_mean
from ..middle.game.bindings import MEANINGS, PLACEHOLDER, Binding, Bindings, fill
from ..middle.graph import core
from ..middle.graph.validate.check import step_faults
from ..middle.limits import MAX_FAULTS_PER_FILE
from ..middle.validation import requirement
from .utf8 import decode_utf8

_KEYS = [field.name for field in fields(Binding)]
_FLOW_OPS = (core.CHOICE, core.JUMP, core.JUMP_IF, core.END, core.SET)
_EXAMPLE = f'a table looks like [MyMod.Speak] with op = "{core.SAY}" and ' + 'args = { speaker = "{1}", text = "{2}" }'
# What a line that is not TOML may hold, and the remedy.
_SLIPS = (
    ("[“”‘’＂]", 'write straight quotes (")'),
    ("^```", "remove the lines of the Markdown fence"),
    (r"[^\S \t]|\u200b", "this line has a space that is not an ordinary one: type it again"),
    (r"=\s*(True|False|TRUE|FALSE)\b", "write true and false in lower case"),
    (r"=\s*[A-Za-z][\w:.]*\s*$", "put text in double quotes"),
)


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)
    binding: Binding


def read_bindings(data: bytes, file: str) -> Bindings:
    lines = re.split(r"\r\n?|\n", decode_utf8(data, file))
    try:
        tables = tomllib.loads("\n".join(lines))
    except (ValueError, RecursionError) as error:
        raise PexgraphError(_syntax_fault(error, lines, file)) from None
    bindings: Bindings = {}
    faults: list[Diagnostic] = []
    for script, function, table in _calls(tables):
        try:
            if (script.lower(), function.lower()) in bindings:
                raise _Fault("it is bound twice, as names ignore case", "remove one")
            bindings[script.lower(), function.lower()] = (function, _binding(table))
        except _Fault as fault:
            at = next((at for at, line in enumerate(lines) if re.search(rf"^[^#=]*{re.escape(function)}", line)), None)
            place = Place(file) if at is None else Place(file, at + 1, 1, lines[at])
            faults.append(Diagnostic("BINDINGS_INVALID", f"{script}.{function}: {fault.args[0]}", place, fault.args[1]))
            if len(faults) == MAX_FAULTS_PER_FILE:
                break
    if faults:
        raise PexgraphError(*faults)
    return bindings


class _Fault(Exception):
    """(cause, remedy)"""


def _syntax_fault(error: Exception, lines: list[str], file: str) -> Diagnostic:
    where = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
    if where is None or int(where[1]) > len(lines):
        cause = "it nests too deeply" if isinstance(error, RecursionError) else str(error)
        return Diagnostic("BINDINGS_INVALID", f"this is not TOML: {cause}", Place(file), _EXAMPLE)
    line = lines[int(where[1]) - 1]
    remedy = next((remedy for pattern, remedy in _SLIPS if re.search(pattern, line)), _EXAMPLE)
    place = Place(file, int(where[1]), int(where[2]), line)
    return Diagnostic("BINDINGS_INVALID", f"this is not TOML: {str(error)[: where.start()]}", place, remedy)


def _calls(tables: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """[Script.Function] and ["Script.Function"] are different TOML, and mean the same here."""
    for key, value in tables.items():
        script, dot, function = key.rpartition(".")
        if dot or not isinstance(value, dict):
            yield script, function, value
        else:
            yield from ((key, name, table) for name, table in value.items())


def _binding(table: Any) -> Binding:
    if not isinstance(table, dict):
        raise _Fault("this is not a table for a call", _EXAMPLE)
    if unknown := sorted(table.keys() - _KEYS):
        raise _Fault(f"there is no key '{unknown[0]}'", did_you_mean(unknown[0], _KEYS) or _EXAMPLE)
    try:
        # Through JSON, which is what `args` must be, and the only form in which strict pydantic builds a dataclass.
        binding = _Table.model_validate_json(orjson.dumps({"binding": table})).binding
    except orjson.JSONEncodeError as error:
        raise _Fault(f"it cannot be written as JSON: {error}", "") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise _Fault(f"'{first['loc'][-1] if first['loc'] else 'args'}' {requirement(first)}", "") from None
    if sum(bool(getattr(binding, meaning)) for meaning in MEANINGS) != 1:
        raise _Fault(f"give exactly one of {', '.join(MEANINGS)}", _EXAMPLE)
    if (binding.args or binding.optional) and not binding.op:
        raise _Fault("'args' and 'optional' go with 'op'", _EXAMPLE)
    if any((binding.quest, binding.after, binding.at, binding.before, binding.only_if)) and not binding.is_event():
        raise _Fault("'quest', 'after', 'at', 'before' and 'only_if' go with 'sets_stage' or 'starts_scene'", "")
    if flag := binding.flag():
        if binding.type is None:
            raise _Fault("a flag needs its type", 'add type = "bool", "int", "float" or "string"')
        if binding.adds and binding.type not in ("int", "float"):
            raise _Fault("only a number can be added to", "")
        if binding.raises and binding.type != "int":
            raise _Fault("only a whole number can be raised", 'give type = "int"')
        if re.search(r"[\s#{}]", PLACEHOLDER.sub("", flag)) or ":" in flag:
            raise _Fault(f"'{flag}' is not a flag's name", "leave out the namespace, spaces and #")
    if binding.op:
        _check_step(binding)
    return binding


def _check_step(binding: Binding) -> None:
    if binding.op in _FLOW_OPS or binding.op.startswith(PEX_PREFIX):
        remedy = "a menu is bound with `message = true`, and a flag with `writes` or `adds`"
        raise _Fault(f"a call cannot be {binding.op}", remedy)
    # What a placeholder stands for is checked at each call; here, only what is wrong whatever it stands for.
    open_keys = {key for key, value in binding.args.items() if PLACEHOLDER.search(str(value))}
    for fault in step_faults({"op": binding.op, "args": fill(binding.args, lambda placeholder: "a")}):
        if open_keys.isdisjoint(fault.path[1:2]) or fault.is_unknown_key:
            raise _Fault(fault.message, fault.remedy)
