"""Opens folders, and files that may be too big to read whole."""

import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..middle.diagnostics import PexgraphError, Place, refusal, unreadable
from ..middle.limits import MIB

Bytes = bytes | mmap.mmap


@contextmanager
def mapped(path: Path, limit: int | None = None) -> Iterator[Bytes]:
    """The file's bytes, of which only those that are touched are read. Raises PexgraphError."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if limit is not None and size > limit:
                message = f"the file is larger than the limit of {limit // MIB:,} MiB"
                raise refusal("FILE_TOO_LARGE", message, Place(str(path)))
            if size == 0:  # which cannot be mapped
                yield b""
            else:
                with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                    yield data
    except OSError as error:
        raise PexgraphError(unreadable(str(path), error)) from None


def list_folder(folder: Path) -> list[Path]:
    """In order. Raises PexgraphError."""
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise PexgraphError(unreadable(str(folder), error)) from None
