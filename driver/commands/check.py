"""`check`: everything that would refuse an input, and what a writer would want to know."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from .. import deferred
from ..backend.pex import write_pex
from ..files.disk import split_pack_path
from ..files.inputs import Inputs, Source, find_inputs
from ..files.read import Identity, as_warnings, first_of_each_name, misnamed, read_script
from ..middle.cancellation import checkpoint
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, count, warning
from ..middle.graph.ir import Document
from ..middle.memo import NO_MEMO, Memo
from ..middle.names import GRAPHS_FOLDER, graph_path
from ..middle.rich.model import is_generated
from ..options import Options, Paths, Result, has_errors, target_game
from ..packs.reader import PACK_WEIGHT, Claim, PackReader, written_story
from ..workers import run_all

if TYPE_CHECKING:
    from ..middle.rich.link import Linked


# The checks that are still to be made: whether the story compiles to IR and to PEX. They are the slowest.
CompileChecks = Callable[[], list[Diagnostic]]


class Checked(NamedTuple):
    identity: Identity
    findings: list[Diagnostic]
    documents: list[Document]
    claim: Claim | None = None


def check(inputs: Paths, options: Options | None = None) -> Result:
    """Checks files, folders, packs and archives together. Nothing is written."""
    options = options or Options()
    found = find_inputs(inputs, options.encoding)
    packs = PackReader(found, options)
    result, compile_checks = check_before_compiling(found, options, packs, partial(check_packed, packs))
    result.diagnostics += compile_checks()
    return result


def check_before_compiling(
    found: Inputs, options: Options, packs: PackReader, check_sidecar: Callable[[Source], Checked], memo: Memo = NO_MEMO
) -> tuple[Result, CompileChecks]:
    """An editor gives `packs`, `check_sidecar` and a `memo` that remember what has not changed."""
    result = Result(diagnostics=[*found.diagnostics])
    refused: list[Diagnostic] = []  # among the graphs
    is_whole = result.ok
    try:
        scripts = run_all(partial(_check_script, options), found.scripts, options, result.diagnostics)
        packed = run_all(check_sidecar, found.sidecars, options, refused, PACK_WEIGHT)
        loose = packs.loose_graphs({source: item.claim for source, item in packed if item.claim}, refused)
    except PexgraphError as error:
        return Result("checked nothing", [*result.diagnostics, *refused, *error.diagnostics]), list
    is_whole &= not has_errors(refused)
    result.diagnostics += refused
    result.diagnostics += (finding for _, item in scripts + packed for finding in item.findings)
    rivals: list[Diagnostic] = []
    list(first_of_each_name(scripts, rivals))
    result.diagnostics += as_warnings(rivals)  # each is sound by itself, though `compile` would take only one
    lifted = [document for _, item in first_of_each_name(packed, result.diagnostics) for document in item.documents]
    result.summary = f"checked {count(len(found.sources()), 'file')}"
    if not (lifted or loose):
        return result, list
    result.diagnostics += (fault for document in lifted + loose for fault in _misplaced(document))
    said = {(diagnostic.message, diagnostic.place) for diagnostic in result.diagnostics}

    def unsaid(warnings: list[Diagnostic]) -> list[Diagnostic]:
        return [each for each in warnings if (each.message, each.place) not in said]

    found_too, compile_checks = _check_together(lifted, loose, is_whole, options, memo)
    result.diagnostics += unsaid(found_too)
    if not is_whole:
        result.summary += ", but not yet the flags and links between them"
    return result, lambda: unsaid(compile_checks())


def _check_together(
    lifted: list[Document], loose: list[Document], is_whole: bool, options: Options, memo: Memo
) -> tuple[list[Diagnostic], CompileChecks]:
    try:
        story = deferred.link(loose, memo)
    except PexgraphError as error:
        return list(error.diagnostics) if is_whole else [], list  # a file that was refused may declare what is missed
    everything, ids = replace(story, documents=lifted + story.documents), {d.graph["id"] for d in lifted}
    linted = deferred.lint(everything, lifted=ids, is_whole=is_whole, memo=memo)
    return linted, partial(_try_compiling, story, linted, is_whole, options)


def _try_compiling(story: "Linked", linted: list[Diagnostic], is_whole: bool, options: Options) -> list[Diagnostic]:
    found: list[Diagnostic] = []
    if story.is_rich and is_whole:
        try:
            deferred.expand_linked(story)
        except PexgraphError as error:
            found += error.diagnostics
    faulty = {(error.place.file, error.place.line) for error in linted + found if error.severity == "error"}
    beyond = _beyond_pex(replace(story, documents=written_story(story.documents)), options)
    return found + [each for each in beyond if (each.place.file, each.place.line) not in faulty]


def _misplaced(document: Document) -> list[Diagnostic]:
    """An engine names a pack's entry after its path, and refuses one whose graph has another id."""
    graph_id, (_, rest) = document.graph["id"], split_pack_path(os.path.abspath(document.file)) or ("", "")
    if not rest.endswith(".json"):
        return []
    homes = [graph_path(graph_id, ".json", escapes) for escapes in (False, True)]
    homes.append(f"{GRAPHS_FOLDER}/{graph_id.replace(':', '/', 1)}.json")
    if os.path.normcase(f"{GRAPHS_FOLDER}/{rest}") in map(os.path.normcase, homes):
        return []
    message = (
        f"this graph is {graph_id}, but its path in the pack says {rest.removesuffix('.json').replace('/', ':', 1)}"
    )
    return [Diagnostic("PACK_WRONG_PATH", message, document.place("id"), f"change the id, or move it to {homes[0]}")]


def _beyond_pex(story: "Linked", options: Options) -> list[Diagnostic]:
    """Only warnings, since a story need not be meant for a game. One that has been expanded is not."""
    if not story.documents or any(is_generated(document.graph["id"]) for document in story.documents):
        return []
    try:
        for script in deferred.lower_story(story, target_game(options), is_shaped=False).scripts:
            checkpoint()
            write_pex(
                replace(script, encoding=options.encoding), story.documents[0].file
            )  # for the format's own limits
    except PexgraphError as error:
        return [
            warning(fault.code, f"this story cannot be compiled to PEX: {fault.message}", fault.place, fault.remedy)
            for fault in error.diagnostics
        ]
    return []


def _check_script(options: Options, source: Source) -> Checked:
    identity, script, findings = read_script(source, options)
    if source.suffix == ".pex":
        findings = as_warnings(deferred.check_script(script, lambda site, position: Place(source.file)))
        findings += misnamed(source, script)
    else:
        write_pex(script, source.file)  # for the format's own limits
    return Checked(identity, findings, [])


def check_packed(packs: PackReader, source: Source) -> Checked:
    checkpoint()
    packed = packs.read(source)
    try:
        lowered = packs.lower(source, packed)
        write_pex(lowered.script, source.file)
        findings = lowered.warnings
    except PexgraphError as error:
        findings = list(error.diagnostics)
    return Checked(packed.identity, findings, list(packed.documents.values()), packed.claim)
