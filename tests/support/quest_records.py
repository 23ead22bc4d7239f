"""Builds the records of a quest mod. `skyrim` and `fallout4` have the builders whose layout depends on the game.

    skyrim.plugin(
        skyrim.quest(QUEST, "Errand", stage(10, entry("Find Ada.", run="Fragment_0")), fragments={"QF_Errand": {}}),
        skyrim.npc(ADA, "Ada", "Ada"),
        skyrim.branch(BRANCH, "Ask", QUEST, TOPIC),
        skyrim.topic(TOPIC, "AskTopic", QUEST, skyrim.info(LINE, "Hello."), prompt="Hi.", branch=BRANCH),
    )

`scripts` is {script: {property: value}}, where a list is an array. `fragments` is the same with one script, whose
functions `run`, `begin` and `end` name. `when` is a list of conditions.
"""

import struct
from typing import NamedTuple

import plugins
from plugins import FALLOUT4, SKYRIM, Raw, Ref, field, fragment, group, short_string, u32

PLAYER = 0x14
GET_DISABLED, GET_DEAD, GET_QUEST_RUNNING, GET_IN_FACTION, GET_IS_ID, GET_IS_REFERENCE = 35, 46, 56, 71, 72, 136
GET_IS_VOICE_TYPE, GET_QUEST_COMPLETED, GET_IS_ALIAS_REF, GET_VM_QUEST_VARIABLE = 426, 543, 566, 629
OR = 1  # a condition's flag
START_ENABLED, REPEATS_STAGES, RUNS_ONCE = 0x11, 8, 0x100  # a quest's flags
START_UP, SHUT_DOWN = 2, 4  # a stage's
COMPLETES, FAILS = 1, 2  # a log entry's
TOP_LEVEL, BLOCKING, EXCLUSIVE = 1, 2, 4  # a branch's
GOODBYE, RANDOM, SAY_ONCE, RANDOM_END, CONTINUES, WALK_AWAY = 1, 2, 4, 0x20, 0x40, 0x80  # a line's, in Skyrim
ENDS_SCENE, IS_GROUP = 0x40, 0x40  # a line's flag and its record's flag, in Fallout 4
BEGINS_WITH_QUEST, STOPS_QUEST, REPEATS, HAS_PLAYER_DIALOGUE = 1, 2, 8, 0x20  # a scene's
SUBMENU, TO_TOP, REDRAW, SHOWS_TEXT = 4, 5, 6, 8  # what a terminal's item does
INITIALLY_DISABLED = 0x800  # a placed reference's record flag


class Part(NamedTuple):
    """Some fields of a record, and their entries among its fragments."""

    fields: bytes
    calls: tuple = ()


class OfQuest(NamedTuple):
    """A record that Fallout 4 files under its quest."""

    quest: int
    data: bytes


def text(name, value):
    return b"" if value is None else field(name, value)


def link(name, form):
    return field(name, u32(form)) if form else b""


def links(name, forms):
    return b"".join(field(name, u32(form)) for form in forms)


def variable_condition(quest, variable, op, value, flags=0):
    """A property's variable is named as in "::Count_var"."""
    return plugins.condition(GET_VM_QUEST_VARIABLE, op, value, quest, flags=flags) + field("CIS2", variable)


def entry(words=None, *, when=(), flags=0, run=None):
    return Part(field("QSDT", bytes([flags])) + b"".join(when) + text("CNAM", words), (run,) if run else ())


def stage(number, *entries, flags=0):
    fields = field("INDX", struct.pack("<HBx", number, flags)) + b"".join(item.fields for item in entries)
    calls = [(struct.pack("<H2xI", number, at), run) for at, item in enumerate(entries) for run in item.calls]
    return Part(fields, tuple(calls))


def alias(number, name, *, reference=0, actor=0, external=None, flags=0, when=(), scripts=None):
    """`actor` is a unique NPC_, and `external` another quest's alias as a Ref."""
    fields = field("ALST", u32(number)) + field("ALID", name) + field("FNAM", u32(flags))
    fields += link("ALFR", reference) + link("ALUA", actor)
    fields += link("ALEQ", external.form) + field("ALEA", u32(external.alias)) if external else b""
    return Part(fields + b"".join(when) + field("ALED", b""), ((number, scripts),) if scripts else ())


