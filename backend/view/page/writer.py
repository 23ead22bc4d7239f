"""Puts a page together: one file that needs nothing else."""

import base64
import gzip
import hashlib
import html
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from importlib.resources import files
from typing import Any

from ....middle.diagnostics import printable
from ....middle.graph.ir import Graph, Json
from ....middle.rich.link import Linked
from .book import Book, book_index
from .playable import playable


def _scripts(folder: str, names: str) -> list[str]:
    return [f"{folder}/{name}.js" for name in names.split()]


_READER_SCRIPTS = [
    *_scripts("shared", "parts numbers dom options store"),
    *_scripts("player", "expressions faults story loops player"),
    *_scripts("reader", "scene reading saves shelf taps pacer assets scenery sound dialogue panels input reader"),
]
_EXPLORER_SCRIPTS = [
    *_scripts("playing", "session flags flag_list playing tools"),
    *_scripts("explorer/logic", "address pack locator search syntax viewport"),
    *_scripts("explorer", "visits panes sidebar facts drawing gestures canvas source main"),
]
_READER_STYLES = ["reader/scenery.css", "reader/reader.css", "reader/panels.css"]
_EXPLORER_STYLES = [
    *(f"explorer/styles/{name}.css" for name in ("frame", "list", "diagram", "text", "narrow")),
    "playing/playing.css",
]
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}([-_][a-z0-9]{2,8})*", re.IGNORECASE | re.ASCII)


def write_reader(book: Book, story: Linked, graphs: Collection[Graph]) -> bytes:
    """A page with only the story."""
    parts = [("story", playable(story, graphs, book.texts))]
    scripts = [*_READER_SCRIPTS, "reader/alone.js"]
    return _page(book, graphs, _file("reader/reader.html"), _READER_STYLES, scripts, parts)


def write_explorer(
    book: Book, story: Linked, explorer: Iterable[tuple[str, Json]], game_flags: Collection[str], warnings: Json
) -> bytes:
    """A page that explores, plays and reads. `explorer` has the parts for the first."""
    graphs = [document.graph for document in story.documents]

    def parts() -> Iterator[tuple[str, Json]]:
        """One at a time, since each is large until it is packed."""
        yield "tools", {"start": book.start, **warnings}
        yield from explorer
        yield "story", playable(story, graphs, book.texts, has_statements=True) | {"gameFlags": sorted(game_flags)}

    panes = {"playing": _file("playing/playing.html"), "story_tools": _file("playing/tools.html")}
    body = _filled(_file("explorer/explorer.html"), panes | {"title": _title(book)}) + _file("reader/reader.html")
    styles, scripts = _EXPLORER_STYLES + _READER_STYLES, _READER_SCRIPTS + _EXPLORER_SCRIPTS
    return _page(book, graphs, body, styles, scripts, parts())


def _page(
    book: Book,
    graphs: Collection[Graph],
    body: str,
    styles: Sequence[str],
    scripts: Sequence[str],
    parts: Iterable[tuple[str, Json]],
) -> bytes:
    data = [_part(name, _packed(part)) for name, part in parts]
    data += (_part(f"asset-{number}", asset.data) for number, asset in enumerate(book.assets.values()))
    data.append(_part("book", _packed(book_index(book, graphs))))  # once it is there, so are its assets
    code = "\n".join(map(_file, scripts))
    fillings = {
        "title": _title(book),
        "language": tag[0].replace("_", "-") if (tag := _LANGUAGE_TAG.fullmatch(book.language)) else "en",
        "style": "\n".join(map(_file, ["shared/theme.css", *styles])),
        "body": body,
        "code": code,
        "hash": base64.b64encode(hashlib.sha256(code.encode()).digest()).decode(),
    }
    head, foot = (_filled(half, fillings).encode() for half in _file("shared/page.html").split("{{data}}"))
    return b"\n".join([head, *data, foot])


def _title(book: Book) -> str:
    return html.escape(printable(book.title))


def _filled(template: str, fillings: Mapping[str, str]) -> str:
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: fillings[slot[1]], template)


def _file(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def _part(name: str, data: bytes) -> bytes:
    """As Base64, no text of a user's can be taken for markup. A browser reads a div sooner than a script."""
    return b'<div hidden id="part-%b">%b</div>' % (name.encode(), base64.b64encode(data))


def _packed(data: Json) -> bytes:
    return gzip.compress(json.dumps(data, separators=(",", ":"), default=_expression_json).encode(), 6, mtime=0)


def _expression_json(part: Any) -> Json:
    return {"kind": type(part).__name__, **{field.name: getattr(part, field.name) for field in fields(part)}}
