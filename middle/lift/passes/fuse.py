"""Fuses chains of && and || into one condition, and chains of else-if into one branch."""

from itertools import groupby
from operator import itemgetter

from ..form.blocks import Block, Branch, Roll, branch, jump
from ..form.cfg import ControlFlowGraph
from ..form.conditions import Cond, Group, combine, negate
from ..unit import Unit

_MAX_DEPTH = 12  # leaves room, within the IR's 16, for a comparison that `widen` makes a range of
_MAX_PARTS = 64


def fuse_branches(unit: Unit) -> None:
    cfg = unit.cfg
    for block in cfg.blocks:
        if type(block.terminator) is Roll:
            cfg.end(block, _merge_weights(block.terminator))
    fuser = _Fuser(cfg)
    for block in reversed(cfg.blocks):
        while fuser.take_operand(block):
            pass
    for block in cfg.blocks:
        fuser.take_else_ifs(block)


class _Fuser:
    def __init__(self, cfg: ControlFlowGraph) -> None:
        self.cfg, self.in_degrees, self.exits = cfg, cfg.in_degrees(), cfg.region_exits()
        self.taken: set[Block] = set()

    def take_operand(self, block: Block) -> bool:
        """Takes in a test at one target, whose own targets have the block's other among them."""
        outer = block.terminator
        if type(outer) is not Branch or len(outer.conds) > 1 or _is_full(outer.conds[0]):
            return False
        yes, no = outer.targets
        for target, shared in ((yes, no), (no, yes)):
            inner = self._bare_test(target, block)
            if inner and len(inner.conds) == 1 and shared in inner.targets and not _is_full(inner.conds[0]):
                reaches_inner = outer.conds[0] if target is yes else negate(outer.conds[0])
                if inner.targets[1] is shared:
                    cond = combine("all", reaches_inner, inner.conds[0])
                else:
                    cond = combine("any", negate(reaches_inner), inner.conds[0])
                self.cfg.end(block, branch(cond, *inner.targets))
                self.in_degrees[shared] -= 1
                block.origins += target.origins
                return True
        return False

    def take_else_ifs(self, block: Block) -> None:
        if type(block.terminator) is not Branch or block in self.taken:
            return
        targets, conds = [*block.targets], [*block.terminator.conds]
        while inner := self._bare_test(targets[-1], block):
            self.taken.add(otherwise := targets.pop())
            targets += inner.targets
            conds += inner.conds
            block.origins += otherwise.origins
        while conds and targets[-1] is targets[-2]:  # the last tests say nothing if they lead where the rest goes
            del targets[-1], conds[-1]
        if len(conds) != len(block.terminator.conds) or tuple(targets) != block.targets:
            self.cfg.end(block, Branch(tuple(targets), tuple(conds)) if conds else jump(targets[0]))

    def _bare_test(self, block: Block, source: Block) -> Branch | None:
        """The block's branch, if it does nothing else and only `source` leads to it."""
        is_alone = self.in_degrees[block] == 1 and block not in self.exits and block is not source
        if is_alone and block.region is source.region and not block.ops and type(block.terminator) is Branch:
            return block.terminator
        return None


def _is_full(cond: Cond) -> bool:
    return isinstance(cond, Group) and (cond.depth >= _MAX_DEPTH or len(cond.parts) >= _MAX_PARTS)


def _merge_weights(roll: Roll) -> Roll:
    """Only neighbours, so that one random number still picks the same edge as in the script."""
    runs = groupby(zip(roll.targets, roll.weights, strict=True), itemgetter(0))
    merged = [(target, [weight for _, weight in run]) for target, run in runs]
    weights = tuple(round(sum(run), 9) if len(run) > 1 else run[0] for _, run in merged)
    return Roll(tuple(target for target, _ in merged), weights)
