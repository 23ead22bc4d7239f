"""The files that are kept beside a story: its lock file, and its playthroughs."""

from golden import ROOT
from mutate import damaged_text, outcomes, restructured
from packs import put

import pexgraph

FERRY, LIGHT = ROOT / "corpus/ferry", ROOT / "corpus/light"
CUES = ["@graph report", "@set coins = 3", "@pick 2", "@draw 2", "@not the", "@closed a", "@expect coins >= 3", "@end"]


def lock_trial(rng, folder):
    for path in FERRY.glob("*.story"):
        put(folder / "story" / path.name, path.read_bytes())
    data = rng.choice((restructured, restructured, damaged_text))((FERRY / "ferry.pexgraph.lock").read_bytes(), rng)
    lock, form = put(folder / "story/ferry.pexgraph.lock", data), rng.choice(("mod", "mod", "pex"))
    if not (first := pexgraph.compile(lock.parent, form, folder / "out")).ok:
        assert {error.place.file for error in first.errors} == {str(lock)} and lock.read_bytes() == data
        return "refused"
    assert [*map(str, pexgraph.check(folder / "out").errors)] == []
    kept = lock.read_bytes()
    assert [*map(str, pexgraph.compile(lock.parent, form, folder / "out").errors)] == [] and lock.read_bytes() == kept
    return "used"


def playthroughs_trial(rng, folder):
    for number in range(20):
        lines = rng.choice(sorted(LIGHT.glob("playthroughs/*.play"))).read_text("utf-8").split("\n")
        for cue in rng.sample(CUES, rng.randrange(3)):
            lines.insert(rng.choice((0, rng.randrange(len(lines)))), cue)
        put(folder / f"{number}.play", damaged_text("\n".join(lines).encode(), rng))
    result = pexgraph.run_playthroughs([*sorted(LIGHT.glob("*.story")), folder])
    assert len(result.passed + result.failed) == 20
    assert {error.place.file for error in result.errors} == set(result.failed)
    return bool(result.passed and result.failed)


def test_damaged_lock_files(tmp_path):
    assert outcomes(lock_trial, 15, tmp_path) == {"refused", "used"}


def test_damaged_playthroughs(tmp_path):
    assert True in outcomes(playthroughs_trial, 8, tmp_path)
