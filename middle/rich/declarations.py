"""Enters a story's `var` and `const` lines in its scope. They hold everywhere, so their order does not count."""

from collections.abc import Sequence
from typing import NamedTuple

import networkx as nx

from ..diagnostics import JsonPath
from ..graph import ir
from ..graph.expressions import Bounds, Expression, Read, Visits, flags_read, parts_of
from ..graph.ir import Document, FlagValue
from . import model
from .faults import KINDS, Findings, LinkFault, short
from .model import Declaration, Variable
from .scope import Scope
from .values import Values


class _Entry(NamedTuple):
    document: Document
    path: JsonPath
    declaration: Declaration


def declare(documents: Sequence[Document], scope: Scope, findings: Findings) -> None:
    """Raises PexgraphError, since a name that is not entered would be blamed wherever it is used."""
    entries: dict[str, _Entry] = {}
    for document in documents:
        for at, declaration in enumerate(model.declarations(document.graph)):
            entry = _Entry(document, (model.DECLARATIONS, at), declaration)
            with findings.noting(document):
                _check_name(entry, entries.setdefault(declaration.flag, entry))
    constants = {flag: entry for flag, entry in entries.items() if entry.declaration.is_constant}
    for flag in _in_order_of_need(constants, findings):
        with findings.noting(constants[flag].document):
            scope.constants[flag] = _constant(
                constants[flag], constants[flag].declaration.value, ("value",), scope, findings
            )
        if flag not in scope.constants:
            findings.raise_errors()
    for flag, entry in entries.items():
        if flag not in constants:
            with findings.noting(entry.document):
                start = _constant(entry, entry.declaration.value, ("value",), scope, findings)
                scope.variables[flag] = Variable(start, _bounds(entry, start, scope, findings))
    findings.raise_errors()
    scope.declarations, scope.declaring = [*entries], set(map(ir.namespace_of, scope.variables))


def _check_name(entry: _Entry, first: _Entry) -> None:
    flag, path = entry.declaration.flag, (*entry.path, "flag")
    if first is not entry:
        place = first.document.place(*first.path)
        message = f"{short(flag)} is already declared, at {place.file}:{place.line}"
        raise LinkFault("STORY_REPEATED", path, message, "a declaration holds in all of its namespace: remove one")
    if ir.namespace_of(flag) in ir.RESERVED_NAMESPACES or model.is_generated(flag):
        raise LinkFault("LINT_RESERVED_FLAG", path, f"the name {flag} is reserved", "use one of your own")


def _in_order_of_need(constants: dict[str, _Entry], findings: Findings) -> list[str]:
    needs: nx.DiGraph[str] = nx.DiGraph()
    needs.add_nodes_from(constants)
    for flag, entry in constants.items():
        needs.add_edges_from((other, flag) for other in flags_read(entry.declaration.value) if other in constants)
    if nx.is_directed_acyclic_graph(needs):
        return list(nx.topological_sort(needs))
    cycle = [edge[0] for edge in nx.find_cycle(needs)]
    with findings.noting(constants[cycle[0]].document):
        message = (
            f"this constant is made from itself: {' needs '.join(map(short, [cycle[0], *cycle[:0:-1], cycle[0]]))}"
        )
        raise LinkFault("STORY_RECURSION", constants[cycle[0]].path, message, "give one of them a plain value")
    findings.raise_errors()
    return []


def _constant(entry: _Entry, written: Expression, keys: JsonPath, scope: Scope, findings: Findings) -> FlagValue:
    path = (*entry.path, *keys)
    for part in parts_of(written):
        if isinstance(part, Visits) or (isinstance(part, Read) and part.flag not in scope.constants):
            what, remedy = "visits", ""
            if isinstance(part, Read):
                what = short(part.flag)
                remedy = scope.suggest(part.flag, scope.constants, ir.namespace_of(part.flag))
            remedy = remedy or 'write a number, true, false, a "string" or a const'
            raise LinkFault("STORY_TYPE", path, f"a declaration needs a constant, and {what} is not one", remedy)
    values = Values(scope, entry.document, findings)
    value = values.expression(written, path)
    if type(value) is int:
        values.whole(value, written, path)
    assert isinstance(value, bool | int | float | str)
    return value


def _bounds(entry: _Entry, start: FlagValue, scope: Scope, findings: Findings) -> Bounds | None:
    if entry.declaration.bounds is None:
        return None
    low, high = (
        _constant(entry, end, ("bounds", at), scope, findings) for at, end in enumerate(entry.declaration.bounds)
    )
    if type(start) is not int or type(low) is not int or type(high) is not int:
        odd = next(value for value in (start, low, high) if type(value) is not int)
        message = f"a range is for whole numbers, and this has {KINDS[type(odd)]}"
        raise LinkFault("STORY_TYPE", (*entry.path, "bounds", 0), message, "remove the range, or use whole numbers")
    if low > high:
        raise LinkFault("STORY_TYPE", (*entry.path, "bounds", 0), "this range is empty", f"write {high}..{low}")
    if not low <= start <= high:
        message = f"{short(entry.declaration.flag)} starts at {start}, which is outside {low}..{high}"
        raise LinkFault("STORY_TYPE", (*entry.path, "value"), message, "change the value, or widen the range")
    return low, high
