"""What `compile` does with each script."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from .. import deferred
from ..backend.pex import write_pex
from ..backend.psc.library import Library
from ..backend.sidecar import write_sidecar
from ..files.inputs import Source
from ..files.output import Staged, Staging
from ..files.read import Identity, as_warnings, misnamed, read_script, undecoded
from ..files.record.model import Batch, stage_batch
from ..languages.read import make_translator
from ..loading.lift import Lifter
from ..middle.bytecode.games import Game
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic
from ..middle.graph.ir import Document
from ..middle.language.coverage import Coverage
from ..middle.language.slots import has_keys
from ..middle.names import script_path, sidecar_path
from ..middle.sidecar import Sidecar
from ..options import Options
from ..packs.graph_file import graph_file
from ..packs.manifest import Manifest
from ..packs.reader import Claim, PackReader, unsettled

if TYPE_CHECKING:
    from ..languages.translator import Translator
    from ..middle.lift.report import ScriptReport

Form = Literal["ir", "story", "pex", "pas", "psc", "mod"]


@dataclass
class Compiled:
    """One script's files, staged, with the little that the whole run needs to know about it."""

    identity: Identity
    warnings: list[Diagnostic]
    files: Batch | list[Staged] = field(default_factory=list)  # a list for .pex, of which no record is kept
    init: str | None = None
    report: "ScriptReport | None" = None
    claim: Claim | None = None
    host_game: Game | None = None  # set if the script calls PexGraphHost
    coverage: Coverage = field(default_factory=Coverage)
    manifest: Manifest = field(default_factory=Manifest)


@dataclass
class Job:
    """The work that is done for each source, perhaps in another process."""

    form: Form
    options: Options
    staging: Staging
    packs: PackReader
    library: Library | None = None  # for source

    @property
    def changes_texts(self) -> bool:
        return bool(self.options.languages or self.options.keyed)

    @cached_property
    def translator(self) -> "Translator":
        return make_translator(self.options)

    @property
    def makes_graphs(self) -> bool:
        return self.form in ("ir", "story")

    def script(self, lifter: Lifter, source: Source) -> Compiled:
        identity, script, findings = read_script(source, self.options)
        compiled = Compiled(identity, as_warnings(findings) + misnamed(source, script))
        if source.suffix == ".pex" and (self.form in ("pas", "psc") or (self.form == "story" and self.options.exact)):
            compiled.warnings += undecoded(source, script)  # porting warns by itself, of the lines that are shown
        if self.makes_graphs:
            lifted, compiled.report = lifter(script, source.file, compiled.warnings)
            self._stage_pack(compiled, lifted.sidecar, [Document(graph, source.file) for graph in lifted.graphs])
        else:
            compiled.files = self.stage(self.script_files(script, source.file, compiled.warnings, self.options.exact))
        return compiled

    def packed_script(self, source: Source) -> Compiled:
        packed = self.packs.read(source)
        compiled = Compiled(packed.identity, [], claim=packed.claim)
        if self.makes_graphs:
            documents = packed.documents if self.form == "ir" else packed.written
            self._stage_pack(compiled, packed.sidecar, [*documents.values()])
        else:
            if self.changes_texts or any(has_keys(document.graph) for document in packed.documents.values()):
                shown = self.translator.script_for_game(packed.sidecar, [*packed.documents.values()], compiled.coverage)
                packed = packed._replace(documents=dict(zip(packed.documents, shown, strict=True)))
            script, compiled.warnings, uses_host, _ = self.packs.lower(source, packed)
            is_exact = packed.sidecar.mode == "exact"
            compiled.files = self.stage(self.script_files(script, source.file, compiled.warnings, is_exact))
            compiled.host_game = script.game if uses_host else None
        compiled.warnings += unsettled(source, packed)
        return compiled

    def claim(self, source: Source) -> Claim:
        return self.packs.read(source).claim

    def _stage_pack(self, compiled: Compiled, sidecar: Sidecar, documents: list[Document]) -> None:
        if self.changes_texts:
            documents = deferred.script_for_engine(self.translator, sidecar, documents, compiled.coverage)
        graphs = [document.graph for document in documents]
        if self.form == "ir":
            compiled.manifest.flag_namespaces.add(sidecar.namespace)
            compiled.manifest.add_graphs(graphs)
        files = [graph_file(graph, self.form, self.options.wrap) for graph in graphs]
        compiled.files = self.stage([*files, (sidecar_path(sidecar.script.name), write_sidecar(sidecar))])
        compiled.init = sidecar.init

    def script_files(
        self, script: Script, file: str, warnings: list[Diagnostic], exact: bool = False
    ) -> list[tuple[str, bytes]]:
        if self.library:
            sources = deferred.write_sources(script, self.library, file, warnings)
            return [(script_path(name, ".psc"), data) for name, data in sources]
        data = write_pex(script, file)  # for .pas too, so that we never print what could not be assembled
        if self.form == "pas":
            data = deferred.write_pas(script, exact)
        return [(script_path(script.name, f".{self.form}"), data)]

    def stage(self, files: list[tuple[str, bytes]]) -> Batch | list[Staged]:
        return [self.staging.stage(*file) for file in files] if self.form == "pex" else stage_batch(self.staging, files)
