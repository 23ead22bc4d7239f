"""Which of a pack's scripts and stories have lost the file that they were compiled from."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from .model import Owner

SCRIPT, STORY = "script", "story"  # kinds of owner


class Sources:
    """The record gives a source's path from the pack, which holds for as long as the two move together."""

    def __init__(self, root: str, given_folders: Iterable[str]) -> None:
        self._root = os.path.realpath(root)
        self._given = [Path(os.path.realpath(folder)) for folder in given_folders]
        self._folders: dict[str, str] = {}

    def name(self, path: str) -> str:
        folder, name = os.path.split(path)
        if folder not in self._folders:
            self._folders[folder] = os.path.realpath(folder)
            if Path(self._folders[folder]).drive == Path(self._root).drive:
                self._folders[folder] = os.path.relpath(self._folders[folder], self._root)
        return quote(os.fsencode(os.path.join(self._folders[folder], name).replace(os.sep, "/")), "/: ")

    def _path(self, owner: Owner) -> Path:
        name = unquote_to_bytes(owner.source).decode(errors="surrogateescape")
        return Path(os.path.normpath(os.path.join(self._root, name)))

    def gone(self, absent: Iterable[Owner], heirs: Mapping[Owner, Owner], new: Iterable[Owner]) -> list[Owner]:
        """Of the owners that this run did not compile, those that it would have if their files were still there.

        `heirs` says who writes an owner's files now, which shows where a folder has moved to. A story that is `new`
        beside one that has vanished is taken to be the same under another name.
        """
        moved = {
            self._path(old).parent: self._path(heir).parent
            for old, heir in heirs.items()
            if old.source != heir.source and not os.path.exists(self._path(old))
        }
        renamed_in = {self._path(owner).parent for owner in new if owner.kind == STORY}

        def is_gone(owner: Owner) -> bool:
            old = self._path(owner)
            if owner.kind == STORY and owner in heirs and self._path(heirs[owner]).name == old.name:
                return True  # a later version of the file, from another folder
            path = moved.get(old.parent, old.parent) / old.name
            is_renamed = owner.kind == STORY and (path.parent in renamed_in or owner in heirs)
            is_covered = is_renamed or any(path.is_relative_to(folder) for folder in self._given)
            return is_covered and not os.path.exists(old) and not os.path.exists(path)

        return [*filter(is_gone, absent)]
