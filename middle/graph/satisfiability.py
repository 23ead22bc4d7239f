"""Whether a condition can hold, found by trying the few values that its comparisons tell apart."""

import math
from collections.abc import Callable, Iterable, Mapping

from .conditions import flag_tests
from .expressions import Comparison
from .flags import holds
from .ir import Condition, FlagValue

# Given a flag and the values worth trying (None is "unset"), those that the flag can really have.
Narrow = Callable[[str, list[FlagValue | None]], Iterable[FlagValue | None]]

_MAX_FLAGS = 64
_MAX_WORK = 20_000  # comparisons evaluated; the problem is NP-complete, so past this the answer is "unknown"


def can_hold(condition: Condition, narrow: Narrow | None = None) -> bool | None:
    """Whether some flags make it true, or None where it is too large to tell."""
    if not (leaves := list(flag_tests(condition))):
        return None
    if "flag" in condition and narrow is None:
        return True
    constants: dict[str, list[FlagValue]] = {leaf["flag"]: [] for leaf in leaves}
    if len(constants) > _MAX_FLAGS:
        return None
    for leaf in leaves:
        if "value" in leaf:
            constants[leaf["flag"]].append(leaf["value"])
    samples = {flag: _samples(values) for flag, values in constants.items()}
    choices = [(flag, list(narrow(flag, values)) if narrow else values) for flag, values in samples.items()]
    pending: list[dict[str, FlagValue | None]] = [{}]
    for _ in range(_MAX_WORK // len(leaves)):
        if not pending:
            return False
        flags = pending.pop()
        verdict = partial_value(condition, flags)
        if verdict:
            return True
        if verdict is None:
            if len(flags) == len(choices):  # an expression decides
                return None
            flag, values = choices[len(flags)]
            pending += [{**flags, flag: value} for value in values]
    return None


def never_holds(condition: Condition) -> bool:
    """True only where that is certain."""
    return can_hold(condition) is False


def always_holds(condition: Condition) -> bool:
    """True only where that is certain."""
    return never_holds({"not": condition})


def _samples(constants: list[FlagValue]) -> list[FlagValue | None]:
    strings = sorted({value for value in constants if isinstance(value, str)})
    numbers: set[float] = set()
    for value in constants:
        if not isinstance(value, bool | str):
            numbers |= {value, math.nextafter(value, -math.inf), math.nextafter(value, math.inf)}
            numbers |= {math.ceil(value) - 1, math.floor(value) + 1}
    return [None, True, False, max(strings, default="") + "?", *strings, *sorted(numbers or {0})]


def partial_value(condition: Condition, flags: Mapping[str, FlagValue | None]) -> bool | None:
    """None where it depends on a flag that has no value in `flags` yet, or on an expression."""
    if isinstance(condition, Comparison):
        return None
    if "flag" in condition:
        flag = condition["flag"]
        if flag not in flags:
            return None
        value = flags[flag]
        return holds(condition, {} if value is None else {flag: value})
    if "not" in condition:
        inner = partial_value(condition["not"], flags)
        return None if inner is None else not inner
    deciding = "any" in condition
    result: bool | None = not deciding
    for part in condition["any" if deciding else "all"]:
        verdict = partial_value(part, flags)
        if verdict is deciding:
            return deciding
        if verdict is None:
            result = None
    return result
