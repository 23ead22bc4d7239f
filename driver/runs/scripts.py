"""The runs that write scripts, alone or in a mod."""

from typing import TYPE_CHECKING

from .. import deferred
from ..files.inputs import Inputs, Source
from ..files.output import Output, Staged
from ..files.record.model import Batch, Owner
from ..files.record.writer import RecordedOutput
from ..loading.lift import make_lifter
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, count, warning
from ..middle.graph.actions import named_records
from ..middle.graph.init_chain import with_chains
from ..middle.graph.ir import Document, namespace_of
from ..middle.language.slots import has_keys
from ..middle.rich.dead_links import refuse_dead_links
from ..options import Result, target_game
from ..packs.reader import PACK_WEIGHT, Claim, sidecars_of
from ..workers import run_all
from .job import Compiled, Job
from .run import Run

if TYPE_CHECKING:
    from ..game.build import Build
    from ..middle.rich.link import Linked


class ScriptRun(Run):
    def __init__(self, job: Job, inputs: Inputs, output: Output, result: Result) -> None:
        super().__init__(job, inputs, output, result)
        self.files = RecordedOutput(output, self.options, self.diagnostics) if job.form != "pex" else None
        self.notes: list[str] = []  # for the summary

    def choose(self, scripts: list[tuple[Source, Compiled]]) -> list[tuple[Source, Compiled]]:
        """The game has one script of each name, though a pack may have one in each namespace."""
        wanted, chosen = self.options.namespace, dict[str, tuple[Source, Compiled]]()
        for source, item in sorted(scripts, key=lambda pair: pair[1].identity.namespace != wanted):
            first, taken = chosen.setdefault(item.identity.name.lower(), (source, item))
            if first is not source:
                message = f"{item.identity.name} is compiled from {first.file}, and this other one is left out"
                remedy = f"to have this one, give --namespace {item.identity.namespace}, or this sidecar alone"
                say = warning if taken.identity.namespace == wanted else Diagnostic
                self.diagnostics.append(say("SCRIPT_TWICE", message, Place(source.file), remedy))
        return [pair for pair in scripts if chosen[pair[1].identity.name.lower()][0] is pair[0]]

    def add_script(self, source: Source, compiled: Compiled) -> None:
        self._add(compiled.identity.name, compiled.files)

    def _add(self, name: str, staged: Batch | list[Staged]) -> None:
        files = staged.files if isinstance(staged, Batch) else staged
        files[:] = [Staged(self.output.as_spelled(target), temporary) for target, temporary in files]
        if self.files and isinstance(staged, Batch):
            self.files.add({Owner("assembly" if self.job.form == "pas" else "source", name=name): staged})
        else:
            self.diagnostics += self.output.commit(files)

    def add_story(self, story: list[Document], done: list[Compiled]) -> None:
        game = target_game(self.options)
        host_games = [game] * bool(story) + [item.host_game for item in done if item.host_game]
        if not host_games:
            return
        linked, given = self.link_for_game(story, done), {item.identity.name.lower() for item in done}
        translated = linked
        if self.translator or any(has_keys(document.graph) for document in linked.documents):
            translated = self.job.translator.for_game(linked, self.coverage)
        build = self.start_build(linked) if story else None
        scripts, others = deferred.story_files(
            translated, game, host_games[0], given, self.options, self.diagnostics, self.output, self.job.form, build
        )
        place = story[0].file if story else ""
        files = [file for script in scripts for file in self.job.script_files(script, place, self.diagnostics)]
        if files or others:
            self._add("", self.job.stage([*files, *others.items()]))
        if build and self.job.form != "psc":  # which is for reading, and renames the variables
            self.notes.append(build.save(self.diagnostics))

    def start_build(self, story: "Linked") -> "Build":
        has_editor_ids = any(isinstance(record, str) for _, record, _, _ in named_records(story.documents))
        forms = deferred.named_forms(story.documents, self.options, self.diagnostics) if has_editor_ids else {}
        return deferred.Build(story, self.inputs.folders, forms)

    def link_for_game(self, story: list[Document], done: list[Compiled]) -> "Linked":
        _refuse_scripts_graphs(story)
        linked = self.link(with_chains(story))  # going back, a script has its starting values in itself
        of_scripts = {graph_id for item in done if item.claim for graph_id in item.claim.graph_ids}
        refuse_dead_links(linked.documents, set(map(namespace_of, of_scripts)), of_scripts.__contains__)
        return linked

    def finish(self, done: list[Compiled], story_size: int) -> list[str]:
        if self.options.languages and self.inputs.scripts:
            message = "a .pex or .pas is compiled as it is, so --lang does not change its texts"
            remedy = "compile it --to story first, and then that pack with --lang"
            self.diagnostics.append(warning("LANG_NOT_APPLIED", message, Place(self.inputs.scripts[0].file), remedy))
        if self.files is not None:
            self.files.commit()
            self.notes.insert(0, self.files.summary())
        return [*filter(None, self.notes)]


class ModRun(ScriptRun):
    def compile_scripts(self) -> tuple[list[tuple[Source, Compiled]], dict[Source, Claim]]:
        """None is compiled. Sidecars are read, or their graphs would pass for the story's."""
        make_lifter([], self.options, self.diagnostics)  # for its warning of --debug-pass
        if given := [*self.inputs.scripts, *self.inputs.sidecars]:
            number = len({source.stem for source in given})  # a .pex and its .pas are one
            message = f"a mod is made of a written story, so it is without the {count(number, 'script')} given"
            remedy = "compile those --to pex, into the mod's Scripts folder; to make a story of a mod, use adapt"
            self.diagnostics.append(warning("MOD_SCRIPTS", message, Place(given[0].file), remedy))
        return [], dict(run_all(self.job.claim, self.inputs.sidecars, self.options, self.diagnostics, PACK_WEIGHT))

    def add_story(self, story: list[Document], done: list[Compiled]) -> None:
        if not story:
            if self.result.ok:
                self.diagnostics.append(Diagnostic("INPUT_EMPTY", "there is no story in the inputs"))
            return
        linked, game = self.link_for_game(story, done), target_game(self.options)
        build = self.start_build(linked)
        translated, translation = self.job.translator.for_game(linked, self.coverage), self.job.translator.translation
        files, summary = deferred.mod_files(
            translated, game, build, translation, self.options, self.diagnostics, self.output
        )
        self._add("", self.job.stage([*files.items()]))
        self.notes += summary, build.save(self.diagnostics)

    def finish(self, done: list[Compiled], story_size: int) -> list[str]:
        return [*filter(None, self.notes)]


def _refuse_scripts_graphs(story: list[Document]) -> None:
    message, sidecars = "this graph is part of a script, whose sidecar was not given", sidecars_of(story)
    faults = [
        Diagnostic("PACK_NO_SIDECAR", message, Place(document.file), f"give {sidecars[document.graph['id']]} too")
        for document in story
        if document.graph["id"] in sidecars
    ]
    if faults:
        raise PexgraphError(*faults)
