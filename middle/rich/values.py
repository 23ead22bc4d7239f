"""Checks the types of expressions and conditions, and puts what their names stand for in their place."""

import re
from typing import Any

from ..bytecode.values import INT_MAX, INT_MIN
from ..diagnostics import JsonPath, did_you_mean
from ..graph import ir
from ..graph.comparisons import HOLDS, MIRRORED, ORDERINGS
from ..graph.expressions import Arithmetic, Comparison, Condition, Expression, Fill, Read, Visits
from ..graph.flags import compute, holds
from ..graph.ir import Document, FlagValue, Json
from ..graph.spelling import spelled
from .faults import KINDS, Findings, LinkFault, short
from .model import ALWAYS, Variable, generated
from .scope import Scope, kind_of

_GLUED_OPERATOR = re.compile(r"(?<=.)([-+/%])(?=.)")
_BRACES = re.compile(r"\{([^{}]++)\}")
_NAMES = re.compile(r"\w[\w.@/-]*+(?::\w[\w.@/-]*+)?")


def type_of(linked: Expression) -> type:
    return type(linked.default) if isinstance(linked, Read) else int if isinstance(linked, Arithmetic) else type(linked)


def is_constant(expression: Expression) -> bool:
    return isinstance(expression, bool | int | float | str)


