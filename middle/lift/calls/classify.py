"""Finds what a call reaches: a binding, a variable, the script's own code, another script's, or the game."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ...bytecode import opcodes as ops
from ...bytecode.script import GETTER, GLOBAL, METHOD, NATIVE, STATE, STATE_EVENTS, Function, Site
from ...bytecode.values import NAME, NONE, STRING, Value, literal
from ...graph import core
from ...names import id_part
from ..analysis.facts import Facts, Opaque
from ..analysis.summaries import Summary
from ..analysis.thresholds import Uses
from ..form.locals import Locals
from ..form.operations import Call, GameCall, HelperCall, OwnCall, ScriptCall, UnboundCall
from ..form.variables import Operand, Var
from ..program.bindings import Binding, NotConstant, default_bindings
from ..program.outline import CALL_KINDS
from ..program.scope import Versions, is_game_script
from .meanings import BoundUse, Meanings
from .messages import Messages
from .rewrite import Question, Rewrite


class Point(NamedTuple):
    """What holds where a call is made."""

    facts: Facts
    locals: Locals
    uses: Callable[[Var], Uses]  # what is done with a result from here on


class _Target(NamedTuple):
    script: str
    receiver: Operand | None  # None for a global function
    name: str
    kind: int
    args: list[Operand]


def call_parts(call: Call) -> tuple[str, int, list[Operand]]:
    """The function's or property's name, its kind, and its arguments."""
    code, args = call.code, call.args
    return _text(args[code is ops.CALLSTATIC]), CALL_KINDS[code], args[1 if code is ops.CALLPARENT else 2 :]


class Classifier:
    def __init__(self, messages: Messages, summaries: Mapping[Site, Summary]) -> None:
        self.scope, self.outside, self.summaries = messages.scope, messages.outside, summaries
        self.meanings = Meanings(messages)

    def classify(self, call: Call, point: Point) -> Rewrite | Question:
        if call.code.rest == "guards":
            return Question(call.recast(GameCall, callee=f"guard.{call.code.mnemonic}"), ["guard", *call.args])
        target = self._target(call)
        call.callee = f"{target.script}.{target.name}"
        bound = self.scope.binding(target.script, target.name)
        return (
            (bound and self._bound(call, target, *bound, point))
            or self._quest_property(call, target)
            or (not bound and self._is_own(call, target) and self._own(call, target, point))
            or self._outside(call, target, bound)
        )

    def _target(self, call: Call) -> _Target:
        if call.code is ops.CALLSTATIC:
            return _Target(_text(call.args[0]), None, *call_parts(call))
        if call.code is ops.CALLPARENT:
            return _Target(self.scope.object.parent, self.scope.self, *call_parts(call))
        receiver = call.args[1]
        return _Target(receiver.type if type(receiver) is Var else "", receiver, *call_parts(call))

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
        receiver, args = target.receiver and origin(target.receiver), [*map(origin, call_parts(settled)[2])]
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
        if target.kind == METHOD or target.receiver is self.scope.self:
            return None
        flag = self.outside.quest_property(target.receiver, target.name)
        return flag and _access(call, target, flag)

    def _is_own(self, call: Call, target: _Target) -> bool:
        if target.receiver is None:
            return target.script.lower() == self.scope.object.name.lower()
        return target.receiver is self.scope.self and call.code is not ops.CALLPARENT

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
        opaque_args = tuple(bool(point.facts.opaque_name(arg)) for arg in target.args)
        own = call.recast(OwnCall, is_helper=otherwise is not ScriptCall, opaque_args=opaque_args)
        own.args[2:] = map(self._respelt, target.args)
        if (dest := call.dest) and dest.is_scalar and dest.storage == "temporary":
            # A variable of its own, so that its flag is named after the callee.
            own.dest = point.locals.new("temporary", f"{target.name}.result", dest.type)
            return Rewrite([own, call.assign(dest, own.dest)])
        returns_opaque = dest and not dest.is_scalar and all(summary.returns_opaque for summary in summaries)
        is_opaque = returns_opaque and _objects_are_opaque(target.args, opaque_args)
        return Rewrite([own], Opaque(id_part(target.name).lower()) if is_opaque else None)

    def _respelt(self, arg: Operand) -> Operand:
        return literal(self.scope.spelling(arg.data)) if type(arg) is Value and arg.kind == STRING else arg

    def _outside(self, call: Call, target: _Target, bound: tuple[str, Binding] | None) -> Rewrite | Question:
        # The game's own scripts may be among those given, and their wrappers around natives are still the game.
        is_games = bound and (bound[1].skip or is_game_script(bound[0]))
        call_class = GameCall if is_games else self.scope.call_class(target.script, target.name, target.kind)
        if call_class is GameCall:
            return Question(call.recast(GameCall), [target.receiver or target.script, target.name, *target.args])
        return Rewrite([call.recast(ScriptCall if bound else call_class)])


def _access(call: Call, target: _Target, variable: Var) -> Rewrite:
    """An auto property's getter or setter, as a use of its variable."""
    return Rewrite([call.assign(call.dest, variable) if target.kind == GETTER else call.assign(variable, *target.args)])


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
