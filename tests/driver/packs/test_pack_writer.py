"""Whose graphs go, whose stay, and what becomes of `init`."""

import json
import shutil

import pytest
from archives import ba2
from editing import SUFFIXES, Listener, Mod, heard, replace_in, saying
from packs import GRAPHS, codes, compile_to, put, tree

import pexgraph
from pexgraph import Options, Player, Stage, write_pex

OWN_INIT = "graph papyrus:init\n== after-door\nset coins = 2\n"


def story(path, *ids, then="end"):
    return put(path, "".join(f'graph {graph_id}\n== a\n"{graph_id}"\n{then}\n' for graph_id in ids))


def graphs(pack):
    return sorted(name.rpartition(".")[0].replace("/", ":") for name in tree(pack / "data/script/graphs"))


def test_one_script_name_in_two_namespaces(tmp_path):
    pack = tmp_path / "pack"
    for namespace in "abab":
        source = put(tmp_path / namespace / "Door.pex", saying(f"from {namespace}"))
        compile_to(source.parent, "story", pack, Options(namespace=namespace))
    assert sorted(tree(pack / "pex")) == ["door.json", "door@b.json"] and codes(pexgraph.check(pack)) == []
    assert codes(compile_to(pack, "ir", tmp_path / "copy")) == []
    for namespace, sidecar in (("a", "door.json"), ("b", "door@b.json")):
        assert heard(tmp_path / "copy", f"{namespace}:door.run") == f"from {namespace}"
        options = Options(namespace=namespace)
        assert pexgraph.verify([tmp_path / namespace, pack], options).ok
        for given in (pack, pack / "pex" / sidecar):
            (back,) = compile_to(given, "pex", tmp_path / "back", options).written
            assert heard(back) == f"from {namespace}"
    (error,) = pexgraph.compile(pack, "pex", tmp_path / "back").errors
    assert error.code == "SCRIPT_TWICE" and "--namespace b" in error.remedy


def test_another_namespace_in_a_pack_without_a_record(tmp_path):
    mod = Mod(tmp_path)
    shutil.rmtree(mod.pack / ".pexgraph")
    before = tree(mod.pack / "data") | tree(mod.pack / "pex")
    assert mod.compile("ir", namespace="b").ok
    assert before.items() < (tree(mod.pack / "data") | tree(mod.pack / "pex")).items()


@pytest.mark.parametrize("new", ["t:new", "u:old", "t:Old"])
def test_a_renamed_graph_of_a_story(new, tmp_path):
    pack = tmp_path / "pack"
    compile_to(story(tmp_path / "other.story", "t:other"), "ir", pack)
    for graph_id in ("t:old", new):
        assert codes(compile_to(story(tmp_path / "a.story", graph_id), "ir", pack)) == []
    assert graphs(pack) == sorted([new, "t:other"])


@pytest.mark.parametrize("given", ["", "new.story"])
def test_a_renamed_file_of_a_story(given, tmp_path):
    pack, folder = tmp_path / "pack", tmp_path / "story"
    compile_to([story(folder / "old.story", "t:old"), story(folder / "other.story", "t:other")], "ir", pack)
    replace_in((folder / "old.story").rename(folder / "new.story"), "t:old", "t:new")
    assert codes(compile_to(folder / given, "ir", pack)) == ["PACK_BACKED_UP"] and graphs(pack) == ["t:new", "t:other"]


def test_a_later_version_of_a_story_from_another_folder(tmp_path):
    pack = tmp_path / "pack"
    compile_to(story(tmp_path / "v1/a.story", "t:main", "t:old"), "ir", pack)
    compile_to(story(tmp_path / "dlc/a.story", "t:dlc"), "ir", pack)
    assert codes(compile_to(story(tmp_path / "v2/a.story", "t:main", "t:new"), "ir", pack)) == ["PACK_BACKED_UP"]
    assert graphs(pack) == ["t:dlc", "t:main", "t:new"]


def test_one_story_under_two_namespaces(tmp_path):
    for namespace in "ab":
        compile_to(story(tmp_path / "a.story", "main"), "ir", tmp_path / "pack", Options(namespace=namespace))
    assert graphs(tmp_path / "pack") == ["a:main", "b:main"]


