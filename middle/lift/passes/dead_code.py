"""Passes that only take away: work whose result nothing reads, and blocks that do nothing."""

from collections.abc import Iterator
from functools import partial

from ...bytecode import opcodes as ops
from ...bytecode.values import Value
from ..form.cfg import Block, Flow, Op, Var
from ..program.scope import ScriptScope


def prune(flow: Flow, scope: ScriptScope, is_final: bool = False) -> None:
    """Also writes a result straight to the variable that it was only copied to, and leaves `live` up to date.

    Once nothing more will be inlined, that goes for the game's answers too; but not where the function also sets
    the variable itself, since that would overwrite what the story has answered.
    """
    preset: set[Var | None] | None = None
    if is_final:
        assignments = (op for block in flow.blocks for op in block.ops if op.code is ops.ASSIGN)
        preset = {op.dest for op in assignments if op.dest and op.dest.is_local and isinstance(op.args[0], Value)}
        preset -= {flow.result, *_polled(flow)}
    flow.sweep_back(partial(_sweep, scope, preset))


def _polled(flow: Flow) -> Iterator[Var]:
    """The variables that decide whether a loop goes on. These get their answer from `polling`."""
    for loop in map(set, flow.loops()):
        if not any(block.is_choice for block in loop):
            yield from (var for block in loop if not loop.issuperset(block.targets) for var in block.tested())


def _sweep(scope: ScriptScope, preset: set[Var | None] | None, block: Block, live: set[Var], rewrites: bool) -> None:
    kept: list[Op] = []
    copy: Op | None = None  # the operation just after this one, if it is the last use of what it copies
    for op in reversed(block.ops):
        dest = op.dest
        if dest is not None and dest.is_local:
            if dest in live:
                live.remove(dest)
                if copy and copy.args[0] is dest and rewrites and not op.preset:
                    op.dest = kept.pop().dest
            elif op.kind == "pure" or (op.kind == "game" and not op.callee):
                continue
            elif rewrites and dest.scope != "sink":
                op.dest = scope.sink(dest.type)
        copy = None
        if op.code is ops.ASSIGN or op.code is ops.CAST:
            source, dest = op.args[0], op.dest
            if source is dest:
                if dest and dest.is_local:
                    live.add(dest)
                continue
            if type(source) is Var and dest and source not in live and _can_replace(source, dest, preset):
                copy = op
        for arg in op.args:
            if type(arg) is Var and arg.is_local:
                live.add(arg)
        if op.test and op.test.var.is_local:
            live.add(op.test.var)
        kept.append(op)
    if rewrites:
        kept.reverse()
        block.ops = kept


def _can_replace(source: Var, dest: Var, preset: set[Var | None] | None) -> bool:
    is_answer = source.scope == "query" and preset is not None and dest not in preset
    if not (is_answer or source.scope == "temporary") or source.type.lower() != dest.type.lower():
        return False
    return dest.is_scalar or dest.scope != "result"  # an object is returned by an instruction of its own


def straighten(flow: Flow) -> bool:
    """Skips empty blocks and joins those that always follow each other. Returns whether a branch has gone."""
    if len(flow.blocks) == 1:
        return False
    ahead: dict[Block, Block] = {}
    ends: dict[object, Block] = {}
    has_lost_branch = False
    for block in reversed(flow.blocks):
        for at, target in enumerate(block.targets):
            if target in ahead:
                block.targets[at] = ahead[target]
        if len(block.targets) > 1 and not block.is_choice and len(set(block.targets)) == 1 and not block.weights:
            block.go(block.targets[0])
            has_lost_branch = True
        if block.ops or block.starts or block is flow.entry:
            continue
        if len(block.targets) == 1 and not block.weights and block.targets[0] is not block:
            ahead[block] = block.targets[0]
        elif not block.targets and ends.setdefault((block.tail, block.region), block) is not block:
            ahead[block] = ends[block.tail, block.region]
    for block in flow.blocks:
        if flow.has_loops:
            block.targets = [ahead.get(target, target) for target in block.targets]
        if block.starts and block.starts.exit:
            block.starts.exit = ahead.get(block.starts.exit, block.starts.exit)
    flow.reorder()
    _join(flow)
    return has_lost_branch


def _join(flow: Flow) -> None:
    entries = flow.entries()
    gone: set[Block] = set()
    exits = {block.starts.exit for block in flow.blocks if block.starts}
    for block in flow.blocks:
        while block not in gone and len(block.targets) == 1 and not block.weights:
            following = block.targets[0]
            if (
                entries[following] > 1
                or following.region is not block.region
                or following in exits
                or following.weights
            ):
                break
            if not block.ops:
                block.line = following.line
            block.ops += following.ops
            block.origins += following.origins
            block.take_exit(following)
            gone.add(following)
    if gone:
        flow.drop(gone)
