"""Names the nodes of a ported graph after what they do, their source lines and the calls that they are inlined in."""

from ...graph import ir
from ...names import UniqueNames, id_part
from ...sidecar import PORTED_ENTRY
from ..form.blocks import Block, Branch, Menu, Region, Return, Roll, TailCall, Terminator
from ..form.cfg import ControlFlowGraph
from ..form.operations import BoundCall

_ROOM = 108  # of a node id's 128 characters, for the calls that it is inlined in
_KINDS: dict[type[Terminator], str] = {Menu: "menu", Roll: "roll", Branch: "if"}


class NodeNames:
    """A block that only makes a tail call gets no node: edges lead straight to the callee."""

    def __init__(self, cfg: ControlFlowGraph) -> None:
        self._cfg, self._loop_heads, self._unique = cfg, cfg.loop_heads(), UniqueNames()
        self._by_button: dict[Block, str] = {}
        self.prefixes: dict[Region | None, str] = {None: ""}
        self.of: dict[Block, str] = {}
        in_degrees, exits = cfg.in_degrees(), cfg.region_exits()
        for block in cfg.blocks:
            if region := block.starts:
                self._name_region(region)
            if type(block.terminator) is Menu:
                self._by_button |= {to: name for to, name in self._button_names(block) if in_degrees[to] == 1}
            if type(block.terminator) is not TailCall or block.ops or region or block in exits or block is cfg.entry:
                self.of[block] = self._unique.claim(self.prefixes[block.region] + self._wanted(block))

    def _name_region(self, region: Region) -> None:
        outer = self.prefixes[region.parent]
        stem = outer + id_part(region.name)[: min(32, (_ROOM - len(outer)) // 2)]
        number = self._unique.claim(f"{stem}/").rpartition("/")[2].removeprefix("-") or 1
        self.prefixes[region] = f"{stem}~{number}/"

    def _button_names(self, block: Block) -> list[tuple[Block, str]]:
        menu, room = block.ops[-1], min(28, _ROOM + 10 - len(self.prefixes[block.region]))
        assert type(menu) is BoundCall
        buttons = zip(block.targets, menu.buttons, strict=True)
        return [(target, ir.slug(text, room)) for target, text in buttons if isinstance(text, str)]

    def _wanted(self, block: Block) -> str:
        if block is self._cfg.entry or block.starts:
            return PORTED_ENTRY
        if not block.ops and type(block.terminator) is Return:
            return "end"
        kind = "loop" if block in self._loop_heads else _KINDS.get(type(block.terminator), "do")
        return self._by_button.get(block) or (f"{kind}-{block.line}" if block.line else kind)
