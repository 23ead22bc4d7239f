"""Whether a document is valid script IR v1: its version, then budgets, then schema, then references."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ..diagnostics import Diagnostic, JsonPath, Place, did_you_mean
from ..json_data import unwritable
from ..limits import MAX_FAULTS_PER_FILE
from ..suggestions import Suggestions
from . import core, ir
from . import schema as ir_schema


class _Fault(NamedTuple):
    path: JsonPath
    message: str
    remedy: str = ""


def validate(data: Any, place: Callable[[JsonPath], Place]) -> list[Diagnostic]:
    """The faults of the first stage that finds any; none for a valid graph."""
    for code, stage in (
        ("GUARD_IR_UNSUPPORTED", _version),
        ("GUARD_BUDGET_EXCEEDED", _budgets),
        ("LOADER_MANIFEST_INVALID", _schema),
        ("LOADER_MANIFEST_INVALID", _References),
    ):
        if faults := list(islice(stage(data), MAX_FAULTS_PER_FILE)):
            return [Diagnostic(code, message, place(path), remedy) for path, message, remedy in faults]
    return []


def _part(data: Any, key: str, kind: type) -> Any:
    """`data[key]`, or an empty one where the document has another shape: the schema has not been checked yet."""
    return data[key] if type(data) is dict and type(data.get(key)) is kind else kind()


def _version(data: Any) -> Iterator[_Fault]:
    version = _part(data, "ir", str)
    if version not in ir_schema.VERSIONS and re.fullmatch(r"[0-9]+\.[0-9]+", version):
        yield _Fault(("ir",), f"IR version {version[:20]} is not supported", "pexgraph reads versions 1.0 and 1.1")


def _over(path: JsonPath, amount: int, limit: int, what: str, remedy: str) -> Iterator[_Fault]:
    if amount > limit:
        yield _Fault(path, f"{amount:,} {what}, and the limit is {limit:,}", remedy)


def _budgets(data: Any) -> Iterator[_Fault]:
    bodies = {node_id: _part(node, "body", list) for node_id, node in _part(data, "nodes", dict).items()}
    edges, split = _part(data, "edges", list), "split the graph in two"
    yield from _over(("nodes",), len(bodies), ir.MAX_NODES, "nodes in one graph", split)
    yield from _over(("edges",), len(edges), ir.MAX_EDGES, "edges in one graph", split)
    yield from _over(("nodes",), sum(map(len, bodies.values())), ir.MAX_GRAPH_STEPS, "instructions in one graph", split)
    for node_id, body in bodies.items():
        path = ("nodes", node_id, "body")
        yield from _over(path, len(body), ir.MAX_NODE_STEPS, "instructions in one node", "split the node in two")
        for position, step in enumerate(body):
            if type(step) is dict and step.get("op") in _BUDGETED_OPS:
                yield from _step_budgets((*path, position, "args"), step["op"], _part(step, "args", dict))
    for position, edge in enumerate(edges):
        if type(edge) is dict and "when" in edge:
            yield from _condition_budget(("edges", position, "when"), edge["when"])
        if type(edge) is dict and "unmetText" in edge:
            yield from _text_budgets(("edges", position), edge, "unmetText")


_BUDGETED_OPS = (core.SAY, core.CHOICE, core.SET, core.JUMP_IF, core.CAST)


def _step_budgets(path: JsonPath, op: str, args: ir.Json) -> Iterator[_Fault]:
    if op == core.SAY:
        yield from _text_budgets(path, args, "speaker", "text")
    elif op == core.CHOICE:
        options = _part(args, "options", list)
        yield from _over((*path, "options"), len(options), ir.MAX_OPTIONS, "options in one choice", "split the choice")
        yield from _text_budgets(path, args, "prompt")
        for position, option in enumerate(options):
            if type(option) is dict:
                yield from _text_budgets((*path, "options", position), option, "text")
    elif op == core.SET:
        count = len(_part(args, "ops", list))
        yield from _over((*path, "ops"), count, ir.MAX_SET_OPS, "operations in one set", "split it in two")
    elif op == core.JUMP_IF:
        yield from _condition_budget((*path, "when"), args.get("when"))
    elif "params" in args and not any(unwritable(args["params"])):
        size = _utf8_size(json.dumps(args["params"], ensure_ascii=False, separators=(",", ":")))
        yield from _over((*path, "params"), size, ir.MAX_PARAMS_BYTES, "bytes of cast params", "shorten them")


def _utf8_size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _text_budgets(path: JsonPath, holder: ir.Json, *keys: str) -> Iterator[_Fault]:
    for key in keys:
        text = holder.get(key)
        if type(text) is list:
            text = "".join(_part(run, "text", str) for run in text)
        if type(text) is str and len(text) > ir.MAX_TEXT_BYTES // 4:
            yield from _over((*path, key), _utf8_size(text), ir.MAX_TEXT_BYTES, "bytes in one text", "split the text")


def _condition_budget(path: JsonPath, condition: Any) -> Iterator[_Fault]:
    level = [condition]
    for _ in range(ir.MAX_CONDITION_DEPTH):
        groups = [part for part in level if type(part) is dict and "flag" not in part]
        if not groups:
            return
        level = [group["not"] for group in groups if "not" in group]
        level += [part for group in groups for key in ("all", "any") for part in _part(group, key, list)]
    if level:
        message = f"this condition is nested more than {ir.MAX_CONDITION_DEPTH} deep"
        yield _Fault(path, message, "keep a part of it in a flag")


def _schema(data: Any) -> Iterator[_Fault]:
    odd_values = [_Fault(*fault) for fault in islice(unwritable(data), MAX_FAULTS_PER_FILE)]
    yield from odd_values
    try:
        ir_schema.Graph.model_validate(data)
    except ValidationError as refused:
        errors = refused.errors(include_url=False)[: 2 * MAX_FAULTS_PER_FILE]
        faults = [_explain(error) for error in errors]
        # A misspelt field is one fault, not an unknown field and a missing one.
        suggested = {(fault.path[:-1], fault.remedy) for fault in faults}
        reported = {fault.path for fault in odd_values}
        for error, fault in zip(errors, faults, strict=True):
            misspelt = error["type"] == "missing" and (fault.path, f"did you mean '{error['loc'][-1]}'?") in suggested
            if not misspelt and fault.path not in reported:
                yield fault


_WANTED = {
    "string_type": "must be a string",
    "int_type": "must be a whole number",
    "float_type": "must be a number",
    "bool_type": "must be true or false",
    "list_type": "must be a list",
    "dict_type": "must be an object",
    "model_type": "must be an object",
    "too_short": "must not be empty",
    "string_too_short": "must not be empty",
    "greater_than": "must be more than {gt:g}",
    "greater_than_equal": "must be at least {ge:g}",
    "less_than_equal": "must be at most {le:g}",
    "literal_error": "must be {expected}",
    "value_error": "{error}",
}
_OPS: dict[str, tuple[str, Iterable[str]]] = {
    "Step": ("a core instruction", ir_schema.CORE_ARGS),
    "Condition": ("a test", ir_schema.TESTS),
    "Operation": ("a flag operation", ir_schema.OPERATIONS),
}


def _explain(error: ErrorDetails) -> _Fault:
    kind, value, context = error["type"], error["input"], error.get("ctx", {})
    path = tuple(part for part in error["loc"] if part not in ir_schema.BRANCHES)
    if kind == "missing":
        return _Fault(path[:-1], f"'{path[-1]}' is missing")
    if kind == "extra_forbidden":
        fields = _fields_at(error["loc"][:-1])
        remedy = f"it can have {', '.join(fields)}" if fields else "leave it out"
        return _Fault(path, f"{_show(path[-1])} does not belong here", did_you_mean(str(path[-1]), fields) or remedy)
    if kind == "string_pattern_mismatch":
        what, rule = ir_schema.PATTERNS[context["pattern"]]
        is_key = path[-2:] == (value, "[key]")
        return _Fault(path[:-1] if is_key else path, f"{_show(value)} is not {what}", rule)
    if kind in _OPS and (op := _part(value, "op", str)):
        what, ops = _OPS[kind]
        return _Fault((*path, "op"), f"{_show(op)} is not {what}", did_you_mean(op, ops) or f"use {', '.join(ops)}")
    field = path[-1] if path else None
    if kind == "value_error" and field == "args":
        return _Fault(path, str(context["error"]))
    subject = f"'{field}'" if type(field) is str and field != "args" else "this" if path else "a graph"
    message = f"{subject} {_WANTED[kind].format(**context) if kind in _WANTED else error['msg']}"
    if kind.endswith("too_short") or (type(value) is dict and kind in _OPS):
        return _Fault(path, message)
    near = kind == "literal_error" and type(value) is str and field != "ir"
    remedy = did_you_mean(value, re.findall("'(.*?)'", context["expected"])) if near else ""
    return _Fault(path, f"{message}, not {_show(value)}", remedy)


def _fields_at(location: JsonPath) -> list[str]:
    def fields(model: Any) -> dict[Any, Any]:
        return {field.alias or name: field.annotation for name, field in model.model_fields.items()}

    kind: Any = ir_schema.Graph
    for part in location:
        if type(part) is str and part in ir_schema.BRANCHES:
            kind = ir_schema.BRANCHES[part]
        else:
            kind = get_args(kind)[-1] if get_args(kind) else fields(kind)[part]
    return list(fields(kind))


def _show(value: Any) -> str:
    if type(value) is str:
        return f"'{value[:60]}...'" if len(value) > 60 else f"'{value}'"
    if value is None or (type(value) in (bool, int, float) and not any(unwritable(value))):
        return json.dumps(value)
    return "a list" if type(value) is list else "an object" if type(value) is dict else "that"


_REFERRING_OPS = frozenset({core.CHOICE, core.JUMP, core.JUMP_IF, core.CAST})


class _References:
    def __init__(self, graph: ir.Graph) -> None:
        self.graph, self.suggest = graph, Suggestions()
        self.sources: dict[str, str] = {}  # each edge id, and the node that the edge leaves

    def __iter__(self) -> Iterator[_Fault]:
        nodes, namespace = self.graph["nodes"], ir.namespace_of(self.graph["id"])
        if namespace in ir.RESERVED_NAMESPACES:
            yield _Fault(("id",), f"the namespace '{namespace}' is reserved for the engine", "use one of your own")
        if self.graph["entry"] not in nodes:
            yield self._no_node(("entry",), self.graph["entry"])
        for position, edge in enumerate(self.graph["edges"]):
            if edge["from"] not in nodes:
                yield self._no_node(("edges", position, "from"), edge["from"])
            if edge["to"] not in nodes and "#" not in edge["to"]:
                yield self._no_node(("edges", position, "to"), edge["to"])
            if "id" in edge:
                path = ("edges", position, "id")
                if edge["id"] == ir.CONTINUE:
                    yield _Fault(path, "'continue' is reserved, and cannot be an edge's id", "give the edge another id")
                elif edge["id"] in self.sources:
                    yield _Fault(path, f"two edges have the id '{edge['id']}'", "give one of them another id")
                self.sources.setdefault(edge["id"], edge["from"])
        for node_id, node in nodes.items():
            yield from self._body(node_id, node["body"])

    def _no_node(self, path: JsonPath, node: str) -> _Fault:
        return _Fault(path, f"there is no node '{node}' in {self.graph['id']}", self.suggest(node, self.graph["nodes"]))

    def _body(self, node: str, body: list[ir.Step]) -> Iterator[_Fault]:
        labels: set[str] = set()
        referring = []
        for position, step in enumerate(body):
            if "label" in step:
                if step["label"] in labels:
                    message = f"the label '{step['label']}' is used twice in the node '{node}'"
                    yield _Fault(("nodes", node, "body", position, "label"), message, "rename one of them")
                labels.add(step["label"])
            if step["op"] in _REFERRING_OPS:
                referring.append((("nodes", node, "body", position, "args"), step["op"], step["args"]))
        for path, op, args in referring:
            if op == core.CHOICE:
                for position, option in enumerate(args["options"]):
                    if option["edge"] != ir.CONTINUE and self.sources.get(option["edge"]) != node:
                        yield self._no_edge((*path, "options", position, "edge"), node, option["edge"])
            elif op == core.CAST:
                if "params" in args and self.graph["ir"] == "1.0":
                    yield _Fault((*path, "params"), "cast params need IR version 1.1", "make the graph's version 1.1")
            elif args["to"] not in labels:
                remedy = self.suggest(args["to"], labels) or "a jump stays inside its node; to leave it, use an edge"
                yield _Fault((*path, "to"), f"there is no label '{args['to']}' in the node '{node}'", remedy)

    def _no_edge(self, path: JsonPath, node: str, edge: str) -> _Fault:
        if edge in self.sources:
            message = f"the edge '{edge}' leaves the node '{self.sources[edge]}', not '{node}'"
            return _Fault(path, message, "an option can only take an edge of its own node")
        own = [id_ for id_, source in self.sources.items() if source == node]
        return _Fault(path, f"there is no edge '{edge}'", self.suggest(edge, [*own, ir.CONTINUE]))
