"""Finds the inlined copies that an edit to their function has left behind."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from ...bytecode.script import CALL_KINDS, METHOD
from ...diagnostics import Diagnostic, Place, warning
from ...digraphs import reached_nodes
from ...graph import core, ir
from ...graph.conditions import flag_tests
from ...graph.ir import Document
from ...sidecar import InlineNote, Sidecar, call_digest, digest, graph_digest, inline_digests
from .members import noted_call

_MAX_NAMED = 10

_Copy = tuple[str, InlineNote]  # with the graph that holds it
_Use = tuple[int | None, str]  # a source line, and what it does with a constant


def stale_copies(sidecar: Sidecar, documents: Mapping[str, Document]) -> list[Diagnostic]:
    """A warning for each edited function of which other graphs still play the old code."""
    copies: dict[str, list[_Copy]] = defaultdict(list)
    for holder, note in sidecar.graphs.items():
        for inlined in note.inlined:
            for graph_id in inlined.copies or _callees(inlined, sidecar):
                copies[graph_id].append((holder, inlined))
    finder, warnings = _Finder(sidecar, documents), []
    for graph_id, note in sidecar.graphs.items():
        if graph_id in copies and (holders := finder.stale_holders(graph_id, copies[graph_id])):
            more = f" and {len(holders) - _MAX_NAMED:,} more" * (len(holders) > _MAX_NAMED)
            message = (
                f"{note.site} was edited, but not its copies in {', '.join(holders[:_MAX_NAMED])}{more}, "
                "so on an engine those still play the old way"
            )
            remedy = "edit the copies too, or compile the pack --to pex, where each is a call again, and port that"
            warnings.append(warning("PORT_COPY_STALE", message, Place(documents[graph_id].file), remedy))
    return warnings


class _Finder:
    def __init__(self, sidecar: Sidecar, documents: Mapping[str, Document]) -> None:
        self.notes, self.flags, self.documents = sidecar.graphs, sidecar.flags, documents
        self._unedited, self._constants = cache(self._find_unedited), cache(self._find_constants)

    def stale_holders(self, graph_id: str, copies: list[_Copy]) -> list[str]:
        noted = self.notes[graph_id].digest
        if noted == graph_digest(self.documents[graph_id].graph):
            return []
        left = [(holder, inlined) for holder, inlined in copies if inlined.prefix in self._unedited(holder)]
        is_edited = noted or self._breaks_notes(graph_id) or self._differs(graph_id, left)
        return sorted({holder for holder, _ in left}) if is_edited else []

    def _find_unedited(self, holder: str) -> set[str]:
        """The prefixes of a graph's inlined calls that are as they were ported, and that a play can still enter."""
        graph, inlined = self.documents[holder].graph, self.notes[holder].inlined
        digests, reached = (
            inline_digests(graph, [note.prefix for note in inlined]),
            reached_nodes(graph, [graph["entry"]]),
        )
        return {note.prefix for note in inlined if digests[note.prefix] == note.digest and note.entry in reached}

    # A sidecar of release 1 has no digest of a graph, so only some edits show.

    def _breaks_notes(self, graph_id: str) -> bool:
        """Whether a node, a line or a menu has come or gone, or a menu or an inlined call has changed."""
        graph, note = self.documents[graph_id].graph, self.notes[graph_id]
        if note.parts:
            return False
        outgoing, labels = ir.edges_by_node(graph), set()
        for node, _, step in ir.steps(graph):
            if call := note.calls.get(step.get("label", "")):
                labels.add(step["label"])
                if call_digest(step, call, [edge for _, edge in outgoing[node]]) != call.digest:
                    return True
            elif step["op"] in core.TEXT_OPS:
                return True
        is_whole = len(labels) == len(note.calls) and note.lines.keys() <= graph["nodes"].keys()
        return not is_whole or len(self._unedited(graph_id)) < len(note.inlined)

    def _differs(self, graph_id: str, copies: list[_Copy]) -> bool:
        """Whether one source line has other constants in the function than in an unedited copy."""
        own = self._constants(graph_id).get("", {})
        theirs = (item for holder, note in copies for item in self._constants(holder).get(note.prefix, {}).items())
        return any(use in own and own[use].isdisjoint(values) for use, values in theirs)

    def _find_constants(self, graph_id: str) -> dict[str, dict[_Use, set[str]]]:
        """By the prefix of the innermost inlined call."""
        found: dict[str, dict[_Use, set[str]]] = defaultdict(lambda: defaultdict(set))
        for node, (line, what), value in self._constant_uses(graph_id):
            if line is not None:
                found[node[: node.rfind("/") + 1]][line, what].add(digest(value))
        return found

    def _constant_uses(self, graph_id: str) -> Iterator[tuple[str, _Use, object]]:
        graph, note = self.documents[graph_id].graph, self.notes[graph_id]
        # The first node of a copy has the line of the call.
        lines = note.lines | dict.fromkeys((graph["entry"], *(inlined.entry for inlined in note.inlined)), 0)
        for node, _, step in ir.steps(graph):
            if (call := note.calls.get(step.get("label", ""))) and call.slots:
                yield node, (noted_call(call.call).line, call.op), step.get("args")
            for change in ir.operations(step):
                # What porting itself puts in the other flags can differ from copy to copy.
                if (flag := self.flags.get(change["flag"])) and flag.kind in ("variable", "game"):
                    yield node, (lines.get(node), f"{change['op']} {change['flag']}"), change.get("value")
        for edge in graph["edges"]:
            for test in flag_tests(edge["when"]) if "when" in edge else ():
                yield edge["from"], (lines.get(edge["from"]), f"test {test['flag']}"), test.get("value")


def _callees(inlined: InlineNote, sidecar: Sidecar) -> Iterator[str]:
    """For release 1, which noted only the call: the function of that name, in each of its states."""
    op, args, _ = noted_call(inlined.call)
    name, kind = str(args[op.callee_at].data).lower(), CALL_KINDS.get(op, METHOD)
    return (i for i, note in sidecar.graphs.items() if note.site.kind == kind and note.site.name.lower() == name)
