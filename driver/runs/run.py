"""The steps that every run of `compile` takes."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from .. import deferred
from ..files.inputs import ARCHIVE_SUFFIXES, PLUGIN_SUFFIXES, Inputs, Source
from ..files.output import Output
from ..files.read import first_of_each_name
from ..languages.report import language_summary, language_warnings
from ..loading.lift import make_lifter
from ..middle.diagnostics import Diagnostic, PexgraphError, count, warning
from ..middle.graph.ir import Document
from ..middle.language.coverage import Coverage
from ..options import Result, has_errors
from ..packs.reader import PACK_WEIGHT, Claim, written_story
from ..workers import run_all
from .job import Compiled, Job

if TYPE_CHECKING:
    from ..middle.rich.link import Linked

_NO_PART_OF_A_STORY = (".pex", ".pas", ".psc", *ARCHIVE_SUFFIXES, *PLUGIN_SUFFIXES)


class Run(ABC):
    def __init__(self, job: Job, inputs: Inputs, output: Output, result: Result) -> None:
        self.job, self.inputs, self.output, self.result = job, inputs, output, result
        self.options, self.diagnostics = job.options, result.diagnostics
        self.coverage = Coverage()
        self.translator = job.translator if job.changes_texts else None  # read once, before any worker starts
        self.is_story_whole = all(fault.place.file.lower().endswith(_NO_PART_OF_A_STORY) for fault in result.errors)

    def compile(self) -> None:
        scripts, claims = self.compile_scripts()
        done = []
        for source, item in self.choose([*first_of_each_name(scripts, self.diagnostics)]):
            self.diagnostics += item.warnings
            with self.reporting():
                self.add_script(source, item)
                done.append(item)
                self.coverage.add(item.coverage)
        story, story_size = self._read_story(claims), 0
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

    def compile_scripts(self) -> tuple[list[tuple[Source, Compiled]], dict[Source, Claim]]:
        """Those of packs too, with the graph files that these have taken."""
        scripts = self._compile_loose_scripts()
        packed = run_all(self.job.packed_script, self.inputs.sidecars, self.options, self.diagnostics, PACK_WEIGHT)
        return scripts + packed, {source: item.claim for source, item in packed if item.claim}

    def _compile_loose_scripts(self) -> list[tuple[Source, Compiled]]:
        """The lifter lives no longer than this: it holds outlines of the whole mod, and the report needs the room."""
        sources = self.inputs.scripts
        lifter = make_lifter(sources if self.job.makes_graphs else [], self.options, self.diagnostics)
        return run_all(partial(self.job.script, lifter), sources, self.options, self.diagnostics)

    def _read_story(self, claims: dict[Source, Claim]) -> list[Document]:
        """Nothing, if any of it cannot be read: a part would replace the whole that an earlier run wrote."""
        faults: list[Diagnostic] = []
        story = written_story(self.job.packs.loose_graphs(claims, faults))
        self.diagnostics += faults
        if not story or (self.is_story_whole and not has_errors(faults)):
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

    def choose(self, scripts: list[tuple[Source, Compiled]]) -> list[tuple[Source, Compiled]]:
        return scripts

    @abstractmethod
    def add_script(self, source: Source, compiled: Compiled) -> None: ...

    @abstractmethod
    def add_story(self, story: list[Document], done: list[Compiled]) -> None: ...

    @abstractmethod
    def finish(self, done: list[Compiled], story_size: int) -> list[str]:
        """Returns what to add to the summary."""
