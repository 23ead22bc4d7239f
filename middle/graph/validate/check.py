"""Whether a document is valid script IR v1: its version, then budgets, then schema, then references."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from ...diagnostics import Diagnostic, JsonPath, Place
from ...limits import MAX_FAULTS_PER_FILE
from ...validation import Fault, member
from .. import ir
from .budgets import overruns
from .references import ReferenceFaults
from .schema import GRAPH_SHAPE, schema_faults


def validate(data: Any, place: Callable[[JsonPath], Place]) -> list[Diagnostic]:
    """The faults of the first stage that finds any; none for a valid graph."""
    code, faults = _first_faults(data)
    return [Diagnostic(code, fault.message, place(fault.path), fault.remedy) for fault in faults]


def step_faults(step: ir.Step) -> list[Fault]:
    """Those of an instruction that names no label or edge. Their paths start at the instruction."""
    graph = ir.Graph(ir=ir.VERSIONS[-1], id="a:a", entry="a", nodes={"a": {"body": [step]}}, edges=[])
    return [fault._replace(path=fault.path[len(("nodes", "a", "body", 0)) :]) for fault in _first_faults(graph)[1]]


def _first_faults(data: Any) -> tuple[str, list[Fault]]:
    for code, stage in (
        ("GUARD_IR_UNSUPPORTED", _version_faults),
        ("GUARD_BUDGET_EXCEEDED", partial(overruns, GRAPH_SHAPE)),
        ("LOADER_MANIFEST_INVALID", schema_faults),
        ("LOADER_MANIFEST_INVALID", ReferenceFaults),
    ):
        if faults := list(islice(stage(data), MAX_FAULTS_PER_FILE)):
            return code, faults
    return "", []


def _version_faults(data: Any) -> Iterator[Fault]:
    version = member(data, "ir", str)
    if version not in ir.VERSIONS and re.fullmatch(r"[0-9]+\.[0-9]+", version):
        remedy = f"pexgraph reads versions {' and '.join(ir.VERSIONS)}"
        yield Fault(("ir",), f"IR version {version[:20]} is not supported", remedy)
