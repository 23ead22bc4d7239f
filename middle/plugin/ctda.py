"""Decodes CTDA fields, the conditions on a button, a line of dialogue, a log entry and much else."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass

from ..bytecode.games import SKYRIM, STARFIELD
from ..bytecode.values import bits_float, shortest
from . import functions
from .conditions import Condition, Parameter
from .forms import AliasId, FormId
from .functions import Function, functions_of
from .tree import Field, Record

_CTDA = struct.Struct("<B3xIH2xIIIII")
_SHORTEST_CTDA = 20  # old records end after the parameters
_OPS = ("eq", "ne", "gt", "ge", "lt", "le")
_OR, _USES_ALIASES, _USES_GLOBAL, _USES_PACKAGE_DATA, _SWAPS = 1, 2, 4, 8, 16
_STRING_FIELDS = (b"CIS1", b"CIS2")  # for the first parameter, and the second
_NONE = 0xFFFFFFFF  # as the third parameter

_SUBJECT, _TARGET, _REFERENCE, _COMBAT_TARGET, _LINKED, _ALIAS, _PACKAGE_DATA, _EVENT_DATA = range(8)
_RUN_ON = (
    *("", "target", "reference", "combat target", "linked reference", "alias", "package data", "event data"),
    *("command target", "event camera", "killer"),  # from Fallout 4 on
    *("own pack-in", "target pack-in", "ship", "home ship", "player"),  # Starfield's
)


def read_conditions(record: Record, fields: Iterable[Field], quest: FormId | None = None) -> tuple[Condition, ...]:
    """Those among some of a record's fields, such as the ones that belong to one button. Raises PexgraphError.

    `quest` is the one whose aliases they mean.
    """
    found: list[tuple[bytes, dict[int, str]]] = []
    for name, data in fields:
        if name == b"CTDA":
            found.append((data, {}))
        elif name in _STRING_FIELDS and found:
            found[-1][1][_STRING_FIELDS.index(name)] = record.string(data)
    reader = _Reader(record, quest)
    return tuple(reader.condition(data, strings) for data, strings in found)


@dataclass
class _Reader:
    record: Record
    quest: FormId | None

    def condition(self, data: bytes, strings: dict[int, str]) -> Condition:
        if len(data) < _SHORTEST_CTDA or data[0] >> 5 >= len(_OPS):
            raise self.record.damaged("a condition that is too short, or has an unknown comparison")
        flags, value, number, first, second, run_on, reference, third = _CTDA.unpack_from(data.ljust(_CTDA.size, b"\0"))
        game = self.record.origin.game
        name, kinds, has_subject = functions_of(game).get(number) or _unknown(number, strings)
        # After Skyrim, this function has the alias bit for what it is run on, and still names its package.
        keeps_form = name == "GetIsCurrentPackage" and run_on == _ALIAS and game is not SKYRIM
        parameters = (
            strings.get(at, "") if kind == functions.STRING else self.parameter(kind, raw, 0 if keeps_form else flags)
            for at, (kind, raw) in enumerate(zip(kinds, (first, second, third), strict=False))
        )
        if name == "GetVMScriptVariable" and game is SKYRIM and first:  # it names the reference itself
            has_subject = False
        return Condition(
            name,
            tuple(parameters),
            _OPS[flags >> 5],
            self.record.origin.form_ids[value] if flags & _USES_GLOBAL else shortest(bits_float(value)),
            bool(flags & _OR),
            *(self.subject(run_on, bool(flags & _SWAPS), reference, third) if has_subject else ("", None)),
        )

    def parameter(self, kind: str, raw: int, flags: int) -> Parameter:
        if kind == functions.ALIAS or (kind == functions.REFERENCE and flags & _USES_ALIASES):
            return AliasId(self.quest, raw)
        if kind == functions.PACKAGE_DATA or (kind == functions.REFERENCE and flags & _USES_PACKAGE_DATA):
            return f"package-data-{raw}"
        if kind == functions.FLOAT:
            return shortest(bits_float(raw))
        if kind == functions.INT or (kind == functions.ACTOR_VALUE and self.record.origin.game is SKYRIM):
            return raw
        return self.form(raw) or 0

    def subject(self, run_on: int, swaps: bool, reference: int, third: int) -> tuple[str, FormId | AliasId | None]:
        """A Condition's `run_on` and `reference`. The file may have stale numbers in the parts that it does not use."""
        if run_on in (_SUBJECT, _TARGET):
            return _RUN_ON[run_on ^ swaps], None
        name = "swapped " * swaps + (_RUN_ON[run_on] if run_on < len(_RUN_ON) else f"subject {run_on}")
        if run_on == _REFERENCE:
            return name, self.form(reference)
        if run_on == _ALIAS:
            return name, AliasId(self.quest, third)
        if run_on == _LINKED and self.record.origin.game is STARFIELD and third != _NONE:
            return name, self.form(third)
        return f"{name} {third}" if run_on in (_PACKAGE_DATA, _EVENT_DATA) else name, None

    def form(self, raw: int) -> FormId | None:
        return self.record.origin.form_ids[raw] if raw else None


def _unknown(number: int, strings: dict[int, str]) -> Function:
    return Function(f"Function{number}", "".join(functions.STRING if at in strings else functions.INT for at in (0, 1)))