def phase(name="", *, when=(), until=(), begin=None, end=None, stages=None):
    """`stages` is Fallout 4's pair to set at the start and at the end, with -1 for none."""
    fields = field("HNAM", b"") + field("NAM0", name) + b"".join(when) + field("NEXT", b"")
    fields += b"".join(until) + field("NEXT", b"") + field("WNAM", u32(200))
    fields += field("SCQS", struct.pack("<hh", *stages)) if stages else b""
    return Part(fields + field("HNAM", b""), tuple((bit, run) for bit, run in ((1, begin), (2, end)) if run))


class Action(NamedTuple):
    type: int
    alias: int
    first: int
    last: int
    fields: bytes

    def numbered(self, index):
        fields = field("ANAM", struct.pack("<H", self.type)) + field("NAM0", "")
        fields += field("ALID", struct.pack("<i", self.alias)) + field("INAM", u32(index))
        return (
            fields + field("SNAM", u32(self.first)) + field("ENAM", u32(self.last)) + self.fields + field("ANAM", b"")
        )


def says(alias, topic, phase):
    return Action(0, alias, phase, phase, field("DATA", u32(topic)))


def runs_packages(alias, packages, phase):
    return Action(1, alias, phase, phase, links("PNAM", packages))


def timer(seconds, phase):
    return Action(2, -1, phase, phase, field("SNAM", struct.pack("<f", seconds)))


def player_dialogue(alias, phase, *exchanges):
    """Up to four of (the player's topic, the reply's): positive, negative, neutral and question."""
    topics = [pair[side] for side in (0, 1) for pair in [*exchanges, *[(0, 0)] * 4][:4]]
    names = "PTOP", "NTOP", "NETO", "QTOP", "NPOT", "NNGT", "NNUT", "NQUT"
    fields = b"".join(field(name, u32(topic)) for name, topic in zip(names, topics, strict=True))
    return Action(3, alias, phase, phase, fields + field("DTGT", u32(alias)))


def starts_scene(alias, phase, scene, *, at="", when=()):
    fields = link("LCEP", scene) + field("INTT", bytes(2)) + field("SSPN", at) + field("CITC", u32(len(when)))
    return Action(4, alias, phase, phase, fields + b"".join(when))


def terminal_item(number, label, *, response=None, shows=None, submenu=0, does=None, when=(), run=None):
    does = does or (SUBMENU if submenu else REDRAW if shows is None else SHOWS_TEXT)
    fields = field("ITXT", label) + text("RNAM", response) + field("ANAM", bytes([does]))
    fields += field("ITID", struct.pack("<H", number)) + text("UNAM", shows) + link("TNAM", submenu)
    return Part(fields + b"".join(when), ((struct.pack("<H2x", number), run),) if run else ())


def array(values):
    # An element is laid out as a property's value, after the empty name, the type and the status.
    elements = [plugins.property_bytes("", value) for value in values]
    return Raw(10 + (elements[0][2] if elements else 1), u32(len(values)) + b"".join(item[4:] for item in elements))


def with_arrays(scripts):
    return {
        script: {name: array(value) if isinstance(value, list) else value for name, value in properties.items()}
        for script, properties in (scripts or {}).items()
    }


def counted(entries):
    return struct.pack("<H", len(entries)) + b"".join(entries)


def count_records_and_groups(data):
    count = at = 0
    while at < len(data):
        kind, size = struct.unpack_from("<4sI", data, at)
        count, at = count + 1, at + 24 + (0 if kind == b"GRUP" else size)
    return count


