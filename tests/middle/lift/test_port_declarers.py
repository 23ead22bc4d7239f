"""Which script declares a call, as far as the given scripts and what is known of the game's can tell."""

import pytest
from porting import Port, pas

from pexgraph import read_pas
from pexgraph.middle.lift.program.hierarchy import Hierarchy
from pexgraph.middle.lift.program.outline import outline

SCRIPTS = {
    "TIF__01": ("TopicInfo", ""),
    "Door": ("Quest", ""),  # named like one of the game's
    "Base": ("ReferenceAlias", "prop Mood Int\nGreet(): RETURN None\nWave(): RETURN None"),
    "Child": ("base", "Wave(): RETURN None"),
    "Menu": ("SKI_ConfigBase", ""),
    "Actor": ("ObjectReference", "Kill(): RETURN None"),
    "Tools": ("", ""),
    "Hen": ("Egg", ""),
    "Egg": ("Hen", ""),
}


@pytest.fixture(scope="module")
def hierarchy():
    scripts = (read_pas(pas(text, name, parent).encode(), name).script for name, (parent, text) in SCRIPTS.items())
    return Hierarchy({script.name.lower(): outline(script.objects[0]) for script in scripts}, {})


@pytest.mark.parametrize(
    ("call", "in_skyrim", "later"),
    [
        ("TIF__01.GetOwningQuest", "TopicInfo", "TopicInfo"),
        ("Door.Start", "Quest", "Quest"),
        ("Door.RegisterForAnimationEvent", "Form", "ScriptObject"),
        ("child.GREET", "Base", "Base"),
        ("Child.Mood", "Base", "Base"),
        ("Child.Wave", "Child", "Child"),
        ("Child.GetOwningQuest", "Alias", "Alias"),
        ("Child.UnregisterForAnimationEvent", "Alias", "ScriptObject"),
        ("Menu.AddToggleOption", "SKI_ConfigBase", "SKI_ConfigBase"),
        ("actor.Kill", "Actor", "Actor"),
        ("actor.GetWornForm", "Actor", "Actor"),
        ("actor.RemoveItem", "ObjectReference", "ObjectReference"),
        ("weapon.HasKeyword", "Form", "Form"),
        ("Game.GetPlayer", "Game", "Game"),
        ("Tools.Missing", "Tools", "Tools"),
        ("Hen.Lay", "Hen", "Hen"),
        (".Unknown", "", ""),
    ],
)
def test_the_declarer(hierarchy, call, in_skyrim, later):
    assert [hierarchy.declarer(*call.split("."), is_later) for is_later in (False, True)] == [in_skyrim, later]


@pytest.mark.parametrize(("kind", "owner"), [("Weapon", "Form"), ("RefCollectionAlias", "ScriptObject")])
def test_a_binding_reaches_the_games_children(tmp_path, kind, owner):
    script = f"prop Thing {kind}\nRun(): CALLMETHOD Ping ::Thing_var ::NoneVar"
    bindings = f'[{owner}.Ping]\nop = "core:say"\nargs = {{ text = "Ping." }}'
    assert Port(tmp_path, script, bindings=bindings).play() == ["Ping."]
