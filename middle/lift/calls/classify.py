"""Finds what a call reaches: a binding, a variable, the script's own code, another script's, or the game."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Protocol

from ...bytecode import opcodes as ops
from ...bytecode.script import CALL_KINDS, GETTER, GLOBAL, METHOD, NATIVE, STATE, STATE_EVENTS, Function, Site
from ...bytecode.values import NAME, NONE, STRING, Value, literal
from ...game.bindings import Binding, NotConstant, default_bindings
from ...graph import core
from ...names import id_part
from ..analysis.facts import Facts, Opaque
from ..analysis.summaries import Summary
from ..analysis.thresholds import Uses
from ..form.locals import Locals
from ..form.operations import Call, GameCall, HelperCall, OwnCall, ScriptCall, UnboundCall
from ..form.variables import Operand, Var
from ..program.scope import Versions, is_game_script
from .meanings import BoundCalls, BoundUse
from .messages import Messages
from .rewrite import Question, Rewrite


class Point(Protocol):
    """What holds where a call is made."""

    facts: Facts
    locals: Locals

    def uses(self, result: Var) -> Uses:
        """What is done with a result from here on."""


@dataclass(slots=True)
class _Target:
    """All that a call's opcode, name and receiver say, without its arguments."""

    script: str
    receiver: Operand | None  # None for a global function
    name: str
    kind: int
    bound: tuple[str, Binding] | None
    is_own: bool
    call_class: type[Call] | None = None  # if it is not bound or inlined; found when it is first needed


def call_parts(call: Call) -> tuple[str, int, list[Operand]]:
    """The function's or property's name, its kind, and its arguments."""
    return _text(call.args[call.code.callee_at]), CALL_KINDS[call.code], _arguments(call)


def _arguments(call: Call) -> list[Operand]:
    return call.args[1 if call.code is ops.CALLPARENT else 2 :]


