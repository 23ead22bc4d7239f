"""`test`: plays a story as each of its playthroughs says."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from ..files.disk import read_file
from ..files.inputs import find_inputs
from ..frontend.playthrough import read_playthrough
from ..loading.compiled import load_source
from ..loading.load import LoadedGraph
from ..loading.lookup import default_start, find_flag, find_start, flag_ids, given_flags, nearest
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, count, refusal
from ..middle.limits import MAX_PLAYTHROUGH_BYTES
from ..middle.playthrough import SUFFIX, Cue, Playthrough
from ..middle.rich.link import Linked
from ..options import Options, Paths, Result
from ..runtime.player import Player, StopPlay
from ..runtime.rehearsal import PlaythroughStage


@dataclass
class PlaythroughsResult(Result):
    passed: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)


def run_playthroughs(inputs: Paths, options: Options | None = None) -> PlaythroughsResult:
    """The inputs are a story and its .play files, or folders of them."""
    options = options or Options()
    found = find_inputs(inputs, options.encoding, with_playthroughs=True)
    result = PlaythroughsResult("played nothing", found.diagnostics)
    try:
        if result.ok and not found.playthroughs:
            remedy = f"write one, or record it with play --record FILE{SUFFIX}"
            raise refusal("INPUT_EMPTY", f"there is no {SUFFIX} file in the inputs", remedy=remedy)
        if result.ok and not found.sources():
            raise refusal("INPUT_EMPTY", "there is no story in the inputs", remedy="give its folder too")
        loaded, story = load_source(found, options, result.diagnostics)
    except PexgraphError as error:
        result.diagnostics += error.diagnostics
        return result
    known = flag_ids({graph_id: item.document.graph for graph_id, item in loaded.items()}, story.variables)
    for source in found.playthroughs:
        try:
            data = read_file(source.path, MAX_PLAYTHROUGH_BYTES)
            _rehearse(read_playthrough(data, source.file), loaded, story, known)
            result.passed.append(source.file)
        except PexgraphError as error:
            result.diagnostics += (_placed(fault, Place(source.file)) for fault in error.diagnostics)
            result.failed.append(source.file)
    result.summary = f"{len(result.passed):,} of {count(len(found.playthroughs), 'playthrough')} passed"
    return result


def _rehearse(
    playthrough: Playthrough, loaded: Mapping[str, LoadedGraph], story: Linked, known: Collection[str]
) -> None:
    graphs = {graph_id: item.document.graph for graph_id, item in loaded.items()}
    start = find_start(playthrough.graph, graphs) if playthrough.graph else default_start(loaded)
    flags = given_flags(playthrough.flags, known, story.variables, start, unknown := list[Diagnostic]())
    if unknown:  # a slip here would have the test prove something else
        raise PexgraphError(*(replace(each, severity="error") for each in unknown))
    stage = PlaythroughStage(_with_full_flag(cue, known, start) for cue in playthrough.cues)
    player = Player(story, stage)
    stage.hidden_options = player.hidden_options
    try:
        stage.begin(start, lambda: player.flags)
        player.initialise(start)
        player.set_flags(flags)
        player.play(start)
        stage.end()
    except StopPlay:
        pass
    except PexgraphError as error:
        raise PexgraphError(*(_placed(fault, stage.place) for fault in error.diagnostics)) from None


def _with_full_flag(cue: Cue, known: Collection[str], start: str) -> Cue:
    if cue.kind != "expect":
        return cue
    if not (flag := find_flag(cue.text, known, start)):
        raise refusal("PLAYTHROUGH_FAILED", f"the story has no flag {cue.text}", cue.place, nearest(cue.text, known))
    return cue._replace(text=flag)


def _placed(diagnostic: Diagnostic, place: Place) -> Diagnostic:
    return diagnostic if diagnostic.place.file else replace(diagnostic, place=place)