def test_a_moved_pack_still_tells_its_stories_apart(tmp_path):
    for path in (story(tmp_path / "a.story", "t:a", "t:old"), story(tmp_path / "b.story", "t:b")):
        compile_to(path, "ir", tmp_path / "pack")
    pack = shutil.move(tmp_path / "pack", tmp_path / "far/away/pack")
    compile_to(story(tmp_path / "c.story", "t:c"), "ir", pack)
    compile_to(story(tmp_path / "a.story", "t:a", "t:new"), "ir", pack)
    assert graphs(pack) == ["t:a", "t:b", "t:c", "t:new"]


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_script_that_has_left_the_mod(is_edited, tmp_path):
    mod = Mod(tmp_path)
    gate = put(mod.source.with_name("Gate.pex"), saying(name="Gate"))
    compile_to(gate, "story", tmp_path / "fresh")
    mod.source.unlink()
    mod.edit("one", "mine" if is_edited else "one")
    assert ("PACK_EDIT_STRANDED" if is_edited else "PACK_BACKED_UP") in codes(mod.compile())
    assert heard(mod.pack).startswith("mine") if is_edited else tree(mod.pack) == tree(tmp_path / "fresh")


def test_a_script_that_has_left_an_archive_or_cannot_be_read(tmp_path):
    door, gate = (write_pex(saying(name=name)) for name in ("Door", "Gate"))
    for entries, is_there in (({"gate.pex": gate}, True), ({"gate.pex": gate[:30]}, True), ({}, False)):
        pexgraph.compile(put(tmp_path / "Mod.ba2", ba2({"door.pex": door} | entries)), "ir", tmp_path / "pack")
        assert ("papyrus:gate.run" in graphs(tmp_path / "pack")) == is_there


def starting_at_three(path):
    script = saying()
    script.objects[0].variables[0].default = script.objects[0].variables[0].default._replace(data=3)
    return put(path, script)


def flags_after(inputs):
    result = pexgraph.play(inputs, Listener(), graph="door.run")
    assert codes(result) == []
    return result.flags.get("papyrus:door.total"), result.flags.get("papyrus:coins")


def flags_on_an_engine(pack):
    """From nothing but the JSON in `data`."""
    player = Player({graph["id"]: graph for graph in map(json.loads, tree(pack / "data").values())}, Stage())
    player.play("papyrus:door.run")
    return player.flags.get("papyrus:door.total"), player.flags.get("papyrus:coins")


@pytest.mark.parametrize("runs", ["s i", "i s", "si", "i s i s", "si s"])
def test_a_storys_init_follows_the_starting_values(runs, tmp_path):
    pack = tmp_path / "pack"
    sources = {"s": starting_at_three(tmp_path / "Door.pex"), "i": put(tmp_path / "init.story", OWN_INIT)}
    for run in runs.split():
        assert codes(compile_to([sources[letter] for letter in run], "ir", pack)) == []
    assert flags_after(pack) == flags_on_an_engine(pack) == (4, 2)
    assert "LINT_DEAD_LINK" not in codes(pexgraph.check(pack))
    assert "PexGraph_papyrus.pex" in [path.name for path in compile_to(pack, "pex", tmp_path / "back").written]
    compile_to(story(sources["i"], "papyrus:main"), "ir", pack)
    assert flags_on_an_engine(pack) == (4, None)


def test_a_storys_init_outlasts_the_chain(tmp_path):
    door, init = starting_at_three(tmp_path / "Door.pex"), put(tmp_path / "init.story", OWN_INIT.replace("-door", ""))
    compile_to([door, init], "ir", tmp_path / "pack")
    compile_to(door, "story", tmp_path / "pack", Options(exact=True))
    assert (tmp_path / "pack" / GRAPHS / "init.story").read_bytes().split() == init.read_bytes().split()


