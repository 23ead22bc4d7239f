"""Sorts each call while a function is folded: bound, the script's own, another script's, or the game's."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from ...bytecode import opcodes as ops
from ...bytecode.script import GETTER, GLOBAL, METHOD, NATIVE, STATE, STATE_EVENTS, Function, Site
from ...bytecode.values import NAME, NONE, STRING, Value, literal
from ...names import id_part
from ..analysis.facts import Asked
from ..form.cfg import Op, Operand, Var
from ..passes.build import Locals
from ..program.bindings import Binding, NotConstant
from ..program.outline import CALL_KINDS
from ..program.scope import is_game_script
from .meanings import Meanings
from .messages import Messages
from .queries import Queries

if TYPE_CHECKING:
    from ..passes.propagate import Folder


class Summary(NamedTuple):
    """What a function's own graph has shown about it."""

    returns_asked: bool = False
    is_clean: bool = True  # nothing in it is required
    shows: bool = True  # it has a line or a menu
    has_steps: bool = True  # it has those, or any other instruction that a call was bound to
    # The parameters that stand between it and being clean; none if it calls code that is required anyway.
    blocking: frozenset[int] = frozenset()
    stays_exact: bool = False


def call_parts(op: Op) -> tuple[str, int, list[Operand]]:
    """The function's or property's name, its kind, and its arguments."""
    code, args = op.code, op.args
    name = args[code is ops.CALLSTATIC]
    return f"{name.data}" if type(name) is Value else "", CALL_KINDS[code], args[1 if code is ops.CALLPARENT else 2 :]


class Calls:
    def __init__(
        self,
        graph: Locals,
        messages: Messages,
        reserved: set[str],
        summary: Callable[[Site], Summary],
        folder: "Folder",
    ) -> None:
        self.graph, self.scope, self.summary, self.folder = graph, graph.scope, summary, folder
        self.outside = messages.outside
        self.queries, self.meanings = Queries(folder, graph, reserved), Meanings(folder, messages)

    def call(self, op: Op) -> None:
        if op.code.rest == "guards":
            op.callee = f"guard.{op.code.mnemonic}"
            self.queries.ask(op, ["guard", *op.args])
            return
        scope, (name, kind, args) = self.scope, call_parts(op)
        receiver = None if op.code is ops.CALLSTATIC else scope.self if op.code is ops.CALLPARENT else op.args[1]
        if op.code is ops.CALLPARENT:
            script = scope.object.parent
        else:
            script = receiver.type if type(receiver) is Var else _text(op.args[0]) if receiver is None else ""
        op.callee = f"{script}.{name}"
        bound = scope.binding(script, name)
        if bound and not bound[1].skip and (kind != METHOD) == bool(bound[1].property):
            if self._give_meaning(op, *bound, receiver):
                return
            if bound[1].shows_text() or (bound[1].flag() and op.is_read and not (bound[1].reads or kind == GETTER)):
                self.folder.call_out(op, "unbound")
                return
        if kind != METHOD and receiver is not scope.self and (flag := self.outside.quest_property(receiver, name)):
            self.folder.add(op.like(ops.ASSIGN, op.dest, flag) if kind == GETTER else op.like(ops.ASSIGN, flag, *args))
            return
        is_own = receiver is scope.self and op.code is not ops.CALLPARENT
        is_own = is_own or (receiver is None and script.lower() == scope.object.name.lower())
        if is_own and not bound and self._own(op, name.lower(), kind, args):
            return
        # The game's own scripts may be among those given, and their wrappers around natives are still the game.
        if (bound and (bound[1].skip or is_game_script(bound[0]))) or (
            call_kind := scope.kind_of_call(script, name, kind)
        ) == "game":
            self.queries.ask(op, [script if receiver is None else receiver, name, *args])
        else:
            self.folder.call_out(op, "script" if bound else call_kind)

    def _give_meaning(self, op: Op, script: str, binding: Binding, receiver: Operand | None) -> bool:
        settled, origin = self.scope.with_constants(op) or op, self.folder.facts.origin
        args = [*map(origin, call_parts(settled)[2])]
        try:
            self.meanings.give(settled, script, binding, receiver and origin(receiver), args)
        except NotConstant:
            return False
        if settled is not op:
            self.scope.note_folded(op)
        return True

    def _own(self, op: Op, name: str, kind: int, args: list[Operand]) -> bool:
        scope, add = self.scope, self.folder.add
        versions = scope.versions.get((name, kind), {})
        if kind != METHOD and name in scope.auto_variables and op.code is not ops.CALLSTATIC:
            member = scope.member(scope.auto_variables[name])
            add(op.like(ops.ASSIGN, op.dest, member) if kind == GETTER else op.like(ops.ASSIGN, member, *args))
        elif kind == GETTER and (value := scope.constant_properties.get(name)):
            add(op.like(ops.ASSIGN, op.dest, value))
        elif (
            kind == METHOD
            and name == "getstate"
            and op.code is ops.CALLMETHOD
            and all(map(_gives_state, versions.values()))
        ):
            add(op.like(ops.ASSIGN, op.dest, scope.state))
        elif kind == METHOD and name in STATE_EVENTS and not versions:
            return scope.ignores_state_event(name)
        elif versions and not any(
            function.flags & NATIVE or (op.code is ops.CALLSTATIC and not function.flags & GLOBAL)
            for _, function in versions.values()
        ):
            summaries = [self.summary(site) for site, _ in versions.values()]
            call_kind = "script" if name == "gotostate" else scope.kind_of_call(scope.object.name, name, kind)
            is_skippable = call_kind == "game" or (call_kind == "helper" and not op.is_read)
            if is_skippable and not all(summary.is_clean for summary in summaries):
                return False  # a copy would need a provider, for work that only feeds the game
            op.uninlined = "script" if call_kind == "script" else "helper"
            self._own_call(op, call_parts(op)[0], args, all(summary.returns_asked for summary in summaries))
        else:
            return False
        return True

    def _own_call(self, op: Op, name: str, args: list[Operand], returns_asked: bool) -> None:
        op.asked = (*map(bool, map(self.folder.facts.about, args)),)
        for at, arg in enumerate(args, 2):
            if type(arg) is Value and arg.kind == STRING:
                op.args[at] = literal(self.scope.spelling(arg.data))
        dest = op.dest
        if dest and dest.is_scalar and dest.scope == "temporary":
            # A variable of its own, so that its flag is named after the callee.
            op.dest = self.graph.new("temporary", f"{name}.result", dest.type)
            self.folder.call_out(op, "own")
            self.folder.add(op.like(ops.ASSIGN, dest, op.dest))
        else:
            is_asked = returns_asked and dest and not dest.is_scalar and _all_asked(args, op.asked)
            self.folder.call_out(op, "own", Asked(id_part(name).lower()) if is_asked else None)


def _all_asked(args: list[Operand], asked: tuple[bool, ...]) -> bool:
    objects = (at for at, arg in enumerate(args) if arg == NONE or (type(arg) is Var and not arg.is_scalar))
    return all(asked[at] for at in objects)


def _gives_state(version: tuple[Site, Function]) -> bool:
    code = version[1].code
    return not version[1].flags and len(code) == 1 and code[0][:2] == (ops.RETURN, (Value(NAME, STATE),))


def _text(operand: Operand) -> str:
    return str(operand.data) if isinstance(operand, Value) else ""
