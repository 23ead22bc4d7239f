"""One graph's control flow as a diagram."""

from collections import defaultdict
from collections.abc import Mapping

from ...middle import ir
from ...middle.exact import scratch_flag
from ...middle.ir import Edge, Step
from ...middle.names import script_id
from ..story import condition_text
from .diagram import Box, Diagram, Link, LinkMark, Mark, Place, Row, clip, wrap
from .exhibit import Exhibit
from .rows import Wording

_OPTION_CELLS = 24
_CONDITION_CELLS = 40


class FlowDrawer:
    def __init__(self, exhibits: Mapping[str, Exhibit]) -> None:
        self.exhibits = exhibits
        self.ways_in: dict[str, list[str]] = defaultdict(list)  # the nodes that other graphs lead to
        for exhibit in exhibits.values():
            for graph_id, node in exhibit.exits():
                self.ways_in[graph_id].append(node)

    def diagram(self, graph_id: str) -> Diagram:
        exhibit = self.exhibits[graph_id]
        graph, diagram = exhibit.graph, Diagram(clip(exhibit.title, 120))
        own = [f"{graph_id.partition(':')[2]}.", f"{script_id(exhibit.script)}."] if exhibit.script else []
        wording, leaving = Wording(graph_id, own), ir.edges_by_node(graph)
        reached = _reached(graph_id, leaving, [graph["entry"], *self.ways_in[graph_id]])
        positions = {}
        for node in dict.fromkeys([graph["entry"], *graph["nodes"]]):
            body, is_exact = graph["nodes"][node]["body"], exhibit.status is None
            facts: dict[Mark, bool] = {
                "entry": node == graph["entry"],
                "choice": any(step["op"] == "core:choice" for step in body),
                "end": not leaving[node] or any(step["op"] == "core:end" for step in body),
                "required": not is_exact and any(map(_is_required, body)),
                "unreachable": node not in reached,
            }
            marks = [mark for mark, is_so in facts.items() if is_so]
            rows = wording.rows(body[:-1] if body and body[-1]["op"] == "core:end" else body, is_exact)
            positions[node] = diagram.add(Box(clip(node, 40), Place(graph_id, node), "node", rows, marks))
        for node, tail in positions.items():
            labels = _labels(graph["nodes"][node]["body"], [edge for _, edge in leaving[node]], wording)
            for (position, edge), (rows, link_marks) in zip(leaving[node], labels, strict=True):
                other, target = ir.split_target(graph_id, edge["to"])
                if other == graph_id and target in positions:
                    head = positions[target]
                else:
                    head = diagram.add(self._away(exhibit, other, target))
                    link_marks.append("away")
                diagram.links.append(Link(tail, head, tuple(rows), tuple(link_marks), position))
        return diagram

    def _away(self, here: Exhibit, graph_id: str, node: str) -> Box:
        there = self.exhibits.get(graph_id)
        if there is None or node not in there.graph["nodes"]:
            return Box(clip(f"» {graph_id}#{node}"), Place(), "away", marks=["missing"])
        name = there.name if there.script == here.script else there.title
        return Box(clip(f"» {name}" + f" #{node}" * (node != there.graph["entry"])), Place(graph_id, node), "away")


def _is_required(step: Step) -> bool:
    return "optional" not in step and not step["op"].startswith("core:")


def _reached(graph_id: str, leaving: Mapping[str, list[tuple[int, Edge]]], waiting: list[str]) -> set[str]:
    reached = set()
    while waiting:
        if (node := waiting.pop()) in leaving and node not in reached:
            reached.add(node)
            waiting += (edge["to"].removeprefix(f"{graph_id}#") for _, edge in leaving[node])
    return reached


def _labels(body: list[Step], edges: list[Edge], wording: Wording) -> list[tuple[list[Row], list[LinkMark]]]:
    """The rows and marks of each edge of one node."""
    options: dict[str | None, list[str]] = defaultdict(list)
    for step in body:
        for option in step["args"]["options"] if step["op"] == "core:choice" else ():
            options[option["edge"]].append(ir.plain_text(option["text"]))
    plain = [edge for edge in edges if edge.get("id") not in options]
    is_random = any("weight" in edge for edge in plain)
    is_ordered = not is_random and sum("when" in edge for edge in plain) > 1  # the first that holds is taken
    is_test = bool(plain) and plain[0].get("when", {}).get("flag") == scratch_flag(wording.namespace)
    labels, place = [], 0
    for edge in edges:
        rows: list[Row] = []
        marks: list[LinkMark] = []
        condition = wording.shorten(condition_text(edge["when"], wording.namespace)) if "when" in edge else ""
        if edge.get("id") in options:
            marks.append("option")
            rows += wrap("option", " / ".join(options[edge["id"]]), _OPTION_CELLS)
            condition = condition and f"if {condition}" + ", else disabled" * (edge.get("unmet") == "disable")
        elif is_random:
            marks.append("weighted")
            rows.append(Row("note", clip(f"weight {edge.get('weight', 1)}")))
        elif is_test and len(plain) == 2 and "when" not in plain[1] and plain[0]["when"]["op"] == "eq":
            condition = str((plain[0]["when"]["value"] is True) == (edge is plain[0])).lower()
        else:
            place += 1
            condition = f"{place}. " * is_ordered + condition if condition else "else" * (place > 1)
        rows += wrap("condition", condition, _CONDITION_CELLS)
        if edge.get("once"):
            marks.append("once")
            rows.append(Row("note", "once"))
        labels.append((rows, marks))
    return labels
