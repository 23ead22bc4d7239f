"""Writes files so that each is whole or absent: first in a staging folder, then moved into place."""

import itertools
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..middle.diagnostics import Diagnostic, PexgraphError, Place, count, refusal, warning
from ..middle.names import RECORD_FOLDER
from ..options import StrPath
from .folder_lock import locked

_BACKUPS = f"{RECORD_FOLDER}/backups"
_EXCLUSIVE_STAGING = ".pexgraph-staging"
_MAX_NAMED = 5

_serial = itertools.count()


class Staged(NamedTuple):
    target: str  # within the output folder
    temporary: str


class Staging(NamedTuple):
    """The part of an Output that worker processes use."""

    root: str
    folder: str

    def stage(self, target: str, data: bytes) -> Staged:
        temporary = f"{self.folder}{os.sep}{os.getpid()}-{next(_serial)}"
        try:
            with open(temporary, "wb") as file:
                file.write(data)
        except OSError as error:
            raise _unwritable(os.path.join(self.root, target), error) from None
        return Staged(target, temporary)


class Output:
    """A folder that is being written to. Its files are named by targets, which use `/`."""

    def __init__(self, staging: Staging, inputs: Iterable[StrPath]) -> None:
        self.staging, self.root, self._inputs = staging, staging.root, inputs
        self._prefix = os.path.join(self.root, "")
        self.written: list[str] = []
        self._taken: set[str] = set()
        self._edited: set[str] = set()
        self._folders: dict[str, bool] = {}  # whether each exists
        self._spellings: dict[str, dict[str, str]] = {}  # each folder's names, by their lower case

    def path(self, target: str) -> str:
        return self._prefix + target.replace("/", os.sep)

    def has(self, target: str) -> bool:
        folder = target.rpartition("/")[0]
        if folder not in self._folders:
            self._folders[folder] = os.path.isdir(self.path(folder))
        return self._folders[folder] and os.path.isfile(self.path(target))

    @cached_property
    def _input_files(self) -> set[tuple[int, int]]:
        return {identity for path in self._inputs if (identity := _identity(path))}

    def is_input(self, target: str) -> bool:
        return self.has(target) and _identity(self.path(target)) in self._input_files

    def is_taken(self, target: str) -> bool:
        return target.lower() in self._taken

    def as_spelled(self, target: str) -> str:
        """The file that Windows would take this for, so that every system gets the same files."""
        spelled = ""
        for name in target.split("/"):
            spelled += self._names_in(spelled).setdefault(name.lower(), name) + "/"
        return spelled[:-1]

    def find(self, target: str) -> str | None:
        """The path of what writing this would replace. Unlike `as_spelled`, it settles no new file's spelling."""
        spelled = ""
        for name in target.split("/"):
            spelled += self._names_in(spelled).get(name.lower(), name) + "/"
        return path if os.path.lexists(path := self.path(spelled[:-1])) else None

    def _names_in(self, folder: str) -> dict[str, str]:
        if folder not in self._spellings:
            self._spellings[folder] = {}
            with suppress(OSError):
                self._spellings[folder] = {entry.lower(): entry for entry in sorted(os.listdir(self.path(folder)))}
        return self._spellings[folder]

    def take(self, targets: list[str]) -> None:
        """Reserves files that belong together. Raises PexgraphError."""
        for target in targets:
            if self.is_taken(target):
                message = "two things would be written to this file (Windows ignores case in names)"
                raise refusal("OUTPUT_CLASH", message, Place(self.path(target)), "rename one of them")
            if self.is_input(target):
                message = "this input would be overwritten"
                raise refusal("OUTPUT_IS_INPUT", message, Place(self.path(target)), "choose another -o")
        self._taken.update(target.lower() for target in targets)

    def move_in(self, files: Iterable[Staged]) -> None:
        """Replaces whatever is there. Raises PexgraphError."""
        for target, temporary in files:
            folder = target.rpartition("/")[0]
            try:
                if not self._folders.get(folder):
                    os.makedirs(self.path(folder), exist_ok=True)
                    self._folders[folder] = True
                os.replace(temporary, self.path(target))
            except OSError as error:
                raise _unwritable(self.path(target), error) from None

    def remove(self, target: str) -> None:
        """With the folders that this leaves empty. Raises PexgraphError."""
        try:
            Path(self.path(target)).unlink(missing_ok=True)
        except OSError as error:
            raise _unwritable(self.path(target), error) from None
        with suppress(OSError):
            while target := target.rpartition("/")[0]:
                os.rmdir(self.path(target))
                self._folders[target] = False

    def commit(self, files: list[Staged]) -> list[Diagnostic]:
        """For files of which no record is kept. Returns the warning of any backups. Raises PexgraphError."""
        self.take([file.target for file in files])
        backups = [self._copy_of(file.target) for file in files if file.target.lower() in self._edited]
        self.move_in(backups)
        for file in files:
            self.move_in([file])
            self.written.append(self.path(file.target))
        return self.backup_warnings(backups)

    def back_up(self, target: str) -> None:
        """This file has a user's edits: `commit` will copy it before it replaces it."""
        self._edited.add(target.lower())

    def _copy_of(self, target: str) -> Staged:
        backup = self.stage_backup(target, b"")
        try:
            shutil.copyfile(self.path(target), backup.temporary)
        except OSError as error:
            raise _unwritable(self.path(target), error) from None
        return backup

    def stage_backup(self, target: str, data: bytes) -> Staged:
        return self.staging.stage(f"{self._backups}/{target}", data)

    @cached_property
    def _backups(self) -> str:
        """This run's folder of them."""
        folders = (f"{_BACKUPS}/{number}" for number in itertools.count(1))
        return next(folder for folder in folders if not os.path.lexists(self.path(folder)))

    def backup_warnings(self, backups: list[Staged]) -> list[Diagnostic]:
        if not backups:
            return []
        names = [target.rpartition("/")[2] for target, _ in sorted(backups)]  # graphs first
        message = f"here is a backup of {count(len(names), 'file')} that this run replaced or removed: "
        message += ", ".join(names[:_MAX_NAMED]) + ", ..." * (len(names) > _MAX_NAMED)
        remedy = "copy back what you want from it, then delete it"
        return [warning("PACK_BACKED_UP", message, Place(self.path(self._backups)), remedy)]


