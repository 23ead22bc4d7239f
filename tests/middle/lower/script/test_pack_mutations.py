"""Whatever is done to a pack, the outcome is a script or a diagnostic."""

from random import Random

import pytest
from mutate import mutations, restructured
from packs import EXACT, PAPYRUS, PLUGIN, compile_to, put, tree

import pexgraph
from pexgraph import Options, read_pex


def try_edits(pack, part, rng, count):
    """Damages one file of that part of the pack at a time. Returns how many of the edits compiled."""
    files, compiled = {name: data for name, data in tree(pack).items() if name.startswith(f"{part}/")}, 0
    for _ in range(count):
        name = rng.choice(sorted(files))
        is_structural = name.endswith(".json") and rng.random() < 0.8
        put(pack / name, restructured(files[name], rng) if is_structural else next(mutations(files[name], rng, 1)))
        result = pexgraph.compile(pack, rng.choice(("pex", "pex", "pex", "story")), pack.with_name("out"))
        assert result.written or result.errors
        for path in result.written:
            if path.suffix == ".pex":
                read_pex(path.read_bytes())
        compiled += result.ok
        put(pack / name, files[name])
    return compiled


@pytest.mark.parametrize("part", ["pex", "data"])
@pytest.mark.parametrize("options", [EXACT, Options(plugins=[PLUGIN])], ids=["exact", "ported"])
def test_edited_packs(options, part, tmp_path):
    compile_to(PAPYRUS / "TollBridge.pas", "ir", tmp_path / "pack", options)
    assert 0 < try_edits(tmp_path / "pack", part, Random(1), 50) < 50
