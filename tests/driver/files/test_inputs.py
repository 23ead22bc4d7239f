"""Mods as they are shipped."""

import codecs
import json
import os
import sys

import pytest
from archives import ba2, bsa
from packs import EXACT, GRAPHS, PAPYRUS, answers, assembled, back_from, codes, compile_to, edit_json, put, tree

import pexgraph
from pexgraph import Options, Stage, write_pex
from pexgraph.middle import limits

GREETING = 'CALLSTATIC Debug MessageBox ::NoneVar "Привет" | RETURN 1'
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes, and names in any bytes")


class Listener(Stage):
    def __init__(self):
        self.lines = []

    def say(self, speaker, text, voice):
        self.lines.append(text)


def test_a_data_folder(tmp_path):
    data = tmp_path / "My Möd 名/DATA"
    put(data / "SCRIPTS/DOOR.PEX", assembled())
    put(data / "SCRIPTS/Mod/Sub/Gate.Pex", assembled(name="Mod:Sub:Gate"))
    put(data / "My Mod.BSA", bsa({"scripts/lock.pex": write_pex(assembled(name="Lock")), "meshes/a.nif": b"x"}))
    put(data / "My Mod - Textures.ba2", ba2({}, kind=b"DX10"))
    unrelated = {
        "SCRIPTS/Source/Door.psc": "ScriptName Door",
        "SCRIPTS/._DOOR.PEX": b"\0\5\26\7",
        "My Mod.esp": b"TES4",
        "MCM/config.json": '{"modName": "x", "pages": [],}',
        "Edit Scripts/tidy.pas": "unit tidy;\nbegin\nend.",
        ".git/objects/x.pex": b"",
    }
    for name, content in unrelated.items():
        put(data / name, content)
    assert codes(compile_to(data, "pex", tmp_path / "out")) == []
    assert sorted(tree(tmp_path / "out")) == ["Door.pex", "Lock.pex", "Mod/Sub/Gate.pex"]
    compile_to(data, "ir", tmp_path / "pack")
    assert (tmp_path / "pack" / GRAPHS / "mod/sub/gate.run.json").exists()
    assert codes(pexgraph.check(data)) == []


@pytest.mark.parametrize(("name", "pack"), [("Mod.bsa", bsa), ("Mod.ba2", ba2)])
def test_an_archive_through_every_command(name, pack, tmp_path):
    script = write_pex(assembled(GREETING))
    archive, listener = put(tmp_path / name, pack({"scripts/door.pex": script})), Listener()
    compile_to(archive, "ir", tmp_path / "pack", EXACT)
    assert back_from(tmp_path / "pack") == script
    assert pexgraph.check(archive).summary == "checked 1 file"
    assert pexgraph.verify(archive).ok
    assert pexgraph.play(archive, listener, graph="Door.Run").ok and listener.lines == ["Привет"]
    assert pexgraph.view(archive, tmp_path / "a.mmd", graph="Door.Run").ok
    assert "Привет" in (tmp_path / "a.mmd").read_text("utf-8")
    assert codes(pexgraph.fmt(archive)) == ["INPUT_UNKNOWN"]


def test_names_in_an_archive_follow_the_encoding(tmp_path):
    archive = ba2({"scripts/XXXXX.pex": b"cut"}).replace(b"XXXXX", "дверь".encode("cp1251"))
    result = pexgraph.check(put(tmp_path / "Mod.ba2", archive), Options(encoding="cp1251"))
    assert result.errors[0].place.file.endswith("Mod.ba2/scripts/дверь.pex")


def test_identical_copies_count_once(tmp_path):
    for folder in ("a", "b"):
        put(tmp_path / "mod" / folder / "Door.pex", assembled())
    result = compile_to([tmp_path / "mod", tmp_path / "mod/a", tmp_path / "mod/b/Door.pex"], "pex", tmp_path / "out")
    assert codes(result) == [] and len(result.written) == 1


