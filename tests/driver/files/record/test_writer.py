"""Compiling again never loses an edit."""

import codecs
import json
import os
import shutil

import pytest
from editing import LINES, SUFFIXES, Mod, heard, replace_in, saying
from golden import ROOT
from packs import GRAPHS, PAPYRUS, back_from, codes, command, compile_to, edit_json, put, tree

import pexgraph
from pexgraph import Options, read_pex, write_pas

UPDATED = (*LINES[:4], "FIVE")
OTHER_FORM = {"ir": "story", "story": "ir"}


@pytest.fixture(params=SUFFIXES)
def mod(request, tmp_path):
    return Mod(tmp_path, request.param)


def in_conflict(mod):
    mod.edit("five", "mine")
    mod.update(*UPDATED)
    return mod.compile()


def as_on_windows(folder):
    for name, data in tree(folder, with_record=True).items():
        if b"\0" not in data:
            put(folder / name, codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n"))


def test_an_edit_is_kept(mod):
    mod.edit("one", "mine")
    before = tree(mod.pack, with_record=True)
    result = mod.compile()
    assert codes(result) == [] and "kept your edits in 1 file" in result.summary and mod.graph not in result.written
    assert tree(mod.pack, with_record=True) == before


def test_updates_are_merged_with_an_edit_and_go_back(mod):
    mod.edit("four", "mine")
    mod.update(*UPDATED)
    assert codes(mod.compile()) == ["PACK_MERGED"] and codes(mod.compile()) == []
    mod.update("ONE", *UPDATED[1:], "six")
    assert codes(mod.compile()) == ["PACK_MERGED"]
    assert heard(mod.pack) == heard(put(mod.pack.parent / "Door.pex", back_from(mod.pack)))
    assert heard(mod.pack) == "ONE two three mine FIVE six"


def test_a_conflict_names_both_files_until_it_is_settled(mod):
    assert codes(in_conflict(mod)) == ["PACK_CONFLICT"]
    finished = command("compile", mod.source, "--to", mod.form, "-o", mod.pack)
    assert finished.returncode == 1 and all(bytes(path) in finished.stderr for path in (mod.graph, mod.conflict))
    assert heard(mod.pack).endswith("mine") and b"FIVE" in mod.conflict.read_bytes()
    assert pexgraph.check(mod.pack.parent / "pack").ok
    mod.conflict.unlink()
    assert codes(mod.compile()) == []
    mod.update("ONE", *UPDATED[1:])
    assert codes(mod.compile()) == ["PACK_MERGED"] and heard(mod.pack) == "ONE two three four mine"


def test_going_back_warns_of_a_conflict(mod, tmp_path):
    in_conflict(mod)
    (doubt,) = compile_to(mod.pack, "pex", tmp_path / "back").diagnostics
    assert (doubt.code, doubt.place.file) == ("PACK_CONFLICT", str(mod.graph)) and str(mod.conflict) in doubt.message


def test_edits_that_are_made_again_in_our_side_settle_a_conflict(mod):
    in_conflict(mod)
    replace_in(mod.conflict, "FIVE", "MINE")
    mod.conflict.replace(mod.graph)
    assert codes(mod.compile()) == [] and heard(mod.pack) == "one two three four MINE"


@pytest.mark.parametrize("way", ["delete", "copy", "move", "force"])
def test_taking_our_side_of_a_conflict(way, mod, tmp_path):
    in_conflict(mod)
    if way == "delete":
        mod.graph.unlink()
    elif way != "force":
        getattr(shutil, way)(mod.conflict, mod.graph)
    assert codes(mod.compile(force=way == "force")) == ["PACK_BACKED_UP"] * (way == "force")
    compile_to(mod.source.parent, mod.form, tmp_path / "fresh")
    after = tree(mod.pack, with_record=True)
    if way == "force":
        assert b"mine" in after.pop(f".pexgraph/backups/1/{GRAPHS}/{mod.graph.name}")
    assert after == tree(tmp_path / "fresh", with_record=True)


def test_a_conflict_ends_when_the_update_is_taken_back(mod):
    in_conflict(mod)
    mod.update(*LINES)
    assert codes(mod.compile()) == [] and not mod.conflict.exists() and heard(mod.pack).endswith("mine")


def test_work_in_the_copy_of_a_conflict_is_backed_up(mod):
    in_conflict(mod)
    replace_in(mod.conflict, "FIVE", "half settled")
    assert codes(mod.compile()) == ["PACK_CONFLICT", "PACK_BACKED_UP"]
    assert b"half settled" in b"".join(tree(mod.pack / ".pexgraph/backups").values())


def test_a_merge_that_is_no_valid_graph_is_a_conflict(tmp_path):
    story = put(tmp_path / "a.story", 'graph t:a\n== a\n"1"\n"2"\n== b\n"3"\n== c\n"4"\n')
    (graph,) = compile_to(story, "story", tmp_path / "pack").written
    replace_in(graph, '"1"', '"1"\n-> c')
    replace_in(story, "== c", "== d")
    before = graph.read_bytes()
    (error,) = pexgraph.compile(story, "story", tmp_path / "pack").diagnostics
    assert error.code == "PACK_CONFLICT" and "not be valid" in error.message and graph.read_bytes() == before


def test_an_edit_stays_in_its_form_and_is_still_merged(mod):
    other = OTHER_FORM[mod.form]
    mod.edit("one", "mine")
    before = mod.graph.read_bytes()
    assert codes(mod.compile(other)) == ["PACK_EDIT_IN_OTHER_FORM"] and mod.graph.read_bytes() == before
    assert [path.name for path in mod.graph.parent.glob(f"*{mod.graph.suffix}")] == [mod.graph.name]
    mod.update(*UPDATED)
    assert codes(mod.compile(other)) == ["PACK_MERGED", "PACK_EDIT_IN_OTHER_FORM"]
    assert heard(mod.pack) == "mine two three four FIVE"
    mod.edit("mine", "one")
    assert codes(mod.compile(other)) == [] and not mod.graph.exists()


def test_an_edited_graph_whose_function_has_gone(mod):
    mod.edit("one", "mine")
    mod.update(function="Walk")
    assert codes(mod.compile()) == codes(mod.compile()) == ["PACK_EDIT_STRANDED"] and b"mine" in mod.graph.read_bytes()
    mod.graph.unlink()
    assert codes(mod.compile()) == [] and not mod.graph.exists()


def test_a_graph_that_the_user_has_moved_gets_no_rival(mod):
    mod.edit("one", "mine")
    mod.graph.rename(mine := mod.graph.with_stem("mine"))
    assert codes(mod.compile()) == [] and heard(mod.pack).startswith("mine")
    mod.update(*UPDATED)
    assert [(d.code, d.place.file) for d in mod.compile().diagnostics] == [("PACK_CONFLICT", str(mine))]
    assert not mod.graph.exists()


def test_an_edited_sidecar_is_merged_whatever_its_layout(mod):
    edit_json(mod.pack / "pex/door.json", lambda data: data["script"]["objects"][0].update(doc="Mine"))
    script = saying(*UPDATED)
    script.objects[0].parent = "Actor"
    put(mod.source, script)
    assert codes(mod.compile()) == ["PACK_MERGED"]
    (item,) = read_pex(back_from(mod.pack)).objects
    assert (item.doc, item.parent) == ("Mine", "Actor")


def test_an_edit_that_no_longer_goes_back_is_told_of(tmp_path):
    mod = Mod(tmp_path)
    replace_in(mod.graph, '"five"', 'set door.total = 7\n"five"')
    assert codes(mod.compile()) == []
    script = saying()
    del script.objects[0].states[0].functions[-1].code[0], script.objects[0].variables[0]
    put(mod.source, script)
    result = mod.compile()
    assert codes(result) == ["PACK_MERGED", "PACK_NO_WAY_BACK"] and "door.total" in result.diagnostics[1].message


@pytest.mark.parametrize("has_record", [True, False])
def test_texts_in_the_template_of_missing_keys_are_kept(has_record, tmp_path):
    compile_to(PAPYRUS / "TollBridge.pas", "ir", tmp_path)
    first, *others = json.loads((keys := tmp_path / "missing-keys.json").read_bytes())
    put(keys, json.dumps({first: "Typed in"} | dict.fromkeys(others, "")))
    if not has_record:
        shutil.rmtree(tmp_path / ".pexgraph")
    before = keys.read_bytes()
    assert codes(compile_to(PAPYRUS / "TollBridge.pas", "ir", tmp_path)) == [] and keys.read_bytes() == before
    compile_to(PAPYRUS / "TollBridge.pas", "ir", tmp_path, Options(namespace="new"))
    after = json.loads(keys.read_bytes())
    assert after.pop(first) == "Typed in" and len(after) >= len(others) > 0 and not any(after.values())
    compile_to(PAPYRUS / "TollBridge.pas", "ir", tmp_path, Options(exact=True))
    assert b"Typed in" in keys.read_bytes()


def test_a_file_that_was_only_saved_again_is_not_edited(mod):
    if mod.form == "ir":
        put(mod.graph, json.dumps(json.loads(mod.graph.read_bytes()), indent=4, sort_keys=True))
    as_on_windows(mod.pack)
    mod.update(function="Walk")
    assert codes(mod.compile()) == [] and not mod.graph.exists()


def test_a_pack_that_was_checked_out_elsewhere_on_windows(mod, tmp_path):
    mod.edit("one", "mine")
    mod.pack = shutil.move(mod.pack, tmp_path / "far/away/clone")
    as_on_windows(mod.pack)
    mod.update(*UPDATED)
    assert codes(mod.compile()) == ["PACK_MERGED"] and heard(mod.pack) == "mine two three four FIVE"
    data = mod.graph.read_bytes()
    assert data.startswith(codecs.BOM_UTF8) and data.count(b"\n") == data.count(b"\r\n")


def test_a_deleted_file_is_written_again(mod):
    before = tree(mod.pack, with_record=True)
    mod.graph.unlink()
    assert codes(mod.compile()) == [] and tree(mod.pack, with_record=True) == before


@pytest.mark.parametrize("suffix", SUFFIXES.values())
def test_a_users_own_file_at_a_name_that_we_now_want(suffix, mod):
    theirs = put(mod.graph.with_name(f"door.walk{suffix}"), "mine")
    mod.update(function="Walk")
    assert [(error.code, error.place.file) for error in mod.compile().errors] == [("PACK_CONFLICT", str(theirs))]
    assert theirs.read_bytes() == b"mine"


def test_without_a_record_what_differs_is_backed_up(mod):
    shutil.rmtree(mod.pack / ".pexgraph")
    mod.edit("one", "mine")
    edited = mod.graph.read_bytes()
    compile_to(put(mod.pack.parent / "a.story", "graph t:a\n== a\nend"), "ir", mod.pack)  # begins the record
    (doubt,) = mod.compile(OTHER_FORM[mod.form]).diagnostics
    assert doubt.code == "PACK_BACKED_UP" and mod.graph.name in doubt.message
    assert tree(mod.pack / ".pexgraph/backups/1") == {f"{GRAPHS}/{mod.graph.name}": edited}
    assert heard(mod.pack) == " ".join(LINES) and pexgraph.check(mod.pack).ok


def test_a_pack_of_release_1_loses_its_stale_graphs_to_the_backup(tmp_path):
    pack = shutil.copytree(ROOT / "tests/format_1/ported", tmp_path / "pack")
    before = tree(pack)
    compile_to(put(tmp_path / "Door.pex", saying(function="Walk")), "story", pack)
    after, backups = tree(pack), tree(pack / ".pexgraph/backups/1")
    assert f"{GRAPHS}/door.run.story" in backups.keys() - after.keys()
    assert backups == {name: data for name, data in before.items() if after.get(name) != data}


def test_edited_assembly_is_kept_and_merged(tmp_path):
    mod = Mod(tmp_path, "pas")
    replace_in(text := mod.pack / "Door.pas", '"one"', '"mine"')
    assert codes(mod.compile()) == []
    mod.update(*UPDATED)
    assert codes(mod.compile()) == ["PACK_MERGED"] and text.read_bytes() == write_pas(saying("mine", *UPDATED[1:]))
    mod.update("ONE", *UPDATED[1:])
    assert codes(mod.compile()) == ["PACK_CONFLICT"] and b"mine" in text.read_bytes()
    assert pexgraph.check(mod.pack).summary == "checked 1 file"


def test_a_games_folder_gets_no_record_and_keeps_an_edited_header(tmp_path):
    story, output = tmp_path / "a.story", tmp_path / "Scripts"
    for flag in ("gold", "gold = 1, silver"):
        assert codes(compile_to(put(story, f"graph t:a\n== a\nset {flag} = 1"), "pex", output)) == []
    replace_in(header := output / "Source/PexGraph_t.psc", "{t:silver}", "{mine}")
    assert codes(compile_to(story, "pex", output)) == ["HOST_KEPT"] and b"{mine}" in header.read_bytes()
    assert not list(output.glob(".*"))
    assert codes(compile_to(story, "pex", output, Options(force=True))) == ["PACK_BACKED_UP"]
    assert b"mine" not in header.read_bytes() and os.listdir(output / ".pexgraph") == ["backups"]
    assert b"{mine}" in (output / ".pexgraph/backups/1/Source/PexGraph_t.psc").read_bytes()


def test_hand_written_assembly_is_kept_though_it_was_there_before_the_record(tmp_path):
    source, mine = put(tmp_path / "Door.pex", saying()), write_pas(saying()) + b"; my comment\n"
    text = put(tmp_path / "out/Door.pas", mine)
    compile_to(source, "psc", text.parent)
    assert codes(pexgraph.compile(source, "pas", text.parent)) == ["PACK_CONFLICT"] and text.read_bytes() == mine


def test_a_storys_assembly_from_release_1_is_backed_up_and_replaced(tmp_path):
    older = read_pex((ROOT / "tests/format_1/updates/old/PexGraph_t.pex").read_bytes())
    put(tmp_path / "out/PexGraph_t.pas", write_pas(older))
    story = put(tmp_path / "t.story", 'graph t:main\n== a\n"Hi"')
    assert "PACK_BACKED_UP" in codes(compile_to(story, "pas", tmp_path / "out"))
