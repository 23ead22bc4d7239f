"""Makes the reader's page or the explorer's from what has been loaded."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..backend.view.annotated import AnnotatedGraph
from ..backend.view.page.book import Book
from ..backend.view.page.explorer_parts import explorer_parts
from ..backend.view.page.lint_list import listed_warnings
from ..backend.view.page.playable import graphs_from
from ..backend.view.page.writer import write_explorer, write_reader
from ..commands.load import LoadedGraph
from ..commands.lookup import default_start, find_start, story_start
from ..files.assets import AssetFolder
from ..middle.diagnostics import Diagnostic, refusal
from ..middle.graph import actions, ir
from ..middle.lint.checks import lint
from ..middle.names import WORLD_GRAPH
from ..middle.rich import model
from ..middle.rich.link import Linked
from ..middle.rich.start import is_named_first
from ..options import Options, StrPath, count
from .assets import find_assets, read_assets
from .keys import key_texts


@dataclass
class PageMaker:
    """Its methods give a page and the summary of it, and raise PexgraphError."""

    title: str
    inputs: Sequence[StrPath]
    loaded: Mapping[str, LoadedGraph]
    story: Linked
    options: Options
    diagnostics: list[Diagnostic]
    assets: list[Path] = field(default_factory=list)  # that have been read

    def reader(self, graph: str | None) -> tuple[bytes, str]:
        graphs = {graph_id: item.document.graph for graph_id, item in self.loaded.items()}
        start = find_start(graph, graphs) if graph else default_start(self.loaded)
        if self.loaded[start.partition("#")[0]].is_exact:
            remedy = "port the scripts in place of --exact, or adapt the mod"
            raise refusal("VIEW_NOTHING", "exact graphs do not play, so there is nothing to read", remedy=remedy)
        reached = graphs_from(self.story, start)
        page = write_reader(self._book(start, reached), self.story, reached)
        return page, f"made a reader of {start} with {count(len(self.assets), 'asset')}"

    def explorer(
        self, annotated: Mapping[str, AnnotatedGraph], chosen: str | None, only: str | None
    ) -> tuple[bytes, str]:
        """Unless a graph is `chosen`, a story with a `main` opens playing, and all else at its `only` graph or map."""
        story, loaded = self.story, self.loaded
        lifted = {graph_id for graph_id, item in loaded.items() if item.script}
        start = story_start(loaded)
        book = self._book(start, [document.graph for document in story.documents])
        plays = bool(start and is_named_first(start) and not chosen and not lifted)
        parts = explorer_parts(self.title, annotated, start if plays else chosen or only, plays, self.options.jobs)
        sources = [story.written.get(document.graph["id"], document) for document in story.documents]
        warnings = listed_warnings(lint(story, lifted=lifted) if start else [], sources)
        page = write_explorer(book, story, parts, {*self._game_flags()}, warnings)
        return page, f"drew {count(len(annotated), 'graph')}"

    def _book(self, start: str | None, graphs: Collection[ir.Graph]) -> Book:
        options = self.options
        given = None if options.assets is None else AssetFolder(options.assets)
        # To explore a story, nobody needs its art.
        doubts = self.diagnostics if given or options.reader else []
        files, missing = find_assets(self.story, graphs, given, doubts)
        self.assets = [*files.values()]
        packs = (AssetFolder(path) for path in self.inputs if os.path.isdir(path))  # a keyed one has its own tables
        texts = key_texts(graphs, [*filter(None, [given]), *packs], doubts)
        return Book(self.title, start, read_assets(files), missing, texts, self.story.language)

    def _game_flags(self) -> Iterator[str]:
        """Those that stand for what a game would decide."""
        for sidecar in {id(item.sidecar): item.sidecar for item in self.loaded.values() if item.sidecar}.values():
            yield from (flag for flag, note in sidecar.flags.items() if note.kind in ("game", "query"))
        for graph_id, item in self.loaded.items():
            if item.written and graph_id.partition(":")[2] == WORLD_GRAPH:
                yield from (declaration.flag for declaration in model.declarations(item.written))
        yield from actions.flags_read(item.document.graph for item in self.loaded.values() if not item.script)
