"""Finds what there is to read in the files, folders, packs and archives that a user names."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .. import deferred
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, refusal, unreadable
from ..middle.limits import MAX_PEX_BYTES, MAX_TEXT_FILE_BYTES
from ..middle.names import GRAPHS_FOLDER, MOD_HOST_PREFIX, SIDECARS_FOLDER
from ..middle.playthrough import SUFFIX as PLAYTHROUGH
from ..middle.text import DEFAULT_ENCODING
from ..options import Paths, as_paths
from .disk import read_file, split_pack_path, stamp_of, too_large, walk

if TYPE_CHECKING:
    from ..frontend.archive import ArchivedFile

ARCHIVE_SUFFIXES = (".bsa", ".ba2")
PLUGIN_SUFFIXES = (".esm", ".esp", ".esl")
_SUFFIXES = (".pex", ".pas", ".story", ".json", *ARCHIVE_SUFFIXES)
_READ = "give .pex, .pas, .story or .json files, archives, or folders of them"
_SAVED_AS_TEXT = (".story.txt", ".pas.txt", ".json.txt")
_DROP_TXT = "ends in .txt, which Notepad adds and Windows may hide: rename it without that"
_NOT_READ = {
    ".psc": ("this is Papyrus source", "compile it with the Creation Kit or Caprica, and give the .pex"),
    PLAYTHROUGH: ("this is a playthrough", "run it with pexgraph test, beside its story"),
    **dict.fromkeys(PLUGIN_SUFFIXES, ("this is a plugin", "give it with --plugin, beside its scripts")),
    **dict.fromkeys((".zip", ".7z", ".rar"), ("this is a mod's download", "unpack it, and give the folder")),
}


class Source(NamedTuple):
    """One thing to read. `file` names it in messages; `path` is on disk, and for an archived script the archive's."""

    file: str
    path: str
    suffix: str
    size: int
    is_named: bool = False  # as opposed to found in a folder
    archived: "ArchivedFile | None" = None
    unsaved: bytes | None = None  # what an editor has in its place

    @property
    def stem(self) -> str:
        return os.path.basename(self.file)[: -len(self.suffix)].lower()

    def read(self) -> bytes:
        if self.archived:
            return self.archived.read()
        limit = MAX_PEX_BYTES if self.suffix == ".pex" else MAX_TEXT_FILE_BYTES
        if self.unsaved is None:
            return read_file(self.path, limit)
        if len(self.unsaved) > limit:
            raise too_large(self.path, limit)
        return self.unsaved


@dataclass
class Inputs:
    scripts: list[Source] = field(default_factory=list)  # .pex and .pas, in sorted order
    sidecars: list[Source] = field(default_factory=list)
    graphs: list[Source] = field(default_factory=list)  # .json and .story, in the order given
    playthroughs: list[Source] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)  # those that were given
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def sources(self) -> list[Source]:
        return [*self.scripts, *self.sidecars, *self.graphs]


def pack_root(path: str) -> Path | None:
    """The pack that this file is a sidecar of, if it stands where one does."""
    folders = [folder for folder in Path(path).absolute().parents if folder.name.lower() == SIDECARS_FOLDER.name]
    in_pack = next((folder for folder in folders if (folder.parent / GRAPHS_FOLDER).is_dir()), None)
    # A pack whose scripts have no code has no graphs.
    folder = in_pack or (folders[0] if folders and _mentions(path, b'"format"', b'"script"') else None)
    return folder and folder.parent


def find_inputs(
    paths: Paths, encoding: str = DEFAULT_ENCODING, excluded: str | None = None, with_playthroughs: bool = False
) -> Inputs:
    """Folders are searched without `excluded`, so that an output folder inside one is not taken for input."""
    inputs, seen = Inputs(), set[str]()
    for given in as_paths(paths):
        before = len(seen) + len(inputs.diagnostics)
        is_folder = os.path.isdir(given)
        inputs.folders += [given] * is_folder
        is_known = False
        for path in walk(given, excluded, inputs.diagnostics) if is_folder else [given]:
            key = os.path.normcase(os.path.abspath(path))
            is_known |= key in seen
            try:
                if key not in seen and with_playthroughs and path.lower().endswith(PLAYTHROUGH):
                    inputs.playthroughs.append(Source(path, path, PLAYTHROUGH, os.stat(path).st_size, not is_folder))
                    seen.add(key)
                elif key not in seen and add_input(inputs, path, encoding, is_named=not is_folder):
                    seen.add(key)
            except PexgraphError as error:
                inputs.diagnostics += error.diagnostics
            except OSError as error:
                inputs.diagnostics.append(unreadable(path, error))
        if before == len(seen) + len(inputs.diagnostics) and not is_known:
            inputs.diagnostics.append(_nothing_in(given, excluded))
    inputs.scripts = _without_own_mods(inputs.scripts) if inputs.graphs else inputs.scripts
    # A .pas gives way to its own .pex, which has all that Champollion's text loses.
    compiled = {source.stem for source in inputs.scripts if source.suffix == ".pex"}
    inputs.scripts.sort(key=lambda s: (s.suffix == ".pas" and s.stem in compiled, s.file.replace(os.sep, "/")))
    return inputs


