"""Says what translating has come to."""

from collections.abc import Iterator, Mapping, Sequence

from ..middle.diagnostics import Diagnostic, Place, count, warning
from ..middle.language.catalog import KEY, Translation
from ..middle.language.coverage import Coverage, State
from ..middle.validation import show


def language_summary(translations: Sequence[Translation], coverage: Coverage) -> Iterator[str]:
    for translation in translations:
        states = [state for _, state in _states(translation, coverage)]
        yield f"{translation.name} has {states.count('translated'):,} of {count(len(states), 'text')}"


def language_warnings(translations: Sequence[Translation], coverage: Coverage) -> Iterator[Diagnostic]:
    yield from coverage.warnings
    for translation in translations:
        yield from _missing(translation, coverage)
    if coverage.keys:
        message = f"a game has no language table, so players will see {_first_of(coverage.keys, 'key')} as it is"
        remedy = "give the texts with --lang: pexgraph strings writes a PO file that has every key"
        yield warning("LANG_KEY_IN_SCRIPT", message, next(iter(coverage.keys.values())), remedy)
    if coverage.in_plugin:
        message = f"the plugin has {_first_of(coverage.in_plugin, 'text')}, which no script can change"
        remedy = "translate the plugin's messages with a tool such as xTranslator"
        yield warning("LANG_NOT_APPLIED", message, next(iter(coverage.in_plugin.values())), remedy)
    if lost := coverage.unstyled:
        message = f"a table holds plain strings, so bold and colour are lost in {count(len(lost), 'text')}"
        remedy = "to keep them, compile a pack for each language, without --keyed"
        yield warning("LANG_STYLE_LOST", message, next(iter(lost.values())), remedy)


def _first_of(names: Mapping[str, Place], noun: str) -> str:
    others = f" (and {count(len(names) - 1, f'other {noun}')})" * (len(names) > 1)
    return f"the {noun} {show(next(iter(names)))}{others}"


def _is_table(translation: Translation) -> bool:
    return translation.file.lower().endswith(".json")


def _states(translation: Translation, coverage: Coverage) -> list[tuple[str, State]]:
    """Of each text that it should have. A table that only gives keys their texts does not miss the story's words."""
    own = [(context, source, s) for (file, context, source), s in coverage.states.items() if file == translation.file]
    if _is_table(translation) and all(context == KEY for context, _, state in own if state == "translated"):
        own = [each for each in own if each[0] == KEY] or own
    return [(source, state) for _, source, state in own]


def _missing(translation: Translation, coverage: Coverage) -> Iterator[Diagnostic]:
    states = _states(translation, coverage)
    if missing := [source for source, state in states if state != "translated"]:
        fuzzy = sum(state == "fuzzy" for _, state in states)
        message = f"{len(missing):,} of {count(len(states), 'text')} {'is' if len(missing) == 1 else 'are'} missing"
        message += f" ({fuzzy:,} of them fuzzy)" * bool(fuzzy) + f", such as {show(missing[0])}"
        remedy = "run pexgraph strings on this file, then translate its empty and fuzzy entries"
        remedy = "give each key a text" if _is_table(translation) else remedy
        yield warning("LANG_MISSING", message, Place(translation.file), f"{remedy}; until then, the original shows")
