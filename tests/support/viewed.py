"""Inputs that the tests of diagrams and of the page share."""

import base64
import gzip
import json
import re
from textwrap import dedent

from golden import ROOT

from pexgraph import Options, view

FERRY = ROOT / "tests/format_1/ferry/story"
PAPYRUS = ROOT / "corpus/papyrus"
TOLL_BRIDGE = PAPYRUS / "TollBridge.pas"
EVERY_LOOK = ROOT / "tests/backend/view/cases/every_look.story"
WITH_PLUGIN = Options(plugins=[PAPYRUS / "TollBridge.esp"])

# Each is short enough to stay on one row of a box, and of an edge's label.
HOSTILE = [
    "</script><b>x</b>",
    "<img src=x onerror=a()>",
    "<!-- ]]> --> {{code}}",
    "\"a\" 'b' {c} | `d` [e]",
    "\\N \\G \\l \\\\ \\",
    "&amp; &#60; & #35;",
    "**a** $$b$$ fa:fa-car",
    "雨停了。你想走哪条路？",
]
HOSTILE_ID = 't:</script><b>"\\N{|}%41'


def graph_of(bodies, edges=(), graph_id="t:main"):
    """`edges` are (from, to) or (from, to, other fields)."""
    return {
        "ir": "1.0",
        "id": graph_id,
        "entry": next(iter(bodies)),
        "nodes": {node: {"body": body} for node, body in bodies.items()},
        "edges": [{"from": tail, "to": head, **dict(*fields)} for tail, head, *fields in edges],
    }


def say(text, speaker=None):
    return {"op": "core:say", "args": {"speaker": speaker, "text": text}}


def hostile_graph():
    options = [{"text": text, "edge": f"e{at}"} for at, text in enumerate(HOSTILE)]
    lines = [say(text, text) for text in HOSTILE] + [say(text) for text in (*HOSTILE, "one\ntwo", "\0\x1b\uffff", "")]
    bodies = {"<b>&\\N": [*lines, {"op": "core:choice", "args": {"options": options}}], "__proto__": [say("done")]}
    return graph_of(bodies, [("<b>&\\N", "__proto__", {"id": option["edge"]}) for option in options], HOSTILE_ID)


def else_if_chain(ways):
    bodies = {f"if{way}": [] for way in range(ways)} | {f"then{way}": [say(f"Way {way}")] for way in range(ways)}
    edges = []
    for way in range(ways):
        edges.append((f"if{way}", f"then{way}", {"when": {"flag": "t:x", "op": "eq", "value": way}}))
        edges += [(f"if{way}", f"if{way + 1}" if way + 1 < ways else "exit"), (f"then{way}", "exit")]
    return graph_of(bodies | {"exit": []}, edges)


def saved(folder, graph):
    path = folder / "graph.json"
    path.write_text(json.dumps(graph), "utf-8")
    return path


def drawn(inputs, output, options=None, graph=None):
    result = view(inputs, output, options, graph)
    assert (result.diagnostics, result.written) == ([], [output])
    return output


def page_of(folder, story, **options):
    """The page of a story's text. Made again in the same folder, it has the same address."""
    (folder / "t.story").write_text(dedent(story), "utf-8")
    assert view(folder / "t.story", folder / "t.html", Options(**options)).ok
    return folder / "t.html"


def parts_of(page):
    found = re.findall(r'id="part-([\w-]+)">([^<]*)<', page.read_text("utf-8"))
    parts = {name: base64.b64decode(text) for name, text in found}
    return {
        name: data if name.startswith("asset") else json.loads(gzip.decompress(data)) for name, data in parts.items()
    }
