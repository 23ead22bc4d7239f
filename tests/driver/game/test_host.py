"""What is written beside a compiled story: the Skyrim host and the source headers."""

import os
import re
import shutil

import pytest
from assembling import function, script
from golden import ROOT, assert_golden
from packs import compile_to, put
from playing import compiled, story
from shapes import assert_compilers_shape

import pexgraph
from pexgraph import Interpreter, Options, write_pex
from pexgraph.files.output import open_output
from pexgraph.game.host import skyrim_host, story_files
from pexgraph.middle.bytecode.check import find_faults
from pexgraph.middle.bytecode.games import FALLOUT4, SKYRIM
from pexgraph.middle.lower.shape import shape_script
from pexgraph.middle.rich.link import link


class Skyrim:
    """Presses the buttons with these texts. Like SkyMessage, it drops empty buttons and numbers boxes from 1.

    A press of None loses the box, as a load does. Without the DLL, a native function returns nothing.
    """

    def __init__(self, text, *presses, has_dll=True, looks=2):
        self.boxes, self.notices, self.log, self.presses = [], [], [], list(presses)
        self.answers, self.patience, self.looks = {}, looks, 0
        library = {
            "SkyMessage.ShowArray_NonBlocking": self.show,
            "SkyMessage.IsMessageResultAvailable": lambda box: box in self.answers and self.looks >= self.patience,
            "SkyMessage.GetResultIndex": lambda box, deletes: self.answers.pop(box),
            "UI.IsMenuOpen": lambda menu: menu == "MessageBoxMenu" and len(self.boxes) in self.answers,
        }
        natives = {
            **(library if has_dll else dict.fromkeys(library, lambda *_: None)),
            "Debug.Trace": lambda text, severity: self.log.append(text),
            "Debug.MessageBox": self.notices.append,
            "Utility.Wait": lambda seconds: None,
            "Utility.WaitMenuMode": self.look,
        }
        vm = Interpreter([*compiled(story(text)), skyrim_host()], natives, max_steps=100_000)
        vm.call(vm.new("PexGraph_t"), "Play", "t:main")
        assert (vm.errors, self.presses) == ([], [])

    def look(self, seconds):
        self.looks += 1

    def show(self, body, buttons):
        shown, self.looks = [button for button in buttons if button], 0
        self.boxes.append((body, shown))
        if press := "Continue" if shown == ["Continue"] else self.presses.pop(0):
            self.answers[len(self.boxes)] = shown.index(press)
        return len(self.boxes)


def test_the_compiled_host_is_what_its_assembly_says():
    host = pexgraph.read_pas((ROOT / "driver/PexGraphHost.pas").read_bytes(), "PexGraphHost.pas").script
    shape_script(host)
    assert_golden(ROOT / "driver/PexGraphHost.pex", write_pex(host))


def test_the_host_is_sound():
    host = skyrim_host()
    assert find_faults(host) == []
    for _, each in host.functions():
        assert_compilers_shape(each)
    assert b"nextStep" not in pexgraph.write_psc(host)


def test_the_host_of_release_1_is_replaced(tmp_path):
    shutil.copy(ROOT / "tests/format_1/PexGraphHost.pex", tmp_path)
    assert pexgraph.compile(ROOT / "corpus/light", "pex", tmp_path).diagnostics == []
    assert (tmp_path / "PexGraphHost.pex").read_bytes() == write_pex(skyrim_host())


def test_lines_and_directions():
    game = Skyrim('Ann: "Hi"\nbg none\n"Rain"')
    assert (game.boxes, game.log) == ([("Ann: Hi", ["Continue"]), ("Rain", ["Continue"])], ['core:bg {"asset":null}'])


@pytest.mark.parametrize(("press", "line"), [("...", "empty"), ("C", "c")])
def test_disabled_and_empty_options_do_not_shift_the_answer(press, line):
    text = 'choice "Go?"\n* "A" -> c if x else disable\n* "" -> empty\n* "C" -> c\n== empty\n"empty"\n== c\n"c"'
    assert Skyrim(text, press).boxes == [("Go?\n(A)", ["...", "C"]), (line, ["Continue"])]


@pytest.mark.parametrize(
    ("count", "presses", "sizes"),
    [(9, ["8"], [9]), (10, ["More...", "9"], [10, 2]), (20, ["More..."] * 4 + ["12"], [10, 10, 3, 10, 10])],
)
def test_many_options_come_in_pages(count, presses, sizes):
    text = "choice\n" + "".join(f'* "{n}" -> n{n}\n' for n in range(count)) + '* "last" -> n0 if x else disable\n'
    *pages, (line, _) = Skyrim(text + "".join(f'== n{n}\n"{n}"\n' for n in range(count)), *presses).boxes
    assert ([len(buttons) for _, buttons in pages], line) == (sizes, presses[-1])


