"""Says what is wrong with a line that the parser refused, and brings the parser to where it can take the next."""

from typing import NamedTuple

from lark import Token, UnexpectedToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

from ...middle.diagnostics import Diagnostic, did_you_mean, nearest_spelling
from .shapes import Shape, Shapes
from .source import PasSource
from .tree import Fault, Statement
from .words import LITERALS, BadWord, explain, shown

_PLACEHOLDERS = {"text": "STRING", "number": "INTEGER", "bit": "INTEGER"}  # a NAME does for any other operand


class _Block(NamedTuple):
    shape: Shape
    head: Token
    is_skipped: bool = False  # it is misplaced, so the parser does not see it


class RecoveringParser:
    """Lark's parser, which here takes any line. One that it refuses is mended, or dropped once it is reported."""

    def __init__(self, source: PasSource, parser: InteractiveParser, shapes: Shapes) -> None:
        self.source, self.parser, self.shapes = source, parser, shapes
        self.spellings = shapes.spellings
        self.skipped: list[_Block] = []  # a misplaced block, and those that are open in it

    def take_line(self, words: list[Token], ending: list[Token]) -> None:
        taken = 0 if self.skipped else self.offer(words + ending)
        if taken <= len(words):
            self.mend(words, ending, taken)

    def mend(self, words: list[Token], ending: list[Token], taken: int) -> None:
        """`taken` is how many of the line's tokens the parser has. A line gets one message about its words."""
        if not words:  # a comment or a blank, after a line that was dropped
            return
        head = words[0]
        is_reported = self.report_bad_word(words)
        if not taken:
            if head[0] == "." and head.type not in self.spellings:
                if not self.respell(head, is_reported):
                    return
                is_reported = True
            if not self.make_room(head, is_reported):
                return
            taken = self.offer(words if is_reported else words + ending)
            if taken > len(words):
                return
        shape = self.open_blocks(before=head)[-1].shape.holds.get(head.type)  # None for an end or an instruction
        missing = shape.operands[taken - 1 : shape.required] if shape else []
        fault = Fault(words[1:], None if is_reported else self.misfit(shape, words, taken))
        placeholders = [Token(_PLACEHOLDERS.get(operand, "NAME"), "") for operand in missing]
        self.feed(*placeholders, Token("FAULT", fault), *ending)

    def finish(self) -> Statement:
        if blocks := self.open_blocks()[1:]:
            self.close(blocks, "the end of the file")
        root: Statement = self.parser.feed_token(Token("$END", ""))
        return root

    def feed(self, *tokens: Token) -> None:
        for token in tokens:
            self.parser.feed_token(token)

    def offer(self, tokens: list[Token]) -> int:
        """How many of the tokens the parser takes, before the first that it refuses."""
        feed = self.parser.parser_state.feed_token
        for taken, token in enumerate(tokens):
            try:
                feed(token)
            except UnexpectedToken:
                return taken
        return len(tokens)

    def open_blocks(self, before: Token | None = None) -> list[_Block]:
        """From the file inwards. The parser's stack has a block's directives until the block is reduced."""
        blocks = [_Block(self.shapes.file, Token("START", ""))]
        for item in self.parser.parser_state.value_stack:
            if item is before:
                break
            if isinstance(item, Token):
                shape = blocks[-1].shape
                if item.type == shape.closer:
                    blocks.pop()
                elif (inner := shape.holds.get(item.type)) and inner.closer:
                    blocks.append(_Block(inner, item))
        return blocks + self.skipped

    def report_bad_word(self, words: list[Token]) -> bool:
        for word in words:
            is_first, spaces = word is words[0], len(word) - len(word.lstrip())
            if isinstance(word.value, BadWord) and not is_first:
                bad = word.value
            elif word.type in ("BAD_WORD", "INNER_DIRECTIVE") or (is_first and word.type in LITERALS):
                bad = explain(word.split()[0], self.source.rest_of_line(word), is_first)
            else:
                continue
            self.source.fault(bad.code, bad.message, word, bad.remedy, spaces + bad.offset)
            if "\n" in word:  # an unclosed string of Champollion's, which has taken the rest of the file
                self.source.raise_faults()
            return True
        return False

    def respell(self, head: Token, is_reported: bool) -> bool:
        """Going on as if a directive were spelled right keeps one slip from failing the lines after it."""
        block = self.open_blocks()[-1].shape
        fitting = {self.spellings[name]: name for name in (*block.holds, block.closer) if name in self.spellings}
        if not is_reported:
            self.source.fault("PAS_UNKNOWN", f"there is no directive {shown(head)}", head, did_you_mean(head, fitting))
        if meant := nearest_spelling(head, fitting):
            head.type = fitting[meant]
        return meant is not None

    def make_room(self, head: Token, is_reported: bool) -> bool:
        """Closes the blocks that stand in a statement's way. False if the line is to be dropped."""
        blocks = self.open_blocks()
        if head.type not in self.spellings:
            if blocks[-1].shape is not self.shapes.by_rule["code"] and not is_reported:
                self.report_outside_code(head)
            return False
        for depth, block in reversed([*enumerate(blocks)]):
            inner = block.shape.holds.get(head.type)
            if inner or head.type == block.shape.closer:
                if unclosed := blocks[depth + 1 :]:
                    self.close(unclosed, f"{self.spellings[head.type]} on line {head.line}")
                if block.is_skipped and not inner:
                    self.skipped.pop()
                elif block.is_skipped and inner and inner.closer:
                    self.skipped.append(_Block(inner, head, is_skipped=True))
                return not block.is_skipped
        self.skip_misplaced(head, blocks[-1].shape)
        return False

    def close(self, blocks: list[_Block], before: str) -> None:
        """Only the innermost is reported: the others may be open for the same reason."""
        shape, head, _ = blocks[-1]
        message = f"this {shape.directive} is not closed before {before}"
        self.source.fault("PAS_UNCLOSED", message, head, f"add {self.spellings[shape.closer]}")
        for block in reversed(blocks):
            if block.is_skipped:
                self.skipped.pop()
            else:
                self.feed(Token(block.shape.closer, ""), Token("NEWLINE", "\n"))

    def report_outside_code(self, head: Token) -> None:
        meant = f".{head.rstrip()}"
        dotted = [spelling for spelling in self.spellings.values() if spelling.lower() == meant.lower()]
        remedy = did_you_mean(meant, dotted) or "a comment starts with ;"
        self.source.fault("PAS_MISPLACED", "this is not a directive, and is outside .code", head, remedy)

    def skip_misplaced(self, head: Token, block: Shape) -> None:
        homes = self.shapes.homes(head.type)
        if not homes:
            ended = next(shape for shape in self.shapes.by_rule.values() if shape.closer == head.type)
            self.source.fault("PAS_MISPLACED", f"there is no open {ended.directive} to end", head)
            return
        names = " or ".join("no block" if home is self.shapes.file else home.directive for home in homes)
        message = f"{self.spellings[head.type]} cannot stand directly in {block.directive}"
        self.source.fault("PAS_MISPLACED", message, head, f"put it in {names}")
        if (shape := homes[0].holds[head.type]).closer:
            self.skipped.append(_Block(shape, head, is_skipped=True))

    def misfit(self, shape: Shape | None, words: list[Token], taken: int) -> Diagnostic | None:
        """Why well-formed words do not fit their statement, of which the parser took `taken`."""
        head, place = words[0], self.source.place
        if head.type == "LABEL":
            return Diagnostic("PAS_SYNTAX", "a label stands on a line of its own", place(words[1]))
        if head.type not in self.spellings:
            return Diagnostic("PAS_OPERANDS", f"{shown(words[taken])} is not a value", place(words[taken]))
        if shape is None:  # an end has no place in the tree for its words, so `fmt` would lose them
            self.source.fault("PAS_OPERANDS", f"{self.spellings[head.type]} takes nothing", words[1])
            return None
        usage, most = f"write {shape.usage}", len(shape.operands)
        if len(words) - 1 < shape.required:
            after = place(words[-1], len(words[-1].rstrip()))
            return Diagnostic("PAS_OPERANDS", f"{shape.directive} has too few operands", after, usage)
        if len(words) - 1 > most and not shape.modifiers:
            return Diagnostic("PAS_OPERANDS", f"{shape.directive} has too many operands", place(words[most + 1]), usage)
        word = words[taken]
        match shape.operands[taken - 1 : taken]:
            case ["text"]:
                return Diagnostic("PAS_OPERANDS", f"{shape.directive} takes a string", place(word), "put it in quotes")
            case ["number" | "bit"]:
                return Diagnostic("PAS_RANGE", f"{shown(word)} is not a whole number", place(word), usage)
            case [operand]:
                return Diagnostic("PAS_OPERANDS", f"{shown(word)} is not a {operand}", place(word), usage)
        return Diagnostic("PAS_OPERANDS", f"{shown(word)} cannot stand here", place(word), usage)
