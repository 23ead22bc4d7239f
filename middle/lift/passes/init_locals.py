"""Assigns what is read before it is written: flags keep their values between plays, and locals do not."""

from ...bytecode import opcodes as ops
from ...bytecode.values import NONE, Value
from ..form.operations import Compute
from ..unit import Unit


def init_locals(unit: Unit) -> None:
    """A parameter whose argument is a constant gets it here too."""
    params = {param.name.lower() for param in unit.function.params}
    names = (local.name.lower() for local in unit.function.locals)
    starts = {unit.variables[name]: NONE for name in names if name not in params}
    starts |= {var: arg for var, arg in zip(unit.params, unit.arguments.known, strict=True) if isinstance(arg, Value)}
    entry = unit.cfg.entry
    live = unit.liveness.before(entry)
    entry.ops += [
        Compute(ops.ASSIGN, var, [unit.scope.typed(value, var)], entry.line)
        for var, value in starts.items()
        if var in live
    ]
