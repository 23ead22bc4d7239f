"""Pass 3: a call within the script becomes an edge if it is a tail call, and otherwise a copy of its callee.

The caller has been folded around the call, knowing nothing of what it does. So the copy can be swapped for the call
again when the graph is compiled back, whatever has become of the callee.
"""

from collections import Counter
from dataclasses import dataclass, field, replace

from ...bytecode import opcodes as ops
from ...bytecode.script import METHOD, STATE_EVENTS, Function, Site
from ...bytecode.values import Value
from ..analysis.needs import Needs
from ..calls.classify import call_parts
from ..form.cfg import Block, Flow, Op, Operand, Region, Test, Var, flag_change
from ..pipeline import Entry, Setting, has_own_calls, simplify
from .build import written_by

MAX_INLINED = 4000  # instructions copied into one graph
MAX_SILENT = 1000  # those of them in functions that show nothing
MAX_IF_BLOCKED = 400  # where the graph will need a provider anyway, only lines and menus are worth copying
_COST_OF_A_COPY = 10
MAX_DEPTH = 5  # of calls within inlined calls; their names all go into a node's id
MAX_CHAIN = 30  # of those and tail calls together
MAX_SPECIALISED = 8  # copies of one function, for different arguments, in one inlined call


_Versions = dict[str, tuple[Site, Function]]


@dataclass
class _Context:
    region: Region | None
    exit: Block | None  # None where a return is the graph's own
    active: tuple[str, ...]
    reserved: set[str]
    depth: int = 0
    # Tail calls share their caller's exit, so in one region they can share their copies too, and recursion is a loop.
    copies: dict[object, Block] = field(default_factory=dict)
    counts: Counter[Site] = field(default_factory=Counter)


