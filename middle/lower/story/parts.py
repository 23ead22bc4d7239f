"""Cuts a story's code into functions that fit the format, each of which returns the address to go on at.

A save keeps the code of the functions that were running, but calls the next by name, in the new version. So an address
is a number that comes from a name, and one that the story no longer has ends the play.
"""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from ...bytecode import opcodes as ops
from ...bytecode.script import Function, TypedName
from ...bytecode.values import NAME, literal, name
from ...cancellation import checkpoint
from ...graph.ir import Document
from ..code import Code, Label

THE_END, STOPPED, RETURNED = -1, -2, -3  # the addresses that end a play as it should, and after a fault; and a call
ADDRESS = TypedName("address", "Int")

# Each instruction may bring an entry point (three more) and an exit (one more), and 65,535 is the most in all.
_PART_LENGTH = 12_000
_TRIED_IN_TURN = 8  # addresses; a plain chain reads better than a search


class Segment(NamedTuple):
    """From `start` on, the code is this script's, and comes from this graph."""

    start: int
    script: str
    document: Document


class Part(NamedTuple):
    script: str
    function: Function
    addresses: list[int]


def cut_into_parts(
    story: Code, segments: list[Segment], entries: Mapping[int, Label], unnamed: Callable[[int], int]
) -> list[Part]:
    """`entries` are by address. `unnamed` gives one to any other position that a cut makes an entry point."""
    addresses: dict[int, list[int]] = {}  # by position
    for address, label in entries.items():
        addresses.setdefault(label.at, []).append(address)
    segment_starts, length = [segment.start for segment in segments], len(story.instructions)
    starts = _starts(story, set(segment_starts), set(addresses))
    crossings = [to.at for at, to in story.jumps.items() if bisect_right(starts, at) != bisect_right(starts, to.at)]
    for position in sorted({*starts, *crossings} - addresses.keys()):
        addresses[position] = [unnamed(position)]
    within: list[dict[int, int]] = [{} for _ in starts]
    for position, own in addresses.items():
        within[bisect_right(starts, position) - 1] |= dict.fromkeys(own, position)
    parts = []
    for start, end, entry_points in zip(starts, [*starts[1:], length], within, strict=True):
        checkpoint()
        _, script, document = segments[bisect_right(segment_starts, start) - 1]
        function = _part(story, range(start, end), entry_points, addresses)
        function.name = document.graph["id"].partition(":")[2]
        function.doc = f"{document.graph['id']}, from {PurePath(document.file).name}"
        parts.append(Part(script, function, sorted(entry_points)))
    return parts


def _starts(story: Code, forced: set[int], named: set[int]) -> list[int]:
    """At positions that have a name, wherever one is near enough."""
    starts, previous, last_named = [0], 0, 0
    for boundary in [*story.boundaries, len(story.instructions)]:
        for cut in (last_named, previous):
            if boundary - starts[-1] > _PART_LENGTH and cut > starts[-1]:
                starts.append(cut)
        if boundary in forced and boundary > starts[-1]:
            starts.append(boundary)
        previous, last_named = boundary, boundary if boundary in named else last_named
    return starts


def search(code: Code, addresses: Sequence[int], found: Callable[[Sequence[int]], None], most: int = 1) -> None:
    """Halves `addresses` by the parameter, until at most so many are left. `found` must not fall through."""
    if len(addresses) <= most:
        found(addresses)
        return
    middle, upper = len(addresses) // 2, Label()
    code.compare(ops.CMP_LT, name(ADDRESS.name), literal(addresses[middle]), False, upper)
    search(code, addresses[:middle], found, most)
    code.place(upper)
    search(code, addresses[middle:], found, most)


def _part(story: Code, span: range, entry_points: dict[int, int], addresses: dict[int, list[int]]) -> Function:
    instructions = story.instructions[span.start : span.stop]
    used = {value.data for instruction in instructions for value in instruction.args if value.kind == NAME}
    code = Code((local for local in story.locals if local.name in used), [ADDRESS.name])
    labels = {position: Label() for position in entry_points.values()}
    labels |= {story.jumps[at].at: Label() for at in span if at in story.jumps}

    def enter(candidates: Sequence[int]) -> None:
        for address in sorted(candidates, key=entry_points.__getitem__):
            code.line = story.instructions[entry_points[address]].line
            code.compare(ops.CMP_EQ, name(ADDRESS.name), literal(address), True, labels[entry_points[address]])
        code.emit(ops.RETURN, literal(THE_END))

    code.line = instructions[0].line
    search(code, sorted(entry_points), enter, _TRIED_IN_TURN)
    for at, instruction in zip(span, instructions, strict=True):
        if at in labels:
            code.place(labels[at])
        code.line, target = instruction.line, story.jumps.get(at)
        if target is not None and instruction.op is ops.JMP and target.at not in span:
            code.emit(ops.RETURN, literal(addresses[target.at][0]))
            continue
        if target is not None:
            code.jumps[len(code.instructions)] = labels[target.at]
        code.instructions.append(instruction)
    if instructions[-1].op not in (ops.RETURN, ops.JMP):
        code.emit(ops.RETURN, literal(addresses[span.stop][0]))
    wanted = set(code.jumps.values())
    for position, label in labels.items():
        if label in wanted and position not in span:
            code.place(label)
            code.emit(ops.RETURN, literal(addresses[position][0]))
    return Function("", "Int", [ADDRESS], code.locals, code.finish())
