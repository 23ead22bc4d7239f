"""Which files make one story. This goes by what is on disk, so that a half-typed line moves no file to another."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ..files.disk import Stamp, read_file, stamp_of, walk
from ..files.inputs import Inputs, add_input
from ..frontend.story.syntax.parser import parse
from ..frontend.utf8 import decode_utf8
from ..middle.diagnostics import PexgraphError
from ..middle.graph.ir import namespace_of
from ..middle.limits import MAX_TEXT_FILE_BYTES
from ..middle.names import GRAPHS_FOLDER, SIDECARS_FOLDER
from ..middle.rich.start import is_named_first
from ..options import Options
from .files import path_key
from .names.story import story_names


class Region(NamedTuple):
    """A folder that is searched for stories, and how."""

    top: str
    kind: str


NAMED, PACK, WORKSPACE, NEARBY = "named", "pack", "workspace", "nearby"


def region_of(path: str, named: Sequence[str], workspaces: Sequence[str], namespace: str) -> Region:
    above = list(_upwards(os.path.dirname(path)))
    for folder in above:
        if path_key(folder) in map(path_key, named):
            return Region(folder, NAMED)
    if root := next((folder for folder in above if _is_in_pack(path, folder)), None):
        return Region(root, PACK)
    for folder in above:
        if path_key(folder) in map(path_key, workspaces):
            return Region(folder, WORKSPACE)
        if os.path.basename(folder).startswith("."):  # a search from above would pass it over
            break
    at = 0
    while at + 1 < len(above) and not _has_main(_stories_in(above[at]), namespace) and _stories_in(above[at + 1]):
        at += 1
    return Region(above[at], NEARBY)


class Layout:
    """The stories of a region, as its folders were when this was made."""

    def __init__(self, region: Region, options: Options, unsaved: Sequence[str]) -> None:
        """`unsaved` are the open files that are not on disk."""
        self.region, self.options = region, options
        found = walk(region.top, None, [], self._enters)
        self._paths = [path for path in found if _suffix(path) in (".story", ".json") and self._holds(path)]
        self._paths += (path for path in unsaved if path_key(path) not in map(path_key, self._paths))
        self._known = set(map(path_key, self._paths))
        self._stories: dict[str, list[str]] = {}  # by folder
        for path in self._paths:
            if _suffix(path) == ".story":
                self._stories.setdefault(path_key(os.path.dirname(path)), []).append(path)
        self._stamps = {path: stamp_of(path) for folder, own in self._stories.items() for path in (folder, *own)}
        self._homes: dict[str, str | None] = {}
        self._inputs: dict[str | None, Inputs] = {}

    def _enters(self, folder: str) -> bool:
        if self.region.kind == PACK:
            return _is_in_pack(os.path.join(folder, ""), self.region.top) or any(
                path_key(folder) == path_key(os.path.join(self.region.top, part)) for part in GRAPHS_FOLDER.parents
            )
        if self.region.kind == NEARBY:
            return bool(_stories_in(folder))
        return self.region.kind == NAMED or not _is_part_of_a_pack(folder)

    def _holds(self, path: str) -> bool:
        return self.region.kind != PACK or _is_in_pack(path, self.region.top)

    def is_current_for(self, path: str) -> bool:
        """An editor need not report what changes on disk, so the story's own files and folders are looked at."""
        if path_key(path) not in self._known:
            return False
        home = self.home(path)
        own = (
            each for folder, files in self._stories.items() if self._home(folder) == home for each in (folder, *files)
        )
        return all(stamp_of(each) == self._stamps[each] for each in own)

    def home(self, path: str) -> str | None:
        """The folder that stands for the file's story."""
        return self._home(path_key(os.path.dirname(path)))

    def inputs(self, path: str) -> Inputs:
        """Those of the file's story, in the order that `check` would find them."""
        home = self.home(path)
        if home not in self._inputs:
            inputs = Inputs()
            for member in (member for member in self._paths if self.home(member) == home):
                with suppress(OSError):  # it is gone, or not saved yet
                    add_input(inputs, member, self.options.encoding, is_named=False)
            self._inputs[home] = inputs  # only now, since the search can be cancelled
        return self._inputs[home]

    def _home(self, folder: str) -> str | None:
        if self.region.kind in (NAMED, PACK):
            return self.region.top
        if folder not in self._homes:
            holders = [above for above in _upwards(folder) if above in self._stories]
            own = next(filter(self._has_main, holders), None)
            self._homes[folder] = own or (self._joined(holders[-1]) if holders else None)
        return self._homes[folder]

    def _has_main(self, folder: str) -> bool:
        return _has_main(self._stories[folder], self.options.namespace)

    def _joined(self, folder: str) -> str:
        """One with no `main` in or above it goes with the nearest `main` of its namespace, or else with its like."""
        namespaces = self._namespaces(folder)
        alike = [other for other in self._stories if not namespaces.isdisjoint(self._namespaces(other))]
        if mains := [*filter(self._has_main, alike)]:
            return max(mains, key=lambda main: len(os.path.commonpath([main, folder])))
        tops = (
            other for other in alike if not any(above in self._stories for above in islice(_upwards(other), 1, None))
        )
        return next(tops, folder)

    def _namespaces(self, folder: str) -> set[str]:
        firsts = (_first_graph(path, self._stamps[path], self.options.namespace) for path in self._stories[folder])
        return set(map(namespace_of, filter(None, firsts)))


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while folder != (folder := os.path.dirname(folder)) and folder:
        yield folder


def _is_in_pack(path: str, root: str) -> bool:
    """Whether it is among the graphs or sidecars of a pack with this root."""
    parts = (os.path.join(path_key(os.path.join(root, part)), "") for part in (GRAPHS_FOLDER, SIDECARS_FOLDER))
    return os.path.join(path_key(path), "").startswith(tuple(parts)) and os.path.isdir(
        os.path.join(root, GRAPHS_FOLDER)
    )


def _is_part_of_a_pack(folder: str) -> bool:
    return any(_is_in_pack(folder, root) for root in islice(_upwards(folder), len(GRAPHS_FOLDER.parts) + 1))


def _stories_in(folder: str) -> list[str]:
    return [path for path in walk(folder, None, [], lambda _: False) if _suffix(path) == ".story"]


def _has_main(stories: list[str], namespace: str) -> bool:
    return any(is_named_first(_first_graph(path, stamp_of(path), namespace)) for path in stories)


@lru_cache(maxsize=16384)
def _first_graph(path: str, _: Stamp, namespace: str) -> str:
    """Its id, or "" if the file does not start with one."""
    try:
        lines = decode_utf8(read_file(path, MAX_TEXT_FILE_BYTES), path).replace("\r", "\n").split("\n")
    except PexgraphError:
        return ""
    first = next((story for story in map(parse, lines) if story.graphs), None)
    declared = story_names(first, namespace).declarations if first else ()
    return next((symbol.path[0] for symbol in declared if symbol.kind == "graph"), "")
