"""What a translator is told of a text, since a PO file shows it apart from the story."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...middle.diagnostics import count, printable
from ...middle.graph import ir
from ...middle.graph.expressions import Read
from ...middle.graph.spelling import literal_text
from ...middle.language.markup import styles_in
from ...middle.language.messages import Placeholder, Use, source_of
from ...middle.rich.link import Linked
from ..story.spelling import expression_text

_LONGEST = 100  # characters of another text
_MAX_VALUES = 8


def words(text: Any, use: Use) -> str:
    """Of a text that stands beside the use."""
    return source_of(text, use.namespace, expression_text)


def notes_on(uses: Sequence[Use], story: Linked) -> list[str]:
    """For the uses of one message. Each is one line."""
    use = uses[0]
    notes = [*_role(use, len(uses))]
    notes += (f"{{{name}}} is {_meaning(value, story)}." for name, value in use.placeholders.items())
    if tags := styles_in(use.template):
        notes.append(f"Keep {' and '.join(f'<{tag}>…</{tag}>' for tag in tags)} around the same words.")
    if use.reference:
        notes.append("The story has only this key here. Write the text that it stands for.")
    return [printable(" ".join(note.split())) for note in notes]


def _role(use: Use, times_used: int) -> Iterator[str]:
    def quoted(text: Any) -> str:
        whole = words(text, use)
        return f'"{whole[:_LONGEST]}{"…" * (len(whole) > _LONGEST)}"'

    slot = use.slot
    if slot.text is None:
        yield f"Beside any greyed option that has no hint. Without this, the engine shows {ir.DEFAULT_UNMET_TEXT}"
    elif slot.kind == "speaker":
        yield f"The name of a speaker, who has {count(times_used, 'line')}."
    elif slot.kind == "hint":
        yield f"Why the option {quoted(slot.option)} is greyed." if slot.option else "Why an option is greyed."
    elif slot.kind == "option":
        yield f"An option for the player, after {quoted(slot.cue)}" if slot.cue else "An option for the player."
    elif slot.kind == "prompt":
        yield "Above the options of a choice."
    else:
        yield f"Speaker: {words(slot.speaker, use)}" if slot.speaker else "Narration."
        if slot.variation:
            yield f"Variation {slot.variation}."
        if slot.voice:
            yield f"Voice: {slot.voice}"


def _meaning(value: Placeholder, story: Linked) -> str:
    if value.constant is not None:
        return literal_text(value.constant) + ", which you may write out in its place" * value.is_optional
    if not isinstance(value.linked, Read):
        return "a number"
    flag, default = value.linked.flag, value.linked.default
    if isinstance(default, str):
        strings = story.strings.get(flag, [])
        return f"one of {', '.join(map(literal_text, strings[:_MAX_VALUES]))}{', …' * (len(strings) > _MAX_VALUES)}"
    if isinstance(default, bool):
        return "true or false"
    bounds = story.variables[flag].bounds
    return f"a number from {bounds[0]:,} to {bounds[1]:,}" if bounds else "a number"
