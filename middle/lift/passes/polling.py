"""Lets a loop that waits for the game end on a stock engine, where the game never answers.

Just before the optional instruction, the loop's flag is set to the value that ends the loop. A provider overwrites it.
"""

from functools import partial

from ...bytecode import opcodes as ops
from ...bytecode.values import literal
from ...graph import core
from ..analysis.liveness import Liveness
from ..analysis.loop_exits import break_cycles, exits, satisfying
from ..form.blocks import Block
from ..form.cfg import Loop
from ..form.conditions import Test
from ..form.operations import GAME_OPS, BoundCall, Poll
from ..form.variables import Var
from ..unit import Unit


def end_polling(unit: Unit) -> None:
    for loop in unit.cfg.loops:
        break_cycles(loop, partial(_end_wait, unit, unit.liveness))


def _end_wait(unit: Unit, liveness: Liveness, loop: Loop) -> Block | None:
    """The block at which the loop now ends, if it does."""
    candidates, operations = list(exits(loop)), [op for block in loop for op in block.ops]
    counters = {op.dest for op in operations if op.code in (ops.IADD, ops.FADD) and op.args[0] is op.dest}
    counted = next((block for block, test in candidates if test.var in counters), None)
    if counted and not any(type(op) is BoundCall and op.step["op"] == core.WAIT for op in operations):
        return counted  # a search, whose questions the story can answer
    return next((block for block, test in candidates if _answer(unit, liveness, loop, test)), counted)


def _answer(unit: Unit, liveness: Liveness, loop: Loop, leaving: Test) -> bool:
    """Returns whether the test waits for the game, and so has been seen to."""
    var = leaving.var
    questions = [op for block in loop for op in block.ops if op.dest is var and isinstance(op, GAME_OPS)]
    if not questions:
        return False
    if not var.is_local or any(var in op.args for op in questions):
        # Setting the flag first would show, so a stock engine must stop here.
        for block in loop:
            block.ops = [op.recast(Poll) if op in questions else op for op in block.ops]
        return True
    for op in questions:
        op.preset = literal(satisfying(leaving))
    outside = {target for block in loop for target in block.targets}.difference(loop)
    if var.storage == "query" and not any(var in liveness.before(block) for block in (loop[0], *outside)):
        _give_own_flag(unit, loop, var)
    return True


def _give_own_flag(unit: Unit, loop: Loop, query: Var) -> None:
    """So that the preset does not overwrite what the story has answered elsewhere."""
    names = {query: unit.locals.new("local", f"polled.{query.short_name}", query.type)}
    for block in loop:
        unit.cfg.end(block, block.terminator.renamed(names))
        for op in block.ops:
            op.rename(names)
