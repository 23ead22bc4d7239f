"""Which version of the IR a graph needs."""

from collections.abc import Iterable, Mapping
from typing import Any

from . import core


def least_version(steps: Iterable[Mapping[str, Any]]) -> str:
    """The version of a graph that does not state one."""
    return "1.1" if any(step["op"] == core.CAST and "params" in step.get("args", ()) for step in steps) else "1.0"