@pytest.mark.parametrize("is_first", [True, False])
def test_an_init_that_the_user_wrote_in_the_pack(is_first, tmp_path):
    door, pack = starting_at_three(tmp_path / "Door.pex"), tmp_path / "pack"
    if not is_first:
        compile_to(door, "story", pack)
    init = put(pack / GRAPHS / "init.story", OWN_INIT)
    assert codes(compile_to(door, "story", pack)) == ["PACK_OWN_INIT"] and init.read_text() == OWN_INIT
    assert flags_after(pack) == (4, 2) and "LINT_DEAD_LINK" not in codes(pexgraph.check(pack))
    compile_to(pack, "ir", tmp_path / "engine")
    assert flags_on_an_engine(tmp_path / "engine") == (4, 2)


def test_an_edit_of_the_chain_is_played_and_kept(tmp_path):
    door, pack = starting_at_three(tmp_path / "mod/Door.pex"), tmp_path / "pack"
    compile_to(door, "story", pack)
    replace_in(pack / GRAPHS / "init.story", "== ported-scripts\n", "== ported-scripts\nset coins = 2\n")
    put(door.with_name("Gate.pex"), saying(name="Gate"))
    assert codes(compile_to(door.parent, "story", pack)) == ["PACK_MERGED"] and flags_after(pack) == (4, 2)
    compile_to(pack, "ir", tmp_path / "engine")
    assert flags_on_an_engine(tmp_path / "engine") == (4, 2)


FAULTS = {
    "STORY_UNCLOSED": lambda path: put(path, 'graph t:side\n== a\n"cut'),
    "TEXT_ENCODING": lambda path: put(path, path.read_text().encode("utf-16")),
    "FILE_UNREADABLE": lambda path: path.unlink(),
    "GRAPH_TWICE": lambda path: story(path, "t:main"),
    "LINT_DEAD_LINK": lambda path: story(path, "t:side", then="-> main#nowhere"),
}


@pytest.mark.parametrize("form", ["pex", "pas", *SUFFIXES])
@pytest.mark.parametrize("code", FAULTS)
def test_a_story_is_built_whole_or_not_at_all(code, form, tmp_path):
    files, output = [story(tmp_path / "a.story", "t:main"), story(tmp_path / "b.story", "t:side")], tmp_path / "out"
    compile_to(files, form, output)
    before = tree(output, with_record=True)
    replace_in(files[0], '"t:main"', '"changed"')
    FAULTS[code](files[1])
    result = pexgraph.compile(files, form, output)
    assert [error.code for error in result.errors] == [code] and tree(output, with_record=True) == before


@pytest.mark.parametrize("form", ["pex", "ir"])
def test_a_link_may_leave_the_namespaces_given_but_not_go_nowhere_in_them(form, tmp_path):
    compile_to(story(tmp_path / "a.story", "t:main", then="-> dlc:side#a"), form, tmp_path / "out")
    result = pexgraph.compile(story(tmp_path / "a.story", "t:main", then="-> t:side#a"), form, tmp_path / "out")
    assert codes(result) == ["LINT_DEAD_LINK"] and result.errors[0].place.line == 4
    assert "did you mean" not in result.errors[0].remedy


@pytest.mark.parametrize("form", ["pex", "ir"])
def test_a_link_into_the_namespace_of_scripts_that_are_given(form, tmp_path):
    pack, path = Mod(tmp_path).pack, tmp_path / "a.story"
    result = compile_to([pack, story(path, "t:main", then="-> papyrus:door.run#start")], form, tmp_path / "out")
    assert codes(result) == ["PEX_DEAD_LINK"] * (form == "pex")
    result = pexgraph.compile([pack, story(path, "t:main", then="-> papyrus:door.ran#start")], form, tmp_path / "out")
    assert codes(result) == ["LINT_DEAD_LINK"]


def test_a_link_may_lead_to_a_graph_that_the_pack_keeps(tmp_path):
    main, side = story(tmp_path / "s/a.story", "t:main", then="-> side#a"), story(tmp_path / "s/b.story", "t:side")
    for given in (side, main):
        compile_to(given, "ir", tmp_path / "pack")
    side.unlink()
    assert codes(pexgraph.compile(main.parent, "ir", tmp_path / "pack")) == ["LINT_DEAD_LINK"]
    assert graphs(tmp_path / "pack") == ["t:main", "t:side"]
