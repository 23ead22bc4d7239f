"""Gives one script's graphs at a time all that is drawn of them, in whichever process asks."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TypeVar

from ..backend.psc.library import Library
from ..backend.psc.script import ScriptPrinter
from ..backend.view.annotated import AnnotatedGraph, Surroundings, is_later_part
from ..backend.view.written import as_written, for_status
from ..backend.view.xref.calls import CallResolver
from ..files.inputs import Source
from ..loading.load import LoadedGraph, LoadedScript, notes_by_graph
from ..middle.diagnostics import Diagnostic, PexgraphError
from ..middle.lift.status import Status, statuses
from ..middle.sidecar import numbered_functions
from ..options import Options
from ..workers import run_all
from .catalog import Catalog

T = TypeVar("T")
Task = Callable[[Mapping[str, AnnotatedGraph], Surroundings], T]

_SHELF_WEIGHT = 4  # a script on the shelf takes about this many bytes for one byte's worth of work


class Annotator:
    def __init__(self, catalog: Catalog) -> None:
        self._shared, self._scripts = catalog.shared, catalog.scripts
        self._statuses = _statuses(catalog.shared)
        self._library = Library(head for script in catalog.shelved() for head in script.heads)
        names = sorted(self._scripts, key=str.lower)
        shelved = [script for name in names for script in self._scripts[name]]
        sites = {graph_id: site for script in shelved for graph_id, site in script.sites.items() if site}
        self._resolver = CallResolver(
            {name: interface for script in shelved for name, interface in script.interfaces.items()},
            {site.folded(): graph_id for graph_id, site in reversed(sites.items()) if not is_later_part(graph_id)},
            self._library,
        )
        shared = {graph_id: _annotated(loaded, self._statuses) for graph_id, loaded in catalog.shared.items()}
        self.surroundings = Surroundings(shared, sites)
        self._names = [name for name in names if any(script.sites for script in self._scripts[name])]

    def graphs(self, script: str) -> dict[str, AnnotatedGraph]:
        """For "", those of no script. Raises PexgraphError."""
        if not script:
            return {graph_id: item for graph_id, item in self.surroundings.graphs.items() if not item.script}
        return {item.graph["id"]: item for each in self._scripts[script] for item in self._with_code(each.load())}

    def for_each_script(self, task: Task[T], options: Options) -> dict[str, T]:
        """By name, in alphabetical order, for those that have a graph. `task` must pickle. Raises PexgraphError."""
        sizes = {name: sum(script.size for script in self._scripts[name]) for name in self._names}
        sources = [Source(name, "", "", size // _SHELF_WEIGHT) for name, size in sizes.items()]
        faults: list[Diagnostic] = []
        results = run_all(partial(self._run, task), sources, options, faults)
        if faults:
            raise PexgraphError(faults[0])  # the others are likely to have the same cause
        return {source.file: result for source, result in results}

    def _run(self, task: Task[T], source: Source) -> T:
        return task(self.graphs(source.file), self.surroundings)

    def _with_code(self, script: LoadedScript) -> Iterator[AnnotatedGraph]:
        sidecar, notes = script.sidecar, notes_by_graph(script.sidecar)
        functions = {(site, occurrence): function for site, occurrence, function in numbered_functions(sidecar.script)}
        printers = {item.name: ScriptPrinter(sidecar.script, item, self._library) for item in sidecar.script.objects}
        flag_types: dict[str, str] = {flag: note.type for flag, note in sidecar.flags.items()}
        own = _statuses({loaded.id: loaded for loaded in script.graphs if loaded.id not in self._shared})
        for loaded in script.graphs:
            shared = self._shared.get(loaded.id)  # which has the texts of `--lang`
            item = _annotated(shared, self._statuses) if shared else _annotated(loaded, own)
            if note := notes.get(loaded.id):
                item.function, item.printer = functions[note.site, note.occurrence], printers[note.site.object]
                item.origins, item.is_whole = script.origins.get(loaded.id, {}), not note.parts
                item.flag_types = flag_types
                item.find_calls(self._resolver)
            yield item


def _statuses(graphs: Mapping[str, LoadedGraph]) -> dict[str, Status]:
    judged = {
        graph_id: loaded.document.graph if loaded.script else for_status(loaded.document.graph)
        for graph_id, loaded in graphs.items()
    }
    return statuses(judged, [graph_id for graph_id, loaded in graphs.items() if loaded.calls_for_text])


def _annotated(loaded: LoadedGraph, status: Mapping[str, Status]) -> AnnotatedGraph:
    graph = loaded.document.graph
    return AnnotatedGraph(
        as_written(graph, loaded.written) if loaded.written else graph,
        None if loaded.is_exact else status[loaded.id],
        loaded.script,
        loaded.site,
        knows_text=loaded.calls_for_text is not None,
        linked=loaded.written and (loaded.written, graph),
    )
