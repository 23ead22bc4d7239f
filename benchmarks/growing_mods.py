"""Skyrim mods of any size: of quests and dialogue, of greetings, and of scripted objects."""

import struct
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from pexgraph import read_pas, write_pex
from pexgraph.backend.plugin.records import record, sized, top_group, u16, u32
from pexgraph.middle.plugin.tree import GROUP_HEADER, Field, GroupType

PLUGIN = "Large.esp"
_STAGES, _TOPICS_IN_A_STAGE, _INFOS_IN_A_TOPIC = 5, 5, 2
_INFOS_IN_A_QUEST = _STAGES * _TOPICS_IN_A_STAGE * _INFOS_IN_A_TOPIC
_QUESTS_IN_A_LINE, _SCRIPTS_IN_A_FAMILY = 5, 10
_GET_STAGE, _GET_IS_ID, _GET_GLOBAL_VALUE, _GET_QUEST_COMPLETED = 58, 72, 74, 543
_START_ENABLED, _START_UP, _COMPLETES, _TOP_LEVEL, _GOODBYE, _SAY_ONCE, _AT_END = 0x11, 2, 1, 1, 1, 4, 2

_LOCALS = {"::temp0": "Int", "::temp1": "Bool", "::temp2": "String", "::temp3": "Quest", "::NoneVar": "None"}
_SET_STAGE = "CALLMETHOD GetOwningQuest self ::temp3; CALLMETHOD SetStage ::temp3 ::temp1 {stage}"
_ON_STAGE = """CALLMETHOD SetObjectiveDisplayed self ::NoneVar {stage} True False
CALLMETHOD SetValue ::Mood_var ::NoneVar {mood}"""
_ON_ACTIVATE = """CALLMETHOD Show ::Question_var ::temp0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0
COMPAREEQ ::temp1 ::temp0 0; JUMPF ::temp1 other
CALLMETHOD Turn self ::NoneVar 1; JUMP done
other:; COMPAREEQ ::temp1 ::temp0 1; JUMPF ::temp1 done
CALLMETHOD Turn ::Neighbour_var ::NoneVar 2; CALLSTATIC Shared Announce ::NoneVar "Something moves beyond lever {n}."
JUMP done; done:"""
_TURN = """IADD ::temp0 turns notches; ASSIGN turns ::temp0
COMPAREGT ::temp1 turns 3; JUMPF ::temp1 short
ASSIGN turns 0; CALLMETHOD SetValue ::Open_var ::NoneVar 1.0
CALLSTATIC Debug Notification ::NoneVar "Gate {n} swings open."; JUMP done
short:; CALLSTATIC Debug Notification ::NoneVar "Lever {n} gives a little."; done:"""
_ON_TRIGGER = """CALLMETHOD GetValueInt ::Open_var ::temp0; COMPAREEQ ::temp1 ::temp0 1; JUMPF ::temp1 shut
CALLSTATIC Debug Notification ::NoneVar "You pass gate {n}."; JUMP done
shut:; CALLSTATIC Debug MessageBox ::NoneVar "Gate {n} is shut."; done:"""


