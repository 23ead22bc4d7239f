"""Keeps each `init` of a pack true to the pack's scripts, with whatever a story has put in it."""

import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from .. import deferred
from ..files.record.model import Owner, stage_batch
from ..files.record.sources import STORY
from ..files.record.writer import RecordedOutput
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, warning
from ..middle.graph import ir
from ..middle.graph.init_chain import is_init_chain, with_chain
from ..middle.graph.ir import Document
from ..middle.names import GRAPH_SUFFIXES, GRAPHS_FOLDER, graph_path
from .graph_file import graph_file

_INIT = "init"  # the kind of owner of a chain with no story in it
_INIT_FILE = re.compile(rf"{GRAPHS_FOLDER}/([^/]+)/init\.(?:json|story)")


class OwnInit(NamedTuple):
    owner: Owner
    document: Document | None


class InitWriter:
    def __init__(self, files: RecordedOutput, form: str) -> None:
        self.files, self.output, self.form = files, files.output, form
        self.of_scripts: list[str] = []  # the ids of this run's starting values
        self.of_story: dict[str, OwnInit] = {}  # this run's, by namespace

    def remake(self, namespaces: set[str], of_other_scripts: list[str]) -> None:
        """For `namespaces`, whose scripts have changed, and any other whose `init` this run has touched."""
        namespaces = {*namespaces, *self.of_story, *map(ir.namespace_of, self.of_scripts)}
        namespaces |= {unquote(found[1]) for found in map(_INIT_FILE.fullmatch, self.files.dropped) if found}
        inits = [*self.of_scripts, *of_other_scripts]
        for namespace in sorted(namespaces):
            try:
                self._remake(namespace, [init for init in inits if ir.namespace_of(init) == namespace])
            except PexgraphError as error:
                self.files.diagnostics += error.diagnostics

    def _remake(self, namespace: str, chained: list[str]) -> None:
        targets = (graph_path(ir.init_id(namespace), suffix) for suffix in GRAPH_SUFFIXES)
        present = next(filter(self.output.has, targets), None)
        own = self.of_story.get(namespace) or self._earlier(namespace, present)
        if own is None:
            self.files.diagnostics += [_not_chained(self.output.path(present or ""))] * bool(chained)
        elif init := with_chain(namespace, chained, own.document):
            file = graph_file(init.graph, self.form, self.files.options.wrap)
            self.files.add({own.owner: stage_batch(self.output.staging, [file])})
        elif present:
            self.files.drop([present])

    def _earlier(self, namespace: str, present: str | None) -> OwnInit | None:
        """What the pack's `init` has of an earlier run's story. None if the user wrote the file."""
        bare = OwnInit(Owner(_INIT, namespace), None)
        if present is None:
            return bare
        entry, data = self.files.entry(present), self.files.folder.read(present)
        there = _read_init(present, data, namespace)
        is_chain = there is not None and is_init_chain(there.graph)
        if entry is None or entry.base is None:
            return bare._replace(document=there) if is_chain else None
        if self.files.is_unedited(present, data):
            written = there
        elif is_chain or there is None or entry.owner.kind == STORY:
            written = _read_init(present, self.files.folder.text(entry.offered or entry.base) or data, namespace)
        else:
            return None
        return bare if present in self.files.dropped else OwnInit(entry.owner, written)


def _read_init(target: str, data: bytes, namespace: str) -> Document | None:
    with suppress(PexgraphError):
        is_story = target.endswith(".story")
        documents = deferred.read_story(data, target, namespace) if is_story else [deferred.read_ir(data, target)]
        return next((document for document in documents if document.graph["id"] == ir.init_id(namespace)), None)
    return None


def _not_chained(path: str) -> Diagnostic:
    message = "this init graph is yours, so as it stands an engine does not get the ported scripts' starting values"
    remedy = "pexgraph play does; for an engine, compile the pack into another folder, which joins the two"
    return warning("PACK_OWN_INIT", message, Place(path), remedy)
