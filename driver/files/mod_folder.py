"""Finds a mod's plugins, scripts and voice files in what a user names."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from urllib.parse import quote

from ..frontend.archive import list_files
from ..frontend.mapped import list_folder
from ..frontend.plugin.reader import masters_of
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, refusal, unreadable, warning
from ..middle.plugin.forms import FormId
from ..options import Options, Paths, as_paths, plugins_encoding
from .inputs import ARCHIVE_SUFFIXES, PLUGIN_SUFFIXES, Source, find_inputs

_VOICES = (".fuz", ".wav", ".xwm", ".ogg", ".wem")
_GAMES_OWN = re.compile(
    r"(skyrim|update|dawnguard|hearthfires|dragonborn|fallout4|dlc(robot|coast|nukaworld|workshop0\d)|starfield)\.esm"
)
_VOICE = re.compile(r"(?:^|/)sound/voice/([^/]+)/([^/]+)/((?:[^/]*_)?[0-9a-f]{2}([0-9a-f]{6})_(\d+)\.\w+)$")

_Masters = Callable[[Path], list[str] | None]  # a plugin's; None if it cannot be read, which is reported once


@dataclass
class ModInputs:
    plugins: list[Path] = field(default_factory=list)  # to adapt
    masters: list[Path] = field(default_factory=list)  # to look things up in
    scripts: list[Source] = field(default_factory=list)
    voices: dict[tuple[FormId, int], dict[str, str]] = field(default_factory=dict)


def find_mod(inputs: Paths, options: Options, output: str, diagnostics: list[Diagnostic]) -> ModInputs:
    """Raises PexgraphError if there is no plugin."""
    given = [*map(Path, as_paths(inputs))]
    for path in given:
        try:
            path.stat()
        except OSError as error:
            raise PexgraphError(unreadable(str(path), error)) from None
    named = [path for path in given if path.suffix.lower() in PLUGIN_SUFFIXES and not path.is_dir()]
    tops = [_top(path) for path in given if path.is_dir()]
    found = [path for top in tops for path in _files(top, PLUGIN_SUFFIXES)]
    picked = [_pick(Path(plugin), found) for plugin in options.plugins]
    if not (named or picked or found):
        remedy = "give the mod's Data folder, or its plugin; to port scripts that have no plugin, use compile"
        place = Place(str(given[0]) if given else "")
        raise refusal("ADAPT_NO_PLUGIN", "there is no .esp, .esm or .esl here", place, remedy)
    chosen = [*named, *picked]
    if all(map(_is_games_own, chosen)):  # those are given for their names, and pick nothing
        chosen += found
    masters = cache(partial(_masters_of, options, diagnostics))
    if not (plugins := _without_duplicates(chosen, masters, diagnostics)):
        raise PexgraphError()
    own = [path for path in plugins if not _is_games_own(path)] or plugins
    files = ModInputs(own, _masters(own, [*plugins, *found], masters, diagnostics))
    others = [path for path in given if not path.is_dir() and path not in named]
    archives = [path for top in tops for path in _files(top, ARCHIVE_SUFFIXES) if not _is_anothers(path, own, found)]
    # As in the game, a loose script overrides an archive's.
    for path in (*others, *(_child(top, "scripts") or top for top in tops), *archives):
        inputs_there = find_inputs(path, options.encoding, excluded=output)
        is_loose = path.is_dir()
        files.scripts += (own for own in inputs_there.scripts if not (is_loose and own.archived))
        diagnostics += (fault for fault in inputs_there.diagnostics if path in others or fault.code != "INPUT_EMPTY")
    for name in _voice_files(
        tops, [path for path in (*others, *archives) if path.suffix.lower() in ARCHIVE_SUFFIXES], options
    ):
        if match := _VOICE.search(name.lower()):
            key, voice_type = (FormId(match[1], int(match[4], 16)), int(match[5])), match[2]
            files.voices.setdefault(key, {}).setdefault(voice_type, f"voice/{quote(voice_type)}/{quote(match[3])}")
    return files


def _is_games_own(plugin: Path) -> bool:
    return bool(_GAMES_OWN.fullmatch(plugin.name.lower()))


def _entries(folder: Path) -> list[Path]:
    return [path for path in list_folder(folder) if not path.name.startswith(".")]


def _files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    return [path for path in _entries(folder) if path.suffix.lower() in suffixes and path.is_file()]


def _child(folder: Path, name: str) -> Path | None:
    return next((path for path in _entries(folder) if path.name.lower() == name and path.is_dir()), None)


def _top(folder: Path) -> Path:
    """A download often has its files in a folder named Data."""
    return folder if _files(folder, PLUGIN_SUFFIXES) else _child(folder, "data") or folder


def _pick(plugin: Path, found: list[Path]) -> Path:
    """A bare name means the mod's own plugin of that name."""
    return next((path for path in found if str(plugin).lower() == path.name.lower()), plugin)


