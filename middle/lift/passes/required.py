"""Passes that decide what a stock engine may skip, and put what it may not into a form that it can play."""

from ...bytecode.values import FALSE, TRUE
from ..analysis.needs import find_needs
from ..form.blocks import branch, jump
from ..form.operations import Compute
from ..unit import Unit


def mark_required(unit: Unit) -> None:
    unit.needs = find_needs(unit.cfg, unit.idle)


def writes_idle(unit: Unit) -> bool:
    required = unit.needs.required.intersection(unit.cfg.operations()) if unit.idle else ()
    return any(not unit.idle.isdisjoint([op.dest, *op.args[:1]]) for op in required)


def has_required_tests(unit: Unit) -> bool:
    """As of when they were marked."""
    return any(type(op) is Compute and op.test for op in unit.needs.required)


def branch_on_tests(unit: Unit) -> None:
    """A flag cannot be assigned a test of another, so each such result becomes a branch that sets true or false."""
    cfg = unit.cfg
    for block in cfg.blocks:
        for at in reversed(range(len(block.ops))):
            op = block.ops[at]
            if type(op) is Compute and op.test and op in unit.needs.required:
                rest = cfg.split(block, at + 1)
                block.ops.pop()
                yes, no = (block.beside(op.assign(op.dest, value)) for value in (TRUE, FALSE))
                cfg.end(yes, jump(rest))
                cfg.end(no, jump(rest))
                cfg.end(block, branch(op.test, yes, no))


def preset_loops(unit: Unit) -> None:
    """Makes each loop of nothing but skipped work end."""
    for op, value in unit.needs.presets.items():
        op.preset = op.preset or value
