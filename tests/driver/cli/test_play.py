"""The `play` command, and the examples of its pages in the manual."""

import json
import re
import shlex
from functools import partial
from pathlib import Path
from random import Random
from textwrap import dedent

import pytest
from click.testing import CliRunner
from golden import ROOT
from mutate import mutations

import pexgraph
from pexgraph import PexgraphError, Stage
from pexgraph.cli import console
from pexgraph.cli.app import cli
from pexgraph.cli.terminal import TerminalStage
from pexgraph.commands import play as playing
from pexgraph.loading.lookup import find_graph
from pexgraph.runtime.player import StopPlay

MENU = 'choice\n* "A" -> start if key else disable "Locked"\n* "B" -> start\n* "C" continue\n"out"\nend'


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command, typed="", color=False):
    return CliRunner().invoke(cli, shlex.split(command), typed, catch_exceptions=False, color=color)


def play(text, options="", typed="", color=False):
    Path("t.story").write_text(f"graph t:main\n== start\n{text}", "utf-8")
    return run(f"play t.story {options}", typed, color)


def events(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(("page", "name"), [("playing", "inn"), ("in-game", "well"), ("exploring", "inn")])
def test_the_manuals_examples(page, name):
    blocks = re.findall(r"```(\w*)\n(.*?) *```", (ROOT / f"docs/{page}.md").read_text("utf-8"), re.DOTALL)
    variables = {}
    for kind, block in blocks:
        if kind == "story":
            Path(f"{name}.story").write_text(block)
        elif kind == "play":
            Path("ferry.play").write_text(block)
        elif kind == "console":
            for command, expected in re.findall(r"\$ pexgraph (.*)\n([^$]*)", dedent(block)):
                assert run(command).output == expected
        elif kind == "python":
            exec(block, variables)
        elif kind == "papyrus":
            header = Path(f"Data/Source/Scripts/PexGraph_{name}.psc").read_text()
            assert set(re.findall(r"Story\.(\w+)", block)) < set(re.findall(r"(?:Function|Property) (\w+)", header))
    assert "console" in dict(blocks)


@pytest.mark.parametrize("form", ["pex", "pas"])
def test_the_ferry_plays_alike_compiled(form):
    source = shlex.quote(str(ROOT / "corpus/ferry"))
    assert run(f"compile {source} --to {form} -o out --game fallout4").exit_code == 0
    for seed in range(4):
        typed = "".join(f"{number}\n" for number in Random(seed).choices("1234f", k=400))
        options = f"--json --seed {seed} --set nerve={seed} --set has_key=true"
        expected, actual = (run(f"play {given} {options}", typed) for given in (source, "out"))
        assert (actual.stdout, actual.stderr) == (expected.stdout, "")
        assert "Eight days" in actual.stdout


def test_choices_run_out_and_are_then_typed():
    result = play(MENU, "--choose 2", "1\nx\n9\nf\n 3 \r\n")
    for words in (
        "1. A (Locked)",
        "Option 1 is not open.",
        "Type a number from 1 to 3",
        "No flag is set.",
        "> 3\n\nout",
    ):
        assert words in result.stdout
    assert result.exit_code == 0


def test_a_greyed_option_with_no_hint_is_explained_in_english():
    menu = MENU.replace(' "Locked"', "")
    assert "1. A (Condition not met)" in play(menu, "--choose 3").stdout
    assert events(play(menu, "--choose 3 --json"))[0]["text"] == "条件未达成"  # what the engine shows
    run("compile t.story --to pex -o out")
    assert "1. A (Condition not met)" in run("play out --choose 3").stdout


def test_skipped_papyrus_goes_by_its_name_and_line():
    steps = ["callstatic Game GetPlayer ::temp0 line=4", "propget Gold self ::temp1", "cast ::temp2 ::temp1 line=5"]
    shown = play("".join(f"optional pex:{step}\n" for step in steps) + "optional x:y n=1").stdout
    assert "[skipped Game.GetPlayer, line 4]\n[skipped Gold]\n[skipped pex:cast, line 5]\n[skipped x:y n=1]" in shown


@pytest.mark.parametrize(("number", "was_asked", "is_listed"), [(12, True, True), (13, True, False), (13, False, True)])
def test_the_last_flags_do_not_push_the_ending_off_a_terminal(number, was_asked, is_listed, monkeypatch, capsys):
    monkeypatch.setenv("LINES", "24")
    flags = {f"t:f{at}": at for at in range(number)}
    stage = TerminalStage()
    stage._is_terminal = True
    stage.begin("t:main", lambda: flags)
    if was_asked:
        stage.show_question([], "")
    stage.finish(flags, None)
    shown = capsys.readouterr().out
    assert ("t:f0 = 0" in shown, f"{number} flags are set" in shown) == (is_listed, not is_listed)


def test_quitting_is_no_fault():
    result = play(f"set n = 1\n{MENU}", "--json", "q\n")
    assert (result.exit_code, events(result)[-1]) == (0, {"event": "end", "flags": {"t:n": 1}})


@pytest.mark.parametrize(
    ("text", "options", "code"),
    [
        (MENU, "", "PLAY_NO_ANSWER"),
        (MENU, "--choose 1", "PLAY_BAD_CHOICE"),
        (MENU, "--choose 4", "PLAY_BAD_CHOICE"),
        (MENU, "--graph mian", "GRAPH_NOT_FOUND"),
        ("set u:x = 1, v:x = 1", "--set x=2", "PLAY_SET_AMBIGUOUS"),
        ("wait 60000\n-> start", "", "PLAY_SILENT_LOOP"),
        ('"again"\n-> start', "", "PLAY_ENDLESS"),
        ("x:y", "", "SCRIPT_UNKNOWN_COMMAND"),
    ],
)
def test_a_fault_is_explained_and_the_end_event_still_comes(text, options, code, monkeypatch):
    monkeypatch.setattr(console, "MAX_LINES_IN_A_ROW", 3)
    result = play(text, f"--json {options}")
    assert (result.exit_code, events(result)[-2:]) == (
        1,
        [{"event": "fault", "code": code}, {"event": "end", "flags": {}}],
    )
    assert f"error {code}" in result.stderr
    assert len(events(result)) <= 5


def test_set_reads_values_and_warns_of_unknown_flags():
    values = "--set Gold=2.0 --set t:b=True --set c=-.5 --set d=a=b --set 'e=\"7\"' --set u:f= --set golf=1e999"
    result = play("set gold += 1, toggle b", f"--json {values} --choose 1")
    flags = {"t:b": False, "t:c": -0.5, "t:d": "a=b", "t:e": "7", "t:gold": 3, "t:golf": "1e999", "u:f": ""}
    assert (result.exit_code, result.stdout) == (0, json.dumps({"event": "end", "flags": flags}) + "\n")
    assert result.stderr.count("PLAY_SET_UNKNOWN") == 5
    assert "did you mean 'gold'" in result.stderr
    assert "PLAY_CHOICES_LEFT" in result.stderr


@pytest.mark.parametrize("options", ["--choose 0", "--choose 1,-2", "--set gold", "--set =1", "--seed x"])
def test_a_wrong_call(options):
    assert play("end", options).exit_code == 2


DRAWS = 'choice\n* "Roll"\n* "Rest"\n  end\n-> one weight 1\n-> two weight 1000000\n'
DRAWS += '== one\n"one"\n-> start\n== two\n"two"\n-> start'


@pytest.mark.parametrize("answers", ["1,-1,1,1,-1,2", "roll,-1,roll,roll,-1,rest", "'1 -1 1' --choose 1 --choose -1,2"])
def test_a_negative_answer_decides_a_draw_and_the_others_are_left_to_chance(answers):
    result = play(DRAWS, f"--json --seed 1 --choose {answers}")
    assert [event["text"] for event in events(result) if event["event"] == "say"] == ["one", "two", "one"]
    assert result.exit_code == 0


@pytest.mark.parametrize(
    ("answers", "status", "said"), [("1,-3", 1, "no open edge number 3"), ("-1,1", 2, "-1 is for a draw")]
)
def test_a_draw_that_does_not_fit(answers, status, said):
    result = play(DRAWS, f"--choose {answers}")
    assert result.exit_code == status and said in result.stderr


def test_text_is_styled_and_cannot_drive_the_terminal():
    text = '"\\u001b]0;x": ["a\\u001b[2J\\r\\u009b\\n", bold danger "b"]\n'
    text += 'set `\\u0007` = "\\u009b"\noptional x:y {"\\u001b": 1}'
    shown = play(text, color=True).stdout
    assert "a\\x1b[2J\\r\\x9b\n  \x1b[31m\x1b[1mb\x1b[0m" in shown
    assert re.sub(r"\x1b\[\d+m|\n", "", shown).isprintable()
    assert play(text, "--json").stdout.isascii()


def test_what_a_compiled_story_cannot_do_is_refused():
    play("set n += 1\n-> u:far#start\ngraph u:far\n== start\nend")
    run("compile t.story --to pex -o out")
    assert run("play out").exit_code == 0
    assert "PLAY_SET_TYPE" in run("play out --set n=1.5").stderr
    assert "PLAY_SET_TYPE" in run("play out --set n=many").stderr
    assert run("play . --set n=1.5").stdout.endswith("t:n = 2.5\n")  # the source is there too
    assert "the script PexGraph_u, which is not in the files given" in run("play out/PexGraph_t.pex").stderr


def test_a_damaged_compiled_story_gives_a_result(monkeypatch):
    monkeypatch.setattr(playing, "CompiledPlayer", partial(playing.CompiledPlayer, max_silent_steps=1000))

    class Impatient(Stage):
        lines = 0

        def say(self, speaker, text, voice):
            self.lines += 1
            if self.lines > 20:
                raise StopPlay

    play(f'set n += 1, s = "a", f = 0.5\n"in"\nwait 5\nbg none\n{MENU}')
    run("compile t.story --to pex -o out")
    began = 0
    for data in mutations(Path("out/PexGraph_t.pex").read_bytes(), Random(4), 150):
        Path("out/PexGraph_t.pex").write_bytes(data)
        result = pexgraph.play("out/PexGraph_t.pex", Impatient(), pexgraph.Options(exact=True), flags={"s": "A"})
        assert result.graph or result.errors
        began += bool(result.graph)
    assert began


def test_scripts_need_a_function_unless_there_is_one_script():
    folder = ROOT / "corpus/papyrus"
    options = pexgraph.Options(exact=True)
    (fault,) = pexgraph.play(folder, Stage(), options).errors
    assert (fault.code, "dockingbay.depart" in fault.remedy) == ("PLAY_NO_GRAPH", True)
    assert pexgraph.play(folder, Stage(), options, graph="DockingBay.Depart").graph == "papyrus:dockingbay.depart"
    assert pexgraph.play(folder / "DockingBay.pas", Stage(), options).graph.startswith("papyrus:dockingbay.")


IDS = ["a:main", "b:main", "a:Side", "a:side", "a:only", "papyrus:_camp.menu_root", "papyrus:a/b.run"]


@pytest.mark.parametrize(
    ("wanted", "found"),
    [("b:main", 1), ("Side", 2), ("A:ONLY", 4), ("_Camp.Menu_Root", 5), ("A:B.Run", 6)],
)
def test_a_graph_is_found(wanted, found):
    assert find_graph(wanted, IDS) == IDS[found]


@pytest.mark.parametrize(
    ("wanted", "words"),
    [("main", "one of a:main, b:main"), ("olny", "did you mean 'only'"), ("_Camp", "choose papyrus:_camp.menu_root")],
)
def test_a_graph_is_not_found(wanted, words):
    with pytest.raises(PexgraphError, match=words):
        find_graph(wanted, IDS)
