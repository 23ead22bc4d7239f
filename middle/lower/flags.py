"""Flags in Papyrus, whose variables have one type, are never unset, and hold 32 bits or text without case."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from ..bytecode import opcodes as ops
from ..bytecode.opcodes import Opcode
from ..bytecode.values import FALSE, INT_MAX, INT_MIN, TRUE, Value, float32, literal, shortest
from ..diagnostics import Diagnostic, JsonPath, PexgraphError
from ..graph import core, ir
from ..graph.ir import Condition, Document, FlagValue, Json
from ..limits import MAX_FAULTS_PER_FILE
from .cells import Cell, Unlowerable
from .code import Code, Label

# What a flag's `kind` variable holds. Strings that differ only in case count on from STRING_KIND.
UNSET_KIND, BOOL_KIND, NUMBER_KIND, STRING_KIND = range(4)
KINDS = {"Bool": BOOL_KIND, "Int": NUMBER_KIND, "Float": NUMBER_KIND, "String": STRING_KIND}

_COMPARISONS = {"eq": ops.CMP_EQ, "lt": ops.CMP_LT, "le": ops.CMP_LE, "gt": ops.CMP_GT, "ge": ops.CMP_GE}
_NEAREST = 0.0002  # floats must be this far apart for the VM's tolerance to tell them apart, with a margin
_FINEST_STEP = 1 / 1024

_Test = tuple[Opcode, Cell, Value]


@dataclass(slots=True)
class Shape:
    """What a story puts in one of its own flags, and so which variables it needs."""

    types: list[str] = field(default_factory=list)
    spellings: dict[str, list[str]] = field(default_factory=dict)  # of its strings, by their lower case
    bounds: tuple[float, float] | None = None  # within which sums are exact
    is_stepped: bool = False  # by `add` or `toggle`


@dataclass(slots=True)
class Flag:
    """A script's own variable has one cell and no `kind`: it is always set."""

    id: str
    cells: dict[str, Cell]
    kind: Cell | None = None
    shape: Shape = field(default_factory=Shape)

    def only_cell(self) -> Cell:
        if len(self.cells) != 1:
            raise Unlowerable(f"{self.id} has no single type, which an operand needs", "set it to one type only")
        return next(iter(self.cells.values()))

    def jump_if(self, code: Code, comparison: Condition, truth: bool, label: Label) -> None:
        op = comparison["op"]
        if op in ("ne", "set"):
            op, truth = "eq" if op == "ne" else "unset", not truth
        tests = self._tests(op, comparison.get("value", False))
        if not tests:  # None never holds, and no tests always do
            if truth == (tests is not None):
                code.jump(label)
            return
        failed = Label() if truth else label
        for position, (opcode, cell, value) in enumerate(tests, 1):
            is_decisive = truth and position == len(tests)
            target = label if is_decisive else failed
            if cell.type == "Bool":
                code.jump_if(cell.load(code), is_decisive == (value == TRUE), target)
            else:
                code.compare(opcode, cell.load(code), value, is_decisive, target)
        if truth:
            code.place(failed)

    def _tests(self, op: str, value: FlagValue) -> list[_Test] | None:
        if op == "unset":
            return [(ops.CMP_EQ, self.kind, literal(UNSET_KIND))] if self.kind else None
        cell = self.cell_for(value)
        if cell is None:
            return None
        tests: list[_Test] = [(ops.CMP_EQ, self.kind, self.kind_of(cell, value))] if self.kind else []
        if cell.type == "Int" and not isinstance(value, str):
            whole = math.ceil(value) if op in ("lt", "ge") else math.floor(value)
            if not INT_MIN <= whole <= INT_MAX:
                return tests if op in (("lt", "le") if whole > 0 else ("gt", "ge")) else None
            if op == "eq" and whole != value:
                return None
            value = whole
        return [*tests, (_COMPARISONS[op], cell, self.constant(cell, value))]

    def cell_for(self, value: FlagValue) -> Cell | None:
        if isinstance(value, bool | str):
            return self.cells.get("Bool" if isinstance(value, bool) else "String")
        return self.cells.get("Int") or self.cells.get("Float")

    def kind_of(self, cell: Cell, value: FlagValue) -> Value:
        spelling = self.shape.spellings.get(value.lower(), [value]).index(value) if isinstance(value, str) else 0
        return literal(KINDS[cell.type] + spelling)

    def constant(self, cell: Cell, value: FlagValue) -> Value:
        if cell is not self.cell_for(value):
            raise Unlowerable(f"{self.id} is {_a(cell.type)} and cannot hold {value!r}", "keep to its type")
        if isinstance(value, bool | str):
            return literal(value)
        if cell.type == "Int" and _is_int(value):
            return literal(int(value))
        if cell.type == "Float" and abs(value) < 3.4e38:
            return literal(float(value))
        raise Unlowerable(f"{value} does not fit {self.id}, which is a 32-bit {cell.type.lower()}", "change the number")

    def apply(self, code: Code, operation: Json, fail: Callable[[str], None]) -> None:
        op, value = operation["op"], operation.get("value", False)
        if op == "unset":
            if self.kind is None:
                raise Unlowerable(f"{self.id} is a Papyrus variable, which cannot be unset", "set it to a value")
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
            if self.shape.bounds and value:
                limit = self.constant(cell, self.shape.bounds[value > 0] - value)
                code.compare(ops.CMP_LE if value > 0 else ops.CMP_GE, cell.load(code), limit, True, fits := Label())
                fail(f"cannot add to {self.id}: the sum does not fit in 32 bits")
                code.place(fits)
            cell.add(code, operand)
        self.mark_set(code, self.kind_of(cell, value))

    def mark_set(self, code: Code, kind: Value) -> None:
        if self.kind:
            self.kind.store(code, kind)

    @staticmethod
    def _require_kind(code: Code, kind: Cell, wanted: int, fail: Callable[[], None]) -> None:
        allowed = Label()
        for number in (UNSET_KIND, wanted):
            code.compare(ops.CMP_EQ, kind.load(code), literal(number), True, allowed)
        fail()
        code.place(allowed)


