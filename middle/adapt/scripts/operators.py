"""Papyrus's casts, comparisons and arithmetic, on values that may be known only in play."""

import math
import re
from typing import cast

from ...bytecode import opcodes as ops
from ...bytecode import semantics
from ...bytecode.semantics import CASTS, OPERATIONS, default, to_float
from ...bytecode.values import shortest
from ...game.game_classes import is_game_class
from ...graph.comparisons import BELOW, HOLDS, STRICT
from ...plugin.forms import AliasId, FormId
from ..form.draft import Draft, dotted
from ..form.logic import all_of, any_of, compare, negate
from ..form.terms import (
    FRACTION,
    WHOLE,
    BinaryOp,
    Condition,
    Constant,
    Expression,
    Flag,
    Group,
    Kind,
    Shown,
    Term,
    Test,
    Text,
    calculate,
    flags_in,
    is_on,
    joined,
    plain,
    read,
)
from ..names import Names
from .budget import Budget
from .program import Program
from .values import SCALARS, AliasFill, DynamicString, Instance, OneOf, Unknown, Value, cases_of, owner_of

# In a game that is going well, these are true and every other question is false.
_USUALLY_TRUE = re.compile(r"3DLoaded|Loaded3D|Enabled|IsAttached|IsNearPlayer|HasLOS|IsBoundGameObject", re.IGNORECASE)
_SIGN_WORDS = {"+": "plus", "-": "minus", "*": "times", "/": "over", FRACTION: "over", "%": "modulo"}
_OP_WORDS = {"eq": "is", "lt": "is below", "le": "is at most", "gt": "is above", "ge": "is at least"}
_FLOAT_OPCODES = {"+": ops.FADD, "-": ops.FSUB, "*": ops.FMUL, FRACTION: ops.FDIV}
_MAX_CASES = 32


