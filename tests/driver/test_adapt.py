"""What `adapt` takes for a mod, what it leaves in its folder, and what it reports."""

import os
import shutil
import subprocess
import sys
from random import Random

import pytest
from adapting import Mod, Story, adapted, codes, either, put, say, spoken_by
from archives import ba2, bsa
from editing import replace_in
from golden import ROOT
from mutate import mutations
from plugins import COMPRESSED, LOCALISED, Ref, field, message, record, string_tables, u32
from quest_records import COMPLETES, START_UP, entry, fallout4, skyrim, stage

import pexgraph
from pexgraph import Options

LANTERN = ROOT / "corpus/lantern"
USE = "Use lever"


@pytest.fixture
def mod(tmp_path):
    return Mod(tmp_path)


def telling(*words, editor_id="Errand", game=skyrim):
    """A plugin with no master, whose story opens with those journal entries."""
    return game.plugin(game.quest(0x800, editor_id, stage(10, *map(entry, words), flags=START_UP)), masters=[])


def opening(story):
    return [line.removeprefix("Journal: ") for line in story.play().lines]


def test_every_plugin_at_the_top_is_adapted_unless_one_is_picked(tmp_path):
    files = {"A.esp": telling("A."), "B.ESL": telling("B."), "Optional/C.esp": telling("C.")}
    folder = put(tmp_path / "mod", files)
    assert sorted(opening(adapted(folder, tmp_path / "all"))) == ["A.", "B."]
    assert opening(adapted(folder, tmp_path / "picked", plugins=["b.esl"])) == ["B."]
    assert opening(adapted(folder / "Optional/C.esp", tmp_path / "named")) == ["C."]


def test_a_picked_plugin_that_is_not_there_is_an_error(tmp_path):
    result = pexgraph.adapt(
        put(tmp_path / "mod", {"A.esp": telling("A.")}), tmp_path / "out", Options(plugins=["B.esp"])
    )
    assert (codes(result), result.written) == (["FILE_UNREADABLE"], [])


def test_the_files_may_be_in_a_data_folder(mod, tmp_path):
    mod.lever("lever", say("Click."))
    mod.folder = tmp_path / "download/DATA"
    assert adapted(mod.write().parent, tmp_path / "out").play(USE).last == ["Click."]


def test_of_twins_one_is_adapted(tmp_path):
    folder = put(tmp_path / "mod", {"A.esm": telling("Once."), "A.esp": telling("Once.")})
    assert opening(adapted(folder, tmp_path / "out", ["ADAPT_PLUGIN_TWICE"])) == ["Once."]


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        ({"Scripts/A.pas": ""}, "ADAPT_NO_PLUGIN"),
        ({"A.esp": "not a plugin at all, but text"}, "PLUGIN_"),
        ({}, "FILE_"),
    ],
)
def test_with_no_plugin_nothing_is_written(tmp_path, files, fault):
    result = pexgraph.adapt(put(tmp_path / "mod", files), tmp_path / "out")
    assert [error.code.startswith(fault) for error in result.errors] == [True]
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("game", "archive", "pack"), [(skyrim, "Mod.bsa", bsa), (fallout4, "Mod - Main.ba2", ba2)])
def test_scripts_come_from_archives_unless_they_are_loose_too(tmp_path, game, archive, pack):
    mod = Mod(tmp_path, game)
    mod.lever("lever", say("Packed."))
    mod.lever("bell", say("Packed."))
    texts = {name: mod.files.pop(name) for name in ("Scripts/LeverScript.pas", "Scripts/BellScript.pas")}
    packed = {name[:-3] + "pex": pexgraph.read_pas(text.encode(), name).script for name, text in texts.items()}
    mod.files[archive] = pack({name: pexgraph.write_pex(script) for name, script in packed.items()})
    mod.files["Scripts/BellScript.pas"] = texts["Scripts/BellScript.pas"].replace("Packed.", "Loose.")
    assert mod.adapt().play(USE, "Use bell").lines == ["Packed.", "Loose."]
    one_by_one = adapted([mod.folder / "Mod.esp", mod.folder / archive], tmp_path / "named")
    assert one_by_one.play(USE, "Use bell").lines == ["Packed.", "Packed."]


