"""Walks over the parts of a condition."""

from collections.abc import Callable, Iterator
from typing import Any

from ..diagnostics import JsonPath
from .expressions import Comparison
from .ir import Condition, Json


def flag_tests(condition: Condition) -> Iterator[Condition]:
    """The leaves that test a flag against a constant."""
    if isinstance(condition, Comparison):
        return
    if "flag" in condition:
        yield condition
    else:
        for part in [condition["not"]] if "not" in condition else condition.get("all") or condition["any"]:
            yield from flag_tests(part)


def subconditions(path: JsonPath, condition: Condition) -> Iterator[tuple[JsonPath, Condition]]:
    """A condition and all those inside it, but for comparisons of expressions."""
    if isinstance(condition, Comparison):
        return
    yield path, condition
    if "not" in condition:
        yield from subconditions((*path, "not"), condition["not"])
    for key in ("all", "any"):
        for at, part in enumerate(condition.get(key, ())):
            yield from subconditions((*path, key, at), part)


def leaves_of(path: JsonPath, condition: Condition) -> Iterator[tuple[JsonPath, Condition]]:
    """`flag_tests`, each with its path."""
    return ((at, part) for at, part in subconditions(path, condition) if "flag" in part)


def pushed_down(
    condition: Any, truth: bool, leaf: Callable[[Any, bool], Json], group: Callable[[str, list[Json]], Json]
) -> Json:
    """One that holds if the condition comes out as `truth`. An engine need accept `not` only around a test."""
    if isinstance(condition, Comparison) or "flag" in condition:
        return leaf(condition, truth)
    ((key, inner),) = condition.items()
    if key == "not":
        return pushed_down(inner, not truth, leaf, group)
    return group("all" if (key == "all") == truth else "any", [pushed_down(part, truth, leaf, group) for part in inner])


def negated(condition: Any) -> Json:
    return pushed_down(
        condition, False, lambda test, truth: test if truth else {"not": test}, lambda key, parts: {key: parts}
    )
