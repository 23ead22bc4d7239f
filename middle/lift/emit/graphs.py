"""Writes a function's blocks as nodes and edges, with the notes that compiling it back needs."""

from collections.abc import Sequence

from ...bytecode import opcodes as ops
from ...bytecode.values import FLAG, FLOAT, NONE, STRING, Value, constant, literal, name
from ...graph import core, ir
from ...graph.ir import Edge, Graph, Json, Step
from ...graph.pex_steps import StepMaker
from ...graph.version import least_version
from ...names import UniqueNames, id_part, part_id
from ...sidecar import PORTED_ENTRY, CallNote, GraphNote, InlineNote, call_digest, inline_digests
from ..analysis.needs import Slice
from ..form.blocks import Block, Branch, Menu, Roll, TailCall
from ..form.cfg import ControlFlowGraph
from ..form.operations import BoundCall, Call, EnterInlined, Op, SetStage, flag_change
from ..form.variables import Operand, Var
from .flags import Flags
from .node_names import NodeNames

_ALWAYS_FLAGS = ("member", "game", "parameter", "local", "result")
_BLANKS = {STRING: literal(""), FLOAT: literal(0.0)}


class _Operands(dict[Operand, Value]):
    def __init__(self, flags: Flags, flagged: set[Var]) -> None:
        self.flags, self.flagged = flags, flagged

    def __missing__(self, operand: Operand) -> Value:
        if isinstance(operand, Value):
            self[operand] = operand
        elif operand.storage == "sink":
            self[operand] = NONE  # when it is read
        else:
            is_flag = operand.is_scalar and (operand.storage in _ALWAYS_FLAGS or operand in self.flagged)
            self[operand] = Value(FLAG, self.flags.id(operand)) if is_flag else name(operand.name)
        return self[operand]


