"""Pass 4: lets a loop that waits for the game end on a stock engine, where the game never answers.

Just before the optional call, the loop's flag is set to the value that ends the loop. A provider overwrites it.
"""

import math

from .. import opcodes as ops
from ..cfg import loops_in
from ..ir import FlagValue
from ..values import INT_MAX, literal
from .build import Locals
from .flow import Block, Flow, Kind, Scope, Test, Var, negate_test

_MAX_ROUNDS = 20  # each takes one test out of a loop


def end_polling(flow: Flow, graph: Locals) -> None:
    """`live` must be up to date."""
    ways = {block: [] if block.is_choice else list(block.targets) for block in flow.blocks}
    order = {block: position for position, block in enumerate(flow.blocks)}
    for _ in range(_MAX_ROUNDS if flow.has_loops else 0):
        loops = sorted(
            (sorted(loop, key=order.__getitem__) for loop in loops_in(ways)), key=lambda loop: order[loop[0]]
        )
        cuts = [cut for loop in loops if (cut := _way_out(loop, graph))]
        if not cuts:
            return
        for block in cuts:
            ways[block] = []


def _way_out(loop: list[Block], graph: Locals) -> Block | None:
    """A block at which the loop now certainly ends, or one that bounds it, so that inner loops are next."""
    inside = set(loop)
    exits = [
        (block, cond if block.targets[0] not in inside else negate_test(cond))
        for block in loop
        if len(block.targets) == 2 and block.conds and isinstance(cond := block.conds[0], Test)
        if not inside.issuperset(block.targets)
    ]
    operations = [op for block in loop for op in block.ops]
    counters = {op.dest for op in operations if op.code in (ops.IADD, ops.FADD) and op.args[0] is op.dest}
    counted = next((block for block, test in exits if test.var in counters), None)
    if counted and not any(op.bound and op.bound.step["op"] == "core:wait" for op in operations):
        return counted  # a search, whose questions the story can answer
    return next((block for block, test in exits if _force(loop, test, graph)), counted)


def _force(loop: list[Block], leaving: Test, graph: Locals) -> bool:
    var = leaving.var
    answers = [
        (block, at) for block in loop for at, op in enumerate(block.ops) if op.kind is Kind.GAME and op.dest is var
    ]
    if not answers:
        return False
    if not var.is_local or any(var in block.ops[at].args for block, at in answers):
        for block, at in answers:
            block.ops[at].kind = Kind.POLL  # setting it first would show, so a stock engine must stop here
        return True
    escapes = any(var in target.live for target in {t for block in loop for t in block.targets}.difference(loop))
    if var.scope is Scope.QUERY and not escapes and var not in loop[0].live:
        var = _own_flag(loop, var, graph)
    for block, at in reversed(answers):
        call = block.ops[at]
        block.ops.insert(
            at, call.like(ops.ASSIGN, var, graph.scope.typed(literal(_satisfying(leaving)), var), kind=Kind.PRESET)
        )
    return True


def _own_flag(loop: list[Block], query: Var, graph: Locals) -> Var:
    var = graph.new(Scope.LOCAL, f"polled.{query.title.removeprefix('game.')}", query.type)
    for block in loop:
        block.conds = [c._replace(var=var) if isinstance(c, Test) and c.var is query else c for c in block.conds]
        for op in block.ops:
            op.dest = var if op.dest is query else op.dest
            op.args = [var if arg is query else arg for arg in op.args]
            op.test = op.test._replace(var=var) if op.test and op.test.var is query else op.test
    return var


def _satisfying(test: Test) -> FlagValue:
    value = test.value
    if isinstance(value, bool | str):
        return value if test.op == "eq" else "" if value else "done"
    if test.op in ("eq", "le", "ge") and (test.var.type == "Float" or value == int(value)):
        return value
    return math.ceil(value) - 1 if test.op in ("lt", "le") or value >= INT_MAX else math.floor(value) + 1
