"""The page that explores and plays a pack: one file that needs nothing else."""

import base64
import gzip
import hashlib
import html
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields
from importlib.resources import files
from typing import Any

from ....middle.bytecode.opcodes import PEX_PREFIX
from ....middle.diagnostics import printable
from ....middle.graph import ir
from ....middle.graph.ir import Json, Step
from ....middle.lift.status import LEVEL_TITLES, Blocker
from ...pas import code_lines
from ...story.printer import story_lines
from ..annotated import AnnotatedGraph, tally_of
from ..flow import FlowDrawer
from ..geometry import lay_out
from ..maps import pack_map
from ..script_flow import ScriptFlow, script_flow

_SCRIPTS = ("expressions.js", "player.js", "pack.js", "sidebar.js", "canvas.js", "source.js", "playing.js", "main.js")


def write_page(
    title: str,
    graphs: Mapping[str, AnnotatedGraph],
    opening: str | None,
    jobs: int,
    starting_values: Mapping[str, ir.FlagValue],
    plays: bool = False,
) -> str:
    """`opening` is the graph to show first, in place of the map, and to play at once if the page `plays`."""
    by_script: dict[str, list[AnnotatedGraph]] = defaultdict(list)
    for item in graphs.values():
        by_script[item.script].append(item)
    drawer = FlowDrawer(graphs)
    diagrams = [pack_map(title, graphs.values())]
    flows = {graph_id: script_flow(item) for graph_id, item in graphs.items()}
    for script, items in by_script.items():
        diagrams.append(pack_map(script, items))
        for item in items:
            flow = flows[item.graph["id"]]
            diagrams += [drawer.diagram(item.graph["id"])] if item.status or not flow else []
            diagrams += [flow.diagram()] if flow else []
    drawings = iter(lay_out(diagrams, jobs))
    index = {
        "opening": opening,
        "plays": plays,
        "levels": LEVEL_TITLES,
        "unmetText": ir.DEFAULT_UNMET_TEXT,
        "startingValues": list(starting_values.items()),
        "map": next(drawings),
        **_figures(graphs.values()),
        "scripts": [
            {"name": script, "graphs": [*map(_listed, items)], **_figures(items)} for script, items in by_script.items()
        ],
    }
    # One part for each script, so that the page opens without unpacking them all.
    parts = [
        _packed(
            {"map": next(drawings), "graphs": [_details(item, flows[item.graph["id"]], drawings) for item in items]}
        )
        for items in by_script.values()
    ]
    code = "\n".join(map(_asset, _SCRIPTS))
    fillings = {
        "title": html.escape(printable(title)),
        "style": _asset("page.css"),
        "data": "\n".join(f'<script type="text/plain">{part}</script>' for part in (_packed(index), *parts)),
        "code": code,
        "hash": base64.b64encode(hashlib.sha256(code.encode()).digest()).decode(),
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: fillings[slot[1]], _asset("page.html"))


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def _packed(data: Json) -> str:
    """As Base64, no text of a script can be taken for markup."""
    raw = json.dumps(data, separators=(",", ":"), default=_expression_json).encode()
    return base64.b64encode(gzip.compress(raw, 6, mtime=0)).decode()


def _expression_json(part: Any) -> Json:
    return {"kind": type(part).__name__, **{field.name: getattr(part, field.name) for field in fields(part)}}


def _figures(graphs: Collection[AnnotatedGraph]) -> Json:
    """Those of the porting report. A written story's graphs count only where there is no ported function."""
    functions = [item for item in graphs if item.site and item.status]
    figures, headline = tally_of(functions or graphs), ""
    if figures.all and functions:
        headline = str(figures) if all(item.knows_text for item in functions) else figures.about_all()
    return {"headline": headline, "counts": figures.all}


def _listed(item: AnnotatedGraph) -> Json:
    targets = dict.fromkeys([*(graph_id for graph_id, _ in item.exits()), *item.callees()])
    return {
        "id": item.graph["id"],
        "name": item.name,
        "title": item.title,
        "level": item.status and item.status.level,
        "showsText": bool(item.status and item.status.shows_text),
        "isGenerated": item.is_generated,
        "leadsTo": [target for target in targets if target != item.graph["id"]],
    }


def _details(item: AnnotatedGraph, flow: ScriptFlow | None, drawings: Iterator[Json]) -> Json:
    """An exact graph has no drawing but its plain one."""
    written, flat = item.linked or (item.graph, item.graph)
    nodes = {node_id: {"body": [*map(_played, node["body"])]} for node_id, node in flat["nodes"].items()}
    blockers: dict[str, Blocker] = {}  # the first of each kind
    for blocker in item.status.blockers if item.status else ():
        blockers.setdefault(blocker.what, blocker)
    listing = code_lines(item.function) if item.function else []
    lines = [instruction.line for instruction in item.function.code] if item.function else []
    return {
        "graph": {**flat, "nodes": nodes},
        "drawing": next(drawings) if item.status or not flow else None,
        "plain": flow and {"drawing": next(drawings), "origins": list(flow.origins().items())},
        "source": flow.source if flow else [],
        "story": story_lines(written),
        "code": [(at, text, None if at is None else lines[at]) for at, text in listing],
        "origins": [(node, list(positions)) for node, positions in item.origins.items()],
        "calls": list(item.calls.items()),
        "blockers": [(blocker.node, blocker.what, blocker.line) for blocker in blockers.values()],
    }


def _played(step: Step) -> Json:
    """The page provides no `pex:*` instruction, so it needs only enough of one to name it."""
    if not step["op"].startswith(PEX_PREFIX):
        return dict(step)
    return {**step, "args": {key: value for key, value in step.get("args", {}).items() if key == "function"}}
