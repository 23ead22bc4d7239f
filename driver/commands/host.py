"""What is written for a story that is to run in a game."""

import hashlib
import os
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from ..backend.pas import write_pas
from ..backend.pex import write_pex
from ..backend.psc.header import write_header
from ..frontend.pas.reader import read_pas
from ..frontend.pex import read_pex
from ..middle.bytecode.games import SKYRIM, Game
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, warning
from ..middle.lower.flow import HOST
from ..middle.lower.shape import shape_script
from ..middle.lower.story.lowering import lower_story
from ..middle.lower.story.script import BEGIN, FIRST_GRAPH, PLAY
from ..middle.rich.link import Linked
from ..middle.saved_text import plain
from ..options import Options

_HEADERS = "Source"
_PUBLIC = (PLAY, BEGIN, FIRST_GRAPH, "Say", "Choose", "Perform")
_EARLIER_HOSTS = ("3d17cfc46872d1b8", "9bc2c5642a7b349a")  # release 1's .pex and .pas, which are ours to replace


def skyrim_host() -> Script:
    host = read_pas(files("pexgraph").joinpath(f"{HOST}.pas").read_bytes(), f"{HOST}.pas").script
    shape_script(host)
    return host


def story_files(
    story: Linked,
    game: Game,
    host_game: Game,
    given: set[str],
    options: Options,
    warnings: list[Diagnostic],
    output: str = "",
    form: str = "pex",
) -> tuple[list[Script], dict[str, bytes]]:
    """The scripts to write, and other files by their paths. `given` are the run's other scripts, in lower case.

    A host, or its source, that a user has put in the folder `output` is left as it is.
    """
    scripts, doubts = lower_story(story, game) if story.documents else ([], [])
    warnings += doubts
    for script in scripts:
        script.encoding = options.encoding
    replaceable = (
        s for s in scripts if form != "pex" or options.force or _is_header_ours(s, output, options, warnings)
    )
    others = {f"{_HEADERS}/{script.name}.psc": _header(script) for script in replaceable if form != "psc"}
    if HOST.lower() in given:
        return scripts, others
    host = skyrim_host()
    if not _existing(output, _HEADERS, f"{HOST}.psc") and (form != "psc" or host_game != SKYRIM):
        others[f"{_HEADERS}/{HOST}.psc"] = _header(host)
    there = _existing(output, f"{HOST}.{form}")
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


def _is_header_ours(script: Script, output: str, options: Options, warnings: list[Diagnostic]) -> bool:
    """A game's folder gets no record of what we wrote, but the earlier .pex tells what its header was."""
    if not (there := _existing(output, _HEADERS, f"{script.name}.psc")):
        return True
    with suppress(OSError, PexgraphError, IndexError):
        found = plain(Path(there).read_bytes())
        if found == plain(_header(script)):
            return True
        earlier = read_pex(Path(_existing(output, f"{script.name}.pex")).read_bytes(), "", options.encoding)
        if found == plain(_header(earlier)):
            return True
    message = "this is not as pexgraph wrote it, so it is kept, and may lack the story's new flags"
    warnings.append(
        warning("HOST_KEPT", message, Place(there), "if it has nothing of yours, delete it or give --force")
    )
    return False


def _existing(folder: str, *names: str) -> str:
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
