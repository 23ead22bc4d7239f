"""Puts a page together: one file that needs nothing else."""

import base64
import hashlib
import html
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from itertools import chain, starmap

from ....middle.diagnostics import printable
from ....middle.graph.ir import Json
from .book import Book, book_index
from .packing import packed


def _scripts(folder: str, names: str) -> list[str]:
    return [f"{folder}/{name}.js" for name in names.split()]


_READER_SCRIPTS = [
    *_scripts("shared", "parts numbers dom options store"),
    *_scripts("player", "expressions faults story loops player"),
    *_scripts("reader/logic", "scene reading saves"),
    *_scripts("reader", "shelf taps pacer assets scenery sound dialogue panels input reader"),
]
_EXPLORER_SCRIPTS = [
    *_scripts("playing", "session flags flag_list playing tools"),
    *_scripts("explorer/logic", "address pack locator search syntax viewport"),
    *_scripts("explorer", "visits panes sidebar facts drawing gestures canvas source main"),
]
_READER_STYLES = [f"reader/styles/{name}.css" for name in ("scenery", "reader", "panels")]
_EXPLORER_STYLES = [
    *(f"explorer/styles/{name}.css" for name in ("frame", "list", "diagram", "text", "narrow")),
    "playing/playing.css",
]
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}([-_][a-z0-9]{2,8})*", re.IGNORECASE | re.ASCII)


def write_reader(book: Book, story: bytes) -> bytes:
    """A page with only the story."""
    scripts = [*_READER_SCRIPTS, "reader/alone.js"]
    return _page(book, _file("reader/reader.html"), _READER_STYLES, scripts, [("story", story)])


def write_explorer(book: Book, story: bytes, index: bytes, script_parts: Iterable[bytes], warnings: Json) -> bytes:
    """A page that explores, plays and reads."""
    parts = chain(
        [("tools", packed({"start": book.start, **warnings})), ("index", index)],
        ((f"script-{position}", part) for position, part in enumerate(script_parts)),
        [("story", story)],
    )
    panes = {"playing": _file("playing/playing.html"), "story_tools": _file("playing/tools.html")}
    body = _filled(_file("explorer/explorer.html"), panes | {"title": _title(book)}) + _file("reader/reader.html")
    styles, scripts = _EXPLORER_STYLES + _READER_STYLES, _READER_SCRIPTS + _EXPLORER_SCRIPTS
    return _page(book, body, styles, scripts, parts)


def _page(
    book: Book, body: str, styles: Sequence[str], scripts: Sequence[str], parts: Iterable[tuple[str, bytes]]
) -> bytes:
    assets = ((f"asset-{number}", asset.data) for number, asset in enumerate(book.assets.values()))
    parts = chain(parts, assets, [("book", packed(book_index(book)))])  # once the book is there, so are its assets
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
    page = io.BytesIO()  # where a join would need room for the page twice
    page.writelines(line + b"\n" for line in chain([head], starmap(_part, parts)))
    page.write(foot)
    return page.getvalue()


def _title(book: Book) -> str:
    return html.escape(printable(book.title))


def _filled(template: str, fillings: Mapping[str, str]) -> str:
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: fillings[slot[1]], template)


def _file(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def _part(name: str, data: bytes) -> bytes:
    """As Base64, no text of a user's can be taken for markup. A browser reads a div sooner than a script."""
    return b'<div hidden id="part-%b">%b</div>' % (name.encode(), base64.b64encode(data))
