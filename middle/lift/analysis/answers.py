"""Finds the questions to the game whose answers a story cannot give, since it sets each flag once, before the play.

That holds where the play has written the flag already: with anything but the answer to the very same question. Value
numbering tells questions apart, such as `GetAt(i)` in two rounds of a loop.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush

from ...bytecode.script import Site
from ..form.blocks import Block, TailCall
from ..form.cfg import ControlFlowGraph
from ..form.operations import COPIES, GAME_OPS, Op
from ..form.variables import Operand, Var
from ..program.outline import CHANGES_ARRAY
from ..program.scope import ScriptScope
from .liveness import Liveness

_Number = int | None  # None for a value that may differ from one round of a loop to the next
_Flag = Var | str  # copies of a callee each have their own variable for one query, so a query goes by its flag's name
_FLAGS = Var("member", "", "")  # stands for all the flags that given code may read


@dataclass(slots=True)
class _State:
    values: dict[Var, _Number]  # of the variables that have been written
    flags: dict[_Flag, _Number]  # likewise, of the flags that take answers, and of the game's


def flag_of(var: Var) -> _Flag:
    return var.flag_name if var.storage == "query" else var


def questions(operations: Iterable[Op], result: Var | None) -> Iterator[tuple[Op, Var]]:
    """Each operation whose answer a story may give, with the variable that takes it."""
    for op in operations:
        if isinstance(op, GAME_OPS) and (dest := op.dest) and dest.is_scalar and dest.storage != "sink":  # noqa: SIM102
            if dest is not result and (dest.name or dest.storage == "game"):  # an object's presence is kept apart
                yield op, dest


def asked_flags(operations: list[Op], result: Var | None, scope: ScriptScope) -> Iterator[str]:
    """Those that a caller may have written before it leads here: names, and the prefixes of aliased ones."""
    asked = [*questions(operations, result)]
    fixed = _fixed_variables(operations) if asked else set()
    for op, dest in asked:
        if not dest.is_local or (dest.storage == "query" and (not _reads_only(op, fixed) or scope.reads_flags(op))):
            yield dest.flag_name
        if prefix := scope.aliased_flags(op):
            yield prefix


def _reads_only(op: Op, fixed: set[Var]) -> bool:
    """Constants and the objects in properties aside."""
    return all(arg in fixed or (arg.is_fixed and not arg.is_scalar) for arg in op.args if type(arg) is Var)


def _fixed_variables(operations: list[Op]) -> set[Var]:
    """The locals that hold only what the game says of constants and properties."""
    fixed, varying = set[Var](), set[Var]()
    for op in operations:
        if (dest := op.dest) and dest.is_local and dest not in varying:
            if (not dest.is_scalar or dest.storage == "query") and _reads_only(op, fixed):
                fixed.add(dest)
            else:
                fixed.discard(dest)
                varying.add(dest)
    return fixed


def writes_any(operations: Iterable[Op], asks: Collection[str]) -> bool:
    """`asks` are a callee's `asked_flags`."""
    prefixes = tuple(name for name in asks if name.endswith("."))
    written = (op.dest.flag_name for op in operations if op.dest)
    return any(name in asks or name.startswith(prefixes) for name in written)


def unanswerable(cfg: ControlFlowGraph, site: Site, scope: ScriptScope, liveness: Callable[[], Liveness]) -> set[Op]:
    operations = cfg.operations()
    asked = {op: dest for op, dest in questions(operations, cfg.result) if not op.preset}
    if not asked:
        return set()
    again = [block for block in cfg.blocks if not block.targets and _calls(block, site)]
    writes = Counter([flag_of(op.dest) for op in operations if op.dest and op.dest.is_scalar])
    is_simple = all(writes[flag_of(dest)] == 1 and not scope.aliased_flags(op) for op, dest in asked.items())
    if is_simple and not (cfg.loop_spans or again):
        return set()
    return _Numbering(cfg, scope, liveness(), asked, again).run()


def _calls(block: Block, site: Site) -> bool:
    return type(block.terminator) is TailCall and block.terminator.callee == site


class _Numbering:
    def __init__(
        self, cfg: ControlFlowGraph, scope: ScriptScope, liveness: Liveness, asked: dict[Op, Var], again: list[Block]
    ) -> None:
        """`again` are the blocks that start the function anew."""
        self.cfg, self.scope, self.liveness, self.asked, self.again = cfg, scope, liveness, asked, again
        self.answer_flags = set(map(flag_of, asked.values()))
        self.repeated = set(cfg.blocks) if again else {block for loop in cfg.loops for block in loop}
        self.numbers: dict[Hashable, int] = {}
        self.found: set[Op] = set()

    def run(self) -> set[Op]:
        """A worklist in reverse postorder. A block in no loop has its one turn after all that lead to it."""
        blocks = self.cfg.blocks
        positions = {block: position for position, block in enumerate(blocks)}
        before, heap, waiting = {self.cfg.entry: _State({}, {})}, [0], {self.cfg.entry}
        while heap:
            waiting.remove(block := blocks[heappop(heap)])
            state = before[block]
            if block.ops:
                state = _State(state.values.copy(), state.flags.copy())
            for op in block.ops:
                self._visit(op, state)
            for target in (self.cfg.entry,) if block in self.again else block.targets:
                old = before.get(target)
                before[target] = self._merge(target, old, state)
                if before[target] != old and target not in waiting:
                    waiting.add(target)
                    heappush(heap, positions[target])
        return self.found

    def _number(self, *parts: Hashable) -> _Number:
        return None if None in parts else self.numbers.setdefault(parts, len(self.numbers))

    def _value(self, operand: Operand, state: _State) -> _Number:
        return state.values[operand] if type(operand) is Var and operand in state.values else self._number(operand)

    def _visit(self, op: Op, state: _State) -> None:
        dest = op.args[0] if op.code in CHANGES_ARRAY else op.dest
        if type(dest) is not Var or dest.storage == "sink":
            return
        inputs = [*op.args, _FLAGS] if self.scope.reads_flags(op) else op.args
        values = [self._value(arg, state) for arg in inputs]
        is_same = op.code in COPIES and type(op.args[0]) is Var and op.args[0].type == dest.type
        number = state.values[dest] = values[0] if is_same else self._number(op.code, dest.type, *values)
        flag = flag_of(dest)
        if op in self.asked:
            is_written = flag in state.flags and (number is None or state.flags[flag] != number)
            if is_written or self._may_be_stale(op, state):
                self.found.add(op)
        if flag in self.answer_flags or dest.storage == "game":
            state.flags[flag] = number if op in self.asked else None
        if dest.is_scalar and not dest.is_local:
            state.values[_FLAGS] = self._number(self._value(_FLAGS, state), dest, number)

    def _may_be_stale(self, op: Op, state: _State) -> bool:
        """Whether it reads a global or a stage by another name, after one of those has been written."""
        prefix = self.scope.aliased_flags(op)
        return bool(prefix) and any(type(flag) is Var and flag.flag_name.startswith(prefix) for flag in state.flags)

    def _merge(self, block: Block, old: _State | None, new: _State) -> _State:
        live = self.liveness.before(block)
        values = {var: number for var, number in new.values.items() if var in live or not var.is_local}
        if old is None:
            return _State(values, new.flags)
        for var, _ in values.items() ^ old.values.items():
            if self._value(var, old) != self._value(var, new):
                values[var] = None if block in self.repeated else self._number(block, var)
        differing = [flag for flag, _ in old.flags.items() - new.flags.items() if flag in new.flags]
        return _State(values, old.flags | new.flags | dict.fromkeys(differing))
