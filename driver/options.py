"""What a command can be told, and what it answers."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from .middle.bytecode.games import GAMES, SKYRIM, Game
from .middle.bytecode.opcodes import PEX_PREFIX
from .middle.diagnostics import Diagnostic
from .middle.graph.ir import DEFAULT_NAMESPACE, NAMESPACE, RESERVED_NAMESPACES, namespace_of
from .middle.text import DEFAULT_ENCODING, is_usable_encoding

StrPath = str | PathLike[str]
Paths = StrPath | Sequence[StrPath]


EXPLORE_SECONDS = 40
EXPLORE_MEGABYTES = 1024
VIEW_SUFFIXES = (".html", ".svg", ".png", ".dot", ".mmd")
STRINGS_SUFFIXES = (".po", ".csv")
_LONGEST_TITLE = 60  # in any alphabet, within the 259 bytes of a game's titles


class _Default(str):
    """A default that can be told from the same value given on purpose, also after `dataclasses.replace`."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """The command line's options, by the same names. Raises ValueError for one that makes no sense."""

    exact: bool = False
    namespace: str = DEFAULT_NAMESPACE
    game: str | None = None
    plugins: Sequence[StrPath] = ()
    bindings: StrPath | None = None
    encoding: str = _Default(DEFAULT_ENCODING)
    wrap: bool = False
    force: bool = False
    jobs: int = 1
    progress: bool = False
    debug_passes: Sequence[str] = ()
    plugin_encoding: str | None = None
    plugin_language: str | None = None
    title: str | None = None
    languages: Sequence[StrPath] = ()
    keyed: bool = False
    assets: StrPath | None = None
    reader: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(NAMESPACE, self.namespace):
            raise ValueError(f"the namespace '{self.namespace}' must be up to 64 of a-z, 0-9, '_', '.' and '-'")
        if self.namespace in (*RESERVED_NAMESPACES, namespace_of(PEX_PREFIX)):
            raise ValueError(f"the namespace '{self.namespace}' is reserved")
        if self.game is not None and self.game not in GAMES:
            raise ValueError(f"the game '{self.game}' is not one of {', '.join(GAMES)}")
        for encoding in (self.encoding, self.plugin_encoding):
            if encoding is not None and not is_usable_encoding(encoding):
                raise ValueError(f"'{encoding}' is not an encoding that the games use, such as utf-8, cp1252 or cp1251")
        if self.plugin_language is not None and not re.fullmatch(r"(?:[^\W_]|-)+", self.plugin_language):
            raise ValueError(
                f"'{self.plugin_language}' is not a language as string tables name it, such as german or de"
            )
        if isinstance(self.plugins, str | PathLike):
            raise ValueError("plugins must be a list of paths")
        if isinstance(self.debug_passes, str):
            raise ValueError("debug_passes must be a list of names")
        if self.title is not None and not (self.title.isprintable() and len(self.title) <= _LONGEST_TITLE):
            raise ValueError(f"the title must be one line of at most {_LONGEST_TITLE} characters")
        if isinstance(self.languages, str | PathLike):
            raise ValueError("languages must be a list of paths")
        if len(self.languages) > 1 and not self.keyed:
            raise ValueError("only compile --to ir --keyed takes more than one --lang")
        if self.jobs < 1:
            raise ValueError("there must be at least one job")


def as_paths(paths: Paths) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]


def target_game(options: Options) -> Game:
    return GAMES.get(options.game or "", SKYRIM)


def plugins_encoding(options: Options) -> str | None:
    """None if neither encoding was given, which leaves it to the language."""
    return options.plugin_encoding or (None if isinstance(options.encoding, _Default) else options.encoding)


@dataclass
class Result:
    """A command does all that it can, and says here what it could not."""

    summary: str = ""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    written: list[Path] = field(default_factory=list)

    @property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error"]

    @property
    def ok(self) -> bool:
        return not self.errors


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in diagnostics)
