"""Finds the statements of a linked story that a save can name."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..diagnostics import JsonPath
from ..graph import core, ir
from ..graph.expressions import flag_changed
from ..graph.ir import Document, Graph
from ..names import digest, shorten
from ..rich import model
from .model import Entry, Kind

_LONGEST_TEXT = 60  # bytes; a longer one ends in a digest

# A graph's id and a path in it; or, for a variation's turn, its flag.
Key = tuple[str | int, ...]


class Mark(NamedTuple):
    entry: Entry
    keys: list[Key]
    document: Document
    path: JsonPath
    is_once: bool = False


def node_marks(document: Document) -> dict[str, list[Mark]]:
    """By `graph#node`, with the parts of a node counted as that node."""
    graph, found = document.graph, dict[str, list[Mark]]()
    for node, outgoing in ir.edges_by_node(graph).items():
        marks = found.setdefault(f"{graph['id']}#{model.written_node(node)}", [])
        marks += _marks(document, node, outgoing)
    return found


def _marks(document: Document, node: str, outgoing: list[tuple[int, ir.Edge]]) -> Iterator[Mark]:
    graph, part = document.graph, node.removeprefix(model.written_node(node)).removeprefix(model.MARK)
    by_id = {edge["id"]: (position, edge) for position, edge in outgoing if "id" in edge}
    unnamed, turns = {position: edge for position, edge in outgoing if edge.get("once")}, set()

    def mark(kind: Kind, text: str, *path: str | int, **fields: Any) -> Mark:
        entry = Entry(kind, shorten(text, _LONGEST_TEXT), part, **fields)
        return Mark(entry, [(graph["id"], *path)], document, path)

    for at, step in enumerate(graph["nodes"][node]["body"]):
        op, args, path = step["op"], step.get("args", {}), ("nodes", node, "body", at)
        if op == core.SAY:
            yield mark("line", _line(args), *path)
        elif op == core.WAIT:
            yield mark("wait", f"{args['ms']:.0f}", *path)
        elif op == model.CALL:
            yield mark("call", args["to"], *path)
        elif op == core.SET:
            for flag in map(flag_changed, args["ops"]):
                if model.is_turn({"flag": flag}) and flag not in turns:
                    turns.add(flag)
                    yield mark("turn", _variation(flag), *path, id=flag)._replace(keys=[(flag,)])
        elif op == core.CHOICE:
            yield mark("choice", ir.plain_text(args.get("prompt")), *path)
            for number, option in enumerate(args["options"]):
                position, edge = by_id.get(option["edge"], (None, None))
                fields = {"id": option["edge"], "effect": _effect(graph, edge)} if edge else {}
                made = mark("option", ir.plain_text(option["text"]), *path, "args", "options", number, **fields)
                if position in unnamed:
                    del unnamed[position]
                    made = made._replace(keys=[*made.keys, (graph["id"], "edges", position)], is_once=True)
                yield made
    for position, edge in unnamed.items():
        effect = digest(repr(edge.get("when")), 6)
        yield mark("edge", edge["to"], "edges", position, id=edge.get("id", ""), effect=effect)._replace(is_once=True)


def _line(args: ir.Json) -> str:
    return ": ".join(filter(None, map(ir.plain_text, (args.get("speaker"), args["text"]))))


def _variation(flag: str) -> str:
    """Its kind and first words, and a shuffled text's number; not the options around it."""
    *_, name, last = flag.split("/")
    name, number = (name, f" {last}") if last.isdecimal() else (last, "")
    return name.partition("~")[0] + number


def _effect(graph: Graph, edge: ir.Edge) -> str:
    """Nothing in it comes from the option's own words, as the names of its body's parts and flags do."""
    if edge["to"] not in graph["nodes"] or model.written_node(edge["to"]) == edge["to"]:
        return digest(edge["to"], 6)
    steps: list[Any] = graph["nodes"][edge["to"]]["body"]
    said = [(s["op"], ir.plain_text(s["args"].get("text")), s["args"].get("to")) for s in steps if "args" in s]
    changed = (flag_changed(each) for step in steps if step["op"] == core.SET for each in step["args"]["ops"])
    return digest(repr((said, [flag for flag in changed if not model.is_generated(flag)])), 6)
