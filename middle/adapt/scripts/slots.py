"""Scripts' variables and aliases' contents, as constants or flags.

A flag cannot hold an object, so it names one of those that the slot is ever given. Those are known only when all the
code has been seen, so the mod is adapted in rounds, until one teaches nothing new.
"""

from dataclasses import dataclass, field
from typing import Any

from ...bytecode.script import STATE
from ...bytecode.semantics import default
from ...bytecode.values import constant, shortest
from ...plugin.forms import AliasId, FormId
from ..form.blocks import first_of
from ..form.draft import Draft, dotted
from ..form.logic import compare
from ..form.statements import Arm, Block, Set
from ..form.terms import Flag, Kind, plain, read
from ..names import Names
from .operators import Operators
from .program import Program
from .values import SCALARS, AliasFill, Array, DynamicString, Instance, OneOf, Slot, Unknown, Value, cases_of, record_of

_MAX_OBJECTS, _MAX_ELEMENTS = 12, 16
_OTHER = "other"


@dataclass
class Discoveries:
    objects: dict[tuple[Any, ...], dict[Value, None]] = field(default_factory=dict)  # by slot; _OTHER for the unknown
    lengths: dict[tuple[Any, ...], int] = field(default_factory=dict)  # of arrays that change; -1 if that does too
    changed_lists: set[FormId] = field(default_factory=set)

    computations: set[int] = field(default_factory=set)  # the functions that are too long to follow
    timers: set[tuple[Any, str, int]] = field(default_factory=set)  # by object, event and number
    is_first_round: bool = True

    def count(self) -> int:
        return (
            sum(map(len, self.objects.values()))
            + sum(n + 2 for n in self.lengths.values())
            + len(self.changed_lists)
            + len(self.timers)
        )


