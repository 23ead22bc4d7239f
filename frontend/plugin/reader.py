"""Reads plugins (.esp, .esm, .esl) as trees of groups and records."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import networkx as nx

from ...middle.bytecode.games import FALLOUT4, SKYRIM, STARFIELD
from ...middle.diagnostics import Diagnostic, PexgraphError, Place, refusal
from ...middle.limits import MAX_NESTING, MAX_PLUGIN_BYTES
from ...middle.plugin.extract import extract_records
from ...middle.plugin.forms import FULL, MEDIUM, SMALL, FormIds
from ...middle.plugin.records import Records
from ...middle.plugin.texts import Texts
from ...middle.plugin.tree import GROUP_HEADER, RECORD_HEADER, Group, Origin, Plugin, Record, damaged
from ..mapped import Bytes, mapped
from .strings import StringTables

_HEADER_SIZE = RECORD_HEADER.size  # a group's too
_LOCALISED = 0x80
_SMALL_FLAG, _MEDIUM_FLAG = 0x100, 0x400  # Starfield's
_LAST_SKYRIM_VERSION, _FIRST_STARFIELD_VERSION = 44, 500


def read_plugins(
    paths: Sequence[Path],
    encoding: str | None = None,
    language: str | None = None,
    warnings: list[Diagnostic] | None = None,
) -> Records:
    """What porting needs of them. Raises PexgraphError."""
    with closing(open_plugins(paths, encoding, language, warnings)) as plugins:
        return extract_records(plugins)


def open_plugins(
    paths: Sequence[Path],
    encoding: str | None = None,
    language: str | None = None,
    warnings: list[Diagnostic] | None = None,
) -> Generator[Plugin, None, None]:
    """In the order given, but each after its masters. A plugin's groups can be read until the next is asked for.

    `warnings` then gains those about the texts that were read from it. The language is English unless one is given, and
    the encoding the language's. Raises PexgraphError, and so does iterating a damaged group.
    """
    headers = {path.name.lower(): _read_header(path, encoding) for path in paths}
    for name in _load_order(headers):
        path, header, masters = headers[name]
        game = header.origin.game
        tables = StringTables(path, masters, language or ("english" if game is SKYRIM else "en"), encoding)
        texts = Texts(str(path), encoding, language, tables if header.flags & _LOCALISED else None)
        origin = Origin(str(path), game, _form_ids(headers[name], headers, encoding), texts)
        with mapped(path) as data:
            members = _Members(origin, data, _HEADER_SIZE + len(header.stored), len(data), depth=0)
            yield Plugin(replace(header, origin=origin), masters, members)
        if warnings is not None:
            warnings += texts.warnings()


def masters_of(path: Path, encoding: str | None = None) -> list[str]:
    """Raises PexgraphError."""
    return _read_header(path, encoding).masters


class _Header(NamedTuple):
    path: Path
    record: Record
    masters: list[str]

    @property
    def size(self) -> str:
        """Only Starfield's flags mean this."""
        flags = self.record.flags
        return SMALL if flags & _SMALL_FLAG else MEDIUM if flags & _MEDIUM_FLAG else FULL


def _read_header(path: Path, encoding: str | None) -> _Header:
    with mapped(path, MAX_PLUGIN_BYTES) as data:
        if data[:4] != b"TES4" or data[_HEADER_SIZE : _HEADER_SIZE + 4] != b"HEDR":
            message = "this is not a Skyrim, Fallout 4 or Starfield plugin" if len(data) else "the file is empty"
            raise refusal("PLUGIN_BAD_HEADER", message, Place(str(path), offset=0), "give an .esp, .esm or .esl file")
        kind, size, flags, raw_id, revision, version, spare = RECORD_HEADER.unpack_from(data)
        if _HEADER_SIZE + size > len(data):
            raise damaged(str(path), 0, "this TES4 record has more bytes than the file has left")
        stored = data[_HEADER_SIZE : _HEADER_SIZE + size]
    game = SKYRIM if version <= _LAST_SKYRIM_VERSION else FALLOUT4 if version < _FIRST_STARFIELD_VERSION else STARFIELD
    form_ids = FormIds(path.name.lower(), {}, is_starfield=False)  # no masters are known yet
    origin = Origin(str(path), game, form_ids, Texts(str(path), encoding))
    record = Record(origin, 0, kind, flags, raw_id, revision, version, spare, stored)
    return _Header(path, record, [record.string(value) for name, value in record.fields() if name == b"MAST"])


def _load_order(headers: dict[str, _Header]) -> Iterator[str]:
    needs: nx.DiGraph[str] = nx.DiGraph()
    needs.add_nodes_from(headers)
    for name, header in headers.items():
        needs.add_edges_from((name, master) for master in map(str.lower, header.masters) if master in headers)
    return nx.dfs_postorder_nodes(needs)  # a topological sort would fail on masters of each other


def _form_ids(header: _Header, given: dict[str, _Header], encoding: str | None) -> FormIds:
    name = header.path.name.lower()
    if header.record.origin.game is not STARFIELD:
        return FormIds(name, {FULL: [*map(str.lower, header.masters), name]}, is_starfield=False)
    by_size: dict[str, list[str]] = {FULL: [], MEDIUM: [], SMALL: []}
    for master in header.masters:
        found = given.get(master.lower())  # only a master's own header gives its size
        if not found and Path(master).name == master and master.isprintable():
            with suppress(PexgraphError):
                found = _read_header(header.path.parent / master, encoding)
        by_size[found.size if found else FULL].append(master.lower())
    by_size[header.size].append(name)
    return FormIds(name, by_size, is_starfield=True)


@dataclass(slots=True)
class _Members:
    """The records and groups that lie side by side in a stretch of an open file."""

    origin: Origin
    data: Bytes
    start: int
    end: int
    depth: int

    def __iter__(self) -> Iterator[Record | Group]:
        origin, data, at, end, unpack = self.origin, self.data, self.start, self.end, RECORD_HEADER.unpack_from
        while at < end:
            start = at + _HEADER_SIZE
            if start > end:
                raise self._overrun(at, start)
            kind, size, flags, raw_id, revision, version, spare = unpack(data, at)
            stop = at + size if kind == b"GRUP" else start + size
            if stop > end:
                raise self._overrun(at, stop)
            if kind == b"GRUP":
                yield self._group(at, stop)
            elif kind == b"\0\0\0\0":  # which would pass for empty records
                raise damaged(origin.file, at, "there are zeros in place of a record, as in an unfinished download")
            else:
                yield Record(origin, at, kind, flags, raw_id, revision, version, spare, data[start:stop])
            at = stop

    def _group(self, at: int, stop: int) -> Group:
        if stop < at + _HEADER_SIZE:
            raise damaged(self.origin.file, at, "this group is smaller than its own header")
        if self.depth >= MAX_NESTING:
            raise damaged(self.origin.file, at, f"groups are nested more than {MAX_NESTING} deep")
        _, _, label, kind, revision = GROUP_HEADER.unpack_from(self.data, at)
        members = _Members(self.origin, self.data, at + _HEADER_SIZE, stop, self.depth + 1)
        return Group(self.origin, label, kind, revision, members)

    def _overrun(self, at: int, stop: int) -> PexgraphError:
        if stop > len(self.data):
            message = f"the file is cut off: what starts here would end at byte {stop:,} of {len(self.data):,}"
        else:
            message = f"what starts here would end at byte {stop:,}, but its group ends at byte {self.end:,}"
        return damaged(self.origin.file, at, message)
