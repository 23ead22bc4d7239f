"""IR whose texts are key references, with a table for each language."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..expand.story import expand_linked
from ..graph import ir
from ..graph.ir import Document
from ..rich.link import Linked
from .catalog import Translation
from .coverage import SOURCE, Coverage
from .markup import Template, joined, styles_in, substituted
from .messages import Use
from .slots import slots_of, with_texts
from .translate import templates_for, with_flat_texts


def keyed(
    story: Linked, uses: Sequence[Use], translations: Sequence[Translation], coverage: Coverage
) -> list[Document]:
    """The tables are added to `coverage`. Raises PexgraphError."""
    languages = [(translation, templates_for(uses, translation, coverage)) for translation in translations]
    untabled = set()  # the messages with a key that a JSON table lacks

    def reference(number: int, values: list[str]) -> ir.Text:
        use = uses[number]
        key, by_name = use.key(values), dict(zip(use.placeholders, values, strict=True))
        own = None if use.reference else use.template
        _enter(coverage, use, SOURCE, key, own, by_name)
        for translation, templates in languages:
            listed = translation.table.get(key)
            if translation.table:
                state = translation.file, *use.message
                untabled.update([state] * (not listed))
                coverage.states[state] = "missing" if state in untabled else "translated"
            text = listed if listed and not isinstance(listed, dict) else templates[number]
            _enter(coverage, use, translation.name, key, text or own, by_name)
        return {"key": key}

    # Expansion copies a text for each value that it can show, and fills the values in. These stand-ins bring them back.
    stand_ins = [
        {"use": number, "values": [joined([value.linked]) for value in use.placeholders.values()]}
        for number, use in enumerate(uses)
    ]
    documents = []
    for document in expand_linked(story, with_flat_texts(story, uses, stand_ins)):
        marked = (slot for slot in slots_of(document.graph) if isinstance(slot.text, dict) and "use" in slot.text)
        keys = {slot.path: reference(slot.text["use"], slot.text["values"]) for slot in marked}
        documents.append(replace(document, graph=with_texts(document.graph, keys)))
    return documents


def _enter(
    coverage: Coverage, use: Use, language: str, key: str, template: Template | None, values: Mapping[str, str]
) -> None:
    """A table has only strings: the reference does not say that an engine takes runs there."""
    table = coverage.tables.setdefault((use.namespace, language), {})
    if template:
        table[key] = ir.plain_text(substituted(template, values))
        if styles_in(template) and use.key() not in coverage.unstyled:
            coverage.unstyled[use.key()] = use.place
