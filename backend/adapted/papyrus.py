"""The Papyrus that an adapted story's comments quote."""

from collections.abc import Iterable

from ...middle.adapt.form.statements import Source
from ...middle.bytecode.script import ScriptObject
from ...middle.decompile.tree import Assign, Evaluate, Return
from ..psc.body import BodyPrinter
from ..psc.expressions import ExpressionPrinter
from ..psc.library import Library, head_of
from ..psc.members import Members

_LONGEST = 160


class Quoter:
    def __init__(self, scripts: Iterable[ScriptObject]) -> None:
        self.library = Library(map(head_of, scripts))
        self._members: dict[int, Members] = {}
        self._printers: dict[int, ExpressionPrinter] = {}

    def quote(self, source: Source) -> str:
        if id(source.function) not in self._printers:
            if id(source.script) not in self._members:
                self._members[id(source.script)] = Members(source.script, self.library)
            body = BodyPrinter(source.function, self._members[id(source.script)], lambda message: None)
            self._printers[id(source.function)] = body.expressions
        printer, code = self._printers[id(source.function)], source.code
        text = printer.statement(code) if isinstance(code, Assign | Evaluate | Return) else printer.condition(code)
        return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"