def test_a_master_gives_names_and_messages_and_is_not_adapted(mod, tmp_path):
    mod.topic(mod.quest(), mod.line("Hail.", when=[spoken_by(0x900)]), subtype="HELO")
    mod.lever("bell", "CALLMETHOD Show $Note i", Note=("Message", Ref(0x901)))
    war = skyrim.quest(0x902, "War", stage(10, entry("War."), flags=START_UP))
    master = skyrim.plugin(skyrim.npc(0x900, "Jarl", "The Jarl"), message(0x901, "Locked", "Locked."), war, masters=[])
    del mod.files["Skyrim.esm"]
    without = mod.adapt(["ADAPT_MASTER_MISSING"])
    assert "Skyrim.esm" in without.result.diagnostics[0].message
    assert without.play(without.play().offers[0]).last[0].endswith(": Hail.")
    assert any("skyrim.esm" in cause.lower() for cause in without.causes("gaps"))
    story = mod.adapt(plugins=[put(tmp_path / "game", {"Skyrim.esm": master}) / "Skyrim.esm"])
    assert story.play("Talk to The Jarl", "Use bell").lines == ["The Jarl: Hail.", "Locked."]
    assert story.report["plugins"] == ["Mod.esp"]


def test_a_patch_s_records_replace_those_of_its_master(tmp_path):
    patch = skyrim.plugin(skyrim.quest(0x800, "Errand", stage(10, entry("New."), flags=START_UP)), masters=["Z.esp"])
    assert opening(adapted(put(tmp_path / "mod", {"A.esp": patch, "Z.esp": telling("Old.")}), tmp_path / "out")) == [
        "New."
    ]


def test_a_localised_plugin_has_the_words_of_the_language_asked_for(mod, tmp_path):
    ada = mod.add(skyrim.npc, "Ada", u32(1))
    quest = mod.quest(stage(10, entry(u32(2)), flags=START_UP))
    mod.branch(quest, u32(3), mod.line(u32(4), when=[spoken_by(ada)]))
    mod.files["Mod.esp"] = mod.plugin(flags=LOCALISED)
    bare = pexgraph.adapt(mod.write(), tmp_path / "bare")
    assert bare.ok and bare.diagnostics
    assert "2" in opening(Story(tmp_path / "bare", bare, "papyrus"))[0]
    for language, words in {"English": ("Begun.", "Well?", "Yes."), "French": ("Commencé.", "Alors ?", "Oui.")}.items():
        tables = {"STRINGS": {1: "Ada", 3: words[1]}, "DLSTRINGS": {2: words[0]}, "ILSTRINGS": {4: words[2]}}
        mod.files |= string_tables("Mod", language, **tables)
    assert mod.adapt().play("Talk to Ada", "Well?").lines == ["Journal: Begun.", "Ada: Yes."]
    assert mod.adapt(plugin_language="French").play("Talk to Ada", "Alors ?").lines == [
        "Journal: Commencé.",
        "Ada: Oui.",
    ]


def damaged(tmp_path, files):
    result = pexgraph.adapt(put(tmp_path / "mod", files), tmp_path / "out", Options(namespace="t"))
    assert result.ok, [*map(str, result.diagnostics)]
    story = Story(tmp_path / "out", result, "t")
    story.assert_sound()
    return story, [*map(str, result.diagnostics)]


def test_a_damaged_record_is_named_and_the_rest_goes_on(tmp_path):
    good = skyrim.quest(0x800, "Good", stage(10, entry("Sound."), flags=START_UP))
    short = record("QUST", 0x801, "Short", field("CTDA", b"abc"))
    packed = record("QUST", 0x802, "Packed", field("FULL", "Packed"), flags=COMPRESSED)[:-6] + bytes(6)
    story, warnings = damaged(tmp_path, {"Mod.esp": skyrim.plugin(short, packed, good, masters=[])})
    assert opening(story) == ["Sound."]
    assert len(warnings) == 2
    assert all("Mod.esp" in own and form in own for own, form in zip(warnings, ("801", "802"), strict=True))


