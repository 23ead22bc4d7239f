"""Speaks the Language Server Protocol: takes the editor's changes, and hands each request to its feature."""

import gc
import logging
import signal
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import reduce
from importlib.metadata import version
from typing import Any, BinaryIO, cast

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ..middle.diagnostics import PexgraphError
from .checker import Checker
from .features import navigation, outline
from .features.completion import TRIGGERS, completion
from .features.cursor import Cursor, Refusal
from .features.formatting import formatting
from .features.hover import hover
from .features.rename import prepare_rename, rename
from .files import File, path_of
from .protocol import LimitedInput, Protocol
from .settings import read_settings
from .text import Text
from .workspace import Workspace

CHECKED = "pexgraph/checked"  # a request that is answered once all diagnostics have been published

_WATCHERS = [
    types.FileSystemWatcher("**/*.{story,json}"),
    types.FileSystemWatcher("**/*", types.WatchKind.Create | types.WatchKind.Delete),  # for whole folders
]


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("pexgraph", version("pexgraph"), protocol_cls=Protocol)
        self.files = Workspace()
        self.checker = Checker(self, self.files)

    def client_has(self, capability: str) -> Any:
        known: Any = self.client_capabilities
        return reduce(lambda part, key: getattr(part, key, None), capability.split("."), known)

    def warn(self, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def configure(self, given: Any) -> None:
        try:
            settings = read_settings(given)
        except ValueError as error:
            self.warn(f"The settings of pexgraph are not used: {error}")
        else:
            if settings != self.files.settings:
                self.files.configure(settings)

    def find_folders(self) -> None:
        uris = [*self.workspace.folders] or filter(None, [self.workspace.root_uri])
        self.files.folders = [*filter(None, map(path_of, uris))]

    def file(self, params: Any) -> File | None:
        """The open .story or .pas that a request is about."""
        file = self.files.open_file(params.text_document.uri)
        return file if file and file.suffix != ".json" else None

    def cursor(self, params: Any, is_typing: bool = False) -> Cursor | None:
        file, project_of = self.file(params), self.files.last_project_of if is_typing else self.files.project_of
        return Cursor(project_of(file), file, *file.text.place(params.position)) if file else None


_HANDLERS: list[tuple[str, Any, Callable[..., Any]]] = []


def _handles(method: str, options: Any = None) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def note(handler: Callable[..., Any]) -> Callable[..., Any]:
        _HANDLERS.append((method, options, handler))
        return handler

    return note


def serve_lsp() -> None:
    """On standard input and output, until the client says exit or goes away. It takes over the process."""
    server = Server()
    for method, options, handler in _HANDLERS:
        server.feature(method, options)(handler)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)  # there is nothing to clean up, and a thread is waiting for input
    logging.basicConfig(level=logging.ERROR)
    logging.root.handlers[0].addFilter(lambda record: not (record.exc_info and record.exc_info[0] is Refusal))
    sys.setswitchinterval(0.0005)  # a request waits this long for the checking thread, after each system call
    gc.freeze()  # so that no collection looks through the libraries
    output = sys.stdout.buffer
    try:
        with redirect_stdout(sys.stderr):
            server.start_io(cast(BinaryIO, LimitedInput(sys.stdin.buffer)), output)
    except PexgraphError as error:
        server.window_show_message(types.ShowMessageParams(types.MessageType.Error, str(error)))
        sys.exit(str(error))
    finally:
        server.checker.stop()


# The workspace


@_handles(types.INITIALIZE)
def _initialize(ls: Server, params: types.InitializeParams) -> None:
    ls.files.position_encoding = types.PositionEncodingKind(ls.workspace.position_encoding).value
    ls.find_folders()
    ls.configure(params.initialization_options)


@_handles(types.INITIALIZED)
def _initialized(ls: Server, _: types.InitializedParams) -> None:
    if ls.client_has("workspace.did_change_watched_files.dynamic_registration"):
        options = types.DidChangeWatchedFilesRegistrationOptions(_WATCHERS)
        watching = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        ls.client_register_capability(types.RegistrationParams([watching]))


