"""A script's graphs and sidecar, back to the script."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...bytecode.script import Script
from ...decompile.scope import member_types
from ...diagnostics import Diagnostic, Place, warning
from ...graph.ir import Document
from ...sidecar import Origins, Sidecar, numbered_functions
from ..shape import shape
from .copies import stale_copies
from .function import FunctionLowering
from .members import Members
from .ported import PortedLowering


class Lowered(NamedTuple):
    script: Script
    warnings: list[Diagnostic]
    uses_host: bool
    origins: Origins


def lower_script(
    sidecar: Sidecar,
    documents: Mapping[str, Document],
    owner_of: Callable[[str], Sidecar | None] = lambda graph_id: None,
) -> Lowered:
    """Fills in the code of `sidecar.script`. `owner_of` finds the sidecar of a graph of another script."""
    script, warnings = sidecar.script, stale_copies(sidecar, documents)
    if sidecar.dropped:
        message = f"calls that were bound to nothing are not in {script.name}: {', '.join(sidecar.dropped)}"
        warnings.append(warning("PORT_DROPPED_CALL", message, Place(script.name), "bind them with `skip` to keep them"))
    own = [documents[graph_id] for graph_id in sidecar.graph_ids()]
    members = {item.name: Members(sidecar, item, own) for item in script.objects}
    functions = {(site, occurrence): function for site, occurrence, function in numbered_functions(script)}
    uses_host, origins = False, Origins()
    for graph_id, note in sidecar.graphs.items():
        parts = [documents[part] for part in (graph_id, *note.parts)]
        function = functions[note.site, note.occurrence]
        kind = PortedLowering if note.ported else FunctionLowering
        lowering = kind(members[note.site.object], function, note, parts, owner_of)
        if not lowering.run():
            lowering = kind(members[note.site.object], function, note, parts, owner_of, keeps_truth=True)
            lowering.run()
        function.locals, function.code = lowering.code.locals, lowering.code.finish()
        starts = [*(label.at for label in lowering.labels.values()), len(function.code)]
        spans: list[Sequence[int]] = [range(start, end) for start, end in pairwise(starts)]
        if note.ported:
            spans = _moved(spans, shape(function, lowering.member_types | member_types(lowering.members.object)))
        for (part, node), span in zip(lowering.labels, spans, strict=True):
            origins.setdefault(part, {})[node] = span
        warnings += lowering.warnings
        uses_host |= lowering.uses_host
    if sidecar.init and script.objects:
        members[script.objects[0].name].set_defaults(documents[sidecar.init], warnings)
    return Lowered(script, warnings, uses_host, origins)


def _moved(spans: list[Sequence[int]], earlier: list[int]) -> list[Sequence[int]]:
    """`earlier` has the position that each instruction had in the spans."""
    moved: list[list[int]] = [[] for _ in spans]
    homes = {position: home for span, home in zip(spans, moved, strict=True) for position in span}
    for position, was in enumerate(earlier):
        homes.get(was, []).append(position)
    return [*moved]