def test_a_plugin_that_is_cut_off_gives_what_it_has(tmp_path):
    quests = [skyrim.quest(0x800 + n, f"Q{n}", stage(10, entry(f"Entry {n}."), flags=START_UP)) for n in range(2)]
    data = skyrim.plugin(*quests, message(0x900, "Note", "Lost."), masters=[])
    story, warnings = damaged(tmp_path, {"Mod.esp": data[:-10]})
    assert opening(story) == ["Entry 0.", "Entry 1."]
    assert ["Mod.esp" in own for own in warnings] == [True]


def test_a_damaged_script_is_named_and_is_a_gap(mod):
    mod.lever("lever", say("Click."))
    mod.thing("box", {"Broken": {}})
    story, warnings = damaged(
        mod.root, {"Mod.esp": mod.plugin(), "Scripts/Broken.pex": b"\xfa\x57\xc0\xde\3"} | mod.files
    )
    assert story.play(USE).last == ["Click."]
    assert (
        ["Broken.pex" in own for own in warnings] == ["broken" in own.lower() for own in story.causes("gaps")] == [True]
    )


def test_no_damage_raises_or_gives_a_story_that_does_not_check(tmp_path):
    folder, written = tmp_path / "mod", 0
    assert pexgraph.compile(LANTERN / "Scripts", "pex", folder / "Scripts").ok
    for at, data in enumerate(mutations((LANTERN / "Lantern.esp").read_bytes(), Random(1), 8)):
        result = pexgraph.adapt(put(folder, {"Lantern.esp": data}), tmp_path / str(at))
        assert result.written or result.errors
        if result.written:
            written += 1
            assert [*map(str, pexgraph.check(tmp_path / str(at)).errors)] == []
    assert written > 3


class Updated:
    """A mod that is adapted, edited and adapted again."""

    def __init__(self, root):
        self.root, self.quest = root, root / "out/quests/errand.story"
        self.adapt("One.", "Two.", "Three.", "Four.", "Five.")
        replace_in(self.quest, "One.", "Mine.")

    def adapt(self, *words, force=False, **named):
        folder = put(self.root / "mod", {"Mod.esp": telling(*words, **named)})
        result = pexgraph.adapt(folder, self.root / "out", Options(namespace="t", force=force))
        return Story(self.root / "out", result, "t")


def test_adapting_again_keeps_edits_and_merges_updates(tmp_path):
    mod = Updated(tmp_path)
    same = mod.adapt("One.", "Two.", "Three.", "Four.", "Five.")
    assert (codes(same.result), opening(same)[0]) == ([], "Mine.")
    merged = mod.adapt("One.", "Two.", "Three.", "Four.", "Last.")
    assert (codes(merged.result), opening(merged)) == (["PACK_MERGED"], ["Mine.", "Two.", "Three.", "Four.", "Last."])


def test_a_conflict_keeps_the_edit_until_it_is_forced(tmp_path):
    mod = Updated(tmp_path)
    story = mod.adapt("First.", "Two.", "Three.", "Four.", "Five.")
    assert (codes(story.result), opening(story)[0]) == (["PACK_CONFLICT"], "Mine.")
    story = mod.adapt("First.", "Two.", "Three.", "Four.", "Five.", force=True)
    assert (story.result.ok, opening(story)[0]) == (True, "First.")
    assert any(b"Mine." in path.read_bytes() for path in (tmp_path / "out/.pexgraph/backups").rglob("*.story"))


def test_stale_files_go_unless_they_were_edited_or_are_the_writer_s(tmp_path):
    mod = Updated(tmp_path)
    put(tmp_path / "out", {"mine.story": 'graph t:mine\n== start\n"Mine."\n'})
    story = mod.adapt("One.", "Two.", "Three.", editor_id="Chore")
    assert codes(story.result) == ["PACK_EDIT_STRANDED"]
    assert {"quests/chore.story", "quests/errand.story"} <= story.files.keys()
    mod.quest.unlink()
    story = mod.adapt("One.", "Two.", "Three.", editor_id="Task")
    assert [name for name in story.files if "/" in name or name == "mine.story"] == ["mine.story", "quests/task.story"]


