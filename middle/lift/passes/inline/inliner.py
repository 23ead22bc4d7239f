"""A call within the script becomes an edge if it is a tail call, and otherwise a copy of its callee.

The caller has been simplified around the call, knowing nothing of what it does. So the copy can be swapped for the call
again when the graph is compiled back, whatever has become of the callee.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ....bytecode import opcodes as ops
from ....bytecode.script import METHOD, STATE_EVENTS, Function, Site
from ....bytecode.values import Value
from ...analysis.answers import writes_any
from ...analysis.call_sites import CallSite
from ...calls.classify import call_parts
from ...form.blocks import Block, Region, TailCall, jump
from ...form.operations import EnterInlined, Op, OwnCall
from ...form.variables import Operand
from ...program.scope import Versions
from ...unit import Arguments, Unit
from ..dispatch import branch_on_state
from .arguments import assign_arguments, known_arguments
from .callees import copy_callee
from .policy import MAX_CHAIN, MAX_DEPTH, MAX_SPECIALISED, Policy


@dataclass
class _Frame:
    """Where copied code goes: in the graph's own function, or in one inlined call."""

    region: Region | None
    active: tuple[str, ...]  # the functions that it is within
    live_queries: frozenset[str] = frozenset()
    depth: int = 0
    # Tail calls share their caller's exit, so in one region they can share their copies too, and recursion is a loop.
    copies: dict[object, Block] = field(default_factory=dict)
    counts: Counter[Site] = field(default_factory=Counter)

    @property
    def exit(self) -> Block | None:
        """None where a return is the graph's own."""
        return self.region.exit if self.region else None


class _Call(NamedTuple):
    op: OwnCall
    name: str
    args: list[Operand]
    versions: Versions
    is_method: bool
    is_required: bool


def inline_calls(unit: Unit) -> None:
    _Inliner(unit).expand(unit.cfg.blocks, unit.call_sites.of, _Frame(None, (unit.site.name.lower(),)))


