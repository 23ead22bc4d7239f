"""The figures of a port. The command's summary, the report and the page all take them from here."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .status import Level, Status


class Tally(NamedTuple):
    """How many functions have each status."""

    all: Counter[Level]
    with_text: Counter[Level]
    empty: Counter[Level]

    def about_text(self) -> str:
        total = self.with_text.total()
        return (
            f"{_playing(self.with_text):,} of {total:,} functions that show text play"
            if total
            else "no function shows text"
        )

    def about_all(self) -> str:
        empty = f", {self.empty.total():,} of them empty" if self.empty else ""
        return f"{_playing(self.all):,} of {self.all.total():,} functions play in all{empty}"

    def __str__(self) -> str:
        return f"{self.about_text()}; {self.about_all()}"


def tally(functions: Iterable[Status]) -> Tally:
    """Give each function that its author wrote once, however many graphs it takes."""
    found = list(functions)
    return Tally(
        Counter(status.level for status in found),
        Counter(status.level for status in found if status.shows_text),
        Counter(status.level for status in found if status.is_empty),
    )


def _playing(levels: Counter[Level]) -> int:
    return levels.total() - levels["provider"]
