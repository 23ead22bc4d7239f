"""A diagram as an SVG or PNG picture."""

import math
import re
from contextlib import closing
from typing import NamedTuple

from ....middle.diagnostics import PexgraphError, refusal
from ..diagrams.diagram import Diagram
from ..diagrams.simplify import ATTEMPTS, simplify
from .dot import write_dot
from .graphviz import Graphviz

MAX_PIXELS = 40_000_000
MAX_SIDE = 32_000  # Cairo allows 32,767
_DPI = 120
_LEAST_READABLE_DPI = 54
_MARGIN = 50  # points, a little more than the padding on both sides


class Picture(NamedTuple):
    data: bytes
    shortfall: str  # "" if all is there, and can be read


def draw_picture(diagram: Diagram, output_format: str) -> Picture:
    with closing(Graphviz()) as graphviz:
        for budget in ATTEMPTS:
            simple = simplify(diagram, budget)
            source = write_dot(simple)
            data, dpi = _png(graphviz, source) if output_format == "png" else (graphviz.draw(source, "svg"), _DPI)
            if data:
                return Picture(data, simple.note or "its text is too small to read" * (dpi < _LEAST_READABLE_DPI))
    raise layout_failed(diagram)


def layout_failed(diagram: Diagram) -> PexgraphError:
    remedy = "write .dot or .mmd, which need no layout; if every graph fails, install pygraphviz again"
    return refusal("VIEW_LAYOUT_FAILED", f"Graphviz could not lay out {diagram.title}", remedy=remedy)


def _png(graphviz: Graphviz, source: str) -> tuple[bytes | None, float]:
    """Lays out first, to learn the size and choose a resolution that fits in memory."""
    laid_out = (graphviz.draw(source, "dot") or b"").decode()
    if not (bounds := re.search(r'\bbb="([^"]*)"', laid_out)):
        return None, 0
    left, bottom, right, top = map(float, bounds[1].split(","))
    width, height = (right - left + _MARGIN) / 72, (top - bottom + _MARGIN) / 72
    dpi = min(_DPI, MAX_SIDE / max(width, height), math.sqrt(MAX_PIXELS / (width * height)))
    sized = f"{laid_out.rstrip().removesuffix('}')} dpi={dpi:f} }}"
    return graphviz.draw(sized, "png", engine="nop2"), dpi
