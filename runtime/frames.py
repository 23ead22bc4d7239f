"""A script as the interpreter looks things up in it, and one running call."""

from typing import Any

from ..middle.bytecode.script import Function, Property, ScriptObject, Site
from ..middle.bytecode.semantics import as_type, default
from ..middle.bytecode.values import NAME, Value, constant
from .objects import STATE_KEY, Instance, variable_key


class Class:
    """Keys are in lower case. `lineage` is this class and those of its ancestors that are loaded."""

    def __init__(self, script_object: ScriptObject, parent: "Class | None") -> None:
        self.object, self.name = script_object, script_object.name
        self.lineage: list[Class] = [self, *parent.lineage] if parent else [self]
        self.functions = {site.folded()[1:]: (site, function) for site, function in script_object.functions()}
        self.properties: dict[str, tuple[Class, Property]] = dict(parent.properties) if parent else {}
        self.properties |= {prop.name.lower(): (self, prop) for prop in script_object.properties}
        self.variables: dict[str, tuple[str, str]] = dict(parent.variables) if parent else {}  # (key, type)
        self.variables |= {v.name.lower(): (variable_key(self.name, v.name), v.type) for v in script_object.variables}
        self.variables[STATE_KEY] = (STATE_KEY, "String")
        self.auto_state: str = script_object.auto_state or (parent.auto_state if parent else "")
        self.defaults: dict[str, Any] = dict(parent.defaults) if parent else {}  # by key
        for variable in script_object.variables:
            self.defaults[variable_key(self.name, variable.name)] = as_type(constant(variable.default), variable.type)

    @property
    def base(self) -> str:
        """The nearest ancestor that is not loaded, such as Quest; "" if there is none."""
        return self.lineage[-1].object.parent


class Frame:
    def __init__(
        self, owner: Class, site: Site, function: Function, instance: Instance | None, args: list[Any]
    ) -> None:
        self.owner, self.instance, self.return_type = owner, instance, function.return_type
        self.dest: Value | None = None  # where the caller wants the result
        self.become(site, function, args)

    def become(self, site: Site, function: Function, args: list[Any]) -> None:
        """Starts on a function. After a tail call, the frame serves the callee."""
        self.site, self.function = site, function
        self.types = {name.lower(): type_name for name, type_name in (*function.locals, *function.params)}
        self.locals = {name: default(type_name) for name, type_name in self.types.items()}
        for param, value in zip(function.params, args, strict=False):
            self.locals[param.name.lower()] = as_type(value, param.type)
        self.at = 0

    def load(self, operand: Value) -> Any:
        if operand.kind != NAME:
            return constant(operand)
        key = operand.data.lower()
        if key in self.locals:
            return self.locals[key]
        if key == "self" or self.instance is None:
            return self.instance
        return self.instance.variables.get(self.owner.variables.get(key, (key,))[0])

    def store(self, operand: Value, value: Any) -> None:
        if operand.kind != NAME:
            return
        key = operand.data.lower()
        if key in self.locals:
            self.locals[key] = as_type(value, self.types[key])
        elif self.instance:
            # A variable of a parent that is not loaded has no known type.
            variable, type_name = self.owner.variables.get(key, (key, ""))
            self.instance.variables[variable] = as_type(value, type_name)

    def type_of(self, operand: Value) -> str:
        key = str(operand.data).lower()
        if operand.kind != NAME or key == "self":
            return self.owner.name if operand.kind == NAME else ""
        return self.types.get(key) or self.owner.variables.get(key, ("", ""))[1]
