"""Reads a source with the reader for its form. Each reader is imported only when its form turns up."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from .. import deferred
from ..frontend.pex import read_pex
from ..middle.bytecode.games import GAMES
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, warning
from ..middle.graph.ir import Document
from ..middle.limits import MAX_BINDINGS_BYTES
from ..middle.names import script_path
from ..middle.text import DEFAULT_ENCODING, has_undecoded
from ..options import Options
from .disk import read_file
from .inputs import Source

if TYPE_CHECKING:
    from ..middle.game.bindings import Bindings


class Identity(NamedTuple):
    """Tells two scripts with one name from two copies of one script."""

    name: str
    fingerprint: bytes
    namespace: str
    encoding: str = DEFAULT_ENCODING


class Identified(Protocol):
    @property
    def identity(self) -> Identity: ...


T = TypeVar("T", bound=Identified)


class ReadScript(NamedTuple):
    identity: Identity
    script: Script
    findings: list[Diagnostic]  # errors for `check`, and warnings for everything else


def _identify(script: Script, data: bytes, options: Options) -> Identity:
    return Identity(script.name, hashlib.sha256(data).digest(), options.namespace, options.encoding)


def read_script(source: Source, options: Options) -> ReadScript:
    data = source.read()
    if source.suffix == ".pex":
        script = read_pex(data, source.file, options.encoding)
        return ReadScript(_identify(script, data, options), script, [])
    with passing_over_pascal(source):
        assembled = deferred.read_pas(data, source.file, options.encoding, GAMES.get(options.game or ""))
    return ReadScript(_identify(assembled.script, data, options), assembled.script, assembled.findings)


@contextmanager
def passing_over_pascal(source: Source) -> Iterator[None]:
    """Found in a folder, an xEdit script is just an unrelated file: it is left out without a word."""
    try:
        yield
    except PexgraphError as error:
        if source.is_named or error.diagnostics[0].code != "PAS_PASCAL":
            raise
        raise PexgraphError() from None


def read_graphs(source: Source, options: Options) -> list[Document]:
    if source.suffix == ".story":
        return deferred.read_story(source.read(), source.file, options.namespace)
    return [deferred.read_ir(source.read(), source.file)]


def load_bindings(options: Options) -> "Bindings":
    """Those of `--bindings`. Raises PexgraphError."""
    file = str(options.bindings)
    return deferred.read_bindings(read_file(file, MAX_BINDINGS_BYTES), file) if options.bindings else {}


def as_warnings(findings: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [replace(finding, severity="warning") for finding in findings]


def misnamed(source: Source, script: Script) -> list[Diagnostic]:
    """The game finds a script by its file's name, and our output is named after the script inside."""
    stem = source.stem
    if source.suffix != ".pex" or script.name.lower().rpartition(":")[2] == stem.rpartition(":")[2]:
        return []
    message = (
        f"this file holds the script {script.name}, which the game looks for as {script_path(script.name, '.pex')}"
    )
    return [warning("SCRIPT_FILE_NAME", message, Place(source.file), "what is compiled from it has the script's name")]


def undecoded(source: Source, script: Script) -> list[Diagnostic]:
    """For a .pex whose strings a person is about to read."""
    if (text := next(filter(has_undecoded, script.layout.strings), None)) is None:
        return []
    message = f"some text is not valid {script.encoding}, and its bytes are kept as they are: {text[:60]}"
    remedy = "give the mod's code page with --encoding, such as cp1252 or cp1251"
    return [warning("TEXT_UNDECODED", message, Place(source.file), remedy)]


def first_of_each_name(results: list[tuple[Source, T]], diagnostics: list[Diagnostic]) -> Iterator[tuple[Source, T]]:
    """Copies count once, as do a .pex and its .pas. Any other script with a name that its namespace has is refused."""
    seen: dict[tuple[str, str], tuple[Source, bytes]] = {}
    for source, result in results:
        name, fingerprint, namespace, encoding = result.identity
        first, first_fingerprint = seen.setdefault((name.lower(), namespace), (source, fingerprint))
        if first is source:
            yield source, result
        elif fingerprint != first_fingerprint:
            message = f"a different script called {name} comes first: {first.file}"
            if {first.suffix, source.suffix} == {".pas", ".pex"}:
                pas, pex = sorted([first, source], key=lambda each: each.suffix)
                if not (part := deferred.first_difference(pas.read(), pex.read(), encoding)):
                    continue
                message += f"; they differ in {part}"
            diagnostics.append(
                Diagnostic("SCRIPT_TWICE", message, Place(source.file), "give only the one that you mean")
            )