class Records:
    def __init__(self, version):
        self.version, self.is_fallout = version, version != SKYRIM
        self.script_version = 6 if self.is_fallout else 5

    def record(self, kind, form, editor_id, *fields, flags=0):
        return plugins.record(kind, form, editor_id, *fields, flags=flags, version=self.version)

    def vmad(self, scripts, fragments=None, before=b"", after=None):
        """With `after`, it has a tail: `before`, the fragments' script, and `after`."""
        scripts, fragments, tail = with_arrays(scripts), with_arrays(fragments), b""
        if after is not None:
            name = next(iter(fragments), "")
            whole = self.is_fallout and name
            script = plugins.script_bytes(name, fragments[name], version=6) if whole else short_string(name)
            tail = bytes([2 + self.is_fallout]) + before + script + after
            scripts = scripts if self.is_fallout else fragments | scripts
        return plugins.vmad(scripts, version=self.script_version, fragments=tail) if scripts or tail else b""

    def begin_and_end(self, fragments, begin, end, more=b""):
        if not fragments:
            return b""
        calls = b"".join(fragment(run, *fragments) for run in (begin, end) if run)
        return self.vmad({}, fragments, bytes([bool(begin) + 2 * bool(end)]), calls + more)

    def objective(self, number, words, *targets):
        """A target is an alias's number."""
        fields = field("QOBJ", struct.pack("<H", number)) + field("FNAM", u32(0)) + field("NNAM", words)
        return fields + b"".join(field("QSTA", u32(item) + bytes(8 if self.is_fallout else 4)) for item in targets)

    def quest(
        self, form, editor_id, *stages, name=None, flags=START_ENABLED, priority=50, when=(), objectives=(), aliases=(),
        scripts=None, fragments=None, event=None,
    ):  # fmt: skip
        """`when` has the dialogue conditions, and `event` is four letters."""
        calls = [where + fragment(run, *fragments) for item in stages for where, run in item.calls]
        scripted = [
            plugins.object_bytes(Ref(form, number)) + plugins.scripts_bytes(with_arrays(own), 2, self.script_version)
            for item in aliases
            for number, own in item.calls
        ]
        tail = b"".join(calls) + counted(scripted) if fragments or scripted else None
        fields = [self.vmad(scripts, fragments, struct.pack("<H", len(calls)), tail), text("FULL", name)]
        fields += [field("DNAM", struct.pack("<HB5xI", flags, priority, 0)), text("ENAM", event and event.encode())]
        fields += [*when, field("NEXT", b""), *(item.fields for item in stages), *objectives]
        fields += [field("ANAM", u32(len(aliases))), *(item.fields for item in aliases)]
        return self.record("QUST", form, editor_id, *fields)

    def branch(self, form, editor_id, quest, first_topic, flags=TOP_LEVEL):
        fields = link("QNAM", quest), field("TNAM", u32(0)), field("DNAM", u32(flags)), link("SNAM", first_topic)
        return OfQuest(quest, self.record("DLBR", form, editor_id, *fields))

    def topic(self, form, editor_id, quest, *infos, prompt=None, branch=0, priority=50, subtype="CUST"):
        """Other subtypes are "SCEN", "HELO", "GREE", "GBYE" and "IDAT"."""
        category = {"CUST": 0, "SCEN": 2}.get(subtype, 7)
        fields = [text("FULL", prompt), field("PNAM", struct.pack("<f", priority)), link("BNAM", branch)]
        fields += [link("QNAM", quest), field("DATA", struct.pack("<BBH", 0, category, 0))]
        fields += [field("SNAM", subtype.encode()), field("TIFC", u32(len(infos)))]
        children = group(form, *infos, kind=7) if infos else b""
        return OfQuest(quest, self.record("DIAL", form, editor_id, *fields) + children)

    def info(
        self, form, *responses, when=(), flags=0, prompt=None, leads_to=(), walk_away=0, shared=0, previous=None,
        speaker=0, fragments=None, begin=None, end=None, scene=0, at="", stages=None, in_group=0, record_flags=0,
    ):  # fmt: skip
        """`leads_to` and `walk_away` are Skyrim's. `scene`, its phase `at`, `stages` and `in_group` are Fallout 4's."""
        fields = [self.begin_and_end(fragments, begin, end), field("ENAM", struct.pack("<HH", flags, 0))]
        fields += [b"" if previous is None else field("PNAM", u32(previous)), links("TCLT", leads_to)]
        fields += [link("DNAM", shared), link("GNAM", in_group)]
        for number, words in enumerate(responses, 1):
            name, layout = ("TRDA", "<4xB15x") if self.is_fallout else ("TRDT", "<12xB11x")
            fields += [field(name, struct.pack(layout, number)), field("NAM1", words)]
            fields += [field("NAM2", ""), field("NAM3", "")]
        fields += [*when, text("RNAM", prompt), link("ANAM", speaker), link("TWAT", walk_away), link("TSCE", scene)]
        fields += [field("TIQS", struct.pack("<hh", *stages)) if stages else b"", field("NAM0", at) if scene else b""]
        return self.record("INFO", form, "", *fields, flags=record_flags)

    def scene(self, form, editor_id, quest, phases, actions, *, flags=0, when=(), fragments=None, begin=None, end=None):
        calls = [
            struct.pack("<BB3x", bit, number) + fragment(run, *fragments)
            for number, item in enumerate(phases)
            for bit, run in item.calls
        ]
        fields = [self.begin_and_end(fragments, begin, end, counted(calls)), field("FNAM", u32(flags))]
        fields += [item.fields for item in phases]
        for actor in sorted({item.alias for item in actions} - {-1}):
            fields += [field("ALID", u32(actor)), field("LNAM", u32(0)), field("DNAM", u32(0))]
        fields += [item.numbered(index) for index, item in enumerate(actions, 1)]
        fields += [link("PNAM", quest), field("INAM", u32(len(actions))), field("VNAM", bytes(16)), *when]
        return OfQuest(quest, self.record("SCEN", form, editor_id, *fields))

    def terminal(
        self, form, editor_id, name, *items, header=None, welcome=None, bodies=(), fragments=None, scripts=None
    ):
        """A body is its text, or (text, conditions)."""
        calls = [where + fragment(run, *fragments) for item in items for where, run in item.calls]
        fields = [self.vmad(scripts, fragments, after=counted(calls) if fragments else None), field("OBND", bytes(12))]
        fields += [text("NAM0", header), text("WNAM", welcome), text("FULL", name), field("BSIZ", u32(len(bodies)))]
        for words, when in ((body, ()) if isinstance(body, str) else body for body in bodies):
            fields += [field("BTXT", words), *when]
        fields += [field("ISIZ", u32(len(items))), *(item.fields for item in items)]
        return self.record("TERM", form, editor_id, *fields)

    def npc(self, form, editor_id, name, *, voice=0, factions=(), unique=True, female=False, scripts=None):
        settings = u32(0x20 * unique + female).ljust(20 if self.is_fallout else 24, b"\0")
        ranks = [field("SNAM", u32(item) + bytes(1 if self.is_fallout else 4)) for item in factions]
        fields = self.vmad(scripts), field("ACBS", settings), *ranks, link("VTCK", voice), text("FULL", name)
        return self.record("NPC_", form, editor_id, *fields)

    def named(self, kind, form, editor_id, name=None, *fields, scripts=None):
        """A record of which little but the name matters, such as ACTI, FACT, KYWD or VTYP."""
        return self.record(kind, form, editor_id, self.vmad(scripts), text("FULL", name), *fields)

    def misc(self, form, editor_id, name, *, scripts=None):
        return self.named("MISC", form, editor_id, name, field("DATA", bytes(8)), scripts=scripts)

    def book(self, form, editor_id, name, words, *, scripts=None):
        return self.named("BOOK", form, editor_id, name, field("DESC", words), scripts=scripts)

    def form_list(self, form, editor_id, *members):
        return self.record("FLST", form, editor_id, links("LNAM", members))

    def placed(self, form, editor_id, base, *, kind="REFR", scripts=None, flags=0, linked=0):
        """For a cell. An actor's kind is ACHR."""
        fields = self.vmad(scripts), link("NAME", base), field("XLKR", u32(0) + u32(linked)) if linked else b""
        return self.record(kind, form, editor_id, *fields, field("DATA", bytes(24)), flags=flags)

    def cell(self, form, editor_id, name, *placed):
        interior = self.record("CELL", form, editor_id, text("FULL", name), field("DATA", struct.pack("<H", 1)))
        return interior + group(form, group(form, *placed, kind=8), kind=6)

    def plugin(self, *records, masters=None, flags=0):
        """The file. Unless told, its one master is the game's, so that its own form ids start at 0x01000000."""
        masters = ["Fallout4.esm" if self.is_fallout else "Skyrim.esm"] if masters is None else masters
        nested = [item for item in records if self.is_fallout and isinstance(item, OfQuest)]
        kinds = {}
        for item in records:
            if item in nested:
                continue
            data = item.data if isinstance(item, OfQuest) else item
            form = int.from_bytes(data[12:16], "little")
            children = [child.data for child in nested if child.quest == form]
            kinds.setdefault(data[:4], []).append(data + (group(form, *children, kind=10) if children else b""))
        if b"CELL" in kinds:
            kinds[b"CELL"] = [group(0, group(0, *kinds[b"CELL"], kind=3), kind=2)]
        body = b"".join(group(kind, *members) for kind, members in kinds.items())
        header = field(
            "HEDR", struct.pack("<fII", 1 if self.is_fallout else 1.7, count_records_and_groups(body), 0x1000)
        )
        header += b"".join(field("MAST", master) + field("DATA", bytes(8)) for master in masters)
        return self.record("TES4", 0, "", header, flags=flags) + body


skyrim, fallout4 = Records(SKYRIM), Records(FALLOUT4)
