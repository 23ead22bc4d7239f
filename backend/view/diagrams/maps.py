"""The map of a pack: a box for each graph or, where they are too many, for each script."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from ....middle.diagnostics import count
from ....middle.lift.status import LEVEL_TITLES, Level
from ..summary import Summary, tally_of
from .diagram import Box, Destination, Diagram, Link, Row, RowKind, clip, wrap

_LEVEL_ROWS: dict[Level, RowKind] = {"core": "is-core", "plays": "is-plays", "provider": "is-provider"}
_MAX_GRAPHS = 60
_MAX_CALLERS = 6  # a box with more says how many, since their links would hide all else


def pack_map(title: str, graphs: Collection[Summary]) -> Diagram:
    shown = [item for item in graphs if not item.is_generated] or list(graphs)
    is_by_script = len(shown) > _MAX_GRAPHS and len({item.script for item in shown}) > 1
    is_one_script = len({item.script for item in shown}) == 1
    groups: dict[Destination, list[Summary]] = defaultdict(list)
    for item in shown:
        groups[Destination(script=item.script) if is_by_script and item.script else Destination(item.id)].append(item)
    diagram, positions = Diagram(clip(title, 120), is_map=True), dict[str, int]()
    for place, items in groups.items():
        box = _script_box(place, items) if place.script else _graph_box(place, items[0], is_one_script)
        positions |= dict.fromkeys((item.id for item in items), diagram.add(box))
    jumps = _pairs(((item, graph_id) for item in shown for graph_id in item.jumps), positions)
    calls = _pairs(((item, graph_id) for item in shown for graph_id in item.callees), positions)
    callers = Counter(head for _, head in calls)
    diagram.links += (Link(tail, head) for tail, head in jumps)
    for tail, head in calls:
        if (tail, head) not in jumps and callers[head] <= _MAX_CALLERS:
            diagram.links.append(Link(tail, head, marks=("call",)))
    for head, number in callers.items():
        if number > _MAX_CALLERS:
            diagram.boxes[head].rows.append(Row("note", f"called from {number:,} others"))
    return diagram


def _pairs(references: Iterable[tuple[Summary, str]], positions: dict[str, int]) -> dict[tuple[int, int], None]:
    pairs = ((positions[item.id], positions[other]) for item, other in references if other in positions)
    return dict.fromkeys((tail, head) for tail, head in pairs if tail != head)


def _graph_box(place: Destination, item: Summary, is_one_script: bool) -> Box:
    fact = Row("note", count(item.nodes, "node"))
    if item.status and item.script:
        fact = Row(_LEVEL_ROWS[item.status.level], LEVEL_TITLES[item.status.level])
    box = Box(clip(item.name if is_one_script else item.title), place)
    box.rows = [*wrap("say", item.first_words), fact]
    if item.has_choice:
        box.marks.append("choice")
    return box


def _script_box(place: Destination, items: list[Summary]) -> Box:
    levels = tally_of(items).all
    rows = [
        Row(_LEVEL_ROWS[level], f"{words}: {levels[level]:,}") for level, words in LEVEL_TITLES.items() if levels[level]
    ]
    return Box(clip(place.script), place, rows=rows or [Row("note", count(len(items), "function"))])
