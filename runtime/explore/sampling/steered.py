"""For a story with too many states: plays on, again and again, from wherever something new was seen."""

from bisect import bisect_left
from collections import Counter, deque
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from random import Random

from ..model.flow import Answer, Pass, Stop, Store
from ..outcome import Outcome, Path, Softlock
from .plays import Plays, State

_MAX_NEARBY = 2000  # states
_PERSISTENT = 0.5  # the share of plays
_MAX_RETRACED = 4  # answers
_PATIENCE = 300  # answers without anything new, after which a play is given up
_MAX_NOVEL_CODES = 64  # of a flag, or a counter would be news for ever
_MAX_CLIMBED = 1024


@dataclass(frozen=True, slots=True)
class _Way:
    """A list of answers, last first, which shares its tail with others."""

    answer: Answer
    before: "_Way | None"


def _answers(way: _Way | None) -> list[Answer]:
    answers = []
    while way:
        answers.append(way.answer)
        way = way.before
    return answers[::-1]


def _latest(way: _Way | None) -> set[Answer]:
    """Those that lead back through a hub and its menus to where there was news, and may be more."""
    answers: set[Answer] = set()
    for _ in range(_MAX_RETRACED):
        if way:
            answers.add(way.answer)
            way = way.before
    return answers


class Steering:
    def __init__(self, plays: Plays, outcome: Outcome) -> None:
        self.plays, self.steps, self.outcome = plays, plays.steps, outcome
        self.random, self.serial = Random(0), count()
        self.seen: set[int] = set()
        self.stored: set[tuple[int, int]] = set()  # slots and codes
        self.counters = {
            at: rule.writes
            for at, step in enumerate(self.steps)
            if type(step) is Store and (rule := plays.machine.store(step.operation)).reads
        }
        self.tried: Counter[Answer] = Counter()
        self.bases: list[tuple[int, float, int, State, _Way | None]] = []  # the least used first
        self.unseen: set[int] = set()
        self.fruitless = 0  # answers since a step was seen for the first time

    def _is_wanted(self, at: int) -> bool:
        step = self.steps[at]
        if type(step) is Pass:
            return step.shown is not None and at not in self.outcome.reached
        may_be_reached = type(step) is not Stop or at in self.outcome.reached
        return may_be_reached and self.plays.machine.flow.needs_a_path(at) and at not in self.outcome.paths

    def search(self, patience: float, patience_after_all: int) -> None:
        """Until that many answers bring no news: while a line or goal is unseen, and after that. Raises Exhausted."""
        self.unseen, self.fruitless = set(filter(self._is_wanted, range(len(self.steps)))), 0
        if not self.seen:
            self._search_nearby()
        while self.bases and self.fruitless < (patience if self.unseen else patience_after_all):
            uses, _, serial, state, way = heappop(self.bases)
            heappush(self.bases, (uses + 1, self.random.random(), serial, state, way))
            if self._play(state, way):
                self._play_through()

    def _play_through(self) -> None:
        """From the start, while that brings news. Where a story never leads back, few bases lie before its opening."""
        known = None
        while self.unseen and known != len(self.seen):
            known = len(self.seen)
            self._play(self.plays.start([]), None)

    def _search_nearby(self) -> None:
        """Breadth first, so these paths are the shortest."""
        start = self.plays.start(trail := list[int]())
        self._note(start, None, trail, is_shortest=True)
        if self.plays.is_locked(start):
            self._note_softlock([])
        pending: deque[tuple[State, _Way | None]] = deque([(start, None)])
        seen = {self.plays.key(start)}
        while pending and len(seen) < _MAX_NEARBY:
            state, before = pending.popleft()
            for answer, following, trail in self.plays.ways(state):
                self._note(following, way := _Way(answer, before), trail, is_shortest=True)
                if (key := self.plays.key(following)) not in seen:
                    seen.add(key)
                    pending.append((following, way))

    def _play(self, state: State, way: _Way | None) -> bool:
        """Returns whether it came to where every answer stops the play."""
        picks: Counter[Answer] = Counter()
        passed: set[int] = set()
        persists = self.random.random() < _PERSISTENT  # in what brings news, as one must to save up for something
        patience, again = _PATIENCE, _latest(way)
        while patience:
            answers = [Answer(state.location[-1], arm) for arm in self.plays.arms(state)]
            answers.sort(
                key=lambda answer: (answer in self.tried, answer not in again, picks[answer], self.random.random())
            )
            for answer in answers:  # one that stops the play is taken back
                picks[answer] += 1
                self.tried[answer] += 1
                following = self.plays.answer(state, answer.arm, trail := list[int]())
                is_news = self._note(following, _Way(answer, way), trail)
                if following.goes_round or self.plays.arms(following):
                    break
            else:
                break
            state, way = following, _Way(answer, way)
            again = _latest(way) if is_news and persists else again - {answer}
            patience = _PATIENCE if is_news or not passed.issuperset(trail) else patience - 1
            passed.update(trail)
        if self.plays.is_locked(state):
            self._note_softlock(_answers(way))
        return patience > 0

    def _note(self, state: State, way: _Way | None, trail: list[int], is_shortest: bool = False) -> bool:
        new = set(trail) - self.seen
        self.fruitless = 0 if new else self.fruitless + 1
        slots = map(self.counters.__getitem__, self.counters.keys() & trail)
        stored = {
            (slot, state.codes[slot]) for slot in slots if self._is_telling(slot, state.codes[slot])
        } - self.stored
        if not new and not stored:
            return False
        self.seen |= new
        self.stored |= stored
        self.unseen -= new
        self.outcome.reached |= new
        for at in filter(self.plays.machine.flow.needs_a_path, new):
            path, known = Path(_answers(way), is_shortest), self.outcome.paths.get(at)
            if known is None or len(path.answers) < len(known.answers):
                self.outcome.paths[at] = path
        if self.plays.arms(state) and (new or any(code < _MAX_NOVEL_CODES or not code % 32 for _, code in stored)):
            heappush(self.bases, (0, self.random.random(), next(self.serial), state, way))
        return True

    def _is_telling(self, slot: int, code: int) -> bool:
        """Only a counter's first values are news, and those of one that has a range or a test ahead of it."""
        domain = self.plays.machine.domains[slot]
        if code < _MAX_NOVEL_CODES or code >= _MAX_CLIMBED:
            return code < _MAX_NOVEL_CODES
        value, (lowest, highest) = domain.values[code], domain.tested_range
        low, high = domain.bounds or (min(lowest, 0), max(highest, 0))
        return isinstance(value, int) and low <= value <= high

    def _note_softlock(self, answers: list[Answer]) -> None:
        """Goes back to the answer that did it."""
        del answers[bisect_left(self.plays.along(answers), True, key=self.plays.is_locked) :]
        question = answers[-1].question if answers else None
        self.outcome.softlocks.setdefault(question, Softlock(Path(answers, is_shortest=not answers)))
