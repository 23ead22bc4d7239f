"""Says what a name stands for: its declaration, the comments on that, and how much it is used."""

import os
import re
from collections import Counter
from itertools import takewhile

from lsprotocol import types

from ...frontend.story.syntax.tree import Line
from ...middle.diagnostics import count, printable
from ...middle.graph import ir
from ..files import File
from ..names.model import Mention, Symbol
from ..project import Project
from .cursor import Cursor

_MAX_LINES = 6
_WIDEST = 200


def hover(cursor: Cursor, in_markdown: bool) -> types.Hover | None:
    if not (mention := cursor.mention()):
        return None
    project = cursor.project
    symbol = project.meaning(mention)
    file, declaration = project.declarations.get(symbol, (None, None))
    code = "\n".join(_shortened(line) for line in _excerpt(file, declaration)) if file and declaration else ""
    comment = _comment(declaration.line) if declaration and declaration.line else ""
    paragraphs = [printable(text) for text in (comment, _summary(project, symbol, file)) if text]
    if in_markdown:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        language = "story" if cursor.file.suffix == ".story" else "papyrus-assembly"
        code, paragraphs = code and f"{fence}{language}\n{code}\n{fence}", [*map(_escaped, paragraphs)]
    kind = types.MarkupKind.Markdown if in_markdown else types.MarkupKind.PlainText
    content = types.MarkupContent(kind, "\n\n".join(filter(None, [code, *paragraphs])))
    return types.Hover(content, cursor.file.text.range(mention.span))


def _escaped(text: str) -> str:
    """Neovim shows the backslashes, so a full stop or colon has one only where it could start a list or a link."""
    return re.sub(r"[\\`*_{}\[\]<>()#+!|~&$@]|^[-=]|(?<=\d)\.(?= )|(?<=www)\.|:(?=//)", r"\\\g<0>", text)


def _shortened(line: str) -> str:
    return printable(line[:_WIDEST].expandtabs(2)) + "…" * (len(line) > _WIDEST)


def _excerpt(file: File, declaration: Mention) -> list[str]:
    """A declaration's line, or the first lines of a node or after a label."""
    if file.suffix == ".json":
        return []
    number, names = declaration.span.line, file.names
    first = file.text.line(number)
    if declaration.line:
        first = first[: declaration.line.span.end_column - 1]
    if declaration.symbol.kind in ("flag", "graph"):
        return [first.strip()]
    below = takewhile(lambda at: names.scope_at(at) == names.scope_at(number), range(number + 1, number + _MAX_LINES))
    indent = first[: len(first) - len(first.lstrip())]
    return [line.removeprefix(indent) for line in (first, *map(file.text.line, below)) if line.strip()]


def _comment(line: Line) -> str:
    """Those right above the line, and its own."""
    above = [*takewhile(bool, reversed(line.above))][::-1]
    return " ".join(comment.text.lstrip("#/").strip() for comment in (*above, line.comment) if comment)[: 5 * _WIDEST]


def _summary(project: Project, symbol: Symbol, file: File | None) -> str:
    roles = Counter(mention.role for _, mention in project.mentions(symbol))
    name = "#".join(symbol.path) if symbol.kind != "label" else symbol.name
    uses = f"Used in {count(roles['read'], 'place')}."
    if roles["write"] or (symbol.kind == "flag" and not file):
        uses = f"Set in {count(roles['write'], 'place')}, read in {roles['read']:,}."
    if file:
        home = f"in {os.path.basename(file.path)}"
    elif symbol.kind != "flag":
        home = "which is not in this story"
    elif ir.namespace_of(name) in ir.RESERVED_NAMESPACES:
        home = "which is the engine's"
    else:
        home = "which is not declared"
    return f"The {symbol.kind} {name}, {home}. {uses}"
