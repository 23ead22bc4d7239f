"""Where loops are left, and which values make them end."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...bytecode.values import INT_MAX, Value, constant, literal
from ...graph.ir import FlagValue
from ..form.blocks import Block, Branch, Menu
from ..form.cfg import Loop, loops_among
from ..form.conditions import Test, negate_test
from ..form.operations import Op, flag_change

_MAX_ROUNDS = 20  # each takes one test out of a loop


class Exit(NamedTuple):
    block: Block
    test: Test  # which leaves the loop when it holds


def exits(loop: Loop) -> Iterator[Exit]:
    inside = set(loop)
    for block in loop:
        match block.terminator:
            case Branch((yes, no), (Test() as test,)) if not (yes in inside and no in inside):
                yield Exit(block, negate_test(test) if yes in inside else test)


def break_cycles(loop: Loop, find_end: Callable[[Loop], Block | None]) -> bool:
    """Takes out one block after another at which the loop ends, inner loops too. Returns whether none is left."""
    remaining, is_broken = [block for block in loop if type(block.terminator) is not Menu], True
    for _ in range(_MAX_ROUNDS):
        loops = loops_among(remaining)
        if not loops:
            return is_broken
        ends = [find_end(inner) for inner in loops]
        is_broken &= all(ends)
        remaining = [
            block for inner, end in zip(loops, ends, strict=True) if end for block in inner if block is not end
        ]
    return False


def presets_to_skip(loop: Loop) -> dict[Op, Value] | None:
    """For a loop of nothing but skipped work: what to set before which operations so that it ends, if anything will."""
    presets: dict[Op, Value] = {}

    def find_end(inner: Loop) -> Block | None:
        operations = [op for member in inner for op in member.ops]
        ways_out = [(block, test, [op for op in operations if op.dest is test.var]) for block, test in exits(inner)]
        if counted := next((block for block, test, writes in ways_out if _is_counted(writes, test)), None):
            return counted
        for block, test, writes in ways_out:
            can_preset = all(not flag_change(op) and test.var not in op.args for op in writes)
            if writes and can_preset and test.var.is_local:
                presets.update(dict.fromkeys(writes, literal(satisfying(test))))
                return block
        return None

    return presets if break_cycles(loop, find_end) else None


def _is_counted(writes: list[Op], leaving: Test) -> bool:
    """Whether these are all steps towards a bound."""
    steps = [op.args[-1] for op in writes if flag_change(op) == "add"]
    direction = {"ge": 1, "gt": 1, "le": -1, "lt": -1}.get(leaving.op, 0)
    is_forward = all(isinstance(step, Value) and constant(step) * direction > 0 for step in steps)
    return bool(writes) and len(steps) == len(writes) and is_forward


def satisfying(test: Test) -> FlagValue:
    value = test.value
    if isinstance(value, (bool, str)):
        return value if test.op == "eq" else "" if value else "done"
    if test.op in ("eq", "le", "ge") and (test.var.type == "Float" or value == int(value)):
        return value
    return math.ceil(value) - 1 if test.op in ("lt", "le") or value >= INT_MAX else math.floor(value) + 1