def _without_duplicates(plugins: list[Path], masters: _Masters, diagnostics: list[Diagnostic]) -> list[Path]:
    """Mods often ship one plugin twice, as an .esm and an .esp."""
    kept: list[Path] = []
    for path in (own for own in plugins if masters(own) is not None):
        needed = {name.lower() for name in masters(path) or ()}
        alike = (own for own in kept if own.stem.lower() == path.stem.lower() and own.name.lower() not in needed)
        if (first := next(alike, None)) is None:
            kept.append(path)
        elif os.path.realpath(first) != os.path.realpath(path):
            message = f"this is taken for another form of {first}, and is left out"
            diagnostics.append(warning("ADAPT_PLUGIN_TWICE", message, Place(str(path)), "pick one with --plugin"))
    return kept


def _masters_of(options: Options, diagnostics: list[Diagnostic], plugin: Path) -> list[str] | None:
    try:
        return masters_of(plugin, plugins_encoding(options))
    except PexgraphError as error:
        diagnostics += error.diagnostics
        return None


def _masters(own: list[Path], near: list[Path], masters: _Masters, diagnostics: list[Diagnostic]) -> list[Path]:
    beside = [path for plugin in own for path in _files(plugin.parent, PLUGIN_SUFFIXES)]
    known = {path.name.lower(): path for path in (*beside, *reversed(near), *own)}
    plugins, missing = [*own], dict[str, str]()
    for plugin in plugins:
        for name in masters(plugin) or ():
            if not (master := known.get(name.lower())):
                missing.setdefault(name.lower(), name)
            elif master not in plugins and masters(master) is not None:
                plugins.append(master)
    if missing:
        message = (
            f"masters were not given, so their records go by what the mod calls them: {', '.join(missing.values())}"
        )
        remedy = "for their names and messages, give the game's own with --plugin, and put others beside the plugin"
        diagnostics.append(warning("ADAPT_MASTER_MISSING", message, Place(str(own[0])), remedy))
    return plugins[len(own) :]


def _is_anothers(archive: Path, own: list[Path], found: list[Path]) -> bool:
    """The game loads an archive with the plugin that it is named after."""

    def is_named_after(plugins: list[Path]) -> bool:
        return any(
            archive.stem.lower().partition(" - ")[0] == path.stem.lower().partition(" - ")[0] for path in plugins
        )

    return is_named_after(found) and not is_named_after(own)


def _voice_files(tops: list[Path], archives: list[Path], options: Options) -> Iterator[str]:
    for sound in filter(None, (_child(top, "sound") for top in tops)):
        paths = sorted(path.relative_to(sound.parent).as_posix() for path in sound.rglob("*"))
        yield from (path for path in paths if path.lower().endswith(_VOICES))
    for archive in archives:
        with suppress(PexgraphError):  # it was named when its scripts were listed
            yield from (file.name for file in list_files(archive, _VOICES, options.encoding))
