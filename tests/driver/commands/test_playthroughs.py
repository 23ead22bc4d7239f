"""`test`, and the playthroughs that `play --record` writes."""

from random import Random

import pytest
from click.testing import CliRunner
from exploring import saved
from golden import ROOT
from random_hubs import random_hub_story

import pexgraph
from pexgraph.cli.app import cli
from pexgraph.middle.limits import MAX_PLAYTHROUGH_BYTES

STORY = """graph t:main
var coins = 2
var name = "Old Tom"
== bar
Keeper: "Evening."
"It’s “late”."
choice "What now?"
  * "Pay, and go" if coins >= 3 else disable "Too dear"
    end
  * "Sing #2"
    set coins += 1
    shuffle "Applause." | "Silence."
  * "Wait"
  * "Wait"
    -> gone#away
  * "Refuse to sing" if coins > 9
  * "Wait for 10 days" if coins > 9
-> bar
"""


def outcome(tmp_path, text):
    (saved(tmp_path, STORY) / "a.play").write_bytes(text.encode())
    return pexgraph.run_playthroughs(tmp_path)


def test_the_corpus():
    result = pexgraph.run_playthroughs(ROOT / "corpus/light")
    assert (result.summary, result.diagnostics) == ("2 of 2 playthroughs passed", [])


@pytest.mark.parametrize(
    "text",
    [
        'keeper: evening\nit\'s "LATE"\nWhat now\n> sing #2\nApplause\n@expect coins = 3\n> Pay, and go\n@end',
        '\ufeff# Saved on Windows\r\n\r\n  Keeper: "Evening."  \r\n>"Sing #2"\r\n@Expect coins==3 # why\r\n',
        "＞ #2\n＠draw 2\nSilence\n@not Applause\n＠expect t:coins ＝ 3\n// done",
        '@set coins = 5\n@expect name = "Old Tom"\n> pay\n@end\n@expect coins > 4',
        "@graph main#bar\n@closed pay\n@closed Refuse\n@pick 3\nEvening\n@expect name != Tom",
    ],
)
def test_what_passes(text, tmp_path):
    result = outcome(tmp_path, text)
    assert (result.diagnostics, len(result.passed)) == ([], 1)


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("Keeper: Evenin, all.", 1, "it says: Keeper: Evening."),
        ("late\nEvening", 2, "not after the line above"),
        ("Evening\nEvening", 2, "not after the line above"),
        ("> Sing #2\nSilence", 2, "does not say this here"),
        ('* "Sing #2"', 1, "begin the line with >"),
        ("@not evening", 1, "the story says: Keeper: Evening."),
        ("> Pay", 1, "greyed: Too dear"),
        ("> Sing #2\n@closed Pay", 2, "'Pay, and go' is open"),
        ("\n> Swing #2", 2, "did you mean 'Sing #2'"),
        ("> Sing", 1, "more than one option"),
        ("> Refuse", 1, "this option is hidden"),
        ("> ing #2", 1, "no option here says"),
        ("@closed 0 days", 1, "no option here says"),
        ("@closed to sing\n@closed sing", 2, "'Sing #2' is open"),
        ("Even", 1, "does not say this here"),
        ("@not Keeper: vening\n@not KEEPER: evening", 2, "the story says"),
        ("@expect coins != three", 1, "a value of that type"),
        ("> Wait", 1, "more than one option"),
        ("@pick 9", 1, "cannot be picked"),
        ("> Sing #2\n@pick 4", 2, "PLAY_DEAD_LINK"),
        ("> Sing #2\n@draw 3", 2, "no open edge number 3"),
        ("@draw 1", 1, "draws nothing more"),
        ("@expect coins < 2", 1, "t:coins is 2"),
        ("@expect coins", 1, "t:coins is 2"),
        ("@expect cions != 1", 1, "did you mean 'coins'"),
        ("@set cions = 1\nEvening", None, "did you mean 'coins'"),
        ("@end", 1, "has not ended"),
        ("> Sing #2\n> Pay\n> Sing #2", 3, "has ended before this"),
        ("> Sing #2\n@exepct coins", 2, "did you mean '@expect'"),
        ("@expect name = Old Tom", 1, '@expect name = "Old Tom"'),
        ("@expect name > Tom", 1, "only numbers"),
        ('@expect name = "a\\q"', 1, "backslash"),
        ("Evening\n>", 2, "not complete"),
        ("@draw 0", 1, "as in: @draw 2"),
        ("> Sing #2\n@set coins = 1", 2, "put it first"),
        ("@end\n> Sing #2", 2, "nothing happens after @end"),
        ("# nothing yet", None, "picks and expects nothing"),
    ],
)
def test_what_fails(text, line, said, tmp_path):
    result = outcome(tmp_path, text)
    (error,) = result.diagnostics
    assert (error.place.file, error.place.line) == (*result.failed, line) and said in str(error)


def test_words_of_a_language_without_spaces_and_of_one_speaker(tmp_path):
    saved(tmp_path, '船夫：「三枚铜钱。」\nTom: "Well, that is handsome."\nchoice\n  * "付钱过河"')
    (tmp_path / "a.play").write_text("船夫：铜钱\nTom: handsome\n@not 船夫: handsome\n> 过河\n@end", "utf-8")
    assert pexgraph.run_playthroughs(tmp_path).diagnostics == []


def test_one_failure_does_not_stop_the_others(tmp_path):
    (tmp_path / "B.PLAY").write_text("Evening")
    assert outcome(tmp_path, "Morning").summary == "1 of 2 playthroughs passed"


def test_both_a_story_and_playthroughs_are_needed(tmp_path):
    outcome(tmp_path, "Evening")
    for name, said in (("0.story", "no .play file"), ("a.play", "no story")):
        assert said in pexgraph.run_playthroughs(tmp_path / name).errors[0].message
    assert "pexgraph test" in pexgraph.check(tmp_path / "a.play").errors[0].remedy and pexgraph.check(tmp_path).ok


def test_a_playthrough_past_the_limit(tmp_path):
    (error,) = outcome(tmp_path, "#" * (MAX_PLAYTHROUGH_BYTES + 1)).errors
    assert (error.code, error.message) == ("FILE_TOO_LARGE", "the file is larger than the limit of 4 MiB")


def record(folder, *options, typed=""):
    return CliRunner().invoke(cli, ["play", str(folder), "--record", str(folder / "a.play"), *options], typed)


def test_recording(tmp_path):
    assert record(saved(tmp_path, STORY), "--choose", "1").exit_code == 1 and not (tmp_path / "a.play").exists()
    assert record(tmp_path, "--choose", "3,sing,-2,pay", "--set", "name=a b").exit_code == 0
    kept = (tmp_path / "a.play").read_text("utf-8")
    assert kept == (
        '@set name = "a b"\n@pick 3\n> Sing #2\n@draw 2\n> Pay, and go\n@expect coins = 3\n@expect name = "a b"\n@end\n'
    )
    assert record(tmp_path, "--choose", "3").exit_code == 2 and (tmp_path / "a.play").read_text("utf-8") == kept


def test_whatever_is_recorded_passes(tmp_path):
    for seed in range(20):
        (folder := tmp_path / str(seed)).mkdir()
        saved(folder, random_hub_story(rng := Random(seed)))
        played = record(folder, "--seed", str(seed), typed="\n".join(rng.choices("1234", k=12)) + "\nq\n")
        faults = [error.code for error in pexgraph.run_playthroughs(folder).diagnostics]
        assert faults == ["PLAY_NO_OPTION"] * played.exit_code, seed
