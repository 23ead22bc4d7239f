"""A play that is saved in one version goes on rightly in the next. PEXGRAPH_STORIES sets how many random ones."""

import os
from contextlib import suppress
from random import Random

import pytest
from game import Game, Hosted
from mods import build
from random_updates import expected_play, random_update

from pexgraph import StopPlay

STORIES = int(os.environ.get("PEXGRAPH_STORIES", "12"))
LENGTH = 60


def actual_play(folder, make_game, update_at, picks):
    events = []

    def note(text, options):
        if len(events) >= LENGTH:
            raise StopPlay
        events.append((text, options))
        if len(events) - 1 == update_at:
            game.load(folder / "second")
        return picks[len(events) - 1] % len(options) if options else 0

    game = make_game(folder / "first", lambda box: note(box.text, [each for each in box.buttons if each != "Continue"]))
    game.on_wait = lambda seconds: note(str(round(seconds * 1000)), [])
    with suppress(StopPlay):
        for _ in range(2):
            game.vm.call(game.script("PexGraph_t"), "Play", "t:main")
            events.append(("end", []))
    assert (game.vm.errors, game.notices) == ([], [])
    return events[:LENGTH]


@pytest.mark.parametrize("form", ["mod", "pex"])
@pytest.mark.parametrize("seed", range(STORIES))
def test_saved_plays_go_on(seed, form, tmp_path):
    rng = Random(seed)
    first, second = random_update(rng)
    for name, version in (("first", first), ("second", second)):
        result = build(tmp_path, version.source(), form, name, game="fallout4", plugin_encoding="utf-8")
        assert result.ok, result.errors
    make_game = (lambda *given: Game(*given, encoding="utf-8")) if form == "mod" else Hosted
    for update_at in rng.sample(range(30), 8):
        picks = [rng.randrange(12) for _ in range(LENGTH + 2)]
        expected = expected_play(first, second, update_at, picks, LENGTH, form == "mod")
        assert actual_play(tmp_path, make_game, update_at, picks) == expected, update_at


@pytest.mark.parametrize("seed", range(3))
def test_a_second_compile_changes_nothing(seed, tmp_path):
    first, second = random_update(Random(seed))
    seen = []
    for version in (first, second, second):
        result = build(tmp_path, version.source(), plugin_encoding="utf-8")
        seen.append({path: path.read_bytes() for path in tmp_path.glob("**/*") if path.is_file()})
    assert seen[0] != seen[1] == seen[2]
    assert not [each for each in result.diagnostics if each.code.startswith("UPDATE")]
