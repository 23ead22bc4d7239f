"""The little that maps and lists need of a graph, which is all that is kept of it once it is drawn."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ...middle.graph import core, ir
from ...middle.lift.status import Status
from ...middle.lift.tally import Tally, tally
from .annotated import AnnotatedGraph, Surroundings
from .diagrams.diagram import clip
from .xref.links import Reference, override_references, references

_WORDS_CELLS = 70


class Summary(NamedTuple):
    id: str
    script: str
    name: str
    title: str
    status: Status | None  # without its blockers
    knows_text: bool
    is_function: bool
    is_generated: bool
    is_counted: bool
    nodes: int  # as its author wrote them
    first_words: str
    has_choice: bool
    jumps: tuple[str, ...]
    callees: tuple[str, ...]
    leads_to: list[Reference]
    may_lead_to: list[Reference]


def summaries(graphs: Mapping[str, AnnotatedGraph], surroundings: Surroundings) -> list[Summary]:
    return [_summary(item, item.jumps(surroundings.sites)) for item in graphs.values()]


def tally_of(graphs: Iterable[Summary]) -> Tally:
    return tally(item.status for item in graphs if item.status and item.is_counted)


def only_graph(graphs: Iterable[Summary]) -> str | None:
    """The author's, if there is just one."""
    authored = [item.id for item in graphs if not item.is_generated]
    return authored[0] if len(authored) == 1 else None


def _summary(item: AnnotatedGraph, jumps: list[str]) -> Summary:
    return Summary(
        id=item.graph["id"],
        script=item.script,
        name=item.name,
        title=item.title,
        status=item.status and item.status._replace(blockers=[]),
        knows_text=item.knows_text,
        is_function=item.site is not None,
        is_generated=item.is_generated,
        is_counted=item.is_counted,
        nodes=len((item.linked[0] if item.linked else item.graph)["nodes"]),
        first_words=clip(next(_words(item.graph), ""), _WORDS_CELLS),
        has_choice=any(step["op"] == core.CHOICE for _, _, step in ir.steps(item.graph)),
        jumps=(*dict.fromkeys(jumps),),
        callees=(*dict.fromkeys(item.callees()),),
        leads_to=references(item, jumps),
        may_lead_to=override_references(item),
    )


def _words(graph: ir.Graph) -> Iterator[str]:
    for _, _, step in ir.steps(graph):
        if step["op"] in core.TEXT_OPS:
            yield from filter(None, ir.plain_text(step["args"].get("text") or step["args"].get("prompt")).splitlines())
