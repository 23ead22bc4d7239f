"""A function as text, for debugging and for the passes' tests. docs/architecture.md has an example."""

import json
from collections.abc import Container, Mapping

from ...bytecode.values import FLOAT, NAME, NULL, constant, shortest
from ...graph.comparisons import SIGNS
from .blocks import Block, Branch, Menu, Region, Roll, TailCall
from .cfg import ControlFlowGraph
from .conditions import Cond, Test
from .operations import BoundCall, Compute, Op
from .variables import Operand, Var


def print_cfg(cfg: ControlFlowGraph, required: Container[Op] = ()) -> str:
    labels = {block: f"b{position}" for position, block in enumerate(cfg.blocks)}
    lines = []
    for block, label in labels.items():
        lines.append(f"{label}:{_place(block, labels)}")
        lines += (f"  {'!' if op in required else ' '} {_operation(op)}" for op in block.ops)
        lines.append(f"    {_terminator(block, labels)}")
    return "".join(f"{line}\n" for line in lines)


def _place(block: Block, labels: Mapping[Block, str]) -> str:
    if region := block.starts:
        return f"  ; starts {_path(region)}, " + (f"back at {labels[region.exit]}" if region.exit else "a tail call")
    return f"  ; in {_path(block.region)}" if block.region else ""


def _path(region: Region) -> str:
    return f"{_path(region.parent)}/{region.name}" if region.parent else region.name


def _operation(op: Op) -> str:
    dest = f"{_operand(op.dest)} = " if op.dest and op.is_read else ""
    notes = [] if type(op) is Compute else [type(op).__name__]
    if type(op) is Compute and op.test:
        notes.append(f"is {_cond(op.test)}")
    if type(op) is BoundCall:
        notes.append(op.step["op"])
    if op.is_opaque and op.is_read:
        notes.append("opaque")
    if op.preset:
        notes.append(f"preset {_operand(op.preset)}")
    return dest + " ".join([op.code.name, *map(_operand, op.args)]) + (f"  ; {', '.join(notes)}" if notes else "")


def _terminator(block: Block, labels: Mapping[Block, str]) -> str:
    targets = [labels[target] for target in block.targets]
    match block.terminator:
        case Branch(conds=conds):
            cases = (f"{target} if {_cond(cond)}" for target, cond in zip(targets, conds, strict=False))
            return f"branch {', '.join(cases)}, else {targets[-1]}"
        case Menu(conds=conds):
            buttons = zip(targets, conds, strict=True)
            return "menu " + ", ".join(f"{target} if {_cond(cond)}" if cond else target for target, cond in buttons)
        case Roll(weights=weights):
            return "roll " + ", ".join(f"{to} weight {weight}" for to, weight in zip(targets, weights, strict=True))
        case TailCall(callee=callee):
            return f"tail-call {callee}"
    return f"jump {targets[0]}" if targets else "return"


def _cond(cond: Cond, is_nested: bool = False) -> str:
    if isinstance(cond, Test):
        var = f"int({_operand(cond.var)})" if cond.truncates else _operand(cond.var)
        return f"{var} {SIGNS[cond.op]} {json.dumps(cond.value, ensure_ascii=False)}"
    text = (" and " if cond.op == "all" else " or ").join(_cond(part, True) for part in cond.parts)
    return f"({text})" if is_nested else text


def _operand(operand: Operand) -> str:
    if isinstance(operand, Var):
        return f"${operand.flag_name}" if operand.storage in ("game", "query") or not operand.name else operand.name
    if operand.kind in (NAME, NULL):
        return str(operand.data)
    return json.dumps(shortest(constant(operand)) if operand.kind == FLOAT else constant(operand), ensure_ascii=False)