class Classifier:
    def __init__(self, messages: Messages, summaries: Mapping[Site, Summary]) -> None:
        self.scope, self.outside, self.summaries = messages.scope, messages.outside, summaries
        self.meanings = BoundCalls(messages)
        self._targets: dict[Hashable, _Target] = {}

    def classify(self, call: Call, point: Point) -> Rewrite | Question:
        if call.code.rest == "guards":
            call.callee = f"guard.{call.code.mnemonic}"
            return Question(call.recast(GameCall), ["guard", *call.args])
        key = (call.code, call.args[0], call.code is ops.CALLPARENT or call.args[1])
        target = self._targets.get(key) or self._targets.setdefault(key, self._target(call))
        call.callee, bound = f"{target.script}.{target.name}", target.bound
        return (
            (bound and self._bound(call, target, *bound, point))
            or (target.kind != METHOD and self._quest_property(call, target))
            or (not bound and target.is_own and self._own(call, target, point))
            or self._outside(call, target)
        )

    def _target(self, call: Call) -> _Target:
        scope, (name, kind, _) = self.scope, call_parts(call)
        receiver: Operand | None
        if call.code is ops.CALLSTATIC:
            script, receiver = _text(call.args[0]), None
            is_own = script.lower() == scope.object.name.lower()
        elif call.code is ops.CALLPARENT:
            script, receiver, is_own = scope.object.parent, scope.self, False
        else:
            receiver = call.args[1]
            script, is_own = receiver.type if type(receiver) is Var else "", receiver is scope.self
        return _Target(script, receiver, name, kind, scope.binding(script, name), is_own)

    def _bound(self, call: Call, target: _Target, script: str, binding: Binding, point: Point) -> Rewrite | None:
        if binding.skip:
            return None
        if (target.kind != METHOD) != bool(binding.property):
            cause = (
                "it is a function, and not a property" if binding.property else "it is a property, and needs `property`"
            )
            self._note_unapplied(call, target, script, binding, cause)
            return None
        if binding.require:
            return Rewrite([call.recast(ScriptCall)])
        settled, origin = self.scope.with_constants(call) or call, point.facts.origin
        receiver, args = target.receiver and origin(target.receiver), [*map(origin, _arguments(settled))]
        try:
            rewrite = self.meanings.give(BoundUse(settled, script, binding, receiver, args, point.uses))
        except NotConstant as error:
            self._note_unapplied(call, target, script, binding, error.args[0])
            writes_flag = binding.flag() and not (binding.reads or target.kind == GETTER)
            is_required = writes_flag or binding.shows_text() or (binding.op in core.STAGE_OPS and not binding.optional)
            return Rewrite([call.recast(UnboundCall)]) if is_required else None
        if settled is not call:
            self.scope.note_folded(call)
        return rewrite

    def _note_unapplied(self, call: Call, target: _Target, script: str, binding: Binding, cause: str) -> None:
        """The default bindings miss so often that the report's blockers are the place for those."""
        if default_bindings().get((script, target.name.lower()), ("", None))[1] != binding:
            self.scope.unapplied.add(call.callee, cause, call.line)

    def _quest_property(self, call: Call, target: _Target) -> Rewrite | None:
        if target.receiver is self.scope.self:
            return None
        flag = self.outside.quest_property(target.receiver, target.name)
        return flag and _access(call, target, flag)

    def _own(self, call: Call, target: _Target, point: Point) -> Rewrite | None:
        scope, name, kind = self.scope, target.name.lower(), target.kind
        versions = scope.versions.get((name, kind), {})
        if kind != METHOD and name in scope.auto_variables:
            return _access(call, target, scope.member(scope.auto_variables[name]))
        if kind == GETTER and (value := scope.constant_properties.get(name)):
            return Rewrite([call.assign(call.dest, value)])
        if name == "getstate" and call.code is ops.CALLMETHOD and all(map(_gives_state, versions.values())):
            return Rewrite([call.assign(call.dest, scope.state)])
        if not versions:
            return Rewrite() if kind == METHOD and name in STATE_EVENTS and scope.ignores_state_event(name) else None
        return self._inlinable(call, target, versions, point) if _has_code(call, versions) else None

    def _inlinable(self, call: Call, target: _Target, versions: Versions, point: Point) -> Rewrite | None:
        scope, name = self.scope, target.name.lower()
        summaries = [self.summaries[site] for site, _ in versions.values()]
        otherwise = ScriptCall if name == "gotostate" else scope.call_class(scope.object.name, name, target.kind)
        is_skippable = otherwise is GameCall or (otherwise is HelperCall and not call.is_read)
        if is_skippable and not all(summary.is_clean for summary in summaries):
            return None  # a copy would need a provider, for work that only feeds the game
        args = _arguments(call)
        opaque_args = tuple(bool(point.facts.opaque_name(arg)) for arg in args)
        own = call.recast(OwnCall, is_helper=otherwise is not ScriptCall, opaque_args=opaque_args)
        own.args[2:] = map(self._respelt, args)
        if (dest := call.dest) and dest.is_scalar and dest.storage == "temporary":
            # A variable of its own, so that its flag is named after the callee.
            own.dest = point.locals.new("temporary", f"{target.name}.result", dest.type)
            return Rewrite([own, call.assign(dest, own.dest)])
        returns_opaque = dest and not dest.is_scalar and all(summary.returns_opaque for summary in summaries)
        is_opaque = returns_opaque and _objects_are_opaque(args, opaque_args)
        return Rewrite([own], Opaque(id_part(target.name).lower()) if is_opaque else None)

    def _respelt(self, arg: Operand) -> Operand:
        return literal(self.scope.spelling(arg.data)) if type(arg) is Value and arg.kind == STRING else arg

    def _outside(self, call: Call, target: _Target) -> Rewrite | Question:
        target.call_class = target.call_class or self._call_class(target)
        op = call.recast(target.call_class)
        if type(op) is GameCall and op.is_read:
            return Question(op, [target.receiver or target.script, target.name, *_arguments(call)])
        return Rewrite([op])

    def _call_class(self, target: _Target) -> type[Call]:
        # The game's own scripts may be among those given, and their wrappers around natives are still the game.
        if (bound := target.bound) and (bound[1].skip or is_game_script(bound[0])):
            return GameCall
        call_class = self.scope.call_class(target.script, target.name, target.kind)
        return ScriptCall if bound and call_class is not GameCall else call_class


def _access(call: Call, target: _Target, variable: Var) -> Rewrite:
    """An auto property's getter or setter, as a use of its variable."""
    return Rewrite(
        [call.assign(call.dest, variable) if target.kind == GETTER else call.assign(variable, *_arguments(call))]
    )


def _has_code(call: Call, versions: Versions) -> bool:
    flags = [function.flags for _, function in versions.values()]
    return not any(bits & NATIVE or (call.code is ops.CALLSTATIC and not bits & GLOBAL) for bits in flags)


def _objects_are_opaque(args: list[Operand], opaque: tuple[bool, ...]) -> bool:
    objects = (at for at, arg in enumerate(args) if arg == NONE or (type(arg) is Var and not arg.is_scalar))
    return all(opaque[at] for at in objects)


def _gives_state(version: tuple[Site, Function]) -> bool:
    code = version[1].code
    return not version[1].flags and len(code) == 1 and code[0][:2] == (ops.RETURN, (Value(NAME, STATE),))


def _text(operand: Operand) -> str:
    return str(operand.data) if isinstance(operand, Value) else ""
