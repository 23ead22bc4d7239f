"""A function as its script has it, with nothing ported or inlined: its Papyrus source, and its plain CFG."""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from ....middle.bytecode.cfg import basic_blocks
from ....middle.bytecode.script import Function, Site
from ....middle.decompile.flow import Block, statement_flow
from ....middle.decompile.simplify import without_idle_blocks
from ....middle.decompile.tree import NOWHERE, Expression, Operation, parts
from ....middle.digraphs import reachable_from
from ...psc.body import BodyPrinter
from ...psc.script import ScriptPrinter
from ..annotated import AnnotatedGraph
from .diagram import CODE_CELLS, Box, Destination, Diagram, Link, Mark, Row, clip, wrap

PLAIN = "@"  # starts the name of a box of the plain CFG, where the graph has nodes of its own

_MAX_ROWS = 150
_CONDITION_CELLS = 60


class SourceLine(NamedTuple):
    text: str
    positions: list[int]  # of its instructions, the last of them first


class ScriptFlow:
    def __init__(self, item: AnnotatedGraph, printer: ScriptPrinter, site: Site, function: Function) -> None:
        self.item, self.code = item, function.code
        body = BodyPrinter(function, printer.members, printer.warn)
        self.expressions = body.expressions
        self.source = [
            SourceLine(text, _positions(line.at, line.expression))
            for line in printer.lines(site, function, body)
            for text in line.text.split("\n")
        ]
        self._lines = {at: number for number, line in enumerate(self.source, 1) for at in line.positions}
        self.flow = flow = without_idle_blocks(statement_flow(function.code, self.expressions.scope))
        # The end needs a box only where a branch leads straight to it.
        has_end = flow.entry is flow.end or any(each.condition is not None for each in flow.graph.pred[flow.end])
        self.blocks = [block for block in dict.fromkeys([flow.entry, *flow.graph]) if has_end or block is not flow.end]
        self.names = self._names()

    def _names(self) -> dict[Block, str]:
        """An exact graph's own names, so that a box and its node have one address."""
        names = {cut.start: f"{PLAIN}b{number}" for number, cut in enumerate(basic_blocks(self.code))}
        if not self.item.status:
            names |= {positions[0]: node for node, positions in self.item.origins.items() if positions}
        return {block: f"{PLAIN}end" if block is self.flow.end else names[block.start] for block in self.blocks}

    def origins(self) -> dict[str, list[int]]:
        """The positions of each box's instructions."""
        homes = {block.start: name for block, name in self.names.items()}
        starts, origins = sorted(homes), defaultdict(list)
        for position in range(len(self.code)):
            origins[homes[starts[max(0, bisect_right(starts, position) - 1)]]].append(position)
        return origins

    def diagram(self) -> Diagram:
        flow, diagram = self.flow, Diagram(clip(self.item.title, 120))
        reached = reachable_from(flow.graph, [flow.entry])
        boxes = {block: diagram.add(self._box(block, block in reached)) for block in self.blocks}
        for block in self.blocks:
            labels: list[tuple[Row, ...]] = [()]
            if block.condition is not None:
                rows = wrap("condition", self.expressions.condition(block.condition), _CONDITION_CELLS)
                labels = [(*(self._located(row, block.at) for row in rows),), (Row("condition", "else"),)]
            ways = zip(block.targets, labels, strict=False)
            diagram.links += (Link(boxes[block], boxes[target], label) for target, label in ways if target in boxes)
        return diagram

    def _box(self, block: Block, is_reached: bool) -> Box:
        shown = block.statements[: _MAX_ROWS - (len(block.statements) > _MAX_ROWS)]
        rows = [
            self._located(Row("code", clip(self.expressions.statement(each), CODE_CELLS)), each.at) for each in shown
        ]
        if len(shown) < len(block.statements):
            rows.append(Row("note", f"… {len(block.statements) - len(shown):,} more"))
        facts: dict[Mark, bool] = {
            "entry": block is self.flow.entry,
            "end": block.condition is None and not any(target in self.names for target in block.targets),
            "unreachable": not is_reached,
        }
        name = self.names[block]
        place = Destination(self.item.graph["id"], name)
        return Box(name.removeprefix(PLAIN), place, rows=rows, marks=[mark for mark in facts if facts[mark]])

    def _located(self, row: Row, at: int) -> Row:
        line = self.code[at].line
        return row._replace(line="" if line is None else str(line), listed=self._lines.get(at, 0))


def script_flow(item: AnnotatedGraph) -> ScriptFlow | None:
    """None for a graph that is not a whole function's, or whose edits Papyrus cannot say."""
    if item.printer and item.site and item.function and item.function.code and item.is_whole:
        return ScriptFlow(item, item.printer, item.site, item.function)
    return None


def _positions(at: int, expression: Expression | None) -> list[int]:
    inner = (part.at for part in parts(expression) if isinstance(part, Operation)) if expression else ()
    return [position for position in dict.fromkeys([at, *inner]) if position != NOWHERE]