def _without_own_mods(scripts: list[Source]) -> list[Source]:
    """A story's folder may hold the mods that were made of it."""
    found = [(source, *os.path.split(source.path)) for source in scripts if not source.is_named]
    folders = {folder for _, folder, name in found if name.startswith(MOD_HOST_PREFIX)}
    own = {source for source, folder, name in found if folder in folders and name.startswith("PexGraph")}
    return [source for source in scripts if source not in own]


def possible_inputs(paths: list[str], excluded: str) -> Iterator[str]:
    """By their names alone, which is quick."""
    for path in paths:
        if os.path.isdir(path):
            yield from (file for file in walk(path, excluded, []) if file.lower().endswith(_SUFFIXES))
        else:
            yield path


def _nothing_in(path: str, excluded: str | None) -> Diagnostic:
    remedy, files = _READ, [*walk(path, None, [])] if os.path.isdir(path) else []
    if misnamed := next((file for file in files if file.lower().endswith(_SAVED_AS_TEXT)), None):
        remedy = f"{os.path.relpath(misnamed, path)} {_DROP_TXT}"
    elif any(file.lower().endswith(".psc") for file in files):
        remedy = "its .psc files are Papyrus source: compile them with the Creation Kit or Caprica, and give the .pex"
    if (
        excluded
        and Path(os.path.realpath(path)) in Path(os.path.realpath(excluded)).parents
        and os.path.isdir(excluded)
    ):
        remedy += "; the folder of -o is not searched"
    return Diagnostic("INPUT_EMPTY", "there is no script or graph in this", Place(path), remedy)


def _mentions(path: str, *keys: bytes) -> bool:
    """Tells our JSON from the settings files that mods are full of, even where it is damaged or UTF-16."""
    try:
        data = read_file(path, MAX_TEXT_FILE_BYTES).replace(b"\0", b"")
    except PexgraphError:
        return False
    return all(key in data for key in keys)


def _may_be_a_graph(path: str) -> bool:
    """One that is too large to look into is refused, not passed over."""
    stamp = stamp_of(path)
    return bool(stamp and stamp[1] > MAX_TEXT_FILE_BYTES) or _mentions(path, b'"nodes"', b'"entry"')


def add_input(inputs: Inputs, path: str, encoding: str, is_named: bool) -> bool:
    suffix = os.path.splitext(path)[1].lower()
    if suffix in ARCHIVE_SUFFIXES:
        entries = deferred.list_scripts(Path(path), encoding)
        inputs.scripts += (Source(f"{path}/{e.name}", path, ".pex", e.size, is_named, e) for e in entries)
        return bool(entries)
    if suffix in (".pex", ".pas"):
        group = inputs.scripts
    elif suffix == ".story" or (suffix == ".json" and split_pack_path(path)):
        group = inputs.graphs
    elif suffix == ".json" and pack_root(path):
        group = inputs.sidecars
    elif suffix == ".json" and is_named and _mentions(path, b'"mode"', b'"script"', b'"objects"', b'"game"'):
        remedy = f"give the whole pack, with the sidecar in its folder {SIDECARS_FOLDER}"
        raise refusal("INPUT_UNKNOWN", "this is a sidecar, and it is not in a pack", Place(path), remedy)
    elif suffix == ".json" and (is_named or _may_be_a_graph(path)):
        group = inputs.graphs
    elif is_named:
        os.stat(path)
        cause, remedy = _NOT_READ.get(suffix, ("pexgraph does not know this kind of file", _READ))
        remedy = f"its name {_DROP_TXT}" if path.lower().endswith(_SAVED_AS_TEXT) else remedy
        raise refusal("INPUT_UNKNOWN", cause, Place(path), remedy)
    else:
        return False
    group.append(Source(path, path, suffix, os.stat(path).st_size, is_named))
    return True
