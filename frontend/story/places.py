"""The way back from a part of a graph to its line and column in a .story."""

import re
from dataclasses import dataclass, field, is_dataclass
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

from lark import Token

from ...middle.bytecode.opcodes import BY_GRAPH_OP
from ...middle.diagnostics import JsonPath, Place
from ...middle.graph.expressions import Read, Visits
from ...middle.graph.ir import Graph
from ...middle.graph.pex_steps import GRAPH_SLOTS
from .syntax.parser import parse
from .syntax.tree import Assembly, Statement
from .syntax.words import loose_value, spelling, without_mark

_KEYWORDS = {"when": "if", "unmet": "else", "unmetText": "else"}
_WORDS = ("GRAPH", "NAME", "STRING", "BOUND")


@dataclass(slots=True)
class Locator:
    """Keeps each part's line, counted from the graph's first.

    The syntax tree is much larger than the graph, so it is not kept: to find a column, its line is parsed again.
    """

    file: str
    graph: Graph
    first_line: int
    source: list[str]
    nodes: dict[str, list[int]] = field(default_factory=dict)  # the heading, then each instruction
    edges: list[int] = field(default_factory=list)
    inner: dict[JsonPath, int] = field(default_factory=dict)  # whatever else has a line of its own

    def __call__(self, path: JsonPath) -> Place:
        index, depth = self._line(path)
        line = self.source[index]
        return Place(self.file, self.first_line + index, self._column(line, path, depth), line, path)

    def _line(self, path: JsonPath) -> tuple[int, int]:
        """The line, and how much of the path leads to it."""
        for depth in range(len(path), 1, -1):
            if path[:depth] in self.inner:
                return self.inner[path[:depth]], depth
        match path:
            case ("nodes", str(node), "body", int(step), *_) if step + 1 < len(self.nodes.get(node, ())):
                return self.nodes[node][step + 1], 4
            case ("nodes", str(node), *_) if node in self.nodes:
                return self.nodes[node][0], 2
            case ("edges", int(edge), *_) if edge < len(self.edges):
                return self.edges[edge], 2
        return 0, 0

    def _column(self, line: str, path: JsonPath, depth: int) -> int:
        if not (keys := path[depth:]):
            return len(line) - len(line.lstrip()) + 1
        statement = _parse_line(line)
        if isinstance(statement, Assembly):
            return _operand_column(statement, keys[-1] if len(keys) < 3 else keys[1])
        words, value = statement.line.tokens, self.value(path)
        value = value.flag if isinstance(value, Read) else value.target if isinstance(value, Visits) else value
        if "pieces" in keys:
            return _placeholder_column(words, value)
        keywords = [_KEYWORDS.get(str(key), key) for key in keys]
        clause = next((at for at, word in enumerate(words) if word.type != "NAME" and word in keywords), 0)
        best_first = chain(
            (word for word in words if word.type == "ATTRIBUTE" and without_mark(word) in keys),
            (word for word, after in pairwise(words) if word == f'"{keys[-1]}"' and after == ":"),
            (word for word in words[clause:] if word.type in _WORDS and _spells(word, value)),
        )
        return next(best_first, words[clause]).column or 1

    def value(self, path: JsonPath) -> Any:
        value: Any = self.graph
        try:
            for key in path:
                value = getattr(value, str(key)) if is_dataclass(value) else value[key]
        except (AttributeError, LookupError, TypeError):
            return None
        return value


@lru_cache(maxsize=16)
def _parse_line(line: str) -> Statement:
    return next(parse(line).statements())


def _spells(word: Token, value: Any) -> bool:
    if type(value) is str:
        text = spelling(word)
        return value == text or value.endswith((f":{text}", f"/{text}"))
    return type(value) in (bool, int, float) and word[0] in "tf0123456789-+." and loose_value(word) == value


def _placeholder_column(words: list[Token], value: Any) -> int:
    """That of the name between braces, or else of the first string that has any."""
    strings = [word for word in words if word.type == "FILLED"]
    name = re.escape(str(value).rpartition(":")[2])
    matches = ((word, re.search(rf"\{{[^{{}}]*?(?<!\w)({name})(?!\w)", word)) for word in strings)
    word, offset = next(((word, found.start(1)) for word, found in matches if found), ((strings or words)[0], 0))
    return (word.column or 1) + offset


def _operand_column(assembly: Assembly, key: str | int) -> int:
    op = BY_GRAPH_OP[assembly.opcode]
    operands = zip([*(slot for slot, _ in GRAPH_SLOTS[op]), op.rest], assembly.operands, strict=False)
    columns: dict[Any, int | None] = {slot: operand.column for slot, operand in operands}
    columns |= {note.name: note.span.column for note in assembly.notes}
    return columns.get(key, assembly.opcode.column) or 1
