"""Brings inputs of any form into memory as graphs, to play or to draw them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

from .. import deferred
from ..files.inputs import Inputs, Source
from ..files.read import Identity, as_warnings, first_of_each_name, read_script, undecoded
from ..languages.read import make_translator
from ..languages.report import language_warnings
from ..middle.bytecode.script import Site
from ..middle.diagnostics import Diagnostic, PexgraphError
from ..middle.graph import ir
from ..middle.graph.init_chain import INIT_SUFFIX, init_chain
from ..middle.graph.ir import Document
from ..middle.language.coverage import Coverage
from ..middle.rich.link import Linked, link
from ..middle.sidecar import GraphNote, Origins, Sidecar
from ..options import Options, has_errors
from ..packs.reader import PACK_WEIGHT, Claim, PackReader, written_story
from ..workers import run_all
from .lift import Lifter, make_lifter

T = TypeVar("T")


@dataclass
class LoadedGraph:
    document: Document
    script: str = ""  # "" for a written story's graph, and for the chain of starting values
    site: Site | None = None  # of its function
    is_exact: bool = False
    calls_for_text: bool | None = False  # a required call in it would show text; None if the sidecar does not say
    written: ir.Graph | None = None  # what `document` was linked from, if that differs

    @property
    def id(self) -> str:
        return self.document.graph["id"]


class LoadedScript(NamedTuple):
    graphs: list[LoadedGraph]
    sidecar: Sidecar  # with the code that the graphs came from or compile to
    origins: Origins  # each node's positions in that code


@dataclass
class _Outcome(Generic[T]):
    identity: Identity
    warnings: list[Diagnostic]
    kept: T
    claim: Claim | None = None


def load_graphs(
    inputs: Inputs, options: Options, diagnostics: list[Diagnostic]
) -> tuple[dict[str, LoadedGraph], Linked]:
    """By id, written stories first; and all of them as one story. Raises PexgraphError as `load_apart` does."""
    graphs, story, scripts = load_apart(inputs, options, diagnostics, attrgetter("graphs"))
    return joined(graphs, story, chain.from_iterable(scripts))


def load_apart(
    inputs: Inputs, options: Options, diagnostics: list[Diagnostic], keep: Callable[[LoadedScript], T]
) -> tuple[dict[str, LoadedGraph], Linked, list[T]]:
    """The written story, by id and as a whole, and what `keep` makes of each script, perhaps in another process.

    Raises PexgraphError only for a plugin or bindings that cannot be read, and for a story that does not link.
    """
    lifter, packs = make_lifter(inputs.scripts, options, diagnostics), PackReader(inputs, options)
    scripts = run_all(partial(_lift, lifter, options, keep), inputs.scripts, options, diagnostics)
    packed = run_all(partial(_unpack, packs, keep), inputs.sidecars, options, diagnostics, PACK_WEIGHT)
    loose = packs.loose_graphs({source: item.claim for source, item in packed if item.claim}, diagnostics)
    story = _link(written := written_story(loose), diagnostics)
    graphs = {
        flat.graph["id"]: LoadedGraph(flat, written=document.graph if story.is_rich else None)
        for flat, document in zip(story.documents, written, strict=True)
    }
    kept = []
    for _, item in first_of_each_name(scripts + packed, diagnostics):
        diagnostics += item.warnings
        kept.append(item.kept)
    return graphs, story, kept


def joined(
    written: dict[str, LoadedGraph], story: Linked, of_scripts: Iterable[LoadedGraph]
) -> tuple[dict[str, LoadedGraph], Linked]:
    """The story with scripts' graphs, and with the chains of their starting values."""
    graphs = written | {loaded.id: loaded for loaded in of_scripts}
    inits = [graph_id for graph_id, loaded in graphs.items() if loaded.script and graph_id.endswith(INIT_SUFFIX)]
    for namespace in sorted(set(map(ir.namespace_of, inits))):
        graph = init_chain(namespace, (init for init in inits if ir.namespace_of(init) == namespace))
        graphs.setdefault(graph["id"], LoadedGraph(Document(graph)))
    return graphs, replace(story, documents=[loaded.document for loaded in graphs.values()])


