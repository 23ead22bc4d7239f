"""Writes files so that each is whole or absent: first in a staging folder, then moved into place."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ..middle.diagnostics import PexgraphError, Place, refusal
from ..options import StrPath
from .lock import locked

_STAGING_ALONE = ".pexgraph-staging"

_serial = count()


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
            if spelled not in self._spellings:
                self._spellings[spelled] = {}
                with suppress(OSError):
                    entries = sorted(os.listdir(self.path(spelled)))
                    self._spellings[spelled] = {entry.lower(): entry for entry in entries}
            spelled += self._spellings[spelled].setdefault(name.lower(), name) + "/"
        return spelled[:-1]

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

    def commit(self, files: list[Staged]) -> None:
        """For what nobody edits, such as a .pex; `RecordedOutput` writes the rest. Raises PexgraphError."""
        self.take([file.target for file in files])
        for file in files:
            self.move_in([file])
            self.written.append(self.path(file.target))


@contextmanager
def open_output(root: str, inputs: Iterable[StrPath] = (), alone: bool = False) -> Iterator[Output]:
    """`inputs` are never overwritten. However the block ends, nothing staged is left behind.

    With `alone`, waits for any other such run to finish with the folder, and removes what a killed one has left.
    """
    with ExitStack() as cleanup:
        if not os.path.isdir(root):
            cleanup.callback(_remove_if_empty, root)
        # Not mkdtemp: on Windows, files made in its folder would keep its owner-only permissions when they move.
        folder = os.path.join(root, _STAGING_ALONE if alone else f".pexgraph-{os.urandom(6).hex()}")
        try:
            if alone:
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


def write_file(path: Path, data: bytes, inputs: Iterable[StrPath] = ()) -> None:
    with open_output(str(path.parent), inputs) as output:
        output.commit([output.staging.stage(path.name, data)])


def write_new_file(path: Path, data: bytes) -> None:
    """Raises PexgraphError, also if there is one."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(data)
    except OSError as error:
        raise _unwritable(str(path), error) from None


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
