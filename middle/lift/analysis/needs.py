"""Which operations a stock engine must not skip: a backward slice from what a reader sees and the script keeps."""

from collections.abc import Container, Set
from dataclasses import dataclass, field
from functools import cached_property

from ...bytecode import opcodes as ops
from ...bytecode.values import NONE, Value
from ..form.blocks import Block, Menu, Return, Roll, TailCall
from ..form.cfg import ControlFlowGraph, Loop
from ..form.operations import COPIES, BoundCall, Compute, HelperCall, Op, OwnCall, RequiredCall, Store, is_wait
from ..form.variables import Var
from .loop_exits import presets_to_skip

_MAKES_ARRAY = (ops.ARRAY_CREATE, ops.STRUCT_CREATE)
_NOTHING: frozenset[Var] = frozenset()


@dataclass
class Slice:
    required: set[Op] = field(default_factory=set)
    logical: set[Var] = field(default_factory=set)  # what the script's own logic reads
    presets: dict[Op, Value] = field(default_factory=dict)  # that end the loops which only feed the game


def find_needs(cfg: ControlFlowGraph, idle: Container[Var] = ()) -> Slice:
    """`idle` are the script's variables that only feed the game."""
    slicer = _Slicer(cfg, idle)
    loops = {loop[0]: loop for loop in cfg.loops}
    in_loops = {block for loop in cfg.loops for block in loop}
    for block in reversed(cfg.blocks):
        if block in loops:  # its first block, so all that follows the loop has been seen
            slicer.visit_loop(loops[block])
        elif block not in in_loops:
            slicer.visit_block(block)
    return slicer.needs


class _Slicer:
    def __init__(self, cfg: ControlFlowGraph, idle: Container[Var]) -> None:
        self.cfg, self.idle, self.needs = cfg, idle, Slice()
        self._needed_before: dict[Block, Set[Var]] = {}
        # From each block, the first at which anything but skipped work happens; None for the function's end.
        self._next_effect: dict[Block, Block | None] = {}

    def visit_block(self, block: Block) -> None:
        targets = block.targets
        is_menu = type(block.terminator) is Menu
        # A branch whose targets differ only in skipped work is itself work that only feeds the game.
        decides = len(targets) > 1 and (is_menu or len(set(map(self._effect_from, targets))) > 1)
        has_effect = self._slice(block, decides)
        if has_effect or decides or type(block.terminator) is TailCall:
            self._next_effect[block] = block
        else:
            self._next_effect[block] = self._effect_from(targets[0]) if targets else None

    def visit_loop(self, loop: Loop) -> None:
        if self._skip_loop(loop):
            return
        self._next_effect |= {block: block for block in loop}
        before = None
        while before != (before := [self._needed_before.get(block) for block in loop]):
            for block in reversed(loop):
                self._slice(block, decides=True)

    def _skip_loop(self, loop: Loop) -> bool:
        """A loop with nothing but skipped work and waits in it is itself such work, if it can be made to end."""
        exits = {target for block in loop for target in block.targets}.difference(loop)
        needed = set[Var]().union(*(self._needed_before.get(target, _NOTHING) for target in exits))
        effects = set(map(self._effect_from, exits))
        operations = (op for block in loop for op in block.ops if not is_wait(op))
        if len(effects) != 1 or any(self._matters(op, needed) or _shows_if_skipped(op, needed) for op in operations):
            return False
        if any(type(block.terminator) is Roll for block in loop) or (presets := presets_to_skip(loop)) is None:
            return False
        self.needs.presets |= presets
        self._needed_before |= dict.fromkeys(loop, needed)
        self._next_effect |= dict.fromkeys(loop, effects.pop())
        return True

    def _effect_from(self, block: Block) -> Block | None:
        return self._next_effect.get(block, block)  # unseen only behind an inlined call that never returns

    def _slice(self, block: Block, decides: bool) -> bool:
        """Marks what the block needs. Returns whether any of its operations is more than skipped work."""
        needed, has_effect = self._needed_after(block, decides), False
        for op in reversed(block.ops):
            matters = self._matters(op, needed)
            has_effect = has_effect or matters or _shows_if_skipped(op, needed)
            if op.dest:
                needed.discard(op.dest)
            if matters:
                self._require(op, needed)
        self._needed_before[block] = needed
        return has_effect

    def _needed_after(self, block: Block, decides: bool) -> set[Var]:
        terminator, result = block.terminator, self.cfg.result
        if type(terminator) is Return:
            return {result} if result and result.is_scalar else set()
        if type(terminator) is TailCall:
            return set(terminator.params)
        tested = terminator.tested() if decides else []
        self.needs.logical.update(tested)
        needed = {var for var in tested if var.is_local}
        for target in terminator.targets:
            needed |= self._needed_before.get(target, _NOTHING)
        return needed

    def _require(self, op: Op, needed: set[Var]) -> None:
        is_required = not (op.dest is self.cfg.result and _hands_over_flag(op))
        if is_required:
            self.needs.required.add(op)
        for arg in [op.test.var] if type(op) is Compute and op.test else op.args:
            if type(arg) is Var and (arg.is_local or is_required):
                self.needs.logical.add(arg)
                if arg.is_local:
                    needed.add(arg)

    def _matters(self, op: Op, needed: Set[Var]) -> bool:
        if type(op) is Compute or type(op) is HelperCall or (type(op) is OwnCall and op.is_helper):
            return self._result_matters(op, needed)
        if type(op) is Store:
            array = op.args[0]
            return array in needed or not (array in self.idle or array in self._own_arrays)
        return isinstance(op, (RequiredCall, OwnCall))

    def _result_matters(self, op: Op, needed: Set[Var]) -> bool:
        dest = op.dest
        if dest is None or dest.is_local:
            return dest in needed
        if dest.is_object:
            return op.hides_presence  # otherwise a test of it reads the flag that is kept beside it, or is required
        is_test = type(op) is Compute and op.test is not None
        return not (op.is_opaque or dest.opaque_name) and (dest not in self.idle or is_test)

    @cached_property
    def _own_arrays(self) -> set[Var]:
        """The locals that hold nothing but arrays and structs that the function has just made."""
        writes = [(op.dest, op) for op in self.cfg.operations() if op.dest and not op.dest.is_scalar]
        made = {var for var, op in writes if op.code in _MAKES_ARRAY and var.is_local and var.storage != "parameter"}
        return made - {var for var, op in writes if op.code not in _MAKES_ARRAY and op.args != [NONE]}


def _shows_if_skipped(op: Op, needed: Set[Var]) -> bool:
    """An instruction of the IR is never skipped, and a story may set the flag that an answer would have gone to."""
    dest = op.dest
    return type(op) is BoundCall or bool(dest and (dest in needed or (dest.is_scalar and not dest.is_local)))


def _hands_over_flag(op: Op) -> bool:
    """Only a provider has a caller to hand a result to. On a stock engine the value stays in its flag."""
    is_plain_copy = type(op) is Compute and op.code in COPIES and not op.test
    return is_plain_copy and isinstance(op.args[0], Var) and op.args[0].is_scalar
