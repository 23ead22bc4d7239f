"""`compile`: from any form to any other."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from .. import deferred
from ..backend.ir import write_ir
from ..backend.pex import write_pex
from ..backend.sidecar import write_sidecar
from ..files.inputs import Inputs, Source, find_inputs
from ..files.output import Output, Staged, Staging, open_output
from ..files.pack_upkeep import Stored, other_scripts, remake_init_chain, stored_script
from ..files.packs import PACK_WEIGHT, Claim, PackReader, without_scripts_graphs, written_story
from ..files.read import Identity, as_warnings, first_of_each_name, misnamed, read_script, undecoded
from ..middle.bytecode.games import GAMES, SKYRIM, Game
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic, PexgraphError
from ..middle.graph.ir import Document, Graph
from ..middle.names import graph_path, script_path, sidecar_path
from ..middle.sidecar import Sidecar
from ..options import Options, Paths, Result, StrPath, count
from ..workers import run_all
from .lift import Lifter, make_lifter

if TYPE_CHECKING:
    from ..middle.lift.report import ScriptReport

Form = Literal["ir", "story", "pex", "pas"]


@dataclass
class _Compiled:
    """One script's files, staged, with the little that the whole run needs to know about it."""

    identity: Identity
    warnings: list[Diagnostic]
    files: list[Staged] = field(default_factory=list)
    replaced: Stored = field(default_factory=Stored)  # the same script, from an earlier run into the pack
    init: str | None = None
    report: "ScriptReport | None" = None
    claim: Claim | None = None
    host_game: Game | None = None  # set if the script calls PexGraphHost


@dataclass
class _Job:
    """The work that is done for each source, perhaps in another process."""

    form: Form
    options: Options
    staging: Staging
    lifter: Lifter
    packs: PackReader

    @property
    def makes_graphs(self) -> bool:
        return self.form in ("ir", "story")

    def script(self, source: Source) -> _Compiled:
        identity, script, findings = read_script(source, self.options)
        compiled = _Compiled(identity, as_warnings(findings) + misnamed(source, script))
        if source.suffix == ".pex" and (self.form == "pas" or (self.form == "story" and self.options.exact)):
            compiled.warnings += undecoded(source, script)  # porting warns by itself, of the lines that are shown
        if self.makes_graphs:
            lifted, compiled.report = self.lifter(script, source.file, compiled.warnings)
            self._stage_pack(compiled, lifted.sidecar, lifted.graphs)
        else:
            compiled.files = [self.stage_script(script, source.file, self.options.exact)]
        return compiled

    def packed_script(self, source: Source) -> _Compiled:
        packed = self.packs.read(source)
        compiled = _Compiled(packed.identity, [], claim=packed.claim)
        if self.makes_graphs:
            self._stage_pack(compiled, packed.sidecar, [document.graph for document in packed.documents.values()])
        else:
            script, compiled.warnings, uses_host, _ = self.packs.lower(source, packed)
            compiled.files = [self.stage_script(script, source.file, packed.sidecar.mode == "exact")]
            compiled.host_game = script.game if uses_host else None
        return compiled

    def _stage_pack(self, compiled: _Compiled, sidecar: Sidecar, graphs: list[Graph]) -> None:
        target = sidecar_path(sidecar.script.name)
        compiled.files = [*map(self.stage_graph, graphs), self.staging.stage(target, write_sidecar(sidecar))]
        compiled.replaced, compiled.init = stored_script(os.path.join(self.staging.root, target)), sidecar.init

    def stage_graph(self, graph: Graph, escape_capitals: bool = False) -> Staged:
        if self.form == "ir":
            suffix, data = ".json", write_ir(graph, self.options.wrap)
        else:
            suffix, data = ".story", deferred.write_story(graph).encode()
        return self.staging.stage(graph_path(graph["id"], suffix, escape_capitals), data)

    def stage_script(self, script: Script, file: str, exact: bool = False) -> Staged:
        data = write_pex(script, file)  # for .pas too, so that we never print what could not be assembled
        if self.form == "pas":
            data = deferred.write_pas(script, exact)
        return self.staging.stage(script_path(script.name, f".{self.form}"), data)


