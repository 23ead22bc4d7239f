"""Ports a script: each function through the passes, and then the graph of its starting values."""

from dataclasses import replace

from ..bytecode import opcodes as ops
from ..bytecode.script import METHOD, Function, Layout, Script, Site
from ..bytecode.semantics import default
from ..bytecode.values import NONE
from ..diagnostics import Diagnostic, Place, warning
from ..graph import core, ir
from ..graph.ir import Graph
from ..graph.pex_steps import StepMaker
from ..names import UniqueNames
from ..sidecar import FORMAT_VERSION, PORTED_ENTRY, GraphNote, Lifted, Sidecar, functions_with_code
from .analysis.needs import Needs, feeding_game
from .calls.classify import Summary
from .calls.messages import Messages
from .calls.outside import Outside
from .emit import Emitter, Flags
from .exact import add_exact_graphs, lift_exact
from .form.cfg import Block, Flow, Op, Var, flag_change
from .init_chain import INIT_SUFFIX, way_back
from .passes.build import Locals, is_portable
from .passes.fuse import fuse
from .passes.inline import Inliner, by_state
from .passes.polling import end_polling
from .pipeline import Entry, Setting, simplify, tidy
from .program.program import Program
from .program.scope import ScriptScope
from .report import Reporter, ScriptReport

_EXACT = Summary(is_clean=False, shows=False, has_steps=False, stays_exact=True)
_MAX_WAITING = 6  # functions whose porting waits for a callee's


def port_script(script: Script, program: Program, file: str, warnings: list[Diagnostic]) -> tuple[Lifted, ScriptReport]:
    if len(script.objects) != 1:
        message = f"the file holds {len(script.objects)} scripts, which no compiler makes, so it stays exact"
        warnings.append(warning("PORT_STAYS_EXACT", message, Place(file)))
        lifted = lift_exact(script, program.namespace)
        return lifted, Reporter(script, file).finish(lifted, warnings)
    porter = finished_porter(script, program, file)
    warnings += porter.warnings
    return porter.lifted, porter.reporter.finish(porter.lifted, warnings, porter.flags)


def finished_porter(script: Script, program: Program, file: str) -> "ScriptPorter":
    fractional: set[str] = set()
    while True:
        known = len(fractional)
        porter = ScriptPorter(script, ScriptScope(script.objects[0], program, fractional), file)
        porter.simplify_all()
        # A global that was taken for whole may have turned out to be given a fraction.
        if len(fractional) == known or not fractional & porter.scope.truncated:
            porter.emit_all()
            return porter


