"""`play --record`: the play that has just been, as a playthrough."""

from collections.abc import Mapping
from pathlib import Path

from ..backend.playthrough import write_playthrough
from ..files.output import write_file
from ..middle.graph.ir import FlagValue
from ..middle.playthrough import Cue, Playthrough
from .console import ConsoleStage


def keep_playthrough(path: str, stage: ConsoleStage, graph: str | None, given: Mapping[str, FlagValue]) -> None:
    """It expects only the last line and the flags, so that rewording the others does not fail it.

    Raises PexgraphError.
    """
    cues = [*stage.cues, Cue("line", text=stage.last_line)]
    if stage.is_asking or not stage.has_quit:  # a test looks at the flags only where the play asks or ends
        own = f"{stage.namespace}:"
        cues += (Cue("expect", text=flag.removeprefix(own), value=value) for flag, value in stage.flags().items())
    if not stage.is_asking and not stage.has_quit:
        cues.append(Cue("end"))
    write_file(Path(path), write_playthrough(Playthrough(graph, dict(given), cues)).encode(), replace=False)
