"""A record that is damaged, and a run that is stopped or has company."""

import errno
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from editing import LINES, Mod, heard, saying
from packs import COMMAND, GRAPHS, codes, compile_to, edit_json, put, tree

import pexgraph
from pexgraph.files.record.model import digest

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs links")


@pytest.fixture
def mod(tmp_path):
    return Mod(tmp_path)


def list_as_ours(mod, target, data):
    def change(record):
        (owner,) = (owner for owner in record["owners"] if owner["kind"] == "script")
        owner["files"][target] = [[digest(data), "0" * 16], None, None]

    edit_json(mod.pack / ".pexgraph/record.json", change)


@pytest.mark.parametrize("text", ["", "[]", "<<<<<<< HEAD", '{"format": 1, "owners": [{}], "unknown": []}', "[" * 9999])
def test_a_damaged_record_loses_no_edit(text, mod):
    mod.edit("one", "mine")
    put(mod.pack / ".pexgraph/record.json", text)
    assert codes(mod.compile()) == ["PACK_RECORD_DAMAGED", "PACK_CONFLICT"] and heard(mod.pack).startswith("mine")
    mod.conflict.unlink()
    assert codes(mod.compile()) == []


def test_a_later_releases_record_is_left_alone(mod):
    edit_json(mod.pack / ".pexgraph/record.json", lambda record: record.update(format=2))
    before = tree(mod.pack, with_record=True)
    mod.update("other")
    assert codes(mod.compile()) == ["PACK_RECORD_TOO_NEW"] and tree(mod.pack, with_record=True) == before


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:40], lambda data: b"x" + data])
def test_a_damaged_base_makes_a_conflict(damage, mod):
    for path in (mod.pack / ".pexgraph/bases").iterdir():
        put(path, damage(path.read_bytes()))
    mod.edit("one", "mine")
    mod.update(*LINES, "six")
    assert codes(mod.compile()) == ["PACK_CONFLICT"] and b"mine" in mod.graph.read_bytes()


@pytest.mark.parametrize("target", ["../mine.json", "data/../../mine.json", "..\\mine.json", "C:mine.json", "{}", ""])
def test_no_path_in_a_record_leads_outside(target, mod, tmp_path):
    outside = put(tmp_path / "mine.json", "mine")
    list_as_ours(mod, target.format(outside), b"mine")
    assert codes(mod.compile()) == ["PACK_RECORD_DAMAGED"] and outside.exists()


@needs_posix
def test_no_link_leads_the_record_outside(mod, tmp_path):
    outside = put(tmp_path / "elsewhere" / ("0" * 16), "mine")
    (mod.pack / "link").symlink_to(outside.parent)
    list_as_ours(mod, f"link/{outside.name}", b"mine")
    assert codes(mod.compile()) == []
    shutil.rmtree(mod.pack / ".pexgraph/bases")
    (mod.pack / ".pexgraph/bases").symlink_to(outside.parent)
    assert codes(mod.compile()) == ["FILE_UNWRITABLE"] and list(outside.parent.iterdir()) == [outside]


@needs_posix
def test_graphs_that_are_linked_into_an_engine_are_kept_in_order(mod, tmp_path):
    (mod.pack / "data").symlink_to(shutil.move(mod.pack / "data", tmp_path / "engine"))
    mod.update(function="Walk")
    assert codes(mod.compile()) == [] and not mod.graph.exists()


def stop_at(step, error, patch):
    """Makes one move or removal of a file fail, and says whether the run got that far."""
    calls = count()

    def stopping(action):
        def act(*paths, **named):
            if not named and "-lock" not in str(paths[0]) and next(calls) == step:
                raise error
            return action(*paths, **named)

        return act

    for name in ("replace", "unlink"):
        patch.setattr(os, name, stopping(getattr(os, name)))
    return lambda: next(calls) > step


@pytest.mark.parametrize("error", [KeyboardInterrupt(), PermissionError(errno.EACCES, "in use")], ids=type)
@pytest.mark.parametrize("is_new", [True, False])
def test_a_run_that_is_stopped_at_any_step_leaves_no_orphan(is_new, error, tmp_path, monkeypatch):
    for step in count():
        mod = Mod(tmp_path / str(step))
        put(gate := mod.source.with_name("Gate.pex"), saying(name="Gate", function="First"))
        mod.compile()
        if is_new:
            shutil.rmtree(mod.pack)
        else:
            mod.edit("one", "mine")
        mod.update(*LINES[:4], "FIVE")
        put(gate, saying(name="Gate", function="Second"))
        with monkeypatch.context() as patch:
            was_stopped = stop_at(step, error, patch)
            try:
                assert set(codes(mod.compile())) <= {"FILE_UNWRITABLE", "PACK_MERGED", "PACK_NO_WAY_BACK"}
            except KeyboardInterrupt:
                assert type(error) is KeyboardInterrupt
        mod.update(*LINES[:4], "Five")
        put(gate, saying(name="Gate", function="Third"))
        assert codes(mod.compile()) == ["PACK_MERGED"] * (not is_new)
        if not is_new:
            mod.edit("mine", "one")
            mod.compile()
        compile_to(mod.source.parent, "story", fresh := mod.pack.with_name("fresh"))
        assert tree(mod.pack, with_record=True) == tree(fresh, with_record=True)
        if not was_stopped():
            break
    assert step > 10


def test_runs_at_once_take_turns(tmp_path):
    pack, names = tmp_path / "pack", ["First", "Second", "Third"]
    doors = [put(tmp_path / name / "Door.pex", saying(function=name)) for name in names]
    runs = [subprocess.Popen([*COMMAND, "compile", door, "--to=ir", "-o", pack]) for door in doors]
    assert [run.wait(120) for run in runs] == [0, 0, 0]
    assert len(list((pack / GRAPHS).glob("door.[fst]*"))) == 1 and pexgraph.check(pack).diagnostics == []
    stories = [put(tmp_path / f"{number}.story", f"graph t:g{number}\n== a\nend") for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert all(result.ok for result in pool.map(lambda story: pexgraph.compile(story, "ir", pack), stories))
    assert (pack / ".pexgraph/record.json").read_bytes().count(b"graphs/t/g") == 8 and not list(pack.glob(".*-*"))
