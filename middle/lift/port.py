"""Ports a script: each function through the stages of the pipeline, and then the graph of its starting values."""

from dataclasses import replace
from functools import partial

from ..bytecode.script import Function, Layout, Script, Site
from ..diagnostics import Diagnostic, Place, warning
from ..graph.pex_steps import StepMaker
from ..sidecar import FORMAT_VERSION, GraphNote, Lifted, Sidecar, functions_with_code, graph_digest
from .analysis.drift import float_uses
from .analysis.idle import idle_variables
from .analysis.summaries import NO_GRAPH, STAYS_EXACT, Summary, bottom_up, summarise
from .build import is_portable
from .calls.classify import Classifier
from .calls.messages import Messages
from .calls.outside import ExternalFlags
from .emit.flags import Flags
from .emit.graphs import Emitter
from .emit.starting_values import starting_values
from .exact import add_exact_graphs, lift_exact
from .form.locals import Locals
from .pipeline import Observer, Stage, run_stage
from .program.program import Program
from .program.scope import ScriptScope
from .report import Reporter, ScriptReport
from .unit import Arguments, ScriptContext, Unit


def port_script(
    script: Script, program: Program, file: str, warnings: list[Diagnostic], observer: Observer | None = None
) -> tuple[Lifted, ScriptReport]:
    if len(script.objects) != 1:
        message = f"the file holds {len(script.objects)} scripts, which no compiler makes, so it stays exact"
        warnings.append(warning("PORT_STAYS_EXACT", message, Place(file)))
        lifted = lift_exact(script, program.namespace)
        return lifted, Reporter(script, file).finish(lifted, warnings)
    porter = finished_porter(script, program, file, observer)
    warnings += porter.warnings
    return porter.lifted, porter.reporter.finish(porter.lifted, warnings, porter.flags)


def finished_porter(script: Script, program: Program, file: str, observer: Observer | None = None) -> "ScriptPorter":
    fractional: set[str] = set()
    while True:
        known = len(fractional)
        porter = ScriptPorter(script, ScriptScope(script.objects[0], program, fractional), file, observer)
        units = porter.simplify_all()
        # A global that was taken for whole may have turned out to be given a fraction.
        if len(fractional) == known or not fractional & porter.scope.truncated:
            porter.emit_all(units)
            return porter


class ScriptPorter:
    def __init__(self, script: Script, scope: ScriptScope, file: str, observer: Observer | None) -> None:
        self.scope, self.file, self.observer, namespace = scope, file, observer, scope.program.namespace
        self.flags, self.messages, self.maker = Flags(scope), Messages(ExternalFlags(scope)), StepMaker()
        self.reporter, self.warnings = Reporter(script, file), list[Diagnostic]()
        # The layout is the old code's, and would only be noise beside the new.
        self.lifted = Lifted(Sidecar(FORMAT_VERSION, "ported", namespace, replace(script, layout=Layout())), [], {})
        self.functions = list(functions_with_code(script, namespace))
        self.lifted.sidecar.graphs = {graph_id: note for graph_id, note, _ in self.functions}
        scope.graph_ids = {note.site: graph_id for graph_id, note, _ in self.functions}

    def simplify_all(self) -> dict[str, Unit]:
        """Runs the stages for single functions and graphs. Returns the units by graph id, in the script's order."""
        sites = (site for versions in self.scope.versions.values() for site, _ in versions.values())
        summaries = {site: Summary() if site in self.scope.graph_ids else NO_GRAPH for site in sites}
        exact = self._keep_exact()
        summaries |= dict.fromkeys(exact, STAYS_EXACT)
        simplify = partial(run_stage, Stage.FUNCTION, self.observer)
        context = ScriptContext(Classifier(self.messages, summaries), simplify)
        units = {
            graph_id: self._unit(graph_id, note.site, function, context)
            for graph_id, note, function in self.functions
            if note.site not in exact
        }
        turns = {site: turn for turn, site in enumerate(bottom_up([*self.scope.graph_ids], self.scope))}
        for unit in sorted(units.values(), key=lambda unit: turns[unit.site]):
            simplify(unit)
            run_stage(Stage.GRAPH, self.observer, unit)
            summaries[unit.site] = summarise(unit.cfg, unit.needs, unit.params, self.scope, summaries)
        context.callees.clear()  # they refer to the context, so only a collection would free them
        return units

    def emit_all(self, units: dict[str, Unit]) -> None:
        sidecar = self.lifted.sidecar
        self.idle = idle_variables([(unit.cfg, unit.needs) for unit in units.values()], self.scope)
        for unit in units.values():
            unit.idle = self.idle
            run_stage(Stage.SCRIPT, self.observer, unit)
        self.flags.floats = float_uses((unit.cfg for unit in units.values()), self.scope.starts)
        for graph_id, unit in units.items():
            self._emit(graph_id, sidecar.graphs[graph_id], unit)
        self._note_copied()
        for var, note in list(self.scope.notes.items()):
            if note.variable.lower() in self.scope.outline.variables:
                self.flags.id(var)
        self.warnings += self.scope.unapplied.warnings(self.file)
        sidecar.flags, sidecar.dropped = dict(sorted(self.flags.notes.items())), sorted(self.scope.dropped)
        if init := starting_values(self.flags, self.reporter.answered):
            sidecar.init = init["id"]
            self.lifted.graphs.append(init)

    def _note_copied(self) -> None:
        """So that an edit to a function can be told from its copies' staying as they were."""
        notes = self.lifted.sidecar.graphs
        copied = {graph_id for note in notes.values() for inlined in note.inlined for graph_id in inlined.copies}
        for graph in self.lifted.graphs:
            if graph["id"] in copied:
                notes[graph["id"]].digest = graph_digest(graph)

    def _keep_exact(self) -> set[Site]:
        """Lifts what cannot be ported exactly, in all its states, since the graph of one leads to the others'."""
        names = {note.site.name.lower() for _, note, function in self.functions if not is_portable(function)}
        exact = [entry for entry in self.functions if entry[1].site.name.lower() in names]
        for graph_id, note, function in exact:
            message = f"{note.site} writes to something that is not a variable, so it stays exact"
            self.warnings.append(warning("PORT_STAYS_EXACT", message, Place(self.file)))
            types = {key: variable.type for key, variable in self.scope.outline.variables.items()}
            add_exact_graphs(self.lifted, graph_id, note, function, types, self.maker)
        return {note.site for _, note, _ in exact}

    def _unit(self, graph_id: str, site: Site, function: Function, context: ScriptContext) -> Unit:
        """For the function's own graph, which anyone may start with any arguments."""
        stem = self.scope.flag_stem(graph_id.partition(":")[2])
        locals_ = Locals(stem, *(name.lower() for name, _ in (*function.params, *function.locals)))
        params, result = self.scope.signature(site, function)
        declared = locals_.own(function) | {var.name.lower(): var for var in params}
        arguments = Arguments((None,) * len(params), tuple(var.is_object for var in params), result)
        return Unit(site, function, declared, arguments, locals_, context)

    def _emit(self, graph_id: str, note: GraphNote, unit: Unit) -> None:
        emitter = Emitter(unit.cfg, unit.needs, note, self.flags, self.maker)
        self.lifted.graphs.extend(emitter.run(graph_id))
        self.lifted.origins.update(emitter.origins)
        self.reporter.add(graph_id, emitter)