class Operators:
    def __init__(self, draft: Draft, program: Program, names: Names) -> None:
        self.draft, self.program, self.names = draft, program, names
        self.budget = Budget()
        self.watched: dict[int, dict[Value, None]] = {}  # by a value's identity: what it has been compared with

    def answer(self, question: Unknown, start: Constant | None = None) -> Flag:
        """The flag that stands for the game."""
        words = question.words
        if start is None and question.type == "bool":
            start = bool(_USUALLY_TRUE.search(words[-1]))
        elif start is None:
            start = "" if question.type == "string" else 0
        key = "answer", type(start), *map(str.lower, words)
        if flag := self.draft.known_flag(key):
            return flag
        label = " ".join(self.names.spaced(word) if word.isalnum() else word for word in words).lower()
        return self.draft.flag(key, dotted("game", *words), start, Kind.WORLD, label)

    def truth(self, value: Value) -> Condition:
        kind = type(value)
        if kind is bool or kind is Test or kind is Group:
            return cast(Condition, value)
        if kind is OneOf:
            absent = (all_of(condition, negate(self.truth(own))) for condition, own in value.cases)
            return negate(any_of(*absent))
        if kind is Unknown and value.type not in SCALARS:
            return is_on(self.answer(value.then("exists", type_name="bool"), True))
        if kind is Unknown:
            return self.truth(read(self.answer(value)))
        if kind is Flag or kind is BinaryOp:
            return compare("ne", value, "" if kind is Flag and type(value.start) is str else 0)
        return bool(value) if isinstance(value, Constant) else value is not None

    def term(self, value: Value, type_name: str) -> Expression:
        """As a flag of that type can hold it. `value` is no OneOf, unless the type is bool."""
        if type_name == "bool":
            return self.truth(value)
        value = self.cast(value, type_name)
        if type(value) is DynamicString:
            return "".join(piece if isinstance(piece, str) else "…" for piece in value.text)
        if type(value) is Unknown:
            return self.answer(value)
        if type(value) is OneOf:
            return self.answer(Unknown((self.describe(value),), type_name))
        return self.draft.spelling(value) if isinstance(value, str) else cast(Expression, value)

    def text(self, value: Value) -> Text:
        value = self.cast(value, "string")
        if type(value) is DynamicString:
            return value.text
        if type(value) in (Unknown, OneOf):
            return (f"({self.describe(value)})",)
        return joined(Shown(value))

    def describe(self, value: Value) -> str:
        if type(value) is OneOf:
            return self.describe(next((own for _, own in value.cases if own is not None), None))
        flags = flags_in(value.text if type(value) is DynamicString else value)
        return flags[0].name if flags else self.names.id(value)

    def cast(self, value: Value, type_name: str) -> Value:
        kind = type(value)
        if type_name == "bool":
            return self.truth(value)
        if kind is OneOf:
            return OneOf(tuple((condition, self.cast(own, type_name)) for condition, own in value.cases))
        if type_name not in SCALARS:
            return self._as_object(value, type_name)
        if value is None or isinstance(value, Constant):
            return _as_constant(value, type_name)
        if kind is Test or kind is Group:
            if_so, if_not = ("True", "False") if type_name == "string" else (1, 0)
            return OneOf(((value, if_so), (negate(value), if_not)))
        if type_name == "string":
            return self._as_string(value)
        if kind is Unknown:
            return value if value.type in ("int", "float") else Unknown(value.words, type_name)
        if kind is BinaryOp or (kind is Flag and type(value.start) is not str):
            return calculate(WHOLE, value, 0) if type_name == "int" else value
        return Unknown((self.describe(value), "as a number"), type_name)

    def _as_string(self, value: Value) -> Value:
        kind = type(value)
        if kind is DynamicString or (kind is Flag and type(value.start) is str):
            return value
        if kind is Unknown and value.type in ("int", "float"):
            return DynamicString((Shown(self.answer(value)),))
        if kind is Unknown:
            return Unknown(value.words, "string")
        return DynamicString((Shown(value),)) if kind in (Flag, BinaryOp) else self.names.title(value)

    def _as_object(self, value: Value, type_name: str) -> Value:
        if type(value) is Unknown:
            return value if type_name in ("", "var") or is_game_class(type_name) else Unknown(value.words, type_name)
        owner = owner_of(value)
        if not isinstance(owner, FormId | AliasId) or type_name in ("", "var") or is_game_class(type_name):
            return value
        if type(value) is Instance and type_name in self.program.lineage(value.script):
            return value
        instances = self.program.instances(owner)
        # A record that is not here may have any script, and a script that is not here any parent.
        is_sure = (instances or self.program.mod.is_own(owner)) and type_name in self.program.scripts
        return self.program.instance(owner, type_name) or (None if is_sure else value)

    def compare(self, op: str, left: Value, right: Value) -> Condition:
        if type(left) is OneOf or type(right) is OneOf:
            pairs = ((a, b) for a in cases_of(left) for b in cases_of(right))
            return any_of(*(all_of(a[0], b[0], self.compare(op, a[1], b[1])) for a, b in pairs))
        for one, other in ((left, right), (right, left)):
            if op == "eq" and id(one) in self.watched and isinstance(owner_of(other), FormId | AliasFill | int | str):
                self.watched[id(one)][owner_of(other)] = None
        kinds = {_kind(left), _kind(right)}
        if "bool" in kinds:
            one, other = self.truth(left), self.truth(right)
            same = any_of(all_of(one, other), all_of(negate(one), negate(other)))
            below = all_of(negate(one), other) if op in BELOW else all_of(one, negate(other))
            return same if op == "eq" else below if op in STRICT else any_of(same, below)
        if kinds == {"number"} and {type(left), type(right)} in ({float}, {int, float}):
            return HOLDS[op](semantics.compare(to_float(left), to_float(right)), 0)
        if kinds == {"number"} and Unknown not in (type(left), type(right)):
            return compare(op, left, right)
        if kinds == {"number"} and (isinstance(left, Constant) or isinstance(right, Constant)):
            return compare(op, cast(Term, self.term(left, "float")), cast(Term, self.term(right, "float")))
        if kinds == {"string"} and op == "eq" and {type(left), type(right)} <= {str, Flag}:
            return compare(op, cast(Term, self.term(left, "string")), cast(Term, self.term(right, "string")))
        if left is None or right is None:
            return negate(self.truth(right if left is None else left))
        if kinds == {"object"} and Unknown not in (type(left), type(right)):
            return bool(owner_of(left) == owner_of(right))
        if left == right:
            return op in ("eq", "le", "ge")
        words = self.describe(left), _OP_WORDS[op], self.describe(right)
        return is_on(self.answer(Unknown(words, "bool"), False))

    def calculate(self, sign: str, left: Value, right: Value, type_name: str) -> Value:
        if type(left) is OneOf or type(right) is OneOf:
            return self._by_cases(sign, left, right, type_name)
        if sign == "join":
            text = joined(*self.text(left), *self.text(right))
            return DynamicString(text) if flags_in(text) else "".join(map(str, text))
        left, right = self.cast(left, "float"), self.cast(right, "float")
        if type(left) is OneOf or type(right) is OneOf:
            return self._by_cases(sign, left, right, type_name)
        if type(left) is Unknown or type(right) is Unknown:
            first = left if type(left) is Unknown else Unknown((self.describe(left),))
            return first.then(_SIGN_WORDS[sign], self.describe(right), type_name=type_name)
        if type_name == "float" and sign in _FLOAT_OPCODES and {type(left), type(right)} <= {int, float}:
            return _float_result(sign, left, right)
        return calculate(sign, left, right)

    def _by_cases(self, sign: str, left: Value, right: Value, type_name: str) -> Value:
        pairs = [(all_of(a[0], b[0]), a[1], b[1]) for a in cases_of(left) for b in cases_of(right)]
        if len(pairs) > _MAX_CASES:
            return Unknown((self.describe(left), self.describe(right)), type_name)
        return OneOf(tuple((c, self.calculate(sign, a, b, type_name)) for c, a, b in pairs if c is not False))


def _float_result(sign: str, left: float, right: float) -> Value:
    """In the game's 32 bits. A whole float is kept as an int, but must not wrap as one."""
    result = 0.0 if sign == FRACTION and not to_float(right) else OPERATIONS[_FLOAT_OPCODES[sign]](left, right)
    return plain(shortest(result)) if math.isfinite(result) else 0


def _as_constant(value: Constant | None, type_name: str) -> Value:
    if value is None:
        return "None" if type_name == "string" else plain(default(type_name))
    if type_name == "float" and isinstance(value, int | float) and not isinstance(value, bool):
        return plain(value) if math.isfinite(value) else 0
    result = CASTS[type_name](value)
    return plain(result) if isinstance(result, float) else result


def _kind(value: Value) -> str:
    kind = type(value)
    if kind is Unknown:
        return "number" if value.type in ("int", "float") else value.type if value.type in SCALARS else "object"
    if kind is Flag:
        kind = type(value.start)
    if kind in (bool, Test, Group):
        return "bool"
    return "number" if kind in (int, float, BinaryOp) else "string" if kind in (str, DynamicString) else "object"
