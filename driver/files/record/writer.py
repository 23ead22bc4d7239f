"""Writes files that a user may edit: what is unedited is replaced, and what is edited is kept or merged."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ... import deferred
from ...middle.diagnostics import Diagnostic, PexgraphError, Place, count, warning
from ...middle.limits import MAX_TEXT_FILE_BYTES
from ...middle.names import CONFLICTS_FOLDER, other_form
from ...options import Options
from ..disk import read_file
from ..output import Output, Staged
from . import SETTLE_CONFLICT
from .folder import RecordFolder
from .model import ADAPTED, Batch, Entry, Owner, Record, Version, digest, stage_batch
from .moved_graphs import MovedGraphs

if TYPE_CHECKING:
    from .edits import Edits


@dataclass
class _Plan:
    """The changes to one owner's files, in the order in which they are made: at no point is an edit lost."""

    bundles: list[Staged] = field(default_factory=list)
    backups: list[Staged] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    moved: list[Staged] = field(default_factory=list)
    settled: list[str] = field(default_factory=list)  # conflict copies to remove
    entries: dict[str, Entry | None] = field(default_factory=dict)
    written: list[str] = field(default_factory=list)  # also those that already were as we would write them
    edited: list[str] = field(default_factory=list)  # and kept, with or without a merge
    diagnostics: list[Diagnostic] = field(default_factory=list)


