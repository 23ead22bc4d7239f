"""Fills in what the game would: aliases' names, globals, and a message's numbers. Turns a book into paragraphs."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from ...graph.ir import MAX_TEXT_BYTES
from ...plugin.forms import AliasId, FormId
from ..form.terms import Kind, Shown, Term, Text, joined
from ..scripts.values import OneOf, Value
from .questions import Questions

_MARK = re.compile(r"<(alias|global)(?:\.(\w+))?=([^<>]*)>|%[-+ 0]?\d*(?:\.(\d))?f|%%", re.IGNORECASE)
_BREAK = re.compile(r"<(?:br|/?p|/?div|pagebreak)\b[^<>]*>|\[pagebreak\]", re.IGNORECASE)
_TAG = re.compile(r"</?(?:font|b|i|u|img|ul|li|a|center|h\d)\b[^<>]*>", re.IGNORECASE)
_CAPITAL = re.compile(r"<img\b[^<>]*/(\w)_letter\.\w+[^<>]*>", re.IGNORECASE)  # a picture that begins a word
_PRONOUNS = {
    "pronoun": ("he", "she", "they"),
    "pronounobj": ("him", "her", "them"),
    "pronounpos": ("his", "hers", "theirs"),
    "pronounposobj": ("his", "her", "their"),
    "pronounref": ("himself", "herself", "themself"),
    "pronounint": ("himself", "herself", "themself"),
}
_MAX_LENGTH = MAX_TEXT_BYTES // 4 - 200  # characters, with room for values


def paragraphs(book: str) -> list[str]:
    text = html.unescape(_TAG.sub("", _BREAK.sub("\n", _CAPITAL.sub(r"\1", book))))
    return [part for line in text.splitlines() for part in pages(line.strip()) if part]


def pages(text: str) -> Iterator[str]:
    """Each short enough for an engine."""
    while len(text) > _MAX_LENGTH:
        cut = text.rfind("\n", 1, _MAX_LENGTH) + 1 or text.rfind(" ", 1, _MAX_LENGTH) + 1 or _MAX_LENGTH
        yield text[:cut].rstrip()
        text = text[cut:]
    yield text


class Texts:
    def __init__(self, questions: Questions) -> None:
        self.questions, self.state, self.mod, self.names = questions, questions.state, questions.mod, questions.names

    def fill(self, text: str, quest: FormId | None, numbers: Sequence[Term] | None = None) -> Text:
        """`numbers` are those that a message is shown with."""
        text, pieces, at, waiting = text.replace("\r\n", "\n"), list[str | Shown](), 0, iter(numbers or ())
        for mark in _MARK.finditer(text):
            if mark[1]:
                value = self._alias(mark[3], (mark[2] or "").lower(), quest) if mark[1].lower() == "alias" else None
                value = self._global(mark[3]) if value is None else value
            elif numbers is None:
                continue
            else:
                value = "%" if mark[0] == "%%" else Shown(next(waiting, 0), int(mark[4] or 0))
            pieces += [text[at : mark.start()], value]
            at = mark.end()
        return joined(*pieces, text[at:])

    def name(self, who: Value) -> Text:
        if type(who) is not OneOf:
            return ("Player" if who == self.names.player else _capitalised(self.names.title(who)),)
        return (Shown(next(test for test, _ in who.cases).left),)  # type: ignore[union-attr]

    def _alias(self, name: str, form: str, quest: FormId | None) -> str | Shown:
        record = self.mod.quest(quest)
        aliases = record.aliases.items() if record else ()
        number = next((number for number, alias in aliases if alias.name.lower() == name.lower()), None)
        who = self.state.reference(AliasId(quest, number)) if number is not None else None
        if who is None and name.lower() == "player":
            who = self.names.player
        if words := _PRONOUNS.get(form.removesuffix("cap")):
            is_female = self.questions.ask("GetIsSex", who, 1) if isinstance(who, FormId) else None
            word = words[is_female] if isinstance(is_female, bool) else words[2]
            return word.capitalize() if form.endswith("cap") else word
        if who == self.names.player:
            return Shown(self.state.draft.flag("player's name", "player.name", "Stranger", Kind.WORLD))
        return self.names.spaced(name) if who is None else self.name(who)[0]

    def _global(self, editor_id: str) -> str | Shown:
        form = self._globals.get(editor_id.lower())
        name = re.sub(r"\W", "_", editor_id.lower())
        flag = (
            self.state.global_variable(form) if form else self.state.draft.flag(name, f"global.{name}", 0, Kind.WORLD)
        )
        return Shown(flag)

    @cached_property
    def _globals(self) -> dict[str, FormId]:
        forms = (form for form, record in self.mod.records.items() if record.type == b"GLOB")
        return {self.mod.editor_id(form).lower(): form for form in forms}


def _capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]
