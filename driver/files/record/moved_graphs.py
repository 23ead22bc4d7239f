"""Finds the graphs that a user has moved to other files of a pack."""

from contextlib import suppress
from functools import cached_property

from ...middle.diagnostics import PexgraphError
from ...middle.names import GRAPH_SUFFIXES, GRAPHS_FOLDER, graph_path, other_form
from ...options import Options
from ..disk import files_below
from ..inputs import Source
from ..read import read_graphs
from .folder import RecordFolder


class MovedGraphs:
    def __init__(self, folder: RecordFolder, options: Options) -> None:
        self.folder, self.options = folder, options

    def holder(self, target: str) -> str | None:
        """The file that holds the graph that would be written to `target`."""
        return self._holders.get(target.rpartition(".")[0]) if other_form(target) else None

    @cached_property
    def _holders(self) -> dict[str, str]:
        output, holders = self.folder.output, dict[str, str]()
        for target in files_below(output.root, GRAPHS_FOLDER):
            entry, suffix = self.folder.record.entries.get(target), "." + target.rpartition(".")[2].lower()
            if suffix not in GRAPH_SUFFIXES or not output.has(target) or output.is_input(target):
                continue
            with suppress(PexgraphError):  # reported when the pack is read
                if not (entry and entry.base and entry.base.digest == self.folder.digest_of(target)):
                    documents = read_graphs(Source(target, output.path(target), suffix, 0), self.options)
                    holders |= {graph_path(document.graph["id"], ""): target for document in documents}
        return holders
