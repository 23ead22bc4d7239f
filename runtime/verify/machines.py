"""The interpreters that a comparison runs. Each runs a script and its parents, and leaves other calls to the game."""

from collections.abc import Container
from contextlib import suppress
from typing import Any

from ...middle.bytecode import opcodes as ops
from ...middle.bytecode.script import Instruction
from ...middle.bytecode.semantics import compare
from ...middle.game.bindings import NotConstant
from ...middle.game.game_classes import is_game_class
from ...middle.graph.ir import Edge
from ..frames import Class, Frame
from ..interpreter import Call, Interpreter
from ..objects import GameObject, Instance
from ..provider import Provider
from .game import SeededGame


class InGame(Interpreter):
    game: SeededGame
    family: Container[str]  # the script and its parents, in lower case
    was_tolerant = False

    def start(self, game: SeededGame, max_steps: int) -> None:
        self.game, self.max_steps, self.steps, self.was_tolerant = game, max_steps, 0, False
        self.errors.clear()

    def dispatch(self, call: Call, above: Class | None = None) -> Any:
        with suppress(NotConstant):
            return self.game.bound(call)
        is_own = isinstance(call.receiver, Instance) or (call.receiver is None and call.script.lower() in self.family)
        return super().dispatch(call, above) if is_own else self.ask_game(call)

    def ask_game(self, call: Call) -> Any:
        return self.game.answer(call)

    def cast(self, value: Any, type_name: str) -> Any:
        """A cast of the instance to a script that is no relative gives another on its form, with its own variables."""
        result, key = super().cast(value, type_name), type_name.lower()
        if not isinstance(result, Instance) or key in self.family or key in ("", "var") or is_game_class(key):
            return result
        scope = self.game.scope
        is_same = key == scope.base or scope.program.is_a(key, result.type)
        return result if is_same else self.game.draws.object(f"{key} beside self", key)

    def can_be(self, value: GameObject, type_name: str) -> bool:
        return self.game.draws.can_be(value, type_name)

    def execute(self, frame: Frame, instruction: Instruction) -> Frame | None:
        if instruction.op in ops.COMPARISONS:
            left, right = map(frame.load, instruction.args[1:])
            self.was_tolerant |= float in (type(left), type(right)) and left != right and compare(left, right) == 0
        elif instruction.op is ops.CALLMETHOD and frame.load(instruction.args[1]) is None:
            # An instruction that a call is bound to has no object, so it happens even where the call would fail.
            function, receiver, _, *args = instruction.args
            bound = self.game.scope.binding(frame.type_of(receiver), str(function.data))
            if bound and bound[1].op:
                with suppress(NotConstant):
                    self.game.bound(Call(frame.type_of(receiver), function.data, None, [*map(frame.load, args)]))
        return super().execute(frame, instruction)


class GraphsInGame(InGame, Provider):
    """Notes what a second run, or one on a stock engine, needs to know."""

    def start(self, game: SeededGame, max_steps: int) -> None:
        super().start(game, max_steps)
        self.answers: dict[str, Any] = {}  # the first that each flag of the outermost call was given
        self.lacks_object = False  # the game has answered with None, where a stock engine takes it to give an object
        self.rolls: dict[tuple[str, str], str] = {}  # the key of the draw at each node with weights

    def answer(self, flag: str, value: Any) -> None:
        was_present = self.flags.get(flag) is True and self.game.flags.is_presence(flag)
        super().answer(flag, value)
        if len(self.frames) == 1:
            self.answers.setdefault(flag, self.flags[flag])
            self.lacks_object |= was_present and not value

    def take(self, graph_id: str, edge: Edge) -> None:
        if "weight" in edge:
            self.rolls.setdefault((graph_id, edge["from"]), self.game.latest_roll)
        super().take(graph_id, edge)
