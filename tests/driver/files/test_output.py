"""What is written, and what is left alone."""

import errno
import json
import os
import re

import pytest
from archives import ba2
from packs import EXACT, GRAPHS, PAPYRUS, PLUGIN, assembled, back_from, codes, compile_to, put, tree

import pexgraph
from pexgraph import Options, PexgraphError, write_pex
from pexgraph.files.output import write_file

ODD_NAMES = [
    *("..", "../../up", "..\\..\\up", "/absolute", "C:\\Windows\\x", "C:x", "..:..:up", "\\\\host\\share", "a/../../b"),
    *("CON", "nul.txt", "Mod:AUX:Com1", "LPT¹", "dot.", "space ", "a*b?<c>|", "tab\t\0", "", ":", "x" * 999),
    "a:" * 1500 + "a",
    ":".join(["名" * 100] * 12),
]
NOT_ON_WINDOWS = re.compile(r'[<>:"\\|?*\x00-\x1f]|[. ]$|^(con|prn|aux|nul|com[0-9¹]|lpt[0-9¹])(\.|$)', re.IGNORECASE)


def assert_only_in(output, *sources):
    """Nothing but the sources stands beside the output's parent, and every name in it suits Windows."""
    top = output.parents[2]
    files = {top / name for name in tree(top)} - set(sources)
    assert files and all(output in file.parents for file in files)
    assert not [part for file in files for part in file.relative_to(output).parts if NOT_ON_WINDOWS.search(part)]


@pytest.mark.parametrize("name", ODD_NAMES, ids=range(len(ODD_NAMES)))
def test_no_name_in_a_script_leaves_the_output_folder(name, tmp_path):
    script = assembled(name=name)
    script.objects[0].states[0].functions[-1].name = script.objects[0].states[0].name = name
    source, output = put(tmp_path / "in.pex", script), tmp_path / "a/b/out"
    for form, options in (("pex", None), ("pas", None), ("story", None), ("ir", EXACT)):
        compile_to(source, form, output / form, options)
    assert back_from(output / "ir") == source.read_bytes()
    assert pexgraph.check([output / "story"]).ok
    assert_only_in(output, source)


@pytest.mark.parametrize("local_name", ["../../../../../../x", "/x", "a/..", "..\\x", "C:/x", "aux", "a./b", "._a"])
def test_no_graph_id_leaves_the_output_folder(local_name, tmp_path):
    graph = {"ir": "1.0", "id": f"con:{local_name}", "entry": "a", "nodes": {"a": {"body": []}}, "edges": []}
    source, output = put(tmp_path / "in.json", json.dumps(graph)), tmp_path / "a/b/out"
    result = pexgraph.compile(source, "ir", output)
    if ":" in local_name and not result.ok:
        assert codes(result) == ["LOADER_MANIFEST_INVALID"]
        return
    assert json.loads(result.written[0].read_bytes()) == graph
    assert pexgraph.check(output).summary == "checked 1 file"
    compile_to(source, "pex", output / "scripts")
    assert_only_in(output, source)


def test_no_archive_entry_leaves_the_output_folder(tmp_path):
    entries = {f"{folder}/Door.pex": write_pex(assembled()) for folder in ("../../..", "C:", "")}
    source, output = put(tmp_path / "in.ba2", ba2(entries)), tmp_path / "a/b/out"
    compile_to(source, "pex", output)
    assert_only_in(output, source)


def test_folders_and_files_that_differ_only_in_case_are_one(tmp_path):
    put(tmp_path / "in/1/A.pex", assembled(name="Mod:A"))
    put(tmp_path / "in/2/B.pex", assembled(name="MOD:B"))
    put(tmp_path / "in/3/Door.pex", assembled())
    put(tmp_path / "out/door.PEX", b"an older build")
    compile_to(tmp_path / "in", "pex", tmp_path / "out")
    files = tree(tmp_path / "out")
    assert sorted(files) == ["Mod/A.pex", "Mod/B.pex", "door.PEX"] and files["door.PEX"] == write_pex(assembled())


