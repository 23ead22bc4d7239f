"""A porter's own bindings that had no effect: those that match no call, and those that do not fit one."""

from collections import defaultdict

from ...diagnostics import Diagnostic, Place, did_you_mean, warning
from ...game.bindings import Bindings
from .hierarchy import Hierarchy

_MAX_LISTED = 5


def unused_bindings(own: Bindings, scripts: Hierarchy, file: str) -> list[Diagnostic]:
    receivers: dict[str, set[str]] = defaultdict(set)  # the types that each name is called on
    for name, item in scripts.outlines.items():
        for callee in (callee for summary in item.functions.values() for callee in summary.calls):
            receivers[callee.name].add(scripts.receiver_type(name, callee))
    found = []
    for (owner, key), (name, _) in own.items():
        if key not in receivers:
            message, remedy = f"no script that was given calls {name}", did_you_mean(name, receivers)
        elif not any((scripts.binding(script, key) or ("",))[0] == owner for script in receivers[key]):
            tables = sorted({f"[{scripts.declarer(script, key, False)}.{name}]" for script in receivers[key] if script})
            message = f"{name} is called, but never as {owner}'s"
            remedy = f"name the table {' or '.join(tables[:_MAX_LISTED])}" if tables else ""
        else:
            continue
        found.append(warning("BINDINGS_UNUSED", message, Place(file), remedy))
    return found


class Unapplied:
    def __init__(self) -> None:
        self._lines: dict[tuple[str, str], set[int | None]] = defaultdict(set)

    def add(self, callee: str, cause: str, line: int | None) -> None:
        self._lines[callee, cause].add(line)

    def warnings(self, file: str) -> list[Diagnostic]:
        remedy = "it stays a pex:* call there; change the binding, or edit the graph"
        return [
            warning(
                "BINDINGS_NOT_APPLIED", f"the binding does not fit {callee}{_at(lines)}: {cause}", Place(file), remedy
            )
            for (callee, cause), lines in sorted(self._lines.items())
        ]


def _at(lines: set[int | None]) -> str:
    known = sorted(filter(None, lines))
    more = len(known) - _MAX_LISTED
    listed = ", ".join(map(str, known[:_MAX_LISTED])) + (f" and {more} more" if more > 0 else "")
    return f" on source line{'s' * (len(known) > 1)} {listed}" if known else ""
