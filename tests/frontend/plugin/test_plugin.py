import random
import struct
from functools import reduce

import plugins as build
import pytest
from golden import ROOT, assert_golden
from mutate import mutations
from plugins import Raw, Ref, button, field, glob, message, plugin, record, vmad

from pexgraph.frontend.plugin.reader import read_plugins
from pexgraph.middle.diagnostics import PexgraphError
from pexgraph.middle.plugin.forms import AliasId, FormId
from pexgraph.middle.plugin.records import Attachment, Button, Global, Message
from pexgraph.middle.plugin.texts import StringId

TOLL_BRIDGE = ROOT / "corpus/papyrus/TollBridge.esp"


@pytest.fixture
def read(tmp_path):
    def read(mod=None, encoding="utf-8", **named):
        files = ({} if mod is None else {"Mod.esp": mod}) | {f"{name}.esm": data for name, data in named.items()}
        for name, data in files.items():
            (tmp_path / name).write_bytes(data)
        return read_plugins([tmp_path / name for name in files], encoding)

    return read


def own(local_id):
    return FormId("mod.esp", local_id)


def test_the_corpus_plugin():
    assert_golden(TOLL_BRIDGE, build.toll_bridge())
    records = read_plugins([TOLL_BRIDGE], "utf-8")
    (attachment,) = records.attachments["tollbridge"]
    menu = records.messages[attachment.properties["gatemenu"]]
    assert [item.text for item in menu.buttons] == ["Pay", "Haggle", "Ask about the customs", "Turn back"]
    assert records.editor_ids[menu.buttons[1].conditions[0].parameters[0]] == "TollHasHaggled"
    assert attachment.properties["gold"] == FormId("skyrim.esm", 0xF)


def test_messages_and_globals(read):
    long_text = "long " * 20_000
    records = read(
        plugin(
            message(1, "Ask", "Well?", "Yes", "Нет", title="Title"),
            message(2, "Note", long_text, is_box=False, flags=build.COMPRESSED),
            glob(3, "Count", 2),
            glob(4, "Rate", 0.1, "f"),
            record("WEAP", 5, "Sword", flags=build.COMPRESSED),
        )
    )
    assert records.messages == {
        own(1): Message("Well?", "Title", True, (Button("Yes"), Button("Нет"))),
        own(2): Message(long_text, "", False),
    }
    assert records.globals == {own(3): Global(2, True), own(4): Global(0.1, False)}
    assert list(records.editor_ids.values()) == ["Ask", "Note", "Count", "Rate", "Sword"]


def test_text_is_in_the_given_encoding_or_in_a_strings_file(read):
    assert read(plugin(message(1, "M", b"caf\xe9\0")), encoding="cp1252").messages[own(1)].text == "café"
    localised = plugin(message(1, "M", b"\1\0\0\0", button(b"\0\2\0\0")), flags=build.LOCALISED)
    assert read(localised).messages[own(1)] == Message(StringId(1), "", True, (Button(StringId(0x200)),))


def test_starfield_components_are_not_the_messages_own_fields(read):
    component = field("BFCB", "Name") + field("FULL", "Other") + field("BFCE", b"")
    data = plugin(record("MESG", 1, "M", component, field("DESC", "Hi")), version=build.STARFIELD)
    assert read(data).messages[own(1)] == Message("Hi", "", False)


@pytest.mark.parametrize(("object_format", "version"), [(1, 2), (1, 4), (2, 5), (2, 6)])
def test_properties(read, object_format, version):
    member = build.property_bytes("X", 1, version=version)
    skipped = {
        "strings": Raw(12, struct.pack("<I", 2) + build.short_string("a") * 2),
        "struct": Raw(7, struct.pack("<I", 1) + member),
        "structs": Raw(17, struct.pack("<II", 1, 2) + member * 2),
        "vars": Raw(16, struct.pack("<I", 3)),
        "unset": Ref(0),
    }
    plain = {"text": "hi", "int": -3, "float": 0.1, "bool": True}
    scripts = {"Mod:Door": {**skipped, **plain, "Form": Ref(7), "Alias": Ref(7, 0)}, "Bare": {}}
    expected = {**dict.fromkeys(skipped), **plain, "form": own(7), "alias": AliasId(own(7), 0)}
    assert read(plugin(record("DOOR", 1, "", vmad(scripts, object_format, version)))).attachments == {
        "mod:door": [Attachment(own(1), expected)],
        "bare": [Attachment(own(1), {})],
    }


