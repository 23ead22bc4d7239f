"""Cuts a story's code into functions that fit the format, each of which returns the address to go on at."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from ...bytecode import opcodes as ops
from ...bytecode.script import Function, Instruction, TypedName
from ...bytecode.values import NAME, literal, name
from ...cancellation import checkpoint
from ...graph.ir import Document
from ..code import Code, Label

THE_END, STOPPED, RETURNED = -1, -2, -3  # the addresses that end a play as it should, and after a fault; and a call
ADDRESS = TypedName("address", "Int")

# Each instruction may bring an entry point (three more) and an exit (one more), and 65,535 is the most in all.
_PART_LENGTH = 12_000


class Segment(NamedTuple):
    """From `start` on, the code is this script's, and comes from this graph."""

    start: int
    script: str
    document: Document


class Part(NamedTuple):
    start: int
    script: str
    function: Function


def cut_into_parts(story: Code, segments: list[Segment], entries: Iterable[int]) -> list[Part]:
    segment_starts = [segment.start for segment in segments]
    forced, starts, previous = set(segment_starts), [0], 0
    for boundary in [*story.boundaries, len(story.instructions)]:
        if boundary - starts[-1] > _PART_LENGTH and previous > starts[-1]:
            starts.append(previous)
        if boundary in forced and boundary > starts[-1]:
            starts.append(boundary)
        previous = boundary
    entry_points: list[set[int]] = [{start} for start in starts]
    crossings = (
        label.at for at, label in story.jumps.items() if bisect_right(starts, at) != bisect_right(starts, label.at)
    )
    for at, label in story.addresses.items():
        op, args, line = story.instructions[at]
        story.instructions[at] = Instruction(op, (*args, literal(label.at)), line)
    for address in (*entries, *crossings, *(label.at for label in story.addresses.values())):
        entry_points[bisect_right(starts, address) - 1].add(address)
    parts = []
    for start, end, addresses in zip(starts, [*starts[1:], len(story.instructions)], entry_points, strict=True):
        checkpoint()
        _, script, document = segments[bisect_right(segment_starts, start) - 1]
        function = _part(story, start, end, sorted(addresses), falls_through=end not in forced)
        function.name = document.graph["id"].partition(":")[2]
        function.doc = f"{document.graph['id']}, from {PurePath(document.file).name}"
        parts.append(Part(start, script, function))
    return parts


def search(code: Code, addresses: Sequence[int], found: Callable[[int], None]) -> None:
    """A binary search for the last of `addresses` that is not past the parameter. `found` must not fall through."""
    if len(addresses) == 1:
        found(addresses[0])
        return
    middle, upper = len(addresses) // 2, Label()
    code.compare(ops.CMP_LT, name(ADDRESS.name), literal(addresses[middle]), False, upper)
    search(code, addresses[:middle], found)
    code.place(upper)
    search(code, addresses[middle:], found)


def _part(story: Code, start: int, end: int, entry_points: list[int], falls_through: bool) -> Function:
    instructions = story.instructions[start:end]
    used = {value.data for instruction in instructions for value in instruction.args if value.kind == NAME}
    code = Code((local for local in story.locals if local.name in used), [ADDRESS.name])
    labels = {address: Label() for address in entry_points}
    labels |= {story.jumps[at].at: Label() for at in range(start, end) if at in story.jumps}
    if len(entry_points) > 1:
        code.line = instructions[0].line
        search(code, entry_points, lambda address: code.jump(labels[address]))
    for at, instruction in enumerate(instructions, start):
        if at in labels:
            code.place(labels[at])
        code.line, target = instruction.line, story.jumps.get(at)
        if target is not None and instruction.op is ops.JMP and not start <= target.at < end:
            code.emit(ops.RETURN, literal(target.at))
            continue
        if target is not None:
            code.jumps[len(code.instructions)] = labels[target.at]
        code.instructions.append(instruction)
    if falls_through and end < len(story.instructions):
        code.emit(ops.RETURN, literal(end))
    wanted = set(code.jumps.values())
    for address, label in labels.items():
        if label in wanted and not start <= address < end:
            code.place(label)
            code.emit(ops.RETURN, literal(address if address < len(story.instructions) else THE_END))
    return Function("", "Int", [ADDRESS], code.locals, code.finish())
