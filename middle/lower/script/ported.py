"""A ported function back to its code: inlined calls, bound instructions and menus become calls again."""

import networkx as nx

from ...bytecode import opcodes as ops
from ...bytecode.values import FLAG, FLOAT, NONE, Value, literal
from ...graph import core, ir
from ...graph.ir import Document, Edge, Graph, Json, Step
from ...graph.pex_steps import StepError, json_operand
from ...names import function_key
from ...sidecar import BUTTON_CHANCE, CallNote, InlineNote, call_digest, enclosing_prefixes, inline_digests
from ..cells import LoweringError
from ..code import Label
from ..flow import Outgoing
from .function import FunctionLowering
from .members import noted_call
from .stages import raising_steps


class PortedLowering(FunctionLowering):
    collapsed: dict[str, InlineNote]  # unedited inlined calls, by their first node

    def run(self) -> bool:
        self.document, self.collapsed = self.parts[0], {}
        self._collapse_inlined()
        is_done = super().run()
        used = {str(value.data).lower() for _, args, _ in self.code.instructions for value in args}
        self.code.locals = [local for local in self.code.locals if local.name.lower() in used]
        return is_done

    def order(self, outgoing: dict[str, dict[str, Outgoing]]) -> list[tuple[Document, str]]:
        """The nodes that can be reached, each before the one that its last edge leads to where it can be."""
        parts = {part.graph["id"]: part for part in self.parts}
        graph: nx.DiGraph[tuple[str, str]] = nx.DiGraph()
        for graph_id, nodes in outgoing.items():
            for node, edges in nodes.items():
                edges[:] = self._past_button_roll(parts[graph_id].graph, nodes, edges)
                targets = [ir.split_target(graph_id, edge["to"]) for _, edge in reversed(edges)]
                if node in self.collapsed:
                    targets = [(graph_id, self.collapsed[node].exit or "")]
                graph.add_node((graph_id, node))
                graph.add_edges_from(((graph_id, node), target) for target in targets)
        order = nx.dfs_preorder_nodes(graph, (self.document.graph["id"], self.document.graph["entry"]))
        return [(parts[graph_id], node) for graph_id, node in order if node in outgoing.get(graph_id, ())]

    def _past_button_roll(self, graph: Graph, outgoing: dict[str, Outgoing], edges: Outgoing) -> Outgoing:
        """The game itself draws whether a button shows."""
        outcomes = [edge["to"] for _, edge in edges]
        if outcomes and all(node in graph["nodes"] and _sets_chance(graph["nodes"][node]["body"]) for node in outcomes):
            onward = [[edge["to"] for _, edge in outgoing[node]] for node in outcomes]
            if len(onward[0]) == 1 and all(targets == onward[0] for targets in onward):
                return outgoing[outcomes[0]]
        return edges

    def implied_steps(self, body: list[Step]) -> set[int]:
        return raising_steps(body, self.sidecar.flags)

    def _collapse_inlined(self) -> None:
        graph = self.document.graph
        digests = inline_digests(graph, [note.prefix for note in self.note.inlined])
        entered = {(prefix, graph["entry"]) for prefix in enclosing_prefixes(graph["entry"])}
        for edge in graph["edges"]:
            target = edge["to"].removeprefix(graph["id"] + "#")
            entered.update((p, target) for p in enclosing_prefixes(target) if not edge["from"].startswith(p))
        entries = {(note.prefix, note.entry) for note in self.note.inlined}
        broken_into = {prefix for prefix, _ in entered - entries}
        for note in self.note.inlined:
            if digests[note.prefix] == note.digest and note.prefix not in broken_into:
                self.collapsed[note.entry] = note
            elif note.entry in graph["nodes"]:
                self.locate("nodes", note.entry)
                message = f"the inlined call {note.prefix[:-1]} was edited, so it is compiled in place"
                self.warn(
                    "PORT_INLINE_EDITED", message, "overrides of the function and edits to it no longer count here"
                )

    def body(self, node_id: str, body: list[Step], outgoing: Outgoing) -> None:
        if inlined := self.collapsed.get(node_id):
            self._collapsed_call(inlined)
        elif node_id == self.document.graph["entry"]:
            super().body(node_id, body, [(at, edge) for at, edge in outgoing if not self._is_state_dispatch(edge)])
        else:
            super().body(node_id, body, outgoing)

    def _collapsed_call(self, note: InlineNote) -> None:
        call = noted_call(note.call)
        self.emit(call, note.call["args"].get("type"))
        if note.exit is not None:
            self.take(0, {"from": note.entry, "to": note.exit}, is_last=True)
        else:
            is_void = self.function.return_type.lower() == "none" or call.op.dest is None
            self.code.emit(ops.RETURN, NONE if is_void else self.load(call.args[call.op.dest or 0], 0))

    def _is_state_dispatch(self, edge: Edge) -> bool:
        """The game itself picks a function's version by state."""
        other = self.sidecar.graphs.get(edge["to"].rpartition("#")[0])
        return bool(
            other
            and other.site.state
            and other is not self.note
            and function_key(other.site) == function_key(self.note.site)
        )

    def step(self, step: Step, labels: dict[str, Label], outgoing: Outgoing) -> bool:
        note = self.note.calls.get(step.get("label", ""))
        if note and note.op == step["op"]:
            return self._noted_step(step, note, outgoing)
        return super().step(step, labels, outgoing)

    def _noted_step(self, step: Step, note: CallNote, outgoing: Outgoing) -> bool:
        call, args = noted_call(note.call), step.get("args", {})
        if call_digest(step, note, [edge for _, edge in outgoing]) != note.digest:
            callee = call.args[call.op.callee_at].data
            message = (
                f"this edit cannot reach the script: the line stands for a call of {callee}, which has no such part"
            )
            remedy = "a message's text, buttons and conditions live in the plugin; remove the label to use PexGraphHost"
            self.warn("PORT_EDIT_LOST", message, remedy)
        operands = list(call.args)
        for key, (position, scale) in note.slots.items():
            if key in args and 0 <= (at := len(call.op.slots) + position) < len(operands):
                operands[at] = _slot_operand(args[key], operands[at], scale)
        dest_type = note.call["args"].get("type")
        if note.buttons and call.op.dest is not None:
            operands[call.op.dest], dest_type = self.code.local("Int", "button"), None
        self.emit(call._replace(args=tuple(operands)), dest_type)
        return self._buttons(args, note, outgoing) if note.buttons and step["op"] == core.CHOICE else True

    def _buttons(self, args: Json, note: CallNote, outgoing: Outgoing) -> bool:
        by_id = {edge.get("id"): (position, edge) for position, edge in outgoing}
        named = [option["edge"] for option in args["options"]]
        onward = Label()
        for index, edge_id in enumerate(note.buttons):
            # Rewording an option in a .story renames its edge, so an unknown edge takes the button at its position.
            if edge_id not in named and index < len(named) and named[index] not in note.buttons:
                edge_id = named[index]
            other = Label()
            if index < len(note.buttons) - 1:
                self.code.compare(ops.CMP_EQ, self.code.local("Int", "button"), literal(index), False, other)
            if edge_id not in named:
                self.end()
            elif edge_id in by_id:
                self.take(*by_id[edge_id])
            else:
                self.code.jump(onward)
            self.code.place(other)
        self.code.place(onward)
        return ir.CONTINUE in named

    def target(self, edge: Edge) -> Label | None:
        """An edge that names the function's own entry in full is a call."""
        graph = self.parts[0].graph
        return None if edge["to"] == f"{graph['id']}#{graph['entry']}" else super().target(edge)

    def edges(self, outgoing: Outgoing) -> None:
        if outgoing:
            super().edges(outgoing)
        else:
            self.end()

    def end(self) -> None:
        result = self.members.function_flags.get(("result", function_key(self.note.site), 0))
        self.code.emit(ops.RETURN, self.load(Value(FLAG, result), 0) if result else NONE)


def _sets_chance(body: list[Step]) -> bool:
    operations = ir.operations(body[0]) if len(body) == 1 else ()
    return len(operations) == 1 and operations[0]["flag"].partition(":")[2].startswith(BUTTON_CHANCE)


def _slot_operand(data: object, original: Value, scale: int) -> Value:
    """An argument of a bound instruction, as the operand that it came from."""
    if isinstance(data, list | dict):
        data = ir.plain_text(data) if isinstance(data, dict) and "key" in data else _joined(data)
    if scale != 1 and isinstance(data, int | float) and abs(data) < 1e38:
        data = data / scale if original.kind == FLOAT or data % scale else int(data) // scale
    try:
        value = json_operand({"float": data} if original.kind == FLOAT else "" if data is None else data)
    except StepError as error:
        raise LoweringError(f"{data!r} cannot be passed to the call: {error}", "keep to the argument's type") from None
    if value.kind != original.kind:
        raise LoweringError(f"{data!r} is of another type than the call takes", "keep to the argument's type")
    return value


def _joined(runs: object) -> object:
    is_text = isinstance(runs, list) and all(isinstance(run, dict) and type(run.get("text")) is str for run in runs)
    return ir.plain_text(runs) if is_text and isinstance(runs, list) else runs
