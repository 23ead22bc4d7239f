"""Pass 5: decides what a stock engine may skip, and turns each needed bool result into a branch on its flag."""

from collections.abc import Container

from ...bytecode import opcodes as ops
from ...bytecode.values import FALSE, NONE, TRUE, Value
from ..form.cfg import Block, Flow, Op, Operand, Var
from ..passes.polling import presets_to_skip

_MAKES_ARRAY = (ops.ARRAY_CREATE, ops.STRUCT_CREATE)
_ALWAYS_REQUIRED = ("script", "unbound", "poll")


class Needs:
    """Marks a flow's required operations. `idle` are the script's variables that only feed the game."""

    def __init__(self, flow: Flow, idle: Container[Var] = (), only_marks: bool = False) -> None:
        self.flow, self.idle, self.only_marks = flow, idle, only_marks
        self.logical: set[Var] = set()  # what the script's own logic reads
        self.has_branched = False
        self._own_arrays: set[Var] | None = None
        # From each block, the first at which anything but skipped work happens; None for the function's end.
        self._next_effect: dict[Block, Block | None] = {}
        self.presets: dict[Op, Value] = {}  # that end the loops which only feed the game
        self._looping: set[Block] = set()
        loops = {loop[0]: loop for loop in flow.loops()}
        in_loops = {block for loop in loops.values() for block in loop}
        for block in reversed(flow.blocks):
            if block in loops:  # its first block, so all that follows the loop has been seen
                self._sweep_loop(loops[block])
            elif block not in in_loops:
                self._sweep(block, True)
        if self.has_branched:
            flow.reorder()

    def _sweep_loop(self, loop: list[Block]) -> None:
        if self._skip_loop(loop):
            return
        self._looping.update(loop)
        for block in loop:
            block.live, self._next_effect[block] = set(), block
        while any([self._sweep(block, False) for block in reversed(loop)]):  # noqa: C419
            pass
        for block in reversed(loop):
            self._sweep(block, True)

    def _skip_loop(self, loop: list[Block]) -> bool:
        """A loop with nothing but skipped work in it is itself such work, provided that it can be made to end."""
        exits = {target for block in loop for target in block.targets}.difference(loop)
        needed = set[Var]().union(*(target.live for target in exits))
        effects = set(map(self._effect_from, exits))
        operations = [op for block in loop for op in block.ops]
        if len(effects) != 1 or any(self._matters(op, needed) or self._has_effect(op, needed) for op in operations):
            return False
        if any(block.weights for block in loop) or (presets := presets_to_skip(loop)) is None:
            return False
        self.presets |= presets
        for op in operations:
            op.is_required = False
        for block in loop:
            block.live, self._next_effect[block] = needed, next(iter(effects))
        return True

    def _effect_from(self, block: Block) -> Block | None:
        return self._next_effect.get(block, block)  # unseen only behind an inlined call that never returns

    def _needed_after(self, block: Block, decides: bool) -> set[Var]:
        result = self.flow.result
        needed = set(block.passes) if block.tail or block.targets or not (result and result.is_scalar) else {result}
        for target in block.targets:
            needed |= target.live
        for var in block.tested() if decides else ():
            self.logical.add(var)
            if var.is_local:
                needed.add(var)
        return needed

    def _decides_something(self, block: Block) -> bool:
        """A branch whose ways differ only in skipped work is itself work that only feeds the game."""
        return block.is_choice or block in self._looping or len(set(map(self._effect_from, block.targets))) > 1

    def _sweep(self, block: Block, rewrites: bool) -> bool:
        """Returns whether what is needed on entry has changed."""
        targets = block.targets
        decides = (len(targets) > 1 or bool(block.conds)) and self._decides_something(block)
        needed, before = self._needed_after(block, decides), block.live
        has_effect = bool(block.tail) or block in self._looping or (decides and len(targets) > 1)
        for at in range(len(block.ops) - 1, -1, -1):
            op = block.ops[at]
            dest = op.dest
            if op.kind == "game" or not self._matters(op, needed):
                op.is_required = False
                has_effect = has_effect or self._has_effect(op, needed)
                if dest:
                    needed.discard(dest)
                continue
            op.is_required, has_effect = not (dest is self.flow.result and _hands_over_flag(op)), True
            if dest:
                needed.discard(dest)
            for arg in [op.test.var] if op.test else op.args:
                if type(arg) is Var and (arg.is_local or op.is_required):
                    self.logical.add(arg)
                    if arg.is_local:
                        needed.add(arg)
            if op.test and rewrites and not self.only_marks:
                self._branch(block, at)
        block.live = needed
        self._next_effect[block] = block if has_effect else self._effect_from(targets[0]) if targets else None
        return needed != before

    @staticmethod
    def _has_effect(op: Op, needed: set[Var]) -> bool:
        """For an operation that is skipped."""
        dest = op.dest
        return op.kind == "step" or bool(dest and (dest in needed or (dest.is_scalar and not dest.is_local)))

    def _matters(self, op: Op, needed: set[Var]) -> bool:
        kind, dest = op.uninlined if op.kind == "own" else op.kind, op.dest
        if kind == "store":
            array = op.args[0]
            return array in needed or not (array in self.idle or array in self._arrays())
        if kind != "pure" and kind != "helper":
            return kind in _ALWAYS_REQUIRED
        if dest is None or dest.is_local:
            return dest in needed
        if dest.is_object:
            return op.hides_presence  # otherwise a test of it reads the flag that is kept beside it, or is required
        return not (op.is_asked or dest.about) and (dest not in self.idle or op.test is not None)

    def _arrays(self) -> set[Var]:
        """The locals that hold nothing but arrays and structs that the function has just made."""
        if self._own_arrays is None:
            writes = [
                (op.dest, op) for block in self.flow.blocks for op in block.ops if op.dest and not op.dest.is_scalar
            ]
            made = {var for var, op in writes if op.code in _MAKES_ARRAY and var.is_local and var.scope != "parameter"}
            self._own_arrays = made - {var for var, op in writes if op.code not in _MAKES_ARRAY and op.args != [NONE]}
        return self._own_arrays

    def _branch(self, block: Block, at: int) -> None:
        op = block.ops[at]
        assert op.test is not None
        rest = block.split(at + 1)
        block.ops.pop()
        yes, no = (block.beside(op.like(ops.ASSIGN, op.dest, value)) for value in (TRUE, FALSE))
        yes.go(rest)
        no.go(rest)
        block.branch(op.test, yes, no)
        self.has_branched = True


def feeding_game(flow: Flow) -> set[Operand]:
    """The operands whose values go into a call into the game, at once or by way of skipped work."""
    fed: set[Operand] = set()
    for block in reversed(flow.blocks):
        for op in reversed(block.ops):
            if (op.kind == "game" and op.callee) or (not op.is_required and op.dest in fed):
                fed.update(op.args)
    return fed


def _hands_over_flag(op: Op) -> bool:
    """Only a provider has a caller to hand a result to. On a stock engine the value stays in its flag."""
    is_copy = op.kind == "pure" and op.code in (ops.ASSIGN, ops.CAST) and not op.test
    return is_copy and isinstance(op.args[0], Var) and op.args[0].is_scalar
