"""Offers the names and words that can stand at the cursor."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as ItemKind

from ...backend.story.spelling import flag_text, name_text
from ...frontend.story.syntax.tree import Span
from ...frontend.story.syntax.tree_builder import story_parser
from ...frontend.story.syntax.words import without_mark
from ...grammar.story_terms import COMMANDS, qualify, unqualify
from ...middle.bytecode.opcodes import OPCODES
from ...middle.bytecode.pas_syntax import MNEMONICS
from ...middle.graph import actions, core, ir
from ...middle.limits import MAX_LINE_LENGTH
from ..files import File
from ..names.model import Kind, Mention, Symbol
from ..project import Project
from .cursor import Cursor
from .outline import has_in_order
from .typed import Typed, typed_so_far

TRIGGERS = (" ", "#", "{", "(", "$")

_MAX_OFFERS = 300
_COMMANDS = (*COMMANDS, *actions.WORDS, "label")
# A name must follow these, so a list that opens by itself is in nobody's way.
_BEFORE_A_NAME = frozenset({"ARROW", "CALL", "JUMP", "_FROM", "VISITS", "SET", "TOGGLE", "UNSET", "IF", "ELIF"})


class _Offer(NamedTuple):
    text: str
    kind: ItemKind
    detail: str | None = None


def completion(cursor: Cursor, trigger: str | None) -> types.CompletionList:
    line = cursor.file.text.line(cursor.line)
    before = line[: cursor.column - 1]
    word, offers = "", list[_Offer]()
    if len(before) <= MAX_LINE_LENGTH:
        word, found = (_in_assembly if cursor.file.suffix == ".pas" else _in_story)(cursor, before, trigger)
        offers = list(dict.fromkeys(found))
    is_cut = len(offers) > _MAX_OFFERS
    if is_cut:
        fitting = (offer for offer in offers if has_in_order(offer.text, word))
        offers = sorted(fitting, key=lambda offer: not offer.text.startswith(word))[:_MAX_OFFERS]
    is_closed = word.count("`") == 1 and line.startswith("`", len(before))  # as an editor does at the opening one
    end = len(before) + 1 + is_closed
    extent = cursor.file.text.range(Span(cursor.line, len(before) - len(word) + 1, cursor.line, end))
    items = [
        types.CompletionItem(
            text, kind=kind, detail=detail, sort_text=f"{at:03}", text_edit=types.TextEdit(extent, text)
        )
        for at, (text, kind, detail) in enumerate(offers)
    ]
    return types.CompletionList(is_cut, items)


def _known(cursor: Cursor) -> tuple[Project, File, int]:
    """While one line is being typed, an earlier version of the file has the names too, and is parsed already."""
    file, earlier = cursor.file, cursor.file.earlier
    if earlier and not file.text.line(cursor.line).lstrip().startswith("graph"):
        old, above, below = earlier.text.lines, file.text.lines[: cursor.line - 1], file.text.lines[cursor.line :]
        replaced = len(old) - len(above) - len(below)
        if replaced in (0, 1) and old[: len(above)] == above and old[len(above) + replaced :] == below:
            return cursor.project.with_files({file: earlier}), earlier, len(above)
    return cursor.project, file, cursor.line


def _in_assembly(cursor: Cursor, before: str, trigger: str | None) -> tuple[str, Iterable[_Offer]]:
    _, file, line = _known(cursor)
    *words, word = re.split(r"\s+", before.lstrip())
    if not (scope := file.names.scope_at(line)) or ";" in before:
        return word, []
    if not words:
        return word, [_Offer(op.mnemonic, ItemKind.Keyword, " ".join(op.slots)) for op in OPCODES if not trigger]
    op = MNEMONICS.get(words[0].lower())
    if not (op and op.is_jump and len(words) == len(op.slots)):
        return word, []
    spans = (mention.span for symbol, mention in file.names.declarations.items() if symbol.path[:1] == scope)
    return word, [_Offer(file.text.line(at)[start - 1 : end - 1], ItemKind.Reference) for at, start, _, end in spans]


def _in_story(cursor: Cursor, before: str, trigger: str | None) -> tuple[str, Iterable[_Offer]]:
    typed = typed_so_far(before)
    if typed is None or (trigger == " " and typed.last not in _BEFORE_A_NAME):
        return "", []
    offers, words = _Offers(*_known(cursor)), [token for token in typed.tokens if token.type != "OPTIONAL"]
    if names := [*offers.names(typed)]:
        return typed.word, [*names, *_keywords(typed)]
    if trigger:
        return "", []
    if not words and "SPEAKER" in typed.expected:
        commands = (_Offer(name, ItemKind.Keyword) for name in _COMMANDS)
        return typed.word, [*offers.speakers(), *_keywords(typed), *commands]
    if words and words[0].type == "NAME" and words[0] not in _COMMANDS and ":" not in words[0]:
        return before[(words[0].column or 1) - 1 :], offers.speakers()  # one of several words
    arguments = [*_arguments(typed, words)]
    is_value = any(offer.kind == ItemKind.EnumMember for offer in arguments)
    return typed.word, arguments if is_value else [*arguments, *_keywords(typed)]


def _keywords(typed: Typed) -> Iterator[_Offer]:
    words = [word for terminal, word in _spellings().items() if terminal in typed.expected]
    if "VISITS" in typed.expected:
        words += ["visits", "true", "false"]
    elif typed.last == "ELSE" and len(typed.tokens) > 1:
        words += ["disable", "hide"]
    elif "IS" in (token.type for token in typed.tokens[-2:]) and typed.last != "NAME":
        words += ["set", "unset"]
    return (_Offer(word, ItemKind.Keyword) for word in words)


@cache
def _spellings() -> dict[str, str]:
    return {each.name: each.pattern.value for each in story_parser().terminals if each.pattern.value.isalpha()}


def _arguments(typed: Typed, words: list[Any]) -> Iterator[_Offer]:
    """Of a stage direction or a line, from the types that describe the IR."""
    if not words or "ATTRIBUTE" not in typed.expected | {typed.last}:
        return
    if words[0] in COMMANDS:
        slots, hints = COMMANDS[words[0]], _fields(ir.CORE_ARGS[core.PREFIX + words[0]])
    elif words[0].type in ("SPEAKER", "STRING", "FILLED"):
        slots, hints = ("speaker", "text"), _fields(ir.Say)
    else:
        return
    given = [without_mark(word) for word in words if word.type == "ATTRIBUTE"]
    key = given[-1] if typed.last == "ATTRIBUTE" else slots[0] if slots and len(words) == 1 else None
    if key not in hints or typed.last == "STRING":
        yield from (_Offer(f"{name}=", ItemKind.Property) for name in hints if name not in (*slots, *given))
    elif get_origin(hints[key]) is Literal or hints[key] is bool:
        yield from (_Offer(value, ItemKind.EnumMember) for value in get_args(hints[key]) or ("true", "false"))


def _fields(args: Any) -> dict[str, Any]:
    return get_type_hints(get_args(args)[0] if get_origin(args) else args)


class _Offers:
    def __init__(self, project: Project, file: File, line: int) -> None:
        self.project, self.scope = project, file.names.scope_at(line) or (qualify("", project.options.namespace),)
        self.graph, self.namespace = self.scope[0], ir.namespace_of(self.scope[0])

    def speakers(self) -> Iterator[_Offer]:
        names = {speaker for file in self.project.files for speaker in file.names.speakers}
        return (_Offer(f"{name}:", ItemKind.Text, "speaker") for name in sorted(names))

    def names(self, typed: Typed) -> Iterable[_Offer]:
        last, word = typed.last, typed.word.lstrip("`")
        key = without_mark(typed.tokens[-1]) if last in ("ATTRIBUTE", "NOTE") else None
        if last in ("ARROW", "CALL", "VISITS"):
            return self._targets(word, "" if last == "CALL" else "#")
        if last == "_FROM" or key == "entry":
            return self._inside("node", self.graph)
        if last == "JUMP":
            return self._inside("label", *self.scope)
        if last == "_NODE_MARK" and len(typed.tokens) == 1:
            missed = (symbol for symbol in self._undeclared("node") if symbol.path[0] == self.graph)
            return (_Offer(name_text(symbol.name), ItemKind.Function, "not defined yet") for symbol in missed)
        if last == "VAR":
            return self._flags(self._undeclared("flag"))
        if "BOUND" in typed.expected:
            return (offer for offer in self._all_flags() if offer.kind == ItemKind.Constant)
        if "VISITS" in typed.expected:
            return self._all_flags()
        changeable = (offer for offer in self._all_flags() if offer.kind != ItemKind.Constant)
        if last in ("SET", "TOGGLE", "UNSET") or (last == "COMMA" and "TOGGLE" in typed.expected) or key == "flag":
            return changeable
        if "FLAG" in typed.expected and word.startswith("$"):
            return (offer._replace(text=f"${offer.text}") for offer in changeable)
        return ()

    def _inside(self, kind: Kind, *path: str, before: str = "") -> Iterator[_Offer]:
        for symbol in self.project.declarations:
            if symbol.kind == kind and symbol.path[:-1] == path:
                yield _Offer(name_text(before + symbol.name), ItemKind.Function, kind)

    def _targets(self, word: str, after_graph: str) -> Iterator[_Offer]:
        graph, mark, _ = word.partition("#")
        if mark:
            yield from self._inside("node", qualify(graph, self.namespace), before=graph + mark)
            return
        yield from self._inside("node", self.graph)
        for symbol in self.project.declarations:
            if symbol.kind == "graph":
                name = symbol.path[0] if ":" in word else unqualify(symbol.path[0], self.namespace)
                yield _Offer(name_text(name + after_graph), ItemKind.Module, "graph")

    def _undeclared(self, kind: Kind) -> list[Symbol]:
        used = (each for file in self.project.files for each in file.names.mentions if each.symbol.kind == kind)
        return [
            each for each in dict.fromkeys(map(self.project.meaning, used)) if each not in self.project.declarations
        ]

    def _all_flags(self) -> Iterator[_Offer]:
        """Those that are declared or set. One that is only read may be the word that is being typed."""
        declared = (symbol for symbol in self.project.declarations if symbol.kind == "flag")
        written = (each.symbol for file in self.project.files for each in file.names.mentions if each.role == "write")
        yield from self._flags(dict.fromkeys([*declared, *written]))

    def _flags(self, symbols: Iterable[Symbol]) -> Iterator[_Offer]:
        for symbol in symbols:
            declared = self.project.declarations.get(symbol)
            detail = _declaration_line(*declared) if declared else "not declared"
            kind = ItemKind.Constant if detail.startswith("const") else ItemKind.Variable
            yield _Offer(flag_text(symbol.path[0], self.namespace), kind, detail)


def _declaration_line(file: File, mention: Mention) -> str:
    span = mention.line.span if mention.line else mention.span
    return file.text.line(span.line)[span.column - 1 : span.end_column - 1][:100]
