"""The page that explores and plays a pack: one file that needs nothing else."""

import base64
import gzip
import hashlib
import html
import json
import re
from collections.abc import Mapping
from dataclasses import fields
from importlib.resources import files
from typing import Any

from ....middle.bytecode.opcodes import PEX_PREFIX
from ....middle.diagnostics import printable
from ....middle.graph import ir
from ....middle.graph.ir import Json, Step
from ..annotated import AnnotatedGraph
from .explorer_parts import EXPLORER_SCRIPTS, EXPLORER_STYLES, explorer_parts

_SCRIPTS = ("shared/parts.js", "shared/dom.js", "player/expressions.js", "player/player.js", "playing/playing.js")


def write_page(
    title: str,
    graphs: Mapping[str, AnnotatedGraph],
    opening: str | None,
    jobs: int,
    starting_values: Mapping[str, ir.FlagValue],
    plays: bool = False,
) -> str:
    """`opening` is the graph to show first, in place of the map, and to play at once if the page `plays`."""
    flats = (item.linked[1] if item.linked else item.graph for item in graphs.values())
    played = [
        {**flat, "nodes": {name: {"body": [*map(_played, node["body"])]} for name, node in flat["nodes"].items()}}
        for flat in flats
    ]
    story = {"graphs": played, "unmetText": ir.DEFAULT_UNMET_TEXT, "startingValues": list(starting_values.items())}
    parts = [*explorer_parts(title, graphs, opening, plays, jobs), ("story", story)]
    code = "\n".join(map(_asset, _SCRIPTS + EXPLORER_SCRIPTS))
    fillings = {
        "title": html.escape(printable(title)),
        "style": "\n".join(map(_asset, ("shared/theme.css", *EXPLORER_STYLES, "playing/playing.css"))),
        "data": "\n".join(
            f'<script type="text/plain" id="part-{name}">{_packed(part)}</script>' for name, part in parts
        ),
        "code": code,
        "hash": base64.b64encode(hashlib.sha256(code.encode()).digest()).decode(),
    }
    body = (
        _asset("explorer/explorer.html")
        .replace("{{playing}}", _asset("playing/playing.html"))
        .replace("{{story_tools}}", _asset("playing/tools.html"))
    )
    return re.sub(
        r"\{\{(\w+)\}\}", lambda slot: fillings[slot[1]], _asset("shared/page.html").replace("{{body}}", body)
    )


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def _packed(data: Json) -> str:
    """As Base64, no text of a script can be taken for markup."""
    raw = json.dumps(data, separators=(",", ":"), default=_expression_json).encode()
    return base64.b64encode(gzip.compress(raw, 6, mtime=0)).decode()


def _expression_json(part: Any) -> Json:
    return {"kind": type(part).__name__, **{field.name: getattr(part, field.name) for field in fields(part)}}


def _played(step: Step) -> Json:
    """The page provides no `pex:*` instruction, so it needs only enough of one to name it."""
    if not step["op"].startswith(PEX_PREFIX):
        return dict(step)
    return {**step, "args": {key: value for key, value in step.get("args", {}).items() if key == "function"}}
