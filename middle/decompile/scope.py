"""The variables that a function sees. Keys are in lower case."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from ..bytecode.script import STATE, Function, Instruction, ScriptObject, TypedName
from ..bytecode.types import LITERAL_TYPES
from ..bytecode.values import NAME
from .tree import Expression, Operation


def member_types(owner: ScriptObject) -> dict[str, str]:
    return {variable.name.lower(): variable.type for variable in owner.variables} | {
        "self": owner.name,
        STATE.lower(): "String",
    }


def is_compilers_temporary(key: str) -> bool:
    return key.startswith("::temp") or key == "::nonevar"


class Scope:
    def __init__(
        self, own: Iterable[TypedName], members: Mapping[str, str], temporaries: Iterable[str], returns: str = "none"
    ) -> None:
        """`members` may also give the types of a graph's flags, by their ids."""
        self.returns = returns  # the function's type
        self.code: Sequence[Instruction] = ()  # set to trust its lines for what the author wrote as one statement
        self.own = {name.lower(): type_name for name, type_name in own}
        self.members, self.temporaries = members, set(temporaries)

    @classmethod
    def of(
        cls,
        function: Function,
        members: Mapping[str, str],
        is_temporary: Callable[[str], bool] = is_compilers_temporary,
    ) -> "Scope":
        keys = {local.name.lower() for local in function.locals} - {param.name.lower() for param in function.params}
        returns = function.return_type.lower()
        return cls((*function.locals, *function.params), members, filter(is_temporary, keys), returns)

    def type_of(self, expression: Expression) -> str:
        """As it was declared; "" if that is not known."""
        if isinstance(expression, Operation):
            return expression.type
        if expression.kind != NAME:
            return LITERAL_TYPES.get(expression.kind) or self.members.get(expression.data, "")
        key = expression.data.lower()
        return self.own.get(key) or self.members.get(key, "")

    def is_one_line(self, at: int, expression: Expression) -> bool:
        if not (self.code and isinstance(expression, Operation)):
            return False
        return self.code[at].line is not None and self.code[at].line == self.code[expression.at].line

    def is_steady(self, expression: Expression) -> bool:
        """Whether it is a constant, or a variable that no call can change."""
        if isinstance(expression, Operation):
            return False
        if expression.kind != NAME:
            return expression.kind in LITERAL_TYPES
        return (key := expression.data.lower()) in self.own or key == "self"
