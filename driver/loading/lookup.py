"""Finds the graph, node or flag that a user means."""

import math
from collections.abc import Collection, Iterable, Mapping

from ..middle.bytecode.values import INT_MAX, INT_MIN
from ..middle.diagnostics import Diagnostic, PexgraphError, did_you_mean, refusal, warning
from ..middle.graph import core, ir
from ..middle.graph.expressions import parts_of
from ..middle.graph.init_chain import is_init_chain
from ..middle.graph.ir import FlagValue, Graph
from ..middle.graph.spelling import literal_text
from ..middle.rich.faults import KINDS
from ..middle.rich.model import MARK, Variable, is_generated
from ..middle.rich.scope import kind_of
from ..middle.rich.start import first_graph
from ..runtime.step import faults
from .load import LoadedGraph

_MAX_LISTED = 8
_ADAPT = "for a mod's dialogue and quests, run pexgraph adapt on it first"


def find_graph(wanted: str, ids: Collection[str]) -> str:
    """Takes a full id or one without its namespace, in any case. Raises PexgraphError unless exactly one fits."""
    found = matching(wanted, ids) or matching(wanted.replace(":", "/"), ids)  # a script A:B has the graphs a/b.*
    if len(found) == 1:
        return found[0]
    if found:
        raise refusal("GRAPH_AMBIGUOUS", f"more than one graph is called {wanted}", remedy=f"choose {some_of(found)}")
    functions = [id_ for id_ in ids if _local(id_).startswith(f"{wanted.lower().replace(':', '/')}.")]
    functions = functions or [id_ for id_ in ids if _function(id_) == wanted.lower()]
    remedy = f"choose {some_of(functions)}" if functions else nearest(wanted, ids)
    raise refusal("GRAPH_NOT_FOUND", f"there is no graph {wanted}", remedy=remedy or f"choose {some_of(ids)}")


def find_start(wanted: str, graphs: Mapping[str, Graph]) -> str:
    """A graph's id, or `graph#node`. A node's name is enough if only one graph has it, and no graph is called so."""
    name, mark, node = wanted.partition("#")
    nodes = [
        f"{id_}#{node}"
        for id_, graph in graphs.items()
        if not is_generated(id_)
        for node in graph["nodes"]
        if MARK not in node
    ]
    if not node:
        found = [] if mark or matching(name, graphs) else [each for each in nodes if each.partition("#")[2] == name]
        if not found:
            return find_graph(name, [graph_id for graph_id in graphs if not is_generated(graph_id)])
    else:
        graph_id = find_graph(name, graphs) if name else ""
        names = {each: each.partition("#")[2] for each in nodes if each.startswith(f"{graph_id}#") or not graph_id}
        found = [each for each in names if names[each] == node] or [
            each for each in names if names[each].lower() == node.lower()
        ]
        if not found:
            remedy = did_you_mean(node, names.values()) or f"choose {some_of({*names.values()})}"
            raise refusal("GRAPH_NOT_FOUND", f"there is no node '{node}' in {graph_id or 'the story'}", remedy=remedy)
    if len(found) > 1:
        raise refusal(
            "GRAPH_AMBIGUOUS", f"more than one node is called {node or name}", remedy=f"choose {some_of(found)}"
        )
    return found[0]


def story_start(loaded: Mapping[str, LoadedGraph]) -> str | None:
    """None if there are only scripts."""
    written = [item.document.graph for item in loaded.values() if not item.script]
    story = [graph for graph in written if not is_init_chain(graph)]
    return first_graph(story) if story else None


def default_start(loaded: Mapping[str, LoadedGraph]) -> str:
    if start := story_start(loaded):
        return start
    functions = [item for item in loaded.values() if item.site]
    if not functions:
        raise refusal("PLAY_NO_GRAPH", "there is nothing to play: these scripts have no code", remedy=_ADAPT)
    graphs = [item.document.graph for item in functions]
    graphs = _with_op(graphs, core.CHOICE) or _with_op(graphs, core.SAY) or graphs
    if len({item.script for item in functions}) > 1:
        remedy = f"give --graph with {some_of([graph['id'].partition(':')[2] for graph in graphs])}; {_ADAPT}"
        raise refusal("PLAY_NO_GRAPH", "these scripts have many functions, and none comes first", remedy=remedy)
    return first_graph(graphs)


