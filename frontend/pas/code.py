"""Assembles a `.code` block: instructions, their jumps and their source lines."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lark import Token

from ...middle.bytecode.check import MAX_COMPARED
from ...middle.bytecode.opcodes import OPCODES, Opcode
from ...middle.bytecode.pas_syntax import MNEMONICS
from ...middle.bytecode.script import U16_MAX, Instruction
from ...middle.bytecode.values import INT, Value
from ...middle.diagnostics import count, did_you_mean
from .operands import Operands
from .tree import Comment, Statement
from .words import shown

_MAX_DIGITS = 9
_SPELLINGS = [op.mnemonic for op in OPCODES]


class _Label(NamedTuple):
    head: Token
    address: int


class CodeAssembler:
    def __init__(self, operands: Operands) -> None:
        self.operands, self.fault = operands, operands.source.fault
        self.labels: dict[str, _Label] = {}

    def instructions(self, block: Statement) -> Iterator[tuple[Statement, Instruction]]:
        listed: list[tuple[Statement, Opcode, int | None]] = []
        run = _line_run(block, None)
        for statement in block.body:
            if statement.rule == "label":
                self.define(statement, len(listed))
            elif op := self.opcode(statement):
                listed.append((statement, op, self.source_line(statement.comments[0], run)))
            if len(statement.comments) > 1:
                run = _line_run(statement, run)
        for address, (statement, op, line) in enumerate(listed):
            words = self.operands.words(statement)
            args = [*map(self.operands.value, words)]
            if op.is_jump:
                args[-1] = Value(INT, self.target(words[-1]) - address)
            yield statement, Instruction(op, tuple(args), line)

    def define(self, label: Statement, address: int) -> None:
        first = self.labels.setdefault(label.head.lower().removesuffix(":"), _Label(label.head, address)).head
        if first is not label.head:
            message = f"this label is already on line {first.line}"
            self.fault("PAS_LABEL_REPEATED", message, label.head, "rename one of them")
        self.operands.check(label)

    def opcode(self, statement: Statement) -> Opcode | None:
        """None if the instruction has a fault."""
        head, words = statement.head, statement.words
        if statement.fault:
            self.operands.check(statement)
            return None
        op = MNEMONICS.get(head.value.lower())
        if op is None:
            remedy = did_you_mean(head.value, _SPELLINGS) or "a label ends with a colon" * (not words)
            self.fault("PAS_UNKNOWN", f"there is no instruction {shown(head)}", head, remedy)
            return None
        fixed = len(op.slots)
        if len(words) == fixed or (op.rest and len(words) > fixed):
            return op
        wanted = f"{'at least ' * bool(op.rest)}{count(fixed, 'operand')}"
        message = f"{op.mnemonic} takes {wanted}, not {len(words)}"
        remedy = " ".join(["write", op.mnemonic, *op.slots, f"{op.rest}..." * bool(op.rest)]).rstrip()
        if len(words) > fixed:
            self.fault("PAS_OPERANDS", message, words[fixed], remedy)
        else:
            self.fault("PAS_OPERANDS", message, statement.last, remedy, len(statement.last.rstrip()))
        return None

    def source_line(self, comment: Comment | None, otherwise: int | None) -> int | None:
        if not comment or (token := comment.opening).type != "SOURCE_LINE":
            return otherwise
        digits, *_ = token[len(";@line") :].split(maxsplit=1) or [""]
        if digits.isdecimal() and len(digits) <= _MAX_DIGITS and int(digits) <= U16_MAX:
            return int(digits)
        self.fault("PAS_RANGE", f";@line takes a whole number from 0 to {U16_MAX:,}", token)
        return None

    def target(self, word: Token) -> int:
        if label := self.labels.get(word.value.lower()):
            return label.address
        remedy = (
            did_you_mean(word.value, islice(self.labels, MAX_COMPARED))
            or "add the label, with a colon, on a line before its instruction"
        )
        self.fault("PAS_LABEL_MISSING", f"this function has no label {shown(word)}", word, remedy)
        return 0


def _line_run(statement: Statement, run: int | None) -> int | None:
    """The source line that holds after the comments under a statement."""
    for comment in statement.comments[1:]:
        if comment and (token := comment.opening).type == "LINE_RUN":
            number = int(token.removeprefix("; line "))
            run = number if number <= U16_MAX else run
    return run
