"""Finds the float flags for which it matters that the game takes two floats within 0.0001 for equal."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ...bytecode.semantics import FLOAT_TOLERANCE, to_float
from ...bytecode.values import Value, constant
from ...graph.ir import FlagValue
from ..form.blocks import Branch
from ..form.cfg import ControlFlowGraph
from ..form.conditions import tests_in
from ..form.operations import flag_change
from ..form.variables import Var

_GRID = 1024  # sums of multiples of one part in this many are exact, and further apart than the tolerance


@dataclass
class FloatUse:
    values: set[float] = field(default_factory=set)
    amounts: set[float] = field(default_factory=set)
    compared: set[float] = field(default_factory=set)
    is_computed: bool = False
    is_tested_for_truth: bool = False  # which is exact
    is_tested_for_zero: bool = False

    @cached_property
    def drifts(self) -> bool:
        """Whether it may come to lie very near something that it is compared with."""
        if self.amounts and not all((number * _GRID).is_integer() for number in self.amounts | self.values):
            return True
        is_near = any(0 < abs(value - other) < FLOAT_TOLERANCE for value in self.values for other in self.compared)
        is_tiny = self.is_computed or any(0 < abs(value) < FLOAT_TOLERANCE for value in self.values)
        return is_near or (is_tiny and self.is_tested_for_truth and self.is_tested_for_zero)


def float_uses(cfgs: Iterable[ControlFlowGraph], starts: Mapping[Var, FlagValue]) -> dict[str, FloatUse]:
    """By flag name."""
    uses: dict[str, FloatUse] = defaultdict(FloatUse)
    for block in (block for cfg in cfgs for block in cfg.blocks):
        for op in block.ops:
            if op.dest and op.dest.type == "Float" and not op.dest.is_whole and op.dest.storage != "query":
                use, change = uses[op.dest.flag_name], flag_change(op)
                if change and isinstance(amount := op.args[-1], Value):
                    (use.amounts if change == "add" else use.values).add(to_float(constant(amount)))
                else:
                    use.is_computed = True
        conds = block.terminator.conds if type(block.terminator) is Branch else ()
        for test in (test for cond in conds for test in tests_in(cond)):
            if test.var.type == "Float" and not (test.var.is_whole or test.truncates):
                use = uses[test.var.flag_name]
                use.is_tested_for_truth |= not test.is_tolerant
                if test.is_tolerant:
                    use.compared.add(to_float(test.value))
                    use.is_tested_for_zero |= test.value == 0 and test.op in ("eq", "ne")
    for var, value in starts.items():
        if var.flag_name in uses:
            uses[var.flag_name].values.add(to_float(value))
    return uses
