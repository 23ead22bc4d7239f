"""A .pas file's text, and the faults that are found in it."""

import codecs
import re
from typing import cast

from lark import Token

from ...middle import text
from ...middle.diagnostics import Diagnostic, PexgraphError, Place, refusal
from ...middle.limits import MAX_FAULTS_PER_FILE, MAX_LINE_LENGTH

# These tell what kind of file it is, which must be known before it is parsed.
_ASSEMBLY = re.compile(r"^[^\S\n]*+\.(?:info|objectTable)\b", re.I | re.M)
_PASCAL = re.compile(r"^[^\S\n]*+(?:unit[ \t]++[\w.]++[ \t]*+;|(?:begin|end[.;])[^\S\n]*+$)", re.I | re.M)
_CHAMPOLLION = re.compile(r"\.compileTime\s++\d++\s++;\d{4}-\d\d-\d\d \d\d:")
# A line up to its comment, which may be of any length: the layout note holds all of a script's strings.
_STATEMENT = r"""(?:[^;"`]++|"(?:[^"\\]++|\\.)*+"?|`(?:[^`\\]++|\\.)*+`?)*+"""


def _start(token: Token) -> int:
    return cast(int, token.start_pos)


class PasSource:
    """Raises PexgraphError for a file that is not assembly at all, and as soon as it has too many faults."""

    def __init__(self, data: bytes, file: str, encoding: str) -> None:
        self.file = file
        self.faults: list[Diagnostic] = []
        if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) or data[:8].count(0) >= 4:
            message = "this file is saved as UTF-16, or is not text"
            raise refusal("PAS_ENCODING", message, Place(file), "save it as UTF-8")
        self.encoding = "utf-8" if data.startswith(codecs.BOM_UTF8) else encoding
        self.text = _decode(data.removeprefix(codecs.BOM_UTF8), self.encoding) + "\n"  # so that every line ends
        if not _ASSEMBLY.search(self.text):
            raise self._not_assembly()
        self.is_champollion = _CHAMPOLLION.search(self.text) is not None
        if len(self.text) > MAX_LINE_LENGTH:
            self._refuse_long_statements()

    def _refuse_long_statements(self) -> None:
        """Before the lexer has cut one into words, which takes seconds."""
        for number, line in enumerate(self.text.split("\n"), 1):
            statement = re.match(_STATEMENT, line) if len(line) > MAX_LINE_LENGTH else None
            if statement and len(statement[0].rstrip()) > MAX_LINE_LENGTH:
                place = Place(self.file, number, len(line) - len(line.lstrip()) + 1, line)
                raise refusal(
                    "PAS_LIMIT", f"this line is longer than {MAX_LINE_LENGTH:,} characters", place, "split it up"
                )

    def _not_assembly(self) -> PexgraphError:
        if _PASCAL.search(self.text):
            message = "this is a Pascal script, such as xEdit runs, not Papyrus assembly"
            return refusal("PAS_PASCAL", message, Place(self.file), "leave it out")
        message = "the file is empty" if self.text.isspace() else "this is not Papyrus assembly: it has no .objectTable"
        return refusal("PAS_NOT_ASSEMBLY", message, Place(self.file), "give a file that a Papyrus compiler wrote")

    def rest_of_line(self, token: Token) -> str:
        return self.text[_start(token) : self.text.index("\n", _start(token))]

    def place(self, token: Token, offset: int = 0) -> Place:
        """`offset` counts from the token's start, and stops at the end of its line."""
        before = self.text[self.text.rfind("\n", 0, _start(token)) + 1 : _start(token)]
        rest = self.rest_of_line(token)
        return Place(self.file, token.line, len(before) + min(offset, len(rest)) + 1, before + rest)

    def last_place(self) -> Place:
        line = self.text[self.text.rfind("\n", 0, -1) + 1 : -1]
        return Place(self.file, self.text.count("\n"), 1, line)

    def fault(self, code: str, message: str, token: Token, remedy: str = "", offset: int = 0) -> None:
        self.report(Diagnostic(code, message, self.place(token, offset), remedy))

    def report(self, fault: Diagnostic) -> None:
        self.faults.append(fault)
        if len(self.faults) >= MAX_FAULTS_PER_FILE:
            self.raise_faults()

    def raise_faults(self) -> None:
        if self.faults:
            raise PexgraphError(*sorted(self.faults, key=lambda fault: fault.place.line or 0))


def _decode(data: bytes, encoding: str) -> str:
    data = data.replace(b"\r\n", b"\n") if b"\n" in data else data.replace(b"\r", b"\n")
    whole = text.decode(data, encoding)
    if text.has_undecoded(whole):  # then one line's bytes must not decide how another's are read
        return "\n".join(text.decode(line, encoding) for line in data.split(b"\n"))
    return whole
