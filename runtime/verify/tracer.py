"""Runs the original, and notes which draw each of its tests depends on."""

from collections import Counter
from collections.abc import Container
from typing import Any, NamedTuple

from ...middle.bytecode import opcodes as ops
from ...middle.bytecode.script import Function, Instruction
from ...middle.bytecode.values import NAME, Value
from ..frames import Frame
from .game import CutShort, SeededGame
from .machines import InGame

MAX_NESTED_FUNCTIONS = 24  # different ones; each has a turn of its own, so going deeper would only repeat work

Spot = tuple[int, int]  # a function's id(), and a position in its code


class Comparing(NamedTuple):
    spot: Spot
    key: str  # of the draw that `value` comes from
    value: Any
    other: Any


class Jumping(NamedTuple):
    spot: Spot
    key: str | None
    truth: bool


class Tracer(InGame):
    watched: Container[int] = ()  # functions, by id()

    def start(self, game: SeededGame, max_steps: int) -> None:
        super().start(game, max_steps)
        self.tests: dict[object, Comparing | Jumping] = {}  # the first at each spot, and of each way that a jump went
        self._sources: dict[tuple[Frame | None, str], str | None] = {}  # a variable's draw; no frame for the script's
        self._callers: dict[Frame, Frame] = {}
        self._active: Counter[int] = Counter()

    def pass_arguments(self, frame: Frame, keys: list[str | None]) -> None:
        self._sources |= {(frame, p.name.lower()): key for p, key in zip(frame.function.params, keys, strict=False)}

    def _slot(self, frame: Frame, operand: Value) -> tuple[Frame | None, str]:
        name = operand.data.lower()
        return (frame, name) if name in frame.locals else (None, frame.owner.variables.get(name, (name,))[0])

    def _source(self, frame: Frame, operand: Value) -> str | None:
        if operand.kind != NAME:
            return None
        slot = self._slot(frame, operand)
        return self._sources.get(slot, None if slot[0] else slot[1])

    def execute(self, frame: Frame, instruction: Instruction) -> Frame | None:
        op, args, _ = instruction
        keys = [self._source(frame, arg) for at, arg in enumerate(args) if at != op.dest]
        if op in ops.COMPARISONS:
            self._compare(frame, keys, *map(frame.load, args[1:]))
            keys = []
        if callee := super().execute(frame, instruction):
            self.pass_arguments(callee, keys[1 if op is ops.CALLPARENT else 2 :])
            self._call(frame, callee)
        elif op.dest is not None and args[op.dest].kind == NAME:
            is_answer = op in ops.CALLS or op is ops.PROPGET
            key = self.game.draws.latest if is_answer else next(filter(None, keys), None)
            self._sources[self._slot(frame, args[op.dest])] = key
        return callee

    def _compare(self, frame: Frame, keys: list[str | None], left: Any, right: Any) -> None:
        spot = (id(frame.function), frame.at - 1)
        if spot[0] in self.watched and spot not in self.tests:
            for key, value, other in ((keys[0], left, right), (keys[1], right, left)):
                if key in self.game.draws.made:
                    self.tests[spot] = Comparing(spot, key, value, other)
                    return

    def branch(self, frame: Frame, truth: bool) -> bool:
        spot = (id(frame.function), frame.at)
        if spot[0] in self.watched and (spot, truth) not in self.tests:
            key = self._source(frame, frame.function.code[frame.at].args[0])
            self.tests[spot, truth] = Jumping(spot, key if key in self.game.draws.made else None, truth)
        return truth

    def _call(self, caller: Frame, callee: Frame) -> None:
        self._callers[callee] = caller
        self._active[id(callee.function)] += 1
        if len(self._active) > MAX_NESTED_FUNCTIONS:
            raise CutShort

    def advance(self, frame: Frame) -> Any:
        outcome = super().advance(frame)
        if not isinstance(outcome, Frame) and (caller := self._callers.pop(frame, None)):
            self._active -= Counter([id(frame.function)])
            if frame.dest and frame.dest.kind == NAME:
                self._sources[self._slot(caller, frame.dest)] = self._returned(frame, frame.function)
        return outcome

    def _returned(self, frame: Frame, function: Function) -> str | None:
        return self._source(frame, function.code[frame.at].args[0]) if frame.at < len(function.code) else None
