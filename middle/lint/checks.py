"""Checks that span valid graphs: what would surprise a writer, and what no `pex:*` provider could run."""

from collections.abc import Container, Iterator, Sequence
from functools import partial

from ..bytecode.opcodes import PEX_PREFIX
from ..diagnostics import Diagnostic, JsonPath, warning
from ..graph import actions, core, ir
from ..graph.expressions import flag_changed
from ..graph.ir import Document
from ..graph.pex_steps import StepError, flags_used
from ..memo import NO_MEMO, Memo
from ..rich.link import Linked, link
from .calls import call_warnings
from .cast import cast_warnings
from .flags import Flags
from .flow import flow_warnings
from .story import Story

# What a graph that is not there could explain.
_NEED_THE_WHOLE_STORY = frozenset(
    {
        *("LINT_FLAG_NEVER_READ", "LINT_FLAG_NEVER_SET", "LINT_FLAG_UNSET", "LINT_UNDECLARED"),
        *("LINT_DEAD_LINK", "LINT_NO_OPTION", "LINT_OFF_STAGE", "LINT_UNREACHABLE"),
    }
)


def lint(
    documents: Sequence[Document] | Linked, *, lifted: Container[str] = (), is_whole: bool = True, memo: Memo = NO_MEMO
) -> list[Diagnostic]:
    """Errors and warnings, by file and line.

    The graphs in `lifted` belong to a script, whose flags the game may set and whose loops it may end. `is_whole` is
    false if some of the graphs given could not be read. Raises PexgraphError if they do not link.
    """
    linked = link(documents, memo)
    found = list(linked.warnings)
    by_id: dict[str, Document] = {}
    pex_reads: set[str] = set()
    pex_writes: set[str] = set()
    for document in linked.documents:
        graph_id = document.graph["id"]
        if (first := by_id.setdefault(graph_id, document)) is not document:
            message = f"there is already a graph {graph_id}, at {first.place()}"
            found.append(Diagnostic("LINT_REPEATED_GRAPH", message, document.place("id"), "rename one of them"))
        faults, reads, writes = memo.get("steps", document, None, partial(_steps, document))
        found += faults
        pex_reads |= reads
        pex_writes |= writes
    story = Story(by_id, lifted, linked, memo)
    flags, said = Flags(story, pex_writes, pex_reads), {str(own.place) for own in linked.warnings}
    found += (own for own in flags.warnings() if str(own.place) not in said)
    found += [*_dead_links(story), *flow_warnings(story, flags), *cast_warnings(story), *call_warnings(story)]
    if not is_whole:
        found = [item for item in found if item.severity == "error" or item.code not in _NEED_THE_WHOLE_STORY]
    return sorted(found, key=lambda diagnostic: (diagnostic.place.file, diagnostic.place.line or 0))


def _steps(document: Document) -> tuple[list[Diagnostic], set[str], set[str]]:
    pex_reads, pex_writes = set[str](), set[str]()
    return [*_step_faults(document, pex_reads, pex_writes)], pex_reads, pex_writes


def _step_faults(document: Document, pex_reads: set[str], pex_writes: set[str]) -> Iterator[Diagnostic]:
    """Also adds to the two sets the flags that `pex:*` instructions use."""
    for node, position, step in ir.steps(document.graph):
        path = ("nodes", node, "body", position)
        if step["op"] == core.SET:
            for at, operation in enumerate(step["args"]["ops"]):
                yield from _reserved(flag_changed(operation), document, (*path, "args", "ops", at, "flag"))
        elif step["op"] == actions.READ and (target := actions.flag_of(step)):
            yield from _reserved(target, document, path)
        elif step["op"].startswith(PEX_PREFIX):
            try:
                reads, writes = flags_used(step)
            except StepError as error:
                yield Diagnostic("LINT_PEX_INSTRUCTION", str(error), document.place(*path, *error.path), error.remedy)
                continue
            pex_reads.update(reads)
            pex_writes.update(writes)
            for flag in writes:
                yield from _reserved(flag, document, path)


def _reserved(flag: str, document: Document, path: JsonPath) -> Iterator[Diagnostic]:
    if (namespace := ir.namespace_of(flag)) in ir.RESERVED_NAMESPACES:
        message = f"{flag} cannot be changed: the namespace '{namespace}' is reserved for the engine"
        yield Diagnostic("LINT_RESERVED_FLAG", message, document.place(*path), "use a flag of your own")


def _dead_links(story: Story) -> Iterator[Diagnostic]:
    for dead in story.dead_links:
        fault = dead.fault(story.documents, story.suggest, "give the file that holds it")
        yield (
            fault if dead.graph_id in story.documents else warning(fault.code, fault.message, fault.place, fault.remedy)
        )