class Slots:
    def __init__(
        self, draft: Draft, program: Program, names: Names, operators: Operators, discoveries: Discoveries
    ) -> None:
        self.draft, self.program, self.names, self.operators, self.discoveries = (
            draft,
            program,
            names,
            operators,
            discoveries,
        )
        self.of_quests: dict[FormId, dict[Flag, None]] = {}
        self._arrays: dict[Slot, Array] = {}
        self._members: dict[tuple[Instance, str], Slot | None] = {}

    def member(self, instance: Instance, name: str) -> Slot | None:
        """`name` is a variable's, in lower case."""
        if (instance, name) not in self._members:
            self._members[instance, name] = self._member(instance, name)
        return self._members[instance, name]

    def _member(self, instance: Instance, name: str) -> Slot | None:
        if not (found := self.program.members(instance.script).get(name)):
            return None
        owner, variable = found
        auto = next((own.name for own in owner.properties if (own.auto_var or "").lower() == name), "")
        start = instance.properties.get(auto.lower(), constant(variable.default))
        type_name = variable.type.lower()
        if type_name in SCALARS:
            start = self.operators.cast(default(type_name) if start is None else start, type_name)
            start = plain(shortest(start)) if isinstance(start, float) else start
        return Slot(
            (instance, name), self._name(instance, auto or variable.name), type_name, start, record_of(instance.owner)
        )

    def state(self, instance: Instance) -> Flag:
        if flag := self.draft.known_flag((instance, STATE)):
            return flag
        for script in self.program.chain(instance.script):
            for state in script.states:
                self.draft.spelling(state.name)
        first = self.program.first_state(instance.script)
        return self.flag(
            Slot((instance, STATE), self._name(instance, "state"), "string", first, record_of(instance.owner))
        )

    def _name(self, instance: Instance, variable: str) -> str:
        return dotted(self.names.id(instance.owner), self.names.short(variable))

    def flag(self, slot: Slot) -> Flag:
        start = slot.start if slot.type in SCALARS else self._label(slot.start)
        flag = self.draft.flag(slot.key, slot.name, start, Kind.OWN, slot.name.replace(".", ": ").replace("-", " "))
        if slot.quest:
            self.of_quests.setdefault(slot.quest, {})[flag] = None
        return flag

    def read(self, slot: Slot) -> Value:
        if slot.type in SCALARS:
            return read(self.flag(slot)) if self._is_written(slot) else slot.start
        if slot.type.endswith("[]") or "#" in slot.type:
            return self._array(slot)
        known = self.discoveries.objects.get(slot.key)
        is_empty = not (self.discoveries.is_first_round or slot.start or any(known or ()))
        if is_empty and len(slot.key) > 1 and self._is_written(slot):
            known = {_OTHER: None}  # by code that was not followed
        if not known:
            return self.operators.cast(slot.start, slot.type)
        unknown = AliasFill(slot.key[0]) if isinstance(slot.key[0], AliasId) else Unknown((slot.name,), slot.type)
        if len(known) > _MAX_OBJECTS:
            return unknown
        flag, held = self.flag(slot), {self._label(each): each for each in (slot.start, *known)}
        values = {name: unknown if name == _OTHER else self.operators.cast(v, slot.type) for name, v in held.items()}
        if len(set(values.values())) == 1:
            return next(iter(values.values()))
        return OneOf(tuple((compare("eq", flag, name), value) for name, value in values.items()))

    def _is_written(self, slot: Slot) -> bool:
        instance, variable, *element = slot.key
        return bool(element) or self.program.is_written(instance.script, variable)

    def write(self, slot: Slot, value: Value) -> Block:
        if slot.type in SCALARS:
            flag = self.flag(slot)
            return first_of(
                Arm(condition, (Set(flag, self.operators.term(own, slot.type)),)) for condition, own in cases_of(value)
            )
        if slot.type.endswith("[]") or "#" in slot.type:
            return self._fill(slot, value)
        known, arms = self.discoveries.objects.setdefault(slot.key, {}), []
        for condition, own in cases_of(value):
            known[own if own is None or isinstance(own, FormId | AliasId | AliasFill | Instance) else _OTHER] = None
            arms.append(Arm(condition, (Set(self.flag(slot), self._label(own)),)))
        return first_of(arms)

    def leave_to_the_game(self, slot: Slot) -> None:
        """Code that is not followed changes it."""
        if slot.type in SCALARS:
            self.flag(slot).kind = Kind.WORLD
        else:
            self.write(slot, Unknown((slot.name,), slot.type))

    def changes(self, slot: Slot, length: int) -> None:
        """Of an array; `length` is -1 if it grows or shrinks."""
        known = self.discoveries.lengths.get(slot.key, 0)
        self.discoveries.lengths[slot.key] = (
            -1 if -1 in (known, length) or length > _MAX_ELEMENTS else max(known, length)
        )

    def _label(self, value: Value) -> str:
        if isinstance(value, FormId | AliasId | AliasFill | Instance):
            return self.names.label(value)
        return "" if value is None else _OTHER

    def _array(self, slot: Slot) -> Value:
        length = self.discoveries.lengths.get(slot.key)
        if length == -1 or (length is None and slot.start is None):
            return None if length is None else Unknown((slot.name,), slot.type)
        if slot not in self._arrays:
            given = _filled(slot.start) if isinstance(slot.start, list | dict) else Array({})
            if length is not None:
                given.items = {at: self._element(slot, at, given) for at in range(max(length, len(given.items)))}
            given.slot = slot
            self._arrays[slot] = given
        return self._arrays[slot]

    def _element(self, slot: Slot, at: int, given: Array) -> Slot:
        type_name = slot.type.removesuffix("[]")
        start = given.items.get(at, default(type_name))
        return Slot((*slot.key, at), f"{slot.name}.{at}", type_name, start, slot.quest)

    def _fill(self, slot: Slot, value: Value) -> Block:
        is_list = isinstance(value, Array) and slot.type.endswith("[]") and "#" not in slot.type
        self.changes(slot, len(value.items) if is_list else -1)
        held = self._array(slot)
        if not (is_list and isinstance(held, Array)) or held is value:
            return ()
        writes: Block = ()
        for at, item in value.items.items():
            if isinstance(element := held.items.get(at), Slot) and not isinstance(item, DynamicString):
                writes += self.write(element, self.read(item) if isinstance(item, Slot) else item)
        return writes


def _filled(value: Any) -> Any:
    """An array or a struct as the plugin gives it."""
    if isinstance(value, list | dict):
        return Array(
            {key: _filled(item) for key, item in (enumerate(value) if isinstance(value, list) else value.items())}
        )
    return plain(value) if isinstance(value, float) else value
