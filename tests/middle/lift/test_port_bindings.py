"""A porter's own bindings, and the report that says which to write."""

import pytest
from packs import codes, put
from porting import IF, STOPS, Port, pas, run

import pexgraph
from pexgraph import Options

SPEAK = '[MyMod.Speak]\nop = "core:say"\nargs = { speaker = "{1}", text = "{2}" }'
SPEAKS = 'Run(): CALLSTATIC MyMod Speak ::NoneVar "Ada" "Hello."'
SOUND = '[Sound.Ring]\nop = "audio:play"\nargs = { cue = "sfx/{object}", volume = "{1*100}" }\n'
RINGS = 'prop Bell Sound\nRun(): CALLMETHOD Ring ::Bell_var ::NoneVar 0.5 | SAY "Done."'
FAVOUR = """
[MyMod]
GetFavour = { reads = "favour.{1}", type = "int" }
SetFavour = { writes = "favour.{1}", type = "int" }
AddFavour = { adds = "favour.{1}", type = "int" }
"""
FAVOURS = """
    Run(): CALLSTATIC MyMod SetFavour ::NoneVar "Ada" 2 | CALLSTATIC MyMod AddFavour ::NoneVar "Ada" 3
        | CALLSTATIC MyMod GetFavour ::i "ada" | COMPAREEQ ::b ::i 5 | JUMPF ::b done | SAY "Friend." | done:
"""
LOGS = 'Run(): CALLSTATIC Debug Notification ::NoneVar "debug" | CALLSTATIC Debug MessageBox ::NoneVar "Hello."'


def test_a_binding_that_matches_no_call_is_warned_of(tmp_path):
    script, bindings = (
        put(tmp_path / "Door.pas", pas(SPEAKS)),
        put(tmp_path / "b.toml", SPEAK.replace("Speak", "Speek")),
    )
    result = pexgraph.compile(script, "ir", tmp_path / "out", Options(bindings=bindings))
    assert [(d.code, d.remedy) for d in result.diagnostics] == [("BINDINGS_UNUSED", "did you mean 'speak'?")]


def test_a_call_becomes_a_core_instruction(tmp_path):
    port = Port(tmp_path, SPEAKS, bindings=SPEAK)
    port.play()
    assert port.events[0] == {"event": "say", "speaker": "Ada", "text": "Hello."}
    assert (port.status(), port.verify().errors) == ("core", [])


def test_an_edit_to_a_bound_argument_carries_over(tmp_path):
    port, heard = Port(tmp_path, SPEAKS, bindings=SPEAK), []
    port.edit("Ada", "Bea")
    run(port.script_back(), natives={"MyMod.Speak": lambda *args: heard.append(args)})
    assert heard == [("Bea", "Hello.")]


@pytest.mark.parametrize(
    ("more", "status", "shown"), [("optional = true", "plays", "Done."), ("", "provider", "SCRIPT_UNKNOWN_COMMAND")]
)
def test_a_call_becomes_an_extension_instruction(tmp_path, more, status, shown):
    port = Port(tmp_path, RINGS, bindings=SOUND + more)
    step = port.graph()["nodes"]["start"]["body"][0]
    assert (step["op"], step["args"]) == ("audio:play", {"cue": "sfx/bell", "volume": 50})
    assert (port.status(), port.play(), port.verify().errors) == (status, [shown], [])


def test_an_edit_to_a_scaled_argument_carries_over(tmp_path):
    port, heard = Port(tmp_path, RINGS, bindings=SOUND), []
    port.edit("volume=50", "volume=25")
    natives = {"Sound.Ring": lambda _, volume: heard.append(volume)}
    run(port.script_back(), natives=natives, properties={"Bell": pexgraph.GameObject("Sound")})
    assert heard == [0.25]


def test_calls_become_a_flag(tmp_path):
    port = Port(tmp_path, FAVOURS, bindings=FAVOUR)
    assert (port.status(), port.play(), port.flags) == ("core", ["Friend."], {"favour.ada": 5})
    assert port.verify().errors == []


def test_a_skipped_call_is_optional_and_comes_back(tmp_path):
    port = Port(tmp_path, LOGS, bindings="[Debug.Notification]\nskip = true")
    assert (port.status(), port.play(), port.verify().errors) == ("plays", ["Hello."], [])
    assert run(port.script_back(), natives={"Debug.MessageBox": len})[0] == ["debug"]


def test_skip_frees_a_call_of_another_script(tmp_path):
    text, gate = 'prop Keeper Gate\nRun(): CALLMETHOD Log ::Keeper_var ::NoneVar | SAY "Done."', 'Log(): SAY "debug"'
    assert Port(tmp_path / "plain", text, Gate=gate).status() == "provider"
    assert Port(tmp_path / "bound", text, bindings="[Gate.Log]\nskip = true", Gate=gate).play() == ["Done."]


def test_a_call_bound_to_nothing_is_gone_for_good(tmp_path):
    port = Port(tmp_path, LOGS, bindings="[Debug.Notification]\nnothing = true")
    assert (port.status(), port.play(), port.verify().errors) == ("core", ["Hello."], [])
    assert run(port.script_back(["PORT_DROPPED_CALL"]), natives={"Debug.MessageBox": len})[0] == []