class RecordedOutput:
    """Say what to `add` and what to `drop`, and then `commit`, before which nothing changes."""

    def __init__(self, output: Output, options: Options, diagnostics: list[Diagnostic]) -> None:
        self.output, self.options, self.diagnostics = output, options, diagnostics
        self.folder = RecordFolder(output, diagnostics)
        self.record = self.folder.record
        self.edited: set[str] = set()  # after the commit: the wanted files that hold edits
        self.changed_around_edits: set[Owner] = set()
        self.moved = MovedGraphs(self.folder, options)
        self._added: list[tuple[Owner, Batch]] = []
        self.dropped: dict[str, bool] = {}  # whether to back each up
        self._by_lower_case = {target.lower(): target for target in self.record.entries}
        self._wanted: set[str] = set()

    @cached_property
    def _edits(self) -> "Edits":
        return deferred.Edits(self.options)

    def add(self, batches: Mapping[Owner, Batch]) -> None:
        """All or none. Raises PexgraphError for a file that is an input, or has been added before."""
        targets = [file.target for batch in batches.values() for file in batch.files]
        self.output.take(targets)
        self._wanted.update(targets)
        self._added += batches.items()

    def drop(self, targets: Iterable[str], back_up: bool = False) -> None:
        """These go, unless they are added again or are the user's. Back up what could not be compiled again."""
        self.dropped |= dict.fromkeys(targets, back_up)

    def entry(self, target: str) -> Entry | None:
        """To delete a conflict's copy is to say that the file has all that is wanted from it."""
        entry = self.record.entries.get(target)
        if entry and entry.offered and not self.output.has(f"{CONFLICTS_FOLDER}/{target}"):
            return Entry(entry.owner, entry.offered)
        return entry

    def is_unedited(self, target: str, data: bytes) -> bool:
        entry = self.record.entries.get(target)
        versions = [version for version in (entry.base, entry.offered) if version] if entry else []
        if digest(data) in (version.digest for version in versions):
            return True
        return any(self._edits.is_same(target, data, text) for text in filter(None, map(self.folder.text, versions)))

    def commit(self) -> None:
        """A fault in one owner's files is reported, and the others go on. Raises PexgraphError for the record's."""
        plans = self._plans()
        if not plans:
            return
        expected = Record(dict(self.record.entries), set(self.record.unknown))
        for plan in plans:
            _note(expected, plan)
        self.folder.begin(expected)
        done = [plan for plan in plans if self._carry_out(plan)]
        if len(done) == len(plans):
            self.folder.commit()
        else:
            self.folder.save(self.record)
        self.folder.remove_unused_bases(self.record)
        self.diagnostics += self.output.backup_warnings([file for plan in done for file in plan.backups])

    def summary(self) -> str:
        return f"kept your edits in {count(len(self.edited), 'file')}" if self.edited else ""

    def _plans(self) -> list[_Plan]:
        plans = []
        for owner, batch in self._added:
            plan = _Plan([batch.bundle])
            try:
                for position, file in enumerate(batch.files):
                    self._plan_file(plan, owner, file, batch.version(position))
            except PexgraphError as error:
                self.diagnostics += error.diagnostics
                self.dropped = {t: b for t, b in self.dropped.items() if self._owner_of(t) not in (owner, None)}
            else:
                plans.append(plan)
                self.edited.update(plan.edited)
                if plan.edited and plan.moved:
                    self.changed_around_edits.add(owner)
        planned = {target for plan in plans for target in plan.entries} | self._wanted
        stale = _Plan()
        for target in sorted(self.dropped.keys() - planned):
            try:
                self._plan_removal(stale, target)
            except PexgraphError as error:
                self.diagnostics += error.diagnostics
        # First, while the old sidecars that name these files are still there.
        return [stale] * bool(stale.entries or stale.diagnostics) + plans

    def _owner_of(self, target: str) -> Owner | None:
        entry = self.record.entries.get(target)
        return entry.owner if entry else None

    def _occupant(self, target: str) -> str | None:
        """The file that stands for this one: perhaps the same graph in the other form, or with other capitals."""
        for form in filter(None, (target, other_form(target))):
            for spelled in (self._by_lower_case.get(form.lower(), form), form):
                is_free = spelled == target or spelled not in self._wanted
                if self.output.has(spelled) and is_free and not self.output.is_input(spelled):
                    return spelled
        return None

    def _plan_file(self, plan: _Plan, owner: Owner, file: Staged, version: Version) -> None:
        there = self._occupant(file.target)
        if there is None:
            known = next((form for form in (file.target, other_form(file.target)) if form in self.record.entries), None)
            if known and (holder := self.moved.holder(known)):  # even --force would only put a rival beside it
                self._plan_edited(plan, owner, known, self._generated(file, known), holder)
            else:
                self._replace(plan, owner, file, version, file.target)
            return
        current = self.folder.read(there)
        if there == file.target and digest(current) == version.digest:
            self._enter(plan, there, Entry(owner, version))
            plan.written.append(there)
        elif self.is_unedited(there, current):
            self._replace(plan, owner, file, version, there)
        else:
            generated = self._generated(file, there)
            if digest(current) == digest(generated) or self._edits.is_same(there, current, generated):
                self._replace(plan, owner, file, version, there)
            elif self.options.force or there in self.record.unknown:
                plan.backups.append(self.output.stage_backup(there, current))
                self._replace(plan, owner, file, version, there)
            else:
                self._plan_edited(plan, owner, there, generated, there)
                if there == other_form(file.target):
                    plan.diagnostics.append(_left_in_form(self.output.path(there)))

    def _generated(self, file: Staged, form: str) -> bytes:
        return self._edits.in_form_of(file.target, read_file(file.temporary, MAX_TEXT_FILE_BYTES), form)

    def _replace(self, plan: _Plan, owner: Owner, file: Staged, version: Version, there: str) -> None:
        if there != file.target:
            plan.removed.append(there)
            self._enter(plan, there, None)
        plan.moved.append(file)
        plan.written.append(file.target)
        self._enter(plan, file.target, Entry(owner, version))

    def _plan_edited(self, plan: _Plan, owner: Owner, target: str, generated: bytes, holder: str) -> None:
        """`holder` is the file that the user's version is in."""
        plan.edited.append(holder)
        entry = self.entry(target) or Entry(owner, None)
        if entry.base and entry.base.digest == digest(generated):
            self._enter(plan, target, entry._replace(owner=owner, offered=None))
            return
        copy, place = f"{CONFLICTS_FOLDER}/{target}", Place(self.output.path(holder))
        batch, current = stage_batch(self.output.staging, [(copy, generated)]), self.folder.read(holder)
        plan.bundles.append(batch.bundle)
        try:
            if holder != target:
                raise self._edits.Unmergeable(f"the graph was moved here from {target.rpartition('/')[2]}")
            merged = self._edits.merge(target, self.folder.text(entry.base), current, generated)
        except self._edits.Unmergeable as error:
            plan.moved += batch.files
            self._enter(plan, target, Entry(owner, entry.base, batch.version(0)))
            message = f"this cannot be merged with pexgraph's new version: {error}"
            message += f"; yours is kept, and pexgraph's is {self.output.path(copy)}"
            plan.diagnostics.append(Diagnostic("PACK_CONFLICT", message, place, SETTLE_CONFLICT))
            return
        self._enter(plan, target, Entry(owner, batch.version(0), None, digest(merged)))
        if digest(merged) != digest(current):
            plan.moved.append(self.output.staging.stage(target, merged))
            plan.written.append(target)
            message = "pexgraph's changes were merged with your edits"
            plan.diagnostics.append(warning("PACK_MERGED", message, place, "read it over"))

    def _plan_removal(self, plan: _Plan, target: str) -> None:
        is_listed = target in self.record.entries or target in self.record.unknown
        if not is_listed or self.output.is_input(target) or not self._is_within(target):
            return
        if self.output.has(target):
            current = self.folder.read(target)
            is_unedited = self.is_unedited(target, current)
            if not (is_unedited or self.options.force or target in self.record.unknown):
                if "/" in target or target.endswith(".story"):  # a report at the top is in nobody's way
                    plan.diagnostics.append(_stranded(self.output.path(target), self._owner_of(target)))
                entry = self.record.entries[target]
                self._enter(plan, target, entry._replace(offered=None) if entry.base else None)
                return
            if self.dropped[target] or not is_unedited:
                plan.backups.append(self.output.stage_backup(target, current))
            plan.removed.append(target)
        self._enter(plan, target, None)

    def _is_within(self, target: str) -> bool:
        """A link may lead anywhere, so the record's word is taken only for a folder that this run writes to."""
        folder = target.rpartition("/")[0]
        real = Path(os.path.realpath(self.output.path(folder)))
        return real.is_relative_to(os.path.realpath(self.output.root)) or folder in self._wanted_folders

    @cached_property
    def _wanted_folders(self) -> set[str]:
        return {target.rpartition("/")[0] for target in self._wanted}

    def _enter(self, plan: _Plan, target: str, entry: Entry | None) -> None:
        """Also sees to the copy of an earlier conflict, which the user may have worked in."""
        plan.entries[target] = entry
        old, copy = self.record.entries.get(target), f"{CONFLICTS_FOLDER}/{target}"
        if any(each and each.offered for each in (old, entry)) and self.output.has(copy):
            data = self.folder.read(copy)
            if digest(data) not in (each.offered.digest for each in (old, entry) if each and each.offered):
                plan.backups.append(self.output.stage_backup(f"conflicts/{target}", data))
            if not (entry and entry.offered):
                plan.settled.append(copy)

    def _carry_out(self, plan: _Plan) -> bool:
        try:
            self.output.move_in([*plan.bundles, *plan.backups])
            for target in plan.removed:
                self.output.remove(target)
            self.output.move_in(plan.moved)
            for target in plan.settled:
                self.output.remove(target)
        except PexgraphError as error:
            self.diagnostics += error.diagnostics
            self.folder.adopt(plan.entries.items())
            return False
        _note(self.record, plan)
        self.output.written += map(self.output.path, plan.written)
        self.diagnostics += plan.diagnostics
        return True


def _note(record: Record, plan: _Plan) -> None:
    record.unknown -= plan.entries.keys()
    for target, entry in plan.entries.items():
        if entry:
            record.entries[target] = entry
        else:
            record.entries.pop(target, None)


def _left_in_form(path: str) -> Diagnostic:
    message = f"this graph is edited, so it stays a {os.path.splitext(path)[1]}"
    remedy = "to have every graph in one form, as an engine needs, compile the pack into another folder"
    return warning("PACK_EDIT_IN_OTHER_FORM", message, Place(path), remedy)


def _stranded(path: str, owner: Owner | None) -> Diagnostic:
    message = "this is kept for your edits, but what it was compiled from is gone, so no script uses it"
    if owner and owner.kind == ADAPTED:
        message = "this is kept for your edits, and is still part of the story, but adapt no longer writes it"
    return warning("PACK_EDIT_STRANDED", message, Place(path), "take what you want from it, then move or delete it")
