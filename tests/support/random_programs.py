"""Seeded random scripts with the shape that Bethesda's compiler gives them: temporaries, casts, && and ||."""

from random import Random

from pexgraph.middle.bytecode import opcodes as ops
from pexgraph.middle.bytecode.games import FALLOUT4, SKYRIM
from pexgraph.middle.bytecode.script import (
    DebugInfo,
    Function,
    Property,
    Script,
    ScriptObject,
    State,
    TypedName,
    Variable,
)
from pexgraph.middle.bytecode.values import NONE, SELF, literal, name
from pexgraph.middle.lower.code import Code, Label

SCALARS = ("Int", "Int", "Bool", "Float", "String")
CONSTANTS = {
    "Int": (0, 1, 2, 3, -1),
    "Bool": (True, False),
    "Float": (0.0, 0.5, 2.0, -1.25),
    "String": ("", "a", "A", "b"),
}
COMPARISONS = (ops.CMP_EQ, ops.CMP_EQ, ops.CMP_LT, ops.CMP_LE, ops.CMP_GT, ops.CMP_GE)
# Where 32 bits and the VM's tolerance show. Only `verify` knows when that is a reported difference.
AWKWARD = {"Int": (16_777_216, 16_777_217), "Float": (0.1, 0.3, 0.00005, 16_777_216.0)}
STAGES = (10, 20, 30)
PROPERTIES = {
    "Menu": "Message",
    "Note": "Message",
    "Gold": "GlobalVariable",
    "Luck": "GlobalVariable",
    "Hero": "Actor",
    "Errand": "Quest",
}
ALIASED = ("GlobalVariable", "Quest")


def random_program(seed, asks_game=True):
    """Without `asks_game`, it only shows lines, and nothing that it does depends on the game."""
    rng = Random(seed)
    game = rng.choice((SKYRIM, FALLOUT4))
    item = ScriptObject("Sample", "Quest", states=[State(""), State("Busy")])
    for index, type_name in enumerate(SCALARS):
        item.variables.append(Variable(f"v{index}", type_name, literal(rng.choice(CONSTANTS[type_name]))))
    item.variables += [Variable("list", "Int[]"), Variable("friend", "Actor")]
    if asks_game:
        item.variables += (Variable(f"kept{kind}", kind) for kind in ALIASED)
        item.variables += (Variable(f"every{kind}", f"{kind}[]") for kind in ALIASED)
    for prop, type_name in PROPERTIES.items() if asks_game else ():
        item.variables.append(Variable(f"::{prop}_var", type_name))
        item.properties.append(Property(prop, type_name, 7, f"::{prop}_var"))
    kinds = (*SCALARS, "Message", "Actor", *ALIASED) if asks_game else SCALARS
    signatures = [
        (
            f"F{index}",
            rng.choice(("None", "None", "Int", "Bool")),
            [TypedName(f"p{at}", rng.choice(kinds)) for at in range(rng.randrange(3))],
        )
        for index in range(4)
    ]
    for index, signature in enumerate(signatures):
        for state in item.states[: 2 if rng.random() < 0.2 else 1]:
            state.functions.append(_Writer(rng, item, signature, signatures[index:], asks_game).function())
    if rng.random() < 0.4:
        params = [] if game is SKYRIM else [TypedName("old", "String")]
        event = _Writer(rng, item, ("OnBeginState", "None", params), [], asks_game, changes_state=False)
        item.states[1].functions.append(event.function())
    if game is SKYRIM:
        item.states[0].functions += _state_functions()
    return Script(game, game.version, [item], "Sample.psc", debug=DebugInfo())


def _state_functions():
    get, goto = Code(), Code()
    get.emit(ops.RETURN, name("::State"))
    goto.emit(ops.CALLMETHOD, name("onEndState"), SELF, goto.temp("None"))
    goto.emit(ops.ASSIGN, name("::State"), name("newState"))
    goto.emit(ops.CALLMETHOD, name("onBeginState"), SELF, goto.temp("None"))
    return [
        Function("GetState", "String", code=get.finish()),
        Function("GotoState", "None", [TypedName("newState", "String")], goto.locals, goto.finish()),
    ]


