"""An editor for the tests: pygls's client, on the standard input and output of a real `pexgraph lsp`."""

import asyncio
import json
import re
import subprocess
from pathlib import Path
from threading import Timer
from urllib.parse import unquote, urlparse
from urllib.request import url2pathname

from lsprotocol import types
from packs import COMMAND
from pygls.lsp.client import LanguageClient

import pexgraph

_PATIENCE = 120  # seconds, after which the server is taken to hang
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LANGUAGES = {".pas": "papyrus-assembly", ".json": "json"}


def _capabilities():
    return types.ClientCapabilities(
        workspace=types.WorkspaceClientCapabilities(
            workspace_edit=types.WorkspaceEditClientCapabilities(document_changes=True),
            did_change_watched_files=types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True),
        ),
        text_document=types.TextDocumentClientCapabilities(
            hover=types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown]),
            document_symbol=types.DocumentSymbolClientCapabilities(hierarchical_document_symbol_support=True),
        ),
    )


def split_lines(text):
    """Each with its end."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n|\Z)", text)


class Editor:
    """A file is named by its path in `root`, or by a URI. A place is a text with `^` where the cursor is."""

    def __init__(self, able=None, cwd=None):
        self.cwd, self.root, self.texts, self.versions = cwd, None, {}, {}
        self.published, self.history, self.messages, self.registered, self.faults = {}, [], [], [], []
        self.loop, self.client = asyncio.new_event_loop(), LanguageClient("tests", "1")
        self.client.report_server_error = lambda error, source: self.faults.append(error)
        for method, take in {
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: self._take_diagnostics,
            types.WINDOW_SHOW_MESSAGE: lambda params: self.messages.append(params.message),
            types.CLIENT_REGISTER_CAPABILITY: lambda params: self.registered.extend(params.registrations),
        }.items():
            self.client.feature(method)(lambda params, take=take: take(params))
        self.loop.run_until_complete(self.client.start_io(*COMMAND, "lsp", cwd=cwd))
        self.server = self.request(types.INITIALIZE, types.InitializeParams(able or _capabilities())).capabilities
        self.notify(types.INITIALIZED, types.InitializedParams())

    def _take_diagnostics(self, params):
        self.history.append(params)
        self.published[params.uri] = params.diagnostics

    def request(self, method, params=None):
        async def answer():
            return await asyncio.wait_for(self.client.protocol.send_request_async(method, params), _PATIENCE)

        return self.loop.run_until_complete(answer())

    def notify(self, method, params=None):
        self.client.protocol.notify(method, params)

    def stop(self):
        """The server's exit status, and what it wrote to standard error."""
        self.request(types.SHUTDOWN)
        self.notify(types.EXIT)
        process = self.client._server
        log = self.loop.run_until_complete(asyncio.wait_for(process.stderr.read(), _PATIENCE))
        self.loop.run_until_complete(self.client.stop())
        self.loop.close()
        return process.returncode, log.decode()

    # The workspace

    def open_folder(self, root, files=None):
        self.root = root
        self.write(files or {})
        self._change_folders([root], [])

    def close_all(self):
        for uri in list(self.texts):
            self.close(uri)
        self._change_folders([], [self.root] if self.root else [])
        self.configure()
        self.wait()
        self.history, self.messages = [], []

    def _change_folders(self, added, removed):
        added, removed = ([types.WorkspaceFolder(p.as_uri(), p.name) for p in paths] for paths in (added, removed))
        event = types.WorkspaceFoldersChangeEvent(added, removed)
        self.notify(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, types.DidChangeWorkspaceFoldersParams(event))

    def configure(self, **settings):
        self.notify(
            types.WORKSPACE_DID_CHANGE_CONFIGURATION, types.DidChangeConfigurationParams({"pexgraph": settings})
        )

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def report(self, name, change):
        event = types.FileEvent(self.uri(name), change)
        self.notify(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, types.DidChangeWatchedFilesParams([event]))

    def uri(self, name):
        return name if re.match(r"\w\w+:", name) else (self.root / name).as_uri()

    def name(self, uri):
        path = Path(url2pathname(urlparse(uri).path))
        return path.relative_to(self.root).as_posix() if self.root and self.root in path.parents else unquote(uri)

    def text(self, name):
        uri = self.uri(name)
        return self.texts[uri] if uri in self.texts else (self.root / self.name(uri)).read_bytes().decode("utf-8-sig")

    def open(self, name, text=None):
        uri = self.uri(name)
        self.texts[uri], self.versions[uri] = self.text(name) if text is None else text, 1
        item = types.TextDocumentItem(uri, _LANGUAGES.get(Path(name).suffix, "story"), 1, self.texts[uri])
        self.notify(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(item))

    def close(self, name):
        del self.texts[self.uri(name)]
        self.notify(types.TEXT_DOCUMENT_DID_CLOSE, types.DidCloseTextDocumentParams(self.document(name)))

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    # Positions and edits

    def _position(self, text, offset):
        *above, line = re.split(r"\r\n|\r|\n", text[:offset])
        codec, width = _CODECS[self.server.position_encoding]
        return types.Position(len(above), len(line.encode(codec, "surrogatepass")) // width)

    def _offset(self, text, position):
        lines, (codec, width) = split_lines(text), _CODECS[self.server.position_encoding]
        before = "".join(lines[position.line : position.line + 1]).encode(codec)[: position.character * width]
        return sum(map(len, lines[: position.line])) + len(before.decode(codec))

    def at(self, name, place):
        text = self.text(name)
        offset = text.index(place.replace("^", "")) + place.index("^")
        return {"text_document": self.document(name), "position": self._position(text, offset)}

    def covered(self, name, extent):
        text = self.text(name)
        return text[self._offset(text, extent.start) : self._offset(text, extent.end)]

    def replace(self, name, old, new):
        """Types over the first `old`."""
        text = self.text(name)
        start = text.index(old)
        extent = types.Range(self._position(text, start), self._position(text, start + len(old)))
        self.apply(name, [types.TextEdit(extent, new)])

    def edited(self, name, edits):
        text = original = self.text(name)
        for edit in reversed(edits):
            start, end = (self._offset(original, each) for each in (edit.range.start, edit.range.end))
            text = text[:start] + edit.new_text + text[end:]
        return text

    def apply(self, name, edits):
        uri = self.uri(name)
        if uri not in self.texts:
            self.open(name)
        self.texts[uri] = self.edited(name, edits)
        self.versions[uri] += 1
        changes = [types.TextDocumentContentChangePartial(edit.range, edit.new_text) for edit in reversed(edits)]
        document = types.VersionedTextDocumentIdentifier(self.versions[uri], uri)
        self.notify(types.TEXT_DOCUMENT_DID_CHANGE, types.DidChangeTextDocumentParams(document, changes))

    # Features

    def wait(self):
        self.request("pexgraph/checked")

    def diagnostics(self):
        """By file, once all have come: each one's code, and the text that it marks."""
        self.wait()
        return {
            self.name(uri): [(each.code, self.covered(uri, each.range)) for each in found]
            for uri, found in self.published.items()
            if found
        }

    def assert_agrees_with_check(self, folder=".", **options):
        """The open texts are saved first, and the server is not told. Returns the codes."""
        self.wait()
        shown = [
            (self.name(uri), each.range.start.line, each.code, each.severity.name.lower(), each.message)
            for uri, found in self.published.items()
            for each in map(_with_severity, found)
        ]
        self.write({self.name(uri): text for uri, text in self.texts.items()})
        expected = [
            (
                Path(each.place.file).relative_to(self.root).as_posix(),
                (each.place.line or 1) - 1,
                each.code,
                each.severity,
                each.message + f"\nhelp: {each.remedy}" * bool(each.remedy),
            )
            for each in pexgraph.check(self.root / folder, pexgraph.Options(**options)).diagnostics
        ]
        assert sorted(shown) == sorted(expected)
        return {code for _, _, code, _, _ in shown}

    def _places(self, locations):
        return [
            (self.name(each.uri), each.range.start.line + 1, self.covered(each.uri, each.range)) for each in locations
        ]

    def definition(self, name, place):
        return self._places(
            self.request(types.TEXT_DOCUMENT_DEFINITION, types.DefinitionParams(**self.at(name, place)))
        )

    def references(self, name, place, with_declaration=True):
        params = types.ReferenceParams(types.ReferenceContext(with_declaration), **self.at(name, place))
        return self._places(self.request(types.TEXT_DOCUMENT_REFERENCES, params))

    def hover(self, name, place):
        found = self.request(types.TEXT_DOCUMENT_HOVER, types.HoverParams(**self.at(name, place)))
        return found and found.contents.value

    def completion(self, name, place, trigger=None):
        context = trigger and types.CompletionContext(types.CompletionTriggerKind.TriggerCharacter, trigger)
        params = types.CompletionParams(context=context, **self.at(name, place))
        return self.request(types.TEXT_DOCUMENT_COMPLETION, params)

    def outline(self, name):
        return self.request(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, types.DocumentSymbolParams(self.document(name)))

    def formatted(self, name):
        params = types.DocumentFormattingParams(self.document(name), types.FormattingOptions(8, False))
        return self.edited(name, self.request(types.TEXT_DOCUMENT_FORMATTING, params))

    def renamed(self, name, place, new_name):
        """The texts that would change, as they would be."""
        return self.renamed_at(self.at(name, place), new_name)

    def renamed_at(self, at, new_name):
        edit = self.request(types.TEXT_DOCUMENT_RENAME, types.RenameParams(new_name=new_name, **at))
        changes = edit.changes or {change.text_document.uri: change.edits for change in edit.document_changes}
        return {self.name(uri): self.edited(uri, edits) for uri, edits in changes.items()}


def _with_severity(diagnostic):
    diagnostic.severity = types.DiagnosticSeverity(diagnostic.severity)
    return diagnostic


class Wire:
    """A client that sends whatever it is given. The server must end well when its input does."""

    def __init__(self, folder):
        self._log_file, self._sent, self.heard = folder / "server.log", 0, []
        with self._log_file.open("wb") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self._server = subprocess.Popen([*COMMAND, "lsp"], cwd=folder, **pipes)
        self._watchdog = Timer(_PATIENCE, self._server.kill)

    def __enter__(self):
        self._watchdog.start()
        return self

    def __exit__(self, kind, *_):
        self._server.communicate()
        self._watchdog.cancel()
        self.log = self._log_file.read_text("utf-8")
        assert kind or self._server.returncode == 0

    def write(self, body):
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._server.stdin.flush()

    def send(self, method, params=None, is_request=True):
        """Returns a request's answer. The parameters of what the server says meanwhile are kept in `heard`."""
        self._sent += 1
        number = {"id": self._sent} if is_request else {}
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params} | number).encode())
        while is_request:
            header = b"".join(iter(self._read_line, b"\r\n"))
            message = json.loads(self._server.stdout.read(int(re.match(rb"Content-Length: (\d+)", header)[1])))
            if "method" in message:
                self.heard.append(message["params"])
            elif message["id"] == self._sent:
                return message
        return None

    def _read_line(self):
        line = self._server.stdout.readline()
        assert line, "the server has died, or stopped answering"
        return line
