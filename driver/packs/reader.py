"""Reads packs: each sidecar with its graphs, and then the graphs that belong to no script."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .. import deferred
from ..files.disk import split_pack_path
from ..files.inputs import Inputs, Source, pack_root
from ..files.read import Identity, as_warnings, read_graphs
from ..files.record import SETTLE_CONFLICT
from ..middle.diagnostics import Diagnostic, JsonPath, PexgraphError, Place, refusal, warning
from ..middle.graph.expressions import has_expression
from ..middle.graph.init_chain import own_part, with_chains
from ..middle.graph.ir import Document, Graph, namespace_of
from ..middle.names import CONFLICTS_FOLDER, GRAPH_SUFFIXES, SIDECARS_FOLDER, graph_path
from ..middle.rich import model
from ..middle.sidecar import Sidecar
from ..options import Options
from ..workers import run_all
from .stored import stored_script

if TYPE_CHECKING:
    from ..middle.lower.script.lowering import Lowered

PACK_WEIGHT = 5  # a script's graphs are about this many times the size of its sidecar


class Claim(NamedTuple):
    """What a script has taken from among the graph files."""

    paths: list[str]
    graph_ids: list[str]
    strays: list[Document]  # other graphs that shared a file with its own


class PackedScript(NamedTuple):
    identity: Identity
    sidecar: Sidecar
    documents: dict[str, Document]
    claim: Claim
    written: dict[str, Document]  # the same, but for the blocks and conditions of an edit, which those have expanded


class PackReader:
    def __init__(
        self, inputs: Inputs, options: Options, read: Callable[[Source], list[Document]] | None = None
    ) -> None:
        """`read` gives a file's graphs, for an editor that has them already."""
        self.graphs, self.sidecars, self.options = inputs.graphs, inputs.sidecars, options
        self._read_graphs = read or partial(read_graphs, options=options)

    def read(self, source: Source) -> PackedScript:
        data = source.read()
        sidecar, root = deferred.read_sidecar(data, source.file), _root(source)
        wanted = sidecar.graph_ids()
        found: dict[str, Document] = {}
        paths, faults = [], list[Diagnostic]()
        for graph_id in wanted:
            if graph_id not in found:
                try:
                    file = self._file_of(graph_id, root, source)
                    paths.append(os.path.abspath(file.path))
                    found |= {document.graph["id"]: document for document in self._read_graphs(file)}
                    if graph_id not in found:
                        message = f"this file should hold {graph_id}, which {source.file} names"
                        raise refusal("PACK_MISSING_GRAPH", message, Place(file.file), "give the graph its id back")
                except PexgraphError as error:
                    faults += error.diagnostics
        if faults:
            raise PexgraphError(*faults)
        documents = {graph_id: found.pop(graph_id) for graph_id in dict.fromkeys(wanted)}
        # Two packs' graphs may differ under one sidecar, so packs are never taken for copies of each other.
        identity = Identity(sidecar.script.name, os.fsencode(source.path), sidecar.namespace)
        expanded = {graph_id: _expanded(document) for graph_id, document in documents.items()}
        return PackedScript(identity, sidecar, expanded, Claim(paths, wanted, list(found.values())), documents)

    def stored_graphs(self, graph_ids: Iterable[str], sidecar: Source) -> dict[str, Graph]:
        """Those that the sidecar's pack has, as they are there."""
        graphs: dict[str, Graph] = {}
        for graph_id in graph_ids:
            with suppress(PexgraphError):  # reported when the file is read for itself
                file = self._file_of(graph_id, _root(sidecar), sidecar)
                graphs |= {document.graph["id"]: document.graph for document in self._read_graphs(file)}
        return graphs

    def _file_of(self, graph_id: str, root: str, sidecar: Source) -> Source:
        stem = os.path.join(root, graph_path(graph_id, ""))
        there = [suffix for suffix in GRAPH_SUFFIXES if os.path.isfile(stem + suffix)]
        if len(there) > 1:
            message = f"{graph_id} is there both as .json and as .story"
            raise refusal("PACK_GRAPH_TWICE", message, Place(stem + there[0]), "remove the one that is out of date")
        if there:
            return Source(stem + there[0], stem + there[0], there[0], 0)
        if graph_id not in self._files_by_id:
            remedy = f"put back {graph_path(graph_id, '.json')}; to empty a function, leave it one empty node"
            raise refusal("PACK_MISSING_GRAPH", f"the graph {graph_id} is missing", Place(sidecar.file), remedy)
        return self._files_by_id[graph_id]

    @cached_property
    def _files_by_id(self) -> dict[str, Source]:
        """Needed only where a user has renamed or merged a script's files."""
        files: dict[str, Source] = {}
        for source in self.graphs:
            with suppress(PexgraphError):  # reported when the file is read for itself
                files |= {document.graph["id"]: source for document in self._read_graphs(source)}
        return files

    def lower(self, source: Source, packed: PackedScript) -> "Lowered":
        lowered = deferred.lower_script(packed.sidecar, packed.documents, self._owner_of)
        graph_ids = {note.site: graph_id for graph_id, note in packed.sidecar.graphs.items()}

        def place(graph_id: str | None, position: int) -> Place:
            nodes = lowered.origins.get(graph_id or "", {})
            node = next((node for node, positions in nodes.items() if position in positions), None)
            return packed.documents[graph_id].place("nodes", node) if graph_id and node else Place(source.file)

        lowered.warnings.extend(
            as_warnings(deferred.check_script(lowered.script, lambda site, at: place(graph_ids.get(site), at)))
        )
        return lowered

    @cached_property
    def _sidecars_by_name(self) -> dict[str, Source]:
        return {_sidecar_name(source): source for source in reversed(self.sidecars)}

    def _sidecar_of(self, script: str, namespace: str) -> Source | None:
        return self._sidecars_by_name.get(f"{script}@{namespace}") or self._sidecars_by_name.get(script)

    @cached_property
    def sidecars_by_script(self) -> dict[str, Source]:
        """The first that was given for each script's id; where there is a choice, that of the options' namespace."""
        found = (
            (script, self._sidecar_of(script, self.options.namespace)) for script in map(_script_id, self.sidecars)
        )
        return {script: source for script, source in found if source}

    def _owner_of(self, graph_id: str) -> Sidecar | None:
        source = self._sidecar_of(graph_id.partition(":")[2].partition(".")[0], namespace_of(graph_id))
        return deferred.read_sidecar(source.read(), source.file) if source else None

    def loose_graphs(self, claims: dict[Source, Claim], diagnostics: list[Diagnostic]) -> list[Document]:
        """The graphs of no script, in the order given, and for ported scripts an `init` that chains them."""
        taken = {path for claim in claims.values() for path in claim.paths}
        owned = {graph_id for claim in claims.values() for graph_id in claim.graph_ids}
        # The graphs of a script that was refused are no story, and their faults have been reported.
        refused = {(os.path.abspath(_root(s)), _script_id(s)) for s in self.sidecars if s not in claims}
        files = [s for s in self.graphs if os.path.abspath(s.path) not in taken and _owner(s.path) not in refused]
        results = run_all(self._read_graphs, files, self.options, diagnostics)
        strays = {d.graph["id"]: d for claim in claims.values() for d in claim.strays if d.graph["id"] not in owned}
        loose = _without_repeats([*(d for _, read in results for d in read), *strays.values()], owned, diagnostics)
        return with_chains(loose, owned)


