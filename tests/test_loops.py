"""Finding loops, held against networkx."""

import random

import networkx as nx
import pytest

from pexgraph.middle.bytecode import cfg


@pytest.mark.parametrize("budget", [0, 100, 10_000], ids=["networkx", "both", "plain searches"])
def test_loops_are_the_strongly_connected_components_with_an_edge(monkeypatch, budget):
    monkeypatch.setattr(cfg, "_MOST_SEARCHED", budget)
    rng = random.Random(0)
    counts = set()
    for _ in range(500):
        nodes = rng.sample(range(size := rng.randrange(60)), size)
        successors = {node: [(node + rng.randint(-2, 3)) % size for _ in range(rng.randrange(4))] for node in nodes}
        graph = nx.DiGraph(successors)
        expected = [part for part in nx.strongly_connected_components(graph) if graph.subgraph(part).size()]
        assert sorted(cfg.loops_in(successors), key=min) == sorted(expected, key=min)
        counts.add(len(expected))
    assert counts >= set(range(12))
