"""`verify`: ported graphs against the scripts that they came from."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ..backend.pex import write_pex
from ..backend.sidecar import write_sidecar
from ..files.inputs import Source, find_inputs, pack_root
from ..files.read import read_script
from ..frontend.pex import read_pex
from ..frontend.sidecar import read_sidecar
from ..loading.port import make_program
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, count, refusal, warning
from ..middle.graph import ir
from ..middle.graph.init_chain import chained_inits
from ..middle.graph.ir import Document
from ..middle.graph.validate.check import validate
from ..middle.lift.port import ScriptPorter, finished_porter
from ..middle.lift.program.outline import outline
from ..middle.lift.program.program import Program
from ..middle.lower.script.lowering import lower_script
from ..middle.names import script_id
from ..options import Options, Paths, Result
from ..packs.reader import PackReader
from ..runtime.frames import Class
from ..runtime.verify.compare import Comparison, Port, Verdict
from ..runtime.verify.starting_values import graphs_played_first
from ..workers import run_all

_WEIGHT = 50  # verifying a byte is about this much more work than compiling it
_MAX_NAMED = 5


@dataclass
class VerifyResult(Result):
    functions: int = 0
    branches: int = 0
    covered: int = 0  # of those branches, how many some run took
    played: int = 0  # functions that were also played by a stock engine's rules
    unfinished: list[str] = field(default_factory=list)  # the graphs of functions that no run came to the end of


class _Outcome(NamedTuple):
    at_start: str | None  # a difference in the starting values
    verdicts: list[Verdict]
    stored_inits: dict[str, Source]  # the script's graph of starting values, with its sidecar, if it is in a pack


@dataclass
class _Job:
    options: Options
    program: Program
    homes: dict[str, Source]  # each script's file, by its lower-case name
    packs: PackReader
    runs: int
    seed: int
    classes: dict[str, Class] = field(default_factory=dict)  # a parent is read once, for all its descendants

    def verify(self, source: Source) -> _Outcome:
        script = read_script(source, self.options).script
        if len(script.objects) != 1:
            raise PexgraphError(warning("VERIFY_NOT_RUN", "it holds several scripts", Place(source.file)))
        program, key = self.program, script.objects[0].name.lower()
        if self.homes[key].file != source.file:  # a second script of this name is held to its own declarations
            outlines = program.outlines | {key: outline(script.objects[0])}
            program = Program(program.namespace, outlines, program.bindings, program.records)
        porter = finished_porter(script, program, source.file)
        ancestors = (item.name.lower() for item in porter.scope.ancestors)
        for parent in reversed([*takewhile(lambda name: name not in self.classes, ancestors)]):
            self._load(parent)
        stored = self.packs.sidecars_by_script.get(script_id(script.name))
        port = self._port(script, porter, source, stored)
        comparison = Comparison(script, self.classes, porter, port)
        inits = {port.sidecar.init: stored} if stored and port.sidecar.init else {}
        return _Outcome(comparison.starting_difference(), list(comparison.verdicts(self.runs, self.seed)), inits)

    def _load(self, key: str) -> None:
        """After its own parent."""
        script = read_script(self.homes[key], self.options).script
        item = next(item for item in script.objects if item.name.lower() == key)
        self.classes[key] = Class(item, self.classes.get(item.parent.lower()))

    def _port(self, script: Script, porter: ScriptPorter, source: Source, stored: Source | None) -> Port:
        """The script's graphs from a pack if one was given, and otherwise fresh ones."""
        if stored:
            _, sidecar, documents, *_ = self.packs.read(stored)
            if sidecar.graphs.keys() != porter.lifted.sidecar.graphs.keys():
                remedy = "give the same --namespace, or port the script again"
                raise refusal(
                    "VERIFY_NOT_RUN", f"this has other functions than {source.file}", Place(stored.file), remedy
                )
        else:
            sidecar = read_sidecar(write_sidecar(porter.lifted.sidecar), source.file)
            documents = {graph["id"]: Document(graph) for graph in porter.lifted.graphs}
            if faults := [fault for d in documents.values() for fault in _faults(d)]:
                raise PexgraphError(*faults)
        compiled = write_pex(lower_script(sidecar, documents).script, source.file)
        graphs = {graph_id: document.graph for graph_id, document in documents.items()}
        return Port(sidecar, graphs, read_pex(compiled, source.file, script.encoding))


