"""A buffer of instructions with labels and typed temporaries."""

import re
from collections.abc import Iterable

from ..bytecode import opcodes as ops
from ..bytecode.opcodes import Opcode
from ..bytecode.script import Instruction, TypedName
from ..bytecode.values import INT, Value, literal, name
from ..names import UniqueNames


class Label:
    __slots__ = ("at",)
    at: int


def identifier(text: str) -> str:
    """The nearest name that Papyrus allows."""
    word = re.sub(r"[^A-Za-z0-9_]+", "_", text).strip("_")[:60] or "flag"
    return f"n{word}" if word[0].isdigit() else word


class Code:
    def __init__(self, declared: Iterable[TypedName] = (), taken: Iterable[str] = ()) -> None:
        self.instructions: list[Instruction] = []  # jumps lack their distance until `finish`
        self.jumps: dict[int, Label] = {}
        self.line: int | None = None
        self.locals = list(declared)
        self.names = UniqueNames(*taken, *(local.name for local in self.locals), separator="_")
        # Where no temporary is live, so that what follows could be another function.
        self.boundaries: list[int] = []
        self._temps: dict[tuple[str, str], Value] = {}

    def emit(self, op: Opcode, *args: Value) -> None:
        self.instructions.append(Instruction(op, args, self.line))

    def boundary(self) -> None:
        self.boundaries.append(len(self.instructions))

    def place(self, label: Label) -> None:
        label.at = len(self.instructions)

    def jump(self, label: Label) -> None:
        self.jumps[len(self.instructions)] = label
        self.emit(ops.JMP)

    def jump_if(self, value: Value, truth: bool, label: Label) -> None:
        self.jumps[len(self.instructions)] = label
        self.emit(ops.JMPT if truth else ops.JMPF, value)

    def compare(self, op: Opcode, left: Value, right: Value, truth: bool, label: Label) -> None:
        """Jumps if the comparison comes out as `truth`."""
        self.emit(op, result := self.temp("Bool"), left, right)
        self.jump_if(result, truth, label)

    def call(self, script: str, function: str, *args: Value | str, dest: Value | None = None) -> None:
        operands = (literal(arg) if isinstance(arg, str) else arg for arg in args)
        self.emit(ops.CALLSTATIC, name(script), name(function), dest or self.temp("None"), *operands)

    def declare(self, wanted: str, type_name: str) -> Value:
        self.locals.append(TypedName(self.names.claim(wanted), type_name))
        return name(self.locals[-1].name)

    def local(self, type_name: str, wanted: str) -> Value:
        """The same variable for the same name, which a reader of the shaped code will see."""
        if (key := (type_name.lower(), f"::{wanted}")) not in self._temps:
            self._temps[key] = self.declare(f"::{wanted}", type_name)
        return self._temps[key]

    def temp(self, type_name: str, purpose: str = "") -> Value:
        """The same variable for the same type and purpose."""
        key = (type_name.lower(), "" if type_name.lower() == "none" else purpose)
        if key not in self._temps:
            if key[0] != "none":
                self._temps[key] = self.declare(f"::temp{len(self.locals)}", type_name)
            else:
                existing = next((local.name for local in self.locals if local.name.lower() == "::nonevar"), None)
                self._temps[key] = name(existing) if existing else self.declare("::NoneVar", "None")
        return self._temps[key]

    def finish(self) -> list[Instruction]:
        for at, label in self.jumps.items():
            op, args, line = self.instructions[at]
            self.instructions[at] = Instruction(op, (*args, Value(INT, label.at - at)), line)
        return self.instructions
