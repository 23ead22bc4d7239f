"""One function's graphs, exact or ported, back to its code."""

import re
from collections.abc import Callable
from typing import Any

from .. import ir
from .. import opcodes as ops
from ..diagnostics import refusal
from ..exact import scratch_flag
from ..flags import holds
from ..ir import Document, Edge, Json, Step
from ..names import function_key
from ..pex_steps import StepError, json_operand, read_step
from ..script import GLOBAL, METHOD, Function, Instruction, Site, TypedName
from ..sidecar import (
    PORTED_ENTRY,
    CallNote,
    GraphNote,
    InlineNote,
    Sidecar,
    call_digest,
    enclosing_prefixes,
    inline_digests,
)
from ..values import FLAG, FLOAT, NAME, NONE, SELF, Value, literal, name
from .cells import Cell, Unlowerable
from .code import Code, Label, identifier
from .flags import DEFAULTS, KINDS, Flag
from .flow import FlowLowering, Leaving, seconds
from .members import Members, noted_call

_BLOCK_ID = re.compile(r"b([0-9]{1,9})")
_CONDITIONAL_JUMPS = ("pex:jmpt", "pex:jmpf")


class FunctionLowering(FlowLowering):
    def __init__(
        self,
        members: Members,
        function: Function,
        note: GraphNote,
        parts: list[Document],
        owner_of: Callable[[str], Sidecar | None],
        keeps_truth: bool = False,
    ) -> None:
        """`keeps_truth` gives the scratch flag a variable, where usually a jump uses it up at once."""
        super().__init__(Code(function.locals, [*(p.name for p in function.params), *_written(note, parts)]), [])
        self.members, self.sidecar, self.function, self.note, self.parts = (
            members,
            members.sidecar,
            function,
            note,
            parts,
        )
        self.owner_of, self.keeps_truth = owner_of, keeps_truth
        self.declared = {variable.name.lower() for variable in (*function.params, *function.locals)}
        self.local_flags: dict[str, Flag] = {}
        self.scratch = scratch_flag(self.sidecar.namespace)
        self.collapsed: dict[str, InlineNote] = {}  # unedited inlined calls, by their first node
        self.finish = Label()

    def run(self) -> bool:
        """Returns False if it turns out that `keeps_truth` is needed."""
        self.document = first = self.parts[0]
        if self.note.inlined:
            self._collapse_inlined()
        leaving = {part.graph["id"]: ir.edges_by_node(part.graph) for part in self.parts}
        order = self._ported_order(leaving) if self.note.ported else self._block_order()
        self.labels = {(part.graph["id"], node): Label() for part, node in order}
        labels = [*self.labels.values(), self.finish]
        if (entry := self.labels[first.graph["id"], first.graph["entry"]]) is not labels[0]:
            self.code.jump(entry)
        for (self.document, node), self.following in zip(order, labels[1:], strict=True):
            self.code.line = self.note.lines.get(node, self.code.line)
            self.node(node, leaving[self.document.graph["id"]][node])
        self.code.place(self.finish)
        if self.note.ported:
            used = {str(value.data).lower() for _, args, _ in self.code.instructions for value in args}
            self.code.locals = [local for local in self.code.locals if local.name.lower() in used]
        return self.keeps_truth or self.scratch not in self.local_flags

    def _block_order(self) -> list[tuple[Document, str]]:
        """By block number, then by name: never by the order of JSON keys."""

        def rank(pair: tuple[Document, str]) -> tuple[float, str]:
            numbered = _BLOCK_ID.fullmatch(pair[1])
            return int(numbered[1]) if numbered else float("inf"), pair[1]

        return sorted(((part, node) for part in self.parts for node in part.graph["nodes"]), key=rank)

    def _ported_order(self, leaving: dict[str, dict[str, Leaving]]) -> list[tuple[Document, str]]:
        """The nodes that can be reached, each before the one that its last edge leads to where it can be."""
        parts = {part.graph["id"]: part for part in self.parts}
        order: dict[tuple[str, str], None] = {}
        waiting = [(self.document.graph["id"], self.document.graph["entry"])]
        while waiting:
            graph_id, node = spot = waiting.pop()
            if spot not in order and node in leaving.get(graph_id, ()):
                order[spot] = None
                if node in self.collapsed:
                    waiting.append((graph_id, self.collapsed[node].exit or ""))
                else:
                    waiting += (ir.split_target(graph_id, edge["to"]) for _, edge in leaving[graph_id][node])
        return [(parts[graph_id], node) for graph_id, node in order]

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

    def body(self, node_id: str, body: list[Step], leaving: Leaving) -> None:
        if inlined := self.collapsed.get(node_id):
            self._collapsed_call(inlined)
            return
        if node_id == self.document.graph["entry"] and self.note.ported:
            leaving = [(position, edge) for position, edge in leaving if not self._is_state_dispatch(edge)]
        closing = body[-1] if body and "label" not in body[-1] else None
        is_test = closing and closing["op"] in _CONDITIONAL_JUMPS and self._truth_flag(closing) == self.scratch
        if closing and is_test and (targets := self._by_truth(leaving)):
            self.steps(node_id, body[:-1], leaving)
            self.locate("nodes", node_id, "body", len(body) - 1)
            op, (value,), _ = self._read(closing)
            truth = op is ops.JMPT
            if targets[truth] is self.following and targets[not truth] is not self.following:
                truth = not truth
            self.code.jump_if(self._load(value, 0), truth, targets[truth])
            if targets[not truth] is not self.following:
                self.code.jump(targets[not truth])
            return
        if closing and closing["op"] == "pex:jmp":
            self.following = None  # so that the jump is written even if it leads to the next instruction
        super().body(node_id, body, leaving)

    def _collapsed_call(self, note: InlineNote) -> None:
        call = noted_call(note.call)
        self.emit(call, note.call["args"].get("type"))
        if note.exit is not None:
            self.take(0, {"from": note.entry, "to": note.exit}, is_last=True)
        else:
            is_void = self.function.return_type.lower() == "none" or call.op.dest is None
            self.code.emit(ops.RETURN, NONE if is_void else self._load(call.args[call.op.dest or 0], 0))

    def _is_state_dispatch(self, edge: Edge) -> bool:
        """The game itself picks a function's version by state."""
        other = self.sidecar.graphs.get(edge["to"].rpartition("#")[0])
        return bool(
            other
            and other.site.state
            and other is not self.note
            and function_key(other.site) == function_key(self.note.site)
        )

    def _truth_flag(self, jump: Step) -> Any:
        return jump.get("args", {}).get("flag", self.scratch)

    def _by_truth(self, leaving: Leaving) -> tuple[Label, Label] | None:
        """Where the edges lead if the scratch flag is false and if it is true, when nothing else decides."""
        if self.keeps_truth:
            return None
        targets: list[Label | None] = [None, None]
        for _, edge in leaving:
            label, when = self.target(edge), edge.get("when")
            if label is None or "weight" in edge or edge.get("once"):
                return None
            if when and any(leaf["flag"] != self.scratch for leaf in ir.comparisons(when)):
                return None
            for truth in (False, True):
                if not targets[truth] and (when is None or holds(when, {self.scratch: truth})):
                    targets[truth] = label
        return targets[0] or self.finish, targets[1] or self.finish

    def step(self, step: Step, labels: dict[str, Label], leaving: Leaving) -> bool:
        if step["op"].startswith("pex:"):
            instruction = self._read(step)
            if not instruction.op.is_jump:
                self.emit(instruction, step.get("args", {}).get("type"))
            elif instruction.args:
                flag = self.flag(self._truth_flag(step))
                self.emit(Instruction(ops.CAST, (Value(FLAG, flag.id), *instruction.args)), None)
            return instruction.op is not ops.RETURN
        note = self.note.calls.get(step.get("label", ""))
        if note and note.op == step["op"]:
            return self._noted_step(step, note, leaving)
        return super().step(step, labels, leaving)

    def _read(self, step: Step) -> Instruction:
        try:
            instruction = read_step(step)
        except StepError as error:
            place = self.document.place(*self.path, *error.path)
            raise refusal("PEX_STEP_INVALID", str(error), place, error.remedy) from None
        if instruction.line is not None or not self.note.ported:
            self.code.line = instruction.line
        return instruction

    def emit(self, instruction: Instruction, dest_type: str | None) -> None:
        op, args, _ = instruction
        dest = NONE if op.dest is None else args[op.dest]
        if dest_type and dest.kind == NAME and dest.data.lower() not in self.declared:
            self._declare(dest.data, dest_type)
        for value in args:
            if value.kind == FLAG:
                break
        else:
            self.code.emit(op, *args)
            return
        operands = [value if at == op.dest else self._load(value, at) for at, value in enumerate(args)]
        if op.dest is None or dest.kind != FLAG:
            self.code.emit(op, *operands)
            return
        flag = self.flag(dest.data)
        cell = flag.only_cell()
        operands[op.dest] = cell.dest(self.code)
        self.code.emit(op, *operands)
        cell.store(self.code, operands[op.dest])
        flag.mark_set(self.code, literal(KINDS[cell.type]))

    def _declare(self, variable: str, type_name: str) -> None:
        self.declared.add(variable.lower())
        if self.members.is_member(variable):
            return
        if variable.lower() == "::nonevar":
            self.code.temp("None")
        else:
            self.code.locals.append(TypedName(variable, type_name))

    def _load(self, value: Value, position: int) -> Value:
        return self.flag(value.data).only_cell().load(self.code, str(position)) if value.kind == FLAG else value

    def _noted_step(self, step: Step, note: CallNote, leaving: Leaving) -> bool:
        call, args = noted_call(note.call), step.get("args", {})
        if call_digest(step, note, [edge for _, edge in leaving]) != note.digest:
            callee = call.args[1 if call.op is ops.CALLSTATIC else 0].data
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
            operands[call.op.dest], dest_type = self.code.temp("Int", "button"), None
        self.emit(call._replace(args=tuple(operands)), dest_type)
        return self._buttons(args, note, leaving) if note.buttons and step["op"] == "core:choice" else True

    def _buttons(self, args: Json, note: CallNote, leaving: Leaving) -> bool:
        by_id = {edge.get("id"): (position, edge) for position, edge in leaving}
        named = [option["edge"] for option in args["options"]]
        onward = Label()
        for index, edge_id in enumerate(note.buttons):
            # Rewording an option in a .story renames its edge, so an unknown edge takes the button at its position.
            if edge_id not in named and index < len(named) and named[index] not in note.buttons:
                edge_id = named[index]
            other = Label()
            if index < len(note.buttons) - 1:
                self.code.compare(ops.CMP_EQ, self.code.temp("Int", "button"), literal(index), False, other)
            if edge_id not in named:
                self.end()
            elif edge_id in by_id:
                self.take(*by_id[edge_id])
            else:
                self.code.jump(onward)
            self.code.place(other)
        self.code.place(onward)
        return ir.CONTINUE in named

    def flag(self, flag_id: str) -> Flag:
        if flag_id in self.local_flags:
            return self.local_flags[flag_id]
        note = self.sidecar.flags.get(flag_id)
        if flag_id == self.scratch:
            cell = Cell("Bool", self.code.temp("Bool", "truth"))
        elif note is None or note.kind in ("variable", "game"):
            if note and note.variable.lower() in {
                v.name.lower() for v in (*self.function.params, *self.function.locals)
            }:
                raise Unlowerable(
                    f"a local variable of the same name hides {flag_id} here", "use it in another function"
                )
            return self.members.flag(flag_id)
        elif note.kind == "parameter" and note.function == function_key(self.note.site):
            if note.position >= len(self.function.params):
                raise Unlowerable(f"the function has no parameter for {flag_id}", "port the script again")
            cell = Cell(note.type, name(self.function.params[note.position].name))
        else:
            wanted = f"::flag_{note.kind}_{identifier(flag_id.rpartition('.')[2])}"
            cell = Cell(note.type, self.code.declare(wanted, note.type))
        self.local_flags[flag_id] = Flag(flag_id, {cell.type: cell})
        return self.local_flags[flag_id]

    def spent(self, position: int, edge: Edge) -> Cell:
        key = f"{self.document.graph['id']}#{position}"
        return self.members.added(key, f"once_{self.note.site.name}_{edge.get('id', position)}", "Bool")

    def lasting(self, type_name: str, purpose: str) -> Value:
        return self.code.temp(type_name, purpose)

    def boundary(self) -> None:
        """A function stays in one piece."""

    def target(self, edge: Edge) -> Label | None:
        graph = self.parts[0].graph
        is_self_call = self.note.ported and edge["to"] == f"{graph['id']}#{graph['entry']}"
        return None if is_self_call else super().target(edge)

    def end(self) -> None:
        result = self.members.function_flags.get(("result", function_key(self.note.site), 0))
        if result:
            self.code.emit(ops.RETURN, self._load(Value(FLAG, result), 0))
        elif self.note.ported:
            self.code.emit(ops.RETURN, NONE)
        else:
            self.code.jump(self.finish)

    def edges(self, leaving: Leaving) -> None:
        if leaving or self.following is not self.finish or self.note.ported:
            super().edges(leaving)

    def leave(self, graph_id: str, node: str) -> None:
        """An edge to a function's entry is a call and a return."""
        site, callee = self._callee(graph_id, node)
        args = []
        for position, param in enumerate(callee.params):
            flag_id = self.members.function_flags.get(("parameter", function_key(site), position))
            if function_key(site) == function_key(self.note.site) and position < len(self.function.params):
                args.append(name(self.function.params[position].name))
            elif flag_id:
                args.append(self._load(Value(FLAG, flag_id), position))
            else:
                args.append(DEFAULTS.get(param.type.title(), NONE))
        result = self.code.temp(callee.return_type, "result")
        if callee.flags & GLOBAL:
            self.code.emit(ops.CALLSTATIC, name(site.object), name(callee.name), result, *args)
        else:
            self.code.emit(ops.CALLMETHOD, name(callee.name), SELF, result, *args)
        if callee.return_type.lower() == self.function.return_type.lower() != "none":
            self.code.emit(ops.RETURN, result)
        else:
            self.end()

    def _callee(self, graph_id: str, node: str) -> tuple[Site, Function]:
        if any(part.graph["id"] == graph_id and node not in part.graph["nodes"] for part in self.parts):
            raise Unlowerable(f"{graph_id} has no node {node}", "mend the edge")
        owner = self.sidecar if graph_id in self.sidecar.graphs else self.owner_of(graph_id)
        if owner is None or graph_id not in owner.graphs:
            remedy = "lead to a function's entry, or move that graph's nodes into this one"
            raise Unlowerable(f"this edge leads to {graph_id}, which is no function of a script", remedy)
        note = owner.graphs[graph_id]
        entries = {d.graph["entry"] for d in self.members.documents if d.graph["id"] == graph_id}
        if node not in (entries or {PORTED_ENTRY if note.ported else "b0"}):
            remedy = "lead to its entry, or copy the nodes that you need"
            raise Unlowerable(f"this edge leads into the middle of {note.site}, and Papyrus can only call it", remedy)
        callee = next(function for site, function in owner.script.functions() if site == note.site)
        if note.site.kind != METHOD or (note.site.state and callee is not self.function):
            raise Unlowerable(f"{note.site} cannot be called by name", "lead to a function in the empty state")
        if not callee.flags & GLOBAL and (owner is not self.sidecar or self.function.flags & GLOBAL):
            raise Unlowerable(f"there is no object here to call {note.site} on", "use pex:callmethod with one")
        return note.site, callee


