"""Lets runs into one folder take turns."""

import errno
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from fasteners import InterProcessLock

_NAME = ".pexgraph-lock"

_threads: dict[tuple[int, str], threading.Lock] = {}  # by process and folder: a file's lock is the whole process's


@contextmanager
def locked(folder: str) -> Iterator[None]:
    """Makes the folder, and leaves no file in it. The system frees the lock of a killed run. Raises OSError."""
    path = os.path.join(folder, _NAME)
    with _threads.setdefault((os.getpid(), os.path.realpath(folder)), threading.Lock()):
        lock = InterProcessLock(path)
        try:
            _acquire(lock)
            yield
        finally:
            # POSIX needs the file to go while it is held. Windows lets it go only when no run has it open.
            if lock.acquired:
                _remove(path)
                lock.release()
            if os.name == "nt":
                _remove(path)


def _acquire(lock: InterProcessLock) -> None:
    try:
        while lock.acquire() and not _is_in_place(lock):
            lock.release()  # the run that we waited for has removed this file, so another may hold a new one
    except threading.ThreadError:
        raise OSError(errno.ENOLCK, "the file system has no locks") from None


def _is_in_place(lock: InterProcessLock) -> bool:
    try:
        return os.path.samestat(os.fstat(lock.lockfile.fileno()), os.stat(lock.path))
    except FileNotFoundError:
        return False


def _remove(path: str) -> None:
    with suppress(OSError):
        os.remove(path)
