"""Pass 1: a function's code as blocks of operations, with each name resolved to its variable."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache

from ...bytecode import opcodes as ops
from ...bytecode.cfg import basic_blocks
from ...bytecode.opcodes import OPCODES, Role
from ...bytecode.script import Function, Instruction, Site
from ...bytecode.values import NAME, NONE, SELF, Value
from ...names import UniqueNames, id_part, shorten
from ..form.cfg import Block, Flow, Kind, Op, Operand, Scope, Test, Var
from ..program.outline import CALL_KINDS, CHANGES_ARRAY
from ..program.scope import ScriptScope

MAX_COPIED_OPS = 6  # a block up to this size may be copied, once for each way into it

_NOT_IN_NAME = re.compile(r"\W")
_GUARDS = (ops.LOCK_GUARDS, ops.UNLOCK_GUARDS, ops.TRY_LOCK_GUARDS)
_KINDS: dict[ops.Opcode, Kind] = {
    op: "call" if op in CALL_KINDS or op in _GUARDS else "store" if op in CHANGES_ARRAY else "pure" for op in OPCODES
}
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
        in_title, in_name = _spellings(stem)
        title = shorten(f"{self.prefix}.{in_title}".lower())
        return Var(scope, "::" + self.names.claim(in_name), type_name, title, owner)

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


@lru_cache(maxsize=4096)
def _spellings(stem: str) -> tuple[str, str]:
    """As a piece of a flag's id, and as a variable's name."""
    plain = stem.removeprefix("::")
    return ".".join(map(id_part, plain.split("."))), _NOT_IN_NAME.sub("_", plain).removesuffix("_var")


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
    operands = _Operands(variables, graph.scope)
    code, forking = function.code, graph.scope.program.forking_calls
    spans = basic_blocks(code)
    blocks = [Block() for _ in spans]
    origins = [call.origin or 0] * len(code) if call else range(len(code))
    for (start, end, jump, following), block in zip(spans, blocks, strict=True):
        closing, origin = None, None
        if start < end:
            block.line, block.origins = code[start].line, [*origins[start : start + 1 if call else end]]
            if code[end - 1].op in _ENDS_BLOCK:
                end -= 1
                closing, origin = code[end], origins[end]
        for at in range(start, end):
            opcode, values, line = code[at]
            args: list[Operand] = list(values)
            for position in _variables(opcode, len(args)):
                args[position] = operands[values[position]]
            dest = None if opcode.dest is None else args.pop(opcode.dest)
            assert dest is None or type(dest) is Var
            if opcode is not ops.NOP:
                block.ops.append(Op(_KINDS[opcode], opcode, dest, args, line, origins[at]))
            if opcode.rest == "args" and str(values[opcode is ops.CALLSTATIC].data).lower() in forking:
                block = block.split(len(block.ops))  # a menu or a roll may have to end its block
        if jump is not None and following is not None:
            assert closing is not None
            _branch(block, closing, operands[closing.args[0]], origin, blocks[jump], blocks[following], graph)
        elif (target := following if jump is None else jump) is not None:
            block.targets = [blocks[target]]
        else:
            value, line = (operands[closing.args[0]], closing.line) if closing else (NONE, block.line)
            if result:
                value = NONE if function.return_type.lower() == "none" else value
                block.ops.append(Op("pure", ops.ASSIGN, result, [value], line, origin))
    flow = Flow(Block(None, blocks[:1], None, blocks[0].line), result)
    flow.reorder()
    return flow


@cache
def _variables(code: ops.Opcode, count: int) -> list[int]:
    """The positions of the operands in which a name is a variable's."""
    named = [at for at, role in enumerate(code.roles) if role is not Role.NAME]
    return [*named, *range(len(code.roles), count)] if code.rest == "args" else named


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
