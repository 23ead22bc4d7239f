"""`fmt` in place."""

import codecs

import pytest
from packs import assembled, codes, put, tree

import pexgraph

TIDY = {"a.story": b'graph t:a\n\n== a\n"Hi"  # note\nend\n', "Door.pas": pexgraph.write_pas(assembled())}


@pytest.mark.parametrize("name", TIDY)
@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_line_ends_and_a_bom_are_kept(name, mark, line_end, tmp_path):
    saved = mark + TIDY[name].replace(b"\n", line_end)
    assert codes(pexgraph.fmt(put(tmp_path / name, saved), check=True)) == []
    assert pexgraph.fmt(put(tmp_path / name, saved.replace(line_end, b"  " + line_end))).written
    assert tree(tmp_path) == {name: saved}


@pytest.mark.parametrize("name", TIDY)
def test_mixed_line_ends_follow_the_first(name, tmp_path):
    pexgraph.fmt(put(tmp_path / name, TIDY[name].replace(b"\n", b"\r\n", 2)))
    assert tree(tmp_path) == {name: TIDY[name].replace(b"\n", b"\r\n")}
