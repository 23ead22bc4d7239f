"""What pexgraph says when it refuses or doubts something."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from .text import cells

JsonPath = tuple[str | int, ...]

_EXCERPT_WIDTH = 100


@dataclass(frozen=True, slots=True)
class Place:
    """Where something is. A text file has a line and column (from 1), JSON a path, a binary file an offset."""

    file: str = ""
    line: int | None = None
    column: int | None = None
    source_line: str | None = None
    path: JsonPath | None = None
    offset: int | None = None

    def __str__(self) -> str:
        if self.line is not None:
            return f"{self.file}:{self.line}" + (f":{self.column}" if self.column else "")
        if self.offset is not None:
            return f"{self.file}: byte {self.offset} (0x{self.offset:X})"
        if self.path is not None:
            return f"{self.file}: {format_path(self.path)}"
        return self.file


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One fault or doubt: its code, cause, place and remedy."""

    code: str
    message: str
    place: Place = Place()
    remedy: str = ""
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        where = f"{self.place}: " if self.place.file else ""
        lines = [printable(f"{where}{self.severity} {self.code}: {self.message}"), *_excerpt(self.place)]
        if self.remedy:
            lines.append(printable(f"  help: {self.remedy}"))
        return "\n".join(lines)


class PexgraphError(Exception):
    """An input was refused. `diagnostics` says why."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def refusal(code: str, message: str, place: Place | None = None, remedy: str = "") -> PexgraphError:
    return PexgraphError(Diagnostic(code, message, place or Place(), remedy))


def warning(code: str, message: str, place: Place | None = None, remedy: str = "") -> Diagnostic:
    return Diagnostic(code, message, place or Place(), remedy, "warning")


def unreadable(path: str, error: OSError) -> Diagnostic:
    return Diagnostic("FILE_UNREADABLE", f"cannot read this: {error.strerror}", Place(path), "check the path")


def nearest_spelling(word: str, choices: Iterable[str]) -> str | None:
    spellings = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(word.lower()[:_EXCERPT_WIDTH], spellings, n=1, cutoff=0.65)
    return spellings[nearest[0]] if nearest else None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A remedy that names the nearest choice, or "" if none is near."""
    nearest = nearest_spelling(word, choices)
    return "" if nearest is None else f"did you mean '{nearest}'?"


def format_path(path: JsonPath) -> str:
    steps = (
        f"[{step}]" if isinstance(step, int) else f".{step}" if step.isidentifier() else f'["{step}"]' for step in path
    )
    return "$" + "".join(steps)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """Spells out control characters, so that text from a file cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs", "Co") else c for c in text)


def _excerpt(place: Place) -> list[str]:
    if place.source_line is None:
        return []
    column = (place.column or 1) - 1
    start = max(0, column - _EXCERPT_WIDTH + 20)
    shown = place.source_line[start : start + _EXCERPT_WIDTH].replace("\t", " ")
    width = cells(printable(shown[: column - start]))
    return [f"  | {printable(shown).rstrip()}", f"  | {' ' * width}^"]
