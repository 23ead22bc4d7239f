"""The graph model: script IR v1 documents, kept as the plain JSON that they were written as.

`ir_schema` says which documents are valid. It needs pydantic, which is slow to import, so this module does not.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from ..diagnostics import JsonPath, Place

Json = dict[str, Any]
Condition = Json
Text = str | list[Json] | Json
FlagValue = bool | int | float | str


class Step(TypedDict):
    """An IR instruction. `Instruction` is the bytecode's."""

    op: str
    args: NotRequired[Json]
    label: NotRequired[str]
    optional: NotRequired[bool]


class Node(TypedDict):
    body: list[Step]


Edge = TypedDict(
    "Edge",
    {
        "id": NotRequired[str],
        "from": str,
        "to": str,
        "when": NotRequired[Condition],
        "weight": NotRequired[float],
        "once": NotRequired[bool],
        "unmet": NotRequired[str],
        "unmetText": NotRequired[Text],
    },
)


class Graph(TypedDict):
    ir: str
    id: str
    entry: str
    nodes: dict[str, Node]
    edges: list[Edge]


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


def split_target(graph_id: str, target: str) -> tuple[str, str]:
    """The graph and node that an edge's `to` names."""
    other, _, node = target.rpartition("#")
    return other or graph_id, node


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


def comparisons(condition: Condition) -> Iterator[Condition]:
    """The leaves of a condition."""
    if "flag" in condition:
        yield condition
    else:
        for part in [condition["not"]] if "not" in condition else condition.get("all") or condition["any"]:
            yield from comparisons(part)


def plain_text(text: Text | None) -> str:
    """Runs joined, and a key reference as its key."""
    if isinstance(text, list):
        return "".join(run["text"] for run in text)
    return text["key"] if isinstance(text, dict) else text or ""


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