def scripted_quest(version, name="QF"):
    script = build.script_bytes(name, {"A": 1}) if version == 6 and name else build.short_string(name)
    fragment = bytes(9) + build.short_string("QF") + build.short_string("Fragment_0")
    aliases = b"\1\0" + build.object_bytes(Ref(1, 4)) + build.scripts_bytes({"OnAlias": {"B": Ref(2)}}, 1, version)
    return record("QUST", 1, "Q", vmad({}, version=version, fragments=b"\2\1\0" + script + fragment + aliases))


@pytest.mark.parametrize(("version", "name"), [(5, "QF"), (6, "QF"), (6, "")])
def test_quest_fragments_and_aliases(read, version, name):
    expected = {"onalias": [Attachment(AliasId(own(1), 4), {"b": own(2)})]}
    if version == 6 and name:
        expected["qf"] = [Attachment(own(1), {"a": 1})]
    assert read(plugin(scripted_quest(version, name))).attachments == expected


@pytest.mark.parametrize(("kind", "header"), [("INFO", b"\3\1"), ("SCEN", b"\3\0"), ("TERM", b"\3"), ("PERK", b"\3")])
def test_other_fragments(read, kind, header):
    data = vmad({}, version=6, fragments=header + build.script_bytes("Fragments:F", {"A": 1}) + b"\0\0")
    assert read(plugin(record(kind, 1, "", data))).attachments == {"fragments:f": [Attachment(own(1), {"a": 1})]}


def test_a_placed_reference_inherits_from_its_base(read):
    scripts = {"Door": {"B": 20, "C": Raw(0, status=3)}, "Trap": None}
    placed = record("REFR", 2, "", vmad(scripts), field("NAME", struct.pack("<I", 1)))
    base = record("DOOR", 1, "", vmad({"Door": {"A": 1, "B": 2, "C": 3}, "Trap": {}}))
    assert read(plugin(build.group(b"\0\0\0\0", placed), base)).attachments == {
        "door": [Attachment(own(2), {"a": 1, "b": 20}), Attachment(own(1), {"a": 1, "b": 2, "c": 3})],
        "trap": [Attachment(own(1), {})],
    }


def test_a_plugin_overrides_its_master_in_any_order(read):
    scripted = [record("QUST", form, "Q", vmad({"S": {}})) for form in (3, 4)]
    base = plugin(glob(1, "Changed", 1), glob(2, "Deleted", 1), *scripted)
    overrides = [glob(0x01000001, "Changed", 5), record("GLOB", 0x01000002, "", flags=build.DELETED)]
    overrides += [record("QUST", 0x01000003, "Unscripted"), record("QUST", 0x01000004, "Partial", flags=0x4000)]
    mod = plugin(*overrides, glob(0x02000001, "New", 7), masters=["Skyrim.esm", "BASE.esm"])
    for records in read(Mod=mod, Base=base), read(Base=base, Mod=mod):
        assert records.globals == {FormId("base.esm", 1): Global(5, True), FormId("mod.esm", 1): Global(7, True)}
        assert records.attachments == {"s": [Attachment(FormId("base.esm", 4), {})]}
        assert sorted(records.editor_ids.values()) == ["Changed", "New", "Q", "Unscripted"]


def test_masters_of_each_other_still_load(read):
    first, second = (plugin(glob(0x01000001, "G", 1), masters=[other]) for other in ("B.esm", "A.esm"))
    assert set(read(A=first, B=second).globals) == {FormId("a.esm", 1), FormId("b.esm", 1)}


