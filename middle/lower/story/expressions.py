"""A story's expressions in Papyrus's own arithmetic and strings."""

from collections.abc import Callable
from typing import Any

from ...bytecode import opcodes as ops
from ...bytecode.values import Value, literal
from ...graph.comparisons import OPCODE_OF
from ...graph.expressions import OPCODES, Arithmetic, Bounds, Comparison, Expression, Read
from ..code import Code, Label
from ..flags import STRING_KIND, Flag
from ..flow import compact_json


def clamp(code: Code, number: Value, bounds: Bounds) -> None:
    for op, end in zip((ops.CMP_LT, ops.CMP_GT), bounds, strict=True):
        code.compare(op, number, literal(end), False, within := Label())
        code.emit(ops.ASSIGN, number, literal(end))
        code.place(within)


class Expressions:
    """A variable that is unset holds its type's default, which is what an expression takes it for."""

    def __init__(self, code: Code, flag: Callable[[str], Flag], strings: dict[str, list[str]]) -> None:
        self.code, self.flag, self.strings = code, flag, strings

    def number(self, expression: Expression, depth: int = 0) -> Value:
        """Or a flag that is true or false. It may use the temporaries from `depth` on."""
        code = self.code
        if isinstance(expression, Read):
            cell = self.flag(expression.flag).cells["Bool" if type(expression.default) is bool else "Int"]
            return cell.load(code, f"operand {depth}")
        if not isinstance(expression, Arithmetic):
            assert type(expression) is int
            return literal(expression)
        left, right = self.number(expression.left, depth), self.number(expression.right, depth + 1)
        result, done = code.local("Int", f"result{depth or ''}"), Label()
        if expression.sign in "/%" and type(expression.right) is not int:  # the game leaves this case undefined
            code.compare(ops.CMP_EQ, right, literal(0), False, divides := Label())
            code.emit(ops.ASSIGN, result, literal(0))
            code.jump(done)
            code.place(divides)
        code.emit(OPCODES[expression.sign], result, left, right)
        code.place(done)
        return result

    def assign(self, flag_id: str, expression: Expression, bounds: Bounds | None) -> None:
        code, flag = self.code, self.flag(flag_id)
        if isinstance(expression, Read) and type(expression.default) is str:
            text, spelling = self._string(expression, 0)
            flag.cells["String"].store(code, text)
            flag.mark_set(code, spelling)
            return
        self.store(flag_id, self.number(expression), bounds)

    def store(self, flag_id: str, number: Value, bounds: Bounds | None) -> None:
        code, flag = self.code, self.flag(flag_id)
        if bounds:
            if number != (result := code.local("Int", "result")):
                code.emit(ops.ASSIGN, result, number)
            clamp(code, number := result, bounds)
        flag.cells["Int"].store(code, number)
        flag.mark_set(code, flag.kind_of(flag.cells["Int"], 0))

    def jump_if(self, comparison: Comparison, truth: bool, label: Label) -> None:
        code, left, right = self.code, comparison.left, comparison.right
        op, truth = ("eq", not truth) if comparison.op == "ne" else (comparison.op, truth)
        if isinstance(left, Read) and isinstance(right, Read) and type(left.default) is str:
            (one, spelling), (other, other_spelling) = self._string(left, 0), self._string(right, 1)
            differs = Label()
            code.compare(ops.CMP_EQ, spelling, other_spelling, False, differs if truth else label)
            code.compare(ops.CMP_EQ, one, other, truth, label)
            code.place(differs)
        else:
            code.compare(OPCODE_OF[op], self.number(left), self.number(right, 1), truth, label)

    def _string(self, read: Read, depth: int) -> tuple[Value, Value]:
        """Its text, and its kind, which tells apart the spellings that Papyrus takes for one."""
        code, flag = self.code, self.flag(read.flag)
        assert flag.kind
        code.emit(ops.ASSIGN, kind := code.local("Int", f"result{depth or ''}"), flag.kind.load(code))
        code.compare(ops.CMP_LT, kind, literal(STRING_KIND), False, is_set := Label())
        code.emit(ops.ASSIGN, kind, literal(STRING_KIND))
        code.place(is_set)
        return flag.cells["String"].load(code, f"operand {depth}"), kind

    def text(self, pieces: list[Any], purpose: str, in_json: bool = False) -> Value:
        code, whole = self.code, self.code.temp("String", purpose)
        for at, piece in enumerate(pieces):
            part = (
                literal(_escaped(piece) if in_json else piece)
                if isinstance(piece, str)
                else self._spelled(piece, in_json)
            )
            code.emit(ops.STRCAT, whole, whole, part) if at else code.emit(ops.ASSIGN, whole, part)
        return whole

    def _spelled(self, piece: Expression, in_json: bool) -> Value:
        code, words = self.code, self.code.temp("String", "piece")
        if not isinstance(piece, Read) or type(piece.default) is int:
            code.emit(ops.CAST, words, self.number(piece))
            return words
        flag = self.flag(piece.flag)
        if type(piece.default) is bool:  # a cast would give "True"
            code.emit(ops.ASSIGN, words, literal("false"))
            exceptions: dict[Any, str] = {True: "true"}
        else:
            code.emit(ops.ASSIGN, words, flag.cells["String"].load(code))
            exceptions = {
                text: _escaped(text) for text in self.strings[piece.flag] if in_json and _escaped(text) != text
            }
        for value, spelling in exceptions.items():
            flag.jump_if(code, {"op": "eq", "value": value}, False, other := Label())
            code.emit(ops.ASSIGN, words, literal(spelling))
            code.place(other)
        return words


def _escaped(text: str) -> str:
    return compact_json({"": text}).removeprefix('{"":"').removesuffix('"}')
