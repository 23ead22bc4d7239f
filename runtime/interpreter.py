"""Runs Papyrus bytecode."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from ..middle.bytecode import opcodes as ops
from ..middle.bytecode.opcodes import Role
from ..middle.bytecode.script import (
    GETTER,
    GLOBAL,
    METHOD,
    NATIVE,
    SETTER,
    STATE_EVENTS,
    STATE_FUNCTIONS,
    Function,
    Instruction,
    Script,
    Site,
)
from ..middle.bytecode.semantics import CASTS, OPERATIONS, as_type, default, to_int, to_string
from ..middle.bytecode.values import constant
from ..middle.diagnostics import did_you_mean, refusal
from .arrays import COLLECTION_OPERATIONS, ScriptError, checked_length
from .frames import Class, Frame
from .objects import STATE_KEY, Array, GameObject, Instance, StructValue

MAX_STEPS = 50_000_000
MAX_DEPTH = 10_000
MAX_STRING_LENGTH = 1_000_000


class Call(NamedTuple):
    """A call of a function or of a property's accessor. `script` is the type that it was made on."""

    script: str
    function: str
    receiver: GameObject | None
    args: list[Any]
    result_type: str = ""
    kind: int = METHOD


class Interpreter:
    """`natives` maps `Script.Function`, or a bare `Function`, in any case, to what the game would do.

    A method's native gets the object first. A native with a script's name also replaces that script's own code.
    `errors` collects what the game would log before going on.
    """

    def __init__(
        self,
        scripts: Iterable[Script],
        natives: Mapping[str, Callable[..., Any]] | None = None,
        max_steps: int = MAX_STEPS,
    ) -> None:
        self.objects = {item.name.lower(): (script, item) for script in scripts for item in script.objects}
        self.natives = {name.lower(): native for name, native in (natives or {}).items()}
        self.max_steps, self.steps, self.depth = max_steps, 0, 0
        self.errors: list[str] = []
        self.classes: dict[str, Class] = {}

    def new(self, script: str, beside: Instance | None = None) -> Instance:
        """An instance with its default values. `beside` puts it on the same form as another."""
        found = self.find_class(script)
        if found is None:
            raise refusal(
                "RUN_NO_SCRIPT", f"the script {script} is not loaded", remedy=did_you_mean(script, self.objects)
            )
        instance = Instance(found.name, found.name, siblings=beside.siblings if beside else [])
        instance.siblings.append(instance)
        instance.variables.update(found.defaults | {STATE_KEY: found.auto_state})
        return instance

    def call(self, target: Instance | str, function: str, *args: Any) -> Any:
        """Calls a method of an instance, or a global function of the script with that name."""
        receiver = target if isinstance(target, Instance) else None
        return self._from_outside(Call(receiver.type if receiver else str(target), function, receiver, list(args)))

    def get(self, instance: Instance, property_name: str) -> Any:
        return self._from_outside(Call(instance.type, property_name, instance, [], kind=GETTER))

    def set(self, instance: Instance, property_name: str, value: Any) -> None:
        self._from_outside(Call(instance.type, property_name, instance, [value], kind=SETTER))

    def _from_outside(self, call: Call) -> Any:
        if not self.depth:
            self.steps = 0
        return self.complete(self.dispatch(call))

    def complete(self, outcome: Any) -> Any:
        return self.run(outcome) if isinstance(outcome, Frame) else outcome

    def find_class(self, script: str) -> Class | None:
        missing: dict[str, None] = {}
        key = script.lower()
        while key in self.objects and key not in self.classes and key not in missing:
            missing[key] = None
            key = self.objects[key][1].parent.lower()
        for key in reversed(missing):
            item = self.objects[key][1]
            self.classes[key] = Class(item, self.classes.get(item.parent.lower()))
        return self.classes.get(script.lower())

    def ask_game(self, call: Call) -> Any:
        """A call that no loaded code answers."""
        found = self.find_class(call.script)
        owners = [*(ancestor.name for ancestor in found.lineage), found.base] if found else [call.script]
        owners += [call.receiver.type] if call.receiver else []
        for key in (*(f"{owner}.{call.function}" for owner in owners), call.function):
            if native := self.natives.get(key.lower()):
                return native(*([call.receiver] if call.receiver else []), *call.args)
        remedy = "load its script, or supply it in `natives`"
        raise refusal("RUN_NO_FUNCTION", f"nothing provides {call.script}.{call.function}", remedy=remedy)

    def dispatch(self, call: Call, above: Class | None = None) -> Any:
        """The call's result, or a Frame that has still to run. `above` is the class whose parent is called."""
        instance = call.receiver if isinstance(call.receiver, Instance) else None
        found = self.find_class(instance.type if instance else call.script) if instance or not call.receiver else None
        if found is None or f"{found.name}.{call.function}".lower() in self.natives:
            return self.ask_game(call)
        lineage, key = above.lineage[1:] if above else found.lineage, call.function.lower()
        if instance and call.kind != METHOD and key in found.properties:
            owner, prop = found.properties[key]
            if prop.auto_var is not None:
                variable = owner.variables.get(prop.auto_var.lower(), (prop.auto_var.lower(),))[0]
                if call.kind == SETTER:
                    instance.variables[variable] = as_type(call.args[0], prop.type)
                return instance.variables.get(variable)
        current = str(instance.variables[STATE_KEY]).lower() if instance and call.kind == METHOD else ""
        for state in (current, "") if current else ("",):
            for owner in lineage:
                if target := owner.functions.get((state, key, call.kind)):
                    site, function = target
                    receiver = None if function.flags & GLOBAL else instance
                    if function.flags & NATIVE:
                        return self.ask_game(call._replace(receiver=receiver))
                    return self.enter(owner, site, function, receiver, call.args)
        if instance and call.kind == METHOD and key in (*STATE_FUNCTIONS, *STATE_EVENTS):
            return self._state_function(instance, key, call.args)
        return self.ask_game(call)

    def enter(self, owner: Class, site: Site, function: Function, instance: Instance | None, args: list[Any]) -> Frame:
        return Frame(owner, site, function, instance, args)

    def _state_function(self, instance: Instance, key: str, args: list[Any]) -> Any:
        """What scripts inherit from the game, which after Skyrim includes GetState and GotoState."""
        old = instance.variables[STATE_KEY]
        if key == "gotostate" and args:
            new = to_string(args[0])
            self.complete(self.dispatch(Call(instance.type, "OnEndState", instance, [new])))
            instance.variables[STATE_KEY] = new
            self.complete(self.dispatch(Call(instance.type, "OnBeginState", instance, [old])))
        return old if key == "getstate" else None

    def run(self, frame: Frame) -> Any:
        """Runs a call to its end. Calls that it makes go on a list, not on Python's stack."""
        stack, base = [frame], self.depth
        self.depth += MAX_DEPTH // 50  # whereas this call is on Python's
        try:
            while True:
                frame = stack[-1]
                if self.depth + len(stack) > MAX_DEPTH:
                    raise refusal("RUN_LIMIT", f"calls nest too deeply, in {frame.site}", remedy="end the recursion")
                result = self.advance(frame)
                if isinstance(result, Frame):
                    stack.append(result)
                    continue
                stack.pop()
                result = as_type(result, frame.return_type)
                if not stack:
                    return result
                if frame.dest is not None:
                    stack[-1].store(frame.dest, result)
        finally:
            self.depth = base

    def advance(self, frame: Frame) -> Any:
        """Runs until the function returns its result, or calls another, whose Frame this then returns."""
        code = frame.function.code
        while frame.at < len(code):
            self.count_step(frame)
            op, args, _ = instruction = code[frame.at]
            if op.is_jump:
                is_taken = op is ops.JMP or self.branch(frame, bool(frame.load(args[0]))) == (op is ops.JMPT)
                frame.at += args[-1].data if is_taken else 1
            elif op is ops.RETURN:
                return frame.load(args[0])
            else:
                frame.at += 1
                if callee := self.execute(frame, instruction):
                    return callee
        return None

    def count_step(self, frame: Frame) -> None:
        self.steps += 1
        if self.steps > self.max_steps:
            message = f"the script has run {self.max_steps:,} instructions and is still in {frame.site}"
            raise refusal("RUN_LIMIT", message, remedy="give the loop a way out")

    def branch(self, frame: Frame, truth: bool) -> bool:
        """Sees each conditional jump."""
        return truth

    def execute(self, frame: Frame, instruction: Instruction) -> Frame | None:
        """Any instruction but a jump or a return. Returns the Frame of a call that has still to run."""
        op, args, _ = instruction
        dest = None if op.dest is None else args[op.dest]
        values = [
            str(arg.data) if at < len(op.roles) and op.roles[at] is Role.NAME else frame.load(arg)
            for at, arg in enumerate(args)
            if at != op.dest
        ]
        try:
            if operation := OPERATIONS.get(op) or COLLECTION_OPERATIONS.get(op):
                result = operation(*values)
            else:
                result = self._special(frame, instruction, values, frame.type_of(dest) if dest else "")
        except (ScriptError, ZeroDivisionError) as error:
            self.errors.append(f"{frame.site}: {error}")
            result = None
        if isinstance(result, Frame):
            result.dest = dest
            return result
        if op is ops.STRCAT and len(result) > MAX_STRING_LENGTH:
            raise refusal("RUN_LIMIT", f"a string grows without end, in {frame.site}", remedy="give the loop a way out")
        if dest is not None:
            frame.store(dest, result)
        return None

    def _special(self, frame: Frame, instruction: Instruction, values: list[Any], dest_type: str) -> Any:
        op = instruction.op
        if op is ops.ASSIGN:
            return values[0]
        if op is ops.CAST:
            is_same_type = frame.type_of(instruction.args[1]).lower() == dest_type.lower()
            return values[0] if is_same_type and isinstance(values[0], list) else self.cast(values[0], dest_type)
        if op is ops.CALLSTATIC:
            return self.dispatch(Call(values[0], values[1], None, values[2:], dest_type))
        if op is ops.CALLPARENT:
            call = Call(frame.owner.object.parent, values[0], frame.instance, values[1:], dest_type)
            return self.dispatch(call, frame.owner)
        if op in (ops.CALLMETHOD, ops.PROPGET, ops.PROPSET):
            function, receiver, *args = values
            if not isinstance(receiver, GameObject):
                raise ScriptError(f"cannot use {function} on a None object")
            kind = METHOD if op is ops.CALLMETHOD else GETTER if op is ops.PROPGET else SETTER
            script = frame.type_of(instruction.args[1]) or receiver.type
            return self.dispatch(Call(script, function, receiver, args, dest_type, kind))
        if op is ops.ARRAY_CREATE:
            return Array([default(dest_type.removesuffix("[]"))] * checked_length(to_int(values[0])))
        if op is ops.STRUCT_CREATE:
            return self.new_struct(dest_type, frame.owner)
        if op is ops.IS:
            if values[1].lower() in CASTS:
                return type(values[0]) is type(default(values[1]))
            return self.cast(values[0], values[1]) is not None
        return op is ops.TRY_LOCK_GUARDS  # with one thread, a guard is always free

    def new_struct(self, type_name: str, user: Class | None = None) -> StructValue:
        script, _, struct_name = type_name.rpartition("#")
        owner = self.find_class(script) if script else user
        definitions = owner.object.structs if owner else []
        members = next((item.members for item in definitions if item.name.lower() == struct_name.lower()), [])
        return StructValue(type_name, {m.name.lower(): as_type(constant(m.default), m.type) for m in members})

    def cast(self, value: Any, type_name: str) -> Any:
        key = type_name.lower()
        if key in CASTS:
            return CASTS[key](value)
        if key in ("var", ""):
            return value
        if key.endswith("[]"):
            return Array(self.cast(item, key[:-2]) for item in value) if isinstance(value, list) else None
        if isinstance(value, Instance):
            for sibling in (value, *value.siblings):
                found = self.find_class(sibling.type)
                if found and key in (*(ancestor.name.lower() for ancestor in found.lineage), found.base.lower()):
                    return sibling
        if isinstance(value, GameObject):
            return value if self.can_be(value, type_name) else None
        return value if isinstance(value, StructValue) and "#" in key else None

    def can_be(self, value: GameObject, type_name: str) -> bool:
        """Only the game knows its own types, so a cast to one that is not loaded succeeds."""
        return value.type.lower() == type_name.lower() or not (
            isinstance(value, Instance) and self.find_class(type_name)
        )