def _expanded(document: Document) -> Document:
    """A script's graph goes back to its function by itself, so it can have only what expands within it."""
    graph = document.graph
    if not model.is_rich(graph):
        return document
    path = next(_story_only_parts(graph), None)
    if path is not None:
        message = "a script's graph can have blocks and conditions, but no declaration, call, variation or expression"
        remedy = "put this in a graph of your own, and lead an edge to it; or compute with pex:* instructions"
        raise refusal("PACK_STORY_ONLY", message, document.place(*path), remedy)
    return deferred.expand_linked(deferred.link([document]))[0]


def _story_only_parts(graph: Graph) -> Iterator[JsonPath]:
    yield from ((model.DECLARATIONS, at) for at in range(len(model.declarations(graph))))
    for path, step in reversed([*model.all_steps(graph)]):  # so that a line comes before the block that it is in
        if step["op"] in (model.CALL, model.RETURN, model.VARY) or has_expression(step):
            yield path
    yield from (("edges", at) for at, edge in enumerate(graph["edges"]) if has_expression(edge))


def unsettled(source: Source, packed: PackedScript) -> list[Diagnostic]:
    """The script's files that a conflict has kept from an update which the rest of it has had."""
    root = _root(source)
    if not os.path.isdir(conflicts := os.path.normpath(os.path.join(root, CONFLICTS_FOLDER))):
        return []
    files = [source.file, *(document.file for document in packed.documents.values())]
    copies = {file: os.path.join(conflicts, os.path.relpath(file, root)) for file in files}
    message = "this lacks an update that the rest of its script has, and may not fit it; pexgraph's version is "
    return [
        warning("PACK_CONFLICT", message + copy, Place(file), SETTLE_CONFLICT)
        for file, copy in copies.items()
        if os.path.isfile(copy)
    ]


