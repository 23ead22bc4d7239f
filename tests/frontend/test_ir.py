import json
import pickle
from random import Random

import pytest
from mutate import mutations
from random_graphs import random_graph

from pexgraph.backend.story.printer import write_story
from pexgraph.frontend.ir import read_ir
from pexgraph.frontend.story.reader import read_story
from pexgraph.middle.diagnostics import PexgraphError
from pexgraph.middle.lint.checks import lint

GRAPH = {"ir": "1.1", "id": "t:g", "entry": "a", "nodes": {"a": {"body": []}}, "edges": []}


def refused(data):
    with pytest.raises(PexgraphError) as caught:
        read_ir(data, "g.json")
    return caught.value.diagnostics


def test_a_pack_entry_is_unwrapped_and_its_id_must_match():
    document = read_ir(b"\xef\xbb\xbf" + json.dumps({"id": "t:g", "value": GRAPH}).encode(), "g.json")
    assert document.graph == GRAPH
    assert str(pickle.loads(pickle.dumps(document)).place("entry")) == "g.json: $.value.entry"
    assert refused(json.dumps({"id": "t:other", "value": GRAPH}).encode())[0].place.path == ("id",)


def read_damaged(data):
    """Whether it was accepted. If so, it must also survive lint, and the trip through a story."""
    try:
        document = read_ir(data, "g.json")
    except PexgraphError as error:
        assert str(error).startswith("g.json")
        return False
    lint([document])
    assert read_story(write_story(document.graph).encode(), "f")[0].graph == document.graph
    return True


def test_damaged_json_gives_a_result_or_a_diagnostic():
    rng = Random(2)
    samples = [json.dumps(random_graph(rng), indent=1).encode() for _ in range(20)]
    assert {read_damaged(data) for sample in samples for data in mutations(sample, rng, 60)} == {True, False}
