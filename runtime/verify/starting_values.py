"""Holds the graphs that give flags their starting values to what a new instance has in the game."""

from collections.abc import Mapping
from contextlib import suppress

from ...middle.diagnostics import PexgraphError
from ...middle.graph import ir
from ...middle.graph.ir import Edge, FlagValue, Graph, Text
from ..player import Option, Player, Stage, StopPlay
from ..step.state import EdgeKey
from .traces import Differ


def values_set_by(init: Graph) -> dict[str, FlagValue]:
    alone = init.copy()
    alone["edges"] = []
    player = Player({init["id"]: alone}, Stage())
    player.run(init["id"])
    return dict(player.flags)


def starting_difference(script: str, wanted: Mapping[str, FlagValue], init: Graph, differ: Differ) -> str | None:
    values = values_set_by(init)
    for flag, value in wanted.items():
        if flag not in values:
            return f"{script} starts with {flag} at {value!r}, and {init['id']} does not set it"
        if isinstance(value, bool) != isinstance(values[flag], bool) or not differ.is_same(value, values[flag]):
            return f"{script} starts with {flag} at {value!r}, and {init['id']} sets {values[flag]!r}"
    return None


class _Silent(Stage):
    """Starting values come before anything that a reader sees."""

    def say(self, speaker: Text | None, text: Text, voice: str | None) -> None:
        raise StopPlay

    def choose(self, prompt: Text | None, options: list[Option]) -> int:
        raise StopPlay


class _Visitor(Player):
    taken: dict[EdgeKey, str]  # with the graph that each leads to

    def take(self, graph_id: str, position: int, edge: Edge) -> None:
        if (graph_id, position) in self.taken:
            raise StopPlay
        super().take(graph_id, position, edge)
        self.taken[graph_id, position] = ir.split_target(graph_id, edge["to"])[0]


def graphs_played_first(namespace: str, graphs: Mapping[str, Graph]) -> set[str]:
    """Those that `<namespace>:init` leads to, before it ends, loops or stops for a fault."""
    player = _Visitor(graphs, _Silent(), random=lambda: 0.0)
    player.taken = {}
    with suppress(PexgraphError, StopPlay):
        player.run(ir.init_id(namespace))
    return set(player.taken.values())
