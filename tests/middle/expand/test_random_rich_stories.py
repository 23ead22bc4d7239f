"""A story does the same from its syntax tree, as it is linked, as IR on a stock engine, and as PEX."""

import os
from contextlib import suppress
from random import Random

import pytest
from playing import Recorder, compiled, typed
from random_rich_stories import random_rich_story
from stock import StockPlayer, as_ir
from tree_evaluator import TreeEvaluator

from pexgraph import Player, StopPlay, read_story, write_story
from pexgraph.frontend.story.format import format_story
from pexgraph.middle.lint.checks import lint
from pexgraph.runtime.compiled_story import CompiledPlayer

STORIES = int(os.environ.get("PEXGRAPH_STORIES", 25))


def two_plays(make, graphs, seed):
    """The second begins with whatever the first left behind, which may have been cut off inside a call."""
    stage = Recorder(rng=Random(seed))
    player = make(stage, Random(seed).random)
    for graph in graphs:
        stage.patience = 25
        with suppress(StopPlay):
            player.play(graph)
        stage.finish({}, None)
    flags = {flag.removeprefix("t:"): value for flag, value in player.flags.items() if "@-" not in flag}
    return stage.events, typed(flags)


@pytest.mark.parametrize("seed", range(STORIES))
def test_every_form_plays_alike(seed):
    files = random_rich_story(Random(seed))
    documents = [document for text in files for document in read_story(text.encode(), "t.story")]
    graphs, scripts = as_ir(documents), compiled(documents)
    for play in range(3):
        ids = [documents[0].graph["id"], documents[-play % len(documents)].graph["id"]]
        expected = two_plays(lambda *rest: TreeEvaluator(files, *rest), [id_[2:] for id_ in ids], play)
        assert two_plays(lambda stage, random: Player(documents, stage, random=random), ids, play) == expected
        assert two_plays(lambda stage, random: StockPlayer(graphs, stage, random=random), ids, play) == expected
        assert two_plays(lambda *rest: CompiledPlayer(scripts, *rest), ids, play) == expected


@pytest.mark.parametrize("seed", range(STORIES))
def test_a_story_prints_back_and_lint_names_nothing_generated(seed):
    files = random_rich_story(Random(seed))
    documents = []
    for text in files:
        documents += read_story(text.encode(), "t.story")
        printed = write_story(documents[-1].graph).encode()
        assert read_story(printed, "t.story")[0].graph == documents[-1].graph
        assert format_story(printed, "t.story") == printed
        assert format_story(text.replace("  ", "\t").encode(), "t.story") == text.encode()
    for finding in lint(documents):
        assert finding.severity == "warning" and finding.place.line > 1 and "@-" not in str(finding)
