"""Stories as large as one graph may be."""

from random import Random

from pexgraph.middle.graph import ir

_FLAGS = 40


def large_story(nodes: int = ir.MAX_NODES) -> ir.Graph:
    """Five edges to a node. Every tenth node is a choice; taking the first option plays every node and then ends."""
    rng = Random(nodes)
    graph = ir.Graph(ir="1.0", id="large:main", entry="n0", nodes={}, edges=[])
    for number in range(nodes):
        node, counter = f"n{number}", f"large:count{number % _FLAGS}"
        body: list[ir.Step] = [
            {"op": "core:say", "args": {"speaker": f"Speaker {number % 7}", "text": f"This is line {number}."}},
            {"op": "core:set", "args": {"ops": [{"flag": counter, "op": "add", "value": 1}]}},
        ]
        edges: list[ir.Edge] = [
            {"from": node, "to": f"n{rng.randrange(nodes)}", "when": {"flag": counter, "op": "lt", "value": -way}}
            for way in range(4)
        ]
        edges.append({"from": node, "to": f"n{(number + 1) % nodes}"})
        if number == nodes - 1:
            body.append({"op": "core:end"})
        elif number % 10 == 0:
            for way, edge in enumerate(edges):
                edge["id"] = f"{node}/{way}"
            options = [{"text": f"Way {way} from {number}", "edge": f"{node}/{way}"} for way in range(len(edges))]
            body.append({"op": "core:choice", "args": {"options": options}})
        graph["nodes"][node] = {"body": body}
        graph["edges"] += edges
    return graph


def many_choices(choices: int) -> ir.Graph:
    """One node, in which each choice has an edge of its own, with a condition, and an option to go on."""
    body: list[ir.Step] = [{"op": "core:set", "args": {"ops": [{"flag": "large:count", "op": "add", "value": 1}]}}]
    edges: list[ir.Edge] = []
    for number in range(choices):
        options = [{"text": f"Leave at {number}", "edge": f"e{number}"}, {"text": "Stay", "edge": ir.CONTINUE}]
        body.append({"op": "core:choice", "args": {"options": options}})
        when: ir.Condition = {"flag": "large:count", "op": "gt", "value": number}
        edges.append({"id": f"e{number}", "from": "ask", "to": "out", "when": when})
    body.append({"op": "core:end"})
    return ir.Graph(
        ir="1.0", id="large:main", entry="ask", nodes={"ask": {"body": body}, "out": {"body": []}}, edges=edges
    )
