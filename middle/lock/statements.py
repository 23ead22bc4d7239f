"""Finds what a save can name in a linked story, and describes it for the lock file."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..diagnostics import JsonPath, Place
from ..graph import core, ir
from ..graph.expressions import flag_changed
from ..graph.ir import Document, Graph
from ..names import digest, shorten
from ..rich import model
from ..rich.naming import option_id, words_of
from .model import Key, Record, Stop

_MAX_TEXT_BYTES = 60  # bytes; a longer one ends in a digest
_BLOCKS = ("option", "branch")


class Recorded(NamedTuple):
    record: Record
    node: str  # as `graph#node`, where a part counts as its written node
    key: Key
    document: Document
    path: JsonPath

    @property
    def place(self) -> Place:
        return self.document.place(*self.path)

    @property
    def has_own_id(self) -> bool:
        """One that the writer made up. A default id starts with its node."""
        node = self.node.partition("#")[2]
        return self.record.kind != "turn" and not self.record.id.startswith(option_id(node, ""))

    @property
    def has_telling_id(self) -> bool:
        """Or else it has only the first words, and may pass to a sibling. A writer may have copied an older default."""
        record = self.record
        words = ir.slug(record.text) if record.kind == "option" else f"to-{ir.slug(record.text)}"
        return self.has_own_id or (record.kind != "turn" and f"/{words}" not in record.id)


def records_of(document: Document) -> Iterator[Recorded]:
    graph, turns = document.graph, set[str]()
    for node, outgoing in ir.edges_by_node(graph).items():
        written, body = model.written_node(node), graph["nodes"][node]["body"]
        where, texts = f"{graph['id']}#{written}", dict[str, str]()
        for at, step in enumerate(body):
            for option in step["args"]["options"] if step["op"] == core.CHOICE else ():
                texts.setdefault(option["edge"], _short(option["text"]))
            for flag in map(flag_changed, ir.operations(step)):
                if model.is_turn(flag) and flag not in turns:
                    turns.add(flag)
                    yield Recorded(_turn(flag), where, (flag,), document, ("nodes", node, "body", at))
        for position, edge in outgoing:
            if not edge.get("once"):
                continue
            if edge.get("id") in texts:
                record = Record("option", texts[edge["id"]], edge["id"], _effect(graph, edge))
            else:
                edge_id = edge.get("id") or option_id(written, f"to-{ir.slug(edge['to'])}")
                record = Record("edge", _short(edge["to"]), edge_id, digest(repr(edge.get("when")), 6))
            yield Recorded(record, where, (graph["id"], "edges", position), document, ("edges", position))


def _turn(flag: str) -> Record:
    """By its kind and first words, and a shuffled text's number; not by the options around it."""
    *_, name, last = flag.split("/")
    name, number = (name, f" {last}") if last.isdecimal() else (last, "")
    return Record("turn", name.partition("~")[0] + number, flag, name.partition("-")[0] + number)


def stops_of(document: Document) -> dict[str, list[tuple[Stop, Key]]]:
    """By `graph#node`, in written order."""
    graph, found = document.graph, dict[str, list[tuple[JsonPath, Stop, Key]]]()
    for node, outgoing in ir.edges_by_node(graph).items():
        found.setdefault(f"{graph['id']}#{model.written_node(node)}", []).extend(_stops(graph, node, outgoing))
    for own in found.values():
        own.sort(key=lambda each: each[0])
        for (_, _, *inner), stop, _ in own:
            stop.depth = 2 * inner.count("options") + inner.count("branches") - (stop.kind in _BLOCKS)
    return {node: [(stop, key) for _, stop, key in own] for node, own in found.items() if own}


def _stops(graph: Graph, node: str, outgoing: list[tuple[int, Any]]) -> Iterator[tuple[JsonPath, Stop, Key]]:
    """Each after the path where it was written."""
    by_id, body = {edge["id"]: edge for _, edge in outgoing if "id" in edge}, list[Any](graph["nodes"][node]["body"])
    for at, step in enumerate(body):
        op, args, path = step["op"], step.get("args", {}), ("nodes", node, "body", at)
        origin, key = step.get("origin", path), (graph["id"], *path)
        if op == core.SAY:
            line = ": ".join(filter(None, map(ir.plain_text, (args.get("speaker"), args["text"]))))
            yield origin, Stop("line", _short(line)), key
        elif op in (core.WAIT, model.CALL):
            yield origin, Stop("wait", "") if op == core.WAIT else Stop("call", _short(args["to"])), key
        elif op == core.CHOICE:
            yield origin, Stop("choice", _short(args.get("prompt"))), key
            for number, option in enumerate(args["options"]):
                effect = _effect(graph, by_id[option["edge"]]) if option["edge"] in by_id else ""
                inner = "args", "options", number
                yield (*origin, *inner), Stop("option", _short(option["text"]), effect=effect), (*key, *inner)
    for position, edge in outgoing:
        if (origin := edge.get("origin", ()))[-2:-1] == ("branches",):
            condition = words_of(edge["when"]) if "when" in edge else "else"
            yield origin, Stop("branch", condition), (graph["id"], "edges", position)


def _short(text: ir.Text | None) -> str:
    return shorten(ir.plain_text(text), _MAX_TEXT_BYTES)


def _effect(graph: Graph, edge: ir.Edge) -> str:
    """Nothing in it comes from the option's own words, as the names of its body's parts and flags do."""
    if edge["to"] not in graph["nodes"] or model.written_node(edge["to"]) == edge["to"]:
        return digest(edge["to"], 6)
    steps: list[Any] = graph["nodes"][edge["to"]]["body"]
    said = [(s["op"], ir.plain_text(s["args"].get("text")), s["args"].get("to")) for s in steps if "args" in s]
    changed = (flag_changed(each) for step in steps for each in ir.operations(step))
    return digest(repr((said, [flag for flag in changed if not model.is_generated(flag)])), 6)
