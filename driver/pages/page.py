"""Makes the reader's page or the explorer's from what has been loaded."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ..backend.view.annotated import AnnotatedGraph, Surroundings
from ..backend.view.page.book import Book, has_backgrounds
from ..backend.view.page.explorer_parts import index_part, script_part
from ..backend.view.page.lint_list import listed_warnings
from ..backend.view.page.packing import PackedItems
from ..backend.view.page.playable import graphs_from, playable_graph, story_part
from ..backend.view.page.writer import write_explorer, write_reader
from ..backend.view.render.geometry import Layouter
from ..backend.view.summary import Summary, only_graph
from ..loading.lookup import default_start, find_start, story_start
from ..middle.diagnostics import Diagnostic, count, refusal
from ..middle.graph import actions, ir
from ..middle.lint.checks import lint
from ..middle.names import WORLD_GRAPH
from ..middle.rich import model
from ..middle.rich.start import is_named_first
from ..options import Options, StrPath
from .annotator import Annotator
from .asset_folder import AssetFolder
from .assets import find_assets, read_assets
from .catalog import Catalog
from .keys import key_texts, keys_in
from .shelf import Shelf, read_back

_GRAPHS_PER_JOB = 50  # of a story; fewer are not worth starting a Graphviz


class _DrawnScript(NamedTuple):
    summaries: list[Summary]
    part: str  # its path on the shelf
    playable: PackedItems


@dataclass
class PageMaker:
    """Its methods give a page and the summary of it, and raise PexgraphError."""

    title: str
    inputs: Sequence[StrPath]
    catalog: Catalog
    options: Options
    diagnostics: list[Diagnostic]
    assets: list[Path] = field(default_factory=list)  # that have been read

    def reader(self, graph: str | None) -> tuple[bytes, str]:
        catalog, start = self.catalog, self._readers_start(graph)
        first = start.partition("#")[0]
        loaded = {item.id: item for item in catalog.graphs([catalog.homes[first]])}
        if loaded[first].is_exact:
            remedy = "port the scripts in place of --exact, or adapt the mod"
            raise refusal("VIEW_NOTHING", "exact graphs do not play, so there is nothing to read", remedy=remedy)
        reached = graphs_from({graph_id: item.document.graph for graph_id, item in loaded.items()}, start)
        book = self._book(start, reached)
        page = write_reader(book, story_part(catalog.story, map(playable_graph, reached), book.texts))
        return page, f"made a reader of {start} with {count(len(self.assets), 'asset')}"

    def explorer(self, chosen: str | None) -> tuple[bytes, str]:
        """Unless a graph is `chosen`, a story with a `main` opens playing, and all else at its only graph or map."""
        catalog, annotator = self.catalog, Annotator(self.catalog)
        start, keys = story_start(catalog.shared), (key for script in catalog.shelved() for key in script.keys)
        book = self._book(start, [document.graph for document in catalog.story.documents], keys)
        plays = bool(start and is_named_first(start) and not chosen and not any(catalog.homes.values()))
        with closing(Layouter()) as layouter:
            scripts = annotator.for_each_script(partial(_draw_script, catalog.shelf, layouter), self.options)
        listed = [script.summaries for script in scripts.values()]
        parts: Iterable[bytes] = (read_back(script.part) for script in scripts.values())
        written = annotator.graphs("")
        with closing(Layouter(min(self.options.jobs, 1 + len(written) // _GRAPHS_PER_JOB))) as layouter:
            if written:
                summaries, part = script_part(written, annotator.surroundings, layouter)
                listed, parts = [summaries, *listed], chain([part], parts)
            opening = start if plays else chosen or only_graph(chain.from_iterable(listed))
            index = index_part(self.title, listed, opening, plays, layouter)
        story = story_part(catalog.story, self._playable(scripts), book.texts, self._game_flags())
        page = write_explorer(book, story, index, parts, self._warnings() if start else listed_warnings([], []))
        return page, f"drew {count(len(catalog.homes), 'graph')}"

    def _readers_start(self, wanted: str | None) -> str:
        if not wanted:
            return story_start(self.catalog.shared) or default_start({item.id: item for item in self.catalog.graphs()})
        return find_start(wanted, {item.id: _names_only(item.document.graph) for item in self.catalog.graphs()})

    def _book(self, start: str | None, graphs: Collection[ir.Graph], other_keys: Iterable[str] = ()) -> Book:
        options, story = self.options, self.catalog.story
        given = None if options.assets is None else AssetFolder(options.assets)
        # To explore a story, nobody needs its art.
        warnings = self.diagnostics if given or options.reader else []
        files, missing = find_assets(story, graphs, given, warnings)
        self.assets = [*files.values()]
        packs = (AssetFolder(path) for path in self.inputs if os.path.isdir(path))  # a keyed one has its own tables
        texts = key_texts(keys_in(graphs).union(other_keys), [*filter(None, [given]), *packs], warnings)
        return Book(self.title, start, read_assets(files), missing, texts, story.language, has_backgrounds(graphs))

    def _playable(self, scripts: dict[str, _DrawnScript]) -> Iterator[ir.Json | PackedItems]:
        left = dict(scripts)
        for graph_id, script in self.catalog.homes.items():
            if not script:
                loaded = self.catalog.shared[graph_id]
                yield playable_graph(loaded.document.graph, loaded.written)
            elif script in left:
                yield left.pop(script).playable

    def _warnings(self) -> ir.Json:
        """Any script may set or read a story's flags, so this needs all graphs at once."""
        story = replace(self.catalog.story, documents=[item.document for item in self.catalog.graphs()])
        lifted = {graph_id for graph_id, script in self.catalog.homes.items() if script}
        sources = [story.written.get(document.graph["id"], document) for document in story.documents]
        return listed_warnings(lint(story, lifted=lifted), sources)

    def _game_flags(self) -> set[str]:
        """Those that stand for what a game would decide."""
        flags = {flag for script in self.catalog.shelved() for flag in script.game_flags}
        written = [item for item in self.catalog.shared.values() if not item.script]
        for item in written:
            if item.written and item.id.partition(":")[2] == WORLD_GRAPH:
                flags.update(declaration.flag for declaration in model.declarations(item.written))
        return flags | actions.flags_read(item.document.graph for item in written)


def _draw_script(
    shelf: Shelf, layouter: Layouter, graphs: Mapping[str, AnnotatedGraph], surroundings: Surroundings
) -> _DrawnScript:
    summaries, part = script_part(graphs, surroundings, layouter)
    playable = PackedItems.of([playable_graph(item.graph) for item in graphs.values()])
    return _DrawnScript(summaries, shelf.keep(part), playable)


def _names_only(graph: ir.Graph) -> ir.Graph:
    """Enough to find a start by its name."""
    return {**graph, "nodes": dict.fromkeys(graph["nodes"], ir.Node(body=[])), "edges": []}
