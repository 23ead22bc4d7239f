"""The toll bridge's port is what is kept in corpus/expected, and what docs/porting.md says of it."""

import json
import re
import shlex
from dataclasses import fields

import pytest
from golden import ROOT, assert_golden
from manual import blocks, page, rows, run, section
from packs import PAPYRUS, PLUGIN, compile_to, tree
from playing import Recorder

import pexgraph
from pexgraph import Options
from pexgraph.frontend.bindings import read_bindings
from pexgraph.middle.game.bindings import Binding
from pexgraph.middle.lift.passes.inline import policy

PAGE = "porting.md"
EXPECTED = ROOT / "corpus/expected/toll"
GRAPHS = "data/script/graphs/toll"


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toll")
    compile_to(PAPYRUS / "TollBridge.pas", "story", folder, Options(plugins=[PLUGIN], namespace="toll"))
    return folder


def test_the_golden_graphs(pack):
    graphs = tree(pack / GRAPHS)
    for name, data in graphs.items():
        assert_golden(EXPECTED / name, data.decode())
    assert tree(EXPECTED).keys() == graphs.keys()


def lines(pack, choices, **flags):
    stage = Recorder(choices)
    assert pexgraph.play(pack, stage, graph="TollBridge.Approach", flags=flags).diagnostics == []
    return [event["text"] for event in stage.events if event["event"] == "say"][1:]


def test_the_keeper_wants_five_gold(pack):
    assert lines(pack, [1, 4]) == ["Your purse is too light."]
    purse = {"game.getplayer.getitemcount.gold": 5}
    assert lines(pack, [1], **purse) == ["A bell rings across the water.", "The gate swings open."]
    assert lines(pack, [3, 1, 1, 3, 1], **purse) == ["The gate swings open."]  # the bell stays still


def test_the_walk_through(in_a_clone, tmp_path):
    for line in "".join(blocks(PAGE, "sh")).splitlines():
        run(shlex.split(line)[1:])
    assert (
        "optional inventory:take item=gold count=5" in (tmp_path / "toll" / GRAPHS / "tollbridge.pay.story").read_text()
    )


def test_the_excerpts(pack):
    written = b"".join(tree(pack).values()).decode()
    assert [block for block in blocks(PAGE, "story") if block not in written] == []
    assert [row for row in blocks(PAGE, "report")[0].splitlines() if row not in written] == []
    walk, reference = blocks(PAGE, "toml")
    assert walk == (PAPYRUS / "TollBridge.toml").read_text("utf-8")
    assert len(read_bindings(reference.encode(), PAGE)) == 6


def test_the_tables(pack):
    keys = re.findall(r'"(\w+)":', json.dumps(json.loads((pack / "porting-report.json").read_bytes())))
    assert {key for key in keys if f"`{key}`" not in section(PAGE, "The report")} == set()
    assert [field.name for field in fields(Binding) if f"`{field.name}`" not in section(PAGE, "Bindings")] == []
    budgets = [int(row[1].replace(",", "")) for row in rows(page(PAGE)) if re.fullmatch("[0-9,]{1,5}", row[1])]
    assert budgets == [value for name, value in vars(policy).items() if name.startswith("MAX_")]
