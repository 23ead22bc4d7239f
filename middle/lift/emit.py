"""Pass 7: writes a finished flow as graphs, with the notes that compiling it back needs."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..bytecode import opcodes as ops
from ..bytecode.values import FLAG, FLOAT, NONE, STRING, Value, constant, literal, name, shortest
from ..graph import core, ir
from ..graph.ir import Condition, Edge, FlagValue, Graph, Json, Step
from ..graph.pex_steps import StepMaker
from ..names import UniqueNames, id_part, part_id
from ..sidecar import PORTED_ENTRY, CallNote, FlagNote, GraphNote, InlineNote, call_digest, inline_digests
from .form.cfg import Block, Cond, Flow, Group, Op, Operand, Region, Test, Var, combine, flag_change
from .passes.fuse import widen
from .program.scope import ScriptScope

_ALWAYS_FLAGS = ("member", "game", "parameter", "local", "result")
_NAME_ROOM = 108  # of a node id's 128 characters, for the calls that it is inlined in
_BLANKS = {STRING: literal(""), FLOAT: literal(0.0)}


class Flags:
    """The flags that one script's graphs use."""

    def __init__(self, scope: ScriptScope) -> None:
        self.scope = scope
        self.notes: dict[str, FlagNote] = {}
        self.variables: dict[str, Var] = {}
        self.tested: set[Var] = set()
        self._ids: dict[object, str] = {}

    def id(self, var: Var) -> str:
        key = (var.title, var.type) if var.scope == "query" else var
        if key not in self._ids:
            note, type_name = self.scope.notes.get(var), var.type
            title = var.title if note else self.scope.titles.claim(var.title)
            flag_id = self._ids[key] = f"{self.scope.program.namespace}:{title}"
            if note and note.start is not None:
                note.start = self.value(note.start)
            fields: Any = ("query" if var.scope == "query" else "local", type_name)
            self.notes[flag_id], self.variables[flag_id] = note or FlagNote(*fields), var
        return self._ids[key]

    def value(self, value: FlagValue) -> FlagValue:
        if isinstance(value, float):
            return int(value) if value.is_integer() and abs(value) < 2**53 else shortest(value)
        return self.scope.spelling(value) if isinstance(value, str) else value

    def condition(self, cond: Cond) -> Condition:
        if isinstance(cond, Group):
            flat = combine(cond.op, *(widen(part) if isinstance(part, Test) else part for part in cond.parts))
            assert isinstance(flat, Group)
            return {cond.op: [self.condition(part) for part in flat.parts]}
        if cond.truncates:
            return self.condition(widen(cond))
        self.tested.add(cond.var)
        return {"flag": self.id(cond.var), "op": cond.op, "value": self.value(cond.value)}


class _Operands(dict[Operand, Value]):
    def __init__(self, flags: Flags, flagged: set[Var]) -> None:
        self.flags, self.flagged = flags, flagged

    def __missing__(self, operand: Operand) -> Value:
        if type(operand) is Var and operand.scope == "sink":
            self[operand] = NONE  # when it is read
        elif type(operand) is Var:
            is_flag = operand.is_scalar and (operand.scope in _ALWAYS_FLAGS or operand in self.flagged)
            self[operand] = Value(FLAG, self.flags.id(operand)) if is_flag else name(operand.name)
        else:
            self[operand] = operand
        return self[operand]


def _with_presets(operations: list[Op]) -> Iterator[Op]:
    for op in operations:
        if op.preset and not op.is_required:
            yield op.like(ops.ASSIGN, op.dest, op.preset)
        yield op