def test_graph_ids_that_differ_only_in_case_get_different_files(tmp_path):
    story = put(tmp_path / "a.story", "graph t:main\n== a\nend\n\ngraph t:Main\n== a\nend\n")
    names = [path.name for path in compile_to(story, "ir", tmp_path / "out").written]
    assert names == ["main.json", "%4dain.json"]


def test_two_scripts_never_share_a_file(tmp_path):
    for number, name in enumerate(["a?", "a%3f"]):
        put(tmp_path / f"in/{number}.pex", assembled(name=name))
    result = pexgraph.compile(tmp_path / "in", "pex", tmp_path / "out")
    assert [error.code for error in result.errors] == ["OUTPUT_CLASH"] and len(result.written) == 1


@pytest.mark.parametrize("name", ["Door.pas", "DOOR.PAS"])
def test_an_input_is_never_overwritten(name, tmp_path):
    source = put(tmp_path / "mod" / name, pexgraph.write_pas(assembled()) + b"; my comment\n")
    before = tree(tmp_path)
    for given, output in ((source, source.parent), (source.parent, source.parent / "../mod")):
        assert codes(pexgraph.compile(given, "pas", output)) == ["OUTPUT_IS_INPUT"]
    assert tree(tmp_path) == before


def test_a_pack_is_not_compiled_onto_itself(tmp_path):
    compile_to(PAPYRUS, "ir", tmp_path, EXACT)
    before = tree(tmp_path)
    assert set(codes(pexgraph.compile(tmp_path, "story", tmp_path))) == {"OUTPUT_IS_INPUT"}
    assert tree(tmp_path) == before


def test_an_output_folder_inside_the_input_is_not_read(tmp_path):
    put(tmp_path / "Door.pex", assembled())
    assert [codes(compile_to(tmp_path, "ir", tmp_path / "out")) for _ in range(2)] == [[], []]


RUNS = {
    "story": ("story", Options(plugins=[PLUGIN])),
    "ported": ("ir", Options()),
    "exact": ("ir", EXACT),
    "wrapped": ("ir", Options(wrap=True)),
}


@pytest.mark.parametrize("second", RUNS)
@pytest.mark.parametrize("first", RUNS)
def test_compiling_again_gives_a_fresh_pack_and_keeps_what_is_not_ours(first, second, tmp_path):
    source, theirs = PAPYRUS / "TollBridge.pas", {f"{GRAPHS}/tollbridge.mine.json": b"{}", "notes.md": b"mine"}
    for name, data in theirs.items():
        put(tmp_path / "pack" / name, data)
    for run, folder in ((first, "pack"), (second, "pack"), (second, "fresh")):
        compile_to(source, RUNS[run][0], tmp_path / folder, RUNS[run][1])
    assert tree(tmp_path / "pack") == tree(tmp_path / "fresh") | theirs
    assert all(any(folder.iterdir()) for folder in (tmp_path / "pack").rglob("*") if folder.is_dir())


def test_a_removed_function_loses_its_graph(tmp_path):
    script = assembled()
    compile_to(put(tmp_path / "Door.pex", script), "ir", tmp_path / "pack", EXACT)
    script.objects[0].states[0].functions[-1].name = "Walk"
    compile_to(put(tmp_path / "Door.pex", script), "ir", tmp_path / "pack", EXACT)
    assert [path.name for path in (tmp_path / "pack" / GRAPHS).glob("door.[rw]*")] == ["door.walk.json"]