@_handles(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
def _configuration_changed(ls: Server, params: types.DidChangeConfigurationParams) -> None:
    if isinstance(params.settings, dict) and "pexgraph" in params.settings:
        ls.configure(params.settings["pexgraph"])
        ls.checker.restart()


@_handles(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _folders_changed(ls: Server, _: types.DidChangeWorkspaceFoldersParams) -> None:
    ls.find_folders()
    ls.checker.restart()


@_handles(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _changed_on_disk(ls: Server, params: types.DidChangeWatchedFilesParams) -> None:
    ls.files.changed_on_disk(*(change.uri for change in params.changes))
    ls.checker.restart()


@_handles(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    ls.files.open(document.uri, document.language_id, document.text, document.version)
    ls.checker.restart()


@_handles(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    if file := ls.files.open_file(params.text_document.uri):
        text = file.text.string
        for change in params.content_changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                extent = types.Range(*sorted((change.range.start, change.range.end)))  # as editors take a reversed one
                text = Text(text, file.position_encoding).edited([types.TextEdit(extent, change.text)])
            else:
                text = change.text
        ls.files.change(file, text, params.text_document.version)
        ls.checker.restart()


@_handles(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    ls.files.changed_on_disk(params.text_document.uri)
    ls.checker.restart()


@_handles(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.files.close(params.text_document.uri)
    ls.checker.restart()


@_handles(types.SHUTDOWN)
def _shutdown(ls: Server, _: None) -> None:
    ls.checker.stop()


@_handles(CHECKED)
async def _checked(ls: Server, _: Any) -> None:
    await ls.checker.finished()


# Requests


@_handles(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(TRIGGERS))
def _completion(ls: Server, params: types.CompletionParams) -> types.CompletionList | None:
    cursor = ls.cursor(params, is_typing=True)
    return cursor and completion(cursor, params.context.trigger_character if params.context else None)


@_handles(types.TEXT_DOCUMENT_DEFINITION)
def _definition(ls: Server, params: types.DefinitionParams) -> list[types.Location] | None:
    return navigation.definition(cursor) if (cursor := ls.cursor(params)) else None


@_handles(types.TEXT_DOCUMENT_REFERENCES)
def _references(ls: Server, params: types.ReferenceParams) -> list[types.Location] | None:
    return navigation.references(cursor, params.context.include_declaration) if (cursor := ls.cursor(params)) else None


@_handles(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def _highlights(ls: Server, params: types.DocumentHighlightParams) -> list[types.DocumentHighlight] | None:
    return navigation.highlights(cursor) if (cursor := ls.cursor(params, is_typing=True)) else None


@_handles(types.TEXT_DOCUMENT_HOVER)
def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    in_markdown = types.MarkupKind.Markdown in (ls.client_has("text_document.hover.content_format") or ())
    return hover(cursor, in_markdown) if (cursor := ls.cursor(params)) else None


@_handles(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(ls: Server, params: types.DocumentSymbolParams) -> list[Any] | None:
    if not (file := ls.file(params)):
        return None
    is_nested = ls.client_has("text_document.document_symbol.hierarchical_document_symbol_support")
    return outline.outline(file) if is_nested else list(outline.flat_outline(file))


@_handles(types.WORKSPACE_SYMBOL)
def _search(ls: Server, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    return outline.search(ls.files.open_projects(), params.query)


@_handles(types.TEXT_DOCUMENT_FORMATTING)
def _formatting(ls: Server, params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    return formatting(file) if (file := ls.file(params)) else None


@_handles(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(ls: Server, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    return prepare_rename(cursor) if (cursor := ls.cursor(params)) else None


@_handles(types.TEXT_DOCUMENT_RENAME)
def _rename(ls: Server, params: types.RenameParams) -> types.WorkspaceEdit | None:
    ls.files.changed_on_disk()  # a file that has not been seen would be left behind
    if not (cursor := ls.cursor(params)):
        return None
    edits, warnings = rename(cursor, params.new_name)
    for warning in warnings:
        ls.warn(warning)
    if not ls.client_has("workspace.workspace_edit.document_changes"):
        return types.WorkspaceEdit({file.uri: own for file, own in edits.items()})
    # With their versions, so that the editor refuses them if a text has changed meanwhile.
    documents = {file: types.OptionalVersionedTextDocumentIdentifier(file.uri, file.version) for file in edits}
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(documents[f], own) for f, own in edits.items()])
