"""Finds, reads and writes the lock file beside a story."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..backend.lock import write_lock
from ..files.disk import read_file, split_pack_path
from ..files.output import write_file
from ..frontend.lock import read_lock
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, refusal, warning
from ..middle.graph.ir import Document, namespace_of
from ..middle.limits import MAX_TEXT_FILE_BYTES
from ..middle.lock.model import SUFFIX, Lock, empty_lock
from ..middle.names import file_name
from ..middle.rich.start import first_graph


class StoryLock:
    """It is named after the namespace in which the story starts, and keeps that name if the start moves."""

    def __init__(self, story: Sequence[Document], given_folders: Sequence[str]) -> None:
        """Raises PexgraphError."""
        main = first_graph([document.graph for document in story])
        namespaces = dict.fromkeys([namespace_of(main), *sorted(namespace_of(each.graph["id"]) for each in story)])
        files = dict.fromkeys(each.file for each in sorted(story, key=lambda each: each.graph["id"] != main))
        folders = dict.fromkeys(folder for file in files for folder in _folders_of(file, given_folders))
        for self.namespace in namespaces:
            if found := [path for folder in folders if (path := self._in(folder)).is_file()]:
                if len(found) > 1:
                    message, remedy = f"the story has another lock file, {found[1]}", "keep the one of its last release"
                    raise refusal("LOCK_TWICE", message, Place(str(found[0])), remedy)
                self.path = found[0]
                self.old: Lock | None = read_lock(read_file(str(self.path), MAX_TEXT_FILE_BYTES), str(self.path))
                return
        self.namespace, self.old = namespace_of(main), None
        self.path = self._in(next(iter(folders)))

    def _in(self, folder: Path) -> Path:
        return folder / file_name(self.namespace + SUFFIX)

    def save(self, lock: Lock, warnings: list[Diagnostic]) -> str:
        """Returns what to tell the user of a new one."""
        if (data := write_lock(lock)) == write_lock(self.old or empty_lock()):
            return ""
        try:
            write_file(self.path, data)
        except PexgraphError as error:
            message = f"{error.diagnostics[0].message}; without it, an update of the story may upset players' saves"
            warnings.append(warning("LOCK_UNWRITTEN", message, Place(str(self.path)), error.diagnostics[0].remedy))
            return ""
        return "" if self.old else f"keep {self.path} with the story"


def _folders_of(file: str, given_folders: Sequence[str]) -> Iterator[Path]:
    """Its own, or the top of its pack, where an engine does not take it for a graph; then those up to a given one."""
    path, tops = os.path.abspath(file), [*map(os.path.abspath, given_folders)]
    first = Path(in_pack[0]) if (in_pack := split_pack_path(path)) else Path(path).parent
    for each in (first, *first.parents):
        if each is first or any(map(each.is_relative_to, tops)):
            is_near = not os.path.isabs(file) and each.is_relative_to(Path.cwd())
            yield each.relative_to(Path.cwd()) if is_near else each
