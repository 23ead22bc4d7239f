"""One run's translations: reads them, applies them, and says what came of it."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType

from ..backend.story.spelling import expression_text
from ..files.inputs import read_file
from ..frontend.language.po import read_po
from ..frontend.language.table import read_table
from ..middle.diagnostics import Diagnostic, Place, refusal, warning
from ..middle.expand.story import expand_linked
from ..middle.graph.ir import Document
from ..middle.language.catalog import Translation
from ..middle.language.coverage import SOURCE, Coverage
from ..middle.language.keyed import keyed
from ..middle.language.messages import KEY, Use, uses_of
from ..middle.language.scripts import reaches_the_script, update_digests
from ..middle.language.slots import has_keys
from ..middle.language.translate import templates_for, translated
from ..middle.limits import MAX_TRANSLATION_BYTES
from ..middle.rich.link import Linked
from ..middle.sidecar import Sidecar
from ..middle.validation import show
from ..options import Options, StrPath, count

_NO_SCRIPTS: Mapping[str, str] = MappingProxyType({})


def read_translation(path: StrPath) -> Translation:
    """Raises PexgraphError."""
    file = os.fspath(path)
    if (suffix := os.path.splitext(file)[1].lower()) not in (".po", ".json"):
        remedy = "give a .po file, as pexgraph strings writes, or a .json table of keys"
        raise refusal("LANG_FORMAT", "this is not a kind of file that holds a translation", Place(file), remedy)
    data = read_file(file, MAX_TRANSLATION_BYTES)
    return read_po(data, file).translation if suffix == ".po" else read_table(data, file)


def texts_of(story: Linked, scripts: Mapping[str, str] = _NO_SCRIPTS) -> list[Use]:
    """`scripts` names the script of each graph that has one."""
    return uses_of(story, expression_text, scripts)


class Translator:
    """Its methods note in a `Coverage` what they come to, and raise PexgraphError for a translation that is broken."""

    def __init__(self, options: Options) -> None:
        self.is_keyed = options.keyed
        self.translations = [*map(read_translation, options.languages)]
        self.translation = self.translations[0] if self.translations else Translation()
        names = {SOURCE: "the story's own words"}
        for each in self.translations if self.is_keyed else ():
            if taken := names.get(each.name.lower()):
                message = f"this would be the table '{each.name}', and so would {taken}"
                remedy = "a table is named by a PO file's Language, or else by the file's name: change one"
                raise refusal("OUTPUT_CLASH", message, Place(each.file), remedy)
            names[each.name.lower()] = each.file

    def translate(self, story: Linked, coverage: Coverage, scripts: Mapping[str, str] = _NO_SCRIPTS) -> Linked:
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

    def for_engine(self, story: Linked, coverage: Coverage, scripts: Mapping[str, str] = _NO_SCRIPTS) -> list[Document]:
        """As IR."""
        if self.is_keyed:
            return keyed(story, texts_of(story, scripts), self.translations, coverage)
        return expand_linked(story, self.translate(story, coverage, scripts))

    def as_written(self, story: Linked, coverage: Coverage) -> list[Document]:
        """To print as `.story`."""
        shown = self.translate(story, coverage)
        if story.is_rich:
            message = "this is a story of its own: its names are made from its new words, so saves do not carry over"
            remedy = "for players, compile the original with --lang"
            coverage.warnings[warning("LANG_OTHER_NAMES", message, remedy=remedy)] = None
        return [*shown.written.values()] or shown.documents

    def script_graphs(
        self, sidecar: Sidecar, documents: list[Document], coverage: Coverage, is_for_game: bool = False
    ) -> list[Document]:
        """A script's. The sidecar is brought up to date with them."""
        story, scripts = Linked(documents), {document.graph["id"]: sidecar.script.name for document in documents}
        if is_for_game:
            uses = []
            for use in texts_of(story, scripts):
                if reaches_the_script(use, sidecar):
                    uses.append(use)
                elif self.translations:
                    coverage.in_plugin.setdefault(use.source, use.place)
            changed = self._translate(story, uses, coverage, is_for_game).documents
        else:
            changed = self.for_engine(story, coverage, scripts)
        update_digests(sidecar, ((old.graph, new.graph) for old, new in zip(documents, changed, strict=True)))
        return changed

    def summary(self, coverage: Coverage) -> list[str]:
        tallies = ((each.name, _tally(each, coverage)) for each in self.translations)
        return [f"{name} has {tally['translated']:,} of {count(tally.total(), 'text')}" for name, tally in tallies]

    def warnings(self, coverage: Coverage) -> Iterator[Diagnostic]:
        yield from coverage.warnings
        for each in self.translations:
            yield from _missing(each, coverage)
        if coverage.keys:
            message = f"a game has no language table, so players will see {_first_of(coverage.keys, 'key')} as it is"
            remedy = "give the texts with --lang: pexgraph strings writes a PO file that has every key"
            yield warning("LANG_KEY_IN_SCRIPT", message, next(iter(coverage.keys.values())), remedy)
        if coverage.in_plugin:
            message = f"the plugin has {_first_of(coverage.in_plugin, 'text')}, which no script can change"
            remedy = "translate the plugin's messages with a tool such as xTranslator"
            yield warning("LANG_NOT_APPLIED", message, next(iter(coverage.in_plugin.values())), remedy)
        if coverage.unstyled:
            message = (
                f"a table holds plain strings, so bold and colour are lost in {count(len(coverage.unstyled), 'text')}"
            )
            remedy = "to keep them, compile a pack for each language, without --keyed"
            yield warning("LANG_STYLE_LOST", message, next(iter(coverage.unstyled.values())), remedy)


def _first_of(names: Mapping[str, Place], noun: str) -> str:
    others = f" (and {count(len(names) - 1, f'other {noun}')})" * (len(names) > 1)
    return f"the {noun} {show(next(iter(names)))}{others}"


def _tally(translation: Translation, coverage: Coverage) -> Counter[str]:
    return Counter(state for (file, _, _), state in coverage.states.items() if file == translation.file)


def _missing(translation: Translation, coverage: Coverage) -> Iterator[Diagnostic]:
    states = {
        (context, source): s for (file, context, source), s in coverage.states.items() if file == translation.file
    }
    is_table = translation.file.lower().endswith(".json")
    if is_table and all(context == KEY for (context, _), state in states.items() if state == "translated"):
        # It is there to give the keys their texts, so the story's own words are not missed.
        states = {message: state for message, state in states.items() if message[0] == KEY} or states
    if missing := [source for (_, source), state in states.items() if state != "translated"]:
        fuzzy = sum(state == "fuzzy" for state in states.values())
        message = f"{len(missing):,} of {count(len(states), 'text')} {'is' if len(missing) == 1 else 'are'} missing"
        message += (
            f" ({fuzzy:,} of them fuzzy)" * bool(fuzzy) + f", and stay untranslated; the first is {show(missing[0])}"
        )
        remedy = "run pexgraph strings on this file, then translate its empty and fuzzy entries"
        remedy = "give each key a text" if is_table else remedy
        yield warning("LANG_MISSING", message, Place(translation.file), remedy)
