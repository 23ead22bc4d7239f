"""Lays out a file as `pexgraph fmt` does."""

from lsprotocol import types

from ...frontend.pas.format import format_pas
from ...frontend.story.format import format_story
from ...middle.diagnostics import PexgraphError
from ..files import File
from ..text import Text
from .cursor import Refusal


def formatting(file: File) -> list[types.TextEdit]:
    """One edit, from the first line that changes to the last."""
    try:
        formatted = (format_story if file.suffix == ".story" else format_pas)(file.data(), file.path)
    except PexgraphError as error:
        fault = error.diagnostics[0]
        if fault.code == "PAS_PASCAL":
            return []
        where = f"line {fault.place.line}: " * bool(fault.place.line)
        raise Refusal(f"This file is left as it is, since it cannot be read: {where}{fault.message}") from None
    old, new = file.text.lines, Text(formatted.decode(), file.position_encoding).lines
    if old == new:
        return []
    # A line's end goes with it, and the last line has none.
    same = min(len(old), len(new)) - 1
    start = next((at for at in range(same) if old[at] != new[at]), same)
    kept = next((at for at in range(same - start) if old[-1 - at] != new[-1 - at]), same - start)
    last = len(old) - kept
    extent = types.Range(file.text.position(start + 1, 1), file.text.position(last, len(old[last - 1]) + 1))
    return [types.TextEdit(extent, file.text.line_end.join(new[start : len(new) - kept]))]
