"""What the reader needs besides the graphs: a title and the assets."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ....middle.diagnostics import JsonPath, printable
from ....middle.graph import core, ir
from ....middle.graph.ir import Json

Kind = Literal["image", "audio"]

_SLOTS: dict[str, tuple[str, Kind]] = {
    core.BG: ("asset", "image"),
    core.CAST: ("asset", "image"),
    core.BGM: ("asset", "audio"),
    core.SE: ("asset", "audio"),
    core.SAY: ("voice", "audio"),
}


class AssetUse(NamedTuple):
    path: str
    kind: Kind
    graph: str
    step: JsonPath


class Asset(NamedTuple):
    media_type: str
    data: bytes


@dataclass
class Book:
    title: str
    start: str | None  # scripts have none
    assets: Mapping[str, Asset]  # by path
    missing: list[str]
    texts: Mapping[str, str]  # by key
    language: str  # as its translation names it
    has_backgrounds: bool


def asset_uses(graphs: Iterable[ir.Graph]) -> Iterator[AssetUse]:
    for graph in graphs:
        for node, at, step in ir.steps(graph):
            if step["op"] in _SLOTS and (path := step["args"].get(_SLOTS[step["op"]][0])):
                yield AssetUse(path, _SLOTS[step["op"]][1], graph["id"], ("nodes", node, "body", at))


def has_backgrounds(graphs: Iterable[ir.Graph]) -> bool:
    return any(step["op"] == core.BG and step["args"]["asset"] for graph in graphs for _, _, step in ir.steps(graph))


def book_index(book: Book) -> Json:
    """Each asset is in the part `asset-N`."""
    assets = [
        (path, {"part": f"asset-{number}", "type": asset.media_type})
        for number, (path, asset) in enumerate(book.assets.items())
    ]
    return {
        "title": printable(book.title),
        "start": book.start,
        "hasBackgrounds": book.has_backgrounds,
        "assets": assets,
        "missing": book.missing,
    }
