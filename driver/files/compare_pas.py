"""Tells whether a .pas is the text of a .pex, whichever tool wrote it."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ..backend.pex import write_pex
from ..frontend.pas.reader import read_pas
from ..frontend.pas.source import PasSource
from ..frontend.pex import read_pex
from ..middle.bytecode.script import Function, Script, TypedName, Variable
from ..middle.bytecode.values import FLOAT, NAME, STRING, Value, bits_float


def first_difference(pas: bytes, pex: bytes, encoding: str) -> str | None:
    """Names a part that differs. The header, line numbers, order and the case of names do not count."""
    compiled = read_pex(pex, "", encoding)
    printed = read_pas(pas, "", encoding, compiled.game).script
    # Bethesda's assembler keeps one spelling of each string, so a text may take the capitals of a name.
    spellings = Counter(text.lower() for text in read_pex(write_pex(printed), "", encoding).layout.strings)
    view = _View({text for text, count in spellings.items() if count > 1}, PasSource(pas, "", encoding).is_champollion)
    in_pas, in_pex = ({name.lower(): (name, part) for name, part in view.parts(each)} for each in (printed, compiled))
    for key, (name, _) in (in_pex | in_pas).items():
        if key not in in_pas or key not in in_pex or in_pas[key][1] != in_pex[key][1]:
            return name
    return None


class _View:
    """A script's parts, as far as its text can say them."""

    def __init__(self, caseless: set[str], is_champollion: bool) -> None:
        self.caseless, self.is_champollion = caseless, is_champollion

    def parts(self, script: Script) -> Iterator[tuple[str, object]]:
        for item in script.objects:
            head = item.parent.lower(), item.auto_state.lower(), item.user_flags
            guards = sorted(guard.lower() for guard in item.guards)
            yield f"the declaration of {item.name}", (head, self._unless_lost(item.const, guards, item.doc))
            yield from ((f"the variable {variable.name}", self._variable(variable)) for variable in item.variables)
            for struct in () if self.is_champollion else item.structs:
                yield f"the struct {struct.name}", {each.name.lower(): self._variable(each) for each in struct.members}
            for prop in item.properties:
                shape = prop.type.lower(), prop.flags, (prop.auto_var or "").lower(), prop.user_flags
                yield f"the property {prop.name}", (shape, self._unless_lost(prop.doc))
            yield from ((str(site), self._function(function)) for site, function in item.functions())

    def _unless_lost(self, *facts: object) -> object:
        return () if self.is_champollion else facts

    def _variable(self, variable: Variable) -> object:
        default = self._value(variable.default)
        return variable.type.lower(), default, variable.user_flags, self._unless_lost(variable.const)

    def _function(self, function: Function) -> object:
        code = [(op.code, [*map(self._value, args)]) for op, args, _ in function.code]
        head = function.return_type.lower(), _lowered(function.params), function.user_flags
        return head, sorted(_lowered(function.locals)), code, self._unless_lost(function.flags, function.doc)

    def _value(self, value: Value) -> object:
        if value.kind == NAME or (value.kind == STRING and value.data.lower() in self.caseless):
            return value.kind, value.data.lower()
        if value.kind == FLOAT and self.is_champollion:
            return FLOAT, f"{bits_float(value.data):.9f}"
        return value


def _lowered(names: Iterable[TypedName]) -> list[tuple[str, str]]:
    return [(name.lower(), type_name.lower()) for name, type_name in names]
