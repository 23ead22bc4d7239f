"""What the explorer lists and draws."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from ....middle.graph.ir import Json
from ....middle.lift.status import LEVEL_TITLES
from ...pas import code_lines
from ..annotated import AnnotatedGraph, tally_of
from ..diagrams.diagram import Diagram
from ..diagrams.flow import FlowDrawer
from ..diagrams.maps import pack_map
from ..diagrams.script_flow import ScriptFlow, script_flow
from ..render.geometry import lay_out
from ..xref.links import override_references, references
from ..xref.listing import StoryListing
from ..xref.reasons import ReasonFinder

_GRAPHS_PER_JOB = 50  # fewer are not worth starting a Graphviz


def explorer_parts(
    title: str, graphs: Mapping[str, AnnotatedGraph], opening: str | None, plays: bool, jobs: int
) -> Iterator[tuple[str, Json]]:
    """Each with its name. `opening` is the graph to show first, and to play at once if the page `plays`."""
    by_script: dict[str, list[AnnotatedGraph]] = defaultdict(list)
    for item in graphs.values():
        by_script[item.script].append(item)
    drawer, flows = FlowDrawer(graphs), dict[str, ScriptFlow | None]()

    def diagrams() -> Iterator[Diagram]:
        yield pack_map(title, graphs.values())
        for script, items in by_script.items():
            yield pack_map(script, items)
            for item in items:
                flow = flows[item.graph["id"]] = script_flow(item)
                if item.status or not flow:
                    yield drawer.diagram(item.graph["id"])
                if flow:
                    yield flow.diagram()

    drawings = iter(lay_out(diagrams(), min(jobs, 1 + len(graphs) // _GRAPHS_PER_JOB)))
    index = {
        "opening": opening,
        "plays": plays,
        "levels": LEVEL_TITLES,
        "map": next(drawings),
        **_figures(graphs.values()),
        "scripts": [
            {"name": script, "graphs": [_listed(item, graphs) for item in items], **_figures(items)}
            for script, items in by_script.items()
        ],
    }
    # One part for each script, so that the page opens without unpacking them all.
    yield "index", index
    for position, items in enumerate(by_script.values()):
        script_map, finder = next(drawings), ReasonFinder({item.graph["id"]: item for item in items})
        details = [_details(item, flows[item.graph["id"]], drawings, finder) for item in items]
        yield f"script-{position}", {"map": script_map, "graphs": details}


def _figures(graphs: Collection[AnnotatedGraph]) -> Json:
    """Those of the porting report. A written story's graphs count only where there is no ported function."""
    functions = [item for item in graphs if item.site and item.status]
    figures, headline = tally_of(functions or graphs), ""
    if figures.all and functions:
        headline = str(figures) if all(item.knows_text for item in functions) else figures.about_all()
    return {"headline": headline, "counts": figures.all}


def _listed(item: AnnotatedGraph, graphs: Mapping[str, AnnotatedGraph]) -> Json:
    return {
        "id": item.graph["id"],
        "name": item.name,
        "title": item.title,
        "level": item.status and item.status.level,
        "showsText": bool(item.status and item.status.shows_text),
        "isGenerated": item.is_generated,
        "leadsTo": references(item, graphs),
        "mayLeadTo": override_references(item),
    }


def _details(item: AnnotatedGraph, flow: ScriptFlow | None, drawings: Iterator[Json], finder: ReasonFinder) -> Json:
    """An exact graph has no drawing but its plain one."""
    story = StoryListing(item)
    listing = code_lines(item.function) if item.function else []
    lines = [instruction.line for instruction in item.function.code] if item.function else []
    return {
        "drawing": next(drawings) if item.status or not flow else None,
        "plain": flow and {"drawing": next(drawings), "origins": list(flow.origins().items())},
        "source": flow.source if flow else [],
        "story": story.lines,
        "words": list(story.words()),
        "code": [(at, text, None if at is None else lines[at]) for at, text in listing],
        "origins": [(node, list(positions)) for node, positions in item.origins.items()],
        "calls": [(position, versions[0]) for position, versions in item.calls.items()],
        "reasons": [reason._asdict() for reason in finder.reasons(item, story)],
    }