def _with_op(graphs: Iterable[ir.Graph], op: str) -> list[ir.Graph]:
    return [graph for graph in graphs if any(step["op"] == op for _, _, step in ir.steps(graph))]


def flag_ids(graphs: Mapping[str, Graph], variables: Iterable[str]) -> list[str]:
    """The author's, in order."""
    named = (part.get("flag") for part in parts_of([*graphs.values()]) if isinstance(part, dict))
    flags = {*variables, *(flag for flag in named if isinstance(flag, str))}
    return sorted(flag for flag in flags if not is_generated(flag))


def find_flag(name: str, known: Collection[str], start: str) -> str | None:
    """One of the namespace that is played goes first. Raises PexgraphError if several fit."""
    own = f"{ir.namespace_of(start)}:{name}"
    found = [own] if own in known and name not in known else matching(name, known)
    if len(found) > 1:
        raise refusal("PLAY_SET_AMBIGUOUS", f"more than one flag is called {name}", remedy=f"set {some_of(found)}")
    return found[0] if found else None


def given_flags(
    flags: Mapping[str, FlagValue],
    known: Collection[str],
    variables: Mapping[str, Variable],
    start: str,
    diagnostics: list[Diagnostic],
) -> dict[str, FlagValue]:
    """By their full ids. Raises PexgraphError for a value that a declared flag cannot hold."""
    qualified = {}
    for name, value in flags.items():
        if not isinstance(value, bool | str) and not (isinstance(value, int | float) and abs(value) < math.inf):
            raise ValueError(f"the flag {name} must be a bool, a finite number or a string, not {value!r}")
        if not (flag := find_flag(name, known, start)):
            flag = name if ":" in name else f"{ir.namespace_of(start)}:{name}"
            diagnostics.append(
                warning("PLAY_SET_UNKNOWN", f"no graph mentions the flag {flag}", remedy=nearest(name, known))
            )
        qualified[flag] = value
    _check_declared(qualified, variables)
    return qualified


def _check_declared(flags: Mapping[str, FlagValue], variables: Mapping[str, Variable]) -> None:
    for flag in flags.keys() & variables.keys():
        value, (kind, bounds) = flags[flag], (type(variables[flag].start), variables[flag].bounds)
        if kind_of(value) is not kind and (kind, kind_of(value)) != (float, int):
            message = f"{flag} is {KINDS[kind]}, so it cannot hold {literal_text(value)}"
            raise refusal("PLAY_SET_TYPE", message, remedy="give another value")
        low, high = bounds or (INT_MIN, INT_MAX)
        if kind is int and not low <= int(value) <= high:
            raise PexgraphError(faults.out_of_range(flag, value, (low, high)))


def matching(wanted: str, ids: Collection[str]) -> list[str]:
    """The ids that fit best: with their namespace before without, and in the same case before in another."""
    if wanted in ids:
        return [wanted]
    return (
        [id_ for id_ in ids if _local(id_) == wanted]
        or [id_ for id_ in ids if id_.lower() == wanted.lower()]
        or [id_ for id_ in ids if _local(id_).lower() == wanted.lower()]
    )


def nearest(wanted: str, ids: Collection[str]) -> str:
    """A "did you mean" remedy, with a namespace only if the user typed one."""
    return did_you_mean(wanted, ids if ":" in wanted else map(_local, ids))


def listed(ids: Collection[str]) -> str:
    rest = len(ids) - _MAX_LISTED
    return ", ".join(sorted(ids)[:_MAX_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def some_of(ids: Collection[str]) -> str:
    return listed(ids) if len(ids) == 1 else f"one of {listed(ids)}" if ids else "an input that has a graph"


def _local(qualified: str) -> str:
    return qualified.partition(":")[2]


def _function(graph_id: str) -> str:
    """Without its script and state."""
    return _local(graph_id).partition(".")[2].partition("@")[0]
