"""Keeps scripts, and then their drawings, in a temporary folder, since a whole game's do not fit in memory."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, cast

import networkx as nx

from ..backend.psc.library import Head, head_of
from ..backend.view.annotated import exits_of
from ..backend.view.page.book import asset_uses
from ..backend.view.xref.calls import Interface, interface_of
from ..files.output import Staging
from ..loading.load import LoadedGraph, LoadedScript
from ..middle.bytecode.script import Site
from ..middle.diagnostics import PexgraphError, refusal, unreadable
from ..middle.graph import ir
from ..middle.graph.init_chain import INIT_SUFFIX
from ..middle.language.slots import slots_of
from .keys import keys_in


class ShelvedScript(NamedTuple):
    """What the main process and the other scripts need to know of one."""

    name: str
    path: str
    size: int  # of that file
    sites: dict[str, Site | None]  # for each of its graphs
    shared: list[LoadedGraph]  # those that cannot be dealt with by the script alone
    heads: list[Head]
    interfaces: dict[str, Interface]  # by the lower-case name of each object that has code
    game_flags: list[str]  # those that stand for what a game would decide
    keys: set[str]  # that stand for its texts, unless a translation replaces them

    def load(self) -> LoadedScript:
        """Raises PexgraphError."""
        script = cast(LoadedScript, pickle.loads(read_back(self.path)))
        return script._replace(graphs=[loaded for loaded in script.graphs if loaded.id in self.sites])


class Shelf(NamedTuple):
    staging: Staging
    is_translated: bool

    def keep(self, data: bytes) -> str:
        """Returns the path for `read_back`. Raises PexgraphError."""
        return self.staging.stage("", data).temporary

    def put(self, script: LoadedScript) -> ShelvedScript:
        """Raises PexgraphError."""
        data, objects = pickle.dumps(script, pickle.HIGHEST_PROTOCOL), script.sidecar.script.objects
        owners = {loaded.site.object for loaded in script.graphs if loaded.site}
        flags = script.sidecar.flags if script.graphs else {}
        return ShelvedScript(
            script.sidecar.script.name,
            self.keep(data),
            len(data),
            {loaded.id: loaded.site for loaded in script.graphs},
            self._shared(script.graphs),
            [*map(head_of, objects)],
            {item.name.lower(): interface_of(item) for item in objects if item.name in owners},
            [flag for flag, note in flags.items() if note.kind in ("game", "query")],
            set() if self.is_translated else keys_in(loaded.document.graph for loaded in script.graphs),
        )

    def _shared(self, graphs: Sequence[LoadedGraph]) -> list[LoadedGraph]:
        """With all that edges join them to, on which their status depends. Usually it is only the starting values."""
        own = {loaded.id for loaded in graphs}
        links: nx.Graph[str] = nx.Graph()
        links.add_nodes_from(own)
        for loaded in graphs:
            links.add_edges_from((loaded.id, graph_id) for _, graph_id, _ in exits_of(loaded.document.graph))
        wanted = {loaded.id for loaded in graphs if self._concerns_all(loaded.document.graph)} | (set(links) - own)
        ids = {graph_id for part in nx.connected_components(links) if part & wanted for graph_id in part}
        return [loaded for loaded in graphs if loaded.id in ids]

    def _concerns_all(self, graph: ir.Graph) -> bool:
        """The chain of starting values, the assets and the translation are each made once, of all graphs together."""
        has_texts = self.is_translated and any(slots_of(graph))
        return graph["id"].endswith(INIT_SUFFIX) or has_texts or any(asset_uses([graph]))


def read_back(path: str) -> bytes:
    """Raises PexgraphError."""
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise PexgraphError(unreadable(path, error)) from None


@contextmanager
def open_shelf(is_translated: bool) -> Iterator[Shelf]:
    """Raises PexgraphError."""
    try:
        # Only its owner can write to such a folder, so what is unpickled from it is our own.
        temporary = TemporaryDirectory(prefix="pexgraph-", ignore_cleanup_errors=True)
    except OSError as error:
        remedy = "check that the folder for temporary files has room, or name another in TEMP"
        raise refusal("FILE_UNWRITABLE", f"cannot make a temporary folder: {error.strerror}", remedy=remedy) from None
    with temporary as folder:
        yield Shelf(Staging(folder, folder), is_translated)
