"""A parser's tables are kept between runs, and nothing that happens to them changes a result."""

import sys

import lark
import pytest

from pexgraph.grammar import parsers

TEXT = "choose 1\n"


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """Grows by one each time that tables are built. They are kept below `tmp_path`."""
    monkeypatch.setattr(sys, "pycache_prefix", str(tmp_path / "cache"))
    found, save = [], parsers._save
    monkeypatch.setattr(parsers, "_save", lambda *args: (found.append(args), save(*args)))
    return found


def parse(**options):
    return parsers.load_parser.__wrapped__("playthrough", **options).parse(TEXT)


def test_tables_are_built_once_for_each_set_of_options(builds):
    assert parse() == parse()
    assert len(builds) == 1
    assert parse(keep_all_tokens=True) == parse(keep_all_tokens=True) != parse()
    assert len(builds) == 2


@pytest.mark.parametrize("length", [0, 32, 500])
def test_damaged_tables_are_built_again(builds, tmp_path, length):
    tree = parse()
    (kept,) = (path for path in tmp_path.rglob("*") if path.is_file())
    kept.write_bytes(kept.read_bytes()[:length])
    assert parse() == parse() == tree
    assert len(builds) == 2


def test_another_lark_builds_its_own(builds, monkeypatch):
    parse()
    monkeypatch.setattr(lark, "__version__", "99")
    parse()
    assert len(builds) == 2


def test_where_nothing_can_be_kept(builds, tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder would go")
    assert parse() == parse()
    assert len(builds) == 2
