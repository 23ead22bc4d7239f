"""What a rich graph has beyond the IR, besides expressions.

It has the key `declarations`, even if there are none. Any step may have a `when`. An edge may lead to `graph#`, which
is that graph's entry. An option may have a `body`, and then has an edge's fields in the place of an `edge`. The steps
below have no namespace, so no extension can be taken for one.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Final, cast

from ..diagnostics import JsonPath
from ..graph import core
from ..graph.expressions import Arithmetic, Assignment, Bounds, Comparison, Expression, Fill, Read, Truth, parts_of
from ..graph.ir import FlagValue, Json
from ..names import shorten
from ..validation import member

IF: Final = "if"  # `branches`, each with a `body` and, but for the last, a `when`
GO: Final = "go"  # `edges`, which are tried at once. With none open, the play goes on
CALL: Final = "call"  # `to`, and perhaps an `id`
RETURN: Final = "return"
LABEL: Final = "label"  # does nothing, for a label with no instruction to stand on
VARY: Final = "vary"  # `mode`, `texts`, and perhaps a `speaker` and an `id`

VARY_MODES: Final = ("cycle", "sequence", "shuffle")
DECLARATIONS: Final = "declarations"
MARK: Final = "@-"  # in every name that is generated
TURN: Final = "turn"  # the purpose of a variation's flags
VISITS: Final = "visits"  # and of those that count a node's
ALWAYS: Final = "always"  # a generated flag that is true, for the conditions that are constant


class Block(list[Json]):
    """The steps of a branch or of an option."""


@dataclass(frozen=True, slots=True)
class Declaration:
    flag: str
    value: Expression
    bounds: tuple[Expression, Expression] | None = None
    is_constant: bool = False


@dataclass(frozen=True, slots=True)
class Variable:
    """A flag of one type: that of `start`, which it counts as while it is unset."""

    start: FlagValue
    bounds: Bounds | None = None
    is_declared: bool = True  # or generated. Any other only takes part in expressions


def is_rich(graph: Mapping[str, Any]) -> bool:
    return DECLARATIONS in graph


def declarations(graph: Mapping[str, Any]) -> list[Declaration]:
    return cast(list[Declaration], graph.get(DECLARATIONS, []))


def generated(namespace: str, name: str) -> str:
    """The id of a flag or graph that no author wrote."""
    return f"{namespace}:{MARK}{shorten(name)}"


def escaped(name: str) -> str:
    """As one piece of a generated name."""
    return name.replace("%", "%25").replace("/", "%2f")


def node_flag(purpose: str, graph_id: str, node: str, *rest: str) -> str:
    namespace, _, graph = graph_id.partition(":")
    return generated(namespace, "/".join([purpose, escaped(graph), escaped(node), *rest]))


def is_generated(qualified: str) -> bool:
    return qualified.partition(":")[2].startswith(MARK)


def is_visits(flag: str) -> bool:
    return flag.partition(":")[2].startswith(f"{MARK}{VISITS}/")


def is_turn(flag: str) -> bool:
    """Whether a variation remembers in it what it has shown."""
    return flag.partition(":")[2].startswith(f"{MARK}{TURN}/")


def tests_turn(condition: Any) -> bool:
    return isinstance(condition, dict) and is_turn(condition.get("flag", ""))


def written_node(node: str) -> str:
    """The author's node that this is, or is a part of."""
    return node.partition(MARK)[0] or node


def conditions_of(step: Mapping[str, Any]) -> Iterator[tuple[JsonPath, Any]]:
    """Those of a flat step."""
    if "when" in step:
        yield ("when",), step["when"]
    if step["op"] == core.JUMP_IF:
        yield ("args", "when"), step["args"]["when"]
    elif step["op"] == core.SET:
        for at, operation in enumerate(step["args"]["ops"]):
            if isinstance(operation, Assignment) and isinstance(operation.value, Truth):
                yield ("args", "ops", at, "value", "condition"), operation.value.condition


def is_increment(assignment: Assignment) -> bool:
    """Whether it adds a constant to its flag, which the IR can do in place."""
    match assignment.value:
        case Arithmetic("+" | "-", Read(flag), int()):
            return flag == assignment.flag
    return False


def needs_a_cut(op: str, data: Any) -> bool:
    """Whether a step with this in it has a block, or may have to leave its node in the IR."""
    return op in (IF, GO, CALL, RETURN, VARY) or any(
        isinstance(part, Block | Comparison | Fill)
        or (isinstance(part, Assignment) and not is_increment(part) and not isinstance(part.value, Truth))
        for part in parts_of(data)
    )


def blocks(step: Json) -> Iterator[tuple[JsonPath, Json]]:
    """Its branches, or its options that have a body."""
    if step["op"] in (IF, core.CHOICE):
        key = "branches" if step["op"] == IF else "options"
        for at, owner in enumerate(member(step.get("args"), key, list)):
            if type(owner) is dict and type(owner.get("body")) is Block:
                yield ("args", key, at), owner


def walk(body: list[Any], path: JsonPath = ()) -> Iterator[tuple[JsonPath, Json]]:
    """Each step, and then those inside it."""
    for at, step in enumerate(body):
        yield (*path, at), step
        for inner, owner in blocks(step) if step["op"] in (IF, core.CHOICE) else ():
            yield from walk(owner["body"], (*path, at, *inner, "body"))


def all_steps(graph: Mapping[str, Any]) -> Iterator[tuple[JsonPath, Json]]:
    for name, node in graph["nodes"].items():
        yield from walk(node["body"], ("nodes", name, "body"))