DEFAULTS = {"Bool": FALSE, "Int": literal(0), "Float": literal(0.0), "String": literal("")}


def _a(type_name: str) -> str:
    return f"{'an' if type_name == 'Int' else 'a'} {type_name.lower()}"


def _is_int(number: float) -> bool:
    return INT_MIN <= number <= INT_MAX and number == int(number)


@dataclass(slots=True)
class _Use:
    op: str
    value: FlagValue | None
    is_write: bool
    document: Document
    path: JsonPath


def _uses(documents: Iterable[Document]) -> dict[str, list[_Use]]:
    uses: dict[str, list[_Use]] = {}

    def note(items: Iterable[Json], is_write: bool, *path: str | int) -> None:
        for item in items:
            value = False if item["op"] == "toggle" else item.get("value")
            uses.setdefault(item["flag"], []).append(_Use(item["op"], value, is_write, document, path))

    for document in documents:
        for node in sorted(document.graph["nodes"]):  # the order of JSON keys must not matter
            for position, step in enumerate(document.graph["nodes"][node]["body"]):
                if step["op"] == core.SET:
                    note(step["args"]["ops"], True, "nodes", node, "body", position)
                elif step["op"] == core.JUMP_IF:
                    note(ir.comparisons(step["args"]["when"]), False, "nodes", node, "body", position)
        for position, edge in enumerate(document.graph["edges"]):
            if "when" in edge:
                note(ir.comparisons(edge["when"]), False, "edges", position)
    return uses


def flag_shapes(documents: Iterable[Document], is_wanted: Callable[[str], bool]) -> dict[str, Shape]:
    """Raises PexgraphError for each number that 32 bits would change."""
    shapes: dict[str, Shape] = {}
    faults: list[Diagnostic] = []
    for flag, uses in sorted(_uses(documents).items()):
        if not is_wanted(flag):
            continue
        shape = shapes[flag] = Shape(is_stepped=any(use.op in ("add", "toggle") for use in uses))
        if any(isinstance(use.value, bool) for use in uses):
            shape.types.append("Bool")
        if numbers := [(use.value, use) for use in uses if not isinstance(use.value, bool | str | None)]:
            for use, why, remedy in _shape_numbers(shape, numbers):
                place = use.document.place(*use.path)
                faults.append(Diagnostic("PEX_VALUE", f"{use.value} for {flag} {why}", place, remedy))
        for text in sorted({use.value for use in uses if isinstance(use.value, str)}):
            shape.spellings.setdefault(text.lower(), []).append(text)
        if shape.spellings:
            shape.types.append("String")
        shape.types = shape.types or ["Bool"]
    if faults:
        raise PexgraphError(*faults[:MAX_FAULTS_PER_FILE])
    return shapes


def _shape_numbers(shape: Shape, numbers: list[tuple[float, _Use]]) -> list[tuple[_Use, str, str]]:
    written = [(number, use) for number, use in numbers if use.is_write]
    has_sums = any(use.op == "add" for _, use in written)
    if all(number == int(number) for number, _ in written or numbers):
        shape.types.append("Int")
        shape.bounds = (INT_MIN, INT_MAX) if has_sums else None
        remedy = f"keep it between {INT_MIN:,} and {INT_MAX:,}"
        return [(use, "does not fit in Papyrus's 32-bit int", remedy) for number, use in written if not _is_int(number)]
    shape.types.append("Float")
    remedy = "count in whole numbers, such as tenths or cents"
    if faults := [use for number, use in numbers if abs(number) > 1e38 or shortest(float32(float(number))) != number]:
        return [(use, "would change as a 32-bit float", remedy) for use in faults]
    neighbours: Iterable[tuple[float, float, _Use]]
    if has_sums:
        # Sums stay the same in 32 bits only on a grid of halves, quarters and so on, and only so far along it.
        step = max(_FINEST_STEP, min(1 / float(number).as_integer_ratio()[1] for number, _ in written))
        shape.bounds = (-step * 2**24, step * 2**24)
        if faults := [use for number, use in written if number % step or abs(number) > shape.bounds[1]]:
            return [(use, "would drift when it is summed in 32-bit floats", remedy) for use in faults]
        neighbours = ((round(number / step) * step, number, use) for number, use in numbers)
    else:
        ordered = sorted(numbers, key=lambda pair: pair[0])
        neighbours = ((low, high, use) for (low, _), (high, use) in pairwise(ordered))
    return [
        (use, f"is too close to {other} for Papyrus to tell them apart", remedy)
        for other, number, use in neighbours
        if number != other and abs(float32(number) - float32(other)) < _NEAREST
    ]
