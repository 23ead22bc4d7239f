"""A .story file that has been parsed, and the faults found in its lines."""

from ...middle.diagnostics import Diagnostic, PexgraphError, Place
from ...middle.limits import MAX_FAULTS_PER_FILE
from ..utf8 import decode_utf8
from .syntax.indents import misleading_indents
from .syntax.parser import parse
from .syntax.tree import BadLine, Statement
from .syntax.words import LineFault


class StorySource:
    def __init__(self, data: bytes, file: str) -> None:
        self.file = file
        self.tree = parse(decode_utf8(data, file), MAX_FAULTS_PER_FILE)
        self.faults: list[Diagnostic] = []
        for graph in self.tree.graphs:
            for node in graph.nodes:
                for statement, fault in misleading_indents(node.body, self.tree.source):
                    self.refuse(statement, fault)

    def text_of(self, statement: Statement) -> str:
        return self.tree.source[statement.line.span.line - 1]

    def refuse(self, statement: Statement, fault: LineFault | BadLine) -> None:
        """Notes the fault. Raises PexgraphError once there are enough."""
        span = statement.line.span
        place = Place(self.file, span.line, max(fault.column, span.column), self.text_of(statement))
        self.faults.append(Diagnostic(fault.code, fault.message, place, fault.remedy))
        if len(self.faults) >= MAX_FAULTS_PER_FILE:
            self.raise_faults()

    def raise_faults(self) -> None:
        if self.faults:
            raise PexgraphError(*sorted(self.faults, key=lambda fault: fault.place.line or 0)[:MAX_FAULTS_PER_FILE])
