"""An output folder's `.pexgraph`: its record, bases and conflict copies."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from ... import deferred
from ...middle.diagnostics import Diagnostic, PexgraphError, Place, refusal, warning
from ...middle.limits import MAX_TEXT_FILE_BYTES
from ...middle.names import CONFLICTS_FOLDER, GRAPHS_FOLDER, RECORD_FOLDER, SIDECARS_FOLDER
from ..disk import files_below, read_file
from ..output import Output, Staged
from .model import (
    BASES,
    DIGEST,
    PENDING,
    RECORD,
    Entry,
    Record,
    Version,
    digest,
    is_target,
    unbundle,
    write_record,
)


class RecordFolder:
    """Raises PexgraphError for one that cannot be used."""

    def __init__(self, output: Output, warnings: list[Diagnostic]) -> None:
        self.output = output
        self._texts = lru_cache(maxsize=4)(self._read_bundle)
        self._refuse_links()
        self.record = self._load(RECORD, warnings) if output.has(RECORD) else Record(unknown=self._release_1_files())
        if output.has(PENDING):  # the last run was stopped while it moved files
            self.adopt(self._load(PENDING, []).entries.items())
            self.save(self.record)

    def _refuse_links(self) -> None:
        top = self.output.path(RECORD_FOLDER)
        real = os.path.join(os.path.realpath(self.output.root), RECORD_FOLDER)
        below = (os.path.join(folder, name) for folder, names, _ in os.walk(top) for name in names)
        for path in (top, *below) if os.path.lexists(top) else ():
            if not Path(os.path.realpath(path)).is_relative_to(real):
                message = "this link leads out of the folder where pexgraph keeps its record"
                raise refusal("FILE_UNWRITABLE", message, Place(path), "remove the link")

    def _load(self, target: str, warnings: list[Diagnostic]) -> Record:
        try:
            return deferred.read_record(self.read(target), self.output.path(target))
        except ValueError as error:
            message = f"the record is damaged ({error}), so every file that differs is taken to be yours"
            remedy = "a new record is begun; --force replaces such files, and backs them up"
            warnings.append(warning("PACK_RECORD_DAMAGED", message, Place(self.output.path(target)), remedy))
            return Record()

    def _release_1_files(self) -> set[str]:
        """The files that release 1, which kept no record, may have written."""
        root = self.output.root
        found = [*files_below(root, GRAPHS_FOLDER), *files_below(root, SIDECARS_FOLDER)]
        # Any other .pas may as well have been written by hand.
        found += (name for name in os.listdir(root) if re.fullmatch(r"porting-report\..*|PexGraph.*\.pas", name))
        return set(filter(is_target, found))

    def read(self, target: str) -> bytes:
        return read_file(self.output.path(target), MAX_TEXT_FILE_BYTES)

    def digest_of(self, target: str) -> str | None:
        return digest(self.read(target)) if self.output.has(target) else None

    def text(self, version: Version | None) -> bytes | None:
        """None where the copy has been lost."""
        return self._texts(version.bundle).get(version.digest) if version else None

    def _read_bundle(self, name: str) -> dict[str, bytes]:
        return unbundle(self.read(f"{BASES}/{name}")) if self.output.has(f"{BASES}/{name}") else {}

    def adopt(self, entries: Iterable[tuple[str, Entry | None]]) -> None:
        """Of the entries of work that was cut short, records those whose files did arrive."""
        for target, entry in entries:
            try:
                if entry and entry != self.record.entries.get(target) and self._has_arrived(target, entry):
                    self.record.entries[target] = entry
                    self.record.unknown.discard(target)
            except PexgraphError:
                continue  # a file that cannot be read is reported when it is next wanted

    def _has_arrived(self, target: str, entry: Entry) -> bool:
        if entry.offered:
            return self.digest_of(f"{CONFLICTS_FOLDER}/{target}") == entry.offered.digest
        return self.digest_of(target) == (entry.merged or (entry.base.digest if entry.base else ""))

    def begin(self, record: Record) -> None:
        """Comes before the first change, so that a later run can tell our new files from the user's."""
        self.output.move_in([self.output.staging.stage(PENDING, write_record(record))])

    def commit(self) -> None:
        """What was begun has all been done."""
        self.output.move_in([Staged(RECORD, self.output.path(PENDING))])

    def save(self, record: Record) -> None:
        self.output.move_in([self.output.staging.stage(RECORD, write_record(record))])
        self.output.remove(PENDING)

    def remove_unused_bases(self, record: Record) -> None:
        used = record.bundles()
        for target in files_below(self.output.root, BASES):
            if DIGEST.fullmatch(name := target.removeprefix(f"{BASES}/")) and name not in used:
                self.output.remove(target)
