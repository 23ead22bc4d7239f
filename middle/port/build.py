"""Pass 1: a function's code as blocks of operations, with each name resolved to its variable."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from .. import opcodes as ops
from ..cfg import basic_blocks
from ..names import UniqueNames, id_part, shorten
from ..opcodes import OPCODES, Role
from ..script import Function, Instruction, Site
from ..values import NAME, NONE, SELF, Value
from .flow import Block, Flow, Kind, Op, Operand, Scope, Test, Var
from .outline import CALL_KINDS, CHANGES_ARRAY
from .scope import ScriptScope

MAX_COPIED_OPS = 6  # a block up to this size may be copied, once for each way into it

_NOT_IN_NAME = re.compile(r"\W")
_GUARDS = (ops.LOCK_GUARDS, ops.UNLOCK_GUARDS, ops.TRY_LOCK_GUARDS)
_KINDS: dict[ops.Opcode, Kind] = {
    op: "call" if op in CALL_KINDS or op in _GUARDS else "store" if op in CHANGES_ARRAY else "pure" for op in OPCODES
}
# The positions of the operands that are not variables, whatever they are called.
_NAMES = {op: [at for at, role in enumerate(op.roles) if role is Role.NAME] for op in OPCODES}
_ENDS_BLOCK = frozenset(op for op in OPCODES if op.is_jump or op is ops.RETURN)


def is_portable(function: Function) -> bool:
    """No compiler makes code that is not: an assignment to a constant, or to `self`."""
    return all(kind == NAME and data.lower() != SELF.data for kind, data in written_by(function))


def written_by(function: Function) -> set[Value]:
    return {instruction[1][at] for instruction in function.code if (at := instruction[0].dest) is not None}


@dataclass
class Locals:
    """The variables of one graph: its function's, and those of all that is inlined into it."""

    scope: ScriptScope
    prefix: str  # of their flags
    names: UniqueNames  # of their variables, without the leading colons
    by_function: dict[Site, dict[str, Var]] = field(default_factory=dict)

    @cached_property
    def truth(self) -> Var:
        """For a jump on something that is not a bool."""
        return self.new("temporary", "truth", "Bool")

    def new(self, scope: Scope, stem: str, type_name: str, owner: Site | None = None) -> Var:
        plain = stem.removeprefix("::")
        title = shorten(f"{self.prefix}.{'.'.join(map(id_part, plain.split('.')))}".lower())
        variable = "::" + self.names.claim(_NOT_IN_NAME.sub("_", plain).removesuffix("_var"))
        return Var(scope, variable, type_name, title, owner)

    def inlined(self, site: Site, function: Function) -> dict[str, Var]:
        if site not in self.by_function:
            self.by_function[site] = {
                name.lower(): self.new(_scope_of(name), f"{site.name}.{name.removeprefix('::')}", type_name, site)
                for name, type_name in (*function.locals, *function.params)
            }
        return self.by_function[site]

    def own(self, function: Function) -> dict[str, Var]:
        return {
            name.lower(): Var(
                _scope_of(name), name, type_name, shorten(f"{self.prefix}.{id_part(name.removeprefix('::'))}".lower())
            )
            for name, type_name in function.locals
        }


def _scope_of(name: str) -> Scope:
    return "temporary" if name.startswith("::") else "local"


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


def build(
    function: Function, variables: Mapping[str, Var], graph: Locals, result: Var | None, call: Op | None = None
) -> Flow:
    """A return assigns to `result`, if there is one. Inlined code takes its place in the source from `call`."""
    resolve = _Operands(variables, graph.scope).__getitem__
    code, forking = function.code, graph.scope.program.forking_calls
    spans = basic_blocks(code)
    blocks = [Block() for _ in spans]
    origins = [call.origin or 0] * len(code) if call else range(len(code))
    for (start, end, jump, following), block in zip(spans, blocks, strict=True):
        closing, origin = None, None
        if start < end:
            block.line, block.origins = code[start][2], [*origins[start : start + 1 if call else end]]
            if code[end - 1][0] in _ENDS_BLOCK:
                end -= 1
                closing, origin = code[end], origins[end]
        for at in range(start, end):
            opcode, values, line = code[at]
            if opcode is not ops.NOP:
                block.ops.append(_operation(opcode, values, resolve, line, origins[at]))
                if opcode.rest == "args" and str(values[opcode is ops.CALLSTATIC][1]).lower() in forking:
                    block = block.split(len(block.ops))  # a menu or a roll may have to end its block
        if jump is not None and following is not None:
            assert closing is not None
            _branch(block, closing, resolve(closing[1][0]), origin, blocks[jump], blocks[following], graph)
        elif (target := following if jump is None else jump) is not None:
            block.targets = [blocks[target]]
        else:
            value, line = (resolve(closing[1][0]), closing[2]) if closing else (NONE, block.line)
            if result:
                value = NONE if function.return_type.lower() == "none" else value
                block.ops.append(Op("pure", ops.ASSIGN, result, [value], line, origin))
    flow = Flow(Block(None, blocks[:1], None, blocks[0].line), result)
    flow.reorder()
    return flow


def _operation(
    code: ops.Opcode, values: tuple[Value, ...], resolve: Callable[[Value], Operand], line: int | None, origin: int
) -> Op:
    args: list[Operand]
    if names := _NAMES[code]:
        # They stand together, at one end or in the middle.
        args = [*values[: names[-1] + 1], *map(resolve, values[names[-1] + 1 :])]
        if names[0]:
            args[: names[0]] = map(resolve, values[: names[0]])
    else:
        args = [*map(resolve, values)]
    if code.dest is None:
        return Op(_KINDS[code], code, None, args, line, origin)
    dest = args.pop(code.dest)
    assert type(dest) is Var
    return Op(_KINDS[code], code, dest, args, line, origin)


def _branch(
    block: Block, jump: Instruction, value: Operand, origin: int | None, target: Block, following: Block, graph: Locals
) -> None:
    if type(value) is not Var or value.type != "Bool":
        block.ops.append(Op("pure", ops.CAST, graph.truth, [value], jump.line, origin))
        value = graph.truth
    block.targets = [target, following] if jump.op is ops.JMPT else [following, target]
    block.conds = [Test(value, "eq", True), None]
    block.line = jump.line if len(block.ops) < MAX_COPIED_OPS else block.line


def cut_joins(flow: Flow) -> None:
    """Where ways join, sets apart the first few computations, so that folding can do them for each way."""
    if len(flow.blocks) <= 2 and not flow.has_loops:
        return
    joins = [block for block, count in flow.entries().items() if count > 1 and len(block.ops) > MAX_COPIED_OPS]
    for block in joins:
        first = block.ops[:MAX_COPIED_OPS]
        if length := next((at for at, op in enumerate(first) if op.kind != "pure"), len(first)):
            block.split(length)
    if joins:
        flow.reorder()
