"""The graph model: script IR v1 documents, kept as the plain JSON that they were written as.

These types are the one description of the IR. mypy checks our code against them, `check` holds documents to them, and
`schema` makes the JSON schema of them. To mypy, a condition, a text and an instruction's `args` are any JSON; which
shape each must have is said by its `OneOf`.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NotRequired, get_args

from annotated_types import Ge, Gt, Interval, MinLen
from typing_extensions import TypeAliasType, TypedDict  # before Python 3.12, pydantic takes no other TypedDict

from ..diagnostics import JsonPath, Place
from . import core
from .validate.budgets import Budget, condition_depth, json_bytes, step_count, text_bytes
from .validate.constraints import Accepts, Excludes, ForAction, Matches, OneOf, Whole

VERSIONS = ("1.0", "1.1")

MAX_NODES = 10_000
MAX_NODE_STEPS = 10_000
MAX_GRAPH_STEPS = 1_000_000
MAX_EDGES = 50_000
MAX_TEXT_BYTES = 16 * 1024
MAX_CONDITION_DEPTH = 16
MAX_OPTIONS = 64
MAX_SET_OPS = 1024
MAX_PARAMS_BYTES = 4 * 1024
MAX_ID_LENGTH = 128
MAX_LOCAL_NAME_LENGTH = 256

NAMESPACE = r"[a-z0-9][a-z0-9_.-]{0,63}"
RESERVED_NAMESPACES = ("core", "sui")
DEFAULT_NAMESPACE = "papyrus"
DEFAULT_UNMET_TEXT = "条件未达成"  # the reference's own words: "condition not met"
CONTINUE = "continue"

Json = dict[str, Any]
FlagValue = bool | int | float | str

# Names and plain values. A TypeAliasType gets one validator for all its uses, and its own entry in the JSON schema.

_SPACE = r"\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"  # JavaScript's, as in the engine
ID_PATTERN = f"[^{_SPACE}#]{{1,{MAX_ID_LENGTH}}}"
_QUALIFIED = f"{NAMESPACE}:[^{_SPACE}#]{{1,{MAX_LOCAL_NAME_LENGTH}}}"
_NAMESPACE_RULE = "a namespace is up to 64 of a-z, 0-9, '_', '.' and '-', and starts with a letter or digit"

_IS_ID = Matches(ID_PATTERN, "an id", f"an id is 1 to {MAX_ID_LENGTH} characters, with no space and no '#'")
_IS_QUALIFIED = Matches(
    _QUALIFIED,
    "a name with a namespace",
    f"write namespace:name, where the name is 1 to {MAX_LOCAL_NAME_LENGTH} characters with no space and no '#'; "
    + _NAMESPACE_RULE,
)
_IS_TARGET = Matches(
    f"(?:{_QUALIFIED}#)?{ID_PATTERN}", "a target", "write a node's id, or namespace:graph#node, with no spaces"
)
_IS_VPATH = Matches(
    f"assets/{NAMESPACE}/{NAMESPACE}/[^{_SPACE}]{{1,512}}",
    "an asset path",
    "write assets/namespace/kind/file, with no spaces, and with the namespace and kind in lower case",
)
_IS_OP_NAME = Matches(
    f"{NAMESPACE}:[a-z][a-z0-9-]{{0,63}}",
    "an instruction name",
    f"write namespace:name, where the name is up to 64 of a-z, 0-9 and '-' (not '_'); {_NAMESPACE_RULE}",
)
_IS_TRUE = Accepts(lambda value: value is True, "true, or be left out", {"const": True})
_IS_FLAG_VALUE = Accepts(
    lambda value: type(value) in (bool, int, float, str),
    "true, false, a number or a string",
    {"type": ["boolean", "number", "string"]},
)
_IS_VERSION = Accepts(VERSIONS.__contains__, " or ".join(map(repr, VERSIONS)), {"enum": [*VERSIONS], "type": "string"})
_IS_NOT_NULL = Accepts(lambda value: value is not None, "a value", {"not": {"type": "null"}})

Id = TypeAliasType("Id", Annotated[str, _IS_ID])
QualifiedId = TypeAliasType("QualifiedId", Annotated[str, _IS_QUALIFIED])
Target = TypeAliasType("Target", Annotated[str, _IS_TARGET])
VPath = TypeAliasType("VPath", Annotated[str, _IS_VPATH])
OpName = TypeAliasType("OpName", Annotated[str, _IS_OP_NAME])
Yes = TypeAliasType("Yes", Annotated[bool, _IS_TRUE])
Constant = TypeAliasType("Constant", Annotated[FlagValue, _IS_FLAG_VALUE])
Unspecified = TypeAliasType("Unspecified", Annotated[Any, _IS_NOT_NULL])  # the reference gives these fields no type
Name = Annotated[str, MinLen(1)]
Milliseconds = Annotated[int, Ge(0), Whole()]
Volume = Annotated[float, Interval(ge=0, le=1)]

# Texts


Color = Literal["accent", "success", "warning", "danger", "neutral"]


class Run(TypedDict):
    text: str
    bold: NotRequired[Yes]
    color: NotRequired[Color]


class KeyReference(TypedDict):
    key: QualifiedId


_TEXTS = OneOf(
    lambda value: type(value).__name__,
    {"str": str, "list": list[Run], "dict": KeyReference},
    'text: a string, a list of runs or {"key": ...}',
)
_TEXT_SIZE = Budget(MAX_TEXT_BYTES, "bytes in one text", "split the text", text_bytes)
Text = TypeAliasType("Text", Annotated[str | list[Json] | Json, _TEXTS, _TEXT_SIZE])

# Conditions and flag operations


def _op(value: Any) -> str:
    op = value.get("op") if type(value) is dict else None
    return op if type(op) is str else ""


def _by_op(*variants: Any) -> dict[str, Any]:
    return {op: variant for variant in variants for op in get_args(variant.__annotations__["op"])}


class Equality(TypedDict):
    flag: QualifiedId
    op: Literal["eq", "ne"]
    value: Constant


class Presence(TypedDict):
    flag: QualifiedId
    op: Literal["set", "unset"]


class Ordering(TypedDict):
    flag: QualifiedId
    op: Literal["lt", "le", "gt", "ge"]
    value: float


class AllOf(TypedDict):
    all: Annotated[list["Condition"], MinLen(1)]


class AnyOf(TypedDict):
    any: Annotated[list["Condition"], MinLen(1)]


Negation = TypedDict("Negation", {"not": "Condition"})

_TESTS = _by_op(Equality, Presence, Ordering)
_GROUPS = {"all": AllOf, "any": AnyOf, "not": Negation}


def _condition_tag(value: Any) -> str | None:
    if (op := _op(value)) in _TESTS:
        return op
    return next((key for key in _GROUPS if key in value), None) if type(value) is dict else None


_CONDITIONS = OneOf(
    _condition_tag,
    _TESTS | _GROUPS,
    "a condition: an object with 'flag' and 'op', or with 'all', 'any' or 'not'",
    _TESTS,
    "a test",
)
_CONDITION_DEPTH = Budget(
    MAX_CONDITION_DEPTH,
    "condition",
    "keep a part of it in a flag",
    condition_depth,
    "this {what} is nested more than {limit} deep",
)
Condition = TypeAliasType("Condition", Annotated[Json, _CONDITIONS, _CONDITION_DEPTH])


class Assignment(TypedDict):
    flag: QualifiedId
    op: Literal["set"]
    value: Constant


class Addition(TypedDict):
    flag: QualifiedId
    op: Literal["add"]
    value: float


class ToggleOrUnset(TypedDict):
    flag: QualifiedId
    op: Literal["toggle", "unset"]


_CHANGES = _by_op(Assignment, Addition, ToggleOrUnset)
_OPERATIONS = OneOf(_op, _CHANGES, "a flag operation: an object with 'flag' and 'op'", _CHANGES, "a flag operation")
Operation = TypeAliasType("Operation", Annotated[Json, _OPERATIONS])

# The `args` of the core instructions


class Say(TypedDict):
    speaker: NotRequired[Text | None]
    text: Text
    voice: NotRequired[VPath]


class Option(TypedDict):
    text: Text
    edge: Id


class Choice(TypedDict):
    prompt: NotRequired[Text]
    options: Annotated[list[Option], MinLen(1), Budget(MAX_OPTIONS, "options in one choice", "split the choice")]


class Set(TypedDict):
    ops: Annotated[list[Operation], MinLen(1), Budget(MAX_SET_OPS, "operations in one set", "split it in two")]


class Jump(TypedDict):
    to: Id


class JumpIf(TypedDict):
    when: Condition
    to: Id


class Wait(TypedDict):
    ms: Milliseconds


class End(TypedDict):
    pass


class Bg(TypedDict):
    asset: VPath | None
    transition: NotRequired[Name]
    ms: NotRequired[Milliseconds]


class Cast(TypedDict):
    id: Name
    action: Literal["show", "hide", "change", "move"]
    asset: NotRequired[VPath]
    position: NotRequired[Unspecified]
    layer: NotRequired[Unspecified]
    params: NotRequired[Annotated[Json, Budget(MAX_PARAMS_BYTES, "bytes of cast params", "shorten them", json_bytes)]]
    transition: NotRequired[Name]
    ms: NotRequired[Milliseconds]


class Bgm(TypedDict):
    action: Literal["play", "stop"]
    asset: NotRequired[VPath]
    loop: NotRequired[bool]
    volume: NotRequired[Volume]
    fadeMs: NotRequired[Milliseconds]


class Se(TypedDict):
    asset: VPath
    volume: NotRequired[Volume]


class Effect(TypedDict):
    name: QualifiedId
    target: NotRequired[Name]
    params: NotRequired[Json]


class Transition(TypedDict):
    name: QualifiedId
    ms: NotRequired[Milliseconds]


class Camera(TypedDict):
    action: Literal["shake", "zoom", "pan", "reset"]
    params: NotRequired[Json]
    ms: NotRequired[Milliseconds]


CORE_ARGS: dict[str, Any] = {
    core.SAY: Say,
    core.CHOICE: Choice,
    core.SET: Set,
    core.JUMP: Jump,
    core.JUMP_IF: JumpIf,
    core.WAIT: Wait,
    core.END: NotRequired[End],
    core.BG: Bg,
    core.CAST: Annotated[
        Cast,
        ForAction(("show",), "needs an asset", needs=("asset",)),
        ForAction(("change",), "needs an asset or params", needs=("asset", "params")),
        ForAction(("hide", "move"), "takes no params", refuses="params"),
    ],
    core.BGM: Annotated[Bgm, ForAction(("play",), "needs an asset", needs=("asset",))],
    core.SE: Se,
    core.EFFECT: Effect,
    core.TRANSITION: Transition,
    core.CAMERA: Camera,
}

# Graphs


class Step(TypedDict):
    """An IR instruction. `Instruction` is the bytecode's."""

    op: OpName
    args: NotRequired[Json]
    label: NotRequired[Id]
    optional: NotRequired[Yes]


