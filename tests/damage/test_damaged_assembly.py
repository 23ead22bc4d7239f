"""A damaged .pas is refused with its place, or gives a script that every writer takes."""

from contextlib import suppress

from golden import ROOT
from mutate import damaged_text, outcomes
from packs import put
from random_scripts import random_script

import pexgraph
from pexgraph import Options, PexgraphError, read_pas, read_pex, write_pas, write_pex
from pexgraph.frontend.pas.format import format_pas
from pexgraph.middle.bytecode.games import GAMES

SCRIPTS = sorted([*ROOT.glob("corpus/papyrus/*.pas"), *ROOT.glob("corpus/lantern/Scripts/[LQ]*.pas")])
BROKEN = sorted(ROOT.glob("tests/frontend/pas/cases/*.pas"))


def sample(rng):
    if (kind := rng.random()) < 0.3:
        return write_pas(random_script(rng, rng.choice([*GAMES.values()])), rng.random() < 0.5)
    return rng.choice(BROKEN if kind < 0.4 else SCRIPTS).read_bytes()


def assembled(data):
    """Or None, if it is refused."""
    try:
        return write_pex(read_pas(data, "f").script)
    except PexgraphError:
        return None


def marks(data):
    """All that `fmt` must keep."""
    return "".join(data.decode(errors="surrogateescape").lower().split())


def trial(rng, folder):
    path = put(folder / "a.pas", data := damaged_text(sample(rng), rng))
    pex, formatted = assembled(data), None
    with suppress(PexgraphError):
        formatted = format_pas(data, "f")
    if formatted is not None:
        assert format_pas(formatted, "f") == formatted
        assert assembled(formatted) == pex and marks(formatted).count(";") == marks(data).count(";")
    if pex is None:
        return "refused"
    assert formatted is not None
    assert write_pex(read_pex(pex)) == assembled(write_pas(read_pex(pex), True)) == pex
    form, is_exact = rng.choice((("psc", False), ("ir", True), ("story", False)))
    if pexgraph.compile(path, form, folder / "out", Options(exact=is_exact)).ok and is_exact:
        assert [file.read_bytes() for file in pexgraph.compile(folder / "out", "pex", folder / "back").written] == [pex]
    return "assembled"


def test_damaged_assembly(tmp_path):
    assert outcomes(trial, 60, tmp_path) == {"refused", "assembled"}
