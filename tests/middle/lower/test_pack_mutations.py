"""Whatever is done to a pack or to bindings, the outcome is a script or a diagnostic."""

import codecs
import copy
import json
from functools import reduce
from operator import getitem
from random import Random

import pytest
from golden import ROOT
from mutate import mutations
from packs import EXACT, PAPYRUS, PLUGIN, compile_to, put, tree

import pexgraph
from pexgraph import Options, PexgraphError, read_pex
from pexgraph.frontend.bindings import read_bindings
from pexgraph.frontend.sidecar import read_sidecar

BINDINGS = b"""# every meaning
[Debug.MessageBox]
op = "core:say"
args = { speaker = "Keeper", text = "{1}" }

["Utility.Wait"]
op = "core:wait"
args = { ms = "{1*1000}" }

[ObjectReference]
GetItemCount = { reads = "items.{1}", type = "int" }
RemoveItem = { op = "shop:take", args = { what = "{1}", count = ["{2}"] }, optional = true }
Is3DLoaded = { skip = true }

[GlobalVariable]
SetValue = { writes = "g.{object}", type = "float" }
Mod = { adds = "g.{object}", type = "float", returns = "float" }

[Debug.Notification]
nothing = true
"""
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


def try_bindings(folder, rng, count):
    accepted = 0
    for data in mutations(BINDINGS, rng, count):
        try:
            read_bindings(data, "bindings.toml")
        except PexgraphError as error:
            assert all(diagnostic.place.file for diagnostic in error.diagnostics)
            continue
        accepted += 1
        options = Options(bindings=put(folder / "bindings.toml", data))
        compile_to(PAPYRUS.with_name("expected") / "papyrus/TollBridge.pex", "ir", folder / "pack", options)
        compile_to(folder / "pack", "pex", folder / "out")
    return accepted


@pytest.mark.parametrize("part", ["pex", "data"])
@pytest.mark.parametrize("options", [EXACT, Options(plugins=[PLUGIN])], ids=["exact", "ported"])
def test_edited_packs(options, part, tmp_path):
    compile_to(PAPYRUS / "TollBridge.pas", "ir", tmp_path / "pack", options)
    assert 0 < try_edits(tmp_path / "pack", part, Random(1), 50) < 50


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("script", "version", 0), 1),
        (("script", "game"), "oblivion"),
        (("script", "encoding"), "utf-16"),
        (("script", "objects", 0, "properties", 0, "flags"), 1),
        (("graphs", "papyrus:tollbridge.approach", "site"), ["TollBridge", "", "Gone", 0]),
        (("graphs", "papyrus:tollbridge.approach", "lines", "start"), 65536),
        (("graphs", "papyrus:tollbridge.approach", "calls", "Wait", "slots"), {"ms": [0, 0]}),
        (("graphs", "papyrus:tollbridge.approach", "calls", "Wait", "call"), {"op": "pex:callstatic"}),
    ],
)
def test_a_fault_in_a_sidecar_is_named_by_its_path(path, value):
    document = json.loads((ROOT / "tests/format_1/ported/pex/tollbridge.json").read_bytes())
    reduce(getitem, path[:-1], document)[path[-1]] = value
    with pytest.raises(PexgraphError) as caught:
        read_sidecar(json.dumps(document).encode(), "tollbridge.json")
    assert [(fault.code, fault.place.path) for fault in caught.value.diagnostics] == [("SIDECAR_INVALID", path)]


def test_a_number_in_a_sidecar_that_could_not_be_written_again():
    document = json.loads((ROOT / "tests/format_1/ported/pex/tollbridge.json").read_bytes())
    document["flags"]["papyrus:tollbridge.crossings"]["start"] = 2**70
    with pytest.raises(PexgraphError, match="64 bits"):
        read_sidecar(json.dumps(document).encode(), "tollbridge.json")


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_bindings_as_editors_save_them(line_end):
    saved = codecs.BOM_UTF8 + BINDINGS.replace(b"\n", line_end)
    assert read_bindings(saved, "b.toml") == read_bindings(BINDINGS, "b.toml")


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("op = “core:say”", "straight quotes"),
        ("```", "fence"),
        ("skip\xa0= true", "not an ordinary one"),
        ("skip = True", "lower case"),
        ("op = core:say", "double quotes"),
    ],
)
def test_a_slip_in_bindings_is_named(line, advice):
    with pytest.raises(PexgraphError, match=advice) as caught:
        read_bindings(f"[Debug.Trace]\n{line}\n".encode(), "b.toml")
    assert caught.value.diagnostics[0].place.line == 2


def test_damaged_bindings(tmp_path):
    assert 0 < try_bindings(tmp_path, Random(1), 100) < 100
