"""Reads a .play file."""

import json
from typing import cast

from lark import Token, Tree, UnexpectedInput

from ..grammar.parsers import load_parser
from ..middle.diagnostics import PexgraphError, Place, did_you_mean, refusal
from ..middle.graph.ir import FlagValue
from ..middle.graph.spelling import typed_value
from ..middle.playthrough import RELATIONS, Cue, Kind, Playthrough
from .utf8 import decode_utf8

_USAGE = {
    ">": "> the option's words",
    "@graph": "@graph shop#counter",
    "@set": "@set coins = 3",
    "@pick": "@pick 2",
    "@draw": "@draw 2",
    "@not": "@not some words of a line",
    "@closed": "@closed the option's words",
    "@expect": '@expect coins >= 3, or @expect name = "Old Tom"',
    "@end": "@end",
}
_SYNTAX = "PLAYTHROUGH_SYNTAX"


def read_playthrough(data: bytes, file: str) -> Playthrough:
    """Raises PexgraphError."""
    lines = decode_utf8(data, file).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    try:
        tree = load_parser("playthrough").parse("".join(f"{line}\n" for line in lines))
    except UnexpectedInput as error:
        raise _misread(Place(file, error.line, error.column, lines[error.line - 1])) from None
    playthrough = Playthrough()
    for item in cast(list[Tree[Token]], tree.children):
        words = cast(list[Token], item.children)
        line = words[0].line or 1
        _add(playthrough, str(item.data), words, Place(file, line, words[0].column, lines[line - 1]))
    if not playthrough.cues:
        raise refusal(
            _SYNTAX, "this playthrough picks and expects nothing", Place(file), "add a line such as: > Pay him"
        )
    return playthrough


def _add(playthrough: Playthrough, kind: str, words: list[Token], place: Place) -> None:
    if kind == "mistake":
        raise _misread(place)
    if playthrough.cues and playthrough.cues[-1].kind == "end" and kind != "expect":
        raise refusal(_SYNTAX, "nothing happens after @end", place, "move this line up")
    if kind in ("graph", "set") and (playthrough.cues or (kind == "graph" and playthrough.graph)):
        raise refusal(_SYNTAX, f"@{kind} says how the play starts", place, "put it first, and once")
    if kind == "graph":
        playthrough.graph = words[1].strip("`")
    elif kind == "set":
        playthrough.flags[words[1].strip("`")] = _value(words[2], place)
    elif kind == "expect":
        value, op = (_value(words[3], place), RELATIONS[words[2]]) if len(words) > 2 else (True, "eq")
        if op not in ("eq", "ne") and isinstance(value, bool | str):
            raise refusal(_SYNTAX, "only numbers have an order", place, "write = or !=")
        has_ended = bool(playthrough.cues) and playthrough.cues[-1].kind == "end"
        playthrough.cues.insert(len(playthrough.cues) - has_ended, Cue("expect", place, words[1].strip("`"), value, op))
    elif kind in ("number", "draw"):
        playthrough.cues.append(Cue(cast(Kind, kind), place, value=int(words[1])))
    else:
        playthrough.cues.append(Cue(cast(Kind, kind), place, words[-1].strip()))


def _value(word: str, place: Place) -> FlagValue:
    if word[0] != '"':
        return word[1:-1] if word[0] == "“" else typed_value(word)
    try:
        return str(json.loads(word, strict=False))
    except ValueError:
        raise refusal(_SYNTAX, "this string has a backslash that means nothing", place, r"write \\ for one") from None


def _misread(place: Place) -> PexgraphError:
    line = (place.source_line or "").strip().replace("＠", "@").replace("＞", ">")
    word = ">" if line.startswith(">") else (line.split() or [""])[0].lower()
    if word in _USAGE:
        return refusal(_SYNTAX, f"this {word} line is not complete, or has too much", place, f"as in: {_USAGE[word]}")
    remedy = did_you_mean(word, _USAGE) or f"there are {', '.join(_USAGE)}"
    return refusal(_SYNTAX, f"a playthrough has no {word[:40]}", place, remedy)
