"""Whoever plays a function's graph, or leads to it, gets the function's version for the current state."""

from ...bytecode import opcodes as ops
from ...bytecode.script import METHOD
from ...bytecode.values import NONE
from ..form.blocks import Block, Branch, TailCall
from ..form.conditions import Test
from ..form.operations import Compute
from ..form.variables import Var
from ..program.scope import Versions
from ..unit import Unit


def dispatch_by_state(unit: Unit) -> None:
    cfg, site, scope = unit.cfg, unit.site, unit.scope
    versions = scope.versions[site.name.lower(), site.kind]
    if site.state or site.kind != METHOD or len(versions) == 1:
        return
    entries = {"": cfg.entry}
    for state, (version, function) in versions.items():
        if state:
            entry = entries[state] = Block()
            if function.code:
                cfg.end(entry, TailCall(callee=version, params=tuple(unit.params)))
            elif cfg.result:
                entry.ops.append(Compute(ops.ASSIGN, cfg.result, [scope.typed(NONE, cfg.result)]))
    cfg.start_at(Block())
    cfg.end(cfg.entry, branch_on_state(scope.state, versions, entries))


def branch_on_state(state: Var, versions: Versions, entries: dict[str, Block]) -> Branch:
    """`entries` go by lower-case state, and the empty state's is taken if no other is."""
    named = [key for key in entries if key]
    conds = tuple(Test(state, "eq", versions[key][0].state) for key in named)
    return Branch((*(entries[key] for key in named), entries[""]), conds)
