"""A run that writes graphs."""

from typing import cast

from .. import deferred
from ..files.inputs import Inputs, Source
from ..files.output import Output
from ..files.record.model import Batch, Owner, stage_batch
from ..files.record.writer import RecordedOutput
from ..languages.tables import remake_tables
from ..middle.graph.ir import Document
from ..middle.language.coverage import Coverage
from ..middle.rich.model import is_rich
from ..options import Result
from ..packs.manifest import Manifest, json_graphs
from ..packs.writer import PackWriter
from .job import Compiled, Job
from .run import Run


class PackRun(Run):
    def __init__(self, job: Job, inputs: Inputs, output: Output, result: Result) -> None:
        super().__init__(job, inputs, output, result)
        self.files = RecordedOutput(output, self.options, self.diagnostics)
        self.pack = PackWriter(self.files, inputs, job.form)
        self.manifest, self.namespaces, self.story_ids = Manifest(), set[str](), set[str]()

    def add_script(self, source: Source, compiled: Compiled) -> None:
        self.pack.add_script(source, compiled.identity, cast(Batch, compiled.files), compiled.init)
        self.manifest.add(compiled.manifest)
        self.namespaces.add(compiled.identity.namespace)

    def add_story(self, story: list[Document], done: list[Compiled]) -> None:
        flat, coverage = story, Coverage()
        if self.translator:
            linked = self.link(story)
            flat = linked.documents
            if self.job.form == "ir":
                story = deferred.for_engine(self.translator, linked, coverage)
            else:
                story = self.translator.as_written(linked, coverage)
        elif any(is_rich(document.graph) for document in story):
            linked = self.link(story)
            flat, story = linked.documents, deferred.expand_linked(linked) if self.job.form == "ir" else story
        if story:
            self.pack.add_story(story, flat)
        self.coverage.add(coverage)
        self.manifest.add_graphs(document.graph for document in story if self.job.form == "ir")
        self.story_ids = {document.graph["id"] for document in story}

    def finish(self, done: list[Compiled], story_size: int) -> list[str]:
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
        self.manifest.add_graphs(json_graphs(self.output, lambda target: self.output.path(target) not in known))
        return f"the manifest must declare {self.manifest}"
