"""Joins a story's graphs: resolves their names, checks their types and calls, and flattens their blocks.

What comes out is what plays, and what is drawn, linted, lowered and expanded. Beyond the IR, its steps may be `call`,
`return` and `label`, and may have a `when`, and expressions stand where they were written.
"""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any, cast

from ..diagnostics import Diagnostic, JsonPath, Place
from ..graph import ir
from ..graph.ir import Document, FlagValue, Json
from ..memo import NO_MEMO, Memo
from . import model
from .calls import Calls
from .declarations import declare
from .faults import Findings
from .flatten import flatten
from .model import Variable
from .resolve import Resolver
from .scope import Scope


@dataclass
class Linked:
    documents: list[Document]  # flat, and pointing at what was written
    variables: dict[str, Variable] = field(default_factory=dict)
    strings: dict[str, list[str]] = field(default_factory=dict)  # those that can get into each variable
    calls: Calls = field(default_factory=lambda: Calls([]))
    warnings: list[Diagnostic] = field(default_factory=list)
    is_rich: bool = False  # if not, the documents are those that were given
    written: dict[str, Document] = field(default_factory=dict)  # by id, what each was linked from
    constants: dict[str, FlagValue] = field(default_factory=dict)
    language: str = ""  # of its texts, as their translation names it

    @property
    def starting_values(self) -> dict[str, FlagValue]:
        return {flag: variable.start for flag, variable in self.variables.items() if variable.is_declared}


def link(story: Sequence[Document] | Linked, memo: Memo = NO_MEMO) -> Linked:
    """Raises PexgraphError with every fault found."""
    if isinstance(story, Linked):
        return story
    if not any(model.is_rich(document.graph) for document in story):
        return Linked(list(story))
    scope, findings = Scope(story), Findings()
    declare(story, scope, findings)
    resolved = [Resolver(scope, document, findings).graph() for document in story]
    findings.raise_errors()
    documents = [_flat(*pair, scope, findings, memo) for pair in zip(resolved, story, strict=True)]
    findings.raise_errors()
    texts = {flag: variable for flag, variable in scope.variables.items() if type(variable.start) is str}
    # A flag that is not declared counts as "" while it is unset, and passes that on to its copies.
    blank = {"" for variable in texts.values() if not variable.is_declared}
    strings = {flag: sorted(scope.strings.get(flag, set()) | blank) for flag in texts}
    written = {document.graph["id"]: document for document in story}
    return Linked(
        documents, scope.variables, strings, Calls(documents), findings.warnings, True, written, scope.constants
    )


def _flat(graph: Json, written: Document, scope: Scope, findings: Findings, memo: Memo) -> Document:
    def make() -> tuple[Document, list[tuple[str, Variable]], Findings]:
        known, own = len(scope.variables), Findings()
        flat = cast(ir.Graph, flatten(graph, written, scope, own))
        generated = [*islice(reversed(scope.variables.items()), len(scope.variables) - known)][::-1]
        return Document(flat, written.file, partial(_place, flat, written)), generated, own

    counted = [node for node in graph["nodes"] if (graph["id"], node) in scope.counted]
    basis = None if memo is NO_MEMO else (pickle.dumps(graph), counted)  # to ==, true would be the same as 1
    document, generated, own = memo.get("flat", written, basis, make)
    scope.variables.update(generated)
    findings.errors += own.errors
    return document


def _place(flat: Any, written: Document, path: JsonPath) -> Place:
    match path:
        case ("nodes", str(node), "body", int(at), *rest) if "origin" in flat["nodes"][node]["body"][at]:
            return written.place(*flat["nodes"][node]["body"][at]["origin"], *rest)
        case ("nodes", node, *_):
            return written.place(*flat["nodes"][node].get("origin", ("nodes", node)))
        case ("edges", int(at), *rest):
            edge = flat["edges"][at]
            origin = edge.get("target_origin") if rest == ["to"] and "target_origin" in edge else edge.get("origin")
            return written.place(*origin, *rest) if origin else _place(flat, written, ("nodes", edge["from"]))
    return written.place(*path)