@pytest.mark.parametrize("form", ["pex", "ir"])
def test_of_two_different_copies_the_first_path_is_compiled(form, tmp_path):
    first = put(tmp_path / "a/Door.pex", assembled("RETURN 1"))
    second = put(tmp_path / "b/DOOR.pex", assembled("RETURN 2", name="DOOR"))
    result = pexgraph.compile([second, first], form, tmp_path / "out")
    assert [(d.code, d.place.file) for d in result.diagnostics] == [("SCRIPT_TWICE", str(second))]
    assert answers(back_from(tmp_path / "out"), [0]) == [1]
    checked = pexgraph.check([first, second])
    assert checked.ok and codes(checked) == ["SCRIPT_TWICE"]


def test_a_file_named_after_another_script(tmp_path):
    source = put(tmp_path / "Door - Copy.pex", assembled())
    result = compile_to(source, "pex", tmp_path / "out")
    assert codes(result) == codes(pexgraph.check(source)) == ["SCRIPT_FILE_NAME"]
    assert list(tree(tmp_path / "out")) == ["Door.pex"]


@pytest.mark.parametrize(
    ("name", "advice"), [("Door.psc", "Creation Kit"), ("Mod.ESP", "--plugin"), ("Mod.7z", "unpack"), ("notes", ".pex")]
)
def test_a_file_that_is_not_read_says_what_to_do(name, advice, tmp_path):
    (error,) = pexgraph.check(put(tmp_path / name, "text")).diagnostics
    assert error.code == "INPUT_UNKNOWN" and advice in error.remedy


def test_nothing_to_read(tmp_path):
    put(tmp_path / "Source/Door.psc", "ScriptName Door")
    put(tmp_path / "xEdit/tidy.pas", "unit tidy;\nbegin\nend.")
    (error,) = pexgraph.check(tmp_path / "Source").diagnostics
    assert error.code == "INPUT_EMPTY" and "Creation Kit" in error.remedy
    assert codes(pexgraph.compile(tmp_path / "xEdit", "pex", tmp_path / "out")) == ["INPUT_EMPTY"]
    assert codes(pexgraph.check([tmp_path / "gone.pex", tmp_path / "gone"])) == ["FILE_UNREADABLE"] * 2


@needs_linux
def test_links_pipes_and_names_that_are_not_utf8(tmp_path):
    mod = tmp_path / "mod"
    put(tmp_path / "elsewhere/Door.pex", assembled())
    put(mod / "Gate.pex", assembled(name="Gate"))
    (mod / "linked").symlink_to(tmp_path / "elsewhere")
    (mod / "loop").symlink_to(mod)
    (mod / "self").symlink_to(mod / "self")
    (mod / "Broken.pex").symlink_to(mod / "gone")
    os.mkfifo(mod / "Pipe.pex")
    result = pexgraph.compile(mod, "ir", tmp_path / os.fsdecode(b"caf\xe9"))
    assert codes(result) == ["FILE_UNREADABLE"] and "2 scripts" in result.summary


def in_cp1251(tmp_path):
    script = assembled(GREETING)
    script.encoding = "cp1251"
    return put(tmp_path / "Door.pex", script)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251", "cp932"])
@pytest.mark.parametrize("form", ["ir", "story", "pas"])
def test_text_survives_whatever_the_encoding(form, encoding, tmp_path):
    source = in_cp1251(tmp_path)
    compile_to(source, form, tmp_path / "pack", Options(exact=True, encoding=encoding))
    if form != "pas":
        text = b"".join(tree(tmp_path / "pack").values()).decode()
        assert ("Привет" in text) == (encoding == "cp1251")
    compile_to(tmp_path / "pack", "pex", tmp_path / "back", Options(encoding=encoding if form == "pas" else "utf-8"))
    assert tree(tmp_path / "back") == {"Door.pex": source.read_bytes()}


@pytest.mark.parametrize(("form", "exact"), [("ir", False), ("story", False), ("story", True), ("pas", False)])
def test_text_that_a_reader_would_see_garbled_names_the_option(form, exact, tmp_path):
    source = in_cp1251(tmp_path)
    (doubt,) = compile_to(source, form, tmp_path / "a", Options(exact=exact)).diagnostics
    assert doubt.code == "TEXT_UNDECODED" and "--encoding" in doubt.remedy
    assert codes(compile_to(source, form, tmp_path / "b", Options(exact=exact, encoding="cp1251"))) == []
    assert codes(pexgraph.view(source, tmp_path / "a.dot", Options(exact=exact))) == ["TEXT_UNDECODED"]


