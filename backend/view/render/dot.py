"""Writes a diagram in Graphviz's DOT language."""

import math
from collections.abc import Callable, Iterable
from html import escape

import networkx as nx

from ..diagrams.diagram import PROSE, Box, Diagram, Link, Row

_MANY_BOXES = 100
_MAX_COLUMNS = 6
_PIN_WEIGHT = 20
_SANS = "Arial,Liberation Sans,sans-serif"
_MONO = "Consolas,DejaVu Sans Mono,monospace"
INK, FAINT, LINE = "#22262e", "#667085", "#8a93a3"
GREEN, VIOLET, RED, BLUE, AMBER = "#1a7f4b", "#6941c6", "#b42318", "#175cd3", "#a15c07"
# A box's border and fill, by its first mark.
BOX_COLOURS = {
    "entry": (GREEN, "#eefaf2"),
    "choice": (VIOLET, "#f6f2ff"),
    "end": (INK, "#f4f5f7"),
    "required": (RED, "#fff5f3"),
    "unreachable": (LINE, "#f4f5f7"),
    "missing": (RED, "#fff5f3"),
    "away": (BLUE, "#eef5ff"),
    "stub": (LINE, "#f4f5f7"),
    "node": ("#b4bbc7", "#ffffff"),
}
_ROW_STYLES = {
    "speaker": (AMBER, "b"),
    "prompt": (INK, "b"),
    "option": (VIOLET, ""),
    "core": (BLUE, ""),
    "direction": (FAINT, ""),
    "optional": (FAINT, ""),
    "required": (RED, "b"),
    "note": (FAINT, "i"),
    "is-core": (GREEN, ""),
    "is-plays": (BLUE, ""),
    "is-provider": (RED, ""),
}
_LINK_STYLES = {
    "option": f'color="{VIOLET}" penwidth=1.8',
    "weighted": f'color="{AMBER}" style=dotted penwidth=1.8',
    "once": "dir=both arrowtail=odot",
    "loop": "style=dashed",
    "away": "arrowhead=veevee",
    "call": "style=dashed arrowhead=empty",
}


def write_dot(diagram: Diagram) -> str:
    heading = [_font(diagram.title, INK, 15, style="b"), *[_font(diagram.note, RED, 12)] * bool(diagram.note)]
    settings = [
        f'graph [label=<{"<br/>".join(heading)}<br/> > labelloc=t labeljust=l fontname="{_SANS}" pad=0.3]',
        f'node [shape=box style="rounded,filled" margin="0.14,0.07" height=0.3 penwidth=1.2 fontname="{_SANS}"]',
        f'edge [color="{LINE}" penwidth=1.2 arrowsize=0.75 fontname="{_SANS}"]',
    ]
    return dot_source(diagram, settings, [*map(_box_attributes, diagram.boxes)], _link_attributes, _label_attributes)


def dot_source(
    diagram: Diagram,
    settings: list[str],
    of_boxes: list[str],
    of_link: Callable[[Link], str],
    of_label: Callable[[Link], str],
) -> str:
    """Boxes are named by position, so that a user's text is only ever in a label.

    dot sets an edge's label anywhere along it. So a pinned label is a node, on a heavy edge from the link's tail.
    """
    shape = "rankdir=LR ranksep=0.6 nodesep=0.18" if diagram.is_sideways else "ranksep=0.36 nodesep=0.36"
    effort = 4 if len(diagram.boxes) > _MANY_BOXES else 50  # at straightening edges
    lines = [f"graph [{shape} nslimit={effort}]", *settings]
    groups = {} if diagram.is_map else _spine_groups(diagram)
    # In the order of their links, so that options read from left to right where no crossing comes of it.
    linked = dict.fromkeys([0, *(link.head for link in diagram.links), *range(len(diagram.boxes))])
    order, rows = _map_order(diagram) if diagram.is_map else (list(linked), [])
    for at in order:
        group = f" group={groups[at]}" if at in groups else ""
        lines.append(f"n{at} [{of_boxes[at]}{group}]")
    for at, link in enumerate(diagram.links):
        if link.is_pinned:
            lead = of_link(link._replace(rows=()))
            onward = of_link(link._replace(rows=(), marks=tuple(mark for mark in link.marks if mark != "once")))
            lines += [
                f"label{at} [{of_label(link)}]",
                f"n{link.tail} -> label{at} [id=lead{at} {lead} arrowhead=none weight={_PIN_WEIGHT}]",
                f"label{at} -> n{link.head} [id={at} {onward}]",
            ]
        else:
            lines.append(f"n{link.tail} -> n{link.head} [id={at} {of_link(link)}]")
    lines += (" -> ".join(f"n{at}" for at in row) + " [style=invis]" for row in rows if len(row) > 1)
    return "digraph flow {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _spine_groups(diagram: Diagram) -> dict[int, int]:
    """For each box on a spine, the spine's first box. dot sets the boxes of a group in a line."""
    spines: nx.DiGraph[int] = nx.DiGraph()
    spines.add_edges_from((link.tail, link.head) for link in diagram.links if link.is_spine)
    firsts = (box for box in spines if not spines.pred[box])
    return {box: first for first in firsts for box in nx.dfs_preorder_nodes(spines, first)}


