"""The exact lift: one node per basic block and one `pex:*` instruction per opcode."""

from ..bytecode.cfg import basic_blocks, block_graph
from ..bytecode.opcodes import JMP, JMPT
from ..bytecode.script import Function, Instruction, Script
from ..bytecode.values import NAME
from ..graph import ir
from ..graph.ir import Edge, Graph, Node, Step
from ..graph.pex_steps import StepMaker
from ..names import part_id
from ..sidecar import FORMAT_VERSION, GraphNote, Lifted, Sidecar, functions_with_code, scratch_flag


def lift_exact(script: Script, namespace: str = ir.DEFAULT_NAMESPACE) -> Lifted:
    lifted, maker = Lifted(Sidecar(FORMAT_VERSION, "exact", namespace, script), [], {}), StepMaker()
    member_types = {item.name: {v.name.lower(): v.type for v in item.variables} for item in script.objects}
    for graph_id, note, function in functions_with_code(script, namespace):
        add_exact_graphs(lifted, graph_id, note, function, member_types[note.site.object], maker)
    return lifted


def add_exact_graphs(
    lifted: Lifted, graph_id: str, note: GraphNote, function: Function, member_types: dict[str, str], maker: StepMaker
) -> None:
    """One graph, or several where the function has more blocks than a graph may have nodes."""
    types = member_types | {name.lower(): type_name for name, type_name in (*function.locals, *function.params)}
    flag = scratch_flag(ir.namespace_of(graph_id))
    cfg = block_graph(function.code, basic_blocks(function.code, ir.MAX_NODE_STEPS))
    graphs = [
        Graph(ir="1.0", id=part_id(graph_id, part), entry=f"b{first}", nodes={}, edges=[])
        for part, first in enumerate(range(0, len(cfg), ir.MAX_NODES))
    ]
    for block, successors in cfg.adjacency():
        graph, node, contents = graphs[block // ir.MAX_NODES], f"b{block}", cfg.nodes[block]
        start, code = contents["start"], contents["code"]
        graph["nodes"][node] = Node(body=_steps(code, types, flag, maker))
        lifted.origins.setdefault(graph["id"], {})[node] = range(start, start + len(code))
        for target, kinds in successors.items():
            home = graphs[target // ir.MAX_NODES]
            to = f"b{target}" if home is graph else f"{home['id']}#b{target}"
            for kind in kinds:
                graph["edges"].append(edge := Edge({"from": node, "to": to}))
                if kind == "jumps" and (op := code[-1].op) is not JMP:
                    edge["when"] = {"flag": flag, "op": "eq", "value": op is JMPT}
    note.parts = [part["id"] for part in graphs[1:]]
    lifted.sidecar.graphs[graph_id] = note
    lifted.graphs.extend(graphs)


def _steps(code: list[Instruction], types: dict[str, str], flag: str, maker: StepMaker) -> list[Step]:
    body = []
    for instruction in code:
        op, args, _ = instruction
        if op.dest is not None and (dest := args[op.dest]).kind == NAME:
            body.append(maker.step(instruction, types.get(dest.data.lower())))
        else:
            body.append(maker.step(instruction, None, flag if op.is_jump and op is not JMP else None))
    return body