class Values:
    """For one graph. Every method raises LinkFault."""

    def __init__(self, scope: Scope, document: Document, findings: Findings) -> None:
        self.scope, self.document, self.findings = scope, document, findings
        self.namespace = ir.namespace_of(document.graph["id"])

    def expression(self, expression: Expression, path: JsonPath, wanted: type | None = None) -> Expression:
        """`wanted` is the type that its place suggests, for a flag that the story never sets."""
        match expression:
            case Read(flag):
                return self.scope.constants[flag] if flag in self.scope.constants else self._read(flag, path, wanted)
            case Visits(target):
                return Read(self.scope.visits(*self.scope.node(target, self.document.graph["id"], path)), 0)
            case Arithmetic(sign, left, right):
                left, right = self.number(left, (*path, "left")), self.number(right, (*path, "right"))
                if sign in "/%" and right == 0:
                    raise LinkFault("STORY_TYPE", (*path, "right"), "this divides by zero", "use another divisor")
                return (
                    compute(sign, left, right)
                    if type(left) is int and type(right) is int
                    else Arithmetic(sign, left, right)
                )
        return expression

    def number(self, expression: Expression, path: JsonPath) -> Expression:
        return self.whole(self.expression(expression, path, int), expression, path)

    def whole(self, linked: Expression, written: Expression, path: JsonPath) -> Expression:
        if type(linked) is float and linked.is_integer():
            linked = int(linked)
        if type_of(linked) is not int:
            message = f"{_named(written)} is {KINDS[type_of(linked)]}, and a whole number must stand here"
            remedy = (
                "count in tenths or cents" if type_of(linked) is float else "only whole numbers are added and ordered"
            )
            raise LinkFault("STORY_TYPE", path, message, remedy)
        if type(linked) is int and not INT_MIN <= linked <= INT_MAX:
            remedy = f"keep it between {INT_MIN:,} and {INT_MAX:,}"
            raise LinkFault("STORY_TYPE", path, f"{_named(written)} does not fit in 32 bits", remedy)
        return linked

    def _read(self, flag: str, path: JsonPath, wanted: type | None) -> Read:
        start = self.variable(flag, path, wanted).start
        if isinstance(start, float):
            message = f"{short(flag)} holds fractions, so it can only be set to, added to and compared with constants"
            raise LinkFault("STORY_TYPE", path, message, "count in tenths or cents")
        return Read(flag, start)

    def variable(self, flag: str, path: JsonPath, wanted: type | None) -> Variable:
        """One that is not declared gets the one type that the story gives it."""
        kinds = self.scope.kinds.get(flag, set())
        if flag not in self.scope.variables:
            kinds = kinds - {int} if float in kinds else kinds
            if len(kinds) > 1:
                message = f"{short(flag)} is set to {' and to '.join(sorted(KINDS[kind] for kind in kinds))}"
                raise LinkFault("STORY_TYPE", path, message, "an expression needs one type: declare the flag with var")
            kind = next(iter(kinds)) if kinds else self._type_of_unknown(flag, path, wanted)
            self.scope.variables[flag] = Variable(kind(), is_declared=False)
        self.mention(flag, path)
        return self.scope.variables[flag]

    def _type_of_unknown(self, flag: str, path: JsonPath, wanted: type | None) -> type:
        """A number may be the engine's to set. Any other word is likelier a slip, or a string without its quotes."""
        name = flag.partition(":")[2]
        if wanted and (ir.namespace_of(flag) != self.namespace or (wanted is int and not _GLUED_OPERATOR.search(name))):
            return wanted
        remedy = (
            self._meant(flag)
            or did_you_mean(name, ("true", "false"))
            or f'declare it with var; or, for a string, write "{name[:40]}"'
        )
        raise LinkFault(
            "STORY_UNKNOWN_NAME", path, f"{short(flag)} is not a value: nothing declares or sets it", remedy
        )

    def _meant(self, flag: str) -> str:
        name, known = flag.partition(":")[2], self.scope.names
        words = _GLUED_OPERATOR.split(name)
        if len(words) > 1 and all(word.isdecimal() or f"{self.namespace}:{word}" in known for word in words[::2]):
            return f"a name can hold {words[1]}, so put spaces around an operator: {' '.join(words)[:80]}"
        if flag not in known and (name in self.document.graph["nodes"] or flag in self.scope.graphs):
            return f"to ask whether the play has been there, write visits({name[:60]})"
        return self.scope.suggest(flag, self.scope.declarations if flag in known else known, self.namespace)

    def mention(self, flag: str, path: JsonPath) -> None:
        """Warns of the first use of a flag that is not declared, where others are."""
        scope = self.scope
        if ir.namespace_of(flag) in scope.declaring and flag not in scope.undeclared and not scope.declared(flag):
            scope.undeclared.add(flag)
            remedy = self._meant(flag) or "declare it with var, below a graph's line"
            self.findings.warn("LINT_UNDECLARED", self.document, path, f"{flag} is not declared", remedy)

    def condition(self, condition: Condition, path: JsonPath) -> Condition:
        if isinstance(condition, Comparison):
            return self._comparison(condition, path)
        if "flag" in condition:
            return self._test(condition, path)
        ((key, inner),) = condition.items()
        if key == "not":
            return {key: self.condition(inner, (*path, key))}
        return {key: [self.condition(part, (*path, key, at)) for at, part in enumerate(inner)]}

    def _test(self, test: Json, path: JsonPath) -> Json:
        flag, place = test["flag"], (*path, "flag")
        variable, constant = self.scope.declared(flag), self.scope.constants.get(flag)
        value = variable.start if variable else constant
        if value is None:
            self.mention(flag, place)
            return test
        if "value" not in test:
            remedy = "compare it with a value"
            raise LinkFault("STORY_TYPE", place, f"{short(flag)} is declared, so it is always set", remedy)
        self._check_comparable(test["op"], (Read(flag), type(value)), (test["value"], type(test["value"])), place)
        return test if variable else self._truth(holds(test, {flag: value}))

    def _comparison(self, written: Comparison, path: JsonPath) -> Condition:
        op, sides = written.op, {"left": written.left, "right": written.right}
        for (key, side), other in zip(sides.items(), (written.right, written.left), strict=True):
            constant = self.scope.constants.get(other.flag) if isinstance(other, Read) else other
            if isinstance(side, Read) and isinstance(constant, bool | int | float | str):
                return self._against_constant(
                    side.flag, op if key == "left" else MIRRORED[op], constant, other, (*path, key)
                )
        known = next(filter(None, map(self._known_type, sides.values())), int if op in ORDERINGS else None)
        left, right = (self.expression(side, (*path, key), known) for key, side in sides.items())
        self._check_comparable(op, (written.left, type_of(left)), (written.right, type_of(right)), (*path, "left"))
        if is_constant(left) and is_constant(right):
            return self._truth(HOLDS[op](left, right))
        if type_of(left) not in (bool, str):
            left = self.whole(left, written.left, (*path, "left"))
            right = self.whole(right, written.right, (*path, "right"))
        if isinstance(left, Read) and type(right) is int and self.scope.declared(left.flag):
            return {"flag": left.flag, "op": op, "value": right}
        return Comparison(op, left, right)

    def _against_constant(self, flag: str, op: str, constant: FlagValue, written: Expression, path: JsonPath) -> Json:
        """A test that the IR has, so it means what it would with the constant written out."""
        if op in ORDERINGS and isinstance(constant, bool | str):
            self.whole(constant, written, path)
        try:
            return self._test({"flag": flag, "op": op, "value": constant}, path)
        except LinkFault as fault:
            raise LinkFault(fault.code, path, fault.message, fault.remedy) from None

    def _known_type(self, side: Expression) -> type | None:
        if not isinstance(side, Read):
            return kind_of(side) if isinstance(side, bool | int | float | str) else int
        if side.flag in self.scope.constants:
            return type(self.scope.constants[side.flag])
        return min(self.scope.kinds.get(side.flag, ()), key=str, default=None)

    @staticmethod
    def _check_comparable(
        op: str, left: tuple[Expression, type], right: tuple[Expression, type], path: JsonPath
    ) -> None:
        (one, kind), (other, other_kind) = left, right
        if kind is not other_kind and {kind, other_kind} != {int, float}:
            message = f"{_named(one)} is {KINDS[kind]}, and is compared with {KINDS[other_kind]}"
            remedy = "values of two types are never equal: compare it with one of its own"
            if other is True and isinstance(one, Read):
                message = f"{_named(one)} is {KINDS[kind]}, and is tested as true or false"
                remedy = f"compare it, as in {short(one.flag)[1:-1]} {'!= ' + chr(34) * 2 if kind is str else '> 0'}"
            raise LinkFault("STORY_TYPE", path, message, remedy)
        if op in ORDERINGS and kind in (bool, str):
            raise LinkFault("STORY_TYPE", path, f"{_named(one)} is {KINDS[kind]}, which has no order", "write == or !=")

    def _truth(self, truth: bool) -> Json:
        """The IR has no constant condition."""
        return {
            "flag": self.scope.generate(generated(self.namespace, ALWAYS), Variable(True)),
            "op": "eq",
            "value": truth,
        }

    def text(self, text: Any, path: JsonPath) -> Any:
        if isinstance(text, list):
            return [run | {"text": self.text(run["text"], (*path, at, "text"))} for at, run in enumerate(text)]
        if isinstance(text, str) and "{" in text:
            self._hint_at_filling(text, path)
        if not isinstance(text, Fill):
            return text
        linked = [self.expression(piece, (*path, "pieces", at)) for at, piece in enumerate(text.pieces)]
        pieces = [spelled(piece) if isinstance(piece, bool | int | float | str) else piece for piece in linked]
        return str(Fill(tuple(pieces))) if all(map(is_constant, pieces)) else Fill(tuple(pieces))

    def _hint_at_filling(self, text: str, path: JsonPath) -> None:
        if braces := next(filter(self._names_a_value, _BRACES.findall(text)), None):
            message = f"this shows {{{braces[:40]}}} as it is written, since only a string with $ is filled in"
            remedy = 'write $"…" to show the value, or $"{{…}}" if the braces are meant'
            self.findings.warn("LINT_UNFILLED", self.document, path, message, remedy)

    def hint_at_argument(self, argument: str, path: JsonPath) -> None:
        """Of a stage direction."""
        is_constant_name = f"{self.namespace}:{argument}" in self.scope.constants
        if is_constant_name or any(map(self._names_a_value, _BRACES.findall(argument))):
            message = f"a direction takes no flag or constant, so the engine gets '{argument[:60]}' as it is written"
            self.findings.warn(
                "LINT_UNFILLED", self.document, path, message, "write the value, or a line for each under if"
            )

    def _names_a_value(self, braces: str) -> bool:
        flags = (name if ":" in name else f"{self.namespace}:{name}" for name in _NAMES.findall(braces))
        return "visits(" in braces or any(self.scope.declared(flag) or flag in self.scope.constants for flag in flags)


def _named(written: Expression) -> str:
    if isinstance(written, Read):
        return short(written.flag)
    if isinstance(written, str):
        return f'"{written[:40]}"'
    return spelled(written) if isinstance(written, bool | int | float) else "this"
