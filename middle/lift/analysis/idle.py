"""Finds the variables of a script that feed the game, and nothing of its own logic."""

from collections.abc import Sequence

from ..form.cfg import ControlFlowGraph
from ..form.operations import GameCall, Store
from ..form.variables import Operand, Var
from ..program.scope import ScriptScope
from .needs import Slice


def idle_variables(functions: Sequence[tuple[ControlFlowGraph, Slice]], scope: ScriptScope) -> set[Var]:
    logical = {var for _, needs in functions for var in needs.logical}
    required = (op for cfg, needs in functions for op in needs.required.intersection(cfg.operations()))
    changed = {op.args[0] if type(op) is Store else op.dest for op in required}
    candidates = {var for var in changed - logical if type(var) is Var and var.storage == "member"}
    fed = {operand for cfg, needs in functions for operand in _feeding_game(cfg, needs)} if candidates else set()
    return {var for var in candidates & fed if not scope.is_read_elsewhere(var)}


def _feeding_game(cfg: ControlFlowGraph, needs: Slice) -> set[Operand]:
    """The operands whose values go into a call into the game, at once or by way of skipped work."""
    fed: set[Operand] = set()
    for op in reversed(cfg.operations()):
        if type(op) is GameCall or (op.dest in fed and op not in needs.required):
            fed.update(op.args)
    return fed
