"""Finds the function that a call reaches, and makes a routine of it for the arguments that are known."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from ...bytecode import opcodes as ops
from ...bytecode.semantics import default
from ...decompile.tree import Evaluate, Operation, Simple, parts
from ...plugin.forms import AliasId, FormId
from ..form.blocks import rewrite
from ..form.draft import dotted, slug
from ..form.logic import compare, either, size, substitute
from ..form.queries import arms_with_else
from ..form.statements import Block, Call, If, Note, Return, Routine, Set, Statement, walk
from ..form.terms import Condition, Expression, Flag, Kind, read
from .budget import Exhausted
from .evaluator import Evaluator
from .frame import Branch, Frame
from .program import Code
from .slots import Slots
from .values import DYNAMIC, SCALARS, Array, DynamicString, Instance, OneOf, Unknown, Value, start_of

ASKING = ("get", "is", "has", "can", "find", "query", "would")  # how the names of functions without effects begin
_MAX_COPIES = 48  # of one function on one object. After that, numbers and strings are passed in flags
_MAX_RECURSION, _MAX_DEPTH = 4, 48
_MAX_TESTS = 64  # in the condition that a function comes to


class ExternalCall(NamedTuple):
    """A call, or a use of a property, that may reach no given code."""

    target: Value  # None for a global function
    scripts: list[str]  # the type that it is made on, and its ancestors
    name: str  # in lower case; a property's starts with "get " or "set "
    spelling: str
    args: list[Value]
    type: str  # of its result


class Game(Protocol):
    def is_bound(self, call: ExternalCall) -> bool: ...

    def call(self, frame: Frame, call: ExternalCall) -> Value: ...


@dataclass
class _Specialisation:
    routine: Routine
    parameters: dict[int, Flag]
    result: Value = None
    result_flag: Flag | None = None
    is_finished: bool = False
    is_recursive: bool = False
    is_pure: bool = False  # it only works out its result


@dataclass
class Calls:
    slots: Slots
    game: Game = field(init=False)

    def __post_init__(self) -> None:
        self.program, self.operators, self.draft = self.slots.program, self.slots.operators, self.slots.draft
        self.evaluator = Evaluator(self.slots, self)
        self._copies: dict[tuple[Any, ...], _Specialisation] = {}
        self._counts: Counter[tuple[Instance | None, int]] = Counter()
        self._idle: dict[int, bool] = {}
        self._running: list[tuple[Instance | None, int]] = []

    def call(self, frame: Frame, operation: Operation, args: list[Value]) -> Value:
        outer, frame.source = frame.source, frame.source_of(Evaluate(operation), operation.at)
        result = self._call(frame, operation, args)
        frame.source = outer
        return result

    def is_idle(self, statement: Simple) -> bool:
        if id(statement) not in self._idle:
            call = statement.value
            is_logging = isinstance(statement, Evaluate) and isinstance(call, Operation) and call.op is ops.CALLSTATIC
            names = [str(arg[1]).lower() for arg in call.args[:2]] if is_logging else []  # type: ignore[union-attr]
            inner = (
                own for own in parts(call) if isinstance(own, Operation) and own.op in ops.CALLS and own is not call
            )
            self._idle[id(statement)] = (
                names == ["debug", "trace"]
                and not self.game.is_bound(ExternalCall(None, names[:1], names[1], "", [], "none"))
                and all(str(own.args[own.op.callee_at][1]).lower().startswith(ASKING) for own in inner)
            )
        return self._idle[id(statement)]

    def _call(self, frame: Frame, operation: Operation, args: list[Value]) -> Value:
        op, name, type_name = operation.op, args[0], operation.type.lower() or "none"
        spelling = str(operation.args[op.callee_at][1])
        if op is ops.CALLSTATIC:
            call = ExternalCall(None, [name], args[1], spelling, args[2:], type_name)
            code = self.program.functions(name).get(args[1], {}).get("")
            if code and not self.game.is_bound(call):
                return self.invoke(frame, None, code, call.args)
            return self.game.call(frame, call)
        assert frame.code and frame.scope
        if op is ops.CALLPARENT:
            parent = frame.code.script.parent.lower()
            call = ExternalCall(frame.instance, self.program.lineage(parent), name, spelling, args[1:], type_name)
            if frame.instance and name in self.program.functions(parent):
                return self.method(frame, frame.instance, name, call.args, type_name, parent)
            return None if name.startswith("on") else self.game.call(frame, call)
        scripts = self.program.lineage(frame.scope.type_of(operation.args[1]).lower())
        name = {ops.PROPGET: "get ", ops.PROPSET: "set "}.get(op, "") + name
        call = ExternalCall(None, scripts, name, spelling, args[2:], type_name)
        return frame.each(args[1], lambda target: self._on(frame, call._replace(target=target)), type_name)

    def _on(self, frame: Frame, call: ExternalCall) -> Value:
        if call.target is None:  # the game logs an error, and goes on
            return self.operators.cast(default(call.type), call.type)
        instance = self._instance(frame, call)
        if instance and not self.game.is_bound(call := call._replace(scripts=self._scripts(instance, call))):
            verb, _, name = call.name.rpartition(" ")
            if verb:
                return self._property(frame, instance, name, call)
            if name in ("gotostate", "getstate"):
                return self._go_to_state(frame, instance, call.args[0]) if call.args else self.slots.state(instance)
            if name in self.program.functions(instance.script):
                return self.method(frame, instance, name, call.args, call.type)
        return self.game.call(frame, call)

    def _scripts(self, instance: Instance, call: ExternalCall) -> list[str]:
        return [*dict.fromkeys([*self.program.lineage(instance.script), *call.scripts])]

    def _instance(self, frame: Frame, call: ExternalCall) -> Instance | None:
        target, script = call.target, call.scripts[0] if call.scripts else ""
        if type(target) is Instance:
            return target
        if isinstance(target, FormId | AliasId) and (found := self.program.instance(target, script)):
            return found
        verb, _, name = call.name.rpartition(" ")
        is_declared = self.program.property(script, name) if verb else name in self.program.functions(script)
        if not (is_declared and (candidates := self.program.instances_of(script))):
            return None
        if len(candidates) > 1 and not verb:
            first = self.slots.names.title(candidates[0])
            frame.gap(f"the game decides which of {len(candidates)} objects this is; here it is {first}", matters=False)
        return candidates[0]

    def _property(self, frame: Frame, instance: Instance, name: str, call: ExternalCall) -> Value:
        if not (found := self.program.property(instance.script, name)):
            is_filled = not call.args and isinstance(instance.properties.get(name), FormId | AliasId)
            return instance.properties[name] if is_filled else self.game.call(frame, call)
        owner, own = found
        if own.auto_var and (slot := self.slots.member(instance, own.auto_var.lower())):
            return frame.emit(*self.slots.write(slot, call.args[0])) if call.args else self.slots.read(slot)
        accessor = own.setter if call.args else own.getter
        return self.invoke(frame, instance, Code(owner, accessor), call.args, own.name) if accessor else None

    def _go_to_state(self, frame: Frame, instance: Instance, state: Value) -> None:
        flag = self.slots.state(instance)
        old = frame.keep(flag)
        self.method(frame, instance, "onendstate", [state])
        frame.emit(*frame.store(flag, state))
        self.method(frame, instance, "onbeginstate", [old])

    def method(
        self, frame: Frame, instance: Instance, name: str, args: list[Value], type_name: str = "none", script: str = ""
    ) -> Value:
        """The version for the instance's state, as `script` or else its own script has it."""
        versions = self.program.functions(script or instance.script).get(name, {})

        def way(state: str) -> Branch:
            condition = compare("eq", self.slots.state(instance), self.draft.spelling(state)) if state else True
            code = versions.get(state)
            return Branch(condition, lambda: self.invoke(frame, instance, code, args) if code else None)

        return frame.branch([*map(way, filter(None, versions)), way("")], type_name)

    def invoke(self, frame: Frame, instance: Instance | None, code: Code, args: list[Value], name: str = "") -> Value:
        budget, function = self.operators.budget, code.function
        if id(function) not in self.slots.discoveries.computations:
            if budget.is_limited or self.program.tells(code):
                return self._invoke(frame, instance, code, args, name or function.name)
            known, running = len(self._copies), len(self._running)
            try:
                with budget.limited():
                    return self._invoke(frame, instance, code, args, name or function.name)
            except Exhausted:
                del self._running[running:]
                while len(self._copies) > known:
                    self._copies.popitem()
                self.slots.discoveries.computations.add(id(function))
        frame.gap(f"{code.place} computes too much to tell, so the game decides what it comes to", matters=False)
        for variable in self.program.changed_by(instance.script, code) if instance else ():
            if instance and (slot := self.slots.member(instance, variable)):
                self.slots.leave_to_the_game(slot)
        return Unknown((name or function.name,), function.return_type.lower())

    def _invoke(self, frame: Frame, instance: Instance | None, code: Code, args: list[Value], name: str) -> Value:
        function, identity = code.function, (instance, id(code.function))
        returns, recursion = function.return_type.lower(), self._running.count(identity)
        types = [parameter.type.lower() for parameter in function.params]
        args = [self.operators.cast(args[at] if at < len(args) else default(own), own) for at, own in enumerate(types)]
        if recursion > 2 * _MAX_RECURSION or len(self._running) > _MAX_DEPTH:
            frame.gap("calls go too deep here, so this one is left out", matters=self.program.tells(code))
            return Unknown((function.name,), returns)
        is_general = recursion >= _MAX_RECURSION or self._counts[identity] >= _MAX_COPIES
        passed = [at for at, arg in enumerate(args) if type(arg) in DYNAMIC or (is_general and types[at] in SCALARS)]
        key = identity, frame.within, *(... if at in passed else _key(arg) for at, arg in enumerate(args))
        if key not in self._copies:
            subject = next((arg for arg in args if isinstance(arg, FormId | AliasId)), instance)
            owner = self.slots.names.id(subject) if subject else code.script.name
            flags = {at: self._flag(identity, name, function.params[at].name, types[at], recursion) for at in passed}
            copy = self._copies[key] = _Specialisation(Routine(slug(name), ""), flags)
            copy.result_flag = self._flag(identity, name, "result", returns, 0) if returns in SCALARS else None
            copy.routine.owner = owner
            self._counts[identity] += 1
            self._running.append(identity)
            self._evaluate(copy, Frame(self.operators, frame.within, code, None, instance, frame.depth), args)
            self._running.pop()
        return self._use(frame, self._copies[key], args, returns)

    def _flag(self, identity: object, function: str, name: str, type_name: str, recursion: int) -> Flag:
        start = self.operators.cast(default(type_name), type_name) if type_name in SCALARS else 0
        return self.draft.flag((identity, name, recursion), dotted(function, name), start, Kind.LOCAL)

    def _evaluate(self, copy: _Specialisation, frame: Frame, args: list[Value]) -> None:
        assert frame.code
        statements, frame.scope = self.program.tree(frame.code)
        function, returns = frame.code.function, frame.scope.returns
        for at, parameter in enumerate(function.params):
            frame.locals[parameter.name.lower()] = read(copy.parameters[at]) if at in copy.parameters else args[at]
        self.evaluator.block(frame, statements)
        body = (*frame.out, *[Return(start_of(returns))] * frame.is_live)
        copy.is_finished = True
        if returns == "bool" and not copy.is_recursive and (condition := self._as_condition(body, {})) is not None:
            copy.result, copy.is_pure = condition, True
            return
        ends = [statement for statement in walk(body) if isinstance(statement, Return)]
        values = [self.operators.cast(end.value, returns) if returns != "none" else None for end in ends]
        notes: list[list[Statement]] = [[] for _ in ends]
        is_known = all(value == values[0] and type(value) not in DYNAMIC for value in values)
        if copy.result_flag and (copy.is_recursive or not is_known):
            notes = [[*frame.store(copy.result_flag, value)] for value in values]
            copy.result = read(copy.result_flag)
        elif ends:
            copy.result = frame.merge(values, notes, "result", returns)
        written = {id(end): own for end, own in zip(ends, notes, strict=True)}
        copy.routine.body = rewrite(body, lambda s: (*written[id(s)], Return()) if isinstance(s, Return) else (s,))
        needs_parameters = copy.parameters and type(copy.result) in (OneOf, DynamicString)
        copy.is_pure = not needs_parameters and all(isinstance(own, Return | If) for own in walk(copy.routine.body))

    def _as_condition(self, block: Block, values: dict[Flag, Expression], budget: int = 8) -> Condition | None:
        """What a function returns, if it does nothing else."""
        for at, statement in enumerate(block):
            if isinstance(statement, Return):
                return substitute(self.operators.truth(statement.value), values)
            if isinstance(statement, Set) and statement.flag.kind is Kind.LOCAL:
                values = values | {statement.flag: substitute(statement.value, values)}
            elif isinstance(statement, If) and budget:
                result: Condition = False
                rest, ways = block[at + 1 :], arms_with_else(statement)
                forks = sum(not (arm.body and isinstance(arm.body[-1], Return)) for arm in ways) > 1
                for arm in reversed(ways):
                    own = self._as_condition(arm.body + rest, values, budget - forks)
                    if (
                        own is None
                        or size(result := either(substitute(arm.condition, values), own, result)) > _MAX_TESTS
                    ):
                        return None
                return result
            elif not isinstance(statement, Note) or statement.source:
                return None
        return None

    def _use(self, frame: Frame, copy: _Specialisation, args: list[Value], returns: str) -> Value:
        if copy.is_pure and (not copy.parameters or type(copy.result) not in DYNAMIC):
            return _copied(copy.result, frame)
        if copy.is_pure:
            given = {
                flag: self.operators.term(args[at], {bool: "bool", str: "string"}.get(type(flag.start), "float"))
                for at, flag in copy.parameters.items()
            }
            return substitute(copy.result, given)
        copy.is_recursive |= not copy.is_finished
        frame.changing.update(copy.parameters.values())
        kept = {flag: frame.keep(args[at]) for at, flag in copy.parameters.items()}
        for flag, value in kept.items():
            frame.emit(*frame.store(flag, value))
        frame.emit(Call(copy.routine, frame.source))
        if not copy.is_finished:
            return frame.keep_result(read(copy.result_flag)) if copy.result_flag else Unknown(("result",), returns)
        return frame.keep_result(_copied(copy.result, frame))


def _key(value: Value) -> object:
    return (value, value.version) if type(value) is Array else (type(value), value)


def _copied(value: Value, frame: Frame) -> Value:
    """A new array is the caller's to change."""
    return Array(dict(value.items), frame.depth) if type(value) is Array and not value.slot else value