class ScriptPorter:
    def __init__(self, script: Script, scope: ScriptScope, file: str) -> None:
        self.scope, self.file, namespace = scope, file, scope.program.namespace
        self.flags, self.messages, self.maker = Flags(scope), Messages(Outside(scope)), StepMaker()
        self.reporter, self.warnings = Reporter(script, file), list[Diagnostic]()
        # The layout is the old code's, and would only be noise beside the new.
        self.lifted = Lifted(Sidecar(FORMAT_VERSION, "ported", namespace, replace(script, layout=Layout())), [], {})
        self.functions = list(functions_with_code(script, namespace))
        self.by_site = {note.site: (graph_id, note, function) for graph_id, note, function in self.functions}
        scope.graph_ids = {site: graph_id for site, (graph_id, _, _) in self.by_site.items()}
        self.summaries: dict[str, Summary] = {}
        self.pending: dict[str, tuple[Flow, Needs]] = {}  # ready but for what the whole script has to tell
        self.waiting = 0

    def simplify_all(self) -> None:
        self.lifted.sidecar.graphs = {graph_id: note for graph_id, note, _ in self.functions}
        exact = {note.site.name.lower() for _, note, function in self.functions if not is_portable(function)}
        for graph_id, note, function in self.functions:
            if note.site.name.lower() in exact:  # in all its states, since the graph of one leads to the others'
                message = f"{note.site} writes to something that is not a variable, so it stays exact"
                self.warnings.append(warning("PORT_STAYS_EXACT", message, Place(self.file)))
                types = {key: variable.type for key, variable in self.scope.outline.variables.items()}
                add_exact_graphs(self.lifted, graph_id, note, function, types, self.maker)
                self.summaries[graph_id] = _EXACT
        for graph_id, note, function in self.functions:
            self._port_once(graph_id, note, function)

    def emit_all(self) -> None:
        sidecar, idle = self.lifted.sidecar, self._idle_variables()
        for graph_id, note, _ in self.functions:
            if graph_id in self.pending:
                self._emit(graph_id, note, idle)
        for var, flag_note in list(self.scope.notes.items()):
            if flag_note.variable.lower() in self.scope.outline.variables:
                self.flags.id(var)
        sidecar.flags, sidecar.dropped = dict(sorted(self.flags.notes.items())), sorted(self.scope.dropped)
        if init := self._starting_values():
            sidecar.init = init["id"]
            self.lifted.graphs.append(init)

    def _summary(self, site: Site) -> Summary:
        if site not in self.by_site:
            return Summary(shows=False, has_steps=False)
        if self.waiting > _MAX_WAITING and self.by_site[site][0] not in self.summaries:
            return Summary()
        return self._port_once(*self.by_site[site])

    def _port_once(self, graph_id: str, note: GraphNote, function: Function) -> Summary:
        if graph_id not in self.summaries:
            self.summaries[graph_id] = Summary()  # for a function that calls itself
            self.waiting += 1
            self.summaries[graph_id] = self._port(graph_id, note, function)
            self.waiting -= 1
        return self.summaries[graph_id]

    def _port(self, graph_id: str, note: GraphNote, function: Function) -> Summary:
        scope, site = self.scope, note.site
        declared = [variable.name.lower() for variable in (*function.params, *function.locals)]
        taken = UniqueNames(*(name.removeprefix("::") for name in declared), "nonevar", "state", separator="_")
        graph = Locals(scope, graph_id.partition(":")[2], taken)
        setting = Setting(graph, self.messages, self._summary)
        params, result = scope.signature(site, function)
        variables = graph.own(function) | {var.name.lower(): var for var in params}
        objects = [var for var in params if var.is_object]

        flow = simplify(function, Entry(variables, result, {}, objects, set()), setting)
        if scope.outline.variables.keys().isdisjoint(declared):  # a local must not hide what a callee uses
            Inliner(setting, site, params).run(flow)
        self._dispatch_by_state(flow, site, params)
        tidy(flow, graph, is_final=True)
        end_polling(flow, graph)
        needs = Needs(flow)
        if needs.has_branched:
            tidy(flow, graph)
        self.pending[graph_id] = (flow, needs)
        return _summarise(flow, params)

    def _idle_variables(self) -> set[Var]:
        """The script's variables that feed the game, and nothing of its own logic."""
        logical = {var for _, needs in self.pending.values() for var in needs.logical}
        operations = [op for flow, _ in self.pending.values() for block in flow.blocks for op in block.ops]
        changed = {op.args[0] if op.kind == "store" else op.dest for op in operations if op.is_required}
        candidates = {var for var in changed - logical if type(var) is Var and var.scope == "member"}
        fed = {var for flow, _ in self.pending.values() for var in feeding_game(flow)} if candidates else set()
        return {var for var in candidates & fed if not self.scope.is_read_elsewhere(var)}

    def _emit(self, graph_id: str, note: GraphNote, idle: set[Var]) -> None:
        flow, needs = self.pending[graph_id]
        if idle and any(
            op.is_required and not idle.isdisjoint([op.dest, *op.args[:1]]) for block in flow.blocks for op in block.ops
        ):
            needs = Needs(flow, idle)
        for op, value in needs.presets.items():
            op.preset = op.preset or value
        fuse(flow)
        emitter = Emitter(flow, needs.logical, note, self.flags, self.maker)
        self.lifted.graphs.extend(emitter.run(graph_id))
        self.lifted.origins.update(emitter.origins)
        self.reporter.add(graph_id, emitter, needs.logical)

    def _dispatch_by_state(self, flow: Flow, site: Site, params: list[Var]) -> None:
        """Whoever plays a function's graph, or leads to it, gets the version for the current state."""
        versions = self.scope.versions[site.name.lower(), site.kind]
        if site.state or site.kind != METHOD or len(versions) == 1:
            return
        entries = {"": flow.entry}
        for state, (other, function) in versions.items():
            if state and function.code:
                entries[state] = Block()
                entries[state].leave_for(other, params)
            elif state:
                result = (
                    [Op("pure", ops.ASSIGN, flow.result, [self.scope.typed(NONE, flow.result)])] if flow.result else []
                )
                entries[state] = Block(result)
        flow.entry = by_state(self.scope.state, versions, entries)
        flow.reorder()

    def _starting_values(self) -> Graph | None:
        operations = [
            {"flag": flag_id, "op": "set", "value": self.flags.value(self.scope.starts.get(var, default(var.type)))}
            for flag_id, var in sorted(self.flags.variables.items())
            if var.scope in ("member", "game", "parameter", "query") or flag_id in self.reporter.answered
        ]
        if not operations:
            return None
        graph_id = f"{self.scope.program.namespace}:{self.scope.id}{INIT_SUFFIX}"
        chunks = (operations[at : at + ir.MAX_SET_OPS] for at in range(0, len(operations), ir.MAX_SET_OPS))
        return Graph(
            ir="1.0",
            id=graph_id,
            entry=PORTED_ENTRY,
            nodes={PORTED_ENTRY: {"body": [{"op": core.SET, "args": {"ops": chunk}} for chunk in chunks]}},
            edges=[{"from": PORTED_ENTRY, "to": way_back(graph_id)}],
        )


def _summarise(flow: Flow, params: list[Var]) -> Summary:
    operations = [op for block in flow.blocks for op in block.ops]
    required = [op for op in operations if op.is_required and not flag_change(op)]
    steps = {op.bound.step["op"] for op in operations if op.bound}
    has_tail = any(block.tail for block in flow.blocks)
    shows = has_tail or bool(steps & core.TEXT_OPS) or any(op.kind == "unbound" for op in required)
    returns_asked = not has_tail and all(op.is_asked for op in operations if op.dest is flow.result)
    read = {arg for op in required for arg in op.args}
    is_hopeless = any(op.kind == "script" for op in required)
    blocking = frozenset(at for at, param in enumerate(params) if param in read and not is_hopeless)
    return Summary(returns_asked, not required, shows, shows or bool(steps), blocking)
