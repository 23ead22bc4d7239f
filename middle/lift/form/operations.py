"""Operations: bytecode instructions on variables. An operation's class says what it may do."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeVar, final

from ...bytecode import opcodes as ops
from ...bytecode.opcodes import Opcode
from ...bytecode.semantics import to_float
from ...bytecode.values import Value, constant
from ...graph import core
from ...graph.ir import Step, Text
from .conditions import Test
from .variables import Operand, Var

_O = TypeVar("_O", bound="Op")

_SUMS = {"Int": ops.IADD, "Float": ops.FADD}


@dataclass(slots=True, eq=False)
class Op:
    """An instruction, with `dest` taken out of its operands."""

    code: Opcode
    dest: Var | None
    args: list[Operand]
    line: int | None = None
    origin: int | None = None  # its position in the function that is being ported
    is_opaque: bool = False  # the result is an object that the game chooses
    hides_presence: bool = False  # sets an object that is tested, to one that may or may not be there
    preset: Value | None = None  # what `dest` is set to first, for where the operation is skipped

    @property
    def is_read(self) -> bool:
        """Whether anything reads the result."""
        return self.dest is not None and self.dest.storage != "sink"

    def compute(self, code: Opcode, dest: Var | None, *args: Operand) -> "Compute":
        """A computation from the same place in the source."""
        return Compute(code, dest, [*args], self.line, self.origin)

    def assign(self, dest: Var | None, source: Operand) -> "Compute":
        return Compute(ops.ASSIGN, dest, [source], self.line, self.origin)

    def recast(self, kind: type[_O], **fields: Any) -> _O:
        """The same instruction as an operation of another class."""
        args = self.args[:]
        return kind(self.code, self.dest, args, self.line, self.origin, self.is_opaque, self.hides_presence, **fields)

    def copy(self) -> Self:
        """For use before anything is preset."""
        return self.recast(type(self))

    def rename(self, names: Mapping[Any, Var]) -> None:
        self.dest = names.get(self.dest, self.dest)
        self.args = [names.get(arg, arg) if type(arg) is Var else arg for arg in self.args]


@final
@dataclass(slots=True, eq=False)
class Compute(Op):
    """Does nothing but write `dest`."""

    test: Test | None = None  # what a bool result says about a flag

    def copy(self) -> "Compute":
        return self.recast(Compute, test=self.test)

    def rename(self, names: Mapping[Any, Var]) -> None:
        Op.rename(self, names)
        self.test = self.test and self.test.renamed(names)


@dataclass(slots=True, eq=False)
class Store(Op):
    """Changes an array or a struct."""


@dataclass(slots=True, eq=False)
class GameCompute(Op):
    """A computation or a store on the game's objects or answers, whose outcome is the game's to decide."""


@dataclass(slots=True, eq=False)
class SetPresence(Op):
    """Sets the flag that says whether an object is there, which a provider works out anew."""


@dataclass(slots=True, eq=False)
class SetStage(Op):
    """Raises `dest` to a constant if it is lower, and sets the flag that says that this stage is done."""

    done: Var = field(kw_only=True)

    def copy(self) -> Self:
        return self.recast(type(self), done=self.done)


@dataclass(slots=True, eq=False)
class EnterInlined(Op):
    """Does nothing, but keeps an inlined call's arguments computed, for when it becomes a call again."""


@dataclass(slots=True, eq=False)
class Call(Op):
    """Runs other code, which may change the script's variables and the game's."""

    callee: str = ""  # as a binding would name it

    def recast(self, kind: type[_O], **fields: Any) -> _O:
        op = kind(self.code, self.dest, self.args[:], self.line, self.origin, self.is_opaque, **fields)
        assert isinstance(op, Call)
        op.hides_presence, op.callee = self.hides_presence, self.callee
        return op


@dataclass(slots=True, eq=False)
class UnresolvedCall(Call):
    """Any call, until constant propagation has shown what it reaches."""


@dataclass(slots=True, eq=False)
class GameCall(Call):
    """Of the game, or of code that only feeds it."""


@dataclass(slots=True, eq=False)
class HelperCall(Call):
    """Matters only for its result, which no query can hold: it is given code's, or a story could not set it."""


@dataclass(slots=True, eq=False)
class RequiredCall(Call):
    """A stock engine must not skip it."""


@dataclass(slots=True, eq=False)
class ScriptCall(RequiredCall):
    """Of given code that has visible effects, or changes the caller's variables."""


@dataclass(slots=True, eq=False)
class UnboundCall(RequiredCall):
    """Would be a line, a menu or a flag's operation, if its arguments were known."""


@dataclass(slots=True, eq=False)
class OwnCall(Call):
    """Of this script on this object, which may yet be inlined."""

    is_helper: bool = False  # it matters only for its result
    opaque_args: tuple[bool, ...] = ()  # which arguments are objects that the game chooses

    def copy(self) -> Self:
        return self.recast(type(self), is_helper=self.is_helper, opaque_args=self.opaque_args)

    def not_inlined(self) -> Call:
        return self.recast(HelperCall) if self.is_helper else self.recast(ScriptCall)


@dataclass(slots=True, eq=False)
class BoundCall(Call):
    """Stands for an IR instruction."""

    step: Step = field(kw_only=True)
    slots: dict[str, tuple[int, int]] = field(default_factory=dict)  # as in a sidecar's CallNote
    buttons: tuple[Text, ...] = ()

    def copy(self) -> Self:
        return self.recast(type(self), step=self.step, slots=self.slots, buttons=self.buttons)


GAME_OPS = (GameCall, GameCompute)
COPIES = frozenset({ops.ASSIGN, ops.CAST})


def is_wait(op: Op) -> bool:
    return type(op) is BoundCall and op.step["op"] == core.WAIT


def flag_change(op: Op) -> Literal["set", "add", "toggle"] | None:
    """The flag operation that does the same, if there is one."""
    dest, code = op.dest, op.code
    if dest is None or not dest.is_scalar or not isinstance(op, (Compute, SetPresence)):
        return None
    if code is ops.NOT:
        return "toggle" if op.args[0] is dest and dest.type == "Bool" else None
    is_sum = code is _SUMS.get(dest.type) and op.args[0] is dest
    if not (is_sum or code is ops.ASSIGN) or not isinstance(amount := op.args[-1], Value):
        return None
    if dest.type == "Float" and not math.isfinite(to_float(constant(amount))):
        return None
    return "add" if is_sum else "set"
