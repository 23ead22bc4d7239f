"""What a bound call becomes: a flag's operation, an instruction, a menu, a roll, or nothing."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from ...bytecode import opcodes as ops
from ...bytecode.values import FLOAT, Value, constant, literal, shortest
from ...graph import core, ir
from ...graph.ir import Step, Text
from ..analysis.thresholds import thresholds
from ..form.cfg import Bound, Cond, Op, Operand, Var
from ..program.bindings import Binding, NotConstant, fill, slots_of, step_faults
from .messages import Messages

if TYPE_CHECKING:
    from ..passes.propagate import Folder

_MAX_BUTTONS = 10  # the most that the games' editors allow
_MAX_ROLL = 2**22  # past this, a 32-bit roll cannot keep the odds


class Meanings:
    def __init__(self, folder: "Folder", messages: Messages) -> None:
        self.folder, self.messages, self.scope = folder, messages, messages.scope

    def give(self, op: Op, script: str, binding: Binding, receiver: Operand | None, args: list[Operand]) -> None:
        """Raises NotConstant, having added nothing, where this call cannot have its meaning."""
        if binding.flag():
            self._flag(op, script, binding, receiver, args)
        elif binding.message:
            self._message(op, receiver)
        elif binding.roll:
            self._roll(op, binding.roll == "int", args)
        elif op.is_read:
            raise NotConstant
        elif binding.nothing:
            self.scope.dropped.add(op.callee)
        else:
            self._step(op, binding, receiver, args)

    def _flag(self, op: Op, script: str, binding: Binding, receiver: Operand | None, args: list[Operand]) -> None:
        add, is_write = self.folder.add, not binding.reads and op.code is not ops.PROPGET
        if is_write and (not args or (op.is_read and not binding.adds)):
            raise NotConstant
        var = self.messages.outside.bound_value(op, script, binding, receiver, args[:-1] if is_write else args)
        if binding.adds:
            add(op.like(ops.IADD if var.type == "Int" else ops.FADD, var, var, args[-1]))
        elif is_write:
            add(op.like(ops.CAST, var, args[-1]))
            self.folder.facts.forget(None)  # setting a stage runs its fragments
        if op.is_read:
            add(op.like(ops.CAST, op.dest, var))

    def _step(self, op: Op, binding: Binding, receiver: Operand | None, args: list[Operand]) -> None:
        def lookup(placeholder: str) -> Any:
            if placeholder == "object":
                return self.scope.object_name(receiver)
            arg = args[int(placeholder) - 1] if int(placeholder) <= len(args) else None
            if not isinstance(arg, Value):
                return self.scope.object_name(arg)
            if arg.kind == FLOAT and not math.isfinite(constant(arg)):
                raise NotConstant
            return shortest(constant(arg)) if arg.kind == FLOAT else constant(arg)

        step = Step(op=binding.op, args=fill(binding.args, lookup))
        if binding.optional:
            step["optional"] = True
        if not _is_valid(step):
            raise NotConstant
        slots = {key: slot for key, slot in slots_of(binding) if isinstance(args[slot[0]], Value)}
        op.bound = Bound(step, slots)
        self.folder.call_out(op, "step")

    def _message(self, op: Op, receiver: Operand | None) -> None:
        words, dest = self.messages.words(receiver), op.dest
        if dest is None or (op.is_read and dest.type != "Int"):
            raise NotConstant
        buttons = words.buttons if words.is_box else []
        if buttons is None:
            buttons = [(self.messages.button_key(words.name, at), None) for at in range(self._button_count(op))]
        op.dest = self.scope.sink(dest.type)
        if len(buttons) <= 1:
            op.bound = Bound(Step(op=core.SAY, args={"text": words.text}), {})
            self.folder.call_out(op, "step")
            if dest is not op.dest:
                self.folder.add(op.like(ops.ASSIGN, dest, literal(0 if words.is_box else -1)))
            return
        texts: tuple[Text, ...] = tuple(text for text, _ in buttons)
        op.bound = Bound(Step(op=core.CHOICE, args={"prompt": words.text} if words.text else {}), {}, texts)
        self.folder.call_out(op, "step")
        conds: list[Cond | None] = [cond for _, cond in buttons]
        self.folder.out.is_choice, self.folder.out.conds = True, conds if any(conds) else []
        self._fork(op, dest, [*map(literal, range(len(buttons)))])

    def _thresholds(self, op: Op) -> set[float]:
        folder = self.folder
        found = thresholds(op.dest, folder.source.targets[0], folder.facts, folder.flow.result) if op.dest else None
        if found is None:
            raise NotConstant
        return found

    def _button_count(self, op: Op) -> int:
        """Without the record: each button that the script tells apart, and one more for any other."""
        found = self._thresholds(op) if op.is_read else set()
        if not all(0 <= number < _MAX_BUTTONS for number in found):
            raise NotConstant
        return int(max(found)) + 2 if found else 0

    def _roll(self, op: Op, is_int: bool, args: list[Operand]) -> None:
        limits = [constant(arg) for arg in args if isinstance(arg, Value) and type(constant(arg)) in (int, float)]
        if (
            not op.dest
            or not op.is_read
            or op.dest.type != ("Int" if is_int else "Float")
            or not len(limits) == len(args) == 2
        ):
            raise NotConstant
        low, high = (int(limits[0]), int(limits[1]) + 1) if is_int and math.isfinite(sum(limits)) else limits
        cuts = self._thresholds(op)
        if is_int:
            cuts = {math.ceil(cut) for cut in cuts} | {math.floor(cut) + 1 for cut in cuts}
        spans = list(pairwise([low, *sorted(cut for cut in cuts if low < cut < high), high]))
        if not 0 < high - low < math.inf or any((end - start) * _MAX_ROLL < high - low for start, end in spans):
            raise NotConstant
        self.folder.out.weights = [end - start if is_int else shortest(end - start) for start, end in spans]
        self._fork(op, op.dest, [literal(start if is_int else (start + end) / 2) for start, end in spans])

    def _fork(self, op: Op, dest: Var, results: list[Value]) -> None:
        """Gives each result its own way on, along which it is a constant."""
        folder, following = self.folder, self.folder.source.targets[0]
        folder.facts.forget(dest)
        for result in results:
            way = folder.out.beside(op.like(ops.ASSIGN, dest, result))
            way.go(following)
            folder.out.targets.append(way)
            folder.leave(way, 0, following, dest, result)


def _is_valid(step: Step) -> bool:
    """A bound call's constants may break the IR's rules: a negative wait, a line past its budget."""
    args = step["args"]
    if step["op"] == core.WAIT and args.keys() == {"ms"}:
        return type(args["ms"]) is int and 0 <= args["ms"] < 10**7
    if step["op"] == core.SAY and args.keys() == {"text"}:
        return type(args["text"]) is str and len(args["text"].encode()) <= ir.MAX_TEXT_BYTES
    return not step_faults(step)
