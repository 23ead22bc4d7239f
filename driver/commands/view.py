"""Draws control flow, or makes a page to explore and play it."""

import os
import re
from itertools import chain
from pathlib import Path
from string import capwords

from ..backend.view.diagrams.diagram import Diagram
from ..backend.view.diagrams.flow import FlowDrawer
from ..backend.view.diagrams.maps import pack_map
from ..backend.view.diagrams.simplify import WHOLE, simplify
from ..backend.view.render.dot import write_dot
from ..backend.view.render.mermaid import write_mermaid
from ..backend.view.render.picture import draw_picture
from ..backend.view.summary import only_graph, summaries
from ..files.inputs import find_inputs
from ..files.output import write_file
from ..loading.lookup import find_graph
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, refusal, warning
from ..options import VIEW_SUFFIXES, Options, Paths, Result, StrPath, as_paths
from ..pages.annotator import Annotator
from ..pages.catalog import Catalog, load_catalog
from ..pages.page import PageMaker
from ..pages.shelf import open_shelf
from ..workers import rare_collections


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
        with rare_collections(), open_shelf(is_translated=bool(options.languages)) as shelf:
            catalog = load_catalog(found, shelf, options, result.diagnostics, whole_only or options.reader)
            if catalog.homes:
                paths = as_paths(inputs)
                title = options.title or _title(paths[0], options.reader)
                maker = PageMaker(title, paths, catalog, options, result.diagnostics)
                data, what = _rendered(maker, graph, path)
                write_file(
                    path, data, [*(source.path for source in found.sources()), *options.languages, *maker.assets]
                )
                result.summary, result.written = f"{what} in {path}", [path]
            elif result.ok:
                raise refusal("VIEW_NOTHING", "these inputs have no code to draw", remedy="give a script that has some")
    except PexgraphError as error:
        result.diagnostics += error.diagnostics
    return result


def _rendered(maker: PageMaker, graph: str | None, path: Path) -> tuple[bytes, str]:
    """With its summary."""
    if maker.options.reader:
        return maker.reader(graph)
    chosen = None if graph is None else find_graph(graph, maker.catalog.homes)
    if _format(path) == "html":
        return maker.explorer(chosen)
    diagram, what = _diagram(maker.catalog, chosen, maker.title, maker.options)
    return _drawn(diagram, path, maker.diagnostics), f"drew {what}"


def _diagram(catalog: Catalog, chosen: str | None, title: str, options: Options) -> tuple[Diagram, str]:
    """With what it is of."""
    annotator = Annotator(catalog)
    if chosen is None:
        listed = summaries(annotator.graphs(""), annotator.surroundings)
        listed += chain.from_iterable(annotator.for_each_script(summaries, options).values())
        if (chosen := only_graph(listed)) is None:
            return pack_map(title, listed), f"the map of {title}"
    return FlowDrawer(annotator.graphs(catalog.homes[chosen]), annotator.surroundings).diagram(chosen), chosen


def _check_format(path: Path, options: Options) -> None:
    if (options.reader or options.assets is not None) and _format(path) != "html":
        message = f"--{'reader' if options.reader else 'assets'} is only for a page"
        raise refusal("VIEW_FORMAT", message, Place(str(path)), "end the name in .html")
    if f".{_format(path)}" not in VIEW_SUFFIXES:
        remedy = f"end the name in one of {', '.join(VIEW_SUFFIXES)}"
        raise refusal("VIEW_FORMAT", "this name does not say which format to write", Place(str(path)), remedy)


def _format(path: Path) -> str:
    return path.name.rpartition(".")[2].lower()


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
