"""Every text of the mod's plugins that a player could read, and a place for those that nothing in the mod shows."""

from collections.abc import Container, Iterator
from itertools import groupby
from typing import NamedTuple

from ..plugin.content.fields import words_of
from ..plugin.content.mod import Mod
from ..plugin.forms import FormId
from .form.draft import slug
from .form.statements import Arm, Call, Line, Routine, Say
from .game.choices import choice
from .game.dialogue.topics import response_line
from .game.quests import entry_line, objective_line
from .game.texts import pages, paragraphs
from .names import Names

UNUSED = "unused"
KINDS = DIALOGUE, PROMPT, JOURNAL, OBJECTIVE, TERMINAL, MESSAGE, BOOK = (
    *("dialogue", "player's words", "journal", "objectives", "terminals", "messages", "books"),
)
_PAGE = 50


class Words(NamedTuple):
    kind: str
    text: str


def all_words(mod: Mod) -> dict[Line, Words]:
    return {line: Words(kind, text) for line, kind, text in _texts(mod) if any(map(str.isalnum, text))}


def _texts(mod: Mod) -> Iterator[tuple[Line, str, str]]:
    for form in mod.own(b"QUST"):
        if quest := mod.quest(form):
            for stage in quest.stages.values():
                yield from ((entry_line(form, stage.number, at), JOURNAL, e.text) for at, e in enumerate(stage.entries))
            yield from ((objective_line(form, n), OBJECTIVE, own.text) for n, own in quest.objectives.items())
    for form, infos in mod.infos.items():
        topic = mod.topic(form)
        if topic and topic.subtype != "SCEN" and any(not (info.prompt or info.is_group) for info in infos):
            yield Line(form, "prompt"), PROMPT, topic.prompt
        for info in infos:
            yield Line(info.form, "prompt"), PROMPT, info.prompt
            yield from ((response_line(info.form, at), DIALOGUE, own.text) for at, own in enumerate(info.responses))
    for terminal in filter(None, map(mod.terminal, mod.own(b"TERM", b"TMLM"))):
        parts = {"header": terminal.header, "welcome": terminal.welcome}
        parts |= {f"body {at}": body.text for at, body in enumerate(terminal.bodies, 1)}
        for at, item in enumerate(terminal.items, 1):
            parts |= {f"item {at}": item.label, f"item {at}, response": item.response, f"item {at}, page": item.page}
        yield from ((Line(terminal.form, part), TERMINAL, text) for part, text in parts.items())
    for form in mod.own(b"MESG"):
        if message := mod.message(form):
            yield Line(form, "text"), MESSAGE, words_of(message.text)
            buttons = enumerate(message.buttons, 1) if message.is_box and message.buttons[1:] else ()
            yield from ((Line(form, f"button {at}"), MESSAGE, words_of(button.text)) for at, button in buttons)
    for form in mod.own(b"BOOK"):
        yield Line(form, "text"), BOOK, "\n".join(paragraphs(mod.book(form)))


def unused_words(names: Names, words: dict[Line, Words], used: Container[Line]) -> Routine | None:
    """A graph of its own, which `main` does not lead to, with a node for each record."""
    mod, options = names.mod, []
    for form, lines in groupby((line for line in words if line not in used), key=lambda line: _owner(mod, line.form)):
        texts = ((line, page.strip()) for line in lines for page in pages(words[line].text.replace("\r\n", "\n")))
        name = names.short(mod.editor_id(form)) or mod.place(form)
        node = Routine(
            slug(name, 60), UNUSED, tuple(Say((text,), lines=(line,)) for line, text in texts if text), rank=3
        )
        options.append(Arm(True, (Call(node),), label=(name,)))
    while len(options) > _PAGE:
        chunks = [options[start : start + _PAGE] for start in range(0, len(options), _PAGE)]
        nodes = [Routine(f"from-{slug(str(chunk[0].label[0]))}", UNUSED, choice(chunk), rank=2) for chunk in chunks]
        options = [
            Arm(True, (Call(node),), label=(f"{own[0].label[0]} …",)) for node, own in zip(nodes, chunks, strict=True)
        ]
    return Routine("contents", UNUSED, choice(options), rank=1) if options else None


def _owner(mod: Mod, form: FormId) -> FormId:
    return mod.parents.get(form, form) if mod.type_of(form) == b"INFO" else form