def _map_order(diagram: Diagram) -> tuple[list[int], list[list[int]]]:
    """The order in which to declare a map's boxes, and the rows in which to set those without links.

    Left to right, dot stacks the unconnected parts upwards. So the largest, declared last, comes out on top.
    """
    linked: nx.Graph[int] = nx.Graph((link.tail, link.head) for link in diagram.links)
    loose = [at for at in range(len(diagram.boxes)) if at not in linked]
    width = min(_MAX_COLUMNS, math.isqrt(len(diagram.boxes) // 2) + 1)
    rows = [loose[at : at + width] for at in range(0, len(loose), width)]
    parts = sorted(map(sorted, nx.connected_components(linked)), key=len)
    return [at for part in (*reversed(rows), *parts) for at in part], rows


def look_of(box: Box) -> str:
    """Its key in BOX_COLOURS."""
    if box.kind == "stub":
        return box.kind
    return "unreachable" if "unreachable" in box.marks else box.marks[0] if box.marks else box.kind


def _font(text: str, colour: str, size: int, face: str = "", style: str = "") -> str:
    # Even in an HTML label, Graphviz reads \N and its like as the names of things.
    text = escape(text, quote=False).replace("\\", "\\\\") or " "
    face = face and f' face="{face}"'
    return f'<font color="{colour}" point-size="{size}"{face}>{f"<{style}>{text}</{style}>" if style else text}</font>'


def _row_cells(rows: Iterable[Row]) -> Iterable[str]:
    previous = ""
    for kind, text, line, *_ in rows:
        colour, style = _ROW_STYLES.get(kind, (INK, ""))
        cell = _font(text, colour, 12, style=style) if kind in PROSE else _font(text, colour, 10, _MONO, style)
        yield (_font(f"{line if line != previous else '':>{len(line)}}  ", FAINT, 10, _MONO) if line else "") + cell
        previous = line


def _table(cells: Iterable[str], padding: int = 1) -> str:
    rows = "".join(f'<tr><td align="left">{cell}</td></tr>' for cell in cells)
    return f'<<table border="0" cellspacing="0" cellpadding="{padding}">{rows}</table>>'


def _box_attributes(box: Box) -> str:
    border, fill = BOX_COLOURS[look_of(box)]
    title = _font(box.title, BLUE if box.kind == "away" else FAINT if box.place.node else INK, 11, style="b")
    heading = title + (_font(f"   {box.tags}", border, 10) if box.marks else "")
    attributes = [f"label={_table([heading, *_row_cells(box.rows)])}", f'color="{border}" fillcolor="{fill}"']
    if box.kind != "node":
        attributes.append('margin="0.1,0.03"')
    if box.kind == "away":
        attributes.append("shape=component style=filled")
    if "entry" in box.marks:
        attributes.append("penwidth=2.4")
    if "end" in box.marks and box.kind == "node":
        attributes.append("peripheries=2")
    if "unreachable" in box.marks:
        attributes.append('style="rounded,filled,dashed"')
    return " ".join(attributes)


def _label_attributes(link: Link) -> str:
    return f'label={_table(_row_cells(link.rows))} color="{VIOLET}" style=rounded margin="0.08,0.03"'


def _link_attributes(link: Link) -> str:
    label = [f"label={_table(f' {cell}' for cell in _row_cells(link.rows))}"] if link.rows else []
    return " ".join([*label, *(_LINK_STYLES[mark] for mark in link.marks)])
