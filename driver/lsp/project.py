"""The files that are checked together, at one moment: a story, a pack, or one .pas."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from ..commands.check import Checked, CompileChecks, check_before_compiling, check_packed
from ..files.disk import Stamp
from ..files.inputs import Inputs, Source
from ..files.read import read_graphs
from ..middle.cancellation import checkpoint
from ..middle.diagnostics import Diagnostic
from ..middle.graph.ir import Document
from ..middle.memo import Memo
from ..options import Options
from ..packs.reader import PackReader
from .files import File, path_key
from .names.model import Mention, Symbol

# For each sidecar, the files of its graphs when it was checked, and the outcome.
CheckedScripts = dict[Source, tuple[list[File | None], Checked]]


@dataclass(eq=False)
class Project:
    key: object  # the same for each version of it
    files: Sequence[File]
    options: Options
    sidecars: Sequence[tuple[Source, Stamp]] = ()
    saved_faults: Sequence[Diagnostic] = ()  # that open files have only on disk
    checked_scripts: CheckedScripts = field(default_factory=dict)  # which later versions share
    memo: Memo = field(default_factory=Memo)  # likewise

    def file(self, path: str) -> File | None:
        return self._by_path.get(path_key(os.path.abspath(path)))

    @cached_property
    def _by_path(self) -> dict[str, File]:
        return {path_key(os.path.abspath(file.path)): file for file in self.files}

    def check(self) -> tuple[list[Diagnostic], CompileChecks]:
        """As `pexgraph check` does."""
        found = Inputs(sidecars=[sidecar for sidecar, _ in self.sidecars], diagnostics=[*self.saved_faults])
        for file in self.files:
            if file.suffix == ".pas":
                found.scripts.append(file.as_edited())
            else:
                found.graphs.append(file.source)
        packs = PackReader(found, self.options, self._graphs)
        result, compile_checks = check_before_compiling(
            found, self.options, packs, partial(self._check_script, packs), self.memo
        )
        self.memo.sweep()
        return result.diagnostics, compile_checks

    def _graphs(self, source: Source) -> list[Document]:
        checkpoint()
        file = self.file(source.path)
        return file.graphs() if file else read_graphs(source, self.options)

    def _check_script(self, packs: PackReader, sidecar: Source) -> Checked:
        def files_of(checked: Checked) -> list[File | None]:
            return [*map(self.file, checked.claim.paths if checked.claim else ())]

        files, checked = self.checked_scripts.get(sidecar, ([], None))
        if checked is None or files != files_of(checked):
            checked = check_packed(packs, sidecar)
            self.checked_scripts[sidecar] = files_of(checked), checked
        return checked

    def with_files(self, changed: dict[File, File]) -> "Project":
        return replace(self, files=[changed.get(file, file) for file in self.files])

    @cached_property
    def declarations(self) -> dict[Symbol, tuple[File, Mention]]:
        found: dict[Symbol, tuple[File, Mention]] = {}
        for file in self.files:
            for symbol, mention in file.names.declarations.items():
                found.setdefault(symbol, (file, mention))
        return found

    def meaning(self, mention: Mention) -> Symbol:
        if mention.otherwise and mention.symbol not in self.declarations and mention.otherwise in self.declarations:
            return mention.otherwise
        return mention.symbol

    def mentions(self, symbol: Symbol) -> Iterator[tuple[File, Mention]]:
        for file in self.files:
            for mention in file.names.mentions:
                if symbol in (mention.symbol, mention.otherwise) and self.meaning(mention) == symbol:
                    yield file, mention
