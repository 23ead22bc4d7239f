"""Writes a diagram as a Mermaid flowchart."""

import re
from collections.abc import Iterable

from ..diagrams.diagram import Box, Diagram, Link, Row
from .dot import BOX_COLOURS, INK, look_of

# Anything else might be syntax, HTML, Markdown, an icon or a formula.
_SPECIAL = re.compile(r"[^A-Za-z0-9 ,?!'=/\x80-\U0010ffff]")
_SETTINGS = "---\nconfig:\n  flowchart:\n    wrappingWidth: 700\n---\n"  # the rows are wrapped already
_SHAPES = {"away": ("[[", "]]"), "stub": (">", "]"), "choice": ("{{", "}}")}
_BORDERS = {"entry": ",stroke-width:3px", "unreachable": ",stroke-dasharray:5 4"}


def write_mermaid(diagram: Diagram) -> str:
    lines = [f"n{at}{_box(box)}" for at, box in enumerate(diagram.boxes)]
    lines += (f"n{link.tail} {_arrow(link)} n{link.head}" for link in diagram.links)
    for look in sorted(set(map(look_of, diagram.boxes))):
        border, fill = BOX_COLOURS[look]
        lines.append(f"classDef is_{look} fill:{fill},stroke:{border},color:{INK}{_BORDERS.get(look, '')}")
    return f"{_SETTINGS}flowchart {'LR' if diagram.is_sideways else 'TD'}\n" + "".join(f"  {line}\n" for line in lines)


def _plain(text: str) -> str:
    return _SPECIAL.sub(lambda found: f"#{ord(found[0])};", text)


def _lines(rows: Iterable[Row]) -> list[str]:
    return [
        _plain(f"{line}  {text}" if line else f"{text}:" if kind == "speaker" else text)
        for kind, text, line, *_ in rows
    ]


def _box(box: Box) -> str:
    opening, closing = _SHAPES.get(look_of(box), ("(", ")"))
    heading = f"<b>{_plain(box.title)}</b> {_plain(box.tags)}".rstrip()
    return f'{opening}"{"<br>".join([heading, *_lines(box.rows)])}"{closing}:::is_{look_of(box)}'


def _arrow(link: Link) -> str:
    arrow = "-.->" if "loop" in link.marks or "call" in link.marks else "==>" if "option" in link.marks else "-->"
    return f'{arrow}|"{"<br>".join(_lines(link.rows))}"|' if link.rows else arrow
