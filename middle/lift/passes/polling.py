"""Pass 4: lets a loop that waits for the game end on a stock engine, where the game never answers.

Just before the optional instruction, the loop's flag is set to the value that ends the loop. A provider overwrites it.
"""

import math
from collections.abc import Callable, Iterator

from ...bytecode import opcodes as ops
from ...bytecode.values import INT_MAX, Value, constant, literal
from ...graph import core
from ...graph.ir import FlagValue
from ..form.cfg import Block, Flow, Op, Test, Var, flag_change, loops_among, negate_test
from .build import Locals

_MAX_ROUNDS = 20  # each takes one test out of a loop

_Exit = tuple[Block, Test]  # where a loop may be left, and the test that leaves it


def end_polling(flow: Flow, graph: Locals) -> None:
    """`live` must be up to date."""
    for loop in flow.loops():
        _unwind(loop, lambda inner: _end_wait(inner, graph))


def presets_to_skip(loop: list[Block]) -> dict[Op, Value] | None:
    """For a loop of nothing but skipped work: what to set before which operations so that it ends, if anything will."""
    presets: dict[Op, Value] = {}

    def way_out(inner: list[Block]) -> Block | None:
        for block, test in _exits(inner):
            writes = [op for member in inner for op in member.ops if op.dest is test.var]
            if _is_counted(writes, test):
                return block
            is_preset = all(not flag_change(op) and test.var not in op.args for op in writes)
            if writes and is_preset and test.var.is_local:
                presets.update(dict.fromkeys(writes, literal(_satisfying(test))))
                return block
        return None

    return presets if _unwind(loop, way_out) else None


def _unwind(loop: list[Block], way_out: Callable[[list[Block]], Block | None]) -> bool:
    """Takes out one block after another at which the loop ends, inner loops too. Returns whether none is left."""
    remaining, is_unwound = [block for block in loop if not block.is_choice], True
    for _ in range(_MAX_ROUNDS):
        loops = loops_among(remaining)
        if not loops:
            return is_unwound
        cuts = [way_out(inner) for inner in loops]
        is_unwound &= all(cuts)
        remaining = [
            block for inner, cut in zip(loops, cuts, strict=True) if cut for block in inner if block is not cut
        ]
    return False


def _exits(loop: list[Block]) -> Iterator[_Exit]:
    inside = set(loop)
    for block in loop:
        cond = block.conds[0] if len(block.targets) == 2 and block.conds else None
        if isinstance(cond, Test) and not inside.issuperset(block.targets):
            yield block, negate_test(cond) if block.targets[0] in inside else cond


def _is_counted(writes: list[Op], leaving: Test) -> bool:
    """Whether these are all steps towards a bound."""
    steps = [op.args[-1] for op in writes if flag_change(op) == "add"]
    direction = {"ge": 1, "gt": 1, "le": -1, "lt": -1}.get(leaving.op, 0)
    is_forward = all(isinstance(step, Value) and constant(step) * direction > 0 for step in steps)
    return bool(writes) and len(steps) == len(writes) and is_forward


def _end_wait(loop: list[Block], graph: Locals) -> Block | None:
    exits, operations = list(_exits(loop)), [op for block in loop for op in block.ops]
    counters = {op.dest for op in operations if op.code in (ops.IADD, ops.FADD) and op.args[0] is op.dest}
    counted = next((block for block, test in exits if test.var in counters), None)
    if counted and not any(op.bound and op.bound.step["op"] == core.WAIT for op in operations):
        return counted  # a search, whose questions the story can answer
    return next((block for block, test in exits if _force(loop, operations, test, graph)), counted)


def _force(loop: list[Block], operations: list[Op], leaving: Test, graph: Locals) -> bool:
    var = leaving.var
    answers = [op for op in operations if op.kind == "game" and op.dest is var]
    if not var.is_local or any(var in op.args for op in answers):
        for op in answers:
            op.kind = "poll"  # setting the flag first would show, so a stock engine must stop here
        return bool(answers)
    for op in answers:
        op.preset = literal(_satisfying(leaving))
    escapes = any(var in target.live for target in {t for block in loop for t in block.targets}.difference(loop))
    if answers and var.scope == "query" and not escapes and var not in loop[0].live:
        _give_own_flag(loop, var, graph)
    return bool(answers)


def _give_own_flag(loop: list[Block], query: Var, graph: Locals) -> None:
    var = graph.new("local", f"polled.{query.title.removeprefix('game.')}", query.type)
    for block in loop:
        block.conds = [c._replace(var=var) if isinstance(c, Test) and c.var is query else c for c in block.conds]
        for op in block.ops:
            op.dest = var if op.dest is query else op.dest
            op.args = [var if arg is query else arg for arg in op.args]
            op.test = op.test._replace(var=var) if op.test and op.test.var is query else op.test


def _satisfying(test: Test) -> FlagValue:
    value = test.value
    if isinstance(value, (bool, str)):
        return value if test.op == "eq" else "" if value else "done"
    if test.op in ("eq", "le", "ge") and (test.var.type == "Float" or value == int(value)):
        return value
    return math.ceil(value) - 1 if test.op in ("lt", "le") or value >= INT_MAX else math.floor(value) + 1
