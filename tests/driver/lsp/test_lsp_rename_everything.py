"""Renames each name of whole stories, and compares what the compiler makes of them before and after."""

import os
from dataclasses import fields, is_dataclass
from functools import cache
from random import Random
from typing import NamedTuple

import pytest
from golden import ROOT
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from random_graphs import random_graph
from random_rich_stories import random_rich_story

import pexgraph
from pexgraph.frontend.story.syntax.parser import parse
from pexgraph.lsp.names.story import story_names
from pexgraph.middle.graph import core, ir
from pexgraph.middle.graph.expressions import Visits
from pexgraph.middle.rich import model
from pexgraph.middle.rich.scope import Scope

SEEDS = range(int(os.environ.get("PEXGRAPH_STORIES", "2")))
NEW_NAMES = ["zq9", "新名", "why?", "weight"]
# The only reasons for which a fresh name may be refused.
FIXED = ("pexgraph's own", "played before any other", "does not define it", "belongs to the namespace", "no edge")


class Name(NamedTuple):
    kind: str
    path: tuple


class Compiled:
    """A story's graphs as plain data, with a Name wherever the compiler sees one. `renamed` maps each."""

    def __init__(self, texts, renamed=lambda name: name):
        documents = [document for text in texts for document in read(text)]
        self.scope, self.renamed, self.names = Scope(documents), renamed, set()
        self.graphs = [self.graph(document.graph) for document in documents]

    def name(self, kind, *path):
        self.names.add(Name(kind, path))
        return self.renamed(Name(kind, path))

    def graph(self, graph):
        self.id = graph["id"]
        self.edges = {edge.get("id"): at for at, edge in enumerate(graph["edges"])}  # an id may be made from a name
        nodes = {self.name("node", self.id, node): self.part(body) for node, body in graph["nodes"].items()}
        rest = self.part([graph["edges"], model.declarations(graph)])
        return self.name("graph", self.id), self.name("node", self.id, graph["entry"]), list(nodes.items()), rest

    def target(self, target):
        graph_id, node = ir.split_target(self.id, target)
        return self.name("node", graph_id, node) if node else self.name("graph", graph_id)

    def part(self, data):
        if isinstance(data, Visits):
            return "visits", self.name("node", *self.scope.node(data.target, self.id, ()))
        if is_dataclass(data):
            return type(data), self.part({field.name: getattr(data, field.name) for field in fields(data)})
        if isinstance(data, list | tuple):
            return [*map(self.part, data)]
        if not isinstance(data, dict):
            return data
        if data.get("op") == model.CALL:
            callee = self.name("node", *self.scope.node(data["args"]["to"], self.id, (), prefers_graph=True))
            return callee, self.part(data.get("when"))
        op = data.get("op", "")
        if op in (core.JUMP, core.JUMP_IF):
            return op, data["args"]["to"], self.part(data["args"].get("when"))
        if ":" in op and op not in (core.SET, *core.TEXT_OPS) and not op.startswith("pex:"):
            return data | {"when": self.part(data.get("when"))}
        return {key: self.member(key, value) for key, value in data.items()}

    def member(self, key, value):
        if key == "flag":
            return self.name("flag", value)
        if key in ("from", "to"):
            return self.target(value)
        return self.edges.get(value, value) if key in ("id", "edge") else self.part(value)


@cache
def read(text):
    return pexgraph.read_story(text.encode(), "a.story")


def stories():
    for folder in ("ferry", "light", "expected/lantern", "expected/toll"):
        yield pytest.param(
            [p.read_text("utf-8") for p in sorted((ROOT / "corpus" / folder).rglob("*.story"))], id=folder
        )
    for seed in SEEDS:
        yield pytest.param(random_rich_story(Random(seed)), id=f"rich-{seed}")
        yield pytest.param([pexgraph.write_story(random_graph(Random(seed)))], id=f"exact-{seed}")


@pytest.mark.parametrize("texts", [*stories()])
def test_the_story_is_the_same_but_for_the_name(editor, texts):
    files, places = {f"{at}.story": text for at, text in enumerate(texts)}, {}
    for file, text in files.items():
        editor.open(file, text)
        for mention in story_names(parse(text), ir.DEFAULT_NAMESPACE).mentions:
            if mention.symbol.kind != "label" and not mention.otherwise:
                before = text.split("\n")[mention.span.line - 1][: mention.span.column - 1]
                position = types.Position(mention.span.line - 1, len(before.encode("utf-16-le")) // 2)
                places.setdefault(Name(*mention.symbol), {"text_document": editor.document(file), "position": position})
    names, rng, done = Compiled(texts).names, Random(0), 0
    for old in sorted(names & places.keys()):
        word = rng.choice([new for new in NEW_NAMES if not any(name.path[-1].endswith(new) for name in names)])
        path = (old.path[0], word) if old.kind == "node" else (f"{ir.namespace_of(old.path[0])}:{word}",)

        def renamed(name, old=old, path=path):
            is_inside = (name.kind == "flag") == (old.kind == "flag") and name.path[: len(path)] == old.path
            return Name(name.kind, path + name.path[len(path) :]) if is_inside else name

        try:
            after = files | editor.renamed_at(places[old], word)
        except JsonRpcException as refusal:
            assert any(reason in refusal.message for reason in FIXED), (old, refusal.message)
        else:
            assert Compiled(after.values()).graphs == Compiled(texts, renamed).graphs, old
            done += 1
    assert done and {name.path[-1] for name in names - places.keys()} <= {"start"}  # of a graph with no node