def test_without_the_dll_lines_show_and_a_choice_ends_the_play():
    game = Skyrim('Ann: "Hi"\nchoice\n* "A" -> start\n* "B" continue\n"unseen"\nend', has_dll=False)
    assert game.notices == ["Ann: Hi", "This story cannot go on without SKSE and the mod Papyrus MessageBox."]


def test_a_box_is_shown_again_only_if_a_load_has_lost_it():
    game = Skyrim('choice\n* "A" -> start\n* "B" continue\n"on"\nend', None, "B", looks=250)
    assert [buttons for _, buttons in game.boxes] == [["A", "B"], ["A", "B"], ["Continue"]]


def test_an_error_is_shown():
    ((body, _),) = Skyrim('set x = "a", x += 1\n"unseen"').boxes
    assert re.match("The story has stopped: .*cannot add to t:x", body)


def test_a_modders_script_reads_and_sets_flags():
    text = 'set gold -= 1\njump out if key is set or name != "Ann"\nset mixed = "text"\nlabel out\nset n = 0.5'
    text += "\ngraph t:init\n== start\nset gold = 0, key = true, mixed = 1"
    code = """CALLMETHOD Begin story b; PROPSET Flag_gold story 10; PROPSET Flag_name story "ann"
        PROPSET Flag_key_IsSet story False; CALLMETHOD Play story ::NoneVar "t:main"
        PROPGET Flag_gold story i; PROPGET Flag_mixed_String story s; PROPGET Flag_n story f
        PROPGET Flag_key_IsSet story b; CALLSTATIC Log Add ::NoneVar i s f b"""
    log, modders = [], script("Mod", function("Main static", code, params="story PexGraph_t"))
    vm = Interpreter([*compiled(story(text)), modders], {"Log.Add": lambda *values: log.extend(values)})
    vm.call("Mod", "Main", vm.new("PexGraph_t"))
    assert log == [9, "text", 0.5, False]


def files_for(text, folder, game=SKYRIM, given=()):
    warnings = []
    with open_output(str(folder)) as output:
        scripts, others = story_files(
            link(story(text)), game, game, set(given), Options(), warnings, output, "pex", None
        )
    return [each.name for each in scripts], others, [warning.code for warning in warnings]


def test_headers_declare_what_is_public_and_keep_text_as_text(tmp_path):
    _, others, _ = files_for('set `a}{b\\\\雨` = "x}"', tmp_path)
    header = others["Source/PexGraph_t.psc"].decode("ascii")
    assert "String Property Flag_a_b Hidden\r\n{t:a<U+007D><U+007B>b<U+005C><U+96E8>}\r\n" in header
    assert re.findall(r"^(?:\w+ )?Function (\w+)", header, re.MULTILINE) == ["Play", "Begin", "FirstGraph"]
    choose = b"Int Function Choose(String prompt, String[] options, Bool[] enabled) Global\r\n"
    assert choose in others["Source/PexGraphHost.psc"]


def test_who_gets_a_host(tmp_path):
    assert files_for("end", tmp_path)[::2] == (["PexGraph_t", "PexGraphHost"], [])
    assert files_for("end", tmp_path, given=["pexgraphhost"])[::2] == (["PexGraph_t"], [])
    assert files_for("end", tmp_path, FALLOUT4)[::2] == (["PexGraph_t"], ["HOST_NEEDED"])
    (tmp_path / "pexgraphhost.pex").write_bytes(b"the user's")
    assert files_for("end", tmp_path, FALLOUT4)[::2] == (["PexGraph_t"], [])


def test_compile_keeps_a_host_that_the_user_has_replaced(tmp_path):
    source, output = tmp_path / "t.story", tmp_path / "out"
    source.write_text('graph t:main\n== start\n"Hi"')
    for _ in range(2):
        assert pexgraph.compile(source, "pex", output).diagnostics == []
    own = {"PexGraphHost.pex": write_pex(script("PexGraphHost")), "Source/PexGraphHost.psc": b"; mine"}
    for name, data in own.items():
        (output / name).write_bytes(data)
    assert [warning.code for warning in pexgraph.compile(source, "pex", output).diagnostics] == ["HOST_KEPT"]
    assert {name: (output / name).read_bytes() for name in own} == own


@pytest.mark.parametrize("order", [sorted, lambda names: sorted(names, reverse=True)])
def test_a_users_header_is_kept_among_folders_that_differ_in_case(order, tmp_path, monkeypatch):
    (tmp_path / "Source").mkdir()
    header, listdir = put(tmp_path / "sourcE/PexGraphHost.psc", "; mine"), os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: order(listdir(folder)))
    compile_to(ROOT / "corpus/ferry", "pex", tmp_path)
    assert header.read_text() == "; mine"
