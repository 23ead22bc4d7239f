"""Pass 6: fuses chains of && and || into one condition, and chains of else-if into one node's edges."""

from ..form.cfg import Block, Cond, Flow, Group, Test, combine, negate

_MAX_DEPTH = 12  # leaves room, within the IR's 16, for a comparison that `widen` makes a range of
_MAX_PARTS = 64


def fuse(flow: Flow) -> None:
    exits = {block.starts.exit for block in flow.blocks if block.starts}

    def is_bare_test(block: Block, source: Block) -> bool:
        is_alone = entries[block] == 1 and block not in exits and block.region is source.region and block is not source
        return is_alone and not block.ops and bool(block.conds)

    for block in flow.blocks:
        _merge_weights(block)
    entries = flow.entries()
    for block in reversed(flow.blocks):
        while len(block.conds) == 2 and not block.is_choice:
            for position, inner in enumerate(block.targets):
                shared = block.targets[1 - position]
                if (
                    is_bare_test(inner, block)
                    and len(inner.targets) == 2
                    and shared in inner.targets
                    and _join(block, position)
                ):
                    entries[shared] -= 1
                    block.origins += inner.origins
                    break
            else:
                break
    flow.reorder()
    gone: set[Block] = set()
    for block in flow.blocks:
        while block not in gone and block.conds and not block.is_choice and is_bare_test(block.targets[-1], block):
            gone.add(otherwise := block.targets.pop())
            block.targets += otherwise.targets
            block.conds[-1:] = otherwise.conds
            block.origins += otherwise.origins
        # The last tests say nothing if they lead where the rest goes anyway.
        while block not in gone and block.conds and not block.is_choice and block.targets[-1] is block.targets[-2]:
            del block.targets[-2], block.conds[-2]
            block.conds = block.conds if len(block.conds) > 1 else []
    flow.reorder()


def _merge_weights(block: Block) -> None:
    """Only neighbours, so that one random number still picks the same way as in the script."""
    for at in range(len(block.weights) - 1, 0, -1):
        if block.targets[at] is block.targets[at - 1]:
            block.weights[at - 1 : at + 1] = [round(block.weights[at - 1] + block.weights[at], 9)]
            del block.targets[at]


def _join(block: Block, position: int) -> bool:
    """Takes in the test at that target, one of whose own targets is the block's other."""
    inner, shared = block.targets[position], block.targets[1 - position]
    outer_cond, inner_cond = block.conds[0], inner.conds[0]
    assert outer_cond and inner_cond
    if any(
        isinstance(c, Group) and (c.depth >= _MAX_DEPTH or len(c.parts) >= _MAX_PARTS) for c in (outer_cond, inner_cond)
    ):
        return False
    reaches_inner = negate(outer_cond) if position else outer_cond
    if inner.targets[1] is shared:
        block.branch(combine("all", reaches_inner, inner_cond), *inner.targets)
    else:
        block.branch(combine("any", negate(reaches_inner), inner_cond), *inner.targets)
    return True


def widen(test: Test) -> Cond:
    """A test of a float's whole part, as tests of the float."""
    var, op, value, truncates = test
    if not truncates or isinstance(value, str):
        return test

    def at_least(whole: float) -> Test:
        return Test(var, "ge", whole) if whole > 0 else Test(var, "gt", whole - 1)

    if op in ("eq", "ne"):
        within = combine("all", at_least(value), negate(at_least(value + 1)))
        return within if op == "eq" else negate(within)
    bound = at_least(value if op in ("ge", "lt") else value + 1)
    return bound if op in ("ge", "gt") else negate(bound)
