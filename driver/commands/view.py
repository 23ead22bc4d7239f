"""Draws control flow, or makes a page to explore and play it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from string import capwords

from ..backend.psc.library import Library, head_of
from ..backend.psc.script import ScriptPrinter
from ..backend.view.annotated import AnnotatedGraph, find_calls
from ..backend.view.diagrams.diagram import Diagram
from ..backend.view.diagrams.flow import FlowDrawer
from ..backend.view.diagrams.maps import pack_map
from ..backend.view.diagrams.simplify import WHOLE, simplify
from ..backend.view.render.dot import write_dot
from ..backend.view.render.mermaid import write_mermaid
from ..backend.view.render.picture import draw_picture
from ..backend.view.written import as_written, for_status
from ..files.inputs import find_inputs
from ..files.output import write_file
from ..middle.bytecode.script import ScriptObject
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, refusal, warning
from ..middle.lift.status import statuses
from ..options import Options, Paths, Result, StrPath
from ..pages.page import PageMaker
from ..workers import rare_collections
from .load import LoadedGraph, in_language, load_graphs, load_whole_story
from .lookup import find_graph

_FORMATS = ("html", "svg", "png", "dot", "mmd")


def view(
    inputs: Paths, output: StrPath, options: Options | None = None, graph: str | None = None, whole_only: bool = False
) -> Result:
    """The suffix of `output` names the format. It shows `graph`, or else the only graph, or else the map of all.

    With `whole_only`, nothing is written if an input is refused.
    """
    options, path = options or Options(), Path(output)
    found = find_inputs(inputs, options.encoding)
    result = Result(diagnostics=found.diagnostics)
    try:
        _check_format(path, options)
        with rare_collections():
            load, objects = load_whole_story if whole_only or options.reader else load_graphs, list[ScriptObject]()
            loaded, story = load(found, options, result.diagnostics, objects)
            loaded, story = in_language(loaded, story, options, result.diagnostics)
            if loaded:
                paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
                title = options.title or _title(paths[0], options.reader)
                maker = PageMaker(title, paths, loaded, story, options, result.diagnostics)
                data, what = _rendered(maker, objects, graph, path)
                write_file(
                    path, data, [*(source.path for source in found.sources()), *options.languages, *maker.assets]
                )
                result.summary, result.written = f"{what} in {path}", [path]
            elif result.ok:
                raise refusal("VIEW_NOTHING", "these inputs have no code to draw", remedy="give a script that has some")
    except PexgraphError as error:
        result.diagnostics += error.diagnostics
    return result


def _rendered(maker: PageMaker, objects: list[ScriptObject], graph: str | None, path: Path) -> tuple[bytes, str]:
    """With its summary."""
    if maker.options.reader:
        return maker.reader(graph)
    annotated = _annotated(maker.loaded, Library(map(head_of, objects)))
    chosen, only = None if graph is None else find_graph(graph, annotated), _only_graph(annotated)
    if _format(path) == "html":
        return maker.explorer(annotated, chosen, only)
    chosen = chosen or only
    diagram = FlowDrawer(annotated).diagram(chosen) if chosen else pack_map(maker.title, annotated.values())
    return _drawn(diagram, path, maker.diagnostics), f"drew {chosen or f'the map of {maker.title}'}"


def _check_format(path: Path, options: Options) -> None:
    if (options.reader or options.assets is not None) and _format(path) != "html":
        message = f"--{'reader' if options.reader else 'assets'} is only for a page"
        raise refusal("VIEW_FORMAT", message, Place(str(path)), "end the name in .html")
    if _format(path) not in _FORMATS:
        remedy = f"end the name in one of {', '.join(f'.{suffix}' for suffix in _FORMATS)}"
        raise refusal("VIEW_FORMAT", "this name does not say which format to write", Place(str(path)), remedy)


def _format(path: Path) -> str:
    return path.name.rpartition(".")[2].lower()


def _annotated(graphs: Mapping[str, LoadedGraph], library: Library) -> dict[str, AnnotatedGraph]:
    text_callers = [graph_id for graph_id, loaded in graphs.items() if loaded.calls_for_text]
    status = statuses(
        {
            graph_id: loaded.document.graph if loaded.script else for_status(loaded.document.graph)
            for graph_id, loaded in graphs.items()
        },
        text_callers,
    )
    owners = {id(each.owner): (each.sidecar, each.owner) for each in graphs.values() if each.sidecar and each.owner}
    printers = {key: ScriptPrinter(sidecar.script, owner, library) for key, (sidecar, owner) in owners.items()}
    flag_types: dict[int, dict[str, str]] = {
        key: {flag: note.type for flag, note in sidecar.flags.items()} for key, (sidecar, _) in owners.items()
    }
    annotated = {
        graph_id: AnnotatedGraph(
            as_written(loaded.document.graph, loaded.written) if loaded.written else loaded.document.graph,
            None if loaded.is_exact else status[graph_id],
            loaded.script,
            loaded.owner,
            loaded.site,
            loaded.function,
            loaded.origins,
            knows_text=loaded.calls_for_text is not None,
            linked=loaded.written and (loaded.written, loaded.document.graph),
            printer=printers.get(id(loaded.owner)),
            flag_types=flag_types.get(id(loaded.owner), {}),
            is_whole=loaded.is_whole,
        )
        for graph_id, loaded in sorted(graphs.items(), key=lambda pair: pair[1].script.lower())
    }
    find_calls(annotated.values())
    return annotated


def _only_graph(annotated: dict[str, AnnotatedGraph]) -> str | None:
    authored = [graph_id for graph_id, item in annotated.items() if not item.is_generated]
    return authored[0] if len(authored) == 1 else None


def _title(first_input: StrPath, is_for_readers: bool) -> str:
    """Its name. Every mod has a folder called Scripts, so that one takes the name above it."""
    first = Path(os.path.abspath(first_input))
    names = [part for part in first.parts if part.lower() not in ("scripts", "data")]
    name = names[-1] if first.is_dir() else first.stem
    return capwords(re.sub("[-_]", " ", name)) if is_for_readers and name.islower() else name


def _drawn(diagram: Diagram, path: Path, diagnostics: list[Diagnostic]) -> bytes:
    if writer := {"dot": write_dot, "mmd": write_mermaid}.get(_format(path)):
        return writer(simplify(diagram, WHOLE)).encode()
    data, shortfall = draw_picture(diagram, _format(path))
    if shortfall:
        remedy = "write .svg to zoom in, .dot for every box, or .html for all the text"
        diagnostics.append(warning("VIEW_TOO_LARGE", f"the diagram is large: {shortfall}", Place(str(path)), remedy))
    return data
