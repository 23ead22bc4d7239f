"""Makes a diagram quick to lay out and easy to follow.

Graphviz's time goes on links that span many ranks, and so does a reader's patience. Such a link is cut: it ends
in a stub that names its target. Each box keeps a link from the rank above, so nothing comes loose.
"""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

import networkx as nx

from .diagram import INDENT, Box, Diagram, Link

_SHORT_SPAN = 2
_MAX_LONG_LINKS = 4  # into one box
_MAX_LINKS = 6  # into one box, of any span
_LONGEST_SPAN = 16
_WIDEST_UPRIGHT = 16  # boxes in a rank; more are better read as a list
_FEW_BOXES = 16  # up to here, a diagram is seen whole
_LARGE_MENU = 3  # options


class Budget(NamedTuple):
    spans: int  # summed over the links that are more than a tree needs
    boxes: float
    crowding: float  # the sum of the squares of the ranks' widths


WHOLE = Budget(600, math.inf, math.inf)
ATTEMPTS = (Budget(600, 3000, 300_000), Budget(0, 200, 10_000))  # for Graphviz, in turn


class _Room:
    """What is left of a budget as boxes are placed."""

    def __init__(self, budget: Budget) -> None:
        self.budget, self.widths = budget, Counter[int]()
        self.boxes, self.crowding = budget.boxes, budget.crowding

    def take(self, rank: int) -> bool:
        cost = 2 * self.widths[rank] + 1
        if self.boxes < 1 or self.crowding < cost:
            return False
        self.widths[rank] += 1
        self.boxes, self.crowding = self.boxes - 1, self.crowding - cost
        return True

    def add_as_much_again(self) -> None:
        self.boxes, self.crowding = self.boxes + self.budget.boxes, self.crowding + self.budget.crowding


def simplify(diagram: Diagram, budget: Budget) -> Diagram:
    """Also marks the loops, and the spine: the link from each box that has most below it."""
    boxes, links = diagram.boxes, diagram.links
    if len(boxes) == 1 and not links:  # as many are
        return replace(diagram, is_sideways=diagram.is_map)
    order, loops = _reverse_postorder(diagram)
    ranks, parents = _layers(links, order, loops)
    tree = set(parents.values())
    spans = {at: abs(ranks[link.head] - ranks[link.tail]) or 1 for at, link in enumerate(links) if at not in tree}
    cut, spine = _cut(links, spans, budget), _spine(links, order, parents)
    is_large = len(boxes) > _FEW_BOXES
    if is_large:
        cut |= _borrowed_options(links, parents)

    room = _Room(budget)
    kept: set[int] = set()
    for box in sorted(order, key=lambda box: (ranks[box], box)):
        if (box not in parents or links[parents[box]].tail in kept) and room.take(ranks[box]):
            kept.add(box)
    simple = Diagram(diagram.title, is_map=diagram.is_map)
    positions = {box: simple.add(boxes[box]) for box in sorted(kept)}
    room.add_as_much_again()  # for the stubs
    for position, link in enumerate(links):
        is_loop = position in loops and not diagram.is_map
        if link.tail in kept and link.head in kept and position not in cut:
            head = positions[link.head]
        elif link.tail in kept and room.take(ranks[link.tail] + 1):
            head = simple.add(_stub(boxes[link.head], "↑ back to" if is_loop else "→"))
        else:
            continue
        marks = (*link.marks, "loop") if is_loop else link.marks
        simple.links.append(Link(positions[link.tail], head, link.rows, marks, link.edges, position in spine))
    widest = max(room.widths.values())
    simple.is_sideways = diagram.is_map or widest > max(_WIDEST_UPRIGHT, len(room.widths))
    _label_fans_at_their_ends(simple)
    if is_large:
        _pin_options(simple)
    if len(simple.links) < len(links) or len(kept) < len(boxes):
        simple.note = (
            f"{len(kept):,} of {len(boxes):,} boxes and {len(simple.links):,} of {len(links):,} edges are drawn"
        )
    return simple


def _reverse_postorder(diagram: Diagram) -> tuple[list[int], set[int]]:
    """The boxes in an order in which only the loops lead back, and the positions of those loops."""
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(len(diagram.boxes)))
    graph.add_edges_from((link.tail, link.head) for link in diagram.links)
    finished = {box: number for number, box in enumerate(nx.dfs_postorder_nodes(graph))}
    loops = {position for position, link in enumerate(diagram.links) if finished[link.head] >= finished[link.tail]}
    return [*reversed(finished)], loops


