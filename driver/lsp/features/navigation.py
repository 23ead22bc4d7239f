"""Go to definition, references and highlights."""

from lsprotocol import types

from ..files import File
from ..names.model import Mention
from .cursor import Cursor


def _location(file: File, mention: Mention) -> types.Location:
    return types.Location(file.uri, file.text.range(mention.span))


def _mentions(cursor: Cursor) -> list[tuple[File, Mention]]:
    mention = cursor.mention()
    return list(cursor.project.mentions(cursor.project.meaning(mention))) if mention else []


def definition(cursor: Cursor) -> list[types.Location]:
    """A flag that is not declared is defined wherever it is set."""
    found = _mentions(cursor)
    role = "declaration" if any(mention.role == "declaration" for _, mention in found) else "write"
    return [_location(file, mention) for file, mention in found if mention.role == role]


def references(cursor: Cursor, with_declaration: bool) -> list[types.Location]:
    return [_location(file, each) for file, each in _mentions(cursor) if with_declaration or each.role != "declaration"]


def highlights(cursor: Cursor) -> list[types.DocumentHighlight]:
    kinds = types.DocumentHighlightKind
    return [
        types.DocumentHighlight(file.text.range(mention.span), kinds.Read if mention.role == "read" else kinds.Write)
        for file, mention in _mentions(cursor)
        if file is cursor.file
    ]
