"""Measures a document against the budgets in its description. This comes before validation, so it trusts no shape."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from ...diagnostics import JsonPath
from ...json_data import unwritable
from ...validation import Fault, member
from .constraints import JsonSchema, Shape

if TYPE_CHECKING:
    from pydantic import GetJsonSchemaHandler
    from pydantic_core import CoreSchema


@dataclass(eq=False)
class Budget:
    """The most that an engine takes of `what`. Without a `measure`, it counts the items of a list or an object."""

    limit: int
    what: str
    remedy: str
    measure: Callable[[Any], int] | None = None
    message: str = "{amount:,} {what}, and the limit is {limit:,}"

    def __get_pydantic_json_schema__(self, schema: "CoreSchema", handler: "GetJsonSchemaHandler") -> JsonSchema:
        inner = handler(schema)
        if self.measure:
            return inner
        return inner | {"maxItems" if inner["type"] == "array" else "maxProperties": self.limit}


def overruns(shape: Shape, value: Any, path: JsonPath = ()) -> Iterator[Fault]:
    budgets, parts = _budgeted(shape)
    for budget in budgets:
        amount = budget.measure(value) if budget.measure else len(value) if type(value) is shape.type else 0
        if amount > budget.limit:
            yield Fault(path, budget.message.format(amount=amount, what=budget.what, limit=budget.limit), budget.remedy)
    if not parts:
        return
    if shape.union:
        if variant := parts.get(shape.union.tag(value)):
            yield from overruns(variant, value, path)
    elif shape.item:
        if type(value) is shape.type:
            own, variants = _budgeted(shape.item)
            union = None if own else shape.item.union
            for key, item in value.items() if shape.type is dict else enumerate(value):
                if not union or union.tag(item) in variants:  # most instructions have nothing to measure
                    yield from overruns(shape.item, item, (*path, key))
    elif type(value) is dict:
        for key, part in parts.items():
            if key in value:
                yield from overruns(part, value[key], (*path, key))


@cache
def _budgeted(shape: Shape) -> tuple[list[Budget], dict[Any, Shape]]:
    """Its own budgets, and its parts that have one somewhere. A union with a budget is measured as a whole."""
    budgets = shape.find(Budget)
    parts = {} if shape.union and budgets else {"item": shape.item} if shape.item else shape.parts
    return budgets, {key: part for key, part in parts.items() if any(_budgeted(part))}


def text_bytes(text: Any) -> int:
    if type(text) is list:
        text = "".join(member(run, "text", str) for run in text)
    return len(text.encode(errors="replace")) if type(text) is str else 0


def json_bytes(data: Any) -> int:
    """As the engine measures it, with JSON.stringify. Only its numbers differ from Python's."""
    if any(unwritable(data)):
        return 0
    numbers: list[str] = []
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    json.loads(text, parse_int=numbers.append, parse_float=numbers.append)
    return text_bytes(text) + sum(_javascript_length(float(number)) - len(number) for number in numbers)


def _javascript_length(number: float) -> int:
    """Of ECMAScript's Number::toString: the same digits as `repr`, with an exponent below 1e-6 and from 1e21."""
    mantissa, _, exponent = repr(abs(number)).removesuffix(".0").partition("e")
    power, digits = int(exponent or 0), len(mantissa.replace(".", ""))
    if not exponent:
        length = len(mantissa)
    elif -7 < power < 21:
        length = power + 1 if power > 0 else len("0.") - power - 1 + digits
    else:
        length = len(f"{mantissa}e{power:+}")
    return length + (number < 0)


def step_count(nodes: Any) -> int:
    return sum(len(member(node, "body", list)) for node in nodes.values()) if type(nodes) is dict else 0


def condition_depth(condition: Any) -> int:
    depth, level = 0, [condition]
    while level:
        groups = [part for part in level if type(part) is dict and "flag" not in part]
        level = [group["not"] for group in groups if "not" in group]
        level += [part for group in groups for key in ("all", "any") for part in member(group, key, list)]
        depth += 1
    return depth
