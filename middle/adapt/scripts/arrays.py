"""Arrays and structs whose contents the plugin or the script itself gives."""

from functools import partial

from ...bytecode import opcodes as ops
from ...bytecode.opcodes import Opcode
from ...bytecode.semantics import default
from ..form.logic import all_of, negate
from ..form.terms import Condition, Constant
from .frame import Branch, Frame
from .slots import Slots
from .values import Array, OneOf, Slot, Unknown, Value, cases_of

_MAX_CASES, _MAX_LENGTH = 32, 1024
_FINDING = (ops.ARRAY_FIND, ops.ARRAY_RFIND, ops.ARRAY_FIND_STRUCT, ops.ARRAY_RFIND_STRUCT)


class Arrays:
    def __init__(self, slots: Slots) -> None:
        self.slots, self.operators = slots, slots.operators

    def run(self, frame: Frame, op: Opcode, args: list[Value], type_name: str) -> Value:
        """A struct's member is given by its name, in lower case."""
        if op is ops.STRUCT_CREATE:
            return Array({}, frame.depth)
        if op is ops.ARRAY_CREATE:
            if type(args[0]) is not int or args[0] > _MAX_LENGTH:
                return Unknown(("a list",), type_name)
            start = default(type_name.removesuffix("[]"))
            return Array(dict.fromkeys(range(args[0]), 0 if type(start) is float else start), frame.depth)
        return frame.each(args[0], lambda array: self._on(frame, op, array, args[1:], type_name), type_name or "none")

    def _on(self, frame: Frame, op: Opcode, array: Value, args: list[Value], type_name: str) -> Value:
        if array is None:
            return -1 if op in _FINDING else self.operators.cast(default(type_name), type_name)
        if type(array) is not Array:
            return Unknown((self.operators.describe(array), "length" if op is ops.ARRAY_LENGTH else "entry"), type_name)
        if op is ops.ARRAY_LENGTH:
            return len(array.items)
        if op is ops.ARRAY_GET or op is ops.STRUCT_GET:
            return self.element(array, args[0], type_name)
        if op in _FINDING:
            return self._find(op, array, args)
        if op is ops.ARRAY_SET or op is ops.STRUCT_SET:
            self._store(frame, array, *args)
        elif op is not ops.ARRAY_MATCH_STRUCTS:
            self._resize(frame, op, array, args)
        return Unknown(("a list",), type_name)

    def element(self, array: Array, index: Value, type_name: str) -> Value:
        if isinstance(index, Constant):
            item = array.items.get(index, default(type_name))  # type: ignore[arg-type]
            return self.operators.cast(self.slots.read(item) if type(item) is Slot else item, type_name)
        if not 0 < len(array.items) <= _MAX_CASES or type(index) is Unknown:
            return Unknown((array.slot.name if array.slot else "a list", "entry"), type_name)
        tests = {at: self.operators.compare("eq", index, at) for at in array.items}
        cases = [(test, self.element(array, at, type_name)) for at, test in tests.items()]
        return _one_of([*cases, (all_of(*map(negate, tests.values())), self.element(array, -1, type_name))])

    def _find(self, op: Opcode, array: Array, args: list[Value]) -> Value:
        *member, wanted, start = args
        is_forward = op in (ops.ARRAY_FIND, ops.ARRAY_FIND_STRUCT)
        places = range(len(array.items))
        if type(start) is int:
            places = places[max(start, 0) :] if is_forward else places[start::-1]
        cases: list[tuple[Condition, Value]] = []
        missed: Condition = True
        for at in places:
            item = self.element(array, at, "")
            if member and type(item) is Array:
                item = self.element(item, str(member[0]).lower(), "")
            if (found := self.operators.compare("eq", item, wanted)) is not False:
                cases.append((all_of(missed, found), at))
                missed = all_of(missed, negate(found))
            if missed is False:
                break
            if len(cases) > _MAX_CASES or type(wanted) is Unknown or type(start) is not int:
                return Unknown(("place of", self.operators.describe(wanted)), "int")
        return _one_of([*cases, (missed, -1)])

    def _store(self, frame: Frame, array: Array, index: Value, value: Value) -> None:
        if array.slot:
            self.slots.changes(array.slot, -1 if "#" in array.slot.type else len(array.items))
            slots = {at: item for at, item in array.items.items() if type(item) is Slot}
            if isinstance(index, Constant) or len(slots) <= _MAX_CASES:

                def store(slot: Slot) -> Value:
                    return frame.emit(*self.slots.write(slot, value))

                ways = [
                    Branch(self.operators.compare("eq", index, at), partial(store, slot)) for at, slot in slots.items()
                ]
                frame.branch([*ways, Branch(True, lambda: None)], "none")
            else:
                self.slots.changes(array.slot, -1)
            return
        array.version += 1
        if isinstance(index, int | str) and frame.depth <= array.depth:
            array.items[index] = frame.keep(value)
        else:
            doubtful = [index] if isinstance(index, int | str) else list(array.items)
            array.items.update((at, Unknown(("a list", f"entry {at}"))) for at in doubtful)

    def _resize(self, frame: Frame, op: Opcode, array: Array, args: list[Value]) -> None:
        items, numbers = list(array.items.values()), args if op is ops.ARRAY_REMOVE else args[1:]
        if array.slot:
            self.slots.changes(array.slot, -1)
            return
        if frame.depth > array.depth or not all(type(n) is int and 0 <= n <= _MAX_LENGTH for n in numbers):
            frame.gap("a list grows or shrinks in play, and is left as it was", matters=False)
            return
        if op is ops.ARRAY_ADD:
            items += [frame.keep(args[0])] * args[1]
        elif op is ops.ARRAY_INSERT:
            items.insert(args[1], frame.keep(args[0]))
        elif op is ops.ARRAY_REMOVE:
            del items[args[0] : args[0] + args[1]]
        else:
            del items[-1 if op is ops.ARRAY_REMOVE_LAST else 0 :]
        array.items, array.version = dict(enumerate(items)), array.version + 1


def _one_of(cases: list[tuple[Condition, Value]]) -> Value:
    flat = [
        (both, own)
        for condition, value in cases
        for inner, own in cases_of(value)
        if (both := all_of(condition, inner)) is not False
    ]
    return flat[0][1] if len(flat) == 1 else OneOf(tuple(flat))
