"""The map of a pack: a box for each graph or, where they are too many, for each script."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from ....middle.graph import core, ir
from ....middle.lift.status import LEVEL_TITLES, Level
from ..annotated import AnnotatedGraph, tally_of
from .diagram import Box, Destination, Diagram, Link, Row, RowKind, clip, wrap

_LEVEL_ROWS: dict[Level, RowKind] = {"core": "is-core", "plays": "is-plays", "provider": "is-provider"}
_MOST_GRAPHS = 60
_MOST_CALLERS = 6  # a box with more says how many, since their links would hide all else


def pack_map(title: str, graphs: Collection[AnnotatedGraph]) -> Diagram:
    shown = [item for item in graphs if not item.is_generated] or list(graphs)
    is_by_script = len(shown) > _MOST_GRAPHS and len({item.script for item in shown}) > 1
    is_one_script = len({item.script for item in shown}) == 1
    groups: dict[Destination, list[AnnotatedGraph]] = defaultdict(list)
    for item in shown:
        groups[
            Destination(script=item.script) if is_by_script and item.script else Destination(item.graph["id"])
        ].append(item)
    diagram, positions = Diagram(clip(title, 120), is_map=True), dict[str, int]()
    for place, items in groups.items():
        box = _script_box(place, items) if place.script else _graph_box(place, items[0], is_one_script)
        positions |= dict.fromkeys((item.graph["id"] for item in items), diagram.add(box))
    by_id = {item.graph["id"]: item for item in shown}
    jumps = _pairs(((item, graph_id) for item in shown for graph_id in item.jumps(by_id)), positions)
    calls = _pairs(((item, graph_id) for item in shown for graph_id in item.callees()), positions)
    callers = Counter(head for _, head in calls)
    diagram.links += (Link(tail, head) for tail, head in jumps)
    for tail, head in calls:
        if (tail, head) not in jumps and callers[head] <= _MOST_CALLERS:
            diagram.links.append(Link(tail, head, marks=("call",)))
    for head, number in callers.items():
        if number > _MOST_CALLERS:
            diagram.boxes[head].rows.append(Row("note", f"called from {number:,} others"))
    return diagram


def _pairs(references: Iterable[tuple[AnnotatedGraph, str]], positions: dict[str, int]) -> dict[tuple[int, int], None]:
    pairs = ((positions[item.graph["id"]], positions[other]) for item, other in references if other in positions)
    return dict.fromkeys((tail, head) for tail, head in pairs if tail != head)


def _graph_box(place: Destination, item: AnnotatedGraph, is_one_script: bool) -> Box:
    nodes = len((item.linked[0] if item.linked else item.graph)["nodes"])
    fact = Row("note", f"{nodes:,} node{'s' * (nodes != 1)}")
    if item.status and item.script:
        fact = Row(_LEVEL_ROWS[item.status.level], LEVEL_TITLES[item.status.level])
    box = Box(clip(item.name if is_one_script else item.title), place)
    box.rows = [*wrap("say", clip(next(_words(item.graph), ""), 70)), fact]
    if any(step["op"] == core.CHOICE for _, _, step in ir.steps(item.graph)):
        box.marks.append("choice")
    return box


def _words(graph: ir.Graph) -> Iterator[str]:
    for _, _, step in ir.steps(graph):
        if step["op"] in core.TEXT_OPS:
            yield from filter(None, ir.plain_text(step["args"].get("text") or step["args"].get("prompt")).splitlines())


def _script_box(place: Destination, items: list[AnnotatedGraph]) -> Box:
    levels = tally_of(items).all
    rows = [
        Row(_LEVEL_ROWS[level], f"{words}: {levels[level]:,}") for level, words in LEVEL_TITLES.items() if levels[level]
    ]
    return Box(
        clip(place.script), place, rows=rows or [Row("note", f"{len(items):,} function{'s' * (len(items) != 1)}")]
    )
