"""Warns of a call that may not come back although nothing says `end`."""

from collections.abc import Iterator

from ..diagnostics import Diagnostic
from .story import Node, Story


def call_warnings(story: Story) -> Iterator[Diagnostic]:
    for point, node in story.nodes.items():
        if story.linked.calls.is_called(point) and _can_run_out(node):
            message = f"a call can run out here in '{node.written_name}', which ends the play and does not go back"
            remedy = "write return to go back to the caller, or end if the play is over"
            path = node.path(len(node.body) - 1 if node.body else None)
            yield node.warn("LINT_NO_RETURN", path, message, remedy)


def _can_run_out(node: Node) -> bool:
    """Only where that is plain: a node whose edges all have conditions is likelier to have thought of every case."""
    return node.falls_through and not node.outgoing
