"""Verifies and prints functions after the passes that were asked for."""

from collections.abc import Callable, Container

from .analysis.verifier import faults
from .form.printer import print_cfg
from .pipeline import PASSES, Pass
from .unit import Unit

EVERY_PASS = "all"
PASS_NAMES = (*(step.name for step in PASSES), EVERY_PASS)


class MalformedFunction(AssertionError):
    """A pass has a bug."""


def verify_unit(step: Pass, unit: Unit) -> None:
    forbidden = tuple(done.removes for done in PASSES[: PASSES.index(step) + 1] if done.removes)
    if found := list(faults(unit.cfg, unit.liveness, forbidden)):
        raise MalformedFunction("\n".join([_heading(step, unit), *found]))


def show_after(names: Container[str], write: Callable[[str], object], step: Pass, unit: Unit) -> None:
    """An observer, given its first two arguments."""
    if step.name in names or EVERY_PASS in names:
        verify_unit(step, unit)
        write(f"; {_heading(step, unit)}\n{print_cfg(unit.cfg, unit.needs.required)}\n")


def _heading(step: Pass, unit: Unit) -> str:
    return f"{unit.site}{', to be inlined' if unit.is_callee else ''}, after {step.name}"
