"""Shares routines and flags out among files, and names them."""

from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass, field

import networkx as nx

from ..names import UniqueNames, file_name
from .form.draft import FIXED_FILES, MAIN, SHARED, WORLD, Draft, slug
from .form.measures import length
from .form.queries import mentions, reachable
from .form.statements import Routine
from .form.story import call_graph
from .form.terms import Flag, Kind

_MAX_LINES = 2500  # lines of a file, which keeps its graph within an engine's limits
_NOT_RANKED = 1_000_000


@dataclass(eq=False)
class File:
    graph: str
    folder: str
    about: str
    routines: list[Routine] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    neighbours: Container[str] = ()  # the story's graphs

    @property
    def path(self) -> str:
        return f"{self.folder}{file_name(self.graph)}.story"


def share_out(roots: list[Routine], draft: Draft) -> list[File]:
    """Afterwards each routine's `home` is its graph, and names are unique."""
    routines = _in_reading_order(roots)
    _find_homes(reachable(roots))
    by_home: dict[str, list[Routine]] = {MAIN: [], WORLD: []}
    for routine in sorted(routines, key=_ranks(routines).__getitem__):
        by_home.setdefault(routine.home, []).append(routine)
    graphs, files = UniqueNames(*by_home), dict[str, File]()
    for home, own in by_home.items():
        folder = "" if home in FIXED_FILES else "quests/" if home in draft.quest_homes else "menus/"
        file = files[home] = File(home, folder, FIXED_FILES.get(home) or draft.titles[home])
        lines = 0
        for routine in own:
            if file.routines and lines + length(routine.body) > _MAX_LINES:
                file, lines = File(graphs.claim(home), folder, file.about), 0
                files[file.graph] = file
            file.routines.append(routine)
            routine.home, lines = file.graph, lines + length(routine.body)
    for file in files.values():
        file.neighbours = files
        _name_nodes(file.routines)
    _declare(files)
    return [file for file in files.values() if file.routines or file.flags]


def _in_reading_order(roots: list[Routine]) -> list[Routine]:
    """Each before those that it is the first to lead to."""
    graph, top = call_graph(reachable(roots)), Routine("", "")
    graph.add_edges_from((top, root) for root in roots)
    return [*nx.dfs_preorder_nodes(graph, top)][1:]


def _ranks(routines: list[Routine]) -> dict[Routine, int]:
    """A node without a rank follows the first in its file that leads to it."""
    ranks: dict[Routine, int] = {}
    for routine in routines:
        rank = ranks[routine] = routine.rank or ranks.get(routine, _NOT_RANKED)
        ranks.update((own, ranks.get(own, rank)) for own in routine.callees if own.home == routine.home)
    return ranks


def _find_homes(callees_first: list[Routine]) -> None:
    callers: dict[Routine, list[Routine]] = defaultdict(list)
    for routine in callees_first:
        for callee in routine.callees:
            callers[callee].append(routine)
    for routine in reversed(callees_first):
        if not routine.home:
            homes = {caller.home for caller in callers[routine] if caller.home}
            routine.home = homes.pop() if len(homes) == 1 and MAIN not in homes else SHARED


def _name_nodes(routines: list[Routine]) -> None:
    counts, unique = Counter(routine.name for routine in routines), UniqueNames()
    for routine in routines:
        is_told_apart = counts[routine.name] > 1 and routine.owner
        name = f"{routine.name[:60]}-{slug(routine.owner)}" if is_told_apart else routine.name[:90]
        routine.name = unique.claim(name)


def _declare(files: dict[str, File]) -> None:
    users: dict[Flag, dict[str, None]] = defaultdict(dict)
    for file in files.values():
        for statement in (own for routine in file.routines for own in routine.statements):
            for flag in mentions(statement):
                users[flag][file.graph] = None
    unique = UniqueNames()
    for flag in sorted(users, key=lambda flag: not flag.is_kept):
        flag.name = unique.claim(flag.name)
        own = [graph for graph in users[flag] if graph not in (MAIN, WORLD)] or [*users[flag]]
        home = flag.home if flag.home in files else WORLD if flag.is_outside else own[0]
        files[home].flags.append(flag)
    for file in files.values():
        file.flags.sort(
            key=lambda flag: (flag.kind is Kind.LOCAL, [(len(p) * p.isdigit(), p) for p in flag.name.split(".")])
        )
