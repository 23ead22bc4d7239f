"""A quest's stages are several flags, and one call sets them: the highest stage, and one for each that is done."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ...bytecode.script import Instruction
from ...bytecode.values import FALSE, INT_MAX, NONE, TRUE, Value, literal
from ...graph import core
from ...graph.ir import Step
from ...sidecar import STAGE_DONE, FlagNote
from ..cells import CalledCell, LoweringError
from ..code import Code

_DONE_FLAG = re.compile(f"(.+){re.escape(STAGE_DONE)}(0|-?[1-9][0-9]{{0,9}})")


@dataclass(slots=True)
class DoneCell(CalledCell):
    number: int = 0

    def store(self, code: Code, value: Value) -> None:
        if value != TRUE:
            cause = "the game cannot undo a stage" if value == FALSE else "only setting a stage makes it done"
            raise LoweringError(cause, "set the flag to true, or use a flag of your own")
        CalledCell.store(self, code, literal(self.number))


def stage_of(done_flag: str, notes: Mapping[str, FlagNote]) -> tuple[str, int] | None:
    """The quest's flag and the stage's number, if this flag says whether a stage is done."""
    match = _DONE_FLAG.fullmatch(done_flag)
    if match and match[1] in notes and notes[match[1]].is_stage and abs(int(match[2])) <= INT_MAX:
        return match[1], int(match[2])
    return None


def done_cell(number: int, is_done: Instruction | None, set_stage: Instruction | None) -> DoneCell:
    read = is_done and is_done._replace(args=(*is_done.args[:-1], literal(number)))
    return DoneCell("Bool", NONE, read, set_stage, number=number)


def raising_steps(body: list[Step], notes: Mapping[str, FlagNote]) -> set[int]:
    """The positions of those that only raise a quest's flag to the stage that is done next, as its call does too."""
    found = set()
    for position, (test, raising, done) in enumerate(zip(body, body[1:], body[2:], strict=False)):
        if test["op"] != core.JUMP_IF or not raising["op"] == done["op"] == core.SET or "label" in raising:
            continue
        first = done["args"]["ops"][0]
        if test["args"]["to"] == done.get("label") and (stage := stage_of(first["flag"], notes)):
            flag, number = stage
            is_test = test["args"]["when"] == {"flag": flag, "op": "ge", "value": number}
            if is_test and raising["args"]["ops"] == [{"flag": flag, "op": "set", "value": number}]:
                found |= {position, position + 1}
    return found
