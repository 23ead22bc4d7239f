"""Reads files and searches folders, whatever they hold."""

import os
import re
from collections.abc import Callable, Iterator

from ..middle.diagnostics import Diagnostic, PexgraphError, Place, refusal, unreadable
from ..middle.limits import MIB
from ..middle.names import GRAPHS_FOLDER, RECORD_FOLDER

Stamp = tuple[int, int, int] | None


def read_file(path: str, limit: int) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size <= limit:
                return file.read()
    except OSError as error:
        raise PexgraphError(unreadable(path, error)) from None
    raise too_large(path, limit)


def stamp_of(path: str) -> Stamp:
    """It changes when the file or folder does."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def too_large(path: str, limit: int) -> PexgraphError:
    return refusal("FILE_TOO_LARGE", f"the file is larger than the limit of {limit // MIB} MiB", Place(path))


def split_pack_path(path: str) -> tuple[str, str] | None:
    """For a path among a pack's graphs, in any case: what comes before their folder, and what comes after it."""
    match = re.fullmatch(f"(?is)(.*/|){GRAPHS_FOLDER}/(.*)", path.replace(os.sep, "/"))
    return (match[1], match[2]) if match else None


def walk(
    top: str, excluded: str | None, faults: list[Diagnostic], enters: Callable[[str], bool] = bool
) -> Iterator[str]:
    """The files below a folder, in the order that they are read. `enters` says which subfolders to search."""
    skipped = excluded and os.path.realpath(excluded)
    waiting, visited = [top], set[str]()
    while waiting:
        folder = waiting.pop()
        real = os.path.realpath(folder)  # mod managers make links, and links can form loops
        if real in visited or (real == skipped and folder is not top):
            continue
        visited.add(real)
        try:
            with os.scandir(folder) as listing:
                # Version control's folders, and the `._x.pex` of macOS and `.#x.story` of Emacs, are not the mod's.
                entries = sorted((e for e in listing if not e.name.startswith(("._", ".#"))), key=lambda e: e.name)
        except OSError as error:
            faults.append(unreadable(folder, error))
            continue
        is_in_pack = split_pack_path(folder + os.sep)
        yield from (e.path for e in entries if e.is_file(follow_symlinks=False) or _is_link_to_file(e))
        folders = [e for e in entries if e.is_dir(follow_symlinks=False) or (e.is_symlink() and os.path.isdir(e))]
        hidden = RECORD_FOLDER if is_in_pack else "."
        waiting += (e.path for e in reversed(folders) if not e.name.startswith(hidden) and enters(e.path))


def files_below(root: str, folder: object) -> list[str]:
    """As targets, in sorted order."""
    skipped = len(os.path.join(root, ""))
    found = (os.path.join(top, name) for top, _, names in os.walk(os.path.join(root, str(folder))) for name in names)
    return sorted(path[skipped:].replace(os.sep, "/") for path in found)


def _is_link_to_file(entry: os.DirEntry[str]) -> bool:
    """Or to nothing: a broken link is reported when it is read."""
    return entry.is_symlink() and (os.path.isfile(entry) or not os.path.exists(entry))
