"""Compares and merges edited files, each by the rules of its form."""

import json
import os
from contextlib import suppress
from typing import Any

import orjson

from ...backend.ir import write_ir
from ...backend.ported.report import MISSING_KEYS
from ...backend.sidecar import write_sidecar
from ...backend.story.printer import write_story
from ...frontend.ir import read_ir
from ...frontend.json_text import parse_json
from ...frontend.pas.reader import read_pas
from ...frontend.sidecar import read_sidecar
from ...frontend.story.reader import read_story
from ...middle.bytecode.games import GAMES
from ...middle.diagnostics import PexgraphError, Place, refusal
from ...middle.diff3 import merge_lines
from ...middle.graph.ir import Graph, namespace_of
from ...middle.names import SIDECARS_FOLDER, other_form
from ...middle.rich.model import is_rich
from ...middle.saved_text import plain, saved_like
from ...options import Options


class Unmergeable(Exception):
    """Its argument says why."""


class Edits:
    Unmergeable = Unmergeable

    def __init__(self, options: Options) -> None:
        self.options = options

    def is_same(self, target: str, one: bytes, other: bytes) -> bool:
        """Whether they are JSON that is only laid out differently."""
        with suppress(PexgraphError):
            return target.endswith(".json") and _canonical(one) == _canonical(other)
        return False

    def in_form_of(self, target: str, data: bytes, form: str) -> bytes:
        """A generated graph, as it would be written to the file `form`."""
        if os.path.splitext(target)[1] == os.path.splitext(form)[1]:
            return data
        if target.endswith(".json"):
            return write_story(read_ir(data, target).graph).encode()
        if is_rich(graph := read_story(data, target)[0].graph):
            message = "you have edited this, and its story now has what the IR has not, so the two cannot be merged"
            raise refusal(
                "PACK_GRAPH_TWICE", message, Place(form), "compile --to ir, or give --force, which keeps a backup"
            )
        return write_ir(graph, self.options.wrap)

    def merge(self, target: str, base: bytes | None, edited: bytes, generated: bytes) -> bytes:
        """The edited file, with the generated one's changes. Raises Unmergeable."""
        try:
            if target == MISSING_KEYS:
                merged = _merge_texts(parse_json(edited, target), orjson.loads(generated))
            elif base is None:
                raise Unmergeable("there is no record of an earlier one that you started from")
            else:
                merged = self._merge(target, base, plain(edited), generated)
        except PexgraphError as error:
            raise Unmergeable(f"a merge would not be valid: {error.diagnostics[0].message}") from None
        return edited if self.is_same(target, merged, edited) else saved_like(edited, merged)

    def _merge(self, target: str, base: bytes, edited: bytes, generated: bytes) -> bytes:
        if other_form(target) and target.endswith(".json"):
            # As stories, in which neither an editor's layout nor a comma counts as a change.
            stories = (write_story(read_ir(data, target).graph).encode() for data in (base, edited, generated))
            merged = _merge(*stories)
            return write_ir(
                _graph_in(merged, target, read_ir(generated, target).graph), "value" in orjson.loads(generated)
            )
        is_sidecar = target.startswith(f"{SIDECARS_FOLDER}/") and target.endswith(".json")
        merged = _merge(base, write_sidecar(read_sidecar(edited, target)) if is_sidecar else edited, generated)
        if is_sidecar:
            read_sidecar(merged, target)
        elif target.endswith(".story"):
            _graph_in(merged, target, read_story(generated, target)[0].graph)
        elif target.endswith(".pas"):
            read_pas(merged, target, self.options.encoding, GAMES.get(self.options.game or ""))
        elif target.endswith(".json"):
            parse_json(merged, target)
        return merged


def _merge(base: bytes, edited: bytes, generated: bytes) -> bytes:
    lines = merge_lines(base.splitlines(), edited.splitlines(), generated.splitlines())
    if lines is None:
        raise Unmergeable("the changes overlap")
    return b"".join(line + b"\n" for line in lines)


def _graph_in(story: bytes, file: str, generated: Graph) -> Graph:
    for document in read_story(story, file, namespace_of(generated["id"])):
        if document.graph["id"] == generated["id"]:
            return document.graph
    raise Unmergeable(f"it no longer holds {generated['id']}")


def _merge_texts(edited: Any, template: dict[str, str]) -> bytes:
    """The keys that are missing now, and every text that has been filled in."""
    if not isinstance(edited, dict):
        raise Unmergeable("it is not a table of keys and texts")
    table = template | {key: text for key, text in edited.items() if text != ""}
    return json.dumps(table, ensure_ascii=False, indent=2).encode() + b"\n"


def _canonical(data: bytes) -> str:
    return json.dumps(parse_json(data, ""), sort_keys=True)  # since `==` would take true for 1
