"""Builds plugins. A form id is as the file holds it: its top byte is a position among the masters."""

import struct
import zlib
from typing import NamedTuple

from pexgraph.frontend.plugin.reader import open_plugins
from pexgraph.middle.plugin.tree import records_in

SKYRIM, FALLOUT4, STARFIELD = 44, 131, 555  # form versions
DELETED, LOCALISED, COMPRESSED = 0x20, 0x80, 0x40000
GET_ITEM_COUNT, GET_STAGE, GET_STAGE_DONE, GET_GLOBAL_VALUE, GET_RANDOM_PERCENT = 47, 58, 59, 74, 77
USES_ALIASES, USES_PACKAGE_DATA, SWAPS = 2, 8, 16  # a condition's flags
TARGET, REFERENCE, COMBAT_TARGET, LINKED_REFERENCE, ALIAS, PACKAGE_DATA, EVENT_DATA = range(1, 8)  # what it is run on


class Ref(NamedTuple):
    """A property's value that is a form, or one of a quest's aliases."""

    form: int
    alias: int = -1


class Raw(NamedTuple):
    """A property of any type, as bytes."""

    type: int
    data: bytes = b""
    status: int = 1


def u32(number):
    """A link to a form, or a text's id in a localised plugin."""
    return struct.pack("<I", number)


def field(name, data):
    if isinstance(data, str):
        data = data.encode() + b"\0"
    if len(data) > 0xFFFF:
        return field("XXXX", struct.pack("<I", len(data))) + name.encode() + b"\0\0" + data
    return name.encode() + struct.pack("<H", len(data)) + data


def record(kind, form, editor_id, *fields, flags=0, version=SKYRIM):
    body = (field("EDID", editor_id) if editor_id else b"") + b"".join(fields)
    if flags & COMPRESSED:
        body = struct.pack("<I", len(body)) + zlib.compress(body)
    return struct.pack("<4sIIIIHH", kind.encode(), len(body), flags, form, 0, version, 0) + body


def group(label, *members, kind=0):
    """`label` is four bytes, or the form id of the record whose children these are."""
    body, label = b"".join(members), struct.pack("<I", label) if isinstance(label, int) else label
    return struct.pack("<4sI4si8x", b"GRUP", 24 + len(body), label, kind) + body


def plugin(*records, masters=(), flags=0, version=SKYRIM):
    """The file, with a group for each type of record."""
    kinds = dict.fromkeys(item[:4] for item in records)
    header = field("HEDR", struct.pack("<fII", 1.7, len(records) + len(kinds), 0x1000))
    header += b"".join(field("MAST", master) + field("DATA", bytes(8)) for master in masters)
    groups = (group(kind, *(item for item in records if item[:4] == kind)) for kind in kinds)
    return record("TES4", 0, "", header, flags=flags, version=version) + b"".join(groups)


def glob(form, editor_id, value, kind="s"):
    return record("GLOB", form, editor_id, field("FNAM", kind.encode()), field("FLTV", struct.pack("<f", value)))


def condition(function, op, value, first=0, second=0, flags=0, run_on=0, reference=0, third=-1):
    """`op` is as in "==". A Ref as `value` is a global."""
    flags |= ["==", "!=", ">", ">=", "<", "<="].index(op) << 5 | 4 * isinstance(value, Ref)
    compared = struct.pack("<I", value.form) if isinstance(value, Ref) else struct.pack("<f", value)
    return field("CTDA", struct.pack("<I4sIIIIIi", flags, compared, function, first, second, run_on, reference, third))


def button(label, *conditions):
    return field("ITXT", label) + b"".join(conditions)


def message(form, editor_id, text, *buttons, title=None, is_box=True, flags=0, quest=0):
    """A button is its label, or what `button` gives."""
    fields = [field("DESC", text), field("FULL", title) if title else b"", field("INAM", bytes(4))]
    fields += [field("QNAM", u32(quest)) if quest else b"", field("DNAM", u32(is_box))]
    fields += [button(item) if isinstance(item, str) else item for item in buttons]
    return record("MESG", form, editor_id, *fields, flags=flags)


def alias(number, name):
    """The fields of one, for a quest."""
    return field("ALST", u32(number)) + field("ALID", name) + field("ALED", b"")


