"""Chooses how the scripts of one run are lifted: exactly, or by porting them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from .. import deferred
from ..files.inputs import Source
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic, warning
from ..middle.sidecar import Lifted
from ..options import Options

if TYPE_CHECKING:
    from ..middle.lift.report import ScriptReport

# Given a script, its file and a list for warnings. It pickles. The exact lift has no report.
Lifter = Callable[[Script, str, list[Diagnostic]], "tuple[Lifted, ScriptReport | None]"]


def make_lifter(sources: Sequence[Source], options: Options, warnings: list[Diagnostic]) -> Lifter:
    """Raises PexgraphError for a plugin or bindings file that cannot be read."""
    if sources and not options.exact:
        from .port import make_porter  # not through `deferred`, which it uses itself

        return make_porter(sources, options, warnings)
    if options.debug_passes:
        warnings.append(warning("PORT_NO_PASSES", "--debug-pass has nothing to show, since no script is ported"))
    return partial(_lift_exact, options.namespace)


def _lift_exact(namespace: str, script: Script, file: str, warnings: list[Diagnostic]) -> tuple[Lifted, None]:
    return deferred.lift_exact(script, namespace), None
