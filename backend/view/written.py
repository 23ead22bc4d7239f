"""A flat graph with its statements as they were written: constants by their names, and nothing that linking added."""

from itertools import groupby
from typing import Any, cast

from ...middle.graph import core, ir
from ...middle.graph.expressions import Fill
from ...middle.graph.ir import Json
from ...middle.rich import model
from ..story.spelling import template_text


def as_written(flat: ir.Graph, written: ir.Graph) -> ir.Graph:
    """It has the flat one's nodes and edges, so that a play can be followed in it. It is only to be drawn."""
    namespace = ir.namespace_of(flat["id"])

    def step(made: Json) -> Json:
        own = {
            key: value
            for key, value in ir.at_path(written, made["origin"]).items()
            if key != "label" or "label" in made
        }
        if own["op"] == core.CHOICE:
            pairs = zip(own["args"]["options"], made["args"]["options"], strict=True)
            options = [{"text": option["text"], "edge": taken["edge"]} for option, taken in pairs]
            own = {
                "op": core.CHOICE,
                "args": own["args"] | {"options": options},
                **({"when": own["when"]} if "when" in made else {}),
            }
        elif own["op"] == model.VARY:  # its condition is on the edge into this part
            args = own["args"]
            own = {"op": model.VARY, "args": args}
            if "drawn" in made:
                own = {"op": core.SAY, "args": {"speaker": args.get("speaker"), "text": args["texts"][made["drawn"]]}}
        elif own["op"] == model.CALL:
            own["callee"] = made["args"]["to"]
        return cast(Json, _with_templates(own, namespace))

    def edge(made: Json) -> Json:
        own = {key: value for key, value in made.items() if key != "when"}
        return (
            own | {"when": ir.at_path(written, made["origin"])["when"]} if "when" in made and "origin" in made else own
        )

    def body(steps: list[Any]) -> list[Json]:
        runs = groupby((made for made in steps if "origin" in made), lambda made: made["origin"])
        return [step(next(run)) for _, run in runs]

    nodes = {name: {"body": body(node["body"])} for name, node in flat["nodes"].items()}
    return cast(ir.Graph, {**flat, "nodes": nodes, "edges": [edge(dict(made)) for made in flat["edges"]]})


def for_status(flat: ir.Graph) -> ir.Graph:
    """With only what decides whether it needs a provider: its extensions, and the graphs that it leads to or calls."""
    edges: list[ir.Edge] = [{"from": edge["from"], "to": edge["to"]} for edge in flat["edges"] if "#" in edge["to"]]
    edges += ({"from": node, "to": step["args"]["to"]} for node, _, step in ir.steps(flat) if step["op"] == model.CALL)
    nodes = {
        name: ir.Node(body=[step for step in node["body"] if ":" in step["op"] and step["op"] != core.SET])
        for name, node in flat["nodes"].items()
    }
    return {**flat, "nodes": nodes, "edges": edges}


def _with_templates(data: Any, namespace: str) -> Any:
    if isinstance(data, Fill):
        return template_text(data, namespace)
    if isinstance(data, dict):
        return {key: _with_templates(part, namespace) for key, part in data.items()}
    return [_with_templates(part, namespace) for part in data] if isinstance(data, list) else data
