"""Questions to the game, whose answers land in flags that are named after them."""

import math
import re
from collections.abc import Set
from functools import lru_cache

from ...bytecode import opcodes as ops
from ...bytecode.semantics import OPERATIONS
from ...bytecode.values import NONE, STRING, Value, constant, shortest
from ...names import id_part, shorten
from ...sidecar import digest
from ..analysis.facts import Facts, Opaque, Sum, basis
from ..form.conditions import Test
from ..form.locals import Locals
from ..form.operations import COPIES, Compute, GameCall, GameCompute
from ..form.variables import Operand, Var
from ..program.outline import name_part
from ..program.scope import ScriptScope
from .rewrite import Question, Rewrite

_KIND_PREFIX = re.compile("^(cmp-|i|f)")  # of `cmp-eq`, `iadd` and `fadd`


class Queries:
    """Those of one function."""

    def __init__(self, scope: ScriptScope, locals_: Locals, live_queries: Set[str]) -> None:
        """`live_queries` are the flags whose answers a caller still needs."""
        self.scope, self.locals, self.live_queries = scope, locals_, live_queries
        self._variables: dict[tuple[str, str], Var] = {}

    def ask(self, question: Question, facts: Facts) -> Rewrite:
        """An answer that is read lands in a query's flag, unless it goes straight to a flag of the script's."""
        op, dest = question.op, question.op.dest
        if dest is None or not op.is_read or (not dest.is_local and dest.is_scalar and type(op) is GameCall):
            return Rewrite([op])
        name = shorten(".".join([self._describe(part, facts) for part in question.subject]).lower(), 120)
        if not dest.is_scalar:
            return Rewrite([op], Opaque(name))
        op.dest = self._variable(name, dest.type)
        return Rewrite([op, op.assign(dest, op.dest)])

    def ask_about(self, op: Compute, facts: Facts) -> Rewrite | None:
        """Makes a query of a computation whose outcome is the game's to decide. None if it is not."""
        objects = [arg for arg in op.args if type(arg) is Var and not arg.is_scalar]
        if objects and _tests_presence(op):
            return self._presence(op, objects, facts)
        if objects:
            subject = _about_objects(op) if all(map(facts.opaque_name, objects)) else None
        else:
            subject = _about_answers(op, facts)
        return self.ask(Question(op.recast(GameCompute), subject), facts) if subject else None

    def _presence(self, op: Compute, objects: list[Var], facts: Facts) -> Rewrite | None:
        if all(map(facts.opaque_name, objects)):
            exists: Var | None = self._variable(f"{self._describe(objects[0], facts)}.exists", "Bool")
        else:
            exists = self.scope.presence(objects[0])
        if exists is None:
            return None
        test = GameCompute(ops.CAST, exists, [objects[0]], op.line, op.origin)
        return Rewrite([test, op.compute(ops.ASSIGN if op.code is ops.CAST else ops.NOT, op.dest, exists)])

    def _describe(self, part: Operand | str, facts: Facts) -> str:
        """As a piece of a query's name."""
        if type(part) is Var:
            fact = facts.of(part)
            named = fact.var if isinstance(fact, (Sum, Test)) else part
            return facts.opaque_name(part) or named.short_name or id_part(part.name.removeprefix("::"))
        if type(part) is Value and part.kind == STRING and part.data.lower() in self.scope.program.ambiguous_texts:
            return f"{_spelt(part)}~{digest(part.data.lower())[:6]}"
        return _spelt(part)

    def _variable(self, name: str, type_name: str) -> Var:
        if (name, type_name) not in self._variables:
            flag_name = f"game.{name.removeprefix('game.')}"
            while flag_name in self.live_queries:
                flag_name += ".again"
            self._variables[name, type_name] = self.locals.query(flag_name, type_name)
        return self._variables[name, type_name]


def _tests_presence(op: Compute) -> bool:
    is_cast = op.code is ops.CAST and op.dest is not None and op.dest.type == "Bool"
    return is_cast or op.code is ops.NOT or (op.code is ops.CMP_EQ and NONE in op.args)


def _about_objects(op: Compute) -> list[Operand | str] | None:
    if op.code in COPIES and op.dest:
        return [op.args[0], op.dest.type]
    if op.code is ops.CMP_EQ or op.code is ops.IS:
        return [op.args[0], "is", *op.args[1:]]
    if op.code.name.startswith(("array", "struct")):
        return [op.args[0], op.code.name.rpartition("-")[2], *op.args[1:]]
    return None


def _about_answers(op: Compute, facts: Facts) -> list[Operand | str] | None:
    bases = (basis(facts.of(arg)) for arg in op.args)
    if op.code in OPERATIONS and any(base and base.storage == "query" for base in bases):
        return [op.args[0], _KIND_PREFIX.sub("", op.code.name), *op.args[1:]]
    return None


@lru_cache(maxsize=4096)
def _spelt(part: Value | str) -> str:
    value = part if isinstance(part, str) else constant(part)
    if isinstance(value, float) and math.isfinite(value):
        value = int(value) if value.is_integer() else shortest(value)
    return name_part(str(value))
