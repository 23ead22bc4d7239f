"""Splits Papyrus assembly into lines, and nests them into blocks."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...middle import text
from ...middle.bytecode.pas_syntax import NOTE, stand_in
from ...middle.bytecode.values import STRING, Value
from ...middle.diagnostics import Diagnostic, PexgraphError, Place, did_you_mean, refusal
from ...middle.limits import MAX_FAULTS_PER_FILE, MAX_LINE_LENGTH
from .words import BadWord, Statement, Word, parse_statement

# What each block holds; "" is the file. A directive that is a key here opens a block, but for a group's .property.
_CONTENTS = {
    "": ".info .userFlagsRef .objectTable",
    ".info": ".source .modifyTime .compileTime .user .computer",
    ".userFlagsRef": ".flag",
    ".objectTable": ".object",
    ".object": ".userFlags .docString .autoState .structTable .variableTable .guardTable .propertyTable "
    ".propertyGroupTable .stateTable",
    ".structTable": ".struct",
    ".struct": ".variable",
    ".variableTable": ".variable",
    ".variable": ".userFlags .initialValue .docString",
    ".guardTable": ".guard",
    ".propertyTable": ".property",
    ".property": ".userFlags .docString .autoVar .function",
    ".propertyGroupTable": ".propertyGroup",
    ".propertyGroup": ".userFlags .docString .property",
    ".stateTable": ".state",
    ".state": ".function",
    ".function": ".userFlags .docString .return .paramTable .localTable .code",
    ".paramTable": ".param",
    ".localTable": ".local",
    ".code": "",
}
_ENDS = {block.lower(): f".end{block[1].upper()}{block[2:]}" for block in _CONTENTS if block}
_ALLOWED = {
    block.lower(): frozenset(f"{inner} {_ENDS.get(block.lower(), '')}".lower().split())
    for block, inner in _CONTENTS.items()
}
_CLOSES = {end.lower(): block for block, end in _ENDS.items()}
SPELLINGS = {name.lower(): name for name in (*" ".join(_CONTENTS.values()).split(), *_ENDS.values())}

_CODE = re.compile(r'(?:[^";`]++|"(?:[^"\\]++|\\.?)*+"?|`(?:[^`\\]++|\\.?)*+`?)*+')
_PASCAL = re.compile(r"^[^\S\n]*+(?:unit[ \t]++[\w.]++[ \t]*+;|(?:begin|end[.;])[^\S\n]*+$)", re.I | re.M)
_ASSEMBLY = re.compile(r"^[^\S\n]*+\.(?:info|objectTable)\b", re.I | re.M)
# Champollion is known by the date after its .compileTime. It escapes nothing in these strings, not even line breaks.
_CHAMPOLLION = re.compile(r"\.compileTime\s++\d++\s++;\d{4}-\d\d-\d\d \d\d:")
_UNESCAPED = re.compile(r'(\.(?:source|user|computer|docString))\s+"', re.I)
_STRING_END = re.compile(r'"\s*+(;[^"]*+)?$')
_NEXT_DIRECTIVE = re.compile(r"\s*+\.[A-Za-z]++")


@dataclass(slots=True)
class Line:
    number: int
    text: str
    code: str  # the statement as written
    comment: str  # with its semicolon
    head: str  # "" if there is no statement
    words: tuple[Word, ...] | None  # None if they could not be read
    depth: int = 0
    body: "Sequence[Line]" = ()  # the lines in the block that it opens
    overruled: tuple[Word, ...] | None = None  # the words as written, where a note has replaced them


_Stack = list[tuple[Line, list[Line]]]  # the open blocks, with their bodies


def _open(block: Line, stack: _Stack) -> None:
    stack.append((block, []))
    block.body = stack[-1][1]


class Source:
    """A file's lines. `root.body` nests those that say something. Faults gather in `faults`."""

    def __init__(self, data: bytes, file: str, encoding: str) -> None:
        self.file = file
        self.faults: list[Diagnostic] = []
        self.notes: list[Line] = []  # the lines with a game or layout note
        if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) or data[:8].count(0) >= 4:
            raise refusal(
                "PAS_ENCODING", "this file is saved as UTF-16, or is not text", Place(file), "save it as UTF-8"
            )
        self.encoding = "utf-8" if data.startswith(codecs.BOM_UTF8) else encoding
        self.lines = list(self.parse(self.decode(data.removeprefix(codecs.BOM_UTF8))))
        self.root = Line(1, "", "", "", "", ())
        self.nest()

    def place(self, line: Line, offset: int = 0) -> Place:
        """`offset` counts from the line's first word."""
        indent = len(line.text) - len(line.text.lstrip())
        return Place(self.file, line.number, min(indent + offset, len(line.text)) + 1, line.text)

    def fault(self, code: str, message: str, line: Line, offset: int = 0, remedy: str = "") -> None:
        self.faults.append(Diagnostic(code, message, self.place(line, offset), remedy))
        if len(self.faults) >= MAX_FAULTS_PER_FILE:
            self.raise_faults()

    def raise_faults(self) -> None:
        if self.faults:
            raise PexgraphError(*sorted(self.faults, key=lambda fault: fault.place.line or 0))

    def decode(self, data: bytes) -> list[str]:
        data = data.replace(b"\r\n", b"\n") if b"\n" in data else data.replace(b"\r", b"\n")
        whole = text.decode(data, self.encoding)
        if not _ASSEMBLY.search(whole):
            if _PASCAL.search(whole):
                message = "this is a Pascal script, such as xEdit runs, not Papyrus assembly"
                raise refusal("PAS_PASCAL", message, Place(self.file), "leave it out")
            message = "this is not Papyrus assembly: it has no .objectTable" if whole.strip() else "the file is empty"
            raise refusal("PAS_NOT_ASSEMBLY", message, Place(self.file), "give a file that a Papyrus compiler wrote")
        self.is_champollion = _CHAMPOLLION.search(whole) is not None
        if text.has_undecoded(whole):  # then one line's bytes must not decide how another's are read
            return [text.decode(line, self.encoding) for line in data.split(b"\n")]
        return whole.split("\n")

    def parse(self, texts: list[str]) -> Iterator[Line]:
        resume = 0
        for index, written in enumerate(texts):
            if index < resume:
                continue
            stripped = written.strip()
            if self.is_champollion and (start := _UNESCAPED.match(stripped)):
                line, resume = self.unescaped_string(texts, index, start)
                yield line
                continue
            end = _comment_start(stripped)
            line = Line(index + 1, written, stripped[:end].rstrip(), stripped[end:], "", ())
            if end > MAX_LINE_LENGTH:
                message = f"this line is longer than {MAX_LINE_LENGTH:,} characters"
                raise refusal("PAS_LIMIT", message, self.place(line), "split it up")
            if line.code:
                try:
                    line.head, line.words = parse_statement(line.code)
                except BadWord as bad:
                    self.fault(bad.code, bad.message, line, bad.offset, bad.remedy)
                    line.head, line.words = line.code.split(maxsplit=1)[0].lower(), None
            if NOTE in line.comment:
                self.note(line)
            yield line

    def unescaped_string(self, texts: list[str], index: int, start: re.Match[str]) -> tuple[Line, int]:
        """The string ends at a quote that ends the line before a directive. Also gives the index to go on from."""
        parts, last = [texts[index].lstrip()[start.end() :]], index
        for following in range(index + 1, len(texts)):
            directive = _NEXT_DIRECTIVE.match(texts[following])
            if (
                directive
                and directive[0].strip().lower() in SPELLINGS
                and (end := _STRING_END.search(parts[last - index]))
            ):
                string = "\n".join([*parts[: last - index], parts[last - index][: end.start()]])
                word = Word(f'"{string}"', Value(STRING, string), start.end() - 1)
                code, comment = f"{start[1]} {word.text}", (end[1] or "").rstrip()
                return Line(index + 1, texts[index], code, comment, start[1].lower(), (word,)), last + 1
            parts.append(texts[following])
            if texts[following].lstrip()[:1] not in ("", ";") or texts[following].rstrip().endswith('"'):
                last = following
        place = Place(self.file, index + 1, len(texts[index]), texts[index])
        raise PexgraphError(*self.faults, Diagnostic("PAS_SYNTAX", "this string has no closing quote", place))

    def note(self, line: Line) -> None:
        kind, _, rest = line.comment.partition(NOTE)[2].partition(" ")
        if kind in ("game", "layout"):
            self.notes.append(line)
        elif kind == "exact" and line.words is not None and (exact := _exact_statement(rest)):
            stand_ins = [shown for word in exact.words if (shown := stand_in(word.text))]
            if exact.head == line.head and stand_ins == [word.text for word in line.words]:
                offsets = [word.offset for word in line.words] + [0] * len(exact.words)
                line.overruled = line.words
                line.words = tuple(word._replace(offset=at) for word, at in zip(exact.words, offsets, strict=False))

    def nest(self) -> None:
        stack: _Stack = []
        _open(self.root, stack)
        for line in self.lines:
            block, body = stack[-1]
            line.depth = len(stack) - 1
            if line.head[:1] != ".":
                if block.head == ".code":
                    body.append(line)
                elif line.head and line.words is not None:
                    message = "this is not a directive, and is outside .code"
                    self.fault("PAS_MISPLACED", message, line, 0, _missing_dot(line.head))
            elif line.head in _ALLOWED[block.head] or self.recover(line, stack):
                block, body = stack[-1]
                if line.head in _CLOSES:
                    stack.pop()
                    line.depth -= 1
                    if line.words:
                        self.fault("PAS_OPERANDS", f"{SPELLINGS[line.head]} takes nothing", line, line.words[0].offset)
                else:
                    body.append(line)
                    if line.head in _ALLOWED and block.head != ".propertygroup":
                        _open(line, stack)
        if len(stack) > 1:
            self.unclosed(stack[-1][0], "the end of the file")

    def recover(self, line: Line, stack: _Stack) -> bool:
        """Reports a directive that the open block cannot hold. True if it, or the stack, could be mended to fit."""
        head, block = line.head, stack[-1][0]
        if head not in SPELLINGS:
            remedy = did_you_mean(head, sorted(SPELLINGS[name] for name in _ALLOWED[block.head]))
            if line.words is not None:
                self.fault("PAS_UNKNOWN", f"there is no directive {line.code.split()[0][:40]}", line, 0, remedy)
            if remedy:  # going on as if it were spelled right keeps one slip from failing the lines after it
                line.head, line.words = remedy.split("'")[1].lower(), None
            return bool(remedy)
        for depth in reversed(range(len(stack))):
            if head in _ALLOWED[stack[depth][0].head]:
                self.unclosed(block, f"{SPELLINGS[head]} on line {line.number}")
                del stack[depth + 1 :]
                return True
        if head in _CLOSES:
            self.fault("PAS_MISPLACED", f"there is no open {SPELLINGS[_CLOSES[head]]} to end", line)
            return False
        homes = " or ".join(SPELLINGS.get(name, "no block") for name, inner in _ALLOWED.items() if head in inner)
        message = f"{SPELLINGS[head]} cannot stand directly in {SPELLINGS.get(block.head, 'the file')}"
        self.fault("PAS_MISPLACED", message, line, 0, f"put it in {homes}")
        if head in _ALLOWED:
            _open(line, stack)
        return False

    def unclosed(self, block: Line, before: str) -> None:
        message = f"this {SPELLINGS[block.head]} is not closed before {before}"
        self.fault("PAS_UNCLOSED", message, block, 0, f"add {_ENDS[block.head]}")


def _comment_start(line: str) -> int:
    if ('"' in line or "`" in line) and (code := _CODE.match(line)):
        return code.end()
    return len(line.partition(";")[0])


def _exact_statement(note: str) -> Statement | None:
    code = note[: _comment_start(note)]
    try:
        return parse_statement(code) if 0 < len(code) <= MAX_LINE_LENGTH else None
    except BadWord:
        return None


def _missing_dot(head: str) -> str:
    return f"did you mean '{SPELLINGS['.' + head]}'?" if "." + head in SPELLINGS else "a comment starts with ;"