class Emitter:
    def __init__(self, cfg: ControlFlowGraph, needs: Slice, note: GraphNote, flags: Flags, maker: StepMaker) -> None:
        self.cfg, self.needs, self.note, self.flags, self.maker = cfg, needs, note, flags, maker
        self.tested = {var for block in cfg.blocks for var in block.terminator.tested()}
        self.operands = _Operands(flags, self.tested | {var for var in needs.logical if var.storage == "query"})
        self.origins: dict[str, dict[str, Sequence[int]]] = {}
        self.written: list[Op] = []  # each operation that stays a `pex:*` instruction
        self._names, self._labels = NodeNames(cfg), UniqueNames()
        self._bound_steps: list[Step] = []
        self._homes: dict[Block, Graph] = {}

    def run(self, graph_id: str) -> list[Graph]:
        """One graph, or several where the function has more blocks than a graph may have nodes."""
        nodes = self._names.of
        graphs = [
            Graph(ir="1.0", id=part_id(graph_id, part), entry=node, nodes={}, edges=[])
            for part, node in enumerate(list(nodes.values())[:: ir.MAX_NODES])
        ]
        self._homes = {block: graphs[position // ir.MAX_NODES] for position, block in enumerate(nodes)}
        for block, node in nodes.items():
            self._add_node(block, node, self._homes[block])
        version = least_version(self._bound_steps)
        for graph in graphs:
            graph["ir"] = version
        self.note.ported, self.note.parts = True, [graph["id"] for graph in graphs[1:]]
        if len(self._names.prefixes) > 1 and len(graphs) == 1:
            self._note_inlined(graphs[0])
        return graphs

    def _add_node(self, block: Block, node: str, graph: Graph) -> None:
        edges = self._edges(block, node, graph)
        graph["nodes"][node] = {"body": self._body(block, node, edges)}
        graph["edges"] += edges
        if block.line is not None:
            self.note.lines[node] = block.line
        origins = {op.origin for op in block.ops if op.origin is not None}
        self.origins.setdefault(graph["id"], {})[node] = sorted(origins.union(block.origins))

    def _edges(self, block: Block, node: str, graph: Graph) -> list[Edge]:
        terminator = block.terminator
        if type(terminator) is TailCall:
            return [{"from": node, "to": self._entry_of(terminator)}]
        edges: list[Edge] = [{"from": node, "to": self._address(target, graph)} for target in terminator.targets]
        if isinstance(terminator, (Branch, Menu)):
            for edge, cond in zip(edges, terminator.conds, strict=False):
                if cond:
                    edge["when"] = self.flags.condition(cond)
        elif type(terminator) is Roll:
            for edge, weight in zip(edges, terminator.weights, strict=True):
                edge["weight"] = int(weight) if weight == int(weight) else weight
        return edges

    def _address(self, target: Block, source: Graph) -> str:
        if (node := self._names.of.get(target)) is None:
            assert type(target.terminator) is TailCall
            return self._entry_of(target.terminator)
        return node if self._homes[target] is source else f"{self._homes[target]['id']}#{node}"

    def _entry_of(self, tail_call: TailCall) -> str:
        return f"{self.flags.scope.graph_ids[tail_call.callee]}#{PORTED_ENTRY}"

    def _body(self, block: Block, node: str, edges: list[Edge]) -> list[Step]:
        body: list[Step] = []
        for op in block.ops:
            if op.preset and op not in self.needs.required:
                self._add_computation(body, op.assign(op.dest, op.preset))
            if type(op) is BoundCall:
                body.append(self._bound(op, node, edges))
            elif type(op) is SetStage:
                self._set_stage(body, op)
            elif isinstance(op, Call):
                self._add_instruction(body, op)
            elif type(op) is not EnterInlined:
                self._add_computation(body, op)
        if not edges:
            body.append({"op": core.END})
        return body

    def _add_computation(self, body: list[Step], op: Op) -> None:
        if operation := self._flag_operation(op):
            _add_to_set(body, operation)
        elif not (op.dest is self.cfg.result and op.code is ops.ASSIGN and op.args == [NONE]):  # it returns nothing
            self._add_instruction(body, op)

    def _add_instruction(self, body: list[Step], op: Op) -> None:
        body.append(step := self._step(op))
        if op not in self.needs.required:
            step["optional"] = True
        self.written.append(op)

    def _set_stage(self, body: list[Step], op: SetStage) -> None:
        """lower/script/stages.py turns these three back into one call."""
        assert op.dest and isinstance(op.args[0], Value)
        stage, number = self.flags.id(op.dest), constant(op.args[0])
        label, done = self._labels.claim(f"stage-{number}"), self.flags.id(op.done)
        body += [
            {"op": core.JUMP_IF, "args": {"when": {"flag": stage, "op": "ge", "value": number}, "to": label}},
            {"op": core.SET, "args": {"ops": [{"flag": stage, "op": "set", "value": number}]}},
            {"op": core.SET, "label": label, "args": {"ops": [{"flag": done, "op": "set", "value": True}]}},
        ]

    def _flag_operation(self, op: Op) -> Json | None:
        change = flag_change(op)
        if change is None or op.dest is None or (flag := self.operands[op.dest]).kind != FLAG:
            return None
        if change == "toggle":
            return {"flag": flag.data, "op": change}
        amount = op.args[-1]
        assert isinstance(amount, Value)
        value = self.flags.value(constant(self.flags.scope.typed(amount, op.dest)))
        return {"flag": flag.data, "op": change, "value": value}

    def _step(self, op: Op) -> Step:
        code, dest = op.code, op.dest
        args = [*map(self.operands.__getitem__, op.args)]
        if dest is None or code.dest is None:
            return self.maker.step((code, args, op.line))
        if dest.storage == "result" and not dest.is_scalar and code is ops.ASSIGN:
            return self.maker.step((ops.RETURN, args, op.line))
        args.insert(code.dest, name(dest.name) if dest.storage == "sink" else self.operands[dest])
        return self.maker.step((code, args, op.line), dest.type or None)

    def _bound(self, op: BoundCall, node: str, edges: list[Edge]) -> Step:
        step, call = op.step.copy(), op.copy()
        self._bound_steps.append(step)
        step["label"] = self._labels.claim(id_part(op.callee.rpartition(".")[2])[:60])
        for position, _ in op.slots.values():  # the graph alone holds these
            if isinstance(operand := call.args[position + 2], Value):
                call.args[position + 2] = _BLANKS.get(operand.kind, operand)
        note = self.note.calls[step["label"]] = CallNote(step["op"], dict(self._step(call)), op.slots)
        if op.buttons:
            buttons = list(zip(op.buttons, edges, strict=True))
            note.buttons = ir.option_edge_ids(node, [(text, edge["to"]) for text, edge in buttons])
            for edge, edge_id in zip(edges, note.buttons, strict=True):
                edge["id"] = edge_id
            step["args"] = {**step["args"], "options": [{"text": text, "edge": edge["id"]} for text, edge in buttons]}
        note.digest = call_digest(step, note, edges)
        return step

    def _note_inlined(self, graph: Graph) -> None:
        nodes, prefixes, graph_ids = self._names.of, self._names.prefixes, self.flags.scope.graph_ids
        digests = inline_digests(graph, list(prefixes.values())[1:])
        for region, prefix in prefixes.items():
            if region:
                call, after = dict(self._step(region.call)), nodes[region.exit] if region.exit else None
                copies = sorted({graph_ids[site] for site in region.copied if site in graph_ids})
                self.note.inlined.append(InlineNote(prefix, call, nodes[region.entry], after, digests[prefix], copies))


def _add_to_set(body: list[Step], operation: Json) -> None:
    last = body[-1] if body else None
    if last and last["op"] == core.SET and "label" not in last and len(last["args"]["ops"]) < ir.MAX_SET_OPS:
        last["args"]["ops"].append(operation)
    else:
        body.append({"op": core.SET, "args": {"ops": [operation]}})