def _layers(links: list[Link], order: list[int], loops: set[int]) -> tuple[dict[int, int], dict[int, int]]:
    """Each box's rank, and the position of the first link that leads to it from the rank above."""
    forward: nx.MultiDiGraph[int] = nx.MultiDiGraph()
    forward.add_nodes_from(order)
    for position, link in enumerate(links):
        if position not in loops:
            forward.add_edge(link.tail, link.head, key=position)
    ranks = {box: rank for rank, boxes in enumerate(nx.topological_generations(forward)) for box in boxes}
    parents: dict[int, int] = {}
    for tail, head, position in forward.edges(keys=True):
        if ranks[head] == ranks[tail] + 1:
            parents.setdefault(head, position)
    return ranks, parents


def _cut(links: list[Link], spans: dict[int, int], budget: Budget) -> set[int]:
    arriving = Counter(links[position].head for position in spans)
    from_afar = Counter(links[position].head for position, span in spans.items() if span > _SHORT_SPAN)
    cut, spent = set(), 0
    for position in sorted(spans, key=spans.__getitem__):
        span, head = spans[position], links[position].head
        is_crowded = arriving[head] > _MAX_LINKS or (span > _SHORT_SPAN and from_afar[head] > _MAX_LONG_LINKS)
        if is_crowded or span > _LONGEST_SPAN or spent + span > budget.spans:
            cut.add(position)
        else:
            spent += span
    return cut


def _borrowed_options(links: list[Link], parents: dict[int, int]) -> set[int]:
    """Where two menus lead to the same boxes, the options of the second, which would run among those of the first."""
    shared: dict[tuple[int, int], list[int]] = defaultdict(list)
    for position, link in enumerate(links):
        first = links[parents.get(link.head, position)]
        if "option" in link.marks and "option" in first.marks and first.tail != link.tail:
            shared[link.tail, first.tail].append(position)
    return {position for positions in shared.values() if len(positions) > 1 for position in positions}


def _pin_options(diagram: Diagram) -> None:
    """What a menu leads to may be spread very wide, but its labels stay together, and their conditions in its box."""
    menus: dict[int, list[int]] = defaultdict(list)
    for position, link in enumerate(diagram.links):
        if "option" in link.marks and link.rows:
            menus[link.tail].append(position)
    for menu, positions in menus.items():
        if len(positions) < _LARGE_MENU:
            continue
        rows = diagram.boxes[menu].rows[:]
        for position in positions:
            link = diagram.links[position]
            if buttons := [at for at, row in enumerate(rows) if row.edge in link.edges]:
                rules = (row._replace(text=INDENT + row.text) for row in link.rows if row.kind != "option")
                rows[buttons[-1] + 1 : buttons[-1] + 1] = rules
                words = tuple(row for row in link.rows if row.kind == "option")
                diagram.links[position] = link._replace(rows=words, is_pinned="loop" not in link.marks)
        diagram.boxes[menu] = replace(diagram.boxes[menu], rows=rows)


def _spine(links: list[Link], order: list[int], parents: dict[int, int]) -> set[int]:
    """Drawn straight, it turns an else-if chain from a staircase into a ladder."""
    below: Counter[int] = Counter()
    heaviest: dict[int, tuple[int, int]] = {}
    for box in reversed(order):
        if box in parents:
            tail = links[parents[box]].tail
            below[tail] += below[box] + 1
            heaviest[tail] = max(heaviest.get(tail, (0, 0)), (below[box], parents[box]))
    return {position for weight, position in heaviest.values() if weight > 2}


def _label_fans_at_their_ends(diagram: Diagram) -> None:
    """Among a great many links from one box, a label is lost. It moves into the box that only its link leads to."""
    fans, arrivals = Counter(link.tail for link in diagram.links), Counter(link.head for link in diagram.links)
    for position, link in enumerate(diagram.links):
        box = diagram.boxes[link.head]
        if fans[link.tail] > _WIDEST_UPRIGHT and arrivals[link.head] == 1 and "loop" not in link.marks:
            diagram.boxes[link.head] = replace(box, rows=[*link.rows, *box.rows])
            diagram.links[position] = link._replace(rows=())


def _stub(target: Box, arrow: str) -> Box:
    if target.kind == "away":
        return target
    return Box(f"{arrow} {target.title}", target.place, "stub", marks=["end"] if "end" in target.marks else [])
