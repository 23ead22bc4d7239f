"""`check`: everything that would refuse an input, and what a writer would want to know."""

from functools import partial
from typing import NamedTuple

from .. import deferred
from ..backend.pex import write_pex
from ..files.inputs import Source, find_inputs
from ..files.packs import PACK_WEIGHT, Claim, PackReader
from ..files.read import Identity, as_warnings, first_of_each_name, misnamed, read_script
from ..middle.diagnostics import Diagnostic, PexgraphError, Place
from ..middle.graph.ir import Document
from ..options import Options, Paths, Result, count
from ..workers import run_all


class _Checked(NamedTuple):
    identity: Identity
    findings: list[Diagnostic]
    documents: list[Document]
    claim: Claim | None = None


def check(inputs: Paths, options: Options | None = None) -> Result:
    """Checks files, folders, packs and archives together. Nothing is written."""
    options = options or Options()
    found = find_inputs(inputs, options.encoding)
    result, packs = Result(diagnostics=found.diagnostics), PackReader(found, options)
    try:
        scripts = run_all(partial(_check_script, options), found.scripts, options, result.diagnostics)
        packed = run_all(partial(_check_packed, packs), found.sidecars, options, result.diagnostics, PACK_WEIGHT)
        loose = packs.loose_graphs({source: item.claim for source, item in packed if item.claim}, result.diagnostics)
    except PexgraphError as error:
        return Result("checked nothing", [*result.diagnostics, *error.diagnostics])
    result.diagnostics += (finding for _, item in scripts + packed for finding in item.findings)
    rivals: list[Diagnostic] = []
    list(first_of_each_name(scripts, rivals))
    result.diagnostics += as_warnings(rivals)  # each is sound by itself, though `compile` would take only one
    lifted = [document for _, item in first_of_each_name(packed, result.diagnostics) for document in item.documents]
    if lifted or loose:
        said = {(diagnostic.message, diagnostic.place) for diagnostic in result.diagnostics}
        found_too = deferred.lint(lifted + loose, lifted={document.graph["id"] for document in lifted})
        result.diagnostics += (doubt for doubt in found_too if (doubt.message, doubt.place) not in said)
    result.summary = f"checked {count(len(found.sources()), 'file')}"
    return result


def _check_script(options: Options, source: Source) -> _Checked:
    identity, script, findings = read_script(source, options)
    if source.suffix == ".pex":
        findings = as_warnings(deferred.check_script(script, lambda site, position: Place(source.file)))
        findings += misnamed(source, script)
    else:
        write_pex(script, source.file)  # for the format's own limits
    return _Checked(identity, findings, [])


def _check_packed(packs: PackReader, source: Source) -> _Checked:
    packed = packs.read(source)
    try:
        lowered = packs.lower(source, packed)
        write_pex(lowered.script, source.file)
        findings = lowered.warnings
    except PexgraphError as error:
        findings = list(error.diagnostics)
    return _Checked(packed.identity, findings, list(packed.documents.values()), packed.claim)
