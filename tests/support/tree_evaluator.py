"""Plays a story straight from its syntax tree, by the manual's words. It shares only the parser with the compiler."""

import operator
from collections import Counter, defaultdict

from pexgraph.frontend.story.syntax import tree
from pexgraph.frontend.story.syntax.parser import parse
from pexgraph.runtime.player import Option

_SIGNS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class _End(Exception):
    pass


class _Return(Exception):
    pass


class _Leave(Exception):
    """(graph, node)"""


class _Jump(Exception):
    """(label), which stands outside any block."""


def _arithmetic(sign, left, right):
    if sign in "/%":
        quotient = 0 if right == 0 else abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
        exact = quotient if sign == "/" or right == 0 else left - quotient * right
    else:
        exact = {"+": left + right, "-": left - right, "*": left * right}[sign]
    return (exact + 2**31) % 2**32 - 2**31


class TreeEvaluator:
    """For a story of one namespace, whose names are written without it."""

    def __init__(self, texts, stage, random):
        self.stage, self.random = stage, random
        graphs = [graph for text in texts for graph in parse(text).graphs]
        self.nodes = {
            graph.heading.arguments[0].rpartition(":")[2]: {str(node.heading.name): node.body for node in graph.nodes}
            for graph in graphs
        }
        self.constants, self.flags, self.ranges = {}, {}, {}
        self.visits, self.turns, self.drawn, self.spent = Counter(), Counter(), defaultdict(set), set()
        for line in sorted((line for graph in graphs for line in graph.preamble), key=lambda line: str(line.keyword)):
            (self.flags if line.keyword == "var" else self.constants)[line.name.text] = self.value(line.value)
            if line.bounds:
                self.ranges[line.name.text] = [self.value(end) for end in line.bounds]

    def play(self, graph):
        try:
            self.run(*self.place(f"{graph}#"))
        except (_End, _Return):
            return

    def place(self, name, prefers_graph=False):
        graph, mark, node = name.partition("#")
        if not mark and name in self.nodes[self.graph] and not (prefers_graph and name in self.nodes):
            return self.graph, name
        return graph, node or next(iter(self.nodes[graph]))

    def run(self, graph, node):
        while True:
            self.graph, body, start = graph, self.nodes[graph][node], 0
            self.visits[graph, node] += 1
            while start is not None:
                try:
                    self.block(body[start:])
                    raise _End
                except _Jump as jump:
                    start = next(at for at, line in enumerate(body) if _is_label(line, jump.args[0]))
                except _Leave as leave:
                    (graph, node), start = leave.args, None

    def block(self, lines):
        is_settled, edges = False, []
        for line in [*lines, None]:
            if isinstance(line, tree.EdgeLine):
                edges.append(line.edge)
                continue
            self.take_one_of([edge for edge in edges if id(edge) not in self.spent and self.is_open(edge.clauses)])
            edges = []
            if isinstance(line, tree.Branch):
                is_settled &= line.keyword != "if"
                if not is_settled and (line.condition is None or self.holds(line.condition)):
                    is_settled = True
                    self.block(line.block)
            elif line and (line.condition is None or self.holds(line.condition)):
                self.step(line)

    def take_one_of(self, edges):
        weights = [_setting(edge.clauses, "weight") for edge in edges]
        if edges:
            self.take(edges[self.draw([weight or 1 for weight in weights]) if any(weights) else 0])

    def draw(self, weights):
        roll = self.random() * sum(weights)
        return next(at for at in range(len(weights)) if roll < sum(weights[: at + 1]))

    def take(self, edge):
        if _setting(edge.clauses, "once"):
            self.spent.add(id(edge))
        raise _Leave(*self.place(edge.target.text))

    def is_open(self, clauses):
        return all(self.holds(clause.condition) for clause in clauses if isinstance(clause, tree.When))

    def step(self, line):
        match line:
            case tree.Say():
                self.stage.say(self.text(line.speaker) or None, self.text(line.text), None)
            case tree.Variation():
                text = line.texts[self.turn(line)]
                if not (isinstance(text, tree.Literal) and text.value == ""):
                    self.stage.say(self.text(line.speaker) or None, self.text(text), None)
            case tree.Changes():
                for change in line.changes:
                    self.change(change)
            case tree.Choice():
                self.choose(line)
            case tree.Call():
                here = self.graph
                try:
                    self.run(*self.place(line.target.text, prefers_graph=True))
                except _Return:
                    self.graph = here
            case tree.Return():
                raise _Return
            case tree.Jump():
                raise _Jump(line.label.text)
            case tree.Command(name="end"):
                raise _End
            case tree.Command(name="wait"):
                self.stage.wait(int(line.arguments[0]))
            case _:
                assert line.name == "label"

    def turn(self, line):
        count, turn, drawn = len(line.texts), self.turns[id(line)], self.drawn[id(line)]
        self.turns[id(line)] += 1
        if line.mode != "shuffle":
            return turn % count if line.mode == "cycle" else min(turn, count - 1)
        if len(drawn) == count:
            drawn.clear()
        left = [at for at in range(count) if at not in drawn]
        drawn.add(pick := left[self.draw([1] * len(left))])
        return pick

    def choose(self, choice):
        shown = []
        for option in choice.options:
            clauses = option.edge.clauses if option.edge else option.clauses
            unmet = next((clause for clause in clauses if isinstance(clause, tree.Else)), None)
            if id(option.edge or option) in self.spent:
                continue
            if self.is_open(clauses):
                shown.append((option, Option(self.text(option.text))))
            elif unmet:
                shown.append((option, Option(self.text(option.text), False, self.text(unmet.hint))))
        option, _ = shown[self.stage.choose(self.text(choice.prompt) or None, [offer for _, offer in shown])]
        if option.edge:
            self.take(option.edge)
        if _setting(option.clauses, "once"):
            self.spent.add(id(option))
        self.block(option.block or [])

    def change(self, change):
        name = change.flag.text
        if isinstance(change, tree.Flip):
            value = not self.flags.get(name, False)
        elif isinstance(change.value, tree.Condition):
            value = self.holds(change.value)
        elif change.sign == "=":
            value = self.value(change.value)
        else:
            value = _arithmetic(change.sign[0], self.flags.get(name, 0), self.value(change.value))
        self.flags[name] = sorted([value, *self.ranges[name]])[1] if name in self.ranges else value

    def holds(self, condition):
        match condition:
            case tree.Truth(flag=flag):
                return bool(self.value(flag))
            case tree.Comparison(left=left, sign=sign, right=right):
                return _SIGNS[sign](self.value(left), self.value(right))
            case tree.Not(inner=inner):
                return not self.holds(inner)
            case tree.Parenthesized(inner=inner):
                return self.holds(inner)
        return {"all": all, "any": any}[condition.kind](map(self.holds, condition.members))

    def value(self, expression):
        match expression:
            case tree.Name(text=name):
                return self.constants.get(name, self.flags.get(name, 0))
            case tree.Visits(target=target):
                return self.visits[self.place(target.text)]
            case tree.Negative(operand=operand):
                return _arithmetic("-", 0, self.value(operand))
            case tree.Arithmetic(left=left, sign=sign, right=right):
                return _arithmetic(sign, self.value(left), self.value(right))
        return expression.value

    def text(self, text):
        if isinstance(text, tree.Filled):
            values = (piece if isinstance(piece, str) else self.value(piece) for piece in text.pieces)
            return "".join(str(value).lower() if isinstance(value, bool) else str(value) for value in values)
        if isinstance(text, tree.Runs):
            return "".join(run.text if isinstance(run.text, str) else self.text(run.text) for run in text.runs)
        return text and text.value


def _setting(clauses, name):
    return next((clause.value for clause in clauses if isinstance(clause, tree.Setting) and clause.name == name), None)


def _is_label(line, name):
    return isinstance(line, tree.Command) and line.name == "label" and line.arguments == [name]