def _written(note: GraphNote, parts: list[Document]) -> set[str]:
    """The variables that instructions write to, declared or not yet. Our own temporaries must keep clear of them."""
    calls: list[Any] = [*(noted.call for noted in note.calls.values()), *(noted.call for noted in note.inlined)]
    calls += (step for part in parts for node in part.graph["nodes"].values() for step in node["body"])
    dests: list[Any] = [call["args"].get("dest") for call in calls if "args" in call]
    names = {dest if type(dest) is str else str(dest.get("var")) for dest in dests if type(dest) in (str, dict)}
    return {variable for variable in names if variable.lower() != "::nonevar"}


def _slot_operand(data: object, original: Value, scale: int) -> Value:
    """An argument of a bound instruction, as the operand that it came from."""
    if isinstance(data, list | dict):
        data = ir.plain_text(data) if isinstance(data, dict) and "key" in data else _joined(data)
    if scale != 1 and isinstance(data, int | float):
        return seconds(int(data)) if original.kind == FLOAT else literal(round(data / scale))
    try:
        value = json_operand({"float": data} if original.kind == FLOAT else "" if data is None else data)
    except StepError as error:
        raise Unlowerable(f"{data!r} cannot be passed to the call: {error}", "keep to the argument's type") from None
    if value.kind != original.kind:
        raise Unlowerable(f"{data!r} is of another type than the call takes", "keep to the argument's type")
    return value


def _joined(runs: object) -> object:
    is_text = isinstance(runs, list) and all(isinstance(run, dict) and type(run.get("text")) is str for run in runs)
    return ir.plain_text(runs) if is_text and isinstance(runs, list) else runs
