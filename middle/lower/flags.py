"""Flags in Papyrus, whose variables have one type, are never unset, and hold 32 bits or text without case."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..bytecode import opcodes as ops
from ..bytecode.opcodes import Opcode
from ..bytecode.values import FALSE, INT_MAX, INT_MIN, TRUE, Value, literal
from ..graph.comparisons import OPCODE_OF, whole_bound
from ..graph.ir import Condition, FlagValue, Json
from .cells import Cell, LoweringError
from .code import Code, Label
from .flag_layout import FlagLayout, is_int32

# What a flag's `kind` variable holds. Strings that differ only in case count on from STRING_KIND.
UNSET_KIND, BOOL_KIND, NUMBER_KIND, STRING_KIND = range(4)
NEW_KIND = -1  # unset, in a story's save that has not yet done anything with the flag
KINDS = {"Bool": BOOL_KIND, "Int": NUMBER_KIND, "Float": NUMBER_KIND, "String": STRING_KIND}


_Test = tuple[Opcode, Cell, Value]


@dataclass(slots=True)
class Flag:
    """A script's own variable has one cell and no `kind`: it is always set."""

    id: str
    cells: dict[str, Cell]
    kind: Cell | None = None
    layout: FlagLayout = field(default_factory=FlagLayout)
    tolerant: Mapping[str, float] | None = None  # as in its FlagNote

    def only_cell(self) -> Cell:
        if len(self.cells) != 1:
            raise LoweringError(f"{self.id} has no single type, which an operand needs", "set it to one type only")
        return next(iter(self.cells.values()))

    def jump_if(self, code: Code, comparison: Condition, truth: bool, label: Label) -> None:
        op = comparison["op"]
        if op in ("ne", "set"):
            op, truth = "eq" if op == "ne" else "unset", not truth
        value = comparison.get("value", False)
        if self.tolerant is not None and type(value) in (int, float):
            if op == "eq" and value == 0:  # a float's truth is exact, where its comparison is not
                code.emit(ops.CAST, is_true := code.temp("Bool"), self.only_cell().load(code))
                code.jump_if(is_true, not truth, label)
                return
            value = self.tolerant.get(f"{op} {value}", value)
        tests = self._tests(op, value)
        if not tests:  # None never holds, and no tests always do
            if truth == (tests is not None):
                code.jump(label)
            return
        failed = Label() if truth else label
        for position, (opcode, cell, operand) in enumerate(tests, 1):
            is_decisive = truth and position == len(tests)
            target = label if is_decisive else failed
            if cell.type == "Bool":
                code.jump_if(cell.load(code), is_decisive == (operand == TRUE), target)
            else:
                code.compare(opcode, cell.load(code), operand, is_decisive, target)
        if truth:
            code.place(failed)

    def _tests(self, op: str, value: FlagValue) -> list[_Test] | None:
        if op == "unset":
            return [(ops.CMP_LE, self.kind, literal(UNSET_KIND))] if self.kind else None
        cell = self.cell_for(value)
        if cell is None:
            return None
        tests: list[_Test] = [(ops.CMP_EQ, self.kind, self.kind_of(cell, value))] if self.kind else []
        if cell.type == "Int" and not isinstance(value, str):
            whole = whole_bound(op, value)
            if not INT_MIN <= whole <= INT_MAX:
                return tests if op in (("lt", "le") if whole > 0 else ("gt", "ge")) else None
            if op == "eq" and whole != value:
                return None
            value = whole
        return [*tests, (OPCODE_OF[op], cell, self.constant(cell, value))]

    def cell_for(self, value: FlagValue) -> Cell | None:
        if isinstance(value, bool | str):
            return self.cells.get("Bool" if isinstance(value, bool) else "String")
        return self.cells.get("Int") or self.cells.get("Float")

    def kind_of(self, cell: Cell, value: FlagValue) -> Value:
        spelling = self.layout.spellings.get(value.lower(), [value]).index(value) if isinstance(value, str) else 0
        return literal(KINDS[cell.type] + spelling)

    def constant(self, cell: Cell, value: FlagValue) -> Value:
        if cell is not self.cell_for(value):
            raise LoweringError(f"{self.id} is {_a(cell.type)} and cannot hold {value!r}", "keep to its type")
        if isinstance(value, bool | str):
            return literal(value)
        if cell.type == "Int" and is_int32(value):
            return literal(int(value))
        if cell.type == "Float" and abs(value) < 3.4e38:
            return literal(float(value))
        raise LoweringError(
            f"{value} does not fit {self.id}, which is a 32-bit {cell.type.lower()}", "change the number"
        )

    def apply(self, code: Code, operation: Json, fail: Callable[[str], None]) -> None:
        op, value = operation["op"], operation.get("value", False)
        if op == "unset":
            if self.kind is None:
                raise LoweringError(f"{self.id} is a Papyrus variable, which cannot be unset", "set it to a value")
            self.kind.store(code, literal(UNSET_KIND))
            for cell in self.cells.values():
                cell.store(code, DEFAULTS[cell.type])
            return
        cell = self.cell_for(value) or self.only_cell()
        operand = self.constant(cell, value)
        if op != "set" and self.kind and len(self.cells) > 1:
            verb, wanted = ("add to", "a number") if op == "add" else (op, "true or false")
            why = f"cannot {verb} {self.id}: it does not hold {wanted}"
            self._require_kind(code, self.kind, KINDS[cell.type], lambda: fail(why))
        if op == "set":
            cell.store(code, operand)
        elif op == "toggle":
            code.emit(ops.NOT, dest := cell.dest(code), cell.load(code))
            cell.store(code, dest)
        else:
            if self.layout.bounds and value:
                limit = self.constant(cell, self.layout.bounds[value > 0] - value)
                code.compare(ops.CMP_LE if value > 0 else ops.CMP_GE, cell.load(code), limit, True, fits := Label())
                fail(f"cannot add to {self.id}: the sum does not fit in 32 bits")
                code.place(fits)
            cell.add(code, operand)
        self.mark_set(code, self.kind_of(cell, value))

    def set(self, code: Code, value: FlagValue | None) -> None:
        """None unsets it."""
        self.apply(code, {"op": "unset"} if value is None else {"op": "set", "value": value}, lambda message: None)

    def reset(self, code: Code) -> None:
        self.set(code, self.layout.start)

    def mark_set(self, code: Code, kind: Value) -> None:
        if self.kind:
            self.kind.store(code, kind)

    @staticmethod
    def _require_kind(code: Code, kind: Cell, wanted: int, fail: Callable[[], None]) -> None:
        allowed = Label()
        for op, number in ((ops.CMP_LE, UNSET_KIND), (ops.CMP_EQ, wanted)):
            code.compare(op, kind.load(code), literal(number), True, allowed)
        fail()
        code.place(allowed)


DEFAULTS = {"Bool": FALSE, "Int": literal(0), "Float": literal(0.0), "String": literal("")}


def _a(type_name: str) -> str:
    return f"{'an' if type_name == 'Int' else 'a'} {type_name.lower()}"
