"""A function's code as a control-flow graph of operations, with each name resolved to its variable."""

from collections.abc import Mapping
from functools import cache

from ..bytecode import opcodes as ops
from ..bytecode.cfg import BasicBlock, basic_blocks
from ..bytecode.opcodes import OPCODES, Opcode, Role
from ..bytecode.script import CALL_KINDS, Function, Instruction
from ..bytecode.values import NAME, NONE, SELF, Value
from .form.blocks import Block, branch, jump
from .form.cfg import ControlFlowGraph
from .form.conditions import is_true
from .form.locals import Locals
from .form.operations import Compute, Op, Store, UnresolvedCall
from .form.variables import Operand, Var
from .program.outline import CHANGES_ARRAY
from .program.scope import ScriptScope

_CLASSES: dict[Opcode, type[Op]] = {
    op: UnresolvedCall if op in CALL_KINDS or op.rest == "guards" else Store if op in CHANGES_ARRAY else Compute
    for op in OPCODES
}
_SHORT_BLOCK = 6  # a branch after fewer operations than this gives the block its line


def is_portable(function: Function) -> bool:
    """No compiler makes code that is not: an assignment to a constant, or to `self`."""
    return all(kind == NAME and data.lower() != SELF.data for kind, data in written_by(function))


def written_by(function: Function) -> set[Value]:
    return {instruction[1][at] for instruction in function.code if (at := instruction[0].dest) is not None}


def build(
    function: Function, variables: Mapping[str, Var], result: Var | None, locals_: Locals, scope: ScriptScope
) -> ControlFlowGraph:
    """`variables` go by lower-case name. A return assigns to `result`, if there is one."""
    builder = _Builder(function, _Operands(variables, scope), result, locals_)
    for span, block in zip(builder.spans, builder.blocks, strict=True):
        builder.fill(span, block)
    # The entry is a block of its own, which no loop leads back to.
    cfg, first = builder.cfg, builder.blocks[0]
    cfg.entry.line = first.line
    cfg.end(cfg.entry, jump(first))
    return cfg


class _Operands(dict[Value, Operand]):
    def __init__(self, variables: Mapping[str, Var], scope: ScriptScope) -> None:
        self.variables, self.scope = variables, scope

    def __missing__(self, value: Value) -> Operand:
        found: Operand = value
        if value.kind == NAME:
            key = value.data.lower()
            found = self.variables.get(key) or (
                self.scope.sink("None") if key == "::nonevar" else self.scope.member(value.data)
            )
            found = self.scope.sink("None") if found.type.lower() == "none" else found
        self[value] = found
        return found


class _Builder:
    def __init__(self, function: Function, operands: _Operands, result: Var | None, locals_: Locals) -> None:
        self.function, self.code, self.operands, self.locals = function, function.code, operands, locals_
        self.spans = basic_blocks(self.code)
        self.blocks = [
            Block([], None, self.code[start].line if start < end else None, [*range(start, end)])
            for start, end, _, _ in self.spans
        ]
        self.cfg = ControlFlowGraph(Block(), result)

    def fill(self, span: BasicBlock, block: Block) -> None:
        closing, forking = None, self.operands.scope.program.forking_calls
        for at in range(span.start, span.end):
            opcode, values, _ = instruction = self.code[at]
            if opcode.is_jump or opcode is ops.RETURN:
                closing = at
            elif opcode is not ops.NOP:
                block.ops.append(self._operation(instruction, at))
                if opcode.rest == "args" and str(values[opcode.callee_at].data).lower() in forking:
                    block = self.cfg.split(block, len(block.ops))  # a menu or a roll may have to end its block
        targets = [self.blocks[position] for position in (span.jump, span.next) if position is not None]
        if not targets:
            self._return(block, closing)
        elif len(targets) == 1 or closing is None:
            self.cfg.end(block, jump(targets[0]))
        else:
            self._branch(block, closing, *targets)

    def _operation(self, instruction: Instruction, origin: int) -> Op:
        opcode, values, line = instruction
        args: list[Operand] = list(values)
        for position in _variable_positions(opcode, len(args)):
            args[position] = self.operands[values[position]]
        dest = None if opcode.dest is None else args.pop(opcode.dest)
        assert dest is None or type(dest) is Var
        return _CLASSES[opcode](opcode, dest, args, line, origin)

    def _return(self, block: Block, origin: int | None) -> None:
        """`origin` is None where the code just runs out."""
        value: Operand = NONE
        line = block.line
        if origin is not None:
            value, line = self.operands[self.code[origin].args[0]], self.code[origin].line
        if self.cfg.result:
            value = NONE if self.function.return_type.lower() == "none" else value
            block.ops.append(Compute(ops.ASSIGN, self.cfg.result, [value], line, origin))

    def _branch(self, block: Block, origin: int, target: Block, following: Block) -> None:
        opcode, values, line = self.code[origin]
        tested = self.operands[values[0]]
        if type(tested) is not Var or tested.type != "Bool":
            block.ops.append(Compute(ops.CAST, self.locals.truth(), [tested], line, origin))
            tested = self.locals.truth()
        yes, no = (target, following) if opcode is ops.JMPT else (following, target)
        self.cfg.end(block, branch(is_true(tested), yes, no))
        if len(block.ops) < _SHORT_BLOCK:
            block.line = line


@cache
def _variable_positions(code: Opcode, count: int) -> list[int]:
    """The operands in which a name is a variable's."""
    named = [at for at, role in enumerate(code.roles) if role is not Role.NAME]
    return [*named, *range(len(code.roles), count)] if code.rest == "args" else named