@contextmanager
def open_output(root: str, inputs: Iterable[StrPath] = (), exclusive: bool = False) -> Iterator[Output]:
    """`inputs` are never overwritten. However the block ends, nothing staged is left behind.

    With `exclusive`, waits for any other such run to finish with the folder, and removes what a killed one has left.
    """
    with ExitStack() as cleanup:
        if not os.path.isdir(root):
            cleanup.callback(_remove_if_empty, root)
        # Not mkdtemp: on Windows, files made in its folder would keep its owner-only permissions when they move.
        folder = os.path.join(root, _EXCLUSIVE_STAGING if exclusive else f".pexgraph-{os.urandom(6).hex()}")
        try:
            if exclusive:
                cleanup.enter_context(locked(root))
                shutil.rmtree(folder, ignore_errors=True)
            cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
            os.makedirs(folder, exist_ok=True)
        except OSError as error:
            raise _unwritable(root, error) from None
        yield Output(Staging(root, folder), inputs)


def _remove_if_empty(folder: str) -> None:
    with suppress(OSError):
        os.rmdir(folder)


def write_file(
    path: Path, data: bytes, inputs: Iterable[StrPath] = (), *, replace: bool = True, back_up: bool = False
) -> list[Diagnostic]:
    """A file that is there keeps its permissions and any link to it. Returns the warning of a backup.

    Raises PexgraphError.
    """
    is_there = os.path.isfile(path)
    if os.path.islink(path):
        if not is_there:
            raise refusal("FILE_UNWRITABLE", "this link leads to no file", Place(str(path)), "mend or remove it")
        path = Path(os.path.realpath(path))
    with open_output(str(path.parent), inputs) as output:
        staged = output.staging.stage(path.name, data)
        if not replace and os.path.lexists(path):
            raise refusal("FILE_UNWRITABLE", "there is such a file already", Place(str(path)), "choose another name")
        with suppress(OSError):  # there is no file yet, or the drive has no permissions
            if is_there and not path.stat().st_mode & 0o222:
                raise refusal("FILE_UNWRITABLE", "this file is read-only", Place(str(path)), "make it writable")
            shutil.copymode(path, staged.temporary)
        if back_up and is_there:
            output.back_up(path.name)
        return output.commit([staged])


def _identity(path: StrPath) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _unwritable(path: str, error: OSError) -> PexgraphError:
    remedy = "check that there is room, that the folder can be written to, and that no program has the file open"
    if isinstance(error, NotADirectoryError | IsADirectoryError | FileExistsError):
        remedy = "a file stands where a folder must go, or the reverse: move it, or choose another -o"
    return refusal("FILE_UNWRITABLE", f"cannot write this: {error.strerror}", Place(path), remedy)
