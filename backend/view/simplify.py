"""Makes a diagram quick to lay out and easy to follow.

Graphviz's time goes on links that span many ranks, and so does a reader's patience. Such a link is cut: it ends
in a stub that names its target. Each box keeps a link from the rank above, so nothing comes loose.
"""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from .diagram import Box, Diagram, Link

_SHORT_SPAN = 2
_MOST_LONG_LINKS = 4  # into one box
_MOST_LINKS = 12  # into one box, of any span
_LONGEST_SPAN = 16


class Budget(NamedTuple):
    spans: int  # summed over the links that are more than a tree needs
    boxes: int | None


WHOLE = Budget(600, None)
ATTEMPTS = (Budget(600, 3000), Budget(0, 300))  # for Graphviz, in turn


def simplify(diagram: Diagram, budget: Budget) -> Diagram:
    """Also marks the loops, and the spine: the way on from each box that has most below it."""
    boxes, links = diagram.boxes, diagram.links
    leaving: list[list[int]] = [[] for _ in boxes]
    for position, link in enumerate(links):
        leaving[link.tail].append(position)
    order, loops = _depth_first(links, leaving)
    ranks, parents = [0] * len(boxes), {}
    for box in order:
        for position in leaving[box]:
            if position not in loops and ranks[head := links[position].head] <= ranks[box]:
                ranks[head], parents[head] = ranks[box] + 1, position
    tree = set(parents.values())
    spans = {at: abs(ranks[link.head] - ranks[link.tail]) or 1 for at, link in enumerate(links) if at not in tree}
    cut, spine = _cut(links, spans, budget), _spine(links, order, parents)

    kept = _first_boxes(sorted(order, key=ranks.__getitem__), [sum(at in cut for at in own) for own in leaving], budget)
    simple = Diagram(diagram.title, is_map=diagram.is_map)
    positions = {box: simple.add(boxes[box]) for box in sorted(kept)}
    stubs = 0
    for position, link in enumerate(links):
        if link.tail not in kept:
            continue
        is_loop = position in loops and not diagram.is_map
        if position not in cut and link.head in kept:
            head = positions[link.head]
        elif budget.boxes is None or stubs < budget.boxes:
            stubs += 1
            head = simple.add(_stub(boxes[link.head], is_loop))
        else:
            continue
        marks = (*link.marks, "loop") if is_loop else link.marks
        simple.links.append(Link(positions[link.tail], head, link.rows, marks, link.edge, position in spine))
    if len(simple.links) < len(links) or len(kept) < len(boxes):
        simple.note = (
            f"{len(kept):,} of {len(boxes):,} boxes and {len(simple.links):,} of {len(links):,} edges are drawn"
        )
    return simple


def _depth_first(links: list[Link], leaving: list[list[int]]) -> tuple[list[int], set[int]]:
    """The boxes in an order in which only the loops lead back, and those loops."""
    finished: list[int] = []
    loops: set[int] = set()
    is_open: dict[int, bool] = {}
    for root in range(len(leaving)):
        stack = [] if root in is_open else [(root, iter(leaving[root]))]
        while stack:
            box, rest = stack[-1]
            is_open[box] = True
            if (position := next(rest, None)) is None:
                is_open[box] = False
                finished.append(stack.pop()[0])
            elif (head := links[position].head) not in is_open:
                stack.append((head, iter(leaving[head])))
            elif is_open[head]:
                loops.add(position)
    return finished[::-1], loops


def _cut(links: list[Link], spans: dict[int, int], budget: Budget) -> set[int]:
    arriving = Counter(links[position].head for position in spans)
    from_afar = Counter(links[position].head for position, span in spans.items() if span > _SHORT_SPAN)
    cut, spent = set(), 0
    for position in sorted(spans, key=spans.__getitem__):
        span, head = spans[position], links[position].head
        is_crowded = arriving[head] > _MOST_LINKS or (span > _SHORT_SPAN and from_afar[head] > _MOST_LONG_LINKS)
        if is_crowded or span > _LONGEST_SPAN or spent + span > budget.spans:
            cut.add(position)
        else:
            spent += span
    return cut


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


def _first_boxes(by_rank: list[int], stubs: list[int], budget: Budget) -> set[int]:
    kept, drawn = set(), 0
    for box in by_rank:
        if budget.boxes is not None and drawn >= budget.boxes:
            break
        kept.add(box)
        drawn += 1 + stubs[box]
    return kept


def _stub(target: Box, is_loop: bool) -> Box:
    if target.kind == "away":
        return target
    is_end = "end" in target.marks and not is_loop
    title = f"{'↑ back to' if is_loop else '↓ to'} {target.title}"
    return replace(target, title=title, kind="stub", rows=[], marks=["end"] * is_end)
