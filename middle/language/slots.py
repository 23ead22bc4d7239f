"""Where a graph has texts, in the order in which they are read, and what stands around each."""

from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any, Literal, NamedTuple

from ..diagnostics import JsonPath
from ..graph import core, ir
from ..graph.ir import Json
from ..rich import model
from ..rich.naming import words_of

Kind = Literal["line", "speaker", "prompt", "option", "hint"]

HINT = "unmetText"


class Slot(NamedTuple):
    path: JsonPath
    text: Any  # None for the hint of a greyed option that has none
    kind: Kind
    node: str
    statement: JsonPath  # the line that it is on
    option: Any = None  # the text of the option that it is under or is the hint of; for an option, the prompt
    branch: str = ""  # the condition that it is under, in a few words
    cue: Any = None  # the text before it
    speaker: Any = None
    voice: str = ""
    variation: str = ""


def slots_of(graph: Mapping[str, Any]) -> Iterator[Slot]:
    """Of a graph as it was written, or of a flat one."""
    hinted = {at: edge for at, edge in enumerate(graph["edges"]) if _has_hint(edge)}
    by_id = {edge["id"]: at for at, edge in enumerate(graph["edges"]) if "id" in edge}

    def hint(owner: Json, path: JsonPath, around: Slot) -> Slot:
        return around._replace(path=(*path, HINT), text=owner.get(HINT), kind="hint", statement=path)

    def choice(step: Json, around: Slot) -> Iterator[Slot]:
        path, args = around.statement, step["args"]
        if prompt := args.get("prompt"):
            yield around._replace(path=(*path, "args", "prompt"), text=prompt, kind="prompt")
        around = around._replace(option=prompt or around.option, cue=prompt or around.cue)
        for at, option in enumerate(args["options"]):
            own, text = (*path, "args", "options", at), option["text"]
            position = by_id.get(option.get("edge"))
            offered = around._replace(branch=_branch(option if position is None else graph["edges"][position], around))
            yield offered._replace(path=(*own, "text"), text=text, kind="option", statement=own)
            inside = offered._replace(option=text, cue=text)
            if _has_hint(option):
                yield hint(option, own, inside)
            elif position in hinted:
                yield hint(hinted.pop(position), ("edges", position), inside)
            yield from steps(option.get("body", []), (*own, "body"), inside)

    def steps(body: list[Json], path: JsonPath, outer: Slot) -> Iterator[Slot]:
        cue = outer.cue
        for at, step in enumerate(body):
            if step["op"] not in (core.SAY, core.CHOICE, model.VARY, model.IF):
                continue
            around = outer._replace(statement=(*path, at), cue=cue, branch=_branch(step, outer))
            if step["op"] == core.CHOICE:
                yield from choice(step, around)
            elif step["op"] == model.IF:
                otherwise = around._replace(branch=f"unless {words_of(step['args']['branches'][0]['when'])}")
                for inner, owner in model.blocks(step):
                    inside = around._replace(branch=_branch(owner, otherwise))
                    yield from steps(owner["body"], (*path, at, *inner, "body"), inside)
            else:
                yield from _lines(step, around)
                cue = step["args"].get("text", cue)

    for name, node in graph["nodes"].items():
        yield from steps(node["body"], ("nodes", name, "body"), Slot((), None, "line", name, ()))
    for at, edge in hinted.items():  # those that no option names
        if HINT in edge:
            yield hint(edge, ("edges", at), Slot((), None, "hint", edge["from"], ()))


def has_keys(graph: Mapping[str, Any]) -> bool:
    return any(isinstance(slot.text, dict) for slot in slots_of(graph))


def _branch(owner: Json, around: Slot) -> str:
    return f"if {words_of(owner['when'])}" if "when" in owner else around.branch


def _has_hint(edge: Json) -> bool:
    return HINT in edge or edge.get("unmet") == "disable"


def _lines(step: Json, around: Slot) -> Iterator[Slot]:
    path, args = (*around.statement, "args"), step["args"]
    if speaker := args.get("speaker"):
        yield around._replace(path=(*path, "speaker"), text=speaker, kind="speaker")
    line = around._replace(speaker=speaker, voice=args.get("voice", ""))
    if step["op"] == core.SAY:
        yield line._replace(path=(*path, "text"), text=args["text"])
    for at, text in enumerate(args.get("texts", ())):
        variation = f"{at + 1} of {len(args['texts'])} in a {args['mode']}"
        yield line._replace(path=(*path, "texts", at), text=text, variation=variation)


def written_path(slot: Slot, flat: Any, written: Any) -> JsonPath:
    """Of a slot in a graph that linking has flattened."""
    if slot.path[0] == "edges":
        return (*flat["edges"][slot.path[1]]["origin"], HINT)
    step = ir.at_path(flat, slot.path[:4])
    if slot.kind == "line" and ir.at_path(written, step["origin"])["op"] == model.VARY:
        return (*step["origin"], "args", "texts", step["drawn"] if "drawn" in step else step["when"]["value"] - 1)
    return (*step["origin"], *slot.path[4:])


def with_texts(graph: ir.Graph, texts: Mapping[JsonPath, Any]) -> ir.Graph:
    """A copy, which shares whatever has none of these in it."""
    copies: dict[JsonPath, Any] = {(): copy(graph)}
    for path, text in texts.items():
        for depth in range(1, len(path)):
            if path[:depth] not in copies:
                parent, key = copies[path[: depth - 1]], path[depth - 1]
                copies[path[:depth]] = parent[key] = copy(parent[key])
        copies[path[:-1]][path[-1]] = text
    changed: ir.Graph = copies[()]
    return changed
