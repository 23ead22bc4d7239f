"""A text's lines, and the way between the compiler's places in it and the client's."""

import re

from lsprotocol import types

from ..frontend.story.syntax.tree import Span

BOM = "\ufeff"

# Only these end a line, for the protocol as for the compiler. pygls also cuts at U+2028 and the like.
_LINE_END = re.compile(r"\r\n?|\n")
_CODE_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Text:
    """The compiler counts characters from 1, without a BOM. The client counts code units from 0."""

    def __init__(self, string: str, encoding: str) -> None:
        self.string = string
        self.lines = _LINE_END.split(string.removeprefix(BOM))
        self._mark = BOM * string.startswith(BOM)
        self._codec, self._width = _CODE_UNITS[encoding]

    @property
    def line_end(self) -> str:
        return first[0] if (first := _LINE_END.search(self.string)) else "\n"

    def line(self, number: int) -> str:
        return self.lines[number - 1] if number <= len(self.lines) else ""

    def position(self, line: int, column: int) -> types.Position:
        before = self._mark * (line == 1) + self.line(line)[: column - 1]
        return types.Position(line - 1, len(before.encode(self._codec, "replace")) // self._width)

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.line, span.column), self.position(span.end_line, span.end_column))

    def place(self, position: types.Position) -> tuple[int, int]:
        """The line and column. A position past the end of its line is at that end."""
        number, mark = position.line + 1, self._mark * (position.line == 0)
        before = (mark + self.line(number)).encode(self._codec, "replace")[: position.character * self._width]
        return number, len(before.decode(self._codec, "ignore").removeprefix(mark)) + 1

    def edited(self, edits: list[types.TextEdit]) -> str:
        """The edits are in order, and do not overlap."""
        starts = [len(self._mark), *(end.end() for end in _LINE_END.finditer(self.string))]

        def offset(position: types.Position) -> int:
            if position.line == position.character == 0:
                return 0
            line, column = self.place(position)
            return starts[line - 1] + column - 1 if line <= len(starts) else len(self.string)

        pieces, done = [], 0
        for edit in edits:
            pieces += [self.string[done : offset(edit.range.start)], edit.new_text]
            done = offset(edit.range.end)
        return "".join(pieces) + self.string[done:]
