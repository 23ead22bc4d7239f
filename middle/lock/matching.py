"""Tells which statement of a node's last version each statement of this one is."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher

from .model import Entry

_SIMILAR = 0.6
_MOST_COMPARED = 10_000  # pairs of texts, in one changed stretch


def is_similar(one: Entry, other: Entry) -> bool:
    return SequenceMatcher(None, one.text, other.text).ratio() >= _SIMILAR


def match(old: Sequence[Entry], new: Sequence[Entry]) -> dict[int, int]:
    """From positions in `new` to positions in `old`. The surest signs go first."""
    matcher = _Matcher(old, new)
    matcher.by_key(lambda entry: (entry.text, entry.part, entry.id, entry.effect))
    matcher.by_key(lambda entry: (entry.text, entry.part, entry.id))
    matcher.by_key(lambda entry: entry.id, only_gone=True)  # an id= that the writer has added brings its record back
    matcher.by_key(lambda entry: entry.text if entry.text else None)
    matcher.by_neighbours()
    matcher.by_key(lambda entry: entry.id)
    matcher.by_key(lambda entry: entry.effect if entry.kind == "option" else None)
    matcher.reworded()
    return matcher.found


class _Matcher:
    def __init__(self, old: Sequence[Entry], new: Sequence[Entry]) -> None:
        self.old, self.new = old, new
        self.found: dict[int, int] = {}
        self.taken: set[int] = set()

    def _pair(self, before: int, now: int) -> None:
        self.found[now] = before
        self.taken.add(before)

    def by_key(self, key: Callable[[Entry], Hashable], only_gone: bool = False) -> None:
        """Where just one on each side has it."""
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for at, entry in enumerate(self.old):
            if at not in self.taken and (entry.gone or not only_gone):
                groups[entry.kind, key(entry)][0].append(at)
        for at, entry in enumerate(self.new):
            if at not in self.found and key(entry):
                groups[entry.kind, key(entry)][1].append(at)
        for before, now in groups.values():
            if len(before) == len(now) == 1:
                self._pair(before[0], now[0])

    def _stretches(self) -> Iterator[tuple[str, list[int], list[int]]]:
        """Those of a diff, without what is matched already."""
        if len(self.found) == len(self.new) or len(self.taken) == len(self.old):
            return
        before = [at if at in self.taken else (each.kind, each.text) for at, each in enumerate(self.old)]
        now = [self.found.get(at, (each.kind, each.text)) for at, each in enumerate(self.new)]
        opcodes = (
            [("equal", 0, len(now), 0, len(now))]
            if before == now
            else SequenceMatcher(None, before, now, autojunk=False).get_opcodes()
        )
        for tag, start, end, new_start, new_end in opcodes:
            left = [at for at in range(start, end) if at not in self.taken]
            yield tag, left, [at for at in range(new_start, new_end) if at not in self.found]

    def by_neighbours(self) -> None:
        """Among statements with the same words."""
        for tag, left, right in [*self._stretches()]:
            for pair in zip(left, right, strict=True) if tag == "equal" else ():
                self._pair(*pair)

    def reworded(self) -> None:
        """What stands in the place of another. Not an option or an edge, which may lead anywhere else."""
        for _, left, right in [*self._stretches()]:
            for kind in ("line", "choice", "wait", "call", "turn"):
                before = [at for at in left if self.old[at].kind == kind]
                now = [at for at in right if self.new[at].kind == kind]
                if len(before) == len(now) == 1 and self.old[before[0]].part == self.new[now[0]].part:
                    self._pair(before[0], now[0])
                elif kind != "call" and len(before) * len(now) <= _MOST_COMPARED:
                    self._pair_similar(before, now)

    def _pair_similar(self, before: list[int], now: list[int]) -> None:
        for at in now:
            ratios = {each: SequenceMatcher(None, self.old[each].text, self.new[at].text).ratio() for each in before}
            if ratios and ratios[best := max(ratios, key=ratios.__getitem__)] >= _SIMILAR:
                self._pair(best, at)
                before = [each for each in before if each > best]