def _unreached_inits(packs: PackReader, inits: Mapping[str, Source]) -> Iterator[Diagnostic]:
    """`inits` are graphs of starting values, each with its sidecar. An engine plays a pack's `init` as it stands."""
    by_pack: dict[tuple[Path | None, str], list[str]] = defaultdict(list)
    for init, sidecar in inits.items():
        by_pack[pack_root(sidecar.path), ir.namespace_of(init)].append(init)
    for (_, namespace), wanted in by_pack.items():
        sidecar, first = inits[wanted[0]], ir.init_id(namespace)
        graphs = packs.stored_graphs([first], sidecar)
        graphs |= packs.stored_graphs(chained_inits(graphs[first]) if first in graphs else (), sidecar)
        if missed := sorted(set(wanted) - graphs_played_first(namespace, graphs)):
            message = f"{first} never leads to {_listed(missed)}, so an engine plays without those starting values"
            remedy = "compile the pack into another folder, which makes the chain anew"
            yield Diagnostic("VERIFY_DIFFERS", message, Place(inits[missed[0]].file), remedy)


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MAX_NAMED]) + ", ..." * (len(names) > _MAX_NAMED)


def _faults(document: Document) -> list[Diagnostic]:
    return validate(document.graph, lambda path: document.place(*path))


def verify(inputs: Paths, options: Options | None = None, runs: int = 12, seed: int = 0) -> VerifyResult:
    """Runs each function `runs` times; one without a branch, at most three times."""
    options = options or Options()
    found = find_inputs(inputs, options.encoding)
    result = VerifyResult("verified nothing", found.diagnostics)
    try:
        if not found.scripts and found.sources():
            raise refusal(
                "VERIFY_NOT_RUN", "there is no script to compare with", remedy="give the .pex or .pas files too"
            )
        program, homes = make_program(found.scripts, options, result.diagnostics)
        job = _Job(options, program, homes, PackReader(found, options), runs, seed)
        outcomes = run_all(job.verify, found.scripts, options, result.diagnostics, _WEIGHT)
        inits = {init: sidecar for _, outcome in outcomes for init, sidecar in outcome.stored_inits.items()}
        result.diagnostics += _unreached_inits(job.packs, inits)
    except PexgraphError as error:
        result.diagnostics += error.diagnostics
        return result
    for source, (at_start, verdicts, _) in outcomes:
        result.functions += len(verdicts)
        result.played += sum(verdict.stock_plays > 0 for verdict in verdicts)
        result.branches += sum(verdict.branches for verdict in verdicts)
        result.covered += sum(len(verdict.covered) for verdict in verdicts)
        differences = filter(None, [at_start, *(verdict.difference for verdict in verdicts)])
        result.diagnostics += (Diagnostic("VERIFY_DIFFERS", text, Place(source.file)) for text in differences)
        for verdict in verdicts:
            if verdict.hangs_on_tolerance:
                message = f"{verdict.site} and its graph part ways where two floats are within 0.0001 of each other"
                remedy = "the game takes those for equal and a stock engine does not; widen the test if it matters"
                result.diagnostics.append(warning("VERIFY_FLOAT_TOLERANCE", message, Place(source.file), remedy))
        if unfinished := [verdict for verdict in verdicts if not verdict.has_finished]:
            result.unfinished += (verdict.graph_id for verdict in unfinished)
            names = _listed([verdict.site.name for verdict in unfinished])
            message = f"no run came to the end of {names}, so only what came first was compared"
            result.diagnostics.append(warning("VERIFY_UNFINISHED", message, Place(source.file)))
    differing = sum(diagnostic.code == "VERIFY_DIFFERS" for diagnostic in result.diagnostics)
    result.summary = (
        f"verified {count(result.functions, 'function')} in {count(len(outcomes), 'script')}: {differing or 'none'} "
        f"{'differs' if differing <= 1 else 'differ'}; the runs took {result.covered:,} of {result.branches:,} branches"
        f"; {result.played:,} also played as on a stock engine"
    )
    return result
