"""Lets the loops that wait for the game end, since a story's flags cannot answer them."""

from functools import partial

from ...bytecode import opcodes as ops
from ...bytecode.values import literal
from ..analysis.liveness import Liveness
from ..analysis.loop_exits import break_cycles, exits, satisfying
from ..form.blocks import Block
from ..form.cfg import Loop
from ..form.conditions import Test
from ..form.operations import GAME_OPS, BoundCall, Store, is_wait
from ..form.variables import Var
from ..unit import Unit
from .answers import withdraw


def end_polling(unit: Unit) -> None:
    """Lets a loop that only waits for the game end on a stock engine, where the game never answers.

    Just before the optional instruction, the loop's flag is set to the value that ends it. A provider overwrites that.
    """
    for loop in unit.cfg.loops:
        break_cycles(loop, partial(_end_wait, unit, unit.liveness))


def _end_wait(unit: Unit, liveness: Liveness, loop: Loop) -> Block | None:
    """The block at which the loop now ends, if it does."""
    candidates, operations = list(exits(loop)), [op for block in loop for op in block.ops]
    counters = {op.dest for op in operations if op.code in (ops.IADD, ops.FADD) and op.args[0] is op.dest}
    counted = next((block for block, test in candidates if test.var in counters), None)
    for block, test in candidates:
        if asking := [op for op in operations if op.dest is test.var and isinstance(op, GAME_OPS)]:
            only_waits = _only_waits(liveness, loop, test, is_bounded=counted is not None)
            if counted and not (only_waits and any(map(is_wait, operations))):
                break  # it ends by itself, and the story can answer its questions
            if only_waits and not any(test.var in op.args for op in asking):
                for op in asking:
                    op.preset = literal(satisfying(test))
            else:
                withdraw(loop, asking)
            _give_own_flag(unit, liveness, loop, test.var)
            return block
    return counted


def _only_waits(liveness: Liveness, loop: Loop, leaving: Test, is_bounded: bool) -> bool:
    """Whether it comes to the same however many rounds the loop makes, and whichever way it is left."""
    following = _following(loop)
    if len(following) > 1:
        return False
    kept = liveness.before(following[0]) - ({leaving.var} if leaving.op == "eq" and not is_bounded else set())
    return not any(
        type(op) is Store
        or (type(op) is BoundCall and not is_wait(op))
        or (op.dest and op.dest.is_scalar and (op.dest in kept or not op.dest.is_local))
        for block in loop
        for op in block.ops
    )


def _following(loop: Loop) -> list[Block]:
    return [*{target for block in loop for target in block.targets}.difference(loop)]


def _give_own_flag(unit: Unit, liveness: Liveness, loop: Loop, query: Var) -> None:
    """So that a preset does not overwrite what the story has answered elsewhere."""
    if query.storage == "query" and not any(query in liveness.before(b) for b in (loop[0], *_following(loop))):
        names = {query: unit.locals.new("local", f"polled.{query.short_name}", query.type)}
        for block in loop:
            unit.cfg.end(block, block.terminator.renamed(names))
            for op in block.ops:
                op.rename(names)
