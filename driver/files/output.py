"""Writes files so that each is whole or absent: first in a staging folder, then moved into place."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ..middle.diagnostics import PexgraphError, Place, refusal
from ..options import StrPath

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
    def __init__(self, staging: Staging, inputs: Iterable[StrPath]) -> None:
        self.staging, self.root, self._inputs = staging, staging.root, inputs
        self._prefix = os.path.join(self.root, "")
        self.written: list[str] = []
        self._taken: set[str] = set()
        self._folders: dict[str, bool] = {}  # whether each existed before
        self._spellings: dict[str, dict[str, str]] = {}  # each folder's names, by their lower case

    @cached_property
    def _input_files(self) -> set[tuple[int, int]]:
        return {identity for path in self._inputs if (identity := _identity(path))}

    def _is_input(self, path: str) -> bool:
        folder = os.path.dirname(path)
        if folder not in self._folders:
            self._folders[folder] = os.path.isdir(folder)
        return self._folders[folder] and (identity := _identity(path)) is not None and identity in self._input_files

    def _path(self, target: str) -> str:
        return self._prefix + target.replace("/", os.sep)

    def _as_spelled(self, target: str) -> str:
        """The path that Windows would take this for, so that every system gets the same files."""
        path = self.root
        for name in target.split("/"):
            if path not in self._spellings:
                self._spellings[path] = {}
                with suppress(OSError):
                    self._spellings[path] = {entry.lower(): entry for entry in sorted(os.listdir(path))}
            path = os.path.join(path, self._spellings[path].setdefault(name.lower(), name))
        return path

    def commit(self, files: list[Staged], stale: Iterable[str] = (), ignores_case: bool = False) -> None:
        """Moves in files that belong together, and removes the ones that they replace. Raises PexgraphError."""
        paths = [(self._as_spelled if ignores_case else self._path)(file.target) for file in files]
        for path in paths:
            if path.lower() in self._taken:
                message = "two things would be written to this file (Windows ignores case in names)"
                raise refusal("OUTPUT_CLASH", message, Place(path), "rename one of them")
            if self._is_input(path):
                raise refusal("OUTPUT_IS_INPUT", "this input would be overwritten", Place(path), "choose another -o")
        self._taken.update(path.lower() for path in paths)
        path = self.root
        try:
            for path in {os.path.dirname(path) for path in paths}:
                os.makedirs(path, exist_ok=True)
            for file, path in zip(files, paths, strict=True):
                os.replace(file.temporary, path)
                self.written.append(path)
            for path in map(self._path, stale):
                if path.lower() not in self._taken and not self._is_input(path):
                    with suppress(FileNotFoundError):
                        os.remove(path)
                        self._remove_empty(os.path.dirname(path))
        except OSError as error:
            raise _unwritable(path, error) from None

    def _remove_empty(self, folder: str) -> None:
        with suppress(OSError):
            while len(folder) > len(self._prefix):
                os.rmdir(folder)
                folder = os.path.dirname(folder)

    def write(self, target: str, data: bytes) -> None:
        self.commit([self.staging.stage(target, data)])


@contextmanager
def open_output(root: str, inputs: Iterable[StrPath] = ()) -> Iterator[Output]:
    """`inputs` are never overwritten. However the block ends, nothing staged is left behind."""
    is_new = not os.path.isdir(root)
    # Not mkdtemp: on Windows, files made in its folder would keep its owner-only permissions when they move.
    folder = os.path.join(root, f".pexgraph-{os.urandom(6).hex()}")
    try:
        try:
            os.makedirs(folder)
        except OSError as error:
            raise _unwritable(root, error) from None
        yield Output(Staging(root, folder), inputs)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if is_new:
            with suppress(OSError):  # it is not empty
                os.rmdir(root)


def write_file(path: Path, data: bytes, inputs: Iterable[str] = ()) -> None:
    with open_output(str(path.parent), inputs) as output:
        output.write(path.name, data)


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
