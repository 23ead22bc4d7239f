"""The flags of values that live outside a script: globals, stages, other scripts' properties."""

import math
from collections.abc import Hashable, Sequence
from typing import Any, cast

from ...bytecode import opcodes as ops
from ...bytecode.script import Instruction, ScriptObject
from ...bytecode.semantics import as_type
from ...bytecode.values import NONE, Value, constant, name
from ...game.bindings import Binding, NotConstant, argument, fill
from ...graph.ir import Json
from ...graph.pex_steps import StepMaker
from ...names import id_part, shorten
from ...plugin.records import Global
from ...sidecar import STAGE_DONE, FlagNote
from ..form.operations import Op
from ..form.variables import SCALARS, Operand, Var
from ..program.outline import Outline
from ..program.scope import ScriptScope

_STEPS = StepMaker()


class ExternalFlags:
    def __init__(self, scope: ScriptScope) -> None:
        self.scope, self.program = scope, scope.program
        self.game_values: dict[str, Var] = {}
        self._quest_properties: dict[tuple[Var, str], Var | None] = {}
        self._bound: dict[Hashable, Var] = {}
        self._neighbours: dict[str, ScriptScope] = {}

    def game_value(self, flag_name: str, type_name: str, start: Global | float | None) -> Var:
        """A value that lives outside this script."""
        flag_name = shorten(flag_name)
        if flag_name not in self.game_values:
            var = self.game_values[flag_name] = Var("game", "", type_name, flag_name)
            if isinstance(start, Global):
                var.is_whole |= start.is_whole and start.value.is_integer() and flag_name not in self.scope.fractional
                start = start.value if math.isfinite(start.value) else None
            self.scope.starts[var] = as_type(start, var.type)
            self.scope.notes[var] = FlagNote("game", cast(Any, var.type), start=self.scope.starts[var])
        return self.game_values[flag_name]

    def variable_of(self, item: Outline, key: str) -> Var:
        """A scalar variable of any given script, under the flag that it has in that script's own graphs."""
        if item.name.lower() == self.scope.object.name.lower():
            return self.scope.member(key)
        if item.name not in self._neighbours:
            declared = ScriptObject(item.name, item.parent, variables=[*item.variables.values()])
            self._neighbours[item.name] = ScriptScope(declared, self.program, set())
        theirs = self._neighbours[item.name].member(key)
        return self.game_value(theirs.flag_name, theirs.type, self._neighbours[item.name].starts[theirs])

    def quest_property(self, receiver: Operand | None, prop: str) -> Var | None:
        """The flag of another script's property, where that script is a quest's, of which there is one."""
        if type(receiver) is not Var or not receiver.is_fixed:
            return None
        if (receiver, prop) not in self._quest_properties:
            self._quest_properties[receiver, prop] = self._quest_property(receiver, prop)
        return self._quest_properties[receiver, prop]

    def _quest_property(self, receiver: Var, prop: str) -> Var | None:
        if not self.program.is_flag_property(receiver.type, prop):
            return None
        lineage, is_quest = self.program.lineage(receiver.type)[0], self.program.is_quest(receiver.type)
        alike = sum(variable.type.lower() == receiver.type.lower() for variable in self.scope.variables.values())
        is_kin = (
            any(item.name.lower() == self.scope.object.name.lower() for item in lineage)
            or lineage[0] in self.scope.ancestors
        )
        if not is_quest or alike > 1 or is_kin or len(list(self.program.attachments(receiver.type))) > 1:
            return None
        key = next(item.auto_variables[prop.lower()] for item in lineage if prop.lower() in item.auto_variables)
        var = self.variable_of(lineage[0], key)
        _note_property(self.scope.notes[var], prop, name(receiver.name))
        return var

    def flag_of(self, binding: Binding, receiver: Operand | None, keys: Sequence[Operand | None]) -> Var:
        """The flag that a call reaches. `keys` are its arguments, less the value. Raises NotConstant."""

        def lookup(placeholder: str) -> str:
            if placeholder == "object":
                return self.scope.record_name(receiver)
            key = argument(keys, placeholder)
            return self.scope.record_name(key) if type(key) is Var or key is None else id_part(str(constant(key)))

        if not all(operand.is_fixed for operand in (receiver, *keys) if type(operand) is Var):
            raise NotConstant("a flag's call must be made on and with constants, or properties that nothing writes")
        form = self.scope.forms.get(receiver) if type(receiver) is Var else None
        start = self.program.records.globals.get(form) if form else None
        return self.game_value(bound_flag_name(binding, lookup), binding.type or "", start)

    def done_flag(self, stage: Var, number: int) -> Var:
        flag_name = f"{stage.flag_name}{STAGE_DONE}{number}"
        if shorten(flag_name) != flag_name:
            raise NotConstant("the quest's name is too long for a flag")
        return self.game_value(flag_name, "Bool", None)

    def bound_value(
        self, op: Op, script: str, binding: Binding, receiver: Operand | None, keys: Sequence[Operand]
    ) -> Var:
        """The same, with the calls that lead back to it."""
        call = (binding.flag(), binding.type, receiver, *keys)
        var = self._bound.get(call) or self._bound.setdefault(call, self.flag_of(binding, receiver, keys))
        note = self.scope.notes[var]
        if not (note.read or note.write or note.add):
            self._note_accessors(note, op, script, binding, [receiver or op.args[0], *keys])
        return var

    def _note_accessors(self, note: FlagNote, op: Op, script: str, used: Binding, operands: list[Operand]) -> None:
        """Notes a call for each of reading, writing and adding, so that any edit to the flag compiles back."""
        subject, *rest = [name(arg.name) if type(arg) is Var else arg for arg in operands]
        for (owner, _), (function, binding) in reversed(self.program.bindings.items()):
            if owner != script:
                continue
            is_done = binding.reads.startswith(used.flag() + STAGE_DONE)
            if not (is_done or binding.flag() == used.flag()):
                continue
            if binding.property:
                _note_property(note, function, subject)
                continue
            code = ops.CALLSTATIC if op.code is ops.CALLSTATIC else ops.CALLMETHOD
            head = (subject, name(function)) if code is ops.CALLSTATIC else (name(function), subject)
            args = (
                *head,
                name(SCALARS.get(binding.returns or "", "None")),
                *rest,
                *[NONE] * (is_done or not binding.reads),
            )
            access_name = "done" if is_done else "read" if binding.reads else "add" if binding.adds else "write"
            setattr(note, access_name, _noted(Instruction(code, args)))
            if access_name == "write":
                note.is_stage = bool(binding.raises)


def _note_property(note: FlagNote, prop: str, owner: Value) -> None:
    note.read, note.write = (_noted(Instruction(op, (name(prop), owner, NONE))) for op in (ops.PROPGET, ops.PROPSET))


def _noted(call: Instruction) -> Json:
    return dict(_STEPS.step(call))


def bound_flag_name(binding: Binding, lookup: Any) -> str:
    return str(fill(binding.flag(), lookup)).lower()
