"""Warnings about flags: never set, never read, of two types, or compared before they have a value."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property, partial
from itertools import chain
from typing import Any

from ..bytecode.opcodes import PEX_PREFIX
from ..bytecode.values import INT_MAX, INT_MIN
from ..diagnostics import Diagnostic, JsonPath, nearest_spelling
from ..graph import core, ir
from ..graph.conditions import flag_tests, leaves_of
from ..graph.expressions import Assignment, Read, flags_read, parts_of
from ..graph.flags import holds
from ..graph.ir import Condition, FlagValue, Json
from ..rich.model import MARK, Variable, is_generated
from ..rich.scope import kind_of
from ..validation import show
from .dataflow import reaching
from .story import Node, Story

_KINDS = {bool: "true or false", int: "a number", float: "a number", str: "a string"}
_ORDERINGS = {"lt": "less than ", "le": "at most ", "gt": "more than ", "ge": "at least "}
_MAX_LISTED_VALUES = 64
_MAX_TRACKED_FLAGS = 4096
_SLIP_LIKENESS = 0.75  # one wrong letter in four


@dataclass(slots=True)
class Writes:
    """All that the story does to one flag."""

    kinds: set[str] = field(default_factory=set)
    values: dict[tuple[str, FlagValue], None] = field(default_factory=dict)  # with their kinds: True is not 1
    loops: set[frozenset[Node]] = field(default_factory=set)  # the components in which it is written
    first: tuple[Node, JsonPath] | None = None
    is_lifted: bool = False  # a script's, which the game can change too
    is_counted: bool = False  # added to or toggled, so `values` is not all of them
    has_fractions: bool = False
    is_unset: bool = False
    is_initialised: bool = False

    @property
    def is_listed(self) -> bool:
        """Whether `values` are all that it can hold, and few enough to try."""
        return not self.is_counted and not self.is_lifted and len(self.values) <= _MAX_LISTED_VALUES

    def rules_out(self, test: Condition) -> bool:
        """`ne` holds while the flag is unset, whatever it is given."""
        return self.is_listed and test["op"] != "ne" and not any(holds(test, {test["flag"]: v}) for _, v in self.values)


def _operations(node: Node, variables: Mapping[str, Variable]) -> Iterator[tuple[JsonPath, Json]]:
    """An Assignment comes as an operation "assign", with some value of its type."""
    for path, operation in node.operations:
        if isinstance(operation, Assignment):
            operation = {"flag": operation.flag, "op": "assign", "value": variables[operation.flag].start}
        yield path, operation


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

    def __init__(self, story: Story, foreign: set[str], pex_reads: set[str]) -> None:
        self.story, self.foreign, self.pex_reads = story, foreign, pex_reads
        self.variables = {flag: each for flag, each in story.linked.variables.items() if not is_generated(flag)}
        writes: dict[str, Writes] = defaultdict(Writes)
        for flag, variable in self.variables.items():
            for value in story.linked.strings.get(flag, [variable.start] * variable.is_declared):
                writes[flag].kinds.add(_KINDS[type(value)])
                writes[flag].values[_KINDS[type(value)], value] = None
            writes[flag].is_initialised, writes[flag].has_fractions = (
                variable.is_declared,
                type(variable.start) is float,
            )
        for (graph_id, _), node in story.nodes.items():
            for step in node.body:
                if not step["op"].startswith((core.PREFIX, PEX_PREFIX)):
                    names = _strings(step.get("args"))
                    foreign.update(name if ":" in name else f"{ir.namespace_of(graph_id)}:{name}" for name in names)
            for path, operation in _operations(node, self.variables):
                _record(writes[operation["flag"]], operation, node, path, story.components[node])
        self.writes = {flag: found for flag, found in writes.items() if found.kinds and flag not in foreign}

    def narrow(self, flag: str, samples: list[FlagValue | None]) -> list[FlagValue | None]:
        """The values that the story is likely to give a flag."""
        found, samples = self.writes.get(flag), self.within_range(flag, samples)
        if found is None:
            return samples
        is_marker = len(found.values) == 1 and not found.is_counted and not found.is_initialised
        unset = [None] if found.is_unset or is_marker else []
        if found.is_listed:
            return [*unset, *(value for _, value in found.values)]
        typed = [value for value in samples if value is not None and _KINDS[type(value)] in found.kinds]
        return [*unset, *(v for v in typed if found.has_fractions or type(v) is not float or v.is_integer())]

    def range_of(self, flag: str) -> tuple[type, int, int] | None:
        """Its declared type, and its least and greatest number. None for a fraction too."""
        variable = self.variables.get(flag)
        if variable is None or not variable.is_declared or type(variable.start) is float:
            return None
        return type(variable.start), *(variable.bounds or (INT_MIN, INT_MAX))

    def within_range(self, flag: str, samples: list[FlagValue | None]) -> list[FlagValue | None]:
        """The values that a flag's declaration allows, if it has one."""
        if (declared := self.range_of(flag)) is None:
            return samples
        kind, low, high = declared
        typed = [value for value in (*samples, low, high) if value is not None and kind_of(value) is kind]
        return [value for value in typed if isinstance(value, bool | str) or low <= value <= high]

    def warnings(self) -> Iterator[Diagnostic]:
        reported: set[str | frozenset[str]] = set()  # one warning a flag, or one for all under a misspelt namespace
        checks = (self._mixed_writes, self._reads, self._early_reads, self._idle_tests, self._idle_writes)
        for flag, diagnostic in (found for check in checks for found in check()):
            twin = None if diagnostic.code == "LINT_FLAG_TYPE" else self._twin(flag)
            key = frozenset(map(ir.namespace_of, (flag, twin))) if twin else flag
            if key not in reported:
                reported.add(key)
                remedy = f"{twin} is another flag: is the namespace of one of their graphs misspelt?"
                yield replace(diagnostic, remedy=remedy) if twin else diagnostic

    @cached_property
    def _tests(self) -> list[tuple[Node, JsonPath, Condition]]:
        nodes = self.story.nodes.values()
        return [(node, path, leaf) for node in nodes for path, leaf in node.tests if not is_generated(leaf["flag"])]

    @cached_property
    def _read_flags(self) -> dict[str, None]:
        """In the order of the files. Exact graphs count too."""
        documents, memo = self.story.documents.values(), self.story.memo
        edges = (edge for document in documents for edge in document.graph["edges"])
        by_edges = (leaf["flag"] for edge in edges if "when" in edge for leaf in flag_tests(edge["when"]))
        tested = (leaf["flag"] for _, _, leaf in self._tests)
        computed = (memo.get("reads", each, None, partial(_computed_with, each.graph)) for each in documents)
        in_expressions = chain.from_iterable(computed if self.variables else ())
        return dict.fromkeys([*tested, *by_edges, *in_expressions, *sorted(self.pex_reads)])

    @cached_property
    def _unread(self) -> dict[str, str | None]:
        """A writer's flags that nothing tests, each with the tested flag that it may be a slip for."""
        own = set(map(ir.namespace_of, self.story.documents))  # another namespace's are there for its owner to read
        return {
            flag: self._meant_by(flag)
            for flag, found in self.writes.items()
            if flag not in self._read_flags and not found.is_lifted and ir.namespace_of(flag) in own
        }

    def _meant_by(self, flag: str) -> str | None:
        """Flags of one family look alike anyway, so the last parts of the two names must be very close."""
        nearest = self.story.suggest.nearest(flag, self._read_flags, ir.namespace_of(flag))
        ends = [name.partition(":")[2].rpartition(".")[2].lower() for name in (flag, nearest or "")]
        return nearest if SequenceMatcher(None, ends[0], ends[1]).ratio() >= _SLIP_LIKENESS else None

    @cached_property
    def _namespaces_by_name(self) -> dict[str, list[str]]:
        namespaces = defaultdict(list)
        for namespace, _, name in (flag.partition(":") for flag in {**self.writes, **self._read_flags}):
            namespaces[name].append(namespace)
        return namespaces

    def _twin(self, flag: str) -> str | None:
        """The flag of the same name in a namespace that is spelled almost alike."""
        own, _, name = flag.partition(":")
        near = nearest_spelling(own, (other for other in self._namespaces_by_name[name][:8] if other != own))
        return near and f"{near}:{name}"

    def _mixed_writes(self) -> Iterator[tuple[str, Diagnostic]]:
        first: dict[str, str] = {}
        for node in self.story.nodes.values():
            for path, operation in _operations(node, self.variables):
                flag, kind = operation["flag"], _kind(operation)
                if operation["op"] != "unset" and first.setdefault(flag, kind) != kind:
                    message = f"{flag} is {kind} here, and {first[flag]} elsewhere"
                    yield flag, node.warn("LINT_FLAG_TYPE", (*path, "flag"), message, "keep each flag to one type")

    def _reads(self) -> Iterator[tuple[str, Diagnostic]]:
        seen: set[str] = set()
        for node, path, leaf in self._tests:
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
        if (kind := _kind(leaf)) not in found.kinds:
            message = f"{flag} is {' or '.join(sorted(found.kinds))}, and is compared with {kind}"
            return node.warn("LINT_FLAG_TYPE", (*path, "flag"), message, "values of two types are never equal")
        return None

    def _idle_tests(self) -> Iterator[tuple[str, Diagnostic]]:
        """Those that ask for a value which the flag is never given."""
        misspelt = {meant: flag for flag, meant in self._unread.items()}
        seen: set[str] = set()
        for node, path, leaf in self._tests:
            flag, value, found = leaf["flag"], leaf.get("value"), self.writes.get(leaf["flag"])
            if found is None or value is None or node.is_lifted or flag in seen:
                continue
            if MARK in node.document.graph["entry"]:  # expanded, with a test for each value of a range
                continue
            # There for the host to change. A declared flag that is meant never to change would be a constant.
            is_setting = found.is_initialised and len(found.values) == 1 and flag not in self.variables
            if is_setting and flag not in misspelt:
                continue
            if type(value) is str:
                if (_kind(leaf), value) in found.values:
                    continue
                what = f'set to "{value[:60]}"'
                remedy = self.story.suggest(value, [str(known) for _, known in found.values])
            elif found.rules_out(leaf) and (self.story.is_closed or flag in misspelt):
                what, remedy = f"{_ORDERINGS.get(leaf['op'], '')}{show(value)}", ""
            else:
                continue
            seen.add(flag)
            if not remedy and flag in misspelt:
                remedy = f"{misspelt[flag]} is set and never read: is that meant to be this flag?"
            place = (*path, "value" if type(value) is str else "flag")
            message = f"{flag} is never {what}"
            yield flag, node.warn("LINT_FLAG_NEVER_SET", place, message, remedy or "set it, or mend the test")

    def _idle_writes(self) -> Iterator[tuple[str, Diagnostic]]:
        for flag, meant in self._unread.items():
            if (first := self.writes[flag].first) and (meant or self.story.is_closed):
                remedy = "test it or remove it, unless the engine or a file that was not given reads it"
                if meant:
                    remedy = f"did you mean '{meant.removeprefix(f'{ir.namespace_of(flag)}:')}'?"
                node, path = first
                yield flag, node.warn("LINT_FLAG_NEVER_READ", (*path, "flag"), f"{flag} is set but never read", remedy)

    def _early_reads(self) -> Iterator[tuple[str, Diagnostic]]:
        """Tests that take an unset flag for false, 0 or "", on a path from the start that a reader can surely take."""
        late = [flag for flag, found in self.writes.items() if not found.is_initialised]
        bits = {flag: 1 << at for at, flag in enumerate(late[:_MAX_TRACKED_FLAGS])}
        for node, unset in self._unset_after(bits).items():
            for root, condition in node.conditions:
                leaves = list(leaves_of(root, condition))
                guarded = {leaf["flag"] for _, leaf in leaves if "value" not in leaf}
                for path, leaf in leaves:
                    flag = leaf["flag"]
                    if flag in guarded or not unset & bits.get(flag, 0):
                        continue
                    if holds(leaf, {}) != holds(leaf, {flag: type(leaf["value"])()}):
                        message = f'{flag} can still be unset here, and an unset flag is not false, 0 or ""'
                        remedy = f"declare it with var, or set it in {ir.init_id(ir.namespace_of(flag))}"
                        yield flag, node.warn("LINT_FLAG_UNSET", (*path, "flag"), message, remedy)

    def _unset_after(self, bits: dict[str, int]) -> dict[Node, int]:
        start = self.story.start
        if not (start and bits):
            return {}
        nodes = self.story.nodes.values()
        written = {
            node: sum({bits.get(operation["flag"], 0) for _, operation in _operations(node, self.variables)})
            for node in nodes
        }
        certain = self.story.digraph(edge for node in nodes for edge in node.certain_edges())
        before = reaching(certain, {start: (1 << len(bits)) - 1}, written)
        return {node: unset for node in nodes if (unset := before[node] & ~written[node]) and not node.has_call}


def _record(found: Writes, operation: Json, node: Node, path: JsonPath, loop: frozenset[Node]) -> None:
    if operation["op"] == "unset":
        found.is_unset = True
        return
    value = operation.get("value", True)
    found.kinds.add(_kind(operation))
    found.loops.add(loop)
    found.first = found.first or (node, path)
    found.is_lifted |= node.is_lifted
    found.has_fractions |= type(value) is float
    found.is_initialised |= node.is_init
    if operation["op"] == "set":
        found.values[_kind(operation), value] = None
    elif type(value) is not str:  # the strings that are copied into it are known
        found.is_counted = True


def _computed_with(graph: ir.Graph) -> list[str]:
    """The flags in expressions, but for those that only go into their own new value."""
    reads = Counter[str]()
    for part in parts_of(graph):
        if isinstance(part, Read):
            reads[part.flag] += 1
        elif isinstance(part, Assignment):
            reads[part.flag] -= sum(flag == part.flag for flag in flags_read(part))
    return [*+reads]
