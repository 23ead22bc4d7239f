"""Puts a translation's texts into a linked story, whose names are by then made, and so are the same in any language."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..diagnostics import Diagnostic, JsonPath, PexgraphError, Place, warning
from ..graph import ir
from ..graph.expressions import runs_of
from ..graph.ir import Document
from ..graph.validate.budgets import text_bytes
from ..limits import MAX_FAULTS_PER_FILE
from ..rich.link import Linked
from .catalog import Entry, Translation
from .coverage import Coverage, State
from .markup import MarkupError, Template, from_markup, names_in, styles_in, substituted
from .matching import same_words
from .messages import Use
from .slots import with_texts


def translated(story: Linked, uses: Sequence[Use], templates: Sequence[Template | None]) -> Linked:
    """With the same documents, nodes, steps and edges. Where a use's template is None, its text stays."""

    def texts(form: Callable[[Any], Any]) -> list[Any]:
        return [
            template and substituted(template, {name: form(value) for name, value in use.placeholders.items()})
            for use, template in zip(uses, templates, strict=True)
        ]

    changes = _by_graph(uses, texts(lambda value: value.written), lambda use: [use.slot.path])
    written = {graph_id: _changed(document, changes) for graph_id, document in story.written.items()}
    return replace(with_flat_texts(story, uses, texts(lambda value: value.linked)), written=written)


def with_flat_texts(story: Linked, uses: Sequence[Use], texts: Sequence[Any]) -> Linked:
    changes = _by_graph(uses, texts, lambda use: use.flat_paths)
    return replace(story, documents=[_changed(document, changes) for document in story.documents])


def _by_graph(
    uses: Sequence[Use], texts: Sequence[Any], paths: Callable[[Use], list[JsonPath]]
) -> dict[str, dict[JsonPath, Any]]:
    changes: dict[str, dict[JsonPath, Any]] = {}
    for use, text in zip(uses, texts, strict=True):
        if text:
            changes.setdefault(use.document.graph["id"], {}).update(dict.fromkeys(paths(use), text))
    return changes


def _changed(document: Document, changes: Mapping[str, Mapping[JsonPath, Any]]) -> Document:
    texts = changes.get(document.graph["id"])
    return replace(document, graph=with_texts(document.graph, texts)) if texts else document


def templates_for(uses: Sequence[Use], translation: Translation, coverage: Coverage) -> list[Template | None]:
    """For each use, or None if it has no translation. Raises PexgraphError for those that are broken."""
    matches = same_words({use.message: use.contexts for use in uses}, translation.by_source)
    templates: list[Template | None] = []
    faults: dict[Diagnostic, None] = {}
    for use in uses:
        match, template, place = matches.get(use.message), None, Place(translation.file)
        state: State = "fuzzy" if match and match.entry.text and match.entry.is_fuzzy else "missing"
        if match and match.is_sure and match.entry.text and not match.entry.is_fuzzy:
            place = match.entry.place
            try:
                template = _read(match.entry, use, coverage)
            except MarkupError as error:
                faults[Diagnostic("LANG_MARKUP", error.args[0], place, error.args[1])] = None
        elif translation.table and all(value.constant is not None for value in use.placeholders.values()):
            key = use.key([str(value.linked) for value in use.placeholders.values()])
            text, place = translation.table.get(key), Place(translation.file, path=(key,))
            template = text if text and not isinstance(text, dict) else None
        if template and text_bytes(ir.plain_text(runs_of(template))) > ir.MAX_TEXT_BYTES:
            message = f"this text has more than the {ir.MAX_TEXT_BYTES:,} bytes that the IR allows"
            faults[Diagnostic("GUARD_BUDGET_EXCEEDED", message, place, "shorten it, or split the original")] = None
        coverage.states[translation.file, *use.message] = "translated" if template else state
        templates.append(template)
    if faults:
        raise PexgraphError(*sorted(faults, key=lambda fault: fault.place.line or 0)[:MAX_FAULTS_PER_FILE])
    return templates


def _read(entry: Entry, use: Use, coverage: Coverage) -> Template:
    # Nobody knows what a key's own text has, so its braces are taken for words.
    template = from_markup(entry.text, "{" if use.reference else use.template)
    names = names_in(template)
    for name, value in use.placeholders.items():
        if name not in names and not value.is_optional:
            raise MarkupError(f"this lacks the placeholder {{{name}}}", "copy it as it is, to where the value belongs")
    if lost := [style for style in styles_in(use.template) if style not in styles_in(template)]:
        message, remedy = f"this lacks the original's <{lost[0]}>", f"put <{lost[0]}>…</{lost[0]}> around the words"
        coverage.warnings[warning("LANG_STYLE_LOST", message, entry.place, remedy)] = None
    return template