def _narrowed_step(name: str, **fields: Any) -> Any:
    make: Any = TypedDict
    return make(f"{name.title().replace('-', '')}Step", Step.__annotations__ | fields)


_STEPS = OneOf(
    lambda value: op if (op := _op(value)).startswith(core.PREFIX) else "extension",
    {op: _narrowed_step(op.removeprefix(core.PREFIX), op=Literal[op], args=args) for op, args in CORE_ARGS.items()}
    | {"extension": _narrowed_step("extension", op=Annotated[OpName, Excludes({"pattern": f"^{core.PREFIX}"})])},
    "an instruction",
    CORE_ARGS,
    "a core instruction",
)
AnyStep = TypeAliasType("AnyStep", Annotated[Step, _STEPS])


class Node(TypedDict):
    body: Annotated[list[AnyStep], Budget(MAX_NODE_STEPS, "instructions in one node", "split the node in two")]


Edge = TypedDict(
    "Edge",
    {
        "id": NotRequired[Annotated[Id, Excludes({"const": CONTINUE})]],
        "from": Id,
        "to": Target,
        "when": NotRequired[Condition],
        "weight": NotRequired[Annotated[float, Gt(0)]],
        "once": NotRequired[bool],
        "unmet": NotRequired[Literal["hide", "disable"]],
        "unmetText": NotRequired[Text],
    },
)

