"""Lifts the scripts of one run, exactly or by porting them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..files.inputs import Source, read_file
from ..files.read import read_script
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic, Place, did_you_mean, warning
from ..middle.lift.exact import lift_exact
from ..middle.limits import MAX_BINDINGS_BYTES
from ..middle.plugin.records import Records
from ..middle.sidecar import Lifted
from ..options import Options
from ..workers import run_all

if TYPE_CHECKING:
    from ..middle.lift.program.outline import Outline
    from ..middle.lift.program.program import Program
    from ..middle.lift.report import ScriptReport


class Lifter(NamedTuple):
    namespace: str
    program: "Program | None"  # what porting knows of the whole mod; None for the exact lift

    def lift(self, script: Script, file: str, warnings: list[Diagnostic]) -> tuple[Lifted, "ScriptReport | None"]:
        if self.program is None:
            return lift_exact(script, self.namespace), None
        from ..middle.lift.port import port_script

        return port_script(script, self.program, file, warnings)


def make_lifter(sources: Sequence[Source], options: Options, warnings: list[Diagnostic]) -> Lifter:
    """Raises PexgraphError for a plugin or bindings file that cannot be read."""
    is_ported = sources and not options.exact
    return Lifter(options.namespace, make_program(sources, options, warnings)[0] if is_ported else None)


def make_program(
    sources: Sequence[Source], options: Options, warnings: list[Diagnostic]
) -> "tuple[Program, dict[str, Source]]":
    """With each script's source, by its lower-case name."""
    from ..middle.lift.program.bindings import default_bindings
    from ..middle.lift.program.program import Program

    file, own_bindings, records = str(options.bindings), {}, Records()
    if options.bindings:
        from ..frontend.bindings import read_bindings

        own_bindings = read_bindings(read_file(file, MAX_BINDINGS_BYTES), file)
    if options.plugins:
        from ..frontend.plugin.reader import read_plugins

        records = read_plugins([Path(plugin) for plugin in options.plugins], options.encoding)
    # A script that cannot be read is reported when its own turn comes.
    outlined = run_all(partial(_outlines, options), sources, options, [])
    outlines = {outline.name.lower(): outline for _, own in reversed(outlined) for outline in own}
    homes = {outline.name.lower(): source for source, own in reversed(outlined) for outline in own}
    if own_bindings:
        conducts = (conduct for outline in outlines.values() for conduct in outline.functions.values())
        called = {callee.name for conduct in conducts for callee in conduct.calls}
        for (_, key), (function, _) in own_bindings.items():
            if key not in called:
                message = f"no script that was given calls {function}"
                warnings.append(warning("BINDINGS_UNUSED", message, Place(file), did_you_mean(function, called)))
    return Program(options.namespace, outlines, default_bindings() | own_bindings, records), homes


def _outlines(options: Options, source: Source) -> "list[Outline]":
    from ..middle.lift.program.outline import outline

    return [outline(item) for item in read_script(source, options).script.objects]