class Emitter:
    def __init__(self, flow: Flow, logical: set[Var], note: GraphNote, flags: Flags, maker: StepMaker) -> None:
        self.flow, self.note, self.flags, self.maker = flow, note, flags, maker
        self.tested = {var for block in flow.blocks if block.conds for var in block.tested()}
        self.operands = _Operands(flags, self.tested | {var for var in logical if var.scope == "query"})
        self.labels = UniqueNames()
        self.prefixes: dict[Region | None, str] = {None: ""}
        self.origins: dict[str, dict[str, Sequence[int]]] = {}
        self.written: list[Op] = []  # each operation that stays a `pex:*` instruction

    def run(self, graph_id: str) -> list[Graph]:
        self._split_long_blocks()
        names = self._name_nodes()
        graphs = [
            Graph(ir="1.0", id=part_id(graph_id, part), entry=node, nodes={}, edges=[])
            for part, node in enumerate(list(names.values())[:: ir.MAX_NODES])
        ]
        homes = {block: graphs[position // ir.MAX_NODES] for position, block in enumerate(names)}
        for block, node in names.items():
            graph = homes[block]
            edges: list[Edge] = [{"from": node, "to": self._tail(block)}] if block.tail else []
            for target in block.targets:
                if target not in names:
                    to = self._tail(target)
                else:
                    to = names[target] if homes[target] is graph else f"{homes[target]['id']}#{names[target]}"
                edges.append({"from": node, "to": to})
            graph["nodes"][node] = {"body": self._body(block, node, edges)}
            graph["edges"] += edges
            if block.line is not None:
                self.note.lines[node] = block.line
            origins = {op.origin for op in block.ops if op.origin is not None}
            self.origins.setdefault(graph["id"], {})[node] = sorted(origins.union(block.origins))
        if any("params" in step.get("args", ()) and step["op"] == core.CAST for step in self._bound_steps()):
            for graph in graphs:
                graph["ir"] = "1.1"
        self.note.ported, self.note.parts = True, [graph["id"] for graph in graphs[1:]]
        if len(self.prefixes) > 1 and len(graphs) == 1:
            self._note_inlined(graphs[0], names)
        return graphs

    def _bound_steps(self) -> list[Step]:
        return [op.bound.step for block in self.flow.blocks for op in block.ops if op.bound] if self.note.calls else []

    def _split_long_blocks(self) -> None:
        if long_blocks := [block for block in self.flow.blocks if len(block.ops) >= ir.MAX_NODE_STEPS]:
            for block in long_blocks:
                while len(block.ops) >= ir.MAX_NODE_STEPS:
                    block = block.split(ir.MAX_NODE_STEPS - 1)
            self.flow.reorder()

    def _tail(self, block: Block) -> str:
        assert block.tail is not None
        return f"{self.flags.scope.graph_ids[block.tail]}#{PORTED_ENTRY}"

    def _name_nodes(self) -> dict[Block, str]:
        """A block that only makes a tail call gets no node: edges lead straight to the callee."""
        flow, unique, names = self.flow, UniqueNames(), dict[Block, str]()
        exits = {block.starts.exit for block in flow.blocks if block.starts}
        by_button: dict[Block, str] = {}
        heads = flow.loop_heads()
        entries = flow.entries()
        for block in flow.blocks:
            if region := block.starts:
                outer = self.prefixes[region.parent]
                stem = outer + id_part(region.name)[: min(32, (_NAME_ROOM - len(outer)) // 2)]
                number = unique.claim(f"{stem}/").rpartition("/")[2].removeprefix("-") or 1
                self.prefixes[region] = f"{stem}~{number}/"
            if block.is_choice and (bound := block.ops[-1].bound):
                room = min(28, _NAME_ROOM + 10 - len(self.prefixes[block.region]))
                labelled = zip(block.targets, bound.buttons, strict=True)
                by_button |= {
                    to: ir.slug(text, room) for to, text in labelled if isinstance(text, str) and entries[to] == 1
                }
            if block.tail and not (block.ops or block.starts or block in exits or block is flow.entry):
                continue
            if block is flow.entry or block.starts:
                wanted = PORTED_ENTRY
            elif not (block.ops or block.targets or block.tail):
                wanted = "end"
            else:
                kind = "loop" if block in heads else "menu" if block.is_choice else "roll" if block.weights else ""
                kind = kind or ("if" if block.conds else "do")
                wanted = by_button.get(block) or (f"{kind}-{block.line}" if block.line else kind)
            names[block] = unique.claim(self.prefixes[block.region] + wanted)
        return names

    def _body(self, block: Block, node: str, edges: list[Edge]) -> list[Step]:
        for at, cond in enumerate(block.conds):
            if cond:
                edges[at]["when"] = self.flags.condition(cond)
        for at, weight in enumerate(block.weights):
            edges[at]["weight"] = int(weight) if weight == int(weight) else weight
        body: list[Step] = []
        for op in _with_presets(block.ops):
            if op.bound:
                body.append(self._bound(op, node, edges))
            elif op.kind != "game" and (operation := self._flag_operation(op)):
                if not (
                    body
                    and body[-1]["op"] == core.SET
                    and "label" not in body[-1]
                    and len(body[-1]["args"]["ops"]) < ir.MAX_SET_OPS
                ):
                    body.append({"op": core.SET, "args": {"ops": []}})
                body[-1]["args"]["ops"].append(operation)
            elif op.kind != "enter" and not (
                op.dest is self.flow.result and op.args == [NONE] and op.code is ops.ASSIGN
            ):
                body.append(step := self._step(op))
                if not op.is_required:
                    step["optional"] = True
                self.written.append(op)
        return body if edges else [*body, {"op": core.END}]

    def _flag_operation(self, op: Op) -> Json | None:
        change = flag_change(op)
        if change is None or op.dest is None or (flag := self.operands[op.dest]).kind != FLAG:
            return None
        if change == "toggle":
            return {"flag": flag.data, "op": change}
        amount = op.args[-1]
        assert isinstance(amount, Value)
        return {
            "flag": flag.data,
            "op": change,
            "value": self.flags.value(constant(self.flags.scope.typed(amount, op.dest))),
        }

    def _step(self, op: Op) -> Step:
        code, dest = op.code, op.dest
        args = [*map(self.operands.__getitem__, op.args)]
        if dest is None or code.dest is None:
            return self.maker.step((code, args, op.line))
        if dest.scope == "result" and not dest.is_scalar and code is ops.ASSIGN:
            return self.maker.step((ops.RETURN, args, op.line))
        args.insert(code.dest, name(dest.name) if dest.scope == "sink" else self.operands[dest])
        return self.maker.step((code, args, op.line), dest.type or None)

    def _bound(self, op: Op, node: str, edges: list[Edge]) -> Step:
        assert op.bound is not None
        step, slots, buttons = op.bound
        step = step.copy()
        step["label"] = self.labels.claim(id_part(op.callee.rpartition(".")[2])[:60])
        call = op.like(op.code, op.dest, *op.args)
        for position, _ in slots.values():  # the graph alone holds these
            if isinstance(operand := call.args[position + 2], Value):
                call.args[position + 2] = _BLANKS.get(operand.kind, operand)
        note = self.note.calls[step["label"]] = CallNote(step["op"], dict(self._step(call)), slots)
        if buttons:
            note.buttons = ir.option_edge_ids(
                node, [(text, edge["to"]) for text, edge in zip(buttons, edges, strict=True)]
            )
            for edge, edge_id in zip(edges, note.buttons, strict=True):
                edge["id"] = edge_id
            options = [{"text": text, "edge": edge_id} for text, edge_id in zip(buttons, note.buttons, strict=True)]
            step["args"] = {**step["args"], "options": options}
        note.digest = call_digest(step, note, edges)
        return step

    def _note_inlined(self, graph: Graph, names: dict[Block, str]) -> None:
        digests = inline_digests(graph, list(self.prefixes.values())[1:])
        for region, prefix in self.prefixes.items():
            if region:
                call, after = dict(self._step(region.call)), names[region.exit] if region.exit else None
                self.note.inlined.append(InlineNote(prefix, call, names[region.entry], after, digests[prefix]))
