"""A function's body as lines of Papyrus source."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...middle.bytecode import opcodes as ops
from ...middle.bytecode.script import Function
from ...middle.decompile.flow import Block
from ...middle.decompile.function import decompile
from ...middle.decompile.guards import GuardPairer
from ...middle.decompile.scope import Scope
from ...middle.decompile.tree import NOWHERE, Assign, Expression, If, Locked, Statement, While
from ...middle.names import UniqueNames
from .declarations import Declarations
from .expressions import ExpressionPrinter
from .members import Members, Spellings
from .words import Warn, comment, identifier

INDENT = "    "

_LOCKS = (ops.LOCK_GUARDS, ops.TRY_LOCK_GUARDS)
_TANGLED = "The bytecode jumps as no If or While can. {} says where it goes on, to the same effect."
_TOO_DEEP = "The bytecode is too long or too deep to be nested. {} says where it goes on, to the same effect."


class Line(NamedTuple):
    text: str
    at: int = NOWHERE  # the position of its last instruction
    expression: Expression | None = None  # which has the others


class BodyPrinter:
    def __init__(self, function: Function, members: Members, warn: Warn) -> None:
        scope = Scope.of(function, members.types)
        scope.code = function.code
        self.tree = tree = decompile(function, scope)
        if any(instruction[0] in _LOCKS for instruction in function.code):
            GuardPairer(scope).pair(tree.body)
        unique = UniqueNames(separator="_")
        self.params = [unique.claim(identifier(param.name, warn)) for param in function.params]
        params = {param.name.lower(): name for param, name in zip(function.params, self.params, strict=True)}
        declared = [
            local for local in (*function.locals, *filter(None, [tree.state])) if local[0].lower() not in params
        ]
        self.locals = Declarations(tree.body, declared, scope, members.reserved.union(map(str.lower, self.params)))
        self.names = params | self.locals.names
        spellings = Spellings(self.names, scope, members, warn)
        self.expressions = ExpressionPrinter(
            members.item.name, scope, members.library, spellings, spellings.hidden, warn
        )

    def lines(self, indent: str) -> list[Line]:
        lines, tree = list[Line](), self.tree
        if tree.state:
            reason = _TOO_DEEP if tree.is_flat else _TANGLED
            lines.append(Line(indent + comment(reason.format(self.names[tree.state.name.lower()]))))
        lines += (Line(indent + self._declaration(key)) for key in self.locals.unused)
        self._block(tree.body, indent, lines)
        return lines + [line._replace(text=indent + comment(line.text)) for line in self._dead(tree.dead)]

    def _declaration(self, key: str) -> str:
        return f"{self.expressions.type_name(self.locals.types[key])} {self.names[key]}"

    def _block(self, statements: list[Statement], indent: str, lines: list[Line]) -> None:
        printer, inner = self.expressions, indent + INDENT
        for statement in statements:
            if id(statement) in self.locals.before:
                lines += (Line(indent + self._declaration(key)) for key in self.locals.before[id(statement)])
            if isinstance(statement, If):
                for arm in statement.arms:
                    word = "If" if arm is statement.arms[0] else "ElseIf"
                    lines.append(Line(f"{indent}{word} {printer.condition(arm.condition)}", arm.at, arm.condition))
                    self._block(arm.body, inner, lines)
                self._close(statement.otherwise, "EndIf", indent, lines)
            elif isinstance(statement, While):
                condition = statement.condition
                lines.append(Line(f"{indent}While {printer.condition(condition)}", statement.at, condition))
                self._block(statement.body, inner, lines)
                lines.append(Line(f"{indent}EndWhile"))
            elif isinstance(statement, Locked):
                lines.append(Line(indent + (head := printer.guards(statement.lock)), statement.lock.at))
                self._block(statement.body, inner, lines)
                self._close(statement.otherwise, f"End{head.partition(' ')[0]}", indent, lines)
            elif isinstance(statement, Assign) and id(statement) in self.locals.within:
                key = statement.target.data.lower()
                text = f"{self._declaration(key)} = {printer.value(statement.value, self.locals.types[key])}"
                lines.append(Line(indent + text, statement.at, statement.value))
            else:
                lines.append(Line(indent + printer.statement(statement), statement.at, statement.value))

    def _close(self, otherwise: list[Statement], ending: str, indent: str, lines: list[Line]) -> None:
        if otherwise:
            lines.append(Line(f"{indent}Else"))
            self._block(otherwise, indent + INDENT, lines)
        lines.append(Line(indent + ending))

    def _dead(self, blocks: Sequence[Block]) -> Iterator[Line]:
        if blocks:
            yield Line("The bytecode also has this, which nothing reaches:")
        for block in blocks:
            yield from (Line(self.expressions.statement(each), each.at, each.value) for each in block.statements)
            if block.condition is not None:
                yield Line(f"a branch on {self.expressions.condition(block.condition)}", block.at, block.condition)
