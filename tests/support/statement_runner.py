"""Runs functions in a seeded game, as bytecode or as the trees that are recovered from it."""

from random import Random

from pexgraph import GameObject, Interpreter, PexgraphError
from pexgraph.middle.bytecode import opcodes as ops
from pexgraph.middle.bytecode.script import Instruction
from pexgraph.middle.bytecode.values import Value, name
from pexgraph.middle.decompile.scope import Scope, member_types
from pexgraph.middle.decompile.tree import AND, OR, STORES, Assign, If, Return, While

MOST_CALLS = 40


class Enough(Exception):
    pass


class Machine(Interpreter):
    """Notes every call of the game."""

    def __init__(self, script, seed):
        super().__init__([script], max_steps=20_000)
        self.rng, self.trace = Random(seed), []

    def ask_game(self, call):
        self.trace.append((call.function.lower(), repr(call.args)))
        if len(self.trace) == MOST_CALLS:
            raise Enough
        answers = {
            "int": (0, 1, 2, 10),
            "bool": (True, False),
            "float": (0.0, 0.5),
            "string": ("", "a"),
            "none": [None],
        }
        return self.rng.choice(answers.get(call.result_type.lower() or "none") or [GameObject(call.result_type, "it")])


class TreeMachine(Machine):
    """Only single operations are left to the interpreter."""

    def __init__(self, script, seed, recover):
        super().__init__(script, seed)
        members, self.trees = member_types(script.objects[0]), {}
        for _, function in script.functions():
            self.trees[id(function)] = recover(function, Scope.of(function, members))

    def advance(self, frame):
        tree = self.trees[id(frame.function)]
        if tree.state:
            frame.types[tree.state.name.lower()], frame.locals[tree.state.name.lower()] = "Int", 0
        return (self.block(frame, tree.body) or [None])[0]

    def block(self, frame, statements):
        """The result in a list, if it returns."""
        for statement in statements:
            self.count_step(frame)
            result = None
            if isinstance(statement, If):
                bodies = (arm.body for arm in statement.arms if self.value(frame, arm.condition))
                result = self.block(frame, next(bodies, statement.otherwise))
            elif isinstance(statement, While):
                while not result and self.value(frame, statement.condition):
                    self.count_step(frame)
                    result = self.block(frame, statement.body)
            else:
                value = self.value(frame, statement.value)
                if isinstance(statement, Assign):
                    frame.store(statement.target, value)
                result = [value] if isinstance(statement, Return) else None
            if result:
                return result
        return None

    def value(self, frame, expression):
        return frame.load(self.operand(frame, expression))

    def operand(self, frame, expression):
        if isinstance(expression, Value):
            return expression
        op, args = expression.op, list(expression.args)
        if op in (AND, OR):
            frame.store(
                result := self.cell(frame, "Bool"), (all if op is AND else any)(self.value(frame, arg) for arg in args)
            )
            return result
        late = {at: arg for at, arg in enumerate(args) if getattr(arg, "is_late", False)}
        for at in sorted(range(len(args)), key=lambda at: not (op in STORES and at == len(args) - 1)):
            args[at] = self.operand(frame, late[at].args[0] if at in late else args[at])
        for at, cast in late.items():
            args[at] = self.operate(frame, ops.CAST, [args[at]], cast.type)
        return self.operate(frame, op, args, expression.type)

    def operate(self, frame, op, args, type_name):
        result = self.cell(frame, type_name)
        if op.dest is not None:
            args.insert(op.dest, result)
        if callee := self.execute(frame, Instruction(op, tuple(args))):
            frame.store(result, self.run(callee))
        return result

    def cell(self, frame, type_name):
        key = f"cell {len(frame.locals)}"
        frame.types[key], frame.locals[key] = type_name or "None", None
        return name(key)


def behaviour(machine, function):
    """All that a call shows. Where a silent loop is stopped depends on how steps are counted, so that is left out."""
    instance = machine.new("Sample")
    for variable in machine.objects["sample"][1].variables:
        if variable.name.endswith("_var"):
            machine.set(instance, variable.name[2:-4], GameObject(variable.type, variable.name))
    machine.trace.clear()
    try:
        result = machine.call(instance, function.name, *(1 if p.type == "Int" else None for p in function.params))
    except Enough:
        result = "goes on"
    except PexgraphError:
        return "spins", [*machine.trace]
    return result, [*machine.trace], repr(instance.variables)
