"""Whatever is done to a pack, the outcome is a script or a diagnostic."""

import copy
import json
from random import Random

import pytest
from mutate import mutations
from packs import EXACT, PAPYRUS, PLUGIN, compile_to, put, tree

import pexgraph
from pexgraph import Options, read_pex

ODD = [None, True, 0, 1, -1, 3, 255, 65536, 2**31, 2**70, 0.5, 1e300, "", "x", "a:b", "a#b", [], {}, [[]], {"a": None}]


def spots(data):
    """Each (container, key) in JSON data."""
    waiting = [data]
    for container in waiting:
        for key in container if isinstance(container, dict) else range(len(container)):
            yield container, key
            if isinstance(container[key], dict | list):
                waiting.append(container[key])


def restructured(data, rng):
    """Valid JSON with a value or two removed, repeated, renamed or replaced."""
    document = json.loads(data)
    for _ in range(rng.choice((1, 1, 2))):
        everywhere = list(spots(document))
        (container, key), (other, other_key) = rng.choice(everywhere), rng.choice(everywhere)
        alike = [c[k] for c, k in everywhere if k == key and type(c[k]) is type(container[key])]
        change = rng.choice(("remove", "odd", "borrow", "alike", "alike", "repeat"))
        if change == "remove":
            del container[key]
        elif change == "repeat" and isinstance(container, list):
            container.insert(key, copy.deepcopy(container[key]))
        elif change == "repeat":
            container[str(other_key)] = copy.deepcopy(container[key])
        else:
            values = {"odd": ODD, "borrow": [other[other_key]], "alike": alike}[change]
            container[key] = copy.deepcopy(rng.choice(values))
    return json.dumps(document).encode()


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