def test_the_story_may_be_written_inside_the_mod_s_folder(tmp_path):
    folder = put(tmp_path, {"Mod.esp": telling("One.")})
    assert adapted(folder, folder / "story").files == adapted(folder, folder / "story").files


def test_the_command_gives_the_same_files_whatever_the_hash_seed(tmp_path):
    folder = shutil.copytree(LANTERN, tmp_path / "mod")
    for name in ("TollBridge.esp", "TollBridge.pas"):
        shutil.copy(ROOT / "corpus/papyrus" / name, folder / "Scripts" if name.endswith(".pas") else folder)

    def run(seed):
        command = [sys.executable, "-m", "pexgraph", "adapt", folder, "-o", tmp_path / seed]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, check=True, capture_output=True)
        paths = [*(tmp_path / seed).rglob("*.story"), *(tmp_path / seed).glob("adapting-report.*")]
        return {path.relative_to(tmp_path / seed): path.read_bytes() for path in paths}

    first = run("1")
    assert len(first) > 5
    assert run("2") == first


def test_the_report_counts_words_and_gives_places(mod):
    quest = mod.quest(stage(10, entry("It is done.", flags=COMPLETES)), name="Cat")
    mod.quest(stage(10, entry("No end."), flags=START_UP), editor_id="Endless", name="Dog")
    mod.branch(quest, "Any news?", mod.line("None at all.", "Sorry.", when=[mod.says(mod.actor("Ada"))]))
    mod.message("Nobody ever shows this.")
    asks = either("CALLMETHOD IsLocked self b", say("Stuck."), say("Click."))
    mod.lever("lever", f"NOOP; CALLMETHOD Show $Note i; {asks}", Note=("Message", Ref(0x901)))
    story = mod.adapt()
    report = story.report
    figures = {
        own["kind"]: [own[key]["words"] for key in ("in_mod", "in_story", "reached")] for own in report["by_kind"]
    }
    assert figures == {"dialogue": [4, 4, 4], "player's words": [2, 2, 2], "journal": [5, 5, 5], "messages": [4, 0, 0]}
    assert report["total"]["in_mod"] == {"lines": 6, "words": 15}
    assert "11 of 15 words" in story.result.summary
    quests = [(own["title"], own["can_complete"], own["was_completed"]) for own in report["quests"]]
    assert quests == [("Cat", True, True), ("Dog", False, False)]
    (gap,), (assumed,), (flag,) = report["gaps"], report["assumed"], report["world"]
    assert "# TODO" in story.line_at(gap["story"])
    assert gap["origin"].startswith("LeverScript") and gap["origin"].endswith("2")
    assert assumed["cause"] in story.line_at(assumed["story"])
    assert "Errand" in assumed["origin"] and "000800" in assumed["origin"]
    assert story.line_at(flag["story"]).startswith(f"var {flag['flag']} ")
    assert "LeverScript" in flag["origin"]
    markdown = (story.folder / "adapting-report.md").read_text("utf-8")
    assert all(row["story"] in markdown for row in (gap, assumed, flag))
    assert story.play(story.play(graph="unused").options[0], graph="unused").lines == ["Nobody ever shows this."]
    assert {path.relative_to(story.folder).as_posix() for path in story.result.written} == {
        *story.files,
        *("adapting-report.md", "adapting-report.json"),
    }


def test_an_edited_story_at_the_top_that_has_gone_stale_is_named(tmp_path):
    mod = Updated(tmp_path)
    record = tmp_path / "out/.pexgraph/record.json"  # as if the earlier version had needed one more file
    replace_in(record, '"quests/errand.story"', '"world-2.story"')
    mod.quest.rename(stale := tmp_path / "out/world-2.story")
    stale.write_text('graph t:world-2\n== start\n"Mine."\n')
    (warning,) = mod.adapt("One.").result.diagnostics
    assert (warning.code, warning.place.file) == ("PACK_EDIT_STRANDED", str(stale))
    assert "still part of the story" in warning.message and "Mine." in stale.read_text()
