"""`play --record`: the play that has just been, as a playthrough."""

from collections.abc import Mapping
from pathlib import Path

from ..backend.playthrough import write_playthrough
from ..commands.play import PlayResult
from ..files.output import write_new_file
from ..middle.diagnostics import PexgraphError
from ..middle.graph import ir
from ..middle.graph.ir import FlagValue
from ..middle.playthrough import Cue, Playthrough
from .console import ConsoleStage


def keep_playthrough(
    path: str, stage: ConsoleStage, result: PlayResult, graph: str | None, flags: Mapping[str, FlagValue]
) -> None:
    """It expects only the last line and the flags, so that rewording the other lines does not fail it."""
    own = f"{ir.namespace_of(result.graph or '')}:"
    cues = [*stage.cues, Cue("line", text=stage.last_line)]
    if stage.is_asking or not stage.has_quit:  # a test looks at the flags only where the play asks or ends
        cues += (Cue("expect", text=flag.removeprefix(own), value=value) for flag, value in result.flags.items())
    if result.fault is None and not stage.has_quit and not stage.is_asking:
        cues.append(Cue("end"))
    try:
        write_new_file(Path(path), write_playthrough(Playthrough(path, graph, dict(flags), cues)).encode())
    except PexgraphError as error:
        result.diagnostics += error.diagnostics
