"""Lifts the scripts of one run, exactly or by porting them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .inputs import Source, read_file
from .middle.diagnostics import Diagnostic
from .middle.exact import lift_exact
from .middle.limits import MAX_BINDINGS_BYTES
from .middle.records import Records
from .middle.script import Script
from .middle.sidecar import Lifted
from .options import Options
from .reading import read_script
from .workers import run_all

if TYPE_CHECKING:
    from .middle.port.outline import Outline
    from .middle.port.program import Program
    from .middle.port.report import ScriptReport


class Lifter(NamedTuple):
    namespace: str
    program: "Program | None"  # what porting knows of the whole mod; None for the exact lift

    def lift(self, script: Script, file: str, warnings: list[Diagnostic]) -> tuple[Lifted, "ScriptReport | None"]:
        if self.program is None:
            return lift_exact(script, self.namespace), None
        from .middle.port.script import port_script

        return port_script(script, self.program, file, warnings)


def make_lifter(sources: Sequence[Source], options: Options) -> Lifter:
    """Raises PexgraphError for a plugin or bindings file that cannot be read."""
    return Lifter(options.namespace, None if options.exact or not sources else make_program(sources, options)[0])


def make_program(sources: Sequence[Source], options: Options) -> "tuple[Program, dict[str, Source]]":
    """With each script's source, by its lower-case name."""
    from .middle.port.bindings import default_bindings
    from .middle.port.program import Program

    bindings, records = default_bindings(), Records()
    if options.bindings:
        from .frontend.bindings import read_bindings

        file = str(options.bindings)
        bindings |= read_bindings(read_file(file, MAX_BINDINGS_BYTES), file)
    if options.plugins:
        from .frontend.plugin import read_plugins

        records = read_plugins([Path(plugin) for plugin in options.plugins], options.encoding)
    # A script that cannot be read is reported when its own turn comes.
    outlined = run_all(partial(_outlines, options), sources, options, [])
    outlines = {outline.name.lower(): outline for _, own in reversed(outlined) for outline in own}
    homes = {outline.name.lower(): source for source, own in reversed(outlined) for outline in own}
    return Program(options.namespace, outlines, bindings, records), homes


def _outlines(options: Options, source: Source) -> "list[Outline]":
    from .middle.port.outline import outline

    return [outline(item) for item in read_script(source, options).script.objects]
