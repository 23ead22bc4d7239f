"""What the IR has no place for. These classes are the sidecar format: renaming a field needs a new version."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import orjson

from .bytecode.script import Function, Script, Site
from .graph.ir import Edge, FlagValue, Graph, Json, Step
from .names import UniqueNames, function_id

FORMAT_VERSION = 1
PORTED_ENTRY = "start"
STAGE_DONE = ".done."  # between a quest's flag and a stage's number, in the flag that says whether that stage is done
BUTTON_CHANCE = "button.chance."  # starts the name of a flag that says whether a button shows this time


@dataclass(slots=True)
class FlagNote:
    """Which variable a flag of a ported script is."""

    kind: Literal["variable", "local", "parameter", "result", "query", "game"]
    type: Literal["Bool", "Int", "Float", "String"]
    variable: str = ""
    function: str = ""  # for a parameter or result: the function's local name, without its state
    position: int = 0  # of a parameter
    # How a "game" flag is reached: `pex:*` instructions, whose `dest` or last operand stands for the value.
    read: Json | None = None
    write: Json | None = None
    add: Json | None = None
    is_stage: bool = False  # `write` only ever raises it, and makes that stage done
    done: Json | None = None  # asks whether the stage in its last operand is done
    # For a float whose tests are not all the game's: the script's own number for each widened one, such as "ge 0.2999".
    tolerant: dict[str, float] | None = None
    start: FlagValue | None = None  # a starting value that is not the script's own default
    folded: bool = False  # nothing writes the variable, and its value stands in the graphs in its place


@dataclass(slots=True)
class CallNote:
    """The call that a labelled instruction stands for."""

    op: str
    call: Json
    # The arguments that are the call's operands: (position among its variadic ones, what it was multiplied by).
    slots: dict[str, tuple[int, int]] = field(default_factory=dict)
    digest: str = ""  # of everything else, which the script cannot change
    buttons: list[str] = field(default_factory=list)  # a choice's edge for each button


@dataclass(slots=True)
class InlineNote:
    """The call that the nodes whose ids start with `prefix` stand for, for as long as they have this digest."""

    prefix: str
    call: Json
    entry: str
    exit: str | None  # None after a tail call
    digest: str
    copies: list[str] = field(default_factory=list)  # the graphs of the callee, and of what it tail-calls there


@dataclass(slots=True)
class GraphNote:
    """Which function a graph is."""

    site: Site
    occurrence: int = 0  # among functions at the same site, which no compiler makes
    ported: bool = False  # a function too large to port stays exact, even in a ported script
    parts: list[str] = field(default_factory=list)  # further graphs of a function too large for one
    calls: dict[str, CallNote] = field(default_factory=dict)
    inlined: list[InlineNote] = field(default_factory=list)
    lines: dict[str, int] = field(default_factory=dict)  # of ported nodes
    digest: str = ""  # of the graph as it was ported, if another holds a copy of it


@dataclass(slots=True)
class Sidecar:
    """A script's declarations. The code of `script` is never stored: it comes from the graphs alone."""

    format: int
    mode: Literal["exact", "ported"]
    namespace: str
    script: Script
    graphs: dict[str, GraphNote] = field(default_factory=dict)
    init: str | None = None
    flags: dict[str, FlagNote] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)  # calls that were bound to nothing
    text_callers: list[str] | None = None  # the graphs with a required call that would show text; None if not known

    def function_flags(self) -> dict[tuple[str, str, int], str]:
        """Parameters and results, by (kind, function, position)."""
        return {(n.kind, n.function, n.position): flag_id for flag_id, n in self.flags.items() if n.function}

    def graph_ids(self) -> list[str]:
        ids = [part for graph_id, note in self.graphs.items() for part in (graph_id, *note.parts)]
        return [*ids, self.init] if self.init else ids


Origins = dict[str, dict[str, Sequence[int]]]  # by graph and node: the positions of the instructions that it stands for


class Lifted(NamedTuple):
    """A script as graphs."""

    sidecar: Sidecar
    graphs: list[Graph]
    origins: Origins


def numbered_functions(script: Script) -> Iterator[tuple[Site, int, Function]]:
    seen: Counter[Site] = Counter()
    for site, function in script.functions():
        yield site, seen[site], function
        seen[site] += 1


def scratch_flag(namespace: str) -> str:
    """Where a conditional jump leaves its operand's truth, for the edges to read."""
    return f"{namespace}:cond"


def functions_with_code(script: Script, namespace: str) -> Iterator[tuple[str, GraphNote, Function]]:
    """Each function that gets a graph, with that graph's id and a fresh note."""
    ids = UniqueNames(separator="@-")
    for site, occurrence, function in numbered_functions(script):
        if function.code:
            yield f"{namespace}:{ids.claim(function_id(site))}", GraphNote(site, occurrence), function


def digest(data: object) -> str:
    """Ignores the order of keys, as JSON does."""
    try:
        raw = orjson.dumps(data, option=orjson.OPT_SORT_KEYS)
    except orjson.JSONEncodeError:
        return "edited"  # an integer past 64 bits, which porting never writes
    return hashlib.sha256(raw).hexdigest()[:16]


def call_digest(step: Step, note: CallNote, leaving: list[Edge]) -> str:
    args = {key: value for key, value in step.get("args", {}).items() if key not in note.slots}
    rules = [{key: value for key, value in edge.items() if key not in ("from", "to")} for edge in leaving]
    return digest([args, rules if note.buttons else []])


def graph_digest(graph: Graph) -> str:
    """The same in either form, and for any order of nodes."""
    edges = sorted(graph["edges"], key=lambda edge: edge["from"])
    return digest([graph["entry"], graph["nodes"], edges])


def inline_digests(graph: Graph, prefixes: list[str]) -> dict[str, str]:
    """The digest of the nodes and edges under each prefix. A prefix ends with `/`, and may extend another."""
    parts: dict[str, tuple[Json, dict[str, list[Edge]]]] = {prefix: ({}, {}) for prefix in prefixes}
    for node_id, node in graph["nodes"].items():
        for prefix in enclosing_prefixes(node_id):
            if prefix in parts:
                parts[prefix][0][node_id] = node
    for edge in graph["edges"]:
        for prefix in enclosing_prefixes(edge["from"]):
            if prefix in parts:
                parts[prefix][1].setdefault(edge["from"], []).append(edge)
    return {prefix: digest(part) for prefix, part in parts.items()}


def enclosing_prefixes(node_id: str) -> Iterator[str]:
    end = 0
    while end := node_id.find("/", end) + 1:
        yield node_id[:end]