def string_tables(stem, language, encoding="utf-8", **tables):
    """{path: bytes}, from {id: text} for each of STRINGS, DLSTRINGS and ILSTRINGS."""
    files = {}
    for kind, texts in tables.items():
        entries = data = b""
        for number, text in texts.items():
            raw = text.encode(encoding) + b"\0"
            entries += u32(number) + u32(len(data))
            data += raw if kind == "STRINGS" else u32(len(raw)) + raw
        files[f"Strings/{stem}_{language}.{kind}"] = u32(len(texts)) + u32(len(data)) + entries + data
    return files


def short_string(text):
    return struct.pack("<H", len(text.encode())) + text.encode()


def object_bytes(ref, object_format=2):
    return struct.pack("<Ih2x", *ref) if object_format == 1 else struct.pack("<2xhI", ref.alias, ref.form)


def property_bytes(name, value, object_format=2, version=5):
    match value:
        case Ref():
            value = Raw(1, object_bytes(value, object_format))
        case str():
            value = Raw(2, short_string(value))
        case bool():
            value = Raw(5, bytes([value]))
        case int():
            value = Raw(3, struct.pack("<i", value))
        case float():
            value = Raw(4, struct.pack("<f", value))
    return short_string(name) + bytes([value.type, value.status][: 1 + (version >= 4)]) + value.data


def script_bytes(name, properties, object_format=2, version=5):
    """With None for `properties`, the script is marked as removed."""
    status = bytes([3 if properties is None else 0]) * (version >= 4)
    values = [property_bytes(*item, object_format, version) for item in (properties or {}).items()]
    return short_string(name) + status + struct.pack("<H", len(values)) + b"".join(values)


def scripts_bytes(scripts, object_format=2, version=5):
    entries = [script_bytes(*item, object_format, version) for item in scripts.items()]
    return struct.pack("<HHH", version, object_format, len(entries)) + b"".join(entries)


def vmad(scripts, object_format=2, version=5, fragments=b""):
    """`scripts` is {script: {property: value}}."""
    return field("VMAD", scripts_bytes(scripts, object_format, version) + fragments)


def fragment(function, script="Fragments"):
    return b"\1" + short_string(script) + short_string(function)


def records_of(folder, data):
    """The records that the reader finds in this plugin, as Mod.esp."""
    (folder / "Mod.esp").write_bytes(data)
    return [found for tree in open_plugins([folder / "Mod.esp"]) for found in records_in(tree.members)]


def toll_bridge():
    """corpus/papyrus/TollBridge.esp."""
    haggled, bell, lantern, gate_menu, haggle_menu, customs_menu, bell_menu, lantern_menu, quest = range(
        0x01000800, 0x01000809
    )

    def when(setting, value):
        return condition(GET_GLOBAL_VALUE, "==", value, setting)

    def switch(setting, on, off):
        return button(on, when(setting, 0)), button(off, when(setting, 1)), "Never mind"

    properties = {
        "GateMenu": Ref(gate_menu),
        "HaggleMenu": Ref(haggle_menu),
        "CustomsMenu": Ref(customs_menu),
        "BellQuestion": Ref(bell_menu),
        "LanternQuestion": Ref(lantern_menu),
        "HasHaggled": Ref(haggled),
        "RingsBell": Ref(bell),
        "LightsLantern": Ref(lantern),
        "Gold": Ref(0x0000000F),
    }
    gate_buttons = "Pay", button("Haggle", when(haggled, 0)), "Ask about the customs", "Turn back"
    return plugin(
        glob(haggled, "TollHasHaggled", 0),
        glob(bell, "TollRingsBell", 1),
        glob(lantern, "TollLightsLantern", 0),
        record("QUST", quest, "TollBridgeQuest", vmad({"TollBridge": properties})),
        message(gate_menu, "TollGateMsg", "Five gold to cross.", *gate_buttons),
        message(haggle_menu, "TollHaggleMsg", "The keeper folds his arms.", "Tell a sad story", "Back"),
        message(customs_menu, "TollCustomsMsg", "We keep two customs here.", "The bell", "The lantern", "Back"),
        message(bell_menu, "TollBellMsg", "A bell can mark your crossing.", *switch(bell, "Ring it", "Keep it still")),
        message(lantern_menu, "TollLanternMsg", "A lantern can light it.", *switch(lantern, "Light it", "Put it out")),
        masters=["Skyrim.esm"],
    )
