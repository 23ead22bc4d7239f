"""Checks the open stories in a thread of its own, and publishes what it finds. An edit stops the work under way."""

import asyncio
import gc
import logging
import re
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path

from ..commands.check import CompileChecks
from ..frontend.story.syntax.tree import Span
from ..middle.cancellation import run_unless
from ..middle.diagnostics import Diagnostic, Place, format_path, printable
from .files import File
from .project import Project
from .workspace import Workspace

T = TypeVar("T")

_PAUSE = 1.5  # seconds without a key, after which there is time to free what the checks have left
_WORD = re.compile(r'\$?"(?:[^"\\]|\\.)*+"|`[^`]*+`|[^\s,(){}\[\]"]++|.')
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_NOTHING: tuple[list[Diagnostic], CompileChecks] = ([], list)


@dataclass
class _Report:
    project: Project
    found: list[Diagnostic]
    compile_checks: CompileChecks | None  # until they have been made
    found_by_compiling: list[Diagnostic] = field(default_factory=list)


class Checker:
    def __init__(self, server: LanguageServer, workspace: Workspace) -> None:
        self._server, self._workspace = server, workspace
        self._thread = ThreadPoolExecutor(1)
        self._cancelled = Event()
        self._task: asyncio.Task[None] | None = None
        self._collection: asyncio.TimerHandle | None = None
        self._reports: dict[object, _Report] = {}
        self._published: dict[str, types.PublishDiagnosticsParams] = {}

    def restart(self) -> None:
        self.stop()
        self._cancelled = Event()
        self._task = asyncio.create_task(self._check_all())

    def stop(self) -> None:
        self._cancelled.set()
        for work in (self._task, self._collection):
            if work:
                work.cancel()

    async def finished(self) -> None:
        while self._task and not self._task.done():
            await asyncio.wait([self._task])

    async def _in_thread(self, work: Callable[[], T], otherwise: T) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, run_unless, self._cancelled, work)
        except Exception as error:  # a bug, which must not keep the other stories from being checked
            logging.exception("a check failed")
            message = f"pexgraph could not finish its checks, which is a bug: {error!r}. The server's log has more."
            self._server.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))
            return otherwise

    async def _check_all(self) -> None:
        projects = await self._in_thread(self._workspace.open_projects, list[Project]())
        self._reports = {project.key: report for project in projects if (report := self._reports.get(project.key))}
        for project in projects:
            last = self._reports.get(project.key)
            if last is None or last.project is not project:
                found, compile_checks = await self._in_thread(project.check, _NOTHING)
                # So that they do not blink at each key, these stay where their lines do until those checks are redone.
                kept = [each for each in last.found_by_compiling if _stands(each.place, project)] if last else []
                self._reports[project.key] = _Report(project, found, compile_checks, kept)
                self._publish()
        self._publish()
        for report in self._reports.values():
            await self._in_thread(partial(getattr, report.project, "declarations"), None)  # ready for the next request
            if report.compile_checks:
                report.found_by_compiling, report.compile_checks = (
                    await self._in_thread(report.compile_checks, []),
                    None,
                )
                self._publish()
        self._collection = asyncio.get_running_loop().call_later(_PAUSE, gc.collect)

    def _publish(self) -> None:
        found: dict[str, list[types.Diagnostic]] = defaultdict(list)
        versions: dict[str, int | None] = {}
        for report in self._reports.values():
            project = report.project
            versions |= {file.uri: file.version for file in project.files if file.buffer is not None}
            for diagnostic in report.found + report.found_by_compiling:
                path = diagnostic.place.file or project.files[0].path
                file = project.file(path)  # a sidecar is not one of them
                uri = file.uri if file else from_fs_path(path)
                found[uri].append(_converted(diagnostic, file))
        wanted = {
            uri: types.PublishDiagnosticsParams(uri, found[uri], versions.get(uri)) for uri in (*found, *versions)
        }
        # A file may come back under another spelling of its URI, which the client takes for the same: clear first.
        cleared = [types.PublishDiagnosticsParams(uri, []) for uri in self._published if uri not in wanted]
        for params in (*cleared, *wanted.values()):
            if params != self._published.get(params.uri):
                self._server.text_document_publish_diagnostics(params)
        self._published = wanted


def _stands(place: Place, project: Project) -> bool:
    file = project.file(place.file)
    return file is not None and (place.line is None or file.text.line(place.line) == place.source_line)


def _converted(diagnostic: Diagnostic, file: File | None) -> types.Diagnostic:
    """One with no line stands at the top of its file."""
    place, start = diagnostic.place, types.Position(0, 0)
    extent, where = types.Range(start, start), ""
    if file and place.line:
        extent = file.text.range(_span(file.text.line(place.line), place.line, place.column or 1))
    elif place.path is not None:
        where = format_path(place.path)
    lines = [f"{where}: " * bool(where) + diagnostic.message, *filter(None, [diagnostic.remedy])]
    message = "\nhelp: ".join(map(printable, lines))
    return types.Diagnostic(extent, message, _SEVERITIES[diagnostic.severity], diagnostic.code, source="pexgraph")


def _span(line: str, number: int, column: int) -> Span:
    """The word at the column; or the whole line, where that is its first."""
    if not line[: column - 1].strip():
        return Span(number, column, number, max(column, len(line.rstrip()) + 1))
    word = _WORD.match(line, column - 1)
    return Span(number, column, number, word.end() + 1 if word else column)
