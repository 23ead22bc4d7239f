"""One graph's control flow as a diagram."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ....middle.digraphs import reached_nodes
from ....middle.graph import core, ir
from ....middle.graph.ir import Edge, Step
from ....middle.lift.status import is_required
from ....middle.names import id_part, script_id
from ....middle.rich import model
from ....middle.sidecar import scratch_flag
from ...story.spelling import condition_text
from ..annotated import AnnotatedGraph, Surroundings, entry_points, function_name
from .diagram import Box, Destination, Diagram, Link, LinkMark, Mark, Row, clip, wrap
from .folding import folded_calls
from .rows import Wording
from .script_flow import script_flow

_ID_CELLS = 36
_OPTION_CELLS = 24
_CONDITION_CELLS = 44


class _Arrow(NamedTuple):
    """A link whose head is not yet a box."""

    to: str
    edges: list[int]
    rows: list[Row]
    marks: list[LinkMark]


class FlowDrawer:
    def __init__(self, graphs: Mapping[str, AnnotatedGraph], surroundings: Surroundings) -> None:
        """`graphs` are one script's, or those of no script."""
        self.graphs, self._surroundings, self._entry_points = graphs, surroundings, entry_points(graphs.values())

    def diagram(self, graph_id: str) -> Diagram:
        """An exact graph's is its function's plain CFG."""
        annotated = self.graphs[graph_id]
        if annotated.status is None and (plain := script_flow(annotated)):
            return plain.diagram()
        graph, diagram = annotated.graph, Diagram(clip(annotated.title, 120))
        own = [f"{graph_id.partition(':')[2]}.", f"{script_id(annotated.script)}."] if annotated.script else []
        wording, leaving = Wording(annotated, own), ir.edges_by_node(graph)
        entries = [*self._entry_points.get(graph_id, ()), *self._surroundings.entry_points.get(graph_id, ())]
        reached = reached_nodes(graph, [graph["entry"], *entries])
        folded = folded_calls(graph) if annotated.script else {}
        groups: dict[str, list[str]] = defaultdict(list)
        for node in dict.fromkeys([graph["entry"], *graph["nodes"]]):
            groups[folded.get(node, node)].append(node)
        positions: dict[str, int] = {}
        for name, nodes in groups.items():
            body = [step for node in nodes for step in graph["nodes"][node]["body"]]
            facts: dict[Mark, bool] = {
                "entry": nodes[0] == graph["entry"],
                "choice": any(step["op"] == core.CHOICE for step in body),
                "end": any(step["op"] == core.END for step in body)
                or not (all(map(leaving.get, nodes)) or _returns(body)),
                "required": annotated.status is not None and any(map(is_required, body)),
                "unreachable": reached.isdisjoint(nodes),
            }
            title = _part_title(name) if annotated.linked else name
            box = Box(_short_id(title), Destination(graph_id, nodes[0]), marks=[mark for mark in facts if facts[mark]])
            if nodes[0] in folded:
                box.rows, box.prefix = [Row("note", f"inlined call, {len(nodes):,} nodes")], name
                if callee := self._inlined(annotated, name, nodes[0]):
                    box.callee, called = callee, function_name(callee, self._surroundings.sites[callee])
                    box.rows.insert(0, Row("core", clip(f"» {called}(…)")))
            else:
                box.rows = wording.rows(body, leaving[name], annotated.status is None)
            positions |= dict.fromkeys(nodes, diagram.add(box))
        for name, nodes in groups.items():
            body, edges = graph["nodes"][nodes[0]]["body"], [pair for node in nodes for pair in leaving[node]]
            for arrow in _call_exits(name, edges) if nodes[0] in folded else _labelled_edges(body, edges, wording):
                other, target = ir.split_target(graph_id, arrow.to)
                if other == graph_id and target in positions:
                    head = positions[target]
                else:
                    head = diagram.add(self._away(annotated, other, target))
                    arrow.marks.append("away")
                diagram.links.append(Link(positions[nodes[0]], head, (*arrow.rows,), (*arrow.marks,), (*arrow.edges,)))
        for node, other, target in dict.fromkeys(annotated.story_calls()):
            head = positions[target] if other == graph_id else diagram.add(self._away(annotated, other, target))
            diagram.links.append(Link(positions[node], head, marks=("call",)))
        return diagram

    def _inlined(self, caller: AnnotatedGraph, prefix: str, entry: str) -> str | None:
        """The function that the nodes with this prefix are a copy of. Their origin is the outermost call."""
        called = [caller.calls[at][0] for at in caller.origins.get(entry, ()) if at in caller.calls]
        if prefix.count("/") == 1 and len(called) == 1:
            return called[0]
        stem = prefix.split("/")[-2].rpartition("~")[0].lower()  # of a long name, only the start
        sites = ((item.site, graph_id) for graph_id, item in self.graphs.items() if item.site)
        named = (pair for pair in sites if id_part(pair[0].name).lower().startswith(stem))
        return min(named, key=lambda pair: (len(pair[0].name), pair[0].state), default=(None, None))[1]

    def _away(self, here: AnnotatedGraph, graph_id: str, node: str) -> Box:
        there = self.graphs.get(graph_id) or self._surroundings.graphs.get(graph_id)
        if there is None or node not in there.graph["nodes"]:
            return Box(clip(f"» {graph_id}#{node}"), Destination(), "away", marks=["missing"])
        name = there.name if there.script == here.script else there.title
        return Box(
            clip(f"» {name}" + f" #{node}" * (node != there.graph["entry"])), Destination(graph_id, node), "away"
        )