def written_story(loose: list[Document]) -> list[Document]:
    """Without an `init` that is nothing but the chain."""
    return [document for document in loose if own_part(document)]


def sidecars_of(story: list[Document]) -> dict[str, str]:
    """By id, for the graphs that a sidecar in their pack names: given without it, they would pass for a story."""
    sidecars, stored = {}, cache(stored_script)
    for document in story:
        graph_id, (root, script) = document.graph["id"], _owner(document.file)
        for name in (script, f"{script}@{namespace_of(graph_id)}"):
            sidecar = os.path.join(root, SIDECARS_FOLDER, f"{name}.json")
            if graph_id in (*stored(sidecar).graph_ids, stored(sidecar).init):
                sidecars[graph_id] = sidecar
    return sidecars


def _without_repeats(documents: Iterable[Document], owned: set[str], diagnostics: list[Diagnostic]) -> list[Document]:
    unique: dict[str, Document] = {}
    for document in documents:
        graph_id = document.graph["id"]
        first = unique.get(graph_id)
        if first and not (own_part(first) and own_part(document)):  # the chain is made anew, so it is no rival
            unique[graph_id] = first if own_part(first) else document
            continue
        if graph_id in owned or (first and first.graph != document.graph):
            message = f"there is another graph with the id {graph_id}" + (f", in {first.file}" if first else "")
            diagnostics.append(Diagnostic("GRAPH_TWICE", message, document.place("id"), "rename or remove one"))
        elif not first:
            unique[graph_id] = document
    return list(unique.values())


def _root(sidecar: Source) -> str:
    root = pack_root(sidecar.path) or Path()
    return str(root) if os.path.isabs(sidecar.path) else os.path.relpath(root)


def _script_id(sidecar: Source) -> str:
    return _sidecar_name(sidecar).partition("@")[0]


def _sidecar_name(sidecar: Source) -> str:
    relative = os.path.relpath(sidecar.path, os.path.join(_root(sidecar), SIDECARS_FOLDER))
    return Path(relative).with_suffix("").as_posix()


def _owner(graph: str) -> tuple[str, str]:
    """The pack and script that a graph's path suggests."""
    root, rest = split_pack_path(os.path.abspath(graph)) or ("", "")
    return os.path.abspath(root), rest.partition("/")[2].partition(".")[0].partition("@")[0]
