"""Compiles into a pack, and keeps it in order: whose each file is, and which have gone stale."""

import os
from collections import Counter, defaultdict

from ..files.inputs import ARCHIVE_SUFFIXES, Inputs, Source, find_inputs
from ..files.output import Staged
from ..files.read import Identity
from ..files.record.model import Batch, Owner, stage_batch
from ..files.record.sources import SCRIPT, STORY, Sources
from ..files.record.writer import RecordedOutput
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, refusal, warning
from ..middle.graph import ir
from ..middle.graph.init_chain import INIT_SUFFIX, with_chains
from ..middle.graph.ir import Document
from ..middle.names import GRAPH_SUFFIXES, SIDECARS_FOLDER, graph_path, script_id, sidecar_path
from ..middle.rich.dead_links import refuse_dead_links
from ..middle.rich.model import MARK, generated
from .graph_file import graph_file
from .init import InitWriter, OwnInit
from .reader import PackReader, sidecars_of
from .stored import Stored, other_scripts, stored_script


class PackWriter:
    """Add the scripts and the story, then `finish` and `commit`."""

    def __init__(self, files: RecordedOutput, inputs: Inputs, form: str) -> None:
        self.files, self.output, self.options, self.form = files, files.output, files.options, form
        self._sources = Sources(self.output.root, inputs.folders)
        self._earlier: dict[Owner, list[str]] = defaultdict(list)  # the record's files
        self._by_script: dict[tuple[str, str], list[str]] = defaultdict(list)
        for target, entry in files.record.entries.items():
            self._earlier[entry.owner].append(target)
            if entry.owner.kind == SCRIPT:
                self._by_script[entry.owner.namespace, entry.owner.name].append(target)
        self._now: dict[Owner, list[str]] = {}
        self._sidecars: dict[str, Owner] = {}  # those that this run replaces or removes
        self._inits = InitWriter(files, form)

    def add_script(self, source: Source, identity: Identity, batch: Batch, init: str | None) -> None:
        """The batch ends with the sidecar. Raises PexgraphError."""
        owner = Owner(SCRIPT, identity.namespace, script_id(identity.name), self._sources.name(source.path))
        sidecar = self._sidecar_for(identity)
        batch.files[-1] = Staged(sidecar, batch.files[-1].temporary)
        self.files.add({owner: batch})
        self._now[owner], self._sidecars[sidecar] = [file.target for file in batch.files], owner
        self._inits.of_scripts += filter(None, [init])
        self.files.drop(self._by_script[owner.namespace, owner.name])
        if sidecar in self.files.record.unknown:
            self.files.drop(stored_script(self.output.path(sidecar)).files())

    def _sidecar_for(self, identity: Identity) -> str:
        first, second = sidecar_path(identity.name), sidecar_path(identity.name, identity.namespace)
        entries = self.files.record.entries
        if second in entries or self.output.has(second) or first in self._sidecars:
            return second
        if first in entries:
            return first if entries[first].owner.namespace == identity.namespace else second
        namespace = stored_script(self.output.path(first)).namespace if self.output.has(first) else ""
        return first if namespace in ("", identity.namespace) else second

    def add_story(self, story: list[Document], flat: list[Document]) -> None:
        """All of it, or none. `flat` has its edges with their places. Raises PexgraphError."""
        lookalikes = Counter(document.graph["id"].lower() for document in story)
        files: dict[Owner, list[tuple[str, bytes]]] = {}
        inits = {}
        for document in story:
            graph, namespace = document.graph, ir.namespace_of(document.graph["id"])
            # The namespace is the run's: one story that is compiled under two of them is two stories.
            owner = Owner(STORY, self.options.namespace, "", self._sources.name(document.file))
            own = files.setdefault(owner, [])
            if graph["id"] == ir.init_id(namespace):
                inits[namespace] = OwnInit(owner, document)
            else:
                own.append(graph_file(graph, self.form, self.options.wrap, lookalikes[graph["id"].lower()] > 1))
        now = {owner: [target for target, _ in own] for owner, own in files.items()}
        leaving = {t for owner in (*now, *self._gone(self._now | now)) for t in self._earlier.get(owner, ())}
        leaving |= self.files.dropped.keys()
        self._refuse_dead_links(flat, leaving)
        self._refuse_a_part(story, leaving.union(*now.values()))
        self.files.add({owner: stage_batch(self.output.staging, own) for owner, own in files.items() if own})
        self._now |= now
        self._inits.of_story = inits
        self._inits.of_scripts += (d.graph["id"] for d in story if d.graph["id"].endswith(INIT_SUFFIX))
        self.files.drop(target for owner in now for target in self._earlier.get(owner, ()))

    def _refuse_dead_links(self, story: list[Document], leaving: set[str]) -> None:
        """A link may lead to a graph that the pack has and will keep."""

        def is_in_pack(graph_id: str) -> bool:
            targets = [graph_path(graph_id, suffix, escapes) for suffix in GRAPH_SUFFIXES for escapes in (False, True)]
            stays = (self.output.is_taken(t) or (self.output.has(t) and t not in leaving) for t in targets)
            return any(stays) or self.files.moved.holder(targets[0]) is not None

        parts = sidecars_of(story)  # a script's graph may change form by itself
        written = with_chains([document for document in story if document.graph["id"] not in parts])
        namespaces = {owner.namespace for owner in self._sidecars.values()}
        refuse_dead_links(written, namespaces, lambda graph_id: graph_id in parts or is_in_pack(graph_id))

    def _refuse_a_part(self, story: list[Document], replaced: set[str]) -> None:
        """A namespace's graphs share their helpers, which lead back to each of them."""
        entries, firsts = self.files.record.entries, {ir.namespace_of(d.graph["id"]): d for d in reversed(story)}
        for namespace, first in sorted(firsts.items()):
            helpers = graph_path(generated(namespace, ""), "")
            own = [t for t in entries if entries[t].owner.kind == STORY and t.startswith(helpers.removesuffix(MARK))]
            staying = [t for t in own if t not in replaced and not t.startswith(helpers) and self.output.has(t)]
            staying = [t for t in staying if t.rpartition(".")[0] != graph_path(ir.init_id(namespace), "")]
            if staying and any(target.startswith(helpers) for target in (*own, *replaced)):
                message = f"{self.output.path(staying[0])} is of this story too, but its source was not given"
                remedy = "declarations and calls hold across files, so compile all of them together; or delete that one"
                raise refusal("STORY_IN_PART", message, Place(first.file), remedy)

    def finish(self, is_whole: bool) -> list[Stored]:
        """Returns the pack's other scripts. Only a run that read all its inputs can tell what has gone from them."""
        for owner in self._gone(self._now) if is_whole else ():
            self._drop_whole(owner)
        others = other_scripts(self.output.root, set(self._sidecars))
        namespaces = {owner.namespace for owner in self._sidecars.values()}
        self._inits.remake(namespaces, [other.init for other in others if other.init])
        return others

    def replaces_ported(self) -> bool:
        return any(stored_script(self.output.path(path)).is_ported for path in self._sidecars if self.output.has(path))

    def _gone(self, now: dict[Owner, list[str]]) -> list[Owner]:
        entries = self.files.record.entries
        heirs = {entries[t].owner: owner for owner, targets in now.items() for t in targets if t in entries}
        compiled = {(owner.namespace, owner.name) for owner in now if owner.kind == SCRIPT}
        absent = [
            owner
            for owner in self._earlier
            if owner.kind in (SCRIPT, STORY) and owner.namespace == self.options.namespace
            if owner not in now and (owner.namespace, owner.name) not in compiled
        ]
        new = now.keys() - self._earlier.keys() - set(heirs.values())
        archives = {owner.source for owner in now if owner.source.lower().endswith(ARCHIVE_SUFFIXES)}
        return [*self._sources.gone(absent, heirs, new), *(owner for owner in absent if owner.source in archives)]

    def _drop_whole(self, owner: Owner) -> None:
        targets = [target for target in self._earlier[owner] if self.output.has(target)]
        edited = [target for target in targets if not self.files.is_unedited(target, self.files.folder.read(target))]
        if owner.kind == SCRIPT and edited and not self.options.force:
            message = f"the script {owner.name} is no longer among the inputs, and all of it is kept for this edit"
            place, remedy = Place(self.output.path(edited[0])), "take what you want from it, then delete it"
            self.files.diagnostics.append(warning("PACK_EDIT_STRANDED", message, place, remedy))
        else:
            self.files.drop(self._earlier[owner], back_up=True)  # with its source gone, this may be the last copy
            self._sidecars |= {target: owner for target in targets if target.startswith(f"{SIDECARS_FOLDER}/")}

    def commit(self) -> None:
        self.files.commit()
        edited = self.files.changed_around_edits
        sidecars = [self.output.path(sidecar) for sidecar, owner in self._sidecars.items() if owner in edited]
        if sidecars:
            packs = PackReader(find_inputs(self.output.root), self.options)
            self.files.diagnostics += (found for path in sidecars for found in _check_round_trip(packs, path))


def _check_round_trip(packs: PackReader, sidecar: str) -> list[Diagnostic]:
    """An edit that was sound beside the old sidecar may not be beside the new one."""
    source = Source(sidecar, sidecar, ".json", 0)
    try:
        packs.lower(source, packs.read(source))
    except PexgraphError as error:
        fault = error.diagnostics[0]
        message = f"your edits are kept, but with them {os.path.basename(sidecar)} does not compile back: "
        return [warning("PACK_NO_WAY_BACK", message + fault.message, fault.place, fault.remedy)]
    return []
