"""The porting passes, in the order in which they run. docs/architecture.md says how to add one."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from .form.operations import Op, OwnCall, UnresolvedCall
from .passes.answers import require_answers
from .passes.chances import roll_buttons
from .passes.dead_code import eliminate_dead_code
from .passes.dispatch import dispatch_by_state
from .passes.fuse import fuse_branches
from .passes.init_locals import init_locals
from .passes.inline.inliner import inline_calls
from .passes.polling import end_polling
from .passes.propagate import propagate_constants
from .passes.required import branch_on_tests, has_required_tests, mark_required, preset_loops, writes_idle
from .passes.simplify_cfg import simplify_cfg, simplify_cfg_and_queries
from .passes.split_blocks import split_joins, split_long_blocks
from .unit import Unit


class Stage(Enum):
    FUNCTION = auto()  # on a function alone: for its own graph, and once for each way in which it is inlined
    GRAPH = auto()  # on each graph, callees before callers; its summary is taken at the end
    SCRIPT = auto()  # on each graph, when all of the script's have been through the stage before


class Pass(NamedTuple):
    name: str
    stage: Stage
    run: Callable[[Unit], None]
    when: Callable[[Unit], bool] | None = None
    removes: type[Op] | None = None  # the verifier allows none of these from here on
    keeps_liveness: bool = False  # so the next pass need not work it out again


PASSES = (
    Pass("split-joins", Stage.FUNCTION, split_joins),
    Pass("dead-code", Stage.FUNCTION, eliminate_dead_code, keeps_liveness=True),
    Pass("init-locals", Stage.FUNCTION, init_locals, keeps_liveness=True),
    Pass("propagate", Stage.FUNCTION, propagate_constants, removes=UnresolvedCall),
    Pass("expose-tail-calls", Stage.FUNCTION, simplify_cfg, when=Unit.has_own_calls, keeps_liveness=True),
    Pass("inline", Stage.GRAPH, inline_calls, when=Unit.has_own_calls, removes=OwnCall),
    Pass("dispatch", Stage.GRAPH, dispatch_by_state),
    Pass("simplify-cfg", Stage.GRAPH, simplify_cfg_and_queries, keeps_liveness=True),
    Pass("end-polling", Stage.GRAPH, end_polling, when=lambda unit: bool(unit.cfg.loop_spans)),
    Pass("require-answers", Stage.GRAPH, require_answers, keeps_liveness=True),
    Pass("mark-required", Stage.GRAPH, mark_required),
    Pass("branch-on-tests", Stage.GRAPH, branch_on_tests, when=has_required_tests),
    Pass("simplify-branches", Stage.GRAPH, simplify_cfg, when=has_required_tests),
    Pass("skip-idle", Stage.SCRIPT, mark_required, when=writes_idle),
    Pass("preset-loops", Stage.SCRIPT, preset_loops),
    Pass("roll-buttons", Stage.SCRIPT, roll_buttons, when=lambda unit: bool(unit.scope.chances)),
    Pass("fuse", Stage.SCRIPT, fuse_branches, when=lambda unit: len(unit.cfg.blocks) > 1),
    Pass("split-long-blocks", Stage.SCRIPT, split_long_blocks),
)

Observer = Callable[[Pass, Unit], None]  # called after each pass, whether or not it had anything to do


def run_stage(stage: Stage, observer: Observer | None, unit: Unit) -> None:
    for step in PASSES:
        if step.stage is not stage:
            continue
        if step.when is None or step.when(unit):
            step.run(unit)
            if not step.keeps_liveness:
                unit.forget_analyses()
        if observer:
            observer(step, unit)
