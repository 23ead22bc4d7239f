"""Helps to read a record whose fields mean different things in different places."""

import struct
from collections.abc import Container, Iterable, Iterator

from ..conditions import Condition
from ..ctda import read_conditions
from ..forms import FormId
from ..texts import StringId
from ..tree import Field, Record

_STAGES = struct.Struct("<hh")

Conditions = tuple[Condition, ...]


class Fields:
    """A run of a record's fields. Where a name repeats, the first counts. Each method raises PexgraphError."""

    def __init__(self, record: Record, fields: Iterable[Field] | None = None) -> None:
        self.record = record
        self.items = [*(outside_components(record.fields()) if fields is None else fields)]
        self._first = dict(reversed(self.items))

    def __contains__(self, name: bytes) -> bool:
        return name in self._first

    def data(self, name: bytes) -> bytes:
        return self._first.get(name, b"")

    def each(self, name: bytes) -> list[bytes]:
        return [data for own, data in self.items if own == name]

    def number(self, name: bytes, start: int = 0, size: int = 4) -> int:
        return int.from_bytes(self.data(name)[start : start + size], "little")

    def string(self, name: bytes) -> str:
        return self.record.string(self.data(name))

    def text(self, name: bytes) -> str:
        return words_of(self.record.text(name, self._first[name])) if name in self else ""

    def link(self, name: bytes) -> FormId | None:
        return self.record.link(self._first[name]) if self.number(name) else None

    def links(self, name: bytes) -> list[FormId]:
        return [self.record.link(data) for data in self.each(name) if any(data[:4])]

    def stages(self, name: bytes) -> tuple[int, int]:
        """To set at something's start and at its end; -1 for none."""
        return self.record.unpack(_STAGES, self._first[name]) if name in self else (-1, -1)

    def conditions(self, quest: FormId | None) -> Conditions:
        return read_conditions(self.record, self.items, quest) if b"CTDA" in self else ()

    def split(self, starts: Container[bytes]) -> "tuple[Fields, list[Fields]]":
        """What comes before the first of `starts`, and the run that each of them begins."""
        runs: list[list[Field]] = [[]]
        for field in self.items:
            if field[0] in starts:
                runs.append([])
            runs[-1].append(field)
        head, *rest = (Fields(self.record, run) for run in runs)
        return head, rest

    def cut(self, starts: Container[bytes]) -> "tuple[Fields, Fields]":
        """In two, before the first of `starts`."""
        return self.cut_at(next((at for at, (name, _) in enumerate(self.items) if name in starts), len(self.items)))

    def cut_at(self, position: int) -> "tuple[Fields, Fields]":
        return Fields(self.record, self.items[:position]), Fields(self.record, self.items[position:])


def words_of(text: str | StringId) -> str:
    """A text that no string table has is named by its number, so that its place in the story is kept."""
    return f"(text {text.number} of the string tables)" if isinstance(text, StringId) else text.strip()


def outside_components(fields: Iterable[Field]) -> Iterator[Field]:
    """Starfield's components, each from a BFCB to a BFCE, reuse the names of a record's own fields."""
    in_component = False
    for name, data in fields:
        if in_component or name == b"BFCB":
            in_component = name != b"BFCE"
        else:
            yield name, data
