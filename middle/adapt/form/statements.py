"""Statements, and the routines that hold them. A statement never changes, so routines may share it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from ...bytecode.script import Function, ScriptObject
from ...decompile import tree
from ...plugin.forms import FormId
from .logic import all_of, negate, substitute
from .terms import Condition, Expression, Flag, Text, flags_in, read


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


def when(condition: Condition, *body: Statement, otherwise: Iterable[Statement] = ()) -> Block:
    return first_of([Arm(condition, body), Arm(True, tuple(otherwise))])


def first_of(arms: Iterable[Arm]) -> Block:
    """An `if`, without the arms that cannot be taken or make no difference."""
    kept: list[Arm] = []
    for arm in arms:
        if arm.condition is True:
            inner = arm.body[0] if len(arm.body) == 1 else None
            kept += inner.arms if kept and isinstance(inner, If) else [arm]
            break
        if arm.condition is not False:
            kept.append(arm)
    while kept and not kept[-1].body:
        kept.pop()
    if not kept or kept[0].condition is True:
        return kept[0].body if kept else ()
    if len(kept) == 2 and not kept[0].body and kept[0].source is None:
        kept = [replace(kept[1], condition=all_of(negate(kept[0].condition), kept[1].condition))]
    return (If(tuple(kept)),)


def walk(block: Block) -> Iterator[Statement]:
    """In written order."""
    waiting = [*reversed(block)]
    while waiting:
        yield (statement := waiting.pop())
        if isinstance(statement, BRANCHING):
            for arm in reversed(statement.arms):
                waiting += reversed(arm.body)


def with_body(arm: Arm, body: Block) -> Arm:
    return Arm(arm.condition, body, arm.source, arm.label, arm.lines, arm.weight)


def with_arms(statement: Branching, arms: Iterable[Arm]) -> Block:
    if isinstance(statement, If):
        return first_of(arms)
    if not (kept := tuple(arm for arm in arms if arm.condition is not False)):
        return ()
    return (
        Choice(kept, statement.prompt, statement.lines) if isinstance(statement, Choice) else type(statement)(kept),
    )


def with_bodies(statement: Branching, change: Callable[[Block], Block]) -> Block:
    return with_arms(statement, [with_body(arm, change(arm.body)) for arm in statement.arms])


def with_flags(statement: Statement, others: Mapping[Flag, Flag]) -> Statement:
    """With other flags in place of some of its own, but not in the statements inside it."""
    changed = partial(substitute, values={flag: read(others[flag]) for flag in reads(statement) if flag in others})
    if isinstance(statement, Set):
        return Set(others.get(statement.flag, statement.flag), changed(statement.value), statement.source)
    if isinstance(statement, Say):
        return replace(statement, text=changed(statement.text), speaker=changed(statement.speaker))
    if isinstance(statement, Choice):
        statement = replace(statement, prompt=changed(statement.prompt))
    if isinstance(statement, BRANCHING):
        arms = (replace(arm, condition=changed(arm.condition), label=changed(arm.label)) for arm in statement.arms)
        return replace(statement, arms=tuple(arms))
    return statement


def rewrite(block: Block, change: Callable[[Statement], Iterable[Statement]]) -> Block:
    """Each statement, after those inside it."""
    result: list[Statement] = []
    for statement in block:
        if isinstance(statement, BRANCHING):
            rebuilt = with_bodies(statement, lambda body: rewrite(body, change))
            result += change(rebuilt[0]) if rebuilt and type(rebuilt[0]) is type(statement) else rebuilt
        else:
            result += change(statement)
    return tuple(result)


def every_way(statement: Branching) -> tuple[Arm, ...]:
    """With the `else` that an `if` leaves unsaid."""
    has_more = isinstance(statement, If) and statement.arms[-1].condition is not True
    return (*statement.arms, Arm(True, ())) if has_more else statement.arms


def falls_through(block: Block) -> bool:
    last = block[-1] if block else None
    if isinstance(last, If | Choice | Draw):
        return any(falls_through(arm.body) for arm in every_way(last))
    return not isinstance(last, LEAVING)


def callees(block: Block) -> list[Routine]:
    return [statement.routine for statement in walk(block) if isinstance(statement, Call | Goto)]


def reachable(roots: Iterable[Routine]) -> list[Routine]:
    """Each after those that it calls, but for cycles."""
    order, seen = [], set[Routine]()
    waiting = [(root, False) for root in roots][::-1]
    while waiting:
        routine, is_done = waiting.pop()
        if is_done:
            order.append(routine)
        elif routine not in seen:
            seen.add(routine)
            waiting.append((routine, True))
            waiting += ((callee, False) for callee in reversed(routine.callees))
    return order


def statements_from(roots: Iterable[Routine]) -> Iterator[Statement]:
    """Theirs, and those of all that they call."""
    return (statement for routine in reachable(roots) for statement in routine.statements)


def reads(statement: Statement) -> list[Flag]:
    """Not those of the statements inside it."""
    if isinstance(statement, Set):
        return flags_in(statement.value)
    if isinstance(statement, Say):
        return flags_in(statement.text, statement.speaker)
    if isinstance(statement, Shuffle):
        return [flag for say in statement.says for flag in reads(say)]
    if isinstance(statement, BRANCHING):
        prompt = statement.prompt if isinstance(statement, Choice) else ()
        return flags_in(prompt, *(part for arm in statement.arms for part in (arm.condition, arm.label)))
    return []


def mentions(statement: Statement) -> list[Flag]:
    """What it reads, and then what it changes."""
    return [*reads(statement), statement.flag] if isinstance(statement, Set | Roll) else reads(statement)


def lines_of(statement: Statement) -> list[Line]:
    if isinstance(statement, Shuffle):
        return [line for say in statement.says for line in say.lines]
    if isinstance(statement, Choice):
        return [*statement.lines, *(line for arm in statement.arms for line in arm.lines)]
    return [*statement.lines] if isinstance(statement, Say) else []
