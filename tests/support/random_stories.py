"""Seeded stories that are worth playing: few flags, so that conditions matter, and all that Papyrus lacks."""

from pexgraph.middle.graph import ir
from pexgraph.middle.graph.ir import Document

_TEXTS = ["gold", "Gold", "GOLD", "", "é", "É", "1", "True", 'a "b"\\\n雨']
_WHOLE = [0, 1, 1, 2, -1, 3.0]
# What each kind of flag is set to, and which operations it meets besides `set` and `unset`.
_KINDS = {
    "bool": ([True, False], ["toggle"]),
    "count": (_WHOLE, ["add"] * 3),
    "share": ([0.5, -0.25, 1, 2.125], ["add"] * 2),
    "level": ([0.1, 0.3, -2.7, 1, 1e9], []),
    "word": (_TEXTS, []),
    "mixed": ([True, False, *_WHOLE, *_TEXTS], ["add", "toggle"]),
}
_COMPARED = [True, False, *_WHOLE, 0.5, 1.5, 0.1, "gold", "gOLD", ""]
_NODES = ["a", "A", "b", "self", "雨", "n-1", "n_1"]
_GRAPHS = ["s:main", "s:init", "s:side", "s:si-de", "s:si_de", "t:main", "t:init", "t.x:雨", "t-x:far"]
_FLAGS = ["s:x", "s:X", "s:x_IsSet", "s:y", "s:雨", "s:雪", "t:x", "other:x"]


def random_story(rng):
    return _Maker(rng).story()


class _Maker:
    def __init__(self, rng):
        self.rng, self.pick = rng, rng.choice
        self.flags = {flag: self.pick(list(_KINDS)) for flag in rng.sample(_FLAGS, rng.randint(1, 5))}
        self.nodes = {graph: rng.sample(_NODES, rng.randint(1, 4)) for graph in rng.sample(_GRAPHS, rng.randint(1, 4))}
        self.lines = 0

    def chance(self, share):
        return self.rng.random() < share

    def maybe(self, share, **makers):
        return {key: make() for key, make in makers.items() if self.chance(share)}

    def some(self, make, most):
        return [make() for _ in range(self.rng.randint(1, most))]

    def text(self):
        self.lines += 1
        runs = [{"text": self.pick(_TEXTS), "bold": True}, {"text": str(self.lines)}]
        return self.pick([f"line {self.lines}", self.pick(_TEXTS), runs, {"key": f"s:key{self.lines}"}])

    def condition(self, depth=2):
        if depth and self.chance(0.35):
            group = self.pick(["all", "any", "not"])
            return {
                group: self.condition(depth - 1) if group == "not" else self.some(lambda: self.condition(depth - 1), 3)
            }
        flag, op = (
            self.pick(list(self.flags)),
            self.pick(["eq", "eq", "ne", "ne", "lt", "le", "gt", "ge", "set", "unset"]),
        )
        values = [*_KINDS[self.flags[flag]][0] * 3, *_COMPARED]
        if op not in ("eq", "ne"):
            values = [value for value in values if not isinstance(value, bool | str)]
        return {"flag": flag, "op": op} | ({} if "set" in op else {"value": self.pick(values)})

    def operation(self):
        flag = self.pick(list(self.flags))
        values, others = _KINDS[self.flags[flag]]
        op = self.pick(["set"] * 4 + ["unset", *others])
        if op == "add":
            values = [value for value in values if not isinstance(value, bool | str)]
        return {"flag": flag, "op": op} | ({"value": self.pick(values)} if op in ("set", "add") else {})

    def say(self):
        voice = self.maybe(0.1, voice=lambda: "assets/s/voice/a.ogg")
        return {"op": "core:say", "args": {"text": self.text(), **self.maybe(0.5, speaker=self.text), **voice}}

    def step(self, labels, edge_ids):
        kind = self.rng.choices(["say", "set", "choice", "jump", "other"], [3, 5, 2, 2 * bool(labels), 1])[0]
        if kind == "say":
            return self.say()
        if kind == "set":
            return {"op": "core:set", "args": {"ops": self.some(self.operation, 3)}}
        if kind == "choice":
            options = self.some(lambda: {"text": self.text(), "edge": self.pick([*edge_ids * 2, ir.CONTINUE])}, 5)
            return {"op": "core:choice", "args": {"options": options, **self.maybe(0.5, prompt=self.text)}}
        if kind == "jump":
            when = self.maybe(0.85, when=self.condition)
            return {"op": "core:jump-if" if when else "core:jump", "args": {"to": self.pick(labels), **when}}
        others = [
            {"op": "core:wait", "args": {"ms": self.pick([0, 1, 350, 12345.0])}},
            {"op": "core:bg", "args": {"ms": 5, "asset": None}},
            {"op": "x:buzz", "args": {"z": [1.5, self.pick(_TEXTS)], "a": {}}, "optional": True},
        ]
        return self.pick([*others * 4, {"op": "core:end"}, {"op": "x:needed"}])

    def edge(self, graph_id, node, number):
        other = self.pick(list(self.nodes)) if self.chance(0.3) else graph_id
        target = self.pick(self.nodes[other])
        to = "s:gone#a" if self.chance(0.01) else target if other == graph_id else f"{other}#{target}"
        edge = {"id": f"{node}/{number}", "from": node, "to": to} | self.maybe(0.5, when=self.condition)
        edge |= self.maybe(0.2, once=lambda: self.chance(0.9), weight=lambda: self.pick([1, 2, 0.25, 10]))
        return edge | self.maybe(0.5, unmet=lambda: self.pick(["hide", "disable", "disable"]), unmetText=self.text)

    def graph(self, graph_id):
        nodes, edges = {}, []
        for node in self.nodes[graph_id]:
            most = 1 if graph_id.endswith(":init") else 5
            own = [self.edge(graph_id, node, number) for number in range(self.rng.randint(most // 2, most))]
            labels, edge_ids = ["l", "L"][: self.rng.randint(0, 2)], [edge["id"] for edge in own]
            body = [self.step(labels, edge_ids) for _ in range(self.rng.randint(len(labels), 5))]
            for step, label in zip(self.rng.sample(body, len(labels)), labels, strict=True):
                body[next(at for at, other in enumerate(body) if other is step)] = step | {"label": label}
            nodes[node] = {"body": [self.say()] * self.chance(0.7) + body}
            edges += own
        self.rng.shuffle(edges)
        return {"ir": "1.0", "id": graph_id, "entry": self.pick(list(nodes)), "nodes": nodes, "edges": edges}

    def story(self):
        return [Document(self.graph(graph_id), "random.json") for graph_id in self.nodes]
