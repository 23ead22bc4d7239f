"""One version of one file, and all that can be worked out from it alone."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from threading import RLock
from typing import Any, Literal, TypeVar

from pygls.uris import to_fs_path

from ..files.disk import Stamp, read_file
from ..files.inputs import Source
from ..frontend.ir import read_ir
from ..frontend.pas.source import PasSource
from ..frontend.story.reader import build_graphs
from ..frontend.story.source import StorySource
from ..frontend.utf8 import decode_utf8
from ..middle.diagnostics import Diagnostic, PexgraphError
from ..middle.graph.ir import Document
from ..middle.limits import MAX_TEXT_FILE_BYTES
from ..options import Options
from .names.ir import ir_names
from .names.model import Names
from .names.pas import pas_names
from .names.story import story_names
from .text import BOM, Text

T = TypeVar("T")


@lru_cache(maxsize=256)
def encoding_faults(path: str, _: Stamp) -> list[Diagnostic]:
    """An editor shows a story that was saved as UTF-16 or ANSI like any other, but no command reads it."""
    try:
        decode_utf8(read_file(path, MAX_TEXT_FILE_BYTES), path)
    except PexgraphError as error:
        return [fault for fault in error.diagnostics if fault.code == "TEXT_ENCODING"]
    return []


def path_of(uri: str) -> str | None:
    """None for what no file can be called. Such a text is checked alone, like one that was never saved."""
    try:
        path = to_fs_path(uri)
        return path if path and b"\0" not in os.fsencode(path) else None
    except ValueError:
        return None


def path_key(path: str) -> str:
    """Windows spells one path in many ways."""
    return os.path.normcase(os.path.normpath(path))


@dataclass(eq=False)
class File:
    """An edit makes a new one, so the thread that checks and the thread that answers can share it."""

    source: Source
    uri: str
    options: Options
    position_encoding: str
    buffer: str | None = None  # the editor's text, while it is open there
    version: int | None = None
    stamp: Stamp = None
    earlier: "File | None" = None  # the last version whose names were found
    _results: dict[str, Any] = field(default_factory=dict, init=False)
    _lock: RLock = field(default_factory=RLock, init=False)

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def suffix(self) -> str:
        return self.source.suffix

    def with_text(self, buffer: str, version: int | None = None) -> "File":
        earlier = self if "names" in self._results else self.earlier
        return replace(self, buffer=buffer, version=version, earlier=earlier)

    def _once(self, key: Literal["data", "syntax", "graphs", "names"], make: Callable[[], T]) -> T:
        """A refusal is remembered too."""
        if key not in self._results:
            with self._lock:
                try:
                    if key not in self._results:
                        self._results[key] = make()
                except PexgraphError as error:
                    self._results[key] = PexgraphError(*error.diagnostics)
                if {"graphs", "names"} <= self._results.keys():
                    self._results.pop("syntax", None)  # it is larger than both
        result: T | PexgraphError = self._results[key]
        if isinstance(result, PexgraphError):
            raise PexgraphError(*result.diagnostics)
        return result

    def data(self) -> bytes:
        """Raises PexgraphError."""
        return self._once("data", self.source.read) if self.buffer is None else self.as_edited().read()

    def as_edited(self) -> Source:
        if self.buffer is None:
            return self.source
        # The BOM tells the reader of a .pas that this is UTF-8, whatever the script's encoding is.
        text = BOM + "\n".join(self.text.lines) if self.suffix == ".pas" else self.buffer
        return self.source._replace(unsaved=text.encode(errors="surrogatepass"))

    @cached_property
    def text(self) -> Text:
        try:
            string = self.data().decode("utf-8-sig", "replace") if self.buffer is None else self.buffer
        except PexgraphError:
            string = ""
        return Text(string, self.position_encoding)

    def _syntax(self) -> StorySource:
        return self._once("syntax", lambda: StorySource(self.data(), self.path))

    def graphs(self) -> list[Document]:
        """Raises PexgraphError."""
        if self.suffix == ".json":
            return self._once("graphs", lambda: [read_ir(self.data(), self.path)])
        return self._once("graphs", lambda: build_graphs(self._syntax(), self.options.namespace))

    @property
    def names(self) -> Names:
        names, self.earlier = self._once("names", self._find_names), None
        return names

    def _find_names(self) -> Names:
        try:
            if self.suffix == ".story":
                return story_names(self._syntax().tree, self.options.namespace)
            if self.suffix == ".pas":
                return pas_names(PasSource(self.data(), self.path, self.options.encoding))
            return ir_names(self.graphs()[0].graph)
        except PexgraphError:
            return Names(unread=None)
