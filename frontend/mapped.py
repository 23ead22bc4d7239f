"""Opens files that may be too big to read whole."""

import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..middle.diagnostics import PexgraphError, unreadable

Bytes = bytes | mmap.mmap


@contextmanager
def mapped(path: Path) -> Iterator[Bytes]:
    """The file's bytes, of which only those that are touched are read."""
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size == 0:  # which cannot be mapped
                yield b""
            else:
                with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                    yield data
    except OSError as error:
        raise PexgraphError(unreadable(str(path), error)) from None
