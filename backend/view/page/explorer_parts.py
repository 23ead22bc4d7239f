"""What the explorer lists and draws. There is a part for each script, so that the page opens without unpacking all."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ....middle.graph.ir import Json
from ....middle.lift.status import LEVEL_TITLES
from ...pas import code_lines
from ..annotated import AnnotatedGraph, Surroundings
from ..diagrams.flow import FlowDrawer
from ..diagrams.maps import pack_map
from ..diagrams.script_flow import ScriptFlow, script_flow
from ..render.geometry import Drawing, Layouter
from ..summary import Summary, summaries, tally_of
from ..xref.listing import StoryListing
from ..xref.reasons import ReasonFinder
from .packing import packed

_AHEAD = 32  # graphs that Graphviz may be working on while an earlier one is packed


class _Started(NamedTuple):
    """An exact graph has no drawing but its plain one."""

    item: AnnotatedGraph
    flow: ScriptFlow | None
    drawing: Drawing | None
    plain: Drawing | None


def script_part(
    graphs: Mapping[str, AnnotatedGraph], surroundings: Surroundings, layouter: Layouter
) -> tuple[list[Summary], bytes]:
    """`graphs` are one script's, or those of no script. The summaries are for the index. Raises PexgraphError."""
    listed, drawer, finder = summaries(graphs, surroundings), FlowDrawer(graphs, surroundings), ReasonFinder(graphs)

    def details() -> Iterator[Json]:
        waiting: deque[_Started] = deque()
        for graph_id, item in graphs.items():
            flow = script_flow(item)
            drawing = layouter.start(drawer.diagram(graph_id)) if item.status or not flow else None
            waiting.append(_Started(item, flow, drawing, layouter.start(flow.diagram()) if flow else None))
            if len(waiting) > _AHEAD:
                yield _details(waiting.popleft(), finder)
        yield from (_details(started, finder) for started in waiting)

    script_map = layouter.start(pack_map(listed[0].script, listed))
    return listed, packed({"map": script_map(), "graphs": details()})


def index_part(
    title: str, scripts: Sequence[list[Summary]], opening: str | None, plays: bool, layouter: Layouter
) -> bytes:
    """`opening` is the graph to show first, and to play at once if the page `plays`. Raises PexgraphError."""
    graphs = [item for own in scripts for item in own]
    index = {
        "opening": opening,
        "plays": plays,
        "levels": LEVEL_TITLES,
        "map": layouter.start(pack_map(title, graphs))(),
        **_figures(graphs),
        "scripts": ({"name": own[0].script, "graphs": [*map(_listed, own)], **_figures(own)} for own in scripts),
    }
    return packed(index)


def _figures(graphs: Collection[Summary]) -> Json:
    """Those of the porting report. A written story's graphs count only where there is no ported function."""
    functions = [item for item in graphs if item.is_function and item.status]
    figures, headline = tally_of(functions or graphs), ""
    if figures.all and functions:
        headline = str(figures) if all(item.knows_text for item in functions) else figures.about_all()
    return {"headline": headline, "counts": figures.all}


def _listed(item: Summary) -> Json:
    return {
        "id": item.id,
        "name": item.name,
        "title": item.title,
        "level": item.status and item.status.level,
        "showsText": bool(item.status and item.status.shows_text),
        "isGenerated": item.is_generated,
        "leadsTo": item.leads_to,
        "mayLeadTo": item.may_lead_to,
    }


def _details(started: _Started, finder: ReasonFinder) -> Json:
    item, flow, drawing, plain = started
    story = StoryListing(item)
    listing = code_lines(item.function) if item.function else []
    lines = [instruction.line for instruction in item.function.code] if item.function else []
    return {
        "drawing": drawing and drawing(),
        "plain": flow and plain and {"drawing": plain(), "origins": list(flow.origins().items())},
        "source": flow.source if flow else [],
        "story": story.lines,
        "words": list(story.words()),
        "code": [(at, text, None if at is None else lines[at]) for at, text in listing],
        "origins": [(node, list(positions)) for node, positions in item.origins.items()],
        "calls": [(position, versions[0]) for position, versions in item.calls.items()],
        "reasons": [reason._asdict() for reason in finder.reasons(item, story)],
    }
