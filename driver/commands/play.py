"""`play`: a graph in the player, or a compiled story in the interpreter."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from random import Random

from ..files.inputs import Inputs, find_inputs
from ..loading.compiled import take_compiled_story
from ..loading.load import in_language, load_graphs
from ..loading.lookup import default_start, find_graph, find_start, flag_ids, given_flags, matching
from ..middle.diagnostics import Diagnostic, PexgraphError, refusal, warning
from ..middle.graph.ir import FlagValue
from ..middle.rich.model import Variable, is_generated
from ..options import Options, Paths, Result, has_errors
from ..runtime.compiled_story import CompiledPlayer
from ..runtime.player import Player, Stage, StopPlay


@dataclass
class PlayResult(Result):
    """`graph` is None if the play never began. A fault that stopped it is the last of the diagnostics."""

    graph: str | None = None
    flags: dict[str, FlagValue] = field(default_factory=dict)
    fault: str | None = None  # its code


def play(
    inputs: Paths,
    stage: Stage,
    options: Options | None = None,
    *,
    graph: str | None = None,
    flags: Mapping[str, FlagValue] | None = None,
    seed: int | None = None,
) -> PlayResult:
    """Plays `graph`, `graph#node` or the story's first. `flags` are set after `<ns>:init`; names need no namespace."""
    options = options or Options()
    found = find_inputs(inputs, options.encoding)
    result = PlayResult(diagnostics=found.diagnostics)
    try:
        player, graph_id, variables = _load(found, stage, options, graph, Random(seed), result.diagnostics)
        known = () if not flags else flag_ids(player.graphs, variables) if isinstance(player, Player) else player.slots
        given = given_flags(flags or {}, known, variables, graph_id, result.diagnostics)
    except PexgraphError as error:
        result.diagnostics += error.diagnostics
        return result
    result.graph, is_bytecode = graph_id, not (found.graphs or found.sidecars)
    for diagnostic in result.diagnostics:
        stage.notice(diagnostic)
    try:
        with suppress(StopPlay):
            stage.begin(graph_id, lambda: _normalised(player.flags))
            player.initialise(graph_id)
            player.set_flags(given)
            player.play(graph_id)
    except PexgraphError as error:
        result.diagnostics += (_for_bytecode(fault, player) if is_bytecode else fault for fault in error.diagnostics)
        result.fault = error.diagnostics[-1].code
    with suppress(PexgraphError):  # only a damaged script's flags cannot be read
        result.flags = _normalised(player.flags)
    return result


def _for_bytecode(fault: Diagnostic, player: Player | CompiledPlayer) -> Diagnostic:
    """Whoever plays a .pex has no graph in which to mark a step optional."""
    if fault.code != "SCRIPT_UNKNOWN_COMMAND":
        return fault
    if isinstance(player, CompiledPlayer):
        return replace(fault, remedy="mark it optional in the story's source, and compile that again")
    remedy = "this step needs the game: give the mod's --plugin, say what a call does with --bindings, or use adapt"
    return replace(fault, remedy=remedy)


def _load(
    inputs: Inputs, stage: Stage, options: Options, wanted: str | None, random: Random, diagnostics: list[Diagnostic]
) -> tuple[Player | CompiledPlayer, str, Mapping[str, Variable]]:
    if compiled := take_compiled_story(inputs, options, diagnostics):
        running = CompiledPlayer(compiled, stage, random.random)
        # Given its source too, or a mod's other scripts and the name of one of their functions, we play that.
        if not inputs.graphs and (
            not inputs.scripts or not wanted or matching(wanted.partition("#")[0], running.graphs)
        ):
            if wanted and wanted.partition("#")[2]:
                raise refusal("PLAY_NO_GRAPH", "a compiled story starts only at a graph", remedy="play its source")
            if options.languages:
                message = "a compiled story has its words in it, so --lang changes nothing"
                diagnostics.append(
                    warning("LANG_NOT_APPLIED", message, remedy="play its source, or compile with --lang")
                )
            return running, find_graph((wanted or running.first_graph()).removesuffix("#"), running.graphs), {}
    loaded, story = load_graphs(inputs, options, diagnostics)
    if not loaded and has_errors(diagnostics):
        raise PexgraphError()
    loaded, story = in_language(loaded, story, options, diagnostics)
    player = Player(story, stage, random=random.random)
    return player, find_start(wanted, player.graphs) if wanted else default_start(loaded), story.variables


def _normalised(flags: Mapping[str, FlagValue]) -> dict[str, FlagValue]:
    """The author's, in order, and with 2.0 as 2: the IR has one kind of number."""
    return {
        flag: int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value
        for flag, value in sorted(flags.items())
        if not is_generated(flag)
    }
