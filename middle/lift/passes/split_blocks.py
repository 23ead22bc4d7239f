"""Passes that cut blocks in two."""

from itertools import accumulate

from ...graph import ir
from ..form.operations import Compute, SetStage
from ..unit import Unit
from .propagate import MAX_COPIED_OPS

_MAX_STEPS = 3  # that one operation becomes


def split_joins(unit: Unit) -> None:
    """Where edges join, sets apart the first few computations, so that propagation can do them for each edge."""
    for block, count in unit.cfg.in_degrees().items():
        if count > 1 and len(block.ops) > MAX_COPIED_OPS:
            first = block.ops[:MAX_COPIED_OPS]
            if length := next((at for at, op in enumerate(first) if type(op) is not Compute), len(first)):
                unit.cfg.split(block, length)


def split_long_blocks(unit: Unit) -> None:
    """Keeps each within a node's budget, with room for its `core:end`."""
    for block in unit.cfg.blocks:
        while len(block.ops) * _MAX_STEPS >= ir.MAX_NODE_STEPS:
            steps = accumulate(_MAX_STEPS if type(op) is SetStage else 1 + bool(op.preset) for op in block.ops)
            if (fitting := sum(count < ir.MAX_NODE_STEPS for count in steps)) == len(block.ops):
                break
            block = unit.cfg.split(block, fitting)