def compile(inputs: Paths, to: Form, output: StrPath, options: Options | None = None) -> Result:
    """Compiles files, folders, packs and archives into the folder `output`."""
    if to not in get_args(Form):
        raise ValueError(f"'{to}' is not one of {', '.join(get_args(Form))}")
    options, root = options or Options(), os.fspath(output) or os.curdir
    found = find_inputs(inputs, options.encoding, excluded=root)
    result = Result("compiled nothing", found.diagnostics)
    protected = [*(source.path for source in found.sources()), *options.plugins, options.bindings or ""]
    try:
        lifter = make_lifter(found.scripts if to in ("ir", "story") else [], options, result.diagnostics)
        with open_output(root, protected) as opened:
            job = _Job(to, options, opened.staging, lifter, PackReader(found, options))
            try:
                _Run(job, opened, result).compile(found)
            finally:
                result.written = [*map(Path, opened.written)]
    except PexgraphError as error:
        result.diagnostics += error.diagnostics
    return result


class _Run:
    def __init__(self, job: _Job, output: Output, result: Result) -> None:
        self.job, self.output, self.result, self.diagnostics = job, output, result, result.diagnostics

    def compile(self, inputs: Inputs) -> None:
        job, options = self.job, self.job.options
        scripts = run_all(job.script, inputs.scripts, options, self.diagnostics)
        packed = run_all(job.packed_script, inputs.sidecars, options, self.diagnostics, PACK_WEIGHT)
        done = [item for _, item in first_of_each_name(scripts + packed, self.diagnostics) if self._commit(item)]
        claims = {source: item.claim for source, item in packed if item.claim}
        story = written_story(job.packs.loose_graphs(claims, self.diagnostics))
        story_size, extra = 0, ""
        with self._reporting():
            story_size = self._write_graphs(story) if job.makes_graphs else self._write_story(story, done)
        with self._reporting():
            extra = self._finish_pack(done) if job.makes_graphs and done else ""
        what = [count(len(done), "script")] * bool(done) + [count(story_size, "graph")] * bool(story_size)
        if what:
            files = count(len(self.output.written), "file")
            self.result.summary = f"compiled {' and '.join(what)} to {files} in {self.output.root}{extra}"
        elif not self.diagnostics:
            self.diagnostics.append(Diagnostic("INPUT_EMPTY", "there is no script or story in the inputs"))

    def _finish_pack(self, done: list[_Compiled]) -> str:
        """Returns what to add to the summary."""
        others = other_scripts(self.output.root, {sidecar_path(item.identity.name) for item in done})
        inits = [*(item.init for item in done), *(other.init for other in others)]
        remake_init_chain(self.output, [*filter(None, inits)], self.job.stage_graph, self.diagnostics)
        reports = [item.report for item in done if item.report]
        if not reports and not any(item.replaced.is_ported for item in done):
            return ""
        others_ported = sum(other.is_ported for other in others)
        headline = deferred.remake_report(self.output, reports, others_ported, self.diagnostics)
        return headline and f"; {headline}"

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except PexgraphError as error:
            self.diagnostics += error.diagnostics

    def _commit(self, compiled: _Compiled) -> bool:
        self.diagnostics += compiled.warnings
        with self._reporting():
            self.output.commit(compiled.files, compiled.replaced.files(), ignores_case=not self.job.makes_graphs)
            return True
        return False

    def _write_graphs(self, story: list[Document]) -> int:
        lookalikes = Counter(document.graph["id"].lower() for document in story)
        before = len(self.output.written)
        for document in story:
            with self._reporting():
                self.output.commit([self.job.stage_graph(document.graph, lookalikes[document.graph["id"].lower()] > 1)])
        return len(self.output.written) - before

    def _write_story(self, story: list[Document], done: list[_Compiled]) -> int:
        story = without_scripts_graphs(story, self.diagnostics)
        game = GAMES.get(self.job.options.game or "", SKYRIM)
        host_games = [game] * bool(story) + [item.host_game for item in done if item.host_game]
        if host_games:
            given = {item.identity.name.lower() for item in done}
            scripts, others = deferred.story_files(
                story, game, host_games[0], given, self.job.options, self.diagnostics, self.output.root, self.job.form
            )
            files = [self.job.stage_script(script, story[0].file if story else "") for script in scripts]
            files += (self.job.staging.stage(name, data) for name, data in others.items())
            self.output.commit(files, ignores_case=True)
        return len(story)
