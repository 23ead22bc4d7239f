"""The places where compiled code keeps a value."""

from collections.abc import Callable
from dataclasses import dataclass

from ..bytecode import opcodes as ops
from ..bytecode.script import Instruction
from ..bytecode.values import Value
from .code import Code


class LoweringError(Exception):
    """Papyrus has no way to say this: (cause, remedy). Whoever catches it knows the place."""


@dataclass(slots=True)
class Cell:
    """A variable. `purpose` keeps apart the temporaries of values that are needed at the same time."""

    type: str
    variable: Value

    def load(self, code: Code, purpose: str = "") -> Value:
        return self.variable

    def store(self, code: Code, value: Value) -> None:
        if value != self.variable:
            code.emit(ops.ASSIGN, self.variable, value)

    def dest(self, code: Code) -> Value:
        """Where an instruction may put a value that is then stored."""
        return self.variable

    def add(self, code: Code, amount: Value) -> None:
        code.emit(ops.IADD if self.type == "Int" else ops.FADD, dest := self.dest(code), self.load(code), amount)
        self.store(code, dest)


@dataclass(slots=True)
class CalledCell(Cell):
    """A value behind calls or a property. Each instruction's `dest` or last operand stands for the value."""

    read: Instruction | None = None
    write: Instruction | None = None
    increase: Instruction | None = None
    prepare: Callable[[Code], object] | None = None  # loads the object that the instructions name

    def load(self, code: Code, purpose: str = "") -> Value:
        if self.read is None:
            raise LoweringError("no bound call reads this flag", "bind one that does, and port the script again")
        self._emit(code, self.read, dest := code.temp(self.type, f"load {purpose}"))
        return dest

    def store(self, code: Code, value: Value) -> None:
        if self.write is None:
            raise LoweringError("no bound call writes this flag", "bind one that does, and port the script again")
        self._emit(code, self.write, None, value)

    def dest(self, code: Code) -> Value:
        return code.temp(self.type, "store")

    def add(self, code: Code, amount: Value) -> None:
        if self.increase is None:
            Cell.add(self, code, amount)
        else:
            self._emit(code, self.increase, None, amount)

    def _emit(self, code: Code, template: Instruction, dest: Value | None, value: Value | None = None) -> None:
        if self.prepare:
            self.prepare(code)
        op, args = template.op, [*template.args[:-1], value] if value else list(template.args)
        if op.dest is not None:
            # An unwanted result still needs a variable of its type, which the template names.
            args[op.dest] = dest or code.temp(str(args[op.dest].data), "unused")
        code.emit(op, *args)