class _Mod:
    """It has no master. `forms` gives form ids."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.forms = folder, count(0x800)
        self.groups: dict[bytes, list[bytes]] = defaultdict(list)
        (folder / "Scripts").mkdir(parents=True)

    def add(self, kind: bytes, editor_id: str, *fields: Field, form: int = 0, children: bytes = b"") -> int:
        form = form or next(self.forms)
        self.groups[kind].append(_record(kind, form, _text(b"EDID", editor_id), *fields) + children)
        return form

    def add_global(self, editor_id: str) -> int:
        return self.add(b"GLOB", editor_id, (b"FNAM", b"s"), (b"FLTV", bytes(4)))

    def add_cell(self, editor_id: str, placed: Iterable[bytes]) -> None:
        form = next(self.forms)
        children = _group(form, GroupType.CELL_CHILDREN, [_group(form, GroupType.CELL_PERSISTENT_CHILDREN, placed)])
        self.add(b"CELL", editor_id, _text(b"FULL", editor_id), (b"DATA", u16(1)), form=form, children=children)

    def add_script(self, name: str, parent: str, functions: Iterable[str], members: str = "") -> None:
        text = f'.info\n.source "{name}.psc"\n.endInfo\n.objectTable\n.object {name} {parent}\n{members}\n'
        text += f".stateTable\n.state\n{''.join(functions)}.endState\n.endStateTable\n.endObject\n.endObjectTable\n"
        (self.folder / "Scripts" / f"{name}.pex").write_bytes(write_pex(read_pas(text.encode(), name).script))

    def write(self) -> None:
        block = _group(0, GroupType.INTERIOR_BLOCK, [_group(0, GroupType.INTERIOR_SUB_BLOCK, self.groups.pop(b"CELL"))])
        cells = _group(int.from_bytes(b"CELL", "little"), GroupType.TOP, [block])
        last = next(self.forms)
        header = _record(b"TES4", 0, (b"HEDR", struct.pack("<fII", 1.7, last - 0x800, last)))
        (self.folder / PLUGIN).write_bytes(header + b"".join(map(top_group, self.groups.values())) + cells)


def dialogue_mod(infos: int, folder: Path) -> None:
    """Lines of quests, each with a speaker of its own. One INFO in ten has a fragment, which sets the next stage."""
    mod, before = _Mod(folder), 0
    for number in range(infos // _INFOS_IN_A_QUEST):
        name, quest, mood = f"Errand{number}", next(mod.forms), mod.add_global(f"Mood{number}")
        speaker = _add_villager(mod, number)
        when = [_equals(_GET_QUEST_COMPLETED, before, 1)] if number % _QUESTS_IN_A_LINE else []
        _add_quest(mod, name, quest, mood, when)
        for stage in range(10, 10 * _STAGES + 1, 10):
            _add_branch(mod, f"{name}At{stage}", quest, stage, speaker, mood)
        before = quest
    mod.write()


def greetings_mod(infos: int, folder: Path) -> None:
    """One topic, in which each villager has a line for each stage of a quest, and one line is for them all."""
    mod, lines = _Mod(folder), []
    quest, topic = next(mod.forms), next(mod.forms)
    _add_quest(mod, "Errand", quest, mod.add_global("Mood"), [])
    for number in range(infos // _STAGES):
        speaker = _add_villager(mod, number)
        for stage in range(10, 10 * _STAGES + 1, 10):
            when = _equals(_GET_IS_ID, speaker, 1), _equals(_GET_STAGE, quest, stage)
            lines.append(_record(b"INFO", next(mod.forms), *_response(f"Hello at {stage}, from {number}."), *when))
    lines.append(_record(b"INFO", next(mod.forms), *_response("Hello.")))
    fields = (b"QNAM", u32(quest)), (b"DATA", bytes(4)), (b"SNAM", b"HELO"), (b"TIFC", u32(len(lines)))
    mod.add(b"DIAL", "Hello", *fields, form=topic, children=_group(topic, GroupType.TOPIC_CHILDREN, lines))
    mod.write()


def _add_villager(mod: _Mod, number: int) -> int:
    settings = b"ACBS", u32(0x20).ljust(24, b"\0")  # unique
    base = mod.add(b"NPC_", f"Villager{number}", settings, _text(b"FULL", f"Villager {number}"))
    mod.add_cell(f"House{number}", [_placed(b"ACHR", next(mod.forms), base)])
    return base


def _add_quest(mod: _Mod, name: str, quest: int, mood: int, when: list[Field]) -> None:
    script, stages = f"QF_{name}_{quest:08X}", range(10, 10 * _STAGES + 11, 10)
    functions = (_function(f"Fragment_{at}", _ON_STAGE.format(stage=at, mood=at // 10 % 2 * 1.0)) for at in stages)
    mod.add_script(script, "Quest", functions, _members({"Mood": "GlobalVariable"}))
    calls = b"".join(struct.pack("<H2xI", at, 0) + b"\1" + sized(script) + sized(f"Fragment_{at}") for at in stages)
    scripts = _attached(script, {"Mood": mood}) + b"\2" + u16(len(stages)) + sized(script) + calls + u16(0)
    fields = [(b"VMAD", scripts), _text(b"FULL", f"The {name}"), (b"DNAM", struct.pack("<HB9x", _START_ENABLED, 50))]
    fields += [*when, (b"NEXT", b"")]
    for at in stages:
        fields += [(b"INDX", struct.pack("<HBx", at, _START_UP * (at == stages[0])))]
        fields += [(b"QSDT", bytes([_COMPLETES * (at == stages[-1])])), _text(b"CNAM", f"I am at {at} in the {name}.")]
    for at in stages:
        fields += [(b"QOBJ", u16(at)), (b"FNAM", u32(0)), _text(b"NNAM", f"Get past {at} in the {name}")]
    mod.add(b"QUST", name, *fields, (b"ANAM", u32(0)), form=quest)


def _add_branch(mod: _Mod, name: str, quest: int, stage: int, speaker: int, mood: int) -> None:
    """The first topic leads to the others, and the last of them ends the talk."""
    first, *others = topics = [next(mod.forms) for _ in range(_TOPICS_IN_A_STAGE)]
    owner = b"QNAM", u32(quest)
    branch = mod.add(b"DLBR", name, owner, (b"TNAM", u32(0)), (b"DNAM", u32(_TOP_LEVEL)), (b"SNAM", u32(first)))
    for at, topic in enumerate(topics):
        infos = []
        for variant in range(_INFOS_IN_A_TOPIC):
            form, is_last, scripts = next(mod.forms), topic == others[-1], list[Field]()
            when = [_equals(_GET_IS_ID, speaker, 1), _equals(_GET_STAGE, quest, stage)]
            if is_last and variant:
                script, code = f"TIF__{form:08X}", _SET_STAGE.format(stage=stage + 10)
                mod.add_script(script, "TopicInfo", [_function("Fragment_0", code, "akSpeakerRef ObjectReference")])
                call = bytes([2, _AT_END]) + sized(script) + b"\1" + sized(script) + sized("Fragment_0")
                scripts.append((b"VMAD", _attached(script, {}) + call))
            elif not variant and not is_last:
                when.append(_equals(_GET_GLOBAL_VALUE, mood, 1))
            flags = _GOODBYE * is_last | _SAY_ONCE * (is_last and not variant)
            links = [(b"TCLT", u32(other)) for other in others if other != topic and not is_last]
            words = _response(f"This is answer {variant} to {name}, {at}.")
            infos.append(_record(b"INFO", form, *scripts, (b"ENAM", u32(flags)), *links, *words, *when))
        fields = [_text(b"FULL", f"What of {name}, {at}?"), (b"PNAM", struct.pack("<f", 50)), (b"BNAM", u32(branch))]
        fields += [owner, (b"DATA", bytes(4)), (b"SNAM", b"CUST"), (b"TIFC", u32(len(infos)))]
        children = _group(topic, GroupType.TOPIC_CHILDREN, infos)
        mod.add(b"DIAL", f"{name}Topic{at}", *fields, form=topic, children=children)


def scripted_mod(scripts: int, folder: Path) -> None:
    """Each is on a placed lever. It shows a menu, and calls the next of its family and a script that all share."""
    mod = _Mod(folder)
    announce = _function("Announce static", "CALLSTATIC Debug Notification ::NoneVar words", "words String")
    mod.add_script("Shared", "", [announce])
    for first in range(0, scripts, _SCRIPTS_IN_A_FAMILY):
        levers, placed = {first + at: next(mod.forms) for at in range(_SCRIPTS_IN_A_FAMILY)}, []
        for n, lever in levers.items():
            neighbour = first + (n + 1) % _SCRIPTS_IN_A_FAMILY
            functions = [
                _function("OnActivate", _ON_ACTIVATE.format(n=n), "akActionRef ObjectReference"),
                _function("OnTriggerEnter", _ON_TRIGGER.format(n=n), "akActionRef ObjectReference"),
                _function("Turn", _TURN.format(n=n), "notches Int"),
            ]
            types = {"Question": "Message", "Open": "GlobalVariable", "Neighbour": f"Lever{neighbour}"}
            mod.add_script(f"Lever{n}", "ObjectReference", functions, _members(types, "turns"))
            buttons = (_text(b"ITXT", label) for label in ("Pull it", "Push it", "Leave it"))
            text = _text(b"DESC", f"Lever {n} is stiff with rust.")
            question = mod.add(b"MESG", f"Question{n}", text, (b"INAM", u32(0)), (b"DNAM", u32(1)), *buttons)
            values = {"Question": question, "Open": mod.add_global(f"Open{n}"), "Neighbour": levers[neighbour]}
            base = mod.add(b"ACTI", f"LeverBase{n}", _text(b"FULL", f"lever {n}"))
            placed.append(_placed(b"REFR", lever, base, (b"VMAD", _attached(f"Lever{n}", values))))
        mod.add_cell(f"Vault{first}", placed)
    mod.write()


def _function(head: str, code: str, param: str = "") -> str:
    """In `code`, "; " ends an instruction, as the end of a line does."""
    lines = [f".function {head}", ".return None", ".paramTable", f".param {param}" * bool(param), ".endParamTable"]
    lines += [".localTable", *(f".local {name} {kind}" for name, kind in _LOCALS.items()), ".endLocalTable", ".code"]
    for at, line in enumerate(code.replace("; ", "\n").splitlines(), 1):
        lines.append(line if line.endswith(":") else f"{line} ;@line {at}")
    return "\n".join([*lines, ".endCode", ".endFunction", ""])


def _members(properties: dict[str, str], *counters: str) -> str:
    variables = [(f"::{name}_var {kind}", "None") for name, kind in properties.items()]
    variables += ((f"{name} Int", "0") for name in counters)
    lines = [".variableTable", *(f".variable {head}\n.initialValue {value}\n.endVariable" for head, value in variables)]
    lines += [".endVariableTable", ".propertyTable"]
    lines += (f".property {name} {kind} auto\n.autoVar ::{name}_var\n.endProperty" for name, kind in properties.items())
    return "\n".join([*lines, ".endPropertyTable"])


def _record(kind: bytes, form: int, *fields: Field) -> bytes:
    return record(kind, form, fields, version=44)


def _group(label: int, kind: GroupType, members: Iterable[bytes]) -> bytes:
    body = b"".join(members)
    return GROUP_HEADER.pack(b"GRUP", GROUP_HEADER.size + len(body), u32(label), kind, bytes(8)) + body


def _placed(kind: bytes, form: int, base: int, *scripts: Field) -> bytes:
    return _record(kind, form, *scripts, (b"NAME", u32(base)), (b"DATA", bytes(24)))


def _text(name: bytes, words: str) -> Field:
    return name, words.encode() + b"\0"


def _response(words: str) -> list[Field]:
    return [(b"TRDT", struct.pack("<12xB11x", 1)), _text(b"NAM1", words)]


def _equals(function: int, form: int, value: int) -> Field:
    return b"CTDA", struct.pack("<4xfH2xI12xi", value, function, form, -1)


def _attached(script: str, forms: dict[str, int]) -> bytes:
    """The start of a VMAD field: one script, whose properties are forms."""
    values = b"".join(sized(name) + struct.pack("<BB2xhI", 1, 1, -1, form) for name, form in forms.items())
    return struct.pack("<HHH", 5, 2, 1) + sized(script) + b"\0" + u16(len(forms)) + values
