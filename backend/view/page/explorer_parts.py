"""What the explorer lists and draws."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from ....middle.graph.ir import Json
from ....middle.lift.status import LEVEL_TITLES, Blocker
from ...pas import code_lines
from ...story.printer import story_lines
from ..annotated import AnnotatedGraph, tally_of
from ..flow import FlowDrawer
from ..geometry import lay_out
from ..maps import pack_map
from ..script_flow import ScriptFlow, script_flow

EXPLORER_STYLES = ("explorer/explorer.css",)
EXPLORER_SCRIPTS = tuple(f"explorer/{name}.js" for name in ("pack", "sidebar", "canvas", "source", "main"))


def explorer_parts(
    title: str, graphs: Mapping[str, AnnotatedGraph], opening: str | None, plays: bool, jobs: int
) -> Iterator[tuple[str, Json]]:
    """Each with its name. `opening` is the graph to show first, and to play at once if the page `plays`."""
    by_script: dict[str, list[AnnotatedGraph]] = defaultdict(list)
    for item in graphs.values():
        by_script[item.script].append(item)
    drawer = FlowDrawer(graphs)
    diagrams = [pack_map(title, graphs.values())]
    flows = {graph_id: script_flow(item) for graph_id, item in graphs.items()}
    for script, items in by_script.items():
        diagrams.append(pack_map(script, items))
        for item in items:
            flow = flows[item.graph["id"]]
            diagrams += [drawer.diagram(item.graph["id"])] if item.status or not flow else []
            diagrams += [flow.diagram()] if flow else []
    drawings = iter(lay_out(diagrams, jobs))
    index = {
        "opening": opening,
        "plays": plays,
        "levels": LEVEL_TITLES,
        "map": next(drawings),
        **_figures(graphs.values()),
        "scripts": [
            {"name": script, "graphs": [*map(_listed, items)], **_figures(items)} for script, items in by_script.items()
        ],
    }
    # One part for each script, so that the page opens without unpacking them all.
    yield "index", index
    for position, items in enumerate(by_script.values()):
        details = {"map": next(drawings)}
        yield (
            f"script-{position}",
            details | {"graphs": [_details(item, flows[item.graph["id"]], drawings) for item in items]},
        )


def _figures(graphs: Collection[AnnotatedGraph]) -> Json:
    """Those of the porting report. A written story's graphs count only where there is no ported function."""
    functions = [item for item in graphs if item.site and item.status]
    figures, headline = tally_of(functions or graphs), ""
    if figures.all and functions:
        headline = str(figures) if all(item.knows_text for item in functions) else figures.about_all()
    return {"headline": headline, "counts": figures.all}


def _listed(item: AnnotatedGraph) -> Json:
    targets = dict.fromkeys([*(graph_id for graph_id, _ in item.exits()), *item.callees()])
    return {
        "id": item.graph["id"],
        "name": item.name,
        "title": item.title,
        "level": item.status and item.status.level,
        "showsText": bool(item.status and item.status.shows_text),
        "isGenerated": item.is_generated,
        "leadsTo": [target for target in targets if target != item.graph["id"]],
    }


def _details(item: AnnotatedGraph, flow: ScriptFlow | None, drawings: Iterator[Json]) -> Json:
    """An exact graph has no drawing but its plain one."""
    blockers: dict[str, Blocker] = {}  # the first of each kind
    for blocker in item.status.blockers if item.status else ():
        blockers.setdefault(blocker.what, blocker)
    listing = code_lines(item.function) if item.function else []
    lines = [instruction.line for instruction in item.function.code] if item.function else []
    return {
        "drawing": next(drawings) if item.status or not flow else None,
        "plain": flow and {"drawing": next(drawings), "origins": list(flow.origins().items())},
        "source": flow.source if flow else [],
        "story": story_lines(item.linked[0] if item.linked else item.graph),
        "code": [(at, text, None if at is None else lines[at]) for at, text in listing],
        "origins": [(node, list(positions)) for node, positions in item.origins.items()],
        "calls": list(item.calls.items()),
        "blockers": [(blocker.node, blocker.what, blocker.line) for blocker in blockers.values()],
    }
