"""Builds conditions, and keeps them as short as it can."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar, cast

from ...graph.comparisons import BELOW, HOLDS, MIRRORED, OPPOSITES, STRICT
from .terms import WHOLE, BinaryOp, Condition, Constant, Expression, Flag, Group, Shown, Term, Test, calculate, joined

T = TypeVar("T")

_MAX_COMPARED = 200  # parts of a group, each with each


def compare(op: str, left: Term, right: Term) -> Condition:
    if isinstance(left, Constant):
        return HOLDS[op](left, right) if isinstance(right, Constant) else compare(MIRRORED[op], right, left)
    if isinstance(left, BinaryOp) and left.sign in "+-" and type(left.right) is int and type(right) is int:
        return compare(op, left.left, calculate("-" if left.sign == "+" else "+", right, left.right))
    if type(right) is bool and op == "ne":
        return Test("eq", left, not right)
    return HOLDS[op](0, 0) if left == right else Test(op, left, right)


def negate(condition: Condition) -> Condition:
    if isinstance(condition, bool):
        return not condition
    if isinstance(condition, Group):
        return Group(not condition.is_all, tuple(cast(Test | Group, negate(part)) for part in condition.parts))
    op, left, right = condition
    return Test(op, left, not right) if type(right) is bool else Test(OPPOSITES[op], left, right)


def implies(one: Test, other: Test) -> bool:
    if one.left != other.left:
        return False
    mine, theirs = one.right, other.right
    if not (isinstance(mine, Constant) and isinstance(theirs, Constant)):
        return one == other
    if one.op == "eq":
        return HOLDS[other.op](mine, theirs)
    if other.op == "ne":
        return not HOLDS[one.op](theirs, mine)
    if one.op == "ne" or other.op == "eq" or (one.op in BELOW) != (other.op in BELOW):
        return False
    return HOLDS[other.op](mine, theirs) or (mine == theirs and one.op in STRICT)


def all_of(*conditions: Condition) -> Condition:
    return _group(True, conditions)


def any_of(*conditions: Condition) -> Condition:
    return _group(False, conditions)


def either(condition: Condition, if_so: Condition, if_not: Condition) -> Condition:
    if if_so == if_not:
        return if_so
    return any_of(all_of(condition, if_so), all_of(negate(condition), if_not))


def terms_of(condition: Condition, is_all: bool = True) -> tuple[Test | Group, ...]:
    """Its conjuncts, or its disjuncts."""
    if isinstance(condition, Group) and condition.is_all == is_all:
        return condition.parts
    return () if isinstance(condition, bool) else (condition,)


def tests_in(condition: object) -> Iterator[Test]:
    if isinstance(condition, Test):
        yield condition
    elif isinstance(condition, Group):
        for part in condition.parts:
            yield from tests_in(part)


def size(condition: object) -> int:
    return sum(map(size, condition.parts)) if isinstance(condition, Group) else int(isinstance(condition, Test))


def depth(condition: Condition) -> int:
    return 1 + max(map(depth, condition.parts)) if isinstance(condition, Group) else 1


def with_tests(condition: Condition, change: Callable[[Test], Condition]) -> Condition:
    if isinstance(condition, Group):
        parts = [with_tests(part, change) for part in condition.parts]
        return condition if all(map(operator.is_, parts, condition.parts)) else _group(condition.is_all, parts)
    return change(condition) if isinstance(condition, Test) else condition


def decided(test: Test, known: Iterable[Test]) -> Condition:
    for fact in known:
        if fact.left != test.left:
            continue
        if implies(fact, test):
            return True
        if implies(fact, cast(Test, negate(test))):
            return False
    return test


def given(known: Condition, condition: Condition) -> Condition:
    """What is left to test where `known` holds."""
    facts = terms_of(known)
    if known is False or condition in facts:
        return known is not False
    tests = [fact for fact in facts if isinstance(fact, Test)]
    rest = all_of(*(part for part in terms_of(condition) if part not in facts), condition is not False)
    return with_tests(rest, lambda test: decided(test, tests))


def substitute(value: T, values: Mapping[Flag, Expression]) -> T:
    """In a term, a condition or a text. What does not change is the same object."""
    return cast(T, _substitute(value, values))


def _substitute(value: Any, values: Mapping[Flag, Any]) -> Any:
    kind = type(value)
    if kind is Flag:
        return values.get(value, value)
    if kind is Group:
        return with_tests(value, lambda test: _substitute(test, values))
    if kind is Test or kind is BinaryOp:
        left, right = _substitute(value.left, values), _substitute(value.right, values)
        if left is value.left and right is value.right:
            return value
        if kind is BinaryOp:
            return calculate(value.sign, left, 0 if value.sign == WHOLE else right)
        return (left if right else negate(left)) if type(right) is bool else compare(value.op, left, right)
    if kind is tuple and any(type(piece) is Shown for piece in value):
        return joined(*(p if type(p) is str else Shown(_substitute(p.value, values), p.decimals) for p in value))
    return value


def _group(is_all: bool, conditions: Iterable[Condition]) -> Condition:
    found: dict[Test | Group, None] = {}
    for condition in conditions:
        if isinstance(condition, bool):
            if condition is not is_all:
                return condition
        elif isinstance(condition, Group) and condition.is_all == is_all:
            found.update(dict.fromkeys(condition.parts))
        else:
            found[condition] = None
    parts = list(found)
    if len(parts) < 2:
        return parts[0] if parts else is_all
    if len({part.left for part in parts if isinstance(part, Test)}) == len(parts):  # none bears on another
        return Group(is_all, tuple(parts))
    # An `or` is simplified as the `and` of its opposites.
    tests = {at: p if is_all else cast(Test, negate(p)) for at, p in enumerate(parts) if isinstance(p, Test)}
    by_term: dict[Term, list[int]] = {}
    for at, test in tests.items():
        by_term.setdefault(test.left, []).append(at)
    dropped = set()
    for places in by_term.values():
        for at in places if 1 < len(places) < _MAX_COMPARED else ():
            outcome = decided(tests[at], (tests[other] for other in places if other != at and other not in dropped))
            if outcome is False:
                return not is_all
            if outcome is True:
                dropped.add(at)
    if len(tests) == len(parts):
        parts = [part for at, part in enumerate(parts) if at not in dropped]
        return Group(is_all, tuple(parts)) if len(parts) > 1 else parts[0]

    if not tests:
        return _factored(is_all, parts)

    def in_context(test: Test) -> Condition:
        return decided(test, (tests[at] for at in by_term[test.left])) if test.left in by_term else test

    reduced = [
        with_tests(part, in_context) if isinstance(part, Group) else part
        for at, part in enumerate(parts)
        if at not in dropped
    ]
    return _factored(is_all, parts) if reduced == parts else _group(is_all, reduced)


def _factored(is_all: bool, parts: list[Test | Group]) -> Condition:
    """`a and b or a and c` is `a and (b or c)`."""
    inner = [terms_of(part, not is_all) for part in parts]
    common = [term for term in inner[0] if all(term in terms for terms in inner)]
    if not common:
        return Group(is_all, tuple(parts))
    rests = (_group(not is_all, (term for term in terms if term not in common)) for terms in inner)
    return _group(not is_all, [*common, _group(is_all, rests)])
