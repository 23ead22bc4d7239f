"""Names for the parts of a node that its author did not name.

They end up in players' saves, so they come from what is written, and not from where. Parts that would share a name all
get a longer one: after an edit, a name may be gone, but it does not pass to another part unless the two are alike.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from ..diagnostics import JsonPath
from ..graph import core, ir
from ..graph.expressions import Arithmetic, Assignment, Comparison, Read, Visits, parts_of
from ..graph.ir import Json
from ..names import UniqueNames, digest, shorten
from . import model

_MAX_BYTES = 60  # bytes, so that a node's name and a part's fit in an id together
_SIGNS = {"+": "plus", "-": "minus", "*": "times", "/": "over", "%": "mod"}


class _Part(NamedTuple):
    path: JsonPath
    name: str
    context: Any  # what tells it from others of that name


def part_names(node: str, body: list[Any], edge_ids: set[str]) -> dict[JsonPath, str]:
    """By the paths of the node's branches, options, and the steps after which it can be cut."""
    parts = list(_parts(body, ("nodes", node, "body"), "", None))
    counts, unique = Counter(part.name for part in parts), UniqueNames()
    names = {}
    for path, name, context in parts:
        if counts[name] > 1 or option_id(node, name) in edge_ids:
            name = f"{name}~{digest(repr(context), 6)}"
        names[path] = unique.claim(shorten(name, _MAX_BYTES))
    return names


def option_id(node: str, name: str) -> str:
    """As for an option with a target."""
    return f"{node[:60]}/{name}"


def part_node(node: str, name: str) -> str:
    return f"{shorten(node, _MAX_BYTES)}{model.MARK}{shorten(name, _MAX_BYTES + 6)}"


def words_of(data: Any) -> str:
    """The first few words of a condition, an expression or a change."""
    return ir.slug(" ".join(islice(_words(data), 12)))


def _words(data: Any) -> Iterator[str]:
    for part in parts_of(data):
        match part:
            case {"flag": flag, "op": "eq", "value": True} | Read(flag) | Assignment(flag):
                yield flag.partition(":")[2]
            case {"flag": flag, "op": op}:
                yield f"{flag.partition(':')[2]} {op} {part.get('value', '')}"
            case {"not": _}:
                yield "not"
            case Visits(target):
                yield f"visits {target}"
            case Arithmetic(sign):
                yield _SIGNS[sign]
            case Comparison(op):
                yield op


def _parts(body: list[Any], path: JsonPath, scope: str, outer: Any) -> Iterator[_Part]:
    """An option's name is the scope of what is in it. A branch's is not, so that a new `if` renames no option."""
    for at, step in enumerate(body):
        op, args, here = step["op"], step.get("args", {}), (*path, at)
        if op == model.IF:
            first = words_of(args["branches"][0]["when"])
            yield _Part(here, f"{scope}end-if-{first}", (outer, _gist(args["branches"][0]["body"])))
        elif op == core.CHOICE:
            prompt = ir.slug(ir.plain_text(args["prompt"])) if "prompt" in args else "choice"
            yield _Part(here, f"{scope}after-{prompt}", (outer, min(ir.plain_text(o["text"]) for o in args["options"])))
        elif name := _step_name(op, args):
            yield _Part(here, args.get("id") or scope + name, (outer, _gist(body[at + 1 :][:1]), step.get("when")))
        for keys, owner in model.blocks(step):
            inner, context = (*here, *keys), (outer, owner.get("when"))
            if op == model.IF:
                name = f"if-{words_of(owner['when'])}" if "when" in owner else f"unless-{first}"
                yield _Part(inner, scope + name, (*context, _gist(owner["body"])))
                yield from _parts(owner["body"], (*inner, "body"), scope, context)
            else:
                name = owner.get("id") or scope + ir.slug(ir.plain_text(owner["text"]))
                yield _Part(inner, name, (context, owner["text"]))
                yield from _parts(owner["body"], (*inner, "body"), f"{name}/", (context, owner["text"]))


def _step_name(op: str, args: Json) -> str | None:
    if op == model.VARY:
        return f"{args['mode']}-{ir.slug(next(filter(None, map(ir.plain_text, args['texts'])), ''))}"
    if op == model.CALL:
        return f"call-{ir.slug(args['to'].rpartition(':')[2])}"
    if op in (model.GO, core.JUMP_IF):
        return f"past-{ir.slug((args['edges'][0] if op == model.GO else args)['to'])}"
    return None


def _gist(body: list[Any]) -> Any:
    """The first statement, without any block of its own."""
    return [(step["op"], [key for key, _ in model.blocks(step)] == [] and step.get("args")) for step in body[:1]]