_SPLIT_GRAPH = "split the graph in two"


class Graph(TypedDict):
    """A script IR v1 document. `pexgraph check` also tests its budgets and references."""

    ir: Annotated[str, _IS_VERSION]
    id: Annotated[QualifiedId, Excludes({"pattern": f"^({'|'.join(RESERVED_NAMESPACES)}):"})]
    entry: Id
    nodes: Annotated[
        dict[Id, Node],
        Budget(MAX_NODES, "nodes in one graph", _SPLIT_GRAPH),
        Budget(MAX_GRAPH_STEPS, "instructions in one graph", _SPLIT_GRAPH, step_count),
    ]
    edges: Annotated[list[Edge], Budget(MAX_EDGES, "edges in one graph", _SPLIT_GRAPH)]


@dataclass(slots=True)
class Document:
    """A graph, and the way back from a part of it to the file that it was read from."""

    graph: Graph
    file: str = ""
    locate: Callable[[JsonPath], Place] | None = None  # must pickle: documents cross between processes

    def place(self, *path: str | int) -> Place:
        return self.locate(path) if self.locate else Place(self.file or self.graph["id"], path=path)


def namespace_of(qualified: str) -> str:
    return qualified.partition(":")[0]


def init_id(namespace: str) -> str:
    return f"{namespace}:init"


