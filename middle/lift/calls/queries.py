"""Questions to the game, whose answers land in flags that are named after them."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from ...bytecode import opcodes as ops
from ...bytecode.semantics import OPERATIONS
from ...bytecode.values import NONE, Value, constant, shortest
from ...names import id_part, shorten
from ..analysis.facts import Asked, basis
from ..form.cfg import Op, Operand, Var
from ..passes.build import Locals

if TYPE_CHECKING:
    from ..passes.propagate import Folder


class Queries:
    def __init__(self, folder: "Folder", graph: Locals, reserved: set[str]) -> None:
        """`reserved` are the titles of queries whose answers a caller still needs."""
        self.folder, self.graph, self.scope, self.reserved = folder, graph, graph.scope, reserved
        self.queries: dict[tuple[str, str], Var] = {}

    def ask(self, op: Op, subject: Sequence[Operand | str]) -> None:
        """A call into the game, or a question about its objects. An answer that is read lands in a query's flag."""
        dest, folder = op.dest, self.folder
        op.kind = "game"
        if op.callee:
            folder.facts.forget(None)
        if dest is None or not op.is_read or (not dest.is_local and dest.is_scalar and op.callee):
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
            var = self.queries[about, type_name] = self.graph.new("query", "answer", type_name)
            var.title = title
        return self.queries[about, type_name]

    def _describe(self, part: Operand | str) -> str:
        if type(part) is Var:
            fact = self.folder.facts.of(part)
            named = getattr(fact, "var", part)
            title = named.title.removeprefix("game.") if named.scope == "query" else named.title.rpartition(".")[2]
            return self.folder.facts.about(part) or title or id_part(part.name.removeprefix("::"))
        return _spelt(part)

    def ask_about(self, op: Op) -> bool:
        """Takes a computation whose outcome is the game's to decide for a query of its own."""
        facts, dest = self.folder.facts, op.dest
        objects = [arg for arg in op.args if type(arg) is Var and not arg.is_scalar]
        if dest is None:
            return False
        if not objects:
            bases = (basis(facts.of(arg)) for arg in op.args)
            if op.code not in OPERATIONS or not any(base and base.scope == "query" for base in bases):
                return False
            self.ask(op, [op.args[0], op.code.name.removeprefix("cmp-").lstrip("if"), *op.args[1:]])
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
            self.folder.keep(op.like(ops.CAST, exists, objects[0], kind="game"))
            self.folder.add(op.like(ops.NOT if is_none_test else ops.ASSIGN, dest, exists))
        elif not is_asked:
            return False
        elif op.code is ops.CAST or op.code is ops.ASSIGN:
            self.ask(op, [objects[0], dest.type])
        elif op.code is ops.CMP_EQ or op.code is ops.IS or op.code.name.startswith(("array", "struct")):
            verb = "is" if op.code in (ops.CMP_EQ, ops.IS) else op.code.name.rpartition("-")[2]
            self.ask(op, [op.args[0], verb, *op.args[1:]])
        else:
            return False
        return True


@lru_cache(maxsize=4096)
def _spelt(part: Value | str) -> str:
    """A name or a constant as a piece of a query's name."""
    value = part if isinstance(part, str) else constant(part)
    if isinstance(value, float) and math.isfinite(value):
        value = int(value) if value.is_integer() else shortest(value)
    return re.sub(r"[^\w-]", "_", str(value)[:40]) or "_"
