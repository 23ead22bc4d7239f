"""Gives nodes to what a block cannot say: loops, draws, and blocks that nest too deeply."""

from dataclasses import replace

from ...graph.comparisons import BELOW, MIRRORED
from ..form.blocks import first_of, rewrite, when, with_arms, with_body
from ..form.draft import slug
from ..form.logic import all_of, negate, terms_of
from ..form.measures import depth, has, length
from ..form.queries import arms_with_else, callees, falls_through, statements_from
from ..form.statements import (
    BRANCHING,
    LEAVING,
    Arm,
    Block,
    Branching,
    Call,
    Draw,
    Goto,
    If,
    Note,
    NoteKind,
    Return,
    Routine,
    Say,
    Set,
    Shuffle,
    Statement,
    While,
    walk,
)
from ..form.terms import BinaryOp, Condition, Test, flags_in
from .prune import as_notes

_MAX_DEPTH = 24
_MAX_SHUFFLED, _MAX_SHUFFLE_LENGTH = 8, 400  # texts and characters, on one line
_LONG = 6  # lines, past which a last `if` is turned into an early return


def lay_out(routines: list[Routine]) -> None:
    for routine in routines:
        layout = _Layout(routine)
        body = _unnested(rewrite(routine.body, _without_empty_arms))
        routine.body = layout.cut(
            _closed(rewrite(body, layout.set_apart) if has(body, Draw, While) else body, (Return(),))
        )


def _closed(block: Block, ending: Block) -> Block:
    return block + ending if falls_through(block) else block


def _without_empty_arms(statement: Statement) -> Block:
    """A block needs more than comments, so those of such an arm go before the `if`."""
    if not isinstance(statement, If):
        return (statement,)
    notes: list[Statement] = []
    arms, skipped = list[Arm](), list[Condition]()
    for arm in statement.arms:
        if all(isinstance(own, Note) for own in arm.body):
            notes += (*as_notes([arm]), *(own for own in arm.body if own.kind is NoteKind.GAP))  # type: ignore[union-attr]
            skipped.append(negate(arm.condition))
        else:
            arms.append(replace(arm, condition=all_of(*skipped, arm.condition)))
    return (*notes, *first_of(arms)) if skipped else (statement,)


def _unnested(block: Block) -> Block:
    last = block[-1] if block else None
    if isinstance(last, If) and len(last.arms) == 1 and length(last.arms[0].body) > _LONG:
        return (*block[:-1], *when(negate(last.arms[0].condition), Return()), *_unnested(last.arms[0].body))
    return block


class _Layout:
    def __init__(self, routine: Routine) -> None:
        self.routine = routine

    def node(self, word: str, body: Block) -> Routine:
        """`body` never runs out."""
        node = Routine(
            f"{self.routine.name}-{word}", self.routine.home, rank=self.routine.rank, owner=self.routine.owner
        )
        node.body = self.cut(body)
        return node

    def set_apart(self, statement: Statement) -> Block:
        """A loop or a draw that nothing leaves can be called, and so needs no node for what follows it."""
        if isinstance(statement, Draw) and (shuffle := _as_shuffle(statement)):
            return (shuffle,)
        if (
            not isinstance(statement, Draw | While)
            or has((statement,), *LEAVING)
            or self.routine.body[-1:] == (statement,)
        ):
            return (statement,)
        node = self.node("draw" if isinstance(statement, Draw) else "loop", (statement, Return()))
        return (Call(node.body[0].routine if isinstance(node.body[0], Goto) else node),)

    def cut(self, block: Block) -> Block:
        """`block` never runs out, and nor does the result."""
        for at, statement in enumerate(block):
            if isinstance(statement, BRANCHING) and (
                has((statement,), Draw, While) or depth((statement,)) > _MAX_DEPTH
            ):
                rest = block[at + 1 :]
                is_short = len(rest) < 2 and not has(rest, *BRANCHING)
                ending = rest if is_short or isinstance(statement, While) else (Goto(self.node("after", rest)),)
                return (*block[:at], *self._with_ending(statement, ending))
        return block

    def _with_ending(self, statement: Branching, ending: Block) -> Block:
        if isinstance(statement, While):
            loop, (arm,) = self.node("loop", ()), statement.arms
            loop.is_finite = _counts_to_an_end(arm)
            round_ = when(arm.condition, *_closed(arm.body, (Goto(loop),)))
            loop.body = self.cut(_closed(round_, ending))
            return (Goto(loop),)
        arms = []
        for arm in arms_with_else(statement):
            body = _closed(arm.body, ending)
            is_edge = len(body) == 1 and isinstance(body[0], Goto)
            needs_node = (isinstance(statement, Draw) and not is_edge) or depth(body) >= _MAX_DEPTH
            arms.append(with_body(arm, (Goto(self.node(_first_words(arm), body)),) if needs_node else self.cut(body)))
        return with_arms(statement, arms)


def _counts_to_an_end(loop: Arm) -> bool:
    """Whether each round steps one flag towards a bound, and nothing else changes either."""
    changes = [own for own in statements_from(callees(loop.body)) if isinstance(own, Set)]
    changes += (own for own in walk(loop.body) if isinstance(own, Set))
    exits = (own.arms[0] for own in loop.body if isinstance(own, If))
    for test in terms_of(
        all_of(loop.condition, *(negate(arm.condition) for arm in exits if not falls_through(arm.body)))
    ):
        if isinstance(test, Test) and test.op not in ("eq", "ne"):
            own = [change for change in changes if change.flag in flags_in(test)]
            for counter, op in ((test.left, test.op), (test.right, MIRRORED[test.op])):
                step = own[0].value if len(own) == 1 and own[0] in loop.body and own[0].flag is counter else None
                if (
                    isinstance(step, BinaryOp)
                    and step.left is counter
                    and type(step.right) is int
                    and not own[0].flag.bounds
                ):
                    return step.sign == ("+" if op in BELOW else "-")
    return False


def _first_words(arm: Arm) -> str:
    texts = (own.text for own in walk(arm.body) if isinstance(own, Say))
    return slug("".join(piece for piece in arm.label or next(texts, ("case",)) if isinstance(piece, str)), 20)


def _as_shuffle(draw: Draw) -> Shuffle | None:
    says = [arm.body[0] for arm in draw.arms if len(arm.body) == 1 and arm.condition is True and arm.weight == 1]
    plain = tuple(own for own in says if isinstance(own, Say) and not own.voice and len(own.text) == 1)
    is_alike = len(plain) == len(draw.arms) <= _MAX_SHUFFLED and len({own.speaker for own in plain}) == 1
    return Shuffle(plain) if is_alike and sum(len(str(own.text)) for own in plain) <= _MAX_SHUFFLE_LENGTH else None
