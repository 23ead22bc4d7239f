"""What a bound call becomes: a flag's operation, an instruction, a menu, a roll, or nothing."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

from ...bytecode import opcodes as ops
from ...bytecode.games import MAX_BUTTONS
from ...bytecode.values import FLOAT, INT, Value, constant, literal, shortest
from ...game.bindings import Binding, NotConstant, argument, fill, slots_of
from ...graph import core, ir
from ...graph.ir import Step
from ...graph.validate.check import step_faults
from ..analysis.thresholds import Uses
from ..form.blocks import Menu, Roll
from ..form.operations import BoundCall, Call, SetStage
from ..form.variables import Operand, Var
from .messages import Messages
from .rewrite import Fork, Rewrite

_MAX_ROLL = 2**22  # past this, a 32-bit roll cannot keep the odds
# The most results of a roll that each get an edge: where it is kept in a flag, and where it is tested and also used.
_MAX_KEPT_RESULTS, _MAX_USED_RESULTS = 101, 20
_RESULT_IS_READ = "the script reads its result, which the binding does not give"


class BoundUse(NamedTuple):
    """One call of a bound function."""

    call: Call
    script: str  # that the binding is for
    binding: Binding
    receiver: Operand | None
    args: list[Operand]
    uses: Callable[[Var], Uses]

    def result_uses(self) -> Uses:
        return self.uses(self.call.dest) if self.call.dest and self.call.is_read else Uses()


class BoundCalls:
    def __init__(self, messages: Messages) -> None:
        self.messages, self.scope = messages, messages.scope

    def give(self, use: BoundUse) -> Rewrite:
        """Raises NotConstant where this call cannot have its meaning."""
        if use.binding.flag():
            return self._flag(use)
        if use.binding.message:
            return self._message(use)
        if use.binding.roll:
            return _roll(use)
        if use.call.is_read:
            raise NotConstant(_RESULT_IS_READ)
        if use.binding.nothing:
            self.scope.dropped.add(use.call.callee)
            return Rewrite()
        return self._step(use)

    def _flag(self, use: BoundUse) -> Rewrite:
        call, script, binding, receiver, args, _ = use
        is_write = not binding.reads and call.code is not ops.PROPGET
        if is_write and (not args or (call.is_read and not binding.adds)):
            raise NotConstant(_RESULT_IS_READ if args else "it has no argument to write")
        if binding.raises and not (isinstance(args[-1], Value) and args[-1].kind == INT):
            raise NotConstant("the stage is not a constant whole number")
        outside = self.messages.outside
        var = outside.bound_value(call, script, binding, receiver, args[:-1] if is_write else args)
        if binding.raises and isinstance(number := args[-1], Value):
            raising = SetStage(
                ops.ASSIGN, var, [number], call.line, call.origin, done=outside.done_flag(var, number.data)
            )
            return Rewrite([raising], runs_other_code=True)  # its fragments
        read = [call.compute(ops.CAST, call.dest, var)] if call.is_read else []
        if binding.adds:
            return Rewrite([call.compute(ops.IADD if var.type == "Int" else ops.FADD, var, var, args[-1]), *read])
        if is_write:
            return Rewrite([call.compute(ops.CAST, var, args[-1])], runs_other_code=True)
        return Rewrite(read)

    def _step(self, use: BoundUse) -> Rewrite:
        call, _, binding, receiver, args, _ = use

        def lookup(placeholder: str) -> Any:
            if placeholder == "object":
                return self.scope.object_name(receiver)
            arg = argument(args, placeholder)
            if type(arg) is Var and (arg.is_scalar or not arg.is_fixed):
                raise NotConstant(f"argument {placeholder} is known only when the script runs")
            if not isinstance(arg, Value):
                return self.scope.object_name(arg)
            if arg.kind == FLOAT and not math.isfinite(constant(arg)):
                raise NotConstant(f"argument {placeholder} is not a finite number")
            return shortest(constant(arg)) if arg.kind == FLOAT else constant(arg)

        step = Step(op=binding.op, args=fill(binding.args, lookup))
        if binding.optional:
            step["optional"] = True
        if not _is_plainly_valid(step) and (faults := step_faults(step)):
            raise NotConstant(f"the instruction would be invalid: {faults[0].message}")
        slots = {key: slot for key, slot in slots_of(binding) if isinstance(args[slot[0]], Value)}
        return Rewrite([call.recast(BoundCall, step=step, slots=slots)])

    def _message(self, use: BoundUse) -> Rewrite:
        call, words = use.call, self.messages.words(use.receiver)
        if (dest := call.dest) is None or (call.is_read and dest.type != "Int"):
            raise NotConstant("its result is not a button's number")
        buttons = words.buttons if words.is_box else []
        if buttons is None:
            buttons = [(self.messages.button_key(words.name, at), None) for at in range(_button_count(use))]
        shown = call.recast(BoundCall, step=Step(op=core.SAY, args={"text": words.text}))
        shown.dest = self.scope.sink(dest.type)
        if len(buttons) <= 1:
            answer = call.assign(dest, literal(0 if words.is_box else -1))
            return Rewrite([shown, answer] if call.is_read else [shown])
        shown.step = Step(op=core.CHOICE, args={"prompt": words.text} if words.text else {})
        shown.buttons = tuple(text for text, _ in buttons)
        answers = [call.assign(dest, literal(at)) for at in range(len(buttons))]
        return Rewrite([shown], fork=Fork(Menu(conds=tuple(cond for _, cond in buttons)), answers))


def _button_count(use: BoundUse) -> int:
    """Without the record: each button that the script tells apart, and one more for any other."""
    uses = use.result_uses()
    if uses.is_number or not all(0 <= number < MAX_BUTTONS for number in uses.thresholds):
        raise NotConstant("without the message's record, nothing says how many buttons it has")
    found = uses.thresholds
    return int(max(found)) + 2 if found else 0


def _roll(use: BoundUse) -> Rewrite:
    """An edge for each range that the script tells apart, along which the result is one number of that range."""
    call, is_int = use.call, use.binding.roll == "int"
    limits = [constant(arg) for arg in use.args if isinstance(arg, Value) and type(constant(arg)) in (int, float)]
    is_typed = call.dest and call.is_read and call.dest.type == ("Int" if is_int else "Float")
    if not is_typed or not len(limits) == len(use.args) == 2:
        raise NotConstant("a roll needs two constant bounds, and a result of its type that is read")
    low, high = (int(limits[0]), int(limits[1]) + 1) if is_int and math.isfinite(sum(limits)) else limits
    uses = use.result_uses()
    cuts = uses.thresholds
    if uses.is_number:
        if not (is_int and high - low <= (_MAX_KEPT_RESULTS if uses.is_kept else _MAX_USED_RESULTS * bool(cuts))):
            raise NotConstant("the script does more with the roll than compare it with constants")
        cuts = set(range(int(low), int(high)))
    if is_int:
        cuts = {math.ceil(cut) for cut in cuts} | {math.floor(cut) + 1 for cut in cuts}
    spans = list(pairwise([low, *sorted(cut for cut in cuts if low < cut < high), high]))
    if not 0 < high - low < math.inf or any((end - start) * _MAX_ROLL < high - low for start, end in spans):
        raise NotConstant("its range is empty, or too wide to keep the odds")
    weights = tuple(end - start if is_int else shortest(end - start) for start, end in spans)
    results = [call.assign(call.dest, literal(start if is_int else (start + end) / 2)) for start, end in spans]
    return Rewrite(fork=Fork(Roll(weights=weights), results))


def _is_plainly_valid(step: Step) -> bool:
    """Spares most scripts the import of the validator."""
    args = step["args"]
    if step["op"] == core.WAIT and args.keys() == {"ms"}:
        return type(args["ms"]) is int and 0 <= args["ms"] < 10**7
    if step["op"] == core.SAY and args.keys() == {"text"}:
        return type(args["text"]) is str and len(args["text"].encode()) <= ir.MAX_TEXT_BYTES
    return False
