import json
from functools import reduce
from operator import getitem

import pytest
from golden import ROOT

from pexgraph import PexgraphError
from pexgraph.frontend.sidecar import read_sidecar


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("script", "version", 0), 1),
        (("script", "game"), "oblivion"),
        (("script", "encoding"), "utf-16"),
        (("script", "objects", 0, "properties", 0, "flags"), 1),
        (("graphs", "papyrus:tollbridge.approach", "site"), ["TollBridge", "", "Gone", 0]),
        (("graphs", "papyrus:tollbridge.approach", "lines", "start"), 65536),
        (("graphs", "papyrus:tollbridge.approach", "calls", "Wait", "slots"), {"ms": [0, 0]}),
        (("graphs", "papyrus:tollbridge.approach", "calls", "Wait", "call"), {"op": "pex:callstatic"}),
    ],
)
def test_a_fault_in_a_sidecar_is_named_by_its_path(path, value):
    document = json.loads((ROOT / "tests/format_1/ported/pex/tollbridge.json").read_bytes())
    reduce(getitem, path[:-1], document)[path[-1]] = value
    with pytest.raises(PexgraphError) as caught:
        read_sidecar(json.dumps(document).encode(), "tollbridge.json")
    assert [(fault.code, fault.place.path) for fault in caught.value.diagnostics] == [("SIDECAR_INVALID", path)]


def test_a_number_in_a_sidecar_that_could_not_be_written_again():
    document = json.loads((ROOT / "tests/format_1/ported/pex/tollbridge.json").read_bytes())
    document["flags"]["papyrus:tollbridge.crossings"]["start"] = 2**70
    with pytest.raises(PexgraphError, match="64 bits"):
        read_sidecar(json.dumps(document).encode(), "tollbridge.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"user": 1}, "this must be a string"),
        ({"compiled": -1}, "this must be at least 0"),
        ({"layout": []}, "this must be an object"),
        ({"colour": "red"}, "this does not belong here"),
    ],
)
def test_a_field_of_the_wrong_shape_is_put_in_plain_words(change, message):
    document = json.loads((ROOT / "tests/format_1/ported/pex/tollbridge.json").read_bytes())
    document["script"] |= change
    with pytest.raises(PexgraphError) as caught:
        read_sidecar(json.dumps(document).encode(), "tollbridge.json")
    assert [(fault.message, fault.place.path) for fault in caught.value.diagnostics] == [(message, ("script", *change))]
