"""Tells which statement of a node's last version each statement of this one is.

It goes block by block, since a play that went on in another branch would be worse than one that ends.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property

from ..names import digest
from .model import Stop

_SIMILAR = 0.5
_MAX_COMPARED = 10_000  # pairs, in one changed stretch


@dataclass(eq=False)
class _Tree:
    stop: Stop
    children: list["_Tree"] = field(default_factory=list)

    @cached_property
    def words(self) -> frozenset[str]:
        """Of all that is inside it."""
        return frozenset(filter(None, (text for each in self.children for text in (each.stop.text, *each.words))))


def names_of(node: str, stops: Sequence[Stop]) -> Iterator[str]:
    """Each from its own words and those of the blocks around it."""
    around, seen = [node], Counter[str]()
    for stop in stops:
        del around[stop.depth + 1 :]
        name = f"{around[-1]} {stop.kind} {stop.text}"
        seen[name] += 1
        around.append(digest(f"{name} {seen[name]}", 12))
        yield around[-1]


def match(old: Sequence[Stop], new: Sequence[Stop]) -> Iterator[tuple[Stop, Stop]]:
    pending = [(_trees(old), _trees(new))]
    for before, after in pending:
        for then, now in _Block(before, after).pairs():
            yield then.stop, now.stop
            pending += [(then.children, now.children)] * bool(then.children and now.children)


def _trees(stops: Sequence[Stop]) -> list[_Tree]:
    levels: list[list[_Tree]] = [[]]
    for stop in stops:
        del levels[stop.depth + 1 :]
        levels[-1].append(tree := _Tree(stop))
        levels.append(tree.children)
    return levels[0]


class _Block:
    def __init__(self, old: list[_Tree], new: list[_Tree]) -> None:
        self.old, self.new = old, new
        self.found: dict[_Tree, _Tree] = {}  # the old one for a new one
        self.taken: set[_Tree] = set()

    def pairs(self) -> list[tuple[_Tree, _Tree]]:
        """The surest signs go first."""
        self._by_words()
        for tag, before, after in [*self._stretches()]:
            for pair in zip(before, after, strict=True) if tag == "equal" else ():
                self._pair(*pair)
        self._by_key(lambda tree: tree.stop.effect)
        self._by_key(lambda tree: tree.words)
        while any(map(self._is_lone_branch, (*self.old, *self.new))):  # an `if` was put around some lines, or taken off
            self.old, self.new = self._opened(self.old), self._opened(self.new)
            self._by_words()
        for _, before, after in [*self._stretches()]:
            for kind in {each.stop.kind for each in before}:
                self._reworded(*([each for each in side if each.stop.kind == kind] for side in (before, after)))
        return [(then, now) for now, then in self.found.items()]

    def _pair(self, then: _Tree, now: _Tree) -> None:
        self.found[now] = then
        self.taken.add(then)

    def _by_words(self) -> None:
        self._by_key(lambda tree: tree.words and (tree.stop.text, tree.words))
        self._by_key(lambda tree: tree.stop.effect and (tree.stop.text, tree.stop.effect))
        self._by_key(lambda tree: tree.stop.text)

    def _by_key(self, key: Callable[[_Tree], Hashable]) -> None:
        """Where just one on each side has it."""
        groups: dict[Hashable, tuple[list[_Tree], list[_Tree]]] = defaultdict(lambda: ([], []))
        for side, trees in enumerate((self.old, self.new)):
            for tree in trees:
                if tree not in self.taken and tree not in self.found and key(tree):
                    groups[tree.stop.kind, key(tree)][side].append(tree)
        for before, after in groups.values():
            if len(before) == len(after) == 1:
                self._pair(before[0], after[0])

    def _is_lone_branch(self, tree: _Tree) -> bool:
        return tree.stop.kind == "branch" and tree not in self.taken and tree not in self.found

    def _opened(self, trees: list[_Tree]) -> list[_Tree]:
        return [each for tree in trees for each in (tree.children if self._is_lone_branch(tree) else [tree])]

    def _stretches(self) -> Iterator[tuple[str, list[_Tree], list[_Tree]]]:
        """Those of a diff, without what is matched already."""
        if len(self.found) == len(self.new) or len(self.taken) == len(self.old):
            return
        before = [each if each in self.taken else (each.stop.kind, each.stop.text) for each in self.old]
        after = [self.found.get(each, (each.stop.kind, each.stop.text)) for each in self.new]
        whole = [("equal", 0, len(after), 0, len(after))] * (before == after)
        for tag, start, end, new_start, new_end in whole or SequenceMatcher(None, before, after).get_opcodes():
            left = [each for each in self.old[start:end] if each not in self.taken]
            yield tag, left, [each for each in self.new[new_start:new_end] if each not in self.found]

    def _reworded(self, before: list[_Tree], after: list[_Tree]) -> None:
        """Of one kind, where one stands in the place of the other. An option there may do anything else."""
        if len(before) == len(after) and before[0].stop.kind != "option":
            for pair in zip(before, after, strict=True):
                self._pair(*pair)
        elif len(before) * len(after) <= _MAX_COMPARED:
            scores = [
                (_likeness(then, now), at, new_at) for at, then in enumerate(before) for new_at, now in enumerate(after)
            ]
            for score, at, new_at in sorted(scores, key=lambda each: -each[0]):
                if score >= _SIMILAR and before[at] not in self.taken and after[new_at] not in self.found:
                    self._pair(before[at], after[new_at])


def _likeness(one: _Tree, other: _Tree) -> float:
    if one.stop.kind in ("choice", "option"):
        return len(one.words & other.words) / max(len(one.words), len(other.words), 1)
    return SequenceMatcher(None, one.stop.text, other.stop.text).ratio()
