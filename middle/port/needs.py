"""Pass 5: decides what a stock engine may skip, and turns each needed bool result into a branch on its flag."""

from .. import opcodes as ops
from ..values import FALSE, TRUE
from .flow import Block, Flow, Kind, Op, Scope, Var


def mark_required(flow: Flow) -> tuple[set[Var], bool]:
    """Returns the locals that the script's logic reads, and whether any block has changed."""
    logical: set[Var] = set()
    decided: list[Block] = []

    def sweep(block: Block, needed: set[Var], rewrites: bool) -> None:
        logical.update(needed if rewrites else ())
        for at in range(len(block.ops) - 1, -1, -1):
            op = block.ops[at]
            is_required = op.is_required or _matters(op, needed)
            if op.dest is not None:
                needed.discard(op.dest)
            if is_required:
                read = [op.test.var] if op.test else [arg for arg in op.args if isinstance(arg, Var)]
                needed.update(var for var in read if var.is_local)
                if rewrites:
                    op.is_required = True
                    logical.update(read)
                    if op.test:
                        _decide(block, at)
                        decided.append(block)

    flow.sweep_back(sweep)
    if decided:
        flow.reorder()
    return logical, bool(decided)


def _matters(op: Op, needed: set[Var]) -> bool:
    if op.kind is not Kind.PURE:
        return op.kind in (Kind.SCRIPT, Kind.OWN, Kind.UNBOUND, Kind.STORE)
    dest = op.dest
    if dest is None or dest.is_local:
        return dest is not None and dest in needed and not (op.is_asked and dest.scope is Scope.RESULT)
    # Whatever tests one of the script's own objects is required, so until then it only feeds calls into the game.
    return dest.is_scalar or dest.scope is Scope.GAME or op.code in (ops.ARRAY_CREATE, ops.STRUCT_CREATE)


def _decide(block: Block, at: int) -> None:
    op = block.ops[at]
    assert op.test is not None
    rest = block.split(at + 1)
    block.ops.pop()
    yes, no = (block.beside(op.like(ops.ASSIGN, op.dest, value)) for value in (TRUE, FALSE))
    for way in (yes, no):
        way.ops[0].is_required = True
        way.go(rest)
    block.branch(op.test, yes, no)