class _Writer:
    def __init__(self, rng, item, signature, callable_ones, asks_game, changes_state=True):
        self.rng, self.signature, self.callable_ones = rng, signature, callable_ones
        self.asks_game, self.changes_state = asks_game, changes_state
        self.code = Code([TypedName("i", "Int"), TypedName("b", "Bool"), TypedName("who", "Actor")])
        self.variables = [*((v.name, v.type) for v in item.variables), *signature[2], *self.code.locals]
        self.temps = 0

    def function(self):
        self.code.line = 0
        self.block(2)
        if self.callable_ones and self.rng.random() < 0.25:
            self.bounded_recursion()
        if self.signature[1] != "None" and self.rng.random() < 0.9:
            self.code.emit(ops.RETURN, self.value(self.signature[1], 2))
        return Function(self.signature[0], self.signature[1], self.signature[2], self.code.locals, self.code.finish())

    def temp(self, type_name):
        self.temps += 1
        return self.code.temp(type_name, str(self.temps))

    def compute(self, op, type_name, *args):
        self.code.emit(op, result := self.temp(type_name), *args)
        return result

    def variable(self, type_name, writable=False):
        found = [n for n, t in self.variables if t == type_name and not (writable and n.startswith("::"))]
        return name(self.rng.choice(found))

    def constant(self, type_name):
        is_awkward = self.asks_game and type_name in AWKWARD and self.rng.random() < 0.12
        return literal(self.rng.choice((AWKWARD if is_awkward else CONSTANTS)[type_name]))

    def record(self, type_name):
        """A global or a quest: mostly a property, and otherwise something that may be the same one by another name."""
        rng, roll = self.rng, self.rng.random()
        own = [name(f"::{prop}_var") for prop, kind in PROPERTIES.items() if kind == type_name]
        known = rng.choice([*own, SELF] if type_name == "Quest" else own)
        if roll < 0.75:
            return known
        if roll < 0.82:
            self.code.emit(ops.ASSIGN, alias := rng.choice((name(f"kept{type_name}"), self.temp(type_name))), known)
            return alias
        if roll < 0.87:
            return self.compute(ops.ARRAY_GET, type_name, name(f"every{type_name}"), literal(0))
        if roll < 0.92:
            return self.method(f"Get{type_name}", name("::Hero_var"), type_name)
        return self.variable(type_name)

    def method(self, function, receiver, type_name, *args):
        self.code.emit(ops.CALLMETHOD, name(function), receiver, result := self.temp(type_name), *args)
        return result

    def value(self, type_name, depth):
        rng, roll = self.rng, self.rng.random()
        if type_name not in CONSTANTS:
            if type_name == "Actor" and roll < 0.4:
                return self.method("GetTarget", self.variable("Actor"), "Actor") if roll < 0.25 else NONE
            return self.record(type_name) if type_name in ALIASED else self.variable(type_name)
        if depth == 0 or roll < 0.25:
            return self.constant(type_name) if rng.random() < 0.5 else self.variable(type_name)
        if roll < 0.33 and (callees := [s for s in self.callable_ones[1:] if s[1] == type_name]):
            return self.call(rng.choice(callees))
        if roll < 0.55 and self.asks_game:
            return self.question(type_name)
        if roll < 0.62:
            return self.compute(ops.CAST, type_name, self.value(rng.choice(SCALARS), depth - 1))
        if type_name == "Bool":
            return self.condition(depth)
        if type_name == "String":
            if roll < 0.8:
                return self.method("GetState", SELF, "String")
            return self.compute(ops.STRCAT, "String", self.value("String", 0), self.constant("String"))
        if type_name == "Int" and roll < 0.67:
            self.code.emit(ops.ARRAY_GET, result := self.temp("Int"), name("list"), literal(rng.randrange(2)))
            return result
        op = rng.choice((ops.IADD, ops.ISUB, ops.IADD, ops.IMUL) if type_name == "Int" else (ops.FADD, ops.FSUB))
        return self.compute(op, type_name, self.value(type_name, depth - 1), self.value(type_name, 0))

    def question(self, type_name):
        roll = self.rng.random()
        if type_name == "Int" and roll < 0.3:
            return self.method("Show", self.variable("Message"), "Int", *[literal(0.0)] * 9)
        if type_name == "Int" and roll < 0.5:
            self.code.call("Utility", "RandomInt", literal(0), literal(4), dest=(result := self.temp("Int")))
            return result
        if type_name == "Int" and roll < 0.6:
            stage = self.method("GetStage", self.record("Quest"), "Int")
            return self.compute(ops.ISUB, "Int", stage, literal(STAGES[1])) if roll < 0.55 else stage
        if type_name in ("Int", "Float") and roll < 0.85:
            return self.method(
                "GetValueInt" if type_name == "Int" else "GetValue", self.record("GlobalVariable"), type_name
            )
        if type_name == "Bool" and roll < 0.25:
            return self.compute(ops.CAST, "Bool", self.variable("Actor"))
        if type_name == "Bool" and roll < 0.5:
            return self.compute(ops.CMP_EQ, "Bool", self.variable("Actor"), self.value("Actor", 0))
        if type_name == "Bool" and roll < 0.65:
            return self.method("GetStageDone", self.record("Quest"), "Bool", literal(self.rng.choice(STAGES)))
        return self.method(f"Ask{type_name}", self.variable("Actor"), type_name)

    def condition(self, depth):
        rng, roll = self.rng, self.rng.random()
        if roll < 0.3:
            result, done = self.compute(ops.CAST, "Bool", self.value("Bool", depth - 1)), Label()
            self.code.jump_if(result, rng.random() < 0.5, done)
            self.code.emit(ops.CAST, result, self.value("Bool", depth - 1))
            self.code.place(done)
            return result
        if roll < 0.42:
            return self.compute(ops.NOT, "Bool", self.value(rng.choice(SCALARS), depth - 1))
        kind = rng.choice(SCALARS)
        sides = [self.value(kind, depth - 1), self.constant(kind) if rng.random() < 0.85 else self.value(kind, 0)]
        op = rng.choice(COMPARISONS) if kind in ("Int", "Float") else ops.CMP_EQ
        return self.compute(op, "Bool", *(sides if rng.random() < 0.8 else sides[::-1]))

    def call(self, signature):
        return self.method(
            signature[0], SELF, signature[1], *(self.value(p.type, self.rng.randrange(2)) for p in signature[2])
        )

    def block(self, depth):
        for _ in range(self.rng.randrange(4) + (depth == 2)):
            self.temps, self.code.line = 0, self.code.line + 1
            self.statement(depth)

    def statement(self, depth):
        rng, code, roll = self.rng, self.code, self.rng.random()
        if roll < 0.3 and depth:
            done = Label()
            for _ in range(rng.choice((1, 1, 2, 3))):
                code.jump_if(self.value(rng.choice(("Bool", "Bool", "Bool", "Int")), 3), False, other := Label())
                self.block(depth - 1)
                code.jump(done)
                code.place(other)
            self.block(depth - 1)
            code.place(done)
        elif roll < 0.36 and depth:
            self.loop(depth)
        elif roll < 0.6:
            kind = rng.choice((*SCALARS, "Actor") if self.asks_game else SCALARS)
            target = self.variable(kind, writable=True)
            is_step = kind == "Int" and rng.random() < 0.4
            code.emit(
                ops.ASSIGN,
                target,
                self.compute(ops.IADD, kind, target, literal(1)) if is_step else self.value(kind, rng.randrange(3)),
            )
        elif roll < 0.72:
            code.call(
                "Debug",
                "Notification",
                f"line {code.line} of {self.signature[0]}" if rng.random() < 0.9 else self.value("String", 1),
            )
        elif roll < 0.82 and self.callable_ones[1:]:
            self.call(rng.choice(self.callable_ones[1:]))
        elif roll < 0.85 and self.changes_state:
            self.method("GotoState", SELF, "None", literal(rng.choice(("Busy", "busy", ""))))
        elif roll < 0.87:
            code.emit(ops.ARRAY_CREATE, name("list"), literal(2))
            code.emit(ops.ARRAY_SET, name("list"), literal(1), self.value("Int", 1))
        elif roll < 0.9 and depth < 2:
            code.emit(ops.RETURN, NONE if self.signature[1] == "None" else self.value(self.signature[1], 1))
        elif self.asks_game:
            self.effect()

    def effect(self):
        roll, gold = self.rng.random(), self.record("GlobalVariable")
        if roll < 0.3:
            kind = self.rng.choice(("Int", "Float"))
            self.method(
                "SetValueInt" if kind == "Int" else "SetValue", gold, "None", self.value(kind, self.rng.randrange(3))
            )
        elif roll < 0.4:
            self.method("Mod", gold, "Float", self.value("Float", 0))
        elif roll < 0.6:
            stage = literal(self.rng.choice(STAGES)) if roll < 0.57 else self.value("Int", 0)
            self.method("SetStage", self.record("Quest"), "Bool", stage)
        elif roll < 0.7:
            self.code.call("Utility", "Wait", self.value("Float", 0))
        else:
            self.method("Affect", self.variable("Actor"), "None", self.value(self.rng.choice(SCALARS), 2))

    def loop(self, depth):
        code, again, done = self.code, Label(), Label()
        kinds = ("count", "count", "poll", "poll", "count to an answer", "give up") if self.asks_game else ("count",)
        kind = self.rng.choice(kinds)
        counter = code.declare("count", "Int")
        code.emit(ops.ASSIGN, counter, literal(0))
        code.place(again)
        if kind != "poll":
            limit = self.question("Int") if kind == "count to an answer" else literal(3)
            code.jump_if(self.compute(ops.CMP_LT, "Bool", counter, limit), False, done)
        if kind in ("poll", "give up"):
            code.jump_if(self.question("Bool"), False, done)
        self.block(depth - 1)
        code.emit(ops.ASSIGN, counter, self.compute(ops.IADD, "Int", counter, literal(1)))
        code.jump(again)
        code.place(done)

    def bounded_recursion(self):
        code, done = self.code, Label()
        code.emit(ops.ASSIGN, name("v0"), self.compute(ops.IADD, "Int", name("v0"), literal(1)))
        code.jump_if(self.compute(ops.CMP_LT, "Bool", name("v0"), literal(3)), False, done)
        result = self.call(self.signature)
        if self.rng.random() < 0.7:
            code.emit(ops.RETURN, NONE if self.signature[1] == "None" else result)
        code.place(done)
