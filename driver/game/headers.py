"""The sources that declare a story's scripts, and what a folder has of an earlier compile."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..backend.psc.header import write_header
from ..frontend.pex import read_pex
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, warning
from ..middle.lower.story.script import BEGIN, FIRST_GRAPH, PLAY
from ..middle.saved_text import plain
from ..options import Options

_PUBLIC = (PLAY, BEGIN, FIRST_GRAPH, "Say", "Choose", "Perform")


def header_of(script: Script) -> bytes:
    item = script.objects[0]
    functions = [function for function in item.states[0].functions if function.name in _PUBLIC]
    flags = [prop for prop in item.properties if prop.getter]
    # A value's doc string goes on, after the flag's id, with notes that only `play` needs.
    flags = [replace(prop, doc=prop.doc.partition(" {")[0]) for prop in flags]
    return write_header(script, functions, flags)


def header_files(
    scripts: list[Script], output: str, compiled: str, headers: str, options: Options, warnings: list[Diagnostic]
) -> dict[str, bytes]:
    """Those that would replace nothing of a user's. `headers` is a folder within `output`.

    `compiled` is the path of the one that has the earlier scripts.
    """
    made = {}
    for script in scripts:
        target = f"{headers}/{script.name}.psc"
        there = existing(output, *target.split("/"))
        if options.force or not there or _is_header_ours(there, script, compiled, options):
            made[target] = header_of(script)
        else:
            message = "this is not as pexgraph wrote it, so it is kept, and may lack the story's new flags"
            remedy = "if it has nothing of yours, delete it or give --force"
            warnings.append(warning("HOST_KEPT", message, Place(there), remedy))
    return made


def _is_header_ours(path: str, script: Script, compiled: str, options: Options) -> bool:
    """A game's folder gets no record of what we wrote, but the earlier .pex tells what its header was."""
    with suppress(OSError, IndexError):
        found = plain(Path(path).read_bytes())
        if found == plain(header_of(script)):
            return True
        earlier = earlier_script(script, compiled, options)
        return earlier is not None and found == plain(header_of(earlier))
    return False


def earlier_script(script: Script, folder: str, options: Options) -> Script | None:
    with suppress(OSError, PexgraphError):
        return read_pex(Path(existing(folder, f"{script.name}.pex")).read_bytes(), "", options.encoding)
    return None


def existing(folder: str, *names: str) -> str:
    """The path, in whatever case it has there; "" if there is none."""
    for name in names:
        listing = os.listdir(folder) if os.path.isdir(folder) else []
        folder = next((os.path.join(folder, entry) for entry in listing if entry.lower() == name.lower()), "")
    return folder
