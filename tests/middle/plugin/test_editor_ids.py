import plugins as build
import pytest
from plugins import glob, plugin, record

from pexgraph.frontend.plugin.reader import open_plugins
from pexgraph.frontend.story.reader import read_story
from pexgraph.middle.diagnostics import PexgraphError
from pexgraph.middle.graph.actions import Form
from pexgraph.middle.plugin.editor_ids import find_forms


@pytest.fixture
def find(tmp_path):
    base = glob(1, "Gone", 1), glob(2, "Old", 1), record("QUST", 3, "Errand")
    changes = record("GLOB", 1, "", flags=build.DELETED), glob(2, "New", 1), record("QUST", 3, "", flags=0x4000)
    (tmp_path / "A.esm").write_bytes(plugin(*base))
    (tmp_path / "B.esp").write_bytes(plugin(*changes, masters=["A.esm"]))

    def find(action):
        story = read_story(f"graph t:main\n== a\n{action}".encode(), "f")
        return [*find_forms(story, open_plugins([tmp_path / "A.esm", tmp_path / "B.esp"])).values()]

    return find


@pytest.mark.parametrize("name", ["Gone", "Old"])
def test_a_later_plugin_takes_an_editor_id_away(find, name):
    with pytest.raises(PexgraphError, match=f"no --plugin has {name}"):
        find(f"write {name} 1")


def test_a_renamed_record_has_its_new_id_and_a_partial_one_its_old(find):
    assert find("write New 1\nstage Errand 10") == [Form("A.esm", 2), Form("A.esm", 3)]
