"""corpus/lantern, which is the first mod that anyone adapts."""

import pytest
from adapting import adapted
from golden import ROOT, assert_golden
from lantern_mod import lantern

import pexgraph

MOD, EXPECTED = ROOT / "corpus/lantern", ROOT / "corpus/expected/lantern"
TO_THE_BARROW = "Talk to Hedda", "Why is it so dark?", "I'll fetch it.", "Go to the barrow"
TO_THE_QUESTION = *TO_THE_BARROW, "Talk to Orm", "The village wants its lantern back.", "Use the lantern"


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    return adapted(MOD, tmp_path_factory.mktemp("lantern") / "story", namespace="lantern")


def test_the_plugin_is_as_it_is_built():
    assert_golden(MOD / "Lantern.esp", lantern())


def test_the_scripts_are_clean():
    assert pexgraph.check(MOD / "Scripts").diagnostics == []
    assert pexgraph.fmt(MOD / "Scripts", check=True).ok


def test_the_story_is_as_it_is_kept(story):
    for name, data in story.files.items():
        assert_golden(EXPECTED / name, data.decode())
    kept = {path.relative_to(EXPECTED).as_posix() for path in EXPECTED.rglob("*.story")}
    assert kept == story.files.keys(), "delete those that adapt no longer writes"


def test_nothing_is_lost_or_assumed(story):
    report = story.report
    assert report["gaps"] == report["assumed"] == report["world"] == []
    assert report["total"]["in_mod"] == report["total"]["in_story"] == report["total"]["reached"]
    assert [(quest["title"], quest["was_completed"]) for quest in report["quests"]] == [("Eleven Pages", True)]
    story.assert_compiles()


def test_the_hub_offers_only_what_can_be_done(story):
    assert story.play().options == ["Talk to Hedda", "Read the journal", "Stop"]
    assert story.play(*TO_THE_BARROW[:-1]).offers == ["Talk to Hedda", "Go to the barrow"]
    assert story.play(*TO_THE_BARROW).offers == ["Talk to Orm"]
    assert story.play(*TO_THE_QUESTION, "Think about it").offers == ["Talk to Hedda", "Talk to Orm", "Use the lantern"]


def test_the_journal_has_the_latest_entry_and_the_open_objective(story):
    assert story.play(*TO_THE_BARROW, "Read the journal").last == [
        "Eleven Pages: I have found the lantern. A dead man is reading by it.",
        "Objective: Ask for the lantern back",
    ]


@pytest.mark.parametrize(
    ("answer", "stage", "last_word", "entry"),
    [
        ("Carry it down to the village", 100, "Hedda: They'll be able to.", "He is on page one."),
        ("Leave it where it is", 110, "Hedda: No. From the beginning.", "I found the ditch again."),
    ],
)
def test_each_ending(story, answer, stage, last_word, entry):
    play = story.play(*TO_THE_QUESTION, answer)
    assert "Orm: Once it's finished, I've no reason to be up." in play.lines
    assert play.last[-3] == last_word
    assert play.last[-2].endswith(entry)
    assert play.last[-1] == "Quest completed: Eleven Pages"
    assert play.flags["stage.lanternpages"] == stage
    assert play.offers == []
