"""Stands in for a translator."""

import re

import polib
from packs import put
from playing import Recorder

import pexgraph
from pexgraph import Options


def exported(source, po, options=None):
    result = pexgraph.strings(source, po, options)
    assert result.ok, result.errors
    return polib.pofile(str(po))


def translate(source, po, texts, language="fr", options=None):
    """`texts` is a function of an entry, or a dict by msgid in which a list is for that msgid's entries in turn."""
    catalog = exported(source, po, options)
    for entry in catalog:
        text = texts(entry) if callable(texts) else texts.get(entry.msgid, "")
        entry.msgstr = text.pop(0) if isinstance(text, list) else text
    catalog.metadata["Language"] = language
    catalog.save(str(po))
    return Options(languages=[po])


def pseudo(entry):
    """Its placeholders come first too, in the other order."""
    names = re.findall(r"\{\{|\}\}|(\{[^{}]*\})", entry.msgid) if "} is " in entry.comment else []
    return f"«{''.join(reversed(names))}|{entry.msgid}»"


def story_file(folder, text):
    """Without a `graph` line, the text is the first node of t:main."""
    return put(folder / "t.story", text if text.startswith("graph ") else f"graph t:main\n== start\n{text}")


def shown(inputs, options=None, choices=(), patience=None, **more):
    """Each text of a play, in order, and the result."""
    stage = Recorder(choices, patience=patience)
    result = pexgraph.play(inputs, stage, options, **more)
    parts = (event.get(key) for event in stage.events for key in ("speaker", "text", "options"))
    return [text for part in parts if part for text in (part if isinstance(part, list) else [part])], result
