"""Whole scripts as source, and `compile --to psc`."""

import re
from random import Random

import pytest
from assembling import function, script
from golden import ROOT, assert_golden
from packs import EXACT, PAPYRUS, assembled, put, tree
from random_scripts import random_script

import pexgraph
from pexgraph import Options, write_psc
from pexgraph.middle.bytecode.games import FALLOUT4, GAMES
from pexgraph.middle.bytecode.script import ScriptObject

EXPECTED = ROOT / "corpus/expected/source"


def test_the_corpus_of_all_three_games(tmp_path):
    result = pexgraph.compile(PAPYRUS, "psc", tmp_path)
    assert (result.diagnostics, len(result.written)) == ([], 3)
    for path in result.written:
        assert_golden(EXPECTED / path.name, path.read_bytes())


def test_an_exact_pack_gives_the_same_source(tmp_path):
    assert pexgraph.compile(PAPYRUS, "story", tmp_path / "pack", EXACT).ok
    assert pexgraph.compile(tmp_path / "pack", "psc", tmp_path / "out").diagnostics == []
    assert tree(tmp_path / "out") == {path.name: path.read_bytes() for path in EXPECTED.glob("*.psc")}


def test_declarations():
    getter = function("get", "RETURN 3.0", "Float", "", "")
    declarations = f""".userFlags 66\n.docString "Has a }} in it\\\\"\n.autoState Idle
        .variableTable\n.variable ::Gold_var Int\n.userFlags 2\n.initialValue 5\n.endVariable\n.endVariableTable
        .propertyTable\n.property Gold Int auto\n.userFlags 1\n.autoVar ::Gold_var\n.endProperty
        .property Pi Float\n{getter}\n.endProperty\n.endPropertyTable"""
    functions = [
        function("::remote_Actor_OnDeath", "NOOP", params="sender Actor", variables=""),
        function(
            "OnInit", 'CALLMETHOD SendCustomEvent self ::NoneVar "mod:door_Rang" None', variables="::NoneVar None"
        ),
        function("Fast native static", "", "Other#Pair[]", variables=""),
    ]
    made = script("Mod:Door objectreference", *functions, game=FALLOUT4, declarations=declarations, states={"Idle": ""})
    made.user_flags, warnings = [("hidden", 0), ("conditional", 1)], []
    assert [line for line in write_psc(made, (), warnings).decode().splitlines() if line] == [
        "ScriptName Mod:Door extends ObjectReference Native Conditional",
        "; Has a } in it\\ ;",
        "Int Property Gold = 5 Auto Hidden Conditional",
        "Float Property Pi = 3.0 AutoReadOnly",
        "CustomEvent Rang",
        "Event Actor.OnDeath(Actor sender)",
        "EndEvent",
        "Other:Pair[] Function Fast() Global Native",
        "Event OnInit()",
        '    SendCustomEvent("Rang", None)',
        "EndEvent",
        "Auto State Idle",
        "EndState",
    ]
    assert [each.message for each in warnings] == [
        "the user flags 0x40 have no name in the file, and are left out, in Mod:Door"
    ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_other_given_scripts_show_which_casts_are_the_compilers(jobs, tmp_path, monkeypatch):
    monkeypatch.setattr("pexgraph.workers._WORTH_PROCESSES", 0)
    run = function(
        "Run",
        "CAST ::temp0 kid; CALLMETHOD Go self ::NoneVar ::temp0",
        "None",
        "kid child",
        "::temp0 base, ::NoneVar None",
    )
    put(tmp_path / "in/Door.pex", script("Door", run))
    for call in ("Go(kid as base)", "Go(kid)"):
        assert pexgraph.compile(tmp_path / "in", "psc", tmp_path / "out", Options(jobs=jobs)).diagnostics == []
        assert call in (tmp_path / "out/Door.psc").read_text()
        put(tmp_path / "in/Child.pex", script("Child Base"))


def test_a_custom_event_is_declared_for_another_scripts_sake(tmp_path):
    listen = function("Run", 'CALLMETHOD RegisterForCustomEvent self ::NoneVar k "base_Rang"')
    for made in (script("Base", game=FALLOUT4), script("Child Base", listen, game=FALLOUT4)):
        put(tmp_path / f"in/{made.name}.pex", made)
    assert pexgraph.compile(tmp_path / "in", "psc", tmp_path / "out").diagnostics == []
    sources = tree(tmp_path / "out")
    assert b"CustomEvent Rang" in sources["Base.psc"] and b'(k, "Rang")' in sources["Child.psc"]


def test_which_functions_are_events():
    calls = "CALLMETHOD OnMyWay self ::NoneVar; CALLMETHOD OnInit self ::NoneVar"
    functions = [function(name, calls) for name in ("OnInit", "ontimer", "OnShipDock", "OnMyWay", "Online")]
    events = re.findall(r"^Event (\w+)", write_psc(script("Door", *functions, game=FALLOUT4)).decode(), re.MULTILINE)
    assert events == ["OnInit", "OnShipDock", "ontimer"]


def test_a_property_with_a_variable_of_another_name_is_warned_of():
    declarations = """.variableTable\n.variable store Int\n.endVariable\n.endVariableTable
        .propertyTable\n.property Gold Int auto\n.autoVar store\n.endProperty\n.endPropertyTable"""
    write_psc(script("Door", declarations=declarations), (), warnings := [])
    assert 'Gold keeps its value in "store"' in warnings[0].message


def test_an_authors_source_is_not_overwritten(tmp_path):
    theirs = put(tmp_path / "Source/Door.psc", "ScriptName Door ; with my comments")
    result = pexgraph.compile(put(tmp_path / "Door.pex", assembled()), "psc", tmp_path / "Source")
    assert result.diagnostics and theirs.read_text() == "ScriptName Door ; with my comments"


def test_an_edit_of_our_source_is_kept(tmp_path):
    source, out = put(tmp_path / "Door.pex", assembled("RETURN 1")), tmp_path / "out"
    (written,) = pexgraph.compile(source, "psc", out).written
    written.write_bytes(b"; mine\r\n" + written.read_bytes().replace(b"\n", b"\r\n"))
    assert pexgraph.compile(put(source, assembled("RETURN 2")), "psc", out).ok
    assert written.read_bytes().startswith(b"; mine\r\n") and b"Return 2\r\n" in written.read_bytes()


def test_text_keeps_its_bytes(tmp_path):
    made = assembled('RETURN "Grüße"', returns="String")
    made.encoding = "cp1252"
    result = pexgraph.compile(put(tmp_path / "Door.pex", made), "psc", tmp_path / "out")
    assert [each.code for each in result.diagnostics] == ["TEXT_UNDECODED"]
    assert 'Return "Grüße"'.encode("cp1252") in result.written[0].read_bytes()


def test_each_object_of_a_file_gets_a_source(tmp_path):
    made = assembled()
    made.objects.append(ScriptObject("Latch"))
    assert pexgraph.compile(put(tmp_path / "Door.pex", made), "psc", tmp_path / "out").ok
    assert sorted(tree(tmp_path / "out")) == ["Door.psc", "Latch.psc"]


def test_a_story_gives_its_whole_source(tmp_path):
    for _ in range(2):
        result = pexgraph.compile(ROOT / "corpus/ferry", "psc", tmp_path)
        assert [each.code for each in result.diagnostics] == ["PSC_INEXACT", "LANG_KEY_IN_SCRIPT"]
    assert sorted(tree(tmp_path)) == ["PexGraphHost.psc", "PexGraph_ferry.psc"]
    assert 'PexGraphHost.Say("Boatman", ' in (tmp_path / "PexGraph_ferry.psc").read_text()


def test_any_script_that_a_file_can_hold_has_a_source_and_a_page(tmp_path):
    for seed in range(60):
        made = random_script(Random(seed), [*GAMES.values()][seed % len(GAMES)])
        assert write_psc(made).count(b"ScriptName ") >= len(made.objects)
        put(tmp_path / f"in/{seed}.pex", made)
    assert pexgraph.view(tmp_path / "in", tmp_path / "page.html", EXACT).written
