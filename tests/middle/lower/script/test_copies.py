"""An edit to a function warns of the inlined copies that it leaves as they were."""

import json
import shutil

import pytest
from golden import ROOT
from packs import GRAPHS, codes, compile_to, edit_json, put
from playing import Recorder
from porting import Port

import pexgraph

STALE = "PORT_COPY_STALE"
DOOR = """
    prop Knocks Int
    Greet(): IADD ::Knocks_var ::Knocks_var 1 | COMPAREGT ::b ::Knocks_var 3 | JUMPF ::b done | SAY "Hello." | done:
    Relay(): SAY "Wait." | CALLMETHOD Greet self ::NoneVar
    Run(): CALLMETHOD Greet self ::NoneVar | SAY "Well?"
    Knock(): CALLMETHOD Relay self ::NoneVar | SAY "So."
    Alone(): SAY "Nobody calls me."
"""


@pytest.fixture
def port(tmp_path):
    return Port(tmp_path, DOOR)


def stale(result):
    return [diagnostic.message for diagnostic in result.diagnostics if diagnostic.code == STALE]


def said(pack):
    return stale(pexgraph.check(pack))


@pytest.mark.parametrize(("old", "new"), [("Hello.", "Hail."), ("> 3", "> 4"), ("+= 1", "+= 2")])
def test_the_warning_names_each_graph_with_a_copy_even_by_way_of_a_tail_call(port, old, new):
    port.edit(old, new, "door.greet")
    (warning,) = [diagnostic for diagnostic in pexgraph.check(port.pack).diagnostics if diagnostic.code == STALE]
    assert "Door.Greet was edited, but not its copies in papyrus:door.knock, papyrus:door.run," in warning.message
    assert (warning.severity, warning.place.file) == ("warning", str(port.path("door.greet")))


@pytest.mark.parametrize("form", ["pex", "pas"])
def test_compile_warns(port, tmp_path, form):
    port.edit("Hello.", "Hail.", "door.greet")
    assert codes(compile_to(port.pack, form, tmp_path / "out")) == [STALE]


def test_play_warns_and_plays_the_old_way(port):
    port.edit("Hello.", "Hail.", "door.greet")
    stage = Recorder([])
    assert codes(pexgraph.play(port.pack, stage, graph="door.run", flags={"door.knocks": 5})) == [STALE]
    assert [event["text"] for event in stage.events if event["event"] == "say"] == ["Hello.", "Well?"]


def test_copies_that_were_edited_too_are_not_named(port):
    for graph, left in (("door.greet", "door.knock, papyrus:door.run,"), ("door.run", "in papyrus:door.knock,")):
        port.edit("Hello.", "Hail.", graph)
        assert left in said(port.pack)[0]
    port.edit("Hello.", "Hail.", "door.knock")
    assert said(port.pack) == []


def test_a_copy_that_nothing_leads_to_any_more_is_not_named(port):
    port.edit("Hello.", "Hail.", "door.greet")
    port.edit("-> Greet~1/start", "-> door.greet#start")
    assert "door.run" not in said(port.pack)[0]


def test_a_version_for_a_state_has_copies_of_its_own(tmp_path):
    port = Port(tmp_path, DOOR + 'Shut.Greet(): SAY "Go away."')
    port.edit("Go away.", "Begone.", "door.greet@shut")
    (message,) = said(port.pack)
    assert "Shut" in message
    assert "papyrus:door.run" in message


def test_other_edits_do_not_warn(port):
    assert said(port.pack) == []
    port.edit("Nobody", "No one", "door.alone")
    port.edit("Well?", "Yes?")
    assert said(port.pack) == []


def test_a_graph_that_is_only_written_differently_is_not_edited(port, tmp_path):
    port.edit("== start\n", "# A comment.\n\n==   start\n", "door.greet")
    put(port.path("door.greet"), "\ufeff" + port.story("door.greet").replace("\n", "\r\n"))
    assert said(port.pack) == []
    compile_to(port.pack, "ir", tmp_path / "ir")
    path = tmp_path / "ir" / GRAPHS / "door.greet.json"
    graph = json.loads(path.read_bytes())
    graph["nodes"] = dict(reversed(graph["nodes"].items()))
    put(path, json.dumps(graph, sort_keys=False, indent=7))
    assert said(tmp_path / "ir") == []
    put(path, path.read_text().replace("Hello.", "Hail."))
    assert len(said(tmp_path / "ir")) == 1


def as_release_1(sidecar):
    for note in sidecar["graphs"].values():
        note.pop("digest", None)
        for inlined in note.get("inlined", ()):
            del inlined["copies"]


@pytest.mark.parametrize(
    ("old", "new"), [("Hello.", "Hail."), ("> 3", "> 4"), ("+= 1", "+= 2"), ("== start\n", '== start\n"New."\n')]
)
def test_without_digests_an_edit_shows_against_the_notes_or_the_copy(port, old, new):
    edit_json(port.pack / "pex/door.json", as_release_1)
    assert said(port.pack) == []
    port.edit(old, new, "door.greet")
    assert "Door.Greet was edited, but not its copies in papyrus:door.run," in said(port.pack)[0]


def test_a_pack_of_release_1(tmp_path):
    pack = shutil.copytree(ROOT / "tests/format_1/ported", tmp_path / "pack")
    assert said(pack) == []
    toggle = pack / GRAPHS / "tollbridge.toggle.story"
    put(toggle, toggle.read_text("utf-8").replace("== do-78\n", '== do-78\n"Done."\n'))
    (message,) = said(pack)
    assert "TollBridge.Toggle was edited, but not its copies in papyrus:tollbridge.showcustomsmenu," in message
