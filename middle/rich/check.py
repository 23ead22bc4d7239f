"""Validates a rich graph by itself: what it shares with the IR goes through the IR's own validator."""

from collections.abc import Callable, Mapping
from typing import Any

from ..diagnostics import Diagnostic, JsonPath, Place
from ..graph import core, ir
from ..graph.expressions import Assignment, Comparison, Fill, Read, Truth, parts_of
from ..graph.ir import Json
from ..graph.validate.budgets import condition_depth
from ..graph.validate.check import validate
from . import model

_STAND_INS = {Comparison: {"flag": "a:a", "op": "set"}, Assignment: {"flag": "a:a", "op": "unset"}}
_SOME_STEP = {"op": core.END}


def validate_rich(graph: Mapping[str, Any], place: Callable[[JsonPath], Place]) -> list[Diagnostic]:
    outline = _Outline(graph)
    return validate(outline.graph, lambda path: place(outline.written(path)))


class _Outline:
    """An IR graph that is not meant to play. It has every name, text and argument, and the blocks laid end to end."""

    def __init__(self, rich: Mapping[str, Any]) -> None:
        self.graph: Json = {key: value for key, value in rich.items() if key != model.DECLARATIONS}
        self.graph |= {"nodes": {name: {"body": []} for name in rich["nodes"]}, "edges": []}
        self.origins: dict[JsonPath, JsonPath] = {}
        self.node = next(iter(rich["nodes"]))
        for at, declaration in enumerate(model.declarations(rich)):
            self._mention((model.DECLARATIONS, at), declaration.flag)
        for at, edge in enumerate(rich["edges"]):
            self._edge(("edges", at), edge)
        for path, step in model.all_steps(rich):
            self.node = path[1]
            self._step(path, step)

    def written(self, path: JsonPath) -> JsonPath:
        start = path[:2] if path[:1] == ("edges",) else path[:4]
        return (*self.origins[start], *path[len(start) :]) if start in self.origins else path

    def _add(self, origin: JsonPath, step: Json) -> None:
        body = self.graph["nodes"][self.node]["body"]
        self.origins["nodes", self.node, "body", len(body)] = origin
        body.append(step)

    def _mention(self, origin: JsonPath, flag: str) -> None:
        self._add(origin, {"op": core.SET, "args": {"ops": [{"flag": flag, "op": "unset"}]}})

    def _edge(self, origin: JsonPath, edge: Json) -> None:
        plain = self._plain(origin, {"from": self.node, "to": self.node} | edge)
        if plain["to"].endswith("#"):
            plain["to"] += "entry"
        self.origins["edges", len(self.graph["edges"])] = origin
        self.graph["edges"].append(plain)

    def _step(self, path: JsonPath, step: Json) -> None:
        op, args = step["op"], step.get("args", {})
        if "when" in step:
            self._edge(path, {"when": step["when"]})
        for inner, owner in model.blocks(step):
            self._edge((*path, *inner), {key: value for key, value in owner.items() if key not in ("text", "body")})
        if op == model.GO:
            for at, edge in enumerate(args["edges"]):
                self._edge((*path, "args", "edges", at), edge)
        elif op == model.VARY:
            for text in args["texts"]:
                self._add(
                    path, self._plain(path, {"op": core.SAY, "args": {"speaker": args.get("speaker"), "text": text}})
                )
        plain = {key: value for key, value in step.items() if key != "when"}
        if ":" not in op:
            plain = _SOME_STEP | {key: step[key] for key in step.keys() & {"label"}}
        self._add(path, self._plain(path, plain))

    def _plain(self, origin: JsonPath, data: Any, key: str = "") -> Any:
        """With a constant in the place of each expression, and `continue` in that of each option's body."""
        if key == "when" and condition_depth(data) > ir.MAX_CONDITION_DEPTH:
            return data  # refused for its depth before anything else looks at it
        if isinstance(data, Assignment) and isinstance(data.value, Truth):
            self._edge(origin, {"when": data.value.condition})
        if isinstance(data, Assignment | Comparison | Fill):
            for flag in {part.flag: None for part in parts_of(data) if isinstance(part, Read | Assignment)}:
                self._mention(origin, flag)
            return str(data) if isinstance(data, Fill) else _STAND_INS[type(data)]
        if isinstance(data, dict):
            if type(data.get("body")) is model.Block:
                data = {"text": data["text"], "edge": ir.CONTINUE}
            return {key: self._plain(origin, part, key) for key, part in data.items()}
        return [self._plain(origin, part) for part in data] if isinstance(data, list) else data