class Inliner:
    def __init__(self, setting: Setting, site: Site, params: list[Var]) -> None:
        self.setting, self.site, self.params = setting, site, params
        self.scope, self.summary = setting.graph.scope, setting.summary
        self.budget, self.silent_budget = MAX_INLINED, MAX_SILENT
        self._written: dict[Site, set[str]] = {}

    def run(self, flow: Flow) -> None:
        if has_own_calls(flow):
            self._expand(flow, _Context(None, None, (self.site.name.lower(),), set()))
            flow.reorder()

    def _is_blocking(self, op: Op) -> bool:
        if op.kind == "own":
            return op.is_required and not self._is_worth_copying(op)
        return op.is_required and not (op.test or flag_change(op))

    def _is_worth_copying(self, op: Op) -> bool:
        """A copy is of no use if skipping the call loses nothing, or if it would need a provider all the same."""
        name, kind, args = call_parts(op)
        summaries = [self.summary(site) for site, _ in self.scope.versions[name.lower(), kind].values()]
        if op.uninlined == "helper" and not op.is_required:
            return any(summary.has_steps for summary in summaries)
        known = {at for at, arg in enumerate(args) if isinstance(arg, Value) or arg.is_fixed or arg.scope == "query"}
        return any(s.shows for s in summaries) or all(
            s.is_clean or (s.blocking and s.blocking <= known) for s in summaries
        )

    def _expand(self, flow: Flow, context: _Context) -> None:
        calling = dict.fromkeys([block for block in flow.blocks for op in block.ops if op.kind == "own"])
        calls = {block: _own_calls(flow, block) for block in calling}
        if calls:
            Needs(flow, only_marks=True)  # to learn whose results matter
            if not context.region and any(self._is_blocking(op) for block in flow.blocks for op in block.ops):
                self.budget, self.silent_budget = MAX_IF_BLOCKED, 0
        for block in flow.blocks:
            block.region = context.region
            if not block.targets and context.exit:
                block.go(context.exit)
            if not (found := calls.get(block)):
                continue
            ending, waiting, block.ops = Block(), block.ops, []
            ending.take_exit(block)
            for op in waiting:
                if op not in found:
                    block.ops.append(op)
                    continue
                queries, is_tail = found[op]
                following = None if is_tail else block.beside()
                inner = replace(context, reserved=context.reserved | queries) if queries else context
                if not self._replace(op, block, following, inner):
                    op.kind = op.uninlined
                    block.ops.append(op)
                elif following is None:
                    break
                else:
                    block, following.line = following, op.line
            else:
                block.take_exit(ending)

    def _replace(self, op: Op, block: Block, following: Block | None, context: _Context) -> bool:
        """Ends the block with the call's stand-in, if there can be one."""
        name, kind, args = call_parts(op)
        versions = self.scope.versions[name.lower(), kind]
        is_overridden = kind == METHOD and any(name.lower() in ancestor.in_states for ancestor in self.scope.ancestors)
        if is_overridden or any(self.summary(site).stays_exact for site, _ in versions.values()):
            return False
        if any(len(function.params) != len(args) for _, function in versions.values()):
            return False
        can_leave = following is None and context.exit is None and kind == METHOD and "" in versions
        if can_leave:
            is_own = name.lower() == self.site.name.lower()
            is_better = not args or (is_own and not context.region) or self.summary(versions[""][0]).is_clean
            if is_better and self._edge(op, block, *versions[""], args):
                return True
        if self._is_worth_copying(op) and (entry := self._inline(op, versions, following, context)):
            block.go(entry)
            return True
        is_skippable = op.uninlined == "helper" and not op.is_required
        return can_leave and not is_skippable and self._edge(op, block, *versions[""], args)

    def _inline(self, op: Op, versions: _Versions, following: Block | None, context: _Context) -> Block | None:
        name, _, args = call_parts(op)
        if following is None and context.region:
            return self._enter(op, versions, args, context)
        if name.lower() in context.active or context.depth >= MAX_DEPTH:
            return None
        region = Region(op, name, context.region, Block(line=op.line), following)
        inner = _Context(region, following, context.active, context.reserved, context.depth + 1)
        if (entry := self._enter(op, versions, args, inner)) is None:
            return None
        region.entry.ops.append(op.like(ops.NOP, None, *op.args, kind="enter"))
        region.entry.region = region.entry.starts = region
        region.entry.go(entry)
        return region.entry

    def _edge(self, op: Op, block: Block, site: Site, function: Function, args: list[Operand]) -> bool:
        """Flags carry the arguments, so an object can be passed only to the function itself, whose frame goes on."""
        if site not in self.scope.graph_ids:
            return False
        params, result = self.scope.signature(site, function)
        is_own = site.name.lower() == self.site.name.lower() and self.site.kind == METHOD
        if is_own and len(self.params) == len(params):
            params = self.params
            if not all(p.is_scalar or arg is p or asked for p, arg, asked in zip(params, args, op.asked, strict=True)):
                return False
        elif not all(p.is_scalar and isinstance(arg, Value) for p, arg in zip(params, args, strict=True)):
            return False
        if op.dest and op.dest.scope == "result" and (result is None or result.type.lower() != op.dest.type.lower()):
            return False
        copies = self._pass(op, list(zip(params, args, strict=True)))
        if copies is None:
            return False
        block.ops += copies
        block.leave_for(site, params)
        return True

    def _pass(self, op: Op, pairs: list[tuple[Var, Operand]]) -> list[Op] | None:
        """None if an argument is a parameter that an earlier one has just overwritten."""
        copies: list[Op] = []
        for param, arg in pairs:
            if any(copy.dest is arg for copy in copies):
                return None
            if arg is not param:
                copies.append(
                    op.like(ops.ASSIGN, param, self.scope.typed(arg, param) if isinstance(arg, Value) else arg)
                )
                if type(arg) is Var and arg.type == param.type == "Bool":
                    copies[-1].test = Test(arg, "eq", True)
        return copies

    def _enter(self, op: Op, versions: _Versions, args: list[Operand], context: _Context) -> Block | None:
        """The way into a copy of the callee, through a test of the state if it has several versions."""
        if len(context.active) >= MAX_CHAIN:
            return None
        name = call_parts(op)[0]
        entries = {}
        for state, (site, function) in versions.items():
            if (entry := self._copy(op, site, function, args, context)) is None:
                return None
            entries[state] = entry
        if "" not in entries:
            inherited = entries[""] = Block(region=context.region, targets=[context.exit] if context.exit else [])
            if not (name.lower() in STATE_EVENTS and self.scope.ignores_state_event(name)):
                inherited.ops.append(replace(op, kind=self.scope.kind_of_call(self.scope.object.parent, name, METHOD)))
        return by_state(self.scope.state, versions, entries, context.region) if len(entries) > 1 else entries[""]

    def _copy(self, op: Op, site: Site, function: Function, args: list[Operand], context: _Context) -> Block | None:
        own = self.setting.graph.inlined(site, function)
        params = [own[param.name.lower()] for param in function.params]
        if site not in self._written:
            self._written[site] = {str(value.data).lower() for value in written_by(function)} if args else set()
        written = self._written[site]
        is_generic = context.counts[site] >= MAX_SPECIALISED
        fixed: list[Operand | None] = [
            arg if not is_generic and _can_stand_in(arg, var, param.name.lower() in written) else None
            for arg, var, param in zip(args, params, function.params, strict=True)
        ]
        copies = self._pass(
            op, [(var, arg) for var, arg, given in zip(params, args, fixed, strict=True) if given is None]
        )
        key = (site, *fixed, op.asked)
        cost = len(function.code) + _COST_OF_A_COPY
        is_silent = not (self.summary(site).shows or site.name.lower() == "gotostate")
        if copies is None or (key not in context.copies and cost > (self.silent_budget if is_silent else self.budget)):
            return None
        if key not in context.copies:
            self.budget -= cost
            self.silent_budget -= cost * is_silent
            context.counts[site] += 1
            entry = context.copies[key] = Block(region=context.region)
            variables = own | {
                p.name.lower(): arg for p, arg in zip(function.params, fixed, strict=True) if type(arg) is Var
            }
            constants = {var: arg for var, arg in zip(params, fixed, strict=True) if isinstance(arg, Value)}
            asked = [
                variables[p.name.lower()] for p, is_asked in zip(function.params, op.asked, strict=True) if is_asked
            ]
            result = op.dest if op.is_read else None
            flow = simplify(function, Entry(variables, result, constants, asked, context.reserved, op), self.setting)
            entry.go(flow.entry)
            self._expand(flow, replace(context, active=(*context.active, site.name.lower())))
        return Block(copies, [context.copies[key]], region=context.region, line=op.line)


