import pickle
import random

import plugins as build
import pytest
from mutate import mutations
from plugins import condition, field, group, plugin, record, vmad

from pexgraph.frontend.plugin.reader import open_plugins, read_plugins
from pexgraph.middle.diagnostics import PexgraphError
from pexgraph.middle.plugin.ctda import read_conditions
from pexgraph.middle.plugin.forms import FormId
from pexgraph.middle.plugin.texts import StringId
from pexgraph.middle.plugin.tree import GROUP_HEADER, RECORD_HEADER, Group, GroupType
from pexgraph.middle.plugin.vmad import read_fragments

QUEST, TOPIC, GREETING, FAREWELL = range(0x01000800, 0x01000804)
FRAGMENT = b"\2\1" + build.short_string("Fragments") + build.fragment("Fragment_0")


def dialogue():
    """Nested as in Fallout 4, with a topic under its quest."""
    responses = field("NAM1", "One."), field("NAM2", ""), field("NAM1", "Two.")
    infos = (
        record("INFO", GREETING, "", vmad({}, fragments=FRAGMENT), *responses, condition(58, "==", 10, QUEST)),
        record("INFO", FAREWELL, "", field("NAM1", "long " * 20_000), flags=build.COMPRESSED),
    )
    topic = record("DIAL", TOPIC, "Topic") + group(TOPIC, *infos, kind=7)
    quests = group(b"QUST", record("QUST", QUEST, "Quest"), group(QUEST, topic, kind=10))
    return plugin(masters=["Fallout4.esm"]) + quests + group(b"CELL", group(1, kind=2))


@pytest.fixture
def open_tree(tmp_path):
    def open_tree(data):
        (tmp_path / "Mod.esp").write_bytes(data)
        return open_plugins([tmp_path / "Mod.esp"])

    return open_tree


def own(raw_id):
    return FormId("mod.esp", raw_id & 0xFFFFFF)


def shape(members):
    return [(m.type, m.parent or m.label, shape(m.members)) if isinstance(m, Group) else m.form for m in members]


def test_groups_keep_their_types_labels_and_members(open_tree):
    infos = (GroupType.TOPIC_CHILDREN, own(TOPIC), [own(GREETING), own(FAREWELL)])
    expected = [
        (GroupType.TOP, b"QUST", [own(QUEST), (GroupType.QUEST_CHILDREN, own(QUEST), [own(TOPIC), infos])]),
        (GroupType.TOP, b"CELL", [(GroupType.INTERIOR_BLOCK, b"\1\0\0\0", [])]),
    ]
    found = [(tree.masters, shape(tree.members), shape(tree.members)) for tree in open_tree(dialogue())]
    assert found == [(["Fallout4.esm"], expected, expected)]


def test_fields_keep_their_order_and_outlast_the_file(tmp_path):
    *_, greeting, farewell = pickle.loads(pickle.dumps(build.records_of(tmp_path, dialogue())))
    assert [name for name, _ in greeting.fields()] == [b"VMAD", b"NAM1", b"NAM2", b"NAM1", b"CTDA"]
    assert [greeting.text(name, data) for name, data in greeting.fields() if name == b"NAM1"] == ["One.", "Two."]
    assert read_conditions(greeting, greeting.fields())[0].parameters == (own(QUEST),)
    assert [(name, farewell.text(name, data)) for name, data in farewell.fields()] == [(b"NAM1", "long " * 20_000)]


def test_a_localised_text_without_its_table_is_a_string_id(tmp_path):
    data = plugin(record("INFO", 1, "Id", field("NAM1", b"\1\2\0\0"), field("RNAM", bytes(4))), flags=build.LOCALISED)
    (info,) = build.records_of(tmp_path, data)
    editor_id, line, prompt = (data for _, data in info.fields())
    assert (info.string(editor_id), info.text(b"NAM1", line), info.text(b"RNAM", prompt)) == ("Id", StringId(0x201), "")


def written(item):
    if isinstance(item, Group):
        body = b"".join(map(written, item.members))
        return GROUP_HEADER.pack(b"GRUP", GROUP_HEADER.size + len(body), item.label, item.type, item.revision) + body
    numbers = item.flags, item.raw_id, item.revision, item.version, item.spare
    return RECORD_HEADER.pack(item.type, len(item.stored), *numbers) + item.stored


def test_the_tree_keeps_every_byte(open_tree):
    odd_record = b"ODD!\0\0\0\0" + bytes(range(1, 17))
    data = dialogue() + b"GRUP\x30\0\0\0" + bytes(range(101, 117)) + odd_record
    assert [b"".join(map(written, [tree.header, *tree.members])) for tree in open_tree(data)] == [data]


def test_porting_passes_over_damage_in_what_it_does_not_use(tmp_path):
    info = record("INFO", 1, "Line", vmad({"S": {}}, fragments=FRAGMENT[:-1]), field("CTDA", b"\xff"))
    (tmp_path / "Mod.esp").write_bytes(plugin(info, record("NAVM", 2, "", b"junk")))
    assert list(read_plugins([tmp_path / "Mod.esp"]).attachments) == ["s"]


def test_decoding_all_of_a_damaged_plugin_succeeds_or_names_a_byte(tmp_path):
    refusals = 0
    for data in mutations(dialogue(), random.Random(2), 400):
        try:
            for found in build.records_of(tmp_path, data):
                read_conditions(found, found.fields())
                if field_data := dict(found.fields()).get(b"VMAD"):
                    read_fragments(found, field_data)
        except PexgraphError as error:
            assert 0 <= error.diagnostics[0].place.offset <= len(data)
            refusals += 1
    assert 0 < refusals < 400
