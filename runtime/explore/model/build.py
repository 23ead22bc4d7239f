"""Spells out the step function's rules of play as a Flow, for as much of a story as its start leads to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ....middle.graph import core, ir
from ....middle.graph.expressions import Comparison, Condition, Read, flag_changed, parts_of
from ....middle.graph.ir import Edge, FlagValue, Json
from ....middle.rich import model
from ...step.state import Position
from ...step.story import Story
from . import flow
from .flow import Arm, Checkpoint, Flow, Goal, Operation, Pass, Question, Shown, Step, Stop, Store, Test


def build_flow(story: Story, start: str, flags: Mapping[str, FlagValue], goals: Sequence[Goal]) -> Flow:
    """`flags` are set after `init`."""
    return _Builder(story, goals).build(start, flags)


class _Builder:
    def __init__(self, story: Story, goals: Sequence[Goal]) -> None:
        self.story, self.flow = story, Flow(starting_values=dict(story.starting_values))
        self.goals: dict[str, list[Goal]] = {}
        for goal in goals:
            self.goals.setdefault(goal.name, []).append(goal)
        self.numbers: dict[tuple[Position, int | None], int] = {}
        self.pending: list[tuple[Position, int | None]] = []
        self.faults: dict[Position, int] = {}
        self.after_init: int | None = None  # `init` gets steps of its own, since its end is no ending

    def build(self, start: str, flags: Mapping[str, FlagValue]) -> Flow:
        self._add(Pass(0))
        entry, state = self.story.entry(start), self.story.start(start)
        first = self._meeting_goals(self.goals, entry, self._at(entry))
        first = self._stores([{"flag": flag, "op": "set", "value": flags[flag]} for flag in flags], entry, first)
        if state.after_init:
            self.after_init = first
            first = self._at(state.position)
        self.flow.steps[0] = Pass(first)
        while self.pending:
            here, self.after_init = key = self.pending.pop()
            step = self._step(here)
            if here.instruction == 0 and (name := f"{here.graph}#{here.node}") in self.goals:
                step = Checkpoint(self._add(step), Goal(name))
            self.flow.steps[self.numbers[key]] = step
            self.flow.positions[self.numbers[key]] = here
        return self.flow

    def _add(self, step: Step) -> int:
        self.flow.steps.append(step)
        return len(self.flow.steps) - 1

    def _at(self, position: Position) -> int:
        key = position, self.after_init
        if key not in self.numbers:
            self.numbers[key] = self._add(Pass(0))  # until its turn comes
            self.pending.append(key)
        return self.numbers[key]

    def _fault(self, here: Position) -> int:
        if here not in self.faults:
            self.faults[here] = self._add(Stop(here, is_ending=False))
        return self.faults[here]

    def _test(self, condition: Condition | None, here: Position, then: int, otherwise: int) -> int:
        return then if condition is None else self._add(Test(condition, then, otherwise, self._fault(here)))

    def _end(self, here: Position) -> Step:
        return Stop(here, is_ending=True) if self.after_init is None else flow.Restart(self.after_init)

    def _step(self, here: Position) -> Step:
        body = self.story.body(here)
        if here.instruction == len(body):
            return Pass(self._leave(here))
        instruction: Mapping[str, Any] = body[here.instruction]
        following = here._replace(instruction=here.instruction + 1)
        step = self._instruction(here, instruction, following)
        if "when" in instruction and instruction["op"] != model.LABEL:
            return Test(instruction["when"], self._add(step), self._at(following), self._fault(here))
        return step

    def _instruction(self, here: Position, instruction: Mapping[str, Any], following: Position) -> Step:
        op, args = instruction["op"], instruction.get("args", {})
        if op == core.END:
            return self._end(here)
        if op == model.RETURN:
            return flow.Return(self._add(self._end(here)))
        if op == model.CALL:
            return flow.Call(self._at(Position(*ir.split_target(here.graph, args["to"]))), self._at(following))
        if op == core.CHOICE:
            return Pass(self._choice(here, args, following))
        if op == core.SET:
            number = self._at(following)
            if self.after_init is None:
                number = self._meeting_goals(dict.fromkeys(map(flag_changed, args["ops"])), here, number)
            return Pass(self._stores(args["ops"], here, number))
        if op == core.JUMP:
            return Pass(self._at(self.story.label(here, args["to"])))
        if op == core.JUMP_IF:
            label = self._at(self.story.label(here, args["to"]))
            return Test(args["when"], label, self._at(following), self._fault(here))
        if op == core.SAY:
            line = self._add(Pass(self._at(following), Shown(here)))
            return Pass(self._trying(_fills(args.get("speaker"), args["text"]), here, line))
        if op in (model.LABEL, core.WAIT, *core.STAGE_OPS) or instruction.get("optional"):
            return Pass(self._at(following))
        return Stop(here, is_ending=False)

    def _stores(self, operations: Sequence[Operation], here: Position, number: int) -> int:
        for operation in reversed(operations):
            number = self._add(Store(operation, number, self._fault(here)))
        return number

    def _meeting_goals(self, flags: Iterable[str], here: Position, number: int) -> int:
        for goal in (goal for flag in flags for goal in self.goals.get(flag, ()) if goal.value is not None):
            test = {"flag": goal.name, "op": goal.op, "value": goal.value}
            number = self._test(test, here, self._add(Checkpoint(number, goal)), number)
        return number

    def _trying(self, conditions: Iterable[Condition | None], here: Position, number: int) -> int:
        """Tests whose outcome is of no account, for what the player works out and may fault on."""
        for condition in conditions:
            if any(isinstance(part, Read) for part in parts_of(condition)):
                number = self._test(condition, here, number, number)
        return number

    def _choice(self, here: Position, args: Json, following: Position) -> int:
        arms: list[Arm] = []
        tried: list[Condition | None] = [*_fills(args.get("prompt"))]
        for at, option in enumerate(args["options"]):
            if option["edge"] == ir.CONTINUE:
                index, guard, is_listed, target = None, None, None, self._at(following)
            else:
                index, edge = self.story.edge(here.graph, option["edge"])
                guard, target = _guard(here, index, edge), self._take(here, index, edge)
                is_listed = _unspent(here, index, edge) if edge.get("unmet") == "disable" else guard
                tried.append(guard)
                if edge.get("unmet") == "disable" and "when" in edge:
                    greyed = _all(_unspent(here, index, edge), {"not": edge["when"]})
                    tried += (_all(greyed, fill) for fill in _fills(option["text"], edge.get("unmetText")))
            tried += (_all(guard, fill) for fill in _fills(option["text"]))
            arms.append(Arm(guard, self._add(Pass(target, Shown(here, at))), index, is_listed))
        question = self._add(Question(arms, here, is_draw=False))
        stuck = self._add(Stop(here, is_ending=False))
        return self._trying(tried, here, self._test(_any(arms), here, question, stuck))

    def _leave(self, here: Position) -> int:
        edges = self.story.edges_from(here)
        ways = ((_guard(here, at, edge), self._add(Pass(self._take(here, at, edge))), at) for at, edge in edges)
        arms = [Arm(guard, target, at, is_listed=guard) for guard, target, at in ways]
        number = self._add(self._end(here))
        weighted = [arm for arm, (_, edge) in zip(arms, edges, strict=True) if "weight" in edge]
        for arm, (_, edge) in zip(reversed(arms), reversed(edges), strict=True):
            if "weight" not in edge:
                number = self._test(arm.guard, here, arm.next, number)
        if weighted:
            is_shuffle = all(model.tests_turn(edge.get("when", {})) for _, edge in edges)  # which never runs out
            draw = self._add(Question(arms, here, is_draw=True))
            number = draw if is_shuffle else self._test(_any(weighted), here, draw, number)
        return self._trying((arm.guard for arm in arms), here, number)

    def _take(self, here: Position, index: int, edge: Edge) -> int:
        target, here = Position(*ir.split_target(here.graph, edge["to"])), here._replace(edge=index)
        number = self._at(target) if self.story.has_node(target) else self._fault(here)
        if edge.get("once"):
            return self._add(Store({"flag": _spent(here, index), "op": "set", "value": True}, number, number))
        return number


def _spent(here: Position, index: int) -> str:
    return f"{model.generated(ir.namespace_of(here.graph), 'spent')}#{here.graph}#{index}"


def _unspent(here: Position, index: int, edge: Edge) -> Condition | None:
    return {"flag": _spent(here, index), "op": "unset"} if edge.get("once") else None


def _guard(here: Position, index: int, edge: Edge) -> Condition | None:
    when: Any = edge.get("when")
    return _all(_unspent(here, index, edge), when)


def _all(first: Condition | None, second: Condition | None) -> Condition | None:
    """None stands for a condition that always holds."""
    return second if first is None else first if second is None else {"all": [first, second]}


def _any(arms: list[Arm]) -> Condition | None:
    return None if any(arm.guard is None for arm in arms) else {"any": [arm.guard for arm in arms]}


def _fills(*texts: Any) -> Iterator[Condition]:
    """A condition for each flag that the texts show."""
    return (Comparison("eq", part, part) for part in parts_of([*texts]) if isinstance(part, Read))
