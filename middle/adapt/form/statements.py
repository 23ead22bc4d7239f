"""Statements, and the routines that hold them. A statement never changes, so routines may share it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

from ...bytecode.script import Function, ScriptObject
from ...decompile import tree
from ...plugin.forms import FormId
from .terms import Condition, Expression, Flag, Text


class Line(NamedTuple):
    """Names one text of the plugin."""

    form: FormId
    part: str


@dataclass(frozen=True, slots=True)
class Source:
    """A statement of Papyrus, or the condition of one."""

    script: ScriptObject = field(compare=False)
    function: Function = field(compare=False)
    code: tree.Simple | tree.Expression = field(compare=False)
    at: int  # the position of its instruction
    place: str  # Script.Function

    def __str__(self) -> str:
        line = self.function.code[self.at].line if 0 <= self.at < len(self.function.code) else None
        return self.place + (f", line {line}" if line else "")


class NoteKind(StrEnum):
    REMARK = "remark"
    EFFECT = "effect"  # on the game, which the story has no use for
    GAP = "gap"
    ASSUMED = "assumed"


@dataclass(frozen=True, slots=True)
class Note:
    kind: NoteKind
    text: str = ""
    source: Source | None = None
    record: str = ""
    matters: bool = True  # a gap that is kept even where nothing else is
    depth: int = 0  # under the notes of Papyrus's conditions


@dataclass(frozen=True, slots=True)
class Say:
    text: Text
    speaker: Text = ()
    voice: str = ""
    lines: tuple[Line, ...] = ()


@dataclass(frozen=True, slots=True)
class Shuffle:
    """One of several texts of one speaker."""

    says: tuple[Say, ...]


@dataclass(frozen=True, slots=True)
class Step:
    """An instruction that a binding gives."""

    op: str
    args: dict[str, Any] = field(hash=False)
    is_optional: bool = False


@dataclass(frozen=True, slots=True)
class Wait:
    ms: int


@dataclass(frozen=True, slots=True)
class Set:
    flag: Flag
    value: Expression
    source: Source | None = None  # an effect on the game, to be noted if nothing reads the flag


@dataclass(frozen=True, slots=True)
class Roll:
    """Gives a flag a random number, from `low` to `high`."""

    flag: Flag
    low: float
    high: float
    is_whole: bool = True


@dataclass(frozen=True, slots=True)
class Call:
    routine: "Routine"
    source: Source | None = None


@dataclass(frozen=True, slots=True)
class Goto:
    """A call that is the last thing that its routine does."""

    routine: "Routine"


@dataclass(frozen=True, slots=True)
class Return:
    value: Any = None  # only while a function is being evaluated


@dataclass(frozen=True, slots=True)
class End:
    pass


@dataclass(frozen=True, slots=True)
class Arm:
    condition: Condition
    body: "Block"
    source: Source | None = None
    label: Text = ()  # of an option
    lines: tuple[Line, ...] = ()
    weight: int = 1  # in a draw


@dataclass(frozen=True, slots=True)
class If:
    arms: tuple[Arm, ...]  # the last one's condition may be True


@dataclass(frozen=True, slots=True)
class Choice:
    """Whoever builds one sees to it that an option is open."""

    arms: tuple[Arm, ...]
    prompt: Text = ()
    lines: tuple[Line, ...] = ()


@dataclass(frozen=True, slots=True)
class Draw:
    """One of the open arms, at random. Whoever builds one sees to it that there is one."""

    arms: tuple[Arm, ...]


@dataclass(frozen=True, slots=True)
class While:
    arms: tuple[Arm, ...]  # just one


Branching: TypeAlias = If | Choice | Draw | While
Statement: TypeAlias = Note | Say | Shuffle | Step | Wait | Set | Roll | Call | Goto | Return | End | Branching
Block: TypeAlias = tuple[Statement, ...]

BRANCHING = (If, Choice, Draw, While)
LEAVING = (Return, Goto, End)


@dataclass(eq=False, slots=True, repr=False)
class Routine:
    """Becomes a node, unless it is inlined. It returns at its end."""

    name: str
    home: str  # its file; "" to go with its callers
    body: Block = ()
    is_pinned: bool = False  # a writer would look for it by name, so it is never inlined
    runs_once: bool = False  # while it runs, a call of it does nothing
    rank: int = 0  # its place in its file
    is_finite: bool = False  # a loop that counts towards its end
    known: Condition = True  # holds whenever it is entered
    owner: str = ""  # of a function: tells it from others of its name
    _listing: tuple[Block, Block, list["Routine"]] = field(default=((), (), []), init=False)

    @property
    def statements(self) -> Block:
        """Nested ones too, in written order. Every pass asks, and few change much, so they are kept with the body."""
        if self._listing[0] is not self.body:
            statements = tuple(walk(self.body))
            self._listing = self.body, statements, [own.routine for own in statements if isinstance(own, (Call, Goto))]
        return self._listing[1]

    @property
    def callees(self) -> list["Routine"]:
        return self._listing[2] if self.statements else []

    def __repr__(self) -> str:
        return f"{self.home}#{self.name}"


def walk(block: Block) -> Iterator[Statement]:
    """In written order."""
    waiting = [*reversed(block)]
    while waiting:
        yield (statement := waiting.pop())
        if isinstance(statement, BRANCHING):
            for arm in reversed(statement.arms):
                waiting += reversed(arm.body)
