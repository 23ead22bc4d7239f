"""A text as the one string that a translator sees: `You owe <b><danger>{debt}</danger></b>.`

A template is a text whose values are `Read(name)`. Braces and tags are markup only where the source needs them to be,
so a book's own HTML, or a brace in a plain string, is translated as it stands.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from ..diagnostics import did_you_mean
from ..graph import ir
from ..graph.expressions import Expression, Fill, Read, pieces_of, runs_of
from ..graph.ir import Json

Template = str | Fill | list[Json]

_BOLD = "b"
_TAGS = (_BOLD, *get_args(ir.Color))
_TAG = re.compile(rf"<(/?)({'|'.join(_TAGS)})>")
_ANY_TAG = re.compile(r"</?\w+ *>")
_ENTITY = re.compile(r"&(lt|amp);")
_PLACEHOLDER = re.compile(r"\{[^{}]*+\}")
_BRACES = r"\{\{|\}\}|\{[^{}]*+\}|[{}]"


class MarkupError(Exception):
    """(cause, remedy)"""


def names_in(template: Template) -> list[str]:
    return [*dict.fromkeys(piece.flag for piece in pieces_of(template) if isinstance(piece, Read))]


def styles_in(text: Any) -> list[str]:
    return [*dict.fromkeys(tag for run in runs_of(text) for tag in _tags_of(run))]


def _tags_of(run: Json) -> list[str]:
    return [*filter(None, [_BOLD if "bold" in run else None, run.get("color")])]


def joined(pieces: list[Expression]) -> str | Fill:
    return str(Fill(tuple(pieces))) if all(isinstance(piece, str) for piece in pieces) else Fill(tuple(pieces))


def substituted(template: Template, values: Mapping[str, Expression]) -> Any:
    if isinstance(template, list):
        return [run | {"text": substituted(run["text"], values)} for run in template]
    return joined([values[piece.flag] if isinstance(piece, Read) else piece for piece in pieces_of(template)])


def to_markup(template: Template) -> str:
    has_values, has_styles = bool(names_in(template)), bool(styles_in(template))

    def spelled(piece: Expression) -> str:
        if isinstance(piece, Read):
            return f"{{{piece.flag}}}"
        return str(piece).replace("{", "{{").replace("}", "}}") if has_values else str(piece)

    markup = ""
    for run in runs_of(template):
        words, tags = "".join(map(spelled, pieces_of(run["text"]))), _tags_of(run)
        if has_styles:
            words = _TAG.sub(r"&lt;\1\2>", _ENTITY.sub(r"&amp;\1;", words))
        markup += "".join([*(f"<{tag}>" for tag in tags), words, *(f"</{tag}>" for tag in reversed(tags))])
    return markup


def from_markup(markup: str, source: Template) -> Template:
    """A translation of `source`. Raises MarkupError."""
    names, has_styles, words = names_in(source), bool(styles_in(source)), ir.plain_text(runs_of(source))
    if not names and "{" not in words and (stray := _PLACEHOLDER.search(markup)):
        raise MarkupError(f"{stray[0][:60]} is not in the original, which has no placeholder", "remove it")
    if has_styles:
        for tag in _ANY_TAG.findall(markup):
            if not _TAG.fullmatch(tag) and tag not in words:
                raise MarkupError(f"{tag[:60]} is not a tag", f"the tags are {', '.join(f'<{t}>' for t in _TAGS)}")
    has_tags = has_styles or not _TAG.search(words)
    runs = []
    for style, part in _styled_parts(markup) if has_tags else [({}, markup)]:
        literal = _ENTITY.sub(lambda found: "<" if found[1] == "lt" else "&", part) if has_styles else part
        runs.append({"text": joined([*_pieces(literal, names)]) if names else literal, **style})
    return runs if styles_in(runs) else joined([*pieces_of(runs)])


def _styled_parts(markup: str) -> Iterator[tuple[Json, str]]:
    opened: list[str] = []
    done = 0
    for tag in [*_TAG.finditer(markup), None]:
        if part := markup[done : tag.start() if tag else None]:
            style: Json = {"bold": True} if _BOLD in opened else {}
            colors = [name for name in opened if name != _BOLD]
            yield style | ({"color": colors[-1]} if colors else {}), part
        if tag is None:
            break
        done, (closes, name) = tag.end(), tag.groups()
        if closes and name not in opened:
            raise MarkupError(f"{tag[0]} closes nothing", f"put <{name}> before the words that it is for")
        if not closes and name in opened:
            raise MarkupError(f"{tag[0]} is opened twice", f"close it with </{name}>")
        (opened.remove if closes else opened.append)(name)
    if opened:
        raise MarkupError(f"<{opened[-1]}> is never closed", f"put </{opened[-1]}> after the words that it is for")


def _pieces(markup: str, names: list[str]) -> Iterator[Expression]:
    for at, part in enumerate(re.split(f"({_BRACES})", markup)):
        if at % 2 == 0 or part in ("{{", "}}"):
            yield from filter(None, [part[0] if at % 2 else part])
        elif len(part) == 1:
            raise MarkupError(
                f"a {part} has no partner", "copy each placeholder whole; a brace to show is written twice"
            )
        elif (name := part[1:-1].strip()) in names:
            yield Read(name)
        else:
            known = [f"{{{name}}}" for name in names]
            remedy = did_you_mean(part, known) or f"leave the names as they are: {', '.join(known)}"
            raise MarkupError(f"{part[:60]} is not a placeholder of the original", remedy)
