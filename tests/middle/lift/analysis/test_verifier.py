"""The verifier sees each kind of damage that a pass could do."""

import pytest
from passes import port_watched

from pexgraph.middle.bytecode import opcodes as ops
from pexgraph.middle.lift.debug import MalformedFunction, verify_unit
from pexgraph.middle.lift.form.blocks import RETURN, Branch, Jump, Menu, Roll, branch, jump
from pexgraph.middle.lift.form.conditions import is_true, negate_test
from pexgraph.middle.lift.form.operations import UnresolvedCall
from pexgraph.middle.lift.form.variables import Var

SCRIPT = """
Run(Bool a): JUMPF a end | CALLMETHOD Greet self ::NoneVar | end: | SAY "done"
Greet(): CALLSTATIC Test IsNear ::b | JUMPF ::b end | SAY "hello" | end:
"""


def end_entry_with(terminator):
    return lambda cfg: cfg.end(cfg.entry, terminator(cfg.entry.targets))


def last(cfg):
    return cfg.blocks[-1]


def inside_call(cfg):
    return next(block for block in cfg.blocks if block.region and not block.starts)


DAMAGE = {
    "not its terminator's": lambda cfg: setattr(cfg.entry, "terminator", RETURN),
    "Jump has 2 targets, and needs 1": end_entry_with(Jump),
    "Branch has 1 targets, and needs 2": end_entry_with(lambda targets: Branch(targets[:1])),
    "weight is not above zero": end_entry_with(lambda targets: Roll(targets, (1, 0))),
    "a menu must be its last operation": end_entry_with(lambda targets: Menu(targets, (None, None))),
    "no flag can hold": end_entry_with(lambda targets: branch(is_true(Var("member", "who", "Actor")), *targets)),
    "middle of an inlined call": lambda cfg: cfg.end(cfg.entry, jump(inside_call(cfg))),
    "two places": lambda cfg: cfg.entry.ops.append(last(cfg).ops[0]),
    "left no UnresolvedCall": lambda cfg: cfg.entry.ops.append(last(cfg).ops[0].recast(UnresolvedCall)),
    "needs a destination": lambda cfg: setattr(last(cfg).ops[0], "dest", None),
    "has 0 operands": lambda cfg: cfg.entry.ops.append(last(cfg).ops[0].compute(ops.NOT, Var("local", "x", "Bool"))),
    "liveness that was kept is out of date": lambda cfg: last(cfg).ops[0].args.append(Var("local", "x", "Int")),
}


@pytest.mark.parametrize("fault", DAMAGE)
def test_damage(fault):
    def spoil(step, unit):
        verify_unit(step, unit)
        if step.name == "mark-required" and unit.site.name == "Run":
            DAMAGE[fault](unit.cfg)
            verify_unit(step, unit)

    with pytest.raises(MalformedFunction, match=rf"(?s)^Door.Run, after mark-required\n.*{fault}"):
        port_watched(SCRIPT, spoil)


def test_a_test_that_propagation_would_misread():
    def spoil(step, unit):
        block = next(block for block in unit.cfg.blocks if type(block.terminator) is Branch)
        unit.cfg.end(block, branch(negate_test(block.terminator.conds[0]), *block.targets[::-1]))
        verify_unit(step, unit)

    with pytest.raises(MalformedFunction, match="after split-joins\nb1: until `propagate`"):
        port_watched(SCRIPT, spoil)