def by_state(state: Var, versions: _Versions, entries: dict[str, Block], region: Region | None = None) -> Block:
    named = [key for key in entries if key]
    block = Block(targets=[*(entries[key] for key in named), entries[""]], region=region)
    block.conds = [*(Test(state, "eq", versions[key][0].state) for key in named), None]
    return block


def _can_stand_in(arg: Operand, param: Var, is_written: bool) -> bool:
    """Whether the callee can use the argument itself, so that nothing has to be copied."""
    if isinstance(arg, Value):
        return True
    is_steady = arg.is_fixed or (arg.is_local and arg.owner != param.owner and arg.scope != "sink")
    return is_steady and not is_written and arg.type.lower() == param.type.lower()


def _own_calls(flow: Flow, block: Block) -> dict[Op, tuple[set[str], bool]]:
    """For each call: the queries whose answers it must not overwrite, and whether it is a tail call."""
    found = {}
    queries = {var for var in flow.live_after(block) if var.scope == "query"}
    ends = not block.targets or (len(block.targets) == 1 and not (block.targets[0].ops or block.targets[0].targets))
    for op in reversed(block.ops):
        if op.dest:
            queries.discard(op.dest)
        for arg in (*op.args, op.test.var) if op.test else op.args:
            if type(arg) is Var and arg.scope == "query":
                queries.add(arg)
        if op.kind == "own":
            is_passed_on = op.dest is flow.result if flow.result else not op.is_read
            found[op] = ({var.title for var in queries}, ends and op is block.ops[-1] and is_passed_on)
    return found
