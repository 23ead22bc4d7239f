"""Seeded stories as text, one graph a file, with every kind of block, call and expression, and extreme numbers."""

INT_MIN, INT_MAX = -(2**31), 2**31 - 1
_RANGES = [(0, 9), (-3, 4), (0, 1), (7, 7), (-130, -120), (INT_MAX - 3, INT_MAX), (INT_MIN, INT_MIN + 2)]
_WIDE_RANGES = [None, None, None, (0, INT_MAX), (-40_000, 300), (-128, 127), (0, 32_768)]
_NUMBERS = [
    0,
    1,
    1,
    2,
    3,
    -1,
    -2,
    7,
    -7,
    100,
    128,
    -129,
    65_536,
    123_456_789,
    INT_MAX,
    INT_MAX - 1,
    INT_MIN,
    INT_MIN + 1,
]
_STRINGS = ['"gold"', '"Gold"', '"GOLD"', '""', '"雨"', r'"a \"b\" {c}"']


def random_rich_story(rng):
    return _Maker(rng).files()


class _Maker:
    def __init__(self, rng):
        self.rng, self.pick, self.lines = rng, rng.choice, 0
        self.narrow = {f"n{at}": self.pick(_RANGES) for at in range(2)}
        self.ranges = self.narrow | {f"w{at}": self.pick(_WIDE_RANGES) for at in range(2)}
        # A graph calls only later ones, and leads only to itself and later ones, so nothing recurs.
        self.graphs = {
            name: ["a", "b", "c"][: rng.randint(1, 3)] for name in ["main", "g1", "g2", "g3"][: rng.randint(1, 4)]
        }

    def chance(self, share):
        return self.rng.random() < share

    def files(self):
        declarations = [f"const K = {self.pick(_NUMBERS) or 5}", f"const S = {self.pick(_STRINGS)}", "const ON = true"]
        for name, ends in self.ranges.items():
            start = self.pick([*ends, self.rng.randint(*ends)] if ends else _NUMBERS)
            declarations.append(f"var {name} = {start}" + (f" in {ends[0]}..{ends[1]}" if ends else ""))
        declarations += [f"var b{at} = {self.pick(['true', 'false'])}" for at in range(2)]
        declarations += [f"var s{at} = {self.pick(_STRINGS)}" for at in range(2)]
        homes = [self.pick(list(self.graphs)) for _ in declarations]
        files = []
        for graph, nodes in self.graphs.items():
            self.graph = graph
            lines = [
                f"graph t:{self.graph}",
                *(line for line, home in zip(declarations, homes, strict=True) if home == self.graph),
            ]
            for node in nodes:
                lines += ["", f"== {node}", *self.node()]
            files.append("".join(f"{line}\n" for line in lines))
        return files

    def later_graphs(self):
        return list(self.graphs)[list(self.graphs).index(self.graph) + 1 :]

    def elsewhere(self, graph, *short_forms):
        return self.pick([f"{graph}#{self.pick(self.graphs[graph])}", f"{graph}#", *short_forms])

    def target(self):
        if self.later_graphs() and self.chance(0.1):
            return self.elsewhere(self.pick(self.later_graphs()))
        return self.pick(self.graphs[self.graph])

    def number(self, depth=2):
        if not depth or self.chance(0.3):
            visits = f"visits({self.pick([*self.graphs[self.graph], self.elsewhere(self.pick(list(self.graphs)))])})"
            return self.pick([*self.ranges, *self.ranges, str(self.pick(_NUMBERS)), "K", visits, "loose"])
        sign, left = self.pick("++--*/%"), self.number(depth - 1)
        # A divisor that is constant must not be 0.
        right = self.pick([*self.ranges, "K", "3", "-1", "(n0 - w0)"]) if sign in "/%" else self.number(depth - 1)
        return self.pick([f"({left} {sign} {right})", f"-({left} {sign} {right})", f"{left} {sign} {right}"])

    def condition(self, depth=2):
        if depth and self.chance(0.25):
            one, other = self.condition(depth - 1), self.condition(depth - 1)
            return self.pick([f"{one} and {other}", f"({one} or {other})", f"not ({one})"])
        equality, order = self.pick(["==", "!="]), self.pick(["==", "!=", "<", "<=", ">", ">="])
        left, right = (
            f"{side} + 0" if side in ("loose", "(loose)") else side for side in (self.number(1), self.number(1))
        )
        strings = f"{self.pick(['s0', 's1', 'S'])} {equality} {self.pick(['s0', 's1', 'S', *_STRINGS])}"
        bools = [
            "b0",
            "not b1",
            "ON",
            f"b0 {equality} {self.pick(['b1', 'ON', 'false'])}",
            f"visits({self.graphs[self.graph][-1]})",
        ]
        return self.pick([f"{left} {order} {right}"] * 3 + [strings, self.pick(bools)])

    def change(self):
        number = f"{self.pick(list(self.ranges))} {self.pick(['=', '=', '+=', '-='])} "
        # -= of the least int would add a constant that does not fit.
        constant = self.pick([str(value) for value in _NUMBERS if value != INT_MIN])
        return self.pick(
            [
                number + self.number() + " + 0 * n0",
                number + self.pick(list(self.ranges)),
                number + constant,
                f"loose = {self.number(1)} + n0",
                f"b{self.pick('01')} = {self.pick(['b0', 'b1', 'true', self.condition(1) + ' or b0'])}",
                f"s{self.pick('01')} = {self.pick(['s0', 's1', 'S', *_STRINGS])}",
            ]
        )

    def text(self, values=("n0", "n1", "b0", "s0", "s1", "K", "w0 % 3", "n0 / 2", "3 - n0"), share=0.3):
        self.lines += 1
        if not self.chance(share):
            return f'"line {self.lines}"'
        filled = f'$"{{{self.pick(values)}}} {{{{{self.lines}}}}} {{{self.pick(values)}}}"'
        return self.pick([filled, filled, f'[bold {filled}, "!"]'])

    def guard(self, share=0.25):
        return f" if {self.condition()}" if self.chance(share) else ""

    def edges(self):
        if self.chance(0.3):
            return [f"-> {self.target()}{self.guard(0.6)} weight {self.pick([1, 2, 5])}" for _ in range(2)]
        return [
            f"-> {self.target()}{self.guard(0.5)}{' once' * self.chance(0.2)}" for _ in range(self.rng.randint(1, 2))
        ]

    def choice(self, depth):
        shown = ("n0", "s0")  # few, since a choice needs a variant for each combination
        lines = [f"choice{f' {self.text(shown)}' * self.chance(0.5)}{self.guard(0.1)}"]
        for at in range(self.rng.randint(1, 3)):
            clauses = self.guard(0.6) + " once" * self.chance(0.3) if at else ""
            if " if " in clauses and self.chance(0.5):
                clauses += f" else disable {self.text(shown, 0.5)}"
            option = f"  * {self.pick([self.text(shown)] * 5 + [chr(34) + 'same' + chr(34)])}"
            if self.chance(0.2):
                lines.append(f"{option} -> {self.target()}{clauses}")
            else:
                lines += [option + clauses, *(f"    {line}" for line in self.block(depth - 1, 0))]
        return [*lines, '  * "go on"' + " continue" * (" -> " not in "".join(lines) and self.chance(0.5))]

    def statement(self, depth):
        kind = self.rng.choices(
            ["say", "set", "if", "choice", "call", "vary", "stop"], [3, 5, 2 * bool(depth), 2 * bool(depth), 2, 1, 0.6]
        )[0]
        if kind == "set":
            changes = ", ".join(self.change() for _ in range(1 + self.chance(0.2)))
            return [f"{'toggle b0, ' * self.chance(0.15)}set {changes}{self.guard()}"]
        if kind == "if":
            headings = [
                f"if {self.condition()}",
                *[f"elif {self.condition()}"] * self.chance(0.4),
                *["else"] * self.chance(0.5),
            ]
            return [
                line for heading in headings for line in [heading, *(f"  {line}" for line in self.block(depth - 1, 1))]
            ]
        if kind == "choice":
            return self.choice(depth)
        if kind == "call" and self.later_graphs():
            return [f"call {self.elsewhere(graph := self.pick(self.later_graphs()), graph)}{self.guard()}"]
        if kind == "vary":
            texts = " | ".join(self.pick([self.text()] * 5 + ['""']) for _ in range(self.rng.randint(1, 3)))
            return [f"{'Tom: ' * self.chance(0.3)}{self.pick(['cycle', 'sequence', 'shuffle'])} {texts}{self.guard()}"]
        if kind == "stop":
            stop = self.pick(["end", "wait 5", "wait 5"] if self.graph == "main" else ["return", "return", "end"])
            return [self.pick([stop, *["jump out"] * self.has_label]) + self.guard(0.85)]
        return [f"{f'{self.text()}: ' * self.chance(0.2)}{self.text()}{self.guard()}"]

    def block(self, depth, least):
        lines = [line for _ in range(self.rng.randint(least, 3)) for line in self.statement(depth)]
        return lines + (self.edges() + self.statement(0) * self.chance(0.5) if self.chance(0.15) else [])

    def node(self):
        """It starts with a line, so that no loop is silent."""
        self.has_label = self.chance(0.3)
        lines = [self.text(), *(line for _ in range(self.rng.randint(1, 4)) for line in self.statement(2))]
        lines += ["label out"] * self.has_label
        if self.graph != "main" and self.chance(0.7):
            return [*lines, "return"]
        return lines + (self.edges() if self.chance(0.5) else [f"-> {self.target()}"])
