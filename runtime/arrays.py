"""The array and struct instructions. Each takes its operands' values, without `dest`, and returns the result."""

from collections.abc import Callable, Iterator
from typing import Any

from ..middle.bytecode import opcodes as ops
from ..middle.bytecode.opcodes import Opcode
from ..middle.bytecode.semantics import compare, to_int
from .objects import Array, StructValue

MAX_ARRAY_LENGTH = 1_000_000


class ScriptError(Exception):
    """What the game logs before it goes on, with the destination at its default."""


def _array(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise ScriptError("cannot use a None array")
    return value


def _index(array: Any, index: Any, past_end: int = 0) -> int:
    if not 0 <= to_int(index) < len(_array(array)) + past_end:
        raise ScriptError(f"array index {index} is out of range")
    return to_int(index)


def _members(struct: Any, member: str) -> dict[str, Any]:
    if not isinstance(struct, StructValue):
        raise ScriptError(f"cannot use {member} of a None struct")
    return struct.members


def checked_length(length: int) -> int:
    if not 0 <= length <= MAX_ARRAY_LENGTH:
        raise ScriptError(f"an array cannot have {length} elements")
    return length


def _matches(array: Any, member: Any, value: Any, start: Any, step: int) -> Iterator[int]:
    """A negative start counts from the end when searching backwards."""
    items, first = array if isinstance(array, list) else [], to_int(start)
    if step < 0:
        first = first + len(items) if first < 0 else min(first, len(items) - 1)
    for index in range(max(first, 0), len(items)) if step > 0 else range(first, -1, -1):
        item = items[index]
        if member is not None:
            if not isinstance(item, StructValue):
                continue
            item = item.members.get(str(member).lower())
        if compare(item, value) == 0:
            yield index


def _matching_structs(array: Any, member: Any, value: Any, start: Any, end: Any) -> Array:
    found = _matches(array, member, value, start, 1)
    return Array(array[index] for index in found if to_int(end) < 0 or index <= to_int(end))


def _set(array: Any, index: Any, value: Any) -> None:
    array[_index(array, index)] = value


def _add(array: Any, value: Any, count: Any) -> None:
    checked_length(len(_array(array)) + to_int(count))
    array.extend([value] * to_int(count))


def _remove(array: Any, index: Any, count: Any) -> None:
    del array[_index(array, index) : to_int(index) + max(0, to_int(count))]


def _set_member(struct: Any, member: str, value: Any) -> None:
    _members(struct, member)[member.lower()] = value


COLLECTION_OPERATIONS: dict[Opcode, Callable[..., Any]] = {
    ops.ARRAY_LENGTH: lambda array: len(array) if isinstance(array, list) else 0,
    ops.ARRAY_GET: lambda array, index: _array(array)[_index(array, index)],
    ops.ARRAY_SET: _set,
    ops.ARRAY_FIND: lambda array, value, start: next(_matches(array, None, value, start, 1), -1),
    ops.ARRAY_RFIND: lambda array, value, start: next(_matches(array, None, value, start, -1), -1),
    ops.ARRAY_FIND_STRUCT: lambda array, member, value, start: next(_matches(array, member, value, start, 1), -1),
    ops.ARRAY_RFIND_STRUCT: lambda array, member, value, start: next(_matches(array, member, value, start, -1), -1),
    ops.ARRAY_MATCH_STRUCTS: _matching_structs,
    ops.ARRAY_ADD: _add,
    ops.ARRAY_INSERT: lambda array, value, index: _array(array).insert(_index(array, index, 1), value),
    ops.ARRAY_REMOVE_LAST: lambda array: _remove(array, len(_array(array)) - 1, 1),
    ops.ARRAY_REMOVE: _remove,
    ops.ARRAY_CLEAR: lambda array: _array(array).clear(),
    ops.STRUCT_GET: lambda struct, member: _members(struct, member).get(member.lower()),
    ops.STRUCT_SET: _set_member,
}