@pytest.fixture
def pack(tmp_path):
    compile_to(put(tmp_path / "Door.pex", assembled(GREETING)), "ir", tmp_path / "pack", EXACT)
    return tmp_path / "pack"


SAVED = {
    "BOM and CRLF": lambda data: codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n"),
    "one line, with escapes": lambda data: json.dumps(json.loads(data)).encode(),
    "sorted, with tabs": lambda data: json.dumps(json.loads(data), indent="\t", sort_keys=True).encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_pack_as_editors_save_it(pack, save):
    for name, data in tree(pack).items():
        put(pack / name, save(data))
    assert back_from(pack) == (pack.parent / "Door.pex").read_bytes()


@pytest.mark.parametrize(
    ("save", "code"),
    [
        (lambda data: data.decode().encode("utf-16"), "TEXT_ENCODING"),
        (lambda data: data[:-20], "JSON_SYNTAX"),
        (lambda data: b"", "JSON_SYNTAX"),
        (lambda data: data.replace(b'"format": 1', b'"format": 2'), "SIDECAR_TOO_NEW"),
        (lambda data: data.replace(b'"parent"', b'"parnet"'), "SIDECAR_INVALID"),
    ],
)
def test_a_damaged_sidecar_gets_one_message(pack, save, code):
    put(pack / "pex/door.json", save((pack / "pex/door.json").read_bytes()))
    assert codes(pexgraph.compile(pack, "pex", pack.parent / "out")) == [code]


def test_a_pack_with_a_graph_renamed_missing_or_twice(pack):
    graph, original = pack / GRAPHS / "door.run.json", back_from(pack)
    graph.rename(renamed := graph.with_name("mine.json"))
    assert back_from(pack) == original
    renamed.rename(graph)
    put(graph.with_suffix(".story"), "")
    assert codes(pexgraph.check(pack)) == ["PACK_GRAPH_TWICE"]
    graph.with_suffix(".story").unlink()
    edit_json(graph, lambda data: data.update(id="papyrus:door.other"))
    assert codes(pexgraph.check(pack)) == ["PACK_MISSING_GRAPH"]
    graph.unlink()
    assert codes(pexgraph.check(pack)) == ["PACK_MISSING_GRAPH"]


def test_a_sidecar_by_name_brings_its_graphs_but_only_in_a_pack(pack, tmp_path, monkeypatch):
    assert codes(pexgraph.check(put(tmp_path / "door.json", tree(pack)["pex/door.json"]))) == ["INPUT_UNKNOWN"]
    monkeypatch.chdir(pack / "pex")
    compile_to("door.json", "pex", tmp_path / "out")
    assert tree(tmp_path / "out") == {"Door.pex": (tmp_path / "Door.pex").read_bytes()}


def test_a_ported_graph_without_its_sidecar_is_not_taken_for_a_story(tmp_path):
    compile_to(PAPYRUS / "TollBridge.pas", "story", tmp_path / "pack")
    graph = tmp_path / "pack" / GRAPHS / "tollbridge.approach@open.story"
    result = pexgraph.compile(graph, "pex", tmp_path / "out")
    assert codes(result) == ["PACK_NO_SIDECAR"] and "tollbridge.json" in result.errors[0].remedy
    assert pexgraph.check(graph).ok and compile_to(graph, "ir", tmp_path / "out").written


@pytest.mark.parametrize(
    ("name", "limit"),
    [("a.pex", limits.MAX_PEX_BYTES), ("a.story", limits.MAX_TEXT_FILE_BYTES), ("a.json", limits.MAX_TEXT_FILE_BYTES)],
)
def test_a_file_past_the_size_limit(name, limit, tmp_path):
    os.truncate(put(tmp_path / name, b""), limit + 1)
    assert codes(pexgraph.check(tmp_path / name)) == codes(pexgraph.check(tmp_path)) == ["FILE_TOO_LARGE"]


def test_bindings_past_the_size_limit(tmp_path):
    os.truncate(bindings := put(tmp_path / "b.toml", b""), limits.MAX_BINDINGS_BYTES + 1)
    assert codes(pexgraph.compile(PAPYRUS, "ir", tmp_path / "out", Options(bindings=bindings))) == ["FILE_TOO_LARGE"]
