"""Gives each call its meaning while a function is folded: a flag, an instruction, a menu, a roll or a query."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import ir
from .. import opcodes as ops
from ..ir import Step, Text
from ..names import id_part, shorten
from ..script import GETTER, GLOBAL, METHOD, NATIVE, STATE, Function, Site
from ..semantics import OPERATIONS
from ..values import FLOAT, NAME, NONE, STRING, Value, constant, literal, shortest
from .bindings import Binding, NotConstant, fill, slots_of, step_faults
from .build import Locals
from .facts import Asked, basis
from .flow import Bound, Cond, Kind, Op, Operand, Scope, Var
from .messages import Messages
from .outline import CALL_KINDS
from .scope import is_game_script
from .thresholds import thresholds

if TYPE_CHECKING:
    from .fold import Folder

_STATE_EVENTS = ("onbeginstate", "onendstate")
_MAX_BUTTONS = 10  # the most that the games' editors allow
_MAX_ROLL = 2**22  # past this, a 32-bit roll cannot keep the odds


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
    name = op.args[op.code is ops.CALLSTATIC]
    spelt = str(name.data) if isinstance(name, Value) else ""
    return spelt, CALL_KINDS[op.code], op.args[1 if op.code is ops.CALLPARENT else 2 :]


class Calls:
    def __init__(
        self,
        graph: Locals,
        messages: Messages,
        reserved: set[str],
        summary: Callable[[Site], Summary],
        folder: "Folder",
    ) -> None:
        """`reserved` are the titles of queries whose answers a caller still needs."""
        self.graph, self.scope, self.messages, self.folder = graph, graph.scope, messages, folder
        self.reserved, self.summary = reserved, summary
        self.queries: dict[tuple[str, str], Var] = {}

    def call(self, op: Op) -> None:
        if op.code.rest == "guards":
            op.callee = op.code.mnemonic
            self._ask(op, ["guard", *op.args])
            return
        scope, (name, kind, args) = self.scope, call_parts(op)
        receiver = None if op.code is ops.CALLSTATIC else scope.self if op.code is ops.CALLPARENT else op.args[1]
        if op.code is ops.CALLPARENT:
            script = scope.object.parent
        else:
            script = receiver.type if isinstance(receiver, Var) else _text(op.args[0]) if receiver is None else ""
        op.callee = f"{script}.{name}"
        bound = scope.binding(script, name)
        if bound and (kind != METHOD) == bool(bound[1].property):
            with suppress(NotConstant):
                settled = scope.with_constants(op) or op
                self._bound(settled, *bound, receiver, call_parts(settled)[2])
                return
            if bound[1].shows_text() or (bound[1].flag() and _is_read(op) and not (bound[1].reads or kind == GETTER)):
                self._opaque(op, Kind.UNBOUND)
                return
        if kind != METHOD and receiver is not scope.self and (flag := scope.quest_property(receiver, name)):
            self.folder.add(op.like(ops.ASSIGN, op.dest, flag) if kind == GETTER else op.like(ops.ASSIGN, flag, *args))
            return
        is_own = receiver is scope.self and op.code is not ops.CALLPARENT
        is_own = is_own or (receiver is None and script.lower() == scope.object.name.lower())
        if is_own and not bound and self._own(op, name.lower(), kind, args):
            return
        # The game's own scripts may be among those given, and their wrappers around natives are still the game.
        if (bound and is_game_script(bound[0])) or (call_kind := scope.kind_of_call(script, name, kind)) is Kind.GAME:
            self._ask(op, [script if receiver is None else receiver, name, *args])
        else:
            self._opaque(op, Kind.SCRIPT if bound else call_kind)

    def _opaque(self, op: Op, kind: Kind, fact: Asked | None = None) -> None:
        """Other code runs during any call, so what was read from the script's variables may be stale after it."""
        op.kind = kind
        self.folder.facts.forget(None)
        self.folder.keep(op, fact)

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
        elif kind == METHOD and name in _STATE_EVENTS and not versions:
            return scope.ignores_state_event(name)
        elif versions and not any(
            function.flags & NATIVE or (op.code is ops.CALLSTATIC and not function.flags & GLOBAL)
            for _, function in versions.values()
        ):
            summaries = [self.summary(site) for site, _ in versions.values()]
            call_kind = Kind.SCRIPT if name == "gotostate" else scope.kind_of_call(scope.object.name, name, kind)
            is_skippable = call_kind is Kind.GAME or (call_kind is Kind.HELPER and not _is_read(op))
            if is_skippable and not all(summary.is_clean for summary in summaries):
                return False  # a copy would need a provider, for work that only feeds the game
            op.uninlined = Kind.SCRIPT if call_kind is Kind.SCRIPT else Kind.HELPER
            self._own_call(op, args, all(summary.returns_asked for summary in summaries))
        else:
            return False
        return True

    def _own_call(self, op: Op, args: list[Operand], returns_asked: bool) -> None:
        op.asked = tuple(bool(self.folder.facts.about(arg)) for arg in args)
        op.args[2:] = [
            literal(self.scope.spelling(a.data)) if isinstance(a, Value) and a.kind == STRING else a for a in args
        ]
        dest, name = op.dest, call_parts(op)[0]
        if dest and dest.is_scalar and dest.scope is Scope.TEMPORARY:
            # A variable of its own, so that its flag is named after the callee.
            op.dest = self.graph.new(Scope.TEMPORARY, f"{name}.result", dest.type)
            self._opaque(op, Kind.OWN)
            self.folder.add(op.like(ops.ASSIGN, dest, op.dest))
        else:
            objects = (
                asked
                for arg, asked in zip(args, op.asked, strict=True)
                if arg == NONE or (isinstance(arg, Var) and not arg.is_scalar)
            )
            is_asked = dest and not dest.is_scalar and returns_asked and all(objects)
            self._opaque(op, Kind.OWN, Asked(id_part(name).lower()) if is_asked else None)

    def _ask(self, op: Op, subject: Sequence[Operand | str]) -> None:
        """A call into the game, or a question about its objects. An answer that is read lands in a query's flag."""
        dest, folder = op.dest, self.folder
        op.kind = Kind.GAME
        if op.callee:
            folder.facts.forget(None)
        if dest is None or not _is_read(op) or (not dest.is_local and dest.is_scalar and op.callee):
            folder.keep(op)
            return
        about = shorten(".".join(map(self._describe, subject)).lower(), 120)
        if not dest.is_scalar:
            folder.keep(op, Asked(about))
            return
        op.dest = self._query(about, dest.type)
        folder.keep(op)
        folder.add(op.like(ops.ASSIGN, dest, op.dest))

    def _query(self, about: str, type_name: str) -> Var:
        if (about, type_name) not in self.queries:
            title = f"game.{about.removeprefix('game.')}"
            while title in self.reserved:
                title += ".again"
            var = self.queries[about, type_name] = self.graph.new(Scope.QUERY, "answer", type_name)
            var.title = title
        return self.queries[about, type_name]

    def _describe(self, part: Operand | str) -> str:
        if isinstance(part, Var):
            fact = self.folder.facts.of(part)
            named = getattr(fact, "var", part)
            title = named.title.removeprefix("game.") if named.scope is Scope.QUERY else named.title.rpartition(".")[2]
            return self.folder.facts.about(part) or title or id_part(part.name.removeprefix("::"))
        return _spelt(part)

    def ask_about(self, op: Op) -> bool:
        """Takes a computation whose outcome is the game's to decide for a query of its own."""
        facts, dest = self.folder.facts, op.dest
        objects = [arg for arg in op.args if isinstance(arg, Var) and not arg.is_scalar]
        if dest is None:
            return False
        if not objects:
            bases = (basis(facts.of(arg)) for arg in op.args)
            if op.code not in OPERATIONS or not any(base and base.scope is Scope.QUERY for base in bases):
                return False
            self._ask(op, [op.args[0], op.code.name.removeprefix("cmp-").lstrip("if"), *op.args[1:]])
            return True
        is_asked = all(map(facts.about, objects))
        is_none_test = op.code is ops.NOT or (op.code is ops.CMP_EQ and NONE in op.args)
        if is_none_test or (op.code is ops.CAST and dest.type == "Bool"):
            exists = (
                self._query(f"{self._describe(objects[0])}.exists", "Bool")
                if is_asked
                else self.scope.presence(objects[0])
            )
            if exists is None:
                return False
            self.folder.keep(op.like(ops.CAST, exists, objects[0], kind=Kind.GAME))
            self.folder.add(op.like(ops.NOT if is_none_test else ops.ASSIGN, dest, exists))
        elif not is_asked:
            return False
        elif op.code is ops.CAST or op.code is ops.ASSIGN:
            self._ask(op, [objects[0], dest.type])
        elif op.code is ops.CMP_EQ or op.code is ops.IS or op.code.name.startswith(("array", "struct")):
            verb = "is" if op.code in (ops.CMP_EQ, ops.IS) else op.code.name.rpartition("-")[2]
            self._ask(op, [op.args[0], verb, *op.args[1:]])
        else:
            return False
        return True

    def note_write(self, value: Var, is_whole: bool) -> None:
        if value.is_whole and not is_whole:
            self.scope.fractional.add(value.title)

    def _bound(self, op: Op, script: str, binding: Binding, receiver: Operand | None, args: list[Operand]) -> None:
        """Raises NotConstant, having added nothing, where this call cannot have its meaning."""
        if binding.flag():
            self._flag(op, script, binding, receiver, args)
        elif binding.message:
            self._message(op, receiver)
        elif binding.roll:
            self._roll(op, binding.roll == "int", args)
        elif binding.skip:
            self._ask(op, [receiver or script, call_parts(op)[0], *args])
        elif _is_read(op):
            raise NotConstant
        elif binding.nothing:
            self.scope.dropped.add(op.callee)
        else:
            self._step(op, binding, receiver, args)

    def _flag(self, op: Op, script: str, binding: Binding, receiver: Operand | None, args: list[Operand]) -> None:
        add, is_write = self.folder.add, not binding.reads and op.code is not ops.PROPGET
        if is_write and (not args or (_is_read(op) and not binding.adds)):
            raise NotConstant
        var = self.scope.bound_value(op, script, binding, receiver, args[:-1] if is_write else args)
        if binding.adds:
            add(op.like(ops.IADD if var.type == "Int" else ops.FADD, var, var, args[-1]))
        elif is_write:
            add(op.like(ops.CAST, var, args[-1]))
            self.folder.facts.forget(None)  # setting a stage runs its fragments
        if _is_read(op):
            add(op.like(ops.CAST, op.dest, var))

    def _step(self, op: Op, binding: Binding, receiver: Operand | None, args: list[Operand]) -> None:
        def lookup(placeholder: str) -> Any:
            if placeholder == "object":
                return self.scope.object_name(receiver)
            arg = args[int(placeholder) - 1] if int(placeholder) <= len(args) else None
            if not isinstance(arg, Value):
                return self.scope.object_name(arg)
            if arg.kind == FLOAT and not math.isfinite(constant(arg)):
                raise NotConstant
            return shortest(constant(arg)) if arg.kind == FLOAT else constant(arg)

        step = Step(op=binding.op, args=fill(binding.args, lookup))
        if binding.optional:
            step["optional"] = True
        if not is_valid_step(step):
            raise NotConstant
        slots = {key: slot for key, slot in slots_of(binding) if isinstance(args[slot[0]], Value)}
        op.bound = Bound(step, slots)
        self._opaque(op, Kind.STEP)

    def _message(self, op: Op, receiver: Operand | None) -> None:
        words, dest = self.messages.words(receiver), op.dest
        if dest is None or (_is_read(op) and dest.type != "Int"):
            raise NotConstant
        buttons = words.buttons if words.is_box else []
        if buttons is None:
            buttons = [(self.messages.button_key(words.name, at), None) for at in range(self._button_count(op))]
        op.dest = self.scope.sink(dest.type)
        if len(buttons) <= 1:
            op.bound = Bound(Step(op="core:say", args={"text": words.text}), {})
            self._opaque(op, Kind.STEP)
            if dest is not op.dest:
                self.folder.add(op.like(ops.ASSIGN, dest, literal(0 if words.is_box else -1)))
            return
        texts: tuple[Text, ...] = tuple(text for text, _ in buttons)
        op.bound = Bound(Step(op="core:choice", args={"prompt": words.text} if words.text else {}), {}, texts)
        self._opaque(op, Kind.STEP)
        conds: list[Cond | None] = [cond for _, cond in buttons]
        self.folder.out.is_choice, self.folder.out.conds = True, conds if any(conds) else []
        self._fork(op, dest, [*map(literal, range(len(buttons)))])

    def _thresholds(self, op: Op) -> set[float]:
        folder = self.folder
        found = thresholds(op.dest, folder.source.targets[0], folder.facts, folder.flow.result) if op.dest else None
        if found is None:
            raise NotConstant
        return found

    def _button_count(self, op: Op) -> int:
        """Without the record: each button that the script tells apart, and one more for any other."""
        found = self._thresholds(op) if _is_read(op) else set()
        if not all(0 <= number < _MAX_BUTTONS for number in found):
            raise NotConstant
        return int(max(found)) + 2 if found else 0

    def _roll(self, op: Op, is_int: bool, args: list[Operand]) -> None:
        limits = [constant(arg) for arg in args if isinstance(arg, Value) and type(constant(arg)) in (int, float)]
        if (
            not op.dest
            or not _is_read(op)
            or op.dest.type != ("Int" if is_int else "Float")
            or not len(limits) == len(args) == 2
        ):
            raise NotConstant
        low, high = (int(limits[0]), int(limits[1]) + 1) if is_int and math.isfinite(sum(limits)) else limits
        cuts = self._thresholds(op)
        if is_int:
            cuts = {math.ceil(cut) for cut in cuts} | {math.floor(cut) + 1 for cut in cuts}
        spans = list(pairwise([low, *sorted(cut for cut in cuts if low < cut < high), high]))
        if not 0 < high - low < math.inf or any((end - start) * _MAX_ROLL < high - low for start, end in spans):
            raise NotConstant
        self.folder.out.weights = [end - start if is_int else shortest(end - start) for start, end in spans]
        self._fork(op, op.dest, [literal(start if is_int else (start + end) / 2) for start, end in spans])

    def _fork(self, op: Op, dest: Var, results: list[Value]) -> None:
        """Gives each result its own way on, along which it is a constant."""
        folder, following = self.folder, self.folder.source.targets[0]
        folder.facts.forget(dest)
        for result in results:
            way = folder.out.beside(op.like(ops.ASSIGN, dest, result))
            way.go(following)
            folder.out.targets.append(way)
            folder.leave(way, 0, following, dest, result)


