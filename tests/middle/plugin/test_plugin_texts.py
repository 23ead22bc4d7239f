"""The encoding of a plugin's text, from the options to the player and back."""

import json
import pickle
from dataclasses import replace

import pytest
from click.testing import CliRunner
from packs import codes, compile_to, put, tree
from playing import Recorder
from plugins import GET_ITEM_COUNT, Raw, Ref, button, condition, glob, message
from porting import mod, pas

import pexgraph
from pexgraph import Options, read_pex
from pexgraph.cli.app import cli


@pytest.fixture
def door(tmp_path):
    """A script that says a line of its own, and then shows the plugin's message."""

    def write(text, line=b"Hi", *buttons, records=(), code="", **properties):
        run = f'Run(): SAY "LINE" | CALLMETHOD Show ::Menu_var ::i | {code}'
        script = (
            pas(f"prop Menu Message\nprop Title String\nprop Key GlobalVariable\n{run}").encode().replace(b"LINE", line)
        )
        ask = message(0x800, "Ask", text + b"\0", *buttons)
        plugin = mod(ask, *records, Door={"Menu": Ref(0x800), **properties})
        return put(tmp_path / "Door.pas", script), put(tmp_path / "Mod.esp", plugin)

    return write


def play(files, options=None):
    stage = Recorder([1])
    result = pexgraph.play(files[0], stage, replace(options or Options(), plugins=[files[1]]), graph="Door.Run")
    assert result.ok
    return [event["text"] for event in stage.events if "text" in event], result


def about_plugin(result):
    return [item for item in result.diagnostics if item.place.file.endswith("Mod.esp")]


CHOICES = [
    ({}, "utf-8", "cp1252"),
    ({"encoding": "utf-8"}, "utf-8", "utf-8"),
    ({"encoding": "cp1251"}, "cp1251", "cp1251"),
    ({"plugin_encoding": "cp1251"}, "utf-8", "cp1251"),
    ({"encoding": "cp1252", "plugin_encoding": "UTF8"}, "cp1252", "utf-8"),
    ({"plugin_language": "English"}, "utf-8", "cp1252"),
    ({"plugin_language": "german"}, "utf-8", "utf-8"),
    ({"plugin_language": "russian", "encoding": "cp1251"}, "cp1251", "cp1251"),
]
WORDS = {"utf-8": "Tür, дверь, 門", "cp1252": "It\u2019s closed, Café", "cp1251": "Закрыто"}


@pytest.mark.parametrize(("given", "script", "plugin"), CHOICES, ids=str)
def test_scripts_and_plugins_each_have_their_encoding(door, given, script, plugin):
    files, expected = door(WORDS[plugin].encode(plugin), WORDS[script].encode(script)), [WORDS[script], WORDS[plugin]]
    shown, result = play(files, pickle.loads(pickle.dumps(Options(**given))))
    assert (shown, result.diagnostics) == (expected, [])
    flags = [word for name, value in given.items() for word in (f"--{name.replace('_', '-')}", value)]
    command = ["play", str(files[0]), "--plugin", str(files[1]), "--graph", "Door.Run", "--json", "-j1", *flags]
    events = map(json.loads, CliRunner().invoke(cli, command, catch_exceptions=False).stdout.splitlines())
    assert [event["text"] for event in events if "text" in event] == expected


@pytest.mark.parametrize("given", [{"plugin_encoding": "utf-16"}, {"plugin_encoding": ""}, {"plugin_language": "a/b"}])
def test_an_option_that_makes_no_sense_is_refused(given):
    with pytest.raises(ValueError, match=f"'{next(iter(given.values()))}' is not a"):
        Options(**given)


@pytest.mark.parametrize(
    ("text", "options", "code", "words"),
    [
        ("Tür".encode(), Options(), "TEXT_GARBLED", "read as cp1252, but seems to be UTF-8: TÃ¼r"),
        ("\u201cHi\u201d".encode(), Options(), "TEXT_GARBLED", "seems to be UTF-8"),
        ("Дверь".encode(), Options(encoding="cp1251"), "TEXT_GARBLED", "read as cp1251, but seems to be UTF-8"),
        ("Закрыто".encode("cp1251"), Options(), "TEXT_GARBLED", "seems to be in another alphabet"),
        (b"Caf\xe9", Options(encoding="utf-8"), "TEXT_UNDECODED", "not valid utf-8"),
        (b"Caf\xe9", Options(plugin_language="french"), "TEXT_UNDECODED", "not valid utf-8"),
        (b"long " * 40 + b"end\x81", Options(), "TEXT_UNDECODED", "not valid cp1252, and its bytes are kept"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_text_in_the_wrong_encoding_gets_a_warning(door, text, options, code, words):
    (found,) = about_plugin(play(door(text), options)[1])
    assert (found.code, found.severity) == (code, "warning")
    assert words in found.message and not found.message.isascii() and "--plugin-encoding" in found.remedy


def test_a_word_that_is_utf8_by_chance_gets_none(door):
    labels = (button(label.encode("cp1251") + b"\0") for label in ("Её", "Нас"))
    assert play(door("Кого?".encode("cp1251"), b"Hi", *labels), Options(encoding="cp1251"))[1].diagnostics == []


IS_TITLED = 'COMPAREEQ ::b ::Title_var "x" | JUMPF ::b done | SAY "x" | done:'
IN_CP1252 = Raw(2, b"\4\0Caf\xe9")


@pytest.mark.parametrize(
    ("value", "given"),
    [
        ("Café", {}),
        ("Café", {"plugin_encoding": "cp1251"}),
        ("Café", {"encoding": "cp1252"}),
        (IN_CP1252, {"encoding": "cp1252"}),
    ],
    ids=str,
)
def test_a_property_is_utf8_unless_it_cannot_be(door, value, given):
    _, result = play(door(b"?", code=IS_TITLED, Title=value), Options(**given))
    assert (result.flags["papyrus:door.title"], result.diagnostics) == ("Café", [])


def test_a_property_that_is_not_utf8_gets_a_warning(door):
    (found,) = about_plugin(play(door(b"?", code=IS_TITLED, Title=IN_CP1252))[1])
    assert found.code == "TEXT_UNDECODED" and "--plugin-encoding" in found.remedy


@pytest.mark.parametrize("form", ["story", "ir"])
@pytest.mark.parametrize("labels", [(), ("Да", "Нет")], ids=["line", "choice"])
def test_text_that_the_script_cannot_hold_stays_out_of_it(door, tmp_path, labels, form):
    has_key = condition(GET_ITEM_COUNT, ">", 0, 0x801)
    asks = 'CALLMETHOD GetValue ::Key_var ::f | CAST ::c ::f | JUMPF ::c next | SAY "known" | next: | '
    script, plugin = door(
        "Дверь".encode(),
        b"T\xfcr",
        *(button(label, has_key) for label in labels),
        records=[glob(0x801, "Ключ", 1)],
        code=asks + IS_TITLED,
        Title="Ворота",
        Key=Ref(0x801),
    )
    options = Options(plugins=[plugin], encoding="cp1252", plugin_encoding="utf-8")
    compile_to(script, form, tmp_path / "pack", options)
    assert all(word.encode() in b"".join(tree(tmp_path / "pack").values()) for word in ("Дверь", "Ворота", "ключ"))
    back = compile_to(tmp_path / "pack", "pex", tmp_path / "back")
    assert codes(back) == [] and b"T\xfcr" in back.written[0].read_bytes()
    assert read_pex(back.written[0].read_bytes(), encoding="cp1252").name == "Door"
    assert codes(pexgraph.verify([script, tmp_path / "pack"], options)) == []
