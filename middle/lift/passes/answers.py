"""Withdraws the questions to the game that one flag cannot answer."""

from collections.abc import Collection

from ..analysis.answers import flag_of, questions, unanswerable
from ..form.blocks import Block
from ..form.operations import Compute, GameCall, HelperCall, Op
from ..unit import Unit


def require_answers(unit: Unit) -> None:
    """Where one flag would have to hold two answers, it is no query any more: it is required if a branch reads it."""
    cfg = unit.cfg
    if found := unanswerable(cfg, unit.site, unit.scope, lambda: unit.liveness):
        queries = {flag_of(op.dest) for op in found if op.dest and op.dest.storage == "query"}
        asked = {op: dest for op, dest in questions(cfg.operations(), cfg.result) if flag_of(dest) in queries}
        withdraw(cfg.blocks, {op for op in (*found, *asked) if not op.preset})
        for var in dict.fromkeys(asked.values()):
            unit.locals.make_local(var)


def withdraw(blocks: list[Block], asking: Collection[Op]) -> None:
    for block in blocks:
        block.ops = [_for_its_result(op) if op in asking else op for op in block.ops]


def _for_its_result(op: Op) -> Op:
    return op.recast(HelperCall) if type(op) is GameCall else op.recast(Compute)
