"""Pass 1: a function's code as blocks of operations, with each name resolved to its variable."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from .. import opcodes as ops
from ..cfg import basic_blocks
from ..names import UniqueNames, id_part, shorten
from ..opcodes import OPCODES, Role
from ..script import Function, Site
from ..values import NAME, NONE, SELF, Value
from .flow import Block, Flow, Kind, Op, Operand, Scope, Test, Var
from .outline import CALL_KINDS, CHANGES_ARRAY
from .scope import ScriptScope

MAX_COPIED_OPS = 6  # a block up to this size may be copied, once for each way into it

_NOT_IN_NAME = re.compile(r"\W")
_GUARDS = (ops.LOCK_GUARDS, ops.UNLOCK_GUARDS, ops.TRY_LOCK_GUARDS)
_KINDS = {
    op: Kind.CALL if op in CALL_KINDS or op in _GUARDS else Kind.STORE if op in CHANGES_ARRAY else Kind.PURE
    for op in OPCODES
}
_VARIABLES = {op: [at for at, role in enumerate(op.roles) if role is not Role.NAME] for op in OPCODES}
_ENDS_BLOCK = frozenset(op for op in OPCODES if op.is_jump or op is ops.RETURN)


def is_portable(function: Function) -> bool:
    """No compiler makes code that is not: an assignment to a constant, or to `self`."""
    written = {args[op.dest] for op, args, _ in function.code if op.dest is not None}
    return all(kind == NAME and data.lower() != SELF.data for kind, data in written)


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
        return self.new(Scope.TEMPORARY, "truth", "Bool")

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
    return Scope.TEMPORARY if name.startswith("::") else Scope.LOCAL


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
    spans = basic_blocks(function.code)
    blocks = [Block() for _ in spans]
    forking = graph.scope.program.forking_calls
    for (start, end, jump, following), block in zip(spans, blocks, strict=True):
        instructions = function.code[start:end]
        origins = [call.origin or 0] * len(instructions) if call else range(start, end)
        block.line, block.origins = instructions[0].line if instructions else None, [*origins[: 1 if call else None]]
        closing = instructions.pop() if instructions and instructions[-1].op in _ENDS_BLOCK else None
        for (code, values, line), origin in zip(instructions, origins, strict=False):
            kind = _KINDS[code]
            args: list[Operand] = list(values)
            for at in _VARIABLES[code]:
                args[at] = resolve(values[at])
            if code.rest == "args":
                args[len(code.slots) :] = map(resolve, values[len(code.slots) :])
            dest = None if code.dest is None else args.pop(code.dest)
            assert not isinstance(dest, Value)
            if code is not ops.NOP:
                block.ops.append(Op(kind, code, dest, args, line, origin))
            if (
                kind is Kind.CALL
                and code.rest == "args"
                and str(values[code is ops.CALLSTATIC].data).lower() in forking
            ):
                block = block.split(len(block.ops))  # a menu or a roll may have to end its block
        code, values, line = closing or (ops.RETURN, (NONE,), block.line)
        last = Op(Kind.PURE, code, None, [*map(resolve, values)], line, origins[-1] if closing else None)
        if jump is not None:
            _close(block, last, blocks[jump], None if following is None else blocks[following], graph)
        elif following is not None:
            block.go(blocks[following])
        elif result:
            block.ops.append(
                last.like(ops.ASSIGN, result, NONE if function.return_type.lower() == "none" else last.args[0])
            )
    flow = Flow(Block(targets=blocks[:1], line=blocks[0].line), result)
    flow.reorder()
    return flow


def _close(block: Block, jump: Op, target: Block, following: Block | None, graph: Locals) -> None:
    if following is None:
        block.go(target)
        return
    value = jump.args[0]
    if not (isinstance(value, Var) and value.type == "Bool"):
        block.ops.append(jump.like(ops.CAST, truth := graph.truth, value))
        value = truth
    block.branch(Test(value, "eq", True), *((target, following) if jump.code is ops.JMPT else (following, target)))
    block.line = jump.line if len(block.ops) < MAX_COPIED_OPS else block.line


def cut_joins(flow: Flow) -> None:
    """Where ways join, sets apart the first few computations, so that folding can do them for each way."""
    joins = [block for block, count in flow.entries().items() if count > 1 and len(block.ops) > MAX_COPIED_OPS]
    for block in joins:
        first = block.ops[:MAX_COPIED_OPS]
        if length := next((at for at, op in enumerate(first) if op.kind is not Kind.PURE), len(first)):
            block.split(length)
    if joins:
        flow.reorder()