def is_init(graph_id: str) -> bool:
    return graph_id.endswith(":init")


def split_target(graph_id: str, target: str) -> tuple[str, str]:
    """The graph and node that an edge's `to` names."""
    other, _, node = target.rpartition("#")
    return other or graph_id, node


def at_path(data: Any, path: JsonPath) -> Any:
    for key in path:
        data = data[key]
    return data


def is_always_open(edge: Mapping[str, Any]) -> bool:
    return "when" not in edge and not edge.get("once")


def edges_by_node(graph: Graph) -> dict[str, list[tuple[int, Edge]]]:
    """Each node's edges in written order, with their positions in `edges`."""
    leaving: dict[str, list[tuple[int, Edge]]] = {node: [] for node in graph["nodes"]}
    for position, edge in enumerate(graph["edges"]):
        leaving[edge["from"]].append((position, edge))
    return leaving


def steps(graph: Graph) -> Iterator[tuple[str, int, Step]]:
    for node_id, node in graph["nodes"].items():
        for position, step in enumerate(node["body"]):
            yield node_id, position, step


def operations(step: Mapping[str, Any]) -> Sequence[Any]:
    """Those of a `core:set`; any other step has none."""
    found: Sequence[Any] = step["args"]["ops"] if step["op"] == core.SET else ()
    return found


def plain_text(text: Text | None) -> str:
    """Runs joined, a key reference as its key, and a Fill without its values."""
    if isinstance(text, list):
        return "".join(str(run["text"]) for run in text)
    return text["key"] if isinstance(text, dict) else str(text or "")


def option_edge_ids(node: str, options: list[tuple[Text, str]]) -> list[str]:
    """Default edge ids for a node's options, given as (text, target). Reordering the options does not change them."""
    ids = [f"{node[:60]}/{slug(plain_text(text))}" for text, _ in options]
    if len(set(ids)) == len(ids):
        return ids
    counts, seen = Counter(ids), Counter[str]()
    for at, (_, target) in enumerate(options):
        longer = f"{ids[at]}/{slug(target)}" if counts[ids[at]] > 1 else ids[at]
        seen[longer] += 1
        ids[at] = f"{longer}/{seen[longer]}" if seen[longer] > 1 else longer
    return ids


def slug(text: str, length: int = 28) -> str:
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")[:length].rstrip("-") or "option"