def load_whole_story(
    inputs: Inputs, options: Options, diagnostics: list[Diagnostic]
) -> tuple[dict[str, LoadedGraph], Linked]:
    loaded = load_graphs(inputs, options, diagnostics)
    require_whole(diagnostics)
    return loaded


def require_whole(diagnostics: list[Diagnostic]) -> None:
    """Raises PexgraphError if any input was refused, since what is said of a part would be wrong of the whole."""
    if has_errors(diagnostics):
        raise PexgraphError() from None


def script_names(loaded: dict[str, LoadedGraph]) -> dict[str, str]:
    return {graph_id: graph.script for graph_id, graph in loaded.items() if graph.script}


def in_language(
    loaded: dict[str, LoadedGraph], story: Linked, options: Options, diagnostics: list[Diagnostic]
) -> tuple[dict[str, LoadedGraph], Linked]:
    """What `load_graphs` gave, with the texts of `--lang`. Raises PexgraphError."""
    if not options.languages:
        return loaded, story
    translator, coverage = make_translator(options), Coverage()
    story = translator.translate(story, coverage, script_names(loaded))
    diagnostics += language_warnings(translator.translations, coverage)
    graphs = {
        graph_id: replace(graph, document=document, written=graph.written and story.written[graph_id].graph)
        for (graph_id, graph), document in zip(loaded.items(), story.documents, strict=True)
    }
    return graphs, replace(story, language=translator.translation.name)


def notes_by_graph(sidecar: Sidecar) -> dict[str, GraphNote]:
    """The later parts of a function have the note of the first."""
    return {part: note for graph_id, note in sidecar.graphs.items() for part in (graph_id, *note.parts)}


def _link(story: list[Document], diagnostics: list[Diagnostic]) -> Linked:
    try:
        linked = link(story)
    except PexgraphError:
        require_whole(diagnostics)  # a file that was refused may declare what is missed
        raise
    diagnostics += linked.warnings
    return linked


def _lift(lifter: Lifter, options: Options, keep: Callable[[LoadedScript], T], source: Source) -> _Outcome[T]:
    identity, script, findings = read_script(source, options)
    warnings = as_warnings(findings) + (undecoded(source, script) if options.exact and source.suffix == ".pex" else [])
    lifted, _ = lifter(script, source.file, warnings)
    documents = [Document(graph, source.file) for graph in lifted.graphs]
    return _Outcome(identity, warnings, keep(_loaded(lifted.sidecar, documents, lifted.origins)))


def _unpack(packs: PackReader, keep: Callable[[LoadedScript], T], source: Source) -> _Outcome[T]:
    packed = packs.read(source)
    try:
        origins = packs.lower(source, packed).origins
    except PexgraphError:
        origins = {}  # an edit that Papyrus cannot say still plays and draws, and `check` reports it
    warnings = deferred.stale_copies(packed.sidecar, packed.documents)
    kept = keep(_loaded(packed.sidecar, list(packed.documents.values()), origins))
    return _Outcome(packed.identity, warnings, kept, packed.claim)


def _loaded(sidecar: Sidecar, documents: list[Document], origins: Origins) -> LoadedScript:
    graphs = [LoadedGraph(document, sidecar.script.name) for document in documents]
    notes, text_callers = notes_by_graph(sidecar), set(sidecar.text_callers or ())
    for loaded in graphs:
        if note := notes.get(loaded.id):
            loaded.site, loaded.is_exact = note.site, sidecar.mode == "exact"
            loaded.calls_for_text = None if sidecar.text_callers is None else loaded.id in text_callers
    return LoadedScript(graphs, sidecar, origins)
