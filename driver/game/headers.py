"""The sources that declare a story's scripts."""

from contextlib import suppress
from dataclasses import replace

from ..backend.psc.header import write_header
from ..files.disk import read_file
from ..files.output import Output
from ..frontend.pex import read_pex
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, warning
from ..middle.limits import MAX_PEX_BYTES, MAX_TEXT_FILE_BYTES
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
    scripts: list[Script], output: Output, compiled: str, headers: str, options: Options, warnings: list[Diagnostic]
) -> dict[str, bytes]:
    """One that a user has edited is left out, or with `force` backed up.

    `headers` and `compiled` begin the targets of the headers, and of the earlier scripts.
    """
    made = {}
    for script in scripts:
        target = f"{headers}{script.name}.psc"
        if (there := output.find(target)) and not _is_unedited(there, script, output, compiled, options):
            if not options.force:
                message = "this is not as pexgraph wrote it, so it is kept, and may lack the story's new flags"
                remedy = "if it has nothing of yours, delete it or give --force"
                warnings.append(warning("HOST_KEPT", message, Place(there), remedy))
                continue
            output.back_up(target)
        made[target] = header_of(script)
    return made


def _is_unedited(path: str, script: Script, output: Output, compiled: str, options: Options) -> bool:
    """A game's folder gets no record of what we wrote, but the earlier .pex tells what its header was."""
    with suppress(PexgraphError, IndexError):
        found = plain(read_file(path, MAX_TEXT_FILE_BYTES))
        if found == plain(header_of(script)):
            return True
        earlier = earlier_script(output.find(f"{compiled}{script.name}.pex"), options)
        return earlier is not None and found == plain(header_of(earlier))
    return False


def earlier_script(path: str | None, options: Options) -> Script | None:
    with suppress(PexgraphError):
        return read_pex(read_file(path, MAX_PEX_BYTES), "", options.encoding) if path else None
    return None