def test_starfield_numbers_each_size_of_master_apart(read, tmp_path):
    (tmp_path / "Beside.esm").write_bytes(plugin(flags=0x100, version=build.STARFIELD))
    values = {"full": Ref(0x00000801), "small": Ref(0xFE000802), "medium": Ref(0xFD000803), "own": Ref(0xFE001804)}
    masters = ["Starfield.esm", "Given.esm", "Beside.esm"]
    mod = plugin(record("QUST", 0xFE001805, "Q", vmad({"S": values})), masters=masters, flags=0x100, version=555)
    (attachment,) = read(mod, Given=plugin(flags=0x400, version=build.STARFIELD)).attachments["s"]
    expected = [("starfield.esm", 0x801), ("beside.esm", 0x802), ("given.esm", 0x803), ("mod.esp", 0x804)]
    assert list(attachment.properties.values()) == expected


def nested_structs(depth):
    return Raw(7, (struct.pack("<I", 1) + build.short_string("m") + b"\7\1") * depth + bytes(4))


def nested_groups(depth):
    return reduce(lambda inner, _: build.group(b"CELL", inner), range(depth), b"")


def packed(size, data):
    return struct.pack("<4sIII8xI", b"MESG", len(data) + 4, build.COMPRESSED, 1, size) + data


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "byte 0 .*PLUGIN_BAD_HEADER: the file is empty"),
        (b"TES3" + bytes(40), "PLUGIN_BAD_HEADER: this is not"),
        (plugin()[:30], "byte 0 .*TES4 record has more bytes than"),
        (plugin(glob(1, "G", 1))[:-1], "byte 42 .*PLUGIN_DAMAGED: the file is cut off"),
        (plugin(record("GLOB", 1, "G", b"FLTV\xff\0")), "byte 66 .*GLOB record has a field that is cut off"),
        (plugin() + bytes(48), "byte 42 .*zeros in place of a record"),
        (plugin() + build.group(b"GLOB", bytes(24)), "byte 66 .*zeros in place of a record"),
        (plugin() + b"GRUP" + bytes(20), "byte 42 .*smaller than its own header"),
        (plugin() + build.group(b"GLOB", b"GLOB") + bytes(20), "byte 66 .*its group ends at byte 70"),
        (plugin() + build.group(b"GLOB", glob(1, "G", 1)[:-1]) + b"\0", "byte 66 .*its group ends at byte 114"),
        (plugin() + nested_groups(2000), "groups are nested more than 100 deep"),
        (plugin(record("GLOB", 1, "G", field("FLTV", b"\0"))), "GLOB record has a field that is cut off"),
        (plugin(packed(10, b"junk")), "does not unpack"),
        (plugin(struct.pack("<4sIII8x", b"MESG", 0, build.COMPRESSED, 1)), "does not unpack"),
        (plugin(packed(2**31, b"junk")), "limit of 64 MiB"),
        (plugin(message(1, "M", "", button("B", field("CTDA", b"\xff" * 32)))), "unknown comparison"),
        (plugin(record("DOOR", 1, "", vmad({"S": {"P": Raw(9)}}))), "unknown type 9"),
        (plugin(record("DOOR", 1, "", vmad({"S": {"P": Raw(13, b"\xff" * 4)}}))), "field that is cut off"),
        (plugin(record("DOOR", 1, "", vmad({"S": {"P": nested_structs(5000)}}))), "nested more than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_plugins_are_refused(read, data, words):
    with pytest.raises(PexgraphError, match=words):
        read(data)


def test_a_plugin_past_the_limit(read, monkeypatch):
    monkeypatch.setattr("pexgraph.frontend.plugin.reader.MAX_PLUGIN_BYTES", 2**20)
    with pytest.raises(PexgraphError, match="FILE_TOO_LARGE: the file is larger than the limit of 1 MiB"):
        read(plugin().ljust(2**20 + 1))


def test_damage_gives_records_or_a_diagnostic(read):
    rng, codes = random.Random(1), set()
    nested = record("DOOR", 2, "D", vmad({"S": {"P": nested_structs(3)}}), flags=build.COMPRESSED)
    for original in build.toll_bridge(), plugin(scripted_quest(6), nested, masters=["A.esm"], version=build.STARFIELD):
        for data in mutations(original, rng, 300):
            try:
                read(data)
            except PexgraphError as error:
                codes.add(error.diagnostics[0].code)
    assert codes == {"PLUGIN_BAD_HEADER", "PLUGIN_DAMAGED"}
