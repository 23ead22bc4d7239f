"""One run of a function: what its locals are worth, and the statements that it has left so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...decompile.scope import Scope
from ...decompile.tree import Expression, Simple
from ...plugin.forms import FormId
from ..form.blocks import first_of
from ..form.draft import dotted
from ..form.logic import compare, substitute
from ..form.statements import Arm, Block, Note, NoteKind, Set, Source, Statement
from ..form.terms import Condition, Flag, Group, Kind, Test, flags_in, read
from .operators import Operators
from .program import Code
from .values import DYNAMIC, SCALARS, Array, DynamicString, Instance, OneOf, Unknown, Value, cases_of, is_same, start_of

_MAX_CASES = 16
_BRANCH_COST = 12  # in statements, since it leaves lines in the story


class Branch(NamedTuple):
    """One way that a play may go."""

    condition: Condition
    run: Callable[[], Value]
    source: Source | None = None


@dataclass
class Frame:
    """Without `code`, it belongs to a rule of the game, which has no locals."""

    operators: Operators
    within: FormId | None = None  # a quest that is known to be running
    code: Code | None = None
    scope: Scope | None = None
    instance: Instance | None = None
    depth: int = 0  # of the branches around it, its callers' too
    locals: dict[str, Value] = field(default_factory=dict)
    in_loops: dict[str, Flag] = field(default_factory=dict)  # the locals that the loops around it change
    changing: set[Flag] = field(default_factory=set)
    out: list[Statement] = field(default_factory=list)
    is_live: bool = True  # false once it has returned
    source: Source | None = None  # of the statement that is being run

    def source_of(self, code: Simple | Expression, at: int) -> Source | None:
        source = self.code and Source(self.code.script, self.code.function, code, at, self.code.place)
        self.operators.draft.origin = source
        return source

    def emit(self, *statements: Statement) -> None:
        self.out += statements

    def effect(self) -> None:
        note = Note(NoteKind.EFFECT, source=self.source)
        if self.source and self.out[-1:] != [note]:
            self.emit(note)

    def gap(self, cause: str, matters: bool = True) -> None:
        self.emit(Note(NoteKind.GAP, cause, self.source, matters=matters))

    def type_of(self, local: str) -> str:
        return self.scope.own.get(local, "").lower() if self.scope else ""

    def has_local(self, name: str) -> bool:
        return self.scope is not None and name in self.scope.own

    def local(self, name: str) -> Value:
        return self.locals[name] if name in self.locals else start_of(self.type_of(name))

    def new_flag(self, name: str, type_name: str) -> Flag:
        owner = self.code.function.name if self.code else ""
        name = "value" if name.startswith("::") else name
        return Flag(dotted(owner, name), start_of(type_name) if type_name in SCALARS else "", Kind.LOCAL)

    def keep(self, value: Value, name: str = "value") -> Value:
        """As it is now, whatever happens to its flags later."""
        kind = type(value)
        if kind not in DYNAMIC and kind is not OneOf and kind is not DynamicString:
            return value
        parts = value.cases if kind is OneOf else value.text if kind is DynamicString else value
        changing = [flag for flag in flags_in(parts) if flag.kind is not Kind.LOCAL or flag in self.changing]
        if not changing:
            return value
        if kind in DYNAMIC:
            start = False if kind in (Test, Group) else type(value.start)() if kind is Flag else 0
            self.emit(Set(copy := Flag(self.new_flag(name, "int").name, start, Kind.LOCAL), value))
            return read(copy)
        copies = {flag: self.keep(read(flag), name) for flag in dict.fromkeys(changing)}
        if kind is DynamicString:
            return DynamicString(substitute(parts, copies))
        return OneOf(tuple((substitute(condition, copies), self.keep(own, name)) for condition, own in parts))

    def keep_result(self, value: Value) -> Value:
        """The next call of that function would change its flags."""
        self.changing.update(flags_in(value.cases if type(value) is OneOf else getattr(value, "text", value)))
        return self.keep(value, "result")

    def store(self, flag: Flag, value: Value, source: Source | None = None) -> Block:
        type_name = {bool: "bool", str: "string"}.get(type(flag.start), "float")
        value = self.operators.cast(value, type_name)
        return first_of(Arm(c, (Set(flag, self.operators.term(v, type_name), source),)) for c, v in cases_of(value))

    def each(self, value: Value, run: Callable[[Value], Value], type_name: str = "") -> Value:
        """Runs for each object that it may be. A call on None is an error, and is taken not to happen."""
        if type(value) is not OneOf:
            return run(value)
        cases = [case for case in value.cases if case[1] is not None] or value.cases
        ways = [Branch(condition, lambda own=own: run(own)) for condition, own in cases]  # type: ignore[misc]
        return self.branch([*ways[:-1], ways[-1]._replace(condition=True)], type_name)

    def branch(self, ways: Sequence[Branch], type_name: str = "") -> Value:
        """Takes the first way whose condition holds, as the last one's must. Returns what that gives."""
        ways = [way for way in ways if way.condition is not False]
        ways = ways[: next(at for at, way in enumerate(ways) if way.condition is True) + 1]
        if len(ways) == 1:
            return ways[0].run()
        out, before, source = self.out, self.locals, self.source
        bodies, live = [], []
        self.depth += 1
        self.operators.budget.spend(len(ways) * _BRANCH_COST)
        for way in ways:
            self.out, self.locals, self.is_live, self.source = [], dict(before), True, source
            result = way.run()
            bodies.append(self.out)
            if self.is_live:
                live.append((self.out, self.locals, result))
        self.depth -= 1
        self.out, self.locals, self.is_live, self.source, result = out, before, bool(live), source, None
        if live:
            ends = [body for body, _, _ in live]
            for name in {name: None for _, own, _ in live for name in own if own[name] is not before.get(name, ...)}:
                values = [own[name] if name in own else start_of(self.type_of(name)) for _, own, _ in live]
                before[name] = self.merge(values, ends, name, self.type_of(name))
            result = self.merge([own for _, _, own in live], ends, "value", type_name) if type_name != "none" else None
        out += first_of(Arm(way.condition, tuple(body), way.source) for way, body in zip(ways, bodies, strict=True))
        return result

    def merge(self, values: list[Value], bodies: list[list[Statement]], name: str, type_name: str) -> Value:
        """One value for whichever of the bodies was run, at whose ends it is noted."""
        if all(is_same(value, values[0]) for value in values):
            return values[0]
        options = [own for value in values for _, own in cases_of(value)]
        if type_name in SCALARS and not any(type(own) is DynamicString for own in options):
            flag = self.new_flag(name, type_name)
            for body, value in zip(bodies, values, strict=True):
                body += self.store(flag, value)
            return read(flag)
        distinct = list(dict.fromkeys(options))
        if len(distinct) > _MAX_CASES or any(type(own) is Array for own in distinct):
            return Unknown((self.code.function.name if self.code else "", name), type_name)
        flag, labels = self.new_flag(name, "string"), dict[Value, str]()
        for own in distinct:
            label = "" if own is None else self.operators.describe(own)[:40]
            labels[own] = f"{label} {len(labels)}" if label in labels.values() else label
        for body, value in zip(bodies, values, strict=True):
            body += first_of(Arm(condition, (Set(flag, labels[own]),)) for condition, own in cases_of(value))
        return OneOf(tuple((compare("eq", flag, label), own) for own, label in labels.items()))
