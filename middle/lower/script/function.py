"""One function's graphs back to its code. `ported` adds what only a ported graph has."""

import re
from collections.abc import Callable
from typing import Any

from ...bytecode import opcodes as ops
from ...bytecode.script import GLOBAL, METHOD, Function, Instruction, Site, TypedName
from ...bytecode.values import FLAG, NAME, NONE, SELF, Value, literal, name
from ...diagnostics import refusal
from ...graph import ir
from ...graph.conditions import flag_tests
from ...graph.flags import holds
from ...graph.ir import Document, Edge, Step
from ...graph.pex_steps import StepError, read_step
from ...names import function_key
from ...sidecar import PORTED_ENTRY, GraphNote, Sidecar, scratch_flag
from ..cells import Cell, LoweringError
from ..code import Code, Label, identifier
from ..flags import DEFAULTS, KINDS, Flag
from ..flow import FlowLowering, Outgoing
from .members import Members, first_functions

_BLOCK_ID = re.compile(r"b([0-9]{1,9})")
_CONDITIONAL_JUMPS = (ops.JMPT.graph_op, ops.JMPF.graph_op)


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
        self.members, self.sidecar = members, members.sidecar
        self.function, self.note, self.parts = function, note, parts
        self.owner_of, self.keeps_truth = owner_of, keeps_truth
        self.hiding = {variable.name.lower() for variable in (*function.params, *function.locals)}
        self.declared = set(self.hiding)
        self.member_types: dict[str, str] = {}  # as instructions note them, which is all that is known of a parent's
        self.local_flags: dict[str, Flag] = {}
        self.scratch = scratch_flag(self.sidecar.namespace)
        self.finish = Label()

    def run(self) -> bool:
        """Returns False if it turns out that `keeps_truth` is needed."""
        self.document = first = self.parts[0]
        outgoing = {part.graph["id"]: ir.edges_by_node(part.graph) for part in self.parts}
        order = self.order(outgoing)
        self.labels = {(part.graph["id"], node): Label() for part, node in order}
        labels = [*self.labels.values(), self.finish]
        if (entry := self.labels[first.graph["id"], first.graph["entry"]]) is not labels[0]:
            self.code.jump(entry)
        for (self.document, node), self.following in zip(order, labels[1:], strict=True):
            self.code.line = self.note.lines.get(node, self.code.line)
            self.node(node, outgoing[self.document.graph["id"]][node])
        self.code.place(self.finish)
        return self.keeps_truth or self.scratch not in self.local_flags

    def order(self, outgoing: dict[str, dict[str, Outgoing]]) -> list[tuple[Document, str]]:
        """By block number, then by name: never by the order of JSON keys."""

        def rank(pair: tuple[Document, str]) -> tuple[float, str]:
            numbered = _BLOCK_ID.fullmatch(pair[1])
            return int(numbered[1]) if numbered else float("inf"), pair[1]

        return sorted(((part, node) for part in self.parts for node in part.graph["nodes"]), key=rank)

    def body(self, node_id: str, body: list[Step], outgoing: Outgoing) -> None:
        closing = body[-1] if body and "label" not in body[-1] else None
        is_test = closing and closing["op"] in _CONDITIONAL_JUMPS and self._truth_flag(closing) == self.scratch
        if closing and is_test and (targets := self._by_truth(outgoing)):
            self.steps(node_id, body[:-1], outgoing)
            self.locate("nodes", node_id, "body", len(body) - 1)
            op, (value,), _ = self._read(closing)
            truth = op is ops.JMPT
            if targets[truth] is self.following and targets[not truth] is not self.following:
                truth = not truth
            self.code.jump_if(self.load(value, 0), truth, targets[truth])
            if targets[not truth] is not self.following:
                self.code.jump(targets[not truth])
            return
        if closing and closing["op"] == ops.JMP.graph_op:
            self.following = None  # so that the jump is written even if it leads to the next instruction
        super().body(node_id, body, outgoing)

    def _truth_flag(self, jump: Step) -> Any:
        return jump.get("args", {}).get("flag", self.scratch)

    def _by_truth(self, outgoing: Outgoing) -> tuple[Label, Label] | None:
        """Where the edges lead if the scratch flag is false and if it is true, when nothing else decides."""
        if self.keeps_truth:
            return None
        targets: list[Label | None] = [None, None]
        for _, edge in outgoing:
            label, when = self.target(edge), edge.get("when")
            if label is None or "weight" in edge or edge.get("once"):
                return None
            if when and any(leaf["flag"] != self.scratch for leaf in flag_tests(when)):
                return None
            for truth in (False, True):
                if not targets[truth] and (when is None or holds(when, {self.scratch: truth})):
                    targets[truth] = label
        return targets[0] or self.finish, targets[1] or self.finish

    def step(self, step: Step, labels: dict[str, Label], outgoing: Outgoing) -> bool:
        if step["op"].startswith(ops.PEX_PREFIX):
            instruction = self._read(step)
            if not instruction.op.is_jump:
                self.emit(instruction, step.get("args", {}).get("type"))
            elif instruction.args:
                flag = self.flag(self._truth_flag(step))
                self.emit(Instruction(ops.CAST, (Value(FLAG, flag.id), *instruction.args)), None)
            return instruction.op is not ops.RETURN
        return super().step(step, labels, outgoing)

    def _read(self, step: Step) -> Instruction:
        try:
            instruction = read_step(step)
        except StepError as error:
            place = self.document.place(*self.path, *error.path)
            raise refusal("PEX_STEP_INVALID", str(error), place, error.remedy) from None
        self.code.line = self.code.line if instruction.line is None and self.note.lines else instruction.line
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
        operands = [value if at == op.dest else self.load(value, at) for at, value in enumerate(args)]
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
            self.member_types[variable.lower()] = type_name
            return
        if variable.lower() == "::nonevar":
            self.code.temp("None")
        else:
            self.code.locals.append(TypedName(variable, type_name))

    def load(self, value: Value, position: int) -> Value:
        return self.flag(value.data).only_cell().load(self.code, str(position)) if value.kind == FLAG else value

    def flag(self, flag_id: str) -> Flag:
        if flag_id in self.local_flags:
            return self.local_flags[flag_id]
        note = self.sidecar.flags.get(flag_id)
        if flag_id == self.scratch:
            cell = Cell("Bool", self.code.temp("Bool", "truth"))
        elif note is None or note.kind in ("variable", "game"):
            if note and note.variable.lower() in self.hiding:
                raise LoweringError(
                    f"a local variable of the same name hides {flag_id} here", "use it in another function"
                )
            return self.members.flag(flag_id)
        elif note.kind == "parameter" and note.function == function_key(self.note.site):
            if note.position >= len(self.function.params):
                raise LoweringError(f"the function has no parameter for {flag_id}", "port the script again")
            cell = Cell(note.type, name(self.function.params[note.position].name))
        else:
            wanted = f"::flag_{note.kind}_{identifier(flag_id.rpartition('.')[2])}"
            cell = Cell(note.type, self.code.declare(wanted, note.type))
        self.local_flags[flag_id] = Flag(flag_id, {cell.type: cell}, tolerant=note.tolerant if note else None)
        return self.local_flags[flag_id]

    def spent(self, position: int, edge: Edge) -> Cell:
        key = f"{self.document.graph['id']}#{position}"
        return self.members.added(key, f"once_{self.note.site.name}_{edge.get('id', position)}", "Bool")

    def persistent(self, type_name: str, purpose: str) -> Value:
        return self.code.temp(type_name, purpose)

    def boundary(self) -> None:
        """A function stays in one piece."""

    def end(self) -> None:
        self.code.jump(self.finish)

    def edges(self, outgoing: Outgoing) -> None:
        if outgoing or self.following is not self.finish:
            super().edges(outgoing)

    def leave(self, graph_id: str, node: str) -> None:
        """An edge to a function's entry is a call and a return."""
        site, callee = self._callee(graph_id, node)
        args = []
        for position, param in enumerate(callee.params):
            flag_id = self.members.function_flags.get(("parameter", function_key(site), position))
            if function_key(site) == function_key(self.note.site) and position < len(self.function.params):
                args.append(name(self.function.params[position].name))
            elif flag_id:
                args.append(self.load(Value(FLAG, flag_id), position))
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
            raise LoweringError(f"{graph_id} has no node {node}", "mend the edge")
        owner = self.sidecar if graph_id in self.sidecar.graphs else self.owner_of(graph_id)
        if owner is None or graph_id not in owner.graphs:
            remedy = "lead to a function's entry, or move that graph's nodes into this one"
            raise LoweringError(f"this edge leads to {graph_id}, which is no function of a script", remedy)
        note = owner.graphs[graph_id]
        if node != self.members.entries.get(graph_id, PORTED_ENTRY if note.ported else "b0"):
            remedy = "lead to its entry, or copy the nodes that you need"
            raise LoweringError(f"this edge leads into the middle of {note.site}, and Papyrus can only call it", remedy)
        callee = (self.members.functions if owner is self.sidecar else first_functions(owner))[note.site]
        if note.site.kind != METHOD or (note.site.state and callee is not self.function):
            raise LoweringError(f"{note.site} cannot be called by name", "lead to a function in the empty state")
        if not callee.flags & GLOBAL and (owner is not self.sidecar or self.function.flags & GLOBAL):
            raise LoweringError(f"there is no object here to call {note.site} on", "use pex:callmethod with one")
        return note.site, callee


def _written(note: GraphNote, parts: list[Document]) -> set[str]:
    """The variables that instructions write to, declared or not yet. Our own temporaries must keep clear of them."""
    calls: list[Any] = [*(noted.call for noted in note.calls.values()), *(noted.call for noted in note.inlined)]
    calls += (step for part in parts for node in part.graph["nodes"].values() for step in node["body"])
    dests: list[Any] = [call["args"].get("dest") for call in calls if "args" in call]
    names = {dest if type(dest) is str else str(dest.get("var")) for dest in dests if type(dest) in (str, dict)}
    return {variable for variable in names if variable.lower() != "::nonevar"}
