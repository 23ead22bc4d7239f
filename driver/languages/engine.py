"""Translated graphs as an engine takes them: expanded to the IR, or with keys for their texts."""

from collections.abc import Mapping

from ..middle.expand.story import expand_linked
from ..middle.graph.ir import Document
from ..middle.language.coverage import Coverage
from ..middle.language.keyed import keyed
from ..middle.language.scripts import update_digests
from ..middle.rich.link import Linked
from ..middle.sidecar import Sidecar
from .translator import NO_SCRIPTS, Translator, texts_of


def for_engine(
    translator: Translator, story: Linked, coverage: Coverage, scripts: Mapping[str, str] = NO_SCRIPTS
) -> list[Document]:
    if translator.is_keyed:
        return keyed(story, texts_of(story, scripts), translator.translations, coverage)
    return expand_linked(story, translator.translate(story, coverage, scripts))


def script_for_engine(
    translator: Translator, sidecar: Sidecar, documents: list[Document], coverage: Coverage
) -> list[Document]:
    """A script's graphs. The sidecar is brought up to date with them."""
    scripts = {document.graph["id"]: sidecar.script.name for document in documents}
    changed = for_engine(translator, Linked(documents), coverage, scripts)
    update_digests(sidecar, ((old.graph, new.graph) for old, new in zip(documents, changed, strict=True)))
    return changed
