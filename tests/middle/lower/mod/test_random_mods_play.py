"""A story plays the same on the player and as a mod. PEXGRAPH_STORIES sets how many random ones of each kind."""

import os
import re
from contextlib import suppress
from random import Random

import pytest
from game import Game, scripts_in
from golden import ROOT
from mods import Follower, Transcript
from random_rich_stories import random_rich_story
from random_stories import random_story
from shapes import assert_compilers_shape

import pexgraph
from pexgraph import Options, PexgraphError, Player, StopPlay, read_story, write_ir
from pexgraph.middle.bytecode.check import find_faults

STORIES = int(os.environ.get("PEXGRAPH_STORIES", "20"))
WORDS = ["the", "100%", "lamp.", "%s", "naïve", "\\n", "雨が降る。" * 3, "unquestionably", "%.0f"]


def assert_plays_alike(documents, folder, game_name, seed):
    result = pexgraph.compile(
        folder / "story", "mod", folder / "Data", Options(game=game_name, plugin_encoding="utf-8")
    )
    assert result.ok, result.errors
    for script in scripts_in(folder / "Data"):
        assert find_faults(script) == []
        for _, function in script.functions():
            assert_compilers_shape(function)
    for turn in range(3):
        player = Player(
            documents, stage := Transcript(Random(turn), 30), random=Random(turn).random, max_silent_steps=1500
        )
        graph_id, outcome = Random(f"{seed} {turn}").choice(documents).graph["id"], "end"
        try:
            player.play(graph_id)
        except StopPlay:
            outcome = "left"
        except PexgraphError as error:
            outcome = error.diagnostics[0].code
        if outcome == "PLAY_SILENT_LOOP":
            continue
        game = Game(folder / "Data", reader := Follower(stage.events), Random(turn).random, encoding="utf-8")
        game.on_wait = reader
        home = next(
            each for each in game.quest[1:] if game.vm.call(each, "FirstGraph").startswith(graph_id.split(":")[0] + ":")
        )
        with suppress(StopPlay):
            game.vm.call(home, "Play", graph_id)
        stops = [re.search(r"\((\w+)\)", notice)[1] for notice in game.notices]
        assert (reader.done, stops or ["left" if reader.has_left else "end"]) == (len(stage.events), [outcome])
        assert game.vm.errors == []
        found, written = flags_of(game), {flag: value for flag, value in player.flags.items() if "@-" not in flag}
        assert found.keys() == written.keys()
        assert all(pytest.approx(value) in found[flag] for flag, value in written.items())


def flags_of(game):
    """Those that are set, each with a value for every type that it can hold, as another script would read them."""
    found = {}
    for instance in game.quest:
        own = game.vm.find_class(instance.type).object.properties
        is_set = {
            each.doc.split()[1]: game.vm.get(instance, each.name) for each in own if each.doc.startswith("Whether")
        }
        for each in own:
            if is_set.get(flag := each.doc.partition(" ")[0]):
                found.setdefault(flag, []).append(game.vm.get(instance, each.name))
    return found


def lengthened(text, rng):
    """Some texts outgrow a button or a box, and some menus a page."""

    def longer(match):
        is_option = text[text.rfind("\n", 0, match.start()) : match.start()].lstrip().startswith("*")
        return (
            match[0][:-1] + " " + " ".join(rng.choices(WORDS, k=rng.choice([0, 0, 5, 7 if is_option else 200]))) + '"'
        )

    def wider(match):
        clauses = [" once", " if b0", " if not b1 once", " if b1 once else disable", " if b0 else disable", ""]
        more = (
            f'{match[1]}  * "more {at}"{clause}\n'
            for at, clause in enumerate(rng.choices(clauses[: rng.randint(2, 6)], k=12))
        )
        return match[0] + "".join(more) * (rng.random() < 0.3)

    return re.sub(r"(?m)^( *)choice.*\n", wider, re.sub(r'"line \d+"', longer, text))


@pytest.mark.parametrize("seed", range(STORIES))
def test_rich_stories(seed, tmp_path):
    (tmp_path / "story").mkdir()
    rng, documents = Random(seed), []
    for at, text in enumerate(random_rich_story(rng)):
        (path := tmp_path / f"story/{at}.story").write_text(lengthened(text, rng), "utf-8")
        documents += read_story(path.read_bytes(), str(path))
    assert_plays_alike(documents, tmp_path, ["skyrim", "fallout4"][seed % 2], seed)


@pytest.mark.parametrize("seed", range(STORIES))
def test_plain_graphs(seed, tmp_path):
    (tmp_path / "story").mkdir()
    documents = random_story(Random(seed))
    for at, document in enumerate(documents):
        for edge in document.graph["edges"]:
            edge["to"] = edge["to"].replace("s:gone", "gone:graph")
        (tmp_path / f"story/{at}.json").write_bytes(write_ir(document.graph))
    assert_plays_alike(documents, tmp_path, ["skyrim", "fallout4"][seed % 2], seed)


@pytest.mark.parametrize("name", ["ferry", "light"])
def test_the_corpus(name, tmp_path):
    (tmp_path / "story").mkdir()
    documents = []
    for path in sorted((ROOT / "corpus" / name).glob("*.story")):
        (tmp_path / "story" / path.name).write_bytes(path.read_bytes())
        documents += read_story(path.read_bytes(), path.name)
    assert_plays_alike(documents, tmp_path, "skyrim", name)
