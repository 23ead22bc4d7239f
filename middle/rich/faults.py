"""What linking refuses or doubts, each at its place in what the author wrote."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..diagnostics import Diagnostic, JsonPath, PexgraphError, warning
from ..graph.ir import Document
from ..limits import MAX_FAULTS_PER_FILE

KINDS = {bool: "true or false", int: "a whole number", float: "a fraction", str: "a string"}


class LinkFault(Exception):
    """Expansion leaves the path empty, for whoever knows the statement."""

    def __init__(self, code: str, path: JsonPath, message: str, remedy: str) -> None:
        super().__init__(message)
        self.code, self.path, self.message, self.remedy = code, path, message, remedy


@dataclass
class Findings:
    errors: list[Diagnostic] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)

    @contextmanager
    def noting(self, document: Document) -> Iterator[None]:
        """Notes a LinkFault, so that the next statement is checked too. Raises PexgraphError once there are enough."""
        try:
            yield
        except LinkFault as fault:
            self.errors.append(Diagnostic(fault.code, fault.message, document.place(*fault.path), fault.remedy))
            if len(self.errors) >= MAX_FAULTS_PER_FILE:
                self.raise_errors()

    def warn(self, code: str, document: Document, path: JsonPath, message: str, remedy: str) -> None:
        self.warnings.append(warning(code, message, document.place(*path), remedy))

    def raise_errors(self) -> None:
        if self.errors:
            raise PexgraphError(
                *sorted(self.errors, key=lambda error: (error.place.file, error.place.line or 0))
            ) from None


def short(qualified: str) -> str:
    """A flag or graph in a message, without its namespace."""
    return f"'{qualified.partition(':')[2][:80]}'"
