"""What is written for a story that is to run in a game."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from ..backend.pas import write_pas
from ..backend.pex import write_pex
from ..backend.psc.header import write_header
from ..files.story_lock import StoryLock
from ..frontend.pas.reader import read_pas
from ..frontend.pex import read_pex
from ..frontend.plugin.reader import open_plugins
from ..middle.bytecode.games import SKYRIM, Game
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, warning
from ..middle.lock.pins import Pins
from ..middle.lower.flow import HOST
from ..middle.lower.shape import shape_script
from ..middle.lower.story.lowering import lower_story
from ..middle.lower.story.script import BEGIN, FIRST_GRAPH, PLAY
from ..middle.plugin.editor_ids import find_forms
from ..middle.rich.link import Linked
from ..middle.saved_text import plain
from ..options import Options, plugins_encoding

_HEADERS = "Source"
_PUBLIC = (PLAY, BEGIN, FIRST_GRAPH, "Say", "Choose", "Perform")
_EARLIER_HOSTS = ("3d17cfc46872d1b8", "9bc2c5642a7b349a")  # release 1's .pex and .pas, which are ours to replace


def skyrim_host() -> Script:
    host = read_pas(files("pexgraph").joinpath(f"{HOST}.pas").read_bytes(), f"{HOST}.pas").script
    shape_script(host)
    return host


class Build:
    """What lowering a story takes from other files: its lock, and the plugins whose records it names."""

    def __init__(
        self, source: Linked, folders: Sequence[str], options: Options, warnings: list[Diagnostic], is_mod: bool = False
    ) -> None:
        """`source` is not translated, so that all languages have the same names. Raises PexgraphError."""
        self._lock = StoryLock(source.documents, folders)
        self.namespace, self.pins = self._lock.namespace, Pins(source.documents, self._lock.old, is_mod)
        paths = [*map(Path, options.plugins)]
        with closing(open_plugins(paths, plugins_encoding(options), options.plugin_language, warnings)) as plugins:
            self.forms = find_forms(source.documents, plugins)

    def doubts(self, scripts: list[Script], folder: str, options: Options) -> Iterator[Diagnostic]:
        """With no lock, the scripts that are in `folder` are the only trace of an earlier version."""
        yield from self.pins.warnings
        for script in scripts if self._lock.old is None else ():
            earlier, kept = _earlier(script, folder, options), {each.name for each in script.objects[0].variables}
            variables = (each.name for item in (earlier.objects if earlier else ()) for each in item.variables)
            if lost := [each[2:-4] for each in variables if each.startswith("::once_") and each not in kept]:
                message = f"there is no lock file, and saves made with this script lose their {', '.join(lost[:5])}"
                remedy = "restore the lock file; or delete the new one, and compile the earlier story first"
                yield warning("UPDATE_NO_LOCK", message, Place(existing(folder, f"{script.name}.pex")), remedy)

    def save(self, warnings: list[Diagnostic]) -> str:
        return self._lock.save(self.pins.lock, warnings)


def story_files(
    story: Linked,
    game: Game,
    host_game: Game,
    given: set[str],
    options: Options,
    warnings: list[Diagnostic],
    output: str = "",
    form: str = "pex",
    build: Build | None = None,
) -> tuple[list[Script], dict[str, bytes]]:
    """The scripts to write, and other files by their paths. `given` are the run's other scripts, in lower case.

    A host, or its source, that a user has put in the folder `output` is left as it is.
    """
    pins, forms = (build.pins, build.forms) if build else (None, None)
    scripts, doubts = lower_story(story, game, pins=pins, forms=forms) if story.documents else ([], [])
    warnings += [*doubts, *(build.doubts(scripts, output, options) if build else ())]
    for script in scripts:
        script.encoding = options.encoding
    guarded = replace(options, force=options.force or form != "pex")  # the record keeps the edits of other forms
    others = header_files(scripts, output, "", _HEADERS, guarded, warnings) if form != "psc" else {}
    if HOST.lower() in given:
        return scripts, others
    host = skyrim_host()
    if not existing(output, _HEADERS, f"{HOST}.psc") and (form != "psc" or host_game != SKYRIM):
        others[f"{_HEADERS}/{HOST}.psc"] = _header(host)
    there = existing(output, f"{HOST}.{form}")
    if host_game != SKYRIM:
        if not there:
            message = f"the story needs a script {HOST}, and the one that pexgraph has is for Skyrim only"
            remedy = f"write Say, Choose and Perform for {host_game.title}: {_HEADERS}/{HOST}.psc declares them"
            warnings.append(warning("HOST_NEEDED", message, remedy=remedy))
    elif there and form != "psc" and not _holds(there, host, form):  # the record keeps the edits of a source
        message = f"this is not the {HOST} that pexgraph would write, so it is kept"
        warnings.append(
            warning("HOST_KEPT", message, Place(there), "if it is not your own, delete it and compile again")
        )
    else:
        scripts.append(host)
    return scripts, others


def _header(script: Script) -> bytes:
    item = script.objects[0]
    functions = [function for function in item.states[0].functions if function.name in _PUBLIC]
    flags = [prop for prop in item.properties if prop.getter]
    # A value's doc string goes on, after the flag's id, with notes that only `play` needs.
    flags = [replace(prop, doc=prop.doc.partition(" {")[0]) for prop in flags]
    return write_header(script, functions, flags)


def header_files(
    scripts: list[Script], output: str, compiled: str, headers: str, options: Options, warnings: list[Diagnostic]
) -> dict[str, bytes]:
    """Those that would replace nothing of a user's. `compiled` and `headers` are folders within `output`."""
    made = {}
    for script in scripts:
        target = f"{headers}/{script.name}.psc"
        there, earlier = existing(output, *target.split("/")), existing(output, compiled) if compiled else output
        if options.force or not there or _is_header_ours(there, script, _earlier(script, earlier, options)):
            made[target] = _header(script)
        else:
            message = "this is not as pexgraph wrote it, so it is kept, and may lack the story's new flags"
            remedy = "if it has nothing of yours, delete it or give --force"
            warnings.append(warning("HOST_KEPT", message, Place(there), remedy))
    return made


def _is_header_ours(path: str, script: Script, earlier: Script | None) -> bool:
    """A game's folder gets no record of what we wrote, but the earlier .pex tells what its header was."""
    with suppress(OSError, IndexError):
        found = plain(Path(path).read_bytes())
        return any(found == plain(_header(each)) for each in (script, earlier) if each)
    return False


def _earlier(script: Script, folder: str, options: Options) -> Script | None:
    with suppress(OSError, PexgraphError):
        return read_pex(Path(existing(folder, f"{script.name}.pex")).read_bytes(), "", options.encoding)
    return None


def existing(folder: str, *names: str) -> str:
    """The path, in whatever case it has there; "" if there is none."""
    for name in names:
        listing = os.listdir(folder) if os.path.isdir(folder) else []
        folder = next((os.path.join(folder, entry) for entry in listing if entry.lower() == name.lower()), "")
    return folder


def _holds(path: str, host: Script, form: str) -> bool:
    try:
        data = Path(path).read_bytes()
    except OSError:
        return False
    data, ours = (plain(data), write_pas(host)) if form == "pas" else (data, write_pex(host))
    return data == ours or hashlib.sha256(data).hexdigest()[:16] in _EARLIER_HOSTS
