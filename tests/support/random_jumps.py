"""Seeded random functions that no compiler would make: jumps to anywhere, and temporaries used in any order."""

from random import Random

from pexgraph.middle.bytecode import opcodes as ops
from pexgraph.middle.bytecode.games import FALLOUT4
from pexgraph.middle.bytecode.script import Function, Instruction, Script, ScriptObject, State, TypedName, Variable
from pexgraph.middle.bytecode.values import NONE, SELF, literal, name

TEMPORARIES = {"Int": ["::temp0", "::temp1", "::temp2"], "Bool": ["::temp3", "::temp4"], "String": ["::temp5"]}
LOCALS = {"Int": ["i"], "Bool": ["b"], "String": []}
MEMBERS = {"Int": ["count"], "Bool": ["flag"], "String": ["text"]}
CONSTANTS = {"Int": (0, 1, 2), "Bool": (True, False), "String": ("", "a")}


def random_jumps(seed, functions=4):
    rng = Random(seed)
    variables = [Variable(each, kind) for kind, names in MEMBERS.items() for each in names]
    # A call of it changes every member, which shows if one is read too early or too late.
    change = [
        Instruction(ops.IADD, (name("count"), name("count"), literal(1))),
        Instruction(ops.NOT, (name("flag"), name("flag"))),
        Instruction(ops.CAST, (name("text"), name("count"))),
        Instruction(ops.RETURN, (name("count"),)),
    ]
    own = [_Writer(rng).function(f"F{number}") for number in range(functions)]
    item = ScriptObject(
        "Sample", variables=variables, states=[State("", [*own, Function("Change", "Int", code=change)])]
    )
    return Script(FALLOUT4, FALLOUT4.version, [item], "Sample.psc")


class _Writer:
    def __init__(self, rng):
        self.rng, self.code = rng, []
        self.returns = rng.choice(("None", "Int"))
        self.jumpiness, self.backwardness = rng.choice((0, 0.15, 0.3, 0.45)), rng.choice((0, 0.15, 0.4))

    def function(self, title):
        rng, starts = self.rng, []
        for _ in range(rng.choice((3, 8, 15, 40))):
            starts.append(len(self.code))
            self.jump() if rng.random() < self.jumpiness else self.statement()
        code, end = [], len(self.code)
        for at, (op, args) in enumerate(self.code):
            if op.is_jump and len(args) < len(op.slots):
                targets = range(end + 1) if rng.random() < 0.2 else [*starts, end]
                ahead = [target for target in targets if target > at][: rng.choice((2, 5, 100))]
                args = (*args, literal(rng.choice(targets if rng.random() < self.backwardness else ahead) - at))
            code.append(Instruction(op, args, 1))
        declared = [TypedName(each, kind) for table in (TEMPORARIES, LOCALS) for kind in table for each in table[kind]]
        return Function(title, self.returns, [], [*declared, TypedName("::NoneVar", "None")], code)

    def emit(self, op, *args):
        self.code.append((op, args))

    def variable(self, kind):
        return name(self.rng.choice([*TEMPORARIES[kind] * 2, *LOCALS[kind], *MEMBERS[kind]]))

    def value(self, kind, depth=2):
        rng, roll, dest = self.rng, self.rng.random(), self.variable(kind)
        if not depth or roll < 0.25:
            return dest if rng.random() < 0.7 else literal(rng.choice(CONSTANTS[kind]))
        if roll < 0.35:
            self.emit(ops.ASSIGN, dest, self.value(kind, depth - 1))
        elif roll < 0.5 or kind == "String":
            self.emit(ops.CAST, dest, self.value(rng.choice([*CONSTANTS]), depth - 1))
        elif roll < 0.65 and kind == "Int":
            self.emit(ops.CALLMETHOD, name("Change"), SELF, dest)
        elif roll < 0.75:
            self.emit(ops.CALLSTATIC, name("World"), name(f"Ask{kind}"), dest)
        elif roll < 0.85 and kind == "Bool":
            self.emit(ops.CAST, dest, self.value(kind, depth - 1))
            self.emit(rng.choice((ops.JMPF, ops.JMPT)), dest)
            at = len(self.code) - 1
            self.emit(ops.CAST, dest, self.value(kind, depth - 1))
            self.code[at] = (self.code[at][0], (dest, literal(len(self.code) - at)))
        else:
            op = rng.choice((ops.IADD, ops.ISUB) if kind == "Int" else (ops.CMP_EQ, ops.CMP_LT))
            self.emit(op, dest, *self.operands(["Int", "Int"], depth - 1))
        return dest

    def operands(self, kinds, depth):
        """Worked out in any order, and some cast only after that."""
        order = self.rng.sample(range(len(kinds)), len(kinds)) if self.rng.random() < 0.3 else range(len(kinds))
        values = {at: self.value(kinds[at], depth) for at in order}
        for at in order:
            if self.rng.random() < 0.2:
                self.emit(ops.CAST, cast := self.variable(kinds[at]), values[at])
                values[at] = cast
        return [values[at] for at in range(len(kinds))]

    def statement(self):
        roll = self.rng.random()
        if roll < 0.7:
            args = self.operands(["Int", "Bool", "String"], 2) if roll < 0.4 else [literal(len(self.code))]
            self.emit(ops.CALLSTATIC, name("World"), name("Show" if roll < 0.4 else "Mark"), name("::NoneVar"), *args)
        elif roll < 0.93:
            self.value(self.rng.choice([*CONSTANTS]))
        else:
            self.emit(ops.RETURN, NONE if self.returns == "None" else self.value("Int", 1))

    def jump(self):
        roll = self.rng.random()
        if roll < 0.25:
            return self.emit(ops.JMP)
        if roll < 0.7:
            self.emit(ops.CALLSTATIC, name("World"), name("AskBool"), tested := self.variable("Bool"))
        else:
            tested = self.value("Bool")
        return self.emit(self.rng.choice((ops.JMPF, ops.JMPT)), tested)