@lru_cache(maxsize=4096)
def _spelt(part: Value | str) -> str:
    """A name or a constant as a piece of a query's name."""
    value = part if isinstance(part, str) else constant(part)
    if isinstance(value, float) and math.isfinite(value):
        value = int(value) if value.is_integer() else shortest(value)
    return re.sub(r"[^\w-]", "_", str(value)[:40]) or "_"


def is_valid_step(step: Step) -> bool:
    """A bound call's constants may break the IR's rules: a negative wait, a line past its budget."""
    args = step["args"]
    if step["op"] == "core:wait" and args.keys() == {"ms"}:
        return type(args["ms"]) is int and 0 <= args["ms"] < 10**7
    if step["op"] == "core:say" and args.keys() == {"text"}:
        return type(args["text"]) is str and len(args["text"].encode()) <= ir.MAX_TEXT_BYTES
    return not step_faults(step)


def _gives_state(version: tuple[Site, Function]) -> bool:
    code = version[1].code
    return not version[1].flags and len(code) == 1 and code[0][:2] == (ops.RETURN, (Value(NAME, STATE),))


def _is_read(op: Op) -> bool:
    return op.dest is not None and op.dest.scope is not Scope.SINK


def _text(operand: Operand) -> str:
    return str(operand.data) if isinstance(operand, Value) else ""
