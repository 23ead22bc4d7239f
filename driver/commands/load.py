"""Brings inputs of any form into memory as graphs, to play or to draw them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from .. import deferred
from ..files.inputs import Inputs, Source
from ..files.packs import PACK_WEIGHT, Claim, PackReader, written_story
from ..files.read import Identity, as_warnings, first_of_each_name, read_script, undecoded
from ..languages.read import make_translator
from ..languages.report import language_warnings
from ..middle.bytecode.script import Function, ScriptObject, Site
from ..middle.diagnostics import Diagnostic, PexgraphError
from ..middle.graph import ir
from ..middle.graph.ir import Document
from ..middle.language.coverage import Coverage
from ..middle.lift.init_chain import INIT_SUFFIX, init_chain
from ..middle.rich.link import Linked, link
from ..middle.sidecar import Origins, Sidecar, numbered_functions
from ..options import Options
from ..workers import run_all
from .lift import Lifter, make_lifter


@dataclass
class LoadedGraph:
    document: Document
    script: str = ""  # "" for a written story's graph, and for the chain of starting values
    site: Site | None = None
    function: Function | None = None  # with the code that the graph came from or compiles to
    origins: dict[str, Sequence[int]] = field(default_factory=dict)  # each node's positions in that code
    owner: ScriptObject | None = None  # of the function
    sidecar: Sidecar | None = None  # of the script
    is_whole: bool = True  # the function has no other graph
    is_exact: bool = False
    calls_for_text: bool | None = False  # a required call in it would show text; None if the sidecar does not say
    written: ir.Graph | None = None  # what `document` was linked from, if that differs


class _LoadedScript(NamedTuple):
    identity: Identity
    graphs: list[LoadedGraph]
    warnings: list[Diagnostic]
    objects: list[ScriptObject]
    claim: Claim | None = None


def load_graphs(
    inputs: Inputs, options: Options, diagnostics: list[Diagnostic], objects: list[ScriptObject] | None = None
) -> tuple[dict[str, LoadedGraph], Linked]:
    """By id, written stories first; and all of them as one story. `objects` gets every script's, with code or not.

    Raises PexgraphError only for a plugin or bindings that cannot be read, and for a story that does not link.
    """
    lifter, packs = make_lifter(inputs.scripts, options, diagnostics), PackReader(inputs, options)
    scripts = run_all(partial(_lift, lifter, options), inputs.scripts, options, diagnostics)
    packed = run_all(partial(_unpack, packs), inputs.sidecars, options, diagnostics, PACK_WEIGHT)
    loose = packs.loose_graphs({source: item.claim for source, item in packed if item.claim}, diagnostics)
    story = _link(written := written_story(loose), diagnostics)
    graphs = {
        flat.graph["id"]: LoadedGraph(flat, written=document.graph if story.is_rich else None)
        for flat, document in zip(story.documents, written, strict=True)
    }
    for _, item in first_of_each_name(scripts + packed, diagnostics):
        diagnostics += item.warnings
        if objects is not None:
            objects += item.objects
        graphs |= {loaded.document.graph["id"]: loaded for loaded in item.graphs}
    inits = [graph_id for graph_id, loaded in graphs.items() if loaded.script and graph_id.endswith(INIT_SUFFIX)]
    for namespace in sorted(set(map(ir.namespace_of, inits))):
        chain = init_chain(namespace, (init for init in inits if ir.namespace_of(init) == namespace))
        graphs.setdefault(chain["id"], LoadedGraph(Document(chain)))
    return graphs, replace(story, documents=[loaded.document for loaded in graphs.values()])


def load_whole_story(
    inputs: Inputs, options: Options, diagnostics: list[Diagnostic], objects: list[ScriptObject] | None = None
) -> tuple[dict[str, LoadedGraph], Linked]:
    """Raises PexgraphError if any input was refused, since what is said of a part would be wrong of the whole."""
    loaded = load_graphs(inputs, options, diagnostics, objects)
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise PexgraphError()
    return loaded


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


def _link(story: list[Document], diagnostics: list[Diagnostic]) -> Linked:
    try:
        linked = link(story)
    except PexgraphError:
        if any(diagnostic.severity == "error" for diagnostic in diagnostics):
            raise PexgraphError() from None  # a file that was refused may declare what is missed
        raise
    diagnostics += linked.warnings
    return linked


def _lift(lifter: Lifter, options: Options, source: Source) -> _LoadedScript:
    identity, script, findings = read_script(source, options)
    warnings = as_warnings(findings) + (undecoded(source, script) if options.exact and source.suffix == ".pex" else [])
    lifted, _ = lifter(script, source.file, warnings)
    documents = [Document(graph, source.file) for graph in lifted.graphs]
    graphs = _with_code(lifted.sidecar, documents, lifted.origins)
    return _LoadedScript(identity, graphs, warnings, lifted.sidecar.script.objects)


def _unpack(packs: PackReader, source: Source) -> _LoadedScript:
    packed = packs.read(source)
    try:
        origins = packs.lower(source, packed).origins
    except PexgraphError:
        origins = {}  # an edit that Papyrus cannot say still plays and draws, and `check` reports it
    graphs = _with_code(packed.sidecar, list(packed.documents.values()), origins)
    warnings = deferred.stale_copies(packed.sidecar, packed.documents)
    return _LoadedScript(packed.identity, graphs, warnings, packed.sidecar.script.objects, packed.claim)


def _with_code(sidecar: Sidecar, documents: list[Document], origins: Origins) -> list[LoadedGraph]:
    functions = {(site, occurrence): function for site, occurrence, function in numbered_functions(sidecar.script)}
    notes = {part: note for graph_id, note in sidecar.graphs.items() for part in (graph_id, *note.parts)}
    owners = {item.name: item for item in sidecar.script.objects}
    graphs = [LoadedGraph(document, sidecar.script.name, sidecar=sidecar) for document in documents]
    text_callers = set(sidecar.text_callers or ())
    for loaded in graphs:
        if note := notes.get(graph_id := loaded.document.graph["id"]):
            loaded.site, loaded.function = note.site, functions[note.site, note.occurrence]
            loaded.origins, loaded.is_whole = origins.get(graph_id, {}), not note.parts
            loaded.owner, loaded.is_exact = owners[note.site.object], sidecar.mode == "exact"
            loaded.calls_for_text = None if sidecar.text_callers is None else graph_id in text_callers
    return graphs