def _short_id(node: str) -> str:
    """Of an id within inlined calls, the end says most."""
    return clip(f"…{node[1 - _ID_CELLS :]}" if len(node) > _ID_CELLS else node)


def _part_title(node: str) -> str:
    """A part has the name of the author's node, and that of its label if it starts at one."""
    written, mark, part = node.partition(model.MARK)
    return f"{written}: {part.removeprefix('label-')}" if part.startswith("label-") else f"{written}{mark and ' …'}"


def _returns(body: list[Step]) -> bool:
    return bool(body) and body[-1]["op"] == model.RETURN and "when" not in body[-1]


def _call_exits(prefix: str, edges: list[tuple[int, Edge]]) -> Iterator[_Arrow]:
    """One for each place that a folded call leads to."""
    targets: dict[str, list[int]] = defaultdict(list)
    for position, edge in edges:
        if not edge["to"].startswith(prefix):
            targets[edge["to"]].append(position)
    return (_Arrow(target, positions, [], []) for target, positions in targets.items())


def _labelled_edges(body: list[Step], edges: list[tuple[int, Edge]], wording: Wording) -> Iterator[_Arrow]:
    """One for each edge of a node."""
    options: dict[str | None, list[str]] = defaultdict(list)
    for step in body:
        for option in step["args"]["options"] if step["op"] == core.CHOICE else ():
            options[option["edge"]].append(ir.plain_text(option["text"]))
    plain = [edge for _, edge in edges if edge.get("id") not in options]
    is_random = any("weight" in edge for edge in plain)
    is_ordered = not is_random and sum("when" in edge for edge in plain) > 1  # the first that holds is taken
    first_test = plain[0].get("when") if plain else None
    is_test = isinstance(first_test, dict) and first_test.get("flag") == scratch_flag(wording.namespace)
    place = 0
    for position, edge in edges:
        rows: list[Row] = []
        marks: list[LinkMark] = []
        condition = wording.shorten(condition_text(edge["when"], wording.namespace)) if "when" in edge else ""
        if edge.get("id") in options:
            marks.append("option")
            rows += wrap("option", " / ".join(options[edge["id"]]), _OPTION_CELLS)
            condition = condition and f"if {condition}" + ", else disabled" * (edge.get("unmet") == "disable")
        elif is_random and "weight" not in edge and "origin" not in edge and model.MARK in edge["from"] + edge["to"]:
            condition = "else"  # of a draw in a block, when none of its edges is open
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
        yield _Arrow(edge["to"], [position], rows, marks)
