"""Finds a mod's plugins, scripts and voice files in what a user names."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from urllib.parse import quote

from ..frontend.archive import list_files
from ..frontend.plugin.reader import masters_of
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, refusal, unreadable, warning
from ..middle.plugin.forms import FormId
from ..options import Options, Paths, plugins_encoding
from .inputs import Source, find_inputs

_PLUGINS, _ARCHIVES, _VOICES = (".esm", ".esp", ".esl"), (".bsa", ".ba2"), (".fuz", ".wav", ".xwm", ".ogg", ".wem")
_GAMES_OWN = re.compile(
    r"(skyrim|update|dawnguard|hearthfires|dragonborn|fallout4|dlc(robot|coast|nukaworld|workshop0\d)|starfield)\.esm"
)
_VOICE = re.compile(r"(?:^|/)sound/voice/([^/]+)/([^/]+)/((?:[^/]*_)?[0-9a-f]{2}([0-9a-f]{6})_(\d+)\.\w+)$")


@dataclass
class ModFiles:
    plugins: list[Path] = field(default_factory=list)  # to adapt
    masters: list[Path] = field(default_factory=list)  # to look things up in
    scripts: list[Source] = field(default_factory=list)
    voices: dict[tuple[FormId, int], dict[str, str]] = field(default_factory=dict)


def find_mod(inputs: Paths, options: Options, output: str, diagnostics: list[Diagnostic]) -> ModFiles:
    """Raises PexgraphError if there is no plugin."""
    given = [Path(path) for path in ([inputs] if isinstance(inputs, str | PathLike) else inputs)]
    for path in given:
        try:
            path.stat()
        except OSError as error:
            raise PexgraphError(unreadable(str(path), error)) from None
    named = [path for path in given if path.suffix.lower() in _PLUGINS and not path.is_dir()]
    tops = [_top(path) for path in given if path.is_dir()]
    found = [path for top in tops for path in _files(top, _PLUGINS)]
    picked = [_pick(Path(plugin), found) for plugin in options.plugins]
    if not (named or picked or found):
        remedy = "give the mod's Data folder, or its plugin; to port scripts that have no plugin, use compile"
        place = Place(str(given[0]) if given else "")
        raise refusal("ADAPT_NO_PLUGIN", "there is no .esp, .esm or .esl here", place, remedy)
    chosen = [*named, *picked]
    if all(map(_is_games_own, chosen)):  # those are given for their names, and pick nothing
        chosen += found
    if not (plugins := _without_twins(chosen, options, diagnostics)):
        raise PexgraphError()
    own = [path for path in plugins if not _is_games_own(path)] or plugins
    files = ModFiles(own, _masters(own, [*plugins, *found], options, diagnostics))
    others = [path for path in given if not path.is_dir() and path not in named]
    archives = [path for top in tops for path in _files(top, _ARCHIVES) if not _is_anothers(path, own, found)]
    # As in the game, a loose script overrides an archive's.
    for path in (*others, *(_child(top, "scripts") or top for top in tops), *archives):
        inputs_there = find_inputs(path, options.encoding, excluded=output)
        is_loose = path.is_dir()
        files.scripts += (own for own in inputs_there.scripts if not (is_loose and own.archived))
        diagnostics += (fault for fault in inputs_there.diagnostics if path in others or fault.code != "INPUT_EMPTY")
    for name in _voice_files(
        tops, [path for path in (*others, *archives) if path.suffix.lower() in _ARCHIVES], options
    ):
        if match := _VOICE.search(name.lower()):
            key, voice_type = (FormId(match[1], int(match[4], 16)), int(match[5])), match[2]
            files.voices.setdefault(key, {}).setdefault(voice_type, f"voice/{quote(voice_type)}/{quote(match[3])}")
    return files


def _is_games_own(plugin: Path) -> bool:
    return bool(_GAMES_OWN.fullmatch(plugin.name.lower()))


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise PexgraphError(unreadable(str(folder), error)) from None


def _files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    return [path for path in _entries(folder) if path.suffix.lower() in suffixes and path.is_file()]


def _child(folder: Path, name: str) -> Path | None:
    return next((path for path in _entries(folder) if path.name.lower() == name and path.is_dir()), None)


def _top(folder: Path) -> Path:
    """A download often has its files in a folder named Data."""
    return folder if _files(folder, _PLUGINS) else _child(folder, "data") or folder


def _pick(plugin: Path, found: list[Path]) -> Path:
    """A bare name means the mod's own plugin of that name."""
    return next((path for path in found if str(plugin).lower() == path.name.lower()), plugin)


def _without_twins(plugins: list[Path], options: Options, diagnostics: list[Diagnostic]) -> list[Path]:
    """Mods often ship one plugin twice, as an .esm and an .esp."""
    kept: list[Path] = []
    for path in (own for own in plugins if _is_plugin(own, options, diagnostics)):
        masters = {name.lower() for name in masters_of(path, plugins_encoding(options))}
        twins = (own for own in kept if own.stem.lower() == path.stem.lower() and own.name.lower() not in masters)
        if (first := next(twins, None)) is None:
            kept.append(path)
        elif os.path.realpath(first) != os.path.realpath(path):
            message = f"this is taken for another form of {first}, and is left out"
            diagnostics.append(warning("ADAPT_PLUGIN_TWICE", message, Place(str(path)), "pick one with --plugin"))
    return kept


def _is_plugin(path: Path, options: Options, diagnostics: list[Diagnostic]) -> bool:
    try:
        masters_of(path, plugins_encoding(options))
    except PexgraphError as error:
        diagnostics += error.diagnostics
        return False
    return True


def _masters(own: list[Path], near: list[Path], options: Options, diagnostics: list[Diagnostic]) -> list[Path]:
    beside = [path for plugin in own for path in _files(plugin.parent, _PLUGINS)]
    known = {path.name.lower(): path for path in (*beside, *reversed(near), *own)}
    plugins, missing = [*own], dict[str, str]()
    for plugin in plugins:
        for name in masters_of(plugin, plugins_encoding(options)):
            if not (master := known.get(name.lower())):
                missing.setdefault(name.lower(), name)
            elif master not in plugins and _is_plugin(master, options, diagnostics):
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
