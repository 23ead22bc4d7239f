"""Writes a .play file."""

from ..middle.graph.spelling import literal_text
from ..middle.playthrough import SIGNS, Cue, Playthrough

_STARTS = {"pick": "> ", "number": "@pick ", "draw": "@draw ", "absent": "@not ", "closed": "@closed "}


def write_playthrough(playthrough: Playthrough) -> str:
    lines = [f"@graph {_name(playthrough.graph)}"] if playthrough.graph else []
    lines += (f"@set {_name(flag)} = {literal_text(value)}" for flag, value in playthrough.flags.items())
    return "".join(f"{line}\n" for line in [*lines, *map(_line, playthrough.cues)] if line)


def _line(cue: Cue) -> str:
    words = " ".join(cue.text.split())
    if cue.kind == "expect":
        return f"@expect {_name(cue.text)} {SIGNS[cue.op]} {literal_text(cue.value)}"
    if cue.kind == "line":
        return words.lstrip(">＞@＠#＃/ ")  # any part of a line will do, and these would begin something else
    return "@end" if cue.kind == "end" else _STARTS[cue.kind] + (words or str(cue.value))


def _name(name: str) -> str:
    return f"`{name}`" if any(sign in name for sign in "=!<>＝") or name.startswith("//") else name
