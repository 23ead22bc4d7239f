"""Three-way merge of lines. The libraries that do this well, merge3 and libgit2, are under the GPL."""

from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple


class _Hunk(NamedTuple):
    """The base's lines from `start` to before `end` become `lines`."""

    start: int
    end: int
    lines: tuple[bytes, ...]

    @property
    def is_rewording(self) -> bool:
        return self.end - self.start == len(self.lines)


def merge_lines(base: list[bytes], one: list[bytes], other: list[bytes]) -> list[bytes] | None:
    """Both sets of changes to `base`, or None where they overlap."""
    hunks = sorted({*_hunks(base, one), *_hunks(base, other)})
    for first, second in pairwise(hunks):
        # Lines that come or go side by side have no certain order, and one side's may belong to what the other removed.
        is_unclear = first.end == second.start and not (first.is_rewording or second.is_rewording)
        if first.end > second.start or is_unclear:
            return None
    merged, at = list[bytes](), 0
    for start, end, lines in hunks:
        merged += [*base[at:start], *lines]
        at = end
    return merged + base[at:]


def _hunks(base: list[bytes], changed: list[bytes]) -> list[_Hunk]:
    """Of one side. A line at least stands between any two."""
    opcodes = SequenceMatcher(None, base, changed).get_opcodes()
    return [_Hunk(start, end, tuple(changed[low:high])) for tag, start, end, low, high in opcodes if tag != "equal"]
