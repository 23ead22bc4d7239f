"""`play`: a graph in the player, or a compiled story in the interpreter."""

import math
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from random import Random

from ..files.inputs import Inputs, Source, find_inputs
from ..files.read import first_of_each_name, read_script
from ..middle.bytecode.script import Script
from ..middle.bytecode.values import INT_MAX, INT_MIN
from ..middle.diagnostics import Diagnostic, PexgraphError, refusal, warning
from ..middle.graph import core, ir
from ..middle.graph.expressions import parts_of
from ..middle.graph.ir import FlagValue
from ..middle.lift.init_chain import is_init_chain
from ..middle.lower.flow import HOST
from ..middle.lower.story.script import FIRST_GRAPH
from ..middle.rich.faults import KINDS
from ..middle.rich.model import Variable, is_generated
from ..middle.rich.scope import kind_of
from ..middle.rich.start import first_graph
from ..options import Options, Paths, Result
from ..runtime.compiled_story import CompiledPlayer, is_compiled_story
from ..runtime.player import Player, Stage, StopPlay
from ..runtime.step import faults
from ..workers import run_all
from .load import LoadedGraph, load_graphs
from .lookup import find_graph, find_start, matching, nearest, some_of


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
        given = _qualified(flags, _flag_ids(player, variables), graph_id, result.diagnostics) if flags else {}
        _check_declared(given, variables)
    except PexgraphError as error:
        result.diagnostics += error.diagnostics
        return result
    result.graph = graph_id
    for diagnostic in result.diagnostics:
        stage.notice(diagnostic)
    try:
        with suppress(StopPlay):
            stage.begin(graph_id, lambda: _normalised(player.flags))
            player.initialise(graph_id)
            player.set_flags(given)
            player.play(graph_id)
    except PexgraphError as error:
        result.diagnostics += error.diagnostics
        result.fault = error.diagnostics[-1].code
    with suppress(PexgraphError):  # only a damaged script's flags cannot be read
        result.flags = _normalised(player.flags)
    return result


def _load(
    inputs: Inputs, stage: Stage, options: Options, wanted: str | None, random: Random, diagnostics: list[Diagnostic]
) -> tuple[Player | CompiledPlayer, str, Mapping[str, Variable]]:
    if compiled := _take_compiled_story(inputs, options, diagnostics):
        running = CompiledPlayer(compiled, stage, random.random)
        # Given its source too, or a mod's other scripts and the name of one of their functions, we play that.
        if not inputs.graphs and (
            not inputs.scripts or not wanted or matching(wanted.partition("#")[0], running.graphs)
        ):
            if wanted and wanted.partition("#")[2]:
                raise refusal("PLAY_NO_GRAPH", "a compiled story starts only at a graph", remedy="play its source")
            return running, find_graph((wanted or running.first_graph()).removesuffix("#"), running.graphs), {}
    loaded, story = load_graphs(inputs, options, diagnostics)
    if not loaded and any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise PexgraphError()
    player = Player(story, stage, random=random.random)
    return player, find_start(wanted, player.graphs) if wanted else _default(loaded), story.variables


def _take_compiled_story(inputs: Inputs, options: Options, diagnostics: list[Diagnostic]) -> list[Script]:
    """Takes a compiled story's scripts, and their host, out of the inputs."""
    read = run_all(partial(read_script, options=options), [*filter(_may_be_story, inputs.scripts)], options, [])
    stories = [(source, item) for source, item in read if is_compiled_story(item.script)]
    if taken := {source for source, _ in stories}:
        taken |= {source for source in inputs.scripts if source.file.lower().endswith(HOST.lower() + source.suffix)}
        inputs.scripts = [source for source in inputs.scripts if source not in taken]
    return [item.script for _, item in first_of_each_name(stories, diagnostics)]


def _may_be_story(source: Source) -> bool:
    with suppress(PexgraphError):  # reported when the script is loaded
        return FIRST_GRAPH.encode() in source.read().replace(b"\0", b"")  # a .pas may be UTF-16
    return False


def _default(loaded: Mapping[str, LoadedGraph]) -> str:
    written = [item.document.graph for item in loaded.values() if not item.script]
    if story := [graph for graph in written if not is_init_chain(graph)]:
        return first_graph(story)
    functions = [item for item in loaded.values() if item.site]
    if not functions:
        raise refusal("PLAY_NO_GRAPH", "there is nothing to play: these scripts have no code")
    graphs = [item.document.graph for item in functions]
    graphs = _with_op(graphs, core.CHOICE) or _with_op(graphs, core.SAY) or graphs
    if len({item.script for item in functions}) > 1:
        remedy = f"give --graph with {some_of([graph['id'].partition(':')[2] for graph in graphs])}"
        raise refusal("PLAY_NO_GRAPH", "these scripts have many functions, and none comes first", remedy=remedy)
    return first_graph(graphs)


def _with_op(graphs: Iterable[ir.Graph], op: str) -> list[ir.Graph]:
    return [graph for graph in graphs if any(step["op"] == op for _, _, step in ir.steps(graph))]


def _flag_ids(player: Player | CompiledPlayer, variables: Iterable[str]) -> Collection[str]:
    if not isinstance(player, Player):
        return player.slots
    named = (part.get("flag") for part in parts_of([*player.graphs.values()]) if isinstance(part, dict))
    return sorted(
        flag for flag in {*variables, *(flag for flag in named if isinstance(flag, str))} if not is_generated(flag)
    )


def _check_declared(flags: Mapping[str, FlagValue], variables: Mapping[str, Variable]) -> None:
    for flag in flags.keys() & variables.keys():
        value, (kind, bounds) = flags[flag], (type(variables[flag].start), variables[flag].bounds)
        if kind_of(value) is not kind and (kind, kind_of(value)) != (float, int):
            raise refusal(
                "PLAY_SET_TYPE", f"{flag} is {KINDS[kind]}, so it cannot hold {value!r}", remedy="give another value"
            )
        low, high = bounds or (INT_MIN, INT_MAX)
        if kind is int and not low <= int(value) <= high:
            raise PexgraphError(faults.out_of_range(flag, value, (low, high)))


def _qualified(
    flags: Mapping[str, FlagValue], known: Collection[str], graph_id: str, diagnostics: list[Diagnostic]
) -> dict[str, FlagValue]:
    qualified = {}
    for name, value in flags.items():
        if not isinstance(value, bool | str) and not (isinstance(value, int | float) and abs(value) < math.inf):
            raise ValueError(f"the flag {name} must be a bool, a finite number or a string, not {value!r}")
        own = f"{ir.namespace_of(graph_id)}:{name}"
        found = [own] if own in known and name not in known else matching(name, known)
        if len(found) > 1:
            raise refusal("PLAY_SET_AMBIGUOUS", f"more than one flag is called {name}", remedy=f"set {some_of(found)}")
        if not found:
            found = [name if ":" in name else own]
            diagnostics.append(
                warning("PLAY_SET_UNKNOWN", f"no graph mentions the flag {found[0]}", remedy=nearest(name, known))
            )
        qualified[found[0]] = value
    return qualified


def _normalised(flags: Mapping[str, FlagValue]) -> dict[str, FlagValue]:
    """The author's, in order, and with 2.0 as 2: the IR has one kind of number."""
    return {
        flag: int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value
        for flag, value in sorted(flags.items())
        if not is_generated(flag)
    }