class _Inliner:
    def __init__(self, unit: Unit) -> None:
        self.unit, self.cfg, self.scope, self.policy = unit, unit.cfg, unit.scope, Policy(unit)
        # On the way back, such a local would hide the variable from a callee's code.
        self.hides_member = not self.scope.outline.variables.keys().isdisjoint(unit.variables)

    def expand(self, blocks: list[Block], sites: Mapping[Op, CallSite], frame: _Frame) -> None:
        """Puts one function's blocks in the frame, and replaces their calls."""
        for block in blocks:
            block.region = frame.region
            if not block.targets and frame.exit:
                self.cfg.end(block, jump(frame.exit))
            if not sites.keys().isdisjoint(block.ops):
                self._expand_block(block, sites, frame)

    def _expand_block(self, block: Block, sites: Mapping[Op, CallSite], frame: _Frame) -> None:
        terminator, operations, block.ops = block.terminator, block.ops, []
        for op in operations:
            if type(op) is not OwnCall:
                block.ops.append(op)
                continue
            place = sites[op]
            following = None if place.is_tail else Block(region=block.region, line=op.line)
            live_queries = frame.live_queries | place.live_queries
            at_call = frame if live_queries == frame.live_queries else replace(frame, live_queries=live_queries)
            if not self._replace(self._describe(op, place), block, following, at_call):
                block.ops.append(op.not_inlined())
            elif following is None:
                return
            else:
                block = following
        self.cfg.end(block, terminator)

    def _describe(self, op: OwnCall, place: CallSite) -> _Call:
        name, kind, args = call_parts(op)
        return _Call(op, name, args, self.scope.versions[name.lower(), kind], kind == METHOD, place.is_required)

    def _replace(self, call: _Call, block: Block, following: Block | None, frame: _Frame) -> bool:
        """Ends the block with the call's stand-in, if there can be one. `following` is None after a tail call."""
        if not self._is_replaceable(call):
            return False
        can_leave = following is None and frame.exit is None and call.is_method and "" in call.versions
        if can_leave and self._prefers_edge(call, frame) and self._leave(call, block):
            return True
        if self.policy.is_worth_copying(call.op, call.is_required) and (entry := self._inline(call, following, frame)):
            self.cfg.end(block, jump(entry))
            return True
        is_skippable = call.op.is_helper and not call.is_required
        return can_leave and not is_skippable and self._leave(call, block)

    def _is_replaceable(self, call: _Call) -> bool:
        is_overridden = call.is_method and any(call.name.lower() in item.in_states for item in self.scope.ancestors)
        return not (self.hides_member or is_overridden) and all(
            len(function.params) == len(call.args) and not self.unit.summaries[site].stays_exact
            for site, function in call.versions.values()
        )

    def _prefers_edge(self, call: _Call, frame: _Frame) -> bool:
        """Whether a copy would gain nothing from knowing the arguments."""
        is_recursive = call.name.lower() == self.unit.site.name.lower() and not frame.region
        return not call.args or is_recursive or self.unit.summaries[call.versions[""][0]].is_clean

    def _leave(self, call: _Call, block: Block) -> bool:
        """Ends the block with an edge to the callee's own graph, if flags can carry the arguments there."""
        (site, function), unit, dest = call.versions[""], self.unit, call.op.dest
        if site not in self.scope.graph_ids:
            return False
        params, result = self.scope.signature(site, function)
        is_recursive = site.name.lower() == unit.site.name.lower() and unit.site.kind == METHOD
        if is_recursive and len(unit.params) == len(params):
            params = unit.params  # the frame goes on, so an object can stay where it is
            passed = zip(params, call.args, call.op.opaque_args, strict=True)
            can_pass = all(param.is_scalar or arg is param or is_opaque for param, arg, is_opaque in passed)
        else:
            can_pass = all(param.is_scalar for param in params) and all(isinstance(arg, Value) for arg in call.args)
            # Only in a copy can it be seen whether a flag would have to hold two answers.
            asks = unit.summaries[site].asks
            can_pass &= not (asks and writes_any((op for b in self.cfg.graph for op in b.ops), asks))
        is_returned = dest is not None and dest.storage == "result"
        if not can_pass or (dest and is_returned and not (result and result.type.lower() == dest.type.lower())):
            return False
        if (assignments := assign_arguments(call.op, zip(params, call.args, strict=True), self.scope)) is None:
            return False
        block.ops += assignments
        self.cfg.end(block, TailCall(callee=site, params=tuple(params)))
        return True

    def _inline(self, call: _Call, following: Block | None, frame: _Frame) -> Block | None:
        """The entry of the inlined call: of a new region, unless it is a tail call within one."""
        if following is None and frame.region:
            return self._dispatch(call, frame)
        if call.name.lower() in frame.active or frame.depth >= MAX_DEPTH:
            return None
        op = call.op
        entry = Block([EnterInlined(ops.NOP, None, op.args[:], op.line, op.origin)], line=op.line)
        entry.region = entry.starts = Region(op, call.name, frame.region, entry, following)
        body = self._dispatch(call, _Frame(entry.region, frame.active, frame.live_queries, frame.depth + 1))
        if body is None:
            return None
        self.cfg.end(entry, jump(body))
        return entry

    def _dispatch(self, call: _Call, frame: _Frame) -> Block | None:
        """The way into a copy of the callee, through a test of the state if it has several versions."""
        if len(frame.active) >= MAX_CHAIN:
            return None
        entries = {}
        for state, (site, function) in call.versions.items():
            if (entry := self._enter(call, site, function, frame)) is None:
                return None
            entries[state] = entry
        if "" not in entries:
            entries[""] = self._inherited(call, frame)
        if len(entries) == 1:
            return entries[""]
        self.cfg.end(test := Block(region=frame.region), branch_on_state(self.scope.state, call.versions, entries))
        return test

    def _inherited(self, call: _Call, frame: _Frame) -> Block:
        """For the states in which the script has no version of its own."""
        block = Block(region=frame.region)
        if not (call.name.lower() in STATE_EVENTS and self.scope.ignores_state_event(call.name)):
            block.ops.append(call.op.recast(self.scope.call_class(self.scope.object.parent, call.name, METHOD)))
        if frame.exit:
            self.cfg.end(block, jump(frame.exit))
        return block

    def _enter(self, call: _Call, site: Site, function: Function, frame: _Frame) -> Block | None:
        """A block that assigns one version's parameters, and leads to its copy."""
        declared = self.unit.locals.inlined(site, function)
        params = [declared[param.name.lower()] for param in function.params]
        can_specialise = frame.counts[site] < MAX_SPECIALISED
        known = known_arguments(function, params, call.args) if can_specialise else (None,) * len(params)
        unknown = [(param, arg) for param, arg, given in zip(params, call.args, known, strict=True) if given is None]
        if (assignments := assign_arguments(call.op, unknown, self.scope)) is None:
            return None
        arguments = Arguments(known, call.op.opaque_args, call.op.dest if call.op.is_read else None, frame.live_queries)
        if (copy := self._copy(call.op, site, function, arguments, frame)) is None:
            return None
        self.cfg.end(block := Block(assignments, frame.region, call.op.line), jump(copy))
        return block

    def _copy(self, call: Op, site: Site, function: Function, arguments: Arguments, frame: _Frame) -> Block | None:
        """The frame's copy for these arguments. None if it has none, and the budget allows none."""
        key = (site, arguments.known, arguments.opaque)
        if key not in frame.copies and self.policy.pay_for(site, function):
            blocks, sites = copy_callee(self.unit, call, site, function, arguments)
            frame.copies[key] = blocks[0]
            frame.counts[site] += 1
            if frame.region:
                frame.region.copied.append(site)
            self.expand(blocks, sites, replace(frame, active=(*frame.active, site.name.lower())))
        return frame.copies.get(key)