def test_scripts_ported_one_by_one_share_the_init_chain(tmp_path):
    assert codes(compile_to(PAPYRUS / "TollBridge.pas", "ir", tmp_path)) == []
    assert codes(compile_to(PAPYRUS / "DockingBay.pas", "ir", tmp_path)) == ["PACK_REPORT_PARTIAL"]
    chain = json.loads((tmp_path / GRAPHS / "init.json").read_bytes())
    assert [edge["to"] for edge in chain["edges"]] == [
        "papyrus:dockingbay@-init#start",
        "papyrus:tollbridge@-init#start",
    ]
    assert codes(compile_to(PAPYRUS / "DockingBay.pas", "ir", tmp_path, EXACT)) == ["PACK_REPORT_PARTIAL"]
    assert b"dockingbay" not in (tmp_path / GRAPHS / "init.json").read_bytes()


def test_an_output_that_is_a_file(tmp_path):
    result = pexgraph.compile(PAPYRUS, "pex", put(tmp_path / "out", "mine"))
    assert codes(result) == ["FILE_UNWRITABLE"] and tree(tmp_path) == {"out": b"mine"}


def test_a_full_disk_leaves_each_script_as_it_was(tmp_path, monkeypatch):
    compile_to(PAPYRUS, "ir", tmp_path, EXACT)
    before, opened = tree(tmp_path, with_record=True), []

    def fill_up(path, mode):
        opened.append(path)
        if len(opened) > 2:
            with open(path, mode) as file:
                file.write(b"half")
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return open(path, mode)

    monkeypatch.setattr("pexgraph.files.output.open", fill_up, raising=False)
    assert codes(pexgraph.compile(PAPYRUS, "story", tmp_path, EXACT)) == ["FILE_UNWRITABLE"] * 3
    assert tree(tmp_path, with_record=True) == before and sorted(os.listdir(tmp_path)) == [".pexgraph", "data", "pex"]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there, and there are no modes")
def test_a_file_is_written_through_its_link_and_keeps_its_mode(tmp_path):
    story, link = put(tmp_path / "t.story", 'graph t:a\n== a\n"Hi"'), tmp_path / "fr.po"
    link.symlink_to(real := tmp_path / "translator/fr.po")
    assert codes(pexgraph.strings(story, link)) == ["FILE_UNWRITABLE"]
    put(real, "").chmod(0o640)
    assert codes(pexgraph.strings(story, link)) == []
    assert link.is_symlink() and b'"Hi"' in real.read_bytes() and real.stat().st_mode & 0o777 == 0o640


def test_a_read_only_file_is_refused(tmp_path):
    put(tmp_path / "t.story", untidy := b'graph t:a\n== a\n"Hi"  \n').chmod(0o444)
    assert codes(pexgraph.fmt(tmp_path)) == ["FILE_UNWRITABLE"] and tree(tmp_path) == {"t.story": untidy}


def test_a_new_file_is_whole_or_absent_and_replaces_nothing(tmp_path, monkeypatch):
    def fill_up(path, mode):
        open(path, mode).close()
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patched, pytest.raises(PexgraphError, match=os.strerror(errno.ENOSPC)):
        patched.setattr("pexgraph.files.output.open", fill_up, raising=False)
        write_file(tmp_path / "r.play", b"first", replace=False)
    assert os.listdir(tmp_path) == []
    write_file(tmp_path / "r.play", b"second", replace=False)
    with pytest.raises(PexgraphError, match="such a file already"):
        write_file(tmp_path / "r.play", b"third", replace=False)
    assert tree(tmp_path) == {"r.play": b"second"}


def test_force_backs_up_an_edited_sheet(tmp_path):
    story, sheet = put(tmp_path / "t.story", 'graph t:a\n== a\n"Hello"'), tmp_path / "lines.csv"
    pexgraph.strings(story, sheet)
    put(sheet, edited := sheet.read_bytes().replace(b"Hello", b"Mine"))
    assert codes(pexgraph.strings(story, sheet, Options(force=True))) == ["PACK_BACKED_UP"]
    assert (tmp_path / ".pexgraph/backups/1/lines.csv").read_bytes() == edited and b"Hello" in sheet.read_bytes()
