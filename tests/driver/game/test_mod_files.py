"""What `--to mod` reads, and what it does with the files that are there."""

import hashlib
import os

import pytest
from packs import PAPYRUS, codes, compile_to, put, tree

import pexgraph
from pexgraph import Options
from pexgraph.backend.plugin.records import record

HEADER_EDITS = {
    "the ESM flag": lambda data: data[:8] + bytes([data[8] ^ 1]) + data[9:],
    "the author": lambda data: data.replace(b"pexgraph\0", b"somebody\0", 1),
    "the description": lambda data: data.replace(b"A story", b"A novel", 1),
}


def build(folder, line, **options):
    put(folder / "story/t.story", f'graph t:main\n== a\nset gold = 1\n"{line}"\n')
    return pexgraph.compile(folder / "story", "mod", folder / "Data", Options(**options))


@pytest.fixture
def plugin(tmp_path):
    assert codes(build(tmp_path, "One")) == []
    return tmp_path / "Data/PexGraph_t.esp"


@pytest.mark.parametrize("edit", HEADER_EDITS)
def test_an_edit_to_the_plugins_header_is_kept(edit, plugin, tmp_path):
    edited = HEADER_EDITS[edit](plugin.read_bytes())
    put(plugin, edited)
    assert codes(build(tmp_path, "Two")) == ["MOD_EDITED"] and plugin.read_bytes() == edited


def test_a_plugin_with_the_older_checksum_is_replaced_unless_it_was_edited(plugin, tmp_path):
    data = plugin.read_bytes()
    groups = data[data.index(b"GRUP") :]
    seal = f"A story made with pexgraph. Checksum {hashlib.sha256(groups).hexdigest()[:16]}\0"
    older = record(b"TES4", 0, [(b"HEDR", bytes(12)), (b"SNAM", seal.encode())], 44) + groups
    put(plugin, older.replace(b"One", b"Own"))
    assert codes(build(tmp_path, "Two")) == ["MOD_EDITED"]
    put(plugin, older)
    assert codes(build(tmp_path, "Two")) == [] and b"Two" in plugin.read_bytes()


@pytest.mark.skipif(os.name == "nt", reason="making a link takes a privilege there")
def test_a_link_to_a_plugin_that_is_gone_is_replaced(plugin, tmp_path):
    plugin.unlink()
    plugin.symlink_to(tmp_path / "gone.esp")
    assert codes(build(tmp_path, "Two")) == [] and b"Two" in plugin.read_bytes()


def test_force_backs_up_and_names_what_was_edited(plugin, tmp_path):
    assert codes(build(tmp_path, "Two", force=True)) == [] and not (tmp_path / "Data/.pexgraph").exists()
    edited = {plugin.name: plugin.read_bytes().replace(b"Two", b"Too"), "Source/Scripts/PexGraph_t.psc": b"; mine"}
    for name, data in edited.items():
        put(tmp_path / "Data" / name, data)
    (warning,) = build(tmp_path, "Three", force=True).diagnostics
    assert warning.code == "PACK_BACKED_UP" and warning.message.endswith("PexGraph_t.esp, PexGraph_t.psc")
    assert tree(tmp_path / "Data/.pexgraph/backups/1", with_record=True) == edited and b"Three" in plugin.read_bytes()


def test_scripts_and_packs_beside_the_story_are_not_compiled(plugin, tmp_path):
    before = tree(tmp_path / "Data")
    put(tmp_path / "story/Other.pex", b"damaged")
    compile_to(PAPYRUS / "TollBridge.pas", "ir", tmp_path / "story/pack", Options(exact=True))
    result = build(tmp_path, "One", languages=[put(tmp_path / "fr.po", "")])
    assert result.ok and set(codes(result)) - {"LANG_MISSING"} == {"MOD_SCRIPTS"}
    assert "2 scripts" in result.diagnostics[0].message and tree(tmp_path / "Data").keys() == before.keys()
