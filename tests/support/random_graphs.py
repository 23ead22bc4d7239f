"""Seeded valid graphs that use everything the IR has, with awkward ids and texts."""

from pexgraph.middle.bytecode.opcodes import BY_GRAPH_OP
from pexgraph.middle.graph import ir
from pexgraph.middle.graph.pex_steps import GRAPH_SLOTS

_KEYWORDS = """if else once weight via from continue optional choice set unset toggle jump label graph end not and or is
all any true false null none None bg bold default hide assets pex core"""
_SCRAPS = [
    *_KEYWORDS.split(),
    *[
        "a",
        "b2",
        "_",
        "雨",
        "钟楼",
        "é",
        "हिन्दी",
        "😀",
        "３",
        "0",
        "12",
        "-1",
        "1.5",
        "1e999",
        "->",
        "==",
        "//",
        "+=",
        "..",
        "::",
        "pex:nop",
        "%3a",
        "@-init",
    ],
]
_SCRAPS += [*"\"'`\\/:;,.=*@$%~+-()[]{}<>!“”「」：，\0\x1b\x7f\x85\x1c\u200b\U0010fe80"]
_SPACES = [" ", " ", "  ", "\t", "\n", "\r", "#", " # ", "\u2028", "\u3000", "\ufeff"]
_NUMBERS = [0, 1, -1, 3, 2**31, -(10**20), 0.0, -0.0, 1.0, 0.1, -2.5, 1e-7, 1e16, 1.7e308]
_COLORS = ["accent", "success", "warning", "danger", "neutral"]


def random_graph(rng):
    return _Maker(rng).graph()


