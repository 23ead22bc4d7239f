"""Skips empty blocks, drops branches that decide nothing, and merges blocks that always follow each other."""

from ..form.blocks import Block, Branch, Jump, Roll, jump
from ..form.cfg import ControlFlowGraph
from ..unit import Unit
from .dead_code import eliminate_dead_code

_MAX_ROUNDS = 4


def simplify_cfg(unit: Unit, coalesces_queries: bool = False) -> None:
    """In turns with dead code elimination: a branch that goes frees its test, whose going may empty another branch."""
    for _ in range(_MAX_ROUNDS):
        eliminate_dead_code(unit, coalesces_queries)
        has_lost_branch = _skip_empty_blocks(unit.cfg)
        _merge_chains(unit.cfg)
        if not has_lost_branch:
            return
    eliminate_dead_code(unit, coalesces_queries)


def simplify_cfg_and_queries(unit: Unit) -> None:
    simplify_cfg(unit, coalesces_queries=True)


def _skip_empty_blocks(cfg: ControlFlowGraph) -> bool:
    """Returns whether a branch has gone."""
    blocks, has_lost_branch = cfg.blocks, False
    stand_ins: dict[Block, Block] = {}
    ends: dict[object, Block] = {}  # one empty block for each way of leaving each region
    replaced = stand_ins.keys()
    for block in reversed(blocks):
        if not replaced.isdisjoint(block.targets):
            _redirect(cfg, block, stand_ins)
        if type(block.terminator) is Branch and len(set(block.targets)) == 1:
            cfg.end(block, jump(block.targets[0]))
            has_lost_branch = True
        if block.ops or block.starts or block is cfg.entry:
            continue
        if type(block.terminator) is Jump and block.targets[0] is not block:
            stand_ins[block] = block.targets[0]
        elif not block.targets and (end := ends.setdefault((block.terminator, block.region), block)) is not block:
            stand_ins[block] = end
    for block in blocks if stand_ins else ():
        if not replaced.isdisjoint(block.targets):  # back edges, whose targets had not had their turn
            _redirect(cfg, block, stand_ins)
        if (region := block.starts) and region.exit in stand_ins:
            region.exit = stand_ins[region.exit]
            cfg.end(block, block.terminator)
    return has_lost_branch


def _redirect(cfg: ControlFlowGraph, block: Block, stand_ins: dict[Block, Block]) -> None:
    cfg.end(block, block.terminator.retarget(map(stand_ins.get, block.targets, block.targets)))


def _merge_chains(cfg: ControlFlowGraph) -> None:
    in_degrees, exits, merged = cfg.in_degrees(), cfg.region_exits(), set[Block]()
    chains = []

    def can_merge(block: Block, following: Block) -> bool:
        is_alone = in_degrees[following] == 1 and following not in exits
        return is_alone and following.region is block.region and type(following.terminator) is not Roll

    for block in cfg.blocks:
        last = block
        while block not in merged and type(last.terminator) is Jump and can_merge(block, last.targets[0]):
            merged.add(last := last.targets[0])
            if not block.ops:
                block.line = last.line
            block.ops += last.ops
            block.origins += last.origins
        if last is not block:
            chains.append((block, last))
    if chains:
        cfg.merge(chains, merged)
