"""Gathers what porting must know of a whole mod: its scripts' outlines, its plugins and the bindings."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ..files.inputs import Source
from ..files.read import load_bindings, read_script
from ..frontend.plugin.reader import read_plugins
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic, did_you_mean, refusal
from ..middle.game.bindings import default_bindings
from ..middle.lift.debug import PASS_NAMES, show_after
from ..middle.lift.port import port_script
from ..middle.lift.program.outline import Outline, outline
from ..middle.lift.program.program import Program
from ..middle.lift.program.unapplied import unused_bindings
from ..middle.lift.report import ScriptReport
from ..middle.sidecar import Lifted
from ..options import Options, plugins_encoding
from ..workers import run_all


def make_porter(
    sources: Sequence[Source], options: Options, warnings: list[Diagnostic]
) -> Callable[[Script, str, list[Diagnostic]], tuple[Lifted, ScriptReport]]:
    if unknown := [name for name in options.debug_passes if name not in PASS_NAMES]:
        remedy = did_you_mean(unknown[0], PASS_NAMES) or f"choose from {', '.join(PASS_NAMES)}"
        raise refusal("PORT_UNKNOWN_PASS", f"there is no pass named '{unknown[0]}'", remedy=remedy)
    return partial(_port, make_program(sources, options, warnings)[0], options.debug_passes)


def _port(
    program: Program, debug_passes: Sequence[str], script: Script, file: str, warnings: list[Diagnostic]
) -> tuple[Lifted, ScriptReport]:
    observer = partial(show_after, debug_passes, sys.stderr.write) if debug_passes else None
    return port_script(script, program, file, warnings, observer)


def make_program(
    sources: Sequence[Source], options: Options, warnings: list[Diagnostic]
) -> tuple[Program, dict[str, Source]]:
    """With each script's source, by its lower-case name."""
    # Events are for adapt.
    own_bindings = {key: entry for key, entry in load_bindings(options).items() if not entry[1].is_event()}
    plugins = [Path(plugin) for plugin in options.plugins]
    records = read_plugins(plugins, plugins_encoding(options), options.plugin_language, warnings)
    # A script that cannot be read is reported when its own turn comes.
    outlined = run_all(partial(_outlines, options), sources, options, [])
    outlines = {item.name.lower(): item for _, own in reversed(outlined) for item in own}
    homes = {item.name.lower(): source for source, own in reversed(outlined) for item in own}
    program = Program(options.namespace, outlines, default_bindings() | own_bindings, records)
    if own_bindings:
        warnings += unused_bindings(own_bindings, program, str(options.bindings))
    return program, homes


def _outlines(options: Options, source: Source) -> list[Outline]:
    return [outline(item) for item in read_script(source, options).script.objects]
