"""Reads a CTDA field: one condition on a message's button."""

import struct
from collections.abc import Callable

from ...middle.bytecode.values import bits_float, shortest
from ...middle.plugin.records import ButtonCondition, FormId
from .vmad import BadField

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


def read_condition(data: bytes, form_id: Callable[[int], FormId], is_skyrim: bool) -> ButtonCondition:
    if len(data) < _SHORTEST_CTDA or data[0] >> 5 >= len(_OPS):
        raise BadField("a condition that is too short, or has an unknown comparison")
    flags, value, number, first, second, run_on, reference, index = _CTDA.unpack_from(data.ljust(_CTDA.size, b"\0"))
    function, kinds = _FUNCTIONS.get(number, (f"Function{number}", "ii"))
    forms = "" if flags & (_USES_ALIASES | _USES_PACKAGE_DATA) else "f" if is_skyrim else "fv"
    pairs = zip(kinds, (first, second), strict=False)
    parameters = tuple(form_id(raw) if kind in forms and raw else raw for kind, raw in pairs)
    if flags & _SWAPS and run_on <= 1:
        run_on = 1 - run_on
    subject = _RUN_ON[run_on] if run_on < len(_RUN_ON) else f"subject {run_on}"
    return ButtonCondition(
        function,
        parameters,
        _OPS[flags >> 5],
        form_id(value) if flags & _USES_GLOBAL else shortest(bits_float(value)),
        bool(flags & _OR),
        f"{subject} {index}" if run_on in _NUMBERED_RUN_ON else subject,
        form_id(reference) if subject == "reference" and reference else None,
    )
