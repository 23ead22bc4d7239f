"""How a call's arguments reach a copy of the callee, or its own graph."""

from collections.abc import Iterable, Sequence

from ....bytecode.script import Function
from ....bytecode.values import Value
from ...build import written_by
from ...form.conditions import is_true
from ...form.operations import Op
from ...form.variables import Operand, Var
from ...program.scope import ScriptScope


def known_arguments(function: Function, params: Sequence[Var], args: Sequence[Operand]) -> tuple[Operand | None, ...]:
    """Each argument that the callee can use itself, so that nothing has to be assigned; None for the others."""
    has_variables = any(type(arg) is Var for arg in args)
    written = {str(value.data).lower() for value in written_by(function)} if has_variables else set()
    return tuple(
        arg if isinstance(arg, Value) or (declared.name.lower() not in written and _is_steady(arg, param)) else None
        for arg, param, declared in zip(args, params, function.params, strict=True)
    )


def _is_steady(arg: Var, param: Var) -> bool:
    """Whether it has the parameter's type, and nothing in the callee can change it."""
    is_callers = arg.is_local and arg.owner != param.owner and arg.storage != "sink"
    return (arg.is_fixed or is_callers) and arg.type.lower() == param.type.lower()


def assign_arguments(call: Op, pairs: Iterable[tuple[Var, Operand]], scope: ScriptScope) -> list[Op] | None:
    """None if an argument is a parameter that an earlier one has just overwritten."""
    assignments: list[Op] = []
    for param, arg in pairs:
        if any(earlier.dest is arg for earlier in assignments):
            return None
        if arg is not param:
            assignment = call.assign(param, scope.typed(arg, param) if isinstance(arg, Value) else arg)
            if type(arg) is Var and arg.type == param.type == "Bool":
                assignment.test = is_true(arg)
            assignments.append(assignment)
    return assignments
