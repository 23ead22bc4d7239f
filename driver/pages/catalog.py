"""All that `view` is given: the written story in memory, and the scripts on a shelf."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain

from ..files.inputs import Inputs
from ..loading.load import LoadedGraph, in_language, joined, load_apart, require_whole
from ..middle.diagnostics import Diagnostic
from ..middle.rich.link import Linked
from ..middle.rich.start import targets_of
from ..options import Options
from .shelf import Shelf, ShelvedScript


@dataclass
class Catalog:
    """`shared` has the written story, and those of the scripts' graphs that concern more than their own script.

    No edge leads out of those, and none leads from one script to another except among them.
    """

    shared: dict[str, LoadedGraph]
    story: Linked  # of the same graphs
    scripts: dict[str, list[ShelvedScript]]  # by name, which may stand once in each namespace
    homes: dict[str, str]  # the script of every graph, or ""; in the order of `load_graphs`
    shelf: Shelf

    def shelved(self) -> Iterator[ShelvedScript]:
        return chain.from_iterable(self.scripts.values())

    def graphs(self, scripts: Collection[str] | None = None) -> Iterator[LoadedGraph]:
        """The shared ones and those of `scripts`, or of all. One script is in memory at a time."""
        at_hand: dict[str, LoadedGraph] = {}
        for graph_id, name in self.homes.items():
            if graph_id in self.shared:
                yield self.shared[graph_id]
            elif scripts is None or name in scripts:
                if graph_id not in at_hand:
                    at_hand = {loaded.id: loaded for each in self.scripts[name] for loaded in each.load().graphs}
                yield at_hand[graph_id]


def load_catalog(
    inputs: Inputs, shelf: Shelf, options: Options, diagnostics: list[Diagnostic], whole_only: bool
) -> Catalog:
    """Raises PexgraphError."""
    written, story, shelved = load_apart(inputs, options, diagnostics, shelf.put)
    if whole_only:
        require_whole(diagnostics)
    shelved = _without_repeats(shelved)
    graphs = [*written.values(), *(loaded for script in shelved for loaded in script.shared)]
    entered = {graph_id for loaded in graphs for graph_id, _ in targets_of(loaded.document.graph)} | written.keys()
    of_scripts = (loaded for script in shelved for loaded in _to_share(script, entered))
    shared, story = in_language(*joined(written, story, of_scripts), options, diagnostics)
    homes = dict.fromkeys(written, "") | {graph_id: script.name for script in shelved for graph_id in script.sites}
    homes |= {graph_id: "" for graph_id in shared if graph_id not in homes}
    scripts = defaultdict(list)
    for script in shelved:
        scripts[script.name].append(script._replace(shared=[]))
    return Catalog(shared, story, dict(scripts), homes, shelf)


def _without_repeats(scripts: list[ShelvedScript]) -> list[ShelvedScript]:
    """Where files of several objects give two graphs one id, the last counts."""
    last = {graph_id: script for script in scripts for graph_id in script.sites}
    return [
        script._replace(
            sites={graph_id: site for graph_id, site in script.sites.items() if last[graph_id] is script},
            shared=[loaded for loaded in script.shared if last[loaded.id] is script],
        )
        for script in scripts
    ]


def _to_share(script: ShelvedScript, entered: set[str]) -> list[LoadedGraph]:
    """The whole script, if a story or an edit leads into a part that it took for its own."""
    own = script.sites.keys() - {loaded.id for loaded in script.shared}
    return script.shared if own.isdisjoint(entered) else script.load().graphs
