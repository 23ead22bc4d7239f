"""Makes the reader's page or the explorer's from what has been loaded."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..backend.view.annotated import AnnotatedGraph
from ..backend.view.page.explorer_parts import explorer_parts
from ..backend.view.page.lint_list import listed_warnings
from ..backend.view.page.playable import graphs_from
from ..backend.view.page.writer import write_explorer, write_reader
from ..commands.load import LoadedGraph
from ..commands.lookup import default_start, find_start
from ..middle.diagnostics import Diagnostic, refusal
from ..middle.graph import actions, ir
from ..middle.lift.init_chain import is_init_chain
from ..middle.lint.checks import lint
from ..middle.names import WORLD_GRAPH
from ..middle.rich import model
from ..middle.rich.link import Linked
from ..middle.rich.start import is_named_first
from ..options import Options, count
from .book import make_book


class Made(NamedTuple):
    data: bytes
    summary: str
    assets: list[Path]  # that were read


def reader_page(
    title: str,
    loaded: Mapping[str, LoadedGraph],
    story: Linked,
    graph: str | None,
    options: Options,
    diagnostics: list[Diagnostic],
) -> Made:
    """Raises PexgraphError."""
    graphs = {graph_id: item.document.graph for graph_id, item in loaded.items()}
    start = find_start(graph, graphs) if graph else default_start(loaded)
    if loaded[start.partition("#")[0]].is_exact:
        remedy = "port the scripts in place of --exact, or adapt the mod"
        raise refusal("VIEW_NOTHING", "exact graphs do not play, so there is nothing to read", remedy=remedy)
    reached = graphs_from(story, start)
    book, assets = make_book(title, start, story, reached, options, diagnostics)
    summary = f"made a reader of {start} with {count(len(assets), 'asset')}"
    return Made(write_reader(book, story, reached).encode(), summary, assets)


def explorer_page(
    title: str,
    loaded: Mapping[str, LoadedGraph],
    story: Linked,
    annotated: Mapping[str, AnnotatedGraph],
    chosen: str | None,
    only: str | None,
    options: Options,
    diagnostics: list[Diagnostic],
) -> Made:
    """Unless a graph is `chosen`, a story with a `main` opens playing, and all else at its `only` graph or its map."""
    written = [item.document for item in loaded.values() if not item.script and not is_init_chain(item.document.graph)]
    start = default_start(loaded) if written else None
    book, assets = make_book(
        title, start, story, [item.document.graph for item in loaded.values()], options, diagnostics
    )
    plays = not chosen and bool(start and is_named_first(start)) and not any(item.script for item in loaded.values())
    explorer = explorer_parts(title, annotated, start if plays else chosen or only, plays, options.jobs)
    lifted = {graph_id for graph_id, item in loaded.items() if item.script}
    sources = [story.written.get(document.graph["id"], document) for document in story.documents]
    warnings = listed_warnings(lint(story, lifted=lifted) if written else [], sources)
    html = write_explorer(book, story, explorer, {*_game_flags(loaded)}, warnings)
    return Made(html.encode(), f"drew {count(len(annotated), 'graph')}", assets)


def _game_flags(loaded: Mapping[str, LoadedGraph]) -> Iterator[str]:
    """Those that stand for what a game would decide."""
    for sidecar in {id(item.sidecar): item.sidecar for item in loaded.values() if item.sidecar}.values():
        yield from (flag for flag, note in sidecar.flags.items() if note.kind in ("game", "query"))
    for graph_id, item in loaded.items():
        if item.written and graph_id.partition(":")[2] == WORLD_GRAPH:
            yield from (declaration.flag for declaration in model.declarations(item.written))
        if not item.script:
            reads = (step for _, _, step in ir.steps(item.document.graph) if step["op"] == actions.READ)
            yield from filter(None, map(actions.flag_of, reads))
