"""`compile`: from any form to any other."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, cast, get_args

from .. import deferred
from ..backend.pex import write_pex
from ..backend.psc.library import Library
from ..backend.sidecar import write_sidecar
from ..files.graph_file import graph_file
from ..files.inputs import Inputs, Source, find_inputs
from ..files.manifest import Manifest, stored_graphs
from ..files.output import Output, Staged, Staging, open_output
from ..files.pack_upkeep import PackWriter
from ..files.packs import PACK_WEIGHT, Claim, PackReader, sidecars_of, unsettled, written_story
from ..files.read import Identity, as_warnings, first_of_each_name, misnamed, read_script, undecoded
from ..files.record.model import Batch, Owner, stage_batch
from ..files.record.writer import RecordedOutput
from ..languages.read import make_translator
from ..languages.report import language_summary, language_warnings
from ..languages.tables import remake_tables
from ..middle.bytecode.games import GAMES, SKYRIM, Game
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, warning
from ..middle.graph.ir import Document, namespace_of
from ..middle.graph.links import refuse_dead_links
from ..middle.language.coverage import Coverage
from ..middle.language.slots import has_keys
from ..middle.lift.init_chain import with_chains
from ..middle.names import script_path, sidecar_path
from ..middle.rich.model import is_rich
from ..middle.sidecar import Sidecar
from ..options import Options, Paths, Result, StrPath, count
from ..workers import run_all
from .library import read_library
from .lift import Lifter, make_lifter

if TYPE_CHECKING:
    from ..languages.translator import Translator
    from ..middle.lift.report import ScriptReport
    from ..middle.rich.link import Linked

Form = Literal["ir", "story", "pex", "pas", "psc", "mod"]

_NO_PART_OF_A_STORY = (".pex", ".pas", ".psc", ".bsa", ".ba2", ".esp", ".esm", ".esl")


@dataclass
class _Compiled:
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
class _Job:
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

    def script(self, lifter: Lifter, source: Source) -> _Compiled:
        identity, script, findings = read_script(source, self.options)
        compiled = _Compiled(identity, as_warnings(findings) + misnamed(source, script))
        if source.suffix == ".pex" and (self.form in ("pas", "psc") or (self.form == "story" and self.options.exact)):
            compiled.warnings += undecoded(source, script)  # porting warns by itself, of the lines that are shown
        if self.makes_graphs:
            lifted, compiled.report = lifter(script, source.file, compiled.warnings)
            self._stage_pack(compiled, lifted.sidecar, [Document(graph, source.file) for graph in lifted.graphs])
        else:
            compiled.files = self.stage(self.script_files(script, source.file, compiled.warnings, self.options.exact))
        return compiled

    def packed_script(self, source: Source) -> _Compiled:
        packed = self.packs.read(source)
        compiled = _Compiled(packed.identity, [], claim=packed.claim)
        if self.makes_graphs:
            documents = packed.documents if self.form == "ir" else packed.written
            self._stage_pack(compiled, packed.sidecar, [*documents.values()])
        else:
            if self.changes_texts or any(has_keys(document.graph) for document in packed.documents.values()):
                shown = self.translator.script_graphs(
                    packed.sidecar, [*packed.documents.values()], compiled.coverage, is_for_game=True
                )
                packed = packed._replace(documents=dict(zip(packed.documents, shown, strict=True)))
            script, compiled.warnings, uses_host, _ = self.packs.lower(source, packed)
            is_exact = packed.sidecar.mode == "exact"
            compiled.files = self.stage(self.script_files(script, source.file, compiled.warnings, is_exact))
            compiled.host_game = script.game if uses_host else None
        compiled.warnings += unsettled(source, packed)
        return compiled

    def _stage_pack(self, compiled: _Compiled, sidecar: Sidecar, documents: list[Document]) -> None:
        if self.changes_texts:
            documents = self.translator.script_graphs(sidecar, documents, compiled.coverage)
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


def compile(inputs: Paths, to: Form, output: StrPath, options: Options | None = None) -> Result:
    """Compiles files, folders, packs and archives into the folder `output`."""
    if to not in get_args(Form):
        raise ValueError(f"'{to}' is not one of {', '.join(get_args(Form))}")
    options, root = options or Options(), os.fspath(output) or os.curdir
    if options.keyed and to != "ir":
        raise ValueError("only 'ir' can be keyed")
    found = find_inputs(inputs, options.encoding, excluded=root)
    result = Result("compiled nothing", found.diagnostics)
    protected = [*(source.path for source in found.sources()), *options.plugins, options.bindings or ""]
    protected += options.languages
    try:
        with open_output(root, protected, alone=True) as opened:
            job = _Job("pex" if to == "mod" else to, options, opened.staging, PackReader(found, options))
            job.library = read_library(found, options) if to == "psc" else None
            try:
                run = _ModRun if to == "mod" else _PackRun if job.makes_graphs else _ScriptRun
                run(job, found, opened, result).compile()
            finally:
                result.written = [*map(Path, opened.written)]
    except PexgraphError as error:
        result.diagnostics += error.diagnostics
    return result


class _Run(ABC):
    def __init__(self, job: _Job, inputs: Inputs, output: Output, result: Result) -> None:
        self.job, self.inputs, self.output, self.result = job, inputs, output, result
        self.options, self.diagnostics = job.options, result.diagnostics
        self.coverage = Coverage()
        self.translator = job.translator if job.changes_texts else None  # read once, before any worker starts
        self.is_story_whole = all(fault.place.file.lower().endswith(_NO_PART_OF_A_STORY) for fault in result.errors)

    def compile(self) -> None:
        job, options = self.job, self.options
        scripts = self._compile_scripts()
        packed = run_all(job.packed_script, self.inputs.sidecars, options, self.diagnostics, PACK_WEIGHT)
        done = []
        for source, item in self.choose([*first_of_each_name(scripts + packed, self.diagnostics)]):
            self.diagnostics += item.warnings
            with self.reporting():
                self.add_script(source, item)
                done.append(item)
                self.coverage.add(item.coverage)
        story, story_size = self._read_story({source: item.claim for source, item in packed if item.claim}), 0
        with self.reporting():
            self.add_story(story, done)
            story_size = len(story)
        extra = self.finish(done, story_size)
        translations = self.translator.translations if self.translator else []
        self.diagnostics += language_warnings(translations, self.coverage)
        extra[:0] = language_summary(translations, self.coverage)
        what = [count(len(done), "script")] * bool(done) + [count(story_size, "graph")] * bool(story_size)
        if what:
            files = count(len(self.output.written), "file")
            self.result.summary = "; ".join([f"compiled {' and '.join(what)} to {files} in {self.output.root}", *extra])
        elif not self.diagnostics:
            self.diagnostics.append(Diagnostic("INPUT_EMPTY", "there is no script or story in the inputs"))

    def _compile_scripts(self) -> list[tuple[Source, _Compiled]]:
        """The lifter lives no longer than this: it holds outlines of the whole mod, and the report needs the room."""
        sources = self.inputs.scripts
        lifter = make_lifter(sources if self.job.makes_graphs else [], self.options, self.diagnostics)
        return run_all(partial(self.job.script, lifter), sources, self.options, self.diagnostics)

    def _read_story(self, claims: dict[Source, Claim]) -> list[Document]:
        """Nothing, if any of it cannot be read: a part would replace the whole that an earlier run wrote."""
        faults: list[Diagnostic] = []
        story = written_story(self.job.packs.loose_graphs(claims, faults))
        self.diagnostics += faults
        if not story or (self.is_story_whole and all(fault.severity != "error" for fault in faults)):
            return story
        message = f"a story is built whole or not at all, so {count(len(story), 'sound graph')} went unwritten too"
        self.diagnostics.append(warning("STORY_NOT_BUILT", message, remedy="mend the errors, or leave those files out"))
        return []

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except PexgraphError as error:
            self.diagnostics += error.diagnostics

    def link(self, story: list[Document]) -> "Linked":
        linked = deferred.link(story)
        self.diagnostics += linked.warnings
        return linked

    def choose(self, scripts: list[tuple[Source, _Compiled]]) -> list[tuple[Source, _Compiled]]:
        return scripts

    @abstractmethod
    def add_script(self, source: Source, compiled: _Compiled) -> None: ...

    @abstractmethod
    def add_story(self, story: list[Document], done: list[_Compiled]) -> None: ...

    @abstractmethod
    def finish(self, done: list[_Compiled], story_size: int) -> list[str]:
        """Returns what to add to the summary."""


class _PackRun(_Run):
    def __init__(self, job: _Job, inputs: Inputs, output: Output, result: Result) -> None:
        super().__init__(job, inputs, output, result)
        self.files = RecordedOutput(output, self.options, self.diagnostics)
        self.pack = PackWriter(self.files, inputs, job.form)
        self.manifest, self.namespaces, self.story_ids = Manifest(), set[str](), set[str]()

    def add_script(self, source: Source, compiled: _Compiled) -> None:
        self.pack.add_script(source, compiled.identity, cast(Batch, compiled.files), compiled.init)
        self.manifest.add(compiled.manifest)
        self.namespaces.add(compiled.identity.namespace)

    def add_story(self, story: list[Document], done: list[_Compiled]) -> None:
        flat, coverage = story, Coverage()
        if self.translator:
            linked = self.link(story)
            translate = self.translator.for_engine if self.job.form == "ir" else self.translator.as_written
            flat, story = linked.documents, translate(linked, coverage)
        elif any(is_rich(document.graph) for document in story):
            linked = self.link(story)
            flat, story = linked.documents, deferred.expand_linked(linked) if self.job.form == "ir" else story
        if story:
            self.pack.add_story(story, flat)
        self.coverage.add(coverage)
        self.manifest.add_graphs(document.graph for document in story if self.job.form == "ir")
        self.story_ids = {document.graph["id"] for document in story}

    def finish(self, done: list[_Compiled], story_size: int) -> list[str]:
        if not done and not story_size:
            return []
        others, headline = self.pack.finish(is_whole=self.result.ok), ""
        reports = [item.report for item in done if item.report]
        if reports or self.pack.replaces_ported():
            ported = sum(other.is_ported for other in others)
            files, outdated, headline = deferred.remake_report(self.output, reports, ported, self.diagnostics)
            with self.reporting():
                self.files.add({Owner("report"): stage_batch(self.output.staging, files.items())} if files else {})
                self.files.drop(outdated)
        remake_tables(self.files, self.coverage.tables, self.namespaces, self.story_ids)
        self.pack.commit()
        return [*filter(None, [self.files.summary(), headline, self._manifest_note()])]

    def _manifest_note(self) -> str:
        """For the whole pack, with what earlier runs and its owner have put in it."""
        if self.job.form != "ir":
            return ""
        known = set(self.output.written) - set(map(self.output.path, self.files.edited))
        self.manifest.add_graphs(stored_graphs(self.output, lambda target: self.output.path(target) not in known))
        return f"the manifest must declare {self.manifest}"


class _ScriptRun(_Run):
    def __init__(self, job: _Job, inputs: Inputs, output: Output, result: Result) -> None:
        super().__init__(job, inputs, output, result)
        self.files = RecordedOutput(output, self.options, self.diagnostics) if job.form != "pex" else None
        self.notes: list[str] = []  # for the summary

    def choose(self, scripts: list[tuple[Source, _Compiled]]) -> list[tuple[Source, _Compiled]]:
        """The game has one script of each name, though a pack may have one in each namespace."""
        wanted, chosen = self.options.namespace, dict[str, tuple[Source, _Compiled]]()
        for source, item in sorted(scripts, key=lambda pair: pair[1].identity.namespace != wanted):
            first, taken = chosen.setdefault(item.identity.name.lower(), (source, item))
            if first is not source:
                message = f"{item.identity.name} is compiled from {first.file}, and this other one is left out"
                remedy = f"to have this one, give --namespace {item.identity.namespace}, or this sidecar alone"
                say = warning if taken.identity.namespace == wanted else Diagnostic
                self.diagnostics.append(say("SCRIPT_TWICE", message, Place(source.file), remedy))
        return [pair for pair in scripts if chosen[pair[1].identity.name.lower()][0] is pair[0]]

    def add_script(self, source: Source, compiled: _Compiled) -> None:
        self._add(compiled.identity.name, compiled.files)

    def _add(self, name: str, staged: Batch | list[Staged]) -> None:
        files = staged.files if isinstance(staged, Batch) else staged
        files[:] = [Staged(self.output.as_spelled(target), temporary) for target, temporary in files]
        if self.files and isinstance(staged, Batch):
            self.files.add({Owner("assembly" if self.job.form == "pas" else "source", name=name): staged})
        else:
            self.output.commit(files)

    def add_story(self, story: list[Document], done: list[_Compiled]) -> None:
        game = GAMES.get(self.options.game or "", SKYRIM)
        host_games = [game] * bool(story) + [item.host_game for item in done if item.host_game]
        if not host_games:
            return
        _refuse_scripts_graphs(story)
        linked = self.link(with_chains(story))  # going back, a script has its starting values in itself
        of_scripts = {graph_id for item in done if item.claim for graph_id in item.claim.graph_ids}
        refuse_dead_links(linked.documents, set(map(namespace_of, of_scripts)), of_scripts.__contains__)
        given = {item.identity.name.lower() for item in done}
        translated = self.job.translator.for_game(linked, self.coverage)
        root = self.output.root
        build = deferred.Build(linked, self.inputs.folders, self.options, self.diagnostics) if story else None
        scripts, others = deferred.story_files(
            translated, game, host_games[0], given, self.options, self.diagnostics, root, self.job.form, build
        )
        place = story[0].file if story else ""
        files = [file for script in scripts for file in self.job.script_files(script, place, self.diagnostics)]
        if files or others:
            self._add("", self.job.stage([*files, *others.items()]))
        if build:
            self.notes.append(build.save(self.diagnostics))

    def finish(self, done: list[_Compiled], story_size: int) -> list[str]:
        if self.options.languages and self.inputs.scripts:
            message = "a .pex or .pas is compiled as it is, so --lang does not change its texts"
            remedy = "compile it --to story first, and then that pack with --lang"
            self.diagnostics.append(warning("LANG_NOT_APPLIED", message, Place(self.inputs.scripts[0].file), remedy))
        if self.files is not None:
            self.files.commit()
            self.notes.insert(0, self.files.summary())
        return [*filter(None, self.notes)]


class _ModRun(_ScriptRun):
    def choose(self, scripts: list[tuple[Source, _Compiled]]) -> list[tuple[Source, _Compiled]]:
        if scripts:
            message = f"a mod is made of a written story, so it is without the {count(len(scripts), 'script')} given"
            remedy = "compile those --to pex, into the mod's Scripts folder; to make a story of a mod, use adapt"
            self.diagnostics.append(warning("MOD_SCRIPTS", message, Place(scripts[0][0].file), remedy))
        return []

    def add_story(self, story: list[Document], done: list[_Compiled]) -> None:
        if not story:
            if self.result.ok:
                self.diagnostics.append(Diagnostic("INPUT_EMPTY", "there is no story in the inputs"))
            return
        _refuse_scripts_graphs(story)
        linked, game = self.link(with_chains(story)), GAMES.get(self.options.game or "", SKYRIM)
        refuse_dead_links(linked.documents, set(), lambda graph_id: False)
        build = deferred.Build(linked, self.inputs.folders, self.options, self.diagnostics, is_mod=True)
        translated, translation = self.job.translator.for_game(linked, self.coverage), self.job.translator.translation
        files, summary = deferred.mod_files(
            translated, game, build, translation, self.options, self.diagnostics, self.output.root
        )
        self._add("", self.job.stage([*files.items()]))
        self.notes += summary, build.save(self.diagnostics)


def _refuse_scripts_graphs(story: list[Document]) -> None:
    message, sidecars = "this graph is part of a script, whose sidecar was not given", sidecars_of(story)
    faults = [
        Diagnostic("PACK_NO_SIDECAR", message, Place(document.file), f"give {sidecars[document.graph['id']]} too")
        for document in story
        if document.graph["id"] in sidecars
    ]
    if faults:
        raise PexgraphError(*faults)
