"""The names of variables, as source has them."""

from ...middle.bytecode.script import STATE, ScriptObject
from ...middle.bytecode.values import NAME, Value
from ...middle.decompile.scope import Scope
from ...middle.names import UniqueNames
from .library import Library
from .words import Warn, constant, identifier, legal, quoted

_STATE_WORD = "__state"  # as Fallout 4's ScriptObject names it


class Members:
    def __init__(self, item: ScriptObject, library: Library) -> None:
        self.item, self.library, self.types = item, library, library.members(item)
        self.properties = {prop.auto_var.lower(): prop.name for prop in item.properties if prop.auto_var}
        own = [variable.name for variable in item.variables if variable.name.lower() not in self.properties]
        names = UniqueNames(*(name for name in own if name == legal(name)), *self.properties.values(), separator="_")
        self.variables = {name.lower(): name if name == legal(name) else names.claim(legal(name)) for name in own}
        self.taken = {name.lower() for name in self.variables.values()}
        self.reserved = self.taken | {prop.name.lower() for prop in item.properties}  # which no local may be given

    def property_of(self, variable: str) -> str | None:
        """The auto property, perhaps a parent's, that keeps its value there."""
        key = variable.lower()
        is_inherited = key not in self.variables and key.startswith("::") and key.endswith("_var")
        return self.properties.get(key) or (variable[2:-4] if is_inherited else None)

    def name(self, variable: str, warn: Warn) -> str:
        key = variable.lower()
        if key == "self" or key in self.variables:
            return self.variables.get(key, key)
        if key == STATE.lower():
            if self.item.name.lower() != "scriptobject":
                warn(f"source cannot name the variable {STATE}, which is {_STATE_WORD} here")
            return _STATE_WORD
        warn(f"the variable {quoted(variable, warn)} is not declared")
        return legal(variable)


class Spellings(dict[Value, str]):
    """Of the variables and constants in one function. `own` has those of its parameters and locals."""

    def __init__(self, own: dict[str, str], scope: Scope, members: Members, warn: Warn) -> None:
        self.own, self.scope, self.members, self.warn = own, scope, members, warn
        self.hidden = {*map(str.lower, own.values()), *members.taken}

    def __missing__(self, value: Value) -> str:
        text = self[value] = self._variable(value.data) if value.kind == NAME else constant(value, self.warn)
        return text

    def _variable(self, variable: str) -> str:
        key = variable.lower()
        if key in self.own:
            return self.own[key]
        if key in self.scope.own:  # the result of a call that has none, or a temporary of dead code
            return "None" if self.scope.own[key].lower() == "none" else legal(variable)
        if prop := self.members.property_of(variable):
            return f"{'self.' * (prop.lower() in self.hidden)}{identifier(prop, self.warn)}"
        return self.members.name(variable, self.warn)
