import struct

import plugins as build
import pytest
from plugins import Raw, Ref, fragment, plugin, record, short_string, vmad

from pexgraph.middle.diagnostics import PexgraphError
from pexgraph.middle.plugin.forms import AliasId, FormId
from pexgraph.middle.plugin.vmad import Fragment, read_fragments, read_scripts

OWNER = FormId("mod.esp", 1)


@pytest.fixture
def read(tmp_path):
    def read(reader, kind, data):
        (found,) = build.records_of(tmp_path, plugin(record(kind, 1, "", data)))
        return reader(found, dict(found.fields())[b"VMAD"])

    return read


def file_name(version):
    return build.script_bytes("Fragments", {"A": 1}) if version == 6 else short_string("Fragments")


def stage(number, log_entry, function):
    return struct.pack("<H2xI", number, log_entry) + fragment(function)


def phase(flags, number, function):
    return bytes([flags, number, 0, 0, 0]) + fragment(function)


ITEMS = b"\2\0" + b"\7\0\0\0" + fragment("A") + b"\1\1\0\0" + fragment("B")
ALIASES = b"\1\0" + build.object_bytes(Ref(1, 4)) + build.scripts_bytes({"OnAlias": {}})
# A record's type, the bytes before and after the name of the fragments' file, and the links.
TAILS = [
    ("INFO", b"\2\2", fragment("B"), [("B", "end")]),
    ("INFO", b"\2\3", fragment("A") + fragment("B"), [("A", "begin"), ("B", "end")]),
    ("INFO", b"\2\x09", fragment("A") + fragment("B"), [("A", "begin"), ("B", "event 3")]),
    ("PACK", b"\2\5", fragment("A") + fragment("B"), [("A", "begin"), ("B", "change")]),
    (
        "SCEN",
        b"\2\1",
        fragment("A") + b"\2\0" + phase(2, 0, "B") + phase(1, 3, "C"),
        [("A", "begin"), ("B", "phase completion", 0), ("C", "phase start", 3)],
    ),
    ("QUST", b"\2\2\0", stage(10, 0, "A") + stage(300, 2, "B"), [("A", "stage", 10, 0), ("B", "stage", 300, 2)]),
    *((kind, b"\2", ITEMS, [("A", "item", 7), ("B", "item", 257)]) for kind in ("PERK", "TERM", "TMLM")),
]
each_tail = pytest.mark.parametrize(("kind", "before", "after", "links"), TAILS, ids=[tail[0] for tail in TAILS])


@each_tail
@pytest.mark.parametrize("version", [5, 6])
def test_fragment_links(read, version, kind, before, after, links):
    data = vmad({"Own": {"P": 1}}, version=version, fragments=before + file_name(version) + after)
    assert read(read_fragments, kind, data) == [Fragment("Fragments", *link) for link in links]
    assert [script.name for script in read(read_scripts, kind, data)] == ["own", "fragments"][: version - 4]


@each_tail
def test_fragments_that_are_cut_off_are_refused(read, kind, before, after, links):
    tail = before + file_name(5) + after
    for size in range(1, len(tail)):
        with pytest.raises(PexgraphError, match=f"byte 66 .*{kind} record has a field that is cut off"):
            read(read_fragments, kind, vmad({}, fragments=tail[:size]))


@pytest.mark.parametrize(("kind", "tail"), [("QUST", b""), ("SCEN", b""), ("DOOR", b"\2\1")])
def test_a_record_may_have_no_fragments(read, kind, tail):
    assert read(read_fragments, kind, vmad({"Own": {}}, fragments=tail)) == []


def test_a_quest_has_both_fragments_and_scripted_aliases(read):
    data = vmad({}, fragments=b"\2\1\0" + file_name(5) + stage(10, 0, "A") + ALIASES)
    assert read(read_fragments, "QUST", data) == [Fragment("Fragments", "A", "stage", 10, 0)]
    assert [script[:2] for script in read(read_scripts, "QUST", data)] == [("onalias", AliasId(OWNER, 4))]


def test_arrays_and_structs_keep_their_values(read):
    properties = {
        "Forms": Raw(11, struct.pack("<I", 2) + build.object_bytes(Ref(1)) + build.object_bytes(Ref(0))),
        "Rows": Raw(17, struct.pack("<II", 1, 2) + build.property_bytes("X", 1) + build.property_bytes("Y", "y")),
    }
    (script,) = read(read_scripts, "DOOR", vmad({"S": properties}))
    assert script.properties == {"forms": [OWNER, None], "rows": [{"x": 1, "y": "y"}]}
