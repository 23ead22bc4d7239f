"""What the editor has open, over what is on disk."""

import os
from threading import RLock

from pygls.uris import from_fs_path

from ..files.disk import stamp_of
from ..files.inputs import Source
from .files import File, encoding_faults, path_key, path_of
from .layout import Layout, Region, region_of
from .project import Project
from .settings import Settings

_SUFFIXES = {"story": ".story", "papyrus-assembly": ".pas"}  # by the client's name for the language


def _key(uri: str) -> str:
    path = path_of(uri)
    return path_key(path) if path else uri


class Workspace:
    """The methods that take an edit never wait, and neither read nor parse."""

    def __init__(self) -> None:
        self.position_encoding = "utf-16"  # until the editor has said
        self.folders: list[str] = []
        self.settings = Settings()
        self._open: dict[str, File] = {}  # the one that was last edited comes last. It is replaced, never changed
        self._saved: dict[str, File] = {}
        self._layouts: dict[Region, Layout] = {}
        self._projects: dict[object, Project] = {}
        self._lock = RLock()

    def configure(self, settings: Settings) -> None:
        with self._lock:
            self.settings, self._saved, self._layouts, self._projects = settings, {}, {}, {}
            for file in self._open.values():
                self._put(self._new_file(file.source, file.uri).with_text(file.text.string, file.version))

    def _new_file(self, source: Source, uri: str) -> File:
        return File(source, uri, self.settings.options(), self.position_encoding)

    def _put(self, file: File) -> None:
        key = _key(file.uri)
        self._open = {other: each for other, each in self._open.items() if other != key} | {key: file}

    def open(self, uri: str, language: str, text: str, version: int) -> None:
        path = os.path.normpath(local) if (local := path_of(uri)) else uri
        suffix = os.path.splitext(path)[1].lower()
        suffix = suffix if suffix in (".story", ".pas", ".json") else _SUFFIXES.get(language, "")
        if suffix:
            self._put(self._new_file(Source(path, path, suffix, len(text)), uri).with_text(text, version))

    def change(self, file: File, text: str, version: int) -> None:
        self._put(file.with_text(text, version))

    def close(self, uri: str) -> None:
        self._open = {key: file for key, file in self._open.items() if key != _key(uri)}
        self.changed_on_disk(uri)

    def changed_on_disk(self, *uris: str) -> None:
        self._layouts = {}
        for uri in uris:
            self._saved.pop(_key(uri), None)

    def open_file(self, uri: str) -> File | None:
        return self._open.get(_key(uri))

    def open_projects(self) -> list[Project]:
        """The one that was last edited comes first. Any other is forgotten."""
        with self._lock:
            projects: list[Project] = []
            for file in reversed(self._open.values()):
                if file.suffix != ".json" and not any(file in project.files for project in projects):
                    projects.append(self.project_of(file))
            self._projects = {project.key: project for project in projects}
            used = {file for project in projects for file in project.files}
            self._saved = {key: file for key, file in self._saved.copy().items() if file in used}
            return list(self._projects.values())

    def project_of(self, file: File) -> Project:
        """The same object for as long as none of its files changes."""
        with self._lock:
            key, files, sidecars = self._members(file)
            stamped = [(sidecar, stamp_of(sidecar.path)) for sidecar in sidecars]
            opened = (each for each in files if each.buffer is not None and _is_in_a_folder(each))
            faults = [fault for each in opened for fault in encoding_faults(each.path, stamp_of(each.path))]
            last = self._projects.get(key)
            if last and (last.files, last.sidecars, last.saved_faults) == (files, stamped, faults):
                return last
            project = self._projects[key] = Project(key, files, file.options, stamped, faults)
            project.memo = last.memo if last else project.memo
            if last and last.sidecars == stamped and [f.path for f in last.files] == [f.path for f in files]:
                project.checked_scripts = last.checked_scripts
            return project

    def last_project_of(self, file: File) -> Project:
        """As it was last seen on disk, for what is asked at each key: while a check runs, each look there is slow."""
        for project in self._projects.copy().values():
            if project.file(file.path):
                opened = {project.file(each.path): each for each in (*self._open.values(), file)}
                return project.with_files({old: new for old, new in opened.items() if old})
        return self.project_of(file)

    def _members(self, file: File) -> tuple[object, list[File], list[Source]]:
        if not _is_in_a_folder(file):
            return file.uri, [file], []
        region, opened = self._region_of(file), self._open | {path_key(file.path): file}
        unsaved = [
            each
            for each in opened.values()
            if _is_in_a_folder(each) and not os.path.isfile(each.path) and self._region_of(each) == region
        ]
        layouts = self._layouts
        if region not in layouts or not layouts[region].is_current_for(file.path):
            layouts[region] = Layout(region, file.options, [each.path for each in unsaved])
        layout = layouts[region]
        home, inputs = layout.home(file.path), layout.inputs(file.path)
        files = [opened.get(path_key(source.path)) or self._saved_file(source) for source in inputs.graphs]
        files += (each for each in unsaved if layout.home(each.path) == home and each not in files)
        if file not in files:  # a search passes over its name
            return file.uri, [file], []
        return (path_key(region.top), home), files, inputs.sidecars

    def _region_of(self, file: File) -> Region:
        named = [os.path.join(folder, story) for folder in self.folders or [""] for story in self.settings.stories]
        return region_of(file.path, named, self.folders, self.settings.namespace)

    def _saved_file(self, source: Source) -> File:
        key, stamp = path_key(source.path), stamp_of(source.path)
        file = self._saved.get(key)
        if file is None or file.stamp != stamp:
            file = self._saved[key] = self._new_file(source, from_fs_path(source.path))
            file.stamp = stamp
        return file


def _is_in_a_folder(file: File) -> bool:
    """Whether a command would take it for a part of its folder's story."""
    return file.path != file.uri and file.path.lower().endswith(".story")
