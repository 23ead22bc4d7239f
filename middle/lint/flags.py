"""Warnings about flags: never set, of two types, or compared before they have a value."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..bytecode.opcodes import PEX_PREFIX
from ..diagnostics import Diagnostic, JsonPath
from ..graph import core, ir
from ..graph.flags import holds
from ..graph.ir import Condition, FlagValue, Json
from .story import Edge, Node, Story

_KINDS = {bool: "true or false", int: "a number", float: "a number", str: "a string"}
_MAX_LISTED_VALUES = 64
_MAX_TRACKED_FLAGS = 4096
_MAX_SWEEPS = 20  # over the nodes, in search of a path on which a flag is unset


@dataclass(slots=True)
class Writes:
    """All that the story does to one flag."""

    kinds: set[str] = field(default_factory=set)
    values: dict[tuple[str, FlagValue], None] = field(default_factory=dict)  # with their kinds: True is not 1
    nodes: set[Node] = field(default_factory=set)
    is_counted: bool = False  # added to or toggled, so `values` is not all of them
    has_fractions: bool = False
    is_unset: bool = False
    is_initialised: bool = False


def _operations(node: Node) -> Iterator[tuple[JsonPath, Json]]:
    for at, step in enumerate(node.body):
        if step["op"] == core.SET:
            yield from (((*node.path(at), "args", "ops", n), op) for n, op in enumerate(step["args"]["ops"]))


def _kind(operation: Json) -> str:
    return _KINDS[type(operation.get("value", True))]


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for part in [*data, *data.values()] if isinstance(data, dict) else data:
            yield from _strings(part)


class Flags:
    """`foreign` flags can hold anything: a `pex:*` instruction writes them, or another extension names them."""

    def __init__(self, story: Story, foreign: set[str]) -> None:
        self.story, self.foreign = story, foreign
        writes: dict[str, Writes] = defaultdict(Writes)
        for (graph_id, _), node in story.nodes.items():
            for step in node.body:
                if not step["op"].startswith((core.PREFIX, PEX_PREFIX)):
                    names = _strings(step.get("args"))
                    foreign.update(name if ":" in name else f"{ir.namespace_of(graph_id)}:{name}" for name in names)
            for _, operation in _operations(node):
                _record(writes[operation["flag"]], operation, node)
        self.writes = {flag: found for flag, found in writes.items() if found.kinds and flag not in foreign}

    def narrow(self, flag: str, samples: list[FlagValue | None]) -> list[FlagValue | None]:
        """The values that the story is likely to give a flag."""
        found = self.writes.get(flag)
        if found is None:
            return samples
        is_marker = len(found.values) == 1 and not found.is_counted and not found.is_initialised
        unset = [None] if found.is_unset or is_marker else []
        is_lifted = next(iter(found.nodes)).is_lifted  # the game can change a script's flags
        if not found.is_counted and not is_lifted and len(found.values) <= _MAX_LISTED_VALUES:
            return [*unset, *(value for _, value in found.values)]
        typed = [value for value in samples if value is not None and _KINDS[type(value)] in found.kinds]
        return [*unset, *(v for v in typed if found.has_fractions or type(v) is not float or v.is_integer())]

    def warnings(self) -> Iterator[Diagnostic]:
        reported: set[str] = set()  # one warning a flag
        for flag, diagnostic in (*self._mixed_writes(), *self._reads(), *self._early_reads()):
            if flag not in reported:
                reported.add(flag)
                yield diagnostic

    def _mixed_writes(self) -> Iterator[tuple[str, Diagnostic]]:
        first: dict[str, str] = {}
        for node in self.story.nodes.values():
            for path, operation in _operations(node):
                flag, kind = operation["flag"], _kind(operation)
                if operation["op"] != "unset" and first.setdefault(flag, kind) != kind:
                    message = f"{flag} is {kind} here, and {first[flag]} elsewhere"
                    yield flag, node.warn("LINT_FLAG_TYPE", (*path, "flag"), message, "keep each flag to one type")

    def _reads(self) -> Iterator[tuple[str, Diagnostic]]:
        seen: set[str] = set()
        for node in self.story.nodes.values():
            for root, condition in node.conditions():
                for path, leaf in _leaves(root, condition):
                    flag = leaf["flag"]
                    if flag not in seen and flag not in self.foreign and (found := self._read(node, path, leaf)):
                        seen.add(flag)
                        yield flag, found

    def _read(self, node: Node, path: JsonPath, leaf: Condition) -> Diagnostic | None:
        flag, found = leaf["flag"], self.writes.get(leaf["flag"])
        if found is None:
            if node.is_lifted or ir.namespace_of(flag) in ir.RESERVED_NAMESPACES:
                return None
            remedy = (
                self.story.suggest(flag, self.writes, ir.namespace_of(flag)) or "set it, or give the file that does"
            )
            return node.warn("LINT_FLAG_NEVER_SET", (*path, "flag"), f"{flag} is read but never set", remedy)
        if "value" not in leaf:
            return None
        value, kind = leaf["value"], _kind(leaf)
        if kind not in found.kinds:
            message = f"{flag} is {' or '.join(sorted(found.kinds))}, and is compared with {kind}"
            return node.warn("LINT_FLAG_TYPE", (*path, "flag"), message, "values of two types are never equal")
        is_setting = found.is_initialised and len(found.values) == 1  # there for the host to change
        if type(value) is str and (kind, value) not in found.values and not node.is_lifted and not is_setting:
            remedy = self.story.suggest(value, [str(known) for _, known in found.values]) or "set it, or mend the test"
            return node.warn("LINT_FLAG_NEVER_SET", (*path, "value"), f'{flag} is never set to "{value[:60]}"', remedy)
        return None

    def _early_reads(self) -> Iterator[tuple[str, Diagnostic]]:
        """Tests that take an unset flag for false, 0 or "", on a path from the start that a reader can surely take."""
        late = [flag for flag, found in self.writes.items() if not found.is_initialised]
        bits = {flag: 1 << at for at, flag in enumerate(late[:_MAX_TRACKED_FLAGS])}
        for node, unset in self._unset_after(bits).items():
            for root, condition in node.conditions():
                leaves = list(_leaves(root, condition))
                guarded = {leaf["flag"] for _, leaf in leaves if "value" not in leaf}
                for path, leaf in leaves:
                    flag = leaf["flag"]
                    if flag in guarded or not unset & bits.get(flag, 0):
                        continue
                    if holds(leaf, {}) != holds(leaf, {flag: type(leaf["value"])()}):
                        message = f'{flag} can still be unset here, and an unset flag is not false, 0 or ""'
                        remedy = f"give it a first value in the graph {ir.init_id(ir.namespace_of(flag))}"
                        yield flag, node.warn("LINT_FLAG_UNSET", (*path, "flag"), message, remedy)

    def _unset_after(self, bits: dict[str, int]) -> dict[Node, int]:
        start = self._start()
        after: dict[Node, int] = {}
        pending = deque([(start, (1 << len(bits)) - 1)] if start and bits else [])
        for _ in range(_MAX_SWEEPS * (len(self.story.nodes) + 100)):
            if not pending:
                break
            node, unset = pending.popleft()
            for _, operation in _operations(node):
                unset &= ~bits.get(operation["flag"], 0)
            if unset & ~after.get(node, 0):
                after[node] = after.get(node, 0) | unset
                pending += [(edge.target, unset) for edge in _certain_edges(node) if edge.target]
        return after

    def _start(self) -> Node | None:
        """Where the play starts, if that is plain: at `main`, or at the one graph that no other leads to."""
        graphs = {id_: document.graph for id_, document in self.story.documents.items() if not id_.endswith(":init")}
        led_to = {edge["to"].partition("#")[0] for graph in graphs.values() for edge in graph["edges"]}
        starts = [id_ for id_ in graphs if id_.endswith(":main")] or [id_ for id_ in graphs if id_ not in led_to]
        node = self.story.nodes.get((starts[0], graphs[starts[0]]["entry"])) if len(starts) == 1 else None
        return node if node and not node.is_lifted else None


def _record(found: Writes, operation: Json, node: Node) -> None:
    if operation["op"] == "unset":
        found.is_unset = True
        return
    value = operation.get("value", True)
    found.kinds.add(_kind(operation))
    found.nodes.add(node)
    found.has_fractions |= type(value) is float
    found.is_initialised |= node.document.graph["id"].endswith(":init")
    if operation["op"] == "set":
        found.values[_kind(operation), value] = None
    else:
        found.is_counted = True


def _certain_edges(node: Node) -> list[Edge]:
    if any(step["op"] == core.JUMP_IF for step in node.body):
        return []
    is_plain = not node.branches and not any(edge.data.get("once") for edge in node.outgoing if edge.is_default)
    return [
        edge for edge in node.outgoing if "when" not in edge.data and (edge.is_option or (edge.is_default and is_plain))
    ]


def parts(path: JsonPath, condition: Condition) -> Iterator[tuple[JsonPath, Condition]]:
    """A condition and all those inside it."""
    yield path, condition
    if "not" in condition:
        yield from parts((*path, "not"), condition["not"])
    for key in ("all", "any"):
        for at, part in enumerate(condition.get(key, ())):
            yield from parts((*path, key, at), part)


def _leaves(path: JsonPath, condition: Condition) -> Iterator[tuple[JsonPath, Condition]]:
    return ((at, part) for at, part in parts(path, condition) if "flag" in part)
