"""A story's texts as messages: what a translator sees of each, and what tells it from the same words elsewhere.

A message's context is `place | role`, as in `inn:main#door | Keeper`. It has no position in it. Only words that come
twice in that place and role get more: the option and the condition that they are under; then the text before them; and
if all that is the same too, their number among those twins.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..diagnostics import JsonPath, Place
from ..graph import ir
from ..graph.expressions import Arithmetic, Expression, Fill, Read, pieces_of, runs_of
from ..graph.flags import compute
from ..graph.ir import Document, FlagValue
from ..graph.spelling import spelled
from ..names import digest, script_id, shorten
from ..rich.link import Linked
from ..rich.model import written_node
from .catalog import KEY, OWN_CONTEXT, SPEAKER
from .markup import Template, to_markup
from .slots import Slot, slots_of, written_path

DEFAULT_HINT = "Condition not met"  # what the engine's own words mean
SEPARATOR = " | "

Speller = Callable[[Expression, str], str]  # an expression, as a story of that namespace writes it


class Message(NamedTuple):
    context: str
    source: str


class Placeholder(NamedTuple):
    written: Expression
    linked: Expression  # a string, if it is constant
    constant: FlagValue | None

    @property
    def is_optional(self) -> bool:
        """A constant's words are not translated, so a translator may write them out."""
        return isinstance(self.constant, str)


@dataclass(slots=True)
class Use:
    """One place where a message is shown."""

    slot: Slot
    document: Document  # as it was written
    flat_paths: list[JsonPath]
    template: Template
    placeholders: dict[str, Placeholder]
    source: str
    contexts: list[str]  # that it may have, from the shortest
    context: str = ""
    reference: str = ""  # the key, if the text is one

    @property
    def message(self) -> Message:
        return Message(self.context, self.source)

    @property
    def namespace(self) -> str:
        return ir.namespace_of(self.document.graph["id"])

    @property
    def place(self) -> Place:
        return self.document.place(*self.slot.statement)

    def key(self, values: Sequence[str] = ()) -> str:
        """In a language table. A text with placeholders has one for each set of `values`."""
        if self.reference:
            return self.reference
        home = self.context.partition(SEPARATOR)[0].removeprefix(f"{self.namespace}:")
        parts = [
            shorten(re.sub(r"[^\w/@-]+", ".", home).lower(), 100),
            ir.slug(self.source),
            digest("\x04".join(self.message), 8),
        ]
        parts += (v if re.fullmatch(r"-?[0-9a-z]{1,16}", v) else f"{ir.slug(v, 16)}~{digest(v, 6)}" for v in values)
        return f"{self.namespace}:{shorten('.'.join(parts), ir.MAX_LOCAL_NAME_LENGTH)}"


def uses_of(story: Linked, spell: Speller, scripts: Mapping[str, str]) -> list[Use]:
    """In reading order. `scripts` names the script of each graph that has one."""
    uses = [use for flat in story.documents for use in _uses(story, flat, spell, scripts.get(flat.graph["id"], ""))]
    twins = Counter[tuple[str, str]]()
    for use in uses:
        if SEPARATOR in (longest := use.contexts[-1]) and use.document.graph["id"] not in scripts:
            twins[longest, use.source] += 1
            use.contexts.append(f"{longest}{SEPARATOR}{twins[longest, use.source]}")
    sharers = Counter((level, use.source) for use in uses for level in enumerate(use.contexts))
    for use in uses:  # the shortest of the contexts that it shares with the fewest others
        _, use.context = min(enumerate(use.contexts), key=lambda level: sharers[level, use.source])
    return uses


def _uses(story: Linked, flat: Document, spell: Speller, script: str) -> Iterator[Use]:
    graph_id = flat.graph["id"]
    document, namespace = story.written.get(graph_id, flat), ir.namespace_of(graph_id)
    linked: dict[JsonPath, list[Slot]] = {}
    for slot in slots_of(flat.graph) if document is not flat else ():
        linked.setdefault(written_path(slot, flat.graph, document.graph), []).append(slot)

    def words(text: Any) -> str:
        """On one line, and briefly."""
        return " ".join(source_of(text, namespace, spell).split())[:40].rstrip()

    for slot in slots_of(document.graph):
        twins = [slot] if document is flat else linked.get(slot.path)
        if not twins:
            continue
        use = Use(slot, document, [twin.path for twin in twins], "", {}, "", [])
        if isinstance(slot.text, dict):
            use.reference = use.template = use.source = slot.text["key"]
            use.contexts = [KEY]
        elif slot.text is None:
            use.template, use.source, use.contexts = ir.DEFAULT_UNMET_TEXT, DEFAULT_HINT, [OWN_CONTEXT]
        elif ir.plain_text(runs_of(slot.text)).strip():
            use.template = _template(slot.text, namespace, spell)
            use.source = to_markup(use.template)
            use.placeholders = dict(_placeholders(slot.text, twins[0].text, story, namespace, spell))
            use.contexts = [SPEAKER] if slot.kind == "speaker" else _contexts(slot, graph_id, script, words)
        else:
            continue
        yield use


def source_of(text: Any, namespace: str, spell: Speller) -> str:
    """A written text, as its message has it."""
    return ir.plain_text(text) if not text or isinstance(text, dict) else to_markup(_template(text, namespace, spell))


def _template(text: Any, namespace: str, spell: Speller) -> Template:
    if isinstance(text, list):
        return [run | {"text": _template(run["text"], namespace, spell)} for run in text]
    if isinstance(text, Fill):
        return Fill(tuple(piece if isinstance(piece, str) else Read(spell(piece, namespace)) for piece in text.pieces))
    return str(text)


def _placeholders(
    written: Any, linked: Any, story: Linked, namespace: str, spell: Speller
) -> Iterator[tuple[str, Placeholder]]:
    for run, linked_run in zip(runs_of(written), runs_of(linked), strict=True):
        linked_pieces = [*pieces_of(linked_run["text"])]  # only one, if all were constant
        for at, piece in enumerate(pieces_of(run["text"])):
            if not isinstance(piece, str):
                constant = _constant(piece, story.constants)
                value = linked_pieces[at] if constant is None else spelled(constant)
                yield spell(piece, namespace), Placeholder(piece, value, constant)


def _constant(written: Expression, constants: Mapping[str, FlagValue]) -> FlagValue | None:
    if isinstance(written, Arithmetic):
        left, right = _constant(written.left, constants), _constant(written.right, constants)
        return None if left is None or right is None else compute(written.sign, int(left), int(right))
    if isinstance(written, Read):
        return constants.get(written.flag)
    return written if isinstance(written, bool | int | float | str) else None


def _contexts(slot: Slot, graph_id: str, script: str, words: Callable[[Any], str]) -> list[str]:
    """A script's nodes are numbered, and its functions are copied into each other, so it is one place."""
    role = (words(slot.speaker) or "narration") if slot.kind == "line" else slot.kind
    plain = SEPARATOR.join([script_id(script) if script else f"{graph_id}#{written_node(slot.node)}", role])
    under = SEPARATOR.join(filter(None, [plain, slot.option and f"under '{words(slot.option)}'", slot.branch]))
    if script:
        return [plain, under]
    return [plain, under, SEPARATOR.join([under, f"after '{words(slot.cue)}'" if slot.cue else "first"])]
