"""Makes statements of a fragment, in which a state variable does what a Goto cannot do by falling."""

from collections.abc import Iterable, Sequence

from ..bytecode import opcodes as ops
from ..bytecode.values import NONE, TRUE, Value, literal
from .conditions import negated, simplified
from .flow import Block
from .fragments import Branch, Case, Goto, Loop, Piece
from .scope import Scope
from .tree import AND, Arm, Assign, Expression, If, Return, Statement, While, boolean

_MAX_CASES = 8  # in a row; more are grouped, so that the tests of a step grow with the logarithm


class Finisher:
    def __init__(self, state: Value, order: Sequence[Block], scope: Scope, keeps_layout: bool) -> None:
        self.state, self.scope, self.keeps_layout = state, scope, keeps_layout
        self.numbers = {block: literal(number) for number, block in enumerate(order)}

    def statements(self, pieces: Iterable[Piece]) -> list[Statement]:
        statements: list[Statement] = []
        cases: list[Case] = []
        for piece in pieces:
            if type(piece) is Case:
                cases.append(piece)
                continue
            if cases:
                statements += self._cases(cases)
                cases = []
            if type(piece) is Goto:
                statements += [] if piece.fate == "falls" else [self._goto(piece)]
            elif type(piece) is Branch:
                statements.append(self._if(piece))
            elif type(piece) is Loop:
                statements += self._while(piece)
            else:
                statements.append(piece)  # type: ignore[arg-type]
        return statements + self._cases(cases) if cases else statements

    def _goto(self, goto: Goto) -> Statement:
        if goto.fate == "sets":
            return Assign(self.state, self.numbers[goto.target])
        return goto.target.statements[0] if goto.target.statements else Return(NONE)

    def _condition(self, condition: Expression) -> Expression:
        return condition if self.keeps_layout else simplified(condition, self.scope)

    def _if(self, branch: Branch) -> If:
        arms = [Arm(condition, self.statements(body), at) for condition, body, at in branch.arms]
        otherwise = self.statements(branch.otherwise)
        if self.keeps_layout:
            return If(arms, otherwise)
        if otherwise and not arms[-1].body:
            arms[-1], otherwise = Arm(negated(arms[-1].condition), otherwise, arms[-1].at), []
        first, *rest = [Arm(self._condition(arm.condition), arm.body, arm.at) for arm in arms]
        if rest and not first.body:
            return If([Arm(self._condition(negated(arms[0].condition)), [If(rest, otherwise)], first.at)], [])
        return If([first, *rest], otherwise)

    def _while(self, loop: Loop) -> list[Statement]:
        body = self.statements(loop.body)
        condition = None if loop.condition is None else self._condition(loop.condition)
        if loop.state is None:
            return [While(TRUE if condition is None else condition, body, loop.at)]
        goes_on = boolean(ops.CMP_EQ, self.state, self.numbers[loop.state])
        condition = goes_on if condition is None else boolean(AND, goes_on, condition)
        return [Assign(self.state, self.numbers[loop.state]), While(condition, body, loop.at)]

    def _cases(self, cases: list[Case]) -> list[Statement]:
        if len(cases) <= _MAX_CASES:
            tests = (boolean(ops.CMP_EQ, self.state, self.numbers[case.block]) for case in cases)
            return [If([Arm(test, self.statements(case.body))], []) for test, case in zip(tests, cases, strict=True)]
        size, groups = max(4, -(-len(cases) // _MAX_CASES)), list[Statement]()
        for group in (cases[first : first + size] for first in range(0, len(cases), size)):
            numbers = [self.numbers[case.block] for case in group]
            ends = (boolean(ops.CMP_GE, self.state, min(numbers)), boolean(ops.CMP_LE, self.state, max(numbers)))
            groups.append(If([Arm(boolean(AND, *ends), self._cases(group))], []))
        return groups
