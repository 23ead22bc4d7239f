"""Which version of the IR a graph needs."""

from . import core
from .ir import Node


def least_version(nodes: dict[str, Node]) -> str:
    """The version of a graph that does not state one."""
    steps = (step for node in nodes.values() for step in node["body"])
    return "1.1" if any(step["op"] == core.CAST and "params" in step.get("args", ()) for step in steps) else "1.0"
