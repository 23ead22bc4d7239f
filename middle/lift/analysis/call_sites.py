"""What the inliner must know about the places where a function calls others of its script."""

from typing import NamedTuple

from ..form.blocks import Block
from ..form.cfg import ControlFlowGraph
from ..form.operations import Op, OwnCall
from ..form.variables import Var
from .liveness import Liveness, walk_back
from .needs import find_needs


class CallSite(NamedTuple):
    is_tail: bool
    is_required: bool
    live_queries: frozenset[str]  # the flags whose answers the callee must not overwrite


class CallSites(NamedTuple):
    of: dict[Op, CallSite]
    required: set[Op]  # what a stock engine could not skip, if nothing were inlined


def find_call_sites(cfg: ControlFlowGraph, liveness: Liveness) -> CallSites:
    sites = CallSites({}, find_needs(cfg).required)
    for block in cfg.blocks:
        live = liveness.after(block)
        for op, _ in walk_back(block, live):
            if type(op) is OwnCall:
                queries = (var.flag_name for var in (*live, *op.args) if type(var) is Var and var.storage == "query")
                sites.of[op] = CallSite(_is_tail(op, block, cfg), op in sites.required, frozenset(queries))
    return sites


def _is_tail(call: OwnCall, block: Block, cfg: ControlFlowGraph) -> bool:
    following = block.targets
    returns = not following or (len(following) == 1 and not (following[0].ops or following[0].targets))
    is_passed_on = call.dest is cfg.result if cfg.result else not call.is_read
    return returns and call is block.ops[-1] and is_passed_on
