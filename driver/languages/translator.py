"""One run's translations, applied to a story or to a script's graphs."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from ..backend.story.spelling import expression_text
from ..middle.diagnostics import Place, refusal, warning
from ..middle.graph.ir import Document
from ..middle.language.catalog import Translation
from ..middle.language.coverage import SOURCE, Coverage
from ..middle.language.messages import Use, uses_of
from ..middle.language.scripts import reaches_the_script, update_digests
from ..middle.language.slots import has_keys
from ..middle.language.translate import templates_for, translated
from ..middle.rich.link import Linked
from ..middle.sidecar import Sidecar

NO_SCRIPTS: Mapping[str, str] = MappingProxyType({})


def texts_of(story: Linked, scripts: Mapping[str, str] = NO_SCRIPTS) -> list[Use]:
    """`scripts` names the script of each graph that has one."""
    return uses_of(story, expression_text, scripts)


class Translator:
    """Its methods note in a `Coverage` what they come to, and raise PexgraphError for a translation that is broken."""

    def __init__(self, translations: Sequence[Translation], is_keyed: bool = False) -> None:
        self.translations, self.is_keyed = translations, is_keyed
        self.translation = self.translations[0] if self.translations else Translation()
        names = {SOURCE: "the story's own words"}
        for each in self.translations if self.is_keyed else ():
            if taken := names.get(each.name.lower()):
                message = f"this would be the table '{each.name}', and so would {taken}"
                remedy = "a table is named by a PO file's Language, or else by the file's name: change one"
                raise refusal("OUTPUT_CLASH", message, Place(each.file), remedy)
            names[each.name.lower()] = each.file

    def translate(self, story: Linked, coverage: Coverage, scripts: Mapping[str, str] = NO_SCRIPTS) -> Linked:
        """The same documents, nodes, steps and edges, with other texts. `story` is not changed."""
        return self._translate(story, texts_of(story, scripts), coverage) if self.translations else story

    def _translate(self, story: Linked, uses: Sequence[Use], coverage: Coverage, is_for_game: bool = False) -> Linked:
        templates = templates_for(uses, self.translation, coverage)
        for use, template in zip(uses, templates, strict=True) if is_for_game else ():
            if use.reference and not template and use.reference not in coverage.keys:
                coverage.keys[use.reference] = use.place
        return translated(story, uses, templates)

    def for_game(self, story: Linked, coverage: Coverage) -> Linked:
        """As `translate`, and notes the keys that are left, since a game has no table to look them up in."""
        if not self.translations and not any(has_keys(document.graph) for document in story.documents):
            return story
        return self._translate(story, texts_of(story), coverage, is_for_game=True)

    def as_written(self, story: Linked, coverage: Coverage) -> list[Document]:
        """To print as `.story`."""
        shown = self.translate(story, coverage)
        if story.is_rich:
            message = "this is a story of its own: its names are made from its new words, so saves do not carry over"
            remedy = "for players, compile the original with --lang"
            coverage.warnings[warning("LANG_OTHER_NAMES", message, remedy=remedy)] = None
        return [*shown.written.values()] or shown.documents

    def script_for_game(self, sidecar: Sidecar, documents: list[Document], coverage: Coverage) -> list[Document]:
        """A script's graphs. The sidecar is brought up to date with them."""
        story, uses = Linked(documents), []
        for use in texts_of(story, {document.graph["id"]: sidecar.script.name for document in documents}):
            if reaches_the_script(use, sidecar):
                uses.append(use)
            elif self.translations:
                coverage.in_plugin.setdefault(use.source, use.place)
        changed = self._translate(story, uses, coverage, is_for_game=True).documents
        update_digests(sidecar, ((old.graph, new.graph) for old, new in zip(documents, changed, strict=True)))
        return changed
