"""`compile --to pex`: a story's scripts, and the host that shows it."""

import hashlib
from importlib.resources import files

from ..backend.pas import write_pas
from ..backend.pex import write_pex
from ..files.disk import read_file
from ..files.output import Output
from ..frontend.pex import read_pex
from ..middle.bytecode.games import SKYRIM, Game
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, refusal, warning
from ..middle.limits import MAX_PEX_BYTES
from ..middle.lower.flow import HOST
from ..middle.lower.story.lowering import lower_story
from ..middle.names import MOD_HOST_PREFIX
from ..middle.rich.link import Linked
from ..middle.saved_text import plain
from ..options import Options
from .build import Build
from .headers import header_files, header_of

_HEADERS = "Source/"
_EARLIER_HOSTS = ("3d17cfc46872d1b8", "9bc2c5642a7b349a")  # release 1's .pex and .pas, which are ours to replace


def skyrim_host() -> Script:
    """Compiled beforehand from the .pas beside it, which would take a second parser to read."""
    return read_pex(files("pexgraph").joinpath(f"{HOST}.pex").read_bytes(), f"{HOST}.pex")


def story_files(
    story: Linked,
    game: Game,
    host_game: Game,
    given: set[str],
    options: Options,
    warnings: list[Diagnostic],
    output: Output,
    form: str,
    build: Build | None,
) -> tuple[list[Script], dict[str, bytes]]:
    """The scripts to write, and other files by their paths. `given` are the run's other scripts, in lower case.

    A host, or its source, that a user has put in `output` is left as it is.
    """
    pins, forms = (build.pins, build.forms) if build else (None, None)
    scripts, lowering_warnings = lower_story(story, game, pins=pins, forms=forms) if story.documents else ([], [])
    warnings += [*lowering_warnings, *(build.warnings(scripts, output, "", options) if build else ())]
    for script in scripts:
        if not options.force and output.find(f"{MOD_HOST_PREFIX}{script.name.partition('_')[2]}.{form}"):
            message = f"this folder has the story's mod, whose {script.name} would be replaced by one that needs a host"
            raise refusal("OUTPUT_CLASH", message, Place(output.root), "choose another -o, or give --force")
        script.encoding = options.encoding
    others = {}
    if form == "pex":
        others = header_files(scripts, output, "", _HEADERS, options, warnings)
    elif form == "pas":  # the record keeps their edits
        others = {f"{_HEADERS}{script.name}.psc": header_of(script) for script in scripts}
    if HOST.lower() in given:
        return scripts, others
    host = skyrim_host()
    if not output.find(f"{_HEADERS}{HOST}.psc") and (form != "psc" or host_game != SKYRIM):
        others[f"{_HEADERS}{HOST}.psc"] = header_of(host)
    there = output.find(f"{HOST}.{form}")
    if host_game != SKYRIM:
        if not there:
            message = f"the story needs a script {HOST}, and the one that pexgraph has is for Skyrim only"
            remedy = f"write Say, Choose and Perform for {host_game.title}: {_HEADERS}{HOST}.psc declares them"
            warnings.append(warning("HOST_NEEDED", message, remedy=remedy))
    elif there and form != "psc" and not _holds(there, host, form):  # the record keeps the edits of a source
        message = f"this is not the {HOST} that pexgraph would write, so it is kept"
        warnings.append(
            warning("HOST_KEPT", message, Place(there), "if it is not your own, delete it and compile again")
        )
    else:
        scripts.append(host)
    return scripts, others


def _holds(path: str, host: Script, form: str) -> bool:
    try:
        data = read_file(path, MAX_PEX_BYTES)
    except PexgraphError:
        return False
    data, generated = (plain(data), write_pas(host)) if form == "pas" else (data, write_pex(host))
    return data == generated or hashlib.sha256(data).hexdigest()[:16] in _EARLIER_HOSTS