class _Maker:
    def __init__(self, rng):
        self.rng, self.pick = rng, rng.choice
        self.namespace = self.pick(["ferry", "papyrus", "0", "a.b-c_d", "pex", "set", "assets"])
        self.version = self.pick(["1.0", "1.1"])

    def some(self, make, least=0, most=3):
        return [make() for _ in range(self.rng.randint(least, most))]

    def maybe(self, **makers):
        return {key: make() for key, make in makers.items() if self.rng.random() < 0.4}

    def id(self):
        return "".join(self.rng.choices(_SCRAPS, k=self.pick([1, 1, 1, 2, 3, 6])))

    def ids(self, least, most):
        return list(dict.fromkeys(self.some(self.id, least, most)))

    def string(self):
        return "".join(self.rng.choices(_SCRAPS + _SPACES * 2, k=self.pick([0, 1, 1, 2, 3, 8])))

    def any_namespace(self):
        return self.pick([self.namespace, self.namespace, "other"])

    def qualified(self):
        return f"{self.any_namespace()}:{self.id()}"

    def asset(self):
        return f"assets/{self.any_namespace()}/{self.pick(['bg', 'assets', '0'])}/{self.id()}{self.pick(['', '#x'])}"

    def number(self):
        return self.pick(_NUMBERS)

    def truth(self):
        return self.pick([True, False])

    def flag_value(self):
        return self.pick([self.number, self.string, self.truth])()

    def json(self):
        return self.pick([*[self.flag_value] * 4, lambda: None, self.object, lambda: self.some(self.json)])()

    def object(self):
        return {
            self.pick([self.string(), "label", "name", "asset", "k"]): self.json() for _ in range(self.pick([0, 1, 2]))
        }

    def run(self):
        return {"text": self.string(), **self.maybe(bold=lambda: True, color=lambda: self.pick(_COLORS))}

    def text(self):
        return self.pick([self.string, self.string, lambda: self.some(self.run), lambda: {"key": self.qualified()}])()

    def condition(self, depth=3):
        op = self.pick(["eq", "eq", "ne", "lt", "le", "gt", "ge", "set", "unset", *["all", "any", "not"] * depth])
        if op == "not":
            return {op: self.condition(depth - 1)}
        if op in ("all", "any"):
            return {op: self.some(lambda: self.condition(depth - 1), 1)}
        return self.on_flag(op, self.flag_value if op in ("eq", "ne") else None if "set" in op else self.number)

    def on_flag(self, op, value):
        return {"flag": self.qualified(), "op": op, **({"value": value()} if value else {})}

    def operation(self):
        return self.on_flag(*self.pick([("set", self.flag_value), ("add", self.number), ("toggle", 0), ("unset", 0)]))

    def ms(self):
        return self.pick([0, 400, 400.0, 2**40])

    def volume(self):
        return self.pick([0, 1, 0.5, 1.0])

    def name(self):
        return self.string() or "fade"

    def cast(self):
        action = self.pick(["show", "hide", "change", "move"])
        args = {"id": self.name(), "action": action}
        args |= self.maybe(
            asset=self.asset, position=self.flag_value, layer=self.number, transition=self.name, ms=self.ms
        )
        if action in ("show", "change"):
            args |= {"asset": self.asset()} | (self.maybe(params=self.object) if self.version == "1.1" else {})
        return args

    def operand(self):
        tagged = [
            {"var": self.string()},
            {"string": self.string()},
            {"flag": self.qualified()},
            {"float": self.number()},
        ]
        return self.pick([*tagged, {"var": self.id()}, self.string(), self.id(), 7, None, True, self.json()])

    def pex_step(self):
        name = self.pick(list(BY_GRAPH_OP))
        op = BY_GRAPH_OP[name]
        args = {slot: self.operand() for slot, _ in GRAPH_SLOTS[op]}
        args |= {op.rest: self.some(self.operand)} if op.rest else {}
        return name, args | self.maybe(type=self.string, flag=self.qualified, line=lambda: self.pick([1, 70, 1.5]))

    def step(self, labels, edge_ids):
        def option():
            return {"text": self.text(), "edge": self.pick([*edge_ids, *edge_ids, ir.CONTINUE])}

        maybe, ms, pick = self.maybe, self.ms, self.pick
        makers = {
            "say": lambda: {"text": self.text(), **maybe(speaker=lambda: pick([None, self.text()]), voice=self.asset)},
            "choice": lambda: {"options": self.some(option, 1), **maybe(prompt=self.text)},
            "set": lambda: {"ops": self.some(self.operation, 1)},
            "wait": lambda: {"ms": ms()},
            "end": lambda: pick([None, {}]),
            "bg": lambda: {"asset": pick([None, self.asset()]), **maybe(transition=self.name, ms=ms)},
            "cast": self.cast,
            "bgm": lambda: (
                {"action": "play", "asset": self.asset(), **maybe(loop=self.truth, volume=self.volume)}
                if self.truth()
                else {"action": "stop", **maybe(asset=self.asset, fadeMs=ms)}
            ),
            "se": lambda: {"asset": self.asset(), **maybe(volume=self.volume)},
            "effect": lambda: {"name": self.qualified(), **maybe(target=self.name, params=self.object)},
            "transition": lambda: {"name": self.qualified(), **maybe(ms=ms)},
            "camera": lambda: {"action": pick(["shake", "zoom", "pan", "reset"]), **maybe(params=self.object, ms=ms)},
        }
        if labels:
            makers["jump"] = lambda: {"to": pick(labels)}
            makers["jump-if"] = lambda: {"to": pick(labels), "when": self.condition()}
        kind = pick([*makers, "say", "say", "choice", "choice", "pex", "pex", "pex", "extension"])
        if kind == "extension":
            op, args = pick(["x:y", "0:do-it", "a.b-:c-", "pex:nop", "pex:unheard-of"]), pick([None, self.object()])
        else:
            op, args = self.pex_step() if kind == "pex" else (f"core:{kind}", makers[kind]())
        return {"op": op, **({} if args is None else {"args": args}), **maybe(optional=lambda: True)}

    def edge(self, source, nodes):
        target = self.pick([*nodes, f"{self.qualified()}#{self.id()}"])
        edge = {"from": source, "to": target}
        edge |= self.maybe(when=self.condition, weight=lambda: self.pick([1, 0.5, 1e20]), once=self.truth)
        return edge | self.maybe(unmet=lambda: self.pick(["hide", "disable"]), unmetText=self.text)

    def graph(self):
        nodes = self.ids(1, 5)
        edges = [edge for node in nodes for edge in self.some(lambda node=node: self.edge(node, nodes))]
        for edge, edge_id in zip(edges, self.ids(0, 12), strict=False):
            edge |= {} if edge_id == ir.CONTINUE else {"id": edge_id}
        if self.truth():
            self.rng.shuffle(edges)
        bodies = {}
        for node in nodes:
            labels = self.ids(0, 2)
            edge_ids = [edge["id"] for edge in edges if edge["from"] == node and "id" in edge]
            body = [self.step(labels, edge_ids) for _ in range(self.rng.randint(len(labels), 5))]
            for step, label in zip(self.rng.sample(body, len(labels)), labels, strict=True):
                step["label"] = label
            bodies[node] = {"body": body}
        graph_id = f"{self.namespace}:{self.id()}"
        return {"ir": self.version, "id": graph_id, "entry": self.pick(nodes), "nodes": bodies, "edges": edges}
