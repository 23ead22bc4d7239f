"""Decodes CTDA fields, the conditions on a button, a line of dialogue, a log entry and much else."""

import struct
from collections.abc import Iterable
from dataclasses import replace

from ..bytecode.values import bits_float, shortest
from .conditions import Condition
from .tree import Field, Record

_CTDA = struct.Struct("<B3xIH2xIIIIi")
_SHORTEST_CTDA = 20  # old records end after the parameters
_OPS = ("eq", "ne", "gt", "ge", "lt", "le")
_OR, _USES_ALIASES, _USES_GLOBAL, _USES_PACKAGE_DATA, _SWAPS = 1, 2, 4, 8, 16
_RUN_ON = ("", "target", "reference", "combat target", "linked reference", "alias", "package data", "event data")
_NUMBERED_RUN_ON = range(5, 8)

# Functions with one number and meaning in all three games, by their Skyrim names. A letter stands for a parameter:
# f a form, i an int, v an actor value (an int in Skyrim, later a form).
_FUNCTIONS = {
    1: ("GetDistance", "f"),
    5: ("GetLocked", ""),
    14: ("GetActorValue", "v"),
    18: ("GetCurrentTime", ""),
    32: ("GetInSameCell", "f"),
    35: ("GetDisabled", ""),
    46: ("GetDead", ""),
    47: ("GetItemCount", "f"),
    48: ("GetGold", ""),
    56: ("GetQuestRunning", "f"),
    58: ("GetStage", "f"),
    59: ("GetStageDone", "fi"),
    62: ("IsRaining", ""),
    67: ("GetInCell", "f"),
    69: ("GetIsRace", "f"),
    70: ("GetIsSex", "i"),
    71: ("GetInFaction", "f"),
    72: ("GetIsID", "f"),
    73: ("GetFactionRank", "f"),
    74: ("GetGlobalValue", "f"),
    75: ("IsSnowing", ""),
    77: ("GetRandomPercent", ""),
    80: ("GetLevel", ""),
    136: ("GetIsReference", "f"),
    170: ("GetDayOfWeek", ""),
    182: ("GetEquipped", "f"),
    185: ("IsSwimming", ""),
    214: ("HasMagicEffect", "f"),
    264: ("HasSpell", "f"),
    277: ("GetBaseActorValue", "v"),
    286: ("IsSneaking", ""),
    289: ("IsInCombat", "i"),
    300: ("IsInInterior", ""),
    310: ("GetInWorldspace", "f"),
    327: ("IsRidingMount", ""),
    359: ("GetInCurrentLoc", "f"),
    372: ("IsInList", "f"),
    403: ("GetRelationshipRank", "f"),
    448: ("HasPerk", "f"),
    465: ("GetKeywordItemCount", "f"),
    543: ("GetQuestCompleted", "f"),
    560: ("HasKeyword", "f"),
    562: ("LocationHasKeyword", "f"),
    629: ("GetVMQuestVariable", "fi"),  # a CIS2 field then gives the variable's name in place of the int
    640: ("GetActorValuePercent", "v"),
    682: ("WornHasKeyword", "f"),
}


def read_conditions(record: Record, fields: Iterable[Field]) -> tuple[Condition, ...]:
    """Those among some of a record's fields, such as the ones that belong to one button. Raises PexgraphError."""
    conditions: list[Condition] = []
    for name, data in fields:
        if name == b"CTDA":
            conditions.append(_condition(record, data))
        elif name in (b"CIS1", b"CIS2") and conditions:  # a string, for the first or the second parameter
            parameters, position = list(conditions[-1].parameters), int(name == b"CIS2")
            parameters[position : position + 1] = [record.string(data)]
            conditions[-1] = replace(conditions[-1], parameters=tuple(parameters))
    return tuple(conditions)


def _condition(record: Record, data: bytes) -> Condition:
    if len(data) < _SHORTEST_CTDA or data[0] >> 5 >= len(_OPS):
        raise record.damaged("a condition that is too short, or has an unknown comparison")
    flags, value, number, first, second, run_on, reference, index = _CTDA.unpack_from(data.ljust(_CTDA.size, b"\0"))
    function, kinds = _FUNCTIONS.get(number, (f"Function{number}", "ii"))
    forms = "" if flags & (_USES_ALIASES | _USES_PACKAGE_DATA) else "f" if record.origin.is_skyrim else "fv"
    form_ids = record.origin.form_ids
    pairs = zip(kinds, (first, second), strict=False)
    parameters = tuple(form_ids[raw] if kind in forms and raw else raw for kind, raw in pairs)
    if flags & _SWAPS and run_on <= 1:
        run_on = 1 - run_on
    subject = _RUN_ON[run_on] if run_on < len(_RUN_ON) else f"subject {run_on}"
    return Condition(
        function,
        parameters,
        _OPS[flags >> 5],
        form_ids[value] if flags & _USES_GLOBAL else shortest(bits_float(value)),
        bool(flags & _OR),
        f"{subject} {index}" if run_on in _NUMBERED_RUN_ON else subject,
        form_ids[reference] if subject == "reference" and reference else None,
    )