def test_the_scripts_own_function_can_be_bound(tmp_path):
    text = 'Run(): CALLMETHOD Tell self ::NoneVar "Hello."\nTell(String line): CALLSTATIC UI Show ::NoneVar line'
    port = Port(tmp_path, text, bindings='[door.TELL]\nop = "core:say"\nargs = { text = "{1}" }')
    assert (port.play(), port.verify().errors) == (["Hello."], [])


def test_a_binding_reaches_the_games_subtypes(tmp_path):
    bindings = '[ObjectReference.Say]\nop = "core:say"\nargs = { speaker = "{object}", text = "{1}" }'
    port = Port(tmp_path, 'prop Guard Actor\nRun(): CALLMETHOD Say ::Guard_var ::NoneVar "Halt."', bindings=bindings)
    assert (port.play(), port.events[0]["speaker"], port.verify().errors) == (["Halt."], "guard", [])


def test_a_bound_line_that_is_not_constant_is_required(tmp_path):
    port = Port(tmp_path, 'Run(String line): CALLSTATIC MyMod Speak ::NoneVar "Ada" line', bindings=SPEAK)
    assert port.status() == "provider"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[MyMod.Speak]\nop = “core:say”", "straight quotes"),
        ("[MyMod.Speak]\nskip = True", "lower case"),
        ("[MyMod.Speak]\nskpi = true", "skip"),
        ("[MyMod.Speak]\nskip = true\nnothing = true", "exactly one"),
        ('[MyMod.Speak]\nreads = "mood"', "needs its type"),
        ('[MyMod.Speak]\nreads = "my:mood"\ntype = "int"', "leave out the namespace"),
        ('[MyMod.Speak]\nop = "core:choice"', "message = true"),
        ('[MyMod.Speak]\nop = "core:say"\nargs = { txt = "{2}" }', "txt"),
        ('[MyMod.Speak]\nop = "core:set"', "writes"),
        ("[MyMod.Speak]\nskip = true\n[mymod.speak]\nskip = true", "twice"),
    ],
)
def test_bad_bindings_are_refused(tmp_path, text, said):
    options = Options(bindings=put(tmp_path / "bindings.toml", text))
    result = pexgraph.compile(put(tmp_path / "Door.pas", pas(SPEAKS)), "ir", tmp_path / "pack", options)
    assert set(codes(result)) == {"BINDINGS_INVALID"}
    assert said in "".join(error.message + error.remedy for error in result.errors)
    assert result.written == []


def test_bindings_as_notepad_saves_them(tmp_path):
    assert Port(tmp_path, SPEAKS, bindings="\ufeff" + SPEAK.replace("\n", "\r\n")).play() == ["Hello."]


def test_a_binding_for_the_wrong_script_is_warned_of(tmp_path):
    (unused,) = Port(tmp_path, SPEAKS, bindings=SPEAK.replace("MyMod", "MyMdo")).result.diagnostics
    assert (unused.code, unused.remedy.lower()) == ("BINDINGS_UNUSED", "name the table [mymod.speak]")


@pytest.mark.parametrize(
    ("code", "bindings", "cause"),
    [
        ('CALLSTATIC MyMod Speak ::NoneVar "Ada" line', SPEAK, "argument 2 is known only when the script runs"),
        ('CALLSTATIC MyMod Speak ::NoneVar "Ada"', SPEAK, "it has no argument 2"),
        ('CALLSTATIC MyMod Speak ::NoneVar "Ada" 5', SPEAK, "the instruction would be invalid"),
        (f'CALLSTATIC MyMod Speak ::b "Ada" "Hi."{IF}', SPEAK, "the script reads its result"),
        ("CALLSTATIC MyMod SetFavour ::NoneVar line 1", FAVOUR, "constants, or properties that nothing writes"),
        ("CALLMETHOD Ring bell ::NoneVar 0.5", SOUND, "a property that nothing writes"),
        ("PROPGET Ring bell ::i | CAST ::b ::i" + IF, SOUND, "it is a property"),
    ],
)
def test_a_binding_that_does_not_fit_says_why(tmp_path, code, bindings, cause):
    result = Port(tmp_path, f"Run(String line, Sound bell): {code}", bindings=bindings).result
    (message,) = (d.message for d in result.diagnostics if d.code == "BINDINGS_NOT_APPLIED")
    assert cause in message and "on source line 1" in message


@pytest.mark.parametrize(("template", "key"), [("{2}", "mymod:hello"), ("mymod:line.{1}", "mymod:line.Ada")])
def test_a_text_may_be_a_key_with_placeholders(port, template, key):
    bindings = f'[MyMod.Speak]\nop = "core:say"\nargs = {{ text = {{ key = "{template}" }} }}'
    made = port(SPEAKS.replace("Hello.", "mymod:hello"), bindings=bindings)
    assert made.graph()["nodes"]["start"]["body"][0]["args"] == {"text": {"key": key}}
    assert (made.status(), made.result.diagnostics, made.report["missingKeys"]) == ("core", [], [key])


def test_a_flag_can_be_raised_as_a_stage_is(port):
    bindings = '[MyMod.Promote]\nraises = "rank"\ntype = "int"'
    made = port("Run(): CALLSTATIC MyMod Promote ::NoneVar 3 | CALLSTATIC MyMod Promote ::NoneVar 2", bindings=bindings)
    assert (made.play(), made.flags) == ([], {"rank": 3, "rank.done.3": True, "rank.done.2": True})


def test_a_call_can_be_required(port):
    assert port(SPEAKS, bindings="[MyMod.Speak]\nrequire = true").play() == [STOPS]
