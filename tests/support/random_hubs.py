"""Seeded stories of hubs, shops and counters, which are easy to get stuck in."""

_SCENES = ["a", "b"]


def random_hub_story(rng):
    return _Maker(rng).text()


class _Maker:
    def __init__(self, rng):
        self.rng, self.pick, self.lines = rng, rng.choice, 0
        self.hubs = ["h0", "h1", "h2"][: rng.randint(1, 3)]
        self.counts_freely = self.chance(0.3)  # then the naive search may never finish

    def chance(self, share):
        return self.rng.random() < share

    def line(self):
        self.lines += 1
        return f'"line {self.lines}"'

    def condition(self, depth=1):
        if depth and self.chance(0.25):
            return f"{self.condition(0)} {self.pick(['and', 'or'])} {self.condition(0)}"
        order, number = self.pick(["==", "!=", "<", ">", ">="]), self.rng.randint(0, 3)
        tests = [
            "key",
            "not key",
            f"coins {order} {number}",
            f"trust {order} {number}",
            "coins > trust",
            'mood == "sad"',
        ]
        free = [f"days {order} {number}", "days % 3 == 1", f"debt {order} -{number}", f"visits(h0) {order} {number}"]
        return self.pick(tests + free * self.counts_freely)

    def guard(self, share):
        return f" if {self.condition()}" * self.chance(share)

    def statement(self, may_call):
        changes = [
            "coins += 1",
            "coins -= 1",
            "coins -= 2",
            "trust += 1",
            "trust = coins",
            "key = true",
            "key = not key",
        ]
        changes += ['mood = "sad"', 'mood = "glad"', 'mood = "cross"'] + ["days += 2", "debt -= 1"] * self.counts_freely
        variation = f"{self.pick(['cycle', 'sequence', 'shuffle'])} {self.line()} | {self.line()}"
        kinds = [f"set {self.pick(changes)}"] * 6 + [self.line()] * 3 + [variation]
        return self.pick(kinds + [f"call {self.pick(_SCENES)}"] * 2 * may_call) + self.guard(0.3)

    def choice(self, may_call, exits):
        lines = ["choice"]
        for _ in range(self.rng.randint(2, 4)):
            guard = self.guard(0.5)
            lines.append(f"  * {self.line()}{guard}{' else disable' * (bool(guard) and self.chance(0.3))}")
            lines[-1] += " once" * self.chance(0.4)
            lines += (f"    {self.statement(may_call)}" for _ in range(self.rng.randint(0, 2)))
            lines += [f"    {self.pick(exits)}"] * self.chance(0.35)
        return lines

    def text(self):
        lines = ["graph t:main", f"var coins = {self.rng.randint(0, 3)} in 0..3", "var trust = 0 in 0..2"]
        lines += ["var key = false", 'var mood = "glad"', "var days = 0", "var debt = 0"]
        for hub in self.hubs:
            lines += [f"== {hub}", self.statement(True)]
            lines += self.choice(True, [f"-> {other}" for other in self.hubs])
            way_out = self.pick(["coins > 0", "not key", 'mood == "glad"', "trust < 2", self.condition()])
            lines += [f"  * {self.line()} if {way_out}", "    end"] * self.chance(0.9)
            lines += [f"  * {self.line()}"] * self.chance(0.6)
            lines += [f"-> {self.pick(self.hubs)}{self.guard(0.5)} weight 2"] * self.chance(0.2)
            lines += [f"-> {hub}"]
        for scene in _SCENES:
            lines += [f"== {scene}", self.statement(False)]
            lines += self.choice(False, ["return", "return", f"-> {scene}"]) * self.chance(0.5)
            lines += ["return"]
        return "".join(f"{line}\n" for line in lines)
